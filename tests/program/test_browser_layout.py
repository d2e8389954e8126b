"""What the list shows at each width, the title, the menu, and that no key or message goes unseen."""
import re

from browsing import SAMPLE, BrowserTest
from program import DATA
from terminal import Tmux


def rows_of(terminal: Tmux) -> list[str]:
    """The list's rows, without any pane beside them."""
    return [row.split("│")[0].rstrip() for row in terminal.text().splitlines() if re.match(r" +\d+\.\d{6} ", row)]


def resize(terminal: Tmux, width: int, height: int) -> None:
    terminal.resize(width, height)
    terminal.until(lambda: len(terminal.text().splitlines()[-2].rstrip()) == width - 1, f"a frame of {width} columns")
    terminal.wait_until_still()


class Widths(BrowserTest):
    def test_a_switch_shows_its_state_and_its_next_task(self) -> None:
        for file in (SAMPLE, "instances-v6.dat", "clock-tai.dat", DATA / "causes/not-preempted.dat"):
            switches = self.events("-F", "sched_switch", file=file)
            terminal = self.open(file, "-F", "sched_switch")
            for width in (80, 100, 160):
                resize(terminal, width, 24)
                self.assertGreater(len(rows_of(terminal)), 5)
                for row, switch in zip(rows_of(terminal), switches):
                    fields = switch["fields"]
                    name = fields["next_comm"] if fields["next_pid"] else "<idle>"
                    self.assertRegex(row, rf"sched_switch +[A-Z]\S* → {re.escape(name[:10])}.*-{fields['next_pid']}\b")
            self.quit(terminal)

    def test_a_switch_keeps_its_next_task_beside_long_times_files_and_buffers(self) -> None:
        for flags, arrow in (((), "→"), (("--ascii",), "==>")):
            terminal = self.open("clock-tai.dat", *flags, "-F", 'sched_switch: next_comm == "rcu_preempt"',
                                 str(DATA / "instances-v6.dat"))
            terminal.see(f"R {arrow} rcu_preempt-")
            terminal.press("Enter")
            terminal.see(f"Brief  R {arrow} rcu_preempt-")

    def test_the_mark_of_a_cut_never_touches_a_tasks_id(self) -> None:
        switch = ("  x-1 [000] ..... 5.{0:06}: sched_switch: prev_comm=x prev_pid=1 prev_prio=120 prev_state=S ==> "
                  "next_comm={1} next_pid=4194301 next_prio=9\n")
        lines = "".join(switch.format(length * 10, "n" * length) for length in range(1, 16))
        terminal = self.open(self.recording(lines.encode(), "long.txt"))
        terminal.enter("Aa note that is long enough to cover the rest")
        for width in (80, 66):
            resize(terminal, width, 24)
            self.assertEqual(terminal.text().count("-4194301,"), 15, terminal.text())

    def test_a_marks_letter_does_not_touch_the_time(self) -> None:
        terminal = self.open()
        terminal.press("m", "a")
        terminal.see("mark a")
        for width in (80, 120, 200):
            resize(terminal, width, 24)
            self.assertRegex(terminal.text(), r"(?m)^a 187\.263473 ")

    def test_the_tasks_column_is_as_wide_as_the_longest_that_a_row_shows(self) -> None:
        longest = max(len(f"{event['comm']}-{event['pid']}") for event in self.events())
        self.open(width=120).see(f" {'TASK':{longest}} FLAGS ")

    def test_a_wider_window_never_shows_less(self) -> None:
        terminal = self.open("armv7l-events.dat")
        terminal.enter(":50%")
        terminal.see("50%")
        seen: dict[int, int] = {}
        for width in (*range(60, 84, 4), *range(84, 100), *range(100, 201, 4)):
            resize(terminal, width, 24)
            for number, row in enumerate(rows_of(terminal)):
                shown = re.sub(r"(?: (?:took|waited))? [\d.]+ [mun]?s$|[ …]", "", row)
                self.assertGreaterEqual(len(shown), seen.get(number, 0), f"at {width} columns: {row}")
                seen[number] = len(shown)
        self.assertGreater(max(seen.values()), 100)

    def test_the_kernels_text_is_a_key_away_and_both_are_searched(self) -> None:
        terminal = self.open(DATA / "causes/inversion.dat")
        terminal.enter("/futex")
        terminal.see_selected("sys_enter futex(")
        terminal.press("Escape", "R")
        terminal.see_selected("NR 202")
        terminal.see("THE KERNEL'S TEXT")
        self.quit(terminal)

    def test_times_get_more_digits_where_microseconds_do_not_tell_rows_apart(self) -> None:
        lines = "".join(f"  x-1 [000] ..... 5.{step * 100:09}: tick: n={step}\n" for step in range(40))
        self.open(self.recording(lines.encode(), "dense.txt")).see("5.000000300")

    def test_a_function_graph_gets_most_of_the_row(self) -> None:
        terminal = self.open("s390x-function-graph.dat")
        terminal.until(lambda: any(0 < re.search(r"\w+\(\)|$", row).start() < 40 for row in rows_of(terminal)), "a call")


