"""Filtering, searching and saving in the browser."""

import random
import shutil

from browsing import SAMPLE, TOTAL, BrowserTest, shown_time, times_on
from program import DATA
from terminal import cells


class OneKey(BrowserTest):
    def test_filters_keep_the_cursor_and_are_undone(self):
        event, terminal = self.events()[2], self.open()
        terminal.type("jj")
        for key, flags in [
            ("t", ["-F", "TASK == 597"]),
            ("o", ["-F", "PID == 597"]),
            ("T", ["-v", "-F", "PID == 597"]),
            ("e", ["-F", "sched_switch"]),
            ("E", ["-v", "-F", "sched_switch"]),
            ("c", ["--cpu", "3"]),
            ("C", ["--cpu", "0-2"]),
        ]:
            with self.subTest(key):
                terminal.type(key)
                self.see_count(terminal, *flags)
                if key.islower():
                    self.see_cursor(terminal, event)
                terminal.type("u")
                terminal.see_no(" of 8,453")
                self.see_cursor(terminal, event)
        self.quit(terminal)

    def test_a_field_of_the_details(self):
        terminal = self.open()
        terminal.type("jj\rj=")
        self.see_count(terminal, "-F", "sched_switch: prev_pid == 597")
        terminal.type("u\r!")
        self.see_count(terminal, "-v", "-F", "sched_switch: prev_pid == 597")

    def test_a_field_of_any_event_says_what_else_it_takes(self):
        terminal = self.open(width=110)
        terminal.type("\rj*")
        terminal.see("pid is the event's field where it has one, else the row's PID")

    def test_a_count_says_when_it_includes_stacks(self):
        file = "armv7l-events.dat"
        events = self.events(file=file)
        stack = next(event for event in events if event["event"] == "ftrace:kernel_stack")
        owner = [event for event in events[: events.index(stack)] if event["cpu"] == stack["cpu"]][-1]["event"]
        terminal = self.open(file, "-F", owner)
        terminal.see("events incl. stacks")
        terminal.enter("f!kernel_stack")
        terminal.see(f" {len(self.events('-F', owner, file=file)):,} of 12,019 events  ")

    def test_looking_round_and_returning(self):
        events, terminal = self.events(), self.open(SAMPLE, "-F", "sched_switch")
        switches = [event for event in events if event["event"] == "sched:sched_switch"]
        terminal.type("jjjak")
        self.see_cursor(terminal, events[events.index(switches[3]) - 1])
        terminal.type("kka")
        self.see_cursor(terminal, switches[3])
        terminal.type("u")
        terminal.see_no(" of 8,453")


class Prompt(BrowserTest):
    def test_matches_are_previewed_and_escape_takes_them_back(self):
        terminal = self.open()
        terminal.type("firq")
        self.see_count(terminal, "-F", "irq")
        terminal.see_no("sched_waking")
        terminal.press("Escape")
        terminal.see(f"\n {TOTAL}", "sched_waking")

    def test_it_uncovers_the_list(self):
        terminal = self.open()
        terminal.type("2firq")
        terminal.see("filter: irq", "softirq_entry")

    def test_alt_keys_edit_by_words_and_elsewhere_are_escape_and_a_key(self):
        terminal = self.open()
        terminal.type("fCPU == 1 && irq\x1b\x7fsched\x1bb\x1bb\x1bb\x1bf0")
        terminal.see("filter: CPU == 10 && sched")
        terminal.press("Escape")
        terminal.type("2\x1bfirq")
        terminal.see("filter: irq")

    def test_an_error_points_at_its_character(self):
        terminal = self.open()
        terminal.enter("fsched_switch: next_pdi == 0")
        prompt, caret = terminal.see("did you mean next_pid?").splitlines()[-2:]
        self.assertEqual(caret.index("^"), prompt.index("next_pdi"))
        terminal.press(*["Left"] * 5, "BSpace", "BSpace", "i", "d", "Enter")
        self.see_count(terminal, "-F", "sched_switch: next_pid == 0")

    def test_completion(self):
        terminal = self.open()
        terminal.type("fsched_sw\t: next_\t")
        terminal.see("3 choices  next_comm  next_pid  next_prio")
        terminal.type("\t == cyc\t")
        terminal.see('filter: sched_switch: next_comm == "cyclictest"')

    def test_history_outlasts_the_program(self):
        state = str(self.scratch())
        first = self.open(XDG_STATE_HOME=state)
        first.type("firq\ru/text\rfCPU == 1\r")
        self.quit(first)
        second = self.open(XDG_STATE_HOME=state)
        second.press("f", "Up")
        second.see("filter: CPU == 1")
        second.press("Up")
        second.see("filter: irq")
        second.press("Down", "Down", "i", "Up", "Enter")
        self.see_count(second, "-F", "irq")

    def test_the_last_128_kib_of_the_history_are_recalled(self):
        for size, oldest in ((128 << 10, "CPU == 1"), ((128 << 10) + 1, "CPU == 2")):
            history = self.scratch() / "trnav/history"
            history.parent.mkdir()
            history.write_text("f CPU == 1\nf CPU == 2\n/ ".ljust(size - 1, "x") + "\n")
            terminal = self.open(XDG_STATE_HOME=str(history.parents[1]))
            terminal.press("f", "Up", "Up", "Up")
            terminal.type(" || irq")
            terminal.see(f"filter: {oldest} || irq")

    def test_a_history_that_cannot_be_saved_costs_only_a_message(self):
        terminal = self.open(XDG_STATE_HOME=str(self.recording(b"")))
        terminal.enter("firq")
        terminal.see("the history is not saved")
        terminal.type("j")
        self.see_count(terminal, "-F", "irq")

    def test_an_empty_result_names_its_filter(self):
        terminal = self.open()
        terminal.type("fsched\rfirq\rfCPU == 1\r")
        terminal.see("No events are left after filter 2: irq", f"0 of {TOTAL}")


