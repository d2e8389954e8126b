"""libtraceevent's plugins: by default where a print format is not enough, and for every event with --plugins."""
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

from browsing import BrowserTest
from plugin_lines import differences
from program import DATA, ProgramTest, run

COMMON, FUNCTIONS, GRAPH = DATA / "plugins/common.dat", DATA / "plugins/functions.dat", DATA / "s390x-function-graph.dat"

# It has the wakeups. What it does with each is in the variable WAY.
PLUGIN = r"""
#include <event-parse.h>
#include <stdlib.h>
#include <string.h>
static int handle(struct trace_seq *out, struct tep_record *record, struct tep_event *event, void *context)
{
    const char *way = getenv("WAY");
    unsigned long long pid = 0;

    tep_get_field_val(out, event, "pid", record, &pid, 1);
    if (!strcmp(way, "overrun") && pid == 29)
        pid = ((volatile char *)record->data)[record->size];
    while (!strcmp(way, "hang"))
        continue;
    puts("noise");
    trace_seq_printf(out, "woke\033[2J\n%llu\n", pid);
    return 0;
}
int TEP_PLUGIN_LOADER(struct tep_handle *tep)
{
    return tep_register_event_handler(tep, -1, "sched", "sched_wakeup", handle, NULL);
}
"""


class Default(BrowserTest):
    def first_text(self, *words: str | Path) -> str:
        return self.records("report", *words)[0]["text"]

    def test_a_plugin_prints_what_the_format_cannot(self) -> None:
        self.assertIn("cmnd=(WRITE_10 lba=0 txlen=128 protect=0 raw=2a 00", self.first_text("plugins/scsi.dat"))
        self.assertIn("scsi_trace_parse_cdb(?, {0x2a,", self.first_text("plugins/scsi.dat", "-N"))
        page = ("plugins/kvm-mmu.dat", "-F", "kvm_mmu_get_page")
        self.assertRegex(self.first_text(*page), r"^new sp gfn 0 4 q0 direct wux .* root 0 sync$")
        self.assertIn("role=14212", self.first_text(*page, "-n", "kvmmmu"))
        self.assertGreater(int(self.lines("report", "--count", "-F", 'TEXT ~ "*txlen=128*"', "plugins/scsi.dat")[0]), 0)

    def test_not_one_that_guesses_or_only_rewords(self) -> None:
        self.assertIn("wait jiffies_to_msecs(", self.first_text("plugins/jbd2.dat"))
        self.assertIn("wait 0 request_delay", self.first_text("plugins/jbd2.dat", "--plugins"))
        self.assertIn("(real)", self.first_text("plugins/kvm-mmu.dat", "-F", "kvm_emulate_insn"))

    def test_the_list_has_it_and_the_details_tell_whose_it_is(self) -> None:
        terminal = self.open("plugins/kvm-mmu.dat", "-F", "kvm_mmu_get_page")
        terminal.see("new sp gfn 0")
        terminal.press("Enter")
        terminal.see("Text from", "plugin_kvm.so")
        self.quit(terminal)


class AsTraceCmd(ProgramTest):
    def assert_as_trace_cmd(self, path: Path, *flags: str) -> None:
        count, differing = differences(path, *flags)
        self.assertEqual(differing[:3], [], (path, flags))
        self.assertGreater(count, 1)

    def test_every_line(self) -> None:
        for name in (COMMON, FUNCTIONS, GRAPH, "plugins/kvm-mmu.dat", "plugins/scsi.dat", "armv7l-events.dat", "printk.dat"):
            self.assert_as_trace_cmd(DATA / name)

    def test_options_and_events_without_their_handlers(self) -> None:
        self.assert_as_trace_cmd(FUNCTIONS, "-O", "parent", "-O", "ftrace:offset")
        self.assert_as_trace_cmd(FUNCTIONS, "-O", "indent=0")
        self.assert_as_trace_cmd(GRAPH, "-O", "fgraph:tailprint", "-O", "depth")
        self.assert_as_trace_cmd(GRAPH, "-n", "funcgraph.*")
        self.assert_as_trace_cmd(COMMON, "-n", "sched_w.*", "-n", "timer")
        self.assertEqual(self.lines("report", "--plugins", "-N", COMMON), self.lines("report", COMMON))
        self.assert_fails(2, "it goes with --plugins", "report", "-O", "parent", COMMON)
        self.assert_fails(2, "-n: Unmatched", "report", "-n", "[a", COMMON)

    def test_a_time_difference_counts_from_a_leafs_entry(self) -> None:
        self.assert_as_trace_cmd(GRAPH, "--ts-diff")

    def test_each_operation_of_a_futex(self) -> None:
        plain = self.scratch() / "plain.dat"
        self.lines("export", "--format", "dat", "--file-version", "6", "-o", plain, "plugins/futex.dat")
        fields = self.records("report", plain)[0]["fields"]
        operations = iter([number | flags for flags in (0, 128, 384) for number in range(15)] * 100)
        changed, count = re.subn(re.escape(struct.pack("Q", fields["uaddr"])) + b"[\0\1]\0{7}",
                                 lambda found: found[0][:8] + struct.pack("Q", next(operations)), plain.read_bytes())
        self.assertGreaterEqual(count, 45)
        self.assert_as_trace_cmd(self.recording(changed))

    def test_a_filter_does_not_make_a_leaf_of_a_call_that_has_children(self) -> None:
        lines = self.lines("report", "--plugins", GRAPH)
        parent = next(found[1] for line in lines if (found := re.search(r"(\w+)\(\) \{$", line)))
        kept = self.lines("report", "--plugins", "-F", f'func == "{parent}"', GRAPH)
        self.assertEqual(kept[1:], [line for line in lines if line in kept[1:]])
        self.assertIn(f"{parent}() {{", "".join(kept))


class OwnPlugin(ProgramTest):
    def setUp(self) -> None:
        self.folder = self.scratch()
        flags = subprocess.check_output(["pkg-config", "--cflags", "libtraceevent"], text=True).split()
        subprocess.run([shutil.which("cc"), "-shared", "-fPIC", *flags, "-o", self.folder / "plugin_own.so", "-x", "c", "-"],
                       input=PLUGIN, text=True, check=True)

    def report(self, way: str, *flags: str) -> subprocess.CompletedProcess:
        variables = os.environ | {"TRACEEVENT_PLUGIN_DIR": str(self.folder), "WAY": way}
        return run("report", "--fields", "text", "-F", "sched_wakeup", "--until", "+1s", *flags, "cyclictest.dat", env=variables)

    def test_it_is_loaded_only_on_request_and_can_do_no_harm(self) -> None:
        usual = self.report("work").stdout.splitlines()
        pids = [re.search(r"pid=(\d+)", line)[1] for line in usual]
        self.assertEqual(self.report("work", "--plugins").stdout.splitlines(), [f"woke\\x1b[2J\\n{pid}" for pid in pids])
        done = self.report("overrun", "--plugins")
        self.assertIn("29", pids)
        self.assertEqual(done.stdout.splitlines(),
                         [line if pid == "29" else f"woke\\x1b[2J\\n{pid}" for line, pid in zip(usual, pids)])
        self.assertIn("a plugin has failed on some events", done.stderr)
        done = self.report("hang", "--plugins")
        self.assertEqual((done.returncode, done.stdout.splitlines()), (0, usual))
