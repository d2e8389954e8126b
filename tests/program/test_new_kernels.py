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
