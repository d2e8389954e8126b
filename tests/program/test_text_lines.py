"""The lines of a text: behind prefixes, in each layout, and mangled on their way."""
import html
import quopri
import re
import subprocess
import textwrap

from program import DATA, ProgramTest, run

CLEAN = (DATA / "faults/clean.txt").read_text()
PREFIXES = ("[  402.118001] ", "[Mon Jan  4 01:00:00 2027] ", "<4>[  402.118001][  T123] ", "kern  :warn  : [    1.000001] ",
            "Jan  4 01:00:00 my-host kernel: ", "2027-01-04T01:00:00.123456+00:00 host kernel: [  402.118001] ", ">> > ",
            "6,1234,5678,-;", "4,12,5678901,-,caller=T12;", "a/b.txt-12-", "b.log-", "    ",
            "12:", "12-", "logs/my-trace:12:", "trace.txt:", "    12\t", "+", "-", "> +[  402.118001] host kernel: ",
            "\x1b[32m\x1b[K12\x1b[m\x1b[K:")
STACKS = """\
# tracer: nop
          sorter-733     [001] d..2.   402.100100: <stack trace>
 => __schedule
 => bin_wait_slot
CPU:1 [LOST 7 EVENTS]
     kworker/0:1-12      [000] d..5.   402.100900: blocked: pid=7 stack=STACK:
=> __schedule+0x8fc/0x1000
=> schedule+0x27/0xa0
who=dd
"""
GRAPH = " 1)               |  f() {\n 1) + 11.200 us   |    g();\n 1) # 4103.000 us |  }\n"
CHAINS = """\
Web Content   812/813   [001]    77.000100:     250000 cycles:ppp: 
\tffffffff81520a10 schedule+0x27 ([kernel.kallsyms])
\t            1a2b Oven::bake(int, char const*)+0x1f (/usr/bin/oven)
\t           2724a [unknown] (/lib/libc.so.6)

cc1   900/900   [000]    77.000200: probe:knead: (ffffffff81000000) dough=3
\tffffffff81520a10 knead+0x0 ([kernel.kallsyms])

"""


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def wrapped(text, width):
    return each_line(text, lambda line: "\n".join(textwrap.wrap(line, width, break_on_hyphens=False)))


def folded(text, width):
    return re.sub(rf"(.{{{width}}})(?=.)", "\\1\n", text)


