"""The timeline's choice of tasks, its axis, bars, queues and wakers."""
import re

from browsing import SAMPLE, BrowserTest, shown_time

INVERSION = "causes/inversion.dat"
UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def labels_on(screen: str) -> list[str]:
    """Returns the labels of the lanes, which end at the axis."""
    rows = screen.splitlines()[2:]
    lanes = rows[:next(i for i, row in enumerate(rows) if "└" in row)]
    return [found[1] for row in lanes if (found := re.match(r"[ >](CPU \d+|\S+)", row))]


def ids_on(screen: str) -> list[int]:
    return [int(label.rpartition("-")[2]) for label in labels_on(screen) if not label.startswith("CPU")]


def row_of(screen: str, label: str, below: int = 0) -> str:
    rows = screen.splitlines()
    return rows[next(i for i, row in enumerate(rows) if row[1:].startswith(label + " ")) + below]


class Timeline(BrowserTest):
    def timeline(self, file: str, *flags: str, **options: object):
        terminal = self.open(file, *flags, **options)
        terminal.press("5")
        terminal.see("Timeline all")
        return terminal

    def column_of(self, screen: str, time: int) -> float:
        """Works out where a time lies from the first number on the axis, to within a column."""
        step = re.search(r"([\d.]+) (\w+) a column", screen)
        tick = next(found for row in screen.splitlines() if (found := re.search(r"└(\d[\d.]*)", row)))
        return tick.start() + (time - float(tick[1]) * 10**9) / (float(step[1]) * UNITS[step[2]])

    def assert_at(self, screen: str, column: int, event: dict) -> None:
        self.assertAlmostEqual(column, self.column_of(screen, event["ts"]), delta=1.01, msg=screen)

    def test_the_height_is_filled_with_the_tasks_of_each_choice(self):
        def ranked(by: str) -> list[int]:
            return [task["pid"] for task in self.records("tasks", SAMPLE, "--sort", by) if task[by] and task["pid"]]

        terminal = self.timeline(SAMPLE)
        self.assertEqual(ids_on(terminal.see("most delayed tasks")), ranked("max_wait")[:10])
        terminal.press("O")
        self.assertEqual(ids_on(terminal.see("busiest tasks")), ranked("run")[:10])
        terminal.resize(80, 20)
        terminal.until(lambda: "└" in terminal.text() and ids_on(terminal.text()) == ranked("run")[:6], "fewer lanes")
        terminal.press(*["j"] * 6, "P")
        screen = terminal.see("has a lane")
        self.assertRegex(screen.splitlines()[2], rf"^>\S+-{ranked('run')[2]} ")
        self.assertEqual(len(set(ids_on(screen))), 6)
        terminal.press("O")
        self.assertEqual(ids_on(terminal.see("pinned tasks only")), [ranked("run")[2]])
        self.quit(terminal)

    def test_a_task_is_blank_until_it_is_born(self):
        (fork,) = self.events("-F", "sched_process_fork: child_pid == 602")
        screen = self.timeline(SAMPLE, width=120, height=35).see("cyclictest-602")
        lane = re.match(r" cyclictest-602 +(\S.*)", row_of(screen, "cyclictest-602"))
        self.assert_at(screen, lane.start(1), fork)
        self.assertNotIn("?", lane[1])
        # This one was there all along, and nothing tells what it did.
        self.assertIn("???", row_of(screen, "kworker/2:1-41"))

    def test_every_tick_has_its_time(self):
        terminal = self.timeline(SAMPLE)
        for _ in range(12):
            before = terminal.text()
            terminal.press("l")
            terminal.until(lambda: terminal.text() != before, "the cursor move")
            self.assertNotRegex(terminal.see("└"), r"└(?!\d)")

    def test_a_narrow_label_keeps_its_id(self):
        terminal = self.timeline(SAMPLE, width=40)
        terminal.see("\n stress…-600 ")

    def test_a_marker_is_a_bar_between_its_events_under_its_task(self):
        begin, end = self.events("-F", "print", file=INVERSION)
        terminal = self.timeline(INVERSION, width=120)
        screen = terminal.see("[cycle")
        bars = row_of(screen, f"{begin['comm']}-{begin['pid']}", below=1)
        self.assert_at(screen, bars.index("[cycle"), begin)
        self.assert_at(screen, bars.index("]"), end)
        terminal.press("O", "O")
        bar_row = rf"pinned tasks only(?s:.*)\n.{begin['comm']}-{begin['pid']} .*\[cycle"
        terminal.until(lambda: re.search(bar_row, terminal.text()), "the marker in a row with its task's name")

    def test_nested_markers_take_a_row_each_in_ascii(self):
        terminal = self.timeline("markers.dat", "--ascii", width=200, height=40)
        screen = terminal.see("[frame", "[draw")
        rows = [next(i for i, row in enumerate(screen.splitlines()) if name in row) for name in ("[frame", "[draw")]
        self.assertLess(*rows)
        self.assertEqual(screen.count("[frame"), len(self.events("-F", 'print: buf ~ "B|*|frame*"', file="markers.dat")))
        self.assertTrue(screen.isascii())

    def test_a_system_call_is_a_bar_once_zoomed_in(self):
        calls = self.events("-F", "raw_syscalls: id == 202 && PID == 167", file=INVERSION)
        terminal = self.open(INVERSION, width=120)
        terminal.enter(":" + shown_time(calls[0]))
        terminal.press("P", "m", "a", "5")
        self.assertNotIn("[futex", terminal.see("[cycle"))
        terminal.enter(":" + shown_time(calls[1]))
        terminal.press("5", "z")
        screen = terminal.see("[futex")
        bars = row_of(screen, "high-167", below=2)
        self.assert_at(screen, bars.index("[futex"), calls[0])
        self.assert_at(screen, bars.index("]", bars.index("[futex")), calls[1])

    def test_an_idle_cpu_shows_that_throttled_tasks_wait_for_it(self):
        file = "causes/rt-throttle.dat"
        switches = self.events("-F", "sched_switch: CPU == 1", file=file)
        at = next(i for i, event in enumerate(switches) if event["fields"]["next_pid"] == 0)
        screen = self.timeline(file, NO_COLOR="1").see("queue while idle")
        queue = re.search("Q+", row_of(screen, "CPU 1"))
        self.assert_at(screen, queue.start(), switches[at])
        self.assert_at(screen, queue.end() - 1, switches[at + 1])
        self.assertNotIn("Q", row_of(screen, "CPU 0"))

    def test_a_busy_cpu_shows_its_queue_and_not_its_ticks(self):
        switches = self.events("-F", "sched_switch: prev_pid == 168 || next_pid == 168", file=INVERSION)
        self.assertGreater(len(self.events("-F", "local_timer_entry: PID == 168", file=INVERSION)), 1)
        screen = self.timeline(INVERSION).see("▐mid-168")
        run = re.search("▐mid-168▒+", row_of(screen, "CPU 1"))
        self.assert_at(screen, run.end() - 1, switches[-1])

    def test_the_waker_is_named_marked_and_gone_to(self):
        waking = self.events("-F", "sched_waking: pid == 167 && PID == 166", file=INVERSION)[-1]
        terminal = self.open(INVERSION, "-F", "PID == 167")
        terminal.enter(":35.2783")
        terminal.press("k", "P", "5")
        screen = terminal.see(f"◆ high-167 woken by low-166 on CPU {waking['cpu']}")
        for label in ("low-166", f"CPU {waking['cpu']}"):
            self.assert_at(screen, row_of(screen, label).index("◆"), waking)
        terminal.press("@")
        terminal.see(">low-166", "Timeline")
        terminal.press("1")
        self.see_cursor(terminal, waking)
        self.quit(terminal)

    def test_a_waking_interrupt_leads_to_its_cpu(self):
        waking = self.events("-F", "sched_waking: pid == 602")[10]
        terminal = self.open()
        terminal.enter(":" + shown_time(self.events("-F", f"PID == 602 && TIME > {shown_time(waking)}")[0]))
        terminal.press("P")
        terminal.enter(":" + shown_time(self.events("-F", f"sched_switch: next_pid == 602 && TIME > {shown_time(waking)}")[0]))
        terminal.press("5")
        terminal.see("cyclictest-602 woken by hardirq local_timer")
        terminal.press("@")
        terminal.see(f">CPU {waking['cpu']}")
        terminal.press("1")
        self.see_cursor(terminal, waking)

    def test_a_key_that_can_do_nothing_says_why(self):
        terminal = self.timeline(SAMPLE, width=120)
        for keys, words in ((["-"], "all of the recording is in sight"), (["k"], "the first lane"),
                            (["L"], "all of the recording is in sight"), (["h"], "no event in an earlier column"),
                            (["K"], "no earlier event"), (["@"], "no task is known to run"), (["Tab"], "no other pane"),
                            (["+", "H"], "the start of the recording"), (["+"] * 40, "as fine as the clock"),
                            (["G", "J"], "no later event"), (["L"], "the end of the recording"),
                            (["Space"] * 2, "the last lane"), (["v", "Tab", "O"], "only the whole timeline")):
            terminal.press(*keys)
            terminal.see(words)
        self.quit(terminal)
