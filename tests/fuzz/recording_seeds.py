"""First inputs for the five readers. The time that an input takes goes with its size, so each is small and has few features."""
import gzip
import json
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any, Iterator, Sequence, TypeVar

sys.path.append("tests/program")
import ctf_traces
import made_up_dat
import made_up_perf
import perfetto_traces

DATA = Path("tests/data")
CTF_SEPARATOR = b"\n====\n"
PIPE_HEADER_SIZE = 16
DAT_FORMS = (("--file-version", "6"), ("--compression", "none"))
COMPRESSED_DAT_FORMS = (("--compression", "zlib"), ("--compression", "zstd"))
Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start:start + size] for start in range(0, len(items), size)]


def exported(trnav: str, source: Path, output: Path, *flags: str) -> Path | None:
    done = subprocess.run([trnav, "export", "--force", "-o", output, source, *flags], stderr=subprocess.DEVNULL)
    return output if done.returncode in (0, 3) else None


def small_cut(trnav: str, scratch: Path, *flags: str) -> Path:
    """It has what trnav adds to a format: the filter, the state and the coverage."""
    switch = "a-1 [000] 1.{}: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120\n"
    text = switch.format(1) + switch.format(3) + "b-2 [000] 1.4: tracing_mark_write: B|2|x\nCPU:0 [LOST 3 EVENTS]\nb-2 [000] 1.5: e: k=1\n"
    subprocess.run([trnav, "export", "--force", "--since", "1.2", "-o", scratch / "cut", *flags, "-"], input=text.encode(),
                   stderr=subprocess.DEVNULL)
    return scratch / "cut"


def time_range(rows: Sequence[dict[str, Any]]) -> list[str]:
    return ["-F", f"TIME >= {rows[0]['ts']}ns && TIME <= {rows[-1]['ts']}ns"]


