"""Writes a trace.dat of version 7, with sizes and counts that no machine at hand can record."""
import os
import struct
import zlib
from pathlib import Path
from typing import Iterable

OPTIONS, BUFFER, UNAME, HEADER_INFO, EVENT_FORMATS, PRINTK, BUFFER_TEXT = 0, 3, 5, 16, 18, 20, 22
SMALL_PAGE = 64
PAGE_LAYOUT = (b"field: u64 timestamp; offset:0; size:8; signed:0;\nfield: local_t commit; offset:8; size:8; signed:1;\n"
               b"field: char data; offset:16; size:48; signed:1;\n")
COMMON_FIELDS = ("field:unsigned short common_type; offset:0; size:2; signed:0;\n"
                 "field:int common_pid; offset:4; size:4; signed:1;\n")

# The start of a page that has one event: its id is 1, its task is 5, and its fields are 7.
ONE_EVENT = struct.pack("<QQIHHii", 1000, 16, 3, 1, 0, 5, 7)


def sized(text: bytes) -> bytes:
    return struct.pack("<Q", len(text)) + text


def event_format(number: int, fields: int = 3, print_format: str = '"seen %d", REC->f0') -> bytes:
    """The count of fields includes the two common ones."""
    own = "".join(f"field:int f{index}; offset:8; size:4; signed:1;\n" for index in range(fields - 2))
    return f"name: e{number}\nID: {number}\nformat:\n{COMMON_FIELDS}\n{own}\nprint fmt: {print_format}".encode()


def one_chunk(size: int) -> bytes:
    """A CPU's compressed data: one event, and then empty pages."""
    empty = struct.pack("<Q", 1000).ljust(SMALL_PAGE, b"\0")
    packed = zlib.compress(ONE_EVENT.ljust(SMALL_PAGE, b"\0") + empty * (size // SMALL_PAGE - 1), 1)
    return struct.pack("<III", 1, len(packed), size) + packed


class DatFile:
    """Long runs of zeros are holes, so that a large file takes no room."""

    def __init__(self, path: Path, formats: Iterable[bytes] = (event_format(1),), page_size: int = SMALL_PAGE,
                 is_compressed: bool = False) -> None:
        self.path, self.page_size, self.is_compressed = path, page_size, is_compressed
        self.file, self.options = path.open("wb"), list[bytes]()
        self.file.write(b"\x17\x08Dtracing7\0" + struct.pack("<BBI", 0, 8, page_size))
        self.file.write(b"zlib\0\0" if is_compressed else b"none\0\0")
        self.options_pointer = self.file.tell()
        self.file.write(bytes(8))
        self.listed_section(HEADER_INFO, b"header_page\0" + sized(PAGE_LAYOUT) + b"header_event\0" + sized(b""))
        texts = [sized(text) for text in formats]
        self.listed_section(EVENT_FORMATS, struct.pack("<I", 1) + b"made\0" + struct.pack("<I", len(texts)) + b"".join(texts))

    def option(self, kind: int, body: bytes) -> None:
        self.options.append(struct.pack("<HI", kind, len(body)) + body)

    def section(self, kind: int, body: bytes, size: int = 0, is_compressed: bool = False) -> int:
        """Zeros fill it up to the size. Returns its offset."""
        offset, size = self.file.tell(), size or len(body)
        self.file.write(struct.pack("<HHIQ", kind, is_compressed, 0, size) + body)
        self.file.seek(size - len(body), os.SEEK_CUR)
        return offset

    def listed_section(self, kind: int, body: bytes, size: int = 0) -> "DatFile":
        self.option(kind, struct.pack("<Q", self.section(kind, body, size)))
        return self

    def buffer(self, name: str = "", cpus: int = 1, chunk_size: int = 0, data: bytes = b"") -> "DatFile":
        """Each CPU has the data, or else one event."""
        data = data or (one_chunk(chunk_size) if self.is_compressed else ONE_EVENT.ljust(self.page_size, b"\0"))
        offset = self.section(BUFFER, data * cpus, is_compressed=self.is_compressed)
        table = b"".join(struct.pack("<IQQ", cpu, offset + 16 + cpu * len(data), len(data)) for cpu in range(cpus))
        self.option(BUFFER, struct.pack("<Q", offset) + f"{name}\0local\0".encode() + struct.pack("<II", self.page_size, cpus) + table)
        return self

    def latency_text(self, text: bytes, size: int) -> "DatFile":
        self.option(BUFFER_TEXT, struct.pack("<Q", self.section(BUFFER_TEXT, text, size)) + b"\0local\0")
        return self

    def finish(self) -> Path:
        self.option(OPTIONS, bytes(8))
        offset = self.section(OPTIONS, b"".join(self.options))
        self.file.seek(self.options_pointer)
        self.file.write(struct.pack("<Q", offset))
        self.file.close()
        return self.path
