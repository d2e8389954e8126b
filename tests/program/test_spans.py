"""trnav spans, against the plain pairings. TEST_SAMPLES, a glob, names other whole recordings to pair."""
import csv
import re
from collections import Counter, defaultdict

import pairings
from exporting import ExportTest, samples
from pairings import Span, events_of, nested, spans, thread
from program import DATA, Record, Word, run

WORK = DATA / "disk-work.dat"


def span_of(record: Record) -> Span:
    return Span(record["begin"], record["end"], record["pid"])


class SpansTest(ExportTest):
    def spans(self, *words: Word) -> list[Span]:
        return sorted(map(span_of, self.records("spans", *words)))

    def apart(self, *words: Word) -> dict[str, int]:
        return {why: int(count.replace(",", "")) for count, why in
                re.findall(r"([\d,]+) (across|with no end|with no beginning)", run("spans", *words).stdout)}


class Pairing(SpansTest):
    def compare(self, kind: str, pair: object, *names: str) -> None:
        for path in samples(".dat", *names):
            with self.subTest(path.name):
                self.assert_same(self.spans(kind, path), sorted(pair(events_of(path))))

    def test_wakeups(self) -> None:
        self.compare("wakeup", pairings.wakeups, "cyclictest.dat", WORK.name, "time-offset.dat")

    def test_system_calls(self) -> None:
        self.compare("syscall", lambda events: spans(pairings.syscalls(events)), "armv7l-events.dat", WORK.name)

    def test_interrupts(self) -> None:
        self.compare("irq", pairings.interrupts, "cyclictest.dat", "armv7l-events.dat", WORK.name)

    def test_work_items(self) -> None:
        self.compare("work", lambda events: spans(
            nested(events, "workqueue_execute_start", "workqueue_execute_end", thread)), WORK.name)

    def test_block_requests(self) -> None:
        self.compare("block", pairings.requests, "armv7l-events.dat", WORK.name)

    def test_markers(self) -> None:
        self.compare("marker", pairings.markers, "markers.dat")
        self.assertEqual(Counter(span["name"] for span in self.records("spans", "marker", "markers.dat")),
                         dict(frame=3, layout=3, draw=3, fetch=3))
        self.assertEqual(self.apart("marker", "markers.dat"), {"with no end": 1})

    def test_functions_and_their_own_time(self) -> None:
        path, ended, expected = DATA / "s390x-function-graph.dat", defaultdict(list), []
        for begin, end in nested(events_of(path), "funcgraph_entry", "funcgraph_exit", thread):
            own, earlier = end.time - begin.time, ended[thread(begin)]
            while earlier and earlier[-1].begin >= begin.time:
                own -= earlier[-1].end - earlier.pop().begin
            earlier.append(Span(begin.time, end.time, begin.pid))
            expected.append((*earlier[-1], own))
        self.assert_same([(*span_of(span), span["self"]) for span in self.records("spans", "function", path)], expected)

    def test_two_filters_are_joined_on_their_keys(self) -> None:
        def key(event: pairings.Event) -> int:
            return event.number("pid" if event.name == "sched_waking" else "next_pid")

        pairs = nested(events_of(DATA / "cyclictest.dat"), r"sched_waking .*prio=\d\d? ", "sched_switch", key, nests=False)
        self.assert_same(self.spans("--begin", "sched_waking: prio < 100", "--end", "sched_switch", "--key",
                                    "pid=next_pid", "cyclictest.dat"),
                         sorted(pairings.Span(begin.time, end.time, key(begin)) for begin, end in pairs))

    def test_an_event_may_end_one_span_and_begin_the_next(self) -> None:
        self.assert_same(self.spans("--begin", "sched_switch", "--end", "sched_switch", "--key", "CPU", WORK),
                         sorted(spans(nested(events_of(WORK), "sched_switch", "sched_switch", lambda event: event.cpu))))

    def test_a_system_call_has_its_name_its_error_and_its_time_off_the_cpu(self) -> None:
        events = events_of(DATA / "armv7l-events.dat")
        switches = [event for event in events if event.name == "sched_switch"]
        ours = self.records("spans", "syscall", "armv7l-events.dat")
        for span, (begin, end) in zip(ours, pairings.syscalls(events), strict=True):
            blocked = pairings.time_off_cpu(switches, span_of(span))
            self.assertEqual((span["blocked"], span["running"], span["ret"] % 2**32),
                             (blocked, end.time - begin.time - blocked, end.number("ret") % 2**32))
            self.assertEqual(span["name"] == "wait4", begin.number("id") == 114)
            self.assertEqual(span["errno"] == "ENOENT", span["ret"] == -2)
        self.assertIn("ENOENT", {span["errno"] for span in ours})
        self.assertIn("wait4", {span["name"] for span in ours})

    def test_perf_data_is_paired_too(self) -> None:
        events = [pairings.Event(row["ts"], row["cpu"], row["pid"], row["event"].split(":")[-1],
                                 " ".join(f"{name}={value}" for name, value in row["fields"].items()))
                  for row in self.records("report", "perf-callchain.data")]
        self.assert_same(self.spans("--begin", "sched_switch", "--end", "sched_switch", "--key", "cpu", "perf-callchain.data"),
                         sorted(spans(nested(events, "sched_switch", "sched_switch", lambda event: event.cpu))))


