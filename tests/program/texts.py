"""The text that trace-cmd or perf prints of a recording has that recording's counts of events and its wakeup spans.

As a program, this tries every recording that it is given: texts.py PATH...
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

from program import Record, Word, lines_of, run

# Each prints nanoseconds, so that the spans must be exactly those of the recording.
TRACE_CMD_PRINTERS = [("trace-cmd", "report", "-t", *flags) for flags in ((), ("-N",), ("-l",), ("-R",))]
PERF_PRINTERS = [("perf", "script", "--ns", "--show-lost-events", "--no-itrace")]


def records(*words: Word) -> list[Record]:
    return [json.loads(line) for line in lines_of(run(*words, "--format", "jsonl").stdout)]


class Answers(NamedTuple):
    counts: Counter
    spans: Counter
    damage: int


def answers_of(path: Path) -> Answers:
    counts: Counter = Counter()
    for group in records("stats", "--by", "event", path):
        # Only perf's text tells an event's system. perf also adds modifiers to some names, and has two for cycles.
        name = re.sub(r":[ukhpPGH]+$", "", group["event"]).split(":")[-1]
        counts["cycles" if name == "cpu-cycles" else name] += group["count"]
    spans = Counter((span["begin"], span["end"], span["pid"]) for span in records("spans", "wakeup", path))
    return Answers(counts, spans, sum(file["damage"] for file in records("check", path)))


def differences(ours: Answers, expected: Answers) -> Iterator[str]:
    if ours.damage > expected.damage:
        yield "it is damaged"
    for name, found, wanted in (("events", ours.counts, expected.counts), ("spans", ours.spans, expected.spans)):
        for word, surplus in (("extra", found - wanted), ("missing", wanted - found)):
            if surplus:
                yield f"{sum(surplus.values())} {word} {name}, such as {next(iter(surplus))}"


def try_recording(path: Path) -> list[str]:
    """Returns a line for each text: "same", "SKIPPED" if the peer cannot print it, or "DIFFERENT"."""
    with tempfile.TemporaryDirectory() as folder:
        plain, text = path, Path(folder) / "text"
        if path.suffix == ".zst":
            plain = Path(folder) / path.stem
            subprocess.run(("zstd", "-qd", path, "-o", plain), check=True)
        expected, results = answers_of(plain), []
        for printer in TRACE_CMD_PRINTERS if plain.suffix == ".dat" else PERF_PRINTERS:
            with open(text, "wb") as output:
                done = subprocess.run((*printer, "-i", plain), stdout=output, stderr=subprocess.DEVNULL)
            title = f"{path}: {' '.join(printer)}"
            if done.returncode or not expected.counts:
                results.append(f"SKIPPED {title}")
                continue
            found = "; ".join(differences(answers_of(text), expected))
            results.append(f"DIFFERENT {title}: {found}" if found else f"same {title}")
        return results


def main() -> int:
    verdicts: Counter = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for results in pool.map(try_recording, (Path(path).resolve() for path in sys.argv[1:])):
            for result in results:
                verdicts[result.split()[0]] += 1
                if not result.startswith("same"):
                    print(result, flush=True)
    print(", ".join(f"{count} {verdict.lower()}" for verdict, count in sorted(verdicts.items())))
    return 1 if verdicts["DIFFERENT"] else 0


if __name__ == "__main__":
    sys.exit(main())
