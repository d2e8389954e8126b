"""Plots, held against `report`, `stats`, `spans` and `state`, and against made-up texts whose answers are known."""
import os
import re
from pathlib import Path
from xml.etree import ElementTree

from browsing import SAMPLE, BrowserTest
from program import ProgramTest, Record, run

KMALLOCS = "armv7l-events.dat"
LOSSES = "lost-midstream.dat"
SVG = "{http://www.w3.org/2000/svg}"
UTF8 = os.environ | {"LC_ALL": "C.UTF-8"}
MS = 10**6


def line(milliseconds: float, body: str, cpu: int = 0) -> str:
    return f"  demo-5  [{cpu:03}] ..... {10 + milliseconds / 1000:.6f}: {body}\n"


def counter(milliseconds: float, value: object, name: str = "depth") -> str:
    return line(milliseconds, f"tracing_mark_write: C|5|{name}|{value}")


# The counter is 4 from 2 ms, until events are lost between 4 and 6 ms. It is known again at 8 ms.
BROKEN_LEVEL = [line(0, "tick: n=0"), counter(2.5, 4), line(4.5, "tick: n=0"), "CPU:0 [LOST 7 EVENTS]\n",
                line(6.5, "tick: n=0"), counter(8.5, -2), line(9.999, "tick: n=0")]


def figures(values: list[int]) -> tuple:
    return len(values), min(values, default=None), max(values, default=None)


def totals(columns: list[Record]) -> tuple:
    filled = [column for column in columns if column["count"]]
    return sum(c["count"] for c in filled), min(c["min"] for c in filled), max(c["max"] for c in filled)


class PlotTest(ProgramTest):
    def text(self, lines: list[str]) -> Path:
        return self.recording(("# tracer: nop\n#\n" + "".join(lines)).encode(), "made.txt")