def is_clear(span: pairings.Span, losses: list[tuple[int, int]]) -> bool:
    return not any(span.begin < to and since < span.end for since, to in losses)


class MissingEvents(SpansTest):
    def test_just_the_wakeups_that_cross_no_loss_are_sound(self) -> None:
        path = DATA / "lost-midstream.dat"
        losses, plain = pairings.losses_of(path), set(pairings.wakeups(events_of(path)))
        clear = {span for span in plain if is_clear(span, losses)}
        self.assertLess(len(clear), len(plain))
        ours = set(self.spans("wakeup", path))
        # The plain pairing takes a task whose switch out was lost to be running still.
        self.assertEqual(clear - ours, set())
        self.assertLess(len(ours - clear), 5)
        self.assertEqual([span for span in ours if any(span.begin < to and since < span.end for since, to in losses)], [])
        self.assertGreater(self.apart("wakeup", path)["across"], 0)

    def test_no_system_call_crosses_a_loss_that_could_hide_its_end(self) -> None:
        path = DATA / "lost-midstream.dat"
        losses, ours = pairings.losses_of(path), self.records("spans", "syscall", path)
        plain = set(spans(pairings.syscalls(events_of(path))))
        self.assertLessEqual(set(map(span_of, ours)), plain)
        self.assertGreater(len(ours), 0.98 * len(plain))
        self.assertEqual([span for span in ours if span["blocked"] and
                          any(span["begin"] < to and since < span["end"] for since, to in losses)], [])

    def test_a_join_does_not_cross_a_loss(self) -> None:
        path = DATA / "lost-midstream.dat"
        join = ("--begin", "sched_switch", "--end", "sched_switch")
        plain = spans(nested(events_of(path), "sched_switch", "sched_switch", lambda event: 0))
        self.assert_same(self.spans(*join, path), sorted(span for span in plain if is_clear(span, pairings.losses_of(path))))
        # With the CPU as its key, only the losses of that CPU matter.
        pairs = nested(events_of(path), "sched_switch", "sched_switch", lambda event: event.cpu)
        by_cpu = [(pairings.Span(begin.time, end.time, begin.pid), begin.cpu) for begin, end in pairs]
        losses = [pairings.losses_of(path, cpu) for cpu in range(4)]
        self.assert_same(self.spans(*join, "--key", "CPU", path),
                         sorted(span for span, cpu in by_cpu if is_clear(span, losses[cpu])))

    def test_a_summary_leaves_out_the_same_spans_as_a_list(self) -> None:
        """A list knows the gaps from an earlier pass. Here more spans end within a gap than a summary holds back."""
        words = ("--begin", "CPU >= 0", "--end", "CPU >= 0", "--key", "CPU", "lost-midstream.dat")
        self.assertEqual(sum(group["count"] for group in self.records("spans", "--by", "cpu", *words)),
                         len(self.lines("spans", "--format", "jsonl", *words)))

    def test_a_partial_recording_invents_no_wait(self) -> None:
        """Each of these leaves out events that would have ended some waits."""
        real = set(self.spans("wakeup", WORK))
        for words in (("-F", "sched_switch: prev_pid == 0", "-F", "sched_wakeup,sched_wakeup_new"),
                      ("--cpu", "0,2"), ("--cpu", "1,3"), ("--cpu", "0-2")):
            with self.subTest(words):
                part = self.export("dat", WORK, *words)
                self.assertEqual(set(self.spans("wakeup", part)) - real, set())
                self.assertTrue(self.apart("wakeup", part))

    def test_a_wait_that_began_before_a_cut_keeps_its_length(self) -> None:
        longest = self.records("spans", "wakeup", "--top", "1", WORK)[0]
        middle = (longest["begin"] + longest["end"]) // 2
        cut = self.export("dat", WORK, "--since", f"{middle // 10**9}.{middle % 10**9:09}")
        self.assertEqual(self.records("spans", "wakeup", "--top", "1", cut), [longest])


