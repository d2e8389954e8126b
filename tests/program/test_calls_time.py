"""`calls --off-cpu` and `--wall`, and those pages of the Calls view."""

import collections
from pathlib import Path

import pairings
from browsing import BrowserTest
from made_up_perf import CONTEXT_SWITCHES, IN, OUT, PREEMPTED, Profile
from program import DATA, ProgramTest, Word, run

MS = 1_000_000


def event(ms: int, task: str, text: str, *stack: str) -> str:
    """As perf script prints it, with the innermost frame first."""
    name, pid = task.split("-")
    frames = "".join(f"\t{0x401000 + number:16x} {frame}+0x1 (/bin/demo)\n" for number, frame in enumerate(stack))
    return f"{name} {pid:>5} [000]     1.{ms:03}000: {text}\n{frames}\n"


def switch(ms: int, task: str, state: str, other: str, *stack: str) -> str:
    fields = "prev_comm={} prev_pid={} prev_prio=120 prev_state={} ==> next_comm={} next_pid={} next_prio=120"
    return event(ms, task, "sched:sched_switch: " + fields.format(*task.split("-"), state, *other.split("-")), *stack)


def wakeup(ms: int) -> str:
    return event(ms, HOG, "sched:sched_wakeup: comm=demo pid=7 prio=120 target_cpu=000", "wake")


def sample(ms: int, *stack: str, name: str = "cpu-clock:u", task: str = "demo-7") -> str:
    return event(ms, task, f"   {2 * MS} {name}: ", *stack)


DEMO, HOG = "demo-7", "hog-8"
STORY = [
    switch(0, HOG, "R", DEMO, "spin"),
    sample(2, "work", "main"),
    sample(3, "work", "main", name="task-clock"),
    sample(4, "work", "main", name="cycles"),
    switch(5, DEMO, "S", HOG, "long_wait", "main"),
    wakeup(405),
    switch(407, HOG, "R", DEMO, "spin"),
    switch(408, DEMO, "D", HOG, "short_wait", "main"),
    wakeup(411),
    switch(412, HOG, "R", DEMO, "spin"),
    switch(413, DEMO, "R", HOG, "work", "main"),
    switch(423, HOG, "R", DEMO, "spin"),
    switch(424, DEMO, "S", HOG),
    wakeup(444),
    switch(445, HOG, "R", DEMO, "spin"),
    switch(446, DEMO, "S", HOG, "last_wait", "main"),
]
OF_DEMO = ("-F", "PID == 7")


class WithStory(ProgramTest):
    def story(self, events: list[str] = STORY) -> Path:
        return self.recording("".join(events).encode(), "story.txt")


