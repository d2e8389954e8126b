"""Compares `trnav report --plugins` with `trace-cmd report`, line for line. As a script it takes recordings."""
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from program import TRNAV

# A task's name and the flags are left out, as docs/report.md says that those differ.
OUR_LINE = re.compile(rb"^((?:\S+: )?) *.*?-(-?\d+ +\[\d+\]) \S{5}( *\d+(?:\.\d+)?: .*)$")
THEIR_LINE = re.compile(rb"^((?:\S+: )?) *.*?-(-?\d+ +\[\d+\])( *\d+(?:\.\d+)?: .*)$")
# docs/formats.md tells why libtraceevent is wrong about these, or what is escaped in them.
MISPRINTED = re.compile(rb": (timer_start|mm_page_\w+|writeback_single_inode\w*|bprint|print|demo_fields): ")
SYSCALL_EXIT = re.compile(rb"(: sys_exit: +NR )(-?\d+) = (-?\d+)$")


def comparable(output: bytes, form: re.Pattern[bytes]) -> list[bytes]:
    """Each event is one item, with all its lines."""
    events: list[bytes] = []
    for line in output.split(b"\n"):
        match = form.match(line)
        if match or not events or line.lstrip().startswith(b"CPU:") or b"EVENTS DROPPED]" in line:
            events.append(b" ".join(match.groups()) if match else line)
        elif line:
            events[-1] += b"\n" + line
    # libtraceevent loses the sign of a 32-bit long.
    return [SYSCALL_EXIT.sub(lambda found: b"%s%d = %d" % (found[1], int(found[2]) % 2**32, int(found[3]) % 2**32), event)
            for event in events]


def differences(path: Path, *flags: str, **variables: str) -> tuple[int, list[tuple[bytes, bytes]]]:
    """Returns how many events were compared, and the pairs that differ."""
    environment = os.environ | {"HOME": "/nonexistent", "TRACEEVENT_PLUGIN_DIR": "/nonexistent"} | variables
    ours, theirs = (subprocess.run([*command, *flags, "-i", path], env=environment, capture_output=True).stdout
                    for command in ((TRNAV, "report", "--plugins"), ("trace-cmd", "report")))
    our_events = comparable(ours, OUR_LINE)
    their_events = comparable(re.sub(rb"\A(version = \d+\n|CPU \d+ is empty\n)+", b"", theirs), THEIR_LINE)
    if len(our_events) != len(their_events):
        return 0, [(b"%d events" % len(our_events), b"%d events" % len(their_events))]
    return len(our_events), [(a, b) for a, b in zip(our_events, their_events)
                             if a != b and not MISPRINTED.search(a) and b"[FAILED TO PARSE]" not in b]


def main() -> int:
    failures = 0
    for name in sys.argv[1:]:
        count, differing = differences(Path(name))
        kinds = Counter(tuple(re.findall(rb": (\w+): ", ours)[:1]) for ours, _ in differing)
        print(f"{'DIFFERS' if differing else 'same':8}{name}: {count:,} events")
        for kind, times in kinds.items():
            ours, theirs = next(pair for pair in differing if tuple(re.findall(rb": (\w+): ", pair[0])[:1]) == kind)
            print(f"  {times:,} like\n    {ours[:300]!r}\n    {theirs[:300]!r}")
        failures += bool(differing)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
