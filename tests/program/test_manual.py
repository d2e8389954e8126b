"""The examples of README.md and docs/*.md, found in the pages themselves.

A command is a line of a code block that runs trnav, after an optional "$ ". A block that has a word such as [FILE...] is
a synopsis, and is left out. Only trnav's own part of a pipeline is run, in an empty folder, and a path is cut down to its
last part. A file of tests/data stands for itself, and then the lines that the page shows after "$ COMMAND" must be among
what is printed. For any other file, and for standard input, the samples stand in: trace.dats are moved to begin at 13 s,
task 231 is their task 602, and the command must succeed on one of them. A page's ```ini block is the config file.
A command that follows gets a text in a pipe, in place of its last word.

A filter is a piece of code in the first column of a table of docs/filters.md that is headed "Filter" or "Selector". Some
sample must accept it; if the next column is "Why", all must refuse it.

In docs/tutorial.md each <kbd> is typed, and the screen must then have the lines of the next ```screen block.

first_release.md has the examples of release 1.0.0, which are run by the same rules.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from browsing import BrowserTest
from program import DATA, ROOT, ProgramTest, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FIRST_RELEASE = Path(__file__).with_name("first_release.md")
TRACE_DATS = ["cyclictest.dat", "armv7l-events.dat", "s390x-function-graph.dat"]
PERF_DATAS = ["perf-callchain.data", "perf-group-read.data"]
SAMPLES = {path.name: path for path in (*DATA.glob("causes/*"), *DATA.glob("diff/*"), *DATA.glob("new-kernels/*"), *DATA.iterdir())}
CODE_BLOCK = re.compile(r"^```.*\n((?s:.*?))^```$|(?<=\n\n)((?: {4}.*\n)+)", re.MULTILINE)


def trnav_part(line: str) -> list[str]:
    """The words from `trnav` to the end of its part of the line; none if the line does not run it."""
    if not re.search(r"(^|[|&;] *)(\S*/)?trnav\S*( |$)", line):
        return []
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    parts: list[list[str]] = [[]]
    for word in lexer:
        if word in ("|", "&&", "||", ";", "&"):
            parts.append([])
        else:
            parts[-1].append(word)
    words = next((part for part in parts if part and re.fullmatch(r"(\S*/)?trnav(-static)?", part[0])), [])
    return words[:next((at for at, word in enumerate(words) if word in ("<", ">", ">>")), None)]


def commands_in(page: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each command's arguments, and the lines that are shown as its output."""
    for fenced, indented in CODE_BLOCK.findall(page):
        lines = [line.strip() for line in (fenced or indented).replace("\\\n", " ").splitlines()]
        if re.search(r"\[[A-Z]+\.\.\.]", fenced or indented):
            continue
        for at, line in enumerate(lines):
            after = lines[at + 1:] if line.startswith("$ ") else []
            shown = after[:next((end for end, other in enumerate(after) if other.startswith("$ ")), None)]
            if words := trnav_part(line.removeprefix("$ ")):
                yield [word if option == "-F" or " " in word else Path(word).name or word
                       for option, word in zip(words, words[1:])], shown


def samples_named(words: list[str]) -> set[str]:
    return {word for option, word in zip(["", *words], words) if option != "-o"} & set(SAMPLES)


def copy(source: Path, target: Path) -> None:
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