class Command(WithStory):
    def times(self, *words: Word) -> dict[str, tuple[float, ...]]:
        """In milliseconds: running, asleep, waiting and unsplit."""
        times = {}
        for branch in self.records("calls", *words):
            parts = [branch[part] for part in ("running", "asleep", "waiting", "unsplit")]
            self.assertEqual(sum(parts), branch["total"])
            times[";".join(branch["path"])] = tuple(part / MS for part in parts)
        return times

    def test_a_stack_weighs_the_time_until_its_task_runs_again(self) -> None:
        self.assertEqual(self.times("--off-cpu", self.story(), *OF_DEMO),
                         {"main": (0, 403, 13, 0), "main;long_wait": (0, 400, 2, 0), "main;short_wait": (0, 3, 1, 0),
                          "main;work": (0, 0, 10, 0), "[no stack]": (0, 20, 1, 0)})
        done = run("calls", "--off-cpu", self.story(), *OF_DEMO)
        self.assertRegex(done.stdout, r"^off-cpu: 4 stacks, 437.000 ms\n(.*\n)* 402.000 ms +400.000 ms +2.000 ms +1 +long_wait\n")
        self.assertIn("left out: 1 time off the CPU with no known end", done.stderr)
        self.assertIn("21.000 ms off the CPU has no stack", done.stderr)

    def test_a_filter_picks_times_by_their_switch_out(self) -> None:
        for flags in (("-F", 'prev_state == "D"'), ("-F", "STACK == short_wait"), ("--since", "1.4075", "--until", "1.409")):
            self.assertEqual(self.times("--off-cpu", "--bottom-up", self.story(), *flags),
                             dict.fromkeys(("short_wait", "short_wait;main", "main"), (0, 3, 1, 0)))

    def test_a_sleep_with_no_wakeup_is_not_split(self) -> None:
        story = self.story([line for line in STORY if "sched_wakeup" not in line])
        self.assertEqual(self.times("--off-cpu", story, *OF_DEMO)["main"], (0, 0, 10, 406))
        self.assertRegex(run("calls", "--off-cpu", story, *OF_DEMO).stdout, r"416.000 ms +\? +>10.000 ms +3 +main")

    def test_no_time_is_claimed_across_missing_switches(self) -> None:
        story = self.story(STORY[:6] + STORY[7:])
        self.assertEqual(set(self.times("--off-cpu", story, *OF_DEMO)), {"main", "main;short_wait", "main;work", "[no stack]"})
        self.assertIn("left out: 2 times", run("calls", "--off-cpu", story, *OF_DEMO).stderr)

    def test_the_wall_adds_one_clock_and_what_it_missed(self) -> None:
        times = self.times("--wall", "--tasks", self.story(), *OF_DEMO)
        self.assertEqual((times["demo"], times["demo;main;work"], times["demo;[no stack]"]),
                         ((9, 423, 14, 0), (2, 0, 10, 0), (7, 20, 1, 0)))

    def test_a_run_is_not_counted_again_when_its_task_is_renamed(self) -> None:
        times = self.times("--wall", "--tasks", "--depth", "1", self.story([STORY[0], sample(2, "work", task="sh-7"), *STORY[4:]]), *OF_DEMO)
        self.assertEqual(sum(parts[0] for parts in times.values()), 9)

    def test_perfs_own_samples_stand_in_for_the_switches(self) -> None:
        story = self.story([*STORY, sample(447, "long_wait", "main", name="offcpu-time")])
        self.assertEqual(self.times("--off-cpu", story), dict.fromkeys(("main", "main;long_wait"), (0, 0, 0, 2)))

    def test_one_task_with_its_own_records_of_switches(self) -> None:
        profile = Profile(event=CONTEXT_SWITCHES)
        profile.sample(0xa).switch(OUT).switch(IN, 400 * MS - 1)
        profile.time += 2 * MS - 1
        profile.sample(0xb).switch(PREEMPTED).switch(IN, 10 * MS - 1)
        profile.switch(OUT).switch(IN, 70 * MS)
        profile.lose().sample(0xc).switch(OUT).lose().switch(IN, 90 * MS)
        profile.lose().sample(0xd).switch(OUT)
        path, off = self.recording(profile.bytes), {"0xa": (0, 0, 0, 400), "0xb": (0, 0, 10, 0)}
        self.assertEqual(self.times("--off-cpu", path), off)
        self.assertEqual(self.times("--wall", path), {**off, "[no stack]": (2, 0, 0, 0)})
        self.assertEqual(set(self.times("--off-cpu", path, "-F", "ip == 0xb")), {"0xb"})
        self.assertRegex(run("calls", "--off-cpu", path).stderr, "left out: 2 times .*\n.*left out: 1 switch with no sample")

    def test_folded_stacks(self) -> None:
        done = run("export", "--format", "folded", "--off-cpu", "-o", "-", self.story(), *OF_DEMO)
        self.assertIn(f"demo;main;long_wait {402 * MS}", done.stdout.splitlines())
        self.assertIn("1 time off the CPU left out", done.stderr)
        self.assert_fails(2, "apply only to --format folded", "export", "--format", "ftrace", "--wall", "-o", "-", "lock.dat")

    def test_stack_events_against_plain_pairing(self) -> None:
        stacks, owners = {}, {}
        for row in self.records("report", "lock.dat", "--fields", "ts,cpu,event,stack"):
            if row["event"].endswith("kernel_stack"):
                stacks[owners[row["cpu"]]] = row["stack"][::-1]
            owners[row["cpu"]] = row["ts"]
        expected, sleeps = collections.Counter(), {}
        for kind, task, begin, end in pairings.times_off_cpu(pairings.events_of(DATA / "lock.dat")):
            if kind == "sleep":
                sleeps[task, end] = begin
            elif (out := sleeps.get((task, begin), begin)).name == "sched_switch":
                expected[tuple(stacks.get(out.time, ["[no stack]"]))] += end.time - out.time
        self.assertEqual({tuple(branch["path"]): branch["self"] for branch in self.records("calls", "--off-cpu", "lock.dat")
                          if branch["self"]}, expected)
        inner = max(expected, key=len)[-4]
        self.assertEqual(sum(branch["self"] for branch in self.records("calls", "--off-cpu", "lock.dat", "-F", f"STACK == {inner}")),
                         sum(time for stack, time in expected.items() if inner in stack))

    def test_losses_leave_out_what_spans_do(self) -> None:
        ends = {kind: {(span["pid"], span["end"]): span for span in self.records("spans", kind, "lost-midstream.dat")}
                for kind in ("sleep", "runqueue")}
        asleep = sum(sleep["duration"] for wait in ends["runqueue"].values()
                     if (sleep := ends["sleep"].get((wait["pid"], wait["begin"]))))
        self.assertEqual(self.records("calls", "--off-cpu", "lost-midstream.dat")[0]["asleep"], asleep)

    def test_what_cannot_be_weighed_says_so(self) -> None:
        for flag in ("--off-cpu", "--wall"):
            self.assert_fails(0, "no time off the CPU is known; that takes sched_switch", "calls", flag, "perf-group-read.data")
        self.assert_fails(2, "only one of them", "calls", "--wall", "--off-cpu", "lock.dat")
        self.assertEqual(self.lines("calls", "--wall", self.story(), *OF_DEMO, "--format", "csv")[:2],
                         ["profile,depth,name,total,self,count,partial,object,running,asleep,waiting,unsplit",
                          f"wall,0,main,{418 * MS},0,4,0,,{2 * MS},{403 * MS},{13 * MS},0"])


class Browser(WithStory, BrowserTest):
    def test_the_three_pages(self) -> None:
        terminal = self.open(self.story(), *OF_DEMO)
        terminal.type("0O")
        terminal.see("off-cpu: 4 stacks, 437.000 ms", "21.000 ms off the CPU has no")
        terminal.see_selected("402.000 ms 400.000 ms 2.000 ms 1 long_wait")
        terminal.type("\r")
        terminal.see_selected("1.005000")
        terminal.press("C-o", "O")
        terminal.see("wall: 446.000 ms, of which 2.0% on the CPU", "418.000 ms          -   2.000 ms 416.000 ms")
        terminal.type("\tk")
        terminal.see("main  418.000 ms (93.7%), 96% asleep, 3% waiting")
        terminal.type("O")
        terminal.see("samples")
        self.quit(terminal)
