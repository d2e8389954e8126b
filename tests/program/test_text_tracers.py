"""Function graphs with any options, and the lines of the kernel's other tracers."""
import itertools
import unittest
from pathlib import Path

from program import DATA, ProgramTest, Record, Word, run

FAULTS, TRACERS = DATA / "faults", DATA / "tracers"
US, MS = 1000, 1000000


class TracerTest(ProgramTest):
    def text(self, *lines: str) -> Path:
        return self.recording("".join(line + "\n" for line in lines).encode(), "trace.txt")

    def calls(self, path: Word) -> dict[str, tuple[int, int, int]]:
        return {"/".join(row["path"]): (row["total"], row["count"], row["partial"]) for row in self.records("calls", path)}

    def spans(self, kind: str, path: Word) -> list[tuple[str, int]]:
        return sorted((span["name"], span["duration"]) for span in self.records("spans", kind, path))

    def events(self, path: Word) -> list[tuple[str, Record]]:
        return [(row["event"].split(":")[-1], row["fields"]) for row in self.records("report", path)]


class Graphs(TracerTest):
    def test_a_call_may_end_on_another_cpu(self) -> None:
        self.assertEqual(self.calls(FAULTS / "graph-migrate.txt"), {
            "lamp_probe": (30500 * US, 1, 0), "lamp_probe/lamp_wait_ready": (30 * MS, 1, 0),
            "lamp_probe/lamp_register": (400 * US, 1, 0), "lamp_probe/lamp_map_regs": (20 * US, 1, 0)})
        timed = self.text("5.000000 |  3)               |  probe() {",
                          "5.000010 |  3)               |    schedule() {",
                          "5.030000 |  0)   2.000 us    |      finish();",
                          "5.030010 |  0) * 30000.00 us |    } /* schedule */",
                          "5.030500 |  0) * 30500.00 us |  } /* probe */")
        self.assertEqual(self.calls(timed), {"probe": (30500 * US, 1, 0), "probe/schedule": (30 * MS, 1, 0),
                                             "probe/schedule/finish": (2 * US, 1, 0)})
        self.assertEqual(self.spans("function", timed), [("finish", 2 * US), ("probe", 30500 * US), ("schedule", 30 * MS)])

    def test_two_known_tasks_share_no_call(self) -> None:
        path = self.text(" 0)  a-1  |               |  schedule() {", " 1)  b-2  | + 50.000 us   |  } /* schedule */",
                         " 1)  b-2  |   1.000 us    |  f();")
        self.assertEqual(self.calls(path), {"schedule": (0, 0, 1), "f": (US, 1, 0)})

    def test_a_call_that_opened_before_its_task_was_known_is_whole(self) -> None:
        path = self.text(" 0)               |  schedule() {", " 0)  a-1  =>  b-2", " 0)   1.000 us    |  f() {",
                         " 0)   1.000 us    |  }", " 0)               |  schedule() {", " 0)  b-2  =>  a-1", " 0) + 50.000 us   |  }")
        self.assertEqual(self.calls(path), {"schedule": (50 * US, 1, 1), "f": (US, 1, 0)})

    def test_with_a_threshold_each_exit_is_a_call(self) -> None:
        self.assertEqual(self.calls(FAULTS / "graph-thresh.txt"),
                         {"pump_sync": (53750 * US, 2, 0), "pump_sync/pump_flush_ring": (53 * MS, 2, 0)})
        durations = sorted(fields["rettime"] - fields["calltime"] for _, fields in self.events(TRACERS / "thresh.dat"))
        spans, calls = self.spans("function", TRACERS / "thresh.dat"), self.calls(TRACERS / "thresh.dat")
        self.assert_same(sorted(duration for _, duration in spans), durations)
        self.assertEqual(sum(count for _, count, _ in calls.values()), len(durations))
        self.assertEqual(calls["ext4_sync_file"][0], dict(spans)["ext4_sync_file"])

    def test_a_cut_of_only_exits_has_no_whole_call(self) -> None:
        cut = self.scratch() / "cut.txt"
        whole = self.text("a-1 [000] 1.000000: funcgraph_entry:            |  f() {", "a-1 [000] 1.000009: funcgraph_exit: 9.000 us |  }")
        self.lines("export", "--format", "ftrace", "-F", "funcgraph_exit", "-o", cut, whole)
        self.assertEqual(self.spans("function", cut), [])

    def test_a_brace_that_never_opened_is_unknown(self) -> None:
        self.assertEqual(set(self.calls(FAULTS / "graph-noname.txt")),
                         {"[unknown]", "[unknown]/oar_rest", "[unknown]/[unknown]", "[unknown]/[unknown]/oar_lift"})

    def test_results_are_fields(self) -> None:
        failed = self.records("report", "-F", "retval < 0", FAULTS / "graph-retval.txt")
        self.assertEqual([row["fields"]["func"] for row in failed], ["gate_owner_ok", "gate_check", "gate_open"])
        remarks = {"/* = -22 */": -22, "/* = 0x10 */": 16, "/* ret=true */": 1, "/* <-g+0x4/0x9 [m] ret=false */": 0, "(ret=-2)": -2,
                   "(0) /* <-g */ (ret=7)": 7, "/* ret=0xffff888006058000 */": 0xffff888006058000}
        events = self.events(self.text(*(f" 0)   1.000 us    |  f(); {remark}" for remark in remarks)))
        self.assertEqual([fields["retval"] for _, fields in events[1::2]], list(remarks.values()))

    def test_the_options_of_trace_cmd(self) -> None:
        self.assertEqual(self.calls(FAULTS / "graph-tailret.txt"), {"grain_read": (30 * US, 1, 0), "grain_read/grain_lock": (2 * US, 1, 0)})
        self.assertEqual(self.calls(FAULTS / "graph-depth.txt"), {"kiln_fire": (7 * US, 1, 0), "kiln_fire/kiln_heat": (4 * US, 1, 0)})
        path = self.text("a-1 [000] 1.000000: fgraph_retaddr_entry:          |  f(n=3, p=0x10) /* <-g+0x4 */ { (0)",
                         "a-1 [000] 1.000009: funcgraph_exit:       9.000 us |  } /* f */ (0) (ret=-5)")
        self.assertEqual([fields for _, fields in self.events(path)], [
            {"func": "f", "depth": 0, "retaddr": "g+0x4", "n": 3, "p": 16}, {"func": "f", "depth": 0, "duration": 9 * US, "retval": -5}])

    def test_the_options_of_the_kernel_in_any_combination(self) -> None:
        lines, expected = [], []
        for cpu, task, flags, duration, tail, args, remarks in itertools.product((False, True), repeat=7):
            def line(taken: str, text: str) -> str:
                return (f"{len(lines) + 1:5}.000000 |  " + " 1) " * cpu + "    sh-170     | " * task + " d..1. | " * flags
                        + f"{taken:14}|  " * duration + text)
            lines.append(line("", f"outer [ext4]({'fd=0x3, n=7' * args}) {{" + " /* <-up+0x1/0x9 */" * remarks))
            lines.append(line("  1.500 us", "  inner();" + " /* <-outer+0x2/0x9 [ext4] ret=-1 */" * remarks))
            lines.append(line("+ 20.000 us", "}" + f" /* outer [ext4]{' ret=0x5' * remarks} */" * tail))
            lines.append(" (Overruns: 0)")
            expected += [merged({"func": "outer", "depth": 0}, args and {"fd": 3, "n": 7}, remarks and {"retaddr": "up+0x1"}),
                         merged({"func": "inner", "depth": 1}, remarks and {"retaddr": "outer+0x2"}),
                         merged({"func": "inner", "depth": 1}, duration and {"duration": 1500}, remarks and {"retval": -1}),
                         merged({"func": "outer", "depth": 0}, duration and {"duration": 20 * US}, tail and remarks and {"retval": 5})]
        path = self.text(*lines)
        self.assert_same([fields for _, fields in self.events(path)], expected)
        self.assertNotIn("no event", run("check", path).stderr)

    def test_without_durations_and_times_calls_are_only_counted(self) -> None:
        path = self.text(" 0) f() {", " 0)   g();", " 0) }")
        self.assertEqual(self.calls(path), {"f": (0, 1, 0), "f/g": (0, 1, 0)})
        self.assertRegex(run("calls", path).stdout, r"1 +g\n")


