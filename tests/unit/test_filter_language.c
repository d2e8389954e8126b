/* What filters mean and how they are refused, on a recording of one event for each letter. */
#include "base/clock.h"
#include "model/filter/filter_stack.h"
#include "tests/support/check.h"
#include "tests/support/fake.h"
#include "tests/support/rows.h"

enum { SHELL = 100, WORKER = 200, CAT = 300, NAMELESS = 400 };

#define ALL "abcdefghijklmnopqrs"

static struct fake fake = {
	.saved_names = "300 cat\n",
	.extra = { .system = "syscalls",
		   .name = "sys_enter_openat",
		   .fields = "int dfd; const char *filename; int irq; unsigned int kind; int error;",
		   .print = "\"dfd=%d filename=0x%lx kind=%s error=%s\", REC->dfd, REC->filename, "
			    "__print_symbolic(REC->kind >> 4, { 1, \"LOW\" }, { 2, \"HIGH\" }), "
			    "__print_symbolic(REC->error, { -2, \"ENOENT\" })" },
};
static struct trace *trace;

/* Event a is at 1 s, b at 2 s, and so on. */
static int64_t time_of(char letter)
{
	return (letter - 'a' + 1) * SECOND;
}

static void add(char letter, uint32_t cpu, enum kernel_event event, int32_t task, struct data data)
{
	fake_add(&fake, cpu, time_of(letter), event, task, data);
}

static int open_recording(void **state)
{
	(void)state;
	add('a', 0, EV_SWITCH, SHELL,
	    DATA(STR("bash"), NUM(SHELL), NUM(120), NUM(2), STR("swapper/0"), NUM(0), NUM(120)));
	add('b', 1, EV_WAKEUP, 0, DATA(STR("kworker/1:2"), NUM(WORKER), NUM(100), NUM(10)));
	add('c', 1, EV_SWITCH, 0,
	    DATA(STR("swapper/1"), NUM(0), NUM(120), NUM(0), STR("kworker/1:2"), NUM(WORKER), NUM(100)));
	add('d', 1, EV_SWITCH, WORKER,
	    DATA(STR("kworker/1:2"), NUM(WORKER), NUM(100), NUM(0x100), STR("bash"), NUM(SHELL), NUM(120)));
	add('e', 1, EV_OPENED, SHELL, DATA(NUM(-2)));
	add('f', 0, EV_OPENED, CAT, DATA(NUM(3)));
	add('g', 0, EV_SOFTIRQ, 0, DATA(NUM(1)));
	add('h', 2, EV_SOFTIRQ, NAMELESS, DATA(NUM(9)));
	add('i', 0, EV_KMALLOC, CAT, DATA(NUM(AT_VFS_READ + 0x10), NUM(64), NUM(3)));
	fake_add_stack(&fake, 0, time_of('j'), CAT, (uint64_t[]){ AT_VFS_READ + 0x10, AT_SCHEDULE + 4, 0 });
	add('k', 1, EV_KMALLOC, SHELL, DATA(NUM(AT_VFS_WRITE + 8), NUM(4096), NUM(7)));
	add('l', 0, EV_NUMBERS, CAT, DATA(NUM(-7), NUM(0), NUM(UINT32_MAX), NUM(UINT64_MAX), NUM(-56)));
	add('m', 0, EV_NUMBERS, CAT, DATA(NUM(7), NUM(2), NUM(1), NUM(UINT64_C(1) << 63), NUM(5)));
	add('n', 0, EV_NUMBERS, CAT, DATA(NUM(100), NUM(10), NUM(2), NUM(20000), NUM(0)));
	add('o', 0, EV_IDLE, 0, DATA(NUM(UINT32_MAX), NUM(2)));
	add('p', 1, EV_PRINT, SHELL, DATA(NUM(AT_VFS_WRITE), STR("EXT4 \"sync\"\x1b\n")));
	add('q', 2, EV_CPU_TICK, NAMELESS, (struct data){ 0 });
	add('r', 0, EV_COUNT, CAT, DATA(NUM(-100), NUM(0x7ffd0000), NUM(0), NUM(0x21), NUM(-2)));
	add('s', 0, EV_COUNT, CAT, DATA(NUM(3), NUM(0x7ffd0040), NUM(5), NUM(2), NUM(2)));
	fake.streams[2].is_instance = true;
	trace = fake_open(&fake, 2);
	return 0;
}

