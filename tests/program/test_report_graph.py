"""Function graphs as text: report --graph, and y and :write on a tree."""
import re
import subprocess
from pathlib import Path

from browsing import BrowserTest
from made_up_btf import Kernel
from program import DATA, ProgramTest, Word, lines_of
from test_btf import graph

GRAPH = "s390x-function-graph.dat"


def line(time: int, cpu: int, task: str, duration: str, text: str) -> str:
    """@time is in microseconds after the first second."""
    return f"    1.{time:06} |   {cpu}) {task:^14} | {duration:14}|  {text}"


# Two tasks run at once, and the first is interrupted and then goes on on another CPU.
A1, A2, A3, A4, A5, A6, A7, B1, B2, B3 = LINES = [
    line(0, 0, "cat-10", "", "vfs_read(count=0x10) {"),
    line(2, 0, "cat-10", "  1.000 us", "  check();"),
    line(4, 0, "cat-10", "", "  schedule() {"),
    line(5, 0, "cat-10", "+ 20.000 us", "    irq_enter();"),
    line(30, 0, "cat-10", "", "    /* sched_waking: comm=sh pid=20 prio=120 target_cpu=001 */"),
    line(1504, 1, "cat-10", "# 1500.000 us", "  } /* schedule */"),
    line(1510, 1, "cat-10", "# 1510.000 us", "} /* vfs_read */"),
    line(1, 1, "sh-200", "", "vfs_write() {"),
    line(3, 1, "sh-200", "  2.000 us", "  check();"),
    line(6, 1, "sh-200", "  5.000 us", "} /* vfs_write */"),
]


