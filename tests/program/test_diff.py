"""diff and its view, on runs whose changes were planted."""
import csv
from pathlib import Path

from browsing import BrowserTest
from made_up_perf import USER, Profile
from program import DATA, ProgramTest, Record, run

GOOD, BAD, BEFORE, AFTER = (DATA / "diff" / f"{name}.dat" for name in ("good", "bad", "before", "after"))
SHARING = "1. workerA and workerB wait for a CPU that they now share: +3.535 s."


def by_figure(records: list[Record]) -> dict[tuple[str, str, str], Record]:
    """Without the rows for one task's part of a name."""
    return {(one["kind"], one["name"], one["figure"]): one for one in reversed(records)
            if one["comm"] in (None, one["name"])}


class Diff(ProgramTest):
    def text(self, *words: object) -> str:
        return "\n".join(self.lines("diff", *words))

    def turns(self, name: str, seconds: int, *tasks: tuple[str, int]) -> Path:
        """A text in which each task is woken every 10 ms on a CPU of its own, and runs for so many microseconds."""
        lines = []
        for tick in range(seconds * 100):
            for cpu, (comm, length) in enumerate(tasks):
                pid, start = 100 * seconds + cpu, 1_000_000 + tick * 10_000
                own, idle = f"{comm} X_pid={pid} X_prio=120", f"swapper/{cpu} X_pid=0 X_prio=120"
                for time, task, event in (
                        (start, "<idle>-0", f"sched_wakeup: comm={comm} pid={pid} prio=120 target_cpu={cpu:03}"),
                        (start + 5, "<idle>-0", f"sched_switch: prev_comm={idle.replace('X', 'prev')} prev_state=R "
                                                f"==> next_comm={own.replace('X', 'next')}"),
                        (start + 5 + length, f"{comm}-{pid}", f"sched_switch: prev_comm={own.replace('X', 'prev')} "
                                                              f"prev_state=S ==> next_comm={idle.replace('X', 'next')}")):
                    lines.append((time, f"{task:>20} [{cpu:03}] d..2. {time / 1e6:.6f}: {event}\n"))
        return self.recording("".join(line for _, line in sorted(lines)).encode(), name)

    def test_workers_that_share_a_cpu_come_first(self) -> None:
        self.assertIn(SHARING + "\n    They ran on CPUs 2 and 3, and now run on CPU 2.", self.text(GOOD, BAD))
        self.assertIn("1. workerA and workerB wait less for a CPU that they no longer share", self.text(BAD, GOOD))
        records = self.records("diff", GOOD, BAD)
        self.assertEqual([(one["name"], one["figure"], one["significant"], one["finding"]) for one in records[:2]],
                         [("workerA", "wait", True, 1), ("workerB", "wait", True, 1)])
        preemptions = by_figure(records)["task", "workerA", "preemptions"]
        self.assertEqual((preemptions["before"], preemptions["after"]), (29, 141))
        self.assertAlmostEqual(preemptions["after_per_second"], 141 / 9.346, 2)
        self.assertEqual(list(next(csv.DictReader(self.lines("diff", GOOD, BAD, "--format", "csv")))), list(records[0]))

    def test_the_outermost_new_function_comes_first(self) -> None:
        self.assertIn("1. iomap_dio_rw is new, under ext4_file_write_iter", self.text(BEFORE, AFTER))
        first = self.records("diff", AFTER, BEFORE)[0]
        self.assertEqual((first["kind"], first["name"], first["presence"], first["significant"], first["after"]),
                         ("call", "iomap_dio_rw", "gone", True, 0))

    def test_the_figures_are_those_of_the_other_commands(self) -> None:
        def check(kind: str, groups: list[Record]) -> None:
            pairs = [(ours[kind, group["name"], figure]["after"], group[figure]) for group in groups
                     for figure in ("count", "total", "median", "p99", "max") if (kind, group["name"], figure) in ours]
            self.assert_same(*map(list, zip(*pairs)))

        file = DATA / "disk-work.dat"
        ours = by_figure(self.records("diff", "--before", "..+40ms", "--after", "+40ms..", file))
        for kind in ("work", "block", "sleep"):
            check(kind, self.records("spans", kind, "--by", "name", "--since", "+40ms", file))
        ours = by_figure(self.records("diff", GOOD, BAD))
        for kind in ("wakeup", "runqueue"):
            groups = self.records("spans", kind, "--by", "task", BAD)
            check(kind, [group | {"name": "workerB"} for group in groups if group["comm"] == "workerB"])
        (task,) = self.records("tasks", "--task", "workerB", BAD)
        self.assertEqual([ours["task", "workerB", figure]["after"] for figure in ("run", "wait")], [task["run"], task["wait"]])

    def test_a_function_that_grows_does_not_make_the_others_shrink(self) -> None:
        def profile(name: str, *counts: int) -> Path:
            made = Profile()
            for number, count in enumerate(counts):
                for _ in range(count):
                    made.sample(0x1000 * (number + 1))
            return self.recording(made.bytes, name)

        records = self.records("diff", profile("a.data", 100, 150, 150), profile("b.data", 500, 150, 150))
        self.assertEqual([(one["name"], one["before"], one["after"], one["significant"])
                          for one in records if one["figure"] == "share"],
                         [("0x1000", 25, 62.5, True), ("0x2000", 37.5, 18.75, False), ("0x3000", 37.5, 18.75, False)])

    def test_growth_that_is_spread_over_callees_is_told_of_their_caller(self) -> None:
        def profile(name: str, each: int) -> Path:
            made = Profile()
            for callee in [0x10 * (number + 1) for number in range(100)] * each:
                made.sample(callee, [USER, callee, 0x2000, 0x1000])
            for _ in range(300):
                made.sample(0x3000, [USER, 0x3000, 0x1000])
            return self.recording(made.bytes, name)

        before, after = profile("a.data", 1), profile("b.data", 3)
        self.assertRegex(self.text(before, after), r"1\. 0x2000 has a larger share .*\n +With all that it calls, 25.00% to 50.00%")
        self.assertIn("1. 0x2000 has a smaller share", self.text(after, before))
        self.assertNotIn("2. ", self.text(before, after).split("The changes in")[0])

    def test_more_idle_time_is_no_regression(self) -> None:
        def profile(name: str, idle: list[int]) -> Path:
            made = Profile()
            for _ in range(300):
                made.sample(0x3000)
            made.task = 0
            for function in idle:
                made.sample(function, [USER, function, 0x2000])
            return self.recording(made.bytes, name)

        for idle in ([0x10] * 100, [0x10 * (number + 1) for number in range(100)]):
            self.assertEqual(run("diff", "--fail-if", "any", profile("a.data", idle), profile("b.data", idle * 3)).returncode, 0)

    def test_a_recording_equals_itself_and_its_export(self) -> None:
        for file in (DATA / "causes/late-timer.dat", DATA / "lock.dat", AFTER):
            export = self.scratch() / "ctf"
            self.lines("export", "--format", "ctf", "-o", export, file)
            self.assertEqual(self.records("diff", file, export), [])
            self.assertIn("No change: every figure is the same.", self.text(file, file))

    def test_an_export_with_few_switches_does_not_seem_to_lack_cpus(self) -> None:
        lines = self.turns("all.txt", 1, ("one", 1000)).read_text().splitlines(keepends=True)
        file = self.recording(("cpus=1\n" + "".join(line for line in lines if "prev_state=S" not in line)).encode(), "few.txt")
        export = self.scratch() / "ctf"
        self.lines("export", "--format", "ctf", "-o", export, file)
        self.assertNotIn("CPUs that were not recorded", "".join(self.lines("state", "--at", "+500ms", export)))
        self.assertEqual(self.records("diff", file, export), [])

    def test_numbered_tasks_are_one_group_and_a_longer_recording_is_no_change(self) -> None:
        short = self.turns("short.txt", 1, ("pool-1", 1000), ("pool-2", 1000))
        longer = self.turns("long.txt", 3, ("pool-7", 1000), ("pool-8", 1000))
        self.assertFalse([one for one in self.records("diff", short, longer) if one["significant"]])
        slower = self.turns("slow.txt", 3, ("pool-7", 3000), ("pool-8", 3000))
        self.assertIn("1. task pool-* uses more CPU time: +1.200 s.", self.text(short, slower))

    def test_one_case_is_marked_as_perhaps_chance(self) -> None:
        self.assertIn("1. Perhaps by chance: high is now held up by priority inversion (mid)",
                      self.text(DATA / "causes/inheritance.dat", DATA / "causes/inversion.dat", "--real-time", "--task", "high"))

    def test_what_only_one_run_recorded_is_set_apart(self) -> None:
        cut = self.scratch() / "cut.dat"
        self.lines("export", "--format", "dat", "-v", "-F", "print", "-o", cut, BAD)
        self.assertFalse([one for one in self.records("diff", BAD, cut) if one["kind"] in ("marker", "event")])
        self.assertRegex(self.text(BAD, cut), "(?s)Only the run before has print, .*same events for marker spans")
        self.assertIn("Events are missing for", self.text(DATA / "lost-midstream.dat", DATA / "lost-midstream.dat"))

    def test_conditions_set_the_exit_status(self) -> None:
        for status, condition in ((4, "wakeup:workerA p99 > +20%"), (0, "sure wakeup:workerA p99 > +20%"),
                                  (0, "wakeup:workerA p99 > +400%"), (4, "sure task:worker* wait > +1s"),
                                  (0, "task:worker* wait > +2s"), (4, "marker max > 300ms"), (0, "marker median < -1%"),
                                  (4, "event:sched:sched_switch count > 1"),
                                  (4, "any"), (2, "wakeup:nobody p99 > 1%"), (2, "wakeup p98 > 1%"), (2, "wakeup"),
                                  (2, "wakeup count > 5ms")):
            done = run("diff", GOOD, BAD, "--fail-if", condition)
            self.assertEqual(done.returncode, status, (condition, done.stderr))
        self.lines("diff", BAD, GOOD, "--fail-if", "any")

    def test_mistakes_are_refused(self) -> None:
        self.assert_fails(2, "diff takes two recordings", "diff", GOOD)
        self.assert_fails(2, "is not a range", "diff", GOOD, BAD, "--before", "5")
        self.assert_fails(2, "has none of the time", "diff", GOOD, BAD, "--after", "1..2")
        self.assert_fails(2, "counts ticks", "diff", GOOD, DATA / "clock-counter.dat")
        self.assert_fails(2, "counter and x86-tsc count different ticks", "diff", DATA / "clock-counter.dat",
                          self.recording((DATA / "clock-counter.dat").read_bytes().replace(b"counter", b"x86-tsc"), "tsc.dat"))
        self.assert_fails(2, 'no task is named "workerC"', "diff", GOOD, BAD, "--task", "workerC")

    def test_files_that_do_not_overlap_suggest_it(self) -> None:
        self.assertIn("trnav diff compares them", run("report", "--count", GOOD, BAD).stderr)


