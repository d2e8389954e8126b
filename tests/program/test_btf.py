"""Function arguments, results and enums, which a recording's BTF describes."""
import random
from pathlib import Path

from browsing import BrowserTest
from exporting import ExportTest
from made_up_btf import ENTRY, EXIT, FUNCTION, RETADDR_ENTRY, STATE, Kernel
from program import Word, lines_of, run

FUNCTIONS, GRAPH, ENUMS = (f"new-kernels/{name}.dat" for name in ("func-args", "graph-args", "enums-7.2"))
GARBAGE = 0xdead << 32


class BtfTest(ExportTest):
    def texts(self, *words: Word) -> list[str]:
        return [line.strip() for line in self.lines("report", *words, "--fields", "text")]

    def values(self, path: Word, name: str, *words: Word) -> list[object]:
        return [record[name] for record in self.records("report", path, "--fields", name, *words)]


class RealRecordings(BtfTest):
    def test_the_function_tracer(self) -> None:
        records = self.records("report", FUNCTIONS, "--fields", "text,brief,fd,count")
        self.assertEqual(len(records), 77)
        self.assertEqual(records[0]["text"].strip(),
                         "do_sys_openat2(dfd=-100, filename=0x7fd1b8708387, how=0xffffd32fc05afe20) <-- __x64_sys_openat")
        self.assertIn({"text": " ksys_write(fd=0x1, buf=0x55ce1f360000, count=0x4d2) <-- do_syscall_64",
                       "brief": "ksys_write(fd=0x1, count=0x4d2, buf=0x55ce1f360000) <-- do_syscall_64",
                       "fd": 1, "count": 1234}, records)

    def test_a_function_graph(self) -> None:
        texts = self.texts(GRAPH)
        self.assertIn("--> alloc_fd (2) (start=0x0, end=0x400, flags=0x88000)", texts)
        self.assertIn("--> irq_enter_rcu (1)", texts)

    def test_the_plugins_layout_has_them_as_trace_cmd_3_4_does(self) -> None:
        self.assertIn("ksys_write(fd=0x1, buf=0x55ce1f360000, count=0x4d2) <-- do_syscall_64",
                      self.lines("report", "--plugins", "-O", "parent", "-F", "ksys_write: count == 1234", FUNCTIONS)[1])
        graph_text = "\n".join(self.lines("report", "--plugins", GRAPH))
        self.assertIn(" 6.302 us   |      alloc_fd(start=0x0, end=0x400, flags=0x88000);\n", graph_text)
        self.assertIn("|    __sysvec_apic_timer_interrupt(regs=0xffffd32fc04d3bd8) {\n", graph_text)

    def test_filters(self) -> None:
        large = self.values(FUNCTIONS, "count", "-F", "vfs_read: count > 4096")
        self.assertEqual((len(large), large[:3]), (4, [0x2000, 0x40000, 0x40000]))
        self.assertEqual(self.values(FUNCTIONS, "count", "-F", 'ip == "vfs_read" && arg.count > 4096'), large)
        self.assertEqual(self.values(FUNCTIONS, "dfd", "-F", "dfd < 0 && dfd == 4294967196"), [-100] * 33)

    def test_what_would_match_nothing_is_refused(self) -> None:
        for text, message in {"vfs_read: fd == 1": 'no recorded argument "fd"; it has file, buf, count, pos',
                              'do_sys_openat2: filename ~ "/etc/*"': "filename is only an address",
                              "cuont > 1": 'no field "cuont"'}.items():
            self.assert_fails(2, message, "report", FUNCTIONS, "-F", text)

    def test_statistics(self) -> None:
        groups = self.records("stats", FUNCTIONS, "--by", "fd", "--of", "count")
        self.assertEqual([(group["fd"], group["sum"]) for group in groups], [(1, 6390), (2, 46), (3, 1)])

    def test_a_span_may_have_an_argument_as_its_key(self) -> None:
        spans = self.records("spans", GRAPH, "--begin", "_raw_spin_lock: lock", "--end", "_raw_spin_unlock: lock",
                             "--key", "lock")
        self.assertEqual(len(spans), 1)

    def test_a_text_export_is_the_kernels_and_reads_back(self) -> None:
        exported = self.export("ftrace", FUNCTIONS)
        self.assertIn("5.958028: ksys_write(fd=0x1, buf=0x55ce1f360000, count=0x4d2) <-do_syscall_64\n", exported.read_text())
        self.assertEqual(self.values(exported, "ip", "--since", "5.958028")[0], "ksys_write")

    def test_a_cut_has_only_the_btf_that_it_needs(self) -> None:
        cut = self.export("dat", FUNCTIONS, "-F", "ksys_write: fd == 3", "--compression", "none")
        self.assertRegex("".join(self.texts(cut)), r"^ksys_write\(fd=0x3, buf=0x\w+, count=0x1\) <-- \w+$")
        self.assertNotIn(b"\0filename\0", cut.read_bytes())

    def test_enums_that_a_format_leaves_as_names(self) -> None:
        self.assertEqual([text.split()[-2] for text in self.texts(ENUMS)], ["mode=ABS", "mode=ABS|PINNED|HARD", "mode=ABS"])
        self.assertEqual(self.values(ENUMS, "mode", "-F", 'mode == "ABS|PINNED|HARD"'), [10])


