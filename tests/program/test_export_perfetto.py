"""Writing Perfetto's traces. `make compare-perfetto` gives exports to Perfetto itself; these tests read their bytes."""
import gzip
from pathlib import Path
from typing import Any

from exporting import ExportTest, events_in
from perfetto_traces import (BLOCKED, EVERY_FORM, SAMPLES, TRACKS, bundle, decode, deflated, event, marker, packet, packets_of)
from program import DATA, Word, run

SWITCH, WAKING, IRQ_ENTRY, SYS_ENTER, HIDDEN = 4, 20, 36, 329, 0x7472
LOG = 39
MADE_UP_TASK = 2000000000


def fields_of(content: bytes, number: int) -> list[Any]:
    return [value for found, value in decode(content) if found == number]


def data_of(trace: Path, kind: int) -> list[bytes]:
    return [data for framed in packets_of(trace.read_bytes()) for data in fields_of(fields_of(framed, 1)[0], kind)]


def shown_events(trace: Path) -> list[tuple[int, int, dict[int, Any]]]:
    """Returns the time, the number and the fields of each event that Perfetto reads."""
    events = [decode(event) for bundle in data_of(trace, 1) for event in fields_of(bundle, 2)]
    return sorted(((time[1], body[0], dict(decode(body[1]))) for time, _, body in events if body[0] != HIDDEN), key=lambda event: event[0])


def track_event_names(trace: Path) -> list[str]:
    return [name.decode() for event in data_of(trace, 11) for name in fields_of(event, 23)]


def switch(time: int, previous: int, state: int, following: int) -> tuple[int, Any]:
    return event(time, previous, SWITCH, (1, "a"), (2, previous), (3, 120), (4, state), (5, "b"), (6, following), (7, 120))


