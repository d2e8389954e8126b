"""Reading CTF: values as babeltrace2 has them, the shapes of traces, and the analyses on LTTng's events."""
import json
import os
import resource
import shutil
import struct
from collections import Counter

from browsing import BrowserTest
from ctf_traces import (EVERY_CLASS_TICKS, EVERY_CLASS_VALUES, JSON_ONLY_METADATA, JSON_ONLY_STREAM, SIMPLE_TSDL,
                        CtfTraceTest, event_class, every_class_json, every_class_stream, every_class_tsdl, simple_event,
                        simple_packet)
from exporting import peer
from program import DATA, run

KERNEL_ENV = 'env { domain = "kernel"; tracer_name = "lttng-modules"; tracer_major = 2; tracer_minor = %d; %s };\n'
SWITCH = event_class(0, "sched_switch", "s32 prev_tid; s32 prev_state; s32 next_tid;")
TICK = event_class(1, "tick", "u32 n;")


def switch(time, previous, following, state=0):
    return simple_event(0, time, struct.pack("<iii", previous, state, following))


def tick(time, number=0):
    return simple_event(1, time, struct.pack("<I", number))


def ticks(first, count=2, **header):
    return simple_packet(b"".join(tick(time) for time in range(first, first + count)), first, first + count, **header)


