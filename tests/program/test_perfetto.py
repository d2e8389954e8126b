"""Reading Perfetto's traces. The figures of sched.pftrace are those of Perfetto's trace processor."""
import gzip
import json
from collections import Counter
from pathlib import Path

from following import FollowTest, in_any_order
from perfetto_traces import (BLOCKED, CLEARS_STATE, EVERY_FORM, NEEDS_STATE, SAMPLES, TRACKS, bundle, compact, deflated,
                             event, marker, packet, packets_of, snapshot, symbols, zipped, zstd_packed)
from program import DATA, Record, run

REAL = (DATA / "sched.pftrace").read_bytes()


class PerfettoTest(FollowTest):
    def trace(self, *packets: bytes) -> Path:
        return self.recording(b"".join(packets), "made.pftrace")

    def rows(self, *packets: bytes, status: int = 0) -> list[Record]:
        return self.records("report", self.trace(*packets), status=status)

    def outline(self, *packets: bytes, status: int = 0) -> list[tuple[int, int, str]]:
        return [(row["ts"], row["cpu"], "event" if "event" in row else "lost" if "lost" in row and "damage" not in row else "damage")
                for row in self.rows(*packets, status=status)]

    def test_counts_and_values_of_a_real_trace(self) -> None:
        rows = self.records("report", "sched.pftrace")
        counts = Counter(row["event"] for row in rows)
        self.assertEqual([counts[name] for name in ("raw_syscalls:sys_enter", "irq:softirq_entry", "ftrace:print")], [4207, 1615, 6])
        work = next(row for row in rows if row["event"] == "workqueue:workqueue_execute_start")
        self.assertEqual((work["ts"], work["cpu"], work["pid"], work["fields"]["function"]), (35173179629, 1, 35, "flush_memcg_stats_dwork"))
        memory = next(row for row in rows if row["event"] == "perfetto:meminfo")
        self.assertEqual(memory["fields"]["MemTotal"], 2013604)
        dump = "\n".join(self.lines("dump", "sched.pftrace"))
        for pattern in (r"Release +6\.1\.0", r"ftrace_events +sched/sched_waking", r"service event +\d+ .*not read"):
            self.assertRegex(dump, pattern)

    def test_the_compact_form_agrees_with_its_twin(self) -> None:
        def facts(path: str, cpu: int) -> list[tuple[object, ...]]:
            rows = self.records("report", path, "--cpu", str(cpu), "-F", "sched_switch,sched_waking", "--since", "39.14", "--until", "40.99")
            return [(row["pid"], *map(row["fields"].get, ("prev_pid", "prev_comm", "prev_prio", "prev_state", "next_pid", "pid")))
                    for row in rows]

        for cpu in range(4):
            self.assert_same(facts("sched.pftrace", cpu), facts("sched-twin.dat", cpu))

    def test_every_form_of_event(self) -> None:
        self.assertEqual([(row["event"], row["text"]) for row in self.rows(EVERY_FORM)], [
            ("block:block_rq_issue", f"dev={254 << 20 | 32} sector=8 rwbs=W"),
            ("raw_syscalls:sys_enter", "id=0 args={0x0,0x1,0x2,0x3,0x4,0x5}"), ("older", "low=-3 who=me"),
            ("skb:fresh", "delta=-7 who=you"), ("perfetto:event_9000", "field_1=4 field_3={1,2}")])

    def test_the_running_task_is_restored_only_where_it_is_certain(self) -> None:
        rows = self.rows(
            packet(bundle(0, compact([(20, 0, 5)], [(10, 0, 9)]), event(21, 4, 26, (1, 1)))),
            packet(bundle(0, compact([], [(25, 0, 9)]))),
            packet(bundle(0, event(28, 5, 236, (1, 5), (3, "new")), compact([(30, 1, 6)], [(30, 0, 9)]))),
            packet(bundle(0, (3, 1), compact([(50, 1, 7)]))),
            packet(bundle(0, (3, 1), event(65, 8, 26, (1, 1)), compact([(70, 1, 7)], [(60, 0, 9)]))))
        self.assertEqual([(row["ts"], row["pid"], row["fields"].get("prev_pid"), row["fields"].get("prev_comm"))
                          for row in rows if row.get("event", "").startswith("sched:")],
                         [(10, None, None, None), (20, None, None, None), (25, 5, None, None), (30, None, None, None),
                          (30, 5, 5, "new"), (50, None, None, None), (60, 8, None, None), (70, 8, 8, None)])

    def test_states_are_read_by_the_kernels_release(self) -> None:
        def letters(states: list[int], *packets: bytes) -> list[str]:
            rows = self.rows(*packets, packet(bundle(0, compact([(time, state, 5) for time, state in enumerate(states, 1)]))))
            return [row["text"].split("prev_state=")[1].split()[0] for row in rows]

        self.assertEqual(letters([128, 256], packet((45, [(1, [(3, "5.10")])]))), ["I", "R+"])
        self.assertEqual(letters([130, 4096], packet((45, [(1, [(3, "4.9")])]))), ["D|K", "R+"])
        self.assertEqual(letters([1026, 8193]), ["I", "S|freezable"])

    def test_wakings_alone_do_not_tell_the_waker(self) -> None:
        self.assertIsNone(self.rows(packet(bundle(0, marker(5, 3, "x"), compact([], [(10, 0, 9)]))))[1]["pid"])

    def test_an_index_lasts_for_one_pass(self) -> None:
        def work(time: int) -> tuple[int, list]:
            return bundle(0, event(time, 5, 58, (1, 2), (2, 1)))

        first, same, second, lost = (row["fields"] for row in self.rows(
            packet(work(1), CLEARS_STATE, symbols("one")), packet(work(2)), packet(work(3), CLEARS_STATE, symbols("two")),
            packet(work(4), (42, 1))) if "event" in row)
        self.assertEqual((first, first["function"], second["function"]), (same, "one", "two"))
        self.assertNotEqual(first["work"], second["work"])
        self.assertIsInstance(lost["function"], int)

    def test_every_sign_of_loss(self) -> None:
        def at(time: int, *fields: tuple[int, object]) -> tuple[int, list]:
            return bundle(0, marker(time, 5, "x"), *fields)

        def kinds(*packets: bytes) -> str:
            return "".join(row[2][0] for row in self.outline(*packets))

        first = packet(at(10))
        self.assertEqual(kinds(first, packet(at(20, (3, 1)))), "ele")
        self.assertEqual(kinds(first, packet(bundle(0, (3, 1))), packet(at(20))), "ele")
        self.assertEqual(kinds(first, packet(at(20), (42, 1))), "ele")
        self.assertEqual(kinds(first, packet(at(20, (10, 10)), (42, 1))), "ee")
        self.assertEqual(kinds(first, packet(at(20, (10, 15)))), "ele")
        self.assertEqual(kinds(packet(at(10), (42, 1))), "e")
        self.assertEqual(kinds(packet(at(10, (10, 5)))), "le")
        self.assertEqual(kinds(packet(at(10, marker(30, 5, "x"), (8, [(1, 20)])))), "ele")
        self.assertEqual(kinds(first, packet((35, [(1, [(3, 2)])]))), "le")
        self.assertEqual(kinds(first, packet((35, [(1, [(18, 2)])]))), "el")
        self.assertEqual(kinds(first, packet(bundle(1, (3, 1)))), "el")

    def test_a_loss_on_one_cpu_hides_the_frequency_of_all(self) -> None:
        path = self.trace(packet(bundle(0, compact([(10, 0, 5), (90, 0, 6)]))),
                          packet(bundle(1, compact([(10, 0, 7), (40, 0, 8)]), event(20, 7, 11, (1, 300), (2, 0)))),
                          packet(bundle(1, (3, 1), compact([(60, 0, 7)]))))
        self.assertEqual([self.records("state", "--at", time, path)[0]["cpus"][0]["khz"] for time in ("30ns", "50ns", "70ns")],
                         [300, None, None])

    def test_clocks(self) -> None:
        clocks = [packet(snapshot([(1, 6), (2, boot)], [(1, 5), (2, raw)])) for boot, raw in ((1100, 100), (1230, 200))]
        path = self.trace(*clocks, packet(bundle(0, (5, 4), *(marker(time, 5, "x") for time in (50, 150, 250)))),
                          packet(bundle(1, (5, 2), (6, 500), (7, 9500), marker(400, 5, "x"))))
        self.assertEqual([row["ts"] for row in self.records("report", path)], [1050, 1150, 1280, 9400])

    def test_bundles_that_overlap_are_merged(self) -> None:
        self.assertEqual([row[0] for row in self.outline(packet(bundle(0, marker(1, 5, "x"), marker(4, 5, "x"))),
                                                         packet(bundle(0, marker(2, 5, "x"), marker(3, 5, "x"))))], [1, 2, 3, 4])

    def test_track_events(self) -> None:
        path = self.trace(TRACKS)
        copy = self.scratch() / "ctf"
        self.lines("export", "--format", "ctf", "-o", copy, path)
        for recording in (path, copy):
            self.assertEqual(sorted((span["name"], span["begin"], span["end"]) for span in self.records("spans", "marker", recording)),
                             [("draw", 6000, 9000), ("fetch", 7000, 12000)])
        rows = self.records("report", path)
        self.assertEqual((rows[0]["comm"], rows[0]["fields"]["args"]), ("render", "n=-2"))
        self.assertEqual([row["fields"] for row in rows[-2:]], [{"name": "depth", "value": 5}, {"name": "depth", "value": 3}])
        done = run("check", self.trace(TRACKS, packet((8, 1), NEEDS_STATE, (42, 1), (11, [(9, 2)]), sequence=2)))
        self.assertIn("left out: 1 packet in need of names", done.stdout)

    def slices(self, *packets: bytes) -> list[tuple[str, int, int]]:
        """An export must have the same ones."""
        path, copy = self.trace(*packets), self.scratch() / "copy"
        self.lines("export", "--format", "perfetto", "-o", copy, path)
        found, copied = (sorted((span["name"], span["begin"], span["end"]) for span in self.records("spans", "marker", recording))
                         for recording in (path, copy))
        self.assertEqual(found, copied)
        return found

    def test_slices_that_other_threads_end_nest_in_the_order_of_time(self) -> None:
        begins = [packet((8, time), (11, [(9, 1), (11, 8), (23, name)])) for time, name in ((100, "a"), (300, "b"), (310, "c"))]
        ends = [packet((8, time), (11, [(9, 2), (11, 8)]), sequence=2) for time in (200, 320, 450)]
        for packets in (begins + ends, ends + begins):
            self.assertEqual(self.slices(*packets), [("a", 100, 200), ("b", 300, 450), ("c", 310, 320)])

    def test_a_descriptor_may_come_within_a_slice(self) -> None:
        self.assertEqual(self.slices(packet((8, 100), (11, [(9, 1), (11, 7), (23, "a")])), packet((60, [(1, 7), (4, [(1, 40), (2, 41)])])),
                                     packet((8, 200), (11, [(9, 2), (11, 7)]))), [("a", 100, 200)])

    def test_a_slice_with_no_track_is_of_its_sequences_thread(self) -> None:
        threads = [packet(CLEARS_STATE, (44, [(1, 40), (2, thread)]), sequence=thread) for thread in (41, 42)]
        edges = [packet((8, time), (11, [(9, kind), (23, name)]), sequence=thread)
                 for time, kind, name, thread in ((100, 1, "a", 41), (150, 1, "b", 42), (200, 2, "", 41), (300, 2, "", 42))]
        self.assertEqual(self.slices(*threads, *edges), [("a", 100, 200), ("b", 150, 300)])
        self.assertEqual([row["pid"] for row in self.rows(*threads, *edges)], [41, 42, 41, 42])

    def test_a_counter_adds_up_until_its_sequence_is_cleared(self) -> None:
        track = packet((60, [(1, 9), (8, [(5, 1)])]))
        first, second, third = (packet((8, time), (11, [(9, 4), (11, 9), (30, 5)])) for time in (1, 2, 3))
        self.assertEqual([row["fields"]["value"] for row in self.rows(track, first, track, second, packet(CLEARS_STATE), third)], [5, 10, 5])

    def test_samples_reach_calls(self) -> None:
        path = self.trace(SAMPLES)
        copy = self.scratch() / "ctf"
        self.lines("export", "--format", "ctf", "-o", copy, path)
        for recording in (path, copy):
            self.assertEqual([line.split(";", 1)[1] for line in self.lines("export", "--format", "folded", "-o", "-", recording)],
                             ["main;shop::order 1", "main;shop::order;libc.so+0x40 2"])

    def test_why_names_where_a_task_blocked(self) -> None:
        answer, = self.records("why", "--task", "7", "--at", "5000ns", self.trace(BLOCKED))
        self.assertEqual((answer["path"][0]["end"], answer["path"][0]["name"]), (9000, "wait_on_page_bit"))

    def test_a_wakings_flags_show_an_interrupt(self) -> None:
        path = self.trace(packet(bundle(0, compact([(10, 0, 7), (20, 1, 8), (50, 0, 7), (60, 1, 8), (90, 0, 7)], [(40, 8, 7), (80, 0, 7)]))))
        causes = [self.records("why", "--task", "7", "--at", time, path)[0]["path"][0] for time in ("30ns", "70ns")]
        self.assertEqual([(piece["cause"], piece["pid"]) for piece in causes], [("sleep", 7), ("running", 8)])

    def test_a_switch_may_lack_the_next_tasks_name(self) -> None:
        path = self.trace(packet(bundle(0, event(10, 5, 4, (2, 5), (6, 7)), marker(20, 7, "x"))))
        self.assertEqual([row["pid"] for row in self.records("report", path)], [5, 7])

    def test_compressed_forms(self) -> None:
        plain = BLOCKED + TRACKS
        for content in (deflated(plain), zstd_packed(BLOCKED) + TRACKS, gzip.compress(plain), zipped(trace=plain)):
            self.assertEqual(self.rows(content), self.rows(plain))
        self.assert_fails(1, "zip archive of 2 files; unpack it with unzip, and open one of a, b", "check", self.trace(zipped(a=plain, b=plain)))
        self.assert_fails(1, "list of files is cut off", "check", self.trace(zipped(a=plain)[:-30]))
        self.assertIn("more than the limit", run("check", self.trace(BLOCKED, zstd_packed(bytes(20 << 20)))).stdout)

    def test_damage_costs_only_what_it_touches(self) -> None:
        one, two, three, four = (packet(bundle(0, marker(time, 5, "x"))) for time in (1, 2, 3, 4))
        bad_bundle = packet(bundle(0, (4, [(1, b"\1\1"), (3, b"\1")])))
        for broken in (b"\xff" + two[1:], b"\x0a\xff\xff\x7f" + two[2:], bad_bundle, deflated(two)[:-1] + b"\0"):
            self.assertEqual(self.outline(one, broken, three, four, status=3),
                             [(1, 0, "event"), (3, 0, "damage"), (3, 0, "event"), (4, 0, "event")])
        self.assertEqual(self.outline(one, two[:-3], status=3), [(1, 0, "event"), (1, 0, "damage")])
        self.assertIn("a packet is cut off", run("check", self.trace(REAL[:-100])).stdout)

    def test_damage_everywhere_takes_no_longer_than_the_file(self) -> None:
        pair = packet(bundle(0, marker(1, 5, "x"))) * 2
        path = self.trace((pair + b"\x0a\xff\xff\x3f\xff") * 40000)
        self.assertEqual(self.lines("report", "--count", path, status=3), ["80000"])

    def test_the_first_packet_may_have_only_names_or_defaults_and_any_size(self) -> None:
        for field in (12, 59):
            for size in (10, 497, 500, 100_000):
                first = packet(CLEARS_STATE, (field, [(2, [(1, 1), (2, "x" * size)])]))
                self.assertEqual(self.outline(first, packet(bundle(0, marker(1000, 5, "x")))), [(1000, 0, "event")], size)

    def test_a_text_that_begins_with_a_newline_is_a_text(self) -> None:
        path = self.trace(b"\n\n  a-1 [000] ..... 1.0: x: y=1\n")
        self.assertEqual(self.records("report", path)[0]["fields"], {"y": 1})

    def test_a_pipe_that_is_followed(self) -> None:
        content = b"".join(list(packets_of(REAL))[:60]) + deflated(TRACKS) + SAMPLES
        feeder = self.feeder()
        follower = self.follow(feeder.path)
        feeder.send(content, seed=1, cuts=6, ends=True)
        self.assertEqual(follower.end()[0], 0)
        self.assert_same(in_any_order(follower.rows, "comm"), in_any_order(self.rows(content), "comm"))

    def test_a_saved_index_and_several_files(self) -> None:
        path = self.trace(REAL)
        expected = self.records("spans", "wakeup", path)
        self.lines("index", path)
        self.assert_same(self.records("spans", "wakeup", path), expected)
        counts = [json.loads(self.lines("report", "--count", *paths)[0]) for paths in ([path], ["cyclictest.dat"], [path, "cyclictest.dat"])]
        self.assertEqual(counts[0] + counts[1], counts[2])