class TextLines(ProgramTest):
    def text(self, content):
        return self.recording(content.encode())

    def rows(self, content, status=0):
        """A row's offset is left out, as that moves with the way of saving."""
        return [row | {"offset": None} for row in self.records("report", self.text(content), status=status)]

    def waits(self, content, status=0):
        return {(span["begin"], span["end"], span["pid"]) for span in self.records("spans", "wakeup", self.text(content), status=status)}

    def test_every_kind_of_line_is_read_behind_every_prefix(self):
        # One start of the program reads a copy behind each prefix. The copies' times rise, so that none is a repeat.
        for content in (STACKS, GRAPH, CHAINS):
            copies = [content.replace("402.1", f"{500 + n}.1").replace("77.0", f"{80 + n}.0") for n in range(len(PREFIXES))]
            prefixed = "".join(each_line(copy, lambda line: (prefix + line).rstrip()) for prefix, copy in zip(PREFIXES, copies))
            self.assert_same(self.rows(prefixed), self.rows("".join(copies)))

    def test_escapes_are_undone_but_a_recorded_entity_stays(self):
        expected = self.rows(CLEAN)
        for saved in (html.escape(CLEAN), CLEAN.replace("  ", "\xa0 "), CLEAN.replace("sched_", "\x1b[01;31msched_\x1b[0m")):
            self.assert_same(self.rows(saved), expected)
        row, = self.rows("<idle>-0 [000] 1.000000: tracing_mark_write: a &gt; b\n")
        self.assertEqual(row["text"], "a &gt; b")

    def test_lines_that_belong_together_do_so_across_chunks_and_in_a_pipe(self):
        enough = 2500
        for content, frame in ((STACKS, "bin_wait_slot"), (CHAINS, "schedule")):
            copies = "".join(content.replace("402.1", f"{500 + n}.1").replace("77.0", f"{80 + n}.0") for n in range(enough))
            path = self.text(each_line(copies, lambda line: "\x1b[32m[  402.118001]\x1b[0m " + line))
            self.assertNotIn("no event", run("check", path).stdout)
            with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
                self.assertEqual(self.lines("report", "--count", "-F", f'STACK == "{frame}"', "-", stdin=cat.stdout), [str(enough)])

    def test_the_rarer_layouts_give_who_where_and_when(self):
        for line, expected in (
                ("     Web Content     733   1 9 00000001 0000002a [0b2956d2] 12.066ms (+0.003ms): e: x=1", ("Web Content", 733, 1, 12066000)),
                ("             cat   733   1 0 00000000 00000000 [00000000000004d2] 17 (+3): e: x=1", ("cat", 733, 1, 17)),
                ("       trace-cmd-162   [000]-0x10    39.671281: e: x=1", ("trace-cmd", 162, 0, 39671281000)),
                ("       trace-cmd-445   [001] d.s4.312977182704: e: x=1", ("trace-cmd", 445, 1, 312977182704)),
                ("<162>-162 [000] 39.671281: e: x=1", ("<162>", 162, 0, 39671281000)),
                ("trace-cm-162     0.....    39.671281: e: x=1", ("trace-cm", 162, 0, 39671281000)),
                ("             cat-162   [000] d.Lh2.    39.671281: e: x=1", ("cat", 162, 0, 39671281000)),
                ("    pool 1 [a] 2   162 [003]    39.671281123: s:e: x=1", ("pool 1 [a] 2", 162, 3, 39671281123)),
                ("          pool-1   141    39.671281: s:e: x=1", ("pool-1", 141, None, 39671281000)),
                ("    pool-141     1         39.671281: e: x=1", ("pool", 141, 1, 39671281000)),
                ("          pool 1   160/162    39.671281: s:e: x=1", ("pool 1", 162, None, 39671281000))):
            row, = self.rows(line + "\n")
            self.assertEqual((row["comm"], row["pid"], row["cpu"], row["ts"], row["fields"]), (*expected, {"x": 1}), line)

    def test_pstore_and_old_real_time_kernels_are_read(self):
        groups = self.records("stats", "--by", "ip", "faults/pstore-ftrace.txt")
        self.assertEqual({group["ip"]: group["count"] for group in groups}, {"winch_read_reg": 2, "winch_write_reg": 1})
        span, = self.records("spans", "wakeup", "faults/rt-flags.txt")
        self.assertEqual(span["end"] - span["begin"], 18000)

    def test_a_console_has_stacks_and_graphs(self):
        self.assertEqual(self.lines("report", "--count", "-F", 'STACK == "__schedule"', "faults/console-stack.txt"), ["2"])
        self.assertRegex(run("calls", "faults/console-graph.txt").stdout, r"4\.103 ms .* hatch_suspend")

    def test_a_synthetic_events_stack_is_one_of_its_fields(self):
        self.assertEqual(self.rows(STACKS)[-1]["fields"],
                         {"pid": 7, "stack": "__schedule+0x8fc/0x1000 <- schedule+0x27/0xa0", "who": "dd"})

    def test_perf_script_has_samples_tracepoints_and_their_chains(self):
        sample, probe = self.rows(CHAINS)
        self.assertEqual((sample["event"], sample["comm"], sample["pid"]), ("cycles:ppp", "Web Content", 813))
        self.assertEqual(sample["fields"], {"period": 250000, "ip": 0xffffffff81520a10, "symbol": "schedule", "object": "[kernel.kallsyms]"})
        self.assertEqual((probe["event"], probe["comm"], probe["fields"]["dough"]), ("probe:knead", "cc1", 3))
        self.assertIn("Web Content;libc.so.6+0x2724a;Oven::bake(int, char const*);schedule 250000",
                      run("export", "--format", "folded", "-F", "period > 0", "-o", "-", self.text(CHAINS)).stdout)

    def test_perf_script_may_have_source_lines_and_lack_a_tracepoints_fields(self):
        self.assert_same(self.rows(CHAINS.replace("])\n", "])\n  core.c:12\n")), self.rows(CHAINS))
        bare = "".join(f"            oven   800    77.00000{n}: sched:sched_switch: {rest}\n"
                       for n, rest in enumerate(("", "", " ffffffff81520a10 schedule", "")))
        self.assertEqual([row["event"] for row in self.rows(bare)], ["sched:sched_switch"] * 4)

    def test_perf_script_may_have_data_addresses(self):
        head, place = "cook   812 [001]    77.000100:          1 page-faults: ", {"ip": 0x401000, "symbol": "bake", "object": "/bin/oven"}
        for rest, fields in ((f"{0x7f00aa10:16x} {0x401000:16x} bake+0x0 (/bin/oven)", place),
                             (f"{0x7f00aa10:16x} added+0x10 (/bin/oven) {0x401000:16x} bake+0x0 (/bin/oven)", place),
                             (f"{0x7f00aa10:16x} [unknown] (//anon)\n\t{0x401000:16x} bake+0x0 (/bin/oven)\n", place),
                             (f"{0x7f00aa10:16x}", {})):
            self.assertEqual(self.rows(head + rest + "\n")[0]["fields"], {"period": 1, "addr": 0x7f00aa10} | fields, rest)
        content = (DATA / "faults/perf-script.txt").read_text()
        for place in ("", f" {0xffffffff81520a10:16x}", f" {0xc0401000:16x} schedule+0x27 ([kernel.kallsyms])"):
            self.assert_same(self.rows(re.sub(r"(?m)(sched:.*)$", rf"\g<1>{0:16}{place}", content)), self.rows(content))
        row, = self.rows(head + f" {0x401000:16x} Stub 20240101 (/tmp/perf-812.map)\n")
        self.assertEqual(row["fields"], {"period": 1, "ip": 0x401000, "symbol": "Stub 20240101", "object": "/tmp/perf-812.map"})

    def test_perf_script_may_lack_times(self):
        content = CHAINS + (DATA / "faults/perf-script.txt").read_text()
        expected = [row | {"ts": None} for row in self.rows(content)]
        self.assertCountEqual(self.rows(re.sub(r" +\d+\.\d{6}:", "", content)), expected)
        self.assertEqual([row["pid"] for row in self.rows("    oven   800 irq:softirq_entry: vec=1\n")], [800])
        for content in (CLEAN, GRAPH):
            self.assert_same(self.rows("On CPU 3 sched:sched_switch: is late,\nafter 2 irq:softirq_entry: lines.\n\n" + content), self.rows(content))

    def test_what_follows_a_pasted_trace_is_not_the_rest_of_its_last_line(self):
        head = "    kworker/1:1H-126   [001] .....   201.548750: "
        after = ("```", "</pre>", '  \\n";', "[...]", "^C", "root@box:~# ", "[root@box ~]# ls", "$ ls", "Thanks,", "It is late.")
        for body, others in (("irq_handler_entry: irq=24 name=virtio0", ()),
                             ("sched_waking: comm=oven pid=29 prio=0 target_cpu=003", ("and so on",))):
            expected = self.rows(head + body + "\n")
            for line in after + others:
                self.assertEqual(self.rows(f"{head}{body}\n{line}\n"), expected, line)

    def test_a_graph_whose_spaces_were_squeezed_is_nested_by_its_braces(self):
        graph = " 0)   1.000 us    |  a();\n" + GRAPH.replace("    g();\n", "    g();\n 0)   2.000 us    |  b();\n")
        self.assert_same(self.rows(re.sub(" +", " ", graph)), self.rows(graph))

    def test_a_layout_that_is_not_read_is_named(self):
        taskless = "".join(f"[000]    77.00000{n}: probe:knead: dough={10 ** n}\n" for n in range(4))
        for content, cause in ((run("report", "--brief", "faults/clean.txt").stdout, "without --brief"),
                               (taskless, "4 lines are in a layout that is not understood")):
            self.assertIn(cause, run("check", self.text(content)).stdout)

    def test_perf_script_has_exited_tasks_and_losses(self):
        self.assertEqual([row["pid"] for row in self.records("report", "faults/perf-script.txt")], [0, 0, 812, -1, -1, 800])
        content = (DATA / "faults/perf-script.txt").read_text() + "            oven    800 [000]    77.003000: PERF_RECORD_LOST lost 305\n"
        self.assertIn("305 events lost", run("check", self.text(content)).stdout)

    def test_wrapped_lines_are_joined(self):
        expected = self.rows(CLEAN)
        for width in (72, 80, 100, 132, 174):
            self.assert_same(self.rows(wrapped(CLEAN, width)), expected)
            self.assert_same(self.rows(folded(CLEAN, width)), expected)
        self.assert_same(self.rows(each_line(wrapped(CLEAN, 76), lambda line: "> " + line)), expected)
        self.assertIn("wrapped lines were joined", run("check", self.text(wrapped(CLEAN, 72))).stdout)

    def test_aligned_lines_that_are_wrapped_after_the_name_are_joined(self):
        content = "".join(f"{'cook':>16}     812 [001]   223.{n:06}:       sched:sched_waking: comm={'x' * n} pid=9 prio=29 target_cpu=001\n"
                          for n in range(1, 9))
        mail = each_line(wrapped(content, 72), lambda line: "> " + line)
        self.assertEqual(mail.count("sched_waking:\n"), 8)
        self.assert_same(self.rows(mail), self.rows(content))

    def test_a_line_whose_break_lost_its_spaces_is_right_or_reported(self):
        def events(content):
            lines = run("report", "--fields", "ts,event,text", self.text(content)).stdout.splitlines()
            return {" ".join(line.split()) for line in lines}

        content = "".join(run("report", "cyclictest.dat").stdout.splitlines(keepends=True)[500:530])
        expected = events(content)
        for width in (60, 66, 69, 75, 90, 153, 156):
            for mangled in (wrapped(content, width), each_line(folded(content, width), str.rstrip)):
                self.assertEqual(events(mangled) - expected, set(), width)

    def test_no_part_of_a_line_is_believed_where_a_break_is_in_doubt(self):
        head = "    kworker/1:1H-126   [001] .....   201.54875{}: "
        switch = "sched_switch:         prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=rcu_preempt next_pid=15 next_prio=120"
        work = "workqueue_execute_end: work struct 0xffff88ce01998268: function blk_mq_requeue_work"
        for bodies, widths in (([switch] * 2, (69, 72, 76)),
                               ([switch.replace("swapper/1", "日本語")] + [switch] * 4, (90,)),
                               (["block_rq_issue:       254,32 WSM 4096 () 1051424 + 8 [kworker/1:1H]", work, switch], (100,)),
                               (["sys_enter_read:       fd: 0x00000003, buf: 0x7fff6eddfbd0"] * 2, (77, 90)),
                               (["kvm_entry:            vcpu 0, rip 0x100f"] * 3, (76, 80)),
                               (["timerlat:             seq:14\tcontext:1\ttimer_latency:80230"] * 2, (78, 100))):
            content = "".join(head.format(n) + body + "\n" for n, body in enumerate(bodies))
            for width in widths:
                for mangled in (wrapped(content, width), each_line(folded(content, width), str.rstrip)):
                    done = run("report", "--fields", "text", self.text(mangled))
                    texts = {tuple(text.replace("\\t", " ").split()) for text in done.stdout.splitlines()}
                    self.assertLessEqual(texts, {tuple(body.split()[1:]) for body in bodies}, mangled)
                    self.assertEqual(done.returncode, 3 if len(done.stdout.splitlines()) < len(bodies) else 0)

    def test_a_quoted_printable_mail_is_read_as_its_text(self):
        header = b'Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n'
        functions = "".join(f"{'café-1':>16} [000] ..... 1.00000{n}: {'_' * n}mutex_lock_interruptible <-do_page_fault\n" for n in range(9))
        large = "".join(CLEAN.replace(" 187.", f" {200 + n}.") for n in range(8))
        for content in (large, each_line(CLEAN, lambda line: "> " + line), STACKS + CLEAN.replace(" 187.", " 500."), functions, CHAINS + CHAINS.replace("77.", "78.").replace("=3", "=3 oven=hot")):
            expected, mail = self.rows(content), header + quopri.encodestring(content.encode())
            for saved in (mail, mail.replace(b"\n", b"\r\n")):
                self.assert_same(self.rows(saved.decode()), expected)
        self.assertEqual([row["text"] for row in self.rows("a-1 [000] 1.000000: e: reg=3DF0\n")], ["reg=3DF0"])

    def test_a_mangled_text_names_its_cause_and_gives_no_wrong_wait(self):
        whole, lines = self.waits(CLEAN), CLEAN.splitlines(keepends=True)
        self.assertEqual((len(whole), max(end - begin for begin, end, _ in whole)), (22, 14248000))
        switch = next(n for n, line in enumerate(lines) if n > 200 and "sched_switch" in line)
        for content, cause in (
                *((each_line(CLEAN, lambda line: line[:width]), f"cut at {width} columns") for width in (56, 80, 132, 160)),
                (each_line(folded(CLEAN, 80), str.rstrip), "wrapped at 80 columns"),
                ("".join(lines[:switch] + [lines[switch][:130] + "\n"] + lines[switch + 1:]), f"line {switch + 1} on, 1 line is incomplete"),
                (CLEAN + re.sub(" +", " ", CLEAN), "594 lines are repeated"),
                (CLEAN + CLEAN, "594 lines are repeated"),
                ("".join(lines[:300] + lines[297:]), "3 lines are repeated"),
                ("".join(lines[:50] + [line.replace("] ", "] ?") for line in lines[50:]]), "in a layout that is not understood")):
            self.assertIn(cause, run("check", self.text(content)).stdout)
            self.assertLessEqual(self.waits(content, status=3), whole, cause)
        self.assertEqual(self.waits(CLEAN + CLEAN, status=3), whole)

    def test_mangling_shows_where_only_one_other_kind_of_event_is_wide(self):
        content = "".join(f"cook-5 [000] 1.{n:06}: bake: dish={'pie' + 's' * (n % 4)} heat={200 + n} took={7000000 + n} tray=1\n"
                          f"cook-5 [000] 1.{n:06}: rest: n={n}\n" for n in range(12))
        for joined in (folded(content, 59), wrapped(content, 59), wrapped(content, 66)):
            self.assert_same(self.rows(joined), self.rows(content))
        calls = "".join(f"cook-5 [000] 1.{n:06}: sys_write(fd: {fd}, buf: 0x55aa00, count: 0x4000)\n" for n, fd in enumerate((1, "0x10")))
        for mangled, cause in ((each_line(content, lambda line: line[:59]), "12 lines are cut at 59"),
                               (each_line(calls, lambda line: line[:67]), "2 lines are cut at 67"),
                               (folded(calls, 67), "2 lines are wrapped at 67"),
                               ("cook-5 [000] 1.000000: bake: took=12\n34\n", "1 line is wrapped")):
            self.assertIn(cause, run("check", self.text(mangled)).stdout)

    def test_a_chain_with_a_wrapped_frame_is_damage(self):
        self.assertIn("1 line is incomplete", run("check", self.text(CHAINS.replace(" (/usr", "\n(/usr"))).stdout)

    def test_equal_lines_and_steps_back_and_second_lines_are_no_damage(self):
        coarse = "".join(f"a-{cpu + 1} [00{cpu}] {tick // 3}: f <-g\n" for cpu in range(2) for tick in range(30))
        messages = "".join(f"a-1 [000] 1.{n:06}: probe: head={n:08x}\nname={'x' * n}\n" for n in range(12))
        markers = "".join(f"a-1 [000] 1.{n:06}: tracing_mark_write: B|1|{name}\n"
                          for n, name in enumerate(("draw", "swap", "sync", "wait", "lock") * 4))
        for content, count in ((coarse, 60), (markers, 20), (messages, 12), ("".join(reversed(CLEAN.splitlines(keepends=True))), 594)):
            self.assertEqual(len(self.rows(content)), count)
        self.assertEqual(self.rows(messages)[3]["text"], "head=00000003")

    def test_another_tools_text_is_named(self):
        for line, advice in (
                ("     8.117 ( 0.052 ms): cat/164 brk()                  = 0x2aaf7000", "`perf trace record`"),
                ("      11.299603 [0000]  migration/0[16]                     0.000      0.055      0.138 ", "`perf sched script`"),
                ('[10:39:59.894384616] (+?.?????????) box sched_waking: { cpu_id = 0 }, { comm = "a" }', "babeltrace's text")):
            self.assert_fails(1, advice, "report", self.text(line + "\n"))
