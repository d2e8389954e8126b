"""`trnav tasks` and the Tasks view, against figures that are worked out here from the events that `report` prints."""
import csv
import re
import shutil
from collections import Counter, defaultdict

from browsing import BrowserTest, shown_time
from program import DATA, ProgramTest, Record, run

SAMPLE = "cyclictest.dat"
BOOSTS = "causes/inheritance.dat"
LOW, HIGH, MID = 175, 176, 177
FIGURES = ("run", "wait", "max_wait", "switches", "migrations")


def work_out(events: list[Record], first: int, last: int) -> dict[int, Counter]:
    """The figures of each task from first to last. Nothing may be lost, and no id may be used twice."""
    totals: dict[int, Counter] = defaultdict(Counter)
    status: dict[int, tuple[str, int]] = {}
    last_cpu: dict[int, int] = {}

    def change(task: int, new: str, time: int) -> None:
        old, since = status.get(task, ("sleep", time))
        length = max(min(time, last) - max(since, first), 0)
        totals[task][old] += length
        if old == "wait":
            totals[task]["max_wait"] = max(totals[task]["max_wait"], length)
        status[task] = new, time

    for event in events:
        fields, time = event["fields"], event["ts"]
        if event["event"] == "sched:sched_switch":
            change(fields["prev_pid"], "sleep" if fields["prev_state"] & 0xff else "wait", time)
            last_cpu[fields["prev_pid"]] = event["cpu"]
            task = fields["next_pid"]
            change(task, "run", time)
            if first <= time <= last:
                totals[task]["switches"] += 1
                totals[task]["migrations"] += last_cpu.get(task, event["cpu"]) != event["cpu"]
        elif event["event"] in ("sched:sched_wakeup", "sched:sched_wakeup_new"):
            if status.get(fields["pid"], ("sleep",))[0] == "sleep":
                change(fields["pid"], "wait", time)
    for task in status:
        change(task, "sleep", events[-1]["ts"])
    return totals


def between(first: int, last: int) -> list[str]:
    return ["--since", shown_time({"ts": first}), "--until", shown_time({"ts": last})]


