"""The short text. What it should be is worked out here from the kernel's text of the same event."""
import csv
import re
import signal
from collections import Counter
from typing import Callable

from ctf_traces import unpack_samples
from program import DATA, ProgramTest, Word

VARIED, PROBES = "brief/varied.dat", "brief/probes.dat"


def task(name: str, number: str) -> str:
    return "<idle>-0" if number == "0" else f"{name}-{number}"


def priority(number: int) -> str:
    if number == -1:
        return "deadline"
    return f"RT {99 - number}" if number < 100 else f"nice {number - 120}"


def unusual(number: int) -> str:
    return "" if number == 120 else ", " + priority(number)


def words(text: str) -> Counter:
    return Counter(re.findall(r"[^\s,]+", text))


class BriefTest(ProgramTest):
    def events(self, path: Word, selector: str) -> list[list[str]]:
        """Each has its task's id and name, its CPU, the kernel's text and the short one."""
        lines = self.lines("report", "-F", selector, "--fields", "pid,comm,cpu,text,brief", path)
        self.assertTrue(lines, selector)
        return [line.split("\t") for line in lines]

    def assert_worded(self, path: Word, selector: str, pattern: str, wording: Callable[..., str]) -> None:
        """The wording is given the groups of the pattern, which must match all of the kernel's text."""
        with self.subTest(path=path, selector=selector):
            for *_, text, brief in self.events(path, selector):
                found = re.fullmatch(pattern, text)
                self.assertTrue(found, text)
                self.assertEqual(brief, wording(*found.groups()), text)

    def briefs_of_text(self, *texts: str) -> list[str]:
        """For events of bash-231 on CPU 2, as the kernel prints them."""
        lines = [f"bash-231 [002] d..2. 10.{number:06}: {text}\n" for number, text in enumerate(texts)]
        return self.lines("report", "--fields", "brief", self.recording("".join(lines).encode(), "made.txt"))

    def assert_briefs(self, expected: dict[str, str]) -> None:
        self.assertEqual(dict(zip(expected, self.briefs_of_text(*expected))), expected)


