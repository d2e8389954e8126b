"""The flags that trnav report has from trace-cmd, against that program."""
import re
import struct
import subprocess
from pathlib import Path

from program import DATA, ProgramTest, lines_of, run
from test_report import CYCLIC, comparable, peer

PLAIN = "instances-v6.dat"  # It is not compressed.
PERF = "perf-group-read.data"
TEXT = "printk.kernel.txt"


class Listings(ProgramTest):
    def assert_agrees(self, *words: str) -> None:
        with self.subTest(words=words):
            self.assert_same(self.lines("report", *words), peer(*words))

    def test_headers(self) -> None:
        self.assert_agrees("--stat", PLAIN)
        self.assert_agrees("--uname", "-i", CYCLIC, "-i", "kvm.dat")
        self.assert_agrees("--stat", "--uname", PLAIN)
        self.assert_agrees("-e", "s390x-lost.dat")
        self.assert_agrees("-f", "printk.dat")
        self.assert_agrees("-P", "printk.dat")

    def test_statistics_give_the_offsets_in_a_compressed_file(self) -> None:
        ours, theirs = self.lines("report", "--stat", "empty-cpus.dat"), peer("--stat", "empty-cpus.dat")
        self.assertEqual(ours[:-6], theirs[:-6])
        offset = int(ours[-6].split("=")[1], 16)
        self.assertEqual((DATA / "empty-cpus.dat").read_bytes()[offset + 12:offset + 16], b"\x28\xb5\x2f\xfd")

    def test_cpus(self) -> None:
        self.assert_agrees("--cpus", "-i", "empty-cpus.dat", "-i", "kvm.dat")
        self.assert_agrees("--first-event", "--last-event", "s390x-lost.dat")
        self.assert_agrees("--first-event", "clock-counter.dat")
        self.assert_agrees("--last-event", "-t", CYCLIC)

    def test_cpus_of_instances_and_of_other_formats(self) -> None:
        for path in ("instances-no-top.dat", PERF, TEXT):
            times: dict[int, list[int]] = {}
            for record in self.records("report", "--fields", "cpu,ts", path):
                times.setdefault(record["cpu"], []).append(record["ts"])
            listed = self.lines("report", "-t", "--first-event", "--last-event", path)[1:]
            self.assert_same([[int(number.replace(".", "")) for number in re.findall(r"[\d.]+", line)] for line in listed],
                             [[cpu, min(times[cpu]), max(times[cpu])] for cpu in sorted(times)])

    def test_formats(self) -> None:
        self.assert_agrees("--event", "SCHED:sw", PLAIN)
        self.assert_agrees("--event", r"irq\|hrtimer_s", PLAIN)
        ours, theirs = self.lines("report", "--events", PLAIN), peer("--events", PLAIN)
        self.assert_same(ours[-len(theirs):], theirs)
        self.assertIn("name: bprint", ours)
        self.assertIn("name: sched_switch", self.lines("report", "--event", "sched_switch", CYCLIC))
        self.assert_fails(2, "--event: ", "report", "--event", "[", PLAIN)

    def test_checking_formats(self) -> None:
        self.assertEqual(self.lines("report", "--check-events", PLAIN), peer("--check-events", PLAIN))
        whole = (DATA / PLAIN).read_bytes()
        broken = self.recording(whole.replace(b"ID: 319\n", b"XX: 319\n").replace(b"REC->irq, __get", b"REC->i +, __get"))
        self.assertEqual([line.split(": ")[0] for line in self.lines("report", "--check-events", broken, status=3)],
                         ["sched:sched_switch", "irq:irq_handler_entry"])
        with self.assertRaises(subprocess.CalledProcessError):
            peer("--check-events", str(broken))

    def test_filters(self) -> None:
        words = ("-T", "-F", "sched_switch: prev_pid == 1 && next_pid == 2 || prev_prio > 3", "-F", "sched_wak.*: prio == 1",
                 "-v", "-F", "irq_handler_entry", CYCLIC)
        self.assertCountEqual(self.lines("report", *words), peer(*words))
        self.assertEqual(self.lines("report", "-T", "--count", CYCLIC), ["8453"])

    def test_other_formats_give_what_they_have(self) -> None:
        self.assertEqual(self.lines("report", "--uname", PERF), ["cpus=4", "Linux tracebox 6.1.0-60-amd64 x86_64", "6.1.196"])
        self.assert_fails(2, "it has no statistics", "report", "--stat", PERF)
        self.assert_fails(2, "it has no table of symbols", "report", "-f", TEXT)
        self.assert_fails(2, "it has no table of symbols", "report", "-f", "sched.pftrace")
        self.assert_fails(2, "-E lists its events", "report", "--events", TEXT)
        self.assert_fails(2, "--cpus prints a plain list", "report", "--cpus", "--format", "csv", PERF)