def merged(*parts: Record) -> Record:
    return {name: value for part in parts if part for name, value in part.items()}


class Functions(TracerTest):
    def test_arguments_are_fields(self) -> None:
        events = self.events(TRACERS / "function-args-3.4.txt")
        self.assertEqual({fields["ip"] for _, fields in events}, {"schedule", "vfs_open"})
        self.assertEqual(events[1][1], {"ip": "vfs_open", "path": 0xffffd4214054fc50, "file": 0xffff8d5001f41a80})
        self.assertEqual(self.events(self.text("a-1 [000] ..... 1.000000: ext4_open [ext4](fd=0x3, n=7) <-vfs_open")),
                         [("function", {"ip": "ext4_open", "parent_ip": "vfs_open", "fd": 3, "n": 7})])

    def test_repeats(self) -> None:
        self.assertEqual([(name, fields["ip"], fields["count"]) for name, fields in self.events(TRACERS / "func-repeats-7.2.txt")],
                         [("func_repeats", "mutex_init_generic", 2), ("func_repeats", "vfs_read", 1), ("func_repeats", "mutex_init_generic", 2)])

    def test_a_stack_begins_below_the_trampoline(self) -> None:
        rows = self.records("calls", "--bottom-up", "--depth", "1", TRACERS / "func-stack-6.18.txt")
        self.assertEqual([(row["name"], row["self"]) for row in rows if row["self"]], [("vfs_read", 5)])

    def test_irqsoff_ends_with_its_stack(self) -> None:
        path = self.text("# tracer: irqsoff", "#  => started at: lock_irq", "      ps-6143    2d...    0us!: trace_hardirqs_off <-lock_irq",
                         "      ps-6143    2d..1  259us+: trace_hardirqs_on <-unlock_irq", "      ps-6143    2d..1  306us : <stack trace>",
                         " => unlock_irq", " => vfs_read")
        self.assertEqual([name for name, _ in self.events(path)], ["function", "function", "kernel_stack"])
        self.assertEqual(set(self.calls(path)), {"vfs_read", "vfs_read/unlock_irq"})


