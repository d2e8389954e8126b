"""What a new user comes to do takes a few keys, and the smallest usual screen offers them."""

from browsing import SAMPLE, BrowserTest, shown_time
from ctf_traces import unpack_samples
from terminal import cells


class Offers(BrowserTest):
    def test_the_first_screen_offers_the_analyses(self):
        terminal = self.open()
        rows = terminal.text().splitlines()
        self.assertRegex(rows[0], "5 Timeline .* 8 Latency")
        self.assertEqual(rows[-1], " w why  f filter  / search  D diagnose  Enter details  R raw  ? help  q quit")
        terminal.press("i")
        terminal.see("t task")
        terminal.press("?")
        self.assertEqual(terminal.see("Keys").splitlines()[2].strip(), "Where to start")

    def test_losses_are_marked_in_the_strip_and_their_key_is_offered(self):
        terminal = self.open("lost-midstream.dat")
        terminal.see("x loss", "!")
        terminal.press("x")
        terminal.see_selected("lost 848 events")
        self.assertEqual(terminal.text().splitlines()[1].count("!"), 4, "the cursor covers one of the five")

    def test_the_way_back_to_a_table_is_offered(self):
        terminal = self.open()
        terminal.press("8")
        terminal.see("DURATION")
        terminal.press("w")
        terminal.see("Causes, from", "^O return")
        terminal.press("C-o")
        terminal.see("DURATION")

    def test_the_latencies_open_on_a_kind_that_has_spans(self):
        for file, sign in (("s390x-function-graph.dat", " function spans: "), ("no-events.dat", "No wakeup spans")):
            terminal = self.open(file)
            terminal.press("8")
            terminal.see(sign)
            self.quit(terminal)

    def test_the_timeline_marks_its_cursor_without_turning_bars_over(self):
        terminal = self.open()
        terminal.enter(":188.34")
        terminal.press("v")
        rows = terminal.see("Timeline all", "CPU 3", "#4,").splitlines()
        column, lanes = rows[6].index("┃"), cells(terminal.styled())[2:6]
        self.assertEqual([lane[column][1] for lane in lanes], [{"bold": 1}] * 4)

    def test_the_state_at_a_time_is_that_before_the_next_event_whatever_the_filters(self):
        events = self.events()
        at = next(i for i, event in enumerate(events) if event["cpu"] == 1 and event["fields"].get("next_pid") == 602)
        terminal = self.open(SAMPLE, "--cpu", "3")
        terminal.enter(f":state {shown_time({'ts': events[at]['ts'] - 1})}")
        terminal.see(f"State at {shown_time(events[at - 1])}", "CPU 1  cyclictest-601 for", "unfiltered")
        terminal.enter(f":state {shown_time(events[at])}")
        terminal.see("CPU 1  cyclictest-602 for 0 ns")
        terminal.enter(":state 5")
        terminal.see("no event is that early")


class Cutting(BrowserTest):
    def test_what_a_trace_dat_cannot_hold_is_cut_in_another_format(self):
        folder = self.scratch()
        unpack_samples(folder)
        text = self.recording(b"cat-1 [000] 1.000001: e: x=1\ncat-1 [000] 2.000001: e: x=2\n")
        for file, is_text in (folder / "lttng-kernel", False), (text, True), ("latency-v7-zstd.dat", True):
            with self.subTest(file):
                terminal, times = self.open(file), [event["ts"] for event in self.events(file=file)]
                terminal.enter(":cut 2ms cut")
                terminal.see("exported")
                self.assertEqual((terminal.home / "cut").is_file(), is_text)
                self.assertEqual([event["ts"] for event in self.events(file=terminal.home / "cut")],
                                 [time for time in times if time <= times[0] + 1_000_000])
                self.quit(terminal)

    def test_a_cut_of_a_perf_data_is_one_unless_it_is_named_dat(self):
        terminal = self.open("perf-callchain.data")
        terminal.enter(":cut 50ms cut")
        terminal.see("exported")
        self.assertEqual((terminal.home / "cut").read_bytes()[:8], b"PERFILE2")
        events = self.events(file="perf-callchain.data")
        self.assertEqual(self.events(file=terminal.home / "cut"),
                         [event for event in events if event["ts"] <= events[0]["ts"] + 25_000_000])
        terminal.enter(":cut 50ms cut.dat")
        terminal.see("--format perf keeps them")
        self.assertIn(b"tracing", (terminal.home / "cut.dat").read_bytes()[:10])

    def test_a_cut_has_the_events_of_that_long_round_the_cursor(self):
        terminal, middle = self.open(), self.events()[4000]
        terminal.enter(":#4001")
        self.see_cursor(terminal, middle)
        terminal.enter(":cut 50ms cut.dat")
        terminal.see("exported")
        self.assertEqual(self.events(file=terminal.home / "cut.dat"),
                         [event for event in self.events() if abs(event["ts"] - middle["ts"]) <= 25_000_000])
        for command, answer in (("cut 1ms cut.dat", "exists"), ("cut 0 x", "a length of time"), ("cut 5ms", "name of a file")):
            terminal.enter(":" + command)
            terminal.see(answer)
            terminal.press("Escape")
        terminal.enter(":cut! 1ns cut.dat")
        terminal.see("exported 1 event ")
        self.quit(terminal)
