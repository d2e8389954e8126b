"""The command line, input and output, exit statuses, dump and check."""
import csv
import os
import re
import resource
import subprocess
import time

from program import DATA, ROOT, TRNAV, ProgramTest, Terminal, run

SMALL = "time-date.dat"


class CommandLine(ProgramTest):
    def test_the_manual_has_every_option(self) -> None:
        options = re.findall(r"^  (-[-\w]+)", "\n".join(self.lines("--help")), re.MULTILINE)
        manual = (ROOT / "docs/commands.md").read_text()
        self.assertIn("--since", options)
        self.assertEqual([option for option in options if not re.search(f"`{option}[` ]", manual)], [])

    def test_flags_that_we_lack_are_refused_by_name(self) -> None:
        for flag in ("-G", "-H", "--profile", "--by-comm"):
            with self.subTest(flag=flag):
                self.assert_fails(2, f"option {flag} is not supported", "report", SMALL, flag)
        self.assert_fails(2, "option -G is not supported", "report", "-tG", SMALL)

    def test_a_prefix_is_not_taken_for_an_option(self) -> None:
        self.assert_fails(2, "option --raw is not supported", "report", "--raw", SMALL)
        self.assert_fails(2, "did you mean --format?", "report", "--form=csv", SMALL)

    def test_a_refusal_offers_what_the_command_takes(self) -> None:
        for ending, *words in (
                ("--pid does not apply to stats, only to report; use -F 'PID == N'", "stats", "--pid", "1"),
                ("--pid does not apply to why, only to report; use --task TASK", "why", "--pid=1"),
                ("--pid does not apply to check, only to report", "check", "--pid", "1"),
                ("--tag is not supported; see trnav --help", "stats", "--tag"),
                ("--json is not supported; use --format jsonl", "stats", "--json"),
                ("--json is not supported; see trnav --help", "export", "--json"),
                ("--tpo is not supported; did you mean --top?", "stats", "--tpo", "3"),
                ("--histogran is not supported; --histogram is only for spans and diff", "report", "--histogran"),
                ("--by does not apply to report, only to stats, spans and plot", "report", "--by"),
                ("--force does not apply to report, only to export, calls and plot", "report", "--force=yes"),
                ("--task does not apply to report, only to spans, plot, tasks, diagnose, diff and why; use -F 'TASK == N'", "report", "--task", "1")):
            done = run(*words)
            self.assertEqual((done.returncode, done.stderr), (2, f"trnav: option {ending}\n"))

    def test_no_misspelling_is_answered_with_an_option_that_is_then_refused(self) -> None:
        options = re.findall(r"^  (--[-\w]+)", "\n".join(self.lines("--help")), re.MULTILINE)
        for command in ("report", "check", "export", "stats", "why"):
            taken = {line.split("\t")[0] for line in self.lines("--complete", command, "-")}
            offered = {offer for option in options for offer in
                       re.findall(r"(?:did you mean|use) ([-\w]+)", run(command, option + "z").stderr)}
            self.assertEqual(offered, taken & set(options))

    def test_misused_options(self) -> None:
        self.assert_fails(2, "--cpu needs a value", "report", SMALL, "--cpu")
        self.assert_fails(2, "--count takes no value", "report", SMALL, "--count=1")
        self.assert_fails(2, "-F does not apply", "check", SMALL, "-F", "sched")
        self.assert_fails(2, "only once", "report", "-", "-")

    def test_misspelt_and_misplaced_commands(self) -> None:
        self.assert_fails(2, "did you mean report?", "reprot", SMALL)
        self.assert_fails(2, "the command comes first", SMALL, "check")

    def test_without_a_terminal_it_reports(self) -> None:
        self.assert_same(self.lines(SMALL, "-t", "--cpu", "2"), self.lines("report", SMALL, "-t", "--cpu", "2"))

    def test_on_a_terminal_report_flags_need_the_command(self) -> None:
        terminal = Terminal()
        self.assert_fails(2, "try trnav report", SMALL, "--count", stdout=terminal.device)
        self.assertEqual(terminal.close(), "")


