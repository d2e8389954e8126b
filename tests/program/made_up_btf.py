"""A small kernel's BTF, and a trace.dat of calls to its functions, for what no real recording has."""
import struct

INT, POINTER, STRUCT, ENUM, TYPEDEF, CONST, FUNC, FUNC_PROTO = 1, 2, 4, 6, 8, 10, 12, 13
OPTIONS, BUFFER, HEADER_INFO, FTRACE_EVENTS, KALLSYMS, BTF, LAST_BOOT_INFO = 0, 3, 16, 17, 19, 23, 24
FUNCTION, ENTRY, RETADDR_ENTRY, EXIT, STATE = range(1, 6)
PAGE_SIZE = 4096

SYMBOLS = ["_text", "open_at", "set_mode", "release", "by_value", "many", "log", "twice", "unlisted", "make_big",
           "seek", "open_at\t[module]", "odd", "_etext"]


class Kernel:
    def __init__(self, order: str = "<", long_size: int = 8) -> None:
        self.order, self.long_size = order, long_size
        self.long = "Q" if long_size == 8 else "I"
        self.base = 0xffffffff81000000 if long_size == 8 else 0xc1000000
        self.types: list[bytes] = []
        self.strings = b"\0"
        self.events: list[bytes] = []
        self.describe_functions()

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout.replace("L", self.long), *values)

    def name(self, text: str) -> int:
        if not text:
            return 0
        self.strings += text.encode() + b"\0"
        return len(self.strings) - len(text.encode()) - 1

    def add(self, kind: int, name: str, size_or_type: int, rest: bytes = b"", count: int = 0, flag: int = 0) -> int:
        self.types.append(self.pack("III", self.name(name), flag << 31 | kind << 24 | count, size_or_type) + rest)
        return len(self.types)

    def integer(self, name: str, size: int, is_signed: bool) -> int:
        return self.add(INT, name, size, self.pack("I", is_signed << 24 | 8 * size))

    def enum(self, **values: int) -> int:
        members = b"".join(self.pack("Ii", self.name(name), value) for name, value in values.items())
        return self.add(ENUM, "", 4, members, len(values), flag=min(values.values()) < 0)

    def function(self, name: str, result: int, /, **parameters: int) -> None:
        members = b"".join(self.pack("II", self.name(name * bool(kind)), kind) for name, kind in parameters.items())
        self.add(FUNC, name, self.add(FUNC_PROTO, "", result, members, len(parameters)))

    def describe_functions(self) -> None:
        signed, short, wide = self.integer("int", 4, True), self.integer("u16", 2, False), self.integer("s64", 8, True)
        text = self.add(POINTER, "", self.add(CONST, "", self.integer("char", 1, False)))
        small, big = self.add(STRUCT, "kuid", 4), self.add(STRUCT, "timespec", 24)
        self.enum(TWICE=1)
        self.enum(TWICE=2)
        self.function("open_at", signed, dfd=self.add(TYPEDEF, "fd_t", signed), name=text, mode=short)
        self.function("set_mode", text, mode=self.enum(MODE_OFF=-1, MODE_FAST=2), cpu=signed, depth=signed)
        self.function("release", 0)
        self.function("by_value", small, uid=small, after=signed, time=big, lost=signed)
        self.function("many", 0, **dict.fromkeys("abcdefg", signed))
        self.function("log", 0, format=text, rest=0)
        self.function("twice", 0, one=signed)
        self.function("twice", 0, other=text)
        self.function("make_big", big, seed=signed)
        self.function("seek", wide, fd=signed, offset=wide, whence=signed)
        self.function("odd", 0, **{"a\x1b[2J": signed})

    def btf(self) -> bytes:
        types = b"".join(self.types)
        return self.pack("HBBIIIII", 0xeb9f, 1, 0, 24, 0, len(types), len(types), len(self.strings)) + types + self.strings

    def address(self, symbol: str) -> int:
        return self.base + 0x100 * SYMBOLS.index(symbol)

    def record(self, event: int, *words: int) -> None:
        longs = (word % (1 << 8 * self.long_size) for word in words)
        self.events.append(self.pack("HBBi" + "L" * len(words), event, 0, 0, 7, *longs))

    def call(self, symbol: str, *registers: int) -> None:
        """The registers that are not given hold 0x99."""
        self.record(FUNCTION, self.address(symbol) + 4, self.address("_text"), *(registers + (0x99,) * 6)[:6])

    def format(self, number: int, name: str, fields: str, text: str) -> bytes:
        lines = [f"name: {name}", f"ID: {number}", "field:unsigned short common_type; offset:0; size:2; signed:0;",
                 "field:int common_pid; offset:4; size:4; signed:1;"]
        for place, field in enumerate(fields.split()):
            size = 0 if field.endswith("[]") else self.long_size
            lines.append(f"field:unsigned long {field}; offset:{8 + place * self.long_size}; size:{size}; signed:0;")
        return self.sized("\n".join([*lines, f"print fmt: {text}\n"]))

    def sized(self, text: str, layout: str = "Q") -> bytes:
        return self.pack(layout, len(text)) + text.encode()

    def formats(self) -> bytes:
        return self.pack("I", 5) + b"".join([
            self.format(FUNCTION, "function", "ip parent_ip args[]", '" %ps <-- %ps", REC->ip, REC->parent_ip'),
            self.format(ENTRY, "funcgraph_entry", "func depth args[]", '"--> %ps (%lu)", REC->func, REC->depth'),
            self.format(RETADDR_ENTRY, "fgraph_retaddr_entry", "func depth retaddr args[]",
                        '"--> %ps (%lu) <- %ps", REC->func, REC->depth, REC->retaddr'),
            self.format(EXIT, "funcgraph_exit", "func depth retval calltime rettime",
                        '"<-- %ps (%lu) retval: %lx", REC->func, REC->depth, REC->retval'),
            self.format(STATE, "state", "a b c", '"%s %s %s", __print_symbolic(REC->a, { MODE_FAST, "fast" }), '
                        '__print_symbolic(REC->b, { TWICE, "twice" }), '
                        '__print_symbolic(REC->c, { MODE_FAST, "fast" }, { OF_A_MODULE, "other" })')])

    def page(self) -> bytes:
        """The events are a microsecond apart."""
        def header(words: int) -> int:
            return 1000 << 5 | words if self.order == "<" else words << 27 | 1000

        records = b"".join(self.pack("I", header(len(event) // 4)) + event for event in self.events)
        return (self.pack("QL", 10**9, len(records)) + records).ljust(PAGE_SIZE, b"\0")

    def trace_dat(self, btf: bytes | None = None, earlier_base: int = 0) -> bytes:
        """Version 7, with no compression. With an earlier base, the buffer is from the boot before."""
        page_format = (f"field: u64 timestamp; offset:0; size:8; signed:0;\n"
                       f"field: local_t commit; offset:8; size:{self.long_size}; signed:1;\n"
                       f"field: char data; offset:{8 + self.long_size}; size:{PAGE_SIZE - 8 - self.long_size}; signed:0;\n")
        sections = {
            HEADER_INFO: b"header_page\0" + self.sized(page_format) + b"header_event\0" + self.sized(""),
            FTRACE_EVENTS: self.formats(),
            KALLSYMS: self.sized("".join(f"{self.address(symbol):x} T {symbol}\n" for symbol in SYMBOLS), "I"),
            BTF: self.btf() if btf is None else btf,
        }

        def section(number: int, body: bytes) -> bytes:
            return self.pack("HHiQ", number, 0, -1, len(body)) + body

        def option(number: int, body: bytes) -> bytes:
            return self.pack("HI", number, len(body)) + body

        start = b"\x17\x08Dtracing7\0" + self.pack("BBI", self.order == ">", self.long_size, PAGE_SIZE) + b"none\0\0"
        content, options = start + bytes(8), b""
        for number, body in sections.items():
            options += option(number, self.pack("Q", len(content)))
            content += section(number, body)
        padding = bytes(-(len(content) + 16) % PAGE_SIZE)
        cpus = self.pack("IIIQQ", PAGE_SIZE, 1, 0, len(content) + 16 + len(padding), PAGE_SIZE)
        options += option(BUFFER, self.pack("Q", len(content)) + b"\0local\0" + cpus)
        content += section(BUFFER, padding + self.page())
        if earlier_base:
            options += option(LAST_BOOT_INFO, f":{earlier_base:x}\t[kernel]\n\0".encode())
        return (start + self.pack("Q", len(content)) + content[len(start) + 8:] +
                section(OPTIONS, options + option(OPTIONS, bytes(8))))
