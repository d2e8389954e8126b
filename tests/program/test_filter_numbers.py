"""Numbers in filters mean the same in every format, and on every machine."""
from exporting import ExportTest


class Numbers(ExportTest):
    def test_a_ctf_field_has_the_sign_that_it_is_declared_with(self):
        idle = b"  <idle>-0 [000] d..1. 1.000001: cpu_idle: state=4294967295 cpu_id=0\n"
        path = self.export("ctf", self.recording(idle))
        self.assertEqual([self.lines("report", "--count", "-F", text, path) for text in ("state > 0", "state < 0")],
                         [["1"], ["0"]])
        self.assertEqual(self.records("stats", "--of", "state", path)[0]["sum"], 4294967295)

    def test_an_errno_that_the_machine_numbers_otherwise_is_refused(self):
        plain = self.export("dat", "raw-syscalls.dat", "--compression", "none").read_bytes()
        path = self.recording(plain.replace(b" x86_64", b" mips64"))
        self.assertEqual(self.lines("report", "--count", "-F", "ret == -ENOENT", path),
                         self.lines("report", "--count", "-F", "ret == -2", path))
        self.assert_fails(2, "ECONNREFUSED has another value on mips64", "report", "-F", "ret == -ECONNREFUSED", path)
        self.assertEqual(self.lines("report", "--count", "-F", "ret == -ECONNREFUSED", "raw-syscalls.dat"), ["1"])
