/* Print formats: against the C compiler, against the kernel's rules, and on payloads that lie. */
#include <stdio.h>

#include "loader/print/printer.h"
#include "tests/support/check.h"
#include "tests/support/kernel.h"
#include "tests/support/world.h"

#define AT_FORMAT UINT64_C(0xc2000000)

/* A kernel with one event type, and one event of it. */
struct specimen {
	struct machine machine;
	const char *name, *fields, *print;
	struct data data;
	const char *printk_format; /* at AT_FORMAT */
	enum print_style style;
	size_t cut; /* so many bytes off the payload's end */
};

static const struct machine machines[] = { { false, 8 }, { true, 8 }, { false, 4 }, { true, 4 } };

static void print_sample(struct specimen sample, struct text *out)
{
	struct event_spec spec = { .system = "ftrace",
				   .name = sample.name ? sample.name : "sample",
				   .fields = sample.fields,
				   .print = sample.print };
	struct layout layout = layout_of(&spec, 1, sample.machine);
	SCOPED(catalog) catalog = { 0 };
	SCOPED(target) target = { 0 };
	SCOPED(text) payload = { 0 };
	SCOPED(text) strings = { 0 };
	struct text symbols = { 0 };

	catalog_init(&catalog);
	target_init(&target);
	target.long_size = sample.machine.long_size;
	target.swap = sample.machine.is_big_endian != HOST_IS_BIG_ENDIAN;
	text_string(&symbols, kernel_symbols);
	target.symbols = symbols_parse(symbols);
	text_printf(&strings, "%#llx : \"%s\"\n", (unsigned long long)AT_FORMAT,
		    sample.printk_format ? sample.printk_format : "");
	printk_strings_parse(&target.strings, text_slice(&strings), &catalog.arena);
	layout_payload(&layout, 1, sample.data, &payload);
	payload.len -= MIN(sample.cut, payload.len);

	/* With no room to spare, so that the sanitizer sees any read past its end. */
	char *exact = memory_copy(payload.at, payload.len, 1);
	SCOPED(printer) printer = printer_for(&catalog, sample.style);

	print_event(&printer, catalog_add_spec(&catalog, &target, &layout, &spec), (struct slice){ exact, payload.len },
		    out);
	free(exact);
}

/* On every machine, unless the sample names one. */
static void sample_prints(struct specimen sample, const char *expected)
{
	bool has_machine = sample.machine.long_size;

	for (size_t i = 0; i < (has_machine ? 1 : COUNT_OF(machines)); i++) {
		SCOPED(text) text = { 0 };

		if (!has_machine)
			sample.machine = machines[i];
		print_sample(sample, &text);
		check(slice_is(text_slice(&text), expected), "%s gives [%s], not [%s], on machine %zu", sample.print,
		      text_terminated(&text), expected, i);
	}
}

