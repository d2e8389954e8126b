"""Moving in the event list, and the views round it."""

import re

from browsing import SAMPLE, TOTAL, BrowserTest, listed_time, shown_time, times_on
from program import DATA


class Moving(BrowserTest):
    def test_keys_and_commands_go_where_report_says(self):
        events, terminal = self.events(), self.open()
        terminal.see(listed_time(events[18]))
        self.assertEqual(times_on(terminal.text()), [listed_time(event) for event in events[:19]])
        for typed, index in [
            ("jjjk", 2),
            (" ", 21),
            ("\x04", 31),
            ("\x15b", 2),
            ("Gkk", 8450),
            ("g", 0),
            (":goto #1,000\r", 999),
            (":goto 50%\r", 4226),
            (f":goto {shown_time(events[77])}\r", 77),
            (":+1s\r", next(i for i, event in enumerate(events) if event["ts"] >= events[0]["ts"] + 10**9)),
            ("\x0f", 77),
            (":goto 999999\r", 8452),
        ]:
            with self.subTest(typed):
                terminal.type(typed)
                self.see_cursor(terminal, events[index])
                if typed != ":goto 999999\r":
                    terminal.see(f"#{index + 1:,} ")
        terminal.see("no event is that late")
        terminal.enter(":goto 5")
        terminal.see("no event is that early")
        self.quit(terminal)

    def test_named_keys_and_the_mouse(self):
        events, terminal = self.events(), self.open()
        terminal.press("End", "Home", "Down", "Down", "Up", "NPage", "NPage", "PPage")
        self.see_cursor(terminal, events[20])
        terminal.type("\x1b[Ma**" + "\x1b[<65;10;10M" * 2 + "\x1b[M`**" + "\x1b[<64;10;10M")
        self.see_cursor(terminal, events[23])
        terminal.type("\x1b[M **\x1b[M#**")
        self.see_cursor(terminal, events[28])
        # The tail of an unknown sequence would be 2, the header, and Q.
        terminal.type("\x1b[27;2Q\x1bO3Qj")
        self.see_cursor(terminal, events[29])

    def test_sideways_scrolling_keeps_the_time(self):
        terminal = self.open()
        terminal.type("R")
        terminal.see("KERNEL'S TEXT")
        terminal.type("llll")
        terminal.see("next_comm=migration/3", "187.263563 ")
        terminal.type("hhhh")
        terminal.see("trace-cmd-597", "prev_comm=")

    def test_marks_measure_time(self):
        events, terminal = self.events(), self.open()
        terminal.type("jmajjj")
        terminal.see(f"mark a +{(events[4]['ts'] - events[1]['ts']) / 1000:.3f} us")
        terminal.type("Gmb'a")
        self.see_cursor(terminal, events[1])
        terminal.see(f"mark b {(events[1]['ts'] - events[-1]['ts']) / 10**9:.9f} s")
        terminal.type("'z")
        terminal.see("there is no mark z")

    def test_relative_and_delta_times(self):
        events, terminal = self.events(), self.open()
        terminal.type(" d")
        terminal.see("FROM START", f"+0.{(events[19]['ts'] - events[0]['ts']) // 1000:06} ")
        terminal.press("C-n")
        terminal.see(f"+0.{events[19]['ts'] - events[0]['ts']:09}")
        terminal.type("d")
        terminal.see_selected(f"+0.{events[19]['ts'] - events[18]['ts']:09}")
        terminal.enter(":time abs")
        self.see_cursor(terminal, events[19])

    def test_losses_are_rows_to_jump_to(self):
        losses = [record for record in self.records("report", "lost-midstream.dat") if "lost" in record]
        terminal = self.open("lost-midstream.dat")
        terminal.see(f"{sum(loss['lost'] for loss in losses):,} lost")
        for key, loss in zip("xxX", (losses[0], losses[1], losses[0])):
            terminal.type(key)
            terminal.see_selected(f"CPU {loss['cpu']} lost {loss['lost']:,} events")
        terminal.type("X")
        terminal.see("no earlier loss")

    def test_jumps_to_the_same_task_type_and_cpu(self):
        events, terminal = self.events(), self.open()
        for keys, facet in (("][", "pid"), ("}{", "event"), (")(", "cpu")):
            kin = [index for index, event in enumerate(events) if event[facet] == events[2999][facet]]
            for key, step in zip(keys, (1, -1)):
                terminal.enter(":goto #3000")
                terminal.type(key)
                self.see_cursor(terminal, events[kin[kin.index(2999) + step]])


