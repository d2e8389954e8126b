"""Writes a perf.data of one process in the pipe format, for what no machine at hand can record."""
import os
import struct
from typing import Sequence

PROCESS = 4_000_007
USER, KERNEL, DEFERRED = (marker % 2 ** 64 for marker in (-512, -128, -640))
IP, TID, TIME, CALLCHAIN, BRANCH_STACK, REGISTERS_AND_STACK = 1, 2, 4, 32, 2048, 4096 | 8192
CPU_CLOCK, CONTEXT_SWITCHES = 0, 3
IN, OUT, PREEMPTED = 0, 1 << 13, 3 << 13


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text: str) -> bytes:
    return text.encode() + bytes(8 - len(text.encode()) % 8)


class Profile:
    def __init__(self, has_calls: bool = False, defers: bool = False, host: str = os.uname().nodename,
                 event: int = CPU_CLOCK, copies_stacks: bool = False) -> None:
        parts, sample_id_all = IP | TID | TIME | CALLCHAIN | BRANCH_STACK * has_calls, 1 << 18
        parts, sp_and_ip = parts | REGISTERS_AND_STACK * copies_stacks, 3 << 7
        attr = struct.pack("<II", 1, 96) + words(event, 1, parts, 0, sample_id_all | defers << 38, 0, 0, 0, has_calls << 11,
                                                 sp_and_ip * copies_stacks, 0)
        self.bytes, self.time, self.has_calls = b"PERFILE2" + words(16), 0, has_calls
        self.task = PROCESS
        self.record(64, attr + words(1))
        for feature, text in ((3, host), (4, os.uname().release), (6, "x86_64")):
            self.record(80, words(feature) + struct.pack("<I", len(padded(text)) + 4) + padded(text) + bytes(4))

    def record(self, kind: int, body: bytes, flags: int = 2) -> None:
        self.bytes += struct.pack("<IHH", kind, flags, 8 + len(body)) + body

    def stamp(self) -> bytes:
        self.time += 1
        return struct.pack("<IIQ", self.task, self.task, self.time)

    def map(self, path: str, start: int, size: int = 1 << 20) -> "Profile":
        self.record(1, struct.pack("<II", PROCESS, PROCESS) + words(start, size, 0) + padded(path) + self.stamp())
        return self

    def sample(self, ip: int, chain: Sequence[int] = (), calls: Sequence[int] = ()) -> "Profile":
        chain = chain or [USER, ip]
        branches = words(len(calls), *(word for call in calls for word in (call, 1, 0))) if self.has_calls else b""
        self.record(9, words(ip) + self.stamp() + words(len(chain), *chain) + branches)
        return self

    def copy(self, ip: int, stack: Sequence[int]) -> "Profile":
        """A sample with its registers and a copy of its stack."""
        size = 8 * len(stack)
        self.record(9, words(ip) + self.stamp() + words(0, 2, 0x7000, ip, size, *stack, size))
        return self

    def switch(self, direction: int, after: int = 1) -> "Profile":
        self.time += after - 1
        self.record(14, self.stamp(), direction)
        return self

    def lose(self) -> "Profile":
        self.record(2, words(1, 5) + self.stamp())
        return self

    def defer(self, cookie: int, chain: Sequence[int]) -> "Profile":
        self.record(22, words(cookie, len(chain), *chain) + self.stamp())
        return self
