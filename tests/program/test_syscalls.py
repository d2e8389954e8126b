"""The names of system calls, of their constants and of their errors, in filters, statistics and spans."""
import struct

from ctf_traces import unpack_samples
from exporting import ExportTest
from program import run

RAW = "raw-syscalls.dat"
NEW = "new-kernels/syscalls-7.2.dat"
ARM = "armv7l-events.dat"


class SyscallTest(ExportTest):
    def events(self, path, expression):
        return self.records("report", path, "-F", expression)

    def assert_selects(self, path, expression, by_number):
        expected = self.events(path, by_number)
        self.assertTrue(expected, by_number)
        self.assertEqual(self.events(path, expression), expected, expression)

    def counts(self, path, expression, key):
        return {group[key]: group["count"] for group in self.records("stats", path, "-F", expression, "--by", key)}


class Filters(SyscallTest):
    def test_a_call_by_its_name(self):
        for expression in ("id == openat", 'id == "openat"', 'id ~ "opena*"'):
            self.assert_selects(RAW, expression, "id == 257")
        self.assert_selects(RAW, "raw_syscalls: id != write", "raw_syscalls: id != 1")
        self.assert_selects(ARM, "id == openat", "raw_syscalls: id == 322")
        self.assert_fails(2, "did you mean openat?", "report", RAW, "-F", "id == opnat")

    def test_a_field_of_events_that_were_off_is_no_silent_miss(self):
        done = run("report", "s390x-lost.dat", "-F", "dfd == AT_FDCWD")
        self.assertIn("dfd is a field only of events that were not recorded, such as sys_enter_", done.stderr)
        self.assertNotIn("not recorded", run("report", NEW, "-F", "dfd == 12345").stderr)

    def test_a_call_whose_name_is_also_a_fields(self):
        self.assert_selects(ARM, "id == brk", "raw_syscalls: id == 45")

    def test_a_32_bit_program_has_other_numbers(self):
        self.assert_selects("compat.dat", "PID == 347 && id == write", "PID == 347 && id == 4")
        self.assertEqual([event["fields"]["id"] for event in self.events("compat.dat", "PID == 347 && id == execve")], [59, 11])

    def test_sigreturn_returns_under_no_number(self):
        self.assert_selects("compat.dat", "id == rt_sigreturn", "id == 15 || id == -1")

    def test_flags_are_those_of_the_recordings_architecture(self):
        self.assert_selects(ARM, "flags & O_CREAT", "sys_enter_openat: flags & 0x40")
        self.assert_selects(ARM, "sys_enter_openat: flags & O_LARGEFILE", "sys_enter_openat: flags & 0x20000")
        self.assert_selects(NEW, 'flags == "O_CLOEXEC|O_RDONLY"', "sys_enter_openat: flags == 0x80000")
        self.assert_selects(NEW, "op == (FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME)", "op == 0x109")
        self.assert_selects(NEW, "sys_enter_openat: dfd == AT_FDCWD", "sys_enter_openat: dfd == -100")

    def test_a_register_has_the_names_of_its_calls_argument(self):
        self.assert_selects(RAW, "args[2] & O_CREAT", "id == 257 && args[2] & 0x40")
        self.assert_selects(RAW, "args[1] == SIGTERM", "id == 62 && args[1] == 15")
        self.assert_selects("causes/inheritance.dat", "args[1] == FUTEX_LOCK_PI_PRIVATE", "id == 202 && args[1] == 0x86")

    def test_lttng(self):
        folder = self.scratch()
        unpack_samples(folder)
        path = folder / "lttng-kernel"
        self.assert_selects(path, "syscall_entry_openat: flags & O_CLOEXEC", "syscall_entry_openat: flags & 0x80000")
        self.assert_selects(path, "syscall_entry_unknown: id == rt_sigreturn", "syscall_entry_unknown: id == 15")
        self.assert_selects(path, "ret == -ERESTARTSYS", "ret == -512")
        self.assert_selects(path, "sig == SIGCHLD", "sig == 17")


class Statistics(SyscallTest):
    def test_groups_have_names_and_each_name_selects_its_group(self):
        for path, events, key, name, count in ((RAW, "sys_enter", "id", "getpid", 120), (RAW, "sys_exit", "ret", "-ENOENT", 3),
                                               ("compat.dat", "sys_enter && PID == 347", "id", "getpid", 2),
                                               (NEW, "sys_enter_renameat2", "flags", "RENAME_NOREPLACE", 1)):
            groups = self.counts(path, events, key)
            self.assertEqual(groups[name], count)
            for label in filter(lambda label: isinstance(label, str), groups):
                self.assertEqual(len(self.events(path, f'{events} && {key} == "{label}"')), groups[label], label)

    def test_arithmetic_gives_the_numbers(self):
        self.assertEqual(self.counts(RAW, "sys_enter", "id+0")[39], 120)

    def test_reports_keep_the_kernels_text_and_numbers(self):
        event = self.events(RAW, "id == mkdir")[1]
        self.assertEqual((event["text"], event["fields"]), ("NR 83 = -2", {"id": 83, "ret": -2}))


class Numbers(SyscallTest):
    def changed(self, old, new):
        content = self.export("dat", NEW, "--file-version", "6").read_bytes()
        self.assertIn(old, content)
        return self.recording(content.replace(old, new))

    def span_names(self, path):
        return {group["name"] for group in self.records("spans", "syscall", path, "--by", "name", "--top", "100")}

    def test_recent_calls_have_names(self):
        self.assertLessEqual({"statmount", "mseal", "listns", "syscall_472"}, self.span_names(NEW))

    def test_a_format_names_a_number_that_no_table_has(self):
        path = self.changed(struct.pack("<i", 470), struct.pack("<i", 777))
        self.assertIn("listns", self.span_names(path))
        self.assertEqual([event["fields"]["id"] for event in self.events(path, "id == listns")], [777, 777])

    def test_formats_name_the_numbers_of_a_machine_that_is_not_known(self):
        path = self.changed(b"-amd64 x86_64", b"-amd64 mips64")
        self.assertEqual(self.counts(path, "sys_enter", "id")["openat"], len(self.events(path, "sys_enter_openat")))
