"""`trnav calls`, the Calls view and function_graph in the list, against plain pairing over `trnav report`."""

import collections
import re
from collections.abc import Callable

from browsing import BrowserTest, listed_time, shown_time
from program import DATA, ProgramTest, Record, run

GRAPH = "s390x-function-graph.dat"
CHAINS = ("perf-callchain.data", "--kallsyms", "perf.kallsyms")
Path = tuple[str, ...]


class Call:
    def __init__(self, entry: Record | None, caller: "Call | None") -> None:
        self.entry, self.exit, self.caller, self.callees = entry, None, caller, []
        if caller:
            caller.callees.append(self)

    @property
    def name(self) -> str:
        return self.exit["text"].split()[1]

    @property
    def duration(self) -> int:
        return self.exit["fields"]["rettime"] - self.exit["fields"]["calltime"]

    @property
    def path(self) -> Path:
        return (self.caller.path if self.caller else ()) + (self.name,)


def paired(records: list[Record]) -> list[Call]:
    """In the order of their exits. An interrupt may come between the counting of a call's depth and its entry."""
    stacks, calls = collections.defaultdict(list), []
    for event in records:
        if "funcgraph" not in event["event"]:
            continue
        stack, depth = stacks[event["pid"]], event["fields"]["depth"]
        while len(stack) <= depth:
            stack.append(Call(None, stack[-1] if stack else None))
        if event["event"].endswith("entry"):
            stack[depth].entry = event
        else:
            calls.append(stack.pop())
            calls[-1].exit = event
    return calls


class Command(ProgramTest):
    def branches(self, *words: str) -> dict[Path, tuple[int, int, int]]:
        return {tuple(branch["path"]): (branch["total"], branch["self"], branch["count"])
                for branch in self.records("calls", *words)}

    def sums(self, calls: list[Call], paths: Callable[[Call], list[Path]]) -> dict[Path, tuple[int, int, int]]:
        sums = collections.defaultdict(lambda: (0, 0, 0))
        for call in calls:
            own = call.duration - sum(callee.duration for callee in call.callees)
            for path in paths(call):
                sums[path] = tuple(map(sum, zip(sums[path], (call.duration, own, 1))))
        return sums

    def test_a_graph_top_down(self) -> None:
        expected = self.sums(paired(self.records("report", GRAPH)), lambda call: [call.path])
        self.assert_same(sorted(self.branches(GRAPH).items()), sorted(expected.items()))

    def test_a_graph_bottom_up(self) -> None:
        calls = paired(self.records("report", GRAPH))
        expected = self.sums(calls, lambda call: {call.path[::-1][:1], call.path[::-1][:2]})
        ours = self.branches(GRAPH, "--bottom-up", "--depth", "2")
        self.assertEqual({path: sums[1:] for path, sums in ours.items()},
                         {path: sums[1:] for path, sums in expected.items()})
        outermost = [call for call in calls if call.name not in call.path[:-1]]
        self.assertLess(len(outermost), len(calls))
        for path, sums in self.sums(outermost, lambda call: [(call.name,)]).items():
            self.assertEqual(ours[path][0], sums[0], path)

    def test_a_filter_picks_calls_by_either_end_and_keeps_their_whole_time(self) -> None:
        reads = [call.duration for call in paired(self.records("report", GRAPH)) if call.path == ("vfs_read",)]
        for event in ("funcgraph_entry", "funcgraph_exit"):
            self.assertEqual(self.branches(GRAPH, "-F", f'{event}: func == "vfs_read" && depth == 0'),
                             {("vfs_read",): (sum(reads), sum(reads), len(reads))})

    def test_calls_that_are_cut_are_partial(self) -> None:
        inner = max(paired(self.records("report", GRAPH)), key=lambda call: len(call.callees) * (len(call.path) == 3))
        for option, event in (("--since", inner.callees[0].entry), ("--until", inner.callees[-1].exit)):
            cut = self.scratch() / "cut.dat"
            self.lines("export", "--format", "dat", "-o", cut, option, shown_time(event), GRAPH)
            self.assertIn("left out: 3 calls", run("calls", cut).stderr)
            self.assertEqual([tuple(branch["path"]) for branch in self.records("calls", cut) if branch["partial"]],
                             [inner.path[:1], inner.path[:2], inner.path])

    def test_call_chains(self) -> None:
        expected = collections.Counter()
        for event in self.records("report", *CHAINS):
            path = [event["comm"]] + event["stack"][::-1]
            expected.update((event["event"], *path[:length + 1]) for length in range(len(path)))
        for threads in ("1", "4"):
            self.assertEqual({(branch["profile"], *branch["path"]): branch["count"]
                              for branch in self.records("calls", *CHAINS, "--tasks", "--threads", threads)}, expected)

    def test_stack_events_follow_their_owners(self) -> None:
        words = ("armv7l-events.dat", "--bottom-up", "--depth", "1")
        stacks = [record["stack"] for record in self.records("report", words[0], "-F", "kernel_stack", "--fields", "stack")]
        self.assertEqual({path[0]: sums[0] for path, sums in self.branches(*words, "-F", "sched_switch").items()},
                         collections.Counter(name for stack in stacks for name in set(stack)))
        self.assertIn("no calls are selected", run("calls", *words, "-F", "kmalloc").stderr)

    def test_text_csv_and_mistakes(self) -> None:
        lines = self.lines("calls", GRAPH, "--least", "30")
        self.assertRegex(lines[0], r"^function_graph: [\d,]+ calls, [\d.]+ ms$")
        self.assertIn("under 30%", lines[-1])
        self.assertEqual(len(lines) - 4, len(self.lines("calls", GRAPH, "--least", "30", "--format", "csv")) - 1)
        self.assert_fails(2, "not a percentage", "calls", GRAPH, "--least", "101")