def small_selections(trnav: str, sample: Path, seen: set[str]) -> Iterator[list[str]]:
    """The flags for a few events of one CPU: from the middle, after a loss, and of each type that has not been seen."""
    lines = subprocess.run([trnav, "report", "--format", "jsonl", sample], capture_output=True).stdout.splitlines()
    rows = [row for row in map(json.loads, lines[:3000]) if row.get("ts") and row.get("cpu") is not None]
    starts = {len(rows) // 2: 4} if rows else {}
    for place, row in enumerate(rows):
        kind = row.get("event", f"a loss in {sample}")
        # Numbered kinds and system calls are much alike.
        kind = re.sub(r"(sys_enter|sys_exit)_.*|\d+", r"\1", kind)
        if kind not in seen:
            seen.add(kind)
            starts.setdefault(place, 2)
    for start, count in starts.items():
        cpu = rows[start]["cpu"]
        yield ["--cpu", str(cpu), *time_range([row for row in rows[start:] if row["cpu"] == cpu][:count])]


def with_small_pages(content: bytes) -> bytes:
    """Takes a file of version 6. If each CPU has only one page, the zeros that fill them up are no longer theirs."""
    order, changed = ">" if content[12] else "<", bytearray(content)
    page_size, = struct.unpack_from(order + "I", content, 14)
    cpu_count, = struct.unpack_from(order + "I", content, content.index(b"options  \0") - 4)
    entries = [table.end() + 16 * cpu for table in re.finditer(b"flyrecord\0", content) for cpu in range(cpu_count)]
    pages = {entry: content[offset:offset + size] for entry in entries
             for offset, size in [struct.unpack_from(order + "QQ", content, entry)] if size}
    # The last word may be the time of a loss.
    needed = max((len(page[:-8].rstrip(b"\0")) + 32 for page in pages.values()), default=page_size)
    if needed >= page_size:
        return content
    small = 1 << needed.bit_length()
    struct.pack_into(order + "I", changed, 14, small)
    for entry in pages:
        struct.pack_into(order + "Q", changed, entry + 8, small)
    return bytes(changed)


def trace_dats(trnav: str, scratch: Path) -> Iterator[bytes]:
    seen, count = set[str](), 0
    for sample in sorted(DATA.rglob("*.dat"), key=lambda path: (len(path.parts), path)):
        for flags in small_selections(trnav, sample, seen):
            cut = exported(trnav, sample, scratch / "cut.dat", "--format", "dat", *DAT_FORMS[0], *flags)
            if not cut:
                continue
            cut.write_bytes(with_small_pages(cut.read_bytes()))
            # Few changes to compressed bytes get past the checksum, so few seeds are compressed.
            count += 1
            form = COMPRESSED_DAT_FORMS[count // 16 % 2] if count % 16 == 0 else DAT_FORMS[count % 2]
            if copy := exported(trnav, cut, scratch / "copy.dat", "--format", "dat", *form):
                yield copy.read_bytes()
    # These have what version 6 or a cut cannot hold: BTF, the last boot and the kernel's statistics.
    yield from (sample.read_bytes() for sample in sorted(DATA.glob("new-kernels/*.dat")))
    yield from ((DATA / name).read_bytes() for name in ("no-events.dat", "compat-alone.dat"))
    yield gzip.compress((DATA / "compat-alone.dat").read_bytes())
    yield from made_up_dats(scratch / "made.dat")


def made_up_dats(path: Path) -> Iterator[bytes]:
    made_up_dat.DatFile(path).buffer(cpus=3).buffer("other", cpus=2).finish()
    yield path.read_bytes()
    text = b"# tracer: irqsoff\n  a-1       0d..1    1us : f <-g\n  a-1       0d..1    2us : <stack trace>\n => f\n => g\n"
    made_up_dat.DatFile(path).latency_text(text, len(text)).finish()
    yield path.read_bytes()


def perf_records(content: bytes, start: int, end: int) -> list[bytes]:
    tracing_data, records = 66, []
    while start + 8 <= end:
        kind, _, length = struct.unpack_from("<IHH", content, start)
        length += struct.unpack_from("<I", content, start + 8)[0] if kind == tracing_data else 0
        records.append(content[start:start + length])
        start += length
    return records


def one_of_each_shape(records: list[bytes]) -> list[bytes]:
    first = {(record[0], len(record) // 32): record for record in reversed(records) if len(record) < 600}
    return sorted(first.values(), key=records.index)


def perf_file(head: bytes, records: Sequence[bytes], features: dict[int, bytes]) -> bytes:
    data, table, bodies = b"".join(records), b"", b""
    for _, body in sorted(features.items()):
        table += struct.pack("<QQ", len(head) + len(data) + 16 * len(features) + len(bodies), len(body))
        bodies += body
    bits = sum(1 << feature for feature in features).to_bytes(32, "little")
    return head[:48] + struct.pack("<Q", len(data)) + head[56:72] + bits + head[104:] + data + table + bodies


def parts_of_perf_file(content: bytes) -> Iterator[bytes]:
    """Each part has the attributes, a few records and a share of the features."""
    start, size = struct.unpack_from("<QQ", content, 40)
    bits = int.from_bytes(content[72:104], "little")
    numbers = [number for number in range(256) if bits >> number & 1]
    table = struct.iter_unpack("<QQ", content[start + size:start + size + 16 * len(numbers)])
    features = {number: content[offset:offset + length] for number, (offset, length) in zip(numbers, table)}
    groups = batches(one_of_each_shape(perf_records(content, start, start + size)), 4)
    for place, records in enumerate(groups):
        yield perf_file(content[:start], records, {number: features[number] for number in numbers[place::len(groups)]
                                                   if len(features[number]) < 1000})
    yield from (perf_file(content[:start], groups[-1], {number: body}) for number, body in features.items() if len(body) >= 1000)


def tracepoint_pipes() -> Iterator[bytes]:
    """The samples hold many formats, so these are made with one each. The second has its sample compressed."""
    sized, tracepoint, tid_time_cpu_and_raw = made_up_dat.sized, 2, 2 | 4 | 128 | 1024
    formats = (b"\x17\x08Dtracing0.6\0" + struct.pack("<BBI", 0, 8, 4096) + b"header_page\0" + sized(made_up_dat.PAGE_LAYOUT) +
               b"header_event\0" + sized(b"") + struct.pack("<II", 0, 1) + b"made\0" + struct.pack("<I", 1) +
               sized(made_up_dat.event_format(1)) + bytes(16))
    formats += bytes(-len(formats) % 8)
    head = (b"PERFILE2" + struct.pack("<QIHHII8Q", PIPE_HEADER_SIZE, 64, 0, 80, tracepoint, 64, 1, 1, tid_time_cpu_and_raw, 0, 0, 0, 0, 1) +
            struct.pack("<IHHII", 66, 0, 16, len(formats), 0) + formats)
    samples = b"".join(struct.pack("<IHHIIQQIHHii", 9, 1, 48, 5, 5, time, time % 2, 12, 1, 0, 5, 7) for time in (1001, 1000))
    packed = subprocess.check_output(["zstd", "-q", "--no-check"], input=samples)
    yield head + samples
    yield head + struct.pack("<IHH", 81, 0, 8 + len(packed)) + packed


def perf_datas(trnav: str, scratch: Path) -> Iterator[bytes]:
    samples = [sample.read_bytes() for sample in sorted(DATA.rglob("*.data")) if sample.is_file()]
    for content in (*samples, gzip.decompress((DATA / "perf-cut-v1.gz").read_bytes())):
        if content[8] != PIPE_HEADER_SIZE:
            yield from parts_of_perf_file(content)
            continue
        attribute, *records = perf_records(content, PIPE_HEADER_SIZE, len(content))
        yield from (content[:PIPE_HEADER_SIZE] + attribute + b"".join(group) for group in batches(one_of_each_shape(records), 4))
    yield from tracepoint_pipes()
    profile, user, kernel = made_up_perf.Profile, made_up_perf.USER, made_up_perf.KERNEL
    yield profile(host="box").map("/bin/a", 0x1000).sample(0x1010, [kernel, 2**64 - 4096, user, 0x1010]).lose().sample(0x1020).bytes
    yield profile(host="box", has_calls=True).map("/bin/a", 0x1000).sample(0x1010, calls=[0x1100, 0x1200]).bytes
    yield profile(host="box", defers=True).sample(0x1010, [made_up_perf.DEFERRED, 77]).defer(77, [user, 0x1010]).bytes
    yield profile(host="box", copies_stacks=True).map("/bin/a", 0x1000).copy(0x1010, [0x1100, 0x1200]).bytes
    yield profile(host="box").switch(made_up_perf.IN).sample(0x1010).switch(made_up_perf.PREEMPTED).bytes


def squeezed(metadata: bytes) -> bytes:
    """TSDL with no comments but its signature, and with no needless spaces."""
    text = re.sub(rb"(?s)/\*.*?\*/", b"", metadata)
    return b"/* CTF 1.8 */" + re.sub(rb" ?([{};=,]|:=) ?", rb"\1", re.sub(rb"\s+", b" ", text))


def lttng_seed(metadata: Path) -> bytes:
    """The metadata stays in a packet. The first stream is cut down to the start of its first packet."""
    content, header_size, sizes_at = metadata.read_bytes(), 37, 28
    text = squeezed(b"".join(packet[header_size:struct.unpack_from("<I", packet, sizes_at - 4)[0] // 8]
                             for packet in batches(content, 4096)))
    bits = 8 * (header_size + len(text))
    packet = content[:sizes_at - 4] + struct.pack("<II", bits, bits) + content[sizes_at + 4:header_size] + text
    path = max((file for file in sorted(metadata.parent.iterdir()) if file.is_file() and file != metadata),
               key=lambda file: file.stat().st_size)
    stream, index = bytearray(path.read_bytes()[:256]), metadata.parent / f"index/{path.name}.idx"
    struct.pack_into("<QQ", stream, 48, 8 * len(stream), 8 * len(stream))
    return CTF_SEPARATOR.join((packet, stream, b"", index.read_bytes()[:88] if index.exists() else b""))


def ctf_inputs(trnav: str, scratch: Path) -> Iterator[bytes]:
    """As tests/fuzz/ctf.c takes them apart."""
    simple = squeezed(ctf_traces.SIMPLE_TSDL.encode())
    for fields, payload in (("u8 n; s32 a[n];", b"\1abcd"), ("string s; u8 t[2];", b"a\0bc"),
                            ("enum : u8 { a, b = 2 ... 5 } t; variant <t> { u8 a; struct { u8 x; } b; } v;", b"\2\7"),
                            ("floating_point { exp_dig = 8; mant_dig = 24; } f;", b"\0\0\x20\x40"),
                            ("integer { size = 3; base = 16; } x; integer { size = 13; byte_order = be; } y;", b"ab"),
                            ("s32 prev_tid; s32 next_tid; u8 prev_state;", struct.pack("<iiB", 1, 2, 1))):
        packets = [ctf_traces.simple_packet(ctf_traces.simple_event(0, time, payload), time, time + 1, time // 10, time // 20, cpu)
                   for time, cpu in ((10, 0), (30, 0), (15, 1))]
        name = "sched_switch" if "prev_tid" in fields else "e"
        yield CTF_SEPARATOR.join((simple + ctf_traces.event_class(0, name, fields).encode(), packets[0] + packets[1], packets[2]))
    for big_endian in (False, True):
        stream = ctf_traces.every_class_stream(big_endian)
        yield CTF_SEPARATOR.join((squeezed(ctf_traces.every_class_tsdl(big_endian).encode()), stream))
    yield CTF_SEPARATOR.join((re.sub(r"([,:]) ", r"\1", ctf_traces.every_class_json(False)).encode(), ctf_traces.every_class_stream(False)))
    yield CTF_SEPARATOR.join((re.sub(r"([,:]) ", r"\1", ctf_traces.JSON_ONLY_METADATA).encode(), ctf_traces.JSON_ONLY_STREAM))
    ctf_traces.unpack_samples(scratch)
    yield from map(lttng_seed, sorted(scratch.rglob("metadata")))
    for flags in ([], ["--names", "lttng"]):
        folder = small_cut(trnav, scratch, "--format", "ctf", *flags)
        yield CTF_SEPARATOR.join(((folder / "metadata").read_bytes(), (folder / "cpu_0").read_bytes()))


def perfetto_inputs(trnav: str, scratch: Path) -> Iterator[bytes]:
    """Made-up traces with every kind of packet, a small cut, and the smallest real packets of each kind."""
    yield from perfetto_traces.fuzz_seeds()
    yield small_cut(trnav, scratch, "--format", "perfetto").read_bytes()
    packets = sorted(perfetto_traces.packets_of((DATA / "sched.pftrace").read_bytes()), key=len, reverse=True)
    by_fields = {frozenset(number for number, _ in perfetto_traces.decode(perfetto_traces.decode(packet)[0][1])): packet
                 for packet in packets}
    yield from (perfetto_traces.BLOCKED + packet for packet in by_fields.values())


def pieces_of_text(text: bytes, seen: set[bytes]) -> Iterator[bytes]:
    """Three lines from each that has a new shape, after the line that names the tracer."""
    lines = text.splitlines(keepends=True)[:2000]
    heading = b"".join(line for line in lines[:3] if line.startswith((b"# tracer", b"cpus=")))
    shapes = [re.sub(rb"[\w.<>/-]+", b"w", re.sub(rb"\s+", b" ", line))[:28] for line in lines]
    for place, shape in enumerate(shapes):
        if shape not in seen:
            seen.update(shapes[place:place + 3])
            yield heading + b"".join(lines[place:place + 3])


def texts(trnav: str, scratch: Path) -> Iterator[bytes]:
    seen = set[bytes]()
    for sample in sorted(DATA.rglob("*.txt")):
        text = sample.read_bytes()
        yield from [text] if len(text) < 500 else pieces_of_text(text, seen)
    for sample, flags in (("cyclictest.dat", []), ("disk-work.dat", ["-l"]), ("armv7l-events.dat", ["-R"]),
                          ("s390x-function-graph.dat", ["-t"]), ("instances-v6.dat", ["-N"]), ("i686-lost.dat", []),
                          ("latency-v7-zstd.dat", [])):
        yield from pieces_of_text(subprocess.check_output(["trace-cmd", "report", *flags, DATA / sample]), seen)
    kernels = subprocess.check_output([trnav, "export", "--format", "ftrace", "-o", "-", DATA / "armv7l-events.dat"])
    yield from {line.split(b": ")[1]: line for line in kernels.splitlines(keepends=True) if line.count(b": ") > 1}.values()
    yield b" 1.5 | 0) a-1 | d..2 | + 1.5 us |  f();\n 0)  a-1 => b-2\n 2.0 | 0) |  g() {\n 2.1 | 0) 1.0 us |  } /* g */\n"
    yield re.sub(rb"(?m)^(#  .*\n| +)", b"", small_cut(trnav, scratch, "--format", "ftrace").read_bytes())
    yield b"TRACE:\n" + zlib.compress(b"a-1 (  1) [000] ...1 1.0: tracing_mark_write: B|1|x\n")
    yield b"> \x1b[1m[ 1.5] a-1 [0] 1.0: e: k=1 took 5 ms\x1b[0m\n> [ 1.6] &lt;idle&gt;-0 [0] 1.1: e: k=2\n"
    yield b"".join(b"a-1 [0] 1.%d: e: k=1\n" % (number % 6) for number in range(12))


# Each reader's seeds, and the size past which one is left out.
READERS = {"trace_dat": (trace_dats, 6500), "perf_data": (perf_datas, 4000), "ctf": (ctf_inputs, 6000),
           "perfetto": (perfetto_inputs, 2000), "text": (texts, 700)}


def seeds_of(reader: str, trnav: str) -> list[bytes]:
    make, most_bytes = READERS[reader]
    with tempfile.TemporaryDirectory() as scratch:
        return [seed for seed in make(trnav, Path(scratch)) if len(seed) <= most_bytes]
