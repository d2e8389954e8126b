"""The browser on perf.data, on a pipe that is still being written, and on several files."""
import os
import shlex
import shutil
from typing import BinaryIO

from browsing import BrowserTest, listed_time
from program import DATA, TRNAV
from terminal import Tmux

CHAINS, PIPE = "perf-callchain.data", "perf-pipe-zstd.data"


class Perf(BrowserTest):
    def test_the_details_have_the_call_chain(self):
        terminal = self.open(CHAINS, "--kallsyms", str(DATA / "perf.kallsyms"), height=50)
        terminal.see(" 517 events", "perf-218", "sched_waking")
        terminal.press("Enter")
        terminal.see("Call chain", "try_to_wake_up+0x2d2", "wake_up_q+0x4a")
        self.quit(terminal)

    def test_the_side_band_comes_and_goes_under_a_filter(self):
        terminal, cursor = self.open(CHAINS), self.events("--cpu", "0", file=CHAINS)[2]
        terminal.type("cjj")
        for flags, total in ((["--all"], len(self.events("--all", file=CHAINS))), ([], 517)):
            self.see_cursor(terminal, cursor)
            terminal.press("S")
            terminal.see(f" {len(self.events('--cpu', '0', *flags, file=CHAINS)):,} of {total:,} events")
        self.see_cursor(terminal, cursor)
        self.quit(terminal)

    def test_enter_on_a_cpu_of_a_directory_shows_only_that(self):
        terminal = self.open("perf-threads.data")
        terminal.press("4")
        terminal.see("Data files", "data.3")
        terminal.type("jjjjjj\r")
        terminal.see(" 327 of 1,545 events", "CPU == 1")
        self.quit(terminal)

    def test_a_directorys_saved_index_fits_its_streams(self):
        copy = shutil.copytree(DATA / "perf-threads.data", self.scratch() / "copy")
        self.lines("index", copy)
        terminal = self.open(copy, "--cpu", "3", "--threads", "4", height=50)
        terminal.see(" 390 of 1,545 events")
        terminal.press("4")
        self.assertNotIn("saved index", terminal.see("Data files", "FINISHED_INIT"))
        self.quit(terminal)

    def test_a_file_with_no_times(self):
        terminal = self.open("perf-no-time.data")
        self.assertNotIn("TIME", terminal.see(" 432 events", "ls-553"))
        terminal.press("G")
        terminal.see("#432 ")
        terminal.enter(":goto #100")
        terminal.see("#100 ")
        terminal.enter(":goto 5")
        terminal.see("this recording has no times")
        terminal.press("Escape", "w")
        terminal.see("no times, so no waits")
        terminal.press("6")
        self.assertNotIn("State at", terminal.see("not known: this recording has no times"))
        terminal.press("8")
        terminal.see("spans; this recording has no times")
        self.quit(terminal)

    def test_several_files_have_a_column_and_a_warning(self):
        terminal = self.open("idle-gaps.dat", str(DATA / CHAINS), width=100)
        terminal.see(" FILE ", " 530 events", "no overlap")
        terminal.see_selected("perf-callch")
        terminal.press("G")
        terminal.see_selected("idle-gaps.")
        terminal.press("4")
        terminal.see("do not overlap in time")
        self.quit(terminal)

    def test_long_names_show_the_part_that_differs(self):
        paths = [self.scratch() / name for name in ("long-recording-before", "long-recording-after")]
        for path in paths:
            path.symlink_to(DATA / CHAINS)
        self.open(paths[0], str(paths[1])).see("0 before ", "0 after ")


class LivePipe(BrowserTest):
    CONTENT, FIRST_PART = (DATA / PIPE).read_bytes(), 85000

    def start(self, threads: int) -> tuple[Tmux, BinaryIO]:
        """The writer has fallen silent in the middle of a record."""
        path = self.scratch() / "pipe"
        os.mkfifo(path)
        terminal = self.keep(Tmux(f"{shlex.quote(TRNAV)} --threads {threads} - <{shlex.quote(str(path))}"))
        writer = path.open("wb", buffering=0)
        self.addCleanup(writer.close)
        writer.write(self.CONTENT[:self.FIRST_PART])
        return terminal, writer

    def test_what_has_come_can_be_browsed_and_the_rest_follows(self):
        so_far = self.records("report", self.recording(self.CONTENT[:self.FIRST_PART]), status=3)
        so_far = [record for record in so_far if "event" in record]
        for threads in (1, 2):
            terminal, writer = self.start(threads)
            terminal.see(f"following: {len(so_far):,} events", f"{so_far[-1]['comm']}-{so_far[-1]['pid']}")
            terminal.see_selected(listed_time(so_far[-1]))
            writer.write(self.CONTENT[self.FIRST_PART:])
            writer.close()
            terminal.see(" 1,633 events")
            self.see_cursor(terminal, self.events(file=PIPE)[-1])
            self.quit(terminal)

    def test_quitting_does_not_wait_for_the_writer(self):
        terminal, _ = self.start(2)
        terminal.see("following")
        self.quit(terminal)
