"""The values in an event's text, in markers and in trace_printk() messages become fields, and no number changes."""
import json
import subprocess
from pathlib import Path

from browsing import BrowserTest
from program import DATA, ProgramTest, Record, run


def lines_of_events(*bodies: str) -> bytes:
    return "".join(f"cook-5 [000] ..... 1.{n:06}: {body}\n" for n, body in enumerate(bodies)).encode()


class TextTest(ProgramTest):
    def text(self, *bodies: str) -> Path:
        return self.recording(lines_of_events(*bodies), "made.txt")

    def assert_fields(self, cases: list[tuple[str, Record]]) -> None:
        events = self.records("report", self.text(*(body for body, _ in cases)))
        self.assertEqual([(body, event["fields"]) for (body, _), event in zip(cases, events, strict=True)], cases)


class Phrases(TextTest):
    def test_a_number_is_named_by_the_word_before_it(self) -> None:
        self.assert_fields([
            ("a: dev 254,0 ino 12 pos 0 len 4096", {"dev": "254,0", "ino": 12, "pos": 0, "len": 4096}),
            ("b: ring 0x10, fd -3 sq size 256, cq size 512", {"ring": 16, "fd": -3, "size": 256, "size_2": 512}),
            ("c: x86/fpu: 0x20 load: 0 count:2", {"fpu": 32, "load": 0, "count": 2}),
            ("d: bdi 254:0: ino=7 where=0x30 reason: NO_SOCKET", {"ino": 7, "where": 48, "bdi": "254:0", "reason": "NO_SOCKET"}),
            ("e: op=read took 5 ms", {"op": "read", "took": 5}),
            ("f: comm=my task 5 name=disk 2", {"comm": "my task 5", "name": "disk 2"}),
            ("g: 14", {"number": 14}),
            ("h: flags DIRECT (0x10) partial [pclu 0 state 1] mode  ret 0",
             {"flags": "DIRECT", "flags_2": 16, "pclu": 0, "state": 1, "ret": 0}),
        ])

    def test_values_are_found_however_a_message_sets_them_apart(self) -> None:
        self.assert_fields([
            ("a: head = 5, tail  = -6 mode = fast", {"head": 5, "tail": -6, "mode": "fast"}),
            ("b: head : 5 tail =6 same == 7", {"head": 5, "tail": 6, "same_2": 7}),
            ("c: head(5) tail(0x10), err(-2)", {"head": 5, "tail": 16, "err": -2}),
            ("d: head=5; tail=6;size=7|left=8;", {"head": 5, "tail": 6, "size": 7, "left": 8}),
        ])

    def test_what_varies_between_the_words_that_stay_is_a_field(self) -> None:
        self.assert_fields([
            ("mail: sent from ann to bob smith size 1 state idle", {"from": "ann", "to": "bob smith", "size": 1, "state": "idle"}),
            ("mail: sent from eve to dan size 2 state busy", {"from": "eve", "to": "dan", "size": 2, "state": "busy"}),
            ("prose: nothing more to be done", {}),
            ("two: woke 3", {"woke": 3}),
            ("two: slept 4", {"slept": 4}),
        ])

    def test_the_reason_of_a_guests_exit(self) -> None:
        groups = self.records("stats", "-F", "kvm_exit", "--by", "reason", "faults/fields-spaced.txt")
        self.assertEqual(groups, [{"reason": "HLT", "count": 2}, {"reason": "MSR_WRITE", "count": 1}])

    def test_the_fields_do_not_depend_on_how_the_text_is_divided(self) -> None:
        """Only the last line shows that `state` varies, and that `t` has two units."""
        path = self.text(*["e: link is up state idle t 1 ms"] * 30000, "e: link is up state busy t 2 us")
        wanted = '{"state":"idle","t":"1 ms","count":30000}\n{"state":"busy","t":"2 us","count":1}\n'
        words = ("stats", "--by", "state,t", "--format", "jsonl")
        self.assertEqual(run(*words, path).stdout, wanted)
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as pipe:
            self.assertEqual(run(*words, "-", stdin=pipe.stdout).stdout, wanted)

    def test_free_text_keeps_its_common_fields(self) -> None:
        path = self.text(*(f"e: file{n}x {n} size 3" for n in range(40000)))
        self.assertEqual(self.records("report", "--until", "1.000000", path)[0]["fields"], {"size": 3})

    def test_an_export_has_the_same_text(self) -> None:
        path, folder = self.text("two: woke 3", "two: slept 4"), self.scratch() / "ctf"
        self.lines("export", "--format", "ctf", "-o", folder, path)
        events = self.records("report", folder)
        self.assertNotIn("woke", events[1]["fields"])
        self.assertIn("slept 4", json.dumps(events[1]))


