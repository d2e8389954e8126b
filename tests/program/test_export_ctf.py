"""CTF exports as babeltrace2 reads them, against trnav's own records and against perf's conversion."""
import ast
import re
from pathlib import Path
from typing import Any

from exporting import ExportTest, events_in, peer, samples
from program import DATA, Record, Word, run

LINE = re.compile(r"\[(-?\d+)\.(\d{9})\] (?:\S+ )??(\S+): \{ cpu_id = (\d+)(?:, buffer = \"(.*?)\")? \}, (\{.*\})",
                  re.DOTALL)
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\[\d+\] = |(\w+) = ', re.DOTALL)


def parse_fields(text: str) -> dict[str, Any]:
    """What babeltrace2 prints is nearly Python."""
    def translate(match: re.Match) -> str:
        if match[0].startswith('"'):
            return re.sub(r"\\(.)", lambda escape: {"e": r"\x1b", "?": "?"}.get(escape[1], escape[0]), match[0])
        return f'"{match[1]}": ' if match[1] else ""

    return {name: value for part in ast.literal_eval(f"[{TOKEN.sub(translate, text)}]") for name, value in part.items()}


class CtfTest(ExportTest):
    def read(self, folder: Path) -> list[str]:
        done = peer("babeltrace2", "--clock-seconds", "--no-delta", folder)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        self.warnings = done.stderr
        return done.stdout.split("\n")[:-1]

    def read_events(self, folder: Path) -> list[Record]:
        events = []
        for line in self.read(folder):
            seconds, fraction, name, cpu, buffer, fields = LINE.fullmatch(line).groups()
            events.append({"ts": int(seconds + fraction), "cpu": int(cpu), "event": name,
                           "fields": parse_fields(fields), "buffer": "" if buffer in (None, "(top)") else buffer})
        return events

    def check_values(self, path: Path, *flags: Word) -> None:
        expected = events_in(self.records("report", path, *flags))
        ours = self.read_events(self.export("ctf", path, *flags))
        for event, record in zip(ours, expected):
            if "common_comm" in event["fields"]:
                self.assertEqual(event["fields"]["common_comm"], record["comm"] or "<...>")
            self.assertEqual(event["fields"].get("perf_tid", event["fields"].get("common_pid")), record["pid"])
            event["fields"] = {name: event["fields"].get(name) for name in record["fields"]}
            record["fields"] = {name: value.replace("\0", r"\x00") if isinstance(value, str) else value
                                for name, value in record["fields"].items()}
        self.assert_same_or_none(ours, [{key: record[key] for key in ("ts", "cpu", "event", "fields", "buffer")}
                                        for record in expected])


