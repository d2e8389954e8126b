"""Writes a perf.data of one process in the pipe format, for what no machine at hand can record."""
import os
import struct
from typing import Sequence

PROCESS = 4_000_007
USER, KERNEL, DEFERRED = (marker % 2 ** 64 for marker in (-512, -128, -640))
IP, TID, TIME, CALLCHAIN, BRANCH_STACK = 1, 2, 4, 32, 2048


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text: str) -> bytes:
    return text.encode() + bytes(8 - len(text.encode()) % 8)


class Profile:
    def __init__(self, has_calls: bool = False, defers: bool = False, host: str = os.uname().nodename) -> None:
        parts, sample_id_all = IP | TID | TIME | CALLCHAIN | BRANCH_STACK * has_calls, 1 << 18
        attr = struct.pack("<II", 1, 80) + words(0, 1, parts, 0, sample_id_all | defers << 38, 0, 0, 0, has_calls << 11)
        self.bytes, self.time, self.has_calls = b"PERFILE2" + words(16), 0, has_calls
        self.record(64, attr + words(1))
        self.record(80, words(3) + struct.pack("<I", len(padded(host)) + 4) + padded(host) + bytes(4))

    def record(self, kind: int, body: bytes) -> None:
        self.bytes += struct.pack("<IHH", kind, 2, 8 + len(body)) + body

    def stamp(self) -> bytes:
        self.time += 1
        return struct.pack("<IIQ", PROCESS, PROCESS, self.time)

    def map(self, path: str, start: int, size: int = 1 << 20) -> "Profile":
        self.record(1, struct.pack("<II", PROCESS, PROCESS) + words(start, size, 0) + padded(path) + self.stamp())
        return self

    def sample(self, ip: int, chain: Sequence[int] = (), calls: Sequence[int] = ()) -> "Profile":
        chain = chain or [USER, ip]
        branches = words(len(calls), *(word for call in calls for word in (call, 1, 0))) if self.has_calls else b""
        self.record(9, words(ip) + self.stamp() + words(len(chain), *chain) + branches)
        return self

    def defer(self, cookie: int, chain: Sequence[int]) -> "Profile":
        self.record(22, words(cookie, len(chain), *chain) + self.stamp())
        return self
