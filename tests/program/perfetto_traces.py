"""Makes up Perfetto traces. A message is a list of (number, value) pairs, and a value may be a message."""
import gzip
import io
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path
from typing import Any, Iterator

Message = list[tuple[int, Any]]
CLEARS_STATE, NEEDS_STATE = (13, 1), (13, 2)


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def encode(message: Message) -> bytes:
    out = b""
    for number, value in message:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        elif isinstance(value, float):
            out += varint(number << 3 | 1) + struct.pack("<d", value)
        else:
            body = encode(value) if isinstance(value, list) else value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(body)) + body
    return out


def packet(*fields: tuple[int, Any], sequence: int = 1) -> bytes:
    return encode([(1, [*fields, (10, sequence)])])


def take_varint(content: bytes, at: int) -> tuple[int, int]:
    end = next(place for place in range(at, at + 10) if content[place] < 128) + 1
    return sum((byte & 127) << 7 * place for place, byte in enumerate(content[at:end])), end


def decode(content: bytes) -> Message:
    """The reverse of encode(), for one level of a message."""
    fields, at = list[tuple[int, Any]](), 0
    while at < len(content):
        tag, at = take_varint(content, at)
        value, at = (int.from_bytes(content[at:at + 8], "little"), at + 8) if tag & 7 == 1 else take_varint(content, at)
        fields.append((tag >> 3, content[at:at + value] if tag & 7 == 2 else value))
        at += value if tag & 7 == 2 else 0
    return fields


def packets_of(content: bytes) -> Iterator[bytes]:
    """Each has its framing."""
    at = 0
    while at < len(content):
        size, start = take_varint(content, at + 1)
        yield content[at:start + size]
        at = start + size


def event(time: int, task: int, number: int, *fields: tuple[int, Any]) -> tuple[int, Message]:
    return 2, [(1, time), (2, task), (number, list(fields))]


def marker(time: int, task: int, text: str) -> tuple[int, Message]:
    return event(time, task, 3, (2, text + "\n"))


def compact(switches: list[tuple[int, int, int]], wakings: list[tuple[int, int, int]] = []) -> tuple[int, Message]:
    """A switch is its time, prev_state and next task; a waking is its time, flags and task. Task N is called tN."""
    tasks = sorted({row[2] for row in switches + wakings})

    def columns(rows: list[tuple[int, int, int]], *numbers: int) -> Message:
        times = [row[0] for row in rows]
        values = ([time - before for time, before in zip(times, [0, *times])], [row[1] for row in rows],
                  [row[2] for row in rows], [120] * len(rows), [tasks.index(row[2]) for row in rows], [0] * len(rows))
        return [(number, b"".join(map(varint, column))) for number, column in zip(numbers, values) if rows]

    return 4, [*((5, f"t{task}") for task in tasks), *columns(switches, 1, 2, 3, 4, 6), *columns(wakings, 7, 12, 8, 10, 11, 9)]


def bundle(cpu: int, *fields: tuple[int, Any]) -> tuple[int, Message]:
    return 1, [(1, cpu), *fields]


def symbols(*names: str) -> tuple[int, Message]:
    return 12, [(26, [(1, index), (2, name)]) for index, name in enumerate(names, 1)]


def snapshot(*readings: Message) -> tuple[int, Message]:
    return 6, [(1, reading) for reading in readings]


def deflated(content: bytes) -> bytes:
    return encode([(1, [(50, zlib.compress(content))])])


def zstd_packed(content: bytes) -> bytes:
    return encode([(1, [(133, subprocess.check_output(["zstd", "-q"], input=content))])])


def zipped(**files: bytes) -> bytes:
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


DESCRIPTOR = (11, [(1, 65536), (3, "skb"), (2, [(1, "fresh"), (2, [(1, "delta"), (3, 1), (5, 3)]), (2, [(1, "who"), (3, 2), (5, 9)])])])

EVERY_FORM = packet(bundle(
    0, event(10, 5, 45, (1, 65056), (2, 8), (5, "W")), event(20, 5, 329, (1, 0), *((2, n) for n in range(6))),
    event(30, 5, 327, (1, "older"), (2, [(1, "low"), (4, -3)]), (2, [(1, "who"), (3, "me")])),
    event(40, 5, 65536, (1, -7), (2, "you")), event(50, 5, 9000, (1, 4), (3, b"\1\2")), DESCRIPTOR))

TRACKS = b"".join(packet(*fields, sequence=2) for fields in (
    [snapshot([(1, 6), (2, 5000)], [(1, 64), (2, 1), (3, 1), (4, 1000)]), CLEARS_STATE, (59, [(58, 64), (11, [(11, 7)])])],
    [(60, [(1, 6), (3, [(1, 40)])])], [(60, [(1, 7), (4, [(1, 40), (2, 41), (5, "render")])])],
    [(60, [(1, 8), (5, 6), (2, "requests")])], [(60, [(1, 9), (5, 6), (2, "depth"), (8, [(5, 1)])])],
    [(8, 1), NEEDS_STATE, (11, [(9, 1), (10, 1), (4, [(10, "n"), (4, -2)])]), (12, [(2, [(1, 1), (2, "draw")])])],
    [(8, 1), NEEDS_STATE, (11, [(9, 1), (11, 8), (23, "fetch")])],
    [(8, 2), NEEDS_STATE, (11, [(9, 2)])], [(8, 3), NEEDS_STATE, (11, [(9, 2), (11, 8)])],
    [(8, 1), (11, [(9, 4), (11, 9), (30, 5)])], [(8, 1), (11, [(9, 4), (11, 9), (30, -2)])]))

SAMPLES = packet(CLEARS_STATE, (12, [
    (5, [(1, 1), (2, "main")]), (5, [(1, 2), (2, "_ZN4shop5orderEv")]), (17, [(1, 1), (2, "libc.so")]), (19, [(1, 1), (7, 1)]),
    (6, [(1, 1), (2, 1)]), (6, [(1, 2), (2, 2)]), (6, [(1, 3), (3, 1), (4, 0x40)]),
    (7, [(1, 1), (2, 1), (2, 2)]), (7, [(1, 2), (2, 1), (2, 2), (2, 3)])]), sequence=3) + b"".join(
        packet((8, time), NEEDS_STATE, (66, [(1, 0), (2, 40), (3, 41), (4, stack)]), sequence=3)
        for time, stack in ((100, 1), (200, 2), (300, 2)))

# Task 7 blocks at 2000, an interrupt wakes it at 9000, and it runs at 9500.
BLOCKED = packet(bundle(0, compact([(1000, 0, 7), (2000, 2, 0), (9500, 0, 7), (9900, 1, 0)], [(9000, 8, 7)]),
                        event(9100, 0, 18, (1, 7), (2, 1), (3, 1))), CLEARS_STATE, symbols("wait_on_page_bit"))


def fuzz_seeds() -> Iterator[bytes]:
    yield from (EVERY_FORM, TRACKS, SAMPLES, BLOCKED, deflated(BLOCKED + TRACKS), zstd_packed(EVERY_FORM + SAMPLES))
    yield zipped(trace=BLOCKED)
    yield gzip.decompress((Path(__file__).parent.parent / "data" / "perfetto-cut-v1.gz").read_bytes())
    yield BLOCKED + packet(bundle(0, (3, 1), (5, 2), (6, 50), (7, 90), (8, [(1, 20000)]), (10, 5), marker(30000, 7, "B|7|x")), (42, 1))
