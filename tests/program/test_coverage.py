"""No answer comes from events that are not there: in cuts, on unrecorded or offline CPUs, and across losses."""
import os
import subprocess
from collections import Counter
from pathlib import Path

import parts
from browsing import BrowserTest
from exporting import ExportTest
from program import DATA, Record, Word, run

LOST = "lost-midstream.dat"
SAMPLE = "cyclictest.dat"
FORMATS = ("dat", "perfetto", "ctf", "ftrace")
EFFORT = int(os.environ.get("TEST_EFFORT", "1"))


def in_microseconds(spans: list[Record]) -> set[tuple[int, int, int]]:
    return {((span["begin"] + 500) // 1000, (span["end"] + 500) // 1000, span["pid"]) for span in spans}


class CoverageTest(ExportTest):
    def spans(self, *words: Word) -> set[tuple[int, int, int]]:
        return in_microseconds(self.records("spans", *words))

    def text(self, *words: Word, status: int = 0) -> str:
        return "\n".join(self.lines(*words, status=status))

    def state(self, time: str, path: Word) -> Record:
        return self.records("state", "--at", time, path)[0]

    def reported(self, *words: Word) -> Path:
        """A text with nothing in it to say what was left out."""
        return self.recording(run("report", "-t", *words).stdout.encode(), "report.txt")


class RandomParts(CoverageTest):
    def test_every_answer_from_a_part_is_that_of_the_whole_or_unknown(self) -> None:
        folder = self.scratch()
        subprocess.run(["tar", "-xf", DATA / "lttng.tar.zst", "-C", folder], check=True)
        # This starts the program thousands of times, which is slow under the sanitizers.
        rounds, step, fewest = (2, 3, 30) if "ASAN_OPTIONS" in os.environ else (3, 1, 300)
        faults, counts = [], Counter()
        paths = [*DATA.glob("*.dat*"), *DATA.glob("faults/*.txt"), *folder.glob("lttng-kernel*")]
        for path in sorted(paths, key=lambda path: path.name)[::step]:
            found, compared = parts.try_parts(path, "samples", rounds * EFFORT)
            faults += found
            counts += compared
        self.assertEqual(faults, [])
        self.assertGreater(min(counts["spans"], counts["states"], counts["within"]), fewest)
        self.assertGreater(counts["explanations"], fewest // 15)
        self.assertGreaterEqual(counts["kept"], parts.LEAST_KEPT * counts["within"])


class Losses(CoverageTest):
    def test_a_range_that_ends_inside_a_loss_keeps_it(self) -> None:
        within = ("--since", "65.68", "--until", "65.69")
        self.assertEqual(self.lines("report", *within, LOST)[-1], "CPU:1 [504 EVENTS DROPPED]")
        for path in (LOST, self.reported(*within, LOST), *(self.export(form, *within, LOST) for form in FORMATS)):
            with self.subTest(path):
                self.assertIn("CPU 1 lost 504 events", self.text("check", path, status=3))
                why = self.records("why", "--task", "336", "--at", "65.689", path)[0]
                self.assertEqual((why["state"], why["duration"], why["parts"]), ("unknown", None, []))
                self.assertIn("is not known", self.text("why", "--task", "336", "--at", "65.689", path))

    def test_a_range_that_ends_before_a_loss_has_none(self) -> None:
        self.assertIn("; whole", self.text("check", self.export("dat", "--until", "65.5", LOST)))

    def test_a_cut_ends_at_its_last_event_and_not_at_a_later_mark(self) -> None:
        cut = self.export("dat", "--since", "65.68", "--until", "65.69", LOST)
        self.assert_fails(2, "--at", "state", "--at", "65.691", cut)


class SomeCpus(CoverageTest):
    def test_no_system_call_is_made_of_two(self) -> None:
        whole = self.spans("syscall", LOST)
        for form in FORMATS:
            with self.subTest(form):
                cut = self.spans("syscall", self.export(form, "--cpu", "0", LOST))
                self.assertEqual(cut - whole, set())
                self.assertGreater(len(cut), 2500)

    def test_a_text_of_one_cpu_has_no_wakeup_or_system_call_that_never_was(self) -> None:
        for sample, kind, least in ((SAMPLE, "wakeup", 440), ("disk-work.dat", "wakeup", 100),
                                    ("armv7l-events.dat", "syscall", 1500)):
            whole, found = self.spans(kind, sample), set()
            for cpu in range(4):
                found |= self.spans(kind, self.reported("--cpu", str(cpu), sample))
            self.assertEqual(found - whole, set())
            self.assertGreater(len(found), least)

    def test_a_task_that_went_to_a_cpu_which_events_only_name_has_not_waited_since(self) -> None:
        path = self.recording(b"""\
a-5 [000] d.... 1.000000: sched_wakeup: comm=b pid=6 prio=120 target_cpu=000
a-5 [000] d.... 1.001000: sched_wakeup: comm=c pid=7 prio=120 target_cpu=003
a-5 [000] d.... 1.002000: sched_switch: prev_comm=a prev_pid=5 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
<idle>-0 [000] d.... 2.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=b next_pid=6 next_prio=120
""")
        self.assertEqual(self.spans("wakeup", path), set())
        state = self.state("1.5", path)
        self.assertEqual((state["cpus"][0]["waiting"], {task["state"] for task in state["tasks"]}), ([], {"unknown"}))

    def test_a_cut_of_one_cpu_lists_just_the_tasks_that_wait_for_it(self) -> None:
        longest = self.records("spans", "wakeup", "--task", "602", "--top", "1", SAMPLE)[0]
        time = f"{(longest['begin'] + longest['end']) // 2}ns"
        waiting = [task["pid"] for task in self.state(time, SAMPLE)["cpus"][1]["waiting"]]
        self.assertIn(longest["pid"], waiting)
        for form in FORMATS:
            cpus = self.state(time, self.export(form, "--cpu", "1", SAMPLE))["cpus"]
            self.assertEqual([task["pid"] for task in cpus[1]["waiting"]], waiting)
            self.assertEqual([cpu["pid"] is None for cpu in cpus], [True, False, True, True])

    def test_a_pinned_task_keeps_its_sleeps_where_its_wakings_vouch_for_them(self) -> None:
        words = ("why", "--task", "602", "--at", "188.3613")
        ours, whole = self.records(*words, self.reported("--cpu", "1", SAMPLE))[0], self.records(*words, SAMPLE)[0]
        self.assertIsNotNone(whole["left"])
        self.assertEqual([ours[key] for key in ("left", "woken", "ran")], [whole[key] for key in ("left", "woken", "ran")])

    def test_an_offline_cpu_casts_no_doubt_on_the_others(self) -> None:
        summary = self.lines("spans", "wakeup", "--top", "1", "hotplug.dat")
        self.assertRegex(summary[0], "^710 wakeup spans")
        self.assertNotIn("apart", summary[1])
        for time, offline in (("7.5", 2), ("8.2", 3)):
            state = self.state(time, "hotplug.dat")
            self.assertEqual([cpu["cpu"] for cpu in state["cpus"] if cpu["pid"] is None], [offline])
            self.assertGreater(sum(task["state"] == "sleeping" for task in state["tasks"]), 20)
            self.assertIn(f"CPU {offline}  unknown: it is offline", self.text("state", "--at", time, "hotplug.dat"))


class Cuts(CoverageTest):
    def test_a_cut_of_one_task_has_all_its_wakeups_and_their_wakers(self) -> None:
        words = ("why", "--task", "602", "--at", "188.3613")
        whole = self.records(*words, SAMPLE)[0]
        cut = self.export("dat", "-F", "TASK == 602", SAMPLE)
        self.assertEqual(self.spans("wakeup", "--task", "602", cut), self.spans("wakeup", "--task", "602", SAMPLE))
        ours = self.records(*words, cut)[0]
        self.assertEqual((ours["duration"], ours["waker"]["ts"]), (whole["duration"], whole["waker"]["ts"]))

    def test_who_held_the_cpu_before_a_cut_is_not_known(self) -> None:
        longest = self.records("spans", "wakeup", "--top", "1", SAMPLE)[0]
        words = ("why", "--task", str(longest["pid"]), "--at", f"{longest['end'] - 2000}ns")
        cut = self.export("dat", "--since", f"{(longest['begin'] + longest['end']) // 2}ns", SAMPLE)
        why = self.records(*words, cut)[0]
        self.assertEqual((why["duration"], why["parts"]), (longest["duration"], []))
        self.assertRegex(self.text(*words, cut), r"[5-9]\d\.\d%  unknown")

    def test_a_cut_of_a_cut_keeps_what_the_first_left_out(self) -> None:
        first = self.export("dat", "--cpu", "0,1", LOST)
        for form in FORMATS:
            for words in ((), ("--cpu", "0")):
                again = self.spans("syscall", self.export(form, *words, first))
                self.assertEqual(again - self.spans("syscall", LOST), set())
                self.assertGreater(len(again), 2500)

    def test_a_filter_of_any_length_is_kept(self) -> None:
        wanted = " || ".join(f"PID == {pid}" for pid in range(300, 1000))
        cut = self.export("dat", "-F", wanted, SAMPLE)
        self.assertIn("only the events of: PID == 300 || ", self.text("state", "--at", "188.3", cut))

    def test_the_record_moves_with_the_times(self) -> None:
        for form in FORMATS:
            cut = self.export(form, "--cpu", "0", LOST)
            moved = self.spans("syscall", "--ts-offset", "5000000000", cut)
            self.assertEqual({(begin - 5000000, end - 5000000, pid) for begin, end, pid in moved}, self.spans("syscall", cut))
            self.assertTrue(moved)

    def test_the_state_of_an_edited_text_is_not_believed(self) -> None:
        lines = self.export("ftrace", "--since", "188.3", "--until", "188.4", SAMPLE).read_text().splitlines(True)
        edited = self.recording("".join(line for line in lines if "next_pid=602" not in line).encode())
        self.assertIn("does not hold the events that were cut", run("state", "--at", "+0", edited).stderr)
        self.assertLessEqual(len(self.state("+0", edited)["tasks"]), 2)

    def test_a_damaged_record_is_left_out(self) -> None:
        text = self.export("ftrace", "--since", "188.3", "--until", "188.4", SAMPLE).read_text()
        damaged = self.recording(text[:text.index("# trnav cut: ") + 40].encode())
        self.assertIn("is damaged", run("state", "--at", "+0", damaged).stderr)
        self.assertEqual(self.spans("wakeup", damaged) - self.spans("wakeup", SAMPLE), set())

    def test_markers_and_requests_are_not_paired_across_their_left_out_ends(self) -> None:
        path = self.recording(b"""\
a-5 [000] ..... 1.000000: tracing_mark_write: B|5|first
a-5 [001] ..... 2.000000: tracing_mark_write: E|5
a-5 [001] ..... 3.000000: tracing_mark_write: B|5|second
a-5 [000] ..... 4.000000: tracing_mark_write: E|5
b-6 [000] ..... 4.100000: tracing_mark_write: B|6|own
b-6 [000] ..... 4.200000: tracing_mark_write: E|6
a-5 [000] ..... 5.000000: block_rq_issue: 8,0 W 4096 () 64 + 8 [a]
a-5 [001] ..... 6.000000: block_rq_complete: 8,0 W () 64 + 8 [0]
a-5 [001] ..... 7.000000: block_rq_issue: 8,0 W 4096 () 64 + 8 [a]
a-5 [000] ..... 7.500000: block_rq_issue: 8,0 R 4096 () 128 + 8 [a]
a-5 [000] ..... 7.600000: block_rq_complete: 8,0 R () 128 + 8 [0]
a-5 [000] ..... 8.000000: block_rq_complete: 8,0 W () 64 + 8 [0]
""")
        cut = self.export("ftrace", "--cpu", "0", path)
        self.assertEqual(self.spans("marker", cut), {(4100000, 4200000, 6)})
        self.assertEqual(self.spans("block", cut), {(7500000, 7600000, 5)})

    def test_calls_and_function_spans_agree(self) -> None:
        graph = "s390x-function-graph.dat"
        for path in (graph, self.export("dat", "--cpu", "0", graph), self.export("dat", "-F", "TIME % 7 != 0", graph)):
            spans = self.records("spans", "function", path)
            # A call that was open at the cut's start has a length, but no callees to merge.
            first = self.records("report", "--until", "+0", path)[0]["ts"]
            self.assertEqual(sum(branch["count"] for branch in self.records("calls", path)),
                             sum(span["begin"] >= first for span in spans))
            self.assertEqual(in_microseconds(spans) - self.spans("function", graph), set())

    def test_the_states_of_an_old_kernel_survive_ctf(self) -> None:
        content = self.export("dat", "--file-version", "6", SAMPLE).read_bytes()
        old = self.recording(content.replace(b'{ 0x00000020, "Z" }', b'{ 0x00000020, "x" }'))
        self.assertIn('task_states_as_in_release = "3.9"', (self.export("ctf", old) / "metadata").read_text())


class Stored(CoverageTest):
    """Files that a release wrote. Never make them again."""

    def test_each_opens_whole_with_the_answers_of_its_recording(self) -> None:
        whole = self.spans("wakeup", SAMPLE)
        folder = self.scratch()
        subprocess.run(["tar", "-xf", DATA / "stored.tar.zst", "-C", folder], check=True)
        self.assertEqual(len(list(folder.iterdir())), 5)
        for path in sorted(folder.iterdir()):
            with self.subTest(path):
                self.assertIn("; whole", self.text("check", path))
                self.assertEqual(run("state", "--at", "+0", path).stderr, "")
                spans = self.spans("wakeup", path)
                self.assertEqual(spans - whole, set())
                self.assertIn(602, {pid for _, _, pid in spans})


class Wakeups(CoverageTest):
    def test_a_waking_just_before_the_switch_out_begins_a_wait_there(self) -> None:
        path = "faults/early-waking.txt"
        self.assertEqual(self.spans("wakeup", path), {(40001000, 40001040, 520), (40002003, 40009003, 520)})
        why = self.records("why", "--task", "520", "--at", "40.005", path)[0]
        self.assertEqual((why["duration"], why["waker"]["pid"], [part["pid"] for part in why["parts"]]), (7000000, 511, [530]))
        self.assertEqual([task["pid"] for task in self.state("40.005", path)["cpus"][0]["waiting"]], [520])

    def test_an_early_waking_that_another_follows_began_none(self) -> None:
        lines = (DATA / "faults/early-waking.txt").read_text().splitlines(True)
        path = self.recording("".join([*lines[:-1], lines[5].replace("40.002000", "40.008000"), lines[-1]]).encode())
        self.assertEqual(self.spans("wakeup", path), {(40001000, 40001040, 520), (40008000, 40009003, 520)})
        self.assertEqual([task["state"] for task in self.state("40.005", path)["tasks"] if task["pid"] == 520], ["sleeping"])

    def test_with_only_wakings_no_wait_is_lost(self) -> None:
        def ends(path: Word) -> set[tuple[int, int]]:
            return {(end, pid) for _, end, pid in self.spans("wakeup", path)}

        for sample in (SAMPLE, "disk-work.dat", "armv7l-events.dat"):
            self.assertEqual(ends(self.export("dat", "-v", "-F", "sched_wakeup", sample)), ends(sample))

    def test_a_join_of_wakings_and_switches_has_only_waits(self) -> None:
        join = ("spans", "--begin", "sched_waking", "--end", "sched_switch", "--key", "pid=next_pid")
        waits = {(span["end"], span["pid"]) for span in self.records("spans", "wakeup", SAMPLE)}
        for path, least in ((SAMPLE, 440), (self.export("dat", "--cpu", "0,2", SAMPLE), 100)):
            joined = {(span["end"], span["pid"]) for span in self.records(*join, path)}
            self.assertEqual(joined - waits, set())
            self.assertGreater(len(joined), least)
        own = self.records(*join, "--task", "602", SAMPLE)
        self.assertEqual((len(own), max(span["duration"] for span in own)), (100, 748379))

    def test_a_join_in_a_cut_needs_all_the_events_of_its_types(self) -> None:
        join = ("--begin", "hrtimer_expire_entry", "--end", "hrtimer_expire_exit")
        cut = self.export("dat", "--cpu", "0", "disk-work.dat")
        self.assertRegex(self.text("spans", "--begin", "sched_switch", "--end", "sched_switch", cut), "^No sound custom")
        self.assertEqual(self.spans(*join, "--key", "CPU", cut), self.spans(*join, "--key", "CPU", "--cpu", "0", "disk-work.dat"))


class Pairing(CoverageTest):
    def test_an_exit_of_another_system_call_ends_nothing(self) -> None:
        self.assertIn("1 with no end, 1 with no beginning", self.text("spans", "syscall", "faults/syscall-mismatch.txt"))
        self.assertEqual(self.spans("syscall", "faults/syscall-mismatch.txt"), set())

    def test_the_lives_of_an_id_are_summed_apart(self) -> None:
        groups = self.records("spans", "wakeup", "--by", "task", "faults/reused-id.txt")
        self.assertEqual([(group["comm"], group["total"]) for group in groups if group["pid"] == 50],
                         [("backup", 500000000), ("audio", 10000)])

    def test_a_task_is_summed_under_the_name_that_it_ended_with(self) -> None:
        names = {group["pid"]: group["comm"] for group in self.records("spans", "syscall", "--by", "task", "compat.dat")}
        self.assertEqual(names[347], "p32")

    def test_a_32_bit_program_has_its_own_system_calls(self) -> None:
        names = [span["name"] for span in self.records("spans", "syscall", "--task", "347", "compat.dat")]
        self.assertEqual(names[-8:], ["execve", "getpid", "open", "read", "write", "nanosleep", "close", "getpid"])
        self.assertIn("wait4", [span["name"] for span in self.records("spans", "syscall", "--task", "346", "compat.dat")])

    def test_its_addresses_tell_that_where_its_exec_was_not_recorded(self) -> None:
        whole = self.export("dat", "--file-version", "6", "compat.dat").read_bytes()
        path = self.recording(whole.replace(b"\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;\n\tfield:long ret;",
                                            b"\tfield:long no;\toffset:8;\tsize:8;\tsigned:1;\n\tfield:long ret;"))
        self.assertNotEqual(path.read_bytes(), whole)
        names = [span["name"] for span in self.records("spans", "syscall", "--task", "347", path)]
        self.assertEqual(names[-5:], ["read", "write", "nanosleep", "close", "getpid"])

    def test_a_work_item_in_a_softirq_blames_no_bystander(self) -> None:
        path = "new-kernels/bh-work.txt"
        why = self.records("why", "--task", "600", "--at", "100.001", path)[0]
        self.assertEqual((why["waker"]["pid"], why["waker"]["name"]), (None, "usb_giveback_urb_bh"))
        self.assertEqual([(part["duration"], part["pid"], part["mode"]) for part in why["parts"]],
                         [(4000000, None, "work"), (990000, 500, "syscall"), (10000, None, "softirq")])
        self.assertEqual([mode["mode"] for mode in self.state("100.001", path)["cpus"][0]["modes"]],
                         ["syscall", "softirq", "work"])

    def test_an_entry_with_a_return_address_begins_a_call(self) -> None:
        path = "new-kernels/graph-retaddr.dat"
        self.assertEqual([(span["name"], span["duration"], span["self"]) for span in self.records("spans", "function", path)],
                         [("inner", 3000, 3000), ("outer", 9000, 6000)])
        self.assertEqual([call["name"] for call in self.state("1.000002", path)["tasks"][0]["calls"]], ["outer", "inner"])

    def test_the_x_of_a_text_is_death_only_after_an_exit(self) -> None:
        path = self.recording(b"""\
a-5 [000] 1.000000: sched_switch: a:5 [120] x ==> b:6 [120]
b-6 [000] 1.100000: sched_process_exit: comm=b pid=6 prio=120
b-6 [000] 1.200000: sched_switch: b:6 [120] x ==> c:7 [120]
""")
        self.assertEqual([task["state"] for task in self.state("1.2", path)["tasks"]], ["unknown", "dead", "running"])

    def test_the_last_line_of_a_graph_keeps_its_duration(self) -> None:
        path = self.recording(b"""\
  10.000000 |   0)    sh-7    |               |  outer() {
  10.000010 |   0)    sh-7    | ! 500.000 us  |    leaf();
""")
        self.assertAlmostEqual(self.records("spans", "function", path)[0]["duration"], 500000, delta=1000)


class InTheBrowser(BrowserTest):
    def test_the_list_shows_the_wait_of_a_task_that_was_woken_after_it_was_preempted(self) -> None:
        path = "faults/preempted-then-woken.txt"
        self.assertEqual(self.records("why", "--task", "100", "--at", "10.005", path)[0]["duration"], 7000000)
        terminal = self.open(path)
        terminal.until(lambda: any("10.009000" in row and "7.00" in row for row in terminal.text().splitlines()), "the wait")

    def test_a_marked_range_that_ends_inside_a_loss_keeps_it(self) -> None:
        terminal, cut, text = self.open(LOST), self.scratch() / "cut.dat", self.scratch() / "cut.txt"
        terminal.type(":goto 65.68\r")
        terminal.see_selected("65.680")
        terminal.type("ma")
        terminal.type(":goto 65.689\r")
        terminal.see_selected("65.689")
        terminal.type(f":export dat {cut}\r")
        terminal.see("exported")
        terminal.type(f":write {text}\r")
        terminal.see("wrote")
        self.assertIn("CPU 1 lost 504 events", "\n".join(self.lines("check", cut, status=3)))
        self.assertIn("[504 EVENTS DROPPED]", text.read_text())


class Carried(CoverageTest):
    """What a record must say, and what is left to be known without one."""

    def test_a_thinned_cut_that_has_lost_its_record_ranks_nothing(self) -> None:
        lines = self.export("ftrace", "-F", "TIME % 2 == 0", SAMPLE).read_bytes().splitlines(keepends=True)
        short = self.recording(b"".join(lines[:len(lines) // 2]), "short.txt")
        for kind in ("irq", "wakeup"):
            self.assertEqual(run("spans", kind, "--format", "jsonl", short).stdout, "")
        self.assertIn("does not say which events its filter left out", run("spans", "irq", short).stderr)

    def test_a_cut_of_a_cpu_that_has_lost_its_record_keeps_its_interrupts(self) -> None:
        lines = self.export("ftrace", "--cpu", "1", SAMPLE).read_bytes().splitlines(keepends=True)
        found = self.spans("irq", self.recording(b"".join(lines[:len(lines) // 2]), "short.txt"))
        self.assertGreater(len(found), 50)
        self.assertLessEqual(found, self.spans("irq", SAMPLE))

    def test_nothing_is_known_between_the_files_of_one_export(self) -> None:
        times = [event["ts"] for event in self.records("report", SAMPLE)]
        inside, end, between, start = (f"{times[len(times) * tenths // 10]}ns" for tenths in (3, 4, 5, 6))
        files = [self.export("dat", "--until", end, SAMPLE), self.export("dat", "--since", start, SAMPLE)]
        for form in ("ftrace", "ctf"):
            with self.subTest(form):
                merged = self.export(form, *files)
                self.assertEqual({cpu["pid"] for cpu in self.state(between, merged)["cpus"]}, {None})
                self.assertNotEqual({cpu["pid"] for cpu in self.state(inside, merged)["cpus"]}, {None})
                self.assertLessEqual(self.spans("wakeup", merged), self.spans("wakeup", SAMPLE))

    def test_without_flags_no_bystander_is_taken_for_a_waker(self) -> None:
        asked = ("why", "--task", "331", "--at", "65.659367253")
        self.assertIn("by a hardirq", self.text(*asked, LOST))
        self.assertIn("by whom is not known", self.text(*asked, self.export("ctf", "--names", "lttng", LOST)))

    def test_a_task_has_its_name_though_the_event_that_renamed_it_is_left_out(self) -> None:
        def names(*words: Word) -> list[str]:
            return [event["comm"] for event in self.records("report", "-F", "sched_waking", *words)]

        for form in ("dat", "ctf"):
            with self.subTest(form):
                self.assertEqual(names(self.export(form, "-F", "sched_waking", SAMPLE)), names(SAMPLE))

    def test_a_cut_with_lttng_names_fits_its_record_though_only_task_newtask_tells_of_forks(self) -> None:
        done = run("spans", "marker", self.export("ctf", "--names", "lttng", "--cpu", "0", "markers.dat"))
        self.assertIn("marker spans", done.stdout)
        self.assertNotIn("does not hold the events that were cut", done.stderr)
