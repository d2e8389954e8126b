"""Compares Perfetto traces with Perfetto's own trace processor: perfetto_oracle.py QUERY_TOOL UI_FOLDER TRACE...

Every event that the trace processor lists must be ours too, at the same time and with the same values, and each
event's count must be that of the counts.tsv beside the trace. docs/perfetto.md says which values trnav changes.
"""
import csv
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from program import Record, lines_of, run

EVENTS = ("select e.id, ts, cpu, e.name, tid, key, int_value, hex(string_value), value_type from ftrace_event e "
          "join thread using (utid) left join args using (arg_set_id) order by e.id")
SAMPLES = ("select ts, tid, hex(frame) from perf_sample join thread using (utid) "
           "left join (select c.id, f.name as frame from stack_profile_callsite c join stack_profile_frame f on f.id = frame_id) s "
           "on s.id = callsite_id")
OWN_EVENTS = "perfetto"
MASK = (1 << 64) - 1


def query(tool: list[str], trace: Path, sql: str) -> list[list[str]]:
    output = subprocess.run([*tool, trace, sql], check=True, capture_output=True, text=True).stdout
    return [row for row in (line.split("\t") for line in lines_of(output)) if row[0].isdigit()]


def text_of(digits: str) -> str:
    return bytes.fromhex(digits).decode(errors="replace")


def is_same(key: str, ours: Any, theirs: Any) -> bool:
    if key == "prev_comm" and theirs == "swapper":
        return ours.startswith(theirs)
    if isinstance(ours, str) and isinstance(theirs, str):
        return ours.rstrip("\n") == theirs.rstrip("\n") or "\ufffd" in theirs
    if isinstance(ours, str) or isinstance(theirs, str):
        # Only some of the functions that we name are named there.
        return key in ("function", "caller", "func")
    if key == "dev":
        return theirs in (ours, (ours >> 20 << 8) | (ours & 0xff) | (ours & 0xfff00) << 12)
    return ours & MASK == theirs & MASK or (0 < theirs < 1 << 24 and ours >> 32 > 0 and ours & 0xffffffff == theirs)


def differences(ours: Record, task: int, values: dict[str, Any]) -> list[str]:
    fields = dict(ours["fields"])
    fields |= {f"args[{at}]": value for at, value in enumerate(fields.get("args", []))}
    if "args" in fields:
        # It keeps only one argument under that name.
        fields["args"] = next((value for value in fields["args"] if value & MASK == values.get("args", 0) & MASK), -1)
    keys = [key for key, value in values.items() if key in fields and not is_same(key, fields[key], value)]
    keys += [f"no {key}" for key in values if key not in fields and key not in ("success", "args")]
    return keys + ["task"] * (ours["pid"] != task)


def compare(tool: list[str], trace: Path) -> bool:
    rows = [json.loads(line) for line in lines_of(run("report", "--format", "jsonl", trace.resolve()).stdout)]
    events = [row for row in rows if "event" in row]
    for row in events:
        row["system"], _, row["event"] = row["event"].rpartition(":")
    counts = Counter(row["event"] for row in events if row["system"] != OWN_EVENTS)
    with open(trace.with_name("counts.tsv")) as table:
        expected = {row["event"]: int(row["in_file"]) for row in csv.DictReader(table, delimiter="\t")
                    if row["file"] == trace.name and row["event"] != "TOTAL"}
    faults = Counter[str](f"count of {name}" for name in {*counts, *expected} if counts[name] != expected.get(name))
    stale = Counter[str]()
    by_place, theirs = defaultdict(list), dict[str, tuple[tuple[int, int, str], int, dict[str, Any]]]()
    for row in events:
        by_place[row["ts"], row["cpu"], row["event"]].append(row)
    for number, time, cpu, name, task, key, integer, digits, kind in query(tool, trace, EVENTS):
        values = theirs.setdefault(number, ((int(time), int(cpu), name), int(task), {}))[2]
        if kind in ("int", "uint", "pointer", "string"):
            values[key] = text_of(digits) if kind == "string" else int(integer)
    for place, task, values in theirs.values():
        for key in min((differences(row, task, values) for row in by_place[place]), key=len, default=["time"]):
            # It carries the running task across a loss, and does not follow a change of its name or priority.
            is_restored = place[2] in ("sched_switch", "sched_waking") and re.search("prev_(comm|prio|pid)|task", key)
            may_differ = is_restored and ("comm" in key or "prio" in key or len(events) < len(rows))
            (stale if may_differ else faults)[f"{place[2]}: {key}"] += 1
    tops = {(row["ts"], row["pid"]): row.get("stack", [None])[0] for row in events if row["event"] == "perf_sample"}
    samples = query(tool, trace, SAMPLES)
    for time, task, digits in samples:
        if (int(time), int(task)) not in tops or (
                digits and not text_of(digits).startswith("_Z") and text_of(digits) != tops[int(time), int(task)]):
            faults["sample"] += 1
    print("FAILED" if faults else "same  ", f"{trace.name}: {len(theirs)} of {counts.total()} events, {len(samples)} samples",
          *([dict(faults)] if faults else []), *([f"restored otherwise: {dict(stale)}"] if stale else []), flush=True)
    return not faults


if __name__ == "__main__":
    sys.exit(not all([compare(sys.argv[1:3], Path(path)) for path in sys.argv[3:]]))
