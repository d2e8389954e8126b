"""Plain pairings over the text of `trace-cmd report -R`, which share nothing with trnav."""
import functools
import re
from collections import defaultdict
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Optional

from exporting import peer

LINE = re.compile(r"^.*?-(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): (\w+): +(.*)$")


class Event(NamedTuple):
    time: int
    cpu: int
    pid: int
    name: str
    text: str

    def __getitem__(self, field: str) -> str:
        return re.search(rf"(?:^| ){field}=(\S*)", self.text)[1]

    def number(self, field: str) -> int:
        return int(self[field], 16 if "x" in self[field] else 10)


class Span(NamedTuple):
    begin: int
    end: int
    pid: int


@functools.cache
def peer_lines(path: Path) -> list[str]:
    return peer("trace-cmd", "report", "-R", "-t", "-i", path).stdout.split("\n")


def event_on(line: str) -> Optional[Event]:
    found = LINE.match(line)
    return found and Event(int(found[3] + found[4]), int(found[2]), int(found[1]), found[5], found[6])


@functools.cache
def events_of(path: Path) -> list[Event]:
    return [event for event in map(event_on, peer_lines(path)) if event]


@functools.cache
def losses_of(path: Path, cpu: Optional[int] = None) -> list[tuple[int, int]]:
    """From a CPU's last event before each loss to its first one after."""
    last, dropped, losses = defaultdict(int), set(), []
    for line in peer_lines(path):
        if found := re.match(r"CPU:(\d+) \[.*EVENTS DROPPED", line):
            dropped.add(int(found[1]))
        elif event := event_on(line):
            if event.cpu in dropped and cpu in (None, event.cpu):
                losses.append((last[event.cpu], event.time))
            dropped.discard(event.cpu)
            last[event.cpu] = event.time
    return losses


def wakeups(events: list[Event]) -> Iterator[Span]:
    wakeup = "sched_wakeup" if any(event.name == "sched_wakeup" for event in events) else "sched_waking"
    running, woken = set(), {}
    for event in events:
        if event.name in (wakeup, "sched_wakeup_new") and event.number("pid") not in running:
            woken[event.number("pid")] = event.time
        elif event.name == "sched_switch":
            running.discard(event.number("prev_pid"))
            woken.pop(event.number("prev_pid"), None)
            running.add(task := event.number("next_pid"))
            if task in woken:
                yield Span(woken.pop(task), event.time, task)


def times_off_cpu(events: list[Event]) -> Iterator[tuple[str, int, Event, Event]]:
    """Gives each wait and sleep as its kind, its task and its two events. It needs sched_wakeup."""
    running, since = set(), {}
    for event in events:
        if event.name in ("sched_wakeup", "sched_wakeup_new") and (task := event.number("pid")) not in running:
            kind, begin = since.get(task, (None, None))
            if kind == "sleep":
                yield kind, task, begin, event
            if kind != "runqueue":
                since[task] = "runqueue", event
        elif event.name == "sched_switch":
            running.discard(task := event.number("prev_pid"))
            letters = event.number("prev_state") & 0xff
            since[task] = "dead" if letters & 0x30 else "sleep" if letters else "runqueue", event
            running.add(task := event.number("next_pid"))
            kind, begin = since.pop(task, (None, None))
            if task and kind == "runqueue":
                yield kind, task, begin, event


def nested(events: list[Event], begins: str, ends: str, key: Callable[[Event], object],
           nests: bool = True) -> Iterator[tuple[Event, Event]]:
    """The patterns are for an event's name, a space and its text."""
    stacks = defaultdict(list)
    for event in events:
        line = f"{event.name} {event.text}"
        if re.match(ends, line) and stacks[key(event)]:
            yield stacks[key(event)].pop(), event
        if re.match(begins, line):
            stacks[key(event)] = stacks[key(event)] * nests + [event]


def spans(pairs: Iterator[tuple[Event, Event]]) -> list[Span]:
    return [Span(begin.time, end.time, begin.pid) for begin, end in pairs]


def thread(event: Event) -> tuple[int, int]:
    return event.pid, 0 if event.pid else event.cpu


def syscalls(events: list[Event]) -> list[tuple[Event, Event]]:
    suffix = " " if any(event.name == "sys_enter" for event in events) else "_"
    return list(nested(events, "sys_enter" + suffix, "sys_exit" + suffix, thread, nests=False))


def interrupts(events: list[Event]) -> list[Span]:
    ended = {event.name.removesuffix("_exit") for event in events if event.name.endswith("_exit")}
    names = f"({'|'.join(name for name in ended if not name.startswith(('sys', 'funcgraph', 'sched', 'netif')))})"
    return spans(nested(events, names + "_entry ", names + "_exit ", lambda event: event.cpu))


def requests(events: list[Event]) -> list[Span]:
    def key(event: Event) -> object:
        return event["dev"], event["sector"] if event.number("nr_sector") else event["rwbs"]

    return spans(nested(events, "block_rq_issue ", "block_rq_complete ", key, nests=False))


def markers(events: list[Event]) -> list[Span]:
    return spans(nested(events, r"print .*buf=B\|", r"print .*buf=E\|", thread)) + \
        spans(nested(events, r"print .*buf=S\|", r"print .*buf=F\|", lambda event: event.text.split("|", 1)[1]))


def time_off_cpu(switches: list[Event], span: Span) -> int:
    total = 0
    for event in switches:
        if span.begin < event.time < span.end:
            total += event.time * ((event.number("next_pid") == span.pid) - (event.number("prev_pid") == span.pid))
    return total
