"""The State pane, the Timeline and the Tasks table."""
import re

from browsing import SAMPLE, TOTAL, BrowserTest, shown_time
from program import DATA


class StateViews(BrowserTest):
    def at_switch(self, number=200, **options):
        switch = self.events("-F", "sched_switch: next_pid != 0")[number]
        terminal = self.open(**options)
        terminal.enter(":" + shown_time(switch))
        self.see_cursor(terminal, switch)
        return terminal, switch, f"{switch['fields']['next_comm']}-{switch['fields']['next_pid']}"

    def test_the_state_follows_the_cursor_and_leads_to_causes(self):
        terminal, switch, task = self.at_switch()
        terminal.press("i")
        terminal.see(f"State at {shown_time(switch)}", f"CPU {switch['cpu']}  {task} for 0 ns")
        terminal.press(")")
        terminal.see_no(f"State at {shown_time(switch)}")
        terminal.press("Tab")
        terminal.see_selected(f"CPU {switch['cpu']} {task} for")
        terminal.press("Enter")
        self.see_cursor(terminal, switch)
        self.quit(terminal)

    def test_priorities_read_as_people_set_them(self):
        switch = self.events("-F", "sched_switch: prev_prio == 120 && next_prio == 19")[0]
        terminal = self.open()
        terminal.enter(":" + shown_time(switch))
        self.see_cursor(terminal, switch)
        for keys in (["6"], ["5", *["j"] * switch["cpu"]]):
            terminal.press(*keys)
            screen = terminal.see("State at" if keys == ["6"] else ">CPU 1", "-602 for 0 ns, RT 80", "-600 for 0 ns, nice 0")
            self.assertNotIn("prio", screen)
        self.assertIn("-602 for 0 ns, prio 19", "\n".join(self.lines("state", "--at", shown_time(switch), SAMPLE)))

    def test_a_cause_that_a_filter_hides_is_shown_unfiltered(self):
        terminal = self.open(SAMPLE, "-F", "softirq_entry")
        terminal.press("G", "6")
        terminal.see_selected("CPU 0")
        terminal.press("Enter")
        terminal.see_selected("sched_switch")
        terminal.see("unfiltered")

    def test_the_timeline_zooms_on_the_shared_cursor_without_colour(self):
        terminal, switch, task = self.at_switch(NO_COLOR="1")
        terminal.press("m", "a", "5", *["j"] * switch["cpu"])
        terminal.see("Timeline all", f">CPU {switch['cpu']}", f"CPU {switch['cpu']}  {task} for 0 ns")
        terminal.press(*["+"] * 40)
        terminal.see("1 ns a column", "▐" + task[:3])
        terminal.press("l", "l", "z")
        terminal.see_no(", 1 ns a column")
        self.assertRegex(terminal.text(), r"(?m)^ +a.*┃")
        terminal.press("'", "a", "1")
        self.see_cursor(terminal, switch)
        self.quit(terminal)

    def test_the_timeline_stands_above_the_list_with_a_lane_for_a_task(self):
        terminal = self.open()
        terminal.press("7")
        terminal.see("LIFETIME", "cyclictest-602")
        terminal.enter("/cyclictest-602")
        terminal.press("P", "v")
        terminal.until(lambda: re.search(r"(?s)Timeline.*\n cyclictest-602 +░▁{9}.*CPU 3.*EVENT", terminal.text()), "its lane")
        self.quit(terminal)

    def test_the_timeline_marks_losses(self):
        terminal = self.open("lost-midstream.dat")
        terminal.press("5")
        terminal.until(lambda: re.search(r"CPU \d .*!", terminal.text()), "a gap")

    def test_a_file_that_has_ended_runs_no_task_on(self):
        terminal = self.open(SAMPLE, str(DATA / "armv7l-events.dat"), width=120)
        terminal.press("5")
        terminal.until(lambda: len(re.findall(r"(?m)^.CPU \d \S+ +\S*[?]{40}", terminal.text())) == 6, "unknown lanes")
        terminal.press("7")
        terminal.see("LIFETIME", "armv7l")
        self.assertNotRegex(terminal.text(), r"\d\d\.\d+ s")

    def test_tasks_are_sorted_and_filtered(self):
        switches = [event["fields"]["next_pid"] for event in self.events("-F", "sched_switch: next_pid != 0")]
        busiest = max(set(switches), key=switches.count)
        terminal = self.open()
        terminal.press("7")
        terminal.see("cyclictest-602")
        terminal.press(">", ">", ">")
        terminal.see_selected(f"-{busiest} ", f"{switches.count(busiest):,} ")
        terminal.press("Enter")
        terminal.see(f"TASK == {busiest}", TOTAL)

    def test_tasks_are_sorted_by_keys_that_are_typed_ahead(self):
        switches = [event["fields"]["next_pid"] for event in self.events("-F", "sched_switch: next_pid != 0")]
        terminal = self.open()
        terminal.type("7>>>")
        terminal.see_selected(f"-{max(set(switches), key=switches.count)} ")
        self.quit(terminal)

    def test_views_say_what_to_record(self):
        terminal = self.open("printk.dat")
        for key, title in (("5", "Timeline"), ("7", "LIFETIME"), ("6", "State at")):
            terminal.press(key)
            terminal.see(title, "record sched:sched_switch")
        self.quit(terminal)