class Browser(BrowserTest):
    def setUp(self) -> None:
        self.calls = paired(self.records("report", GRAPH))

    def test_the_list_is_a_tree_that_folds(self) -> None:
        call = max((call for call in self.calls if len(call.path) == 2), key=lambda call: call.duration)
        longest = max(call.callees, key=lambda callee: callee.duration)
        terminal = self.open(GRAPH, width=110)
        terminal.enter(f":goto {shown_time(call.entry)}")
        terminal.see_selected(f"{call.name}() {{")
        for key, event in (("%", call.exit), ("L", longest.entry), ("^", call.entry), ("^", call.caller.entry),
                           ("L", call.entry), ("z", call.entry)):
            terminal.type(key)
            self.see_cursor(terminal, event)
        terminal.see_selected(f" {call.duration / 1e6:.3f} ms {call.name}() {{ ... }}")
        self.assertNotIn(listed_time(call.callees[0].entry), terminal.text())
        terminal.type("z")
        terminal.see(listed_time(call.callees[0].entry))
        terminal.type("%")
        terminal.see_selected(f"}} /* {call.name} */")
        self.quit(terminal)

    def test_the_end_of_a_call_is_reached_through_a_filter(self) -> None:
        call = max((call for call in self.calls if len(call.path) == 2), key=lambda call: call.duration)
        terminal = self.open(GRAPH, "-F", "funcgraph_entry", width=110)
        terminal.enter(f":goto {shown_time(call.entry)}")
        self.see_cursor(terminal, call.entry)
        terminal.type("%")
        self.see_cursor(terminal, call.exit)
        self.quit(terminal)

    def test_a_leaf_takes_one_line(self) -> None:
        leaf, terminal = self.calls[0], self.open(GRAPH, width=110)
        self.assertNotIn(listed_time(leaf.exit), terminal.see(listed_time(leaf.entry), f"{leaf.name}();"))
        terminal.enter(f":goto {shown_time(leaf.exit)}")
        terminal.see_selected(listed_time(leaf.exit), f"}} /* {leaf.name} */")
        terminal.type("R")
        terminal.see_selected(listed_time(leaf.exit), "funcgraph_exit")
        terminal.see("KERNEL'S TEXT")
        terminal.type("R")
        terminal.see_no("KERNEL'S TEXT")
        terminal.enter("Mkernel-text")
        terminal.see("KERNEL'S TEXT", f"{leaf.name}")
        terminal.see_no("funcgraph_exit")

    def test_the_tree_and_the_flame_graph(self) -> None:
        branches = self.records("calls", GRAPH)
        outer, inner = branches[:2]
        neighbour = [branch for branch in branches if not branch["depth"]][1]
        terminal = self.open(GRAPH)
        terminal.type("0")
        terminal.see(f"{outer['count']}  - {outer['name']}", f"- {inner['name']}")
        terminal.type("gl")
        terminal.see_selected(inner["name"])
        terminal.type("\r")
        self.see_cursor(terminal, max((call for call in self.calls if list(call.path) == inner["path"]),
                                      key=lambda call: call.duration).entry)
        terminal.press("C-o", "Tab")
        terminal.see(f">{inner['name']}")
        terminal.type("kl")
        share = outer["total"] / sum(branch["self"] for branch in branches)
        row = next(row for row in terminal.see(f">{neighbour['name']}").splitlines() if row.startswith(outer["name"]))
        self.assertEqual(row.index(">"), round(80 * share))
        terminal.type("+")
        terminal.see(f"\n>{neighbour['name']}")
        terminal.type("\t")
        terminal.enter(f"/^{re.escape(branches[-1]['name'])}$")
        terminal.see_selected(branches[-1]["name"])
        terminal.type("r")
        terminal.see_selected(self.records("calls", GRAPH, "--bottom-up", "--depth", "1")[0]["name"])
        self.quit(terminal)

    def test_a_recording_without_calls_says_so(self) -> None:
        terminal = self.open()
        terminal.type("0")
        terminal.see("No calls among these events")
        terminal.type("\tjl+\rL/a\rre\tl1%")
        terminal.see("that key is for function_graph")
        self.quit(terminal)