static int close_recording(void **state)
{
	(void)state;
	trace_close(trace);
	fake_free(&fake);
	return 0;
}

static void check_selected(struct selection *selection, const char *source, const char *expected)
{
	SCOPED(seen_rows) rows = rows_of(trace, selection);
	char prev_state[sizeof(ALL)] = "";

	for (size_t i = 0; i < rows.all.count; i++)
		prev_state[i] = (char)('a' + rows.all.at[i].time / SECOND - 1);
	check(strcmp(prev_state, expected) == 0, "%s picks \"%s\", not \"%s\"", source, prev_state, expected);
}

static void selected(const char *source, const char *expected)
{
	SCOPED(filter_stack) stack = { .trace = trace };

	filter_stack_push(&stack, source, must_parse(trace, source), false);
	check_selected(filter_stack_top(&stack), source, expected);
}

/* @marked is the filter with a ` before the character at fault. */
static void refuses(const char *marked, const char *message)
{
	SCOPED(text) source = { 0 };
	struct slice after = slice_of(marked);
	struct error err = { 0 };

	text_add(&source, slice_cut(&after, '`'));
	size_t offset = source.len;

	text_add(&source, after);
	check(!filter_parse(trace, text_slice(&source), &err), "%s is accepted", marked);
	check(strstr(err.text, message) && err.offset == offset, "%s: \"%s\" at %d", marked, err.text, (int)err.offset);
}

static void remarks(const char *source, const char *expected)
{
	struct filter *filter = must_parse(trace, source);

	assert_string_equal(filter_remark(filter) ? filter_remark(filter) : "", expected);
	filter_free(filter);
}

TEST(selectors_name_events_and_systems)
{
	selected("sched_switch", "acd");
	selected("SCHED_Switch", "acd");
	selected("sched", "abcd");
	selected("sched:sched_switch", "acd");
	selected("sched/sched_switch", "acd");
	selected("sched:*", "abcd");
	selected("sched/sched_wak.*", "b");
	selected("*switch", "acd");
	selected("irq,kmem", "ghik");
	selected("irq, kmem:kmalloc", "ghik");
	selected("cpu-clock", "q");
	selected("*", ALL);
	selected("sched_process_exec", "");
}

TEST(selectors_are_terms)
{
	selected("sched_switch && CPU == 1 || irq", "cdgh");
	selected("!sched && !test && !syscalls && !power && !ftrace", "ghik");
	selected("!(sched || irq) && CPU == 1", "ekp");
	selected("((irq))", "gh");
}

TEST(a_colon_runs_to_the_end_or_the_parenthesis)
{
	selected("sched_switch: next_pid == 0 || CPU == 1", "acd");
	selected("(sched_switch: next_pid == 0) || CPU == 2", "ahq");
	selected("irq || sched_switch: next_pid == 0", "agh");
	selected("sched_switch:next_pid==0", "a");
	selected("sched:sched_switch:next_pid==0", "a");
	selected("sched/sched_switch : next_pid", "cd");
	selected("sched_switch:!next_pid", "a");
	selected("sched: !sched_switch", "b");
	selected(".*:COMM == \"bash\"", "aekp");
	refuses("sched_switch: next_pid == 0 || `sched_wakeup", "not among the events before the colon");
	refuses("sched_switch: next_pid == 0 || `sched_wakeup: pid == 1", "parentheses");
}

TEST(a_word_is_a_field_beside_an_operator_or_inside_a_colon)
{
	selected("irq", "gh");
	selected("irq == 5", "s");
	selected("(irq) == 5", "s");
	selected("sys_enter_openat: irq", "s");
	refuses("sched_switch && !`next_pid", "next_pid is a field, not an event");
	refuses("`TASK", "TASK can only be compared");
	refuses("`sched_switch == 1", "is an event, not a field");
}

