"""CTF traces for the tests: LTTng's samples, what babeltrace2 reads in them, and traces made bit by bit."""
import ast
import json
import re
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from exporting import ExportTest, events_in
from program import DATA, Record

MAGIC = 0xC1FC1FC1
BABELTRACE_LINE = re.compile(r"(?:\[(\d+)\.(\d{9})\] )?(\S+): ?(.*)", re.DOTALL)
BABELTRACE_TOKEN = re.compile(r'\( (?:"(?:[^"\\]|\\.)*"(?:, )?|<unknown>)+ : container = (\S+) \)'
                              r'|"(?:[^"\\]|\\.)*"|\[\d+\] = |(\w+) = |(?<= )0([0-7]+)', re.DOTALL)


def unpack_samples(folder: Path) -> None:
    subprocess.run(["tar", "--zstd", "--no-same-owner", "-xf", DATA / "lttng.tar.zst", "-C", folder], check=True)


def parse_scopes(text: str) -> list[Any]:
    """What babeltrace2 prints is nearly Python. It gives a variant as a set of one value, so that becomes a list."""
    def translate(match: re.Match) -> str:
        if match[0].startswith('"'):
            return re.sub(r"\\(.)", lambda escape: {"e": r"\x1b", "?": "?"}.get(escape[1], escape[0]), match[0])
        return match[1] or (f"0o{match[3]}" if match[3] else f'"{match[2]}": ' if match[2] else "")

    def value_of(node: ast.expr) -> Any:
        if isinstance(node, ast.Dict):
            return {key.value: value_of(value) for key, value in zip(node.keys, node.values)}
        if isinstance(node, ast.Set):
            return ("option", value_of(node.elts[0]))
        return [value_of(item) for item in node.elts] if isinstance(node, ast.List) else ast.literal_eval(node)

    return value_of(ast.parse(f"[{BABELTRACE_TOKEN.sub(translate, text)}]", mode="eval").body)


class Bits:
    def __init__(self, big_endian: bool) -> None:
        self.big_endian, self.bits = big_endian, ""

    def align(self, alignment: int) -> "Bits":
        self.bits += "0" * (-len(self.bits) % alignment)
        return self

    def put(self, value: int, size: int, alignment: int = 1) -> "Bits":
        digits = f"{value % 2**size:0{size}b}"
        self.align(alignment).bits += digits if self.big_endian else digits[::-1]
        return self

    def raw(self, content: bytes) -> "Bits":
        for byte in content:
            self.put(byte, 8, 8)
        return self

    def bytes(self) -> bytes:
        bits = self.align(8).bits
        return bytes(int(bits[at:at + 8][::1 if self.big_endian else -1], 2) for at in range(0, len(bits), 8))


def fragments(*objects: Record) -> str:
    return "".join(f"\x1e{json.dumps(item)}\n" for item in ({"type": "preamble", "version": 2}, *objects))


def structure(**members: Any) -> Record:
    return {"type": "structure", "member-classes": [{"name": name, "field-class": of} for name, of in members.items()]}


def integer(size: int, alignment: int = 1, signed: bool = False, order: str = "little", **more: Any) -> Record:
    return {"type": f"fixed-length-{'signed' if signed else 'unsigned'}-integer", "length": size, "alignment": alignment,
            "byte-order": f"{order}-endian", **{name.replace("_", "-"): value for name, value in more.items()}}


def every_class_tsdl(big_endian: bool) -> str:
    return """/* CTF 1.8 */
typealias integer { size = 8; } := unsigned char;
typealias integer { size = 32; } := u32;
typedef integer { size = 16; signed = true; } pair[2];
enum kind : integer { size = 4; signed = true; } { low = -8 ... -1, none, high = 1 ... 7 };
variant choice { string low; struct { } none; struct { unsigned char a; u32 b; } high; };
trace { major = 1; minor = 8; byte_order = %s; packet.header := struct { u32 magic; }; };
clock { name = ticks; freq = 1000; offset_s = 5; offset = 1500; };
stream {
	packet.context := struct { u32 content_size; u32 packet_size; unsigned char cpu_id; };
	event.header := struct { integer { size = 3; } id; integer { size = 6; map = clock.ticks.value; } timestamp; };
	event.context := struct { integer { size = 2; } width; };
};
event {
	name = "test:all"; id = 5; // a comment
	fields := struct {
		integer { size = 3; signed = true; } small;
		integer { size = 64; align = 1; } wide;
		integer { size = 16; align = 1; signed = 1; } odd;
		integer { size = 16; byte_order = network; base = x; } port;
		floating_point { exp_dig = 8; mant_dig = 24; align = 32; } single;
		floating_point { exp_dig = 11; mant_dig = 53; } _double;
		string _string;
		struct { unsigned char count; struct { pair deep; } inner; } outer;
		integer { size = 5; } packed[outer.count];
		integer { size = 8; encoding = UTF8; } text[stream.event.context.width];
		unsigned char grid[2][outer.count];
		enum kind kind;
		variant choice <kind> choice;
		struct { unsigned char n; string names[n]; } rows[2];
	} align(16);
};
""" % ("be" if big_endian else "le")