class Lines(ProgramTest):
    def assert_agrees(self, *words: str) -> None:
        with self.subTest(words=words):
            self.assert_same(comparable(self.lines("report", *words)), comparable(peer(*words)))

    def test_tasks(self) -> None:
        self.assert_agrees("--pid", "15,29", CYCLIC)
        self.assert_agrees("--pid", "15", "-F", "irq", CYCLIC)
        self.assert_agrees("--comm", "rcu_preempt,migration/3", CYCLIC)
        self.assertEqual(self.lines("report", "--comm", 'no"ne', "--count", CYCLIC), ["0"])
        self.assert_fails(2, "not a list of thread ids", "report", "--pid", "1 || 1", CYCLIC)

    def test_the_latency_layout(self) -> None:
        ours, theirs = ([line[8:] for line in lines] for lines in (self.lines("report", "-l", CYCLIC), peer("-l", CYCLIC)))
        self.assert_same(ours, theirs)

    def test_page_starts(self) -> None:
        self.assert_agrees("--boundary", "s390x-lost.dat")
        self.assert_fails(2, "no ring-buffer pages", "report", "--boundary", PERF)

    def test_clock_rates(self) -> None:
        self.assert_agrees("--ts2secs", "2000000000", CYCLIC)
        ours = [record["ts"] for record in self.records("report", "clock-counter.dat", "--ts2secs", "1000")]
        self.assert_same(ours, [int(time) for time in re.findall(r"] +(\d+):", "\n".join(peer("--ts2secs", "1000", "clock-counter.dat")))])
        first_times = self.lines("report", "--first-event", "kvm.dat", "clock-counter.dat", "--ts2secs", "1000")
        self.assertEqual([line.split()[-1] for line in first_times[1:4:2]], ["73.808415", "2.103000"])
        self.assert_fails(2, "only the clock of a trace.dat", "report", "--ts2secs", "1000", PERF)
        self.assert_fails(2, "not a frequency", "report", "--ts2secs", "0", CYCLIC)

    def test_wakeups(self) -> None:
        ours, theirs = comparable(self.lines("report", "-w", CYCLIC)), comparable(peer("-w", CYCLIC))
        self.assertEqual((len(ours), ours[-6:]), (len(theirs), theirs[-6:]))
        # trace-cmd also pairs the wakeup of a running task with that task's next switch in.
        for one, other in zip(ours[:-11], theirs):
            self.assertIn(one, (other, other.split(" Latency: ")[0]))
        shown = [int(line.split()[-2].replace(".", "")) for line in ours[:-11] if line.endswith(" usecs")]
        self.assert_same(shown, [span["duration"] for span in self.records("spans", "wakeup", CYCLIC)])
        self.assertEqual(ours[-10], f"Average wakeup latency: {sum(shown) // len(shown) / 1000:.3f} usecs")
        switches = self.lines("report", "-w", "-F", "sched_switch", CYCLIC)
        self.assertEqual(switches[-11:], ours[-11:])
        self.assert_fails(2, "this clock counts ticks", "report", "-w", "clock-counter.dat")

    def stepping_back(self) -> Path:
        """The second page of the top buffer's CPU 1 begins when the first does."""
        content = bytearray((DATA / PLAIN).read_bytes())
        struct.pack_into("<Q", content, 0x10000, *struct.unpack_from("<Q", content, 0xf000))
        return self.recording(content)

    def test_steps_back(self) -> None:
        def warnings(text: str) -> list[str]:
            return re.findall("WARNING: .*", text)

        path = self.stepping_back()
        theirs = subprocess.run(["trace-cmd", "report", "--ts-check", path], capture_output=True, encoding="utf-8")
        self.assert_same(warnings(run("report", "--ts-check", path).stderr), warnings(theirs.stderr))
        self.assertEqual(run("report", "--ts-check", PLAIN).stderr, "")
        self.assert_fails(2, "sorted as they are read", "report", "--ts-check", TEXT)

    def test_quiet(self) -> None:
        self.assertIn("-v has no effect", run("report", "-v", "--count", CYCLIC).stderr)
        quiet = run("report", "-v", "-q", CYCLIC)
        self.assertEqual(quiet.stderr, "")
        self.assert_same(comparable(lines_of(quiet.stdout)), comparable(peer("-q", CYCLIC)))
        self.assertIn("cut off", run("report", "-q", self.cut_recording()).stderr)

    def test_a_profile_is_another_command(self) -> None:
        self.assert_fails(2, "use trnav tasks", "report", "--profile", CYCLIC)
