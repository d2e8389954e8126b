"""why and diagnose on delays with planted causes. The figures are from the text of `trace-cmd report -t -N`."""
import csv
import json
import re
from typing import NamedTuple, Optional

from browsing import BrowserTest, shown_time
from exporting import ExportTest
from program import DATA, Record

CAUSES = DATA / "causes"
FAULTS = {"priority-inversion", "rt-throttling", "deadline-throttling", "cfs-throttling"}


class Case(NamedTuple):
    file: str
    task: int
    since: str
    until: str
    cause: str
    pid: int
    by_pid: Optional[int]
    about: float  # milliseconds, with the interrupts still in them


CASES = [
    Case("inversion", 167, "35.278174495", "35.326728739", "priority-inversion", 166, 168, 47.7),
    Case("switches-only", 341, "49.940812881", "50.153439278", "priority-inversion", 339, 342, 200.1),
    Case("flush-7.2", 318, "38.355896261", "38.626364756", "priority-inversion", 41, 315, 269.3),
    Case("flush-7.2", 317, "38.305966840", "38.626494980", "cpu-busy", 41, 315, 313.4),
    Case("inheritance", 176, "68.398072999", "68.404887784", "running", 175, None, 5.8),
    Case("busy", 166, "5.359353209", "5.502193691", "cpu-busy", 166, 165, 142.8),
    Case("sharing-7.2", 366, "46.756601879", "47.248312535", "cpu-busy", 366, 365, 371.0),
    Case("not-preempted", 231, "13.962144443", "14.031860282", "not-preempted", 231, 135, 69.7),
    Case("rt-throttle", 185, "92.801507184", "92.845111268", "rt-throttling", 185, None, 43.3),
    Case("fair-server-7.2", 235, "21.868112505", "21.920608612", "rt-throttling", 235, None, 52.5),
    Case("deadline", 192, "123.179936868", "123.348485746", "deadline-throttling", 192, None, 168.5),
    Case("cfs-throttle", 204, "158.058943515", "158.301000257", "cfs-throttling", 204, None, 210.4),
    Case("cfs-busy-7.2", 251, "28.379724809", "28.460151841", "cfs-throttling", 251, None, 79.2),
    Case("late-timer", 298, "292.859979871", "292.911554457", "late-timer", 298, None, 51.4),
    Case("slack", 234, "23.427681146", "23.679617367", "timer", 234, None, 250.0),
    Case("local-clock-7.2", 287, "33.055998532", "33.154459375", "timer", 287, None, 98.1),
    Case("lock", 222, "229.100412938", "230.253198850", "running", 221, None, 1152.0),
    Case("lock", 223, "229.100956016", "230.285306593", "running", 221, None, 1152.0),
    Case("lock-rt", 354, "71.265136575", "71.463355795", "running", 351, None, 197.7),
    Case("loopback", 207, "16.108726440", "16.310487700", "running", 208, None, 201.2),
    Case("raised-priority-rt", 243, "11.424591178", "11.520235996", "cpu-busy", 243, 242, 95.6),
    Case("irq-thread-rt", 238, "11.251171086", "11.338888232", "priority-inversion", 167, 240, 87.6),
    Case("timer-thread-rt", 234, "10.916779110", "10.978900000", "priority-inversion", 34, 235, 62.0),
    Case("signal-rt", 230, "10.455526633", "10.536887889", "timer", 230, None, 81.4),
    Case("chain", 213, "193.757269576", "194.564881122", "running", 214, None, 383.3),
]


def blame(record: Record) -> tuple[str, int, Optional[int]]:
    return record["cause"], record["pid"], record["by_pid"]


class CausesTest(ExportTest):
    def why(self, file: str, task: object, *words: str) -> Record:
        (answer,) = self.records("why", "--task", str(task), *words, CAUSES / f"{file}.dat")
        return answer

    def told(self, file: str, task: object, *words: str) -> list[str]:
        return [line.strip() for line in self.lines("why", "--task", str(task), *words, CAUSES / f"{file}.dat")]

    def findings(self, file: str, *words: str) -> list[Record]:
        return self.records("diagnose", *words, CAUSES / f"{file}.dat")


