"""export --format perf, with perf itself as the oracle."""
import gzip
import re
import struct
from collections import Counter
from pathlib import Path

from exporting import ExportTest, events_in, samples
from program import DATA, Word, run

CHAINS, GROUP, NO_TIME = "perf-callchain.data", "perf-group-read.data", "perf-no-time.data"
SAMPLES = samples(".data", CHAINS, GROUP, NO_TIME, "perf-pipe-zstd.data", "perf-threads.data")
SYMBOLS = ("--kallsyms", str(DATA / "perf.kallsyms"))


def seconds(time: int) -> str:
    return f"{time // 10**9}.{time % 10**9:09}"


class PerfExportTest(ExportTest):
    def middle(self, file: Word) -> tuple[str, str]:
        """The times that enclose the middle third of the events."""
        times = [event["ts"] for event in events_in(self.records("report", file))]
        return seconds(times[len(times) // 3]), seconds(times[2 * len(times) // 3])

    def cut_of_middle(self, file: Word, *words: Word) -> Path:
        since, until = self.middle(file)
        return self.export("perf", file, "--since", since, "--until", until, *words)

    def damaged(self) -> Path:
        content = bytearray((DATA / CHAINS).read_bytes())
        start, size = struct.unpack_from("<QQ", content, 40)
        content[start + size - 20000:start + size - 19000] = bytes(1000)
        return self.recording(content)

    def perf(self, command: str, file: Word, *words: Word) -> list[str]:
        return self.peer_lines("perf", command, "-f", "-i", DATA / file, *words)


class RoundTrips(PerfExportTest):
    def test_the_report_of_a_cut_is_that_of_the_selection(self):
        for file in SAMPLES:
            last = events_in(self.records("report", file))[-1]
            selections = [(), ("-F", f"PID == {last['pid']}"), ("-F", last["event"])]
            if last["ts"]:
                since, until = self.middle(file)
                selections.append(("--since", since, "--until", until))
            for words in selections:
                with self.subTest(file=file, words=words):
                    self.assert_same(self.records("report", self.export("perf", file, *words)),
                                     self.records("report", file, *words))
                    self.assertEqual(self.remarks, "")

    def test_a_whole_copy_has_all_the_side_band(self):
        self.assert_same(self.records("report", "--all", self.export("perf", CHAINS)),
                         self.records("report", "--all", CHAINS))

    def test_threads_change_no_byte(self):
        copies = {self.export("perf", "perf-threads.data", "--threads", threads).read_bytes() for threads in "1248"}
        self.assertEqual(len(copies), 1)

    def test_a_copy_of_a_cut_is_still_that_cut(self):
        cut = self.cut_of_middle(CHAINS, "--cpu", "1")
        copy = self.export("perf", cut)
        for words in (("report", "--all"), ("state", "--at", "+0")):
            self.assert_same(self.records(*words, copy), self.records(*words, cut))
        self.assertIn("only the events of: CPU & CPUS{1}", run("dump", copy).stdout)

    def test_times_stay_as_recorded_and_it_says_so(self):
        moved = self.export("perf", CHAINS, "--ts-offset", "5000000000", "-F", "sched_switch")
        self.assertIn("written with the recorded time", self.remarks)
        self.assertEqual(moved.read_bytes(), self.export("perf", CHAINS, "-F", "sched_switch").read_bytes())

    def test_damage_becomes_a_loss_and_is_listed(self):
        copy = self.export("perf", self.damaged(), status=3)
        self.assertIn("written as lost events", self.remarks)
        self.assertIn("damage: exported from a damaged recording: ", "\n".join(self.lines("check", copy, status=3)))
        self.assertIn("EVENTS DROPPED", run("report", copy).stdout)
        self.assertEqual(len(self.perf("script", copy, "-G")), len(events_in(self.records("report", copy))))

    def test_a_selection_with_no_events_gives_a_file_that_both_read(self):
        empty = self.export("perf", CHAINS, "-F", "PID == 999999")
        self.assertIn("the export holds no events", self.remarks)
        self.assertEqual((self.lines("report", "--count", empty), self.perf("script", empty)), (["0"], []))


class AgainstPerf(PerfExportTest):
    def test_perf_script_gives_what_it_gives_for_that_range(self):
        for file in (CHAINS, GROUP, "perf-pipe-zstd.data", "perf-threads.data"):
            with self.subTest(file):
                self.assert_same(sorted(self.perf("script", self.cut_of_middle(file), "--ns")),
                                 sorted(self.perf("script", file, "--ns", "--time", ",".join(self.middle(file)))))

    def test_perf_report_has_the_periods_of_one_counter_of_a_group(self):
        since, until = self.middle(GROUP)
        event = self.records("report", GROUP)[1]["event"]
        selection = ("--since", since, "--until", until, "-F", event)
        ours = Counter()
        for record in self.records("report", GROUP, *selection):
            ours[record["comm"].replace("<idle>", "swapper")] += record["fields"]["period"]
        lines = self.perf("report", self.export("perf", GROUP, *selection), "--stdio", "--no-group", "-F", "period,comm")
        rows = [re.fullmatch(r" *(\d+) +(.*?) *", line) for line in lines]
        self.assertEqual({row[2]: int(row[1]) for row in rows if row}, ours)


class Messages(PerfExportTest):
    def test_what_is_no_perf_data_is_refused(self):
        for message, *files in (("is not a perf.data", "cyclictest.dat"), ("each file by itself", CHAINS, GROUP),
                                ("describes no event", "new-kernels/schedstat-7.2.data")):
            self.assert_fails(1, message, "export", "--format", "perf", "-o", self.scratch() / "out", *files)

    def test_kernel_symbols_from_a_file_are_said_to_stay_behind(self):
        self.export("perf", CHAINS, *SYMBOLS)
        self.assertIn("open it with --kallsyms", self.remarks)

    def test_other_formats_say_what_they_lose_of_a_profile(self):
        self.export("dat", CHAINS)
        self.assertIn(": stacks and the names of user code are left out; --format perf keeps them\n", self.remarks)
        self.export("ctf", CHAINS)
        self.assertIn(": the names of user code are left out; --format perf keeps them\n", self.remarks)
        self.export("ftrace", CHAINS)
        self.assertNotIn("perf keeps", self.remarks)
        self.assert_fails(1, "--format perf keeps them", "export", "--format", "ftrace", "-o", self.scratch() / "out",
                          NO_TIME)


class Stored(PerfExportTest):
    """This is as the first release of the format wrote it, from damaged(). Never make it again."""
    FILE = "perf-cut-v1.gz"

    def test_it_has_its_events_losses_state_and_note(self):
        whole, rows = self.damaged(), self.records("report", self.FILE)
        events = events_in(rows)
        since, until = seconds(events[0]["ts"]), seconds(events[-1]["ts"])
        self.assert_same(events, events_in(self.records("report", whole, "--since", since, "--until", until,
                                                        "-F", "sched_*", status=3)))
        self.assertIn("CPU:3 [EVENTS DROPPED]", self.lines("report", self.FILE))
        self.assertIn("1,952 bytes are skipped", run("check", self.FILE).stdout)
        ours, theirs = (self.records("state", "--at", since, file, status=status)[0]
                        for file, status in ((self.FILE, 0), (whole, 3)))
        self.assertEqual([cpu["pid"] for cpu in ours["cpus"]], [cpu["pid"] for cpu in theirs["cpus"]])
        self.assertIn("only the events of: sched_*", run("dump", self.FILE).stdout)
        self.export("perf", self.FILE)
        self.assertIn("the export carries 1 note", self.remarks)

    def test_a_later_version_is_reported_and_not_believed(self):
        content = gzip.decompress((DATA / self.FILE).read_bytes()).replace(b"trnav cut\1", b"trnav cut\2")
        self.assertIn("TRNAV_CUT: it is from a later trnav", run("check", self.recording(content)).stdout)