class Browser(BrowserTest):
    def test_runs_that_do_not_overlap_are_no_trouble_to_a_comparison(self) -> None:
        terminal = self.open(BAD, str(GOOD))
        terminal.see("no overlap")
        terminal.type("~")
        self.assertNotIn("no overlap", terminal.see(SHARING))
        self.quit(terminal)

    def test_a_finding_leads_to_its_histograms_and_to_the_worst_case_in_either_run(self) -> None:
        terminal = self.open(BAD, str(GOOD))
        terminal.see("~ diff")
        terminal.type("~")
        terminal.see(SHARING)
        terminal.type("\t")
        terminal.see_selected("workerA", "177.7 ms", "1.968 s", "x11")
        terminal.type("\t")
        terminal.see("Time waited for each wakeup of workerA", "median 8.428 ms", "median 83.10 ms")
        terminal.type("w")
        terminal.see("workerA-270 (nice 0) was held up for 116.999 ms", "workerB-271 (nice 0) kept it off CPU 2")
        terminal.type("~|")
        terminal.see("[before]")
        terminal.type("\r")
        terminal.see_selected("174.293170", "sched_wakeup")
        self.quit(terminal)

    def test_the_flame_graph_shows_either_side(self) -> None:
        terminal = self.open(AFTER, str(BEFORE))
        terminal.type("~")
        terminal.see("1. iomap_dio_rw is new")
        terminal.press("BTab")
        terminal.see(">iomap_dio_rw", "+ext4_file_write_iter", "before none, after 197.539 ms +grew")
        terminal.type("|")
        terminal.see(">ext4_file_write_iter", "-ext4_buffered_write_iter")
        terminal.see_no("iomap_dio_rw")
        terminal.enter("/^generic_perform_write")
        terminal.see(">generic_perform_write", "matches: ")
        terminal.type("+")
        terminal.see("zoomed to ")

    def test_the_list_names_the_files_without_their_extension(self) -> None:
        terminal = self.open(AFTER, str(BEFORE))
        terminal.see_selected(" before ")
        terminal.press("G")
        terminal.see_selected(" after ")

    def test_marks_choose_two_ranges(self) -> None:
        terminal = self.open("cyclictest.dat")
        terminal.type("~")
        terminal.see("set marks a and b")
        terminal.type("1ma:+500ms\rmbmcGmd~")
        terminal.see("task cyclictest is new", "from 187.263473616")

    def test_files_on_clocks_of_different_units_are_not_compared(self) -> None:
        terminal = self.open("clock-counter.dat", str(GOOD))
        terminal.type("~")
        terminal.see("one clock counts ticks")
