"""What the screen tests share. They take their expected rows from `trnav report`."""

import re
from pathlib import Path

from program import ProgramTest, Record
from terminal import Tmux, browse

SAMPLE = "cyclictest.dat"
TOTAL = "8,453 events"


def shown_time(record: Record) -> str:
    return f"{record['ts'] // 10**9}.{record['ts'] % 10**9:09}"


def listed_time(record: Record) -> str:
    """The list cuts its times to the microsecond."""
    return shown_time(record)[:-3]


def times_on(screen: str) -> list[str]:
    return re.findall(r"^.\s*(\d+\.\d{6})(?:\d{3})? ", screen, re.MULTILINE)


class BrowserTest(ProgramTest):
    def keep(self, terminal: Tmux) -> Tmux:
        self.addCleanup(terminal.close)
        return terminal

    def open(self, file: str | Path = SAMPLE, *flags: str, **options: object) -> Tmux:
        """Returns once the recording is indexed."""
        terminal = self.keep(browse(file, *flags, **options))
        terminal.until(lambda: re.search(r"\d events?\b", terminal.text().splitlines()[-2]), "the total")
        return terminal

    def events(self, *flags: str, file: str = SAMPLE) -> list[Record]:
        return [record for record in self.records("report", file, *flags) if "event" in record]

    def see_count(self, terminal: Tmux, *flags: str) -> None:
        terminal.see(f" {len(self.events(*flags)):,} of {TOTAL}")

    def see_cursor(self, terminal: Tmux, record: Record) -> None:
        rows = [f"{time(record)} {record['cpu']} " for time in (listed_time, shown_time)]
        terminal.until(lambda: any(row in terminal.selected() for row in rows), f"the cursor on {rows[1]}")

    def quit(self, terminal: Tmux) -> None:
        """A sanitizer's complaint would change the status."""
        terminal.press("Q")
        self.assertEqual(terminal.exit_status(), 0, terminal.text())