class Values(CtfTraceTest):
    def assert_value(self, ours, theirs):
        if isinstance(theirs, tuple):  # babeltrace2 does not name a variant's option
            self.assert_value(*ours.values(), theirs[1])
        elif isinstance(theirs, (dict, list)):
            self.assertEqual(len(ours), len(theirs))
            for key in theirs if isinstance(theirs, dict) else range(len(theirs)):
                self.assert_value(ours[key], theirs[key])
        elif isinstance(theirs, float):
            self.assertEqual(float(f"{ours:g}"), theirs)
        else:
            self.assertEqual(ours, theirs)

    def assert_as_peer(self, trace, is_hidden=lambda name: False):
        def flat(fields, stem=""):
            for name, value in fields.items():
                yield from flat(value, f"{stem}{name}.") if isinstance(value, dict) else [(stem + name, value)]

        ours = sorted(self.events_of(trace), key=lambda event: (event["ts"], event["cpu"]))
        theirs = sorted(self.peer_events(trace), key=lambda event: (event["ts"], event["scopes"][0]["cpu_id"]))
        self.assert_same([(event["ts"], event["event"]) for event in ours], [(event["ts"], event["event"]) for event in theirs])
        earlier = set()
        for own, other in zip(ours, theirs):
            expected = {name: value for name, value in flat(other["scopes"][-1]) if not is_hidden(name)}
            fields = {name: value for name, value in own["fields"].items() if not name.startswith("context.") and not is_hidden(name)}
            # For an empty string, babeltrace2 2.0 shows what an earlier event had in that field.
            expected |= {name: "" for name, value in fields.items() if value == "" and (name, expected[name]) in earlier}
            earlier.update(item for item in fields.items() if isinstance(item[1], str))
            if fields != expected:
                self.assert_value(fields, expected)
        return zip(ours, theirs)

    def test_the_kernels_events(self):
        self.assert_as_peer(self.samples / "lttng-kernel")

    def test_pid_picks_a_thread_and_not_its_process(self):
        trace = self.samples / "lttng-kernel"
        events = self.records("report", "-F", "sched_waking,sched_switch", trace)
        for thread in {events[0]["pid"], *(event["fields"].get("tid", 0) for event in events[:20])}:
            picked = self.records("report", "--pid", str(thread), trace)
            self.assert_same([event for event in picked if event["event"] in ("sched_waking", "sched_switch")],
                             [event for event in events
                              if thread in (event["pid"], event["fields"].get("tid"), event["fields"].get("next_tid"))])

    def test_kernel_and_user_traces_with_tasks_from_contexts(self):
        for own, other in self.assert_as_peer(self.samples / "lttng-kernel-ust"):
            context = other["scopes"][1]
            self.assertEqual(own["pid"], context.get("tid", context.get("vtid")))
            self.assertEqual(own["buffer"], "kernel" if "tid" in context else "ust/uid/0/64-bit")
            if own["pid"]:
                self.assertEqual(own["comm"], context["procname"])
            self.assertEqual(own.get("stack"), [hex(frame) for frame in context.get("callstack_kernel", [])] or None)

    def test_user_events_and_split_files(self):
        self.assert_as_peer(self.samples / "lttng-ust")
        for own, other in self.assert_as_peer(self.samples / "lttng-ust-split-files"):
            self.assertEqual(own["fields"]["context.ip"], other["scopes"][1]["ip"])

    def test_what_perf_converts(self):
        trace = self.scratch() / "ctf"
        self.peer_lines("perf", "data", "convert", "-f", "-i", DATA / "perf-callchain.data", "--to-ctf", trace)
        for own, other in self.assert_as_peer(trace, lambda name: name.startswith(("perf_", "common_"))):
            self.assertEqual(own["pid"], other["scopes"][1]["perf_tid"])
        self.assert_same(*([(span["begin"], span["end"], span["pid"]) for span in self.records("spans", "wakeup", "--top", "999", path)]
                           for path in (trace, "perf-callchain.data")))
        self.assertIn("try_to_wake_up", self.records("report", trace, "--kallsyms", "perf.kallsyms")[0]["stack"])

    def test_every_field_class_in_both_languages_and_byte_orders(self):
        for big_endian in (False, True):
            stream = every_class_stream(big_endian)
            self.assert_as_peer(self.trace(every_class_tsdl(big_endian), stream))
            for metadata in (every_class_tsdl(big_endian), every_class_json(big_endian)):
                events = self.events_of(self.trace(metadata, stream))
                self.assertEqual([event["fields"] for event in events], EVERY_CLASS_VALUES)
                self.assertEqual([(event["ts"], event["cpu"]) for event in events],
                                 [(6_500_000_000 + 1_000_000 * count, 3) for count in EVERY_CLASS_TICKS])
                self.assertRegex(events[0]["text"], r"port=0x1f90 single=0.25 .* kind=low\(-1\) choice=\{\"low\":\"why\"\}")

    def test_the_classes_that_only_ctf_2_has(self):
        [event] = self.events_of(self.trace(JSON_ONLY_METADATA, JSON_ONLY_STREAM))
        self.assertEqual(event["fields"], {"big": 2**64 - 1, "least": -2**63, "size": 2, "blob": [0xCA, 0xFE], "yes": 1, "some": 42,
                                           "inner.none": None, "flags": 3, "mirrored": 128, "half": -1.5, "endless": "inf",
                                           "wide": "a😀", "wider": "日本"})
        self.assertIn("yes=true some=42 inner.none=null flags=r|w", event["text"])
        self.assertIsNone(event["ts"])

    def test_metadata_in_packets_or_from_windows(self):
        def packets(text, order, major):
            header = 37 if major == 1 else 44
            for at in range(0, len(text), 100):
                part = text[at:at + 100]
                yield (struct.pack(f"{order}I16xIII3xBB", 0x75D11D57, 0, 8 * (header + len(part)), 8 * 200, major, 0)
                       + struct.pack(f"{order}3xI", 8 * header)[:header - 37] + part).ljust(200, b"\0")

        tsdl, stream = every_class_tsdl(True).encode(), every_class_stream(True)
        for metadata in (b"".join(packets(tsdl, ">", 1)), b"".join(packets(every_class_json(True).encode(), "<", 2)),
                         b"\xef\xbb\xbf" + tsdl.replace(b"\n", b"\r\n")):
            self.assertEqual([event["fields"] for event in self.events_of(self.trace(metadata, stream))], EVERY_CLASS_VALUES)

    def test_filters_take_names_reals_and_nested_fields(self):
        trace = self.trace(every_class_tsdl(False), every_class_stream(False))
        for text, count in (("single < -0.5", 2), ("single == 0.25", 1), ("double > 1", 2), ("kind == none", 1), ("test", 3),
                            ('kind == "low"', 1), ("outer.count >= 1", 2), ("context.width == 3", 1), ('choice ~ "*why*"', 1)):
            self.assertEqual(self.lines("report", "--count", "-F", text, trace), [str(count)], text)

    def test_text_from_the_trace_cannot_steer_the_terminal(self):
        metadata = (SIMPLE_TSDL + 'env { hostname = "\\x1b[2J"; };\n'
                    + event_class(1, "\\033[31m", 'enum : u32 { "\\x1b]0;x" = 0 } n;'))
        trace = self.trace(metadata, ticks(1))
        for words in (("report",), ("dump", "--all"), ("stats",), ("report", "--format", "csv")):
            said = "".join(self.lines(*words, trace))
            self.assertIn("\\x1b", said)
            self.assertNotIn("\x1b", said)


