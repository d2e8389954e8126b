"""trnav spans, against the plain pairings. TEST_SAMPLES, a glob, names other whole recordings to pair."""
import csv
import re
from collections import Counter, defaultdict

import pairings
from exporting import ExportTest, samples
from pairings import Span, events_of, nested, spans, thread
from program import DATA, Record, Word, run

WORK, LOCK, KVM = DATA / "disk-work.dat", DATA / "lock.dat", DATA / "kvm.dat"


def span_of(record: Record) -> Span:
    return Span(record["begin"], record["end"], record["pid"])


def off_cpu(kind: str, events: list[pairings.Event]) -> list[Span]:
    return [Span(begin.time, end.time, task) for found, task, begin, end in pairings.times_off_cpu(events) if found == kind]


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

    def test_waits_for_a_cpu_and_sleeps(self) -> None:
        for kind in ("runqueue", "sleep"):
            self.compare(kind, lambda events: off_cpu(kind, events), "cyclictest.dat", WORK.name, LOCK.name)
        self.assertGreater(len(self.spans("runqueue", WORK)), len(self.spans("wakeup", WORK)))

    def test_a_sleep_has_its_state_and_the_name_of_its_system_call(self) -> None:
        left = {event.time: event.number("prev_state") for event in events_of(LOCK) if event.name == "sched_switch"}
        calls, sleeps = self.records("spans", "syscall", LOCK), self.records("spans", "sleep", LOCK)
        for span in sleeps:
            self.assertEqual(span["state"], "uninterruptible" if left[span["begin"]] == 2 else "sleeping")
            self.assertEqual(span["prev_state"], {1: "S", 2: "D", 128: "I"}[left[span["begin"]]])
            for call in calls:
                if call["pid"] == span["pid"] and call["begin"] < span["begin"] < call["end"]:
                    self.assertEqual(span["name"], call["name"])
        self.assertLessEqual({("mmap", "D"), ("futex", "S"), ("I", "I")}, {(span["name"], span["prev_state"]) for span in sleeps})

    def test_a_sleep_is_not_named_after_an_interrupt_that_a_cut_begins_in(self) -> None:
        cut = self.scratch() / "cut.dat"
        self.lines("export", "--format", "dat", "-o", cut, "--since", "17.812942997", "linux-6.12-subbuf-16k.dat")
        self.assertEqual(self.records("spans", "sleep", "--task", "203", cut)[0]["name"], "S")

    def test_waits_for_locks(self) -> None:
        pairs = list(nested(events_of(LOCK), "contention_begin", "contention_end", thread))
        self.assert_same(self.spans("lock", LOCK), sorted(spans(pairs)))
        self.assertEqual({span["pid"]: span["name"] for span in self.records("spans", "lock", LOCK)},
                         {154: "tasklist_lock SPIN|READ", 222: "0xffff8ee942c6da70 WRITE", 223: "0xffff8ee942c6da70 WRITE"})

    def test_locks_that_begin_again_or_nest(self) -> None:
        path = "faults/nested-locks.txt"
        self.assertEqual([(span["pid"], span["duration"] // 1000, span["name"][14:]) for span in self.records("spans", "lock", path)],
                         [(10, 900, "1000 SPIN|MUTEX"), (10, 50, "1000 SPIN|MUTEX"), (11, 10, "2000 SPIN"), (11, 400, "2000 RT"),
                          (0, 20, "3000 SPIN"), (0, 30, "3000 SPIN"), (12, 60, "4000 SPIN|READ"), (12, 80, "4000 SPIN|READ")])
        self.assertEqual(self.apart("lock", path), {"across": 1})

    def test_kvm_exits_are_named_by_their_reasons(self) -> None:
        self.assert_same(self.spans("kvm", KVM), sorted(spans(nested(events_of(KVM), "kvm_exit", "kvm_entry", thread))))
        # The last exit has no entry.
        reasons = Counter(re.search(r"reason (\w+)", row["text"])[1] for row in self.records("report", "-F", "kvm_exit", KVM)[:-1])
        self.assertEqual(Counter(span["name"] for span in self.records("spans", "kvm", self.export("ftrace", KVM))), reasons)
        shown = {str(group["exit_reason"]): group["count"] for group in self.records("stats", "--by", "exit_reason", KVM)
                 if group["count"] > 1}
        self.assertEqual(Counter(span["name"] for span in self.records("spans", "kvm", KVM)), shown)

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

    def test_no_wait_or_sleep_crosses_a_loss(self) -> None:
        path = DATA / "lost-midstream.dat"
        losses = pairings.losses_of(path)
        for kind in ("runqueue", "sleep"):
            plain, ours = set(off_cpu(kind, events_of(path))), set(self.spans(kind, path))
            clear = {span for span in plain if is_clear(span, losses)}
            self.assertLess(len(clear), len(plain))
            self.assertEqual([span for span in ours if not is_clear(span, losses)], [])
            self.assertGreater(len(ours & clear), 0.98 * len(clear))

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


class Keys(SpansTest):
    def assert_groups(self, keys: str, members: list[tuple[tuple, int]], *words: Word) -> None:
        """@members has each span's values and its duration."""
        expected = defaultdict(list)
        for values, duration in members:
            expected[values].append(duration)
        self.assertGreater(len(expected), 1)
        groups = self.records("spans", *words, "--by", keys)
        self.assertEqual(len(groups), len(expected))
        self.assertEqual({tuple(group[key] for key in keys.split(",")): (group["count"], group["total"], group["max"])
                          for group in groups},
                         {values: (len(lengths), sum(lengths), max(lengths)) for values, lengths in expected.items()})

    def test_a_field_is_the_beginnings_or_else_the_ends(self) -> None:
        waits = [(begin, end) for kind, _, begin, end in pairings.times_off_cpu(events_of(WORK)) if kind == "runqueue"]
        self.assert_groups("prev_pid", [(((begin if begin.name == "sched_switch" else end).number("prev_pid"),), end.time - begin.time)
                                        for begin, end in waits], "runqueue", WORK)
        self.assert_groups("target_cpu", [((None if begin.name == "sched_switch" else begin.number("target_cpu"),), end.time - begin.time)
                                          for begin, end in waits], "runqueue", WORK)

    def test_expressions_of_both_events(self) -> None:
        path = DATA / "armv7l-events.dat"
        self.assert_groups("id + 1,ret & 1", [((begin.number("id") + 1, end.number("ret") & 1), end.time - begin.time)
                                              for begin, end in pairings.syscalls(events_of(path))], "syscall", path)
        self.assert_groups("guest_rip % 7", [((begin.number("guest_rip") % 7,), end.time - begin.time)
                                             for begin, end in nested(events_of(KVM), "kvm_exit", "kvm_entry", thread)], "kvm", KVM)

    def test_a_task_and_a_file_are_the_spans_own(self) -> None:
        keys = "file,pid,comm,prio,state,name"
        self.assert_groups(keys, [(tuple(span[key] for key in keys.split(",")), span["duration"])
                                  for span in self.records("spans", "sleep", LOCK, WORK)], "sleep", LOCK, WORK)

    def test_sleeps_by_the_stack_event_that_follows(self) -> None:
        rows, stacks = self.records("report", LOCK), {}
        for number, row in enumerate(rows):
            if row["event"] == "ftrace:kernel_stack":
                owner = next(earlier for earlier in reversed(rows[:number]) if earlier["cpu"] == row["cpu"])
                stacks[owner["ts"]] = " <- ".join(re.findall(r"=> (\S+)", row["text"]))
        self.assert_groups("stack", [((stacks.get(span.begin),), span.end - span.begin) for span in off_cpu("sleep", events_of(LOCK))],
                           "sleep", LOCK)
        self.assertRegex(run("spans", "sleep", "--by", "stack", LOCK).stdout, r" s  rwsem_down_write_slowpath <- down_write")

    def test_sleeps_by_the_kernels_part_of_a_call_chain(self) -> None:
        words = ("--kallsyms", DATA / "perf.kallsyms", "perf-callchain.data")
        stacks = {row["ts"]: " <- ".join(frame for frame in row["stack"] if "0x" not in frame)
                  for row in self.records("report", "-F", "sched_switch", *words)}
        self.assert_groups("stack", [((stacks[span["begin"]],), span["duration"]) for span in self.records("spans", "sleep", *words)],
                           "sleep", *words)

    def test_a_beginning_that_a_cut_lacks_has_no_value(self) -> None:
        longest = self.records("spans", "sleep", "--task", "222", "--top", "1", LOCK)[0]
        cut = self.export("dat", LOCK, "--since", f"{longest['begin'] + 1000}ns")
        group = self.records("spans", "sleep", "--task", "222", "--by", "event", cut)[0]
        self.assertEqual((group["event"], group["count"], group["max"]), (None, 1, longest["duration"]))

    def test_a_key_keeps_clear_of_the_figures(self) -> None:
        heading = self.lines("spans", "syscall", "--by", "count", "--format", "csv", WORK)[0]
        self.assertEqual(heading.split(",")[:2], ["fields.count", "count"])


class Tasks(SpansTest):
    def test_a_wait_has_the_priority_with_which_its_task_ran(self) -> None:
        told = {event.time: event.number("next_prio") for event in events_of(LOCK) if event.name == "sched_switch"}
        every = self.records("spans", "runqueue", LOCK)
        self.assertEqual([span["prio"] for span in every], [told[span["end"]] for span in every])
        self.assert_same(self.records("spans", "runqueue", "--real-time", LOCK), [span for span in every if span["prio"] < 100])
        self.assertEqual({span["pid"]: span["prio"] for span in self.records("spans", "lock", LOCK)}, {154: 120, 222: 19, 223: 120})
        self.assertTrue(self.lines("spans", "syscall", "--format", "csv", LOCK)[0].endswith(",errno,prio"))

    def test_a_task_has_the_priority_of_most_of_its_spans(self) -> None:
        self.assertEqual(self.records("spans", "wakeup", "--task", "222", "--top", "1", LOCK)[0]["prio"], 120)
        self.assertEqual([group["prio"] for group in self.records("spans", "wakeup", "--task", "222", "--by", "task", LOCK)], [19])
        self.assertRegex(run("spans", "wakeup", "--by", "task", LOCK).stdout, r"victim-222 +RT 80 ")

    def test_a_task_is_chosen_by_name(self) -> None:
        own = [span for span in self.records("spans", "sleep", LOCK) if span["comm"] == "victim"]
        for name in ("victim", "victim-222"):
            self.assert_same(self.records("spans", "sleep", "--task", name, LOCK), own)
        self.assertEqual(self.lines("spans", "lock", "--task", "mapper-221", LOCK), ["No lock spans among those selected"])
        self.assert_fails(2, 'no task is named "victm"; did you mean victim?', "spans", "sleep", "--task", "victm", LOCK)
        self.assert_fails(2, "no task is named", "spans", "sleep", "--task", "victim-221", "--format", "csv", LOCK)

    def test_an_unknown_priority_is_not_taken_for_an_ordinary_one(self) -> None:
        self.assertEqual({span["prio"] for span in self.records("spans", "kvm", KVM)}, {None})
        self.assertEqual(self.lines("spans", "kvm", "--real-time", KVM), ["No kvm spans with a known priority; record sched_switch"])


class SideBand(SpansTest):
    def test_hidden_switches_are_selected_as_if_they_were_shown(self) -> None:
        path = DATA / "causes/switch-events.data"
        for command in (("spans", "runqueue"), ("diagnose",)):
            for selection in (("--until", "230.43"), ("--cpu", "0")):
                found = self.records(*command, *selection, path)
                self.assertTrue(found, (command, selection))
                self.assertEqual(found, self.records(*command, *selection, "--all", path))


class Summaries(SpansTest):
    def test_the_hint_names_only_what_is_missing(self) -> None:
        for kind, kept, missing in (("lock", "contention_begin", "contention_end"), ("sleep", "sched_switch", "sched_wakeup"),
                                    ("wakeup", "sched_wakeup", "sched_switch"), ("syscall", "sys_exit", "sys_enter"),
                                    ("kvm", "sched_switch", "kvm_exit and kvm_entry")):
            self.assertEqual(self.lines("spans", kind, self.export("dat", LOCK, "-F", kept))[0], f"No {kind} spans; record {missing}")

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

    def test_a_function_that_the_symbols_lack_keeps_its_address(self) -> None:
        """Two timers ran a function that lies 64 kB past hrtimer_wakeup, which is the last symbol before it."""
        for path in ("instances-v6.dat", self.export("perfetto", "instances-v6.dat")):
            names = Counter(span["name"] for span in self.records("spans", "irq", path))
            self.assertEqual((names["hrtimer_wakeup"], names["0xffffffffab165e20"], names["_stext"]), (1, 2, 0))
        self.assertNotIn("_stext", run("report", "--brief", "-F", "timer_expire_entry", "instances-v6.dat").stdout)

    def test_mistakes_and_absences_are_explained(self) -> None:
        self.assertEqual(self.lines("spans", "work", "cyclictest.dat"), ["No work spans; record workqueue"])
        self.assertEqual(self.lines("spans", "block", "no-events.dat")[0][:14], "No block spans")
        self.assert_fails(2, "spans needs wakeup, syscall", "spans", "wakeups", WORK)
        self.assert_fails(2, "either a KIND or", "spans", "irq", "--begin", "sched", WORK)
        self.assert_fails(2, 'no field "colour"', "spans", "irq", "--by", "colour", WORK)
        self.assert_fails(2, "did you mean next_pid?", "spans", "--begin", "sched_waking", "--end", "sched_switch",
                          "--key", "pid=next_pdi", WORK)
        self.assert_fails(2, "--end: ", "spans", "--begin", "sched_waking", "--end", "(", WORK)
