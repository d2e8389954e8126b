"""Following a tracefs, which is made up: its trace_pipe_raw are files with all the pages of a recording, or FIFOs."""
import multiprocessing
import os
import random
import re
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from harness import Bench, duration, median_of, show, show_limit
from session import Session

sys.path.append(str(Path(__file__).parents[1] / "program"))
from made_up_tracefs import Recording, Tracefs, probe_format, probe_page  # noqa: E402

LEAST_RATE = 10e6
PROBE, ARRIVALS, QUIET_SECONDS, FORMATS = 9000, 40, 3, 2000


def fill(bench: Bench, name: str, folder: Path) -> None:
    recording = Recording(bench.trnav, bench.recording(name), folder / "plain.dat")
    (folder / "plain.dat").unlink()
    tracefs = Tracefs(folder / "tracing", recording, has_fifos=False)
    for cpu, pages in enumerate(recording.cpus):
        tracefs.write(cpu, pages)


def filled_folder(bench: Bench, name: str) -> Path:
    folder = bench.inputs / f"tracefs-{name}"
    if not folder.exists():
        print(f"(making {folder})", flush=True)
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        # Apart, as every command that is run later would count this process's peak memory as its own.
        maker = multiprocessing.Process(target=fill, args=(bench, name, partial))
        maker.start()
        maker.join()
        if maker.exitcode:
            raise RuntimeError(f"cannot make {folder}")
        partial.rename(folder)
        os.sync()
    return folder / "tracing"


def follow(bench: Bench, folder: Path) -> Session:
    """A session takes no options, so a script adds them."""
    script = folder.with_name("follow")
    words = [bench.trnav, "--follow", "--kallsyms", folder.with_name("kallsyms")]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$1"\n')
    script.chmod(0o755)
    return Session(script, folder)


def cpu_seconds(session: Session) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{session.process.pid}/task").glob("*/schedstat")) / 1e9


def bench_rate(bench: Bench) -> None:
    folder = filled_folder(bench, "large")

    def take_all() -> float:
        with follow(bench, folder) as session:
            return session.wait(lambda: bench.is_indexed(session, "large")) - session.started

    rate = bench.events("large") / median_of(take_all)
    show("Following tracefs pages, events a second", f"{rate / 1e6:.1f} M", target=f">= {LEAST_RATE / 1e6:.0f} M",
         is_met=rate >= LEAST_RATE)


def bench_quiet(bench: Bench, folder: Path) -> None:
    tracefs = Tracefs(folder / "tracing", Recording(bench.trnav, bench.recording("tiny"), folder / "plain.dat"))
    for number in range(FORMATS):
        tracefs.add_format(f"system{number % 100}", probe_format(f"probe{number}", PROBE + number, "value"))
    with follow(bench, tracefs.path) as session:
        show(f"First screen, tracefs with {FORMATS:,} formats",
             duration(session.wait(lambda: session.count("following")) - session.started))
        delays = []
        for number in range(ARRIVALS):
            time.sleep(random.uniform(0, 0.1))
            arrived = time.perf_counter()
            tracefs.write(0, probe_page(time.monotonic_ns(), PROBE, number))
            delays.append(session.wait(lambda: session.count(re.escape(f"value={number}") + r"\b")) - arrived)
        show_limit("From tracefs to the screen, at worst", max(delays), 0.1, duration)
        session.settle()
        before = cpu_seconds(session)
        time.sleep(QUIET_SECONDS)
        show("CPU while tracefs is quiet", f"{(cpu_seconds(session) - before) / QUIET_SECONDS:.2%}")
    tracefs.close()


def bench_follow_tracefs(bench: Bench) -> None:
    bench_rate(bench)
    with tempfile.TemporaryDirectory() as folder:
        bench_quiet(bench, Path(folder))
