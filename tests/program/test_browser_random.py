"""The browser under random keys and sizes, from its first moment. It is of most use under a sanitizer."""
import fcntl
import os
import pty
import random
import select
import struct
import subprocess
import termios
import time
from glob import glob

from following import Feeder
from program import DATA, TRNAV, ProgramTest, run

# Not those that quit or write a file. The menu could do either, so it is never left open.
KEYS = [*"jkb gGhlnNtoTeEcCa[]{}()xXdpFuUS1234567890siv+-zZHLJKPwr<>=!*%^R?\r\r\t.`\"yYWBDI$", "\x1b\x1b", "\x0f", "\x0e", "\x12", "5O", "ma", "'a",
        "9V", "8V", "5Vqueue\r", "5Vrate by comm\r", "5VPID\r", "#", "_",
        "Anote\r", "M\x1b[B\r", "Mcpu\r", "Mzz\x7f\x1b\x1b",
        "fsched\r", "fTEXT =~ \"a.*b\"\r", "fCPU == \t\x1b\x1b", "/ir\r", ":37%\r", ":#900\r"]
SIZES = [(1, 1), (6, 30), (24, 80), (24, 80), (12, 121), (50, 200), (3, 300)]
SAMPLES = ["lost-midstream.dat", "s390x-function-graph.dat", "perf-threads.data", "instances-v6.dat"]
STEPS = 300 * int(os.environ.get("TEST_EFFORT", 1))


class RandomKeys(ProgramTest):
    def play(self, path, seed, pauses=(0, 0, 0.005)):
        chance, home = random.Random(seed), self.scratch()
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)

        def resize(rows, columns):
            fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

        def drain(seconds):
            try:
                while select.select([terminal], [], [], seconds)[0]:
                    os.read(terminal, 1 << 16)
                    seconds = 0
            except OSError:  # it has gone
                pass

        resize(24, 80)
        with open(home / "errors", "w+") as errors, subprocess.Popen(
                [TRNAV, path, "--threads", "3"], stdin=device, stdout=device, stderr=errors, start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
                env=os.environ | {"TERM": "xterm-256color", "XDG_STATE_HOME": str(home)}) as browser:
            os.close(device)
            drain(30)
            for _ in range(STEPS):
                if chance.random() < 0.04:
                    resize(*chance.choice(SIZES))
                os.write(terminal, chance.choice(KEYS).encode())
                drain(chance.choice(pauses))
            was_running, deadline = browser.poll() is None, time.monotonic() + 120
            while browser.poll() is None and time.monotonic() < deadline:
                os.write(terminal, b"\x03")
                drain(0.05)
                time.sleep(0.02)
            browser.kill()
            errors.seek(0)
            self.assertEqual((was_running, browser.wait()), (True, 0), f"{path}, seed {seed}:\n{errors.read()}")

    def test_it_survives_and_quits_cleanly(self):
        for seed, path in enumerate(sorted(glob(os.environ.get("TEST_SAMPLES", ""))) or [DATA / name for name in SAMPLES]):
            self.play(path, seed)

    def test_it_survives_while_it_follows(self):
        for seed, name in enumerate(("cyclictest.dat", "s390x-function-graph.dat", "lost-midstream.dat")):
            feeder = Feeder(self.scratch())
            self.addCleanup(feeder.close)
            feeder.send(run("report", name).stdout.encode(), seed, cuts=STEPS // 10)
            self.play(feeder.path, seed, pauses=(0, 0.005, 0.015))