TEST(shown_names_match_their_values)
{
	selected("sched_switch: next_pid == 0 && prev_state == \"D\"", "a");
	selected("prev_state == D", "a");
	selected("D == prev_state", "a");
	selected("prev_state == R", "c");
	selected("prev_state == \"R+\"", "d");
	selected("prev_state != \"D\"", "cd");
	selected("prev_state ~ \"R*\"", "cd");
	selected("vec == TIMER", "g");
	selected("vec == 'RCU'", "h");
	selected("flags == GFP_KERNEL", "i");
	selected("flags & GFP_ZERO", "k");
	selected("flags == (GFP_KERNEL | GFP_ZERO)", "k");
	selected("flags == \"GFP_KERNEL|GFP_ZERO\"", "k");
	selected("flags == \"GFP_ZERO|GFP_KERNEL\"", "k");
	refuses("vec == `\"TIMRE\"", "never shown as \"TIMRE\"; did you mean TIMER?");
	refuses("vec == `TIMRE", "did you mean TIMER?");
	refuses("prev_state > `\"D\"", "prev_state is a number, not text");
}

TEST(a_name_for_part_of_a_field_is_not_taken_for_its_value)
{
	selected("kind == HIGH", "r");
	refuses("kind & `HIGH", "no field \"HIGH\"");
}

TEST(a_quoted_number_is_that_number_or_the_text_shown)
{
	selected("ret == \"-2\"", "e");
	selected("ret != \"-2\"", "f");
	selected("vec == \"1\"", "g");
	selected("target_cpu == \"010\"", "b");
	refuses("next_pid < `\"100\"", "a number, not text");
	refuses("next_pid == `\"\"", "a number, not text");
}

TEST(addresses_match_by_function)
{
	selected("call_site == \"vfs_read\"", "i");
	selected("call_site.function == vfs_write", "k");
	selected("call_site ~ \"vfs_*\"", "ik");
	refuses("call_site == `\"vfs_raed\"", "no function is called \"vfs_raed\"");
	selected("call_site == \"vfs_read+0x10\"", "i");
	selected("call_site ~ \"vfs_*+*8\"", "k");
	selected("call_site =~ \"_.+d$\"", "i");
	refuses("sys_enter_openat: filename == `\"/etc/passwd\"", "does not hold its text");
	refuses("sys_enter_openat: `filename.ustring ~ \"/etc/*\"", "does not hold its text");
}

TEST(numbers_compare_by_value)
{
	selected("sys_exit_openat: ret < 0", "e");
	selected("ret == -ENOENT", "e");
	selected("ret == 0xfffffffffffffffe", "e");
	selected("error == -ENOENT", "r");
	selected("u > a", "l");
	selected("big > -1", "lmn");
	selected("state == -1", "o");
	selected("small == 200", "l");
	selected("u < 0", "");
	selected("0 > a", "l");
	selected("a == 0144 && b == 0xa", "n");
	refuses("a == `18446744073709551616", "at most 64 bits");
	refuses("a > `-9223372036854775809", "at most 64 bits");
	refuses("CPU == `010", "octal; write 10");
	refuses("target_cpu == `010", "octal; write 10");
}

TEST(arithmetic_is_exact)
{
	selected("a - b - u == 88", "n");
	selected("a / b * u == 20", "n");
	selected("a + b * u == 120", "n");
	selected("u << 1 + 1 == 8", "n");
	selected("a / 2 == -3 && a % 2 == -1", "l");
	selected("u - 2 < 0", "m");
	selected("big + -1 > 0", "lmn");
	selected("big / -2 < 0", "lmn");
	selected("-a == 7", "l");
	selected("a >> 1 == -4", "l");
	selected("(a & ~3) == 4", "m");
	selected("(a ^ b | 8) == 13", "m");
	/* A result that no field could hold compares with nothing. */
	selected("big + 1 >= 0", "mn");
	selected("big * 2 >= 0", "n");
}

TEST(times_have_units)
{
	selected("big - a > 10us && big < 1ms", "n");
	selected("TIME <= 2", "ab");
	selected("TIME > 17.5", "rs");
	selected("TIME == 3000ms", "c");
	selected("TIME < +1.5s", "ab");
	selected("TIME < +1s + 500ms", "ab");
	selected("TIME < 1 + 2", "ab");
	selected("TIME - 17 > 0", "rs");
	selected("1 + 2 > TIME", "ab");
	selected("TIME < 3 * 1s", "ab");
	refuses("TIME < `3 * 1", "needs a unit");
	refuses("a > `1.5", "needs a unit");
	refuses("TIME > 1.000000000`1", "finer than a nanosecond");
	refuses("TIME > 5`hs", "expected a unit");
}

