"""trace.dat copies, cuts and conversions, as trnav, trace-cmd and KernelShark read them."""
import re
import struct
import sys
from pathlib import Path

from browsing import shown_time
from exporting import ExportTest, events_in, peer, samples
from program import DATA, TRNAV, Record, Word, lines_of, run

SAMPLE = DATA / "cyclictest.dat"
LAYOUTS = {"v6": ("--file-version", "6"), "v7": ("--compression", "none"), "v7 zstd": (),
           "v7 zlib": ("--compression", "zlib")}
WINDOW = ("--since", "+300ms", "--until", "+400ms")
EMPTY_CPU = re.compile(r"CPU \d+ is empty")
BEFORE_PID = re.compile(r"-(?=-?\d+ +\[\d{3}\])")


def without_names(lines: list[str]) -> list[str]:
    return [line[found.end():] if (found := BEFORE_PID.search(line)) else line for line in lines]


class DatTest(ExportTest):
    def peer_report(self, path: Path, may_fail: bool = False) -> list[str]:
        """Only version 6 lists the CPUs that have no data."""
        done = peer("trace-cmd", "report", "-t", "-i", path)
        self.assertTrue(may_fail or not done.returncode, done.stderr)
        return [] if done.returncode else [line for line in lines_of(done.stdout) if not EMPTY_CPU.fullmatch(line)]

    def kernelshark_count(self, path: Path) -> int:
        return int(self.peer_lines(sys.executable, Path(__file__).with_name("kernelshark.py"), path)[-1])

    def with_option(self, number: int, payload: bytes) -> Path:
        """A second option fills up a page, by which the data then moves."""
        start, tag, rest = self.export("dat", "time-date.dat", *LAYOUTS["v6"]).read_bytes().partition(b"options  \0")
        options = struct.pack("<HI", number, len(payload)) + payload + struct.pack("<HI", 1000, 4084 - len(payload))
        table = rest.index(b"flyrecord\0") + 10
        end = table + 16 * struct.unpack_from("<I", start, len(start) - 4)[0]
        moved = b"".join(struct.pack("<QQ", offset + 4096, size)
                         for offset, size in struct.iter_unpack("<QQ", rest[table:end]))
        return self.recording(start + tag + options.ljust(4096, b".") + rest[:table] + moved + rest[end:])

    def options(self, path: Path) -> list[tuple[str, str]]:
        """But for those that tell where things are."""
        rows = [(row["label"], row["value"]) for row in self.records("dump", path) if row["pane"].lower() == "options"]
        return [row for row in rows if not re.search(r"at 0x|labelled with", row[1]) and row[0] != "CPUCOUNT"]


class Copies(DatTest):
    def test_every_layout_reads_the_same(self) -> None:
        for path in samples(".dat", "instances-v6.dat", "instances-no-top.dat", "s390x-lost.dat", "printk.dat",
                            "latency-v7-zstd.dat", "clock-tsc2nsec.dat", "no-events.dat", "linux-6.12-subbuf-16k.dat"):
            ours = self.lines("report", "-t", path)
            theirs = self.peer_report(path, may_fail=True)
            for layout, flags in LAYOUTS.items():
                with self.subTest(path=path.name, layout=layout):
                    copy = self.export("dat", path, *flags)
                    self.assert_same(self.lines("report", "-t", copy), ours)
                    if theirs and "zlib" not in layout:
                        self.assert_same(self.peer_report(copy), theirs)

    def test_the_layout_is_the_one_asked_for(self) -> None:
        for flags, start in [(LAYOUTS["v6"], b"6\0"), (LAYOUTS["v7"], b"none\0"), ((), b"zstd\0"),
                             (("--compression", "any"), b"zstd\0"), (LAYOUTS["v7 zlib"], b"zlib\0"),
                             (("--compression", "any", "--file-version", "6"), b"6\0")]:
            self.assertIn(start, self.export("dat", "idle-gaps.dat", *flags).read_bytes()[10:23])
        plain, packed = (self.export("dat", "latency-v7-zstd.dat", *flags) for flags in (LAYOUTS["v7"], ()))
        self.assertIn(b"wakeup_rt latency trace", plain.read_bytes())
        self.assertNotIn(b"wakeup_rt latency trace", packed.read_bytes())

    def test_options_survive_even_if_unknown(self) -> None:
        made = self.with_option(999, b"keep me")
        back = self.export("dat", self.export("dat", made), *LAYOUTS["v6"])
        self.assertIn(struct.pack("<HI", 999, 7) + b"keep me", back.read_bytes())
        self.assert_same(self.options(back), self.options(made))

    def test_times_are_as_shown(self) -> None:
        for flags in (("--ts-offset", "-5000"), ("--nodate",)):
            for selection in ((), ("--cpu", "0,1")):
                copy = self.export("dat", *flags, *selection, "time-date.dat")
                self.assert_same(self.lines("report", "-t", copy),
                                 self.lines("report", "-t", *flags, *selection, "time-date.dat"))

    def test_damage_becomes_a_loss(self) -> None:
        damaged = self.cut_recording()
        copy = self.export("dat", damaged, status=3)
        self.assertIn("1 damaged place written as lost events", self.remarks)
        records = self.records("report", copy)
        self.assert_same(events_in(records), events_in(self.records("report", damaged, status=3)))
        self.assertEqual([record["lost"] for record in records if "lost" in record], [None])


