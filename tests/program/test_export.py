"""What all exports share, the text formats, and :export in the browser."""
import collections
import gzip
import os
import re
import resource
import shutil
import signal
import struct
import subprocess
import time

from browsing import SAMPLE, BrowserTest
from exporting import ExportTest, events_in
from program import DATA, TRNAV, Word, lines_of, run

FORMATS = ("dat", "perfetto", "ctf", "ftrace", "folded")
WITH_STACKS = "armv7l-events.dat"
KERNEL_LINE = re.compile(r"(.{16,})-(\d+) +\[(\d{3})\] (\S{5}) +(\d+\.\d{6}): (.*)")


class Output(ExportTest):
    def test_bad_usage(self) -> None:
        out = self.scratch() / "out"
        for message, *words in [
            ("needs --format",),
            ("not dat, perf, perfetto, ctf, ftrace or folded", "--format", "csv"),
            ("not none, zlib, zstd or any", "--format", "dat", "--compression", "lz4"),
            ("not 6 or 7", "--format", "dat", "--file-version", "8"),
            ("needs file version 7", "--format", "dat", "--file-version", "6", "--compression", "zstd"),
            ("only to --format dat", "--format", "ctf", "--compression", "zstd"),
            ("only to --format ctf", "--format", "dat", "--tod"),
            ("not recorded or lttng", "--format", "ctf", "--names", "perf"),
            ("only ftrace and folded", "--format", "dat", "-o", "-"),
            ("-F:", "--format", "dat", "-F", "no_such_event"),
        ]:
            self.assert_fails(2, message, "export", "-o", out, SAMPLE, *words)
        self.assert_fails(2, "needs -o", "export", "--format", "dat", SAMPLE)
        self.assertEqual(list(out.parent.iterdir()), [])

    def test_nothing_is_replaced_unasked(self) -> None:
        for form in FORMATS:
            out = self.export(form, WITH_STACKS)
            before = out.stat().st_ino
            self.assert_fails(1, "exists already; --force", "export", "--format", form, "-o", out, WITH_STACKS)
            self.lines("export", "--format", form, "-o", out, "--force", WITH_STACKS, "--cpu", "0")
            self.assertNotEqual(out.stat().st_ino, before)
            self.assertEqual(list(out.parent.iterdir()), [out])
            if form == "ctf":
                self.assertEqual(sorted(path.name for path in out.iterdir()), ["cpu_0", "metadata"])

    def test_force_spares_the_input_and_other_folders(self) -> None:
        folder = self.scratch()
        recording = shutil.copy(DATA / "idle-gaps.dat", folder)
        os.link(recording, folder / "link")
        for out in (recording, folder / "link"):
            self.assert_fails(1, "is the recording itself", "export", "--format", "dat", "--force", "-o", out,
                              recording)
        self.assert_fails(1, "is not a file of a CTF trace", "export", "--format", "ctf", "--force", "-o", folder, SAMPLE)
        (folder / "metadata").write_text("/* CTF 1.8 */")
        self.assert_fails(1, "holds the recording itself", "export", "--format", "ctf", "--force", "-o", f"{folder}/",
                          recording)
        self.assertEqual(len(list(folder.iterdir())), 3)

    def test_force_replaces_only_a_ctf_trace(self) -> None:
        for member, spoil in (("metadata", lambda path: path.write_text("Name: my-package\n")),
                              ("metadata", lambda path: path.write_text("")),
                              ("metadata", lambda path: path.unlink()),
                              ("notes.txt", lambda path: path.write_text("What I found")),
                              ("cpu_0", lambda path: path.write_text("no stream")),
                              (".keep", lambda path: path.touch()),
                              ("link", lambda path: path.symlink_to("metadata")),
                              ("fifo", os.mkfifo),
                              ("more", os.mkdir)):
            out = self.export("ctf", "idle-gaps.dat")
            spoil(out / member)
            before = {path: path.lstat().st_ino for path in out.parent.rglob("*")}
            self.assert_fails(1, f'"{member}"', "export", "--format", "ctf", "--force", "-o", out, SAMPLE)
            self.assertEqual({path: path.lstat().st_ino for path in out.parent.rglob("*")}, before)

    def test_force_spares_a_folder_that_appears_meanwhile(self) -> None:
        out = self.scratch() / "out"
        with subprocess.Popen([TRNAV, "export", "--format", "ctf", "--force", "-o", out, "-"], stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdin.write((DATA / "perf-pipe-zstd.data").read_bytes())
            process.stdin.flush()
            while not any(out.parent.iterdir()) and process.poll() is None:
                time.sleep(0.005)
            out.mkdir()
            (out / "notes.txt").write_text("What I found")
            self.assertIn(b'"notes.txt"', process.communicate()[1])
        self.assertEqual((process.returncode, sorted(out.parent.rglob("*"))), (1, [out, out / "notes.txt"]))

    def test_a_format_that_can_hold_no_event_is_a_failure(self) -> None:
        out = self.scratch() / "out"
        for cause, form, *words in (("432 events left out: the format needs a CPU", "ftrace", "perf-no-time.data"),
                                    ("no formats of tracepoints", "dat", "perf-no-time.data"),
                                    ("side-band records left out", "dat", "perf-callchain.data", "--all", "-F", "perf"),
                                    ("133 events of a latency tracer", "dat", "latency-v7-zstd.dat", "--since", "+0"),
                                    ("nothing to fold", "folded", SAMPLE)):
            self.assert_fails(1, cause, "export", "--format", form, "-o", out, *words)
            self.assertEqual(list(out.parent.iterdir()), [])

    def test_an_empty_selection_is_an_empty_recording(self) -> None:
        for form in ("dat", "ctf", "ftrace"):
            out = self.export(form, SAMPLE, "-F", "PID == 99999")
            self.assertIn("the export holds no events", self.remarks)
            self.assertEqual(self.lines("report", "--count", out), ["0"])

    def test_it_is_no_more_readable_than_its_inputs(self) -> None:
        def modes(form: str, *words: Word, **options: object) -> set[int]:
            out = self.scratch() / "out"
            self.lines("export", "--format", form, "-o", out, *words, **{"umask": 0o022} | options)
            return {path.stat().st_mode & 0o777 for path in (out, *out.glob("*"))}

        content = (DATA / "perf-callchain.data").read_bytes()
        public, private, symbols = (self.recording(part) for part in (content, gzip.compress(content), b"10 T a\n"))
        public.chmod(0o644)
        for mode, folder_mode in ((0o644, 0o755), (0o640, 0o750), (0o600, 0o700)):
            private.chmod(mode)
            self.assertEqual(modes("dat", private), {mode})
            self.assertEqual(modes("ctf", public, private), {mode, folder_mode})
        self.assertEqual(modes("folded", public, umask=0o027), {0o640})
        self.assertEqual(modes("ftrace", "-", stdin=None, input=gzip.compress(content).decode(errors="surrogateescape"),
                               errors="surrogateescape"), {0o600})
        symbols.chmod(0o600)
        self.assertEqual(modes("folded", public, "--kallsyms", symbols), {0o600})
        self.assert_fails(1, "or its symbols", "export", "--format", "folded", "--force", "-o", symbols, public,
                          "--kallsyms", symbols)
        self.lines("export", "--format", "folded", "--force", "-o", private, public, umask=0o022)
        self.assertEqual(private.stat().st_mode & 0o777, 0o600)

    def test_a_full_disk_leaves_what_was_there(self) -> None:
        def limit_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        for form, *flags in [(form,) for form in FORMATS] + [("dat", "--cpu", "0")]:
            out = self.export(form, WITH_STACKS, *flags)
            before = out.stat()
            self.assert_fails(1, "File too large", "export", "--format", form, "--force", "-o", out, WITH_STACKS,
                              *flags, preexec_fn=limit_size)
            self.assertEqual((list(out.parent.iterdir()), out.stat().st_mtime_ns), ([out], before.st_mtime_ns))

    def test_an_interrupt_leaves_nothing(self) -> None:
        for form, number in (("ctf", signal.SIGINT), ("ftrace", signal.SIGTERM)):
            folder = self.scratch()
            # The pipe stays open, so the export cannot end by itself.
            with subprocess.Popen([TRNAV, "export", "--format", form, "-o", folder / "out", "-"], stdin=subprocess.PIPE,
                                  preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
                process.stdin.write((DATA / "perf-pipe-zstd.data").read_bytes())
                process.stdin.flush()
                while not any(folder.iterdir()) and process.poll() is None:
                    time.sleep(0.005)
                process.send_signal(number)
                self.assertEqual(process.wait(60), -number)
            self.assertEqual(list(folder.iterdir()), [])

    def test_damage_that_leaves_no_mark_is_passed_on(self) -> None:
        content = (DATA / "instances-v7-zlib.dat").read_bytes()
        damaged, fault = self.recording(content[:len(content) * 4 // 5]), "CPU numbers are inferred"
        copy = self.export("dat", damaged, status=3)
        for path in (copy, self.export("dat", copy, "--cpu", "0", "--file-version", "6")):
            said = run("report", "--count", path).stderr
            self.assertRegex(said, f"exported from a damaged recording: .*{fault}")
            self.assertEqual(said.count(fault), 1)
        self.assertIn(fault, "".join(self.lines("check", copy, status=3)))
        for path, status in ((damaged, 3), (copy, 0)):
            self.assertRegex(self.export("ftrace", path, status=status).read_text(), f"\n# exported from .*{fault}")
            folder = self.export("ctf", path, status=status)
            self.assertRegex((folder / "metadata").read_text(), f"input_damage_2 = .*{fault}")
            self.assertEqual(len(self.peer_lines("babeltrace2", folder)), 2784)

    def test_damage_to_a_cpu_without_events_has_the_time_of_the_first_row(self) -> None:
        damaged = self.recording((DATA / SAMPLE).read_bytes()[:960_000])
        first = next(row["ts"] for row in self.records("report", damaged, status=3) if "event" in row)
        for form in ("ctf", "perfetto"):
            rows = self.records("report", self.export(form, damaged, status=3))
            self.assertEqual([("lost" in row, row["ts"]) for row in rows if row["cpu"] > 1], [(True, first)] * 2, form)

    def test_damage_to_a_latency_trace_is_passed_on(self) -> None:
        content = (DATA / "latency-v7-zstd.dat").read_bytes()
        frame = content.index(b"\x28\xb5\x2f\xfd", int(re.search(
            r"(?m)^    BUFFER_TEXT +at (0x\w+),", run("dump", "latency-v7-zstd.dat").stdout)[1], 16))
        copy = self.export("dat", self.recording(content[:frame] + bytes(4) + content[frame + 4:]), status=3)
        self.assertIn("damaged in 1 place", self.lines("check", copy, status=3)[0])

    def test_threads_do_not_change_it(self) -> None:
        for form, *flags in (("dat",), ("dat", "-F", "sched"), ("ftrace",), ("folded",)):
            one, many = (self.export(form, WITH_STACKS, *flags, "--threads", count) for count in ("1", "5"))
            self.assertTrue(one.read_bytes() == many.read_bytes(), form)


class Ftrace(ExportTest):
    def text(self, *words: Word) -> list[str]:
        return self.lines("export", "--format", "ftrace", "-o", "-", *words)

    def test_lines_have_the_layout_of_the_kernel(self) -> None:
        lines, events = self.text(SAMPLE), self.records("report", SAMPLE)
        kernel = lines_of((DATA / "printk.kernel.txt").read_text())
        self.assertEqual(lines[2], "# entries-in-buffer/entries-written: 8453/8453   #P:4")
        self.assertEqual(lines[:2] + lines[3:12], kernel[:2] + kernel[3:12])
        self.assert_same(
            [(name.strip(), int(pid), int(cpu), int(time.replace(".", "")), text)
             for name, pid, cpu, _, time, text in (KERNEL_LINE.fullmatch(line).groups() for line in lines[12:])],
            [(event["comm"], event["pid"], event["cpu"], (event["ts"] + 500) // 1000,
              f"{event['event'].split(':')[1]}: {event['text']}") for event in events])
        self.assertEqual(lines[12].index("["), kernel[12].index("["))

    def test_events_that_the_kernel_prints_its_own_way(self) -> None:
        text = "\n".join(self.text(WITH_STACKS, "markers.dat", "s390x-lost.dat"))
        for pattern in (r"\d: tracing_mark_write: ", r"\d: <stack trace>\n => \w+\n", r"\nCPU:0 \[LOST 9375 EVENTS\]\n",
                        r"\d: sys_openat\(dfd: ffffff9c, filename: [0-9a-f]+, ", r"\d: sys_openat -> 0x3\n"):
            self.assertTrue(re.search(pattern, text), pattern)
        self.assertFalse(re.search(r"[\x00-\x08\x0b-\x1f]", text))

    def test_the_header_counts_the_selection(self) -> None:
        lines = self.text(SAMPLE, "-F", "irq")
        count = sum(not line.startswith("#") for line in lines)
        self.assertIn(f" {count}/{count} ", lines[2])
        self.assertIn(" 29579/31605 ", self.text("lost-midstream.dat", "--cpu", "0-3")[2])

    def test_a_latency_trace_is_its_own_text(self) -> None:
        self.assert_same(self.text("latency-v7-zstd.dat"), self.lines("report", "latency-v7-zstd.dat")[1:-1])


class Folded(ExportTest):
    def totals(self, *words: Word) -> dict[str, int]:
        lines = [line.rsplit(" ", 1) for line in lines_of(self.export("folded", *words).read_text())]
        self.assertEqual(len(lines), len(dict(lines)))
        return {stack: int(weight) for stack, weight in lines}

    def test_call_chains(self) -> None:
        words = ("perf-callchain.data", "--kallsyms", "perf.kallsyms")
        for flags in ((), ("-F", "sched_switch")):
            self.assertEqual(self.totals(*words, *flags), collections.Counter(
                ";".join([event["event"]] * (not flags) + [event["comm"]] + event["stack"][::-1])
                for event in events_in(self.records("report", *words, *flags))))

    def test_stack_events(self) -> None:
        stacks = self.records("report", WITH_STACKS, "-F", "kernel_stack", "--fields", "comm,stack")
        self.assertEqual(self.totals(WITH_STACKS), collections.Counter(
            ";".join([stack["comm"]] + stack["stack"][::-1]) for stack in stacks))
        self.assertIn(f" {12019 - 2 * len(stacks):,} events left out: no stack", self.remarks)

    def test_the_user_and_kernel_stacks_of_an_event_are_joined(self) -> None:
        content = bytearray(self.export("dat", "idle-gaps.dat", "--file-version", "6").read_bytes())

        def event(name: str, *frames: int) -> bytes:
            number = int(re.search(rb"name: %s\nID: (\d+)" % name.encode(), content)[1])
            return struct.pack("<IHxxii4x8Q", 1 << 5 | 20, number, 1, len(frames), *frames, *[0] * (8 - len(frames)))

        owner, kernel, user = event("function"), event("kernel_stack", 2, 1), event("user_stack", 4, 3)
        events = owner + kernel + user + owner + kernel + owner + user
        page = struct.unpack_from("<Q", content, content.index(b"flyrecord\0") + 10)[0]
        content[page + 8:page + 16 + len(events)] = struct.pack("<Q", len(events)) + events
        totals = self.totals(self.recording(content), "-F", "PID == 1")
        self.assertEqual({stack.split(";", 1)[1]: weight for stack, weight in totals.items()},
                         {"0x3;0x4;0x1;0x2": 1, "0x1;0x2": 1, "0x3;0x4": 1})

    def test_a_function_graph_gives_each_call_its_own_time(self) -> None:
        name = "s390x-function-graph.dat"
        self.assert_same(sorted(self.totals(name).items()), sorted(
            (";".join(branch["path"]), branch["self"]) for branch in self.records("calls", name, "--tasks") if branch["count"]))

    def test_no_stacks_is_an_error(self) -> None:
        done = run("export", "--format", "folded", "-o", "-", SAMPLE)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("nothing to fold", done.stderr)


class InTheBrowser(BrowserTest):
    def test_the_marked_range_under_the_filter(self) -> None:
        out, terminal = self.scratch() / "cut.dat", self.open(SAMPLE, "-F", "irq", width=120)
        terminal.enter(f"jma :export dat --file-version 6 {out}")
        terminal.see("exported 19 events")
        self.assert_same(self.records("report", out), self.events("-F", "irq")[1:20])
        for command, complaint in [(f"export dat {out}", "exists already"), ("export svg x", "not dat, perf, perfetto, ctf"),
                                   ("export ctf", "the name of a file"),
                                   ("export dat --level 3 x", "expected --compression"),
                                   ("export ctf --compression zlib x", "only to --format dat")]:
            terminal.enter(f":{command}")
            terminal.see(complaint)
            terminal.press("Escape")
        terminal.type(f":export! ftrace {out}\rQ")
        self.assertEqual(terminal.exit_status(), 0)
        self.assertEqual(sum(not line.startswith("#") for line in out.read_text().splitlines()), 19)

    def test_damage_is_told_and_a_private_recording_stays_so(self) -> None:
        damaged, out = self.cut_recording(), self.scratch() / "out"
        damaged.chmod(0o600)
        terminal = self.open(damaged, width=120)
        terminal.enter(f":export ftrace {out}")
        terminal.see("exported from a damaged recording: ")
        terminal.type(f"q:write {out}.txt\rQ")
        terminal.exit_status()
        self.assertEqual([path.stat().st_mode & 0o777 for path in out.parent.iterdir()], [0o600, 0o600])

    def test_with_no_mark_it_is_all_and_what_is_left_out_is_shown(self) -> None:
        out, terminal = self.scratch() / "all.dat", self.open("perf-callchain.data")
        terminal.enter(f":export dat {out}")
        terminal.see("517 call chains left out")
        self.assertEqual(self.lines("report", "--count", out), ["517"])
        self.quit(terminal)
