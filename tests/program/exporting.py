"""What the export tests share. TEST_SAMPLES, a glob, puts other recordings in place of the usual few."""
import glob
import os
import struct
import subprocess
from pathlib import Path

from program import DATA, ProgramTest, Record, Word, lines_of, run


def samples(suffix: str, *usual: str) -> list[Path]:
    if "TEST_SAMPLES" not in os.environ:
        return [DATA / name for name in usual]
    return [Path(name) for name in sorted(glob.glob(os.environ["TEST_SAMPLES"])) if name.endswith(suffix)]


def peer(*words: Word) -> subprocess.CompletedProcess:
    return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                          errors="backslashreplace", timeout=600)


def events_in(records: list[Record]) -> list[Record]:
    return [record for record in records if "event" in record]


class ExportTest(ProgramTest):
    def export(self, form: str, *words: Word, status: int = 0) -> Path:
        """Afterwards self.remarks has what it said."""
        out = self.scratch() / f"out.{form}"  # KernelShark goes by the name
        done = run("export", "--format", form, "-o", out, *words)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertEqual(list(out.parent.iterdir()), [out])
        self.remarks = done.stderr
        return out

    def stepping_back(self) -> Path:
        """A recording in which the second page of CPU 0 is half a second early."""
        content = bytearray(self.export("dat", "cyclictest.dat", "--file-version", "6").read_bytes())
        page = struct.unpack_from("<Q", content, content.index(b"flyrecord\0") + 10)[0] + 4096
        struct.pack_into("<Q", content, page, struct.unpack_from("<Q", content, page)[0] - 500_000_000)
        return self.recording(content)

    def peer_lines(self, *words: Word) -> list[str]:
        done = peer(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return lines_of(done.stdout)

    def assert_same_or_none(self, ours: list[object], expected: list[object]) -> None:
        self.assert_same(ours + [None], expected + [None])