class Cuts(DatTest):
    def check_cut(self, path: Path, *selection: Word) -> Path:
        cut = self.export("dat", path, *selection)
        expected, ours = (self.lines("report", "-t", *words) for words in ((path, *selection), (cut,)))
        if "first of several names" in self.remarks:
            expected, ours = without_names(expected), without_names(ours)
        self.assert_same(ours, expected)
        return cut

    def test_a_cut_holds_exactly_what_is_selected(self) -> None:
        for path in samples(".dat", "armv7l-events.dat", "s390x-function-graph.dat", "printk.dat", "i686-lost.dat",
                            "instances-v6.dat", "instances-no-top.dat", "idle-gaps.dat", "clock-tai.dat",
                            "clock-tsc2nsec.dat", "time-offset.dat", "markers.dat"):
            if self.lines("report", "--count", path) == ["0"]:
                continue
            with self.subTest(path=path.name):
                self.check_cut(path, "-F", "PID % 3 != 1")
                cut = self.check_cut(path, "--cpu", "0-4095")
                if theirs := self.peer_report(path, may_fail=True):
                    # trace-cmd shows one name for a task: the last that it had, or in a cut the first.
                    self.assert_same(without_names(self.peer_report(cut)), without_names(theirs))

    def test_a_window_is_small_and_opens_everywhere(self) -> None:
        count = int(self.lines("report", "--count", SAMPLE, *WINDOW)[0])
        self.assertLess(self.check_cut(SAMPLE, *WINDOW).stat().st_size, SAMPLE.stat().st_size / 10)
        for layout in ("v6", "v7", "v7 zstd"):
            cut = self.export("dat", SAMPLE, *WINDOW, *LAYOUTS[layout])
            self.assertEqual((self.kernelshark_count(cut), len(self.peer_report(cut)) - 1), (count, count))

    def test_losses_keep_their_times_without_the_events_after_them(self) -> None:
        for selection in ("PID % 3 != 1", "PID == 99999"):
            cut = self.export("dat", "lost-midstream.dat", "-F", selection)
            self.assert_same(self.records("report", cut, "-F", "PID < 0"),
                             self.records("report", "lost-midstream.dat", "-F", "PID < 0"))

    def test_a_symbol_in_an_unaligned_field_is_kept(self) -> None:
        content = self.export("dat", "cyclictest.dat", *LAYOUTS["v6"], "-F", "hrtimer_expire_entry").read_bytes()
        first = self.records("report", "cyclictest.dat", "-F", "hrtimer_expire_entry")[0]
        address = first["fields"]["function"].to_bytes(8, "little")
        moved = re.sub(b"(?s)(.)(" + re.escape(address) + b")", rb"\2\1", content)
        path = self.recording(moved.replace(b"function;\toffset:24;", b"function;\toffset:23;"))
        cut = self.check_cut(path, "--until", "+0s")
        self.assertRegex(self.lines("report", cut)[1], "function=[a-z]")

    def test_odd_times_stay_as_they_are(self) -> None:
        guest = self.with_option(12, struct.pack("<QIII6q", 77, 1, 1, 2, 0, 10**12, 5000, 9000, 1, 1))
        self.assertNotEqual(self.lines("report", "-t", guest), self.lines("report", "-t", "time-date.dat"))
        for path in (guest, self.stepping_back()):
            cut = self.check_cut(path, "--cpu", "0-4095")
            self.assert_same(without_names(self.peer_report(cut)), without_names(self.peer_report(path)))

    def test_an_option_of_a_later_release_is_not_misread(self) -> None:
        done = run("report", "--count", self.with_option(0x7472, b"trnav cut" + struct.pack("<IQ", 2, 0) + b"sched\0"))
        self.assertEqual((done.returncode, done.stdout), (0, "252\n"))
        self.assertIn("from a later trnav", done.stderr)

    def test_a_cut_of_the_first_release_opens(self) -> None:
        [state] = self.records("state", "--at", "+50ms", "cut.dat")
        self.assertEqual([state], self.records("state", "--at", shown_time(state), SAMPLE))

    def test_only_what_is_used_is_kept(self) -> None:
        cut = self.check_cut(DATA / "printk.dat", "-F", "bputs")
        self.assertEqual(self.lines("report", "-E", cut), ["ftrace:bputs"])
        self.assertLess(len(self.lines("dump", "--all", cut)), 150)

    def test_a_task_that_waits_throughout_is_still_there(self) -> None:
        events = events_in(self.records("report", SAMPLE, *WINDOW))
        at = shown_time(events[-1])
        cut = self.export("dat", SAMPLE, *WINDOW)
        [whole] = self.records("state", "--at", at, SAMPLE)
        mentioned = {value for event in events for value in (event["pid"], *event["fields"].values())}
        self.assertTrue([task for task in whole["tasks"] if task["pid"] not in mentioned
                         and task["state"] == "sleeping"])
        self.assertEqual(self.records("state", "--at", at, cut), [whole])
        self.assertEqual(self.records("state", "--at", at, self.export("dat", cut, "--since", "+50ms")), [whole])
        shifted = self.export("dat", "--ts-offset", "7", cut, *LAYOUTS["v6"])
        self.assertEqual(self.records("state", "--at", "+90ms", shifted),
                         self.records("state", "--at", "+90ms", "--ts-offset", "7", cut))

    def test_a_cut_remembers_its_filters(self) -> None:
        cut = self.export("dat", SAMPLE, *WINDOW, "-F", "sched", "-v", "-F", "sched_waking")
        again = self.export("dat", cut, "--cpu", "1")
        self.assertIn("only the events of: ((sched) && !(sched_waking)) && (CPU & CPUS{1})",
                      "\n".join(self.lines("dump", again)))
        self.assertNotIn("only the events of", "\n".join(self.lines("dump", self.export("dat", SAMPLE, *WINDOW))))

    def test_an_empty_cut_opens(self) -> None:
        for flags in LAYOUTS.values():
            cut = self.export("dat", SAMPLE, "-F", "PID == 99999", *flags)
            self.assertEqual(self.lines("report", "--count", cut), ["0"])
            self.assertIn("holds no events", self.remarks)


