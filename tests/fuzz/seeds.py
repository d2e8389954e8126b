"""seeds.py TRNAV FOLDER makes a folder of first inputs for each fuzz run, from the samples and the manual."""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from recording_seeds import DATA, READERS, seeds_of


def print_formats(trnav: str) -> Iterator[bytes]:
    for sample in ("armv7l-events.dat", "printk.dat", "timerlat.dat"):
        dump = subprocess.check_output([trnav, "dump", "--all", DATA / sample])
        for text in re.findall(rb"(?ms)^ *name: .*?print fmt: [^\n]*", dump)[:150]:
            yield re.sub(rb"(?m)^ +", b"", text) + b"\n\0%d %s %pS %*d\0" + bytes(32) + bytes(range(64))


def binaries() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "--zstd", "--no-same-owner", "-xf", DATA / "programs.tar.zst", "-C", folder], check=True)
        yield from (program.read_bytes() for program in sorted(Path(folder, "symfs/usr/bin").iterdir()))
    yield b"1000 20 _RNvNtCs1234_7mycrate3foo3bar\n0x1010 0x40 _ZN4shop5orderIdEEvv\n"


def filters() -> Iterator[bytes]:
    manual = Path("docs/filters.md").read_bytes()
    yield from (text.replace(b"\\|", b"|") for text in re.findall(rb"`([^`\n]+)`", manual))
    yield from re.findall(rb"(?m)^    (\S.*?)(?:   |$)", manual)


def main(trnav: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, seeds in (*((reader, seeds_of(reader, trnav)) for reader in READERS),
                        ("print_format", print_formats(trnav)), ("filter", filters()),
                        ("binary", binaries()), ("saved_index", [bytes(5)])):
        (folder / name).mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / name / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