TEST(upper_case_names_are_the_rows_own)
{
	selected("CPU == 2", "hq");
	selected("CPU & CPUS{0,2-3} && irq", "gh");
	selected("PID == 200", "d");
	selected("COMM ~ \"kworker*\"", "d");
	selected("COMM == cat && kmem", "i");
	selected("COMM == \"<idle>\"", "bcgo");
	selected("COMM == \"<...>\"", "hq");
	selected("BUFFER == other", "hq");
	selected("BUFFER == \"\" && irq", "g");
	selected("FILE == \"fake\"", ALL);
	selected("STACK == schedule", "j");
	selected("STACK ~ \"vfs_w*\"", "");
	refuses("BUFFER == `\"top\"", "no buffer \"top\"");
	refuses("COMM == `\"systemd-journald\"", "first 15 bytes");
}

TEST(task_is_by_the_task_or_about_it)
{
	selected("TASK == 200", "bcd");
	selected("200 == TASK", "bcd");
	selected("TASK == bash", "adekp");
	selected("TASK ~ \"kw*\"", "bcd");
	selected("sched && TASK != 200", "a");
	refuses("`TASK + 1 == 2", "TASK can only be compared");
}

TEST(lower_case_names_fall_back_on_the_rows_own)
{
	selected("pid == 200", "bd");
	selected("cpu == 2", "hoq");
	selected("comm ~ kworker*", "bd");
	selected("common_pid == 200", "d");
	remarks("pid == 1", "pid is the event's field where it has one, else the row's PID");
	remarks("sched_wakeup: pid == 1", "pid is the event's field; the row's is PID");
	remarks("irq: cpu == 1", "cpu is the row's CPU");
	remarks("irq: ret == 1", "no selected event has a field ret");
	remarks("COMM == \"kw*\"", "only ~ takes * as a wildcard");
	remarks("PID == 1", "");
}

TEST(a_bare_word_beside_text_is_text_unless_both_are_fields)
{
	selected("next_comm == bash", "d");
	refuses("next_comm != `ip", "text needs quotes");
	selected("COMM == prev_comm", "ad");
	remarks("COMM == prev_comm", "prev_comm is the event's field; text needs quotes");
}

TEST(patterns)
{
	selected("TEXT ~ \"vec=[0-8] *\"", "g");
	selected("TEXT ~ \"vec=[!0-8]*\"", "h");
	selected("TEXT ~ \"vec=?\"", "");
	selected("TEXT ~ \"*timer*\"", "");
	selected("TEXT =~ \"timer|rcu\"", "gh");
	selected("TEXT =~ \"Timer|RCU\"", "h");
	selected("TEXT =~ \"^vec=\\d\\s\"", "gh");
	selected("irq: TEXT !~ timer", "h");
	selected("buf == \"EXT4 \\\"sync\\\"\\x1b\"", "p");
	refuses("TEXT =~ \"ab(`\"", "missing closing parenthesis");
	refuses("`CPU ~ \"1*\"", "patterns match text");
}

TEST(a_comparison_on_a_missing_field_is_false)
{
	selected("ret != 3", "e");
	selected("irq: ret != 3", "");
	selected("irq: !(ret == 3)", "gh");
	selected("irq: prev_comm !~ x", "");
	selected("irq && TASK != next_pid", "");
	selected("irq && STACK != prev_comm", "");
}

/* Each of these gives a wrong answer, an error or a crash in libtraceevent 1.7.1. */
TEST(the_quirks_of_libtraceevent_are_absent)
{
	selected("a == 7 || a == 100 && b == 10", "mn");
	selected("a < 0", "l");
	selected("a == -7", "l");
	refuses("`nosuch != 1", "no field \"nosuch\"");
	selected("prev_prio < next_prio", "d");
	selected("next_comm =~ \"bash|swapper\"", "ad");
	selected("next_comm =~ \"BASH\"", "");
	selected("next_comm ~ \"ba*\"", "d");
	selected("a & 1", "lm");
	selected("a & 1 == 1", "lm");
	selected("(a & 1) == 1", "lm");
	selected("a / b >= 0", "mn");
	selected("a % 0 == 0", "");
}