class Shapes(CtfTraceTest):
    def rows(self, trace, status=0):
        return [row["ts"] if "event" in row else ("lost", row["lost"], row["ts"]) for row in self.records("report", trace, status=status)]

    def test_discarded_events_are_as_babeltrace2_counts_them(self):
        trace = self.samples / "lttng-ust-discarded"
        warned = [int(line.split()[3]) for line in peer("babeltrace2", trace).stderr.splitlines() if "discarded" in line]
        self.assert_same(sorted(row[1] for row in self.rows(trace) if isinstance(row, tuple)), sorted(warned))
        self.assertIn("34,639 events lost in 6 places", self.lines("check", trace, status=3)[0])

    def test_lost_packets_and_a_counter_that_wraps(self):
        stream = ticks(10, discarded=2**32 - 1, sequence=7) + ticks(20, discarded=4, sequence=8) + ticks(40, discarded=4, sequence=10)
        self.assertEqual(self.rows(self.trace(SIMPLE_TSDL + TICK, stream)),
                         [10, 11, ("lost", None, 12), 20, 21, ("lost", 5, 22), ("lost", None, 40), 40, 41])

    def test_time_that_steps_back_stops_babeltrace2_but_not_us(self):
        trace = self.trace(SIMPLE_TSDL + TICK, ticks(50) + ticks(10, sequence=1) + ticks(60, sequence=2))
        self.assertNotEqual(peer("babeltrace2", trace).returncode, 0)
        self.assertEqual(self.rows(trace), [50, 51, 10, 11, 60, 61])
        self.assertIn("steps back", "".join(self.lines("check", trace)))

    def test_a_clock_whose_offset_overflows_counts_from_its_own_zero(self):
        for offset in ("offset_s = 9223372037", "offset_s = -9223372037", "offset_s = 9223372036",
                       "offset_s = 9223372036854775807; offset = 2000000005"):
            trace = self.trace(f"{SIMPLE_TSDL}clock {{ name = c; {offset}; }};\n{TICK}", ticks(4_000_000_000))
            self.assertEqual([event["ts"] for event in self.events_of(trace)], [4_000_000_000, 4_000_000_001])
            self.assertRegex("\n".join(self.lines("check", trace)), "whole\n  note: .*the clock's own zero")
            self.assertEqual(self.events_of(trace, "--ts-offset", "5")[0]["ts"], 4_000_000_005)

    def test_chunks_and_overlapping_snapshots_are_one_stream(self):
        top, packets = self.scratch(), [ticks(10 * number + 10, sequence=number) for number in range(4)]
        self.trace(SIMPLE_TSDL + TICK, packets[0] + packets[1], folder=top / "z/first")
        self.trace(SIMPLE_TSDL + TICK + SWITCH, packets[1] + packets[2], packets[3], folder=top / "later")
        self.assertEqual(self.rows(top), [10, 11, 20, 21, 30, 31, 40, 41])
        self.assertIn("1 in 3 files", "".join(self.lines("dump", top)))

    def test_what_a_flight_recorder_has_overwritten_is_lost_and_what_an_earlier_chunk_has_is_not(self):
        trace = self.trace(SIMPLE_TSDL + KERNEL_ENV % (13, "") + TICK, ticks(10, sequence=7))

        def losses():
            return sum("lost" in row for row in self.records("report", trace))
        self.assertEqual(losses(), 1)
        (trace / "index").mkdir()
        self.assertEqual(losses(), 0)
        (trace / "stream_0").rename(trace / "stream_0_3")
        self.assertEqual(losses(), 1)

    def test_its_report_has_the_same_waits(self):
        trace = self.samples / "lttng-kernel-ust/kernel"
        text = self.recording("\n".join(self.lines("report", "-t", trace)).encode())
        self.assert_same(self.records("spans", "wakeup", text), self.records("spans", "wakeup", trace))

    def test_programs_of_32_and_64_bits_both_have_their_calls(self):
        top = self.scratch()
        for task, (word, code) in enumerate((("u32", "I"), ("u64", "Q")), 1):
            classes = "".join(event_class(number, f"lttng_ust_cyg_profile:func_{name}", f"{word} addr;", "s32 vtid;")
                              for number, name in enumerate(("entry", "exit")))
            events = b"".join(simple_event(number, 10 + number, struct.pack(f"<i{code}", task, 64)) for number in (0, 1))
            self.trace(SIMPLE_TSDL.replace('01"', f'0{task}"') + classes, simple_packet(events, 10, 11), folder=top / word)
        self.assertEqual(sorted(span["pid"] for span in self.records("spans", "function", top)), [1, 2])

    def test_the_traces_of_two_machines_are_not_mixed(self):
        top = self.scratch()
        for number in "12":
            metadata = SIMPLE_TSDL.replace('01"', f'0{number}"') + KERNEL_ENV % (13, f'hostname = "h{number}";') + TICK
            self.trace(metadata, ticks(10), folder=top / number)
        self.assert_fails(1, "name each one's directory", "report", top)
        self.assertEqual(self.lines("report", "--count", top / "1", top / "2"), ["4"])

    def test_one_file_opens_its_trace(self):
        folder = self.samples / "lttng-kernel-ust/kernel"
        for name in ("metadata", "ch_1"):
            self.assertEqual(self.lines("report", "--count", name, cwd=folder), ["1680"])
        with open(folder / "ch_1", "rb") as stream:
            self.assert_fails(1, "name the directory", "report", "-", stdin=stream)
        self.assert_fails(1, "metadata: No such file", "report", shutil.copy(folder / "ch_1", self.scratch()))

    def test_512_streams_open_with_64_descriptors(self):
        trace = self.trace(SIMPLE_TSDL + TICK, *(ticks(10 + cpu, cpu=cpu) for cpu in range(512)))
        lines = self.lines("report", trace, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
        self.assertEqual(len([line for line in lines if "tick" in line]), 1024)

    def test_a_saved_index_serves_until_a_stream_changes(self):
        trace = shutil.copytree(self.samples / "lttng-kernel-ust", self.scratch() / "trace")
        before = self.lines("state", "--at", "+1s", trace)
        self.lines("index", trace)
        done = run("state", "--at", "+1s", trace)
        self.assertEqual((done.stdout.splitlines(), "index" in done.stderr), (before, False))
        os.truncate(trace / "kernel/ch_0", 0)
        done = run("report", "--count", trace)
        self.assertEqual(done.stdout, "1540\n")
        self.assertIn("stale", done.stderr)

    def test_an_export_never_replaces_a_part_of_its_input(self):
        trace = self.samples / "lttng-kernel-ust"
        self.assert_fails(1, "", "export", "--force", "--format", "ftrace", "-o", trace / "kernel/ch_0", trace)
        self.assertEqual(self.lines("report", "--count", trace), ["1924"])


class Analyses(CtfTraceTest):
    def spans(self, kind, trace):
        return self.records("spans", kind, "--top", "100000", trace)

    def test_tasks_follow_the_switches_and_are_unknown_where_some_are_missing(self):
        first = tick(1) + switch(2, 7, 8) + tick(3) + switch(4, 8, 9) + tick(5) + switch(6, 5, 6) + tick(7)
        stream = simple_packet(first, 1, 8, discarded=1) + simple_packet(tick(9), 9, 10, sequence=1, discarded=1)
        events = self.events_of(self.trace(SIMPLE_TSDL + KERNEL_ENV % (13, "") + SWITCH + TICK, stream))
        self.assertEqual([event["pid"] for event in events], [7, 7, 8, 8, None, 5, 6, None])

    def test_procname_names_an_event_whose_task_is_unknown(self):
        named = event_class(1, "tick", context="s32 pid; string procname;")
        names = ["porter", "porter", "cook", "porter"]
        events = b"".join(simple_event(1, time, struct.pack("<i", 7) + f"{name}\0".encode()) for time, name in enumerate(names))
        trace = self.trace(SIMPLE_TSDL + KERNEL_ENV % (13, "") + named, simple_packet(events, 0, 9))
        for path in (trace, self.export("ctf", trace)):
            self.assertEqual([(event["pid"], event["comm"]) for event in self.events_of(path)], [(None, name) for name in names])
            self.assertEqual([line.split()[:2] for line in self.lines("stats", "--by", "comm", path)[1:3]],
                             [["porter", "3"], ["cook", "1"]])
            self.assertEqual([event["ts"] for event in self.events_of(path, "-F", 'COMM == "cook"')], [2])

    def test_spans_take_their_task_from_the_switches_of_another_channel(self):
        top, kernel = self.scratch(), KERNEL_ENV % (13, "")
        calls = event_class(2, "syscall_entry_read") + event_class(3, "syscall_exit_read", "s32 ret;")
        self.trace(SIMPLE_TSDL + kernel + SWITCH, simple_packet(switch(1, 7, 8) + switch(9, 8, 7), 1, 9), folder=top / "a")
        self.trace(SIMPLE_TSDL.replace('01"', '02"') + kernel + calls,
                   simple_packet(simple_event(2, 3) + simple_event(3, 5, bytes(4)), 3, 5), folder=top / "b")
        self.assertEqual([(span["pid"], span["name"], span["duration"]) for span in self.spans("syscall", top)], [(8, "read", 2)])

    def test_an_event_may_tell_its_own_cpu_as_in_old_conversions(self):
        metadata = SIMPLE_TSDL + event_class(1, "tick", "u32 perf_cpu;")
        events = self.events_of(self.trace(metadata, simple_packet(tick(1, 5) + tick(2, 2**31), 1, 3)))
        self.assertEqual([event["cpu"] for event in events], [5, None])

    def test_a_switchs_state_is_read_by_the_versions_of_kernel_and_tracer(self):
        for minor, release, state, letters in ((13, "6.1", 128, "I"), (13, "6.1", 256, "R+"), (5, "3.10", 1024, "R+"),
                                               (5, "3.10", 130, "D|K"), (11, "4.18", 1026, "I"), (11, "4.18", 128, "I/x")):
            metadata = SIMPLE_TSDL + KERNEL_ENV % (minor, f'kernel_release = "{release}";') + SWITCH
            [event] = self.events_of(self.trace(metadata, simple_packet(switch(1, 7, 8, state), 1, 2)))
            self.assertEqual(event["text"], f"prev_tid=7 prev_state={letters} next_tid=8")

    def test_spans_lie_between_their_events(self):
        trace = self.samples / "lttng-kernel"
        at = {(event["ts"], event["event"]): event["fields"] for event in self.events_of(trace)}
        for span in self.spans("wakeup", trace):
            woken = at.get((span["begin"], "sched_wakeup")) or at[span["begin"], "sched_wakeup_new"]
            self.assertEqual((woken["tid"], at[span["end"], "sched_switch"]["next_tid"]), (span["pid"],) * 2)
        for span in self.spans("syscall", trace):
            self.assertLessEqual({(span["begin"], f"syscall_entry_{span['name']}"), (span["end"], f"syscall_exit_{span['name']}")}, at.keys())
        for kind, end in (("wakeup", "sched_wakeup"), ("syscall", "syscall_exit_"), ("work", "workqueue_execute_end"),
                          ("irq", ("irq_softirq_exit", "irq_handler_exit")), ("block", "block_rq_issue")):
            self.assertGreater(len(self.spans(kind, trace)), 0.6 * sum(name.startswith(end) for _, name in at), kind)
        self.assertIn("SCHED", {span["name"] for span in self.spans("irq", trace)})

    def test_the_dump_gives_the_first_state_and_why_knows_its_limits(self):
        trace = self.samples / "lttng-kernel"
        self.assertRegex("\n".join(self.lines("state", "--at", "+0.1s", trace)), r"kthreadd-2  sleeping for at least \d")
        self.assertRegex("\n".join(self.lines("why", "--task", "153", "--at", "+0.1s", trace)),
                         r"sh-153 \(nice 0\) waited 53.170 us.*\n.* or earlier  for at least .*\n.*by lttng-345 in syscall exit_group")

    def test_call_stack_contexts_feed_the_calls(self):
        trace = self.samples / "lttng-kernel-ust"
        stacks = Counter(";".join(reversed(event["stack"])) for event in self.events_of(trace, "-F", "sched_switch"))
        folded = Counter()
        for line in self.export("folded", trace, "-F", "sched_switch").read_text().splitlines():
            stack, count = line.rsplit(" ", 1)
            folded[stack[stack.index("0x"):]] += int(count)
        self.assert_same(sorted(folded.items()), sorted(stacks.items()))

    def test_a_programs_functions_are_paired_by_thread(self):
        steps = ((1, 7, 0xF), (0, 7, 0xA), (0, 8, 0xA), (0, 7, 0xB), (0, 7, 0xC), (1, 7, 0xB), (1, 8, 0xA), (1, 7, 0xA))
        stream = b"".join(simple_event(edge, 10 * (number + 1), struct.pack("<iQ", task, address))
                          for number, (edge, task, address) in enumerate(steps))
        classes = [event_class(edge, f"lttng_ust_cyg_profile:func_{name}", "u64 addr;", "s32 vtid;") for edge, name in enumerate(("entry", "exit"))]
        trace = self.trace(SIMPLE_TSDL + "".join(classes), simple_packet(stream, 0, 99))
        self.assertEqual([(span["pid"], span["name"], span["duration"]) for span in self.spans("function", trace)],
                         [(7, "0xa", 60), (8, "0xa", 40), (7, "0xb", 20)])
        self.assertEqual(sorted(self.export("folded", trace).read_text().splitlines()), ["<...>;0xa 80", "<...>;0xa;0xb 20"])

    def test_exports_read_back_with_the_spans_of_their_origin(self):
        def summary(trace):
            return [(row["ts"], row["cpu"], row.get("pid"), row.get("comm"), row.get("lost")) for row in self.records("report", trace)]

        for origin, kinds in ((DATA / "disk-work.dat", "wakeup syscall irq work block"), (DATA / "i686-lost.dat", "wakeup syscall"),
                              (DATA / "s390x-function-graph.dat", "function"), (self.samples / "lttng-kernel", "wakeup syscall")):
            expected = summary(origin)
            for names in ("recorded", "lttng")[:1 if origin.is_dir() else 2]:
                trace = self.export("ctf", origin, "--names", names)
                self.assert_same(summary(trace), expected)
                for kind in kinds.split():
                    self.assert_same(self.spans(kind, trace), self.spans(kind, origin))

    def test_an_export_of_ctf_keeps_every_value(self):
        origin = self.trace(every_class_json(True), every_class_stream(True))
        trace = self.export("ctf", origin)
        self.assertEqual(len(self.peer_events(trace)), 3)
        for event, values in zip(self.events_of(trace), EVERY_CLASS_VALUES, strict=True):
            for name, value in values.items():
                kept = event["fields"][name.replace(".", "_")]
                self.assertEqual(json.loads(kept) if name in ("grid", "choice", "rows") else kept, value)
        self.assertEqual(self.lines("report", "--count", "-F", "kind == none", trace), ["1"])
        self.assert_fails(1, "has no formats of tracepoints", "export", "--format", "dat", "-o", self.scratch() / "out", origin)


class Browser(BrowserTest, CtfTraceTest):
    def test_a_real_field_is_plotted(self):
        trace = self.samples / "lttng-ust"
        values = [event["fields"]["half"] for event in self.records("report", "-F", "demo:fields", trace)]
        column, = self.records("plot", "--of", "half", "--columns", "1", trace)
        self.assertEqual((column["count"], column["min"], column["max"]), (len(values), min(values), max(values)))
        self.assert_fails(2, "half is a real number", "stats", "--of", "half", trace)
        terminal = self.open(trace, "-F", "demo:fields")
        terminal.press("Enter")
        terminal.see("V plot", "half")
        terminal.type("jjjjV")
        terminal.see(f"half of demo:fields  {len(values)} values, 0 to {max(values):g}")
        self.quit(terminal)

    def test_a_kernel_trace_from_the_list_to_why(self):
        terminal = self.open(self.samples / "lttng-kernel", width=200, height=30)
        terminal.see("17,817 events", "SCHED", "waited 427.431 us")
        terminal.enter("fsched_switch: next_tid == 153")
        terminal.see(" 2 of 17,817 events", "waited 53.170 us")
        terminal.press("w")
        terminal.see("sh-153", "waited 53.170 us", "by lttng-345")
        terminal.press("Escape", "2")
        terminal.see("CTF 1.8 TSDL in packets", "tracebox")
        self.quit(terminal)
