"""The browser at the far end of a link: a recording through a pipe, a terminal that lags, and a hang-up."""

import os
import pty
import re
import select
import shlex
import subprocess
import sys
import termios
import time

from browsing import SAMPLE, TOTAL, BrowserTest, listed_time
from program import DATA, ROOT, TRNAV
from terminal import PATIENCE, Tmux

REQUEST, RECEIPT = b"\x1b[5n", b"\x1b[0n"
FIRST_TIME = b"187.263473"
COPIED = re.compile(rb"\x1b]52;c;[^\a]*\a")


class FarTerminal:
    """A pseudo-terminal that answers for what it has been sent only when the test says so."""

    def __init__(self, *words, stdin=None, **environment):
        self.line, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (24, 80))
        self.unread = b""
        self.program = subprocess.Popen(["setsid", "--ctty", "sh", "-c", f'exec "$@" <{stdin or "/dev/tty"}', "sh", TRNAV, *words],
                                        stdin=self.device, stdout=self.device, stderr=self.device, cwd=DATA,
                                        env=os.environ | {"TERM": "xterm-256color"} | environment)

    def answer_until(self, text):
        """The request after the frame that has it is left open."""
        while text not in self.read_through(REQUEST):
            self.send(RECEIPT)

    def close(self):
        self.program.kill()
        self.program.wait()
        self.hang_up()
        os.close(self.device)

    def hang_up(self):
        if self.line is not None:
            os.close(self.line)
        self.line = None

    def send(self, keys):
        os.write(self.line, keys)

    def read_through(self, end):
        while end not in self.unread:
            assert select.select([self.line], [], [], PATIENCE)[0], f"never got {end!r}: {self.unread!r}"
            self.unread += os.read(self.line, 65536)
        taken, _, self.unread = self.unread.partition(end)
        return taken + end


class Remote(BrowserTest):
    def far(self, *words, **options):
        return self.keep(FarTerminal(*words, **{"HOME": str(self.scratch())} | options))

    def test_held_keys_queue_no_frames_and_none_is_lost(self):
        started = time.monotonic()
        terminal = self.far(SAMPLE)
        terminal.answer_until(FIRST_TIME)
        # Longer than any round trip can have taken, so the last receipt is now overdue.
        time.sleep(time.monotonic() - started + 0.1)
        # A copy is sent at once, and so tells that the key before it has been taken.
        terminal.send(b"y")
        terminal.read_through(b"\a")
        for _ in range(40):
            terminal.send(b"jy")
            self.assertEqual(COPIED.sub(b"", terminal.read_through(b"\a")), b"")
        terminal.send(b"\x0c" + RECEIPT)
        terminal.answer_until(listed_time(self.events()[40]).encode())

    def test_a_terminal_that_never_answers_gets_every_frame(self):
        terminal = self.far(SAMPLE)
        terminal.read_through(FIRST_TIME)
        terminal.send(b"G\x0c")
        terminal.read_through(listed_time(self.events()[-1]).encode())
        terminal.send(b"Q")
        self.assertEqual(terminal.program.wait(PATIENCE), 0)

    def test_no_receipt_is_left_for_the_shell(self):
        terminal = self.far(SAMPLE)
        terminal.answer_until(FIRST_TIME)
        terminal.send(b"Q")
        time.sleep(0.1)
        terminal.send(RECEIPT)
        self.assertEqual(terminal.program.wait(PATIENCE), 0)
        terminal.send(b"next command\n")
        self.assertEqual(os.read(terminal.device, 100), b"next command\n")

    def test_suspending_while_a_frame_is_on_its_way(self):
        link = shlex.join([sys.executable, str(ROOT / "tests/program/slow_link.py"), "115200", "20"])
        terminal = self.keep(Tmux(f"{link} bash --norc"))
        terminal.see("$")
        terminal.enter(shlex.join([TRNAV, str(DATA / SAMPLE)]))
        terminal.see(TOTAL, "q quit")
        terminal.press("Space", "Space", "C-z")
        terminal.see("Stopped")
        terminal.enter("echo $((6 * 7))done")
        terminal.see("\n42done")

    def test_a_hang_up_leaves_no_process_and_no_file(self):
        folder, pipe = self.scratch(), self.scratch() / "pipe"
        os.mkfifo(pipe)
        for is_whole in (True, False):
            # A hang-up's SIGCONT can leave LeakSanitizer spinning for ever.
            terminal = self.far("-", stdin=pipe, TMPDIR=str(folder), LSAN_OPTIONS="detect_leaks=0")
            with open(pipe, "wb") as writer:
                writer.write((DATA / SAMPLE).read_bytes())
                if is_whole:
                    writer.close()
                    terminal.read_through(FIRST_TIME)
                terminal.hang_up()
                terminal.program.wait(PATIENCE)
            self.assertEqual(list(folder.iterdir()), [])

    def test_the_writer_of_a_pipe_may_first_ask_for_a_password(self):
        writer = f"printf 'password: ' >/dev/tty; read word </dev/tty; [ $word = open ] && cat {shlex.quote(str(DATA / SAMPLE))}"
        terminal = self.keep(Tmux(shlex.join(["sh", "-c", f"({writer}) | {shlex.quote(TRNAV)} -"])))
        terminal.see("password:")
        terminal.enter("open")
        terminal.see(TOTAL)
        terminal.press("Down")
        self.see_cursor(terminal, self.events()[1])
        self.quit(terminal)
