"""Following a tracefs, which is made up here. `make test-guest` follows a real one."""
import os
import random
import shlex
import shutil
import sys
import time
import unittest
from pathlib import Path

from browsing import SAMPLE, TOTAL
from exporting import ExportTest, events_in
from following import Follower, FollowTest
from made_up_tracefs import Recording, Tracefs, probe_format, probe_page
from program import DATA, TRNAV, Word, run
from terminal import Tmux

PROBE = 9000
SECOND = 10**9


@unittest.skipIf(sys.byteorder == "big", "the pages are little-endian")
class TracefsTest(FollowTest, ExportTest):
    def made_up(self, name: str = SAMPLE, **options: object) -> Tracefs:
        folder = self.scratch()
        self.source = Recording(TRNAV, DATA / name, folder / "plain.dat")
        tracefs = Tracefs(folder / "tracing", self.source, **options)
        self.addCleanup(tracefs.close)
        return tracefs

    def filled(self, name: str = SAMPLE, **options: object) -> Tracefs:
        tracefs = self.made_up(name, has_fifos=False, **options)
        for cpu, pages in enumerate(self.source.cpus):
            tracefs.write(cpu, pages)
        return tracefs

    def with_probe(self) -> Tracefs:
        tracefs = self.made_up("markers.dat")
        tracefs.add_format("kprobes", probe_format("first", PROBE, "one"))
        return tracefs

    def drain(self, tracefs: Tracefs, *words: Word) -> Follower:
        return self.follow(tracefs.path, "--kallsyms", tracefs.kallsyms, *words)

    def remarks(self, ending: tuple[int, str], wanted: int = 0) -> str:
        """Returns the messages of a follower, which must have ended with the wanted status."""
        status, messages = ending
        self.assertEqual(status, wanted, messages)
        return messages

    def browse(self, tracefs: Tracefs) -> Tmux:
        terminal = self.keep(Tmux(shlex.join([TRNAV, "--follow", str(tracefs.path), "--kallsyms", str(tracefs.kallsyms)])))
        terminal.see("following")
        return terminal

    def save(self, terminal: Tmux, form: str, name: str) -> Path:
        terminal.enter(f":export {form} {name}")
        terminal.until((terminal.home / name).exists, name)
        terminal.see(name, "event")
        return terminal.home / name

    def test_has_the_rows_of_the_recording(self) -> None:
        for name in (SAMPLE, "printk.dat", "lost-midstream.dat", "i686-lost.dat", "linux-6.12-subbuf-16k.dat",
                     "clock-counter.dat", "empty-cpus.dat"):
            with self.subTest(name):
                expected = self.records("report", name)
                follower = self.drain(self.filled(name))
                follower.see_rows(len(expected))
                self.remarks(follower.interrupt())
                self.assert_same(follower.rows, expected)

    def test_an_instance_has_the_formats_and_names_of_the_top(self) -> None:
        expected = self.records("report", SAMPLE, "--ts-offset", "500")
        follower = self.drain(self.filled(instance="mine"), "--ts-offset", "500")
        follower.see_rows(len(expected))
        self.remarks(follower.interrupt())
        self.assert_same(follower.rows, expected)

    def test_pages_may_come_in_any_pieces(self) -> None:
        tracefs, chance = self.made_up(), random.Random(1)
        terminal = self.browse(tracefs)
        left = dict(enumerate(self.source.cpus))
        while left:
            cpu, size = chance.choice(list(left)), chance.randrange(1, 30000)
            tracefs.write(cpu, left[cpu][:size])
            left[cpu] = left[cpu][size:]
            left = {cpu: pages for cpu, pages in left.items() if pages}
            time.sleep(chance.choice((0, 0, 0.04)))
        terminal.see(TOTAL)
        terminal.press("C-k")
        terminal.see_no("following")
        self.assert_same(self.records("report", self.save(terminal, "dat", "all.dat")), self.records("report", SAMPLE))
        self.quit(terminal)

    def test_an_empty_list_tells_how_to_turn_events_on(self) -> None:
        terminal = self.browse(self.made_up())
        terminal.see("trace-cmd start -e sched")
        self.quit(terminal)

    def test_exports_while_following_and_after(self) -> None:
        terminal = self.browse(self.filled())
        terminal.see(TOTAL)
        expected = self.peer_lines("trace-cmd", "report", "-i", DATA / SAMPLE)
        self.assert_same(self.peer_lines("trace-cmd", "report", "-i", self.save(terminal, "dat", "now.dat")), expected)
        terminal.see("following")
        for form in ("ctf", "ftrace"):
            self.assertEqual(self.lines("report", "--count", self.save(terminal, form, f"all.{form}")), ["8453"])
        terminal.press("C-k")
        terminal.see_no("following")
        self.assert_same(self.peer_lines("trace-cmd", "report", "-i", self.save(terminal, "dat", "end.dat")), expected)
        terminal.enter("fsched_switch")
        self.see_count(terminal, "-F", "sched_switch")
        cut = self.save(terminal, "dat", "cut.dat")
        self.assert_same(events_in(self.records("report", cut)), self.events("-F", "sched_switch"))
        self.peer_lines("trace-cmd", "report", "-i", cut)
        self.quit(terminal)

    def test_a_later_probe_may_take_the_id_of_an_earlier_one(self) -> None:
        tracefs = self.made_up("markers.dat")
        terminal = self.browse(tracefs)
        for number, (name, field) in enumerate((("first", "one"), ("second", "two"), ("third", "three")), 1):
            shutil.rmtree(tracefs.top / "events/kprobes", ignore_errors=True)
            tracefs.add_format("kprobes", probe_format(name, PROBE, field))
            (tracefs.top / "dynamic_events").write_text(f"p:kprobes/{name} vfs_read {field}=%di\n")
            tracefs.write(0, probe_page(number * SECOND, PROBE, number))
            terminal.see(f"{field}={number}")
        terminal.see("one=1", "two=2", "three=3")
        lines = self.peer_lines("trace-cmd", "report", "-i", self.save(terminal, "dat", "probes.dat"))
        self.assertEqual([line.split()[-2:] for line in lines[1:]],
                         [["first:", "one=1"], ["second:", "two=2"], ["third:", "three=3"]])
        self.quit(terminal)

    def test_an_enabled_event_is_known_before_it_is_printed(self) -> None:
        tracefs = self.with_probe()
        follower = self.drain(tracefs)
        tracefs.write(0, probe_page(SECOND, PROBE, 1))
        follower.see_rows(1)
        tracefs.add_format("module", probe_format("loaded", PROBE + 1, "two"))
        (tracefs.path / "set_event").write_text("module:loaded\n")
        tracefs.write(1, probe_page(2 * SECOND, PROBE + 1, 2))
        follower.see_rows(2)
        self.assertEqual([record["text"] for record in follower.rows], ["one=1", "two=2"])

    def test_an_event_that_no_list_tells_of_is_looked_for(self) -> None:
        tracefs = self.made_up("markers.dat")
        terminal = self.browse(tracefs)
        tracefs.add_format("module", probe_format("loaded", PROBE, "one"))
        tracefs.write(0, probe_page(SECOND, PROBE, 1) + probe_page(2 * SECOND, PROBE + 1, 2))
        terminal.see("one=1", "unknown")
        self.quit(terminal)

    def test_names_are_collected_as_they_pass(self) -> None:
        tracefs = self.with_probe()
        terminal = self.browse(tracefs)
        for task, name in ((7001, "early"), (7002, "later")):
            (tracefs.top / "saved_cmdlines").write_text(f"{task} {name}\n")
            terminal.until(lambda: tracefs.write(0, probe_page(task * SECOND, PROBE, 1, task)) or name in terminal.text(),
                           name)
        tracefs.write(0, probe_page(8000 * SECOND, PROBE, 3, 7003))
        terminal.see("one=3")
        (tracefs.top / "saved_cmdlines").write_text("7003 last\n")
        terminal.press("C-k")
        terminal.see_no("following")
        names = {record["comm"] for record in self.records("report", self.save(terminal, "dat", "names.dat"))}
        self.assertEqual(names, {"early", "later", "last"})

    def test_nearly_empty_pages_take_little_room(self) -> None:
        tracefs = self.with_probe()
        follower = self.drain(tracefs, "--max-size", "100K")
        tracefs.write(0, b"".join(probe_page(SECOND + number, PROBE, number) for number in range(200)))
        follower.see_rows(200)
        self.assertNotIn("limit", self.remarks(follower.interrupt()))

    def test_no_page_is_read_that_there_is_no_room_for(self) -> None:
        tracefs = self.made_up()
        tracefs.write(0, self.source.cpus[0][:10 * 4096])
        follower = self.drain(tracefs, "--max-size", "22K")
        self.assertIn("the limit of", self.remarks(follower.end(), 3))
        self.assertEqual(os.read(tracefs.writers[0], 1 << 20), self.source.cpus[0][5 * 4096:10 * 4096])
        records = follower.rows
        self.assertEqual([record["ts"] for record in records],
                         [record["ts"] for record in self.events("--cpu", "0")[:len(records)]])

    def test_another_clock_is_not_mixed_in(self) -> None:
        tracefs = self.with_probe()
        follower = self.drain(tracefs)
        tracefs.write(0, probe_page(SECOND, PROBE, 1))
        follower.see_rows(1)
        (tracefs.path / "trace_clock").write_text("local [counter]\n")
        tracefs.write(0, probe_page(1, PROBE, 2))
        self.assertIn("clock or its size of page was changed", self.remarks(follower.end(), 3))
        self.assertEqual(len(follower.rows), 1)

    def test_it_tells_what_the_pages_do_not(self) -> None:
        tracefs = self.with_probe()
        (tracefs.path / "tracing_on").write_text("0\n")
        (tracefs.path / "per_cpu/cpu1/stats").write_text("overrun: 0\ndropped events: 1200\n")
        follower = self.drain(tracefs)
        tracefs.write(0, probe_page(SECOND, PROBE, 1))
        follower.see_rows(1)
        self.assertRegex(self.remarks(follower.interrupt()), "(?s)tracing was off.*dropped 1,200 events")

    def test_nothing_is_drained_without_follow(self) -> None:
        tracefs = self.with_probe()
        page = probe_page(SECOND, PROBE, 1)
        tracefs.write(0, page)
        os.mkfifo(tracefs.path / "trace_pipe")
        for command in ("report", "dump", "check"):
            for path in (tracefs.path, tracefs.path / "trace_pipe"):
                done = run(command, path)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr + done.stdout, "--follow.*trace-cmd extract")
        self.assert_fails(1, "the tracefs folder itself", "report", "--follow", tracefs.pipes[0])
        self.assertEqual(os.read(tracefs.writers[0], 1 << 20), page)

    def test_trace_pipe_is_followed_as_a_pipe(self) -> None:
        pipe = self.with_probe().path / "trace_pipe"
        os.mkfifo(pipe)
        writer = os.open(pipe, os.O_RDWR)
        self.addCleanup(os.close, writer)
        os.write(writer, b"            bash-7     [000] .....    1.000000: tracing_mark_write: hello\n" * 2)
        self.follow(pipe).see_rows(1)

    def test_a_missing_permission_gets_advice(self) -> None:
        tracefs = self.with_probe()
        program = shutil.copy(TRNAV, tracefs.top.parent)
        tracefs.top.parent.chmod(0o755)
        tracefs.pipes[1].chmod(0)
        options = {"user": 65534} if os.geteuid() == 0 else {}
        self.assert_fails(1, "cpu1/trace_pipe_raw: Permission denied; tracefs is normally only for root", "report",
                          "--follow", tracefs.path, executable=program, cwd=tracefs.top, **options)

    def test_a_folder_that_lacks_a_part_is_refused(self) -> None:
        for part, message in (("events/header_page", "header_page"), ("per_cpu/*/trace_pipe_raw", "no trace_pipe_raw"),
                              ("events/*/*/format", "no event's format")):
            tracefs = self.with_probe()
            for path in list(tracefs.top.glob(part)):
                path.unlink()
            self.assert_fails(1, message, "report", "--follow", tracefs.path)

    def test_pages_of_nonsense_are_damage(self) -> None:
        tracefs = self.with_probe()
        follower = self.drain(tracefs)
        tracefs.write(0, random.Random(2).randbytes(8 * 4096) + probe_page(SECOND, PROBE, 1))
        follower.until(lambda: any(row.get("text") == "one=1" for row in follower.rows))
        self.assertEqual(follower.interrupt()[0], 3)