class Panels(BrowserTest):
    def test_filters_are_turned_off_and_round_edited_and_deleted(self):
        terminal = self.open()
        terminal.type("fsched\rfCPU == 1\rF")
        terminal.see(f"{len(self.events('-F', 'sched')):,}  sched")
        for typed, flags in [
            (" ", ["--cpu", "1"]),
            (" !", ["--cpu", "1", "-v", "-F", "sched"]),
            ("je\b2\r", ["--cpu", "2", "-v", "-F", "sched"]),
            ("d", ["-v", "-F", "sched"]),
            ("uu", ["--cpu", "1", "-v", "-F", "sched"]),
        ]:
            terminal.type(typed)
            self.see_count(terminal, *flags)
        self.quit(terminal)

    def test_pickers_count_narrow_and_tick(self):
        terminal = self.open()
        terminal.type("pwakeup")
        terminal.see_selected(f" {len(self.events('-F', 'sched_wakeup'))} ", "sched:sched_wakeup")
        terminal.type("  \t\t")
        terminal.see("Events (2)", "CPU 3")
        terminal.press("Down", "Space", "Enter")
        self.see_count(terminal, "--cpu", "1", "-F", "sched_wakeup,sched_wakeup_new")
        terminal.type("u:pick tasks\ridle")
        terminal.see_selected("<idle>-0")
        terminal.press("C-x")
        self.see_count(terminal, "-F", "PID != 0")
        self.quit(terminal)

    def test_the_strip_shows_matches_and_the_cursor(self):
        terminal = self.open(SAMPLE, "--since", "+3s")
        terminal.type("G")
        terminal.until(lambda: "█" in terminal.text().splitlines()[2] and "┃ all" in terminal.text(), "both rows")
        matches = terminal.text().splitlines()[2]
        # 3 s of 3.546 s, on 72 columns after the margin.
        self.assertEqual(len(matches) - len(matches.lstrip()), 61)


class Search(BrowserTest):
    def test_text_is_found_highlighted_and_wrapped_round(self):
        found, terminal = self.events("-F", 'TEXT =~ "action=SCHED"'), self.open()
        terminal.enter("/action=sch.d")
        self.see_cursor(terminal, found[0])
        terminal.see(f"{len(found):,} found")
        marked = ["".join(c for c, look in row if look == {"colour": 172, "reverse": 1}) for row in cells(terminal.styled())]
        self.assertEqual(set(marked), {"", "action=SCHED"})
        terminal.type("nnN")
        self.see_cursor(terminal, found[1])
        terminal.type("NN")
        self.see_cursor(terminal, found[-1])
        terminal.see("wrapped to the end")
        terminal.enter("/Action")
        terminal.see("no match for Action")
        self.quit(terminal)

    def test_the_text_under_the_cursor_scrolls_sideways_to_its_match(self):
        terminal = self.open()
        terminal.enter("/next_pid=602")
        terminal.see_selected("sched_switch", "…", "next_pid=602")
        terminal.resize(45, 24)
        terminal.see_selected(" 1 …", "next_pid=602")
        terminal.resize(80, 24)
        terminal.press("Escape")
        terminal.see_selected("sched_switch S → cyclictest-602")

    def test_the_cpu_and_the_buffer_are_searched_but_may_be_left_out(self):
        file = "instances-v6.dat"
        events, terminal = self.events(file=file), self.open(file)
        one = next(event for event in reversed(events) if event["buffer"])
        task = f"{one['comm']}-{one['pid']}"
        same = [event for event in events if all(event[key] == one[key] for key in ("cpu", "buffer", "comm", "pid"))]
        terminal.enter(f"/ {one['cpu']} {one['buffer']} {task} ")
        terminal.see(f" {len(same):,} found")
        terminal.enter(f"g/^{shown_time(one)} {task} ")
        terminal.see(" 1 found")

    def test_a_filter_is_searched_for_among_the_rows_shown(self):
        terminal = self.open(SAMPLE, "--cpu", "1")
        terminal.enter("/next_pid == 0")
        self.see_cursor(terminal, self.events("--cpu", "1", "-F", "next_pid == 0")[0])

    def test_a_bad_pattern_keeps_the_prompt(self):
        terminal = self.open()
        terminal.enter("/a(b")
        terminal.see("/a(b", "^ ")