class Why(CausesTest):
    def test_the_planted_cause_comes_first_and_no_other_fault_is_named(self) -> None:
        for case in CASES:
            with self.subTest(file=case.file, task=case.task):
                why = self.why(case.file, case.task, "--since", case.since, "--until", case.until)
                first = why["causes"][0]
                self.assertEqual(blame(first), (case.cause, case.pid, case.by_pid))
                self.assertAlmostEqual(first["duration"] / 1e6 / case.about, 0.93, delta=0.08)
                self.assertLess(sum(cause["duration"] for cause in why["causes"] if cause["cause"] in FAULTS - {case.cause}),
                                first["duration"] / 1000)
                self.assertEqual([why["begin"], *(piece["end"] for piece in why["path"])],
                                 [*(piece["begin"] for piece in why["path"]), why["end"]])
                self.assertEqual(sum(cause["duration"] for cause in why["causes"]), why["end"] - why["begin"])

    def test_the_verdict_comes_first(self) -> None:
        self.assertEqual(self.told("inversion", "high", "--at", "35.3")[:2], [
            "high-167 (RT 80) was held up for 47.883 ms by priority inversion:",
            "it slept in futex until low-166 woke it, and mid-168 (RT 50) kept low-166 off CPU 1 for 46.681 ms."])
        self.assertIn("low-175 (RT 80, boosted from RT 10) ran", self.told("inheritance", 176, "--at", "68.4")[1])
        self.assertIn("probably by CFS throttling", self.told("cfs-busy-7.2", 251, "--at", "28.4")[0])
        self.assertNotIn("probably", self.told("cfs-throttle", 204, "--at", "158.15")[0])

    def test_a_sleeper_is_explained_from_its_switch_and_a_waiter_from_when_it_was_due(self) -> None:
        asleep, waiting = (self.why("late-timer", 298, "--at", time) for time in ("292.858", "292.9115"))
        self.assertEqual((asleep["begin"], asleep["end"]), (asleep["left"], asleep["ran"]))
        self.assertEqual([piece["cause"] for piece in asleep["path"][:2]], ["timer", "late-timer"])
        self.assertEqual((waiting["begin"], waiting["end"]), (292_859_979_871, 292_911_554_457))
        woken = self.why("busy", 166, "--at", "5.4")
        self.assertLessEqual(woken["begin"], woken["waker"]["ts"])
        self.assertLess(woken["waker"]["ts"] - woken["begin"], 2_000_000)

    def test_a_timer_is_late_by_its_own_clock_and_only_after_its_slack(self) -> None:
        def lateness(case: Case) -> int:
            why = self.why(case.file, case.task, "--since", case.since, "--until", case.until)
            return sum(cause["duration"] for cause in why["causes"] if cause["cause"] == "late-timer")

        slack, local = (next(case for case in CASES if case.file == file) for file in ("slack", "local-clock-7.2"))
        self.assertEqual(lateness(slack), 23_679_294_262 - 23_677_688_730)
        self.assertAlmostEqual(lateness(local), 331_000, delta=30_000)

    def test_a_chain_ends_at_the_device(self) -> None:
        why = self.why("chain", "client", "--at", "194")
        piece = max((piece for piece in why["path"] if piece["pid"] == 139), key=lambda piece: piece["end"] - piece["begin"])
        self.assertEqual([(sleeper["pid"], sleeper["name"]) for sleeper in piece["via"]],
                         [(212, "read"), (213, "futex"), (214, "fsync")])
        self.assertEqual({cause["name"] for cause in why["causes"] if cause["cause"] == "io"}, {"254,32"})
        self.assertIn("longest request  254,32 WSM () 1049032 + 40 [0]", self.told("chain", "client", "--at", "194"))

    def test_an_interrupts_thread_leads_to_its_device(self) -> None:
        for task, time, name in ((238, "11.3", "254,32"), (167, "11.24", "virtio2-req.1")):
            first = self.why("irq-thread-rt", task, "--at", time)["path"][0]
            self.assertEqual((first["cause"], first["pid"], first["name"]), ("io", task, name))
            self.assertAlmostEqual(first["end"], 11_251_285_100, delta=30_000)

    def test_a_priority_that_was_raised_unseen_counts_however_long_the_turn(self) -> None:
        def switch(time: str, prev: int, prio: int, state: str, to: int, to_prio: int) -> str:
            return (f"t-{prev} [000] d..2. {time}: sched_switch: prev_comm=t prev_pid={prev} prev_prio={prio} "
                    f"prev_state={state} ==> next_comm=t next_pid={to} next_prio={to_prio}\n")

        interrupts = "".join(f"t-2 [000] d.h1. 2.{3 * i:06}: irq_handler_entry: irq=3 name=x\n"
                             f"t-2 [000] d.h1. 2.{3 * i + 1:06}: irq_handler_exit: irq=3 ret=handled\n" for i in range(150_000))
        for last_prio, cause in ((9, "cpu-busy"), (120, "rt-throttling")):
            text = (switch("1.000000", 1, 120, "S", 2, 120) + "t-2 [000] d..2. 1.500000: sched_wakeup: comm=t pid=3 prio=19 target_cpu=000\n"
                    + interrupts + switch("3.000000", 2, last_prio, "S", 3, 19))
            (why,) = self.records("why", "--task", "3", "--since", "1.5", "--until", "2", self.recording(text.encode(), f"{cause}.txt"))
            self.assertEqual([(piece["cause"], piece["end"]) for piece in why["path"]], [(cause, 2_000_000_000)])

    def test_the_verdict_names_the_task_as_it_was_for_most_of_the_time(self) -> None:
        self.assertRegex(self.told("busy", 165)[0], r"^boss-165 \(RT 80\) slept on its own timer")

    def test_a_lock_is_named_with_its_flags_and_its_stack(self) -> None:
        why = self.why("lock", "bystander", "--at", "229.5")
        self.assertEqual(why["waker"]["pid"], 222)
        self.assertEqual(why["path"][0]["via"], [{"pid": 223, "comm": "bystander", "cause": "lock",
                                                  "name": "0xffff8ee942c6da70 WRITE"}])
        told = self.told("lock", "victim", "--at", "229.5")
        self.assertIn("1.153 s by a kernel lock", told[0])
        self.assertRegex("\n".join(told), "blocked at +rwsem_down_write_slowpath < down_write_killable")

    def test_both_the_waking_and_the_wakeup_are_given(self) -> None:
        told = "\n".join(self.told("chain", 213, "--at", "194"))
        self.assertRegex(told, r"waking +194.562708359  by logger-214.*\nwoken +194.564881122  2.173 ms later")

    def test_other_formats_give_the_same_cause(self) -> None:
        for case in (CASES[0], CASES[8], CASES[11]):
            for form in ("ctf", "ftrace"):
                with self.subTest(file=case.file, form=form):
                    exported = self.export(form, CAUSES / f"{case.file}.dat")
                    why = self.records("why", "--task", str(case.task), "--since", case.since, "--until", case.until, exported)
                    self.assertEqual(blame(why[0]["causes"][0]), (case.cause, case.pid, case.by_pid))

    def test_a_text_tells_of_locks_and_of_the_loopback_device(self) -> None:
        why = self.records("why", "--task", "bystander", "--at", "229.5", self.export("ftrace", CAUSES / "lock.dat"))[0]
        self.assertEqual([(sleeper["cause"], sleeper["name"]) for sleeper in why["path"][0]["via"]],
                         [("lock", "0xffff8ee942c6da70 WRITE")])
        why = self.records("why", "--task", "207", "--at", "16.2", self.export("ftrace", CAUSES / "loopback.dat"))[0]
        self.assertEqual(blame(why["causes"][0]), ("running", 208, None))

    def test_a_reply_over_the_loopback_device_is_followed_without_system_calls(self) -> None:
        (why,) = self.records("why", "--task", "kvclient", "--at", "247.9", CAUSES / "request-7.2.pftrace")
        self.assertEqual(blame(why["causes"][0]), ("running", 271, None))
        self.assertNotIn("network", {cause["cause"] for cause in why["causes"]})

    def test_a_timer_that_interrupts_a_softirq_is_still_the_waker(self) -> None:
        why = self.why("periods-7.2", "motor", "--at", "32.82")
        self.assertEqual([(piece["cause"], piece["end"]) for piece in why["path"][:1]], [("timer", 32_831_557_960)])
        self.assertEqual(why["path"][1]["cause"], "late-timer")

    def test_timers_and_work_items_are_followed_by_the_hashed_addresses_of_the_kernels_text(self) -> None:
        for file in ("late-timer", "flush-7.2"):
            text = self.export("ftrace", CAUSES / f"{file}.dat")
            hashed = re.sub(rb"(hrtimer=|work struct[ =])(0x)?ffff[0-9a-f]{4}", rb"\g<1>00000000", text.read_bytes())
            self.assertNotEqual(hashed, text.read_bytes())
            self.assertEqual(self.records("diagnose", self.recording(hashed, "hashed.txt")), self.records("diagnose", text))

    def test_what_a_cut_left_out_is_not_blamed(self) -> None:
        cut = self.export("dat", "-F", "TASK == 167", CAUSES / "inversion.dat")
        self.assertEqual(self.records("why", "--task", "167", "--at", "35.3", cut)[0]["causes"][0]["cause"], "unknown")

    def test_a_range_ends_with_the_recording(self) -> None:
        times = [event["ts"] for event in self.records("report", CAUSES / "inversion.dat")]
        why = self.why("inversion", "high", "--since", "0", "--until", "9999")
        self.assertEqual((why["begin"], why["end"]), (times[0], times[-1]))

    def test_a_range_as_csv_is_its_causes(self) -> None:
        rows = list(csv.DictReader(self.told("inversion", "high", "--since", "35.27", "--format", "csv")))
        causes = self.why("inversion", "high-167", "--since", "35.27")["causes"]
        self.assertEqual([(row["cause"], int(row["duration"])) for row in rows],
                         [(cause["cause"], cause["duration"]) for cause in causes])

    def test_a_sample_is_split_without_the_scheduler(self) -> None:
        path = DATA / "noise/timerlat-blocked.dat"
        worst = self.records("diagnose", path)[0]
        self.assertEqual(blame(worst), ("cpu-busy", 444, 448))
        why = self.records("why", "--task", "444", "--at", shown_time({"ts": worst["end"]}), path)[0]
        self.assertEqual(why["sample"]["parts"][0], {"cause": "cpu-busy", "duration": 147_447_085, "by_pid": 448, "name": "noise"})

    def test_mistakes_are_explained(self) -> None:
        path = CAUSES / "inversion.dat"
        self.assert_fails(2, 'a task named "higher"', "why", "--task", "higher", path)
        self.assert_fails(2, "either --at TIME, or a range", "why", "--task", "high", "--at", "35.3", "--since", "35.3", path)
        self.assert_fails(2, "later than --until", "why", "--task", "high", "--since", "35.31", "--until", "35.3", path)
        self.assert_fails(2, "outside the recording", "why", "--task", "high", "--until", "3", path)