def every_class_json(big_endian: bool) -> str:
    order = "big" if big_endian else "little"

    def number(size: int, alignment: int = 1, signed: bool = False, **more: Any) -> Record:
        return integer(size, alignment, signed, order, **more)

    def real(size: int, alignment: int) -> Record:
        return number(size, alignment) | {"type": "fixed-length-floating-point-number"}

    def array(element: Any, length: Any) -> Record:
        size = {"length": length} if isinstance(length, int) else {"length-field-location": {"path": length}}
        return {"type": f"{'static' if 'length' in size else 'dynamic'}-length-array", "element-field-class": element, **size}

    string, count = {"type": "null-terminated-string"}, ["outer", "count"]
    options = (("low", string, [-8, -1]), ("none", structure(), [0, 0]), ("high", structure(a="u8", b="u32"), [1, 7]))
    payload = structure(
        small=number(3, signed=True), wide=number(64), odd=number(16, signed=True),
        port=integer(16, 8, order="big", preferred_display_base=16), single=real(32, 32), double=real(64, 8), string=string,
        outer=structure(count="u8", inner=structure(deep=array(number(16, 8, True), 2))), packed=array(number(5), count),
        text={"type": "dynamic-length-string",
              "length-field-location": {"origin": "event-record-common-context", "path": ["width"]}},
        grid=array(array("u8", count), 2),
        kind=number(4, signed=True, mappings={"low": [[-8, -1]], "none": [[0, 0]], "high": [[1, 7]]}),
        choice={"type": "variant", "selector-field-location": {"path": ["kind"]},
                "options": [{"name": name, "field-class": of, "selector-field-ranges": [span]} for name, of, span in options]},
        rows=array(structure(n="u8", names=array(string, ["n"])), 2))
    return fragments(
        {"type": "field-class-alias", "name": "u8", "field-class": number(8, 8)},
        {"type": "field-class-alias", "name": "u32", "field-class": number(32, 8)},
        {"type": "trace-class", "packet-header-field-class": structure(m=number(32, 8, roles=["packet-magic-number"]))},
        {"type": "clock-class", "id": "ticks", "frequency": 1000, "offset-from-origin": {"seconds": 6, "cycles": 500}},
        {"type": "data-stream-class", "default-clock-class-id": "ticks",
         "packet-context-field-class": structure(c=number(32, 8, roles=["packet-content-length"]),
                                                 t=number(32, 8, roles=["packet-total-length"]), cpu_id="u8"),
         "event-record-header-field-class": structure(i=number(3, roles=["event-record-class-id"]),
                                                      t=number(6, roles=["default-clock-timestamp"])),
         "event-record-common-context-field-class": structure(width=number(2))},
        {"type": "event-record-class", "id": 5, "name": "test:all", "payload-field-class": payload | {"minimum-alignment": 16}})


EVERY_CLASS_TICKS = (10, 70, 130)
EVERY_CLASS_VALUES = [
    {"small": -3 + n, "wide": 2**64 - 5 - n, "odd": -1234 * n, "port": 0x1F90, "single": 0.25 - n, "double": 1e100 * n,
     "string": "é\x1b[2J\"" * n, "outer.count": n, "outer.inner.deep": [-n, 300], "packed": [31, 7][:n], "text": "xyz"[:n + 1],
     "grid": [[1, 2][:n], [3, 4][:n]], "kind": n - 1, "choice": ({"low": "why"}, {"none": {}}, {"high": {"a": 9, "b": 70000}})[n],
     "rows": [{"n": n, "names": ["a", "bc"][:n]}, {"n": 0, "names": []}], "context.width": n + 1} for n in range(3)]


def every_class_stream(big_endian: bool) -> bytes:
    def packet(content_size: int) -> Bits:
        out = Bits(big_endian).put(MAGIC, 32).put(content_size, 32).put(8 * 512, 32).put(3, 8)
        for ticks, values in zip(EVERY_CLASS_TICKS, EVERY_CLASS_VALUES):
            out.put(5, 3).put(ticks, 6).put(values["context.width"], 2).align(32)
            out.put(values["small"], 3).put(values["wide"], 64).put(values["odd"], 16).raw(b"\x1f\x90")
            out.put(*struct.unpack("I", struct.pack("f", values["single"])), 32, 32)
            out.put(*struct.unpack("Q", struct.pack("d", values["double"])), 64, 8)
            out.raw(values["string"].encode() + b"\0").raw(bytes([values["outer.count"]]))
            for number in values["outer.inner.deep"]:
                out.put(number, 16)
            for number in values["packed"]:
                out.put(number, 5)
            out.raw(values["text"].encode()).raw(bytes(sum(values["grid"], []))).put(values["kind"], 4)
            if "low" in values["choice"]:
                out.raw(b"why\0")
            if "high" in values["choice"]:
                out.put(9, 8, 8).put(70000, 32)
            for row in values["rows"]:
                out.raw(bytes([row["n"]]) + b"".join(name.encode() + b"\0" for name in row["names"]))
        return out

    return packet(len(packet(0).bits)).bytes().ljust(512, b"\0")


