"""Every view as a whole screen, against tests/screens/. After a change that is meant, `make screens` renews them."""
import os
from pathlib import Path
from typing import NamedTuple

from browsing import BrowserTest
from program import ROOT

SCREENS = ROOT / "tests/screens"
SIZES = ((80, 24), (200, 50))


class Screen(NamedTuple):
    name: str
    recording: str
    steps: list[tuple[str, str]]  # what to type, and the text that then shows


SLEEPS = 'fsched_switch: prev_state == "S"'
GRAPH = "s390x-function-graph.dat"
ALL = [
    Screen("events", "lost-midstream.dat", [("xx", "lost 84 events")]),
    Screen("prompt", "cyclictest.dat", [(SLEEPS, " of 8,453 events"), (" && next_p\t", "2 choices")]),
    Screen("details", "cyclictest.dat", [(SLEEPS + " && next_pid == 0\r", " of 8,453 events"), ("\r", "prev_prio")]),
    Screen("picker", "armv7l-events.dat", [("p", "kmalloc"), (" \x1b[B ", "Events (2)")]),
    Screen("filters", "cyclictest.dat", [("fsched,irq\rfCPU == 1\rfsoftirq_raise\rF", "left after each")]),
    Screen("help", "cyclictest.dat", [("?", "Where to start")]),
    Screen("header", "cyclictest.dat", [("2", "Byte order")]),
    Screen("options", "cyclictest.dat", [("3", "TRACECLOCK")]),
    Screen("buffers", "instances-v6.dat", [("4", "RATIO")]),
    Screen("text", "latency-v7-zstd.dat", [("4", "as the tracer wrote it"), ("G\r", "# tracer")]),
    Screen("timeline", "cyclictest.dat", [(":#4113\r", "#4,113"), ("P5", "a column"), ("+++++", "Timeline 1")]),
    Screen("state", "disk-work.dat", [(":goto 20%\r", " 20%"), ("6", "State at")]),
    Screen("state-beside", "disk-work.dat", [(":goto 20%\r", " 20%"), ("i", "CPU 0")]),
    Screen("tasks", "disk-work.dat", [("7", "jbd2")]),
    Screen("latency", "cyclictest.dat", [("8", "DURATION")]),
    Screen("latency-by-name", "armv7l-events.dat", [("8", "DURATION"), ("]", "syscall spans"), ("\t", "COUNT")]),
    Screen("histogram", "disk-work.dat", [("8", "DURATION"), ("\t\t\t\t", "log scale")]),
    Screen("why", "disk-work.dat", [("8", "DURATION"), ("w", "Causes, from")]),
    Screen("findings", "causes/inversion.dat", [("D", "To see more")]),
    Screen("path", "causes/chain.dat", [(":goto 193.752411478\r", "#"), ("w", "Causes, from")]),
    Screen("path-lanes", "causes/inversion.dat", [("D", "To see more"), ("\r", "Causes, from"), ("P", "On the path")]),
    Screen("statistics", "armv7l-events.dat", [("9Bcall_site\rObytes_alloc\r", "bytes_alloc of")]),
    Screen("graph", GRAPH, [("8", "DURATION"), ("\r", "CPU TASK")]),
    Screen("calls", GRAPH, [("0", "TOTAL"), ("L", "- ")]),
    Screen("flame", GRAPH, [("0\tjjj", "self")]),
]


class Screens(BrowserTest):
    def check(self, screen: Screen, width: int, height: int, path: Path) -> None:
        terminal = self.open(screen.recording, width=width, height=height)
        for keys, sign in screen.steps:
            terminal.type(keys)
            terminal.see(sign)
        if os.environ.get("UPDATE_SCREENS"):
            terminal.wait_until_still()
            path.write_text(terminal.text())
        # The strip, the durations and the event's number each come in their own time.
        terminal.until(lambda: terminal.text() == path.read_text(), f"the screen of {path}")

    def test_each_view_looks_as_it_did(self) -> None:
        for screen in ALL:
            for width, height in SIZES:
                with self.subTest(screen.name, width=width):
                    self.check(screen, width, height, SCREENS / f"{screen.name}-{width}x{height}.txt")