class Commands(ProgramTest):
    def stand_ins(self) -> list[Path]:
        folder = self.scratch()
        for sample in TRACE_DATS:
            first = self.records("report", "--until", "+0", sample)[0]["ts"]
            self.lines("export", "--format", "dat", "--ts-offset", str(13 * 10**9 - first), "-o", folder / sample, sample)
        return [folder / sample for sample in TRACE_DATS] + [DATA / sample for sample in PERF_DATAS]

    def attempt(self, words: list[str], stand_in: Path, config: str) -> subprocess.CompletedProcess:
        """trnav itself tells which words are files to read, by missing them."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "config/trnav").mkdir(parents=True)
            (folder / "config/trnav/config").write_text(config)
            for word in samples_named(words):
                copy(SAMPLES[word], folder / word)
            while True:
                with open(stand_in, "rb") as piped:
                    done = run(*words, cwd=folder, stdin=piped, stdout=subprocess.PIPE, errors="replace",
                               env=os.environ | {"XDG_CONFIG_HOME": str(folder / "config")})
                missing = re.search(r": ([^:/\n]+): No such file", done.stderr)
                if not missing or (folder / missing[1]).exists():
                    return done
                copy(DATA / "perf.kallsyms" if "kallsyms" in missing[1] else stand_in, folder / missing[1])

    def test_every_command_runs(self):
        stand_ins, count = self.stand_ins(), 0
        for page in (*PAGES, FIRST_RELEASE):
            config = "".join(re.findall(r"(?ms)^```ini\n(.*?)^```", page.read_text()))
            for words, shown in commands_in(page.read_text()):
                count += 1
                with self.subTest(page=page.name, command=shlex.join(words)):
                    if {"--follow", "--stop-on"} & set(words):
                        self.lines(*words[:-1], "-", stdin=None, input=run("report", TRACE_DATS[0]).stdout)
                    elif samples_named(words):
                        self.check_output(self.attempt(words, stand_ins[0], config), shown)
                    else:
                        self.check_some_succeeds([re.sub(r"\b231\b", "602", word) for word in words], stand_ins, config)
        self.assertGreater(count, 30)

    def check_output(self, done: subprocess.CompletedProcess, shown: list[str]) -> None:
        self.assertIn(done.returncode, (0, 3), done.stderr)
        for line in shown:
            self.assertIn(line, [printed.strip() for printed in done.stdout.splitlines()])

    def check_some_succeeds(self, words: list[str], stand_ins: list[Path], config: str) -> None:
        complaints = []
        for stand_in in stand_ins:
            done = self.attempt(words, stand_in, config)
            if done.returncode == 0:
                return
            complaints.append(done.stderr)
        self.fail("".join(complaints))

    def test_every_option_of_the_first_release_is_still_offered(self):
        rows = re.findall(r"(?m)^\| `(\w+)` \| `(-.*)` \|$", FIRST_RELEASE.read_text())
        self.assertEqual(len(rows), 10)
        for command, options in rows:
            offered = {line.split("\t")[0] for line in self.lines("--complete", command, "-")}
            self.assertEqual(set(options.split()) - offered, set(), command)


class Filters(ProgramTest):
    def test_every_filter_is_accepted_or_refused_as_told(self):
        self.check_filters((ROOT / "docs/filters.md").read_text())

    def test_so_is_every_filter_of_the_first_release(self):
        self.check_filters(FIRST_RELEASE.read_text())

    def check_filters(self, page: str) -> None:
        verdicts = []
        for second, rows in re.findall(r"(?m)^\| (?:Filter|Selector) \| (\w+) .*\n.*\n((?:\|.*\n)+)", page):
            for cell in re.findall(r"(?m)^\| (.*?) \| ", rows):
                for text in re.findall(r"`(.*?)`", cell.replace("\\|", "|")):
                    with self.subTest(filter=text):
                        verdicts.append(any(run("report", "--count", "--all", "-F", text, sample).returncode == 0
                                            for sample in [*TRACE_DATS, *PERF_DATAS, "kvm-exits.dat"]))
                        self.assertEqual(verdicts[-1], second != "Why")
        self.assertEqual(set(verdicts), {True, False})


class Pictures(ProgramTest):
    def test_the_pages_show_just_the_pictures_that_there_are(self):
        shown = {name for page in PAGES for name in re.findall(r"screenshots/(\S+\.png)\)", page.read_text())}
        self.assertEqual(shown, {path.name for path in ROOT.glob("screenshots/*")})


class Tutorial(BrowserTest):
    def test_the_keys_show_what_the_page_says(self):
        self.follow((ROOT / "docs/tutorial.md").read_text())

    def test_so_do_the_keys_of_the_first_release(self):
        self.follow(FIRST_RELEASE.read_text().partition("## tutorial.md")[2])

    def follow(self, page: str) -> None:
        (file,), _ = next(commands_in(page))
        terminal = self.open(file)
        for keys, lines in re.findall(r"<kbd>(.*?)</kbd>|```screen\n((?s:.*?))```", page):
            if keys:
                terminal.type("\r" if keys == "Enter" else keys)
            else:
                terminal.see(*lines.splitlines())
        self.assertEqual(terminal.exit_status(), 0)
        waits = self.records("spans", "wakeup", "--task", "602", "--top", "2", terminal.home / "late.dat")
        self.assertEqual([wait["duration"] for wait in waits], [11_538_729, 292_711])
