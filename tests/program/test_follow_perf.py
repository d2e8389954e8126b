"""Following a pipe in perf's format."""
import os
import random
import shlex
import struct
from collections.abc import Iterator
from typing import BinaryIO

from following import SEEDS, FollowTest, in_any_order, pause, pieces
from program import DATA, TRNAV
from terminal import Tmux

LOST, SAMPLE, ATTR, TRACING_DATA, FEATURE = 2, 9, 64, 66, 80
FEATURE_OF_FORMATS, FEATURE_OF_BUILD_IDS = 1, 2
PIPE_HEADER = b"PERFILE2" + struct.pack("<Q", 16)


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


def as_pipe(name: str) -> tuple[bytes, list[bytes]]:
    """Returns what perf would have sent through a pipe instead of this file: the header's records, and the others."""
    content = (DATA / name).read_bytes()

    def section(at: int) -> bytes:
        offset, size = struct.unpack_from("<QQ", content, at)
        return content[offset:offset + size]

    def split(data: bytes, at: int = 0) -> Iterator[bytes]:
        while at < len(data):
            size, = struct.unpack_from("<H", data, at + 6)
            yield data[at:at + size]
            at += size

    attr_size, attrs_at, attrs_size, data_at, data_size = struct.unpack_from("<5Q", content, 16)
    header = PIPE_HEADER
    for at in range(attrs_at, attrs_at + attrs_size, attr_size):
        header += record(ATTR, content[at:at + attr_size - 16] + section(at + attr_size - 16))
    bitmap = int.from_bytes(content[72:104], "little")
    for index, feature in enumerate(number for number in range(256) if bitmap >> number & 1):
        body = section(data_at + data_size + 16 * index)
        if feature == FEATURE_OF_FORMATS:
            header += record(TRACING_DATA, struct.pack("<II", len(body), 0)) + body
        elif feature != FEATURE_OF_BUILD_IDS:
            header += record(FEATURE, struct.pack("<Q", feature) + body)
    return header, list(split(section(40)))


def joined(name: str) -> bytes:
    header, records = as_pipe(name)
    return header + b"".join(records)


COMPRESSED = (DATA / "perf-pipe-zstd.data").read_bytes()
PIPES = {"perf-pipe-zstd.data": COMPRESSED} | {
    name: joined(name) for name in ("perf-callchain.data", "perf-group-read.data", "perf-no-time.data")}


def feed(pipe: BinaryIO, content: bytes, seed: int) -> None:
    chance = random.Random(seed)
    for piece in pieces(content, chance, 40):
        pipe.write(piece)
        pause(chance)
    pipe.close()


def apart_from_names(status, messages):
    """The recorded programs are not on this machine."""
    return status, "".join(line for line in messages.splitlines(keepends=True) if "names are missing" not in line)


class Report(FollowTest):
    def test_the_rows_are_those_of_the_file(self):
        for name, content in PIPES.items():
            expected = self.records("report", self.recording(content))
            for seed in SEEDS:
                with self.subTest(name=name, seed=seed):
                    follower = self.follow("-")
                    feed(follower.process.stdin, content, seed)
                    self.assertEqual(apart_from_names(*follower.end()), (0, ""))
                    self.assert_same(in_any_order(follower.rows), in_any_order(expected))

    def test_names_and_mappings_are_known_before_the_pipe_ends(self):
        content = PIPES["perf-callchain.data"]
        expected = self.records("report", self.recording(content))
        self.assertIn("libc.so", str(expected))
        follower = self.follow("-")
        follower.process.stdin.write(content)
        follower.see_rows(len(expected))
        self.assert_same(follower.rows, expected)

    def test_a_loss_is_marked_as_it_comes(self):
        header, records = as_pipe("perf-callchain.data")
        middle = [index for index, one in enumerate(records) if one[0] == SAMPLE][100]
        loss = record(LOST, struct.pack("<QQ", 0, 77) + bytes(48))
        follower = self.follow("-")
        follower.process.stdin.write(header + b"".join(records[:middle]) + loss + records[middle])
        follower.until(lambda: any(row.get("lost") == 77 for row in follower.rows))

    def test_an_unfinished_record_is_damage_only_if_the_pipe_ends_there(self):
        for content in COMPRESSED[:85000], PIPES["perf-callchain.data"][:-5001]:
            expected = self.records("report", self.recording(content), status=3)
            events = [row for row in expected if "event" in row]
            stopped, ended = self.follow("-"), self.follow("-")
            for follower in stopped, ended:
                follower.process.stdin.write(content)
                follower.see_rows(len(events))
            self.assertEqual(apart_from_names(*stopped.interrupt()), (0, ""))
            self.assert_same(in_any_order(stopped.rows), in_any_order(events))
            ended.process.stdin.close()
            self.assertEqual(ended.end()[0], 3)
            self.assert_same(in_any_order(ended.rows), in_any_order(expected))

    def test_damage_that_nothing_can_follow_stops_the_reading(self):
        follower = self.follow("-")
        follower.process.stdin.write(COMPRESSED + bytes(64))
        status, messages = follower.end()
        self.assertEqual(status, 3)
        self.assertIn("reading has stopped: a record claims to be of type 0", messages)
        self.assertEqual(sum("event" in row for row in follower.rows), 1633)


class Browser(FollowTest):
    def start(self, *files: str) -> tuple[Tmux, BinaryIO]:
        path = self.scratch() / "pipe"
        os.mkfifo(path)
        terminal = self.keep(Tmux(f"{shlex.join([TRNAV, *files, '-'])} <{shlex.quote(str(path))}", 120, 50))
        writer = path.open("wb", buffering=0)
        self.addCleanup(writer.close)
        return terminal, writer

    def test_the_final_views_are_those_of_the_file(self):
        whole = self.open("perf-pipe-zstd.data", width=120, height=50)
        for seed in SEEDS:
            terminal, writer = self.start()
            writer.write(COMPRESSED[:85000])
            terminal.see("following")
            terminal.type("78"[seed % 2])
            feed(writer, COMPRESSED[85000:], seed)
            terminal.type("1")
            terminal.see(" 1,633 events")
            terminal.see_no("following")
            self.assert_same_views(terminal, whole)
            self.quit(terminal)

    def test_the_calls_keep_up_with_the_mappings(self):
        header, records = as_pipe("perf-callchain.data")
        first = [one[0] for one in records].index(SAMPLE) + 1
        whole = self.open(self.recording(PIPES["perf-callchain.data"]), width=120, height=50)
        terminal, writer = self.start()
        writer.write(header + b"".join(records[:first]))
        terminal.see("following")
        terminal.type("0")
        feed(writer, b"".join(records[first:]), 0)
        terminal.see_no("following")
        self.assert_same_views(terminal, whole, {"0": "libc.so"})
        self.quit(terminal)

    def test_a_pipe_that_ends_at_once_is_read_whole(self):
        command = f"cat {shlex.quote(str(DATA / 'perf-pipe-zstd.data'))} | {shlex.quote(TRNAV)} -"
        self.keep(Tmux(shlex.join(["sh", "-c", command]))).see(" 1,633 events")

    def test_a_pipe_beside_a_file_is_read_to_its_end(self):
        terminal, writer = self.start(str(DATA / "cyclictest.dat"))
        feed(writer, COMPRESSED, 0)
        terminal.see(f" {8453 + 1633:,} events")
        self.quit(terminal)
