"""Following a text as it grows, in report and in the browser."""
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess

from following import EFFORT, FollowTest
from program import DATA, TRNAV, run
from terminal import PATIENCE, Tmux, browse

TEXTS = sorted(DATA.rglob("*.txt"))
PRINTED = ["cyclictest.dat", "lost-midstream.dat", "instances-v6.dat", "lock.dat", "s390x-function-graph.dat"]


def line(time, event="e", text="x=1", task="cat-1", cpu=0):
    return f"{task:>16} [{cpu:03}] {time:.6f}: {event}: {text}\n".encode()


def wakeup(time, wait, pid=7, name="late"):
    """The task is woken at that time, waits for so long, and runs for a moment."""
    def switch(at, old, new, state):
        return line(at, "sched_switch", f"prev_comm={old[0]} prev_pid={old[1]} prev_prio=120 prev_state={state} ==> "
                    f"next_comm={new[0]} next_pid={new[1]} next_prio=120", f"{old[0]}-{old[1]}")

    return (line(time, "sched_wakeup", f"comm={name} pid={pid} prio=120 target_cpu=000")
            + switch(time + wait, ("cat", 1), (name, pid), "R") + switch(time + wait + 1e-5, (name, pid), ("cat", 1), "S"))


class Following(FollowTest):
    def printed(self, name):
        return self.recording(run("report", "-t", name).stdout.encode(), "printed.txt")

    def report(self, path, *flags):
        """Unlike follow(), it leaves the format to the flags."""
        process = subprocess.Popen([TRNAV, "report", "--follow", path, *flags], stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, encoding="utf-8")
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        rest, messages = process.stdout.read(), process.stderr.read()
        self.assertEqual(process.wait(60), status, messages)
        return rest.splitlines(), messages


def time_last(line):
    time, _, rest = line.partition("\t")
    return rest, int(time.replace(".", "") or 0)


