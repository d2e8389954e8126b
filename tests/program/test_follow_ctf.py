"""Following an LTTng folder that is still being written."""
import os
import random
import struct
import time
from pathlib import Path

from ctf_traces import SIMPLE_TSDL, CtfTraceTest, event_class, simple_event, simple_packet
from following import SEEDS, FollowTest, in_any_order, pause, pieces
from terminal import browse

TICK, TOCK = event_class(0, "tick", "u32 n;"), event_class(1, "tock", "u32 n;")


def packet(sequence: int, cpu: int = 0, number: int = 0) -> bytes:
    """It has two events of one class."""
    begin = 100 * (sequence + 1) + 10 * cpu
    events = b"".join(simple_event(number, begin + step, struct.pack("<I", sequence)) for step in range(2))
    return simple_packet(events, begin, begin + 2, sequence=sequence, cpu=cpu)


def append(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(content)


class Tracer:
    """Writes a copy of a trace in random pieces. The files of one stream come one after the other."""

    def __init__(self, original: Path, copy: Path, seed: int) -> None:
        self.chance = random.Random(seed)
        queues: dict[Path, list[tuple[Path, bytes]]] = {}
        for path in sorted(path for path in original.rglob("*") if path.is_file()):
            stream = path.with_name("_".join(path.name.split("_")[:2]))
            parts = pieces(path.read_bytes(), self.chance, 0 if path.suffix == ".idx" else 4)
            queues.setdefault(stream, []).extend((copy / path.relative_to(original), part) for part in parts)
        self.queues = list(queues.values())
        # An empty folder is no recording.
        first = next(queue for queue in self.queues if queue[0][0].name == "metadata")
        while not first[0][0].exists() or first[0][0].stat().st_size < 16:
            append(*first.pop(0))

    def write_all(self) -> None:
        while queues := [queue for queue in self.queues if queue]:
            append(*self.chance.choice(queues).pop(0))
            pause(self.chance)


class Samples(CtfTraceTest, FollowTest):
    def test_the_rows_are_those_of_the_folder(self):
        for original in sorted(self.samples.iterdir()):
            expected = self.records("report", original)
            for seed in SEEDS:
                with self.subTest(name=original.name, seed=seed):
                    tracer = Tracer(original, copy := self.scratch(), seed)
                    follower = self.follow(copy)
                    tracer.write_all()
                    follower.see_rows(len(expected))
                    self.assertEqual(follower.interrupt(), (0, ""))
                    # A row may be printed before its task's name has come, or the trace that gives buffers names.
                    left_out = "comm", "buffer"
                    self.assert_same(in_any_order(follower.rows, *left_out), in_any_order(expected, *left_out))

    def test_a_finished_folder_gives_the_same_rows_in_the_same_order(self):
        for original in sorted(self.samples.iterdir()):
            expected = self.records("report", original)
            follower = self.follow(original)
            follower.see_rows(len(expected))
            self.assertEqual(follower.interrupt(), (0, ""))
            self.assert_same(follower.rows, expected)

    def test_the_final_views_are_those_of_the_folder(self):
        for name in "lttng-kernel", "lttng-kernel-ust":
            whole = self.open(self.samples / name, width=120, height=50)
            total = f" {len(self.events_of(self.samples / name)):,} events"
            for seed in SEEDS:
                tracer = Tracer(self.samples / name, copy := self.scratch(), seed)
                terminal = self.keep(browse(copy, "--follow", width=120, height=50))
                tracer.write_all()
                terminal.see("following:" + total)
                terminal.press("C-k")
                terminal.see_no("following:")
                self.assert_same_views(terminal, whole)
                self.quit(terminal)


class Growth(CtfTraceTest, FollowTest):
    def start(self, *flags: str):
        folder = self.trace(SIMPLE_TSDL + TICK, packet(0))
        follower = self.follow(folder, *flags)
        follower.see_rows(2)
        return folder, follower

    def test_an_unfinished_packet_is_waited_for_and_is_no_damage(self):
        folder, follower = self.start()
        for part in packet(1)[:10], packet(1)[10:-1]:
            append(folder / "stream_0", part)
            time.sleep(0.2)
            self.assertEqual(len(follower.rows), 2)
        append(folder / "stream_0", packet(1)[-1:] + packet(2)[:-1])
        append(folder / "stream_1", packet(0, cpu=1)[:10])
        follower.see_rows(4)
        self.assertEqual((follower.interrupt(), len(follower.rows)), ((0, ""), 4))

    def test_a_packet_waits_for_the_class_of_its_events(self):
        folder, follower = self.start()
        append(folder / "stream_0", packet(1, number=1))
        append(folder / "metadata", TOCK[:20].encode())
        time.sleep(0.2)
        self.assertEqual(len(follower.rows), 2)
        append(folder / "metadata", TOCK[20:].encode())
        follower.see_rows(4)
        self.assertEqual(follower.interrupt(), (0, ""))
        self.assertEqual(follower.rows, self.records("report", folder))

    def test_a_filter_may_name_an_event_that_is_yet_to_be_declared(self):
        folder, follower = self.start("-F", "tick, tock")
        append(folder / "metadata", TOCK.encode())
        append(folder / "stream_0", packet(1, number=1))
        follower.see_rows(4)

    def test_a_quiet_cpu_comes_late(self):
        folder, follower = self.start()
        append(folder / "stream_0", packet(1))
        follower.see_rows(4)
        append(folder / "stream_1", packet(0, cpu=1))
        follower.see_rows(6)
        self.assertEqual(in_any_order(follower.rows), in_any_order(self.records("report", folder)))

    def test_damage_and_losses_are_as_in_the_folder(self):
        for rest in bytes(99) + packet(1), packet(3), packet(1, number=7), packet(1) + bytes(500):
            folder, follower = self.start()
            append(folder / "stream_0", rest)
            status, _ = follower.interrupt()
            self.assertEqual(in_any_order(follower.rows), in_any_order(self.records("report", folder, status=status)))

    def test_damage_after_rows_that_were_printed_has_their_time(self):
        folder, follower = self.start()
        append(folder / "stream_0", bytes(500))
        self.assertEqual(follower.interrupt()[0], 3)
        self.assertEqual([(row["ts"], "damage" in row) for row in follower.rows], [(100, False), (101, False), (101, True)])

    def test_a_file_that_does_anything_but_grow_stops_the_reading(self):
        other = b"".join(map(packet, range(5, 9)))

        def overwrite(path: Path) -> None:
            with path.open("r+b") as file:
                file.write(other)

        def replace(path: Path) -> None:
            self.recording(other).replace(path)

        for name in "stream_0", "metadata":
            for change in lambda path: os.truncate(path, 10), overwrite, replace, Path.unlink:
                folder, follower = self.start()
                change(folder / name)
                self.assertRegex(follower.end()[1], f"reading has stopped: {name} was (truncated|replaced)")
                self.assertEqual(len(follower.rows), 2)

    def test_metadata_that_is_old_and_of_no_use_is_not_waited_for(self):
        folder = self.trace("/* CTF 1.8 */ nonsense")
        os.utime(folder / "metadata", (0, 0))
        self.assert_fails(1, "metadata: ", "report", "--follow", folder)
