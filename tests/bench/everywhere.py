"""Every subcommand and every view on every kind of input, to show what is out of line. Each is run once."""
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Optional

from harness import Bench, Word
from session import Session

INPUTS = ("tiny", "small", "huge", "wide", "all-events", "function", "graph", "stacks", "many-tasks", "perf-small",
          "perf-ctf", "lttng-large", "perfetto", "text-small", "text-graph")
VIEWS = {"timeline": "5", "state": "6", "tasks": "7", "latency": "8", "why": "w", "plot": "8V", "stats": "9", "calls": "0",
         "diagnose": "D"}
MOST_EVENTS_WRITTEN = 50_000_000  # a file of more would time the disk


def show_row(name: str, cells: list[str]) -> None:
    print(f"{name:12}" + "".join(f"{cell:>9}" for cell in cells), flush=True)


def milliseconds(seconds: Optional[float]) -> str:
    return "-" if seconds is None else f"{seconds * 1000:,.0f}"


def seconds_for(*words: Word) -> Optional[float]:
    """None if the recording does not lend itself to that."""
    start = time.perf_counter()
    status = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
    if status < 0:
        raise subprocess.CalledProcessError(status, words)
    return time.perf_counter() - start if status in (0, 3) else None


def commands_for(bench: Bench, name: str, out: Path) -> dict[str, Optional[tuple[Word, ...]]]:
    found = subprocess.run([bench.trnav, "spans", "wakeup", "--top", "1", "--format", "jsonl", bench.recording(name)],
                           capture_output=True).stdout
    worst = json.loads(found) if found else None
    is_written = bench.events(name) <= MOST_EVENTS_WRITTEN
    return {"check": ("check",), "report": ("report",), "jsonl": ("report", "--format", "jsonl"),
            "filter": ("report", "-F", 'TEXT =~ "x[yz]q"'), "stats": ("stats", "--by", "task,event"),
            "calls": ("calls",), "wakeup": ("spans", "wakeup"), "syscall": ("spans", "syscall"),
            "function": ("spans", "function"), "state": ("state", "--at", "+0.001"), "tasks": ("tasks",),
            "plot": ("plot",), "diagnose": ("diagnose",), "diff": ("diff", bench.recording(name)),
            "why": worst and ("why", "--task", str(worst["pid"]), "--at", f"{worst['end'] // 10**9}.{worst['end'] % 10**9:09}"),
            **{form: ("export", "--format", form, "-o", out) if is_written else None
               for form in ("dat", "perf", "ctf", "perfetto", "ftrace")}}


def bench_commands(bench: Bench) -> None:
    for name in INPUTS:
        recording, cells = bench.recording(name), []
        with tempfile.TemporaryDirectory(dir=bench.inputs) as folder:
            commands = commands_for(bench, name, Path(folder, "made/out"))
            if name == INPUTS[0]:
                show_row("ms", list(commands))
            for words in commands.values():
                Path(folder, "made").mkdir()
                cells.append(milliseconds(words and seconds_for(bench.trnav, *words, recording)))
                shutil.rmtree(Path(folder, "made"))
        show_row(name, cells)


def until_idle(session: Session, since: float) -> float:
    """Up to the last frame before the program stops working."""
    def ticks() -> list[str]:
        return Path(f"/proc/{session.process.pid}/stat").read_text().split()[13:15]

    before = None
    while before != ticks():
        before = ticks()
        session.settle()
    return max(session.last_output - since, 0)


def bench_views(bench: Bench) -> None:
    show_row("ms", ["ready", *VIEWS])
    for name in INPUTS:
        with bench.browse(name) as session:
            cells = [until_idle(session, session.started)]
            cells += [[until_idle(session, session.press(key)) for key in keys][-1] for keys in VIEWS.values()]
        show_row(name, [milliseconds(cell) for cell in cells])