class Input(ProgramTest):
    def test_the_default_file(self) -> None:
        folder = self.scratch()
        self.assert_fails(1, "trace.dat: No such file", "report", cwd=folder)
        # Formats go by content, so either name may hold a trace.dat.
        (folder / "perf.data").symlink_to(DATA / "markers.dat")
        self.assertEqual(self.lines("--count", cwd=folder), ["829"])
        (folder / "trace.dat").symlink_to(DATA / SMALL)
        self.assertEqual(self.lines("--count", cwd=folder), ["252"])

    def test_names_that_look_like_something_else(self) -> None:
        for name in ("-t", "reports"):
            path = self.recording((DATA / SMALL).read_bytes(), name)
            self.assertEqual(self.lines("--count", "--", name, cwd=path.parent), ["252"])

    def test_standard_input_from_a_file(self) -> None:
        with open(DATA / SMALL, "rb") as file:
            self.assertEqual(self.lines("report", "--count", "-", stdin=file), ["252"])

    def test_a_pipe_is_read_like_its_file(self) -> None:
        with subprocess.Popen(["cat", DATA / SMALL], stdout=subprocess.PIPE) as cat:
            self.assert_same(self.lines("report", "-", stdin=cat.stdout), self.lines("report", SMALL))

    def test_what_cannot_be_read_is_named_with_its_cause(self) -> None:
        for command in ("report", "dump", "check"):
            for path, cause in ((DATA, "is a directory"), (self.recording(b""), "the file is empty"),
                                (self.recording(b"something else"), "not a recording")):
                with self.subTest(command=command, cause=cause):
                    self.assert_fails(1, f"{path}: {cause}", command, path)
        self.assert_fails(1, "(at 0x", "report", self.recording((DATA / SMALL).read_bytes()[:100]))

    def test_a_file_name_cannot_steer_the_terminal(self) -> None:
        self.assert_fails(1, r"a\x1b[2Jb: No such file", "report", "a\x1b[2Jb")


class Output(ProgramTest):
    EVERY_WRITER = (["report"], ["report", "--count"], ["report", "-E"], ["report", "--format", "jsonl"], ["dump"],
                    ["check"], ["--help"])
    LONG_REPORT = [TRNAV, "report", "--format", "jsonl", DATA / "lost-midstream.dat"]

    def test_a_closed_pipe_is_no_error(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for words in self.EVERY_WRITER:
            done = run(*words, SMALL, stdout=writer)
            self.assertEqual((done.returncode, done.stderr), (0, ""), words)

    def test_a_reader_may_leave_half_way(self) -> None:
        with subprocess.Popen(self.LONG_REPORT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))

    def test_a_full_disk_is_an_error(self) -> None:
        with open("/dev/full", "wb") as full:
            for words in self.EVERY_WRITER:
                self.assert_fails(1, "No space left on device", *words, SMALL, stdout=full)

    def test_a_size_limit_half_way_is_an_error(self) -> None:
        with open(self.scratch() / "out", "wb") as out:
            self.assert_fails(1, "File too large", "report", "cyclictest.dat", stdout=out,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))

    def report_to_slow_reader(self, stderr: int) -> bytes:
        """The report is larger than a pipe, so it lasts until we have read it: longer than the bar's delay."""
        with subprocess.Popen(self.LONG_REPORT, stdout=subprocess.PIPE, stderr=stderr) as process:
            process.stdout.readline()
            time.sleep(0.15)
            return process.communicate()[1]

    def test_progress_is_shown_on_a_terminal_and_then_erased(self) -> None:
        terminal = Terminal()
        self.report_to_slow_reader(terminal.device)
        self.assertRegex(terminal.close(), r"^(\[[# ]{30}\] +\d+%\r)+ {37}\r$")

    def test_progress_stays_out_of_logs(self) -> None:
        self.assertEqual(self.report_to_slow_reader(subprocess.PIPE), b"")