class Tasks(ProgramTest):
    def events(self, file: str = SAMPLE, *flags: str) -> list[Record]:
        return [record for record in self.records("report", file, *flags) if "event" in record]

    def ids(self, *words: str) -> list[int]:
        return [task["pid"] for task in self.records("tasks", *words)]

    def check_figures(self, tasks: list[Record], expected: dict[int, Counter]) -> None:
        exact = [task for task in tasks if "run" not in task["lower_bounds"]]
        self.assertGreater(len(exact), 3)
        for task in exact:
            self.assertEqual([task[name] for name in FIGURES], [expected[task["pid"]][name] for name in FIGURES], task)
        busy = {task for task, figures in expected.items() if task and (figures["run"] or figures["wait"])}
        self.assertLessEqual(busy, {task["pid"] for task in tasks})

    def test_the_figures_are_those_of_the_events(self) -> None:
        for file in SAMPLE, BOOSTS:
            events = self.events(file)
            self.check_figures(self.records("tasks", file), work_out(events, events[0]["ts"], events[-1]["ts"]))

    def test_a_range_has_only_its_own_figures(self) -> None:
        events = self.events()
        for first, last in (2000, 3000), (3500, 7000), (5000, len(events) - 1):
            times = events[first]["ts"], events[last]["ts"]
            tasks = self.records("tasks", SAMPLE, *between(*times))
            self.check_figures(tasks, work_out(events, *times))
            self.assertEqual(max(task["lifetime"] for task in tasks), times[1] - times[0])

    def test_ranges_add_up_to_the_whole_despite_losses(self) -> None:
        file = "lost-midstream.dat"
        events = self.events(file)
        middle = events[len(events) // 2]["ts"] + 1
        halves = (self.records("tasks", file, "--until", shown_time({"ts": middle})) +
                  self.records("tasks", file, "--since", shown_time({"ts": middle})))
        whole = self.records("tasks", file)
        for name in "run", "wait", "switches":
            self.assertEqual(sum(task[name] for task in halves), sum(task[name] for task in whole))
        self.assertEqual({task["pid"] for task in halves if "run" in task["lower_bounds"]},
                         {task["pid"] for task in whole if "run" in task["lower_bounds"]})
        self.assertIn("lost", run("tasks", file).stderr)

    def test_only_a_whole_life_is_exact(self) -> None:
        (fork,) = self.events(SAMPLE, "-F", "sched_process_fork: child_pid == 602")
        death = self.events(SAMPLE, "-F", "sched_switch: prev_pid == 602")[-1]
        (task,) = self.records("tasks", SAMPLE, "--task", "602")
        self.assertEqual((task["lifetime"], task["lower_bounds"]), (death["ts"] - fork["ts"], ""))
        (task,) = self.records("tasks", SAMPLE, "--task", "602", *between(fork["ts"] + 1, death["ts"]))
        self.assertEqual(task["lower_bounds"], "lifetime")

    def test_a_boost_is_not_the_tasks_own_priority(self) -> None:
        *_, begin, end = self.events(BOOSTS, "-F", "sched_pi_setprio")[:8]
        self.assertEqual((begin["fields"]["pid"], begin["fields"]["oldprio"], begin["fields"]["newprio"]), (LOW, 89, 19))
        priorities = {task["pid"]: task["prio"] for task in self.records("tasks", BOOSTS)}
        self.assertEqual([priorities[task] for task in (LOW, HIGH, MID)], [89, 19, 49])
        (low,) = self.records("tasks", BOOSTS, "--task", "low", *between(begin["ts"] + 1, end["ts"] - 1))
        self.assertEqual(low["prio"], 89)
        # A recording may begin or end within a boost.
        for times in (begin["ts"] + 1, end["ts"]), (begin["ts"], end["ts"] - 1):
            cut = self.scratch() / "cut.dat"
            self.lines("export", "--format", "dat", "-o", cut, BOOSTS, *between(*times))
            self.assertEqual([task["prio"] for task in self.records("tasks", cut, "--task", "low")], [89])

    def test_tasks_are_chosen(self) -> None:
        tasks = self.records("tasks", SAMPLE)
        self.assertEqual(self.ids(SAMPLE, "--real-time"), [task["pid"] for task in tasks if task["prio"] < 100])
        self.assertIn(602, self.ids(SAMPLE, "--real-time"))
        self.assertEqual(sorted(self.ids(SAMPLE, "--task", "cyclictest")), [601, 602])
        self.assertEqual(self.ids(SAMPLE, "--task", "cyclictest", "--real-time"), [602])
        self.assertIn("no task matches", run("tasks", SAMPLE, "--task", "nobody").stderr)

    def test_filters_choose_tasks_and_leave_their_figures(self) -> None:
        flags = "-F", "sched_wakeup", "--cpu", "1"
        involved = {task for event in self.events(SAMPLE, *flags) for task in (event["pid"], event["fields"]["pid"])}
        tasks = self.records("tasks", SAMPLE)
        expected = [task for task in tasks if task["pid"] in involved]
        self.assertLess(len(expected), len(tasks))
        self.assert_same(self.records("tasks", SAMPLE, *flags), expected)

    def test_order(self) -> None:
        tasks = self.records("tasks", SAMPLE)
        for name in *FIGURES, "lifetime", "prio":
            values = sorted((task[name] for task in tasks), reverse=name != "prio")
            self.assertEqual([task[name] for task in self.records("tasks", SAMPLE, "--sort", name, "--top", "5")], values[:5])
            self.assertEqual([task[name] for task in self.records("tasks", SAMPLE, "--sort", name, "--reverse")], values[::-1])
        self.assert_fails(2, "columns: task, prio, run", "tasks", SAMPLE, "--sort", "count")

    def test_formats(self) -> None:
        tasks = self.records("tasks", SAMPLE, BOOSTS)
        self.assertEqual({task["file"] for task in tasks}, {SAMPLE, "inheritance.dat"})
        self.assertEqual(list(csv.DictReader(self.lines("tasks", SAMPLE, BOOSTS, "--format", "csv"))),
                         [{name: str(value) for name, value in task.items()} for task in tasks])
        lines = self.lines("tasks", BOOSTS, "--sort", "prio")
        self.assertRegex("\n".join(lines), r"(?s)^TASK +PRIO +RUN.*high-176 +RT 80 .*mid-177 +RT 50 .*low-175 +RT 10 .*nice 0")

    def test_a_saved_index_gives_the_same(self) -> None:
        copy = shutil.copy(DATA / SAMPLE, self.scratch())
        self.lines("index", copy)
        self.assert_same(self.records("tasks", copy), self.records("tasks", SAMPLE))

    def test_without_switches_nothing_is_known(self) -> None:
        done = run("tasks", "kvm-exits.dat", "--format", "jsonl")
        self.assertEqual((done.returncode, done.stdout), (0, ""))
        self.assertIn("record sched:sched_switch", done.stderr)


class View(BrowserTest):
    def test_an_empty_table_names_the_key_that_fills_it(self) -> None:
        switch = "a-1 [000] 1.000000: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120\n"
        terminal = self.open(self.recording(switch.encode()))
        terminal.press("7", "C-r")
        terminal.see("^R shows all tasks")

    def test_one_key_keeps_the_real_time_tasks(self) -> None:
        terminal = self.open()
        terminal.press("7")
        self.assertRegex(terminal.see("PRIO", "LIFETIME", "nice 0"), r"cyclictest-602 +RT 80 ")
        terminal.press("C-r")
        listed = re.findall(r"(?m)^ \S+-(\d+) +(?:RT|nice) ", terminal.see("REAL-TIME TASK"))
        self.assertEqual(listed, [str(task["pid"]) for task in self.records("tasks", SAMPLE) if task["prio"] < 100])
        terminal.press("C-r")
        terminal.see("nice 0")
        terminal.see_selected("cyclictest-602")
        terminal.press("<")
        terminal.see_selected("RT 99")
        self.quit(terminal)
