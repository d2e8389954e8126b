"""trnav report: its lines against trace-cmd's, selection, and the formats for programs."""
import csv
import json
import re
import subprocess

from program import DATA, ProgramTest, Word, lines_of, run

CYCLIC = "cyclictest.dat"
EVENT_LINE = re.compile(r"^( *\w+: |   )?.{16}(-\d+ +\[\d{3}\])(?: [.a-zA-Z][.\w]{4}|-0x\w+)?( *\d[\d.]*: .*)$")


def comparable(lines: list[str]) -> list[str]:
    """Without task names, as trace-cmd gives a task one for all time, and without the flags that 3.1 lacks."""
    return [EVENT_LINE.sub(r"\1\2\3", line) for line in lines]


def peer(*words: str) -> list[str]:
    return lines_of(subprocess.run(["trace-cmd", "report", "-N", *words], cwd=DATA, check=True, capture_output=True,
                                   encoding="utf-8").stdout)


class AgainstTraceCmd(ProgramTest):
    def assert_agrees(self, path: str, *flags: str) -> None:
        with self.subTest(path=path, flags=flags):
            words = (*flags, "-i", path)  # trace-cmd ignores a filter after the file
            self.assert_same(comparable(self.lines("report", *words)), comparable(peer(*words)))

    def test_recordings(self) -> None:
        for path in (CYCLIC, "s390x-lost.dat", "lost-midstream.dat", "empty-cpus.dat", "no-events.dat",
                     "instances-no-top.dat", "clock-counter.dat", "latency-v7-zstd.dat"):
            self.assert_agrees(path)

    def test_times(self) -> None:
        for flags in (["-t"], ["--ts-diff"], ["--ts-diff", "-t"], ["--align-ts"], ["--align-ts", "--cpu", "2"],
                      ["--ts-diff", "-F", "sched_switch"]):
            self.assert_agrees(CYCLIC, *flags)
        for path in ("time-date.dat", "time-offset.dat", "clock-tsc2nsec.dat"):
            for flag in ("-t", "--raw-ts", "--nodate"):
                self.assert_agrees(path, flag)

    def test_selection(self) -> None:
        for flags in (["-I"], ["-S"], ["-I", "-S"], ["--cpu", "0,2-3"], ["--cpu", "1:2"], ["-F", "sched_wak.*"],
                      ["-F", "irq", "-F", "sched_switch: next_pid == 0"], ["-v", "-F", "sched_switch: next_pid == 0"],
                      ["-F", "sched", "-v", "-F", "sched_switch", "-F", "sched_waking"], ["-F", "sched.*: CPU == 1"]):
            self.assert_agrees(CYCLIC, *flags)

    def test_raw_fields(self) -> None:
        self.assert_agrees(CYCLIC, "-R", "-F", "sched", "-F", "irq")
        self.assert_agrees(CYCLIC, "-r", "sched_switch")
        self.assert_agrees("s390x-lost.dat", "-R")

    def test_event_list(self) -> None:
        self.assert_agrees(CYCLIC, "-E")

    def test_flag_letters(self) -> None:
        letters = re.compile(r"-\d+ +\d+ ?(\S{5}) ")
        ours, theirs = ([letters.search(line)[1] for line in lines[1:]]
                        for lines in (self.lines("report", "-l", CYCLIC), peer("-l", "-i", CYCLIC)))
        self.assert_same(ours, theirs)


