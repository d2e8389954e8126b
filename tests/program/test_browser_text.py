"""The browser on a trace's text."""

import shlex

from browsing import BrowserTest
from program import TRNAV
from terminal import Tmux

LINES = 300000


class Text(BrowserTest):
    def opening(self, keys):
        """A text that is large enough to be read in parts, with the keys already typed when the browser starts."""
        content = "".join(f"             cat-1 [000] 1.{n:06}: {'last' if n == LINES - 1 else 'usual'}: line={n} pad={n:x<9}\n"
                          for n in range(LINES))
        terminal = self.keep(Tmux(f"sh -c 'head -c1; exec \"$@\"' - {shlex.join([TRNAV, str(self.recording(content.encode()))])}"))
        terminal.record_output()
        terminal.type(f"x\x04{keys}")
        return terminal

    def test_its_beginning_is_shown_first_and_keys_wait_for_the_rest(self):
        terminal = self.opening("jj/last\n")
        terminal.see(f"{LINES:,} events", "1 found")
        terminal.see_selected(f"line={LINES - 1}")
        terminal.type("\x0f")
        terminal.see_selected("line=2 ")
        before_the_total = terminal.output().partition(b"300,000")[0]
        self.assertIn(b"line=0 ", before_the_total)
        self.assertRegex(before_the_total, rb"reading \d+%")
        self.quit(terminal)

    def test_it_can_be_left_while_it_is_read(self):
        self.assertEqual(self.opening("q").exit_status(), 0)

    def test_other_lines_are_listed(self):
        terminal = self.open(self.recording(b"Dear all,\ncat-1 [000] 1.0: e: x=1\n"))
        terminal.type("2G\r")
        terminal.see("1  Dear all,")
        self.quit(terminal)
