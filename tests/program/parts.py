"""The rule of coverage: any answer from a part of a recording equals that from the whole, or is unknown.

A part is a random time range, set of CPUs or filter, exported to some format; or the file cut short.
As a program, this tries every recording that it is given: parts.py [--parts N] [--seed N] PATH...
"""
import argparse
import bisect
import json
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Optional

from program import Record, Word, lines_of, run

KINDS = ("wakeup", "syscall", "irq", "work", "block", "function", "marker", "runqueue", "sleep", "lock", "kvm")
FORMATS = ("dat", "perfetto", "ctf", "ftrace")
MICROSECOND = 1000
LEAST_KEPT = 0.95
MOST_EVENTS = 60000  # of a part's range, so that a large recording takes no longer than a small one


def records(*words: Word) -> list[Record]:
    done = run(*words, "--format", "jsonl")
    if done.returncode not in (0, 2, 3):
        raise AssertionError(f"trnav {' '.join(map(str, words))}: status {done.returncode}: {done.stderr}")
    return [json.loads(line) for line in lines_of(done.stdout)]


def is_perf_data(path: Path) -> bool:
    main = path / "data" if path.is_dir() else path
    if not main.is_file():
        return False
    with main.open("rb") as file:
        return file.read(8) in (b"PERFILE2", b"2ELIFREP")


class Part(NamedTuple):
    format: str  # or "short"
    since: int
    until: int
    cpus: list[int]
    filter: list[str]
    lacks_types: bool  # which are then as if they had not been recorded