class Records(PlotTest):
    def assert_columns(self, columns: list[Record], points: list[tuple[int, int]]) -> None:
        self.assertEqual([column["end"] for column in columns[:-1]], [column["begin"] for column in columns[1:]])
        self.assertEqual(sum(column["count"] for column in columns), len(points))
        for column in columns:
            values = [value for time, value in points if column["begin"] <= time < column["end"]]
            self.assertEqual((column["count"], column["min"], column["max"]), figures(values))
            if values:
                self.assertAlmostEqual(column["mean"], sum(values) / len(values), places=2)

    def test_each_column_has_the_figures_of_its_events(self) -> None:
        points = [(event["ts"], event["fields"]["bytes_alloc"]) for event in self.records("report", "-F", "kmalloc", KMALLOCS)]
        for flags in ((), ("--threads", "1", "--columns", "7")):
            self.assert_columns(self.records("plot", "-F", "kmalloc", "--of", "bytes_alloc", *flags, KMALLOCS), points)

    def test_each_column_has_the_spans_that_end_in_it(self) -> None:
        join = ("--begin", "sched_waking", "--end", "sched_switch", "--key", "pid=next_pid")
        for file, *flags in ((SAMPLE, "wakeup", "--task", "602"), (SAMPLE, "timer"), (LOSSES, "runqueue"), (SAMPLE, *join)):
            with self.subTest(flags=flags):
                points = [(span["end"], span["duration"]) for span in self.records("spans", *flags, file)]
                self.assert_columns(self.records("plot", *flags, file), points)

    def test_every_series_agrees_with_stats(self) -> None:
        for file, of, key, *flags in ((KMALLOCS, "bytes_alloc - bytes_req", "call_site"), (LOSSES, "next_pid", "comm"),
                                      (SAMPLE, "prev_prio - 120", "prev_state", "--since", "+1s", "--until", "+2s"),
                                      (SAMPLE, "TIME", "cpu"), ("perf-callchain.data", "period", "pid")):
            with self.subTest(of=of):
                columns = self.records("plot", "--of", of, "--by", key, *flags, file)
                groups = self.records("stats", "--of", of, "--by", key, *flags, file)
                self.assertEqual({value: totals([c for c in columns if c[key] == value]) for value in {c[key] for c in columns}},
                                 {group[key]: (group["count"], group["min"], group["max"]) for group in groups})

    def test_a_rate_tells_where_events_were_lost(self) -> None:
        columns, rows = self.records("plot", "--by", "cpu", LOSSES), self.records("report", LOSSES)
        self.assertEqual(sum(column["count"] for column in columns), sum("event" in row for row in rows))
        losses = [row for row in rows if "lost" in row]
        self.assertEqual({column["cpu"] for column in columns if column["gap"]}, {loss["cpu"] for loss in losses})
        self.assertFalse(any(column["gap"] for column in self.records("plot", "--cpu", "0", LOSSES)))

    def test_a_level_holds_only_as_far_as_the_coverage(self) -> None:
        path = self.text(BROKEN_LEVEL)
        for flags in (("counters",), ("--of", "depth"), ("--of", "value", "--steps")):
            columns = self.records("plot", *flags, "--columns", "10", path)
            self.assertEqual([column["level"] for column in columns], [None, None, 4, 4, None, None, None, None, -2, -2])
            self.assertEqual([round(column["gap"] / MS, 1) for column in columns], [0, 0, 0, 0, 0.5, 1, 0.5, 0, 0, 0])

    def test_a_counter_may_have_real_values(self) -> None:
        for values, levels in (([1, 2.5, -0.125, 4], [1, 2.5, -0.125, 4]), ([0.5, 1.5, 1e-9, 7.25], [0.5, 1.5, 1e-9, 7.25]),
                               ([1, "none", 2**64 - 1, 4], [1, None, None, 4]), ([10**10, 0.5, "nan", 2], [None, 0.5, None, 2])):
            path = self.text([counter(i, value) for i, value in enumerate(values)] + [counter(3, 2**40, "size")])
            columns = self.records("plot", "counters", "--columns", "4", path)
            self.assertEqual([column["level"] for column in columns], levels + [None] * 3 + [2**40])
            self.assertEqual([column["mean"] for column in columns[:4]], levels)
        self.assertIn("1 value of over 9.2e9 among real numbers\ntrnav: Left out: 1 value that cannot be read",
                      run("plot", "counters", path).stderr)

    def test_a_real_value_has_nine_decimals_and_reaches_9_2e9(self) -> None:
        values = {"0.000000001": 1e-9, "0.0000000001": 0, "9200000000.5": 9200000000.5, "-9200000000.5": -9200000000.5,
                  "9300000000.5": None, "-9300000000.5": None}
        path = self.text([counter(i, value) for i, value in enumerate(values)])
        self.assertEqual([column["level"] for column in self.records("plot", "counters", "--columns", "6", path)], list(values.values()))

    def test_no_level_holds_in_a_cut_that_thinned_it_out(self) -> None:
        cut = self.scratch() / "cut.dat"
        self.lines("export", "--format", "dat", "-o", cut, "-F", "cpu_idle: state < 100", "causes/chain.dat")
        self.assertEqual({column["level"] for column in self.records("plot", "idle", cut)}, {None})
        self.assertIn(-1, {column["level"] for column in self.records("plot", "idle", "causes/chain.dat")})

    def test_the_time_between_two_recordings_is_a_gap(self) -> None:
        columns = self.records("plot", "idle", "--top", "1", "causes/chain.dat", "causes/busy.dat")
        between = [column for column in columns if column["gap"] == column["end"] - column["begin"]]
        self.assertTrue(between)
        self.assertEqual({(column["count"], column["level"]) for column in between}, {(0, None)})

    def test_a_level_ends_with_its_own_file(self) -> None:
        def frequency(milliseconds: float, kilohertz: int) -> str:
            return line(milliseconds, f"cpu_frequency: state={kilohertz} cpu_id=1")

        short = self.recording(f"# tracer: nop\n{frequency(0, 800000)}{line(4.5, 'tick: n=0')}".encode(), "short.txt")
        long = self.text([frequency(0, 2400000), frequency(9.999, 1200000)])
        self.assertEqual([column["level"] for column in self.records("plot", "frequency", "--columns", "4", short, long)],
                         [2400000] * 3 + [1200000, 800000] + [None] * 3)
        self.assertIn("2400 MHz+", self.lines("plot", "frequency", "--ascii", long)[1])

    def test_queues_agree_with_the_state(self) -> None:
        file = "causes/not-preempted.dat"
        columns = self.records("plot", "queue", "--columns", "6", file)
        self.assertGreater(len({column["level"] for column in columns}), 2)
        for end in sorted({column["end"] for column in columns}):
            state, = self.records("state", "--at", f"{end - 1}ns", file)
            waiting = [task["cpu"] for task in state["tasks"] if task["state"] == "runnable" and task["pid"]]
            levels = {column["cpu"]: column["level"] for column in columns if column["end"] == end}
            self.assertEqual(levels, {cpu: waiting.count(cpu) for cpu in range(8)})

    def test_what_cannot_be_plotted_is_refused(self) -> None:
        for message, *flags in (('no field "nosuch"', "--of", "nosuch"), ("only one of", "wakeup", "--of", "prio"),
                                ("--steps goes with", "--steps"), ("must end in .svg", "-o", "plot.png"),
                                ("record power:cpu_frequency", "frequency"), ("only --since", "queue", "--cpu", "1"),
                                ("series; use a filter", "--by", "TIME", "--columns", "100000")):
            self.assert_fails(2, message, "plot", *flags, SAMPLE)


