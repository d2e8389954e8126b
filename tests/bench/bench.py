"""Time trnav beside its peers, in one run, and hold each ratio against its target.

Times are wall-clock medians with the file in the page cache and the output sent to /dev/null. A command is run up to
seven times, but not again once it has taken five seconds in all. The inputs are grown once and kept; they take 9 GB,
and 15 GB more while the longest is being made.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

from everywhere import bench_commands, bench_views
from follow_tracefs import bench_follow_tracefs
from follow_text import bench_follow_text
from harness import (CTF_TRACES, EVENT_ROW, GROWN, NEARLY_FULL, WIDENED, Bench, Run, Word, duration, first_screen,
                     median_of, megabytes, peer_piped, quietly, run_once, show, show_limit, show_ratio, show_speedup,
                     start_time, timed)
from perfetto import bench_perfetto
from session import Cell, Session

KEY_PRESSES = 500
IDLE_SWITCH = "sched_switch: next_pid == 0"
PATTERN = "once_def+erred|ret=unhandled"


def event_rows(session: Session) -> list[list[Cell]]:
    """With their attributes, so that a move of the cursor is a change."""
    return [list(cells) for cells, line in zip(session.screen.cells, session.screen.lines())
            if re.search(EVENT_ROW, line)]


def key_to_frame(session: Session, key: str) -> float:
    before = event_rows(session)
    pressed = session.press(key)
    return session.wait(lambda: session.count(EVENT_ROW) >= NEARLY_FULL and event_rows(session) != before) - pressed


def last_time_of(bench: Bench, name: str) -> str:
    dump = subprocess.check_output([bench.trnav, "dump", bench.recording(name)], text=True)
    return max(re.findall(r" (\d+\.\d{9})$", dump, re.MULTILINE), key=float)


def bench_start(bench: Bench) -> None:
    def start_and_end(last_time: str) -> float:
        with bench.browse("large") as session:
            first_screen(session)
            session.press("G")
            return session.wait(lambda: session.count(EVENT_ROW) >= NEARLY_FULL and session.count(last_time)) \
                - session.started

    for name in ("small", "large", "wide"):
        show_speedup(f"First screen, {name}", median_of(lambda: start_time(bench, name)), "trace-cmd report | head",
                     peer_piped(bench.recording(name), "head"), 2)
    last_time = last_time_of(bench, "large")
    show_speedup("Start, then G, large", median_of(lambda: start_and_end(re.escape(last_time[:-4]))),
                 "trace-cmd report | head", peer_piped(bench.recording("large"), "head"), 1)


def bench_index(bench: Bench) -> None:
    for name, target in (("small", 6), ("large", 30)):
        show_speedup(f"Whole index, {name}", bench.ours("check", name), "KernelShark", bench.kernelshark(name).loading,
                     target)
    show_ratio("Whole index, large", bench.ours("check", "large"), "decompression alone",
               timed(bench.build / "tests/bench/decompress", bench.recording("large")), 1.25)


def bench_memory(bench: Bench) -> None:
    for name in ("large", "wide", "many-tasks", "perf-large", "perf-compressed"):
        peer = f"{megabytes(bench.kernelshark(name).peak_bytes):>9} KernelShark" if name == "large" else ""
        limit = 64e6 + 3 * bench.events(name)
        show_limit(f"Peak memory, check, {name}", run_once((bench.trnav, "check", bench.recording(name))).peak_bytes,
                   limit, megabytes, peer)
        with bench.browse(name) as session:
            session.wait(lambda: bench.is_indexed(session, name))
            for key in " " * 20 + "G":
                key_to_frame(session, key)
            peak = session.peak_bytes()
        show_limit(f"Peak memory, browser, {name}", peak, limit, megabytes, peer)


def bench_shapes(bench: Bench) -> None:
    def per_event(command: str, name: str) -> float:
        return bench.ours(command, name) / bench.events(name) * 1e9

    for command, job in (("check", "Index"), ("report", "Report")):
        usual = per_event(command, "large")
        for name in ("wide", "v6", "all-events", "function", "many-tasks"):
            cost, has_target = per_event(command, name), name in ("wide", "v6")
            show(f"{job} time per event, {name}", f"{cost:.1f} ns", f"{usual:6.1f} ns ours on large",
                 f"{cost / usual:.2f}x", "<= 1.5x" if has_target else "", cost / usual <= 1.5 if has_target else None)


def bench_report(bench: Bench) -> None:
    peer_name = "trace-cmd report -N -t"
    for name in ("small", "all-events", "function", "many-tasks"):
        show_speedup(f"report -t, {name}", bench.ours("report", name, "-t"), peer_name,
                     bench.peer_report(name, "-N", "-t"), 20 if name == "small" else None)
    for form in ("jsonl", "csv"):
        show_speedup(f"report --format {form}, small", bench.ours("report", "small", "--format", form), peer_name,
                     bench.peer_report("small", "-N", "-t"))
    show_speedup("report --graph, graph", bench.ours("report", "graph", "--graph"), "trace-cmd report",
                 bench.peer_report("graph"), 12)
    show_ratio("report --brief, small", bench.ours("report", "small", "--brief"), "report",
               bench.ours("report", "small"), 1)


def bench_plugins(bench: Bench) -> None:
    for name, least in (("small", 12), ("function", None)):
        show_speedup(f"report --plugins, {name}", bench.ours("report", name, "--plugins"), "trace-cmd report",
                     bench.peer_report(name), least)
    show_speedup("report, only events of a plugin", bench.ours("report", "scsi"), "trace-cmd report",
                 bench.peer_report("scsi"), 1)


def bench_programs(bench: Bench) -> None:
    """The profiles name their programs by path, so they are recorded here."""
    path = bench.inputs / "profiles/dwarf-large.data"
    if not path.exists():
        subprocess.run([bench.shared / "tools/make-profiles", path.parent], check=True)
    for command, peer in (("calls", ("report", "--stdio")), ("report", ("script",))):
        ours, theirs = (bench.trnav, command, path), ("perf", *peer, "--no-inline", "-i", path)
        show_speedup(f"{command}, DWARF stacks", quietly(*ours), f"perf {peer[0]}", quietly(*theirs), 3)
        peak = run_once(theirs).peak_bytes
        show_limit(f"Peak memory, {command}, DWARF stacks", run_once(ours).peak_bytes, peak / 4, megabytes,
                   f"{megabytes(peak):>9} perf {peer[0]}")


def bench_filter(bench: Bench) -> None:
    show_speedup(f"report -F '{IDLE_SWITCH}', small", bench.ours("report", "small", "-F", IDLE_SWITCH),
                 "trace-cmd report -F", bench.peer_report("small", "-F", IDLE_SWITCH), 5)
    # Into /dev/null, grep would stop at its first match.
    show_speedup("Regular expression over all text, small", bench.ours("report", "small", "-F", f'TEXT =~ "{PATTERN}"'),
                 "trace-cmd report | grep", peer_piped(bench.recording("small"), f"grep -E '{PATTERN}' | cat"), 15)


def bench_prompt(bench: Bench) -> None:
    def apply(text: str, pattern: str, rows: int) -> float:
        with bench.browse("large") as session:
            session.wait(lambda: bench.is_indexed(session, "large"))
            session.press("f")
            session.settle()
            pressed = session.press(text + "\r")
            return session.wait(lambda: session.count(pattern) >= rows) - pressed

    # KernelShark's filter is on the middle event, and the middle of ten copies is the first event of one.
    first = json.loads(subprocess.check_output(
        [bench.trnav, "report", "--format", "jsonl", "--until", "+0s", bench.recording("large")]).splitlines()[0])
    text, final = f"{first['event']} && PID == {first['pid']}", f"\\d of {bench.events('large'):,} events"
    show_speedup("Event and task filter to its count, large", median_of(lambda: apply(text, final, 1)), "KernelShark",
                 bench.kernelshark("large").filtering, 8)
    for text, shown in ((IDLE_SWITCH, "sched_switch"), ('TEXT =~ "target_cpu=00[12]"', "sched_wak")):
        show_limit(f"First screen of {text}", median_of(lambda: apply(text, f"{EVENT_ROW}.*{shown}", NEARLY_FULL)),
                   0.05, duration)


def bench_keys(bench: Bench) -> None:
    for name in ("large", "wide"):
        delays: dict[bool, list[float]] = {False: [], True: []}
        while len(delays[False]) < KEY_PRESSES:
            with bench.browse(name) as session:
                first_screen(session)
                while len(delays[True]) < KEY_PRESSES or not bench.is_indexed(session, name):
                    for key in "j jbk Gkbg":
                        delays[bench.is_indexed(session, name)].append(key_to_frame(session, key))
        for is_indexed, when in ((False, "while indexing"), (True, "once indexed")):
            show_limit(f"Key to frame, 99%, {when}, {name}", statistics.quantiles(delays[is_indexed], n=100)[-1], 0.016,
                       duration)


def bench_bytes(bench: Bench) -> None:
    def bytes_for(action: Callable[[], object]) -> int:
        before = session.bytes_read
        action()
        return session.bytes_read - before

    with bench.browse("small") as session:
        session.wait(lambda: bench.is_indexed(session, "small"))
        session.settle()
        show_limit("Bytes in 2 s of idling", bytes_for(lambda: session.read_frame(2)), 0, "{} B".format)
        sizes = [bytes_for(lambda: key_to_frame(session, key)) for key in "j" * 100 + "k" * 100]
        show_limit("Bytes for a line's move or scroll, most of 200", max(sizes), 600, "{} B".format)


def bench_perf(bench: Bench) -> None:
    def time_of(name: str, command: str, after: str = "") -> float:
        path = shlex.quote(str(bench.recording(name)))
        line = f"cat {path} | {command} -i -" if name == "perf-pipe" else f"{command} -i {path}"
        return timed("sh", "-c", f"{line} 2>/dev/null {after}")

    symbols = f"--kallsyms {shlex.quote(str(bench.unpacked('mixed-8cpu.kallsyms')))}"
    trnav, script = shlex.quote(str(bench.trnav)), f"perf script -f {symbols}"
    for job, ours, peer_flag, target in (("report", f"{trnav} report {symbols}", "", 8),
                                         ("Whole index", f"{trnav} check", "-G", 10)):
        for name in ("perf-small", "perf-compressed", "perf-pipe", "perf-directory"):
            if bench.events(name) != bench.events("perf-small"):
                raise ValueError(f"{name} has {bench.events(name)} events")
            show_speedup(f"{job}, {name}", time_of(name, ours), f"perf script {peer_flag}",
                         time_of(name, f"{script} {peer_flag}"), target if name == "perf-small" else None)
        show_limit(f"{job}, ten times the samples", time_of("perf-large", ours) / time_of("perf-small", ours), 12,
                   "{:.1f}x".format)
    for name in ("perf-small", "perf-large", "perf-compressed", "perf-directory"):
        show_speedup(f"First screen, {name}", median_of(lambda: start_time(bench, name)), "perf script | head",
                     time_of(name, script, "| head"), 1)


def bench_ctf(bench: Bench) -> None:
    for name in CTF_TRACES:
        trace = bench.recording(name)
        show_speedup(f"Whole index, {name}", bench.ours("report", name, "--count"), "babeltrace2 -o dummy",
                     quietly("babeltrace2", "-o", "dummy", trace), 4)
        show_speedup(f"report, {name}", bench.ours("report", name), "babeltrace2", quietly("babeltrace2", trace), 8)
        show_speedup(f"First screen, {name}", median_of(lambda: start_time(bench, name)), "babeltrace2 | head",
                     timed("sh", "-c", 'babeltrace2 "$1" 2>/dev/null | head', "sh", trace))
        show_limit(f"Peak memory, index, {name}", run_once((bench.trnav, "report", "--count", trace)).peak_bytes,
                   64e6 + 4 * bench.events(name), megabytes)


def bench_text(bench: Bench) -> None:
    text = bench.recording("text-small")
    index = bench.ours("check", "text-small")
    # Into /dev/null, grep would stop at its first match.
    show_ratio("Whole index, text-small", index, "grep -c",
               timed("sh", "-c", 'grep -c sched_switch "$1" | cat', "sh", text), 3)
    size_ratio = bench.recording("text-perf-small").stat().st_size / text.stat().st_size
    show_ratio("Whole index, text-perf-small", bench.ours("check", "text-perf-small"), "as much ftrace text",
               index * size_ratio, 1.5)
    show_limit("First screen, text-small", median_of(lambda: start_time(bench, "text-small")), 0.05, duration)
    show_limit("Peak memory, index, text-small", run_once((bench.trnav, "check", text)).peak_bytes,
               64e6 + 4 * bench.events("text-small"), megabytes)


def show_last_state(session: Session) -> float:
    """The state at the end needs the whole history, and that at the start does not."""
    session.press("G")
    session.wait(lambda: session.count(EVENT_ROW) >= NEARLY_FULL)
    session.press("i")
    return session.wait(lambda: session.count("State at"))


def bench_state(bench: Bench) -> None:
    def until_ready(recording: Path) -> float:
        with Session(bench.trnav, recording) as session:
            return show_last_state(session) - session.started

    def heading_delay(session: Session, keys: str, title: str) -> float:
        def heading() -> list[str]:
            return [line for line in session.screen.lines() if title in line]

        before, pressed = heading(), session.press(keys)
        return session.wait(lambda: heading() and heading() != before) - pressed

    limits = {"large": (0.02, 64e6 + 4 * bench.events("large")), "wide": (0.025, 350e6), "many-tasks": (0.025, 100e6)}
    show_ratio("state --at its end, large", bench.ours("state", "large", "--at", last_time_of(bench, "large")),
               "our index", bench.ours("check", "large"), 1.7)
    for name, (longest_jump, most_bytes) in limits.items():
        recording = bench.recording(name)
        show_ratio(f"State ready, {name}", median_of(lambda: until_ready(recording)), "our index",
                   bench.ours("check", name), 1.7 if name == "large" else None)
        with bench.browse(name) as session:
            show_last_state(session)
            seeks = [heading_delay(session, f":{step * 37 % 101}%\r", "State at") for step in range(1, 101)]
            heading_delay(session, ":50%\r5", "a column")
            frames = [heading_delay(session, key, "a column") for key in "+" * 20 + "-" * 20]
            peak = session.peak_bytes()
        show_limit(f"State after a jump, 99%, {name}", statistics.quantiles(seeks, n=100)[-1], longest_jump, duration)
        show("  the median", duration(statistics.median(seeks)))
        if name == "large":
            show_limit(f"Timeline frame, slowest zoom, {name}", max(frames), 0.05, duration)
        else:
            show(f"Timeline frame, slowest zoom, {name}", duration(max(frames)))
        show_limit(f"Peak memory after those, {name}", peak, most_bytes, megabytes)
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "large.dat")
        link.symlink_to(bench.recording("large").resolve())
        without = median_of(lambda: until_ready(link))
        run_once((bench.trnav, "index", link))
        show_speedup("Count and state with a saved index, large", median_of(lambda: until_ready(link)), "without it",
                     without, 8)


def bench_cpus(bench: Bench) -> None:
    fewer, more = WIDENED
    for command, *flags in (("state", "--at", "+3.5"), ("spans", "wakeup")):
        times = [quietly(bench.trnav, command, *flags, bench.recording(name)) for name in (fewer, more)]
        show_ratio(f"{command} {' '.join(flags)}, {more}", times[1], f"ours on {fewer}", times[0], 15)


def bench_export(bench: Bench) -> None:
    """These write real files, beside the inputs."""
    def size(amount: float) -> str:
        return f"{amount / 1e6:.2f} MB" if amount >= 1e6 else f"{amount / 1e3:.0f} kB"

    def run_afresh(*words: Word) -> Run:
        shutil.rmtree(folder)
        folder.mkdir()
        return run_once(("sh", "-c", 'exec "$@" 2>/dev/null', "sh", *words))

    def measure(*words: Word) -> tuple[Run, int]:
        """And the size of what it made."""
        runs: list[Run] = []
        seconds = median_of(lambda: runs.append(run_afresh(*words)) or runs[-1].seconds)
        return (Run(seconds, max(run.peak_bytes for run in runs)),
                sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()))

    def export(form: str, recording: Path, *flags: str) -> tuple[Run, int]:
        return measure(bench.trnav, "export", "--format", form, "-o", out, recording, *flags)

    samples, small, old = bench.recording("perf-small"), bench.recording("small"), bench.inputs / "small-v6.dat"
    folder = Path(tempfile.mkdtemp(dir=bench.inputs))
    out = folder / "out.dat"
    ours, _ = export("ctf", samples)
    peer, _ = measure("perf", "data", "convert", "-f", "--to-ctf", out, "-i", samples)
    show_speedup("Export to CTF, perf-small", ours.seconds, "perf data convert", peer.seconds, 25)
    show_limit("Peak memory of that", ours.peak_bytes, 200e6, size, f"{size(peer.peak_bytes):>9} perf data convert")
    copy, _ = export("perf", samples)
    show_speedup("Export to perf.data, perf-small", copy.seconds, "perf inject",
                 measure("perf", "inject", "-f", "-i", samples, "-o", out)[0].seconds, 1)
    show_limit("Peak memory of that", copy.peak_bytes, 200e6, size)

    if not old.exists():
        run_afresh("trace-cmd", "convert", "--file-version", "6", "--compression", "none", "-i", small, "-o", out)
        out.rename(old)
    ours, our_size = export("dat", old)
    peer, peer_size = measure("trace-cmd", "convert", "--file-version", "7", "--compression", "zstd",
                              "-i", old, "-o", out)
    show_speedup("Export from v6 to zstd, small", ours.seconds, "trace-cmd convert", peer.seconds, 1.7)
    show_limit("Size of that", our_size, peer_size, size, f"{size(peer_size):>9} trace-cmd convert")

    ours, our_size = export("dat", small, "--since", "13.98", "--until", "14.03")
    peer, peer_size = measure("trace-cmd", "split", "-i", small, "-o", out, "13.98", "14.03")
    show_speedup("Cut of 50 ms, small", ours.seconds, "trace-cmd split", peer.seconds)
    show_limit("Size of that", our_size, peer_size / 10, size, f"{size(peer_size):>9} trace-cmd split")
    for form in ("ctf", "ftrace"):
        show_speedup(f"Export to {form}, small", export(form, small)[0].seconds, "trace-cmd report -N -t",
                     bench.peer_report("small", "-N", "-t"))
    show_speedup("Export to Perfetto, small", export("perfetto", small)[0].seconds, "trnav export --format ctf",
                 export("ctf", small)[0].seconds, 1)
    shutil.rmtree(folder)


def bench_spans(bench: Bench) -> None:
    def explain(session: Session) -> float:
        session.press("j")
        session.settle()
        pressed = session.press("w")
        delay = session.wait(lambda: session.count("Causes, from")) - pressed
        session.press("8")
        session.wait(lambda: session.count("DURATION"))
        return delay

    profile = quietly("trace-cmd", "report", "--profile", "-i", bench.recording("small"))
    for kind in ("wakeup", "syscall"):
        show_speedup(f"spans {kind}, small", bench.ours("spans", "small", kind), "trace-cmd --profile", profile, 6)
        show_ratio("  ten times the events", bench.ours("spans", "large", kind), "ours on small",
                   bench.ours("spans", "small", kind), 12)
    for kind, name, target in (("wakeup", "large", 1.4), ("wakeup", "huge", 1.4), ("syscall", "large", 2)):
        show_ratio(f"spans {kind}, {name}", bench.ours("spans", name, kind), "our index", bench.ours("check", name),
                   target)
    job, ours = "spans wakeup, perf-small", bench.ours("spans", "perf-small", "wakeup")
    show_ratio(job, ours, "our index", bench.ours("check", "perf-small"), 1.3)
    show_speedup(job, ours, "perf sched latency", quietly("perf", "sched", "latency", "-f", "-i", bench.recording("perf-small")), 1)
    for name in ("small", "large"):
        with bench.browse(name) as session:
            show_last_state(session)
            session.press("i8")
            session.wait(lambda: session.count("DURATION"))
            show_limit(f"Why, slowest of the 20 next longest, {name}", max(explain(session) for _ in range(20)), 0.05, duration)


def bench_diff(bench: Bench) -> None:
    for name in ("small", "large"):
        file = bench.recording(name)
        show_ratio(f"diff, two {name}", quietly(bench.trnav, "diff", file, file), "diagnose of each",
                   2 * quietly(bench.trnav, "diagnose", file), 1)


def bench_causes(bench: Bench) -> None:
    def quiet(command: str, name: str, *flags: str) -> float:
        return quietly(bench.trnav, command, bench.recording(name), *flags)

    def explain_second(session: Session, second: int) -> float:
        """The range ends at a switch, so that it is about a task that waited."""
        for keys in (f":goto +{second}s\r", "ma", f":goto +{second + 1}s\r"):
            session.press(keys)
            session.settle()
        pressed = session.press("w")
        delay = session.wait(lambda: session.count("Causes, from")) - pressed
        session.press("q")
        session.settle()
        return delay

    def busiest() -> str:
        words = (bench.trnav, "tasks", "--sort", "switches", "--top", "1", "--format", "jsonl", bench.recording("small"))
        return str(json.loads(subprocess.check_output(words))["pid"])

    index = quiet("check", "small")
    for form in ("text", "jsonl"):
        show_ratio(f"why, the most-switched task, {form}", quiet("why", "small", "--task", busiest(), "--format", form),
                   "our index", index, 5)
    show_ratio("why, a task that lives throughout", quiet("why", "small", "--task", "rcu_preempt"), "our index", index)
    show_ratio("why, in the third second of large", quiet("why", "large", "--task", "231", "--at", "14.0"), "our index",
               quiet("check", "large"), 0.25)
    diagnosis = quiet("diagnose", "small")
    show_ratio("diagnose, small", diagnosis, "our index", index, 6)
    show_ratio("  ten times the events", quiet("diagnose", "large"), "ours on small", diagnosis, 12)
    peaks = [run_once((bench.trnav, "diagnose", bench.recording(name))).peak_bytes for name in ("small", "large")]
    show_limit("Peak memory, diagnose, large", peaks[1], 10 * peaks[0], megabytes, f"{megabytes(peaks[0]):>9} on small")
    with bench.browse("large") as session:
        session.press("fsched_switch: next_pid != 0\r")
        explain_second(session, 1)  # which waits for the state
        delays = [explain_second(session, step * 37 % 199) for step in range(1, 21)]
    show_limit("Path over 1 s, median of 20, large", statistics.median(delays), 0.05, duration)
    show("  the slowest of them", duration(max(delays)))


def bench_stats(bench: Bench) -> None:
    def quiet(command: str, name: str, *flags: str) -> float:
        return quietly(bench.trnav, command, bench.recording(name), *flags)

    queries = (("--by", "event"), ("--by", "task,cpu"), ("-F", "kmalloc", "--by", "call_site", "--of", "bytes_alloc"))
    for flags in queries:
        job = f"stats {' '.join(flags[-4:])}"
        for name in ("small", "large"):
            show_ratio(f"{job}, {name}", quiet("stats", name, *flags), "our index", quiet("check", name),
                       1.2 if flags == queries[0] else None)
        show_ratio("  ten times the events", quiet("stats", "large", *flags), "ours on small",
                   quiet("stats", "small", *flags), 12)
    million = (bench.trnav, "stats", "--by", "TIME % 999983", bench.recording("small"))
    for job, words, most in (("a million groups", million, 250e6), ("the same with --of", (*million, "--of", "CPU"), 315e6),
                             ("100,000 stacks", (bench.trnav, "calls", bench.recording("many-stacks")), 150e6)):
        run = run_once(words)
        show_limit(f"Peak memory, {job}", run.peak_bytes, most, megabytes, f"{duration(run.seconds):>9} to run")
    symbols = ("--kallsyms", str(bench.unpacked("mixed-8cpu.kallsyms")))
    show_speedup("calls, perf-small", quiet("calls", "perf-small", *symbols), "perf report --stdio",
                 quietly("perf", "report", "--stdio", "-f", "-i", bench.recording("perf-small"), *symbols), 20)
    show_ratio("calls --off-cpu, perf-small", quiet("calls", "perf-small", "--off-cpu", *symbols), "our index",
               quiet("check", "perf-small"))


def bench_plot(bench: Bench) -> None:
    def quiet(*flags: str) -> float:
        return quietly(bench.trnav, "plot", bench.recording("large"), *flags)

    def screen_has(text: str) -> bool:
        return any(text in line for line in session.screen.lines())

    def step(key: str) -> tuple[float, float]:
        """Returns the times until the next frame, and until the plot is exact. The axis shows any move."""
        def axis() -> list[str]:
            return [line for line in session.screen.lines() if "a column" in line or "└" in line]

        before, pressed = axis(), session.press(key)
        frame = session.wait(lambda: axis() != before) - pressed
        return frame, max(frame, session.wait(lambda: not screen_has("refining")) - pressed)

    index = quietly(bench.trnav, "check", bench.recording("large"))
    for flags, target in ((("--of", "bytes_alloc"), 1.5), (("-F", "sched_switch", "--of", "next_prio", "--by", "cpu"), 1.5),
                          (("--of", "common_pid"), None), ((), None), (("wakeup",), None), (("queue",), None)):
        show_ratio(f"plot {' '.join(flags[-4:])}, large", quiet(*flags), "our index", index, target)
    peaks = [run_once((bench.trnav, command, bench.recording("large"), *flags)).peak_bytes
             for command, *flags in (("check",), ("plot", "--of", "common_pid"))]
    show_limit("Peak memory, plot of every event, large", peaks[1], peaks[0] + 32e6, megabytes,
               f"{megabytes(peaks[0]):>9} check")
    with bench.browse("large") as session:
        show_last_state(session)
        session.press(":50%\r5")
        session.wait(lambda: screen_has("a column") and not screen_has("queues"))
        pressed = session.press("Vbytes_alloc\r")
        show_ratio("A field's lane is whole, large", session.wait(lambda: screen_has(" values, ")) - pressed, "our index",
                   index, 1.5)
        frames, exact = zip(*(step(key) for key in "+" * 6 + "HLLH" + "+" * 10 + "HLLH" + "-" * 16))
    show_limit("Frame after a zoom or a pan, slowest, large", max(frames), 0.05, duration)
    show("  until the plot is exact, median", duration(statistics.median(exact)))
    show("  the slowest of those", duration(max(exact)))


GROUPS = {"start": bench_start, "index": bench_index, "memory": bench_memory, "shapes": bench_shapes,
          "report": bench_report, "plugins": bench_plugins, "programs": bench_programs,
          "filter": bench_filter, "prompt": bench_prompt, "keys": bench_keys,
          "bytes": bench_bytes, "perf": bench_perf, "state": bench_state, "cpus": bench_cpus, "export": bench_export,
          "spans": bench_spans, "causes": bench_causes, "stats": bench_stats, "ctf": bench_ctf, "text": bench_text,
          "perfetto": bench_perfetto,
          "follow-text": bench_follow_text, "follow-tracefs": bench_follow_tracefs,
          "diff": bench_diff, "plot": bench_plot, "commands": bench_commands, "views": bench_views}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the folder with corpus/ and tools/")
    parser.add_argument("--inputs", type=Path, help="where to keep the grown recordings; BUILD/bench by default")
    args = parser.parse_args()
    for group in set(args.groups) - set(GROUPS):
        parser.error(f"no group {group}; there are {', '.join(GROUPS)}")
    bench = Bench(args.build.resolve(), args.shared.resolve(), (args.inputs or args.build / "bench").resolve())
    print(f"{len(os.sched_getaffinity(0))} CPUs, load average {os.getloadavg()[0]:.1f}")
    show("Job", "trnav", "     Peer", "Ratio", "Target")
    for group in args.groups or GROUPS:
        GROUPS[group](bench)
    print("Events:", ", ".join(f"{name} {bench.events(name):,}" for name in ("small", *GROWN, "many-tasks")
                               if name == "small" or (bench.inputs / f"{name}.dat").exists()))


if __name__ == "__main__":
    main()
