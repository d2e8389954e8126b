"""`make test-static`: the static program in a root folder that holds nothing else but a recording."""

import shlex
import shutil

from browsing import SAMPLE, TOTAL, BrowserTest
from program import DATA, TRNAV
from terminal import Tmux, cells


class BareMachine(BrowserTest):
    def inside(self, *words, **environment):
        root = self.scratch()
        shutil.copy(TRNAV, root / "trnav")
        shutil.copy(DATA / SAMPLE, root)
        command = ["unshare", "--map-root-user", "--root", str(root), "/trnav", *words, SAMPLE]
        return self.keep(Tmux(shlex.join(command), **environment))

    def test_browsing_with_no_terminfo_and_no_locale(self):
        second = self.events()[1]
        for name, colours in (("xterm-256color", 256), ("tmux-256color", 256), ("xterm-unheard-of", 256), ("screen", 8),
                              ("linux", 8), ("vt100", 0)):
            for locale in ("en_US.UTF-8", "C"):
                with self.subTest(name=name, locale=locale):
                    terminal = self.inside(TERM=name, LC_ALL="", LANG=locale)
                    self.assertTrue(terminal.see(TOTAL, "q quit").isascii())
                    terminal.press("Down")
                    self.see_cursor(terminal, second)
                    used = [look["colour"] for row in cells(terminal.styled()) for _, look in row if "colour" in look]
                    self.assertEqual(0 if not used else 8 if max(used) < 8 else 256, colours)
                    self.quit(terminal)

    def test_patterns_and_the_saved_index(self):
        pattern = ("-F", 'TEXT =~ "cyclic.*pid"')
        terminal = self.inside(*pattern)
        self.see_count(terminal, *pattern)
        self.assertEqual(self.inside("index").exit_status(), 0)

    def test_it_says_that_it_has_no_plugins(self):
        terminal = self.inside("report", "--plugins")
        self.assertEqual(terminal.exit_status(), 2)
        terminal.see("the static program")

    def test_a_useless_terminal_is_still_refused(self):
        terminal = self.inside(TERM="dumb")
        self.assertEqual(terminal.exit_status(), 1)
        terminal.see("cannot move its cursor")
