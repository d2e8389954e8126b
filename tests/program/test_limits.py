"""Files that cannot be read, and machines that are short of something."""
import os
import resource
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from program import DATA, TRNAV, ProgramTest, run

CANNOT_LOAD = 127
IS_SANITIZED = b"san_init\0" in Path(TRNAV).read_bytes()


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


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
