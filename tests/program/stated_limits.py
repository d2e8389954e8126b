"""The limits that the manual states for recordings, each with a function that makes a recording of any size.

Such a function takes a path that is free and a size. It returns how many events the recording has.
"""
import os
import shutil
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import made_up_dat
from ctf_traces import SIMPLE_TSDL, event_class, fragments, integer, simple_event, simple_packet, structure
from made_up_dat import SMALL_PAGE, DatFile, event_format
from made_up_perf import words
from perfetto_traces import bundle, marker, packet, varint
from program import DATA

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
Maker = Callable[[Path, int], int]


@dataclass
class Limit:
    make: Maker
    most: int
    cause: str  # what trnav says of a larger one
    step: int  # the least by which one can be larger
    is_slow: bool


LIMITS: list[Limit] = []


def limit(most: int, cause: str, step: int = 1, is_slow: bool = False) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        LIMITS.append(Limit(make, most, cause, step, is_slow))
        return make

    return register


# trace.dat

@limit(8192, "over the limit of 8192 CPUs")
def dat_cpus(path: Path, count: int) -> int:
    DatFile(path).buffer(cpus=count).finish()
    return count


@limit(4096, "more buffers than the limit of 4096")
def dat_instances(path: Path, count: int) -> int:
    file = DatFile(path).buffer()
    for number in range(count):
        file.buffer(f"i{number}")
    file.finish()
    return count + 1


@limit(65536, "more per-CPU buffers than the limit of 65536", is_slow=True)
def dat_cpus_of_all_buffers(path: Path, count: int) -> int:
    file = DatFile(path)
    for first in range(0, count, 1024):
        file.buffer(f"i{first}", min(1024, count - first))
    file.finish()
    return count


@limit(16 * MIB, "is not between a page header and 16 MiB")
def dat_page_size(path: Path, size: int) -> int:
    DatFile(path, page_size=size).buffer().finish()
    return 1


@limit(256 * MIB, "chunk is over the limit of 256 MiB", SMALL_PAGE, is_slow=True)
def dat_chunk(path: Path, size: int) -> int:
    DatFile(path, is_compressed=True).buffer(chunk_size=size).finish()
    return 1