class Views(BrowserTest):
    def test_details_show_all_of_an_event_and_follow_the_cursor(self):
        terminal = self.open(width=160, height=50)
        terminal.type("jj\r")
        screen = terminal.see("sched:sched_switch", "interrupts off", "64 bytes", "0000  3f 01")
        self.assertRegex(screen, r"prev_state +R\+  \(256, 0x100\)")
        terminal.type("J")
        terminal.see("sched:sched_migrate_task", "dest_cpu")
        terminal.press("Escape")
        terminal.see("Byte order")
        self.quit(terminal)

    def test_panes_stand_above_the_list_or_beside_it(self):
        terminal = self.open(width=120, height=40)
        self.assertRegex(terminal.see("TRACECLOCK", "5,468", "s hide panes"), r"(?s)Header.*Kernel +6\.1.*Duration +3\.546 s.*TIME CPU")
        terminal.type("s")
        terminal.see_no("TRACECLOCK")
        terminal.type("s\t\t\t" + "j" * 4 + "\r")
        self.see_count(terminal, "--cpu", "2")
        terminal.resize(159, 24)
        terminal.see_no("TRACECLOCK")
        terminal.resize(160, 24)
        terminal.until(lambda: re.search(r"(?s)TIME CPU.*TRACECLOCK", terminal.text()), "the panes beside the list")

    def test_full_panes_hold_all_that_dump_prints(self):
        terminal = self.open(width=100, height=70)
        for key, section in zip("234", "\n".join(self.lines("dump", SAMPLE)).split("\n\n")):
            terminal.type(key)
            title, *lines = section.splitlines()
            terminal.see(f"─ {title} ─", *(line.strip() for line in lines))

    def test_one_cpu_replaces_another(self):
        terminal = self.open()
        terminal.type("4jjjjj\r4j\r")
        self.see_count(terminal, "--cpu", "1")

    def test_a_latency_buffer_is_paged_and_searched(self):
        terminal = self.open("latency-v7-zstd.dat")
        terminal.see("133 events", "kernel_stack")
        terminal.type("4G\r")
        terminal.see("# tracer: wakeup_rt")
        terminal.enter("/preempt-d")
        terminal.see_selected("preempt-depth")
        terminal.type("qq")
        terminal.see("133 events", "kernel_stack")
        self.quit(terminal)

    def test_different_clocks_are_pointed_out(self):
        content = (DATA / "instances-v7-zlib.dat").read_bytes()
        self.assertEqual(content.count(b"a\0mono\0"), 1)
        terminal = self.open(self.recording(content.replace(b"a\0mono\0", b"a\0boot\0")))
        terminal.see("different clocks")
        terminal.type("4")
        terminal.see("different clocks (mono, boot)", "means nothing")

    def test_damage_is_pointed_out(self):
        terminal = self.open(self.cut_recording())
        terminal.see("damaged")
        terminal.type("x")
        terminal.see_selected("CPU 3")

    def test_help_has_the_keys_of_the_hint_bar(self):
        terminal = self.open(width=119, height=120)
        hints = re.findall(r" (\S+) \S+(?: \S+)?(?= |$)", terminal.text().splitlines()[-1])
        terminal.press("F1")
        screen = terminal.see("─ Keys ─", ":goto")
        self.assertGreater(len(hints), 8)
        for key in hints:
            self.assertRegex(screen, rf"(?m)^   {re.escape(key)} ")
        terminal.type("q")
        terminal.see("CPU TASK", TOTAL)
        terminal.type("q")
        self.assertEqual(terminal.exit_status(), 0)
