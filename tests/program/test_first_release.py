"""Files that release 1.0.0 stored. Its config file is in test_config.py, and its examples are in test_manual.py."""
import json
import subprocess

from browsing import BrowserTest
from program import DATA, Record, run


def without_stand_ins(record: Record) -> Record:
    """1.0.0 gave made-up addresses for the frames of a text, where there are now names."""
    if "caller" not in record.get("fields", {}):
        return record
    return record | {"fields": record["fields"] | {"caller": len(record["fields"]["caller"])}}


class Stored(BrowserTest):
    def setUp(self):
        self.folder = self.scratch()
        subprocess.run(["tar", "--no-same-owner", "-xf", DATA / "stored-1.0.0.tar.zst", "-C", self.folder], check=True)
        self.exports = self.folder / "exports"

    def test_each_export_has_the_rows_that_it_had(self):
        paths = sorted(self.exports.iterdir())
        self.assertEqual(len(paths), 15)
        for path in paths:
            with self.subTest(path.name):
                status = 3 if path.stem in ("damaged", "lost") else 0
                self.assertEqual("; whole" in self.lines("check", path, status=status)[0], not status)
                now = run("report", "--format", "jsonl", path).stdout
                then = (self.folder / f"reports/{path.name}.jsonl").read_text()
                self.assert_same(*([without_stand_ins(json.loads(line)) for line in text.splitlines()] for text in (now, then)))

    def test_the_damage_of_the_original_is_still_told(self):
        for name in ("damaged.dat", "damaged.ctf"):
            self.assertIn("exported from a damaged recording: buffer a, CPU 3: the file is cut off",
                          "".join(self.lines("check", self.exports / name, status=3)))

    def test_a_cut_still_has_its_state_and_its_filter(self):
        at = ("state", "--at", "188.345")
        self.assertEqual(self.records(*at, self.exports / "time-range.dat"), self.records(*at, "cyclictest.dat"))
        self.assertIn("sched_switch: next_pid != 0", "".join(self.lines("dump", self.exports / "filtered-zlib.dat")))

    def test_a_saved_index_changes_no_answer(self):
        at = ("state", "--at", "188.345")
        self.assertEqual(self.records(*at, self.folder / "indexed/time-range.dat"), self.records(*at, "cyclictest.dat"))

    def test_each_prompt_recalls_its_history(self):
        terminal = self.open(XDG_STATE_HOME=str(self.folder / "state"))
        for key, text in (("f", 'sched_switch: prev_state == "S"'), ("/", "local_timer"), (":", "goto 188.345")):
            terminal.press(key, "Up")
            terminal.until(lambda: any(text in row for row in terminal.text().splitlines()[-2:]), text)
            terminal.press("Escape")
        self.quit(terminal)
