"""Perfetto's traces. The long one is copies of the corpus's large trace, moved on in time, of which some overlap."""
import os
import re
import subprocess
from pathlib import Path

from harness import Bench, duration, first_screen, median_of, megabytes, run_once, show, show_limit, show_ratio, show_speedup, timed
from perfetto_traces import packets_of, take_varint
from session import Session

COPIES = 30
# These lead to the varints that hold a time. Of a compact column only the first does.
TIME_PATHS = {(8,), (1, 10), (1, 2, 1), (1, 4, 1), (1, 4, 7)}
MESSAGE_PATHS = {(1,), (1, 2), (1, 4)}


def find_times(content: bytes, at: int, end: int, path: tuple[int, ...], found: list[int]) -> None:
    while at < end:
        tag, at = take_varint(content, at)
        inner = (*path, tag >> 3)
        if tag & 7 in (1, 5):
            at += 8 if tag & 7 == 1 else 4
            continue
        value, after = take_varint(content, at)
        if inner in TIME_PATHS and value:
            found.append(after if tag & 7 else at)
        if tag & 7 and inner in MESSAGE_PATHS:
            find_times(content, after, after + value, inner, found)
        at = after + (value if tag & 7 else 0)


def grow(small: Path, path: Path) -> None:
    """Each time takes six bytes, whose last counts 34 s. So a copy is moved on by adding to that byte alone."""
    content, found, at = small.read_bytes(), list[int](), 0
    for packet in packets_of(content):
        find_times(content, take_varint(content, at + 1)[1], at + len(packet), (), found)
        at += len(packet)
    tops = [content[place + 5] for place in found]
    step = max(tops) - min(tops) + 1
    rounds = (128 - min(tops)) // step
    with path.open("wb") as out:
        for number in range(COPIES):
            copy, shift = bytearray(content), number % rounds * step
            for place in found:
                copy[place + 5] += shift
            out.write(copy)


def oracle_load_time(bench: Bench, folder: str, trace: Path) -> float:
    """By the trace processor's own clock, which leaves out the start of Node."""
    done = subprocess.run([bench.shared / "tools/perfetto-query", folder, trace], capture_output=True, text=True, check=True)
    return float(re.findall(r"load: wall ([\d.]+) s", done.stderr)[0])


def bench_perfetto(bench: Bench) -> None:
    small, large = bench.recording("perfetto"), bench.inputs / "larger.pftrace"
    if not large.exists():
        print(f"(making {large})", flush=True)
        grow(small, large)

    def start_time() -> float:
        with Session(bench.trnav, large) as session:
            return first_screen(session) - session.started

    index = timed(bench.trnav, "check", small)
    # The events between two copies count as lost, for which `check` would fail.
    count = ("sh", "-c", 'exec "$@" 2>/dev/null', "sh", bench.trnav, "report", "--count", large)
    events = int(subprocess.check_output(count))
    if folder := os.environ.get("PERFETTO_UI"):
        show_speedup("Whole index, Perfetto", index, "trace processor", median_of(lambda: oracle_load_time(bench, folder, small)), 35)
    else:
        show("Whole index, Perfetto", duration(index), "(the peer needs PERFETTO_UI)")
    show_ratio(f"  {COPIES} times the events", timed(*count), "ours on one", index, 36)
    show_limit(f"First screen, {COPIES} times the events", median_of(start_time), 0.05, duration)
    show_limit(f"Peak memory, index, {COPIES} times the events", run_once(count).peak_bytes,
               64e6 + 4 * events, megabytes)