def every_kind_of_call(kernel: Kernel) -> Kernel:
    kernel.call("open_at", GARBAGE | 0xffffff9c, 0x1000, GARBAGE | 0x7701a4)
    kernel.call("set_mode", 0xffffffff, 3, 4)
    kernel.call("set_mode", 5, 0, 0)
    kernel.call("by_value", 1, 2)
    kernel.call("many", 1, 2, 3, 4, 5, 6)
    for name in ("release", "log", "twice", "unlisted", "make_big", "seek", "open_at\t[module]", "odd"):
        kernel.call(name)
    kernel.record(FUNCTION, kernel.address("open_at"), kernel.address("_text"))
    return kernel


def graph(kernel: Kernel) -> Kernel:
    kernel.record(ENTRY, kernel.address("open_at"), 0, 3, 0x1000, 0, 0, 0, 0)
    kernel.record(RETADDR_ENTRY, kernel.address("set_mode"), 1, kernel.address("open_at"), 2, 1, 9, 0, 0, 0)
    for name, depth, result in (("set_mode", 1, 0x2000), ("open_at", 0, GARBAGE | 0xfffffffe), ("release", 0, -5),
                                ("by_value", 0, -5), ("unlisted", 0, 0xab)):
        kernel.record(EXIT, kernel.address(name), depth, result, 0, 1000)
    return kernel


