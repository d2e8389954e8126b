"""Gives exports to Perfetto's own trace processor: perfetto_export_oracle.py QUERY_TOOL UI_FOLDER RECORDING...

It must load each with no error, and its tables must have our state and spans. trnav must read the same spans back.
Recordings with no switches are skipped.
"""
import bisect
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from parts import KINDS, records
from program import Record, lines_of, run

QUERIES = {
    "errors": "select name, value from stats where value > 0 and severity = 'error'",
    "sched": "select cpu, ts, dur, tid from sched join thread using (utid) order by ts, dur = -1, dur",
    "states": "select tid, ts, ts + dur, state from thread_state join thread using (utid)",
    "slices": "select ts, ts + dur, hex(name) from slice",
    "early": "select tid, ts from spurious_sched_wakeup join thread using (utid) order by ts",
}
# It counts each marker in plain text as a failure, in its own recorder's traces too.
EXPECTED_ERRORS = ("systrace_parse_failure",)
SPAN_KEYS = ("begin", "end", "pid", "cpu", "mode", "state", "prio")


def tables_of(tool: list[str], trace: Path) -> dict[str, list[list[str]]]:
    """One load answers all the queries, and a line of dashes parts their answers."""
    queries = [text for sql in QUERIES.values() for text in (sql, "select '--' as '-'")]
    output = subprocess.run([*tool, trace, *queries], check=True, capture_output=True, text=True).stdout
    return {name: [line.split("\t") for line in lines_of(answer)[1:]] for name, answer in zip(QUERIES, output.split("-\n--\n"))}


def running_tasks(recording: Path, sched: list[list[str]]) -> Iterator[tuple[str, bool]]:
    turns = defaultdict[int, list[tuple[int, int]]](list)
    for cpu, time, _, task in sched:
        turns[int(cpu)].append((int(time), int(task)))
    every = max(len(sched) // 20, 50)
    for line in lines_of(run("state", "--every", str(every), "--format", "jsonl", recording).stdout):
        state = json.loads(line)
        for cpu in state["cpus"]:
            own = turns[cpu["cpu"]]
            at = bisect.bisect_left(own, (state["ts"], -1))
            if cpu["pid"] is not None and at:
                yield "running", cpu["pid"] in (task for _, task in own[at - 1:bisect.bisect_left(own, (state["ts"] + 1, -1))])


def is_drawn(kind: str, span: Record) -> bool:
    """Perfetto has no slices for timers, nor for a program's own calls. It ends a write at a marker, and a return from a signal at once.

    It also skips the calls that are private to 32-bit Arm.
    """
    if kind == "syscall" and span["name"] in ("write", "rt_sigreturn", "sigreturn", "set_tls"):
        return False
    return kind in ("syscall", "work", "function", "marker", "irq") and span.get("mode") != "timer"


def drawn_spans(spans: dict[str, list[Record]], tables: dict[str, list[list[str]]]) -> Iterator[tuple[str, bool]]:
    slices, begins, ends = defaultdict[tuple[int, int], str](str), defaultdict[tuple[int, int], str](str), set()
    for begin, end, name in tables["slices"]:
        slices[int(begin), int(end)] += " " + bytes.fromhex(name).decode(errors="replace")
    for task, begin, end, state in tables["states"]:
        begins[int(task), int(begin)] += state
        if state in ("R", "R+"):
            ends.add((int(task), int(end)))
    slept = {(int(task), int(end)): int(begin) for task, begin, end, state in tables["states"] if state in ("S", "D", "I")}
    ran = {(int(task), int(end)): int(begin) for task, begin, end, state in tables["states"] if state == "Running"}
    early = defaultdict[int, list[int]](list)
    for task, time in tables["early"]:
        early[int(task)].append(int(time))

    def was_woken_early(span: Record) -> bool:
        """Perfetto ignores a waking that comes before its task has left the CPU."""
        left = slept.get((span["pid"], span["end"]), -1)
        return any(ran.get((span["pid"], left), left) <= time <= left for time in early[span["pid"]])

    for kind, found in spans.items():
        for span in found:
            if is_drawn(kind, span):
                names = slices.get((span["begin"], span["end"]))
                yield kind, names is not None
                if names and kind in ("work", "function", "marker") and not span["name"].startswith("0x"):
                    yield f"name of {kind}", span["name"] in names
            elif kind == "runqueue" and span["duration"]:
                # It counts a wait from the waking, so only the ends are the same.
                yield kind, (span["pid"], span["end"]) in ends or was_woken_early(span)
            elif kind == "sleep":
                state = begins.get((span["pid"], span["begin"]), "")
                yield kind, "D" in state if span["state"] == "uninterruptible" else bool(set(state) & set("SITtP"))


def read_back(spans: dict[str, list[Record]], export: Path) -> Iterator[str]:
    for kind, found in spans.items():
        ours, theirs = (Counter(tuple(span.get(key) for key in SPAN_KEYS) for span in some)
                        for some in (records("spans", kind, export), found))
        if ours != theirs:
            yield f"{kind} read back: {(theirs - ours).total()} fewer, {(ours - theirs).total()} more"


def compare(tool: list[str], recording: Path) -> bool:
    if run("check", recording).returncode == 1 or not records("stats", "-F", "sched_switch", recording):
        return True
    spans = {kind: records("spans", kind, recording) for kind in KINDS}
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder) / "export.pftrace"
        done = run("export", "--format", "perfetto", "-o", export, recording)
        if done.returncode not in (0, 3):
            print("FAILED", done.stderr, flush=True)
            return False
        tables = tables_of(tool, export)
        faults = list(read_back(spans, export))
    errors = [error for error in tables["errors"] if error[0] not in EXPECTED_ERRORS]
    # The packets that are copied from a Perfetto trace bring their own errors along.
    copied = tables_of(tool, recording)["errors"] if errors and recording.suffix == ".pftrace" else []
    faults += [" ".join(error) for error in errors if error not in copied]
    # Perfetto does not read a wakeup tracer's own events, with which such a wait begins.
    if records("stats", "-F", "context_switch", recording):
        del spans["runqueue"]
    results = Counter([*running_tasks(recording, tables["sched"]), *drawn_spans(spans, tables)])
    faults += [f"{what}: {count} of {count + results[what, True]} differ" for (what, agrees), count in results.items() if not agrees]
    print("FAILED" if faults else "same  ", f"{recording.name}: {results.total()} answers", *faults, sep="; " if faults else " ", flush=True)
    return not faults


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        sys.exit(not all(list(pool.map(lambda path: compare(sys.argv[1:3], Path(path).resolve()), sys.argv[3:]))))