class Graph(ProgramTest):
    def graph(self, *words: Word) -> list[str]:
        return [line for line in self.lines("report", "--graph", *words) if not line.startswith("#")]

    def text(self, lines: list[str]) -> Path:
        return self.recording("".join(f"{line}\n" for line in lines).encode(), "graph.txt")

    def test_each_task_has_its_calls_together(self) -> None:
        self.assertEqual(self.graph(self.text(sorted(LINES))), [B1, B2, B3, A1, A2, A3, A4, A5, A6, A7])

    def test_arguments_and_results_have_the_types_of_the_btf(self) -> None:
        self.assertIn("   26.137597 |   1)    sync-185    |   6.302 us    |      alloc_fd(start=0x0, end=0x400, flags=0x88000);",
                      self.graph("new-kernels/graph-args.dat"))
        lines = self.graph(self.recording(graph(Kernel()).trace_dat()))
        self.assertEqual([line.rpartition("|")[2].strip() for line in lines], [
            "open_at(dfd=3, name=0x1000, mode=0x0) {", "set_mode(mode=2 [MODE_FAST], cpu=1, depth=9); /* <-open_at ret=0x2000 */",
            "} /* open_at ret=-2 */", "} /* release */", "} /* by_value ret=? */", "} /* unlisted ret=0xab */"])

    def test_levels_and_least_durations(self) -> None:
        path = self.text(sorted(LINES))
        self.assertEqual(self.graph(path, "--depth", "1"), [line(1, 1, "sh-200", "  5.000 us", "vfs_write();"),
                                                            line(0, 0, "cat-10", "# 1510.000 us", "vfs_read(count=0x10);")])
        self.assertEqual(self.graph(path, "--depth", "2", "--pid", "10"), [A1, A2, A3, A5, A6, A7])
        self.assertEqual(self.graph(path, "--least", "20us"), [A1, A3, A4, A5, A6, A7])
        self.assertEqual(self.graph(path, "--least", "1s"), [])

    def test_calls_that_are_open_at_either_end(self) -> None:
        self.assertEqual(self.graph(self.text(sorted(LINES)), "--since", "1.000030"), [A5, A6, A7])
        self.assertEqual(self.graph(self.text([A1, A2, A3])), [A1, A2, A3])

    def test_no_call_is_paired_across_a_loss(self) -> None:
        lines = [A1, A3, "CPU:1 [7 EVENTS DROPPED]", line(1504, 1, "cat-10", "", "  } /* schedule */"), A7]
        self.assertEqual(self.graph(self.text(lines)), lines)
        del lines[2]
        self.assertEqual(self.graph(self.text(lines)), [A1, line(4, 0, "cat-10", "# 1500.000 us", "  schedule();"), A7])

    def test_marks_and_long_durations(self) -> None:
        durations = ["  10.000 us", "+ 10.001 us", "! 100.001 us", "# 1000.001 us", "* 10000.01 us", "@ 100000.1 us",
                     "$ 1000001 us", "$ 12345678901 us"]
        lines = [line(time, 0, "cat-10", duration, "f();") for time, duration in enumerate(durations)]
        self.assertEqual(self.graph(self.text(lines)), lines)

    def test_text_from_the_recording_is_escaped(self) -> None:
        lines = [line(0, 0, "c\x1bt-10", "", "f(a=\x1b) {"), line(1, 0, "c\x1bt-10", "", "  /* print: \x1b[2J */")]
        self.assertEqual("".join(self.graph(self.text(lines))).count("\\x1b"), 4)

    def test_callers_and_results(self) -> None:
        self.assertEqual([line.split("|")[-1] for line in self.graph("new-kernels/graph-retaddr.dat")],
                         ["  outer() { /* <-caller */", "    inner(); /* <-caller ret=0x0 */", "  } /* outer ret=0x0 */"])
        lines = [line(0, 0, "cat-10", "  1.000 us", "f(fd=0x3); /* <-g ret=-13 */"),
                 line(2, 0, "cat-10", "  1.000 us", "f(); /* ret=0xffff888006058000 */")]
        self.assertEqual(self.graph(self.text(lines)), lines)

    def test_durations_are_those_of_trace_cmd(self) -> None:
        def durations(lines: list[str]) -> list[tuple[str, str]]:
            """Each with the indentation after it. The two cut the decimals of a long one differently."""
            return sorted(re.findall(r" (\d{1,4}\.\d{3}) us +\|( +)", "\n".join(lines)))

        theirs = subprocess.check_output(["trace-cmd", "report", DATA / GRAPH], encoding="utf-8")
        self.assert_same(durations(self.graph(GRAPH)), durations(lines_of(theirs)))

    def test_the_text_is_read_back(self) -> None:
        lines = self.lines("report", "--graph", "-t", GRAPH)
        path = self.text(lines)
        self.assertCountEqual(self.lines("report", "--graph", "-t", path), lines)
        ours, whole = ({record["name"]: (record["count"], record["partial"])
                        for record in self.records("calls", "--bottom-up", "--depth", "1", file)} for file in (path, GRAPH))
        self.assertEqual(ours, whole)

    def test_threads_change_nothing(self) -> None:
        self.assert_same(self.graph(GRAPH, "--threads", "1"), self.graph(GRAPH, "--threads", "5"))

    def test_refusals(self) -> None:
        self.assert_fails(2, "it has no function graph", "report", "--graph", "cyclictest.dat")
        self.assert_fails(2, "needs a unit", "report", "--graph", "--least", "5", GRAPH)
        self.assert_fails(2, "go with --graph", "report", "--depth", "2", GRAPH)
        self.assert_fails(2, "--graph prints text", "report", "--graph", "--format", "csv", GRAPH)


class InTheBrowser(BrowserTest):
    def test_a_tree_is_copied_and_written_as_a_tree(self) -> None:
        sample = "new-kernels/graph-retaddr.dat"
        expected = self.lines("report", "--graph", "-t", sample)
        terminal = self.open(sample)

        def copied(keys: str, count: str) -> list[str]:
            terminal.type(keys)
            terminal.see(f"sent {count} to the clipboard")
            return terminal.tmux("show-buffer").splitlines()

        self.assertEqual(copied("jy", "1 line"), [expected[-2]])
        self.assertEqual(copied("gmaGy", "3 lines"), expected[-3:])
        path = self.scratch() / "tree"
        terminal.enter(f":write {path}")
        terminal.see("wrote 7 lines")
        self.assertEqual(path.read_text().splitlines(), expected)
        self.assertIn("funcgraph_exit: ", copied("Ry", "4 lines")[-1])