class TimerSpans(CausesTest):
    def test_a_span_runs_from_when_the_timer_was_due(self) -> None:
        span = self.records("spans", "timer", "--task", "cyclictest", "--top", "1", CAUSES / "late-timer.dat")[0]
        self.assertEqual((span["pid"], span["begin"], span["duration"], span["prio"]), (298, 292_859_979_871, 51_574_586, 9))

    def test_each_is_a_wakeup_that_a_timer_made(self) -> None:
        path = CAUSES / "local-clock-7.2.dat"
        wakeups = {span["end"]: span for span in self.records("spans", "wakeup", "--task", "287", path)}
        spans = self.records("spans", "timer", "--task", "287", path)
        self.assertGreater(len(spans), 5)
        for span in spans:
            self.assertIn(wakeups[span["end"]]["begin"] - span["begin"], range(1, 5_000_000))
        groups = self.records("spans", "timer", "--task", "287", "--by", "next_pid", path)
        self.assertEqual([(group["next_pid"], group["count"]) for group in groups], [(287, len(spans))])

    def test_what_is_missing_is_named(self) -> None:
        self.assertIn("record hrtimer_start and hrtimer_expire_exit", self.lines("spans", "timer", "cyclictest.dat")[0])


class Diagnose(CausesTest):
    def test_the_planted_fault_comes_first(self) -> None:
        for file, expected in (("inversion", ("priority-inversion", 167, 168)), ("flush-7.2", ("priority-inversion", 318, 315)),
                               ("switches-only", ("priority-inversion", 341, 342)), ("busy", ("cpu-busy", 166, 165)),
                               ("not-preempted", ("not-preempted", 231, 135)), ("lock", ("lock", 222, 221)),
                               ("lock-rt", ("lock", 352, 351)), ("deadline", ("deadline-throttling", 192, None)),
                               ("cfs-throttle", ("cfs-throttling", 204, None)), ("cfs-busy-7.2", ("cfs-throttling", 251, None)),
                               ("rt-throttle", ("rt-throttling", 184, None)), ("fair-server-7.2", ("rt-throttling", 234, None))):
            with self.subTest(file=file):
                self.assertEqual(blame(self.findings(file)[0]), expected)

    def test_the_controls_have_no_inversion_and_no_throttling(self) -> None:
        for file in ("inheritance", "busy", "sharing-7.2", "not-preempted", "loopback", "raised-priority-rt"):
            with self.subTest(file=file):
                self.assertFalse({finding["cause"] for finding in self.findings(file)} & FAULTS)

    def test_a_missed_period_is_found_though_no_wait_was_long(self) -> None:
        self.assertEqual([(blame(found), found["count"], found["begin"], found["end"]) for found in self.findings("periods-7.2")[:2]],
                         [(("timer", 170, 172), 1, 31_991_557_960, 32_059_311_880),
                          (("running", 170, 170), 1, 32_591_557_960, 32_639_319_006)])
        self.assertEqual([found["period"] for found in self.findings("periods-7.2") if found["period"]], [20_000_000] * 2)
        text = "\n".join(self.lines("diagnose", CAUSES / "periods-7.2.dat"))
        self.assertIn("A cycle took 67.754 ms, where the period is 20.000 ms.", text)
        self.assertEqual(text.count("missed period"), 2)

    def test_sleep_and_slack_are_no_findings(self) -> None:
        self.assertLess(max((finding["duration"] for finding in self.findings("slack")), default=0), 5_000_000)
        self.assertEqual(self.lines("diagnose", "--task", "234", CAUSES / "slack.dat")[0].strip(), "No delay stands out.")

    def test_cases_are_grouped_and_can_be_narrowed(self) -> None:
        throttled = self.findings("cfs-throttle", "--task", "web")[0]
        self.assertEqual((throttled["count"], throttled["begin"], throttled["end"]), (3, 158_111_646_236, 158_201_165_598))
        self.assertEqual(self.findings("cfs-throttle", "--task", "web", "--since", "158.205")[0]["count"], 1)
        self.assertEqual({finding["prio"] < 100 for finding in self.findings("flush-7.2", "--real-time")}, {True})

    def test_a_wait_for_the_thread_of_timers_counts_once(self) -> None:
        first = self.findings("timer-thread-rt")[0]
        self.assertEqual((blame(first), first["count"]), (("priority-inversion", 234, 235), 1))
        self.assertAlmostEqual(first["total"], 62_200_000, delta=100_000)

    def test_a_mistyped_name_or_a_clock_in_ticks_is_no_clean_bill(self) -> None:
        self.assert_fails(2, "did you mean high?", "diagnose", "--task", "hihg", CAUSES / "inversion.dat")
        self.assertIn("The clock counts ticks", "".join(self.lines("diagnose", "clock-counter.dat")))

    def test_idle_cpus_and_losses_are_findings(self) -> None:
        self.assertIn(("idle-cpu", 366), [(finding["cause"], finding["pid"]) for finding in self.findings("sharing-7.2")])
        losses = [finding for finding in self.records("diagnose", "lost-midstream.dat") if finding["cause"] == "unknown"]
        self.assertEqual([loss["count"] for loss in losses], [5])

    def test_it_ends_with_what_to_record(self) -> None:
        for file in (CAUSES / "switches-only.dat", "printk.dat", "no-events.dat"):
            lines = self.lines("diagnose", file)
            self.assertIn("who woke whom", lines[-3])
            self.assertRegex(lines[-1], "^ +trace-cmd record .* -e sched .* -e timer ")

    def test_names_stay_text(self) -> None:
        switch = "x-1 [000] d..2. 1.{:06}: sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state=R ==> next_comm={} next_pid={} next_prio=120\n"
        evil = 'a"\x1b[2J%s'
        turns = ((0, "b", 2, "c", 3), (1000, "c", 3, evil, 4), (900000, evil, 4, "c", 3))
        path = self.recording("".join(switch.format(*turn).replace("x-1", f"x-{turn[2]}") for turn in turns).encode(), "evil.txt")
        self.assertNotIn("\x1b", "".join(self.lines("diagnose", path) + self.lines("why", "--task", "3", path)))
        self.assertEqual(json.loads(self.lines("diagnose", "--format", "jsonl", path)[0])["by_comm"], evil)


