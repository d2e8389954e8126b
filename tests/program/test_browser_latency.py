"""The Latency view, explanations, and durations in the list. They take their expected rows from the subcommands."""
import re

from browsing import BrowserTest, listed_time, shown_time
from ctf_traces import unpack_samples
from program import Record
from terminal import Tmux

WORK, LOCK = "disk-work.dat", "lock.dat"


def in_milliseconds(span: Record) -> str:
    return f"{span['duration'] / 1e6:.3f} ms"


class Latency(BrowserTest):
    def longest(self, *words: str) -> Record:
        return self.records("spans", *words, "--top", "1", WORK)[0]

    def why(self, task: int, time: int) -> Record:
        return self.records("why", "--task", str(task), "--at", shown_time({"ts": time}), WORK)[0]

    def see_span(self, terminal: Tmux, span: Record) -> None:
        terminal.see_selected(f"{shown_time({'ts': span['begin']})} ", f"-{span['pid']}")

    def test_a_task_that_is_cut_to_fit_keeps_its_id(self) -> None:
        folder = self.scratch()
        unpack_samples(folder)
        span = self.records("spans", "syscall", "--top", "1", folder / "lttng-kernel")[0]
        terminal = self.open(folder / "lttng-kernel", width=60)
        terminal.type("8]")
        terminal.see("syscall spans")
        terminal.see_selected(f"…-{span['pid']} ")

    def test_the_worst_wakeup_and_its_cause_are_two_keys_away(self) -> None:
        span, terminal = self.longest("wakeup"), self.open(WORK)
        holder = self.why(span["pid"], span["begin"])["parts"][0]
        terminal.press("8")
        self.see_span(terminal, span)
        terminal.press("w")
        terminal.see(f"{span['comm']}-{span['pid']} (", "was held up for", f"{holder['comm']}-{holder['pid']} (")
        terminal.press("C-o")
        self.see_span(terminal, span)
        terminal.press("e")
        self.see_cursor(terminal, {"ts": span["end"], "cpu": span["cpu"]})
        terminal.see_selected("sched_switch", in_milliseconds(span)[:5] + " ms")
        self.quit(terminal)

    def test_kinds_pages_and_filters(self) -> None:
        terminal = self.open(WORK, width=130)
        terminal.press("8", "]")
        self.see_span(terminal, self.longest("syscall"))
        terminal.press("Tab")
        second = self.records("spans", "syscall", "--by", "name", WORK)[1]
        terminal.see("ERRORS")
        terminal.press("j", "=")
        terminal.see(f"only {second['name']}", f" {second['count']:,} syscall spans")
        self.see_span(terminal, self.longest("syscall", "--name", second["name"]))
        terminal.press("[")
        terminal.enter("fsched_switch && CPU == 1")
        self.see_span(terminal, self.longest("wakeup", "-F", "sched_switch && CPU == 1"))
        terminal.press("U", "BTab")
        terminal.see("SO FAR", "log scale")
        terminal.press("G", "Enter")
        terminal.see_selected(listed_time({"ts": self.longest("wakeup")["begin"]}), "sched_wakeup")
        self.quit(terminal)

    def test_kinds_whose_events_were_not_recorded_are_skipped(self) -> None:
        terminal = self.open("cyclictest.dat")
        terminal.press("8")
        terminal.until(lambda: terminal.text().splitlines()[1].split() == ["wakeup", "irq", "runqueue", "sleep"], "four kinds")
        for key, kind in (("]", "irq"), ("]", "runqueue"), ("]", "sleep"), ("]", "wakeup"), ("[", "sleep")):
            terminal.press(key)
            terminal.see(f" {kind} spans:")
        terminal = self.open("kvm-exits.dat")
        terminal.press("8")
        terminal.see(" kvm spans:")
        terminal.press("]")
        terminal.see(" kvm spans:", "other kinds of span were not recorded")

    def test_two_filters_are_joined_at_a_prompt(self) -> None:
        terminal = self.open(WORK)
        terminal.press("8", "c")
        terminal.enter("sched_waking; sched_switch; pid=next_pdi")
        terminal.see("next_pid?")
        terminal.press("BSpace", "BSpace")
        terminal.enter("id")
        self.see_span(terminal, self.longest("--begin", "sched_waking", "--end", "sched_switch", "--key", "pid=next_pid"))
        self.quit(terminal)

    def test_one_key_keeps_real_time_tasks_in_every_kind(self) -> None:
        terminal = self.open(LOCK)
        terminal.press("8", "C-r")
        terminal.see("real-time", f" {len(self.records('spans', 'wakeup', '--real-time', LOCK))} wakeup spans")
        terminal.press("[")
        terminal.see(" 1 lock span:")
        terminal.see_selected("victim-222 RT 80 0xffff8ee942c6da70 WRITE")
        terminal.press("C-r")
        terminal.see(" 4 lock spans:")
        self.quit(terminal)

    def test_spans_are_grouped_by_a_key_at_a_prompt(self) -> None:
        group = self.records("spans", "sleep", "--by", "stack", LOCK)[1]
        terminal = self.open(LOCK)
        terminal.press("8", "[", "[", "B")
        terminal.enter("stak")
        terminal.see("did you mean stack?")
        terminal.press("BSpace")
        terminal.enter("ck")
        terminal.see("by stack", "STACK")
        terminal.press("j")
        terminal.see_selected(f"{group['count']} ", " rwsem_down_write_slowpath <- ")
        terminal.press("=")
        terminal.see(f" {group['count']} sleep spans", "only rwsem")
        terminal.press("B")
        terminal.enter("task")
        terminal.see("P99", "victim-222")
        self.quit(terminal)

    def test_the_end_of_a_wait_for_a_lock_shows_its_whole_length(self) -> None:
        path = "faults/nested-locks.txt"
        expected = [f"{span['duration'] / 1000:.3f}" for span in self.records("spans", "lock", path)]
        terminal = self.open(path, width=200, height=40)
        terminal.until(lambda: re.findall(r"waited ([\d.]+) ", terminal.text()) == expected, "the waits")
        self.quit(terminal)

    def test_the_chain_of_wakers(self) -> None:
        spans = self.records("spans", "wakeup", "--name", "jbd2/vdc-8", WORK)
        span, waker = next((span, waker) for span in spans if (waker := self.why(span["pid"], span["begin"])["waker"])["pid"])
        earlier = [other for other in self.records("spans", "wakeup", "--task", str(waker["pid"]), WORK)
                   if other["end"] < waker["ts"]][-1]
        terminal = self.open(WORK)
        terminal.enter(f":goto {shown_time({'ts': span['begin']})}")
        terminal.press("w")
        terminal.see(f"by {waker['comm']}-{waker['pid']}")
        terminal.press("w")
        terminal.see("1 waker back", f"woken   {shown_time({'ts': earlier['begin']})}")
        terminal.press("W")
        terminal.see(f"woken   {shown_time({'ts': span['begin']})}")
        self.quit(terminal)

    def test_closing_events_show_what_spans_lists(self) -> None:
        for file, kind, closers in ((WORK, "block", "block_rq_complete"), (WORK, "syscall", "sys_exit_read"),
                                    ("markers.dat", "marker", "print"), ("lost-midstream.dat", "wakeup", "sched_switch")):
            lengths = {listed_time({"ts": span["end"]}): span["duration"] for span in self.records("spans", kind, file)}
            terminal = self.open(file, "-F", closers, width=200, height=120)

            def has_all_durations() -> bool:
                text = terminal.text()
                # The list takes a gap to begin a little earlier, at the last event that tells of the state.
                least = len(lengths.keys() & set(re.findall(r"\d+\.\d{6}", text))) - file.startswith("lost")
                return len(re.findall(r"(?:took|waited) \d", text)) >= least > 5

            terminal.see(min(lengths), " of ")
            terminal.until(has_all_durations, f"{kind} durations")
            for time, number, unit in re.findall(r"(\d+\.\d{6}) .* (?:took|waited) ([\d.]+) (\w+)│", terminal.text(), re.M):
                self.assertAlmostEqual(float(number), lengths[time] / {"us": 1e3, "ms": 1e6}[unit], delta=0.001)
