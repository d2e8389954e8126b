"""Damaged and hostile CTF traces: what is spoilt costs only itself, and the limits hold."""
import json
import os
import random
import shutil
import struct

from ctf_traces import (JSON_ONLY_METADATA, JSON_ONLY_STREAM, SIMPLE_TSDL, CtfTraceTest, event_class, every_class_json,
                        every_class_stream, simple_event, simple_packet)
from exporting import events_in
from program import lines_of, run
from test_ctf import TICK, tick, ticks

SEEDS = range(12 * int(os.environ.get("TEST_EFFORT", 1)))


class Salvage(CtfTraceTest):
    def setUp(self):
        self.folder = shutil.copytree(self.samples / "lttng-ust/ust/uid/0/64-bit", self.scratch() / "trace")
        self.whole = self.events_of(self.folder)

    def packets(self, cpu):
        """Each one's offset, size, and first and last time, from LTTng's index."""
        zero = self.whole[0]["ts"] - self.events_of(self.folder, "--raw-ts")[0]["ts"]
        entries = struct.iter_unpack(">9Q", (self.samples / f"lttng-ust/ust/uid/0/64-bit/index/ch_{cpu}.idx").read_bytes()[16:])
        return [(entry[0], entry[1] // 8, zero + entry[3], zero + entry[4]) for entry in entries]

    def salvaged(self):
        done = run("report", "--format", "jsonl", self.folder)
        self.assertIn(done.returncode, (0, 3), done.stderr)
        return [json.loads(line) for line in lines_of(done.stdout)], done.returncode

    def test_a_cut_file_keeps_all_before_the_cut(self):
        path, packets = self.folder / "ch_1", self.packets(1)
        content = path.read_bytes()
        for seed in SEEDS:
            size = random.Random(seed).randrange(1, len(content)) | 1
            path.write_bytes(content[:size])
            rows, status = self.salvaged()
            kept = [event for event in events_in(rows) if event["cpu"] == 1]
            last_whole = max((end for offset, length, _, end in packets if offset + length <= size), default=0)
            self.assertEqual(kept, [event for event in self.whole if event["cpu"] == 1][:len(kept)], size)
            self.assertEqual([event for event in self.whole if event["cpu"] != 1 or event["ts"] <= last_whole],
                             [event for event in events_in(rows) if event["cpu"] != 1 or event["ts"] <= last_whole], size)
            [mark] = [row for row in rows if "damage" in row]
            self.assertEqual((status, mark["offset"] <= size), (3, True))
            self.assertRegex(mark["damage"], "^ch_1: .*cut off")

    def test_random_damage_costs_only_its_packet(self):
        path, packets = self.folder / "ch_2", self.packets(2)
        content, noticed = path.read_bytes(), 0
        for seed in range(2 * len(SEEDS)):
            if seed == len(SEEDS):
                shutil.rmtree(self.folder / "index")
            chance, spoilt = random.Random(seed), bytearray(content)
            offset, size, begin, end = chance.choice(packets)
            at = offset + chance.randrange(80 if seed % 2 else size - 4)
            spoilt[at:at + 4] = chance.randbytes(4)
            path.write_bytes(spoilt)
            rows, status = self.salvaged()
            noticed += status == 3
            shown = {(event["ts"], event["cpu"], event["event"], event["text"]) for event in events_in(rows)}
            self.assertLessEqual({(event["ts"], event["cpu"], event["event"], event["text"]) for event in self.whole
                                  if event["cpu"] != 2 or not begin <= event["ts"] <= end}, shown, (seed, at))
        self.assertGreater(noticed, len(SEEDS) // 2)

    def test_the_index_tells_of_a_cut_between_packets(self):
        path = self.folder / "ch_0"
        for size in (self.packets(0)[2][0], 0):
            path.write_bytes(path.read_bytes()[:size])
            self.assertRegex("".join(self.lines("check", self.folder, status=3)), "damage: .*ch_0.*its index lists")

    def test_a_stream_that_only_its_index_tells_of_is_marked_where_it_ended(self):
        end = self.packets(2)[-1][3]
        (self.folder / "ch_2").unlink()
        index = self.folder / "index/ch_2.idx"
        content = index.read_bytes()
        # Version 1.0 lacks the last two words of an entry, which number the stream and the packet.
        old = content[:8] + struct.pack(">II", 0, 56) + b"".join(content[at:at + 56] for at in range(16, len(content), 72))
        for version in (content, old):
            index.write_bytes(version)
            rows, status = self.salvaged()
            self.assert_same(events_in(rows), [event for event in self.whole if event["cpu"] != 2])
            self.assertEqual((status, [(row["cpu"], row["ts"], row["damage"]) for row in rows if "damage" in row]),
                             (3, [(2, end, "ch_2 is missing, but its index lists packets")]))

    def test_a_missing_file_of_a_split_stream_is_marked_in_its_place(self):
        for gone in range(3):
            trace = self.trace(SIMPLE_TSDL + TICK)
            (trace / "index").mkdir()
            for number in range(3):
                packet, begin = ticks(10 * number + 10, sequence=number, cpu=1), 10 * number + 10
                entry = (0, 8 * len(packet), 8 * len(packet), begin, begin + 2, 0, 0, 1, number)
                (trace / f"index/ch_1_{number}.idx").write_bytes(struct.pack(">4I9Q", 0xC1F1DCC1, 1, 1, 72, *entry))
                if number != gone:
                    (trace / f"ch_1_{number}").write_bytes(packet)
            rows = [(row["cpu"], row["ts"], "damage" in row) for row in self.records("report", trace, status=3) if "lost" not in row]
            expected = [(1, time, False) for time in (10, 11, 20, 21, 30, 31)]
            expected[2 * gone:2 * gone + 2] = [(1, 10 * gone + 12, True)]
            self.assertEqual(rows, expected)

    def test_a_linked_folder_is_told_of_unless_it_is_read_anyway(self):
        session = self.folder.parent
        (session / "latest").symlink_to("trace")
        (session / "notes").symlink_to(self.recording(b"text"))
        self.assertIn("whole", self.lines("check", session)[0])
        (session / "kernel").symlink_to(self.samples / "lttng-kernel-ust/kernel")
        (session / "moved").symlink_to("nowhere")
        self.assertEqual(self.lines("check", session, status=3)[1:],
                         [f"  damage: {name} is a symbolic link, which is not followed" for name in ("kernel", "moved")])

    def test_a_spoilt_index_costs_nothing(self):
        path = self.folder / "index/ch_0.idx"
        content = path.read_bytes()
        for at in (0, 7, 15, 16 + 7, 16 + 13, 16 + 21, 16 + 47, 16 + 72 + 6):
            path.write_bytes(content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1:])
            self.assert_same(self.records("report", self.folder), self.whole)

    def test_cut_metadata_costs_the_events_that_it_no_longer_declares(self):
        path = self.folder / "metadata"
        content = path.read_bytes()
        path.write_bytes(content[:content.index(b'name = "demo:no_fields"')])
        rows, status = self.salvaged()
        self.assertEqual(status, 3)
        self.assertRegex("\n".join(row.get("damage", "") for row in rows), r"ch_\d: an event is of class \d+, which the metadata lacks")
        self.assertIn("metadata: it is cut off", "".join(self.lines("check", self.folder, status=3)))
        path.write_bytes(content[:300])
        self.assert_fails(1, "metadata: it is cut off", "report", self.folder)

    def test_a_trace_that_cannot_be_read_spares_the_other(self):
        trace = shutil.copytree(self.samples / "lttng-kernel-ust", self.scratch() / "both")
        (trace / "kernel/metadata").unlink()
        rows = self.records("report", trace, status=3)
        self.assertEqual(len(events_in(rows)), 244)
        self.assertRegex(rows[0]["damage"], "^kernel/metadata: No such file")
        self.assertIn("exported from a damaged", run("check", self.export("ctf", trace, status=3)).stdout)

    def test_links_are_not_followed(self):
        (self.folder / "ch_3").rename(self.folder.parent / "outside")
        (self.folder / "ch_3").symlink_to("../outside")
        (self.folder / "loop").symlink_to(".")
        self.assert_same(self.events_of(self.folder, status=3), [event for event in self.whole if event["cpu"] != 3])
        self.assertIn("ch_3 is a symbolic link", "".join(self.lines("check", self.folder, status=3)))


class Hostile(CtfTraceTest):
    def trouble(self, metadata, *streams):
        return "\n".join(self.lines("check", self.trace(metadata, *streams), status=3))

    def test_a_bad_declaration_costs_only_itself(self):
        for bad, cause in (("event { id = 0; fields := struct { u7 x; }; };", 'line 13: no type is called "u7"'),
                           (event_class(0, "e", "u8 x[y];"), 'event "e": no integer before "x"'),
                           (event_class(0, "e", "integer { size = 65; } x;"), "1 to 64 bits"),
                           (event_class(0, "e", "struct { " * 5000), "nested deeper than the limit of 32"),
                           (event_class(0, "e", "u8 x" + "[1]" * 5000 + ";"), "nested deeper than the limit of 32")):
            said = self.trouble(f"{SIMPLE_TSDL}{bad}\n{TICK}", ticks(1))
            self.assertIn(cause, said)
            self.assertIn(": 2 events", said)
        said = self.trouble(every_class_json(False) + '\x1e{"type": "event-record-class", "na', every_class_stream(False))
        self.assertRegex(said, "(?s): 3 events.*fragment 8: it is cut off")

    def test_types_that_double_again_and_again(self):
        doubling = "typealias u8 := t0;\n" + "".join(f"typealias struct {{ t{n} a; t{n} b; }} := t{n + 1};\n" for n in range(30))
        self.assertIn("more fields than the limit of 16384", self.trouble(SIMPLE_TSDL + doubling + event_class(0, "e", "t30 x;")))
        many = "".join(event_class(n, "e", "t12 x;") for n in range(1000))
        self.assertIn("expands to more than the limit", self.trouble(SIMPLE_TSDL + doubling + many))

    def test_few_bytes_cannot_stand_for_endless_fields(self):
        for fields, payload, cause in (("u64 n; struct { } a[n];", b"\xff" * 8, "expand beyond the limit"),
                                       ("struct { } a[60000][60000][60000];", b"", "expand beyond the limit"),
                                       ("u64 n; u64 a[n];", struct.pack("<Q", 2**61), "runs past the end of its packet"),
                                       ("string s;", b"no end", "runs past the end of its packet"),
                                       ("enum : u8 { a } t; variant <t> { u8 a; } v;", b"\x05\x00", "fits none of its options")):
            stream = simple_packet(simple_event(0, 1, payload), 1, 2) + ticks(5, sequence=1)
            self.assertRegex(self.trouble(SIMPLE_TSDL + TICK + event_class(0, "e", fields), stream), f"(?s): 2 events.*{cause}")
        self.assertIn("has no bits", self.trouble('/* CTF 1.8 */ trace { byte_order = le; }; event { name = e; };', b"x"))
        self.assertIn("more than 64 bits", self.trouble(JSON_ONLY_METADATA, JSON_ONLY_STREAM.replace(b"\xff\x01", b"\xff\x03")))

    def test_metadata_that_is_too_large_is_refused_unread(self):
        trace = self.trace(SIMPLE_TSDL)
        os.truncate(trace / "metadata", 1 << 40)
        self.assert_fails(1, "larger than the limit of 64 MiB", "report", trace)

    def test_a_time_far_ahead_does_not_carry_its_stream_along(self):
        ahead = simple_packet(tick(10) + tick(4_000_000_000), 10, 12) + ticks(20, sequence=1) + ticks(40, sequence=2)
        rows = self.records("report", self.trace(SIMPLE_TSDL + TICK, ahead, ticks(30, cpu=1)), status=3)
        self.assertEqual([row["ts"] for row in events_in(rows)], [10, 4_000_000_000, 20, 21, 30, 31, 40, 41])
        self.assertIn("times after the end of their packet", rows[1]["damage"])

    def test_the_mark_for_the_rest_of_a_packet_stands_at_its_end(self):
        spoilt = simple_packet(tick(10) + simple_event(9, 11) + tick(40), 10, 50) + ticks(60, sequence=1)
        rows = self.records("report", self.trace(SIMPLE_TSDL + TICK, spoilt, ticks(30, cpu=1)), status=3)
        self.assertEqual([(row["ts"], "damage" in row) for row in rows],
                         [(10, False), (30, False), (31, False), (50, True), (60, False), (61, False)])

    def test_a_size_that_swallows_the_next_packets_does_not_hide_them(self):
        for extra in (8 * len(ticks(1)) + 8, 2**40):
            first = bytearray(ticks(10))
            struct.pack_into("<Q", first, 36, 8 * len(first) + extra)
            said = self.trouble(SIMPLE_TSDL + TICK, first + ticks(20, sequence=1) + ticks(30, sequence=2))
            self.assertRegex(said, "(?s): 6 events.*stream_0: a packet claims")