class Finding(BrowserTest):
    def test_the_title_names_the_view_at_any_width(self) -> None:
        for width in (30, 50, 80):
            terminal = self.open(width=80)
            terminal.type("9")
            terminal.resize(width, 24)
            terminal.until(lambda: len(title := terminal.text().splitlines()[0]) <= width and "9 Statistics" in title, "its name")
            self.assertNotRegex(terminal.text().splitlines()[0], r" \d +\d ")

    def test_the_menu_reaches_views_commands_and_keys_by_name(self) -> None:
        terminal = self.open()
        terminal.see("M Menu")
        terminal.type("M")
        terminal.see("Header", "Statistics", "Diagnose", "goto", "export")
        terminal.enter("tasks")
        terminal.see("LIFETIME")
        terminal.type("qM")
        terminal.enter("goto")
        terminal.enter("#100")
        terminal.see("#100 ")
        terminal.type("M")
        terminal.enter("only cpu")
        terminal.see("CPU == ")
        self.quit(terminal)

    def test_no_key_does_nothing_in_silence(self) -> None:
        terminal = self.open()
        terminal.wait_until_still()
        for key, answer in (("k", "no more that way"), ("U", "U has nothing to do"), ("@", "@ is no key here"),
                            ("Tab", "Tab has nothing to do")):
            terminal.press(key)
            terminal.see(answer)
        terminal.press("j")
        terminal.see("#2 ")
        self.assertNotIn("nothing to do", terminal.text())

    def test_a_key_that_changes_only_the_filters_is_not_called_idle(self) -> None:
        terminal = self.open()
        terminal.type("5")
        terminal.see("a column")
        terminal.wait_until_still()
        terminal.press("c")
        terminal.see("CPU == 3")
        self.assertNotIn("nothing to do", terminal.text())

    def test_an_idle_key_is_named_as_it_was_pressed(self) -> None:
        terminal = self.open("s390x-function-graph.dat")
        terminal.type("0\tg")
        terminal.see(">function_graph")
        terminal.wait_until_still()
        terminal.press("=")
        terminal.see("= has nothing to do")

    def test_the_menu_lines_up_whatever_it_lists(self) -> None:
        terminal = self.open()
        terminal.type("Mof-type")
        rows = terminal.see("with: of-type", "previous-of-type").splitlines()[2:4]
        self.assertEqual(rows[0].index("The "), rows[1].index("The "))

    def test_the_least_window_has_a_row_of_an_explanation(self) -> None:
        terminal = self.open()
        terminal.type("D")
        terminal.see("findings")
        terminal.press("Enter")
        terminal.see("Causes, from")
        terminal.resize(30, 6)
        terminal.until(lambda: "Why" in terminal.text().splitlines()[2], "its heading")
        terminal.see_selected("cyclictest-602")
        self.quit(terminal)

    def test_the_panes_get_the_rows_that_an_explanation_leaves(self) -> None:
        terminal = self.open(DATA / "causes/inversion.dat", width=170, height=44)
        terminal.type("D")
        terminal.see("To see more")
        terminal.press("Enter")
        terminal.see("by priority inversion", "ran     35.326159773", "─ Header", "─ Buffers")
        terminal.press("Tab")
        terminal.see_selected("35.278276", "sched_switch")
        terminal.press("Tab")
        terminal.see_selected("was held up")
        resize(terminal, 170, 36)
        self.assertNotIn("─ Header", terminal.see("ran     35.326159773"))

    def test_a_long_message_is_not_cut(self) -> None:
        path = self.scratch() / ("a" * 90)
        path.write_text("")
        terminal = self.open()
        terminal.enter(f":write {path}")
        terminal.until(lambda: f"{path}:existsalready" in "".join(terminal.text().split()), "all of it")

    def test_a_search_in_the_flame_graph_gives_its_total_and_its_zoom(self) -> None:
        branches = self.records("calls", "s390x-function-graph.dat", "--least", "0")
        outermost = [branch for branch in branches if "lock" in branch["name"] and not any("lock" in name for name in branch["path"][:-1])]
        share = 100 * sum(branch["total"] for branch in outermost) / sum(branch["self"] for branch in branches)
        terminal = self.open("s390x-function-graph.dat")
        terminal.type("0")
        terminal.see("TOTAL")
        terminal.enter("\t/lock")
        terminal.see(f"matches: {share:.1f}% in all", "zoomed to")
        self.quit(terminal)
