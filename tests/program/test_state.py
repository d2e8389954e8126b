"""`trnav state` and `trnav index`."""
import csv
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from program import DATA, ProgramTest, run

SAMPLE = "cyclictest.dat"
MIDDLE = "+100ms"


class State(ProgramTest):
    def test_running_tasks_are_those_of_trace_cmd(self):
        for name in (SAMPLE, "armv7l-events.dat", "empty-cpus.dat"):
            text = subprocess.check_output(["trace-cmd", "report", "-R", "-t", "-i", DATA / name], text=True)
            rows = re.findall(r"(?m)^.*? \[(\d+)\] +(\d+)\.(\d{9}): (\w+):(.*)$", text)
            running, expected = {}, []
            for cpu, seconds, fraction, event, fields in rows:
                if event == "sched_switch":
                    running[int(cpu)] = (int(re.search(r"next_pid=(\d+)", fields)[1]), int(seconds + fraction))
                expected.append(dict(running))
            self.assert_same([{cpu["cpu"]: (cpu["pid"], cpu["since"]) for cpu in state["cpus"] if cpu["pid"] is not None}
                              for state in self.records("state", "--every", "37", name)], expected[36::37])

    def test_a_time_gives_what_its_event_does(self):
        for state in self.records("state", "--every", "2000", SAMPLE):
            del state["events"]
            self.assertEqual(self.records("state", "--at", f"{state['ts']}ns", SAMPLE), [state])

    def test_modes_and_calls_are_those_that_are_open(self):
        entry = self.records("report", "-F", "softirq_entry", SAMPLE)[100]
        state, = self.records("state", "--at", f"{entry['ts']}ns", SAMPLE)
        self.assertEqual(state["cpus"][entry["cpu"]]["modes"][-1],
                         {"mode": "softirq", "name": re.search(r"action=(\w+)", entry["text"])[1], "since": entry["ts"]})
        graph = "s390x-function-graph.dat"
        entry = self.records("report", "-F", "funcgraph_entry: depth == 3 && PID > 0", graph)[-1]
        state, = self.records("state", "--at", f"{entry['ts']}ns", graph)
        calls, = (task["calls"] for task in state["tasks"] if task["pid"] == entry["pid"])
        self.assertEqual((len(calls), calls[-1]["since"]), (4, entry["ts"]))

    def test_xml_and_csv_have_what_json_has(self):
        words = ("state", "--every", "100", "markers.dat")
        expected = [(task["pid"], task["state"]) for state in self.records(*words) for task in state["tasks"]]
        root = ElementTree.fromstring("\n".join(self.lines(*words, "--format", "xml")).encode())
        self.assert_same([(int(task.get("pid")), task.get("state")) for task in root.findall("state/recording/task")],
                         expected)
        self.assert_same([(int(row["pid"]), row["state"])
                          for row in csv.DictReader(self.lines(*words, "--format", "csv"))], expected)

    def test_it_says_what_to_record(self):
        for name, note in (("printk.dat", "record sched:sched_switch"), ("empty-cpus.dat", "CPUs that were not recorded"),
                           ("clock-tai.dat", "record sched:sched_migrate_task"),
                           ("s390x-function-graph.dat", "Many switches are missing")):
            self.assertIn(note, "\n".join(self.lines("state", "--at", "+0", name)))
            self.assertNotIn(note, "\n".join(self.lines("state", "--at", "+0", SAMPLE)))

    def test_each_of_several_files_is_unknown_after_its_own_end(self):
        states = self.records("state", "--at", f"{self.records('report', 'clock-tai.dat')[-1]['ts']}ns", SAMPLE,
                              "clock-tai.dat")
        self.assertEqual({state["file"]: {cpu["pid"] is None for cpu in state["cpus"]} for state in states},
                         {SAMPLE: {True}, "clock-tai.dat": {False}})

    def test_bad_usage(self):
        self.assert_fails(2, "either --at TIME or --every N", "state", SAMPLE)
        self.assert_fails(2, "outside the recording", "state", "--at", "1.5", SAMPLE)
        self.assert_fails(2, "not a number of events", "state", "--every", "0", SAMPLE)
        self.assert_fails(2, "is not text, jsonl or csv", "report", "--format", "xml", SAMPLE)


class SavedIndex(ProgramTest):
    def indexed(self, name=SAMPLE, mode=0o644):
        path = Path(shutil.copy(DATA / name, self.scratch()))
        path.chmod(mode)
        self.assertEqual(self.lines("index", path), [])
        return path, Path(f"{path}.trnav")

    def check_answers(self, path, note, name=SAMPLE, *flags):
        for words in (("state", "--at", MIDDLE), ("report", "-t")):
            done = run(*words, *flags, path)
            self.assertEqual((done.returncode, done.stdout), (0, run(*words, *flags, name).stdout))
            self.assertRegex(done.stderr, note if words[0] == "state" else f"{note}|^$")

    def test_it_changes_no_answer(self):
        for name in (SAMPLE, "lost-midstream.dat"):
            self.check_answers(self.indexed(name)[0], "^$", name)

    def test_nothing_is_written_unless_asked(self):
        path = Path(shutil.copy(DATA / SAMPLE, self.scratch()))
        self.lines("state", "--at", MIDDLE, path)
        self.assertEqual(os.listdir(path.parent), [SAMPLE])

    def test_a_stale_one_is_ignored_even_if_the_time_is_set_back(self):
        path, _ = self.indexed("lost-midstream.dat")
        before = path.stat()
        path.write_bytes((DATA / SAMPLE).read_bytes())
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.check_answers(path, "saved index is stale")

    def test_one_for_other_times_is_ignored(self):
        self.check_answers(self.indexed()[0], "other options", SAMPLE, "--ts-offset", "5")

    def test_damage_anywhere_is_noticed_or_harmless(self):
        path, index = self.indexed()
        whole = index.read_bytes()
        for at in range(0, len(whole), len(whole) // 12):
            for damaged in (whole[:at], whole[:at] + bytes(~byte & 255 for byte in whole[at:at + 8]) + whole[at + 8:]):
                index.write_bytes(damaged)
                self.check_answers(path, "saved index is damaged")

    def test_it_is_no_more_readable_than_the_recording(self):
        for mode in (0o600, 0o640, 0o644):
            self.assertEqual(self.indexed(mode=mode)[1].stat().st_mode & 0o777 & ~mode, 0)

    def test_a_pipe_has_none(self):
        self.assert_fails(1, "standard input", "index", "-")
