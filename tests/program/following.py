"""What the tests of sources that grow share."""
import contextlib
import json
import os
import random
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from browsing import BrowserTest
from program import TRNAV, Record, Word
from terminal import PATIENCE, Tmux

EFFORT = int(os.environ.get("TEST_EFFORT", 1))
SEEDS = range(2 * EFFORT)

# Each view's key, and a word that it shows once it is ready.
TASKS_AND_LATENCY = {"7": "SWITCHES", "8": "wakeup"}


def pieces(content: bytes, chance: random.Random, count: int) -> list[bytes]:
    cuts = sorted(chance.randrange(len(content) + 1) for _ in range(count))
    return [content[start:end] for start, end in zip([0, *cuts], [*cuts, len(content)])]


def pause(chance: random.Random) -> None:
    """Some pauses are longer than a round of reading."""
    time.sleep(chance.choice([0, 0, 0.005, 0.05, 0.12]))


def in_any_order(records: list[Record], *left_out: str) -> list[str]:
    return sorted(json.dumps({key: value for key, value in record.items() if key not in left_out}) for record in records)


class Feeder:
    """A named pipe that stays open until end(). Writing goes on in the background, and stops if the reader goes."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "pipe"
        os.mkfifo(self.path)
        self._writer = None
        self._thread = None

    def send(self, content: bytes, seed: int = 0, cuts: int = 0, ends: bool = False) -> None:
        """The content is cut at so many random places, with a pause at each."""
        chance, earlier = random.Random(seed), self._thread

        def write() -> None:
            if earlier:
                earlier.join()
            self._writer = self._writer or open(self.path, "wb", buffering=0)
            with contextlib.suppress(BrokenPipeError):
                for number, piece in enumerate(pieces(content, chance, cuts)):
                    if number:
                        pause(chance)
                    self._writer.write(piece)
            if ends:
                self._writer.close()

        self._thread = threading.Thread(target=write, daemon=True)
        self._thread.start()

    def end(self) -> None:
        self.send(b"", ends=True)

    def close(self) -> None:
        if self._writer:
            self._writer.close()


class Follower:
    """`report --follow`, whose rows are gathered as it prints them."""

    def __init__(self, *words: Word) -> None:
        self.process = subprocess.Popen([TRNAV, "report", "--follow", "--format", "jsonl", *words], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.rows: list[Record] = []
        self._reader = threading.Thread(target=lambda: self.rows.extend(self._records()))
        self._reader.start()

    def _records(self) -> Iterator[Record]:
        with open(self.process.stdout.fileno(), closefd=False, encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise AssertionError(f"it got no further than {len(self.rows)} rows")
            time.sleep(0.01)

    def see_rows(self, count: int) -> None:
        self.until(lambda: len(self.rows) >= count)

    def end(self) -> tuple[int, str]:
        """Waits for it to end, and returns its status and messages."""
        status = self.process.wait(PATIENCE)
        self._reader.join()
        return status, self.process.stderr.read().decode()

    def interrupt(self) -> tuple[int, str]:
        self.process.send_signal(signal.SIGINT)
        return self.end()

    def close(self) -> None:
        with self.process:
            self.process.kill()
            self._reader.join()


class FollowTest(BrowserTest):
    def feeder(self) -> Feeder:
        feeder = Feeder(self.scratch())
        self.addCleanup(feeder.close)
        return feeder

    def follow(self, *words: Word) -> Follower:
        follower = Follower(*words)
        self.addCleanup(follower.close)
        return follower

    def assert_same_views(self, followed: Tmux, whole: Tmux, views: dict[str, str] = TASKS_AND_LATENCY) -> None:
        """The title and the status row tell of the file's name and of the reading."""
        def body(terminal: Tmux) -> list[str]:
            return terminal.text().splitlines()[1:-2]

        for key, heading in views.items():
            for terminal in whole, followed:
                terminal.type("1g" + key)
            whole.see(heading)
            whole.wait_until_still()
            followed.until(lambda: body(followed) == body(whole), f"the same as\n{whole.text()}")