class Numbers(TextTest):
    def test_a_field_is_text_unless_its_base_sign_and_unit_are_sure(self) -> None:
        self.assert_fields([
            ("e: a=050 b=18446744073709551615 t=5 [ms] u=5 [ms] target_cpu=010",
             {"a": "050", "b": "18446744073709551615", "t": "5 [ms]", "u": 5, "target_cpu": 10}),
            ("e: a=100 b=-1 t=7 [us] u=7 [ms] target_cpu=002",
             {"a": "100", "b": "-1", "t": "7 [us]", "u": 7, "target_cpu": 2}),
            ("huge: b=18446744073709551615 c=-9223372036854775809", {"b": 2**64 - 1, "c": "-9223372036854775809"}),
            ("spaced: mode 0644 at 12 took 5us", {"mode": "0644", "at": "12", "took": "5us"}),
            ("spaced: mode 755 at 1f took 2ms", {"mode": "755", "at": "1f", "took": "2ms"}),
            ("other_keys: at=12", {"at": "12"}),
            ("other_keys: at=1f n=1", {"at": "1f", "n": 1}),
        ])

    def test_a_sum_of_two_units_is_refused_with_the_cause(self) -> None:
        for event in ("e", "tracing_mark_write"):
            path = self.text(f"{event}: t=5 [ms]", f"{event}: t=7 [us]")
            self.assert_fails(2, "t is text, as its numbers differ in unit", "stats", "--of", "t", path)

    def test_the_arguments_of_new_kernels_are_not_all_hexadecimal(self) -> None:
        opened, _, written, _ = (event["fields"] for event in self.records("report", "new-kernels/syscalls-7.2.txt"))
        self.assertEqual(opened, {"dfd": 4294967196, "filename": 140115122836359, "flags": "O_RDONLY|O_CLOEXEC"})
        self.assertEqual((written["fd"], written["count"]), (1, 16384))
        exported = self.scratch() / "again.txt"
        self.lines("export", "--format", "ftrace", "-o", exported, "new-kernels/syscalls-7.2.txt")
        self.assertEqual(self.records("report", exported)[0]["fields"], opened)

    def test_a_function_has_nothing_after_its_name(self) -> None:
        self.assert_fields([
            ("a: function=f+0x0/0x110 (-1414291408) n=0x2e (46)", {"function": "f", "n": 46}),
            ("b: function=f+0x0/0x100 [ext4] (-1069120608)", {"function": "f"}),
            ("c: fn=f (0xffffffff84bda630)", {"fn": "f"}),
        ])

    def test_no_output_has_a_stand_in_address(self) -> None:
        path = self.text("vfs_read+0x10/0x20 <-ksys_read", "<stack trace>\n => f+0x1/0x5\n => g", "e: m=0x8000000000000000")
        folder = self.scratch() / "ctf"
        self.assertEqual([event["fields"] for event in self.records("report", path)],
                         [{"ip": "vfs_read+0x10", "parent_ip": "ksys_read"}, {"caller": ["f+0x1", "g"]}, {"m": 2**63}])
        self.assertEqual(self.lines("report", "--fields", "parent_ip,caller,caller[1]", "--format", "csv", path)[1:3],
                         ["ksys_read,,", ',"{f+0x1,g}",g'])
        self.lines("export", "--format", "ctf", "-o", folder, path)
        self.assertEqual(self.records("report", "--fields", "parent_ip", folder)[0], {"parent_ip": "ksys_read"})


MARKERS = [f"tracing_mark_write: {message}" for message in (
    "req id=7 bytes=3584", "req id=8 bytes=16 done", "req id=none", "C|5|depth|4", "C|5|depth|-6", "B|5|draw frame=2", "E|5",
    "frame took 16 ms")]


class Messages(TextTest):
    def test_markers_can_be_filtered_and_summed(self) -> None:
        path = self.text(*MARKERS, "sys_enter: NR 7 (0, 0, 0, 0, 0, 0)")
        for expression, count in (("id == 7", 2), ('id == "none"', 1), ("bytes > 16", 1), ("took + frame > 0", 0),
                                  ("frame == 2 || took == 16", 2), ('name ~ "d*"', 3), ("pid == 5", 9)):
            self.assertEqual(self.lines("report", "--count", "-F", expression, path), [str(count)], expression)
        self.assertEqual(self.records("stats", "--of", "bytes", path)[0]["sum"], 3600)
        counter, = self.records("stats", "--of", "value", "--by", "name", path)
        self.assertEqual((counter["name"], counter["sum"], counter["min"]), ("depth", -2, -6))
        self.assertEqual(self.lines("report", "--fields", "id,bytes", path)[:3], ["7\t3584", "8\t16", "none\t"])
        self.assert_fails(2, 'no field "bytse" in this recording; did you mean bytes?', "report", "-F", "bytse > 1", path)

    def test_markers_can_be_joined_on_their_values(self) -> None:
        path = self.text(*(f"tracing_mark_write: {message}" for message in ("go job=1", "go job=2", "end job=2", "end job=1")))
        spans = self.records("spans", "--begin", 'buf ~ "go*"', "--end", 'buf ~ "end*"', "--key", "job", path)
        self.assertEqual(sorted(span["duration"] for span in spans), [1000, 3000])

    def test_the_messages_of_a_recording_and_of_its_exports(self) -> None:
        """The module prints int=0 to int=-5, with 255 times as much in hex, and "round 0" to "round 5"."""
        paths = [DATA / "printk.dat"]
        for form in ("ctf", "ftrace"):
            paths.append(self.scratch() / form)
            self.lines("export", "--format", form, "-o", paths[-1], paths[0])
        for path in paths:
            groups = self.records("stats", "--of", "hex", "-F", "int < 0", path)
            self.assertEqual((groups[0]["count"], groups[0]["sum"]), (5, 15 * 255), path)
        self.assertEqual(self.lines("report", "--count", "-F", "print: round >= 4", paths[0]), ["2"])


class Browser(BrowserTest):
    def test_a_value_of_a_marker_is_in_the_details_and_can_be_filtered_on(self) -> None:
        terminal = self.open(self.recording(lines_of_events(*MARKERS), "made.txt"))
        terminal.press("Enter")
        self.assertRegex(terminal.see("Fields", "3584", "common_pid"), r"bytes +3584")
        terminal.press("Escape", "f")
        terminal.enter("bytes == 16")
        terminal.see_no("bytes=3584")
        terminal.see_selected("req id=8")
