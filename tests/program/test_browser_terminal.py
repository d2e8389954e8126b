"""The browser as a guest in the terminal: sizes, colours, locales, signals and bytes sent."""

import os
import re
import shlex
import signal
import time
import unittest

from browsing import SAMPLE, TOTAL, BrowserTest
from program import DATA, ROOT, TRNAV
from terminal import Tmux, browse, cells
from test_limits import IS_SANITIZED

COMMAND = shlex.join([TRNAV, str(DATA / SAMPLE)])


def colours_of(terminal: Tmux) -> set[int]:
    return {look["colour"] for row in cells(terminal.styled()) for _, look in row if "colour" in look}


class Looks(BrowserTest):
    def test_colours_step_down(self):
        self.assertGreater(min(colours_of(self.open())), 15)
        self.assertLess(max(colours_of(self.open(TERM="screen"))), 8)
        for environment in ({"NO_COLOR": "1"}, {"TERM": "vt100"}):
            terminal = self.open(**environment)
            self.assertEqual(colours_of(terminal), set())
            terminal.see_selected("187.263473")

    def test_a_terminal_that_the_machine_does_not_know(self):
        for name, has_colour in (("xterm-unheard-of", True), ("vt999", False), ("", False)):
            terminal = self.open(TERM=name)
            terminal.press("Down")
            self.see_cursor(terminal, self.events()[1])
            self.assertEqual(bool(colours_of(terminal)), has_colour)
            self.quit(terminal)

    def test_text_from_a_recording_stays_text(self):
        terminal = self.open("markers.dat", "-F", "print", width=119)
        terminal.see("日本語", r"escape \x1b[31mred\x1b[0m", r"not UTF-8: \xff\xfe")
        self.assertNotIn(1, colours_of(terminal))

    def test_ascii_only(self):
        for flags, environment in (([], {"LC_ALL": "C"}), ([], {"LC_ALL": "xx_XX.UTF-8"}), ([], {"TERM": "linux"}),
                                   (["--ascii"], {})):
            terminal = self.open("markers.dat", "-F", "print", *flags, width=160, **environment)
            self.assertTrue(terminal.see(r"na\u00efve", "- Header -", "#").isascii())

    def test_resizing_keeps_the_event(self):
        event, terminal = self.events()[17], self.open()
        terminal.type("j" * 17)
        self.see_cursor(terminal, event)
        terminal.resize(25, 4)
        terminal.see("too small")
        for size in ((40, 8), (200, 50)):
            terminal.resize(*size)
            self.see_cursor(terminal, event)

    def test_a_move_is_few_bytes_and_rest_is_none(self):
        events, terminal = self.events(), self.open(TERM="xterm-256color")
        terminal.see("┃", "#1 ")
        terminal.record_output()
        for index in range(1, 30):
            terminal.type("j")
            self.see_cursor(terminal, events[index])
        time.sleep(0.2)
        sent = len(terminal.output())
        self.assertIn(sent // 29, range(50, 600))
        time.sleep(0.3)
        self.assertEqual(len(terminal.output()), sent)


class Leaving(BrowserTest):
    def watch(self, command: str, **environment: str) -> Tmux:
        script = f"stty -g >before; sh -c {shlex.quote(command)}; s=$?; stty -g >after; exit $s"
        return self.keep(Tmux(shlex.join(["sh", "-c", f"ulimit -c 0; trap : INT; {script}"]), **environment))

    def start(self) -> tuple[Tmux, int]:
        terminal = self.watch(f"echo $$ >pid; exec {COMMAND}")
        terminal.see(TOTAL)
        self.assertEqual(self.modes(terminal), "1 0 1")
        return terminal, int((terminal.home / "pid").read_text())

    def modes(self, terminal: Tmux) -> str:
        return " ".join(terminal.fact(name) for name in ("alternate_on", "cursor_flag", "mouse_any_flag"))

    def assert_restored(self, terminal: Tmux) -> None:
        terminal.until(lambda: self.modes(terminal) == "0 1 0", "the terminal restored")
        self.assertEqual((terminal.home / "after").read_text(), (terminal.home / "before").read_text())

    def test_a_size_that_came_and_went_unseen_leaves_no_trace(self):
        terminal, pid = self.start()
        terminal.wait_until_still()
        before = terminal.text()
        os.kill(pid, signal.SIGSTOP)
        terminal.resize(30, 6)
        terminal.resize(80, 24)
        time.sleep(1)  # tmux passes a second size on only after a pause
        self.assertNotEqual(terminal.text(), before)
        os.kill(pid, signal.SIGCONT)
        terminal.until(lambda: terminal.text() == before, "the same screen")

    def test_every_way_out_restores_the_terminal(self):
        for key in ("q", "Q", "C-c"):
            terminal, _ = self.start()
            terminal.press(key)
            self.assertEqual(terminal.exit_status(), 0)
            self.assert_restored(terminal)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT):
            terminal, pid = self.start()
            os.kill(pid, number)
            self.assertEqual(terminal.exit_status(), 128 + number)
            self.assert_restored(terminal)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs terabytes of address space")
    def test_running_out_of_memory_is_a_message(self):
        # The pool gets its thread, and the browser not the one for the state, whose stack is as large.
        command = f"ulimit -s {512 << 10}; ulimit -v {900 << 10}; exec {COMMAND} --threads 1"
        for name in ("tmux-256color", "vt100"):
            terminal = self.watch(f"read go; {command}", TERM=name)
            terminal.record_output()
            terminal.enter("")
            self.assertEqual(terminal.exit_status(), 1)
            self.assert_restored(terminal)
            terminal.until(lambda: b"\x1b[5n" in terminal.output(), "that it had taken the terminal")
            self.assertEqual(terminal.see("memory").strip().splitlines()[-1], "trnav: out of memory")

    def test_with_only_one_screen_the_shell_gets_a_clean_row(self):
        terminal = self.open(TERM="vt100")
        self.quit(terminal)
        terminal.until(lambda: not terminal.text().splitlines()[-1], "the hints go")
        terminal.see(TOTAL)

    def test_suspending_and_resuming(self):
        terminal = self.keep(Tmux("bash --norc"))
        terminal.enter(COMMAND)
        terminal.see(TOTAL)
        terminal.press("C-z")
        terminal.see("Stopped")
        self.assertEqual(self.modes(terminal), "0 1 0")
        terminal.resize(100, 30)
        terminal.enter("fg")
        terminal.see(TOTAL, "FLAGS")
        terminal.press("Down")
        self.see_cursor(terminal, self.events()[1])
        self.assertEqual(self.modes(terminal), "1 0 1")

    def test_a_useless_terminal_gets_a_message(self):
        terminal = self.keep(browse(SAMPLE, width=120, TERM="dumb"))
        self.assertEqual(terminal.exit_status(), 1)
        terminal.see("cannot move its cursor")


class Manual(BrowserTest):
    def test_the_man_page_has_every_flag(self):
        page = (ROOT / "docs/trnav.1").read_text().replace("\\-", "-")
        flags = re.findall(r"(?m)^  (-\S+)", "\n".join(self.lines("--help")))
        self.assertGreater(len(flags), 20)
        self.assertEqual([flag for flag in flags if not re.search(rf"(?m)^\.B.* {flag}( |$)", page)], [])
