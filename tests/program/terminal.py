"""Drives the real program in tmux, so that key decoding and escape sequences are tested too."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from program import DATA, TRNAV

PATIENCE = int(os.environ.get("TEST_PATIENCE", 30))  # seconds
STILL_LOOKS = 10


class Tmux:
    """A tmux server of its own, with a home folder of its own."""

    def __init__(self, command: str, width: int = 80, height: int = 24, **environment: str) -> None:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.home = Path(self._folder.name)
        self._log = self.home / "sent"
        settings = {"HOME": str(self.home), "LC_ALL": "C.UTF-8", "TZ": "UTC", "TERM": "tmux-256color", "PS1": "$ "}
        settings |= {name: value for name, value in os.environ.items() if name == "PATH" or "SAN_OPTIONS" in name}
        assignments = shlex.join(f"{name}={value}" for name, value in (settings | environment).items())
        (self.home / "tmux.conf").write_text(
            "set -g status off\nset -g escape-time 0\nset -g set-clipboard on\nset -g default-shell /bin/sh\n"
        )
        # The shell outlives the command, so that its last words and its status can be read.
        script = f"env -i {assignments} {command}; echo $? >status.new; mv status.new status; exec cat"
        self.tmux("new", "-d", "-c", str(self.home), "-x", str(width), "-y", str(height), f"trap : INT; {script}")

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-S", str(self.home / "socket"), "-f", str(self.home / "tmux.conf"), *arguments]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def close(self) -> None:
        # Not by a hang-up, whose SIGCONT can leave LeakSanitizer spinning for ever as the program exits.
        os.killpg(int(self.fact("pane_pid")), signal.SIGKILL)
        with contextlib.suppress(subprocess.CalledProcessError):  # it may have ended with its last pane
            self.tmux("kill-server")
        self._folder.cleanup()

    def press(self, *keys: str) -> None:
        """Keys by tmux's names. Esc followed at once by another key would be one sequence."""
        for key in keys:
            self.tmux("send-keys", "--", key)
            if key == "Escape":
                time.sleep(0.05)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))

    def enter(self, text: str) -> None:
        self.type(text + "\r")

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def text(self) -> str:
        return self.tmux("capture-pane", "-p")

    def styled(self) -> str:
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def fact(self, name: str) -> str:
        return self.tmux("display", "-p", f"#{{{name}}}").strip()

    def selected(self) -> str:
        """The longest run of reverse video, with runs of spaces made one."""
        runs = [""]
        for row in cells(self.styled()):
            runs.append("".join(character for character, look in row if "reverse" in look))
        return " ".join(max(runs, key=len).split())

    def until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise AssertionError(f"never saw {what}:\n{self.text()}")
            time.sleep(0.01)

    def see(self, *texts: str) -> str:
        """Waits for a screen that has them all, and returns it. The first sight may be of half a frame."""
        seen = []

        def has_all() -> bool:
            seen[:] = [self.text()]
            return all(text in seen[0] for text in texts)

        self.until(lambda: has_all() and has_all(), repr(texts))
        return seen[0]

    def wait_until_still(self) -> None:
        """The strip, the durations and the event's number each come in their own time."""
        screens = [""]

        def is_still() -> bool:
            screens.append(self.styled())
            return len(screens) > STILL_LOOKS and len(set(screens[-STILL_LOOKS:])) == 1

        self.until(is_still, "the screen stand still")

    def see_no(self, text: str) -> None:
        self.until(lambda: text not in self.text(), f"{text!r} go")

    def see_selected(self, *texts: str) -> None:
        self.until(lambda: all(text in self.selected() for text in texts), f"the cursor on {texts!r}")

    def exit_status(self) -> int:
        self.until((self.home / "status").exists, "the program end")
        return int((self.home / "status").read_text())

    def record_output(self) -> None:
        self._log.touch()
        self.tmux("pipe-pane", f"cat >>{shlex.quote(str(self._log))}")

    def output(self) -> bytes:
        return self._log.read_bytes()


def browse(file: str | Path, *flags: str, width: int = 80, height: int = 24, **environment: str) -> Tmux:
    return Tmux(shlex.join([TRNAV, *flags, str(DATA / file)]), width, height, **environment)


Look = dict[str, int]
SWITCHES = {1: "bold", 2: "dim", 4: "underline", 7: "reverse"}


def _restyle(look: Look, parameters: str) -> Look:
    look = dict(look)
    codes = [int(code or 0) for code in parameters.split(";")]
    while codes:
        code = codes.pop(0)
        if code == 0:
            look.clear()
        elif code in SWITCHES:
            look[SWITCHES[code]] = 1
        elif 30 <= code <= 37:
            look["colour"] = code - 30
        elif code == 38:
            look["colour"] = codes[1]
            del codes[:2]
        elif code == 39:
            look.pop("colour", None)
    return look


def cells(styled: str) -> list[list[tuple[str, Look]]]:
    """The characters of each row of `capture-pane -e`, with how they look."""
    rows: list[list[tuple[str, Look]]] = [[]]
    look: Look = {}
    for parameters, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", styled.removesuffix("\n"), re.DOTALL):
        if not character:
            look = _restyle(look, parameters)
        elif character == "\n":
            rows.append([])
        else:
            rows[-1].append((character, look))
    return rows