class Summaries(SpansTest):
    def test_groups_agree_with_their_spans(self) -> None:
        every = self.records("spans", "syscall", "armv7l-events.dat")
        for grouping, key in (("name", "name"), ("task", "pid"), ("cpu", "cpu")):
            members = defaultdict(list)
            for span in every:
                members[span[key]].append(span)
            groups = self.records("spans", "syscall", "--by", grouping, "armv7l-events.dat")
            self.assertEqual([group["max"] for group in groups], sorted((group["max"] for group in groups), reverse=True))
            for group in groups:
                own = members.pop(group[key])
                lengths = sorted(span["duration"] for span in own)
                self.assertEqual([group[name] for name in ("count", "total", "min", "max", "blocked", "errors")],
                                 [len(own), sum(lengths), lengths[0], lengths[-1], sum(span["blocked"] for span in own),
                                  sum(bool(span["errno"]) for span in own)])
                self.assertAlmostEqual(group["mean"], sum(lengths) / len(own), delta=0.5)
                for name, percent in (("median", 50), ("p99", 99)):
                    real = lengths[-(-len(own) * percent // 100) - 1]
                    self.assertAlmostEqual(group[name], real, delta=real / 100)
            self.assertFalse(members)

    def test_the_histogram_and_the_longest_agree_with_the_spans(self) -> None:
        every = self.records("spans", "irq", WORK)
        rows = self.records("spans", "irq", "--histogram", WORK)
        self.assertEqual({row["under"]: row["count"] for row in rows if row["count"]},
                         Counter(1 << span["duration"].bit_length() for span in every))
        self.assertEqual(self.records("spans", "irq", "--top", "7", WORK),
                         sorted(every, key=lambda span: -span["duration"])[:7])

    def test_a_selection_picks_spans_by_either_end_after_pairing(self) -> None:
        every = self.records("spans", "wakeup", WORK)
        longest = max(every, key=lambda span: span["duration"])
        since = longest["begin"] + 1
        self.assert_same(self.records("spans", "wakeup", "--since", f"{since // 10**9}.{since % 10**9:09}", WORK),
                         [span for span in every if span["end"] >= since])
        own = [span for span in every if span["pid"] == longest["pid"]]
        for words in (("-F", f"sched_wakeup,sched_wakeup_new: pid == {longest['pid']}"),
                      ("-F", f"sched_switch: next_pid == {longest['pid']}"), ("--task", str(longest["pid"]))):
            self.assert_same(self.records("spans", "wakeup", *words, WORK), own)
        self.assert_same(self.records("spans", "wakeup", "--name", longest["name"], WORK),
                         [span for span in every if span["comm"] == longest["comm"]])

    def test_csv_has_what_json_has(self) -> None:
        for words in (("syscall",), ("irq", "--by", "name"), ("wakeup", "--histogram"), ("block", "--top", "3")):
            self.assert_same(list(csv.DictReader(self.lines("spans", *words, "--format", "csv", WORK))),
                             [{name: "" if value is None else str(value) for name, value in record.items()}
                              for record in self.records("spans", *words, WORK)])

    def test_names_stay_text(self) -> None:
        content = self.export("dat", "markers.dat", "--compression", "none").read_bytes()
        hostile = self.recording(content.replace(b"|layout", b"|=\x1b[2J\xff"))
        self.assertIn(r"=\x1b[2J\xff", run("spans", "marker", hostile).stdout)
        self.assertIn(r"'=\x1b[2J\xff", run("spans", "marker", "--format", "csv", hostile).stdout)

    def test_mistakes_and_absences_are_explained(self) -> None:
        self.assertEqual(self.lines("spans", "work", "cyclictest.dat"), ["No work spans; record workqueue"])
        self.assertEqual(self.lines("spans", "block", "no-events.dat")[0][:14], "No block spans")
        self.assert_fails(2, "spans needs wakeup, syscall", "spans", "wakeups", WORK)
        self.assert_fails(2, "either a KIND or", "spans", "irq", "--begin", "sched", WORK)
        self.assert_fails(2, "is not name, task or cpu", "spans", "irq", "--by", "colour", WORK)
        self.assert_fails(2, "did you mean next_pid?", "spans", "--begin", "sched_waking", "--end", "sched_switch",
                          "--key", "pid=next_pdi", WORK)
        self.assert_fails(2, "--end: ", "spans", "--begin", "sched_waking", "--end", "(", WORK)
