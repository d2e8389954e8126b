"""The names and stacks of programs in user space."""
import os
import random
import re
import shutil
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from browsing import BrowserTest
from made_up_perf import DEFERRED, KERNEL, PROCESS, USER, Profile
from program import DATA, ProgramTest, Word, run

BASE = 0x10000000
WHOLE = ("work::spin<long>", "work::with_array", "run", "_start")
SAMPLES = tempfile.TemporaryDirectory()
STORED = Path(SAMPLES.name)
SYMFS = ("--symfs", str(STORED / "symfs"))


def setUpModule() -> None:
    subprocess.run(["tar", "--zstd", "--no-same-owner", "-xf", DATA / "programs.tar.zst", "-C", STORED], check=True)
    os.environ["HOME"] = str(STORED / "home")
    unittest.addModuleCleanup(SAMPLES.cleanup)


def tool(*words: Word, text: str = "") -> str:
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def addresses(path: Path) -> dict[str, int]:
    return {line.split()[2]: int(line.split()[0], 16) for line in tool("nm", "--defined-only", path).splitlines()}


class ProgramsTest(ProgramTest):
    def stacks(self, *words: Word) -> list[tuple[str, ...]]:
        return [tuple(record["stack"]) for record in self.records("report", *words) if "stack" in record]

    def user_stacks(self, *words: Word) -> set[tuple[str, ...]]:
        return {tuple(frame for frame in stack if not frame.startswith("[kernel]")) for stack in self.stacks(*words)}

    def names(self, profile: Profile, *words: Word) -> list[str]:
        return [stack[0] for stack in self.stacks(self.recording(profile.bytes, "made.data"), *words)]

    def symfs_with(self, name: str, content: bytes) -> tuple[Word, Word]:
        path = self.scratch() / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return "--symfs", path.parents[name.count("/") - 1]