class Loop:
    """The text of a real-time loop that has a CPU to itself. Times are in microseconds."""

    def __init__(self) -> None:
        self.text, self.now = "", 0
        self.switch(0, "R", 70)

    def add(self, pid: int, flags: str, event: str) -> None:
        self.text += f"{'loop' if pid else '<idle>':>16}-{pid:<5} [000] {flags} {100 + self.now / 1e6:.6f}: {event}\n"

    def switch(self, pid: int, state: str, to: int) -> None:
        sides = [f"{side}_comm={'loop' if task else 'swapper/0'} {side}_pid={task} {side}_prio={19 if task else 120}"
                 for side, task in (("prev", pid), ("next", to))]
        self.add(pid, "d..2.", f"sched_switch: {sides[0]} prev_state={state} ==> {sides[1]}")

    def sleep(self, call: str, until: int, is_timed: bool = True) -> "Loop":
        timer, due = "hrtimer=0xffff8000 function=hrtimer_wakeup", (100_000_000 + until) * 1000
        self.add(70, ".....", f"sys_{call}(fd: 3)")
        if is_timed:
            self.add(70, "d..1.", f"hrtimer_start: {timer} expires={due} softexpires={due}")
        self.switch(70, "S", 0)
        self.now = until
        self.add(0, "d.h1.", f"hrtimer_expire_entry: {timer} now={due}" if is_timed else "irq_handler_entry: irq=9 name=eth0")
        for event in ("waking", "wakeup"):
            self.work(1).add(0, "d.h2.", f"sched_{event}: comm=loop pid=70 prio=19 target_cpu=000")
        self.work(1).add(0, "d.h1.", "hrtimer_expire_exit: hrtimer=0xffff8000" if is_timed else "irq_handler_exit: irq=9 ret=handled")
        self.work(1).switch(0, "R", 70)
        self.work(1).add(70, ".....", f"sys_{call} -> 0x0")
        return self

    def work(self, length: int) -> "Loop":
        self.now += length
        return self

    def cycles(self, *dues: int) -> "Loop":
        for due in dues:
            self.work(100).sleep("epoll_wait", due * 1000)
        return self


