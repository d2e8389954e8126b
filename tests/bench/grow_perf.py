"""Rewrite a plain little-endian perf.data: replayed several times over, compressed, for a pipe, or as a directory."""
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Iterable, Iterator

SAMPLE, FIRST_OF_TOOL, ATTR, TRACING_DATA, COMPRESSED = 9, 64, 64, 66, 81
FEATURE_TRACING_DATA, FEATURE_SAMPLE_TIME, FEATURE_DIR_FORMAT, FEATURE_COMPRESSED = 1, 21, 24, 27
IP, TID, TIME, ADDR, ID, CPU, STREAM_ID, IDENTIFIER = 1, 2, 4, 8, 64, 128, 512, 1 << 16
PACKED_SIZE, MOST_UNPACKED = 32 << 10, 16 << 20


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


class PerfData:
    """All its events must have their time and CPU in the same places."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        entry_size, attrs_at, attrs_size, start, size = struct.unpack_from("<5Q", content, 16)

        def section(entry_at: int) -> bytes:
            offset, length = struct.unpack_from("<QQ", content, entry_at)
            return content[offset:offset + length]

        self.head, self.data = content[:start], content[start:start + size]
        self.attrs = [content[at:at + entry_size - 16] + section(at + entry_size - 16)
                      for at in range(attrs_at, attrs_at + attrs_size, entry_size)]
        bits = [bit for bit in range(256) if content[72 + bit // 8] >> bit % 8 & 1]
        self.features = {bit: section(start + size + 16 * i) for i, bit in enumerate(bits) if bit != FEATURE_SAMPLE_TIME}

    def records(self) -> Iterator[tuple[int, int, int, int]]:
        """The start and end of each, and where its time and CPU are; or zeros for those if the recorder made it up."""
        (parts,) = struct.unpack_from("<Q", self.attrs[0], 24)

        def size_of(some: int) -> int:
            return 8 * (parts & some).bit_count()

        to_time, to_cpu = 8 + size_of(IDENTIFIER | IP | TID), 8 + size_of(IDENTIFIER | IP | TID | TIME | ADDR | ID | STREAM_ID)
        from_time, from_cpu = size_of(TIME | ID | STREAM_ID | CPU | IDENTIFIER), size_of(CPU | IDENTIFIER)
        end = 0
        while (start := end) < len(self.data):
            kind, _, size = struct.unpack_from("<IHH", self.data, start)
            end = start + size
            time_at, cpu_at = (start + to_time, start + to_cpu) if kind == SAMPLE else (end - from_time, end - from_cpu)
            has_time = kind < FIRST_OF_TOOL and any(self.data[time_at:time_at + 8])
            yield (start, end, time_at, cpu_at) if has_time else (start, end, 0, 0)

    def write(self, path: Path, pieces: Iterable[bytes], more_features: dict[int, bytes]) -> None:
        features = sorted((self.features | more_features).items())
        with path.open("wb") as out:
            out.write(self.head)
            size = sum(map(out.write, pieces))
            at = out.tell() + 16 * len(features)
            for _, content in features:
                out.write(struct.pack("<QQ", at, len(content)))
                at += len(content)
            out.writelines(content for _, content in features)
            out.seek(48)
            out.write(struct.pack("<Q", size))
            out.seek(72)
            out.write(sum(1 << bit for bit, _ in features).to_bytes(32, "little"))

    def write_tenfold(self, path: Path) -> None:
        def copies() -> Iterator[bytes]:
            data = bytearray(self.data)
            words = memoryview(data).cast("Q")
            times = [time_at // 8 for _, _, time_at, _ in self.records() if time_at]
            span = max(words[at] for at in times) - min(words[at] for at in times) + 1
            for _ in range(10):
                yield data
                for at in times:
                    words[at] += span

        self.write(path, copies(), {})

    def write_compressed(self, path: Path) -> None:
        start = next(start for start, _, time_at, _ in self.records() if time_at)
        with tempfile.TemporaryFile() as plain:
            plain.write(self.data[start:])
            plain.seek(0)
            packed = subprocess.check_output(["zstd", "-1", "--no-check"], stdin=plain)
        pieces = [record(COMPRESSED, packed[at:at + PACKED_SIZE]) for at in range(0, len(packed), PACKED_SIZE)]
        feature = struct.pack("<5I", 0, 1, 1, len(self.data) // len(packed), MOST_UNPACKED)
        self.write(path, [self.data[:start], *pieces], {FEATURE_COMPRESSED: feature})

    def write_pipe(self, path: Path) -> None:
        formats = self.features[FEATURE_TRACING_DATA]
        formats += bytes(-len(formats) % 8)
        with path.open("wb") as out:
            out.writelines([b"PERFILE2", struct.pack("<Q", 16), *(record(ATTR, attr) for attr in self.attrs),
                            record(TRACING_DATA, struct.pack("<II", len(formats), 0)), formats, self.data])

    def write_directory(self, path: Path) -> None:
        files: dict[str, bytearray] = {}
        for start, end, _, cpu_at in self.records():
            name = f"data.{struct.unpack_from('<I', self.data, cpu_at)[0]}" if cpu_at else "data"
            files.setdefault(name, bytearray()).extend(self.data[start:end])
        path.mkdir(exist_ok=True)
        self.write(path / "data", [files.pop("data")], {FEATURE_DIR_FORMAT: struct.pack("<Q", 1)})
        for name, content in files.items():
            (path / name).write_bytes(content)
