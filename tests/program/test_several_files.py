"""Recordings of any formats, merged by time."""
import csv
import struct
from pathlib import Path

from program import DATA, ProgramTest, Record, run

PERF, DAT, LOCAL = "perf-callchain.data", "cyclictest.dat", "idle-gaps.dat"


class Merging(ProgramTest):
    def alone(self, file: str | Path, offset: int = 0, *flags: str) -> list[Record]:
        return [record | {"file": Path(file).name, "ts": record["ts"] + offset}
                for record in self.records("report", file, *flags)]

    def offset_onto(self, file: str | Path, other: str | Path) -> int:
        return self.alone(other)[0]["ts"] - self.alone(file)[0]["ts"] + 1

    def test_each_file_keeps_its_events_names_and_symbols(self):
        """The two boots have the same pids for other tasks."""
        flags = ("--kallsyms", "perf.kallsyms")
        offsets = {file: self.offset_onto(file, DAT) for file in (PERF, "armv7l-events.dat", "perf-threads.data")}
        words = [word for file, offset in offsets.items() for word in (file, "--ts-offset", str(offset))]
        merged = self.records("report", *words, DAT, *flags)
        self.assertEqual([record["ts"] for record in merged], sorted(record["ts"] for record in merged))
        for file, offset in (offsets | {DAT: 0}).items():
            self.assert_same([record for record in merged if record["file"] == file], self.alone(file, offset, *flags))

    def test_an_offset_before_any_file_moves_them_all(self):
        self.assert_same(self.records("report", "--ts-offset", "5", PERF, "--ts-offset", "-7", DAT),
                         self.alone(PERF, -2) + self.alone(DAT, 5))

    def test_every_format_names_the_file(self):
        files = [PERF] * 517 + [DAT] * 8453
        table = csv.DictReader(self.lines("report", DAT, PERF, "--format", "csv"))
        self.assert_same([row["file"] for row in table], files)
        self.assert_same(self.lines("report", DAT, PERF, "--fields", "file"), files)
        self.assert_same([line.split(":")[0].strip() for line in self.lines("report", DAT, PERF)[1:] if line[0] != "\t"],
                         files)
        self.assertEqual(self.lines("report", DAT, DATA / PERF, "--count", "-F", f'FILE == "{PERF}"'), ["517"])

    def test_files_of_one_name_are_told_apart(self):
        copy = self.recording((DATA / PERF).read_bytes(), PERF)
        self.assertEqual(set(self.lines("report", PERF, copy, "--fields", "file")), {PERF, str(copy)})

    def test_warnings(self):
        def warning(*words: str) -> str:
            return run("report", "--count", *words).stderr

        self.assertIn(f"{PERF} and {LOCAL} do not overlap in time", warning(LOCAL, PERF))
        self.assertEqual(warning(LOCAL, PERF, "--ts-offset", str(self.offset_onto(PERF, LOCAL))), "")
        self.assertIn("different clocks (mono, perf)", warning(DAT, PERF))
        self.assertIn("different clocks", warning("perf-no-time.data", PERF))

    def test_a_file_that_cannot_be_read_is_named(self):
        self.assert_fails(1, "README.md: not a recording", "report", PERF, "README.md", DAT)

    def as_guest(self, file: str, shift: int) -> Path:
        """Version 7 chains its sections of options, so one with TIME_SHIFT can go in front of the first."""
        content = bytearray((DATA / file).read_bytes())
        link_at = content.index(b"\0", content.index(b"zstd\0") + 5) + 1
        time_shift = struct.pack("<QII", 1, 0, 4) + struct.pack("<IQqQ", 1, 0, shift, 1) * 4
        options = struct.pack("<HI", 12, len(time_shift)) + time_shift + struct.pack("<HI", 0, 8)
        options += content[link_at:link_at + 8]
        struct.pack_into("<Q", content, link_at, len(content))
        return self.recording(content + struct.pack("<HHIQ", 0, 0, 0, len(options)) + options, "guest.dat")

    def test_a_guest_lines_up_with_its_host(self):
        shift = self.offset_onto("clock-tai.dat", DAT)
        guest = self.as_guest("clock-tai.dat", shift)
        self.assertEqual(run("report", "--count", DAT, guest).stderr, "")
        moved = [record | {"file": "guest.dat"} for record in self.alone("clock-tai.dat", shift)]
        self.assert_same(self.records("report", DAT, guest),
                         sorted(self.alone(DAT) + moved, key=lambda record: record["ts"]))
