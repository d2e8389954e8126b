"""`trnav stats` and the Statistics view, against plain counting over `trnav report`."""

import collections
import csv
import math
import re

from browsing import SAMPLE, TOTAL, BrowserTest
from program import ProgramTest, Record, run

MIXED = "armv7l-events.dat"
BYTES = ("--by", "comm,bytes_req", "--of", "bytes_alloc * 1000 - PID")


class Command(ProgramTest):
    def events(self, *words: str) -> list[Record]:
        return [record for record in self.records("report", *words) if "event" in record]

    def test_columns(self) -> None:
        for name in (MIXED, "lost-midstream.dat", "perf-threads.data", "perf-no-time.data"):
            events = self.events(name)
            for keys in (["event"], ["comm", "pid"], ["cpu", "event", "comm"]):
                with self.subTest(name=name, keys=keys):
                    groups = self.records("stats", name, "--by", ",".join(keys))
                    self.assertEqual({tuple(group[key] for key in keys): group["count"] for group in groups},
                                     collections.Counter(tuple(event[key] for key in keys) for event in events))
                    self.assertEqual(groups, sorted(groups, key=lambda group: -group["count"]))

    def test_figures(self) -> None:
        values = collections.defaultdict(list)
        for event in self.events(MIXED, "-F", "sys_exit"):
            values[event["cpu"]].append(event["fields"]["ret"] - event["ts"] % 1000)
        groups = self.records("stats", MIXED, "-F", "sys_exit", "--by", "cpu", "--of", "ret - TIME % 1000")
        self.assertEqual(len(groups), len(values))
        self.assertGreater(max(group["count"] for group in groups), 128)
        for group in groups:
            ours = sorted(values[group["cpu"]])
            self.assertEqual([group[figure] for figure in ("count", "sum", "min", "max")],
                             [len(ours), sum(ours), ours[0], ours[-1]])
            self.assertAlmostEqual(group["mean"], sum(ours) / len(ours), 2)
            for percent in (50, 90, 99):
                exact = ours[math.ceil(len(ours) * percent / 100) - 1]
                self.assertAlmostEqual(group[f"p{percent}"], exact, delta=abs(exact) / 100)

    def test_a_field_is_grouped_as_it_is_shown(self) -> None:
        expected = collections.Counter((re.search(r"prev_state=(\S+)", event["text"])[1], event["fields"]["next_pid"])
                                       for event in self.events(SAMPLE, "-F", "sched_switch"))
        groups = self.records("stats", SAMPLE, "--by", "prev_state, next_pid")
        self.assertEqual({(group["prev_state"], group["next_pid"]): group["count"] for group in groups}, expected)
        self.assertIn(f"left out: {8453 - sum(expected.values()):,} events with no prev_state or no next_pid",
                      run("stats", SAMPLE, "--by", "prev_state, next_pid").stderr)

    def test_a_field_with_the_name_of_a_column(self) -> None:
        wakeups = self.events(SAMPLE, "-F", "sched_wakeup")
        self.assertEqual({group["fields.pid"]: group["count"]
                          for group in self.records("stats", SAMPLE, "-F", "sched_wakeup", "--by", "fields.pid")},
                         collections.Counter(event["fields"]["pid"] for event in wakeups))
        self.assertIn("the event's field is fields.pid", run("stats", SAMPLE, "-F", "sched_wakeup", "--by", "pid").stderr)

    def test_groups_that_threads_hand_in_several_times_are_summed(self) -> None:
        keys, rounds = 70_000, 5
        content = "".join(f"cook-7 [000] 1.{n:06}: knead: loaf={n % keys} grams={n}\n" for n in range(keys * rounds))
        found = self.lines("stats", "--by", "loaf,comm", "--of", "grams", "--sort", "loaf", "--format", "csv", "--threads", "8",
                           self.recording(content.encode(), "loaves.txt"))
        self.assert_same([line.split(",")[:5] + line.split(",")[-1:] for line in found[1:]],
                         [[str(n), "cook", "5", str(5 * n + 10 * keys), str(n), str(n + 4 * keys)] for n in range(keys)])

    def test_threads_change_nothing(self) -> None:
        self.assert_same(self.lines("stats", MIXED, *BYTES, "--threads", "5"),
                         self.lines("stats", MIXED, *BYTES, "--threads", "1"))

    def test_order(self) -> None:
        def column(name: str, *flags: str) -> list[int]:
            return [group[name] for group in self.records("stats", MIXED, *BYTES, "--sort", name, *flags)]

        self.assert_same(column("bytes_req"), sorted(column("bytes_req")))
        self.assert_same(column("max", "--top", "3"), sorted(column("max"), reverse=True)[:3])
        self.assert_same(column("max", "--reverse"), sorted(column("max")))

    def test_text_and_csv(self) -> None:
        lines = self.lines("stats", SAMPLE, "--top", "1")
        self.assertRegex("\n".join(lines), r"^EVENT +COUNT\n\S+ +[\d,]+  #{20}\n\(\d+ more\)\n\(all\) +8,453$")
        rows = list(csv.DictReader(self.lines("stats", "markers.dat", "--by", "comm,text", "--format", "csv")))
        self.assertEqual(sum(int(row["count"]) for row in rows), 829)
        self.assertTrue(all(line.replace("\u3000", " ").isprintable()
                            for line in self.lines("stats", "markers.dat", "--by", "comm,text")))

    def test_losses_are_told(self) -> None:
        self.assertIn("lost", run("stats", "lost-midstream.dat").stderr)
        self.assertEqual(self.records("stats", "no-events.dat"), [])

    def test_mistakes(self) -> None:
        for message, *flags in [
            ("did you mean event?", "--by", "cpu,evnt"),
            ("did you mean next_pid?", "--of", "next_pi"),
            ("expected a column", "--by", "cpu,"),
            ("is there already", "--by", "task,pid"),
            ("next_comm is text", "--of", "next_comm"),
            ("more than one STACK", "--by", "STACK"),
            ("at most 8 keys", "--by", "1,2,3,4,5,6,7,8,9"),
            ("not one of the columns: event, count", "--sort", "max"),
            ("from 1 up", "--top", "0"),
        ]:
            self.assert_fails(2, message, "stats", SAMPLE, *flags)