def _json_only_payload() -> Record:
    def as_type(name: str, size: int, **more: Any) -> Record:
        return integer(size, 8, **more) | {"type": f"fixed-length-{name}"}

    def optional(selector: list[Any], **more: Any) -> Record:
        return {"type": "optional", "selector-field-location": {"path": selector}, "field-class": integer(8, 8), **more}

    return structure(
        big={"type": "variable-length-unsigned-integer"}, least={"type": "variable-length-signed-integer"},
        size={"type": "variable-length-unsigned-integer"},
        blob={"type": "dynamic-length-blob", "length-field-location": {"path": ["size"]}},
        yes=as_type("boolean", 8), some=optional(["yes"]),
        inner=structure(none=optional([None, "size"], **{"selector-field-ranges": [[5, 9]]})),
        flags=as_type("bit-map", 8, flags={"r": [[0, 0]], "w": [[1, 1]], "rest": [[2, 7]]}),
        mirrored=as_type("bit-array", 8, bit_order="last-to-first"), half=as_type("floating-point-number", 16),
        endless=as_type("floating-point-number", 32), wide={"type": "null-terminated-string", "encoding": "utf-16be"},
        wider={"type": "static-length-string", "length": 12, "encoding": "utf-32le"})


JSON_ONLY_METADATA = fragments({"type": "data-stream-class"},
                               {"type": "event-record-class", "name": "new", "payload-field-class": _json_only_payload()})
JSON_ONLY_STREAM = (b"\xff" * 9 + b"\x01" + b"\x80" * 9 + b"\x7f" + b"\x02\xca\xfe" + b"\x01\x2a" + b"\x03\x01"
                    + struct.pack("<ef", -1.5, float("inf")) + "a😀\0".encode("utf-16be") + "日本\0".encode("utf-32le"))

# A packet header and context as LTTng's, with plain event headers.
SIMPLE_TSDL = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 32; } := u32;
typealias integer { size = 32; signed = true; } := s32;
typealias integer { size = 64; } := u64;
trace { byte_order = le; uuid = "00000000-0000-0000-0000-000000000001";
	packet.header := struct { u32 magic; u64 stream_instance_id; }; };
stream {
	packet.context := struct { u64 timestamp_begin; u64 timestamp_end; u64 content_size; u64 packet_size;
		u64 packet_seq_num; u32 events_discarded; u32 cpu_id; };
	event.header := struct { u8 id; u32 timestamp; };
};
"""
SIMPLE_HEADER = struct.Struct("<IQQQQQQII")


def simple_event(number: int, time: int, payload: bytes = b"") -> bytes:
    return struct.pack("<BI", number, time % 2**32) + payload


def simple_packet(events: bytes, begin: int, end: int, sequence: int = 0, discarded: int = 0, cpu: int = 0) -> bytes:
    bits = 8 * (SIMPLE_HEADER.size + len(events))
    return SIMPLE_HEADER.pack(MAGIC, cpu, begin, end, bits, bits, sequence, discarded, cpu) + events


def event_class(number: int, name: str, fields: str = "", context: str = "") -> str:
    return f'event {{ id = {number}; name = "{name}"; context := struct {{ {context} }}; fields := struct {{ {fields} }}; }};\n'


class CtfTraceTest(ExportTest):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.samples = Path(folder.name)
        unpack_samples(cls.samples)

    def trace(self, metadata: str | bytes, *streams: bytes, folder: Path | None = None) -> Path:
        folder = folder or self.scratch()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "metadata").write_bytes(metadata.encode() if isinstance(metadata, str) else metadata)
        for number, stream in enumerate(streams):
            (folder / f"stream_{number}").write_bytes(stream)
        return folder

    def events_of(self, trace: Path, *flags: str, status: int = 0) -> list[Record]:
        return events_in(self.records("report", trace, *flags, status=status))

    def peer_events(self, trace: Path) -> list[Record]:
        """With the packet's context, and the event's if it has one, before its fields in "scopes"."""
        lines = self.peer_lines("babeltrace2", "--clock-seconds", "--no-delta", "--fields=emf", trace)
        return [{"ts": int(match[1] + match[2]), "event": match[3], "scopes": parse_scopes(match[4])}
                for match in map(BABELTRACE_LINE.fullmatch, lines)]
