"""Copying views, and the marks, notes and places that outlast the browser."""

import base64
import gzip
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import zlib
from pathlib import Path

from browsing import SAMPLE, BrowserTest
from exporting import peer
from program import DATA, TRNAV, Word, run
from terminal import Tmux, browse


class KeepingTest(BrowserTest):
    def setUp(self) -> None:
        self.state = self.scratch()

    def visit(self, file: Word = SAMPLE, *flags: str, **options: object) -> Tmux:
        return self.open(file, *flags, XDG_STATE_HOME=str(self.state), **options)

    def visit_pipe(self, file: str) -> Tmux:
        command = f"cat {shlex.quote(str(DATA / file))} | {shlex.quote(TRNAV)} -"
        terminal = self.keep(Tmux(shlex.join(["sh", "-c", command]), XDG_STATE_HOME=str(self.state)))
        terminal.see(" events ")
        return terminal

    def go(self, terminal: Tmux, number: int) -> None:
        terminal.enter(f":#{number}")
        self.see_number(terminal, number)

    def see_number(self, terminal: Tmux, number: int) -> None:
        """A notice may crowd the number out, and any key clears that."""
        terminal.press("C-l")
        terminal.see(f"#{number:,} ")

    def note(self, terminal: Tmux, number: int, text: str) -> None:
        self.go(terminal, number)
        terminal.enter("A" + text)
        terminal.see("noted at mark")

    def written(self, terminal: Tmux) -> list[str]:
        """The view, as :write gives it once the view is ready."""
        path = self.scratch() / "view"
        terminal.wait_until_still()
        terminal.enter(f":write {path}")
        terminal.until(path.exists, "the file")
        return path.read_text().splitlines()

    def marks(self, terminal: Tmux) -> list[str]:
        """The rows of the Marks view, with runs of spaces made one."""
        terminal.type('"')
        rows = [" ".join(line.split()) for line in self.written(terminal)]
        terminal.type("1")
        return [row for row in rows if re.match(r"\S -?\d+\.\d+ ", row)]

    def stored(self) -> Path:
        (path,) = self.state.glob("trnav/notes/*.json")
        return path

    def lttng(self) -> Path:
        folder = self.scratch()
        subprocess.run(["tar", "-xf", DATA / "lttng.tar.zst", "-C", folder], check=True)
        return folder / "lttng-kernel"