class PerfettoExportTest(ExportTest):
    def made(self, *packets: bytes, flags: tuple[Word, ...] = ()) -> Path:
        return self.export("perfetto", self.recording(b"".join(packets), "made.pftrace"), *flags)

    def facts(self, *words: Word, keys: tuple[str, ...] = ("ts", "cpu", "pid", "comm", "event", "lost")) -> list[object]:
        return [[row.get(key) for key in keys] for row in self.records("report", *words)]

    def test_events_and_losses_are_read_back(self) -> None:
        for name in ("lost-midstream.dat", "instances-v7-zlib.dat"):
            self.assert_same(self.facts(self.export("perfetto", name)), self.facts(name))

    def test_stacks_and_their_weights_are_read_back(self) -> None:
        for words in (["perf-callchain.data", "--kallsyms", "perf.kallsyms"], ["lock.dat"]):
            self.assert_same(self.lines("calls", self.export("perfetto", *words)), self.lines("calls", *words))

    def test_spans_are_read_back(self) -> None:
        for name, kinds in (("disk-work.dat", ("work", "block", "syscall", "wakeup")), ("s390x-function-graph.dat", ("function",)),
                            ("sched.pftrace", ("sleep", "irq")), ("markers.dat", ("marker",))):
            out = self.export("perfetto", name)
            for kind in kinds:
                with self.subTest(f"{name} {kind}"):
                    self.assert_same(self.records("spans", kind, out), self.records("spans", kind, name))

    def test_a_perfetto_trace_keeps_every_row_and_value(self) -> None:
        original = self.recording(EVERY_FORM + deflated(TRACKS) + SAMPLES, "made.pftrace")
        once = self.export("perfetto", original)
        for out in (once, self.export("perfetto", once)):
            self.assertEqual(self.records("report", out), self.records("report", original))
            self.assertEqual([len(data_of(out, kind)) for kind in (11, 66)], [6, 3])

    def test_a_cut_keeps_the_unread_packets_of_its_range(self) -> None:
        logs = [packet((8, time), (LOG, [(1, text)]), sequence=5) for time, text in ((500, "early"), (5000, "within"), (20000, "late"))]
        out = self.made(BLOCKED, *logs, flags=("--since", "2000ns", "--until", "9500ns"))
        self.assertEqual([fields_of(log, 1) for log in data_of(out, LOG)], [[b"within"]])
        self.assertEqual(self.records("report", "-F", "sched_blocked_reason", out)[0]["fields"]["caller"], "wait_on_page_bit")

    def test_a_filter_applies_to_copied_packets_and_is_shown(self) -> None:
        out = self.made(TRACKS, packet(bundle(0, marker(7000, 5, "x"), marker(13500, 5, "y"))), flags=("-F", "print"))
        self.assertEqual(track_event_names(out), ["only the events of: print"])

    def test_packets_that_escape_a_filter_are_told_of(self) -> None:
        packets = (BLOCKED, packet((8, 5000), (LOG, [(1, "secret")]), sequence=5), packet((69, [(2, 1)]), sequence=6))
        self.made(*packets, flags=("-F", "sched_switch"))
        self.assertIn("1 packet exported in spite of the filter", self.remarks)
        self.made(*packets, flags=("--since", "2000ns"))
        self.assertNotIn("in spite of", self.remarks)

    def test_a_cut_has_the_state_at_its_start(self) -> None:
        out = self.made(BLOCKED, flags=("--since", "9000ns"))
        self.assertEqual([(span["begin"], span["end"]) for span in self.records("spans", "sleep", out)], [(2000, 9000)])

    def test_perfetto_gets_the_forms_that_it_draws(self) -> None:
        out = self.export("perfetto", "cyclictest.dat")
        rows, shown = events_in(self.records("report", "cyclictest.dat")), shown_events(out)
        switches = [(row["ts"], row["fields"]["prev_state"], row["fields"]["next_pid"]) for row in rows if row["event"] == "sched:sched_switch"]
        self.assert_same([(time, fields[4], fields[6]) for time, number, fields in shown if number == SWITCH], switches)
        self.assertIn(b"Linux", data_of(out, 45)[0])
        calls = [fields[1] for _, number, fields in shown_events(self.export("perfetto", "disk-work.dat")) if number == SYS_ENTER]
        self.assertEqual(set(calls), {0, 74})

    def test_a_waking_from_an_interrupt_is_compact(self) -> None:
        compact = dict(decode(fields_of(data_of(self.made(packet(bundle(
            0, switch(10, 7, 1, 0), event(20, 0, IRQ_ENTRY, (1, 4), (2, "disk")), event(30, 0, WAKING, (1, "a"), (2, 7), (3, 120), (5, 0)),
            event(40, 0, 37, (1, 4), (2, 1))))), 1)[0], 4)[0]))
        self.assertEqual([compact[column] for column in (7, 8, 12)], [bytes([30]), bytes([7]), bytes([8])])

    def test_a_wakeup_with_no_waking_becomes_one(self) -> None:
        woken = ((1, "a"), (2, 7), (3, 120), (5, 0))
        out = self.made(packet(bundle(0, event(10, 9, WAKING, *woken), switch(20, 7, 1, 9), event(30, 9, 17, *woken),
                                      event(40, 9, WAKING, *woken), event(50, 9, 17, *woken))))
        self.assertEqual([number for _, number, _ in shown_events(out)], [WAKING, SWITCH, WAKING, WAKING, 17])
        self.assertEqual(self.records("report", out)[2]["event"], "sched:sched_wakeup")

    def test_no_task_runs_on_through_a_loss(self) -> None:
        out = self.made(packet(bundle(0, switch(10, 0, 0, 7), marker(20, 7, "x"))), packet(bundle(0, (3, 1), switch(90, 8, 1, 0))))
        self.assertEqual([(time, fields[2], fields[6]) for time, number, fields in shown_events(out) if number == SWITCH],
                         [(10, 0, 7), (20, 7, MADE_UP_TASK), (90, MADE_UP_TASK, 8), (90, 8, 0)])
        self.assertEqual(track_event_names(out), ["events lost"])
        self.assertEqual(len(events_in(self.records("report", out))), 3)

    def test_the_path_of_a_task_is_a_track(self) -> None:
        waking = event(50, 8, WAKING, (1, "a"), (2, 7), (3, 120), (5, 0))
        out = self.made(packet(bundle(0, switch(10, 0, 0, 7), switch(20, 7, 1, 8), waking, switch(50, 8, 1, 7), switch(90, 7, 1, 0))),
                        flags=("--why", "7"))
        self.assertEqual([name.split("-")[1] for name in track_event_names(out)], ["7: running", "8: running", "7: running"])
        first, second, third = (fields_of(event, 47) for event in data_of(out, 11)[::2])
        self.assertEqual((len(second), second), (2, first + third))
        for status, message, form, task in ((1, "no switch or wakeup of task 99999", "perfetto", "99999"),
                                            (2, "only to --format perfetto", "ctf", "7"), (2, "not the id", "perfetto", "me")):
            self.assert_fails(status, message, "export", "--format", form, "--why", task, "-o", self.scratch() / "out", "lock.dat")

    def test_the_stored_cut_has_its_events_losses_state_and_note(self) -> None:
        stored, original = "perfetto-cut-v1.gz", "perf-cut-v1.gz"
        keys = ("ts", "cpu", "pid", "event", "lost", "fields")
        self.assert_same(self.facts(stored, keys=keys), self.facts(original, keys=keys))
        self.assert_same(*([(span["pid"], span["begin"], span["end"]) for span in self.records("spans", "sleep", name)]
                           for name in (stored, original)))
        self.assertIn("1,952 bytes are skipped", run("check", stored).stdout)
        self.assertIn("only the events of: sched_*", run("dump", stored).stdout)
        self.assertIn("Notes", b"".join(data_of(self.export("perfetto", stored), 60)).decode(errors="replace"))
        self.assertIn("the export carries 1 note", self.remarks)

    def test_a_later_version_is_refused(self) -> None:
        content = gzip.decompress((DATA / "perfetto-cut-v1.gz").read_bytes()).replace(b"\x02\x08\x01", b"\x02\x08\x02", 1)
        self.assert_fails(1, "a later trnav has written it", "report", self.recording(content))
