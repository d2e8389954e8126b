/* Traces as text: each layout of a line, the fields, and what spans the edges of blocks. */
#include <inttypes.h>

#include "loader/kernel/context_flags.h"
#include "loader/text/chunks.h"
#include "model/calls/graph.h"
#include "report/formats.h"
#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/workout.h"
#include "tests/support/world.h"

static struct opened open_text(const char *text)
{
	struct opened opened = opened_from_bytes(slice_of(text), NULL);

	check(opened.trace, "%s: %s", text, opened.refusal.text);
	return opened;
}

static void describe_row(struct formatter *formatter, const struct row *row, struct text *out)
{
	text_printf(out, "%s|", row->stream->buffer->name);
	formatter_task(formatter, row, out);
	text_printf(out, "|%d|", row->event->cpu == CPU_UNKNOWN ? -1 : row->event->cpu);
	if (row->type->flags)
		context_flags_letters(context_flags_of(row->type, row->payload), out);
	text_printf(out, "|%" PRId64 "|", row->event->time == NO_TIME ? -1 : row->event->time);
}

static void describe_fields(struct formatter *formatter, const struct row *row, struct text *out)
{
	type_full_name(row->type, out);
	for (const struct field *field = row->type->fields + row->type->common_count;
	     field < row->type->fields + row->type->field_count; field++) {
		uint64_t value;

		text_printf(out, " %s=", field->name);
		if (field->kind == FIELD_ARRAY)
			formatter_text(formatter, row, out);
		else if (field->is_pointer && field_integer(field, row->payload, &value) && may_be_stand_in(value))
			graph_print_function(formatter, row, value, out);
		else
			jsonl_field(formatter, row, field, out);
	}
	text_char(out, ';');
}

