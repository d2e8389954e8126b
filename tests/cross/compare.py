"""compare.py NATIVE FOREIGN FOLDER... holds two builds of trnav against each other on every recording in the folders.

Each command must end with the same status and messages, and print or export the same bytes. All get -N, as
a static program has no plugins.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

COMMANDS = (
    ("report", "--count"),
    ("report", "-t"),
    ("report", "--format", "jsonl", "--all"),
    ("report", "-F", 'TEXT =~ "[a-f]{3}" && PID > 1 || CPU == 1', "--format", "csv"),
    ("report", "--brief"),
    ("dump", "--all"),
    ("check",),
    ("stats", "--by", "comm", "--of", "PID"),
    ("calls",),
    ("diagnose",),
    ("plot", "wakeup", "--format", "csv"),
    *(("spans", kind, "--format", "jsonl") for kind in ("wakeup", "syscall", "irq", "function")),
    ("state", "--every", "5000"),
    *(("export", "--format", name, "-o", "made") for name in ("dat", "perf", "perfetto", "ctf", "ftrace", "folded")),
)
# A perf export stores when its input was last written. For a compressed input, that is when it was unpacked.
PERF_DATE = re.compile(rb"(?s)\x05\0\0\0\x18\0{7}.{24}")


def content(path: Path) -> bytes:
    """Of a CTF trace, which has a random id and its writer's byte order, that is what babeltrace2 reads in it."""
    if path.is_dir():
        return subprocess.check_output(["babeltrace2", path], stderr=subprocess.DEVNULL)
    return PERF_DATE.sub(b"", path.read_bytes())


def outcome(program: Path, command: tuple[str, ...], recording: Path) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([program, *command, "-N", recording], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        made = [content(path) for path in Path(folder).iterdir()]
    return {"status": done.returncode, "output": done.stdout, "messages": done.stderr, "files": made}


def compare(native: Path, foreign: Path, recording: Path) -> list[bool]:
    """A verdict for each command; none for a file that is no recording."""
    if outcome(native, COMMANDS[0], recording)["status"] == 1:
        return []
    verdicts = []
    for command in COMMANDS:
        expected, got = outcome(native, command, recording), outcome(foreign, command, recording)
        if differing := [part for part in expected if expected[part] != got[part]]:
            print(f"{' and '.join(differing)} differ: {foreign} {' '.join(command)} {recording}", flush=True)
        verdicts.append(not differing)
    return verdicts


def main(native: Path, foreign: Path, *folders: Path) -> int:
    recordings = sorted(path for folder in folders for path in folder.iterdir())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compared = list(filter(None, pool.map(lambda path: compare(native, foreign, path), recordings)))
    verdicts = [verdict for each in compared for verdict in each]
    print(f"{foreign}, on {len(compared)} recordings:\n{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*(Path(word).resolve() for word in sys.argv[1:])))