class Forms(BriefTest):
    def test_a_switch_with_no_fields_tells_where_the_task_was(self) -> None:
        """simpleperf records those for time off the CPU. Here a clock's samples get their name."""
        samples = (DATA / "perf-no-time.data").read_bytes().replace(b"cpu-clock\0\0\0\0", b"sched_switch\0")
        self.assert_worded(self.recording(samples, "off.data"), "sched_switch", r"(.+) period=\d+ ip=\w+",
                           "leaves the CPU at {}".format)

    def test_a_switch_is_its_state_and_the_next_task(self) -> None:
        for path in ("cyclictest.dat", "armv7l-events.dat", "s390x-lost.dat", "perf-callchain.data", "markers.dat",
                     "causes/deadline.dat"):
            self.assert_worded(path, "sched_switch", r".* prev_state=(\S+) ==> next_comm=(.*) next_pid=(\d+) next_prio=(\S+)",
                               lambda state, name, number, prio: f"{state} → {task(name, number)}{unusual(int(prio))}")

    def test_wakeups_and_moves(self) -> None:
        self.assert_worded("cyclictest.dat", "sched_wak*", r"comm=(.*) pid=(\d+) prio=(\d+) target_cpu=(\d+)",
                           lambda name, number, prio, cpu: f"{name}-{number} on CPU {int(cpu)}{unusual(int(prio))}")
        self.assert_worded("disk-work.dat", "sched_migrate_task", r"comm=(.*) pid=(\d+) prio=(\d+) orig_cpu=(\d) dest_cpu=(\d)",
                           lambda name, number, prio, old, new:
                           f"{name}-{number} to CPU {new}, from CPU {old}{unusual(int(prio))}")
        self.assert_worded("causes/inheritance.dat", "sched_pi_setprio", r"comm=(.*) pid=(\d+) oldprio=(\d+) newprio=(\d+)",
                           lambda name, number, old, new:
                           f"{name}-{number} to {priority(int(new))}, from {priority(int(old))}")

    def test_forks_execs_and_renames(self) -> None:
        self.assert_worded(VARIED, "sched_process_fork", r".* child_comm=(.*) child_pid=(\d+)", task)
        self.assert_worded(VARIED, "sched_process_exec", r"filename=(\S+) .*", str)
        self.assert_worded(VARIED, "task_rename", r"pid=\d+ oldcomm=(.*) newcomm=(.*) oom.*", "{} → {}".format)

    def test_timers_interrupts_and_work(self) -> None:
        self.assert_worded(VARIED, "timer_start", r".* function=(\w+) .*\[timeout=(\d+)\].*", "{}, timeout={}".format)
        self.assert_worded("disk-work.dat", "hrtimer_expire_entry", r".* function=(\w+) .*", str)
        self.assert_worded("disk-work.dat", "hrtimer_expire_exit", r"(hrtimer=0x\w+)", str)
        self.assert_worded("disk-work.dat", "workqueue_execute_*", r".*: function (\w+)", str)
        self.assert_worded("armv7l-events.dat", "softirq_*", r"vec=\d \[action=(\w+)\]", str)
        self.assert_worded("armv7l-events.dat", "irq_handler_*", r"irq=(\d+) \w+=(.*)", "{1}, irq {0}".format)

    def test_block_requests(self) -> None:
        self.assert_worded("disk-work.dat", "block_rq_complete: nr_sector > 0", r"(\S+) (\w+) \(\) (\d+) \+ (\d+) \[0\]",
                           lambda device, letters, sector, count:
                           f"{letters} {int(count) / 2:g} KiB on {device}, sector {sector}")
        self.assert_worded("disk-work.dat", "block_rq_complete: nr_sector == 0", r"(\S+) (\w+) .*", "{1} on {0}".format)

    def test_locks_signals_and_kvm(self) -> None:
        locks = {"0xffffffffbac06080": "tasklist_lock"}
        self.assert_worded("lock.dat", "contention_begin", r"(\w+) \(flags=(.*)\)",
                           lambda lock, flags: f"{flags} on {locks.get(lock, lock)}")
        self.assert_worded("lock.dat", "contention_end", r"(\w+) \(ret=0\)", lambda lock: f"acquired {locks.get(lock, lock)}")
        self.assert_worded(VARIED, "signal_generate: result == 0", r"sig=(\d+) .* comm=(.*) pid=(\d+) .*",
                           lambda number, name, pid: f"{signal.Signals(int(number)).name} to {name}-{pid}")
        self.assert_worded("kvm-exits.dat", "kvm_exit", r"vcpu (\d) reason (\w+) rip (\w+) .*", "{1}, rip {2}, vcpu {0}".format)

    def test_lttng_has_its_own_names_priorities_and_bits(self) -> None:
        folder = self.scratch()
        unpack_samples(folder)
        trace = folder / "lttng-kernel"
        self.assert_worded(trace, "sched_switch", r".* prev_state=(\S+) next_comm=(.*) next_tid=(\d+) next_prio=(\S+)",
                           lambda state, name, number, prio: f"{state} → {task(name, number)}{unusual(int(prio) + 100)}")
        self.assert_worded(trace, "block_rq_complete: rwbs == 1", r"dev=(\d+) sector=(\d+) nr_sector=(\d+) error=0 rwbs=1",
                           lambda device, sector, count:
                           f"W {int(count) // 2} KiB on {int(device) >> 20},{int(device) & 0xfffff}, sector {sector}")

    def test_a_text_reads_as_its_recording_does(self) -> None:
        for path, selector in (("cyclictest.dat", "sched,irq"), ("disk-work.dat", "block,timer,workqueue"),
                               (VARIED, "signal,task,sched_process_fork,workqueue"), ("markers.dat", "ftrace: buf ~ '?|*'")):
            text = self.scratch() / "trace.txt"
            self.lines("export", "--format", "ftrace", "-o", text, path)
            with self.subTest(path=path):
                self.assert_same([event[-1] for event in self.events(text, selector)],
                                 [event[-1] for event in self.events(path, selector)])

    def test_what_is_unusual_is_told(self) -> None:
        self.assert_briefs({
            "sched_switch: prev_comm=oven prev_pid=8 prev_prio=120 prev_state=D ==> next_comm=a b next_pid=9 next_prio=-1":
                "D → a b-9, deadline, from oven-8",
            "sched_stat_runtime: comm=bash pid=231 runtime=999960 [ns] vruntime=5 [ns]": "ran 1 ms",
            "sched_stat_runtime: comm=oven pid=8 runtime=1250 [ns] vruntime=5 [ns]": "oven-8 ran 1.3 us",
            "sched_process_exec: filename=/bin/sh pid=231 old_pid=240": "/bin/sh, was thread 240",
            "cpu_idle: state=4294967295 cpu_id=2": "leaves idle",
            "cpu_idle: state=1 cpu_id=3": "enters state 1, on CPU 3",
            "hrtimer_start: hrtimer=ffff90949dc18620 function=hrtimer_wakeup expires=7050000 softexpires=7000000":
                "hrtimer_wakeup, 50 us slack, expires=7050000",
            "workqueue_queue_work: work struct=ffff90949dc18620 function=flush workqueue=events req_cpu=8192 cpu=-1":
                "flush, in events",
            "block_rq_complete: 8,16 R () 2048 + 1 [-5]": "R 0.5 KiB on 8,16, error -5, sector 2048",
            "block_rq_issue: 8,16 W 4096 () 64 + 8 [oven]": "W 4 KiB on 8,16, sector 64, by oven",
            "irq_handler_exit: irq=9 ret=unhandled": "unhandled, irq 9",
            "signal_generate: sig=34 errno=0 code=0 comm=oven pid=8 grp=1 res=1": "signal 34 to oven-8, ignored",
            "signal_deliver: sig=15 errno=0 code=0 sa_handler=0 sa_flags=0": "SIGTERM, default action",
        })

    def test_markers(self) -> None:
        marks = {"B|231|cycle": "begin cycle", "B|231|a|b": "begin a|b", "E": "end", "E|231": "end", "E|231|cycle": "end cycle",
                 "S|231|fetch|7": "begin fetch, async 7", "F|231|fetch|7": "end fetch, async 7", "F|231||7": "end, async 7",
                 "C|231|depth|-1": "depth = -1"}
        marks |= {other: other for other in ("B|cycle", "B|231|", "C|231|depth", "E|x", "pid=231 cpu=2 ptr=0xffff90949dc18620 x=1")}
        self.assert_briefs({f"tracing_mark_write: {mark}": brief for mark, brief in marks.items()})

    def test_the_kernels_own_message_keeps_its_function(self) -> None:
        self.assert_worded("printk.dat", "print,bputs,bprint", r"(fire: .*)", str)

    def test_a_form_that_lacks_its_fields_gives_way(self) -> None:
        self.assert_briefs({"sched_migrate_task: comm=oven pid=8 node=1": "comm=oven pid=8 node=1"})