class Lines(ProgramTest):
    def test_layouts(self) -> None:
        rest = ": sched_waking:         comm=migration/3 pid=29 prio=0 target_cpu=003"
        for flags, start in (([], "       trace-cmd-597   [003] d..3.   187.263474"),
                             (["-N"], "       trace-cmd-597   [003] d..3.   187.263474"),
                             (["-lt"], "trace-cm-597     3d..3.   187.263473616"),
                             (["--ts-offset", "1000000"], "       trace-cmd-597   [003] d..3.   187.264474"),
                             (["--ts-offset", "-188000000000"], "       trace-cmd-597   [003] d..3.    -0.736526")):
            with self.subTest(flags=flags):
                self.assertEqual(self.lines("report", CYCLIC, *flags)[:2], ["cpus=4", start + rest])

    def test_control_bytes_are_escaped(self) -> None:
        for flags in ([], ["-R"], ["-l"], ["--fields", "comm,buf"], ["--format", "csv"]):
            with self.subTest(flags=flags):
                text = "\n".join(self.lines("report", "markers.dat", *flags))
                self.assertIn(r"escape \x1b[31mred", text)
                self.assertIn(r"not UTF-8: \xff\xfe \xc3 end", text)
                self.assertNotRegex(text, "[\0-\x08\x0b-\x1f\x7f]")

    def test_a_stack_goes_with_its_event_in_text_only(self) -> None:
        words = ("report", "armv7l-events.dat", "-F", "sched_switch")
        self.assertEqual(sum(" kernel_stack: " in line for line in self.lines(*words)), 5)
        self.assertEqual({record["event"] for record in self.records(*words)}, {"sched:sched_switch"})

    def test_a_stack_has_all_its_frames_in_every_format(self) -> None:
        words = ("report", "armv7l-events.dat", "-F", "kernel_stack")
        stacks = [record["fields"] for record in self.records(*words)]
        sizes = [stack["size"] for stack in stacks]
        self.assertTrue(set(sizes) - {8})
        self.assertEqual([len(stack["caller"]) for stack in stacks], sizes)
        self.assertEqual([len(record["caller"]) for record in self.records(*words, "--fields", "caller")], sizes)
        self.assertEqual([line.count("0x") for line in self.lines(*words, "--fields", "caller")], sizes)
        self.assertEqual([(line.count(",") + 1) // 4 for line in self.lines(*words, "-R")[1:]], sizes)

    def test_threads_change_nothing(self) -> None:
        words = ("report", "lost-midstream.dat", "--ts-diff", "--threads")
        for threads in ("2", "7"):
            self.assert_same(self.lines(*words, threads), self.lines(*words, "1"))


class Selecting(ProgramTest):
    def count(self, *words: Word) -> int:
        (line,) = self.lines("report", "--count", *words)
        return int(line)

    def test_count(self) -> None:
        self.assertEqual(self.count(CYCLIC), 8453)
        self.assertEqual(self.count("no-events.dat"), 0)
        self.assertEqual(self.count(CYCLIC, "--cpu", "9"), 0)

    def test_a_count_leaves_out_losses_and_says_so(self) -> None:
        done = run("report", "--count", "lost-midstream.dat")
        self.assertEqual((done.returncode, done.stdout), (0, "29579\n"))
        self.assertIn("2,026 events lost in 5 places", done.stderr)

    def test_a_filter_applies_wherever_it_stands(self) -> None:
        wakings = ("-F", "sched_waking: pid == 602")
        for words in ((*wakings, CYCLIC), (CYCLIC, *wakings), (*wakings, "-i", CYCLIC), ("-i", CYCLIC, *wakings)):
            self.assertEqual(self.count(*words), 100)

    def test_a_v_that_negates_nothing_is_pointed_out(self) -> None:
        self.assertIn("-v has no effect", run("report", "--count", CYCLIC, "-F", "irq", "-v").stderr)
        self.assertEqual(run("report", "--count", CYCLIC, "-v", "-F", "irq").stderr, "")

    def test_time_limits_are_inclusive_and_as_shown(self) -> None:
        def seconds(time: int) -> str:
            return f"{time // 10**9}.{time % 10**9:09}"

        times = [record["ts"] for record in self.records("report", CYCLIC, "--fields", "ts")]
        first, since, until = times[0], times[1000], times[2000]
        for flags in (["--since", seconds(since), "--until", seconds(until)],
                      ["--since", f"+{since - first}ns", "--until", "+" + seconds(until - first)],
                      ["--since", seconds(since - first), "--until", f"+{until - first}ns", "--align-ts"],
                      ["--since", str(since), "--until", str(until), "--raw-ts"]):
            with self.subTest(flags=flags):
                self.assertEqual(self.count(CYCLIC, *flags), 1001)

    def test_losses_stay_unless_their_cpu_is_left_out(self) -> None:
        records = self.records("report", "lost-midstream.dat", "-F", "sched_switch", "--cpu", "1")
        self.assertEqual([record["lost"] for record in records if "lost" in record], [336, 504])

    def test_a_bad_filter_is_pointed_at(self) -> None:
        done = run("report", CYCLIC, "-F", "sched_switch: nxt_pid == 0")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        message, typed, pointer = lines_of(done.stderr)
        self.assertIn("next_pid", message)
        self.assertEqual(pointer.index("^"), typed.index("nxt_pid"))

    def test_bad_values(self) -> None:
        for words in (("--cpu", "3-1"), ("--cpu", "1} || {2"), ("--since", "noon"), ("--until", ""),
                      ("--ts-offset", "1s"), ("--threads", "0"), ("--format", "xml"), ("-r", "nothing"),
                      ("--fields", "nothing"), ("--fields", "ts,,cpu"), ("--fields", "ts,ts"),
                      ("--ts-diff", "--format", "csv"), ("-E", "--format", "jsonl")):
            with self.subTest(words=words):
                self.assert_fails(2, words[0], "report", CYCLIC, *words)


class Records(ProgramTest):
    def table(self, *words: Word) -> list[dict[str, str]]:
        return list(csv.DictReader(self.lines("report", "--format", "csv", *words), strict=True))

    def with_task_named(self, name: bytes) -> Word:
        """A recording whose task w-mix has this name instead."""
        return self.recording((DATA / "instances-v6.dat").read_bytes().replace(b"w-mix", name.ljust(5, b"x")))

    def test_json_event_and_loss(self) -> None:
        self.assertEqual(self.lines("report", "--format", "jsonl", "s390x-lost.dat")[:2], [
            '{"ts":30670024330,"cpu":0,"buffer":"","lost":9375}',
            '{"ts":30670024330,"cpu":0,"pid":202,"comm":"dd","buffer":"","event":"raw_syscalls:sys_exit",'
            '"fields":{"id":4,"ret":512},"text":"NR 4 = 512"}'])

    def test_json_keeps_the_text_of_markers(self) -> None:
        texts = [record["fields"]["buf"] for record in self.records("report", "markers.dat", "-F", "print")]
        for text in ("tab\there\nsecond line\nthird line\n", 'percent %s %d %n backslash \\ quote " end\n',
                     "not UTF-8: \\xff\\xfe \\xc3 end\n"):
            self.assertIn(text, texts)

    def test_json_is_valid_for_any_name(self) -> None:
        for name, shown in ((b'"\\\n\x01\x7f', '"\\\n\x01\x7f'), (b"\xed\xa0\x80\xc0\xaf", r"\xed\xa0\x80\xc0\xaf"),
                            (b"\xe2\x80\xa8a\xe2", "\u2028a\\xe2")):
            path = self.with_task_named(name)
            for flags in ([], ["--fields", "comm,prev_comm,text"]):
                with self.subTest(name=name, flags=flags):
                    self.assertIn(shown, {record["comm"] for record in self.records("report", path, *flags)})

    def test_csv_has_what_json_has(self) -> None:
        columns = ("ts", "cpu", "pid", "comm", "buffer", "event", "text")
        self.assert_same([[row[name] for name in columns] for row in self.table("instances-v6.dat")],
                         [[str(row[name]) for name in columns] for row in self.records("report", "instances-v6.dat")])

    def test_csv_has_no_formulas(self) -> None:
        for name in (b"=1+1", b"+1", b"-1", b"@SUM", b" =1", b"\t=1", b"\r=1", b'",=1', b"a;=1", b"\n=1"):
            with self.subTest(name=name):
                lines = self.lines("report", self.with_task_named(name), "--format", "csv", "-F", "sched_switch",
                                   "--fields", "comm,prev_comm,text")
                rows = list(csv.reader(lines, strict=True))
                self.assertEqual({len(row) for row in rows}, {3})
                self.assertTrue(any(row[0].rstrip("x").endswith(name.decode()[-2:]) for row in rows))
                self.assertEqual([cell for row in rows for cell in row if re.match(r"\s*[-=+@]", cell)], [])

    def test_csv_leaves_negative_numbers_alone(self) -> None:
        self.assertIn("-2", {row["ret"] for row in self.table("armv7l-events.dat", "--fields", "ts,ret")})

    def test_chosen_columns(self) -> None:
        words = ("report", CYCLIC, "--fields", "ts,pid,fields.pid,context,next_pid")
        self.assertEqual(self.lines(*words)[0], "187.263473616\t597\t29\td..3.\t")
        self.assertEqual(self.lines(*words, "--format", "csv")[:2],
                         ["ts,pid,fields.pid,context,next_pid", "187263473616,597,29,d..3.,"])
        self.assertEqual(self.records(*words)[0],
                         {"ts": 187263473616, "pid": 597, "fields.pid": 29, "context": "d..3.", "next_pid": None})

    def test_a_loss_is_a_row_only_where_a_column_can_show_it(self) -> None:
        self.assertEqual([row["lost"] for row in self.table("s390x-lost.dat") if row["lost"]], ["9375", "8457"])
        done = run("report", "s390x-lost.dat", "--fields", "ts")
        self.assertEqual(len(lines_of(done.stdout)), 773)
        self.assertIn("17,832 events lost", done.stderr)

    def test_damage_is_a_row_after_the_events_that_survive(self) -> None:
        path = self.cut_recording()
        done = run("report", path, "--format", "jsonl")
        records = [json.loads(line) for line in lines_of(done.stdout)]
        (damage,) = (record for record in records if "damage" in record)
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, f"^trnav: {path}: .*{damage['offset']:#x}")
        events = [(record["ts"], record["text"]) for record in records if "event" in record]
        self.assertGreater(len(events), 4000)
        self.assertLess(set(events), {(row["ts"], row["text"]) for row in self.records("report", "instances-v6.dat")})