static const char *described(struct opened *opened,
			     void (*describe)(struct formatter *, const struct row *, struct text *))
{
	SCOPED(merge) merge = merge_start(opened->trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(opened->trace, PRINT_ONE_LINE);
	struct row row;

	opened->said.len = 0;
	while (merge_next(&merge, &row) == MERGE_ROW)
		if (!row.gap_row)
			describe(formatter, &row, &opened->said);
	formatter_return(formatter);
	return text_terminated(&opened->said);
}

// clang-format off
TEST(each_layout_gives_who_where_and_when)
{
	static const char *const cases[][2] = {
		{ "             cat-884   [002] d.h2.   333.875303: e: x", "|cat-884|2|d.h2.|333875303000|" },
		{ "cat-884 [002] dNs1 333.875303001: e: x", "|cat-884|2|dNs1.|333875303001|" },
		{ "cat-884 [002] d..h213 1.5: e: x", "|cat-884|2|d.h23|1500000000|" },
		{ "cat-884 [002] 4711: e: x", "|cat-884|2||4711|" },
		{ "     Web Content-2711  (  120) [003] .... 1.000001: e: x", "|Web Content-2711|3|.....|1000001000|" },
		{ "           <...>-7     (-------) [000] .... 1.000001: e: x", "|<...>-7|0|.....|1000001000|" },
		{ " irq/9-a-1 [2] b-12    [001] 1.000001: e: x", "|irq/9-a-1 [2] b-12|1||1000001000|" },
		{ "      sshd: root-12    [001] 1.000001: e: x", "|sshd: root-12|1||1000001000|" },
		{ "a:       sshd: root-12    [001] 1.000001: e: x", "a|sshd: root-12|1||1000001000|" },
		{ "> >              cat-12    [001] 1.000001: e: x", "|cat-12|1||1000001000|" },
		{ "cat-12 [001] 1.000001: (+12) e: x", "|cat-12|1||1000001000|" },
		{ "cyclicte-220       1d..5.   66us+: f <-g", "|cyclicte-220|1|d..5.|66000|" },
		{ "[  52.114301]   <idle>-0      11dN.2.   66us : f <-g", "|<idle>-0|11|dN.2.|66000|" },
		{ "  w-disk-170     1d.h..    37.033011: e: x", "|w-disk-170|1|d.h..|37033011000|" },
		{ "  384.905506 |   1)   ping-1556    |  d..2 |               |  f() {", "|ping-1556|1|d..2.|384905506000|" },
		{ "   12 us |   1)  <idle>-0   |  d..2. |               |  f() {", "|<idle>-0|1|d..2.|12000|" },
		{ "# 1203.119 us |  }", "|<...>-?|-1||-1|" },
		{ " 3)               |  f() {", "|<...>-?|3||-1|" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(opened) opened = open_text(cases[i][0]);

		assert_string_equal(described(&opened, describe_row), cases[i][1]);
	}
}

TEST(each_wording_gives_its_fields)
{
#define SWITCH "sched:sched_switch prev_comm=\"a b:1\" prev_pid=5 prev_prio=120 prev_state=%s next_comm=\"7\" next_pid=6 next_prio=-1;"
	static const char *const cases[][3] = {
		{ "sched_switch: prev_comm=a b:1 prev_pid=5 prev_prio=120 prev_state=R+ ==> next_comm=7 next_pid=6 next_prio=-1", SWITCH, "\"R+\"" },
		{ "sched_switch:     a b:1:5 [120] D|K ==> 7:6 [-1]", SWITCH, "\"D|K\"" },
		{ "sched_switch: prev_comm=a b:1 prev_pid=5 prev_prio=120 prev_state=2 next_comm=7 next_pid=6 next_prio=-1", SWITCH, "2" },
		{ "sched_wakeup: x y=1:9 [98] CPU:010", "sched:sched_wakeup comm=\"x y=1\" pid=9 prio=98 target_cpu=10;" },
		{ "sys_read(fd: a, buf: 0x7f00)", "syscalls:sys_enter_read fd=10 buf=32512;" },
		{ "sys_enter_read: fd: 0x0000000a, buf: 0x7f00", "syscalls:sys_enter_read fd=10 buf=32512;" },
		{ "sys_getpid()", "syscalls:sys_enter_getpid;" },
		{ "sys_read -> 0xfffffffffffffff5", "syscalls:sys_exit_read ret=-11;" },
		{ "sys_exit_read: 0xfffffff5", "syscalls:sys_exit_read ret=-11;" },
		{ "sys_exit: NR 0 = -11", "raw_syscalls:sys_exit id=0 ret=-11;" },
		{ "block_rq_issue: 8,16 WS 4096 () 2048 + 8 be,0,4 [dd]", "block:block_rq_issue dev=8388624 rwbs=\"WS\" bytes=4096 sector=2048 nr_sector=8 comm=\"dd\";" },
		{ "softirq_entry: vec=1 [action=TIMER]", "irq:softirq_entry vec=1 action=\"TIMER\";" },
		{ "local_timer_entry: vector=236", "irq_vectors:local_timer_entry vector=236;" },
		{ "e: a=5 [ns] b=0x1F, c=x y=z=1 d=-3 e=00000010 f=(nil) g= h=1.5", "e a=5 b=31 c=\"x\" y=\"z=1\" d=-3 e=\"00000010\" f=0 h=\"1.5\";" },
		{ "e: a=18446744073709551615 b=18446744073709551616 a=2", "e a=18446744073709551615 b=\"18446744073709551616\";" },
		{ "tracing_mark_write: B|1|a=b", "ftrace:tracing_mark_write buf=\"B|1|a=b\";" },
		{ "print: tracing_mark_write: B|1|a: b", "ftrace:print ip=\"tracing_mark_write\" buf=\"B|1|a: b\";" },
		{ "f.isra.0+0x14/0x6c [mod] <-sys_g", "ftrace:function ip=f.isra.0 parent_ip=sys_g;" },
		{ "<stack trace>\n => f+0x18/0x6c\n\n => g", "ftrace:kernel_stack caller=f <- g;" },
		{ "kernel_stack: <stack trace >\n=> f (ffffffffb4b67b25)", "ftrace:kernel_stack caller=f;" },
		{ "<stack trace\n => f", "ftrace:kernel_stack caller=f;" },
		{ "<user stack trace>\n =>  <00007f0000001000>", "ftrace:user_stack caller=0x7f0000001000;" },
		{ "funcgraph_entry: + 15.986 us |    f();", "ftrace:funcgraph_entry func=f depth=1;ftrace:funcgraph_exit func=f depth=1 duration=15986;" },
		{ "  20: 98:R   + [001]     220:120:S a b", "ftrace:wakeup prev_pid=20 prev_prio=98 prev_state=\"R\" next_cpu=1 next_pid=220 next_prio=120 next_state=\"S\" next_comm=\"a b\";" },
		{ "e: pid=0x23 (35) ret=0xffffffff (-1) p=0xffffffff9a7c7520 (-1703119584000)", "e pid=35 ret=-1 p=18446744072006432032;" },
		{ "tracing_mark_write+0x1/0x2 <ffffffff81000000>: E", "ftrace:print ip=\"tracing_mark_write+0x1/0x2\" buf=\"E\";" },
		{ "what could it all be", "unnamed;" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(text) line = { 0 };
		SCOPED(text) expected = { 0 };

		text_printf(&line, "cat-1 [000] 1.0: %s\n", cases[i][0]);
		text_printf(&expected, cases[i][1], cases[i][2]);
		SCOPED(opened) opened = open_text(text_terminated(&line));

		assert_string_equal(described(&opened, describe_fields), text_terminated(&expected));
	}
}
// clang-format on

TEST(a_field_is_text_if_any_of_its_values_is_but_a_task_is_always_a_number)
{
	SCOPED(opened) opened =
		open_text("a-1 [0] 1: e: x=10 pid=1\na-1 [0] 2: e: x=1a pid=2\na-1 [0] 3: e: x=3 pid=?\n");

	assert_string_equal(described(&opened, describe_fields), "e x=\"10\" pid=1;e x=\"1a\" pid=2;e x=\"3\";");
}

TEST(losses_are_marks_and_the_heading_counts_only_without_them)
{
	const char *heading = "# entries-in-buffer/entries-written: 2/9   #P:4\n";
	const char *lines = "a-1 [0] 1: e:\nCPU:1 [LOST 7 EVENTS]\na-1 [1] 2: e:\nCPU:0 [EVENTS DROPPED]\n";
	SCOPED(text) text = { 0 };

	text_printf(&text, "%s%s", heading, lines);
	SCOPED(opened) told = open_text(text_terminated(&text));

	assert_string_equal(opened_rows(&told), "1 lost:7@1 2@1 lost:?");
	text.len = strlen(heading) + strlen("a-1 [0] 1: e:\n");
	SCOPED(opened) overwritten = open_text(text_terminated(&text));

	assert_string_equal(opened_rows(&overwritten), "lost:7@65535 1");
}

TEST(where_only_some_lines_have_a_time_the_most_decide)
{
	SCOPED(opened) timed = open_text(" 0) |  f() {\na-1 [0] 2: e:\na-1 [0] 1: d:\n");
	SCOPED(opened) untimed = open_text(" 0) |  f() {\na-1 [0] 2: e:\n 0) |  }\n");

	assert_string_equal(described(&timed, describe_fields), "d;e;");
	assert_int_equal(timed.trace->recording->remarks.count, 1);
	assert_string_equal(described(&untimed, describe_fields),
			    "ftrace:funcgraph_entry func=f depth=0;e;ftrace:funcgraph_exit func=f depth=0;");
}

TEST(a_task_has_the_name_that_its_line_gives)
{
	SCOPED(opened) opened = open_text("sh-5 [0] 1: e:\n<...>-5 [0] 2: e:\nls-5 [0] 3: e:\n");

	assert_string_equal(described(&opened, describe_row), "|sh-5|0||1||sh-5|0||2||ls-5|0||3|");
}

TEST(lines_in_any_order_come_out_in_that_of_time)
{
	enum { COUNT = 40000 };
	struct random random = { 1 };
	SCOPED(text) text = { 0 };

	for (int i = 0; i < COUNT; i++)
		text_printf(&text, "a-1 [000] 1.%06u: e: line=%d\n", i + random_below(&random, i % 7000 ? 50 : 30000),
			    i);
	assert_true(text.len > (size_t)4 * CHUNK_SIZE);
	SCOPED(opened) opened = open_text(text_terminated(&text));
	SCOPED(seen_rows) rows = rows_of(opened.trace, NULL);

	assert_int_equal(rows.all.count, COUNT);
	for (size_t i = 1; i < COUNT; i++)
		assert_true(rows.all.at[i - 1].time <= rows.all.at[i].time);
}

TEST(a_stack_goes_with_the_event_of_its_own_cpu_across_blocks)
{
	enum { COUNT = 9000 };
	SCOPED(text) text = { 0 };

	for (int i = 0; i < COUNT; i++)
		text_printf(&text, "a-1 [0] %d: own:\nb-2 [1] %d: other:\na-1 [0] %d: <stack trace>\n => f%d\n => g\n",
			    i, i, i, i);
	SCOPED(opened) opened = open_text(text_terminated(&text));

	assert_int_equal(overview_damage_count(opened.trace) + opened.trace->recording->remarks.count, 0);
	for (int is_own = 0; is_own < 2; is_own++) {
		struct filter *filter = must_parse(opened.trace, is_own ? "own" : "other");
		struct selection *selection = selection_new(
			opened.trace, NULL, &(struct selection_rule){ .filter = filter, .stacks_follow_owners = true });
		SCOPED(seen_rows) rows = rows_of(opened.trace, selection);

		assert_int_equal(rows.all.count, COUNT << is_own);
		selection_free(selection);
		filter_free(filter);
	}
}

static void describe_exit(struct formatter *formatter, const struct row *row, struct text *out)
{
	if (strcmp(row->type->name, "funcgraph_exit") == 0 && row->event->cpu == 0) {
		formatter_task(formatter, row, out);
		formatter_text(formatter, row, out);
	}
}

TEST(a_brace_knows_its_task_and_function_from_blocks_away_but_not_across_a_loss)
{
	SCOPED(text) text = { 0 };

	text_string(
		&text,
		" 0)  a-1  =>  b-2\n 0)   |  outer() {\n 0)   |    inner() {\n 0)  b-2  =>  a-1\n 0)   |  other() {\n");
	while (text.len < (size_t)3 * CHUNK_SIZE)
		text_string(&text, " 1)   0.100 us  |  filler();\n");
	text_string(&text, " 0)  a-1  =>  b-2\n 0) 1.000 us |    }\nCPU:0 [LOST 2 EVENTS]\n 0) 2.000 us |  }\n");
	SCOPED(opened) opened = open_text(text_terminated(&text));

	assert_string_equal(described(&opened, describe_exit), "b-2<-- inner (1) 1000 nsb-2<-- ? (0) 2000 ns");
}

TEST(past_a_limit_a_text_is_refused)
{
	for (int is_of_buffers = 0; is_of_buffers < 2; is_of_buffers++) {
		SCOPED(text) text = { 0 };

		for (int i = 0; i <= MOST_SHAPES; i++)
			text_printf(&text, "b%d:                 a-1 [0] 1: e: k%d=1\n", i * is_of_buffers,
				    i * !is_of_buffers);
		SCOPED(opened) opened = opened_from_bytes(text_slice(&text), NULL);

		assert_null(opened.trace);
		check_contains(opened.refusal.text, is_of_buffers ? "buffers than the limit of 256" : "limit of 30000");
	}
}

TEST(a_line_of_any_length_costs_only_itself)
{
	for (size_t length = LONGEST_LINE; length < (size_t)4 * CHUNK_SIZE; length += 99991) {
		SCOPED(text) text = { 0 };

		text_string(&text, "a-1 [0] 1: e:\na-1 [0] 2: e: x=");
		text_repeat(&text, 'x', (ptrdiff_t)length);
		text_string(&text, "\na-1 [0] 3: e:\n");
		SCOPED(opened) opened = open_text(text_terminated(&text));

		assert_string_equal(opened_rows(&opened), "1 3");
		assert_int_equal(opened.trace->recording->remarks.count, 1);
	}
}

TEST(a_mutated_text_is_usable)
{
	SCOPED(text) sound = { 0 };

	assert_true(file_load("tests/data/printk.kernel.txt", &sound, &(struct error){ 0 }));
	text_string(&sound, " 1.5 | 0) a-1 | d..2 | + 1.5 us |  f();\n 0)  a-1 => b-2\n 0) |  g() {\n 0) 1.0 us |  }\n"
			    "a-1 0d..5. 3us+: sched_switch: a:1 [120] S ==> b:2 [120]\nCPU:0 [LOST 2 EVENTS]\n");
	for (uint64_t seed = 0; seed < seed_count(200); seed++) {
		struct random random = { seed };
		SCOPED(text) bytes = { 0 };

		text_add(&bytes, text_slice(&sound));
		for (int left = 200; left && sound.len; left--) {
			char *byte = &bytes.at[random_below(&random, sound.len)];

			*byte = sound.at[random_below(&random, sound.len)];
			if (random_one_in(&random, 8))
				*byte = (char)random_next(&random);
		}
		SCOPED(opened) opened = opened_from_bytes(text_slice(&bytes), NULL);

		assert_non_null(opened.trace);
		work_out(&opened);
		if (memchr(bytes.at, 0, bytes.len))
			assert_true(overview_damage_count(opened.trace) > 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_layout_gives_who_where_and_when),
		cmocka_unit_test(each_wording_gives_its_fields),
		cmocka_unit_test(a_field_is_text_if_any_of_its_values_is_but_a_task_is_always_a_number),
		cmocka_unit_test(losses_are_marks_and_the_heading_counts_only_without_them),
		cmocka_unit_test(where_only_some_lines_have_a_time_the_most_decide),
		cmocka_unit_test(a_task_has_the_name_that_its_line_gives),
		cmocka_unit_test(lines_in_any_order_come_out_in_that_of_time),
		cmocka_unit_test(a_stack_goes_with_the_event_of_its_own_cpu_across_blocks),
		cmocka_unit_test(a_brace_knows_its_task_and_function_from_blocks_away_but_not_across_a_loss),
		cmocka_unit_test(past_a_limit_a_text_is_refused),
		cmocka_unit_test(a_line_of_any_length_costs_only_itself),
		cmocka_unit_test(a_mutated_text_is_usable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