class View(BrowserTest):
    def test_enter_shows_the_events_behind_a_number_and_back_returns(self) -> None:
        words = ("stats", SAMPLE, "--by", "prev_state", "--of", "next_pid")
        busiest, second, terminal = self.records(*words[:2])[0], self.records(*words)[1], self.open()
        terminal.type("9")
        terminal.see_selected(f"{busiest['event']} {busiest['count']:,}")
        terminal.type("Bprev_stat\t\rOnext_pidd\r")
        terminal.see("did you mean next_pid")
        terminal.type("\x7f\r")
        terminal.see("next_pid of")
        terminal.type("j")
        terminal.see_selected(f"{second['prev_state']} {second['count']:,} {second['sum']:,}")
        terminal.type("\r")
        terminal.see(f" {second['count']:,} of {TOTAL}")
        self.see_cursor(terminal, max(self.events("-F", f'prev_state == "{second["prev_state"]}"'),
                                      key=lambda event: event["fields"]["next_pid"]))
        terminal.press("C-o")
        terminal.see_selected(f"{second['prev_state']} {second['count']:,} {second['sum']:,}")
        terminal.see_no(f" of {TOTAL}")
        self.quit(terminal)

    def test_it_follows_the_marked_range_the_filters_and_the_order(self) -> None:
        within, terminal = self.events()[1:41], self.open()
        terminal.type("jma" + "j" * 39 + "9")
        terminal.see("40 events by event  from mark a")
        terminal.enter("fCPU != 3")
        cpus = collections.Counter(event["cpu"] for event in within if event["cpu"] != 3)
        terminal.see(f" {sum(cpus.values())} events by event")
        terminal.type("\t\t\t<r")
        terminal.see_selected(f"{max(cpus)} {cpus[max(cpus)]} ")
        terminal.type("\r9")
        self.assertNotIn("from mark", terminal.see(f" {cpus[max(cpus)]} events by cpu"))
        terminal.press("1", "C-o")
        terminal.see(f" {sum(cpus.values())} events by cpu  from mark a")
        self.quit(terminal)