class Wakeups(TracerTest):
    def holders(self, path: Word, task: int, time: str) -> list[tuple[str, int, int]]:
        answer, = self.records("why", "--task", str(task), "--at", time, path)
        return [(cause["cause"], cause["by_pid"], cause["duration"]) for cause in answer["causes"]]

    def test_the_wait_is_a_span_and_has_its_holder(self) -> None:
        path = FAULTS / "wakeup-tracer.txt"
        self.assertEqual(self.spans("wakeup", path), [("servo", 736 * US)])
        self.assertEqual(self.holders(path, 912, "0.0005"), [("not-preempted", 455, 736 * US)])
        state = run("state", "--at", "0.0005", path).stdout
        self.assertRegex(state, r"CPU 1 +unknown.*\n +CPU 2 +churner-455")

    def test_in_a_graph_and_for_a_deadline_task(self) -> None:
        path = self.text("  6 us |   1)  busy-273  |  dNh4. |             |  /*      273:120:R   + [001]      30:255:R edf */",
                         "510 us |   1)  busy-273  |  dN.3. |   0.982 us  |    update_load();",
                         "521 us |   1)  busy-273  |  d..2. |             |  /*      273:120:R ==> [001]      30:255:R edf */")
        self.assertEqual([(span["duration"], span["prio"]) for span in self.records("spans", "wakeup", path)], [(515 * US, -1)])
        self.assertEqual(self.holders(path, 30, "0.0003"), [("not-preempted", 273, 515 * US)])

    def test_a_holder_that_was_not_seen_is_not_blamed(self) -> None:
        switch = "   b-2   1d..3.  901us :      2:120:R ==> [001]     9: 9:R rt"
        remote = self.text("   a-1   0d..3.    1us :      1:120:R   + [001]     9: 9:R rt", switch)
        replaced = self.text("   a-1   1d..3.    1us :      1:120:R   + [001]     9: 9:R rt", switch)
        for path in remote, replaced:
            self.assertEqual(self.spans("wakeup", path), [("rt", 900 * US)])
            self.assertEqual(self.holders(path, 9, "0.0005"), [("unknown", None, 900 * US)])

    def test_the_events_of_the_scheduler_may_repeat_those_of_the_tracer(self) -> None:
        path = self.text("   a-1   1d..3.    1us :      1:120:R   + [001]     9: 9:R rt",
                         "   a-1   1d..3.    3us : sched_wakeup: comm=rt pid=9 prio=9 target_cpu=001",
                         "   a-1   1d..3.   90us : sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=R ==> next_comm=rt next_pid=9 next_prio=9",
                         "   a-1   1d..3.   92us : probe <-__schedule",
                         "   a-1   1d..3.   95us :      1:120:R ==> [001]     9: 9:R rt")
        self.assertEqual(self.spans("wakeup", path), [("rt", 89 * US)])

    def test_a_recording_has_many_waits_and_nothing_between_them(self) -> None:
        path = TRACERS / "wakeup.dat"
        rows = self.records("report", "-F", "wakeup,context_switch", path)
        waits = [(woken["ts"], ran["ts"], ran["fields"]["next_pid"]) for woken, ran in zip(rows[::2], rows[1::2])]
        for source in path, self.recording(run("report", "-t", path).stdout.encode()):
            self.assert_same([(span["begin"], span["end"], span["pid"]) for span in self.records("spans", "wakeup", source)], waits)
        self.assertEqual([holder for _, holder, _ in self.holders(path, 31, "24.32305") if holder], [16])
        self.assertNotIn("running", run("state", "--at", "24.31", path).stdout)