#define SOURCE(...) #__VA_ARGS__
#define PRINTS(expected, declared, values, ...) \
	sample_prints((struct specimen){ .fields = declared, .data = values, .print = #__VA_ARGS__ }, expected)

struct record {
	int a, b, c;
	unsigned int u;
	long l;
	unsigned long long big;
	signed char tiny;
	unsigned short half;
	char name[8];
};

static void prints_record(const struct record *record, const char *print, const char *expected)
{
	sample_prints((struct specimen){ .machine = { HOST_IS_BIG_ENDIAN, sizeof(long) },
					 .fields = "int a; int b; int c; unsigned int u; long l; u64 big; s8 tiny; u16 "
						   "half; char name[8];",
					 .data = DATA(NUM(record->a), NUM(record->b), NUM(record->c), NUM(record->u),
						      NUM(record->l), NUM(record->big), NUM(record->tiny),
						      NUM(record->half), STR(record->name)),
					 .print = print },
		      expected);
}

/* The same source goes to the compiler and to our parser. */
#define AS_IN_C(...) (snprintf(expected, sizeof(expected), __VA_ARGS__), prints_record(REC, #__VA_ARGS__, expected))

#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

static void compare_with_c(const struct record *REC)
{
	char expected[256];

	/* libtraceevent 1.7.1 groups these from the right. */
	AS_IN_C("%d %d %d", REC->a - REC->b - REC->c, REC->a / REC->b * REC->c, REC->a % REC->b % REC->c);
	AS_IN_C("%d %u", REC->a + REC->b * REC->c - 1, REC->u >> 2 + 1 << 1);
	AS_IN_C("%d %d", REC->a & 6 | REC->b ^ REC->c & 3, REC->a<REC->b == REC->b> REC->c);
	AS_IN_C("%d %d", REC->a > 0 || REC->b > 0 && REC->c > 0, !REC->a + ~REC->b - -REC->c);
	AS_IN_C("%d %d %d", REC->a < 0, REC->a < REC->u, REC->tiny < REC->half);
	AS_IN_C("%u %llu %d", REC->u - 5, REC->big + REC->a, REC->a >> 1);
	AS_IN_C("%ld %lld %lu", (long)REC->a, (long long)REC->u - 5, (unsigned long)REC->tiny);
	AS_IN_C("%d %d %u", (unsigned char)REC->a, (short)REC->big, (unsigned int)(REC->big >> 32));
	AS_IN_C("%lld %lld", (long long)(REC->a < 0 ? -1 : REC->u), (long long)(REC->a < 0 ? -1 : REC->b > 0 ? 2 : 3));
	AS_IN_C("%lld %lld %lld", (long long)-0x80000000, (long long)-2147483648, (long long)-1U + 010);
	AS_IN_C("%d %d %c", (int)sizeof(REC->name), (int)sizeof(unsigned short), 'a' + (REC->u & 7));
	AS_IN_C("%d", ({
			int x = REC->a;
			__typeof__(REC->b) y = REC->b;
			x < y ? x : y;
		}));
	AS_IN_C("[%5d] [%-5d] [%05d] [%+d] [% d] [%.4d] [%8.3d]", REC->a, REC->a, REC->a, REC->a, REC->a, REC->a,
		REC->a);
	AS_IN_C("%x %X %#x %#010x %o %#o %020llx", REC->a, REC->u, REC->u, REC->u, REC->u, REC->u, REC->big);
	AS_IN_C("%hhd %hhu %hd %hx %li %012llu %%", REC->a, REC->a, REC->a, REC->a, REC->l, REC->big);
	AS_IN_C("[%*d] [%-*u] [%.*s]", REC->c, REC->a, 12, REC->u, 2, REC->name);
	AS_IN_C("[%s] [%10s] [%-10s] [%.1s] %c %s", REC->name, REC->name, REC->name, REC->name, REC->name[1],
		&REC->name[1]);
	AS_IN_C("%s"
		"%s\x41\102\\\"",
		REC->a ? "yes" : "no",
		REC->u & 1 ? ""
			   : "even"
			     "ly");
}

TEST(expressions_and_conversions_are_cs)
{
	compare_with_c(&(struct record){
		.a = 100, .b = 10, .c = 2, .u = 0, .l = 1, .big = 1, .tiny = 1, .half = 1, .name = "abc" });
	compare_with_c(&(struct record){
		.a = 0, .b = -3, .c = 7, .u = 3, .l = 0, .big = 0, .tiny = 0, .half = 0, .name = "1234567" });
	compare_with_c(&(struct record){ .a = -77777,
					 .b = 9,
					 .c = -8,
					 .u = UINT32_MAX,
					 .l = -5,
					 .big = UINT64_MAX - 8,
					 .tiny = -128,
					 .half = 65535,
					 .name = "xy" });
}

TEST(names_for_values)
{
	const char *fields = "int v; u64 wide;";

	PRINTS("two", fields, DATA(NUM(2)), "%s",
	       __print_symbolic(REC->v, { 1, "one" }, { 1 << 1, "two" }, { -1, NULL }));
	PRINTS("0x9", fields, DATA(NUM(9)), "%s", __print_symbolic(REC->v, { 1, "one" }));
	PRINTS("ENOENT", fields, DATA(NUM(-2)), "%s", __print_symbolic(REC->v, { -2, "ENOENT" }));
	PRINTS("AB|D|0x10", fields, DATA(NUM(0x1b)), "%s",
	       __print_flags(REC->v, "|", { 3, "AB" }, { 1, "A" }, { 4, "C" }, { 8, "D" }));
	PRINTS("TOP", fields, DATA(NUM(0), NUM(1ULL << 40)), "%s",
	       __print_flags_u64(REC->wide, "|", { 1ULL << 40, "TOP" }));
	/* An enum that the kernel left unresolved matches nothing, not 0. */
	PRINTS("0x0 []", fields, DATA(NUM(0)), "%s [%s]", __print_symbolic(REC->v, { LEFT, "left" }),
	       __print_flags(REC->v, "|", { LEFT, "left" }));
	PRINTS("RCU", fields, DATA(NUM(9)), "%s", __print_symbolic(REC->v, { RCU_SOFTIRQ, "RCU" }));
}

TEST(dynamic_fields)
{
	const char *fields = "__data_loc char[] a; __rel_loc char[] b; __data_loc u8[] list; char rest[];";
	struct data data = DATA(STR("first"), STR("second"), RAW("\1\2\xff"));

	PRINTS("first second", fields, data, "%s %s", __get_str(a), __get_rel_str(b));
	PRINTS("3 {0x1,0x2,0xff} 01 02 0102ff", fields, data, "%d %s %s %s", __get_dynamic_array_len(list),
	       __print_array(__get_dynamic_array(list), 3, sizeof(u8)), __print_hex(__get_dynamic_array(list), 2),
	       __print_hex_str(__get_dynamic_array(list), 3));
	PRINTS("{0x1,0x2,0xff} 255", fields, data, "%s %u", __print_dynamic_array(list, 1),
	       ((u8 *)__get_dynamic_array(list))[2]);
}

TEST(arrays_and_masks_follow_the_recordings_byte_order)
{
	struct specimen sample = { .machine = { true, 4 },
				   .fields = "u16 list[2]; __data_loc unsigned long[] mask;",
				   .data = DATA(RAW("\1\2\3\4"), RAW("\0\0\0\x0f\0\0\1\0")),
				   .print = SOURCE("%s %x %s %*pbl", __print_array(REC->list, 2, 2), REC->list[1],
						   __get_bitmask(mask), 64, __get_dynamic_array(mask)) };

	sample_prints(sample, "{0x102,0x304} 304 00000100,0000000f 0-3,40");
	sample.machine = (struct machine){ false, 8 };
	sample_prints(sample, "{0x201,0x403} 403 00010000,0f000000 24-27,48");
}

TEST(pointers)
{
	const char *fields = "void *p; u8 bytes[16];";
	struct data data = DATA(NUM(AT_VFS_READ + 0x1c), RAW("\xc0\0\2\1\0\0\0\0\0\0\0\0\0\0\xab\xcd"));

	PRINTS("0xc100011c vfs_read vfs_read+0x1c", fields, data, "%p %ps %pS", REC->p, REC->p, REC->p);
	PRINTS("(nil) 0x0 (null)", fields, DATA(NUM(0)), "%p %ps %s", REC->p, REC->p, REC->p);
	PRINTS("-ENOMEM", fields, DATA(NUM(-12)), "%pe", REC->p);
	PRINTS("192.0.2.1 192.000.002.001 c000:201::abcd", fields, data, "%pI4 %pi4 %pI6c", REC->bytes, REC->bytes,
	       REC->bytes);
	PRINTS("c0:00:02:01:00:00 c0:00:02", fields, data, "%pM %3phC", REC->bytes, REC->bytes);
	PRINTS("c0000201-0000-0000-0000-00000000abcd", fields, data, "%pU", REC->bytes);
}

/* The shapes of the kernel's own formats on which our text and trace-cmd's differ. */
TEST(where_libtraceevent_is_wrong)
{
	/* timer_start: it reads the mask as "flags & M | D | P | I", so the last three always show. */
	const char *timer = SOURCE("flags=%s", __print_flags(REC->flags & (0x40000 | 0x80000 | 0x100000 | 0x200000),
							     "|", { 0x40000, "M" }, { 0x80000, "D" }, { 0x100000, "P" },
							     { 0x200000, "I" }));

	sample_prints((struct specimen){ .fields = "u32 flags;", .print = timer, .data = DATA(NUM(0x2000002)) },
		      "flags=");
	sample_prints((struct specimen){ .fields = "u32 flags;", .print = timer, .data = DATA(NUM(0x2100002)) },
		      "flags=P");
	/* mm_page_*, writeback_single_inode: it makes up values for the running kernel's variables. */
	PRINTS("page=? pfn=0x2f7b", "unsigned long pfn;", DATA(NUM(0x2f7b)), "page=%p pfn=0x%lx",
	       (((struct page *)vmemmap_base) + (REC->pfn)), REC->pfn);
	PRINTS("age=? when=7", "unsigned long when;", DATA(NUM(7)), "age=%lu", (jiffies - REC->when) / 250);
	/* mm_page_alloc_extfrag: it prints the left side of the comparison. */
	PRINTS("fragmenting=0", "int order;", DATA(NUM(10)), "fragmenting=%d", REC->order < (21 - 12));
	/* sys_exit from a 32-bit kernel, and any small signed field: it drops the sign. */
	PRINTS("NR 322 = -2 -1", "long id; long ret; s8 tiny;", DATA(NUM(322), NUM(-2), NUM(-1)), "NR %ld = %ld %d",
	       REC->id, REC->ret, REC->tiny);
	/* ma_read, ma_write, ma_op: it cannot parse them. */
	sample_prints((struct specimen){ .fields = "const char *fn; unsigned long min; void *node;",
					 .data = DATA(NUM(AT_FORMAT), NUM(4096), NUM(1)),
					 .printk_format = "mas_store",
					 .print = SOURCE("%s\tNode: %p (%lu)", REC->fn, (void *)REC->node,
							 (unsigned long)REC->min) },
		      "mas_store Node: 0x1 (4096)");
}

TEST(what_cannot_be_worked_out_is_a_question_mark)
{
	const char *fields = "int zero; u8 bytes[4];";
	struct data data = DATA(NUM(0), RAW("\1\2\3\4"));

	PRINTS("? ? 5", fields, data, "%d %d %d", 5 / REC->zero, 1 / 0, 5);
	PRINTS("? ?", fields, data, "%d %d", REC->bytes[4], REC->bytes[REC->zero - 1]);
	PRINTS("01 02 03 04 []", fields, data, "%s [%s]", __print_hex(REC->bytes, 1000000),
	       __print_hex(REC->bytes, -1));
	PRINTS("? 0 bytes={0x1,0x2,0x3,0x4}", fields, data, "%s %d", __get_cpumask(nosuch), REC->zero);
	PRINTS("decode(0, {0x1,0x2,0x3,0x4})", fields, data, "%s", decode(REC->zero, REC->bytes));
	sample_prints((struct specimen){ .fields = "int a;", .data = DATA(NUM(3)), .print = "\"%d\", sizeof(" },
		      "? a=3");
	sample_prints((struct specimen){ .fields = "int a;", .data = DATA(NUM(3)), .print = "" }, "a=3");
	sample_prints((struct specimen){ .fields = "int a; int b;",
					 .data = DATA(NUM(3), NUM(4)),
					 .cut = 1,
					 .print = "\"%d %d\", REC->a, REC->b" },
		      "3 ?");
}

static void printk_prints(const char *format, struct machine machine, struct datum packed, const char *expected)
{
	sample_prints((struct specimen){ .machine = machine,
					 .name = "bprint",
					 .fields = "unsigned long ip; const char *fmt; u32 buf[];",
					 .print = "",
					 .data = DATA(NUM(AT_SCHEDULE), NUM(AT_FORMAT), packed),
					 .printk_format = format },
		      expected);
}

TEST(packed_arguments)
{
	printk_prints("%c %hd %s %lld\\n", (struct machine){ false, 8 }, RAW("a\0\xfe\xffhi\0\0\0\0\0\0\1\0\0\0"),
		      "schedule: a -2 hi 4294967296");
	printk_prints("%ld %-*d|%ps", (struct machine){ true, 4 }, RAW("\xff\xff\xff\xfd\0\0\0\3\0\0\0\7\xc1\0\1\4"),
		      "schedule: -3 7  |vfs_read");
	printk_prints("%d %d %s", (struct machine){ false, 4 }, RAW("\1\0\0\0"), "schedule: 1 ? ?");
	sample_prints((struct specimen){ .machine = { false, 4 },
					 .name = "bprint",
					 .fields = "unsigned long ip; const char *fmt; u32 buf[];",
					 .print = "",
					 .data = DATA(NUM(1), NUM(0x99), RAW("\5\0\0\0")) },
		      "ip=1 fmt=0x99 buf={0x5}");
}

TEST(stacks_end_at_their_size_or_a_marker)
{
	struct specimen sample = { .machine = { true, 4 },
				   .name = "kernel_stack",
				   .fields = "int size; unsigned long caller[];",
				   .print = "",
				   .data = DATA(NUM(9),
						RAW("\xc1\0\1\4\0\0\0\x42\xc1\0\0\0\xff\xff\xff\xff\xc1\0\2\0")) };

	sample_prints(sample, "vfs_read <- 0x42 <- schedule");
	sample.data = DATA(NUM(2), sample.data.at[1]);
	sample.style = PRINT_LINES;
	sample_prints(sample, "\t=> vfs_read\n\t=> 0x42");
}

TEST(recorded_text_is_escaped_and_loses_its_last_newline)
{
	struct specimen sample = { .fields = "char c; char text[];",
				   .data = DATA(NUM(7), STR("\x1b[2J\xff é\n\n")),
				   .print = SOURCE("%c\t%s", REC->c, REC->text) };

	sample_prints(sample, "\\x07 \\x1b[2J\\xff é\\n");
	sample.style = PRINT_LINES;
	sample_prints(sample, "\\x07\t\\x1b[2J\\xff é\\n");
	sample.style = PRINT_UNESCAPED;
	sample_prints(sample, "\a\t\x1b[2J\xff é\n");
}

TEST(mangled_formats_and_short_payloads_print_safe_text)
{
	static const char *const formats[] = {
		SOURCE("%s %*d %.*s", __get_str(text), REC->a, REC->a, REC->a, REC->bytes + REC->a),
		SOURCE("%s %s", __print_array(REC->bytes, REC->a, 4), __print_flags(REC->a << 3, "|", { 8, "A" })),
		SOURCE("%pISpc %*pb %*ph %pU", REC->bytes, REC->a, REC->bytes, REC->a, __get_str(text), &REC->a),
		SOURCE("%d %s", ({
			       u8 x = ((u16 *)REC->bytes)[1];
			       x ?: sizeof(x) % REC->a;
		       }),
		       f(__get_bitmask(text))),
		SOURCE("%d %s", __fswab16(*(u32 *)&REC->bytes[2]),
		       REC->a ? __print_hex(REC->bytes, 9) : (char *)REC->a + 1),
	};
	static const char noise[] = "(){}[],;*&%?:\"'\\0 9-\x1b";
	struct random random = { 1 };

	for (uint64_t i = 0; i < seed_count(10000); i++) {
		SCOPED(text) print = { 0 };
		SCOPED(text) text = { 0 };

		text_string(&print, RANDOM_OF(&random, formats));
		for (uint32_t edits = random_below(&random, 4); edits; edits--)
			print.at[random_below(&random, print.len)] = RANDOM_OF(&random, noise);
		print_sample((struct specimen){ .machine = RANDOM_OF(&random, machines),
						.fields = "int a; u8 bytes[8]; __data_loc char[] text;",
						.print = text_terminated(&print),
						.data = DATA(NUM(random_below(&random, 80) - 9),
							     RAW("\2\0\x1b\xff\1\2\3\4"), STR("\atext")),
						.cut = random_below(&random, 16) },
			     &text);
		check(slice_is_printable(text_slice(&text)), "%s gives %s", print.at, text_terminated(&text));
	}
}

static void symbol_is(const struct symbols *symbols, uint64_t address, const char *expected)
{
	struct symbol symbol;
	struct slice name = symbols_find(symbols, address, &symbol) ? symbol.name : slice_of("");

	check(slice_is(name, expected), "%#x is \"%.*s\"", (unsigned)address, SLICE_ARGS(name));
}

TEST(symbols_reach_to_the_next)
{
	struct text kallsyms = { 0 };

	text_string(&kallsyms, "0 T hidden\n10 A absolute\n100 T first\n100 T alias\n180 t $x\nnonsense\n400 T last\n"
			       "300 t evil\x1b\n200 t in_module\t[demo]\n");
	struct symbols *symbols = symbols_parse(kallsyms);

	symbol_is(symbols, 0x10, "");
	symbol_is(symbols, 0x190, "first");
	symbol_is(symbols, 0x2ff, "in_module");
	symbol_is(symbols, 0x300, "");
	symbol_is(symbols, 0x400, "last");
	symbol_is(symbols, 0x401, "");
	symbols_free(symbols);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expressions_and_conversions_are_cs),
		cmocka_unit_test(names_for_values),
		cmocka_unit_test(dynamic_fields),
		cmocka_unit_test(arrays_and_masks_follow_the_recordings_byte_order),
		cmocka_unit_test(pointers),
		cmocka_unit_test(where_libtraceevent_is_wrong),
		cmocka_unit_test(what_cannot_be_worked_out_is_a_question_mark),
		cmocka_unit_test(packed_arguments),
		cmocka_unit_test(stacks_end_at_their_size_or_a_marker),
		cmocka_unit_test(recorded_text_is_escaped_and_loses_its_last_newline),
		cmocka_unit_test(mangled_formats_and_short_payloads_print_safe_text),
		cmocka_unit_test(symbols_reach_to_the_next),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