class GeneralRule(BriefTest):
    def test_pointers_go_last(self) -> None:
        self.assert_worded("armv7l-events.dat", "net_dev_xmit", r"(dev=\S+) (skbaddr=\S+) (.*)", "{0} {2} {1}".format)
        self.assert_worded(VARIED, "mm_khugepaged_scan_pmd", r"(mm=\w+), (.*)", "{1}, {0}".format)

    def test_the_rows_own_task_and_cpu_go(self) -> None:
        for _, _, _, text, brief in self.events(VARIED, "oom_score_adj_update: pid == PID"):
            self.assertEqual(brief, text.split()[-1])
        events = self.events(VARIED, "sched_wake_idle_without_ipi")
        self.assertEqual([brief for *_, brief in events], ["" if text == f"cpu={cpu}" else text for *_, cpu, text, _ in events])
        self.assert_briefs({
            "probe: comm=bash pid=231 cpu=2 size=1": "size=1",
            "probe: comm=bash pid=232 cpu=3 size=1": "comm=bash pid=232 cpu=3 size=1",
            "probe: comm=dash pid=231 cpu=3 size=1": "comm=dash pid=231 cpu=3 size=1",
            "journal: tid=231 size=1": "tid=231 size=1",
            "echo: echo: size=1": "size=1",
        })

    def test_nothing_is_taken_from_a_phrase_or_a_string(self) -> None:
        texts = ('path="a cpu=2 b=1" size=1', "command=(x=1 ptr=0xffff90949dc18620 y=2) size=1", "cpu=2 is offline",
                 "name=a cpu=2 b=1 cpu=2")
        self.assertEqual(self.briefs_of_text(*(f"probe{number}: {text}" for number, text in enumerate(texts))), list(texts))

    def test_no_word_is_lost(self) -> None:
        for path, selector in (("armv7l-events.dat", "kmem,net,kernel_stack,block_touch_buffer"), ("printk.dat", "demo_*"),
                               ("kvm.dat", "kvm: CPU >= 0"), (VARIED, "vm_unmapped_area,sched_process_wait"),
                               ("s390x-function-graph.dat", "ftrace"), ("perf-group-read.data", "CPU >= 0 || PID >= 0")):
            for *_, text, brief in self.events(path, selector):
                if not text.startswith("vcpu "):
                    self.assertEqual(words(brief), words(text))

    def test_kernel_addresses_are_symbols(self) -> None:
        listed = "\n".join(self.lines("dump", "--all", PROBES))
        symbols = {int(address, 16): name for address, name in re.findall(r"(?m)^ *([0-9a-f]{16}) [tT] (\S+)", listed)}

        def symbol(digits: str) -> str:
            start = max(address for address in symbols if address <= int(digits, 16))
            return symbols[start] + (f"+{int(digits, 16) - start:#x}" if int(digits, 16) > start else "")

        self.assert_worded(PROBES, "open,write", r"\((\w+)\) (.*)", lambda ip, rest: f"{rest} ({symbol(ip)})")
        self.assert_worded(PROBES, "open_ret", r"\((\w+) <- (\w+)\) (.*)",
                           lambda function, caller, rest: f"{rest} ({symbol(function)} <- {symbol(caller)})")

    def test_a_programs_address_gets_no_symbol(self) -> None:
        self.assert_worded(PROBES, "getenv", r"(\(7f\w+\)) (.*)", lambda site, rest: f"{rest} {site}")

    def test_a_probes_site_follows_its_arguments_in_a_text_too(self) -> None:
        self.assert_briefs({
            'open: (do_sys_openat2+0x0/0x170) path="/a (b) c"': 'path="/a (b) c" (do_sys_openat2+0x0/0x170)',
            "back: (ksys_read+0x6a/0xa0 <- vfs_read) ret=3": "ret=3 (ksys_read+0x6a/0xa0 <- vfs_read)",
            "user: (0x4004f0) size=1": "size=1 (0x4004f0)",
            "bare: (vfs_read+0x0/0x90)": "(vfs_read+0x0/0x90)",
            "other: (sda) size=1": "(sda) size=1",
        })