class Pictures(PlotTest):
    def test_unknown_time_looks_like_neither_zero_nor_a_level(self) -> None:
        words = ("plot", "counters", "--columns", "10", "--rows", "3", self.text(BROKEN_LEVEL))
        self.assertEqual([row[11:] for row in self.lines(*words, "--ascii")[1:4]], ['4+??"""!!?', "0+    !", "2+        __"])
        self.assertEqual(self.lines(*words, env=UTF8)[1][11:], "4┤??⠉⠉⠁!!?")

    def test_one_spike_and_one_dip_among_many_values_are_drawn(self) -> None:
        path = self.text([line(i / 100, f"tick: n={ {1234: 900, 2345: -700}.get(i, 100)}") for i in range(3000)])
        rows = [row[13:] for row in self.lines("plot", "--of", "n", "--columns", "10", "--rows", "5", "--ascii", path)[1:6]]
        self.assertEqual((rows[0], rows[4]), ("    |", "       |"))

    def test_an_axis_tells_close_values_apart(self) -> None:
        path = self.text([line(0, f"tick: n={10**12}"), line(9, f"tick: n={10**12 + 189}")])
        rows = self.lines("plot", "--of", "n", "--rows", "2", "--ascii", path)
        self.assertEqual([row[:12].strip() for row in rows[1:3]], ["+189", "1.0000e+12"])

    def test_a_heat_map_has_each_value_in_its_row(self) -> None:
        path = self.text([line(0, "tick: n=4"), *[line(5, "tick: n=17")] * 8, line(9.999, "tick: n=15")])
        rows = self.lines("plot", "--of", "n", "--heat", "--columns", "3", "--rows", "3", "--ascii", path)
        self.assertEqual([row.strip() for row in rows[1:4]], ["16+ #", "8+  .", "4+."])

    def svg(self, *words: str | Path) -> ElementTree.Element:
        path = self.scratch() / "picture.svg"
        self.lines(*words, "-o", path)
        self.assert_fails(1, "--force replaces it", *words, "-o", path)
        root = ElementTree.parse(path).getroot()
        self.assertLessEqual({element.tag.removeprefix(SVG) for element in root.iter()}, {"svg", "rect", "text", "title"})
        return root

    def test_text_from_a_recording_stays_text(self) -> None:
        name = '</text><script>"&\x1b\uffff'
        texts = [text.text for text in self.svg("plot", "counters", self.text([counter(0, 1, name), counter(1, 9, name)]))]
        self.assertIn('counter, </text><script>"&\\x1b\\uffff tgid=5: 2 values, 1 to 9', texts)
        self.svg("plot", "--by", "text", "markers.dat")

    def test_a_flame_graph_has_the_widths_of_the_calls(self) -> None:
        file = "s390x-function-graph.dat"
        boxes = [box for box in self.svg("calls", "--least", "2", file).iter(SVG + "rect") if len(box)]
        branches = self.records("calls", "--least", "2", file)
        whole = sum(branch["total"] for branch in self.records("calls", "--depth", "1", file))
        self.assertEqual([box[0].text.rpartition(" (")[0] for box in boxes], [branch["name"] for branch in branches])
        lefts = [12.0]
        for box, branch in zip(boxes, branches):
            width, depth = 1176 * branch["total"] / whole, round((float(box.get("y")) - float(boxes[0].get("y"))) / 18)
            self.assertAlmostEqual(float(box.get("width")), width, delta=0.6)
            self.assertAlmostEqual(float(box.get("x")), lefts[depth], delta=0.1)
            lefts[depth:] = [lefts[depth] + width, lefts[depth]]

    def test_a_flame_graph_leaves_out_what_is_narrower_than_a_fifth_of_a_pixel(self) -> None:
        periods = {"wide": 117_600 - 21 - 19, "seen": 21, "unseen": 19}  # 100 make a pixel
        path = self.text([f"demo 5 [000] 1.00000{n}: {period} cycles: ffffffff8100{n}000 {name} ([kernel.kallsyms])\n"
                          for n, (name, period) in enumerate(periods.items())])
        titles = {box[0].text.split()[0] for box in self.svg("calls", path).iter(SVG + "rect") if len(box)}
        self.assertEqual(titles & set(periods), {"wide", "seen"})