@limit(512 * MIB, "together, over the limit of 512 MiB", MIB, is_slow=True)
def dat_chunks_of_all_cpus(path: Path, size: int) -> int:
    DatFile(path, is_compressed=True).buffer(cpus=size // MIB, chunk_size=MIB).finish()
    return size // MIB


@limit(GIB, "over the limit of 1024 MiB", is_slow=True)
def dat_section(path: Path, size: int) -> int:
    DatFile(path).listed_section(made_up_dat.PRINTK, bytes(4), size).buffer().finish()
    return 1


@limit(GIB, "over the limit of 1024 MiB", is_slow=True)
def dat_latency_text(path: Path, size: int) -> int:
    lines = b"# tracer: irqsoff\n  a-1       0d..1    1us : f <-g\n" + (b"#" * 1023 + b"\n") * (size // KIB - 1)
    DatFile(path).latency_text(lines.ljust(size, b"\n"), size).finish()
    return 1


@limit(262144, "more options than the limit of 262144", is_slow=True)
def dat_options(path: Path, count: int) -> int:
    file = DatFile(path).buffer()
    while len(file.options) < count:
        file.option(made_up_dat.UNAME, b"Linux\0")
    file.finish()
    return 1


@limit(65532, "more event formats than the limit of 65532", is_slow=True)
def dat_formats(path: Path, count: int) -> int:
    DatFile(path, map(event_format, range(1, count + 1))).buffer().finish()
    return 1


@limit(1024, "more than 1024 fields")
def dat_fields(path: Path, count: int) -> int:
    DatFile(path, [event_format(1, count)]).buffer().finish()
    return 1


# perf.data

@limit(16384, "more events than the limit of 16384")
def perf_attributes(path: Path, count: int) -> int:
    identifier_tid_and_time = 1 << 16 | 2 | 4
    attribute = struct.pack("<IHHII", 64, 0, 80, 1, 64) + words(0, 1, identifier_tid_and_time, 0, 0, 0, 0)
    sample = struct.pack("<IHH", 9, 2, 32)
    path.write_bytes(b"PERFILE2" + words(16) + b"".join(attribute + words(number + 1) for number in range(count)) +
                     b"".join(sample + words(number + 1, 5 << 32 | 5, 1000 + number) for number in range(count)))
    return count


@limit(4096, "more data files than the limit of 4096")
def perf_data_files(path: Path, count: int) -> int:
    shutil.copytree(DATA / "perf-threads.data", path, copy_function=shutil.copyfile)
    for number in range(count):
        (path / f"data.{number}").touch()
    return 1545


def perf_file(records: bytes, features: int = 0) -> bytes:
    tid_time_and_cpu, sample_id_all = 2 | 4 | 128, 1 << 18
    attribute = struct.pack("<II", 1, 64) + words(0, 1, tid_time_and_cpu, 0, sample_id_all, 0, 0) + words(0, 0)
    return b"PERFILE2" + words(104, 80, 104, 80, 184, len(records), 0, 0, features, 0, 0, 0) + attribute + records


def perf_sample(time: int, cpu: int = 0) -> bytes:
    return struct.pack("<IHH", 9, 2, 32) + words(5 << 32 | 5, time, cpu)


# A record of AUX data ends a block, which saves filling 256 KiB.
PERF_BLOCK_END = struct.pack("<IHH", 71, 0, 48) + bytes(40)


@limit(65536, "they need over 65536 streams", is_slow=True)
def perf_overlapping_blocks(path: Path, count: int) -> int:
    path.write_bytes(perf_file(b"".join(perf_sample(1000 + number) + perf_sample(1_000_000 + number) + PERF_BLOCK_END
                                        for number in range(count))))
    return 2 * count


@limit(GIB, "over the limit of 1024 MiB", is_slow=True)
def perf_feature(path: Path, size: int) -> int:
    """The section is the host's name, and the zeros after it are a hole."""
    hostname = 3
    head = perf_file(perf_sample(1000), 1 << hostname)
    start = len(head) + 16
    path.write_bytes(head + words(start, size) + struct.pack("<I", 4) + b"box\0")
    os.truncate(path, start + size)
    return 1


# CTF

def ctf_trace(path: Path, metadata: str, stream: bytes) -> int:
    path.mkdir(parents=True)
    (path / "metadata").write_text(metadata)
    (path / "stream").write_bytes(stream)
    return 1


def ctf_event(path: Path, fields: str, payload: bytes) -> int:
    return ctf_trace(path, SIMPLE_TSDL + event_class(0, "e", fields), simple_packet(simple_event(0, 1, payload), 1, 2))


def ctf_packet_header(path: Path, fields: str, header: bytes) -> int:
    metadata = ("/* CTF 1.8 */ typealias integer { size = 8; } := u8;\n"
                f"trace {{ byte_order = le; packet.header := struct {{ {fields} }}; }};\n")
    return ctf_trace(path, metadata + event_class(0, "e", "u8 x;"), header + b"\7")


def sequences(count: int) -> str:
    return "".join(f"u8 n{number}; u8 a{number}[n{number}];" for number in range(count))


@limit(64 * MIB, "larger than the limit of 64 MiB", is_slow=True)
def ctf_metadata(path: Path, size: int) -> int:
    return ctf_trace(path, (SIMPLE_TSDL + event_class(0, "e")).ljust(size), simple_packet(simple_event(0, 1), 1, 2))


@limit(4 * MIB, "larger than the limit of 4 MiB")
def ctf_fragment(path: Path, size: int) -> int:
    head, _, last = fragments({"type": "data-stream-class"}, {
        "type": "event-record-class", "name": "e", "payload-field-class": structure(x=integer(8))}).rpartition("\x1e")
    return ctf_trace(path, head + "\x1e" + last.rjust(size), b"\7")


@limit(32, "nested deeper than the limit of 32")
def ctf_nesting(path: Path, depth: int) -> int:
    """The event's own structure and the integer are a level each."""
    return ctf_event(path, "struct { " * (depth - 2) + "u8 x;" + " } s;" * (depth - 2), b"\7")


@limit(255, "name is longer than the limit of 255")
def ctf_field_name(path: Path, length: int) -> int:
    return ctf_event(path, f"u8 {'x' * length};", b"\7")


@limit(16384, "more fields than the limit of 16384")
def ctf_fields_in_scope(path: Path, count: int) -> int:
    return ctf_event(path, "".join(f"u8 f{number};" for number in range(count)), bytes(count))


@limit(1_000_000, "expands to more than the limit", 1_100_000, is_slow=True)
def ctf_fields_in_all(path: Path, count: int) -> int:
    """Names count too, so the limit lies between one and two million."""
    wide = f"struct wide {{ {''.join(f'u8 f{number};' for number in range(1000))} }};\n"
    classes = "".join(event_class(number, f"e{number}", "struct wide w;") for number in range(count // 1000))
    return ctf_trace(path, SIMPLE_TSDL + wide + classes, simple_packet(simple_event(0, 1, bytes(1000)), 1, 2))


@limit(192, "limit of 192 are lengths or selectors")
def ctf_lengths_of_event(path: Path, count: int) -> int:
    return ctf_event(path, sequences(count), bytes(count))


@limit(63, "limit of 63 are lengths or selectors")
def ctf_lengths_of_headers(path: Path, count: int) -> int:
    return ctf_packet_header(path, sequences(count), bytes(count))


@limit(64, "1 to 64 bits")
def ctf_integer(path: Path, bits: int) -> int:
    return ctf_event(path, f"integer {{ size = {bits}; }} x;", bytes(bits // 8))


@limit(64 * KIB, "header is larger than the limit of 65536 bytes")
def ctf_header(path: Path, size: int) -> int:
    return ctf_packet_header(path, f"u8 filler[{size}];", bytes(size))


@limit(16 * MIB, "event is larger than the limit of 16 MiB", 2, is_slow=True)
def ctf_event_size(path: Path, size: int) -> int:
    return ctf_event(path, "string s;", b"x" * (size - len(simple_event(0, 1)) - 1) + b"\0")


@limit(65536, "expand beyond the limit", 8192)
def ctf_expansion(path: Path, size: int) -> int:
    """Each element counts 5: it is a field of the array, a structure, and three bytes of text."""
    return ctf_event(path, f"struct {{ }} a[{size // 5}];", b"")


@limit(65536, "more streams than the limit of 65536", is_slow=True)
def ctf_streams(path: Path, count: int) -> int:
    ctf_event(path, "", b"")
    content = (path / "stream").read_bytes()
    for number in range(1, count):
        (path / f"stream_{number}").write_bytes(content[:4] + words(number) + content[12:])
    return count


@limit(100_000, "folders beyond the limit of 100000", is_slow=True)
def ctf_folders(path: Path, count: int) -> int:
    """The count includes the top folder and the trace's."""
    events = ctf_event(path / "a-trace", "", b"")
    for number in range(count - 2):
        (path / f"empty-{number}").mkdir()
    return events


@limit(12, "or of 12 levels")
def ctf_folder_depth(path: Path, depth: int) -> int:
    return ctf_event(path / "near", "", b"") + ctf_packet_header(path.joinpath(*"d" * depth), "u8 x;", b"\0")


# Perfetto

def perfetto_padding(size: int) -> bytes:
    """The start of a packet of this size, whose only field is zeros."""
    padding_field = varint(900 << 3 | 2)
    length = next(size - used for used in range(3, 8) if len(padding_field + varint(size - used)) == used)
    return b"\n" + varint(size) + padding_field + varint(length)


@limit(256 * MIB, "over the limit of 256 MiB", is_slow=True)
def perfetto_packet(path: Path, size: int) -> int:
    first = packet(bundle(0, marker(1000, 5, "x"))) * 20
    with path.open("wb") as file:
        file.write(first + perfetto_padding(size))
        file.seek(len(first + b"\n" + varint(size)) + size)
        file.write(packet(bundle(0, marker(2000, 5, "y"))))
    return 21


# Text

TEXT_LINE = "a-1 [000] 1.000000: e: "


@limit(16 * MIB, "first 16 MiB", 2 * KIB, is_slow=True)
def text_preamble(path: Path, size: int) -> int:
    """The event's line has to fit too."""
    path.write_text(("x" * 1023 + "\n") * (size // KIB - 1) + TEXT_LINE + "k=1\n")
    return 1


@limit(30000, "more kinds of line than the limit of 30000")
def text_kinds_of_line(path: Path, count: int) -> int:
    path.write_text("".join(f"a-1 [000] 1.000000: e{number}: k=1\n" for number in range(count)))
    return count


@limit(30000, "more kinds of line than the limit of 30000", is_slow=True)
def text_kinds_of_one_event(path: Path, count: int) -> int:
    path.write_text("".join(f"{TEXT_LINE}k{number}=1\n" for number in range(count)))
    return count


@limit(256, "more buffers than the limit of 256")
def text_buffers(path: Path, count: int) -> int:
    path.write_text("".join(f"b{number}:                 {TEXT_LINE}k=1\n" for number in range(count)))
    return count


# Compression

@limit(256 * MIB, "more than the limit of 1000 times its size", MIB, is_slow=True)
def unpacked_at_any_ratio(path: Path, size: int) -> int:
    def frame(content: str) -> bytes:
        return subprocess.check_output(["zstd", "-q"], input=content.encode())

    comments = ("#" * 1023 + "\n") * KIB
    path.write_bytes(frame(TEXT_LINE + "k=1\n" + comments[len(TEXT_LINE) + 4:]) + frame(comments) * (size // MIB - 1))
    return 1