class Periods(CausesTest):
    def missed(self, loop: Loop) -> list[str]:
        lines = self.lines("diagnose", self.recording(loop.work(100).text.encode(), "loop.txt"))
        return [line.strip().split(". ")[0] for line in lines if "A cycle took" in line]

    def test_work_or_a_wait_within_it_can_cost_a_period(self) -> None:
        told = ["A cycle took 12.105 ms, where the period is 10.000 ms"]
        self.assertEqual(self.missed(Loop().cycles(10, 20, 30, 40).work(12_000).cycles(60)), told)
        self.assertEqual(self.missed(Loop().cycles(10, 20, 30, 40).sleep("read", 48_000, False).work(4000).cycles(60)), told)

    def test_a_fixed_sleep_after_the_work_is_no_period(self) -> None:
        loop = Loop()
        for work in (100, 103, 98, 101, 100, 10_150, 100):
            loop.work(work).sleep("nanosleep", loop.now + 10_000)
        self.assertEqual(self.missed(loop), [])

    def test_the_time_between_two_timers_is_no_period(self) -> None:
        self.assertEqual(self.missed(Loop().cycles(10, 20, 25, 30).work(6000).cycles(40, 50)), [])

    def test_a_loop_that_is_busy_with_another_event_has_missed_nothing(self) -> None:
        loop = Loop().cycles(10, 20, 30, 40).work(100).sleep("epoll_wait", 49_990, False)
        self.assertEqual(self.missed(loop.cycles(60, 70)), [])


