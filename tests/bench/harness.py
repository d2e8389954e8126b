"""What the benchmarks share: their inputs, the timing of a command, and the rows of the table."""
import functools
import multiprocessing
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple, Optional, Union

from grow_perf import PerfData
from session import Session

sys.path.append(str(Path(__file__).parents[1] / "program"))
from made_up_perf import USER, Profile  # noqa: E402

RUNS, ENOUGH_SECONDS = 7, 5
EVENT_ROW = r"^.? *\d+\.\d{6,9} +\d+ "
CODE = 0x10000000
NEARLY_FULL = 15  # rows
GROWN = {  # the source in the corpus, and grow-trace's options
    "large": ("bench/mixed-8cpu.dat", "--times 10"),
    "huge": ("bench/mixed-8cpu.dat", "--times 100 --compression none"),
    "wide": ("bench/mixed-8cpu.dat", "--times 1 --widen 32"),
    "v6": ("bench/mixed-8cpu.dat", "--times 10 --compression none"),
    "all-events": ("tracecmd/all-events.dat", "--times 10"),
    "function": ("tracecmd/function.dat", "--times 100"),
    "graph": ("tracecmd/function-graph.dat", "--times 100"),
    "scsi": ("drivers/scsi.dat", "--times 5000"),
    "stacks": ("tracecmd/stacktrace.dat", "--times 300"),
}
WIDENED = {"820-cpus": 205, "8192-cpus": 2048}  # copies of a sample of 4 CPUs, side by side
PERF_FORMS = {"large": PerfData.write_tenfold, "compressed": PerfData.write_compressed, "pipe": PerfData.write_pipe,
              "directory": PerfData.write_directory}
CTF_TRACES = ("perf-ctf", "lttng-large")

Word = Union[str, Path]


class Run(NamedTuple):
    seconds: float
    peak_bytes: int


class KernelShark(NamedTuple):
    """By its own clock, which leaves out its exit."""
    loading: float
    filtering: float
    peak_bytes: int


def median_of(measure: Callable[[], float]) -> float:
    start, results = time.perf_counter(), []
    while len(results) < RUNS and time.perf_counter() - start < ENOUGH_SECONDS:
        results.append(measure())
    return statistics.median(results)


def run_once(words: tuple[Word, ...], output: int = subprocess.DEVNULL) -> Run:
    # A child's peak memory starts at its parent's, so ours is reset to what we hold now.
    Path("/proc/self/clear_refs").write_text("5")
    start = time.perf_counter()
    process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Run(seconds, usage.ru_maxrss * 1024)


@functools.cache
def timed(*words: Word) -> float:
    return median_of(lambda: run_once(words).seconds)


def peer_piped(recording: Path, reader: str) -> float:
    return timed("sh", "-c", f"trace-cmd report -i {shlex.quote(str(recording))} | {reader}")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.0f} MB"


def show(job: str, ours: str, peer: str = "", ratio: str = "", target: str = "", is_met: Optional[bool] = None) -> None:
    verdict = {None: "", True: "met", False: "MISSED"}[is_met]
    print(f"{job:46} {ours:>10}  {peer:34} {ratio:>7}  {target:>10}  {verdict}".rstrip(), flush=True)


def show_speedup(job: str, ours: float, peer_name: str, peer: float, target: Optional[float] = None) -> None:
    show(job, duration(ours), f"{duration(peer):>9} {peer_name}", f"{peer / ours:.1f}x",
         f">= {target}x" if target else "", peer / ours >= target if target else None)


def show_limit(job: str, ours: float, limit: float, unit: Callable[[float], str], peer: str = "") -> None:
    show(job, unit(ours), peer, "", f"<= {unit(limit)}", ours <= limit)


