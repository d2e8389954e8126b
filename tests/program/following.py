"""What the tests of sources that grow share."""
import json
import os
import random
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator

from browsing import BrowserTest
from program import TRNAV, Record, Word
from terminal import PATIENCE, Tmux

SEEDS = range(2 * int(os.environ.get("TEST_EFFORT", 1)))

# Each view's key, and a word that it shows once it is ready.
TASKS_AND_LATENCY = {"7": "SWITCHES", "8": "wakeup"}


def pieces(content: bytes, chance: random.Random, count: int) -> list[bytes]:
    cuts = sorted(chance.randrange(len(content) + 1) for _ in range(count))
    return [content[start:end] for start, end in zip([0, *cuts], [*cuts, len(content)])]


def pause(chance: random.Random) -> None:
    time.sleep(chance.choice([0, 0, 0.002, 0.02, 0.1]))


def in_any_order(records: list[Record], *left_out: str) -> list[str]:
    return sorted(json.dumps({key: value for key, value in record.items() if key not in left_out}) for record in records)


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