class FromPerf(DatTest):
    def test_tracepoints_become_a_trace_dat(self) -> None:
        def essence(records: list[Record]) -> list[tuple[object, ...]]:
            return sorted((record["cpu"], record["ts"], record["event"], record["text"]) for record in records)

        for path in samples(".data", "perf-callchain.data", "perf-pipe-zstd.data"):
            if peer(TRNAV, "export", "--format", "dat", "-o", self.scratch() / "out", path).returncode:
                continue
            with self.subTest(path=path.name):
                made = self.export("dat", path)
                ours, all_of_perf = (events_in(self.records("report", file)) for file in (made, path))
                names = {record["event"] for record in ours}
                expected = [record for record in all_of_perf if record["event"] in names
                            and "period" not in record["fields"]]
                self.assert_same_or_none(essence(ours), essence(expected))
                left_out = re.findall(r"([\d,]+) (?:sample|event)s? left out", self.remarks)
                self.assertEqual(sum(int(count.replace(",", "")) for count in left_out), len(all_of_perf) - len(ours))
                self.assertEqual(sum(bool(re.search(r"\[\d{3}\]", line)) for line in self.peer_report(made)), len(ours))

    def test_kernelshark_opens_it_and_the_chains_are_counted(self) -> None:
        made = self.export("dat", "perf-callchain.data")
        self.assertIn("517 call chains left out", self.remarks)
        self.assertEqual(self.kernelshark_count(made), 517)

    def test_what_cannot_become_one_is_refused(self) -> None:
        out = self.scratch() / "out"
        self.assert_fails(1, "no formats of tracepoints", "export", "--format", "dat", "-o", out, "perf-no-time.data")
        self.assert_fails(1, "export each file by itself", "export", "--format", "dat", "-o", out, SAMPLE, "printk.dat")