class Bench:
    def __init__(self, build: Path, shared: Path, inputs: Path) -> None:
        self.build, self.shared, self.inputs = build, shared, inputs
        self.trnav = build / "trnav"

    def unpacked(self, name: str, folder: str = "bench") -> Path:
        path = self.inputs / name
        if not path.exists():
            self.inputs.mkdir(parents=True, exist_ok=True)
            run_once(("zstd", "-qd", self.shared / f"corpus/{folder}/{name}.zst", "-o", path))
        return path

    def perf_recording(self, form: str) -> Path:
        small, path = self.unpacked("mixed-8cpu.data"), self.inputs / f"{form}.data"
        if form != "small" and not path.exists():
            print(f"(making {path})", flush=True)
            # Apart, as every command that is run later would count this process's peak memory as its own.
            maker = multiprocessing.Process(target=lambda: PERF_FORMS[form](PerfData(small), path.with_suffix(".partial")))
            maker.start()
            maker.join()
            if maker.exitcode:
                raise RuntimeError(f"cannot make {path}")
            path.with_suffix(".partial").rename(path)
            os.sync()
        path = small if form == "small" else path
        run_once(("cat", *(path.iterdir() if path.is_dir() else [path])))
        return path

    def many_stacks(self) -> Path:
        """A profile of 100,000 distinct stacks of 20 frames, which have next to nothing in common."""
        path, chance = self.inputs / "many-stacks.data", random.Random(1)
        if not path.exists():
            self.inputs.mkdir(parents=True, exist_ok=True)
            profile = Profile().map("/none/program", CODE)
            with path.open("wb") as out:
                for _ in range(100_000):
                    stack = [CODE + 16 * chance.randrange(2000) for _ in range(20)]
                    out.write(profile.sample(stack[0], [USER, *stack]).bytes)
                    profile.bytes = b""
        return path

    def record_lttng(self, path: Path) -> None:
        """In an emulated guest, for which LTTng's kernel modules are built first."""
        tools, script = self.shared / "tools", Path(__file__).with_name("lttng_guest.sh")
        with tempfile.TemporaryDirectory(dir=self.inputs) as work:
            (Path(work) / "release.sh").write_text("uname -r >release\n")
            run_once((tools / "record-in-guest", f"{work}/release.sh", work))
            release = (Path(work) / "release").read_text().strip()
            run_once((tools / "guest/build-modules", release, f"{work}/modules", "lttng"))
            run_once((tools / "record-in-guest", "--add", f"{work}/modules", script, work))
            (Path(work) / "lttng-large").rename(path)

    def ctf_trace(self, name: str) -> Path:
        path = self.inputs / name
        if not path.exists():
            print(f"(making {path})", flush=True)
            self.inputs.mkdir(parents=True, exist_ok=True)
            if name == "lttng-large":
                self.record_lttng(path)
            else:
                partial = path.with_suffix(".partial")
                shutil.rmtree(partial, ignore_errors=True)
                run_once(("perf", "data", "convert", "-f", "-i", self.recording("perf-small"), "--to-ctf", partial))
                partial.rename(path)
            os.sync()
        run_once(("cat", *(file for file in path.rglob("*") if file.is_file())))
        return path

    def text(self, name: str) -> Path:
        path = self.inputs / f"{name}.txt"
        if not path.exists():
            print(f"(making {path})", flush=True)
            self.inputs.mkdir(parents=True, exist_ok=True)
            with open(path.with_suffix(".partial"), "wb") as partial:
                printer = ("perf", "script") if name.startswith("perf-") else ("trace-cmd", "report", "-t")
                run_once((*printer, "-i", self.recording(name)), partial.fileno())
            path.with_suffix(".partial").rename(path)
            os.sync()
        run_once(("cat", path))
        return path

    @functools.cache
    def recording(self, name: str) -> Path:
        if name == "tiny":
            return Path("tests/data/time-offset.dat").resolve()
        if name == "perfetto":
            return self.unpacked("large.pftrace", "perfetto")
        if name == "many-stacks":
            return self.many_stacks()
        if name.startswith("text-"):
            return self.text(name.removeprefix("text-"))
        if name in CTF_TRACES:
            return self.ctf_trace(name)
        if name.startswith("perf-"):
            return self.perf_recording(name.removeprefix("perf-"))
        path = self.shared / "corpus/bench/mixed-8cpu.dat" if name == "small" else self.inputs / f"{name}.dat"
        if not path.exists():
            print(f"(making {path})", flush=True)
            self.inputs.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            if name == "many-tasks":
                run_once((self.build / "tests/bench/many_tasks", partial))
            elif name in WIDENED:
                run_once((self.shared / "tools/grow-trace", "tests/data/cyclictest.dat", partial, "--times", "1",
                          "--widen", str(WIDENED[name])))
            else:
                source, options = GROWN[name]
                run_once((self.shared / "tools/grow-trace", self.shared / "corpus" / source, partial, *options.split()))
            # trace-cmd cannot compress a file of that size.
            if name == "huge":
                run_once((self.trnav, "export", "--format", "dat", "--compression", "zstd", "-o", path, partial))
                partial.unlink()
            else:
                partial.rename(path)
            os.sync()
        run_once(("cat", path))
        return path

    @functools.cache
    def events(self, name: str) -> int:
        return int(subprocess.check_output([self.trnav, "report", "--count", self.recording(name)]))

    def ours(self, command: str, name: str, *flags: str) -> float:
        return timed(self.trnav, command, self.recording(name), *flags)

    def peer_report(self, name: str, *flags: str) -> float:
        return timed("trace-cmd", "report", *flags, "-i", self.recording(name))

    @functools.cache
    def kernelshark(self, name: str) -> KernelShark:
        recording, runs = self.recording(name), []

        def load() -> float:
            with tempfile.TemporaryFile("w+") as output:
                run = run_once((self.build / "tests/bench/kshark-load", recording), output.fileno())
                output.seek(0)
                events, loading, filtering = output.read().split()[-5::2]
            if int(events) != self.events(name):
                raise ValueError(f"KernelShark read {events} events of {recording}, and we {self.events(name)}")
            runs.append((float(filtering), run.peak_bytes))
            return float(loading)

        return KernelShark(median_of(load), statistics.median(filtering for filtering, _ in runs), runs[0][1])

    def browse(self, name: str) -> Session:
        return Session(self.trnav, self.recording(name))

    def is_indexed(self, session: Session, name: str) -> bool:
        return session.count(f"(?<![\\d,]){self.events(name):,} events") > 0


def quietly(*words: Word) -> float:
    return timed("sh", "-c", 'exec "$@" 2>/dev/null', "sh", *words)


def show_ratio(job: str, ours: float, base_name: str, base: float, most: Optional[float] = None) -> None:
    show(job, duration(ours), f"{duration(base):>9} {base_name}", f"{ours / base:.2f}x",
         f"<= {most}x" if most else "", ours / base <= most if most else None)


def first_screen(session: Session) -> float:
    return session.wait(lambda: session.count(r"\bTIME\b") and session.count(EVENT_ROW) >= NEARLY_FULL)


def start_time(bench: Bench, name: str) -> float:
    with bench.browse(name) as session:
        return first_screen(session) - session.started
