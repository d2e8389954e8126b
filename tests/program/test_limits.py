"""Files that cannot be read, machines that are short of something, and the limits that the manual states.

TEST_EFFORT=2 also tries the limits that take seconds or a gigabyte to reach.
"""
import json
import os
import resource
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from made_up_dat import SMALL_PAGE, DatFile, event_format, one_chunk
from made_up_perf import words
from perfetto_traces import CLEARS_STATE, NEEDS_STATE, bundle, deflated, marker, packet
from program import DATA, TRNAV, ProgramTest, run
from stated_limits import GIB, LIMITS, MIB, PERF_BLOCK_END, TEXT_LINE, ctf_event, perf_file, perf_sample

CANNOT_LOAD = 127
IS_SANITIZED = b"san_init\0" in Path(TRNAV).read_bytes()
TRIES_SLOW_LIMITS = int(os.environ.get("TEST_EFFORT", 1)) > 1


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def capped():
    """Work that grew with the square of a limit would not fit."""
    if not IS_SANITIZED:
        limited(resource.RLIMIT_AS, 3 * GIB)()
        limited(resource.RLIMIT_CPU, 20 if TRIES_SLOW_LIMITS else 5)()


class Limits(ProgramTest):
    def widened(self, cpus):
        """A version 6 file in which every CPU has the data of the sample's first."""
        path = self.scratch() / "narrow.dat"
        self.lines("export", "--format", "dat", "--file-version", "6", "-o", path, "time-offset.dat")
        content = path.read_bytes()
        count_at, table_at = content.rindex(b"options  \0") - 4, content.rindex(b"flyrecord\0") + 10
        offset, size = struct.unpack_from("<QQ", content, table_at)
        head = content[:count_at] + struct.pack("<I", cpus) + content[count_at + 4:table_at]
        start = len(head) + 16 * cpus + 8
        return self.recording(head + struct.pack("<QQ", start, size) * cpus + bytes(8) + content[offset:offset + size])

    def test_512_cpus_open_with_64_descriptors(self):
        each, = self.lines("report", "--count", "--cpu", "0", "time-offset.dat")
        self.assertEqual(self.lines("report", "--count", self.widened(512), preexec_fn=limited(resource.RLIMIT_NOFILE, 64)),
                         [str(512 * int(each))])

    def perf_folder(self):
        return shutil.copytree(DATA / "perf-threads.data", self.scratch() / "perf.data", copy_function=shutil.copyfile)

    def test_512_files_of_a_perf_directory_open_with_64_descriptors(self):
        folder = self.perf_folder()
        for number in range(512):
            (folder / f"data.{number}").touch()
        (folder / "data.1").rename(folder / "data.511")
        (folder / "data.1").touch()
        self.assertEqual(self.lines("report", "--count", folder, preexec_fn=limited(resource.RLIMIT_NOFILE, 64)),
                         self.lines("report", "--count", "perf-threads.data"))

    def test_a_missing_file_or_a_fifo_in_a_perf_directory_costs_only_itself(self):
        folder = self.perf_folder()
        (folder / "kcore_dir").mkdir()
        os.mkfifo(folder / "kcore_dir/kallsyms")
        self.lines("dump", folder)
        (folder / "data.1").unlink()
        self.assertIn("data.1 is missing", "".join(self.lines("check", folder, status=3)))
        os.mkfifo(folder / "data.1")
        self.assertIn("data.1: is a pipe", "".join(self.lines("check", folder, status=3)))

    @unittest.skipUnless(TRIES_SLOW_LIMITS, "it is slow")
    def test_a_loss_does_not_decode_the_blocks_of_every_other_cpu(self):
        """Together these blocks are too large for the cache."""
        def block(cpu):
            times = range(1000 + cpu, 1000 + 8000 * cpus, cpus)
            return b"".join(perf_sample(time, cpu) + (lost + words(time, cpu) if n % 2000 == 999 else b"") for n, time in enumerate(times))

        cpus, lost = 256, struct.pack("<IHH", 2, 0, 48) + words(0, 3, 5 << 32 | 5)
        path = self.recording(perf_file(PERF_BLOCK_END.join(map(block, range(cpus)))))
        column, = self.lines("plot", "--cpu", "7", "--columns", "1", "--format", "jsonl", "--threads", "2", path, preexec_fn=capped)
        self.assertEqual(json.loads(column)["count"], 8000)
        self.assertIn(json.loads(column)["gap"], range(4, 4 * cpus + 8))

    def test_too_many_cpus_are_refused(self):
        self.assert_fails(1, "over the limit of 8192", "report", self.widened(8193))

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs terabytes of address space")
    def test_running_out_of_memory_is_a_message(self):
        outcomes = set()
        for megabytes in (*range(8, 32, 2), 500):
            done = run("state", "--at", "+0", "--threads", "2", "cyclictest.dat", stdout=subprocess.DEVNULL,
                       preexec_fn=limited(resource.RLIMIT_AS, megabytes << 20))
            if done.returncode != CANNOT_LOAD:
                outcomes.add((done.returncode, done.stderr))
        self.assertEqual(outcomes, {(0, ""), (1, "trnav: out of memory\n")})

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs terabytes of address space")
    def test_running_out_of_memory_leaves_no_temporary_file(self):
        path = self.recording((DATA / "lost-midstream.dat").read_bytes())
        for words in (("index",), *(("export", "--format", form, "-o", "out") for form in ("dat", "ctf", "ftrace"))):
            failures = 0
            for megabytes in range(8, 500):
                done = run(*words, "--threads", "2", path, cwd=path.parent,
                           preexec_fn=limited(resource.RLIMIT_AS, megabytes << 20))
                if not done.returncode:
                    break
                failures += done.stderr == "trnav: out of memory\n"
                self.assertEqual(list(path.parent.iterdir()), [path], done.stderr)
            self.assertTrue(failures and not done.returncode, done.stderr)
            made, = set(path.parent.iterdir()) - {path}
            made.rename(self.scratch() / "made")

    def test_what_is_no_recording_gets_a_plain_message(self):
        for path, message in ((self.scratch(), "holds no recording"), (self.recording(b""), "the file is empty"),
                              (self.scratch() / "gone", "No such file"), ("/dev/null", "not a file or a pipe")):
            self.assert_fails(1, message, "report", path)

    def test_a_file_that_grows_or_vanishes_while_it_is_read_gives_what_it_had(self):
        expected = self.lines("report", "lost-midstream.dat")
        for disturb in (os.unlink, lambda path: os.truncate(path, 1 << 20)):
            path = self.recording((DATA / "lost-midstream.dat").read_bytes())
            with subprocess.Popen([TRNAV, "report", path], stdout=subprocess.PIPE, encoding="utf-8") as report:
                first = report.stdout.readline()
                disturb(path)
                self.assert_same((first + report.stdout.read()).splitlines(), expected)