class Copying(KeepingTest):
    def test_every_view_gives_its_own_content(self):
        terminal = self.visit()
        views = {"2": "Header", "3": "Options", "4": "Buffers", "5": "Timeline", "6": "State", "7": "Tasks",
                 "8": "Latency", "9": "Statistics", "D": "Diagnose", '"': "Marks"}
        for key, title in views.items():
            terminal.type(key)
            lines = self.written(terminal)
            self.assertRegex(lines[0], rf"^{title} of cyclictest.dat, [\d.]+ to [\d.]+, unfiltered$")
            self.assertGreater(len(lines), 2, title)
            self.assertEqual(lines, [line.rstrip() for line in lines])
            terminal.type("y")
            terminal.see(f"sent {len(lines)} lines")
            self.assertEqual(terminal.tmux("show-buffer").splitlines(), lines)

    def test_a_table_has_all_its_rows_and_whole_names_and_the_screen_stays(self):
        terminal = self.visit(width=40, height=10)
        terminal.enter("fCPU != 1")
        terminal.type("9jj")
        terminal.wait_until_still()
        before = terminal.styled().splitlines()[:-2]
        lines = self.written(terminal)
        self.assertRegex(lines[0], ", filter: CPU != 1$")
        self.assertEqual(lines[2].split(), ["EVENT", "COUNT"])
        counts = [int(line.split()[1].replace(",", "")) for line in lines[3:]]
        self.assertEqual(sum(counts), len(self.events("-F", "CPU != 1")))
        self.assertNotIn("…", "".join(lines))
        self.assertEqual(terminal.styled().splitlines()[:-2], before)
        terminal.type("Y")
        terminal.see("sent 1 line")
        self.assertEqual(terminal.tmux("show-buffer").strip(), lines[5].strip())

    def test_a_name_that_no_screen_shows_whole_is_copied_whole(self):
        name = "a_section_with_" + "a_very_long_name_" * 4
        marker = "  task-1 [000] ...1. 1.00000{}: tracing_mark_write: {}\n"
        text = marker.format(1, f"B|1|{name}") + marker.format(5, "E|1")
        terminal = self.visit(self.recording(text.encode(), "marked.txt"))
        terminal.type("8")
        self.assertNotIn(name, terminal.see("a_section_"))
        self.assertIn(name, self.written(terminal)[-1])

    def test_the_first_line_has_the_marked_range(self):
        terminal = self.visit()
        self.go(terminal, 100)
        terminal.type("ma")
        self.go(terminal, 200)
        terminal.type("9")
        lines = self.written(terminal)
        times = [int(time.replace(".", "")) for time in re.findall(r"\d+\.\d{9}", lines[0])]
        self.assertEqual(times, [self.events()[number]["ts"] for number in (99, 199)])
        self.assertIn("101 events", lines[1])

    def test_an_explanation_is_wrapped_for_a_mail(self):
        terminal = self.visit(width=200, height=50)
        terminal.type("8")
        terminal.see("wakeup spans")
        terminal.type("w")
        terminal.see(" Why ", "Causes")
        lines = self.written(terminal)
        self.assertTrue(lines[0].startswith("Why of "))
        self.assertIn("Causes", "".join(lines))
        self.assertLessEqual(max(map(len, lines[1:])), 78)

    def test_bars_do_not_make_a_table_too_wide_for_a_mail(self):
        terminal = self.visit()
        for keys, sign in (("9", "by event"), ("8\t\t\t\t", "log scale")):
            terminal.type(keys)
            terminal.see(sign)
            self.assertIn(max(len(line) for line in self.written(terminal) if "█" in line), range(70, 79))

    def test_the_flame_graph_keeps_the_lengths_of_its_bars(self):
        terminal = self.visit("perf-callchain.data")
        terminal.type("0")
        terminal.see("top-down")
        terminal.press("Tab")
        self.assertRegex("\n".join(self.written(terminal)), r"(?m)^\S+_{40}")

    def test_a_huge_table_is_bounded(self):
        lines = (f"  task-1 [000] d..2. 1.{number:06}: tick: n={number}\n" for number in range(20_001))
        terminal = self.visit(self.recording("".join(lines).encode(), "many.txt"))
        terminal.enter("9Bn")
        terminal.see("20,001 events by n")
        self.assertEqual(self.written(terminal)[-1], " and 1 more row")
        terminal.type("y")
        terminal.see("clipboard", "more did not fit")
        self.assertIn(len(terminal.tmux("show-buffer").encode()), range(74_800, 75_000))

    def test_events_are_copied_up_to_75_kb(self):
        def line(length):
            return "  task-1 [000] 1.000000: tick: n=" + "x" * length + "\n"

        overhead = len(self.lines("report", "-t", self.recording(line(1).encode()))[-1])
        for size, answer in ((74_994, "sent 2 lines"), (74_995, "too much for a clipboard")):
            terminal = self.visit(self.recording((line(40_000) + line(size - 40_000 - 2 * overhead)).encode(), "long.txt"))
            terminal.type("majy")
            terminal.see(answer)
            if "sent" in answer:
                self.assertEqual(len(terminal.tmux("show-buffer")), size)

    def test_while_a_pipe_is_open_a_view_is_ready_and_marks_wait(self):
        gate = self.scratch() / "gate"
        os.mkfifo(gate)
        command = f"cat {shlex.quote(str(DATA / 'perf-pipe-zstd.data'))} {gate} | {shlex.quote(TRNAV)} -"
        terminal = self.keep(Tmux(shlex.join(["sh", "-c", command]), XDG_STATE_HOME=str(self.state)))
        terminal.see("following: 1,633 events")
        terminal.type("9")
        terminal.see("sched_switch", "Statistics")
        terminal.type("1")
        terminal.enter("Aearly")
        terminal.see("noted at mark a")
        self.assertEqual(list(self.state.glob("trnav/notes/*.json")), [])
        gate.write_bytes(b"")
        terminal.until(lambda: list(self.state.glob("trnav/notes/*.json")), "the note saved")
        self.assertIn("early", self.marks(self.visit_pipe("perf-pipe-zstd.data"))[0])