TEST(slips_that_c_would_accept_are_refused)
{
	refuses("a `& 3 == 2", "add parentheses");
	refuses("a `& 1 == 0", "add parentheses");
	refuses("flags == GFP_KERNEL`|GFP_ZERO", "add parentheses");
	refuses("1 < CPU `< 3", "add parentheses");
	refuses("!CPU `== 1", "add parentheses");
	refuses("CPU == 1 || `2", "compare something with it");
	refuses("test: a == 1 || `2", "compare something with it");
	refuses("sched_switch: prev_state == D || `S", "compare something with it");
	selected("(a > 0) + (b > 2) == 2", "n");
	selected("a == 7 | b == 10", "mn");
}

TEST(errors_point_at_the_fault_and_offer_the_nearest)
{
	refuses("`", "expected an event, a field or \"(\"");
	refuses("`sched_swich", "did you mean sched_switch?");
	refuses("`sched:sched_swich", "did you mean sched_switch?");
	refuses("irq,`kmme", "did you mean kmem?");
	refuses("`irq:sched_switch", "did you mean sched:sched_switch?");
	refuses("`nothing*", "no event or system");
	refuses("sched_switch: `next_pdi == 0", "did you mean next_pid?");
	refuses("ret == -`ENOETN", "did you mean ENOENT?");
	refuses("sched_switch:`", "expected an event, a field");
	refuses("CPU `= 1", "expected \"==\"");
	refuses("CPU == `", "expected a number, a string or a field");
	refuses("CPU == 1 `and PID == 2", "expected an operator");
	refuses("(CPU == 1`", "expected an operator or \")\"");
	refuses("CPU == 1`)", "has no \"(\"");
	refuses("COMM == `\"bash", "no closing \"");
	refuses("COMM == `5", "needs quotes");
	refuses("CPU == `\"one\"", "a number, not text");
	refuses("`\"ext4\"", "write TEXT =~ \"ext4\"");
	refuses("CPU & CPUS{`3-1}", "expected a CPU");
}

/* @unit so many times, then @middle, then @closing as many times. */
static bool accepts_repeated(const char *unit, int times, const char *middle, const char *closing)
{
	SCOPED(text) source = { 0 };
	struct error err = { 0 };

	for (int i = 0; i < times; i++)
		text_string(&source, unit);
	text_string(&source, middle);
	for (int i = 0; i < times; i++)
		text_string(&source, closing);
	struct filter *filter = filter_parse(trace, text_slice(&source), &err);

	if (!filter)
		check_contains(err.text, "over the limit");
	filter_free(filter);
	return !err.is_set;
}

TEST(depth_and_size_are_limited)
{
	assert_true(accepts_repeated("(", 90, "irq", ")"));
	assert_true(accepts_repeated("PID == 1 || ", 5000, "irq", ""));
	assert_false(accepts_repeated("(", 100000, "irq", ")"));
	assert_false(accepts_repeated("!", 100000, "irq", ""));
	assert_false(accepts_repeated("irq: ", 100000, "vec", ""));
	assert_false(accepts_repeated("a + ", 100000, "a > 0", ""));
	assert_false(accepts_repeated("-~", 100000, "a > 0", ""));
	assert_false(accepts_repeated("PID == 1 || ", 100000, "irq", ""));
}

TEST(quoting_gives_back_the_text)
{
	SCOPED(text) source = { 0 };

	text_string(&source, "buf == ");
	filter_quote(slice_of("EXT4 \"sync\"\\x1b"), &source);
	selected(text_terminated(&source), "p");
}

TEST(layers_stack_and_turn_round)
{
	SCOPED(filter_stack) stack = { .trace = trace, .stacks_follow_owners = true };

	filter_stack_push(&stack, "", must_parse(trace, "kmem || irq"), false);
	filter_stack_push(&stack, "", must_parse(trace, "CPU == 0"), false);
	check_selected(filter_stack_top(&stack), "both", "gij");
	filter_stack_set(&stack, 1, false, true);
	check_selected(filter_stack_top(&stack), "the second turned round", "hk");
	filter_stack_set(&stack, 0, true, false);
	check_selected(filter_stack_top(&stack), "the first off", "bcdehkpq");
	filter_stack_remove(&stack, 1);
	assert_null(filter_stack_top(&stack));
}