class Stopping(BrowserTest):
    # It would take minutes over the sample, and seconds over one block.
    SLOW = r"(.*){9}(\d\d\d:)+[!?]\1|(.*)*\3\3\3[!?]"

    def test_escape_stops_a_search(self):
        terminal = self.open()
        terminal.enter(f"/{self.SLOW}")
        terminal.see("searching 0%; Esc stops")
        terminal.press("Escape")
        terminal.see("stopped")
        terminal.type("j")
        terminal.see("stopped at 0%: 0 found")
        self.see_cursor(terminal, self.events()[1])
        self.quit(terminal)

    def test_a_search_holds_up_neither_the_picker_nor_the_strip(self):
        terminal = self.open(SAMPLE, "--threads", "16")
        terminal.enter(f"/{self.SLOW}")
        terminal.see("searching 0%")
        terminal.type("jp")
        terminal.see("sched:sched_switch")
        terminal.press("Escape")
        terminal.resize(100, 24)
        terminal.until(lambda: len(terminal.text().splitlines()[1]) > 90 and "█" in terminal.text(), "the strip")
        self.quit(terminal)

    def test_escape_stops_a_filter(self):
        terminal = self.open()
        terminal.enter(f'fTEXT =~ "{self.SLOW}"')
        terminal.see("filtering 0%", "No match so far")
        terminal.press("Escape")
        terminal.see("Stopped before any match was found")
        terminal.type("u")
        terminal.see(f"\n {TOTAL}")
        self.quit(terminal)


class Saving(BrowserTest):
    def test_copying_reaches_the_clipboard(self):
        lines, terminal = self.lines("report", "-t", SAMPLE)[1:], self.open()
        for typed, wanted in (("jy", lines[1:2]), ("jjjmakky", lines[2:5])):
            terminal.type(typed)
            terminal.see(f"sent {len(wanted)} line")
            self.assertEqual(terminal.tmux("show-buffer").splitlines(), wanted)
        terminal.type("Gy")
        terminal.see("too much for a clipboard")

    def test_writing_replaces_nothing_unasked(self):
        folder = self.scratch()
        recording, out = shutil.copy(DATA / SAMPLE, folder), folder / "out"
        lines, terminal = self.lines("report", "-t", SAMPLE, "-F", "irq")[1:], self.open(recording, "-F", "irq", width=110)
        terminal.enter(f"jma :write {out}")
        terminal.see("wrote 19 lines")
        for command, complaint in [
            (f"write {out}", "exists already"),
            (f"write! {recording}", "is the recording itself"),
            (f"write! {folder}", "not a regular file"),
            (f"write {folder}/no/out", "No such file or directory"),
        ]:
            terminal.enter(f":{command}")
            terminal.see(complaint)
            terminal.press("Escape")
        self.assert_same(out.read_text().splitlines(), lines[1:20])
        # Quitting waits for the file.
        terminal.type(f":writeall! {out}\rQ")
        self.assertEqual(terminal.exit_status(), 0)
        self.assert_same(out.read_text().splitlines(), lines)
        self.assertEqual(sorted(path.name for path in folder.iterdir()), [SAMPLE, "out"])


class Monkey(BrowserTest):
    def test_random_keys_leave_a_working_browser(self):
        strokes = [*"jjkk bgGhlnNtoTeEcCa[]{}()xXdyYFuU1234s?=!*JKpi\t\r\r\x0f\x04\x15\x18\x01", "ma", "'a", "\x1b[B"]
        strokes += ["fsched\r", "fCPU > 0", "/irq\r", "/pid == 1\r", ":30%\r", ":#7\r", ":pick t\r", "\x1b", "\x1b"]
        for seed, file in enumerate(["lost-midstream.dat", "instances-v6.dat", "markers.dat", "no-events.dat"]):
            with self.subTest(file):
                chance, terminal = random.Random(seed), self.open(file)
                for _ in range(12):
                    terminal.type("".join(chance.choices(strokes, k=60)) + "j")
                    terminal.resize(chance.randint(20, 180), chance.randint(3, 50))
                terminal.resize(80, 24)
                terminal.press("Escape", "Escape", "Escape")
                terminal.type("1U:time absolute\r" + "h" * 40 + "g")
                wanted = times_on(self.open(file).text())[:5]
                terminal.until(lambda: times_on(terminal.text())[:5] == wanted, "the first rows")
                self.quit(terminal)
