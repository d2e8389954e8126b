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
        self.assertIn("23.296455", "".join(self.lines("report", self.SAMPLE, "-F", 'call_site == "ext4_find_extent+0xe1"')))

    def test_a_module_whose_new_place_is_not_known_has_no_names(self):
        plain = self.export("dat", self.SAMPLE, "--compression", "none").read_bytes()
        for path in (self.export("dat", self.SAMPLE, "--file-version", "6"),
                     self.recording(plain.replace(b"\text4\n", b"\text3\n"))):
            self.assertEqual(self.functions(path)[2], "0xffffffffc062eda4 <-- do_fsync")

    def test_a_first_boot_has_not_moved(self):
        plain = self.export("dat", self.SAMPLE, "--compression", "none").read_bytes()
        first = self.recording(plain.replace(b"ffffffff9fc00000\t", b"0000000000000000\t"))
        self.assertRegex(self.functions(first)[0], "^0xffffffff[9a].* <-- 0xffffffff[9a]")


class Renames(ExportTest):
    def names(self, *events, saved=None):
        """The name on each "tick" line of a text, in which every line has its task's last name, as the kernel writes it."""
        lines = [f"{(saved or {}).get(task, '<...>'):>16}-{task} [000] ..... 1.{number:06}: {text}\n"
                 for number, (task, text) in enumerate(events)]
        return [record["comm"] for record in self.records("report", self.recording("".join(lines).encode()), "-F", "tick")]

    @staticmethod
    def rename(task, old, new):
        return task, f"task_rename: oldcomm={old} newcomm={new} oom_score_adj=0"

    @staticmethod
    def clone(task, child, name, flags="3d0f00"):
        return task, f"task_newtask: pid={child} comm={name} clone_flags={flags} oom_score_adj=0"

    @staticmethod
    def ticks(*tasks):
        return [(task, "tick: n=1") for task in tasks]

    def test_a_real_one_with_no_pid(self):
        name = "new-kernels/rename-6.18.dat"
        for path in (name, self.export("ftrace", name), self.export("ctf", name), self.export("dat", name, "--since", "+0")):
            self.assertEqual([f"{record['comm']}-{record['pid']}" for record in self.records("report", path, "-F", "PID > 200")],
                             ["sh-201", "ren-201", "ren-201", "second-201", "second-201", "second-202", "second-202",
                              "second-201", "second-201", "named-by-main-202"], path)

    def test_a_task_renames_itself(self):
        self.assertEqual(self.names(*self.ticks(5), self.clone(5, 6, "sh", "1200000"), self.rename(5, "sh", "ls"), *self.ticks(5, 6)),
                         ["sh", "ls", "sh"])

    def test_a_thread_names_itself(self):
        self.assertEqual(self.names(self.clone(5, 6, "app"), self.rename(6, "app", "io"), *self.ticks(5, 6), saved={5: "app"}),
                         ["app", "io"])

    def test_each_thread_is_named_as_it_is_made(self):
        self.assertEqual(self.names(self.clone(5, 6, "app"), self.rename(5, "app", "a"), self.clone(5, 7, "app"),
                                    self.rename(5, "app", "b"), *self.ticks(6, 7)), ["a", "b"])

    def test_the_saved_names_settle_whose_it_is(self):
        events = self.clone(5, 6, "app"), self.clone(5, 7, "app"), self.rename(5, "app", "a"), *self.ticks(5, 6, 7)
        self.assertEqual(self.names(*events, saved={5: "app", 6: "a", 7: "app"}), ["app", "a", "app"])
        self.assertEqual(self.names(*events, saved={5: "a", 6: "app", 7: "app"}), ["a", "app", "app"])
        self.assertEqual(self.names(self.rename(5, "app", "a"), *self.ticks(5), saved={5: "app"}), ["app"])

    def test_among_several_it_is_not_guessed(self):
        self.assertEqual(self.names(self.clone(5, 6, "app"), self.clone(5, 7, "app"), self.rename(5, "app", "a"), *self.ticks(5, 6, 7),
                                    (0, "sched_waking: comm=a pid=7 prio=120 target_cpu=000"), *self.ticks(7)),
                         [None, None, None, "a"])


class SchedulerCounters(ExportTest):
    def test_a_file_with_no_event_is_whole(self):
        self.assertRegex(self.lines("check", "new-kernels/schedstat-7.2.data")[0], "0 events, 2 CPUs; whole$")


class Probes(ExportTest):
    def test_a_text_export_has_the_sites_as_the_kernel_does(self):
        text = self.export("ftrace", "brief/probes.dat").read_text()
        for site in (r"open: \(do_sys_openat2\+0x0/0x170\) dfd=", r"getenv: \(0x7f\w+\) ",
                     r"open_ret: \(__x64_sys_openat\+0x6a/0xa0 <- do_sys_openat2\) "):
            self.assertRegex(text, site)
