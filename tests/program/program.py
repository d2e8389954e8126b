"""Running the built program as a script would. The variable TRNAV names the binary."""
import atexit
import json
import os
import pty
import re
import subprocess
import tempfile
import tty
import unittest
from pathlib import Path
from typing import Any, Union

ROOT = Path(__file__).resolve().parents[2]
TRNAV = str(Path(os.environ.get("TRNAV", ROOT / "build/trnav")).resolve())
DATA = ROOT / "tests/data"

# A folder with no config file, so that the one of whoever runs the tests has no say.
os.environ["XDG_CONFIG_HOME"] = str(DATA)

# Exports read the user's notes, and the browser writes them.
STATE = tempfile.TemporaryDirectory()
atexit.register(STATE.cleanup)
os.environ["XDG_STATE_HOME"] = STATE.name

Word = Union[str, Path]
Record = dict[str, Any]


def run(*words: Word, **options: Any) -> subprocess.CompletedProcess:
    """In tests/data by default. Output that is not UTF-8 raises an error."""
    defaults = dict(cwd=DATA, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return subprocess.run([TRNAV, *words], encoding="utf-8", timeout=120, **defaults | options)


def lines_of(text: str) -> list[str]:
    """Unlike splitlines(), this breaks only at newlines."""
    return text.split("\n")[:-1]


class Terminal:
    """A pseudo-terminal to hand to the program, which keeps the little that is written to it."""

    def __init__(self) -> None:
        self.reader, self.device = pty.openpty()
        tty.setraw(self.device)

    def close(self) -> str:
        os.write(self.device, b"\0")
        written = b""
        while not written.endswith(b"\0"):
            written += os.read(self.reader, 4096)
        os.close(self.device)
        os.close(self.reader)
        return written[:-1].decode()


class ProgramTest(unittest.TestCase):
    def scratch(self) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def recording(self, content: bytes, name: str = "made.dat") -> Path:
        path = self.scratch() / name
        path.write_bytes(content)
        return path

    def cut_recording(self) -> Path:
        """One whose last CPU is cut off."""
        return self.recording((DATA / "instances-v6.dat").read_bytes()[:-8192])

    def lines(self, *words: Word, status: int = 0, **options: Any) -> list[str]:
        done = run(*words, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return lines_of(done.stdout)

    def records(self, *words: Word, status: int = 0) -> list[Record]:
        return [json.loads(line) for line in self.lines(*words, "--format", "jsonl", status=status)]

    def assert_fails(self, status: int, message: str, *words: Word, **options: Any) -> None:
        done = run(*words, **options)
        self.assertEqual((done.returncode, done.stdout or ""), (status, ""), done.stderr)
        self.assertRegex(done.stderr, "(?s)^trnav: .*" + re.escape(message))

    def assert_same(self, ours: list[Any], expected: list[Any]) -> None:
        """For long lists, where unittest takes minutes to describe a difference. Neither may be empty."""
        self.assertTrue(expected)
        if ours == expected:
            return
        for number, (one, other) in enumerate(zip(ours, expected)):
            self.assertEqual(one, other, f"at item {number}")
        self.assertEqual(len(ours), len(expected))
