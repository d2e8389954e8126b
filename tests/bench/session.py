"""The browser on a pseudo-terminal of its own, with just enough of an xterm to read its screen and time its frames."""
import codecs
import os
import pty
import re
import select
import subprocess
import tempfile
import termios
import time
from pathlib import Path
from typing import Callable

ROWS, COLUMNS = 24, 80
FRAME_GAP = 0.001  # seconds of silence that end a frame
PATIENCE = 60
TOKEN = re.compile(r"\x1b\[([?>]?)([\d;]*)[ -/]*([@-~])|\x1b\].*?(?:\x07|\x1b\\)|\x1b[()].|\x1b([^][()])|([^\x1b])",
                   re.DOTALL)

Cell = tuple[str, str]  # a character, and the attributes that were set since the last reset


def blanks(count: int) -> list[Cell]:
    return [(" ", "")] * count


class Screen:
    def __init__(self) -> None:
        self.cells = [blanks(COLUMNS) for _ in range(ROWS)]
        self.row = self.column = self.top = 0
        self.bottom = ROWS - 1
        self.style = self.unread = ""
        self.last = " "

    def lines(self) -> list[str]:
        return ["".join(character for character, _ in row) for row in self.cells]

    def feed(self, text: str) -> None:
        text, at = self.unread + text, 0
        while token := TOKEN.match(text, at):
            at = token.end()
            if token[5]:
                self.put(token[5])
            elif token[4] == "M":
                self.step(-1)
            elif token[3] and not token[1]:
                self.control(token[3], token[2])
        self.unread = text[at:]

    def scroll(self, first: int, count: int) -> None:
        """Up, or down if the count is negative."""
        for _ in range(abs(count)):
            del self.cells[first if count > 0 else self.bottom]
            self.cells.insert(self.bottom if count > 0 else first, blanks(COLUMNS))

    def step(self, direction: int) -> None:
        if self.row == (self.bottom if direction > 0 else self.top):
            self.scroll(self.top, direction)
        else:
            self.move(self.row + direction, self.column)

    def move(self, row: int, column: int) -> None:
        self.row, self.column = min(max(row, 0), ROWS - 1), min(max(column, 0), COLUMNS - 1)

    def put(self, character: str) -> None:
        if character == "\n":
            self.step(1)
        elif character in "\r\b\t":
            self.move(self.row, {"\r": 0, "\b": self.column - 1, "\t": (self.column | 7) + 1}[character])
        elif character >= " ":
            if self.column == COLUMNS:
                self.column = 0
                self.step(1)
            self.cells[self.row][self.column] = (character, self.style)
            self.column += 1
            self.last = character

    def control(self, letter: str, parameters: str) -> None:
        first, second, *_ = (int(number or 0) for number in (parameters + ";").split(";"))
        count, row, column = max(first, 1), self.row, self.column
        line = self.cells[row]
        moves = {"H": (first - 1, second - 1), "d": (first - 1, column), "G": (row, first - 1),
                 "A": (row - count, column), "B": (row + count, column),
                 "C": (row, column + count), "D": (row, column - count)}
        if letter in moves:
            self.move(*moves[letter])
        elif letter in "STML":
            self.scroll(self.top if letter in "ST" else row, count if letter in "SM" else -count)
        elif letter == "m":
            self.style = (self.style if first else "") + parameters
        elif letter == "r":
            self.top, self.bottom = count - 1, (second or ROWS) - 1
            self.move(0, 0)
        elif letter == "b":
            for _ in range(count):
                self.put(self.last)
        elif letter in "X@P":
            rest = line[column + (0 if letter == "@" else count):]
            line[column:] = (blanks(0 if letter == "P" else count) + rest + blanks(COLUMNS))[:COLUMNS - column]
        elif letter in "KJ":
            start, end = (0 if first else column), (column + 1 if first == 1 else COLUMNS)
            line[start:end] = blanks(len(line[start:end]))
            if letter == "J":
                for other in range(0 if first else row + 1, row if first == 1 else ROWS):
                    self.cells[other] = blanks(COLUMNS)


class Session:
    def __init__(self, trnav: Path, recording: Path) -> None:
        self.screen = Screen()
        self.decoder = codecs.getincrementaldecoder("utf-8")()
        self.bytes_read = 0
        self.home = tempfile.TemporaryDirectory()
        self.terminal, device = pty.openpty()
        termios.tcsetwinsize(device, (ROWS, COLUMNS))
        environment = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "HOME": self.home.name,
                       "XDG_STATE_HOME": self.home.name}
        self.started = self.last_output = time.perf_counter()
        self.process = subprocess.Popen([trnav, recording], stdin=device, stdout=device, stderr=device,
                                        env=environment, start_new_session=True)
        os.close(device)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)
        self.home.cleanup()

    def read_frame(self, timeout: float) -> bool:
        """False if none began in time. It is read whole before it is parsed, so that parsing is not timed."""
        frame = b""
        while select.select([self.terminal], [], [], FRAME_GAP if frame else timeout)[0]:
            frame += os.read(self.terminal, 65536)
            self.last_output = time.perf_counter()
        self.bytes_read += len(frame)
        self.screen.feed(self.decoder.decode(frame))
        return bool(frame)

    def peak_bytes(self) -> int:
        return 1024 * int(re.findall(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{self.process.pid}/status").read_text())[0])

    def settle(self) -> None:
        while self.read_frame(0.25):
            pass

    def press(self, keys: str) -> float:
        """Returns the time of the press."""
        now = time.perf_counter()
        os.write(self.terminal, keys.encode())
        return now

    def wait(self, condition: Callable[[], object]) -> float:
        """Returns the time of the frame that met the condition."""
        deadline = time.perf_counter() + PATIENCE
        while not condition():
            if not self.read_frame(max(deadline - time.perf_counter(), 0)):
                raise TimeoutError("the screen stayed as:\n" + "\n".join(self.screen.lines()))
        return self.last_output

    def count(self, pattern: str) -> int:
        """The number of rows that match."""
        return sum(bool(re.search(pattern, line)) for line in self.screen.lines())