class Report(Following):
    def test_each_sample_in_pieces_gives_the_rows_of_its_file(self):
        feeders = []
        for seed, path in enumerate(EFFORT * [*TEXTS, *map(self.printed, PRINTED)]):
            feeder = self.feeder()
            feeder.send(path.read_bytes(), seed, cuts=12, ends=True)
            feeders.append((seed, path, self.report(feeder.path, "--fields", "ts,cpu,pid,event,text,lost")))
        for seed, path, process in feeders:
            with self.subTest(seed=seed, path=path.name):
                expected = self.lines("report", path, "--fields", "ts,cpu,pid,event,text,lost")
                rows = sorted(map(time_last, self.finish(process)[0]))
                for (row, time), (other, other_time) in zip(rows, sorted(map(time_last, expected)), strict=True):
                    self.assertEqual(row, other)
                    # A leaf's exit has no line of its own, and is held back by the rounding where a piece ends.
                    self.assertLessEqual(abs(time - other_time), 1000 if "funcgraph_exit" in row else 0, row)
                self.assertTrue(rows)

    def test_an_event_is_printed_while_the_pipe_is_open_and_a_late_one_is_not_left_out(self):
        feeder = self.feeder()
        feeder.send(line(2, text="x=2"))
        process = self.report(feeder.path)
        self.assertIn("x=2", process.stdout.readline())
        feeder.send(line(1, cpu=1))
        self.assertIn("x=1", process.stdout.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process), ([], ""))

    def test_it_ends_when_its_output_is_closed_though_the_source_is_quiet(self):
        process = self.report(self.recording(line(1)))
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_filter_may_name_what_has_not_come(self):
        for text, expected in (("b", ["2"]), ("a || b: y == 2", ["1", "2"]), ("!b", ["1", "3"]), ("y > 1", ["2"]),
                               ("a,c", ["1", "3"]), ("(b: y == 2) || c", ["2", "3"])):
            with self.subTest(text):
                feeder = self.feeder()
                feeder.send(line(1, "a"))
                process = self.report(feeder.path, "-F", text)
                if "," not in text:
                    self.assertIn("in this recording", process.stderr.readline())
                feeder.send(line(2, "b", "y=2") + line(3, "c", "y=0"), ends=True)
                self.assertEqual(re.findall(r" (\d)\.0+:", "".join(self.finish(process)[0])), expected)

    def test_a_filter_that_is_malformed_is_still_refused(self):
        feeder = self.feeder()
        feeder.send(line(1))
        self.assertIn('expected "=="', self.finish(self.report(feeder.path, "-F", "x = 1"), 2)[1])

    def test_a_time_is_not_counted_from_a_start_that_has_not_come(self):
        process = self.report(self.recording(b"# tracer: nop\n"), "--until", "+1s")
        self.assertIn("the start is not known", self.finish(process, 2)[1])

    def test_a_field_may_turn_out_to_be_text(self):
        feeder = self.feeder()
        feeder.send(line(1))
        process = self.report(feeder.path, "--fields", "x")
        self.assertEqual(process.stdout.readline().strip(), "1")
        feeder.send(line(2, text="x=none"), ends=True)
        self.assertEqual(self.finish(process)[0], ["none"])

    def test_a_file_is_followed_until_it_is_truncated_or_replaced(self):
        def replace(path):
            self.recording(line(9, text="x=9")).replace(path)

        for change, cause in ((lambda path: path.write_bytes(b""), "truncated"), (replace, "replaced"),
                              (lambda path: os.pwrite(writer.fileno(), 5 * line(9, text="x=9"), 0), "truncated")):
            path = self.recording(b"")
            process = self.report(path)
            with self.subTest(cause), open(path, "wb", buffering=0) as writer:
                for time in (1, 2):
                    writer.write(line(time, text=f"x={time}"))
                    self.assertIn(f"x={time}", process.stdout.readline())
                change(path)
                rest, messages = self.finish(process, 3)
                self.assertEqual(rest, [])
                self.assertIn(f"reading has stopped: the file was {cause}", messages)

    def test_it_stops_at_the_size_that_is_given_with_whole_lines(self):
        feeder, lines = self.feeder(), [line(1 + n / 1000, text=f"x={n:05}") for n in range(10000)]
        feeder.send(b"".join(lines))
        rows, messages = self.finish(self.report(feeder.path, "--max-size", "100k", "--fields", "x"), 3)
        self.assertEqual(list(map(int, rows)), list(range(100000 // len(lines[0]))))
        self.assertIn("the limit of 100.0 kB is reached", messages)

    def test_it_reads_no_more_than_a_file_may_hold(self):
        feeder, lines = self.feeder(), [line(1 + n / 1000, text=f"x={n:05}") for n in range(10000)]
        feeder.send(lines[0])
        process = self.report(feeder.path, "--fields", "x")
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (300000, 300000))
        feeder.send(b"".join(lines[1:]))
        self.assertEqual(list(map(int, self.finish(process, 3)[0])), list(range(300000 // len(lines[0]))))

    def test_it_leaves_half_of_the_disk_free(self):
        def on_small_disk(*words):
            """The disk has 1 MiB, and only this process sees it."""
            return subprocess.run(["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=1M none "$TMPDIR" && exec "$@"',
                                   "sh", *words], input=content, capture_output=True, env=os.environ | {"TMPDIR": str(self.scratch())})

        content = b""
        if not shutil.which("unshare") or on_small_disk("true").returncode:
            self.skipTest("a user may not mount a tmpfs here")
        length = len(line(1, text="x=00000"))
        for size, status in ((500 << 10, 0), (520 << 10, 3)):
            content = b"".join(line(1 + n / 10000, text=f"x={n:05}") for n in range(size // length))
            done = on_small_disk(TRNAV, "report", "--follow", "--fields", "x", "-")
            self.assertEqual((done.returncode, b"half of the free disk" in done.stderr), (status, bool(status)), done.stderr)
            self.assertAlmostEqual(len(done.stdout.split()) * length, min(size, 512 << 10), delta=4096)

    def test_it_stops_on_a_filter_or_a_span(self):
        events = wakeup(1, 0.001) + wakeup(2, 0.009, 8, "other") + wakeup(3, 0.006) + line(4, "rare") + wakeup(5, 0.02)
        for flags, time in ((["rare"], "4.0"), (["next_pid == 8"], "2.009"), (["wakeup>5ms"], "2.009"),
                            (["wakeup > 5ms", "--task", "late"], "3.006"), (["runqueue>10ms"], "5.02")):
            with self.subTest(flags):
                feeder = self.feeder()
                feeder.send(events, cuts=4)
                self.assertIn(f"{flags[0]} is met at {time}", self.finish(self.report(feeder.path, "--stop-on", *flags))[1])

    def test_it_tells_of_a_condition_that_is_misspelt_unmet_or_faulty(self):
        for condition, status, messages in (("wakup>5ms", 0, "(?s)--stop-on: .*wakup.*was not met"),
                                            ("block>1ms", 0, "block>1ms was not met"),
                                            ("b: y = 2", 2, '--stop-on: expected "=="')):
            with self.subTest(condition):
                feeder = self.feeder()
                feeder.send(line(1, "a"))
                process = self.report(feeder.path, "--stop-on", condition)
                process.stdout.readline()
                feeder.send(line(2, "b", "y=2"), ends=True)
                self.assertRegex(self.finish(process, status)[1], messages)

    def test_it_stops_on_spans_that_are_paired_or_timed(self):
        for name, kind in (("disk-work.dat", "block"), ("causes/late-timer.dat", "timer")):
            path = self.printed(name)
            longest = self.records("spans", kind, path, "--top", "1")[0]
            with self.subTest(kind):
                feeder = self.feeder()
                feeder.send(path.read_bytes(), cuts=6)
                process = self.report(feeder.path, "--stop-on", f"{kind}>{longest['duration'] - 1}ns", "-F", "CPU == 99")
                self.assertIn(f"is met at {longest['end'] // 10**9}.{longest['end'] % 10**9:09}", self.finish(process)[1])

    def test_what_cannot_be_followed_is_refused(self):
        self.assert_fails(1, "cannot be followed", "report", "--follow", "cyclictest.dat")
        self.assert_fails(2, "one recording", "report", "--follow", "a", "b")
        self.assert_fails(2, "no --count", "report", "--follow", "--count", "-")
        self.assert_fails(2, "goes with --follow", "report", "--max-size", "1G", "-")
        self.assert_fails(2, "not a size", "report", "--follow", "--max-size", "1X", "-")


class Browser(Following):
    def start(self, content, *flags, **options):
        feeder = self.feeder()
        feeder.send(content)
        terminal = self.keep(browse(feeder.path, *flags, **options))
        terminal.see("following:")
        return feeder, terminal

    def answers(self, terminal):
        """What the views say, without the headings, which name the file."""
        found = []
        for key, sign in (("7", "LIFETIME"), ("8", "spans"), ("D", "finding"), ("9", " by event"), ("g6", "State at")):
            terminal.type("1" + key)
            terminal.see(sign)
            terminal.see_no("Following tasks")
            terminal.see_no("up to")
            path = terminal.home / f"{len(found)}.txt"
            terminal.enter(f":write {path}")
            terminal.see("wrote")
            found.append(path.read_text().splitlines()[1:])
        return found

    def test_the_final_answers_are_those_of_the_file(self):
        for seed, path in enumerate(EFFORT * list(map(self.printed, PRINTED[:4]))):
            with self.subTest(seed=seed):
                content = path.read_bytes()
                feeder, terminal = self.start(content[:60000], width=160, height=40)
                terminal.type("D" if seed % 2 else "8")
                feeder.send(content[60000:], seed, cuts=12, ends=True)
                terminal.see_no("following:")
                terminal.see_no("reading")
                self.assertEqual(self.answers(terminal), self.answers(self.open(path, width=160, height=40)))
                self.quit(terminal)

    def test_the_cursor_follows_until_it_is_moved_up(self):
        feeder, terminal = self.start(b"".join(line(n, text=f"x={n}") for n in range(1, 50)))
        terminal.see_selected("x=49")
        feeder.send(line(50, text="x=50"))
        terminal.see_selected("x=50")
        terminal.type("k")
        feeder.send(line(51, "other", "x=51", cpu=3))
        terminal.see("reading: 51 events", "G follow")
        terminal.see_selected("x=49")
        terminal.type("G")
        terminal.see_selected("x=51")
        feeder.send(line(50.5, text="x=late") + line(52, text="x=52"))
        terminal.see_selected("x=52")
        self.assertRegex(terminal.text(), r"(?s)x=50.*x=late.*x=51")
        self.quit(terminal)

    def test_filters_counts_and_views_keep_up(self):
        feeder, terminal = self.start(wakeup(1, 0.001))
        terminal.enter("fsched_wakeup")
        terminal.see("1 of 3 events")
        feeder.send(wakeup(2, 0.002))
        terminal.see("2 of 6 events")
        terminal.type("U8")
        terminal.see("2 wakeup spans", "up to 2.002010")
        feeder.send(wakeup(3, 0.030) + line(3.1, "new_kind"))
        terminal.see("3 wakeup spans", "30.000 ms", "up to 3.1")
        terminal.type("D")
        terminal.see("late-7")
        terminal.type("5")
        terminal.see("CPU 0", "late-7")
        feeder.send(wakeup(4, 0.050, 9, "later"))
        terminal.see("later-9")
        self.quit(terminal)

    def test_a_key_stops_the_reading_and_q_asks_once_until_it_is_saved(self):
        for stop in ("C-k", "C-c"):
            feeder, terminal = self.start(line(1) + line(2) + line(3)[:-2])
            terminal.press(stop)
            terminal.see("reading has stopped")
            terminal.type("g")
            terminal.see(" 2 events")
            if stop == "C-k":
                terminal.type("q")
                terminal.see("exist nowhere else")
            else:
                terminal.enter(":export ftrace kept.txt")
                terminal.see("exported 2 events")
            terminal.type("q")
            self.assertEqual(terminal.exit_status(), 0)

    def pipeline(self, writer):
        """Unlike a feeder, this writer gets the terminal's signals."""
        terminal = self.keep(Tmux(shlex.join(["sh", "-c", f"trap : INT; ({writer}) | {shlex.quote(TRNAV)} -"])))
        terminal.see("following:")
        return terminal

    def test_a_pipe_whose_writer_dies_of_ctrl_c_has_not_ended_by_itself(self):
        for typed in ("", "", "", "fe"):
            terminal = self.pipeline(f"cat {self.recording(line(1))}; exec sleep 100")
            terminal.type(typed + "\x03")
            terminal.see("reading has stopped")
            terminal.see_no("following")
            terminal.type("q")
            terminal.see("exist nowhere else")
            self.quit(terminal)

    def test_what_a_writer_sends_as_it_ends_on_ctrl_c_is_kept(self):
        first, last = self.recording(line(1)), self.recording(line(2) + line(3)[:-2])
        terminal = self.pipeline(f"trap 'sleep 0.1; cat {last}' INT; cat {first}; sleep 100")
        terminal.press("C-c")
        terminal.see_no("following")
        terminal.see_no("reading 9")
        terminal.type("g")
        terminal.see(" 2 events")
        self.quit(terminal)

    def test_a_stop_at_a_limit_is_not_forgotten_at_the_next_key(self):
        feeder, terminal = self.start(line(1), "--max-size", "1k")
        feeder.send(100 * line(2))
        terminal.see("the limit of")
        terminal.type("k")
        terminal.see("stopped early")
        terminal.press("C-k")
        terminal.see("the limit of")
        self.quit(terminal)

    def test_q_does_not_ask_after_a_pipe_has_ended(self):
        feeder, terminal = self.start(line(1))
        feeder.end()
        terminal.see_no("following")
        terminal.type("q")
        self.assertEqual(terminal.exit_status(), 0)

    def test_an_export_while_following_has_what_had_come(self):
        feeder, terminal = self.start(wakeup(1, 0.001))
        terminal.enter(":export ftrace kept.txt")
        terminal.see("exported 3 events")
        feeder.send(wakeup(2, 0.001))
        terminal.see("6 events")
        self.assertEqual(len(self.records("spans", "wakeup", terminal.home / "kept.txt")), 1)
        self.quit(terminal)

    def test_an_export_right_after_the_stop_has_all_that_came(self):
        path = self.recording(b"".join(line(1 + n / 1000) for n in range(300000)))
        terminal = self.keep(browse(path, "--follow"))
        terminal.see("following:")
        terminal.enter("\x0b:export ftrace kept.txt")
        terminal.see("exported 300,000 events")
        self.quit(terminal)

    def test_a_note_is_kept_if_one_quits_while_following(self):
        path, state = self.recording(line(1) + line(2)), str(self.scratch())
        terminal = self.keep(browse(path, "--follow", XDG_STATE_HOME=state))
        terminal.see("following: 2 events")
        terminal.enter("Alook here")
        terminal.see("noted")
        self.quit(terminal)
        self.open(path, XDG_STATE_HOME=state).see("1 note")

    def test_the_cursor_goes_to_what_it_stopped_on(self):
        feeder, terminal = self.start(wakeup(1, 0.001), "--stop-on", "wakeup>5ms")
        terminal.see("waiting for wakeup>5ms")
        feeder.send(wakeup(2, 0.007) + wakeup(3, 0.001))
        terminal.see("stopped on wakeup>5ms", "^E cut")
        terminal.see_selected("2.007000", "late-7")
        terminal.type("w")
        terminal.see("7.000 ms")
        self.quit(terminal)

    def test_a_match_is_shown_once_a_prompt_is_closed(self):
        feeder, terminal = self.start(line(1), "--stop-on", "rare")
        terminal.see("--stop-on: ", "rare")
        terminal.type("fe")
        feeder.send(line(2, "rare") + line(3), ends=True)
        terminal.see("2 of 3 events")
        terminal.press("Escape")
        terminal.see("stopped on rare")
        terminal.see_selected("2.000000")
        self.quit(terminal)

    def test_a_heading_does_not_count_the_losses_that_lines_tell_of(self):
        feeder, terminal = self.start(b"# tracer: nop\n# entries-in-buffer/entries-written: 2/7   #P:1\n" + line(1))
        terminal.see("5 lost")
        feeder.send(b"CPU:0 [LOST 5 EVENTS]\n" + line(2), ends=True)
        terminal.see(" 2 events", " 5 lost")
        self.assertEqual(terminal.text().count("lost 5 events"), 1)
        self.quit(terminal)
