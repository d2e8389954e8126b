"""seeds.py TRNAV FOLDER makes a folder of first inputs for each fuzz run, from the samples and the manual."""
import gzip
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

DATA = Path("tests/data")
FORMS = (("--file-version", "6"), ("--compression", "none"), ("--compression", "zlib"), ("--compression", "zstd"))


def trace_dat(trnav: str, scratch: Path) -> Iterator[bytes]:
    """Cuts, as a small input is run many times faster."""
    for number, sample in enumerate(sorted(DATA.glob("*.dat"))):
        for form in (FORMS[number % 2], FORMS[2 + number % 2]):
            words = [trnav, "export", "--format", "dat", "--force", "-o", str(scratch), str(sample), "--until", "+0.002"]
            if subprocess.run([*words, *form], stderr=subprocess.DEVNULL).returncode == 0:
                yield scratch.read_bytes()
    yield (DATA / "clock-tsc2nsec.dat").read_bytes()
    yield gzip.compress((DATA / "cut.dat").read_bytes())


def perf_data() -> Iterator[bytes]:
    for sample in [*DATA.glob("*.data"), *DATA.glob("*.data/data")]:
        if sample.is_file():
            yield sample.read_bytes()
            yield sample.read_bytes()[:8192]


def print_formats(trnav: str) -> Iterator[bytes]:
    for sample in ("armv7l-events.dat", "printk.dat", "timerlat.dat"):
        dump = subprocess.check_output([trnav, "dump", "--all", DATA / sample])
        for text in re.findall(rb"(?ms)^ *name: .*?print fmt: [^\n]*", dump)[:150]:
            yield re.sub(rb"(?m)^ +", b"", text) + b"\n\0%d %s %pS %*d\0" + bytes(32) + bytes(range(64))


def filters() -> Iterator[bytes]:
    manual = Path("docs/filters.md").read_bytes()
    yield from (text.replace(b"\\|", b"|") for text in re.findall(rb"`([^`\n]+)`", manual))
    yield from re.findall(rb"(?m)^    (\S.*?)(?:   |$)", manual)


def main(trnav: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, seeds in (("trace_dat", trace_dat(trnav, folder / "cut.dat")), ("perf_data", perf_data()),
                        ("print_format", print_formats(trnav)), ("filter", filters()), ("saved_index", [bytes(5)])):
        (folder / name).mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / name / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