class Check(ProgramTest):
    def test_whole(self) -> None:
        (line,) = self.lines("check", "cyclictest.dat")
        self.assertRegex(line, r"^cyclictest.dat: 8,453 events, 4 CPUs, [\d.]+ s; whole$")

    def test_losses(self) -> None:
        self.assertEqual(self.lines("check", "s390x-lost.dat", status=3), [
            "s390x-lost.dat: 773 events, 2 CPUs, 1.385 s; 17,832 events lost in 2 places",
            "  loss: CPU 0 lost 9,375 events before 30.670024330",
            "  loss: CPU 1 lost 8,457 events before 32.023615300"])

    def test_damage(self) -> None:
        summary, detail = self.lines("check", self.cut_recording(), status=3)[:2]
        self.assertIn("damaged in 1 place", summary)
        self.assertRegex(detail, r"^  damage: buffer a, CPU 3: .* \(at 0x\w+\)")

    def test_every_file_is_checked_and_the_worst_decides(self) -> None:
        for paths, status in (([SMALL, SMALL], 0), (["s390x-lost.dat", SMALL], 3),
                              (["absent", "s390x-lost.dat", SMALL], 1)):
            self.assertEqual([record["file"] for record in self.records("check", *paths, status=status)],
                             [path for path in paths if path != "absent"])

    def test_records(self) -> None:
        expected = {"file": "s390x-lost.dat", "events": 773, "lost": 17832, "losses": 2, "damage": 0, "steps_back": 0}
        self.assertEqual(self.records("check", "s390x-lost.dat", status=3), [expected])
        self.assertEqual(list(csv.DictReader(self.lines("check", "s390x-lost.dat", "--format", "csv", status=3))),
                         [{name: str(value) for name, value in expected.items()}])


class Dump(ProgramTest):
    def facts(self, *words: str) -> list[tuple[str, str]]:
        return [(record["label"], record["value"]) for record in self.records("dump", *words)]

    def test_the_header(self) -> None:
        for path, fact in (("s390x-lost.dat", ("Byte order", "big-endian")),
                           ("i686-lost.dat", ("Kernel long", "4 bytes")),
                           ("instances-v6.dat", ("Format", "trace.dat version 6")),
                           ("cyclictest.dat", ("TRACECLOCK", "mono"))):
            self.assertIn(fact, self.facts(path))

    def test_the_cpus_add_up(self) -> None:
        lines = self.lines("dump", "instances-v7-zlib.dat")
        counts = re.findall(r"^ +\d+ +([\d,]+) .* 0x", "\n".join(lines[lines.index("Buffers"):]), re.MULTILINE)
        self.assertEqual((len(counts), sum(int(count.replace(",", "")) for count in counts)), (12, 4630))

    def test_it_has_the_offsets_that_trace_cmd_has(self) -> None:
        theirs = subprocess.run(["trace-cmd", "dump", "--sections", "--options", "-i", DATA / "instances-no-top.dat"],
                                check=True, capture_output=True, text=True).stdout
        ours = "\n".join(self.lines("dump", "instances-no-top.dat"))
        offsets = {int(offset) for offset in re.findall(r"(?:Section +\d+ @ |\d (?=\d+\t\d+\t\[id))(\d+)", theirs)}
        self.assertGreater(len(offsets), 15)
        self.assertEqual(offsets - {int(offset, 16) for offset in re.findall(r"0x\w+", ours)}, set())

    def test_all_adds_the_texts(self) -> None:
        usual, everything = self.facts("markers.dat"), self.facts("markers.dat", "--all")
        for line in ("field: u64 timestamp; offset:0; size:8; signed:0;", "ffffffffab000000 T _stext",
                     '0xffffffffac34c2b8 : "CPU_ON"', "351 w-markers", "name: sched_switch"):
            self.assertNotIn(("", line), usual)
            self.assertIn(("", line), everything)
        self.assertEqual(self.facts("latency-v7-zstd.dat", "--all").count(("", "# tracer: wakeup_rt")), 1)

    def test_csv_has_what_json_has(self) -> None:
        words = ("dump", "markers.dat")
        self.assert_same(list(csv.DictReader(self.lines(*words, "--format", "csv"))),
                         [{name: str(value) for name, value in row.items()} for row in self.records(*words)])

    def test_damage_is_reported_after_the_facts(self) -> None:
        done = run("dump", self.cut_recording())
        self.assertEqual(done.returncode, 3)
        self.assertIn("Buffers\n", done.stdout)
        self.assertIn("buffer a, CPU 3", done.stderr)
