"""The config file, in the browser and in the subcommands."""

import os
from pathlib import Path

from browsing import SAMPLE, BrowserTest
from program import run
from terminal import Tmux, browse
from test_browser_terminal import colours_of

FIRST_RELEASE = Path(__file__).with_name("first_release.config").read_text()
FILTERS = """[filters]
sleeps = sched_switch: prev_state == "S"
either = CPU == 1 || CPU == 2
both = @sleeps && @either
typo = sched_swich
outer = irq || @typo
loop = irq || @loop
"""


class ConfigTest(BrowserTest):
    def folder_with(self, content: str | bytes, under: str = "trnav") -> str:
        folder = self.scratch()
        (folder / under).mkdir(parents=True)
        (folder / under / "config").write_bytes(content.encode() if isinstance(content, str) else content)
        return str(folder)

    def environment(self, content: str | bytes) -> dict[str, str]:
        return os.environ | {"XDG_CONFIG_HOME": self.folder_with(content)}

    def open_with(self, content: str, **options: object) -> Tmux:
        return self.open(XDG_CONFIG_HOME=self.folder_with(content), **options)

    def count(self, text: str, **options: object) -> int:
        return int(self.lines("report", "--count", "-F", text, SAMPLE, **options)[0])


class TheFile(ConfigTest):
    def test_every_setting_of_the_first_release_is_read(self):
        terminal = self.open_with(FIRST_RELEASE)
        terminal.enter("f@cpu-1_sleeps")
        self.see_count(terminal, "-F", 'sched_switch: prev_state == "S" && CPU == 1')
        self.quit(terminal)

    def test_it_is_read_however_it_was_saved(self):
        text = "[Filters]\n\n\t# note\n  ONE\t=CPU == 1 \ntwo = @one && sched"
        for content in (text, "\ufeff" + text.replace("\n", "\r\n") + "\r\n", text.replace("\n", "\r")):
            self.assertEqual(self.count("@two", env=self.environment(content)), self.count("CPU == 1 && sched"))

    def test_the_default_folder_is_under_home(self):
        environment = os.environ | {"XDG_CONFIG_HOME": "", "HOME": self.folder_with(FILTERS, ".config/trnav")}
        self.assertEqual(self.count("@either", env=environment), self.count("CPU & CPUS{1,2}"))

    def test_a_fault_in_it_stops_only_the_commands_that_use_it(self):
        for content, message in [
            ("a = sched\n", "config:1: a heading such as [keys] must come before"),
            ("[filters]\r\n\r\na b = sched\r\n", "config:3: expected NAME = VALUE"),
            ("[filters]\na = sched\nA = irq\n", "config:3: a is set on line 2 already"),
            ("[filter]\n", "config:1: expected [keys], [colours], [columns] or [filters]"),
            (FILTERS.encode("utf-16"), "config:1: this is not UTF-8 text"),
            (b"#" * (1 << 21), "config: it is over the limit"),
        ]:
            environment = self.environment(content)
            self.assert_fails(2, message, "report", "-F", "@a", SAMPLE, env=environment)
            self.assertEqual(self.count("sched", env=environment), self.count("sched"))

    def test_the_browser_tells_the_line_and_the_cause_of_a_fault(self):
        for content, message in [
            ("[keys]\nnonsense", "2: expected NAME = VALUE"),
            ("[keys]\npage-dwn = x", '2: no action "page-dwn"; did you mean page-down?'),
            ("[keys]\nquit = Ctrl-X", '2: no key "Ctrl-X"'),
            ("[keys]\nquit = ^m", "2: terminals keep ^M"),
            ("[keys]\nquit = M-b", "2: M-b works only at a prompt"),
            ("[keys]\naccept = a", "2: a types text at a prompt"),
            ("[keys]\nquit = x\ndown = x", "3: x is given to quit already"),
            ("[keys]\nquit = " + " ".join("abcdefghijklmnopqrstuvwxyz"), "2: that is too many keys"),
            ("[colors]\naccent = 256", '2: no colour "256"'),
            ("[colours]\nink = red", "2: expected quiet, heading,"),
            ("[colours]\npalette = " + "1 " * 13, "2: a palette has at most 12"),
            ("[columns]\ncpu = 8", "2: cpu is auto, on or off"),
            ("[columns]\ntask = 3", "2: task is auto, on, off, or a width"),
            ("[columns]\npid = on", "2: expected time, cpu,"),
        ]:
            folder = self.folder_with(content)
            terminal = self.keep(browse(SAMPLE, width=250, XDG_CONFIG_HOME=folder))
            terminal.see(f"trnav: {folder}/trnav/config:{message}")
            self.assertEqual(terminal.exit_status(), 2)


