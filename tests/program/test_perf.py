"""perf.data through the subcommands, with perf itself as the oracle."""
import gzip
import re
import subprocess

from program import DATA, ProgramTest, run

CHAINS, GROUP, PIPE = "perf-callchain.data", "perf-group-read.data", "perf-pipe-zstd.data"
SYMBOLS = ("--kallsyms", "perf.kallsyms")


class AgainstPerf(ProgramTest):
    def perf(self, *words: str) -> str:
        return subprocess.run(["perf", *words, "-f"], cwd=DATA, env={"PATH": "/usr/bin:/bin", "HOME": self.scratch()},
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=True).stdout

    def script(self, file: str, fields: str) -> list[list[str]]:
        return [line.split() for line in self.perf("script", "-i", file, "-G", "--ns", "-F", fields).splitlines()]

    def ours(self, file: str, *fields: str) -> list[list[str]]:
        """In perf's words."""
        def words(record: dict) -> list[str]:
            record["pid"] = -1 if record["pid"] is None else record["pid"]
            record["comm"] = (record["comm"] or f":{record['pid']}").replace("<idle>", "swapper")
            record["ts"] = f"{record['ts'] // 10**9}.{record['ts'] % 10**9:09}:"
            record["cpu"] = f"[{record['cpu']:03}]"
            record["event"] += ":"
            return " ".join(str((record["fields"] | record)[field]) for field in fields).split()

        return [words(record) for record in self.records("report", file)]

    def test_tracepoints_have_perfs_tasks_and_text(self):
        for file in (CHAINS, PIPE, "perf-threads.data"):
            with self.subTest(file):
                self.assert_same(sorted(self.ours(file, "comm", "pid", "cpu", "ts", "event", "text")),
                                 sorted(self.script(file, "trace:comm,tid,cpu,time,event,trace")))

    def test_a_group_read_gives_each_counters_change(self):
        self.assert_same(self.ours(GROUP, "ts", "period", "event"), self.script(GROUP, "time,period,event"))

    def test_call_chains_are_perfs(self):
        # An empty symfs keeps both from this machine's programs, so user frames are offsets in their files.
        flags = (*SYMBOLS, "--symfs", str(self.scratch()))

        def name(frame: str) -> str:
            address, symbol, file = re.fullmatch(r"\s*(\w+) (.*) \((.*)\)", frame).groups()
            if file == "[unknown]":
                return f"0x{address}"
            return f"{file.split('/')[-1]}+0x{address}" if symbol == "[unknown]" else symbol

        chains = self.perf("script", "-i", CHAINS, *flags, "-F", "tid,ip,sym,dso").strip("\n").split("\n\n")
        self.assert_same([record["stack"] for record in self.records("report", CHAINS, *flags)],
                         [[name(frame) for frame in chain.split("\n")[1:]] for chain in chains])

    def test_the_header_has_what_perf_tells(self):
        told = self.perf("report", "--header-only", "-i", CHAINS)
        facts = dict(re.findall(r"^# (\w[\w ]*?) *: +(.*?) *$", told, re.MULTILINE))
        rows = [row for row in self.records("dump", CHAINS) if row["pane"].lower() == "header"]
        ours = {row["label"]: row["value"] for row in rows}
        for label, fact in {"Host": "hostname", "Kernel": "os release", "perf version": "perf version",
                            "Architecture": "arch", "CPU": "cpudesc", "CPU id": "cpuid", "Command": "cmdline"}.items():
            self.assertEqual(ours[label], facts[fact])
        self.assertEqual(ours["CPUs"], f"{facts['nrcpus online']} online, {facts['nrcpus avail']} available")
        self.assertEqual(ours["Memory"], f"{int(facts['total memory'].split()[0]):,} KiB")
        self.assertEqual(ours["First sample"][:-3], facts["time of first sample"])
        self.assertEqual(ours["Last sample"][:-3], facts["time of last sample"])
        for name, number in re.findall(r"(\w+) = (\d+)", facts["pmu mappings"]):
            self.assertEqual(ours[name], f"type {number}")
        self.assertEqual([row["value"] for row in rows[-4:]], re.findall(r"event : name = (.*?),", told))


class Reporting(ProgramTest):
    def test_a_filter_matches_a_frame(self):
        expected = [record for record in self.records("report", CHAINS, *SYMBOLS)
                    if any("ext4" in frame for frame in record["stack"])]
        self.assert_same(self.records("report", CHAINS, *SYMBOLS, "-F", 'STACK ~ "*ext4*"'), expected)

    def test_text_has_a_line_for_each_frame(self):
        self.assertEqual(self.lines("report", CHAINS, *SYMBOLS)[2], "\t=> try_to_wake_up+0x2d2")
        self.assertEqual(self.lines("report", CHAINS)[2], "\t=> [kernel]+0xe29f2")

    def test_symbols_of_another_kernel_are_refused_aloud(self):
        other = self.recording(b"ffffffffa3c00000 T _text\nffffffffa3c00100 T wrong\nffffffffa5000000 T _etext\n")
        done = run("report", CHAINS, "--kallsyms", other)
        self.assertIn("is not of the kernel that was recorded", done.stderr)
        self.assertEqual(done.stdout, run("report", CHAINS).stdout)
        self.assert_fails(1, "--kallsyms: missing", "report", CHAINS, "--kallsyms", "missing")

    def test_symbols_may_be_compressed(self):
        packed = gzip.compress((DATA / "perf.kallsyms").read_bytes())
        self.assertEqual(self.lines("report", CHAINS, "--kallsyms", self.recording(packed))[2], "\t=> try_to_wake_up+0x2d2")
        self.assert_fails(1, "cut off", "report", CHAINS, "--kallsyms", self.recording(packed[:-20]))
        bomb = self.recording(subprocess.check_output(["zstd", "-q"], input=bytes(1_000_000)) * 257)
        self.assert_fails(1, "limit of 256", "report", CHAINS, "--kallsyms", bomb)

    def test_the_side_band_needs_all(self):
        everything = self.records("report", CHAINS, "--all")
        self.assert_same([record for record in everything if not record["event"].startswith("perf:")],
                         self.records("report", CHAINS))
        self.assertEqual(self.lines("report", CHAINS, "--all", "--count"), [str(len(everything))])
        self.assertLessEqual({"perf:comm", "perf:fork", "perf:exit", "perf:mmap"}, {one["event"] for one in everything})
        self.assert_fails(2, "--all", "report", CHAINS, "-F", "perf:fork")

    def test_what_was_not_recorded_is_null(self):
        records = self.records("report", "perf-no-time.data")
        self.assertEqual([(record["ts"], record["cpu"]) for record in records], [(None, None)] * 432)

    def test_a_pipe_gives_what_the_file_gives(self):
        for file in (PIPE, CHAINS, "idle-gaps.dat"):
            with self.subTest(file), subprocess.Popen(["cat", DATA / file], stdout=subprocess.PIPE) as writer:
                self.assert_same(self.lines("report", "-", stdin=writer.stdout), self.lines("report", file))

    def test_a_spool_that_cannot_be_made_is_explained(self):
        done = run("report", PIPE, env={"TMPDIR": "/nonexistent"})
        self.assertEqual(done.returncode, 3)
        self.assertIn("set TMPDIR", done.stderr)