class Names(ProgramsTest):
    def library(self, source: str, *flags: str) -> Path:
        path = self.scratch() / "lib.so"
        tool("cc", "-O1", "-shared", "-fPIC", "-xc", "-", "-o", path, *flags, text=source)
        return path

    def names_at(self, library: Path, *offsets: int) -> list[str]:
        profile = Profile().map(str(library), BASE)
        for offset in offsets:
            profile.sample(BASE + offset)
        return self.names(profile, "--symfs", "/")

    def test_cpp_and_both_kinds_of_rust(self) -> None:
        # Each further template holds the one before it twice, so this name would be terabytes long.
        bomb = "_Z1fI1AIiiE" + "".join(f"S0_IS{n}_S{n}_E" for n in "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + "Evv"
        names = {"_ZNK4shop5Index4hashERKi": "shop::Index::hash", "_ZN4shop5orderIdEEvv.cold": "shop::order<double>",
                 "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE": "core::ptr::drop_in_place<u8>",
                 "_RNvNtCs1234_7mycrate3foo3bar": "mycrate::foo::bar", "_RNvCs1234_03foo": "::foo", "_Zebra": "_Zebra", bomb: bomb}
        library = self.library("".join(f'int f{n}(void) asm("{name}"); int f{n}(void) {{ return {n}; }}\n'
                                       for n, name in enumerate(names)))
        self.assertEqual(self.names_at(library, *map(addresses(library).get, names)), list(names.values()))

    def test_entries_of_the_plt(self) -> None:
        source = "int one(void), two(void); void *taken(void) { return two; } int f(void) { return one() + two() + 1; }"
        for flags in ([], ["-Wl,-z,now"], ["-fcf-protection", "-Wl,-z,ibtplt"] * (os.uname().machine == "x86_64")):
            library = self.library(source, *flags)
            entries = re.findall(r"(?m)^(\w+) <(\w+@plt)>:", tool("objdump", "-d", library))
            self.assertIn("one@plt", dict(entries).values())
            self.assertEqual(self.names_at(library, *(int(address, 16) + 1 for address, _ in entries)),
                             [name for _, name in entries])

    @unittest.skipUnless(os.uname().machine == "x86_64", "the made-up registers are those of x86-64")
    def test_a_plt_without_rules_is_unwound_and_a_zero_ends_no_stack(self) -> None:
        library = self.library("int one(void); void *f(void) { return one; } int g(void) { return one(); }",
                               "-Wl,--no-ld-generated-unwind-info")
        entry = BASE + int(re.findall(r"(?m)^(\w+) <one@plt>:", tool("objdump", "-d", library))[0], 16)
        profile = Profile(copies_stacks=True).map(str(library), BASE).copy(entry, [BASE + addresses(library)["f"] + 1, 0])
        self.assertEqual(self.stacks(self.recording(profile.bytes), "--symfs", "/"), [("one@plt", "f", "[truncated]")])

    HIDDEN = "__attribute__((noinline)) static int hidden(int a) { return a * 7; } int shown(int a) { return hidden(a) + 1; }"

    def test_a_linked_debug_file_must_be_the_right_one(self) -> None:
        for build_id in ("sha1", "none"):
            library = self.library(self.HIDDEN, f"-Wl,--build-id={build_id}")
            hidden, debug = addresses(library)["hidden"], library.with_name("lib.debug")
            tool("objcopy", "--only-keep-debug", library, debug)
            tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", library)
            self.assertEqual(self.names_at(library, hidden), ["hidden"])
            shutil.copy(self.library(self.HIDDEN.replace("7", "9"), f"-Wl,--build-id={build_id}"), debug)
            self.assertEqual(self.names_at(library, hidden), [f"lib.so+{hidden:#x}"])

    def test_mini_debug_info_adds_to_the_dynamic_symbols(self) -> None:
        library = self.library(self.HIDDEN)
        places, mini = addresses(library), library.with_name("mini")
        tool("objcopy", "--only-keep-debug", library, mini)
        tool("objcopy", "-S", "--keep-symbol=hidden", mini)
        tool("xz", mini)
        tool("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={mini}.xz", library)
        self.assertEqual(self.names_at(library, places["hidden"], places["shown"]), ["hidden", "shown"])

    def test_a_missing_name_has_its_reason(self) -> None:
        path, program = STORED / "x86_64.data", "/usr/bin/tiny-x86_64"
        stripped = self.scratch() / "stripped"
        tool("objcopy", "-I", "elf64-little", "-S", STORED / "symfs" / program[1:], stripped)
        for reason, content in (("rebuilt", (STORED / "symfs/usr/bin/first").read_bytes()), ("damaged", b"\x7fELF"),
                                ("stripped", stripped.read_bytes())):
            self.assertIn(f"names are missing for {program}: {reason}", run("calls", path, *self.symfs_with(program, content)).stderr)
        self.assertIn(f"{program}: not found; --symfs DIR", run("calls", path).stderr)
        self.assertNotIn("missing", run("calls", path, *SYMFS).stderr)

    def test_the_vdso_of_a_recording_with_no_build_ids(self) -> None:
        def has_names(start: int, written: float = time.time(), **options: str) -> bool:
            profile = Profile(**options).map("[vdso]", start)
            for offset in range(0, 0x2000, 4):
                profile.sample(start + offset)
            path = self.recording(profile.bytes, "vdso.data")
            os.utime(path, (written, written))
            return any("clock_gettime" in stack[0] for stack in self.stacks(path))

        self.assertEqual([has_names(1 << 40), has_names(1 << 40, host="elsewhere"), has_names(1 << 40, written=1), has_names(BASE)],
                         [True, False, False, False])

    def test_filters_and_keys(self) -> None:
        path = STORED / "i686.data"
        spinning = sum(stack[0] == WHOLE[0] for stack in self.stacks(path, *SYMFS))
        for test in (f'ip == "{WHOLE[0]}"', 'ip.function ~ "*<long>" && object == "tiny-i686"'):
            self.assertEqual(self.lines("report", "--count", path, *SYMFS, "-F", test), [str(spinning)])
        self.assertIn(["tiny-i686", WHOLE[0], str(spinning)],
                      [line.split()[:3] for line in self.lines("stats", path, *SYMFS, "--by", "object,ip.function")])


class CompiledCode(ProgramsTest):
    MAP = Path(f"/tmp/perf-{PROCESS}.map")
    LINES = b"1000 20 JS:*fib a.js:1\n0x1020 0x10 old\nnonsense\n1020 10 new\x1b[2J\n1030 10 same\n1030 10 same\n1040 10 unfini"

    def profile(self, **options: str) -> Profile:
        return Profile(**options).map("//anon", 0x1000).sample(0x101f).sample(0x1020).sample(0x1030).sample(0x1040)

    def test_the_map_names_it(self) -> None:
        self.assertEqual(self.names(self.profile(), *self.symfs_with(str(self.MAP), self.LINES)),
                         ["JS:*fib a.js:1", "new\\x1b[2J (reused address)", "same", "0x1040"])

    def test_an_address_goes_to_the_last_function_that_covers_it(self) -> None:
        chance, profile = random.Random(1), Profile().map("//anon", 0x1000)
        listed = [(0x1000 + chance.randrange(200), chance.randrange(1, 30), chance.choice("abc")) for _ in range(25)]
        wanted = []
        for address in range(0x1000, 0x1100):
            profile.sample(address)
            names = [name for start, size, name in listed if start <= address < start + size]
            wanted.append(names[-1] + " (reused address)" * (len(set(names)) > 1) if names else hex(address))
        lines = "".join(f"{start:x} {size:x} {name}\n" for start, size, name in listed)
        self.assertEqual(self.names(profile, *self.symfs_with(str(self.MAP), lines.encode())), wanted)

    def test_the_map_must_be_of_that_run(self) -> None:
        self.assertIn("not found; have the JIT", run("report", self.recording(self.profile().bytes)).stderr)
        self.MAP.write_bytes(self.LINES)
        self.addCleanup(self.MAP.unlink)
        self.assertEqual(self.names(self.profile())[0], "JS:*fib a.js:1")
        self.assertEqual(self.names(self.profile(host="elsewhere"))[0], "0x101f")
        earlier = self.recording(self.profile().bytes)
        os.utime(earlier, (time.time() - 3600,) * 2)
        self.assertEqual(self.stacks(earlier)[0], ("0x101f",))
        self.assertIn("from another run", run("report", earlier).stderr)


class Stacks(ProgramsTest):
    def test_x86(self) -> None:
        for name in ("x86_64.data", "i686.data"):
            self.assertEqual(self.user_stacks(STORED / name, *SYMFS), {WHOLE, ("work::spin<int>", "work::too_deep", "[truncated]")})

    def test_arm64_with_signed_returns_and_a_signal(self) -> None:
        self.assertEqual(self.user_stacks(STORED / "aarch64.data", *SYMFS), {
            WHOLE, ("work::spin<int>", "work::too_deep", "run", "[truncated]"),
            ("work::spin<unsigned int>", "on_signal", "__kernel_rt_sigreturn", "send_signal", "run", "_start")})

    def test_without_the_program_a_stack_says_that_it_is_cut_short(self) -> None:
        for stack in self.user_stacks(STORED / "x86_64.data"):
            self.assertRegex(" ".join(stack), r"^tiny-x86_64\+0x\w+ \[truncated\]$")
        self.assertRegex(self.lines("calls", STORED / "x86_64.data")[2], r"100.00%.* \[truncated\]$")

    def in_tiny(self, profile: Profile, *symbols: str) -> list[int]:
        profile.map("/usr/bin/tiny-x86_64", 0x400000)
        return [addresses(STORED / "symfs/usr/bin/tiny-x86_64")[symbol] + 1 for symbol in symbols]

    def test_a_rare_name_is_not_gone_from_an_export_that_knows_no_programs(self) -> None:
        profile, export = Profile().map("/no/such/library.so", 0x1000), self.scratch() / "ctf"
        for address in [0x1010] * 200 + self.in_tiny(profile, "run"):
            profile.sample(address)
        path = self.recording(profile.bytes)
        run("export", "--format", "ctf", "-o", export, path)
        self.assertIn(("run",), self.stacks(path, *SYMFS))
        self.assertEqual(self.records("diff", path, export, *SYMFS), [])

    def test_the_processors_record_of_calls(self) -> None:
        profile = Profile(has_calls=True)
        deep, outer, start = self.in_tiny(profile, "_ZN4work8too_deepEv", "run", "_start")
        profile.sample(deep, [USER, deep, 0x1234], calls=[outer, start]).sample(deep, calls=[outer])
        self.assertEqual(self.stacks(self.recording(profile.bytes), *SYMFS),
                         [("work::too_deep", "run", "_start"), ("work::too_deep", "run", "[truncated]")])

    def test_a_deferred_chain_joins_each_sample_with_its_cookie(self) -> None:
        profile, kernel = Profile(defers=True), 0xffffffff81000000
        outer, start = self.in_tiny(profile, "run", "_start")
        for cookie in (7, 7, 8):
            profile.sample(kernel, [KERNEL, kernel, DEFERRED, cookie])
        profile.defer(7, [outer, start])
        self.assertEqual([stack[1:] for stack in self.stacks(self.recording(profile.bytes), *SYMFS)],
                         [("run", "_start"), ("run", "_start"), ("[truncated]",)])

    def test_a_damaged_program_costs_only_its_own_names(self) -> None:
        sound, chance = (STORED / "symfs/usr/bin/tiny-x86_64").read_bytes(), random.Random(1)
        count = len(self.stacks(STORED / "x86_64.data"))
        for _ in range(30 * int(os.environ.get("TEST_EFFORT", 1))):
            content = bytearray(sound)
            for _ in range(chance.choice((1, 4, 40))):
                struct.pack_into("B", content, chance.randrange(len(content)), chance.choice((0, 1, 0x7f, 0x80, 0xff)))
            self.assertEqual(len(self.stacks(STORED / "x86_64.data", *self.symfs_with("/usr/bin/tiny-x86_64", content))), count)


class MissingFramePointers(BrowserTest):
    def profile(self, caller: int) -> Path:
        made = Profile().map("/gone/oven", 0x400000)
        for _ in range(4):
            made.sample(0x400010, [USER, 0x400010, caller])
        return self.recording(made.bytes)

    def test_callers_in_no_program_are_doubted(self) -> None:
        self.assertIn("100% of the stacks begin in no known program", run("calls", self.profile(0x3ff8 << 48)).stderr)
        for caller in (0x400020, 0):
            self.assertNotIn("no known program", run("calls", self.profile(caller)).stderr)

    def test_the_hints_lead_to_the_calls_and_those_to_the_cure(self) -> None:
        terminal = self.open(self.profile(0x3ff8 << 48))
        self.assertNotIn("w why", terminal.see("0 calls"))
        terminal.type("0")
        terminal.see("--call-graph dwarf")
        self.quit(terminal)

    def test_the_kernels_names_are_asked_for(self) -> None:
        terminal = self.open("perf-callchain.data")
        terminal.type("0r")
        terminal.see("bottom-up", "[kernel]+0x")
        terminal.enter(r"/kernel..0x")
        terminal.see("--kallsyms FILE")
        self.quit(terminal)


class OtherFormats(ProgramsTest):
    def test_the_user_stacks_of_a_trace_dat(self) -> None:
        words = (STORED / "maps.dat", "-F", "user_stack", "--fields", "stack")
        self.assertEqual(self.stacks(*words, *SYMFS)[1], ("libc.so.6+0xcec43", "outer", "main", "libc.so.6+0x2724a"))
        self.assertEqual(self.stacks(*words)[1][1], "stacked+0x1153")

    def test_two_lttng_programs_with_the_same_addresses(self) -> None:
        path, counts = STORED / "lttng", {"main": 2, "first": 1, "other": 1, "inner": 4}
        for words in (("spans", "function", "--by", "name"), ("stats", "-F", "func_entry", "--by", "addr.function")):
            rows = [line.split()[:2] for line in self.lines(*words, path, *SYMFS)]
            self.assertEqual({row[0]: int(row[1]) for row in rows if row and row[0] in counts}, counts)
        self.assertEqual({(" ".join(branch["path"]), branch["object"]) for branch in self.records("calls", path, *SYMFS)
                          if branch["name"] == "inner"}, {("main first inner", "first"), ("main other inner", "other")})
        self.assertIn("addr=inner call_site=other+0x1f", "".join(self.lines("report", "--brief", path, *SYMFS)))
        self.assertEqual(self.lines("report", "--count", path, *SYMFS, "-F", 'func_entry: object == "other"'), ["4"])


class Details(ProgramsTest, BrowserTest):
    def test_source_lines_and_inlined_functions(self) -> None:
        terminal = self.open(STORED / "x86_64.data", *SYMFS, height=50)
        terminal.see("work::spin<long>")
        terminal.press("Enter")
        terminal.see("Call chain", "tiny.cc:7 in inlined stir", "tiny.cc:13", "tiny.cc:22")
        self.quit(terminal)

    def test_source_lines_come_from_a_file_of_up_to_1_gib(self) -> None:
        option, symfs = self.symfs_with("/usr/bin/tiny-x86_64", (STORED / "symfs/usr/bin/tiny-x86_64").read_bytes())
        for size in (1 << 30, (1 << 30) + 1):
            os.truncate(Path(symfs, "usr/bin/tiny-x86_64"), size)
            terminal = self.open(STORED / "x86_64.data", str(option), str(symfs), height=50)
            terminal.see("work::spin<long>")
            terminal.press("Enter")
            terminal.see("Call chain", "work::with_array", *["tiny.cc:13"] * (size == 1 << 30))
            self.assertEqual("tiny.cc" in terminal.text(), size == 1 << 30)
            self.quit(terminal)

    def test_debug_strings_with_no_end_are_not_read(self) -> None:
        program = STORED / "symfs/usr/bin/tiny-x86_64"
        offset, size = re.findall(r"\.debug_str +PROGBITS +\w+ (\w+) (\w+)", tool("readelf", "-SW", program))[0]
        content = bytearray(program.read_bytes())
        content[int(offset, 16) + int(size, 16) - 1] = ord("x")
        terminal = self.open(STORED / "x86_64.data", *map(str, self.symfs_with("/usr/bin/tiny-x86_64", content)), height=50)
        terminal.see("work::spin<long>")
        terminal.press("Enter")
        self.assertNotIn("tiny.cc", terminal.see("Call chain", "_start"))
        self.quit(terminal)

    def test_the_reason_for_a_missing_name(self) -> None:
        terminal = self.open(STORED / "i686.data", height=50)
        terminal.see("tiny-i686+0x")
        terminal.press("Enter")
        terminal.see("/usr/bin/tiny-i686: not found", "[truncated]")
        terminal.press("q", "0")
        terminal.see("SELF", "/usr/bin/tiny-i686: not found")
        terminal.press("g")
        terminal.see("outer callers are not known")
        terminal.press("1")
        self.quit(terminal)