class Marks(KeepingTest):
    def test_they_are_saved_at_once_and_privately_and_come_back_in_time_order(self):
        first = self.visit()
        self.note(first, 5000, "later é")
        self.go(first, 300)
        first.type("mq")
        listed = self.marks(first)
        self.assertEqual([row[0] for row in listed], ["q", "a"])
        self.assertIn("later é", listed[1])
        for path in self.state.rglob("*"):
            self.assertEqual(path.stat().st_mode & 0o777, 0o700 if path.is_dir() else 0o600, path)
        second = self.visit()
        second.see("1 note;")
        self.assertEqual(self.marks(second), listed)
        self.assertNotIn("mark q", second.text())
        second.type("'q")
        self.see_number(second, 300)
        second.enter('"j')
        self.see_number(second, 5000)
        self.quit(second)

    def test_the_file_has_the_documented_name(self):
        small = (DATA / SAMPLE).read_bytes()
        large = b"".join(b"  task-1 [000] d..2. 1.%06d: tick: n=1\n" % number for number in range(60_000))
        starts = [(len(large) - 65536) * piece // 31 for piece in range(32)]
        for content, sampled in ((small, small), (large, b"".join(large[at:at + 65536] for at in starts))):
            self.note(self.visit(self.recording(content)), 2, "here")
            self.assertTrue((self.state / f"trnav/notes/{len(content)}-{zlib.crc32(sampled):08x}.json").exists())

    def test_they_follow_the_content(self):
        terminal = self.visit()
        self.note(terminal, 5000, "found")
        listed = self.marks(terminal)
        packed = self.recording(gzip.compress((DATA / SAMPLE).read_bytes()), "other name.gz")
        self.assertEqual(self.marks(self.visit(packed)), listed)
        self.assertEqual(self.marks(self.visit_pipe(SAMPLE)), listed)
        shifted = self.visit(SAMPLE, "--ts-offset", "5000000000")
        shifted.type("'a")
        self.see_number(shifted, 5000)
        (together,) = self.marks(self.visit(SAMPLE, str(DATA / "lock.dat")))
        self.assertEqual(together.replace("cyclictest.dat: ", ""), listed[0])

    def test_another_recording_at_the_same_path_has_none(self):
        text = (DATA / "printk.kernel.txt").read_bytes()
        path = self.recording(text, "trace.txt")
        self.note(self.visit(path), 2, "of the first")
        path.write_bytes(text.replace(b"[000]", b"[001]", 1).replace(b"tracer", b"Tracer", 1))
        self.assertEqual(self.marks(self.visit(path)), [])

    def test_a_folder_may_be_moved_and_get_other_files(self):
        folder = self.lttng()
        terminal = self.visit(folder)
        self.note(terminal, 700, "in a folder")
        listed = self.marks(terminal)
        moved = Path(shutil.copytree(folder / "kernel", self.scratch() / "moved"))
        (moved / ".remarks").write_text("mine")
        self.assertEqual(self.marks(self.visit(moved)), listed)
        (moved / "ch_3").unlink()
        self.assertEqual(self.marks(self.visit(moved)), [])

    def test_they_stay_on_their_rows_in_a_perf_folder_and_its_side_band(self):
        terminal = self.visit("perf-threads.data")
        self.note(terminal, 40, "a sample")
        terminal.type("S")
        self.note(terminal, 3, "in the side band")
        listed = self.marks(terminal)
        self.assertEqual(len(listed), 2)
        for threads in ("1", "4"):
            self.assertEqual(self.marks(self.visit("perf-threads.data", "--threads", threads)), listed)

    def test_the_status_row_has_a_note_that_its_row_has_no_room_for(self):
        terminal = self.visit()
        terminal.enter("Athe migration thread is woken here")
        terminal.see("noted at mark")
        terminal.press("C-l")
        terminal.see("events  # the migration thread is woken here")

    def test_a_note_outlasts_its_letter(self):
        terminal = self.visit()
        self.note(terminal, 10, "stays")
        self.go(terminal, 20)
        terminal.type("ma")
        terminal.see("as mark b")
        self.go(terminal, 30)
        terminal.type("ma")
        listed = self.marks(terminal)
        self.assertEqual([(row[0], "stays" in row) for row in listed], [("b", True), ("a", False)])
        self.assertEqual(self.marks(self.visit()), listed)

    def test_notes_go_on_when_the_letters_run_out(self):
        terminal = self.visit()
        for number in range(55):
            terminal.type(f"Anote{number}\rj")
        terminal.until(lambda: "note54" in "".join(map(Path.read_text, self.state.glob("trnav/notes/*.json"))), "all")
        listed = self.marks(self.visit())
        self.assertEqual([row.split()[2] for row in listed], [f"note{number}" for number in range(55)])
        self.assertEqual("".join(row[0] for row in listed[-5:]), "YZ***")

    def test_editing_and_deleting_last(self):
        terminal = self.visit()
        self.note(terminal, 10, "one")
        self.note(terminal, 20, "two")
        terminal.enter('"dA more')
        terminal.see("two more")
        (row,) = self.marks(self.visit())
        self.assertIn(" two more ", row)
        self.quit(terminal)

    def test_two_browsers_with_one_letter_lose_nothing(self):
        first, second = self.visit(), self.visit()
        self.note(first, 10, "of the first")
        self.note(second, 20, "of the second")
        for terminal, number in ((first, 30), (second, 40)):
            self.go(terminal, number)
            terminal.type("mz")
            terminal.see("mark z")
        self.quit(second)
        self.quit(first)
        listed = self.marks(self.visit())
        self.assertEqual([row[0] for row in listed], ["*", "a", "*", "z"])
        self.assertIn("of the first", listed[0])

    def test_a_file_of_a_later_version_is_left_alone_and_that_is_told(self):
        self.note(self.visit(), 10, "one")
        later = '{"trnav_notes": 2}'
        self.stored().write_text(later)
        terminal = self.keep(browse(SAMPLE, XDG_STATE_HOME=str(self.state)))
        terminal.see("notes not read: from a later trnav")
        terminal.enter("Atwo")
        terminal.see("marks not saved: from a later trnav")
        self.quit(terminal)
        terminal.see("trnav: marks not saved")
        self.assertEqual(self.stored().read_text(), later)

    def test_what_could_not_be_saved_is_saved_with_the_next_change(self):
        (self.state / "trnav").write_text("in the way")
        terminal = self.visit()
        terminal.enter("Aone")
        terminal.see("marks not saved: Not a directory")
        (self.state / "trnav").unlink()
        self.note(terminal, 20, "two")
        self.assertEqual(len(self.marks(self.visit())), 2)


class Resuming(KeepingTest):
    def leave_at(self, number: int, *filters: str) -> None:
        terminal = self.visit()
        for text in filters:
            terminal.enter("f" + text)
        self.go(terminal, number)
        self.quit(terminal)

    def test_nothing_is_offered_after_a_mere_look(self):
        self.quit(self.visit())
        terminal = self.visit()
        terminal.type("`")
        self.assertNotIn("resume", terminal.see("no place is kept"))

    def test_the_place_has_its_filters_and_outlasts_a_short_visit(self):
        self.leave_at(200, "sched_switch", "CPU != 1")
        short = self.visit()
        short.type("jjj")
        self.see_number(short, 4)
        self.quit(short)
        terminal = self.visit()
        terminal.see("` resume")
        terminal.type("`")
        self.see_count(terminal, "-F", "sched_switch: CPU != 1")
        self.see_number(terminal, 200)
        terminal.see_no("` resume")
        terminal.press("C-o")
        terminal.see_no(" of 8,453")
        self.see_number(terminal, 1)
        self.quit(terminal)

    def test_earlier_places_follow(self):
        self.leave_at(200, "sched_switch")
        self.leave_at(7000)
        terminal = self.visit()
        for number in (7000, 200, 7000):
            terminal.type("`")
            self.see_number(terminal, number)

    def test_a_hang_up_saves_the_place(self):
        command = f"echo $$ >pid; exec {shlex.join([TRNAV, str(DATA / SAMPLE)])}"
        terminal = self.keep(Tmux(shlex.join(["sh", "-c", command]), XDG_STATE_HOME=str(self.state)))
        terminal.see("8,453 events")
        self.go(terminal, 3000)
        os.kill(int((terminal.home / "pid").read_text()), signal.SIGHUP)
        terminal.exit_status()
        terminal = self.visit()
        terminal.type("`")
        self.see_number(terminal, 3000)


class Carrying(KeepingTest):
    def export(self, form: str, *words: Word) -> tuple[Path, str]:
        out = self.scratch() / f"out.{form}"
        done = run("export", "--format", form, "-o", out, *words, env=os.environ | {"XDG_STATE_HOME": str(self.state)})
        self.assertEqual(done.returncode, 0, done.stderr)
        return out, done.stderr

    def test_a_cut_has_the_notes_in_its_range(self):
        terminal = self.visit()
        self.note(terminal, 10, "outside")
        self.note(terminal, 5000, "inside")
        listed = self.marks(terminal)
        terminal.enter(":cut 10ms cut.dat")
        terminal.see("events and 1 note to cut.dat")
        self.assertEqual(self.marks(self.open(terminal.home / "cut.dat")), listed[1:])

    def test_each_format_carries_them_and_other_tools_read_it(self):
        rank = 200
        number = self.events().index(self.events("-F", "sched_switch")[rank - 1]) + 1
        self.note(self.visit(), number, "cpus=999 */ \\")
        for form, reader in (("dat", ["trace-cmd", "report"]), ("ctf", ["babeltrace2"]), ("ftrace", None)):
            out, remarks = self.export(form, SAMPLE, "-F", "sched_switch")
            self.assertIn("the export carries 1 note\n", remarks)
            self.assertEqual(run("check", out).returncode, 0)
            terminal = self.open(out)
            terminal.type('"')
            terminal.see("cpus=999 */ \\", "1 came with the file")
            terminal.press("Enter")
            self.see_number(terminal, rank)
            if reader:
                read = peer(*reader, out)
                self.assertEqual(read.returncode, 0, read.stderr)
                self.assertEqual(read.stdout.count("sched_switch:"), len(self.events("-F", "sched_switch")))
        self.assertNotIn("note", self.export("dat", SAMPLE, "-F", "sched_waking")[1])
        self.assertNotIn("NOTES", run("dump", self.export("dat", SAMPLE, "--no-notes")[0]).stdout)

    def test_a_perf_data_carries_them_also_where_events_have_no_times(self):
        for file, field in (("perf-callchain.data", "PID"), ("perf-no-time.data", "ip")):
            values = [event["fields"].get(field, event["pid"]) for event in self.events(file=file)][:301]
            self.note(self.visit(file), 301, "here")
            terminal = self.open(self.export("perf", file, "-F", f"{field} == {values[-1]}")[0])
            terminal.type('"')
            terminal.see("here", "1 came with the file")
            terminal.press("Enter")
            self.see_number(terminal, values.count(values[-1]))

    def test_a_note_on_the_side_band_is_not_moved_by_what_a_perf_data_adds(self):
        file = "perf-callchain.data"
        events = self.events("--all", file=file)
        number = next(number for number, event in enumerate(events, 1) if event["event"] == "perf:comm")
        terminal = self.visit(file, "--all")
        self.note(terminal, number, "named")
        cut, _ = self.export("perf", file, "--all", "-F", "perf:comm")
        self.assertEqual(self.marks(self.open(cut, "--all")), self.marks(terminal))

    def test_a_carried_note_can_be_changed_and_is_carried_on_once(self):
        self.note(self.visit(), 5000, "theirs")
        out, _ = self.export("dat", SAMPLE)
        terminal = self.visit(out)
        terminal.enter('"A and mine')
        terminal.see("theirs and mine")
        for path in (out, self.export("dat", out)[0]):
            (row,) = self.marks(self.visit(path))
            self.assertIn(" theirs and mine ", row)

    def test_a_strangers_notes_are_harmless_and_those_without_an_event_are_listed(self):
        marks = [{"time": 1_000_001_000, "cpu": 0, "note": "\x1b]0;title\a\n"}, {"time": 5, "cpu": 0, "note": "lost"}]
        encoded = base64.b64encode(json.dumps({"trnav_notes": 1, "marks": marks}).encode())
        text = b"  task-1 [000] d..2. 1.000001: tick: n=1\n# trnav cut notes: "
        terminal = self.visit(self.recording(text + encoded + b"\n", "sent.txt"))
        found, stray = self.marks(terminal)
        self.assertIn(r"\x1b]0;title\x07\n", found)
        self.assertEqual(stray, "? 0.000000005 lost its event was not found")
        terminal.enter('"j')
        terminal.see("this is the nearest")
        self.quit(terminal)
        self.keep(browse(self.recording(text + encoded[:40] + b"\n", "torn.txt"))).see("notes not read: damaged")
