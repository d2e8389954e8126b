"""Recordings that are cut off, damaged or wrapped: all that is intact is shown, and nothing else."""
import gzip
import io
import json
import lzma
import os
import random
import re
import resource
import signal
import struct
import subprocess
import tarfile
import zipfile
from collections import Counter

from program import DATA, ProgramTest, lines_of, run

SAMPLE = "lost-midstream.dat"
PAGES_IN_A_CHUNK, MOST_EVENTS_IN_A_PAGE = 10, 200


def events_in(text):
    """Without names, which are learnt from other events."""
    return Counter((record["ts"], record["cpu"], record["buffer"], record["pid"], record["event"], json.dumps(record["fields"]))
                   for record in map(json.loads, lines_of(text)) if "event" in record)


class Salvage(ProgramTest):
    def events(self, path, status):
        done = run("report", "--format", "jsonl", path)
        self.assertEqual(done.returncode, status, done.stderr)
        return events_in(done.stdout)

    def sections(self, path, name):
        return [int(offset, 16) for offset in re.findall(rf"(?m)^    {name} +at (0x\w+),", run("dump", path).stdout)]

    def uncompressed(self, name):
        path = self.scratch() / "plain.dat"
        self.lines("export", "--format", "dat", "--compression", "none", "-o", path, name)
        return path

    def test_without_its_last_options_a_file_has_every_event_on_its_own_cpu(self):
        for path in (DATA / "empty-cpus.dat", DATA / "instances-v7-zlib.dat", DATA / "s390x-lost.dat",
                     DATA / "linux-6.12-subbuf-16k.dat", self.uncompressed("empty-cpus.dat")):
            cut = self.recording(path.read_bytes()[:self.sections(path, "options")[-1]])
            self.assertEqual(self.events(cut, 3), self.events(path, 0), path)
            self.assertIn("CPU numbers are inferred", run("check", cut).stdout)

    def test_a_recorder_that_was_killed_left_sizes_and_links_at_zero(self):
        path = DATA / "empty-cpus.dat"
        buffer, = self.sections(path, "BUFFER")
        content = bytearray(path.read_bytes()[:self.sections(path, "options")[-1]])
        content[buffer - 8:buffer] = content[buffer + 8:buffer + 16] = bytes(8)
        self.assertEqual(self.events(self.recording(bytes(content)), 3), self.events(path, 0))

    def test_a_longer_piece_never_has_less_and_none_has_what_the_whole_lacks(self):
        for path in (DATA / "instances-v7-zlib.dat", DATA / "instances-v6.dat", self.uncompressed("empty-cpus.dat")):
            content, whole, before = path.read_bytes(), self.events(path, 0), Counter()
            for size in sorted(random.Random(1).sample(range(len(content) // 2, len(content) - 9000), 8)):
                found = self.events(self.recording(content[:size]), 3)
                self.assertEqual((found - whole, before - found), (Counter(), Counter()), f"{path} at {size}")
                before = found
            self.assertGreater(before.total(), whole.total() // 2)

    def test_a_bad_chunk_header_costs_one_chunk(self):
        content, whole = (DATA / SAMPLE).read_bytes(), self.events(SAMPLE, 0)
        frame = [found.start() for found in re.finditer(rb"\x28\xb5\x2f\xfd", content)][10]
        stored, = struct.unpack_from("<I", content, frame - 8)
        for header in (bytes(8), b"\xff" * 8, struct.pack("<II", stored + 700, 40960), struct.pack("<II", 9, 40960)):
            found = self.events(self.recording(content[:frame - 8] + header + content[frame:]), 3)
            self.assertEqual(found - whole, Counter())
            self.assertIn((whole - found).total(), range(1, PAGES_IN_A_CHUNK * MOST_EVENTS_IN_A_PAGE))

    def test_a_bad_section_header_costs_no_events(self):
        path = DATA / "instances-v7-zlib.dat"
        content, whole = path.read_bytes(), self.events(path, 0)
        for at in self.sections(path, "BUFFER") + self.sections(path, "options")[2:]:
            for filler in (b"\0", b"\xff"):
                found = self.events(self.recording(content[:at] + filler * 16 + content[at + 16:]), 3)
                self.assertEqual(found, whole, f"{filler} at {at}")

    def test_damage_makes_no_span_or_state_that_the_whole_file_lacks(self):
        def spans(path, status):
            return {(span["begin"], span["end"], span["pid"]) for span in self.records("spans", "wakeup", path, status=status)}

        def states(path, status):
            state, = self.records("state", "--at", "65.563946981", path, status=status)
            return {(task["pid"], task["state"]) for task in state["tasks"] if task["state"] not in (None, "unknown")}

        content, whole = (DATA / SAMPLE).read_bytes(), (spans(SAMPLE, 0), states(SAMPLE, 0))
        for damaged in (content[:86016], content[:61440] + bytes(4096) + content[65536:],
                        content[:49152] + bytes(16384) + content[65536:]):
            path = self.recording(damaged)
            self.assertEqual((spans(path, 3) - whole[0], states(path, 3) - whole[1]), (set(), set()))

    def test_an_export_of_a_damaged_file_is_sound(self):
        content, out = (DATA / "instances-v7-zlib.dat").read_bytes(), self.scratch() / "out.dat"
        cut = self.recording(content[:len(content) * 3 // 4])
        self.lines("export", "--format", "dat", "-o", out, cut, status=3)
        self.assertEqual(self.events(out, 0), self.events(cut, 3))
        subprocess.run(["trace-cmd", "report", "-i", out], stdout=subprocess.DEVNULL, check=True)

    def damaged_copies(self, path, start, end):
        """Each has one stretch overwritten, and comes with its offset and its events in order."""
        for seed in range(10 * int(os.environ.get("TEST_EFFORT", 1))):
            dice, content = random.Random(seed), bytearray(path.read_bytes())
            at, size = dice.randrange(start, end - 200), dice.choice((1, 8, 200))
            content[at:at + size] = dice.choice((bytes(size), b"\xff" * size, dice.randbytes(size)))
            done = run("report", "--format", "jsonl", self.recording(bytes(content)))
            self.assertIn(done.returncode, (0, 3), f"{path} at {at}: {done.stderr}")
            yield at, events_in(done.stdout)

    def test_random_damage_to_a_trace_dat_costs_one_block_or_two(self):
        for path, pages in ((DATA / "empty-cpus.dat", PAGES_IN_A_CHUNK), (DATA / "instances-v7-zlib.dat", PAGES_IN_A_CHUNK),
                            (self.uncompressed("empty-cpus.dat"), 1)):
            whole = self.events(path, 0)
            start, end = self.sections(path, "BUFFER")[0] + 4096, self.sections(path, "options")[-1]
            for at, found in self.damaged_copies(path, start, end):
                missing = whole - found
                streams = {event[1:3] for event in missing}
                self.assertLessEqual(len(streams), 2, f"{path} at {at}")
                for stream in streams:
                    places = [i for i, event in enumerate(e for e in whole if e[1:3] == stream) if event in missing]
                    self.assertLess(places[-1] - places[0], 2 * pages * MOST_EVENTS_IN_A_PAGE, f"{path} at {at}")

    def test_random_damage_to_a_perf_data_costs_the_records_that_it_touches(self):
        path = DATA / "perf-callchain.data"
        start, size = struct.unpack_from("<QQ", path.read_bytes(), 40)
        whole = self.events(path, 0)
        for at, found in self.damaged_copies(path, start, start + size):
            self.assertLessEqual(max((whole - found).total(), (found - whole).total()), 3, f"at {at}")


def overwritten(content, at, filler):
    return content[:at] + filler + content[at + len(filler):]


class Holes(ProgramTest):
    """Damage after which every part still looks sound by itself."""

    def count(self, content, cause):
        done = run("report", "--count", self.recording(content))
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertIn(cause, done.stderr)
        return int(done.stdout)

    def test_zeroed_pages_make_one_row(self):
        content = (DATA / "instances-v6.dat").read_bytes()
        path = self.recording(overwritten(content, len(content) - 3 * 4096, bytes(2 * 4096)))
        self.assertEqual(sum("overwritten with zeros" in line for line in self.lines("report", path, status=3)), 1)
        self.lines("export", "--format", "dat", "-o", path.with_name("out.dat"), path, status=3)
        self.lines("report", path.with_name("out.dat"))

    def test_a_hole_in_the_header_of_version_6_costs_no_events(self):
        content = (DATA / "instances-v6.dat").read_bytes()
        for at in range(4096, content.rindex(b"options  \0") - 4100, 8192):
            self.assertEqual(self.count(overwritten(content, at, bytes(4096)), "zeros"), 4630)

    def test_a_hole_in_kallsyms_is_told(self):
        content = (DATA / "instances-v6.dat").read_bytes()
        self.assertIn("kallsyms", run("report", self.recording(
            overwritten(content, content.index(b" tick_sched_timer\n"), bytes(18)))).stderr)

    def test_a_hole_from_the_options_into_a_buffer_costs_only_its_chunks(self):
        content = (DATA / "instances-v7-zlib.dat").read_bytes()
        self.assertEqual(self.count(overwritten(content, 0x2000, bytes(4096)), "options breaks off"), 4630)

    def test_a_hole_in_the_formats_of_a_perf_data_is_told(self):
        content = (DATA / "perf-pipe-zstd.data").read_bytes()
        for at in (content.index(b"name: sched_switch") + 40, content.index(b"sched\0", content.index(b"header_event"))):
            self.count(overwritten(content, at, bytes(100)), "format")

    def test_a_cpu_of_the_wrong_size_is_told_and_takes_no_others_events(self):
        content = (DATA / "instances-v6.dat").read_bytes()
        for table in re.finditer(b"flyrecord\0", content):
            for at in (table.end() + 8, table.end() + 24):
                size, = struct.unpack_from("<Q", content, at)
                self.assertLess(self.count(overwritten(content, at, struct.pack("<Q", size - 4096)), "no CPU"), 4630)
                self.assertEqual(self.count(overwritten(content, at, struct.pack("<Q", size + 4096)), "would reach"), 4630)

    def test_a_gap_across_two_cpus_of_a_perf_data_is_one_place_with_a_mark_on_each_cpu(self):
        content = (DATA / "perf-callchain.data").read_bytes()
        at, size = struct.unpack_from("<QQ", content, 40)
        end, samples = at + size, []
        while at < end:
            kind, _, length = struct.unpack_from("<IHH", content, at)
            samples += [(at, struct.unpack_from("<Q", content, at + 32)[0])] * (kind == 9)
            at += length
        turns = [i for i in range(3, len(samples) - 1) if samples[i][1] < samples[i - 1][1]]
        turn = max(turns, key=lambda i: samples[i - 3][1] - samples[i + 1][1])
        start = samples[turn - 1][0]
        path = self.recording(overwritten(content, start, bytes(samples[turn + 1][0] - start)))
        rows = self.records("report", path, status=3)
        marks = [row for row in rows if "damage" in row]
        self.assertEqual(sorted(mark["cpu"] for mark in marks), sorted({row["cpu"] for row in rows}))
        self.assertIn(samples[turn + 1][1], [mark["ts"] for mark in marks])
        self.lines("index", path, status=3)
        self.assertRegex("\n".join(self.lines("check", path, status=3)), r"damaged in 1 place\n  damage: [^\n]*$")


def zstd(content, *flags):
    return subprocess.check_output(["zstd", "-c", *flags], input=content)


class Wrappers(ProgramTest):
    def test_gzip_and_zstd_open_as_files_and_as_pipes(self):
        for name in ("instances-v6.dat", "perf-pipe-zstd.data"):
            content, expected = (DATA / name).read_bytes(), self.lines("report", name)
            for pack in (gzip.compress, zstd):
                path = self.recording(pack(content[:5000]) + pack(content[5000:]))
                self.assert_same(self.lines("report", path), expected)
                with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
                    self.assert_same(self.lines("report", "-", stdin=cat.stdout), expected)

    def test_zstd_with_its_longest_window_is_sound(self):
        path = self.recording(zstd((DATA / "instances-v6.dat").read_bytes(), "--long=31"))
        self.assert_same(self.lines("report", path), self.lines("report", "instances-v6.dat"))

    def test_one_that_is_cut_off_gives_what_came_before(self):
        packed = gzip.compress((DATA / "instances-v6.dat").read_bytes())
        done = run("report", "--count", self.recording(packed[:-4000]))
        self.assertEqual(done.returncode, 3)
        self.assertIn(int(done.stdout), range(3000, 4630))
        self.assertIn("compressed form is cut off", done.stderr)

    def test_an_export_never_replaces_the_wrapped_input(self):
        path = self.recording(gzip.compress((DATA / SAMPLE).read_bytes()))
        before = path.read_bytes()
        self.assertEqual(run("export", "--format", "dat", "--force", "-o", path, path).returncode, 1)
        self.assertEqual(path.read_bytes(), before)

    def test_other_wrappers_are_named(self):
        tar, archive = io.BytesIO(), io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as members:
            members.add(DATA / "no-events.dat", "trace.dat")
        with zipfile.ZipFile(archive, "w") as members:
            members.write(DATA / "no-events.dat", "trace.dat")
            members.write(DATA / "no-events.dat", "other.dat")
        for content, advice in ((tar.getvalue(), "tar -xf"), (gzip.compress(tar.getvalue()), "tar -xf"),
                                (archive.getvalue(), "unzip"), (lzma.compress(b"x"), "xz -d"),
                                (gzip.compress(b""), "empty"), (zstd(zstd(b"x")), "twice")):
            self.assert_fails(1, advice, "report", self.recording(content))

    def test_a_bomb_is_refused(self):
        self.assert_fails(1, "limit of 1000 times", "report", self.recording(zstd(bytes(1 << 24)) * 64))

    def test_a_temporary_folder_that_is_full_or_missing(self):
        def fill():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        path = self.recording(gzip.compress((DATA / SAMPLE).read_bytes()))
        self.assert_fails(1, "set TMPDIR", "report", path, preexec_fn=fill)
        self.assert_fails(1, "set TMPDIR", "report", path, env=os.environ | {"TMPDIR": str(path)})
