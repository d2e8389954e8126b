"""Following a text through a pipe: the rate, the keys meanwhile, the delay to the screen, and the cost of silence."""
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import EVENT_ROW, NEARLY_FULL, Bench, duration, median_of, show, show_limit
from session import Session

ARRIVALS = 100
SILENCE = 3  # seconds


def cpu_seconds(session: Session) -> float:
    tasks = Path(f"/proc/{session.process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def feed_whole(bench: Bench, pipe: Path, delays: list[float] | None) -> float:
    """Returns the time until all events are counted. If there is a list for the delays, keys are pressed meanwhile."""
    def rows() -> list[list[tuple[str, str]]]:
        return [list(cells) for cells in session.screen.cells[3:NEARLY_FULL]]

    with Session(bench.trnav, pipe) as session, open(pipe, "wb") as writer:
        started = time.perf_counter()
        with subprocess.Popen(["cat", bench.recording("text-small")], stdout=writer):
            session.wait(lambda: session.count(EVENT_ROW) >= NEARLY_FULL)
            if delays is not None:
                session.press("g")
                session.wait(lambda: session.count("reading:"))
            while delays is not None and not bench.is_indexed(session, "text-small"):
                before, pressed = rows(), session.press("jk"[len(delays) % 2])
                delays.append(session.wait(lambda: rows() != before) - pressed)
            return session.wait(lambda: bench.is_indexed(session, "text-small")) - started


def bench_follow_text(bench: Bench) -> None:
    def arrival(number: int) -> float:
        time.sleep(number % 7 * 0.01)
        sent = time.perf_counter()
        writer.write(f"cat-1 [000] {1 + number / 100:.6f}: mark: number={number}.\n".encode())
        return session.wait(lambda: session.count(f"number={number}\\.")) - sent

    events, delays = bench.events("text-small"), []
    with tempfile.TemporaryDirectory() as folder:
        pipe = Path(folder, "pipe")
        os.mkfifo(pipe)
        rate = events / median_of(lambda: feed_whole(bench, pipe, None)) / 1e6
        show("Following a text pipe, events a second", f"{rate:.1f} M", target=">= 2 M", is_met=rate >= 2)
        median_of(lambda: feed_whole(bench, pipe, delays))
        show_limit("  key to frame meanwhile, 99%", statistics.quantiles(delays, n=100)[-1], 0.016, duration)
        with Session(bench.trnav, pipe) as session, open(pipe, "wb", buffering=0) as writer:
            arrival(0)
            show_limit("From an event's arrival to the screen, most", max(map(arrival, range(1, ARRIVALS))), 0.1, duration)
            session.settle()
            before = cpu_seconds(session)
            time.sleep(SILENCE)
            show_limit(f"CPU time in {SILENCE} s of a quiet pipe", cpu_seconds(session) - before, 0.001, duration)
