"""trnav why, against what the text of `trace-cmd report -R` shows."""
from collections import Counter

import pairings
from browsing import shown_time
from exporting import ExportTest
from pairings import Span, events_of
from program import DATA, Record, Word, run

WORK = DATA / "disk-work.dat"
IN_INTERRUPT = 0x18


def holders(events: list[pairings.Event], wait: Span) -> Counter:
    """Nanoseconds by task, with interrupts under None, on the CPU that the task is queued for at each moment."""
    running, depth, times, cpu, since = {}, Counter(), Counter(), None, wait.begin
    for event in events:
        if wait.begin < event.time <= wait.end:
            times[None if depth[cpu] else running.get(cpu)] += event.time - since
            since = event.time
        if event.name == "sched_switch":
            running[event.cpu] = event.number("next_pid")
        elif event.name.startswith("hrtimer_expire"):
            depth[event.cpu] += 1 if event.name.endswith("entry") else -1
        elif event.name in ("sched_wakeup", "sched_wakeup_new", "sched_migrate_task") and event.number("pid") == wait.pid:
            cpu = event.number("dest_cpu" if event.name == "sched_migrate_task" else "target_cpu")
    return +times


class Why(ExportTest):
    def words(self, task: int, time: int, path: Word) -> tuple[Word, ...]:
        return "why", "--task", str(task), "--at", shown_time({"ts": time}), path

    def why(self, task: int, time: int, path: Word = WORK) -> Record:
        return self.records(*self.words(task, time, path))[0]

    def waits(self, path: Word = WORK) -> list[Span]:
        return sorted(pairings.wakeups(events_of(DATA / path)), key=lambda wait: wait.begin - wait.end)

    def test_the_holders_add_up_to_the_wait(self) -> None:
        for wait in self.waits()[:12]:
            why, times = self.why(wait.pid, wait.begin), Counter()
            for part in why["parts"]:
                times[part["pid"]] += part["duration"]
            self.assertEqual((why["woken"], why["ran"], why["duration"]), (wait.begin, wait.end, wait.end - wait.begin))
            self.assertEqual(times, holders(events_of(WORK), wait))

    def test_the_waker_is_a_task_only_outside_interrupts(self) -> None:
        events, modes = events_of(WORK), set()
        flags = {row["ts"]: row["common_flags"] for row in self.records("report", "--fields", "ts,common_flags", "-F", "sched_waking", WORK)}
        in_timers = {event.number("pid") for before, event in zip(events, events[1:])
                     if (before.name, event.name) == ("hrtimer_expire_entry", "sched_waking")}
        for wait in self.waits()[::40] + [wait for wait in self.waits() if wait.pid in in_timers][::10]:
            before = [event for event in events if event.time <= wait.begin]
            waking = next(event for event in reversed(before)
                          if event.name in ("sched_waking", "sched_wakeup_new") and event.number("pid") == wait.pid)
            timers = [event for event in before
                      if event.name.startswith("hrtimer_expire") and event.cpu == waking.cpu and event.time < waking.time]
            waker = self.why(wait.pid, wait.begin)["waker"]
            self.assertEqual((waker["ts"], waker["cpu"]), (waking.time, waking.cpu))
            self.assertEqual(waker["pid"], None if flags.get(waking.time, 0) & IN_INTERRUPT else waking.pid)
            self.assertEqual(waker["mode"] == "timer", bool(timers) and timers[-1].name.endswith("entry"))
            modes.add(waker["mode"])
        self.assertLessEqual({"timer", "hardirq", None}, modes)

    def test_a_wait_is_the_same_from_its_sleep_and_from_the_run_after_it(self) -> None:
        wait = next(wait for wait in self.waits() if self.why(wait.pid, wait.begin)["left"])
        why = self.why(wait.pid, wait.end - 1)
        asleep = self.why(wait.pid, why["left"])
        self.assertEqual(asleep, why | {"state": why["left_as"], "begin": why["left"], "path": asleep["path"], "causes": asleep["causes"]})
        self.assertEqual(self.why(wait.pid, wait.end), why | {"state": "running"})

    def test_a_preempted_task_waits_from_its_switch(self) -> None:
        switches = [event for event in events_of(WORK) if event.name == "sched_switch"]
        out = next(event for event in switches[50:] if event.number("prev_pid") and event.number("prev_state") == 0)
        back = next(event for event in switches if event.time > out.time and event["next_pid"] == out["prev_pid"])
        why = self.why(out.pid, out.time)
        self.assertEqual((why["left_as"], why["woken"], why["duration"]), ("runnable", None, back.time - out.time))

    def test_a_wait_across_a_loss_has_no_length(self) -> None:
        path = DATA / "lost-midstream.dat"
        losses = pairings.losses_of(path)
        crossing = [wait for wait in self.waits(path) if any(wait.begin < to and since < wait.end for since, to in losses)]
        for wait in crossing[:3] + crossing[-3:]:
            self.assertIsNone(self.why(wait.pid, wait.begin, path)["duration"])
            self.assertRegex(run(*self.words(wait.pid, wait.begin, path)).stdout, "[Ee]vents are missing")

    def test_mistakes_are_explained(self) -> None:
        self.assert_fails(2, "why takes --task", "why", "--at", "201", WORK)
        self.assert_fails(2, "is not a thread's id or name", "why", "--task", "-5", "--at", "201", WORK)
        self.assert_fails(2, "outside the recording", "why", "--task", "15", "--at", "5", WORK)
        self.assert_fails(2, "no switch or wakeup of task 99999", "why", "--task", "99999", "--at", "201", WORK)