class Whole:
    def __init__(self, path: Path) -> None:
        self.path = path
        groups = records("stats", "--by", "event,cpu,pid", path)
        self.events = sum(group["count"] for group in groups)
        self.types = sorted({group["event"] for group in groups})
        self.cpus = sorted({group["cpu"] for group in groups if group["cpu"] is not None})
        self.tasks = sorted({group["pid"] for group in groups if group["pid"]}) or [1]
        first = run("state", "--every", str(max(self.events // 40, 1)), "--format", "jsonl", path)
        self.times = [json.loads(line)["ts"] for line in lines_of(first.stdout)]
        self.formats = FORMATS + (("perf", "perf") if is_perf_data(path) else ())
        self.is_in_ticks = bool(self.times) and "." not in run("state", "--at", "+0", path).stdout.split("\n")[0]
        self.kinds = [kind for kind in KINDS if records("spans", kind, "--top", "1", path)]

    def time(self, value: int) -> str:
        return str(value) if self.is_in_ticks else f"{value}ns"

    def random_part(self, chance: random.Random) -> Part:
        steps = min(len(self.times), max(1, len(self.times) * MOST_EVENTS // self.events))
        first = chance.randrange(len(self.times))
        near = self.times[first:first + steps + 1]
        since, until = sorted(chance.randint(near[0], near[-1]) for _ in range(2))
        if self.events <= MOST_EVENTS and chance.random() < 0.3:
            since, until = self.times[0], self.times[-1]
        cpus = chance.sample(self.cpus, min(len(self.cpus), chance.choice([0, 0, 1, 1, 2])))
        task, some = chance.choice(self.tasks), chance.sample(self.types, max(1, len(self.types) // 2))
        # Without these, the events that stand in for them give other spans by design.
        outranking = [name for name in self.types if name.split(":")[-1] in ("sched_wakeup", "sys_enter", "sys_exit")
                      or (name == "sched:sched_switch" and "perf" in self.formats)]
        middle = chance.randint(since, until)
        words, lacks_types = chance.choice([
            ([], False), ([], False), ([], False),
            (["-F", f"TASK == {task}"], False),
            (["-F", f"PID == {task}"], False),
            (["-v", "-F", f"PID == {task}"], False),
            (["-F", f"TIME % {chance.choice([2, 7, 50])} != 0"], False),
            (["-F", f"TIME < {self.time(middle)} || TIME > {self.time((middle + until) // 2)}"], False),
            (["-F", ",".join(some + outranking)], True),
        ])
        return Part(chance.choice([*self.formats, *self.formats, "short"]), since, until, cpus, words, lacks_types)


class Comparison:
    def __init__(self, whole: Whole, part: Part, path: Path) -> None:
        self.whole, self.part, self.path = whole, part, path
        self.slack = MICROSECOND if part.format == "ftrace" and not whole.is_in_ticks else 0
        self.range = ["--since", whole.time(part.since), "--until", whole.time(part.until)]
        self.counts = Counter()

    def make(self, chance: random.Random) -> bool:
        """False if there is no such part, as when the format cannot hold the recording."""
        part = self.part
        if part.format != "short":
            cpus = ["--cpu", ",".join(map(str, part.cpus))] if part.cpus else []
            names = ["--names", "lttng"] if part.format == "ctf" and chance.random() < 0.4 else []
            done = run("export", "--format", part.format, *names, *self.range, *cpus, *part.filter, "-o", self.path,
                       self.whole.path)
            assert done.returncode in (0, 1, 2, 3), done.stderr
            return self.path.exists()
        is_folder = self.whole.path.is_dir()
        (shutil.copytree if is_folder else shutil.copyfile)(self.whole.path, self.path)
        files = sorted(path for path in self.path.rglob("*") if path.is_file() and path.name != "metadata")
        victim = chance.choice(files) if is_folder else self.path
        victim.chmod(0o600)
        os.truncate(victim, int(victim.stat().st_size * chance.uniform(0.6, 1)))
        if run("check", self.path).returncode not in (0, 3):
            return False
        types = {group["event"] for group in records("stats", self.path)}
        self.part = part._replace(lacks_types=len(types) < len(self.whole.types))
        # A perf.data has its formats at its end, and without them other events stand in for the tracepoints.
        return types <= set(self.whole.types)

    def is_near(self, ours: Optional[int], theirs: Optional[int], roundings: int = 1) -> bool:
        return ours is None or (theirs is not None and abs(ours - theirs) <= self.slack * roundings)

    def is_same_name(self, ours: Optional[str], theirs: Optional[str]) -> bool:
        """A format may lack symbols and the architecture, and then gives numbers."""
        return ours == theirs or not ours or any(
            re.fullmatch(r"(0x|syscall_)?-?[0-9a-f]+|<\.\.\.>", name) for name in (ours, theirs or ""))

    def has_same_name(self, kind: str, ours: Record, theirs: Record) -> bool:
        if kind == "lock":
            return all(map(self.is_same_name, ours["name"].split(), theirs["name"].split()))
        # A sleep whose system call is not known is named after its state.
        if kind == "sleep" and ours["name"] in (ours["prev_state"], ours["state"]):
            return True
        return "mode" not in ours and ours["name"] == ours["comm"] or self.is_same_name(ours["name"], theirs["name"])

    def is_same_span(self, kind: str, ours: Record, theirs: Record) -> bool:
        # The time of callees that are left out stays in their caller's.
        parts = () if self.slack else ("blocked", "self")
        return self.is_near(ours["begin"], theirs["begin"]) and self.is_near(ours["end"], theirs["end"]) and \
            all(ours.get(key) == theirs.get(key) for key in ("pid", "cpu", "mode", "state")) and \
            (None in (ours["prio"], theirs["prio"]) or ours["prio"] == theirs["prio"]) and \
            all(self.is_near(ours.get(key), theirs.get(key)) for key in parts) and \
            self.has_same_name(kind, ours, theirs)

    def spans(self, kind: str) -> Iterator[str]:
        # A range selects a span by its events, and perf's switch records are among those only with --all.
        side_band = ["--all"] if self.part.format == "perf" else []
        theirs = sorted(records("spans", kind, *side_band, *self.range, self.whole.path), key=lambda span: span["end"])
        ends = [span["end"] for span in theirs]
        found = set()
        for span in records("spans", kind, *(self.range if self.part.format == "short" else []), self.path):
            near = range(bisect.bisect_left(ends, span["end"] - self.slack),
                         bisect.bisect_right(ends, span["end"] + self.slack))
            same = [index for index in near if self.is_same_span(kind, span, theirs[index])]
            found.update(same)
            self.counts["spans"] += 1
            if not same:
                yield f"the whole has no {kind} span {span}, but {[theirs[index] for index in near]}"
        if kind == "wakeup" and self.part.format != "short" and not self.part.filter:
            yield from self.keeps_wakeups(theirs, found)

    def keeps_wakeups(self, theirs: list[Record], found: set[int]) -> Iterator[str]:
        events = records("report", *self.range, "-F", "sched_wak*", self.whole.path)
        woken_here = {event["ts"] for event in events if "ts" in event and event["cpu"] in (self.part.cpus or self.whole.cpus)}
        within = [index for index, span in enumerate(theirs)
                  if span["begin"] in woken_here and span["end"] <= self.part.until and
                  span["cpu"] in (self.part.cpus or self.whole.cpus)]
        kept = sum(index in found for index in within)
        self.counts.update(within=len(within), kept=kept)
        # A text's rounding may cost one at each end of a gap.
        if kept < LEAST_KEPT * len(within) - 2:
            yield f"it keeps {kept} of {len(within)} wakeup spans"

    def differences(self, ours: Record, theirs: Record, times: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
        wrong = [key for key in times if not self.is_near(ours[key], theirs[key])] + \
            [key for key in others if ours[key] not in (None, "unknown", theirs[key])]
        # An export is told of the doubt that later events cast, but a file that is cut short cannot be.
        is_doubted = self.part.format == "short" and theirs.get("state", theirs.get("pid")) in (None, "unknown")
        return [] if is_doubted else wrong

    def has_all_of(self, ours: list[Record], theirs: list[Record]) -> bool:
        return all(any(one.get("mode") == other.get("mode") and one.get("pid") == other.get("pid") and
                       self.is_near(one["since"], other["since"]) for other in theirs) for one in ours)

    def state(self, time: int, chance: random.Random) -> Iterator[str]:
        at = ["--at", self.whole.time(time)]
        ours, theirs = records("state", *at, self.path), records("state", *at, self.whole.path)
        if not ours or not theirs:
            return
        their_tasks = {task["pid"]: task for task in theirs[0]["tasks"]}
        for cpu, other in zip(ours[0]["cpus"], theirs[0]["cpus"]):
            if self.differences(cpu, other, ("since",), ("pid", "idle_state", "khz")) or \
                    not self.has_all_of(cpu["waiting"], other["waiting"]):
                yield f"at {time}, {cpu} is not {other}"
        known = [task for task in ours[0]["tasks"] if task["state"] not in ("unknown", "dead")]
        for task in ours[0]["tasks"]:
            other = their_tasks.get(task["pid"])
            self.counts["states"] += task["state"] != "unknown"
            if task in known if not other else (
                    self.differences(task, other, ("since",), ("state", "cpu", "prio") if task in known else ("state",))
                    or not self.has_all_of(task["modes"], other["modes"])
                    or not self.has_all_of(task["calls"], other["calls"])):
                yield f"at {time}, {task} is not {other}"
        waiting = [task for task in known if task["state"] == "runnable"]
        for tasks in (waiting, known):
            if tasks:
                yield from self.why(at, chance.choice(tasks)["pid"])

    def why(self, at: list[str], task: int) -> Iterator[str]:
        answers = [records("why", "--task", str(task), *at, path) for path in (self.path, self.whole.path)]
        if not all(answers):
            return
        ours, theirs = answers[0][0], answers[1][0]
        wrong = self.differences(ours, theirs, ("left", "woken", "ran", "duration"), ("state", "left_as"))
        if ours["waker"] and not self.part.lacks_types:
            wrong += self.differences(ours["waker"], theirs["waker"], ("ts",), ("cpu", "pid")) \
                if theirs["waker"] else ["waker"]
            names = [(answer["waker"] or {}).get("comm") for answer in (ours, theirs)]
            # perf takes a worker's name from /proc, where it is followed by what the worker last did.
            if not self.is_same_name(*(name and re.sub(r"^(kworker/[^-+]*).*", r"\1", name) for name in names)):
                wrong.append("the waker's name")
        if ours["duration"] is not None and not self.part.lacks_types:
            totals = [defaultdict(int), defaultdict(int)]
            for total, answer in zip(totals, (ours, theirs)):
                for part in answer["parts"]:
                    total[part["pid"], part["cpu"]] += part["duration"]
            wrong += [f"holder {key}" for key in totals[0] if not self.is_near(totals[0][key], totals[1][key], 100)]
        if not self.part.lacks_types:
            wrong += self.wrong_causes(ours, theirs)
        self.counts["explanations"] += ours["duration"] is not None
        if wrong:
            yield f"why {at}: in {wrong}, {ours} is not {theirs}"

    def wrong_causes(self, ours: Record, theirs: Record) -> Iterator[str]:
        """A part may know less, and so stop at a sleep, but may not name another cause or culprit."""
        # No event tells of throttling, and the signs of it may be among those that are left out.
        lacks_signs = ours["ran"] is None or self.part.filter or self.part.cpus or any(cause["probable"] for cause in ours["causes"])
        untold = ("unknown", "rt-throttling", "deadline-throttling", "cfs-throttling") if lacks_signs else ("unknown",)
        for piece in ours["path"]:
            middle = (piece["begin"] + piece["end"]) // 2
            other = next((other for other in theirs["path"] if other["begin"] <= middle < other["end"]), None)
            if other and piece["cause"] not in ("unknown", "sleep") and other["cause"] not in untold and \
                    piece["end"] - piece["begin"] > 4 * self.slack and \
                    any(piece[key] != other[key] for key in ("cause", "pid", "by_pid")):
                yield f"cause at {middle}: {piece['cause']} {piece['pid']} for {other['cause']} {other['pid']}"

    def quiet_time(self, chance: random.Random) -> int:
        """One that no event is near, as rounding may move those to its other side."""
        time = chance.randint(self.part.since, self.part.until)
        while self.slack and run("report", "--count", "--since", self.whole.time(time - self.slack), "--until",
                                 self.whole.time(time + self.slack), self.whole.path).stdout.strip() != "0":
            time += 2 * self.slack
        return time

    def faults(self, chance: random.Random) -> Iterator[str]:
        for kind in self.whole.kinds:
            yield from self.spans(kind)
        for _ in range(2):
            yield from self.state(self.quiet_time(chance), chance)


def try_parts(path: Path, seed: Any, count: int) -> tuple[list[str], Counter]:
    """Returns the first fault of each part that has any, and how many answers were compared."""
    faults, counts = [], Counter()
    # The comparison with the peers is what finds a recording that should open and does not.
    if run("check", path).returncode == 1:
        return faults, counts
    whole = Whole(path)
    for number in range(count if whole.times else 0):
        chance = random.Random(f"{path.name} {seed} {number}")
        with tempfile.TemporaryDirectory() as folder:
            comparison = Comparison(whole, whole.random_part(chance), Path(folder) / "part")
            fault = next(comparison.faults(chance), None) if comparison.make(chance) else None
        counts += comparison.counts
        if fault:
            faults.append(f"{path}, part {number}, {comparison.part}: {fault}")
    return faults, counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("paths", nargs="+", type=Path)
    arguments = parser.parse_args()
    total, fault_count = Counter(), 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for faults, counts in pool.map(lambda path: try_parts(path.resolve(), arguments.seed, arguments.parts),
                                       arguments.paths):
            total += counts
            fault_count += len(faults)
            print(*faults, sep="\n", end="\n" if faults else "", flush=True)
    print(f"Parts of {len(arguments.paths)} recordings: {fault_count} differ from the whole, in {total['spans']} spans, "
          f"{total['states']} states and {total['explanations']} explanations; "
          f"{total['kept']} of {total['within']} wakeup spans are kept")
    return 1 if fault_count or not total["spans"] else 0


if __name__ == "__main__":
    sys.exit(main())