class Names(BrowserTest):
    VECTOR = 'std::vector<shop::Item, std::allocator<shop::Item> >::_M_realloc_insert<shop::Item const&>'
    ODD = 'JS:*say "a;b" \\ [u8; 4] 12'

    def profile(self) -> str:
        stacks = [(self.VECTOR,)] * 3 + [(self.ODD, self.VECTOR)]
        lines = (f"demo 7 [000] 1.00000{number}: 1000 cpu-clock: \n" + "".join(f"\t401000 {name}+0x1 (/bin/demo)\n" for name in stack) + "\n"
                 for number, stack in enumerate(stacks))
        return str(self.recording("".join(lines).encode(), "profile.txt"))

    def one_name_in_two_modules(self) -> tuple[str, ...]:
        symbols = re.sub(r"\b(kjournald2|ext4_lazyinit_thread)\b", "process", (DATA / "perf.kallsyms").read_text())
        return CHAINS[0], "--kallsyms", str(self.recording(symbols.encode(), "kallsyms")), "-F", "sched_switch"

    def test_a_function_is_its_name_and_its_object(self) -> None:
        words = self.one_name_in_two_modules()
        for flags in ((), ("--bottom-up", "--depth", "1")):
            self.assertEqual({branch["object"]: branch["count"] for branch in self.records("calls", *words, *flags)
                              if branch["name"] == "process"}, {"[ext4]": 6, "[jbd2]": 4})
        text = run("calls", *words).stdout
        self.assertRegex(text, r"(?s) process \[ext4]\n.* ext4_init_inode_table\n.* process \[jbd2]\n")
        self.assertIn(";kthread;process [jbd2];", run("export", "--format", "folded", "-o", "-", *words).stdout)
        terminal = self.open(*words)
        terminal.type("0")
        terminal.see("top-down")
        terminal.enter(r"/process \[jbd2")
        terminal.see_selected("process [jbd2]")
        terminal.type("o")
        terminal.see(" 4 of 517 events")
        self.quit(terminal)

    def test_a_long_name_is_shortened_and_whole_below(self) -> None:
        for flags, mark in (((), "…"), (("--ascii",), "~")):
            terminal = self.open(self.profile(), *flags)
            terminal.type("0")
            terminal.see_selected(f"std::vector<{mark}>::_M_realloc_insert<{mark}>")
            terminal.see(f" {self.VECTOR[:50]}\n {self.VECTOR[51:]}\n")
            terminal.type("\t")
            terminal.see(f">std::vector<{mark}>::_M_realloc_insert<{mark}>", "const&>")
            self.quit(terminal)

    def test_odd_names_survive_the_filter_and_folding(self) -> None:
        self.assertEqual(self.lines("export", "--format", "folded", "-o", "-", self.profile()),
                         [f"demo;{self.VECTOR} 3000", f'demo;{self.VECTOR};JS:*say "a:b" \\ [u8: 4]_12 1000'])
        terminal = self.open(self.profile())
        terminal.type("0")
        terminal.see("top-down")
        terminal.type("Lo")
        terminal.see(" 1 of 4 events")
        self.quit(terminal)