class FromTraceDat(CtfTest):
    def test_every_event_and_value_is_there(self) -> None:
        for path in samples(".dat", "printk.dat", "markers.dat", "s390x-lost.dat", "instances-no-top.dat",
                            "clock-tai.dat", "no-events.dat"):
            with self.subTest(path=path.name):
                self.check_values(path)

    def test_a_selection_with_stacks(self) -> None:
        self.check_values(DATA / "armv7l-events.dat", "-F", "kernel_stack")

    def test_times_before_zero(self) -> None:
        self.check_values(DATA / "idle-gaps.dat", "--ts-offset", "-9000000000001")

    def test_each_buffer_reads_back_in_its_own_unit(self) -> None:
        def times(*files: Word) -> list[str]:
            return sorted(re.findall(r"(?m)^.*?\[\d{3}\] .*?([\d.]+): ", run("report", *files).stdout))

        for files in (["clock-counter.dat"], ["clock-counter.dat", "idle-gaps.dat"], ["clock-tsc2nsec.dat"]):
            self.assert_same(times(self.export("ctf", *files)), times(*files))
        self.assertIn(" ticks; whole", self.lines("check", self.export("ctf", "clock-counter.dat"))[0])

    def test_a_step_back_in_time_is_evened_out_and_told(self) -> None:
        path = self.stepping_back()
        self.assertEqual([str(len(self.read(self.export("ctf", path))))], self.lines("report", "--count", path))
        self.assertRegex(self.remarks, r"\d+ events moved to the time of the one before")

    def test_printk_messages_come_as_text(self) -> None:
        ours = self.read_events(self.export("ctf", "printk.dat", "-F", "bprint,bputs"))
        texts = self.lines("report", "printk.dat", "-F", "bprint,bputs", "--fields", "text")
        self.assert_same([event["fields"]["text"] for event in ours], texts)

    def test_losses_are_discarded_events(self) -> None:
        for name in ("s390x-lost.dat", "lost-midstream.dat"):
            self.read(self.export("ctf", name, "-F", "PID == 99999"))
            self.assert_same(sorted(int(count) for count in re.findall(r"discarded (\d+) event", self.warnings)),
                             sorted(record["lost"] for record in self.records("report", name) if record.get("lost")))
        self.read(self.export("ctf", self.cut_recording(), status=3))
        self.assertIn("discarded 1 packet", self.warnings)

    def test_streams_and_environment(self) -> None:
        folder = self.export("ctf", "empty-cpus.dat")
        self.assertEqual(sorted(path.name for path in folder.iterdir()), ["cpu_1", "cpu_3", "metadata"])
        self.assertRegex((folder / "metadata").read_text(), r'release = "6\.1\.\S+";\s+machine = "x86_64"')

    def test_several_files(self) -> None:
        files = ("idle-gaps.dat", "perf-callchain.data")
        self.assertEqual([str(len(self.read(self.export("ctf", *files))))], self.lines("report", "--count", *files))

    def test_lttng_names(self) -> None:
        for name, flags in (("armv7l-events.dat", ("--until", "+200ms")), ("perf-callchain.data", ())):
            folder = self.export("ctf", name, "--names", "lttng", *flags)
            self.assertIn('tracer_name = "lttng-modules"', (folder / "metadata").read_text())
            ours, expected = self.read_events(folder), events_in(self.records("report", name, *flags))
            self.assert_same(
                [event["fields"] | {"perf_callchain": 0, "perf_callchain_size": 0} for event in ours
                 if event["event"] == "sched_switch"],
                [{key.replace("_pid", "_tid"): value - 100 if key.endswith("prio") else value
                  for key, value in record["fields"].items()} |
                 {"tid": record["pid"], "procname": record["comm"], "perf_callchain": 0, "perf_callchain_size": 0}
                 for record in expected if record["event"] == "sched:sched_switch"])
        names = {event["event"] for event in self.read_events(
            self.export("ctf", "cyclictest.dat", "--names", "lttng", "--until", "+50ms"))}
        self.assertLessEqual({"irq_softirq_entry", "sched_waking", "timer_hrtimer_expire_entry"}, names)


class FromPerf(CtfTest):
    def test_it_equals_the_conversion_of_perf(self) -> None:
        for path in samples(".data", "perf-callchain.data", "perf-group-read.data", "perf-threads.data"):
            for flags in ((), ("--all",), ("--tod",)):
                theirs = self.scratch() / "theirs"
                converted = peer("perf", "data", "convert", "--force", "--to-ctf", theirs, "-i", path, *flags)
                if converted.returncode or peer("babeltrace2", "-o", "dummy", theirs).returncode:
                    self.assertTrue(flags == ("--tod",) or path.parent != DATA, "perf cannot convert it")
                    continue
                with self.subTest(path=path.name, flags=flags):
                    # Ties between perf's streams go by the order of the directory.
                    # It moves what was stored out of order to a later time.
                    start = "]" if "out of order" in converted.stderr else "["
                    self.assert_same_or_none(*(sorted(line.partition(start)[2] for line in self.read(folder))
                                               for folder in (self.export("ctf", path, *flags), theirs)))

    def test_dynamic_arrays(self) -> None:
        content = (DATA / "perf-callchain.data").read_bytes()
        path = self.recording(content.replace(b"__data_loc char[] cmd;", b"__data_loc bool[] cmd;"))
        self.assertEqual(self.records("report", path, "-F", "block_rq_issue")[0]["fields"]["cmd"], [0])
        self.check_values(path)

    def test_every_sample_is_there(self) -> None:
        for path in samples(".data", "perf-pipe-zstd.data", "perf-no-time.data"):
            counted = run("report", "--count", path)
            with self.subTest(path=path.name):
                ours = self.read(self.export("ctf", path, status=counted.returncode))
                self.assertEqual(len(ours), int(counted.stdout))

    def test_a_pipe_on_standard_input(self) -> None:
        out = self.scratch() / "out"
        with open(DATA / "perf-pipe-zstd.data", "rb") as pipe:
            self.lines("export", "--format", "ctf", "-o", out, "-", stdin=pipe)
        self.assert_same(self.read(out), self.read(self.export("ctf", "perf-pipe-zstd.data")))

    def test_what_was_not_recorded_is_told(self) -> None:
        self.export("ctf", "perf-no-time.data")
        self.assertRegex(self.remarks, r"(?s)events put on CPU 0.*events given the time")
        self.assert_fails(1, "does not tell the time of day", "export", "--format", "ctf", "--tod", "-o",
                          self.scratch() / "out", "perf-no-time.data")
