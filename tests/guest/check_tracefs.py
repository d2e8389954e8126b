"""Follow a real tracefs with the static program, in an emulated guest, and judge what that left.

usage: check_tracefs.py RECORD_IN_GUEST TRNAV_STATIC OUT [OPTION...]

The options go to record-in-guest, as in `--kernel linux-image-6.12-amd64`.
"""
import json
import re
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

CPUS = 4
EVENT_LINE = re.compile(r"-(\d+) +\[(\d+)\].* \d+\.\d+: (\w+): +(.*)")


class GuestTest(unittest.TestCase):
    out: Path

    def text(self, name: str) -> str:
        return (self.out / name).read_text(errors="replace")

    def followed(self, name: str) -> list[dict[str, Any]]:
        self.assertEqual(self.text(f"{name}.status"), "0\n", self.text(f"{name}.err"))
        return [json.loads(line) for line in self.text(f"{name}.jsonl").splitlines()]

    def between_edges(self, name: str) -> Counter[tuple[str, ...]]:
        """Each buffer takes its own time, and an interrupt can come between the two, so neither time nor order counts."""
        events = [match.groups() for match in map(EVENT_LINE.search, self.text(name).splitlines()) if match]
        found: Counter[tuple[str, ...]] = Counter()
        for cpu in range(CPUS):
            own = [event for event in events if int(event[1]) == cpu]
            first, last = (place for place, event in enumerate(own) if event[3].startswith("sig=23 "))
            found.update(own[first:last])
        return found

    def test_nothing_timed_out(self) -> None:
        self.assertFalse((self.out / "timeouts").exists())
        self.assertEqual(self.text("browser.status"), "0\n")

    def test_exports_have_the_events_that_trace_cmd_recorded(self) -> None:
        theirs = self.between_edges("theirs.txt")
        self.assertGreater(theirs.total(), 1000)
        for name in ("following.txt", "stopped.txt"):
            ours = self.between_edges(name)
            self.assertEqual((ours - theirs, theirs - ours), (Counter(), Counter()), name)
            self.assertIn("function=hrtimer_wakeup", self.text(name))
        print(f"{theirs.total():,} events are the same", file=sys.stderr)

    def test_no_setting_has_changed(self) -> None:
        self.assertEqual(self.text("settings-before"), self.text("settings-after"))

    def test_losses_are_those_that_the_kernel_counted(self) -> None:
        records, statistics = self.followed("losses"), self.text("losses.stats")
        overruns = [int(count) for count in re.findall(r"^overrun: (\d+)", statistics, re.MULTILINE)]
        self.assertGreater(overruns[1], 1000)
        for cpu, overrun in enumerate(overruns):
            losses = [record["lost"] for record in records if "lost" in record and record["cpu"] == cpu]
            self.assertEqual(bool(losses), bool(overrun))
            # A page that is full has no room for the count.
            if None not in losses:
                self.assertEqual(sum(losses), overrun)
        self.assertEqual(sum("event" in record for record in records),
                         sum(map(int, re.findall(r"^read events: (\d+)", statistics, re.MULTILINE))))

    def test_later_probes_and_cpus_are_known(self) -> None:
        records = self.followed("probes")
        fields = {record["event"]: set(record["fields"]) - {"__probe_ip"} for record in records}
        self.assertEqual(fields, {"ftrace:print": {"ip", "buf"}, "kprobes:first": {"one"},
                                  "kprobes:second": {"two", "three"}})
        self.assertEqual([record["cpu"] for record in records if "new CPU" in record["text"]], [3])

    def test_trace_pipe_is_a_pipe(self) -> None:
        for name in ("pipe", "input"):
            self.assertIn("begin", self.followed(name)[-1]["text"])

    def test_refusals_drain_nothing(self) -> None:
        for name, advice in (("folder", "--follow"), ("pipe", "--follow"), ("raw", "folder itself"), ("user", "sudo")):
            self.assertIn(advice, self.text(f"refused-{name}.err"))
        self.assertIn("kept", self.text("kept.txt"))


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    tool, program, out, *options = sys.argv[1:]
    GuestTest.out = Path(out)
    shutil.rmtree(out, ignore_errors=True)
    # The last CPU stays offline until the script starts it. Probes are safe only with one thread of the emulator.
    subprocess.run([tool, "--cpus", str(CPUS), "--append", f"maxcpus={CPUS - 1}", "--one-thread", "--add", program,
                    *options, Path(__file__).with_name("follow_tracefs.sh"), out], check=True)
    unittest.main(argv=sys.argv[:1])


if __name__ == "__main__":
    main()
