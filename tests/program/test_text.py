"""Traces as text, against the recordings that they were printed from."""
import gzip
import os
import random
import re
import subprocess
import unittest
import zlib
from pathlib import Path

from program import DATA, ROOT, ProgramTest, lines_of, run

PUBLIC = Path(os.environ.get("SHARED", ROOT.parent / "shared")).resolve() / "corpus/public/text"
MAIL = b"From: someone\nSubject: [BUG] late on CPU-3 [again]\n\n1) run it;\n> it stalls at 12.5: why?\n\n"


def printed(name, *flags):
    return subprocess.check_output(["trace-cmd", "report", *flags, "-i", DATA / name], stderr=subprocess.DEVNULL)


class Text(ProgramTest):
    def places(self, path):
        return [(row["ts"], row["cpu"], row["pid"], row["buffer"], row["event"].split(":")[-1]) if "event" in row
                else (row["cpu"], row["lost"]) for row in self.records("report", path)]

    def test_a_report_has_the_events_of_its_recording(self):
        for name in ("instances-v6.dat", "clock-counter.dat", "printk.dat", "i686-lost.dat", "timerlat.dat"):
            self.assert_same(self.places(self.recording(printed(name, "-t", "-N"))), self.places(name))

    def test_each_layout_of_a_report_gives_the_same_spans(self):
        for name, kinds in (("cyclictest.dat", ("wakeup", "irq")), ("disk-work.dat", ("work", "block"))):
            texts = [self.recording(printed(name, "-t", *flags)) for flags in ((), ("-N",), ("-l",))]
            texts.append(self.recording(run("report", "-t", name).stdout.encode()))
            for kind in kinds:
                def spans(path):
                    return [(span["begin"], span["end"], span["pid"], span["name"]) for span in self.records("spans", kind, path)]
                expected = spans(name)
                for text in texts:
                    ours = spans(text)
                    # A cut knows the state before its first event, and its text does not.
                    self.assert_same(ours, expected[-len(ours):] if len(expected) - len(ours) < 3 else expected)

    def test_the_kernels_layout_gives_the_same_system_calls(self):
        text = self.scratch() / "trace"
        self.lines("export", "--format", "ftrace", "-o", text, "armv7l-events.dat")
        for chosen in ("sys_exit_openat: ret < 0", "sys_enter_read: fd == 3", 'kernel_stack', 'prev_state == "D"'):
            count, = self.lines("report", "--count", "-F", chosen, "armv7l-events.dat")
            self.assertEqual(self.lines("report", "--count", "-F", chosen, text), [count], chosen)
            self.assertNotEqual(count, "0")

    def test_a_leaf_is_one_line_and_two_events_as_in_the_recording(self):
        name = "s390x-function-graph.dat"
        content = printed(name, "-t")
        text = self.recording(content)
        count, = self.lines("report", "--count", text)
        self.assertEqual([count], self.lines("report", "--count", name))
        self.assertEqual(int(count), content.count(b"\n") - 1 + content.count(b"();\n"))
        self.assert_same(self.lines("export", "--format", "folded", "-o", "-", text),
                         self.lines("export", "--format", "folded", "-o", "-", name))

    def test_however_it_was_saved_it_has_the_same_events(self):
        content = (DATA / "printk.kernel.txt").read_bytes()
        expected = self.records("report", "printk.kernel.txt")
        for saved in (content.replace(b"\n", b"\r\n"), content.replace(b"\n", b"\r\r\n"), content.replace(b"\n", b"\r"),
                      content.replace(b"\n", b"\n\n"), b"\xef\xbb\xbf" + content, MAIL + content + b"-- \nme\n",
                      re.sub(rb"(?m)^(?=.)", b"> ", content), re.sub(rb"(?m)^ *(?=.)", b">> ", content),
                      content.rstrip(), re.sub(rb"(?m)^ +", b"", content), re.sub(rb"(?m)^#.*\n", b"", content),
                      gzip.compress(content), b"capturing trace... done\nTRACE:\n" + zlib.compress(content) + b"left over",
                      b"<script>" + b"x;\n" * 400000 + content + b"</script>"):
            self.assert_same(self.records("report", self.recording(saved)), expected)
        with subprocess.Popen(["cat", self.recording(MAIL * 20 + content)], stdout=subprocess.PIPE) as cat:
            self.assertEqual(self.lines("report", "--count", "-", stdin=cat.stdout), [str(len(expected))])
        self.assert_fails(1, "iconv -f UTF-16", "report", self.recording(content.decode().encode("utf-16")))

    def test_a_quoted_text_keeps_its_graph_and_its_stacks(self):
        for content in (" 0) | f() {\n 0) 0.500 us |   g();\n 0) 1.000 us | }\n", "a-1 [000] 1.0: <stack trace>\n => f\n => g\n"):
            quoted = re.sub(r"(?m)^(?=.)", "> ", content)
            self.assert_same(self.records("report", self.recording(quoted.encode())),
                             self.records("report", self.recording(content.encode())))

    def test_no_wait_reaches_across_what_a_cpu_has_overwritten(self):
        switch = "sched_switch: prev_comm=a prev_pid=%d prev_prio=120 prev_state=S ==> next_comm=b next_pid=5 next_prio=120\n"
        start = ("# entries-in-buffer/entries-written: 3/90   #P:2\n"
                 "a-1 [000] 1.000000: sched_wakeup: comm=b pid=5 prio=120 target_cpu=001\n")
        for between, count in (("", 1), ("##### CPU 1 buffer started ####\n", 0)):
            text = self.recording((start + between + "a-2 [001] 5.000000: " + switch % 2).encode())
            self.assertEqual(len(self.records("spans", "wakeup", text)), count)
            self.assertIn("87 events lost", run("check", text).stdout)
        self.assertNotIn("lost", run("check", self.recording(text.read_bytes().replace(b"3/90", b"3/3"))).stdout)

    def test_values_are_those_of_the_recording(self):
        for body, event, fields in (
                ('open: (f+0x0/0x20) path="/a b=c" n="12" e="" x=1', "open", {"path": "/a b=c", "n": "12", "e": "", "x": 1}),
                ("task_newtask: pid=2 clone_flags=4100", "task:task_newtask", {"pid": 2, "clone_flags": 0x4100}),
                ("sys_exit: NR 7 = 4294967286", "raw_syscalls:sys_exit", {"id": 7, "ret": -10}),
                ("sys_exit_read: __syscall_nr=3 ret=4294967286", "syscalls:sys_exit_read", {"__syscall_nr": 3, "ret": -10}),
                ("print: ip=tracing_mark_write buf=B|1|x=2", "ftrace:print", {"ip": "tracing_mark_write", "buf": "B|1|x=2"}),
                ('sys_open(name: 0x70 "a, b: 1 c", flags: O_RDWR, mode: 0644, n: 10)', "syscalls:sys_enter_open", {"name": 0x70, "flags": "O_RDWR", "mode": 0o644, "n": 10}),
                ("sched_process_fork: comm=a pid=1 child_comm=a child_pid=2", "sched:sched_process_fork",
                 {"parent_comm": "a", "parent_pid": 1, "child_comm": "a", "child_pid": 2}),
                ("9p_client_req: tag=1", "9p_client_req", {"tag": 1}),
                ("workqueue_queue_work: work struct=00ab function=f [m] workqueue=events req_cpu=8 cpu=-1",
                 "workqueue:workqueue_queue_work", {"work": "00ab", "function": "f", "workqueue": "events", "req_cpu": 8, "cpu": -1})):
            row, = self.records("report", self.recording(f"a-1 [000] 1.000000: {body}\n".encode()))
            self.assertEqual((row["event"], row["fields"]), (event, fields))
        functions = "a-1 [000] 1.0: .f <-.g\na-1 [000] 2.0: f(%s) <-g\n" % ", ".join(["argument=0xffff888100000000"] * 6)
        self.assertEqual(self.lines("report", "--count", "-F", "function", self.recording(functions.encode())), ["2"])

    def test_its_export_as_ctf_has_the_same_waits_and_functions(self):
        switch = "sched_switch: prev_comm=a prev_pid=%d prev_prio=120 prev_state=S ==> next_comm=b next_pid=%d next_prio=120\n"
        lines = "".join(f"a-{task} {process} [000] {task}.0: sched_wakeup: comm=b pid={task + 1} prio=120 target_cpu=000\n"
                        f"a-{task} {process} [000] {task}.5: {switch % (task, task + 1)}"
                        for task, process in ((1, "(  1)"), (2, "(---)")))
        text, trace = self.recording((lines + "b-3 [000] 4.0: f <-g\n").encode()), self.scratch() / "ctf"
        self.lines("export", "--format", "ctf", "-o", trace, text)
        self.assertEqual(len(self.records("spans", "wakeup", trace)), 2)
        self.assert_same(self.lines("report", "--fields", "text", trace), self.lines("report", "--fields", "text", text))
        self.assertRegex((trace / "metadata").read_text(), r"8d5a300000000000 . f")

    def test_a_graph_with_neither_cpu_nor_task_says_so(self):
        self.assertIn("neither CPU nor task", run("stats", self.recording(b"  0.500 us    |  f();\n")).stderr)

    def test_other_lines_are_counted_and_shown(self):
        text = self.recording(MAIL + b"a-1 [000] 1.000000: e: x=1\n\x1b[2Jred\n")
        for words in (("report",), ("stats",)):
            self.assertIn("5 lines of the text are no events, from line 1 on", run(*words, text).stderr)
        self.assertIn("note: 5 lines", run("check", text).stdout)
        self.assertRegex(run("dump", "--all", text).stdout, r"(?s)4  1\) run it;.*8  \\x1b\[2Jred")
        self.assert_fails(1, "not a recording", "report", self.recording(MAIL))

    def test_random_damage_costs_the_lines_that_it_touches(self):
        content = printed("time-offset.dat", "-t")
        whole = set(self.lines("report", "-t", "--fields", "ts,cpu,pid,event,text", self.recording(content)))
        for seed in range(10):
            dice = random.Random(seed)
            at = dice.randrange(200, len(content) - 200)
            for damaged, least in ((content[:at] + dice.randbytes(60).replace(b"\0", b"?") + content[at + 60:], len(whole) - 2),
                                   (content[:at], content[:at].count(b"\n") - 1)):
                done = run("report", "-t", "--fields", "ts,cpu,pid,event,text", self.recording(damaged))
                self.assertEqual(done.returncode, 3 if "incomplete" in done.stderr else 0, done.stderr)
                found = set(lines_of(done.stdout))
                self.assertGreaterEqual(len(found & whole), least)

    def test_a_hole_is_damage_and_joins_no_two_lines(self):
        content, fields = printed("time-offset.dat", "-t"), ("--fields", "ts,cpu,pid,event,text")
        whole, holed = self.recording(content), self.recording(content[:4096] + bytes(4096) + content[8192:])
        self.assertLess(set(self.lines("report", *fields, holed, status=3)), set(self.lines("report", *fields, whole)))
        self.assertIn("damage: there are zero bytes in the text", run("check", holed).stdout)
        self.lines("check", self.recording(b"a-1 [0] 1: <stack trace>\n => f" + bytes(99) + b"x\n"), status=3)

    def test_a_name_from_a_narrow_column_gives_way_to_the_whole_one(self):
        text = self.recording(b"       trace-cmd-5 [000] 1.0: e: x=1\n 2.0 | 0) trace-c-5 | |  f() {\n")
        self.assertEqual(self.lines("report", "--fields", "comm", text), ["trace-cmd"] * 2)

    def test_no_command_passes_on_an_escape_sequence(self):
        lines = ("sched_switch: @:1 [120] S ==> @:2 [120]", "sched_wakeup: @:1 [120] CPU:000", "sys_read(fd: 1)",
                 "irq_handler_entry: irq=1 name=@", "irq_handler_exit: irq=1 ret=@", "sys_read -> 0x1", "@: k=@",
                 "tracing_mark_write: B|1|@", "tracing_mark_write: E", "<stack trace>\n => @",
                 "workqueue_execute_start: work struct @: function @", "workqueue_execute_end: work struct @",
                 "block_rq_issue: 8,0 @ 1 () 1 + 1 [@]", "block_rq_complete: 8,0 @ () 1 + 1 [0]",
                 "sched_switch: @:2 [120] @ ==> @:1 [120]")
        content = "".join(f"@:            @-2 [000] 1.{n:02}: {line}\n" for n, line in enumerate(lines)) + "@\n"
        text = self.recording(content.replace("@", "a\x1b[2J").encode())
        commands = [("report",), ("dump", "--all"), ("check",), ("calls",), ("state", "--at", "1.03"), ("state", "--every", "2"),
                    ("why", "--task", "1", "--at", "1.05"), ("stats", "--by", "task,event,k"), ("calls", "--tasks"),
                    *(("spans", kind) for kind in ("wakeup", "syscall", "irq", "work", "block", "marker"))]
        for words in [(*command, "--format", form) for command in commands for form in ("text", "csv", "jsonl")] + \
                [("export", "--format", form, "-o", "-") for form in ("ftrace", "folded")]:
            done = run(*words, text)
            self.assertEqual(done.returncode, 0, (words, done.stderr))
            self.assertNotIn("\x1b", done.stdout + done.stderr, words)
            self.assertTrue("x1b" in done.stdout or "u001b" in done.stdout or words[0] == "check", (words, done.stdout))

    def test_a_latency_buffer_has_as_many_events_as_its_heading_says(self):
        name = "latency-v7-zstd.dat"
        count, = re.findall(r"#(\d+)/\d+, CPU", run("report", name).stdout)
        self.assertEqual(self.lines("report", "--count", name), [count])
        self.assertEqual(len(self.lines("report", "-F", 'ip == "psi_group_change"', "--fields", "ts", name)),
                         len(re.findall(": psi_group_change <-", run("report", name).stdout)))
        self.assertRegex(run("stats", "-F", "function", "--by", "parent_ip", name).stdout, r"(?m)^__schedule ")
        wakeup, = self.records("report", "-F", "wakeup", name)
        self.assertEqual((wakeup["ts"], wakeup["fields"]["next_comm"]), (3000, "rcu_preempt"))

    def test_a_latency_buffer_that_is_cut_off_keeps_its_whole_lines(self):
        plain = self.scratch() / "plain.dat"
        self.lines("export", "--format", "dat", "--compression", "none", "-o", plain, "latency-v7-zstd.dat")
        content = plain.read_bytes()
        cut, fields = self.recording(content[:content.index(b" 2712us") + 20]), ("--fields", "ts,event,text")
        self.assert_same(self.lines("report", *fields, cut, status=3), self.lines("report", *fields, "--until", "0.002711", plain))

    @unittest.skipUnless(PUBLIC.exists(), "the corpus is not here")
    def test_the_public_texts_have_their_counts(self):
        """The corpus counts lines, so a graph has one more event for each leaf."""
        counts = re.findall(r"(?m)^\| `(\S+)` \|.*\| (\d+) (?:event|graph) lines", (PUBLIC.parent / "README.md").read_text())
        self.assertEqual(len(counts), len(list(PUBLIC.iterdir())))
        for name, lines in counts:
            leaves = len(re.findall(rb"\);", (PUBLIC / name).read_bytes())) if name.startswith("funcgraph") else 0
            self.assertEqual(lines_of(run("report", "--count", PUBLIC / name).stdout), [str(int(lines) + leaves)], name)