class Lanes(PlotTest, BrowserTest):
    def test_enter_lands_on_the_longest_span(self) -> None:
        terminal = self.open()
        terminal.press("8")
        terminal.see("DURATION")
        terminal.press("V")
        terminal.see(">wakeup spans  449 spans, 9.104 us to 14.248 ms", "14.248 ms┤", "$ peak", "CPU 3")
        terminal.type("I#l")
        terminal.see("plots only", "8.389 ms┤", "to 14.248 ms, mean 1.")
        terminal.press("Enter")
        terminal.see_selected("187.339310", "w-known-599")
        terminal.type("5P")
        terminal.see_no("wakeup spans")
        self.quit(terminal)

    def test_a_field_and_a_group_get_lanes_that_outlast_the_filters(self) -> None:
        group, = self.records("stats", "-F", "kmalloc", "--of", "bytes_req", KMALLOCS)
        terminal = self.open(KMALLOCS, "-F", "kmalloc", height=40)
        terminal.press("Enter")
        terminal.see("V plot", "bytes_req")
        terminal.type("jjV")
        lane = f"bytes_req of kmalloc  {group['count']} values, {group['min']} to {group['max']:,}"
        terminal.see(lane)
        terminal.type("U9")
        name, count = re.search(r"\n \w+:(\w+) +([\d,]+)", terminal.see("events by event", "1/143")).groups()
        terminal.press("V")
        terminal.see(lane, f"rate of {name}  {count} events")
        self.quit(terminal)

    def test_a_counter_is_shown_unasked_and_holds_in_a_close_up(self) -> None:
        terminal = self.open(self.text(BROKEN_LEVEL))
        terminal.press("5")
        terminal.see(">counter, depth tgid=5  2 values, -2 to 4")
        terminal.type("$" + "+" * 14 + "LL")
        terminal.see("depth tgid=5  no values", "4┤" + "⠉" * 60)
        terminal.type("z_")
        terminal.see("1 value, -2; ends at -2")
        self.quit(terminal)

    def test_a_dip_is_found_and_a_close_up_is_exact(self) -> None:
        terminal = self.open(self.text([line(i / 1000, f"tick: n={-7 if i == 1234 else 100 + i % 3}") for i in range(3000)]))
        terminal.type("5Vn by nosuch\r")
        terminal.see('no field "nosuch"')
        terminal.type("\x15n\r")
        terminal.see("3,000 values, -7 to 102")
        terminal.press("_")
        terminal.see("Enter goes to the least")
        terminal.type("+" * 8)
        terminal.see("1 value, -7")
        terminal.press("Enter")
        terminal.see_selected("n=-7")
        self.quit(terminal)
