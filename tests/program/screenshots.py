"""Makes the pictures in screenshots/ from the real program: screenshots.py FOLDER."""

import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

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
            pen.text((left, top), character, ink, fonts["bold" in look])
            if "underline" in look:
                pen.line((left, bottom, right, bottom), ink)
    image.quantize(128).save(path, optimize=True)


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    wide, narrow = browse("cyclictest.dat", width=170, height=40), browse("cyclictest.dat")
    disk = browse("disk-work.dat")
    try:
        wide.see("8,453 events")
        wide.enter(":goto 40%")
        wide.see("40%", "┃")
        photograph(wide, folder / "panes.png")
        wide.enter("/next_comm=cyclictest next_pid=602")
        wide.see_selected("sched_switch")
        wide.press("j", "P", "i", "v", "Tab", "Tab", *"+++++")
        wide.see("State at", "a column")
        wide.see_no("Timeline all")
        wide.see_no("Following")
        photograph(wide, folder / "timeline.png")

        narrow.see("8,453 events")
        narrow.type('fsched_switch: prev_state == "S"')
        narrow.see(" of 8,453 events")
        narrow.type(" && next_p\t")
        narrow.see("2 choices", "shown")
        photograph(narrow, folder / "filter.png")
        narrow.enter("\t == 0")
        narrow.press("Enter")
        narrow.see("Details", "prev_comm", "#1 ")
        photograph(narrow, folder / "details.png", LIGHT)

        disk.see(" events")
        disk.press("8")
        disk.see("DURATION")
        disk.press("w")
        disk.see("Who held the CPU")
        photograph(disk, folder / "why.png")
    finally:
        wide.close()
        narrow.close()
        disk.close()


def photograph_analyses(folder: Path) -> None:
    for name, recording, keys, sign in (("statistics", "armv7l-events.dat", "9Bcall_site\rObytes_alloc\r", "bytes_alloc of"),
                                        ("flame", "s390x-function-graph.dat", "0\tjjj", "self")):
        terminal = browse(recording, width=120, height=28)
        try:
            terminal.see(" events")
            terminal.type(keys)
            terminal.see(sign)
            photograph(terminal, folder / f"{name}.png")
        finally:
            terminal.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    photograph_analyses(Path(sys.argv[1]))