class Uses(BriefTest):
    def test_report_puts_it_in_the_place_of_the_text(self) -> None:
        plain, short = (self.lines("report", "-F", "sched", *more, "cyclictest.dat")[1:] for more in ([], ["--brief"]))
        events = self.events("cyclictest.dat", "sched")
        self.assert_same(short, [line.removesuffix(text) + brief for line, (*_, text, brief) in zip(plain, events)])

    def test_records_get_one_more_member(self) -> None:
        briefs = [event[-1] for event in self.events("markers.dat", "CPU >= 0")]
        self.assert_same(self.records("report", "--brief", "markers.dat"),
                         [record | {"brief": brief} for record, brief in zip(self.records("report", "markers.dat"), briefs)])
        plain, short = (list(csv.reader(self.lines("report", "--format", "csv", *more, "markers.dat")))
                        for more in ([], ["--brief"]))
        self.assert_same(short, [row + [brief] for row, brief in zip(plain, ["brief"] + briefs)])

    def test_text_from_a_recording_stays_text(self) -> None:
        lines = self.lines("report", "--brief", "markers.dat")
        self.assertEqual(len(lines), 1 + 829)
        self.assertNotRegex("".join(lines), r"[\x00-\x1f\x7f-\x9f]")
        self.assertTrue(any(line.endswith(r" escape \x1b[31mred\x1b[0m bell\x07 cr\r backspace\x08 del\x7f") for line in lines))

    def test_filters_and_groups(self) -> None:
        def count(expression: str) -> int:
            return int(self.lines("report", "--count", "-F", expression, "cyclictest.dat")[0])

        sleeps = count('sched_switch: prev_state == "S" && next_pid == 0')
        self.assertGreater(sleeps, 0)
        self.assertEqual(count('BRIEF == "S → <idle>-0"'), sleeps)
        self.assertEqual(count('TEXT =~ "→"'), 0)
        groups = self.records("stats", "--by", "brief", "cyclictest.dat")
        self.assertEqual([group["count"] for group in groups if group["brief"] == "S → <idle>-0"], [sleeps])

    def test_options_that_clash_are_refused(self) -> None:
        self.assert_fails(2, "name brief among them", "report", "--brief", "--fields", "text", DATA / "markers.dat")
        self.assert_fails(2, "either --brief or -R", "report", "--brief", "-R", DATA / "markers.dat")
