"""A folder with the files of a tracefs, made from a recording. No test reads the real one."""
import mmap
import os
import re
import struct
import subprocess
from pathlib import Path


class Recording:
    """The parts of a little-endian trace.dat's top buffer. trnav first converts it to version 6, at @plain."""

    def __init__(self, trnav: Path | str, path: Path, plain: Path) -> None:
        subprocess.run([trnav, "export", "--format", "dat", "--file-version", "6", "-o", plain, path], check=True,
                       stderr=subprocess.DEVNULL)
        with plain.open("rb") as file:
            self._content = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self._at = len(b"\x17\x08Dtracing6\0") + 2
        self.page_size = self._number(4)
        self.headers = {self._string(): self._text(8) for _ in range(2)}
        self.formats = [("ftrace", self._text(8)) for _ in range(self._number(4))]
        for _ in range(self._number(4)):
            system = self._string()
            self.formats += [(system, self._text(8)) for _ in range(self._number(4))]
        self.kallsyms, self.printk_formats, self.saved_cmdlines = self._text(4), self._text(4), self._text(8)
        cpu_count = self._number(4)
        self._string()
        options = {option: self._text(4) for option in iter(lambda: self._number(2), 0)}
        self.clock = options.get(4, b"[local]").rstrip(b"\0")
        self._string()
        extents = [(self._number(8), self._number(8)) for _ in range(cpu_count)]
        self.cpus = [memoryview(self._content)[offset:offset + size] for offset, size in extents]

    def _take(self, size: int) -> bytes:
        self._at += size
        return self._content[self._at - size:self._at]

    def _number(self, size: int) -> int:
        return int.from_bytes(self._take(size), "little")

    def _text(self, size: int) -> bytes:
        return self._take(self._number(size))

    def _string(self) -> str:
        return self._take(self._content.find(b"\0", self._at) + 1 - self._at)[:-1].decode()


class Tracefs:
    """Each trace_pipe_raw is a FIFO, or with @has_fifos false an empty file. @path is the folder to follow."""

    def __init__(self, top: Path, recording: Recording, instance: str = "", has_fifos: bool = True) -> None:
        self.top, self.path = top, top / "instances" / instance if instance else top
        self.kallsyms = top.with_name("kallsyms")
        (top / "instances").mkdir(parents=True)
        (top / "events").mkdir()
        self.kallsyms.write_bytes(recording.kallsyms)
        for name, text in recording.headers.items():
            (top / "events" / name).write_bytes(text)
        for system, text in recording.formats:
            self.add_format(system, text)
        (top / "printk_formats").write_bytes(recording.printk_formats)
        (top / "saved_cmdlines").write_bytes(recording.saved_cmdlines)
        self.pipes = [self.path / f"per_cpu/cpu{cpu}/trace_pipe_raw" for cpu in range(len(recording.cpus))]
        for pipe in self.pipes:
            pipe.parent.mkdir(parents=True)
            (os.mkfifo if has_fifos else Path.touch)(pipe)
        # With both ends open, a FIFO keeps what is written before the reader has come, as the kernel does.
        self.writers = [os.open(pipe, os.O_RDWR | os.O_APPEND) for pipe in self.pipes]
        (self.path / "trace_clock").write_bytes(recording.clock)
        (self.path / "buffer_subbuf_size_kb").write_text(f"{recording.page_size // 1024}\n")

    def add_format(self, system: str, text: bytes) -> None:
        folder = self.top / "events" / system / re.findall(rb"name: (\S+)", text)[0].decode()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "format").write_bytes(text)

    def write(self, cpu: int, pages: bytes | memoryview) -> None:
        while pages:
            pages = pages[os.write(self.writers[cpu], pages):]

    def close(self) -> None:
        for writer in self.writers:
            os.close(writer)


def probe_format(name: str, number: int, field: str) -> bytes:
    return (f"name: {name}\nID: {number}\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
            "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
            "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
            "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
            f"\tfield:u32 {field};\toffset:8;\tsize:4;\tsigned:0;\n\n"
            f'print fmt: "{field}=%u", REC->{field}\n').encode()


def probe_page(time: int, number: int, value: int, task: int = 1) -> bytes:
    """A 64-bit kernel's page with one event of a probe_format()."""
    return struct.pack("<QQIHHiI", time, 16, 3, number, 0, task, value).ljust(4096, b"\0")