class Looks(ConfigTest):
    def test_keys_are_rebound_in_the_hints_and_the_help_too(self):
        terminal = self.open_with("[keys]\nfilter = f5 x\nsearch =\nhelp = j\nview-latency = L\naccept = ^g\n")
        screen = terminal.see("F5 filter", "j help", "L Latency")
        self.assertNotIn("search", screen)
        for key, text in (("F5", "sched"), ("x", "CPU == 1")):
            terminal.press("/", "f", key)
            terminal.type(text)
            terminal.see(f"filter: {text}", "^G accept")
            terminal.press("C-g")
        self.see_count(terminal, "-F", "sched && CPU == 1")
        terminal.press("j")
        self.assertRegex(terminal.see("Where to start"),
                         r"(?s)L w +The worst wakeup.*no key +Where events were lost.*\n +Down +One row down")
        self.quit(terminal)

    def test_colours_are_used_where_the_terminal_has_them(self):
        config = "[colours]\naccent = 208\nheading = Green\nquiet = default\npalette = 5 5\n"
        for options, expected in (({}, {208, 2, 5}), ({"NO_COLOR": "1"}, set())):
            terminal = self.open_with(config, **options)
            terminal.see("? help")
            # A task gets its colour only once its name is final.
            terminal.until(lambda: colours_of(terminal) == expected, f"just the colours {expected}")
        terminal = self.open_with(config, TERM="screen")
        terminal.until(lambda: {colour for colour in colours_of(terminal) if colour >= 8 or colour in (2, 5)} == {2, 5},
                       "just the colours 2 and 5")

    def test_columns_are_hidden_shown_and_sized(self):
        terminal = self.open_with("[columns]\ntime = off\ncpu = off\nfile = 9\nflags = on\ntask = 30\nevent = 25\n")
        self.assertEqual(terminal.text().splitlines()[2], f" {'TASK':30} FLAGS EVENT")
        terminal.see_selected("trace-cmd-597 d..3. sched_waking")


class NamedFilters(ConfigTest):
    def test_a_name_stands_for_its_filter_in_parentheses(self):
        environment = self.environment(FILTERS)
        for named, written in [
            ("@either && irq", "(CPU == 1 || CPU == 2) && irq"),
            ("@sleeps || irq", '(sched_switch: prev_state == "S") || irq'),
            ("!@both", '!((sched_switch: prev_state == "S") && CPU & CPUS{1,2})'),
            ("sched: @either", "sched: CPU == 1 || CPU == 2"),
            ('COMM ~ @either || TEXT =~ "@either" || irq', "irq"),
        ]:
            self.assertEqual(self.count(named, env=environment), self.count(written), named)
        rows = self.lines("stats", "--by", "@either", "--format", "csv", SAMPLE, env=environment)
        self.assertIn(f"1,{self.count('CPU & CPUS{1,2}')}", rows)

    def test_a_fault_names_the_line_that_has_it(self):
        environment = self.environment(FILTERS)
        for text, message in [
            ("@sleep", 'named "sleep"; did you mean sleeps?'),
            ("@outer", 'config:5: no event or system "sched_swich"'),
            ("@loop", "config:7: @loop is defined by itself"),
        ]:
            self.assert_fails(2, message, "report", "-F", text, SAMPLE, env=environment)
        self.assertEqual(run("report", "-F", "@outer", SAMPLE, env=environment).stderr.count("config:"), 1)

    def test_names_that_double_at_each_level_meet_the_limit(self):
        doubling = "[filters]\nn0 = irq\n" + "".join(f"n{level + 1} = @n{level} || @n{level}\n" for level in range(40))
        self.assert_fails(2, "over the limit", "report", "-F", "@n40", SAMPLE, env=self.environment(doubling))

    def test_names_are_completed_searched_for_and_listed(self):
        terminal = self.open_with(FILTERS)
        terminal.enter("/@sl\t")
        self.see_cursor(terminal, self.events("-F", 'sched_switch: prev_state == "S"')[0])
        terminal.type("firq && @\t")
        terminal.see("6 choices", "@both")
        terminal.enter("e\t")
        self.see_count(terminal, "-F", "irq && CPU & CPUS{1,2}")
        terminal.enter("?/@both")
        terminal.see_selected("@both @sleeps && @either")
        self.quit(terminal)
