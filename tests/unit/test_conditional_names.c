/* Names that a print format gives under a condition, in filters, groups and completion. */
#include "base/clock.h"
#include "model/filter/complete.h"
#include "model/filter/filter_stack.h"
#include "model/filter/phrases.h"
#include "report/stats_table.h"
#include "tests/support/check.h"
#include "tests/support/fake.h"
#include "tests/support/rows.h"

#define SOURCE(...) #__VA_ARGS__

/* clang-format off */
static struct fake fake = {
	.extra = { .system = "kvm", .name = "leave", .fields = "unsigned int isa; unsigned int why;",
		   .print = SOURCE("reason %s%s%s isa %u",
			REC->isa == 1 ? __print_symbolic(REC->why & 0xffff, { 1, "HALT" }, { 2, "IO" }) :
			REC->isa == 2 ? __print_symbolic(REC->why, { 2, "HALT" }, { 3, "IO" }) :
			REC->isa == 3 ? __print_symbolic(REC->why >> 4, { 1, "IO" }) : "",
			REC->isa == 1 && REC->why & ~0xffff ? " " : "",
			REC->isa == 1 ? __print_flags(REC->why & ~0xffff, " ", { 0x10000, "FAILED" }) : "",
			REC->isa) },
	.second_extra = { .system = "fs", .name = "lookup", .fields = "int found; unsigned int bits; int a; int b;",
			  .print = SOURCE("%s as %s",
			__print_flags(REC->found ? REC->bits : 0, "|", { 1, "W" }, { 2, "U" }),
			REC->found < 0 ? "error" :
			REC->found ? __print_symbolic(REC->a, { 1, "ONE" }) : __print_symbolic(REC->b, { 1, "UNO" })) },
};
/* clang-format on */
static struct trace *trace;

/* Event a is at 1 s, b at 2 s, and so on. */
static void add(char letter, unsigned extra, struct data data)
{
	fake_add(&fake, 0, (letter - 'a' + 1) * SECOND, EV_COUNT + extra, 1, data);
}

static int open_recording(void **state)
{
	(void)state;
	add('a', 0, DATA(NUM(1), NUM(1)));	 /* HALT */
	add('b', 0, DATA(NUM(1), NUM(2)));	 /* IO */
	add('c', 0, DATA(NUM(2), NUM(2)));	 /* HALT */
	add('d', 0, DATA(NUM(2), NUM(3)));	 /* IO */
	add('e', 0, DATA(NUM(1), NUM(3)));	 /* 0x3 */
	add('f', 0, DATA(NUM(1), NUM(0x10002))); /* IO FAILED */
	add('g', 0, DATA(NUM(2), NUM(0x10002))); /* 0x10002 */
	add('h', 0, DATA(NUM(3), NUM(0x17)));	 /* IO */
	add('i', 0, DATA(NUM(4), NUM(2)));	 /* not shown */
	add('j', 1, DATA(NUM(1), NUM(3), NUM(1), NUM(1)));
	add('k', 1, DATA(NUM(0), NUM(3), NUM(1), NUM(1)));
	add('l', 1, DATA(NUM(-1), NUM(2), NUM(1), NUM(1)));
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

static void spell_selected(const char *source, struct text *out)
{
	SCOPED(filter_stack) stack = { .trace = trace };

	filter_stack_push(&stack, source, must_parse(trace, source), false);
	SCOPED(seen_rows) rows = rows_of(trace, filter_stack_top(&stack));

	vec_each(row, rows.all)
		text_char(out, (char)('a' + row->time / SECOND - 1));
}

static void selected(const char *source, const char *expected)
{
	SCOPED(text) letters = { 0 };

	spell_selected(source, &letters);
	check(strcmp(text_terminated(&letters), expected) == 0, "%s picks \"%s\"", source, letters.at);
}

TEST(a_name_matches_only_under_its_own_condition)
{
	selected("why == \"HALT\"", "ac");
	selected("why == \"IO\"", "bdh");
	selected("why == IO", "bdh");
	selected("why != IO", "acefgi");
	selected("why != \"IO\"", "acefgi");
	selected("why ~ \"IO*\"", "bdfh");
	selected("why == \"IO FAILED\"", "f");
	selected("why == 2", "bci");
}

TEST(a_name_has_the_value_of_the_branch_that_is_taken)
{
	selected("why & FAILED", "f");
	selected("(why & 0xffff) == IO", "bdf");
	selected("why > HALT", "bdefg");
	selected("bits & W", "j");
	selected("bits == \"U|W\"", "j");
}

TEST(each_branch_may_name_another_field)
{
	selected("a == ONE", "j");
	selected("b == UNO", "k");
	selected("a == \"error\"", "l");
	assert_null(filter_parse(trace, slice_of("a == \"UNO\""), &(struct error){ 0 }));
	assert_null(filter_parse(trace, slice_of("isa == \"IO\""), &(struct error){ 0 }));
}

TEST(groups_go_by_name_and_lead_to_their_own_events)
{
	static const char *const expected[] = { "HALT:ac", "IO:bdh", "3:e", "IO FAILED:f", "65538:g", "2:i" };
	SCOPED(stats_query) query = { 0 };
	struct event_range range = event_range_whole(trace, NULL);
	struct error err = { 0 };

	assert_true(stats_query_set_keys(&query, trace, slice_of("why"), &err));
	struct statistics *statistics = statistics_gather(&range, &query, NULL, &err);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	assert_int_equal(statistics->groups.all.count, COUNT_OF(expected));
	for (size_t i = 0; i < COUNT_OF(expected); i++) {
		const struct group *group = &statistics->groups.all.at[i];
		SCOPED(text) phrase = { 0 };
		SCOPED(text) found = { 0 };

		stats_phrase_group(statistics, group, formatter, &phrase);
		label_print(statistics_label(statistics, group, 0), &found);
		text_char(&found, ':');
		spell_selected(text_terminated(&phrase), &found);
		assert_string_equal(text_terminated(&found), expected[i]);
		assert_int_equal(group->count, strlen(strchr(expected[i], ':') + 1));
	}
	formatter_return(formatter);
	statistics_free(statistics);
}

TEST(only_this_value_is_its_name)
{
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	SCOPED(text) phrase = { 0 };
	struct row row;

	assert_int_equal(merge_next(&merge, &row), MERGE_ROW);
	phrase_field(formatter, &row, type_field(row.type, slice_of("why")), &phrase);
	assert_string_equal(text_terminated(&phrase), "why == \"HALT\"");
	formatter_return(formatter);
}

TEST(completion_offers_the_names_of_all_branches)
{
	SCOPED(completion) completion = { 0 };
	SCOPED(text) words = { 0 };

	filter_complete(trace, NULL, slice_of("why == "), &completion);
	vec_each(word, completion.words)
		text_string(&words, *word);
	assert_string_equal(text_terminated(&words), "\"FAILED\"\"HALT\"\"IO\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_matches_only_under_its_own_condition),
		cmocka_unit_test(a_name_has_the_value_of_the_branch_that_is_taken),
		cmocka_unit_test(each_branch_may_name_another_field),
		cmocka_unit_test(groups_go_by_name_and_lead_to_their_own_events),
		cmocka_unit_test(only_this_value_is_its_name),
		cmocka_unit_test(completion_offers_the_names_of_all_branches),
	};

	return cmocka_run_group_tests(tests, open_recording, close_recording);
}
