"""Writes a recording to a named pipe, as a live source would."""
import contextlib
import os
import random
import threading
import time
from pathlib import Path


class Feeder:
    """The pipe stays open until end(). Writing goes on in the background, and stops if the reader goes."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "pipe"
        os.mkfifo(self.path)
        self._writer = None
        self._thread = None

    def send(self, content: bytes, seed: int = 0, pieces: int = 1, ends: bool = False) -> None:
        """In that many pieces of random lengths, with pauses of which some are longer than a round of reading."""
        chance = random.Random(seed)
        cuts = [0, *sorted(chance.randrange(len(content) + 1) for _ in range(pieces - 1)), len(content)]
        earlier = self._thread

        def write() -> None:
            if earlier:
                earlier.join()
            self._writer = self._writer or open(self.path, "wb", buffering=0)
            with contextlib.suppress(BrokenPipeError):
                for start, end in zip(cuts, cuts[1:]):
                    time.sleep(chance.choice([0, 0.005, 0.05, 0.12]) if start else 0)
                    self._writer.write(content[start:end])
            if ends:
                self._writer.close()

        self._thread = threading.Thread(target=write, daemon=True)
        self._thread.start()

    def end(self) -> None:
        self.send(b"", ends=True)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
