"""What Linux 6.9 to 7.2 record in new ways. The peers of Debian 12 cannot judge these."""
from exporting import ExportTest


class PrintFormats(ExportTest):
    def test_a_counted_stack_and_a_member_of_the_header(self):
        blocked, reclaimed, *_ = self.records("report", "new-kernels/helpers.dat")
        self.assertEqual([blocked["text"], reclaimed["text"]], ["delta=42 stack=inner+0x4 <- outer+0x8", "pages=3 pid=7"])
        self.assertEqual(blocked["fields"]["stack"], [2, 0xffffffff81002004, 0xffffffff81001008])

    def test_the_stack_of_a_synthetic_event(self):
        self.assertEqual(self.records("report", "new-kernels/synthetic-stack-7.2.dat")[0]["text"],
                         "pid=232 delta=23620 stack=__schedule+0x8fc <- schedule_idle+0x22 <- do_idle+0x16a <- "
                         "cpu_startup_entry+0x29 <- start_secondary+0x126 <- common_startup_64+0x13e who=w-disk")


class Trampoline(ExportTest):
    def test_it_is_no_frame(self):
        for name in ("new-kernels/func-stack-6.18.dat", "new-kernels/func-stack-6.18.txt"):
            for path in (name, self.export("ctf", name), self.export("ftrace", name)):
                self.assertEqual([(branch["path"], branch["self"]) for branch in
                                  self.records("calls", path, "--bottom-up", "--depth", "1", "--least", "1")], [(["vfs_read"], 5)], path)


class LastBoot(ExportTest):
    SAMPLE = "new-kernels/last-boot-7.2.dat"

    def functions(self, path):
        return [line.strip() for line in
                self.lines("report", path, "-F", "(function,kernel_stack) && PID == 160", "--fields", "text")]

    def test_the_kernel_and_each_module_have_moved(self):
        for path in (self.SAMPLE, self.export("dat", self.SAMPLE, "--cpu", "1")):
            self.assertEqual(self.functions(path), [
                "vfs_write <-- ksys_write", "ext4_file_write_iter <-- vfs_write", "ext4_sync_file <-- do_fsync",
                "trace_event_raw_event_ext4_sync_file_enter <- ext4_sync_file <- do_fsync <- __x64_sys_fsync <- "
                "do_syscall_64 <- entry_SYSCALL_64_after_hwframe"])
        self.assertEqual(self.lines("report", self.SAMPLE, "-F", 'call_site == "ext4_find_extent+0xe1"', "--fields", "ts")[0][:8],
                         "23.29645")

    def test_a_module_whose_new_place_is_not_known_has_no_names(self):
        plain = self.export("dat", self.SAMPLE, "--compression", "none").read_bytes()
        for path in (self.export("dat", self.SAMPLE, "--file-version", "6"),
                     self.recording(plain.replace(b"\text4\n", b"\text3\n"))):
            self.assertEqual(self.functions(path)[2], "0xffffffffc062eda4 <-- do_fsync")

    def test_a_first_boot_has_not_moved(self):
        plain = self.export("dat", self.SAMPLE, "--compression", "none").read_bytes()
        first = self.recording(plain.replace(b"ffffffff9fc00000\t", b"0000000000000000\t"))
        self.assertRegex(self.functions(first)[0], "^0xffffffff[9a].* <-- 0xffffffff[9a]")