class StatedLimits(ProgramTest):
    def check(self, limit, size):
        with tempfile.TemporaryDirectory() as folder:
            events = limit.make(Path(folder, "made"), size)
            done = run("check", "--threads", "2", "made", cwd=folder, preexec_fn=capped)
        return done.returncode, events, done.stdout + done.stderr

    def test_a_recording_at_a_limit_is_whole_and_one_past_it_is_told_why_not(self):
        for limit in (limit for limit in LIMITS if TRIES_SLOW_LIMITS or not limit.is_slow):
            with self.subTest(limit.make.__name__):
                status, events, said = self.check(limit, limit.most)
                self.assertEqual(status, 0, said)
                self.assertIn(f"made: {events:,} event", said)
                status, _, said = self.check(limit, limit.most + limit.step)
                self.assertIn(status, (1, 3), said)
                self.assertIn(limit.cause, said)

    def text(self, *lines):
        return self.recording("".join(f"{TEXT_LINE}{line}\n" for line in lines).encode(), "made.txt")

    def count_of_damaged(self, path):
        return int(self.lines("report", "--count", path, status=3, preexec_fn=capped)[0])

    def test_a_cpu_is_read_past_1000_bad_chunk_sizes(self):
        chunk = one_chunk(SMALL_PAGE)[4:]
        for faults in (1000, 1001):
            data = struct.pack("<I", 2 * faults + 1) + chunk + (b"\xff" * 4 + chunk[4:] + chunk) * faults
            path = DatFile(self.scratch() / "made.dat", is_compressed=True).buffer(data=data).finish()
            self.assertEqual(self.count_of_damaged(path), 1001)

    def test_a_perf_data_is_read_past_1000_bad_records(self):
        """The last sample before a fault is in doubt too, even the one at which the first 256 KiB end."""
        for faults, samples in ((1000, 1000 * 7 + 8), (1001, 1001 * 7)):
            runs = (b"".join(perf_sample(1000 + 8 * run + number) for number in range(8)) for run in range(faults + 1))
            self.assertEqual(self.count_of_damaged(self.recording(perf_file((b"\xff" * 8).join(runs)))), samples)

    @unittest.skipUnless(TRIES_SLOW_LIMITS, "it is slow")
    def test_past_65536_gaps_some_waits_become_unknown(self):
        """Before each loss comes a wait that is known. The gaps lie closest together around the short ones."""
        def switch(old, new):
            return f"sched_switch: prev_comm=a prev_pid={old} prev_prio=120 prev_state=S ==> next_comm=a next_pid={new} next_prio=120"

        def waits(gaps):
            lines, made = [], set()
            for number in range(gaps + 1):
                begin = 1_000_000 + 100 * number
                end = begin + 10 + number % 50
                lines += ["CPU:0 [LOST 1 EVENTS]\n"] * (number > 0)
                lines += [f"a-{task} [000] {time / 1e6:.6f}: {body}\n" for task, time, body in (
                    (2, begin - 1, switch(2, 1)), (1, begin, "sched_wakeup: comm=a pid=2 prio=120 target_cpu=000"), (1, end, switch(1, 2)))]
                made.add((begin * 1000, end * 1000))
            path = self.recording("".join(lines).encode(), "made.txt")
            return made, {(span["begin"], span["end"]) for span in self.records("spans", "wakeup", path)}

        made, found = waits(65536)
        self.assertTrue(found == made)
        made, found = waits(65537)
        self.assertTrue(found and found < made)

    def test_a_print_format_past_1_mib_gives_the_fields(self):
        for size, text in ((MIB - 1, "seen 7"), (MIB + 1, "f0=7")):
            print_format = '"seen %d",' + "REC->f0".rjust(size - 10)
            path = DatFile(self.scratch() / "made.dat", [event_format(1, 3, print_format)]).buffer().finish()
            self.assertEqual(self.records("report", path)[0]["text"], text)

    def test_a_line_past_60000_bytes_is_no_event(self):
        for length, events in ((60000, 3), (60001, 2)):
            path = self.text("k=1", "k=".ljust(length - len(TEXT_LINE), "x"), "k=1")
            self.assertEqual(run("report", "--count", path).stdout, f"{events}\n")

    def test_a_line_has_up_to_128_pairs_and_64_other_fields(self):
        for most, field in ((128, "k{}=1"), (64, "k{}: 1")):
            for count in (most, most + 1):
                line = " ".join(field.format(chr(97 + number // 26) + chr(97 + number % 26)) for number in range(count))
                record = self.records("report", self.text(line, line, line))[0]
                self.assertEqual((len(record["fields"]), record["text"]), (most, line))

    def test_a_perfetto_stack_keeps_its_innermost_1023_frames(self):
        for depth, outermost in ((1023, "main"), (1024, "[truncated]")):
            names = [(5, [(1, 1), (2, "main")]), (5, [(1, 2), (2, "inner")]), (6, [(1, 1), (2, 1)]), (6, [(1, 2), (2, 2)])]
            stack = (7, [(1, 1), (2, 1), *[(2, 2)] * (depth - 1)])
            path = self.recording(packet(bundle(0)) + packet(CLEARS_STATE, (12, [*names, stack])) +
                                  packet((8, 100), NEEDS_STATE, (66, [(1, 0), (2, 40), (3, 41), (4, 1)])))
            folded, = self.lines("export", "--format", "folded", "-o", "-", path)
            self.assertEqual(folded.split()[0].split(";")[1:], [outermost, *["inner"] * (1022 + (depth > 1023))])

    def test_a_compressed_packet_may_unpack_to_1000_times_its_size(self):
        event = packet(bundle(0, marker(1000, 5, "x")))
        for size, status in ((MIB, 0), (16 * MIB, 3)):
            said = self.lines("check", self.recording(event + deflated(packet((900, bytes(size))))), status=status)
            self.assertEqual("more than the limit" in "".join(said), bool(status))

    def test_a_floating_point_number_has_16_32_or_64_bits(self):
        for exponent, mantissa, status in ((5, 11, 0), (8, 24, 0), (11, 53, 0), (15, 113, 3)):
            path, size = self.scratch() / "trace", (exponent + mantissa) // 8
            ctf_event(path, f"floating_point {{ exp_dig = {exponent}; mant_dig = {mantissa}; }} x;", bytes(size))
            self.assertEqual("16, 32 or 64" in "".join(self.lines("check", path, status=status)), bool(status))

    def test_a_filter_may_nest_100_deep_and_have_20000_parts(self):
        path = self.text("k=1")
        for make, most, too_many in ((lambda levels: "(" * (levels - 1) + "e" + ")" * (levels - 1), 100, 101),
                                     (lambda names: "||".join("e" * names), 10000, 20001)):
            self.assertEqual(self.lines("report", "--count", "-F", make(most), path, preexec_fn=capped), ["1"])
            self.assert_fails(2, "over the limit", "report", "-F", make(too_many), path)

    def test_there_may_be_eight_keys(self):
        for command in (["stats"], ["spans", "wakeup"]):
            keys = [f"CPU+{number}" for number in range(9)]
            self.assertTrue(self.records(*command, "--by", ",".join(keys[:8]), "sched-twin.dat"))
            self.assert_fails(2, "8 keys", *command, "--by", ",".join(keys), "sched-twin.dat")

    @unittest.skipUnless(TRIES_SLOW_LIMITS, "it is slow")
    def test_there_may_be_a_million_groups(self):
        path = self.text(*(f"k={number}" for number in range(1_000_001)))
        words = ("stats", "--by", "k", "--top", "1", "--threads", "2", path)
        self.assertEqual(self.records(*words, "-F", "k > 0")[0]["count"], 1)
        self.assert_fails(2, "1,000,000 groups", *words, preexec_fn=capped)

    def test_why_takes_a_name_that_up_to_16_tasks_have(self):
        switch = ("twin-{0} [000] 1.{0}: sched_switch: prev_comm=twin prev_pid={0} prev_prio=120 prev_state=R ==> "
                  "next_comm=twin next_pid={1} next_prio=120\n")
        for count in (16, 17):
            path = self.recording("".join(switch.format(100 + turn, 100 + (turn + 1) % count) for turn in range(count)).encode())
            words = ("why", "--task", "twin", "--since", "1.1", "--until", "1.2", path)
            if count == 16:
                self.assertEqual(len(self.records(*words)), 16)
            else:
                self.assert_fails(2, "17 tasks", *words)

    def test_a_percentile_is_exact_for_up_to_128_events(self):
        for count in (128, 129):
            path = self.text(*(f"k={1_000_000 + number}" for number in range(count)))
            self.assertEqual("~" in "".join(self.lines("stats", "--of", "k", path)), count > 128)