class Noise(TracerTest):
    def test_hwlat(self) -> None:
        self.assertEqual([fields["outer_duration"] for _, fields in self.events(FAULTS / "tracer-unnamed.txt")], [11, 212, 19])
        self.assertEqual(self.spans("noise", FAULTS / "tracer-unnamed.txt"), [("hwlat", 14 * US), ("hwlat", 37 * US), ("hwlat", 212 * US)])
        recorded = self.events(TRACERS / "hwlat.dat")
        self.assert_same([(name, fields | {"nmi_total_ts": 0, "nmi_count": 0}) for name, fields in self.events(TRACERS / "hwlat.txt")][:len(recorded)],
                         recorded)

    def test_the_summary_of_osnoise(self) -> None:
        path = self.text("osnoise/1-232 [001] ....1 9.375157: 20235      13843  31.58883    5427      7      0      9      1      8")
        self.assertEqual(self.events(path), [("osnoise", dict(runtime=20235, noise=13843, max_sample=5427, hw_count=7, nmi_count=0,
                                                               irq_count=9, softirq_count=1, thread_count=8))])
        self.assertEqual(self.spans("noise", path), [("osnoise", 5427 * US)])

    def test_each_sample_and_interference_is_a_span(self) -> None:
        self.assertEqual(self.spans("noise", FAULTS / "fields-noise.txt"), [
            ("irq_noise eth1-rx", 14000), ("irq_noise local_timer", 6000), ("irq_noise local_timer", 8000),
            ("thread_noise packer", 63000), ("timerlat irq", 2100), ("timerlat thread", 89000)])
        groups = self.records("spans", "noise", "--by", "vector", "-F", "irq_noise", FAULTS / "fields-noise.txt")
        self.assertEqual({group["vector"]: group["total"] for group in groups}, {61: 14000, 236: 14000})


class Blk(TracerTest):
    def test_a_request_is_a_span(self) -> None:
        self.assertEqual(self.spans("block", FAULTS / "blk-tracer.txt"), [("8,16 R", 2500 * US)])

    def test_each_action_in_each_layout(self) -> None:
        actions = {"A R 70 + 8 <- (8,17) 6": "block_bio_remap", "Q R 70 + 8 [dd]": "block_bio_queue", "G R 70 + 8 [dd]": "block_getrq",
                   "M R 78 + 8 [dd]": "block_bio_backmerge", "X R 70 / 78 [dd]": "block_split", "P N [dd]": "block_plug",
                   "UT N [dd] 1": "block_unplug", "I R 70 + 16 [dd]": "block_rq_insert", "m N bfq9 dispatch": "block_message",
                   "D R 70 + 16 [dd]": "block_rq_issue", "D FN [kworker/0:1H]": "block_rq_issue",
                   "C FN 0 [0]": "block_rq_complete", "C R 70 + 16 [-5]": "block_rq_complete"}
        for layout in ("dd-9 [001] ..... 1.{0:06}:   8,16   {1}", "dd-9 [001] ..... 1.{0:06}:   8,16  1a,0  {1}",
                       "  8,16   1     1.{0:06}000     9  {1}", "  8,16   1   {0}     1.{0:06}000     9  {1}"):
            path = self.text(*(layout.format(number, action) for number, action in enumerate(actions)))
            events = self.events(path)
            self.assertEqual([name for name, _ in events], list(actions.values()))
            self.assertEqual(events[-1][1], dict(dev=8 << 20 | 16, rwbs="R", sector=70, nr_sector=16, error=-5))
            self.assertEqual(self.spans("block", path), [("8,16 FN", US), ("8,16 R", 3 * US)])


if __name__ == "__main__":
    unittest.main()