TEST(a_search_looks_at_the_whole_line)
{
	struct filter *searches[] = {
		filter_for_text(trace, slice_of("^kworker/1:2-200 .* sched_switch"), false, &(struct error){ 0 }),
		filter_for_text(trace, slice_of("^7\\.0+ "), true, &(struct error){ 0 }),
	};
	SCOPED(filter_stack) stack = { .trace = trace };

	filter_stack_push(&stack, "", filter_any(trace, searches, COUNT_OF(searches)), false);
	check_selected(filter_stack_top(&stack), "either search", "dg");
}

TEST(a_clock_in_ticks_takes_no_unit)
{
	SCOPED(fake) ticking = { .is_in_ticks = true };
	struct error err = { 0 };

	for (int64_t tick = 1; tick <= 5; tick++)
		fake_add(&ticking, 0, tick, EV_SOFTIRQ, 0, DATA(NUM(1)));
	struct trace *counted = fake_open(&ticking, 1);
	struct filter_stack stack = { .trace = counted };

	filter_stack_push(&stack, "", must_parse(counted, "TIME > 3"), false);
	selection_wait_counted(counted, filter_stack_top(&stack), NULL);
	assert_int_equal(selection_count(counted, filter_stack_top(&stack)).events, 2);
	assert_null(filter_parse(counted, slice_of("TIME > 3ms"), &err));
	check_contains(err.text, "counts ticks");
	filter_stack_free(&stack);
	trace_close(counted);
}

TEST(a_system_calls_int_is_signed_in_its_unsigned_slot)
{
	struct trace *recorded = must_open("tests/data/armv7l-events.dat");
	struct filter_stack stack = { .trace = recorded };
	uint64_t counts[2];

	for (size_t i = 0; i < 2; i++) {
		filter_stack_push(&stack, "", must_parse(recorded, i ? "dfd < 0" : "dfd == 0xffffff9c"), false);
		selection_wait_counted(recorded, filter_stack_top(&stack), NULL);
		counts[i] = selection_count(recorded, filter_stack_top(&stack)).events;
		filter_stack_free(&stack);
	}
	assert_true(counts[0] > 0);
	assert_int_equal(counts[1], counts[0]);
	trace_close(recorded);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(selectors_name_events_and_systems),
		cmocka_unit_test(selectors_are_terms),
		cmocka_unit_test(a_colon_runs_to_the_end_or_the_parenthesis),
		cmocka_unit_test(a_word_is_a_field_beside_an_operator_or_inside_a_colon),
		cmocka_unit_test(shown_names_match_their_values),
		cmocka_unit_test(a_name_for_part_of_a_field_is_not_taken_for_its_value),
		cmocka_unit_test(a_quoted_number_is_that_number_or_the_text_shown),
		cmocka_unit_test(addresses_match_by_function),
		cmocka_unit_test(numbers_compare_by_value),
		cmocka_unit_test(arithmetic_is_exact),
		cmocka_unit_test(times_have_units),
		cmocka_unit_test(upper_case_names_are_the_rows_own),
		cmocka_unit_test(task_is_by_the_task_or_about_it),
		cmocka_unit_test(lower_case_names_fall_back_on_the_rows_own),
		cmocka_unit_test(a_bare_word_beside_text_is_text_unless_both_are_fields),
		cmocka_unit_test(patterns),
		cmocka_unit_test(a_comparison_on_a_missing_field_is_false),
		cmocka_unit_test(the_quirks_of_libtraceevent_are_absent),
		cmocka_unit_test(slips_that_c_would_accept_are_refused),
		cmocka_unit_test(errors_point_at_the_fault_and_offer_the_nearest),
		cmocka_unit_test(depth_and_size_are_limited),
		cmocka_unit_test(quoting_gives_back_the_text),
		cmocka_unit_test(layers_stack_and_turn_round),
		cmocka_unit_test(a_search_looks_at_the_whole_line),
		cmocka_unit_test(a_clock_in_ticks_takes_no_unit),
		cmocka_unit_test(a_system_calls_int_is_signed_in_its_unsigned_slot),
	};

	return cmocka_run_group_tests(tests, open_recording, close_recording);
}