class MadeUp(BtfTest):
    CALLS = ["open_at(dfd=-100, name=0x1000, mode=0x1a4)", "set_mode(mode=-1 [MODE_OFF], cpu=3, depth=4)",
             "set_mode(mode=5, cpu=0, depth=0)", "by_value(uid=?, after=2, time=?, ...)",
             "many(a=1, b=2, c=3, d=4, e=5, f=6, ...)", "release()", "log(format=0x99, ...)", "twice", "unlisted",
             "make_big(...)", "seek(fd=153, offset=153, whence=153)", "open_at", "odd", "open_at"]

    def made(self, kernel: Kernel, **options: object) -> Path:
        return self.recording(kernel.trace_dat(**options))

    def calls(self, path: Path) -> list[str]:
        return [text.removesuffix(" <-- _text") for text in self.texts(path)]

    def test_nothing_is_invented(self) -> None:
        # These machines may return even a small struct through an address, and the last splits 64 bits.
        shifted = {3: "by_value(...)"}
        for kernel, differences in ((Kernel(), {}), (Kernel(">"), shifted),
                                    (Kernel("<", 4), shifted | {10: "seek(fd=153, offset=?, ...)"})):
            expected = [differences.get(number, call) for number, call in enumerate(self.CALLS)]
            path = self.made(every_kind_of_call(kernel))
            self.assertEqual(self.calls(path), expected)
            self.assertEqual(self.calls(self.export("dat", path, "--since", "+0")), expected)

    def test_one_name_has_each_functions_own_type(self) -> None:
        path = self.made(every_kind_of_call(Kernel()))
        self.assertEqual(self.values(path, "mode", "-F", "mode != 0"), [0o644, -1, 5])
        self.assertEqual(self.values(path, "mode", "-F", "mode == MODE_OFF"), [-1])
        self.assertEqual(self.values(path, "mode", "-F", 'mode == "MODE_OFF"'), [-1])
        self.assertEqual([group["mode"] for group in self.records("stats", path, "--by", "mode", "-F", "mode < 6")],
                         [5, "MODE_OFF"])
        self.assertEqual(self.lines("report", path, "-F", "g == 153 || uid == 1 || lost == 153", "--fields", "ip"), [])

    def test_an_enum_counts_for_arguments_though_an_event_shows_its_name(self) -> None:
        kernel = Kernel()
        kernel.call("many", 2)
        kernel.record(STATE, 2, 0, 0)
        path = self.recording(kernel.trace_dat().replace(b'{ MODE_FAST, "fast" })', b'{ 2, "MODE_FAST"    })'))
        self.assertEqual(self.values(path, "a", "-F", "a == MODE_FAST"), [2, 2])

    def test_a_filter_on_arguments_that_were_not_recorded_is_warned_of(self) -> None:
        kernel = Kernel()
        kernel.record(FUNCTION, kernel.address("open_at"), kernel.address("_text"))
        self.assertIn("record with -O func-args", run("report", "-F", "open_at: dfd < 0", self.made(kernel)).stderr)
        self.assertEqual(run("report", "-F", "open_at: dfd < 0", self.made(graph(kernel))).stderr, "")

    def test_a_name_that_is_taken_needs_the_prefix(self) -> None:
        path = self.made(graph(every_kind_of_call(Kernel())))
        self.assertEqual(self.values(path, "arg.cpu", "-F", "set_mode: cpu == 0 && arg.cpu > 0"), [3, 1])
        self.assertEqual(self.values(path, "arg.depth", "-F", "fgraph_retaddr_entry: depth == 1"), [9])

    def test_results(self) -> None:
        path = self.made(graph(Kernel()))
        self.assertEqual(self.texts(path), [
            "--> open_at (0) (dfd=3, name=0x1000, mode=0x0)", "--> set_mode (1) <- open_at (mode=2 [MODE_FAST], cpu=1, depth=9)",
            "<-- set_mode (1) retval: 0x2000", "<-- open_at (0) retval: -2", "<-- release (0)", "<-- by_value (0) retval: ?",
            "<-- unlisted (0) retval: ab"])
        self.assertEqual(self.values(path, "retval", "-F", "funcgraph_exit"), [0x2000, -2, None, None, 0xab])
        self.assertEqual(self.values(path, "retval", "-F", "retval < 0 && retval == -ENOENT"), [-2])
        self.assert_fails(2, "release returns nothing", "report", path, "-F", "release: retval == 0")

    def test_a_buffer_from_the_last_boot(self) -> None:
        kernel = Kernel()
        earlier = kernel.base - 0x100
        kernel.record(FUNCTION, kernel.address("set_mode") - 0x100, earlier, 2, 3, 4, 0, 0, 0)
        self.assertEqual(self.records("report", self.made(kernel, earlier_base=earlier), "--fields", "text,dfd,mode"),
                         [{"text": " set_mode(mode=2 [MODE_FAST], cpu=3, depth=4) <-- _text", "dfd": None, "mode": 2}])

    def test_a_doubtful_enum_stays_a_number(self) -> None:
        kernel = Kernel()
        kernel.record(STATE, 2, 1, 2)
        path = self.made(kernel)
        self.assertEqual(self.texts(path) + self.texts(self.export("dat", path, "--since", "+0")), ["fast 0x1 0x2"] * 2)

    def test_damaged_btf_is_one_note_and_only_when_it_is_needed(self) -> None:
        kernel = every_kind_of_call(Kernel())
        path = self.made(kernel, btf=kernel.btf()[:-40])
        done = run("report", path, "--fields", "text")
        self.assertEqual((done.returncode, lines_of(done.stdout)[0]), (0, " open_at <-- _text"))
        self.assertRegex(done.stderr, r"^trnav: .*the BTF cannot be read.*\n$")
        self.assertEqual(run("report", path, "-F", "state: a == 1 || ip == 1", "--fields", "cpu").stderr.count("BTF"), 0)

    def test_a_cut_survives_names_that_lie_outside_the_strings(self) -> None:
        kernel = every_kind_of_call(Kernel())
        stray = kernel.pack("I", 0xffffff)
        constant = kernel.pack("Ii", kernel.strings.index(b"MODE_OFF"), -1)
        kernel.types[0] = stray + kernel.types[0][4:]
        path = self.made(kernel, btf=kernel.btf().replace(constant, stray + constant[4:]))
        self.assertEqual(self.calls(path)[:2], [self.CALLS[0], "set_mode(mode=-1, cpu=3, depth=4)"])
        self.assertEqual(self.calls(self.export("dat", path, "--since", "+0")), self.calls(path))

    def test_changed_bytes_do_no_harm(self) -> None:
        """Several files are opened at once, to start the program less often."""
        kernel, chance = graph(every_kind_of_call(Kernel())), random.Random(1)
        paths = []
        for _ in range(60):
            btf = bytearray(kernel.btf())
            for _ in range(3):
                btf[chance.randrange(24, len(btf))] = chance.choice([0, 1, 8, 27, 255])
            paths.append(self.made(kernel, btf=bytes(btf)))
        texts = self.texts(*paths)
        self.assertEqual(len(texts), len(paths) * len(kernel.events))
        self.assertTrue(all(text.isprintable() for text in texts))


class InTheBrowser(BrowserTest):
    def test_from_completion_to_the_details(self) -> None:
        terminal = self.open(FUNCTIONS)
        terminal.see("do_sys_openat2(dfd=-100, ")
        terminal.press("f")
        terminal.type("vfs_r")
        terminal.press("Tab")
        terminal.see("vfs_read")
        terminal.type(": cou")
        terminal.press("Tab")
        terminal.see("vfs_read: count")
        terminal.enter(" == 8192")
        terminal.see(" of 77 events", "vfs_read(count=0x2000, ")
        terminal.press("Enter")
        terminal.see("Arguments", "8192  (0x2000)")
        self.quit(terminal)

    def test_a_graph_has_arguments_and_results(self) -> None:
        terminal = self.open(self.recording(graph(Kernel()).trace_dat()), width=120)
        terminal.see("open_at(dfd=3, mode=0x0, name=0x1000) {", "cpu=1, depth=9); /* ret=0x2000 */", "} /* open_at ret=-2 */",
                     "} /* release */")