class Browser(BrowserTest):
    def test_a_finding_leads_to_its_explanation_its_evidence_and_its_lanes(self) -> None:
        terminal = self.open(CAUSES / "inversion.dat")
        terminal.see("D diagnose")
        terminal.type("D\r")
        terminal.see("high-167 (RT 80) was held up for 47.868 ms by priority inversion:", "Causes")
        terminal.enter("/mid-168 .* kept")
        terminal.type("P")
        terminal.see("On the path")
        self.assertRegex(terminal.text(), r"(?s)high-167 .*\n low-166 .*={40}.*\n mid-168 .*X{40}")
        terminal.type("q")
        terminal.enter("/^waking")
        terminal.type("\r")
        terminal.see_selected("35.326120 ", "sched_waking")
        self.quit(terminal)

    def test_the_tree_folds(self) -> None:
        terminal = self.open(CAUSES / "chain.dat", height=60)
        terminal.enter(":goto 193.752411478")
        terminal.type("w")
        terminal.see("longest request")
        terminal.enter("/slept in fsync")
        terminal.type("z")
        terminal.see_selected("slept in fsync")
        terminal.see("[+")
        terminal.see_no("WSM")
        terminal.type("Z")
        terminal.see("WSM")
        self.quit(terminal)

    def test_either_end_of_a_marker_explains_it(self) -> None:
        for time in ("35.278174495", "35.326728739"):
            terminal = self.open(CAUSES / "inversion.dat")
            terminal.enter(f":goto {time}")
            terminal.type("w")
            terminal.see("by priority inversion", "The marker cycle lasted 48.554 ms.")
            self.quit(terminal)

    def test_a_message_is_explained_by_the_cycle_before_it(self) -> None:
        terminal = self.open(CAUSES / "periods-7.2.dat")
        terminal.enter("/deadline missed")
        terminal.see("n next")
        terminal.type("w")
        terminal.see("it slept until logger-172 woke it", "Causes, from 31.991557960 to 32.058198490")
        terminal.type("qnw")
        terminal.see("motor-170 (RT 70) ran for 33.413 ms of 37.468 ms.")
        self.quit(terminal)

    def test_the_entry_of_a_system_call_explains_the_call(self) -> None:
        longest = self.records("spans", "syscall", "--task", "167", "--name", "futex", "--top", "1", CAUSES / "inversion.dat")[0]
        terminal = self.open(CAUSES / "inversion.dat")
        terminal.enter(f":goto {shown_time({'ts': longest['begin']})}")
        terminal.type("w")
        terminal.see(f"The syscall {longest['name']} lasted", f"to {shown_time({'ts': longest['end']})}")
        self.quit(terminal)

    def test_a_cut_holds_what_is_explained_and_leads_its_reader_there(self) -> None:
        whole, half = (self.scratch() / name for name in ("whole.pftrace", "half.pftrace"))
        verdict = "kvclient-269 (nice 0) was held up for 190.109 ms by another task's work:"
        sender = self.open(CAUSES / "request-7.2.pftrace")
        sender.enter("/begin GET")
        sender.type("w")
        sender.see(verdict, "A note", "^E cut")
        sender.enter("Alook here")
        sender.press("C-e")
        sender.see(":cut 500ms")
        sender.enter(str(whole))
        sender.see("and 1 note")
        sender.enter(f":cut 200ms {half}")
        sender.until(half.exists, "the second cut")
        for path, answer in ((whole, verdict), (half, "This marker cannot be explained")):
            reader = self.open(path)
            reader.see('" notes')
            reader.type('"w')
            reader.see("# look here", answer)
            self.quit(reader)

    def test_a_marked_range_is_explained(self) -> None:
        terminal = self.open(CAUSES / "inversion.dat")
        terminal.enter(":goto 35.278174495")
        terminal.type("ma")
        terminal.enter(":goto 35.326728739")
        terminal.type("w")
        terminal.see("from the mark to the cursor", "Causes, from 35.278174495 to 35.326728739")
        self.quit(terminal)

    def test_a_lane_and_a_row_of_tasks_are_explained(self) -> None:
        terminal = self.open(CAUSES / "inversion.dat")
        terminal.type("7")
        terminal.see("SWITCHES", "high-167")
        terminal.enter("/high-167")
        terminal.see_selected("high-167")
        terminal.type("Pw")
        terminal.see("high-167 (RT 80)", "priority inversion")
        terminal.enter(":goto 35.3")
        terminal.type("5w")
        terminal.see("was held up for 47.883 ms by priority inversion:")
        self.quit(terminal)

    def test_a_sample_is_split(self) -> None:
        terminal = self.open(DATA / "noise/osnoise.dat")
        terminal.type("D\r")
        terminal.see("noise-461 held CPU 1 for 149.786 ms.", "split as rtla does")
        self.quit(terminal)
