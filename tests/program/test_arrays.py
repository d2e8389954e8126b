"""Arrays, their elements, and strings that hold bytes."""
import collections

from browsing import BrowserTest
from exporting import ExportTest, events_in
from program import run

CALLS = "raw-syscalls.dat"
HELPERS = "new-kernels/helpers.dat"


class Elements(ExportTest):
    def count(self, path, text):
        return int(*self.lines("report", "--count", "-F", text, path))

    def test_every_format_has_the_arguments_of_a_system_call(self):
        ctf = self.export("ctf", CALLS)
        texts = [self.recording(run("report", path).stdout.encode()) for path in (CALLS, ctf)]
        for path in (CALLS, ctf, self.export("ctf", CALLS, "--names", "lttng"), self.export("ftrace", CALLS), *texts):
            self.assertEqual(self.records("report", path, "-F", "args[1] == 0x47a00c", "--fields",
                                          "id,args[0],args[2],args[6]"),
                             [{"id": 257, "args[0]": 0xffffff9c, "args[2]": 0x80000, "args[6]": None}], path)
            self.assertEqual(self.count(path, "args[0] < 0"), 0, path)
            self.assertEqual(self.count(path, "args[0] + 1 == 4"), 248, path)

    def test_elements_are_those_of_the_whole_on_any_machine(self):
        for path, event, name in ((CALLS, "sys_enter", "args"), ("s390x-lost.dat", "sys_enter", "args"),
                                  ("i686-lost.dat", "sys_enter", "args"), ("armv7l-events.dat", "kernel_stack", "caller"),
                                  ("new-kernels/synthetic-stack-7.2.dat", "blocked", "stack")):
            arrays = [record["fields"][name] for record in events_in(self.records("report", path, "-F", event))]
            self.assertTrue(arrays, path)
            for index in (0, 1, 5, 9):
                key, values = f"{name}[{index}]", [array[index] for array in arrays if index < len(array)]
                number = f"{key}+0"  # alone, an argument is grouped by the names of its constants
                self.assertEqual({group[number]: group["count"] for group in
                                  self.records("stats", path, "-F", event, "--by", number)}, collections.Counter(values))
                self.assertEqual(self.count(path, f"{event}: {key} != 1"), len(values) - values.count(1))

    def test_an_element_can_be_summed_named_and_joined_on(self):
        calls = self.records("report", CALLS, "-F", "sys_enter: id == 257")
        self.assertEqual(self.records("stats", CALLS, "-F", "id == 257", "--of", "args[2]")[0]["sum"],
                         sum(call["fields"]["args"][2] for call in calls))
        self.assertEqual(self.count("new-kernels/func-stack-6.18.dat", "caller[1].function == vfs_read"), 5)
        spans = self.records("spans", CALLS, "--begin", "sys_exit: id == 257", "--end", "sys_enter: id == 3", "--key",
                             "ret=args[0]")
        opened = self.records("report", CALLS, "-F", "sys_exit: id == 257 && ret == 3")[0]
        self.assertEqual([span["begin"] for span in spans], [opened["ts"]])

    def test_a_whole_array_shows_all_its_elements(self):
        whole = "{0xffffff9c,0x47a00c,0x80000,0x0,0x1c186680,0x1c1866a0}"
        self.assertEqual(self.records("stats", CALLS, "-F", "args[1] == 0x47a00c", "--by", "args"),
                         [{"args": whole, "count": 1}])
        self.assertEqual([self.count(CALLS, text) for text in (f'args == "{whole}"', 'args ~ "*,0x47a00c,*"')], [1, 1])

    def test_a_whole_array_is_no_number(self):
        for text in ("args == 3", "3 < args", "id == args", 'args == "0x3"', "args & 1", "sys_enter: args"):
            self.assert_fails(2, "args is an array; name an element, as in args[0]", "report", CALLS, "-F", text)
        self.assert_fails(2, "as in args[0]", "stats", CALLS, "--of", "args")

    def test_mistakes_in_an_index(self):
        for message, text in (("id is not an array", "id[0] == 1"), ("did you mean args?", "arsg[0] == 1"),
                              ("expected a decimal index", "args[id] == 1"), ("expected a decimal index", "args[-1] == 1"),
                              ("expected a decimal index", "args[1 == 1")):
            self.assert_fails(2, message, "report", CALLS, "-F", text)
        self.assert_fails(2, "prev_comm is not an array", "report", "cyclictest.dat", "-F", "prev_comm[0] == 1")

    def test_lists_in_a_text(self):
        path = self.recording(b"".join(b"  demo-7 [000] ..... 1.00000%d: sample: list=%s\n" % line for line in
                                       enumerate((b"{1,-20,0x1f}", b"{}", b"{5}", b"{1,2", b"{A,7}", b"12"))))
        self.assertEqual(self.lines("report", path, "--fields", "list[0],list[1],list[2]", "--format", "csv")[1:],
                         ["1,-20,31", ",,", "5,,", ",,", ",7,", ",,"])


class BinaryStrings(ExportTest):
    def test_they_do_not_end_at_a_zero(self):
        write, = self.records("report", HELPERS, "-F", r'__buf_val == "a\x00bc" && __buf_val[3] == 0x63')
        self.assertEqual(write["fields"]["__buf_val"], "a\0bc")
        self.assertEqual(self.records("report", HELPERS, "-F", "syscalls", "--fields", "__buf_val"), [{"__buf_val": "a\0bc"}])
        for path in (HELPERS, self.export("ctf", HELPERS)):
            self.assertEqual(self.lines("report", path, "-F", "count == 4", "--fields", "__buf_val"), [r"a\x00bc"])


class InTheBrowser(BrowserTest):
    def test_the_details_filter_on_an_element(self):
        terminal = self.open(CALLS, "-F", "sys_enter: id == 257", width=120, height=50)
        terminal.press("Enter")
        terminal.see("{0xffffff9c,0x47a00c,0x80000,")
        terminal.type("jjj=")
        terminal.see(f"sys_enter: args[1] == {0x47a00c}")
