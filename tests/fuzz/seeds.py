"""seeds.py TRNAV FOLDER makes a folder of first inputs for each fuzz run, from the samples and the manual."""
import gzip
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Iterator

DATA = Path("tests/data")
CTF_SEPARATOR = b"\n====\n"
LARGEST_FEATURE, PIPE_HEADER_SIZE = 16384, 16
FORMS = (("--file-version", "6"), ("--compression", "none"), ("--compression", "zlib"), ("--compression", "zstd"))


def trace_dat(trnav: str, scratch: Path) -> Iterator[bytes]:
    """Cuts, as a small input is run many times faster."""
    for number, sample in enumerate(sorted(DATA.glob("*.dat"))):
        for form in (FORMS[number % 2], FORMS[2 + number % 2]):
            words = [trnav, "export", "--format", "dat", "--force", "-o", str(scratch), str(sample), "--until", "+0.002"]
            if subprocess.run([*words, *form], stderr=subprocess.DEVNULL).returncode == 0:
                yield scratch.read_bytes()
    for sample in sorted([*DATA.glob("plugins/*.dat"), *DATA.glob("new-kernels/*.dat")]):
        subprocess.run([trnav, "export", "--format", "dat", "--compression", "none", "--force", "-o", scratch, sample],
                       stderr=subprocess.DEVNULL, check=True)
        cut = scratch.read_bytes()
        # The target turns all plugins on for a size that is a multiple of 8.
        yield from (cut + bytes(-len(cut) % 8 + extra) for extra in (0, 1))
    yield (DATA / "clock-tsc2nsec.dat").read_bytes()
    yield gzip.compress((DATA / "cut.dat").read_bytes())


def shrunk(content: bytes) -> bytes:
    """A perf.data with two records of each type and length, and only its smaller features."""
    start, size = struct.unpack_from("<QQ", content, 40)
    at, seen, records = start, Counter[tuple[int, int]](), b""
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", content, at)
        seen[kind, length // 64] += 1
        records += content[at:at + length] if seen[kind, length // 64] <= 2 else b""
        at += length
    count = int.from_bytes(content[72:104], "little").bit_count()
    table, bodies = b"", b""
    for offset, length in struct.iter_unpack("<QQ", content[at:at + 16 * count]):
        kept = content[offset:offset + min(length, LARGEST_FEATURE)]
        table += struct.pack("<QQ", start + len(records) + 16 * count + len(bodies), len(kept))
        bodies += kept
    return content[:48] + struct.pack("<Q", len(records)) + content[56:start] + records + table + bodies


def perf_data() -> Iterator[bytes]:
    for sample in [*DATA.glob("*.data"), *DATA.glob("*.data/data")]:
        if sample.is_file():
            content = sample.read_bytes()
            yield content[:LARGEST_FEATURE * 3] if content[8] == PIPE_HEADER_SIZE else shrunk(content)


def ctf() -> Iterator[bytes]:
    """As tests/fuzz/ctf.c takes them apart. Of real traces, only the first packets."""
    sys.path.append("tests/program")
    import ctf_traces

    for big_endian in (False, True):
        stream = ctf_traces.every_class_stream(big_endian)
        for metadata in (ctf_traces.every_class_tsdl(big_endian), ctf_traces.every_class_json(big_endian)):
            yield CTF_SEPARATOR.join((metadata.encode(), stream, stream))
    yield CTF_SEPARATOR.join((ctf_traces.JSON_ONLY_METADATA.encode(), ctf_traces.JSON_ONLY_STREAM))
    with tempfile.TemporaryDirectory() as folder:
        ctf_traces.unpack_samples(Path(folder))
        for metadata in sorted(Path(folder).rglob("metadata")):
            streams = sorted(file for file in metadata.parent.iterdir() if file.is_file() and file != metadata)
            parts = (streams[0], streams[1], metadata.parent / f"index/{streams[0].name}.idx")
            if metadata.stat().st_size < 100_000:
                yield CTF_SEPARATOR.join([metadata.read_bytes(), *(part.read_bytes()[:8192] for part in parts if part.exists())])


def perfetto() -> Iterator[bytes]:
    """Made-up traces with every kind of packet, and a few real packets of each kind."""
    sys.path.append("tests/program")
    import perfetto_traces

    yield from perfetto_traces.fuzz_seeds()
    packets = [packet for packet in perfetto_traces.packets_of((DATA / "sched.pftrace").read_bytes()) if len(packet) < 1500]
    yield from (b"".join(packets[start:start + 12]) for start in range(0, len(packets), len(packets) // 6))


def texts(trnav: str) -> Iterator[bytes]:
    """A few lines of each layout."""
    for sample, flags in (("cyclictest.dat", []), ("disk-work.dat", ["-l"]), ("armv7l-events.dat", ["-R"]),
                          ("s390x-function-graph.dat", ["-t"]), ("instances-v6.dat", ["-N"]), ("i686-lost.dat", []),
                          ("latency-v7-zstd.dat", [])):
        lines = subprocess.check_output(["trace-cmd", "report", *flags, DATA / sample]).splitlines(keepends=True)
        yield from (b"".join(lines[start:start + 25]) for start in (0, len(lines) // 2))
    yield from (sample.read_bytes()[:3000] for sample in sorted(DATA.glob("*/*.txt")))
    kernels = subprocess.check_output([trnav, "export", "--format", "ftrace", "-o", "-", DATA / "armv7l-events.dat"])
    yield from (kernels[start:start + 2500] for start in range(0, len(kernels), len(kernels) // 8))
    yield b" 1.5 | 0) a-1 | d..2 | + 1.5 us |  f();\n 0)  a-1 => b-2\n 2.0 | 0) |  g() {\n 2.1 | 0) 1.0 us |  } /* g */\n"
    yield b"TRACE:\n" + zlib.compress(b"a-1 (  1) [000] ...1 1.0: tracing_mark_write: B|1|x\n")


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
    for name, seeds in (("trace_dat", trace_dat(trnav, folder / "cut.dat")), ("perf_data", perf_data()), ("ctf", ctf()),
                        ("perfetto", perfetto()), ("text", texts(trnav)),
                        ("print_format", print_formats(trnav)), ("filter", filters()),
                        ("binary", binaries()), ("saved_index", [bytes(5)])):
        (folder / name).mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / name / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
