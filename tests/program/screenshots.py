"""Makes the pictures in screenshots/ from the real program: screenshots.py FOLDER."""

import sys
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from program import DATA
from terminal import Tmux, browse, cells

Colour = tuple[int, int, int]

FONTS = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono"
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 8
DARK: tuple[Colour, Colour] = ((216, 216, 216), (24, 25, 28))
LIGHT: tuple[Colour, Colour] = ((32, 32, 32), (255, 255, 255))
BASIC = [(0, 0, 0), (205, 0, 0), (0, 170, 0), (190, 160, 0), (0, 0, 238), (205, 0, 205), (0, 170, 170), (229, 229, 229)]


def colour_of(number: int) -> Colour:
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        return (8 + 10 * (number - 232),) * 3
    red, green, blue = (step and 55 + 40 * step for step in ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6))
    return red, green, blue


def draw_braille(pen: ImageDraw.ImageDraw, left: int, top: int, dots: int, ink: Colour) -> None:
    """The font has none, and a terminal would take them from another."""
    for bit, (x, y) in enumerate(((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))):
        if dots >> bit & 1:
            dot_left, dot_top = left + 1 + 4 * x, top + 1 + y * CELL_HEIGHT // 4
            pen.rectangle((dot_left, dot_top, dot_left + 2, dot_top + 2), ink)


def photograph(terminal: Tmux, path: Path, scheme: tuple[Colour, Colour] = DARK) -> None:
    rows = cells(terminal.styled())
    size = (int(terminal.fact("pane_width")) * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, scheme[1])
    pen = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(f"{FONTS}{weight}.ttf", 15) for weight in ("", "-Bold")]
    for y, row in enumerate(rows):
        for x, (character, look) in enumerate(row):
            ink, paper = colour_of(look["colour"]) if "colour" in look else scheme[0], scheme[1]
            if "dim" in look:
                ink = tuple((a + b) // 2 for a, b in zip(ink, paper))
            if "reverse" in look:
                ink, paper = paper, ink
            left, top = MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT
            right, bottom = left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1
            pen.rectangle((left, top, right, bottom), paper)
            if "\u2800" <= character[:1] <= "\u28ff":
                draw_braille(pen, left, top, ord(character) - 0x2800, ink)
            else:
                pen.text((left, top), character, ink, fonts["bold" in look])
            if "underline" in look:
                pen.line((left, bottom, right, bottom), ink)
    image.quantize(256).save(path, optimize=True)


class Shot(NamedTuple):
    name: str
    recording: str
    steps: list[tuple[str, str]]  # what to type, and the text that then shows
    size: tuple[int, int] = (80, 24)
    scheme: tuple[Colour, Colour] = DARK
    earlier: tuple[str, ...] = ()  # other recordings, to open before it


SLEEPS = 'fsched_switch: prev_state == "S"'
SHOTS = [
    Shot("verdict", "causes/inversion.dat", [("D", "To see more"), ("\r", "Causes, from")], (170, 44)),
    Shot("panes", "cyclictest.dat", [(":goto 40%\r", " 40%")], (170, 40)),
    Shot("events", "lost-midstream.dat", [("xx", "lost 84 events")]),
    Shot("filter", "cyclictest.dat", [(SLEEPS, " of 8,453 events"), (" && next_p\t", "2 choices")]),
    Shot("details", "cyclictest.dat", [(SLEEPS + " && next_pid == 0\r", " of 8,453 events"), ("\r", "prev_prio")],
         scheme=LIGHT),
    Shot("picker", "armv7l-events.dat", [("p", "kmalloc"), (" \x1b[B ", "Events (2)")]),
    Shot("filters", "cyclictest.dat", [("fsched,irq\rfCPU == 1\rfsoftirq_raise\rF", "left after each"), ("G!", "hide")], (80, 10)),
    Shot("help", "cyclictest.dat", [("?", "Where to start")]),
    Shot("header", "cyclictest.dat", [("2", "Byte order")]),
    Shot("options", "cyclictest.dat", [("3", "TRACECLOCK")]),
    Shot("buffers", "instances-v6.dat", [("4", "RATIO")]),
    Shot("text", "latency-v7-zstd.dat", [("4", "as the tracer wrote it"), ("G\r", "# tracer")], (100, 28)),
    Shot("timeline", "cyclictest.dat", [(":#4113\r", "#4,113"), ("Piv", "a column"),
                                        ("\t\t+++++", "Timeline 1")], (170, 40)),
    Shot("lanes", "cyclictest.dat", [(":#4113\r", "#4,113"), ("P5", "a column"), ("+++++", "Timeline 1")], (80, 14)),
    Shot("state", "disk-work.dat", [(":goto 20%\r", " 20%"), ("6", "State at")]),
    Shot("tasks", "disk-work.dat", [("7", "jbd2")]),
    Shot("latency", "cyclictest.dat", [("8", "DURATION"), ("j=", "101 wakeup spans")]),
    Shot("histogram", "disk-work.dat", [("8", "DURATION"), ("\t\t\t\t", "log scale")]),
    Shot("findings", "causes/inversion.dat", [("D", "To see more")]),
    Shot("why", "causes/inversion.dat", [("D", "To see more"), ("\r", "Causes, from")]),
    Shot("path", "causes/inversion.dat", [("D", "inversion:"), ("\r", "Causes, from"), ("P", "On the path")], (80, 14)),
    Shot("diff", "diff/bad.dat", [("~", "now share")], (100, 28), earlier=("diff/good.dat",)),
    Shot("diff-flame", "diff/after.dat", [("~", "is new"), ("\x1b[Z|", "-ext4_buffered")], (80, 14), earlier=("diff/before.dat",)),
    Shot("statistics", "armv7l-events.dat", [("9Bcall_site\rObytes_alloc\r", "bytes_alloc of")], (120, 28)),
    Shot("plots", "causes/not-preempted.dat", [("9Obytes_alloc\r", "bytes_alloc of"), ("V", "1,412 values"),
                                               ("8", "DURATION"), ("V", "65 spans"), ("$", "1 span,")], (120, 36)),
    Shot("heat", "cyclictest.dat", [("8", "DURATION"), ("V", "449 spans"), ("I#$", "plots only")]),
    Shot("graph", "s390x-function-graph.dat", [("8", "DURATION"), ("\r", "CPU TASK")]),
    Shot("calls", "s390x-function-graph.dat", [("0", "TOTAL"), ("L", "- ")]),
    Shot("flame", "s390x-function-graph.dat", [("0\tjjj", "self")], (120, 28)),
]


def take(shot: Shot, folder: Path) -> None:
    terminal = browse(shot.recording, *(str(DATA / name) for name in shot.earlier), width=shot.size[0], height=shot.size[1])
    try:
        for keys, sign in [("", " events"), *shot.steps]:
            terminal.type(keys)
            terminal.see(sign)
            terminal.wait_until_still()
        photograph(terminal, folder / f"{shot.name}.png", shot.scheme)
    finally:
        terminal.close()


if __name__ == "__main__":
    for one in SHOTS:
        take(one, Path(sys.argv[1]))
