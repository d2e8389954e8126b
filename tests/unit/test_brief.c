/* The table of forms, and what only a caller in the program sees: the first part, and the search of both texts. */
#include "model/brief/brief.h"
#include "model/brief/forms.h"
#include "model/brief/writers.h"
#include "model/filter/filter.h"
#include "model/order/merge.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/workout.h"

static void check_clause(const char *clause)
{
	struct slice rest = slice_of(clause);

	for (slice_cut(&rest, '{'); rest.len; slice_cut(&rest, '{')) {
		struct slice call = slice_cut(&rest, '}');
		const struct brief_writer *writer = brief_writer_named(slice_cut(&call, ' '));

		check(writer, "\"%s\" names no writer", clause);
		for (size_t i = 0; writer && i < MOST_WRITER_FIELDS; i++)
			check(!slice_cut(&call, ' ').len == !writer->takes[i], "\"%s\" has too few or too many fields",
			      clause);
	}
}

TEST(every_form_calls_its_writers_rightly)
{
	for (const struct brief_form *form = brief_forms; form->system; form++) {
		check_clause(form->first);
		for (size_t i = 0; i < MOST_LATER_CLAUSES && form->later[i]; i++)
			check_clause(form->later[i]);
	}
}

/* Counts the events that a search finds. @first_part gets that of the last one's short text. */
static size_t count_found(const char *path, const char *regex, struct text *first_part)
{
	SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ 0 }, path);
	struct filter *search = filter_for_text(opened.trace, slice_of(regex), false, &(struct error){ 0 });
	struct formatter *formatter = formatter_borrow(opened.trace, PRINT_ONE_LINE);
	SCOPED(merge) merge = merge_start(opened.trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	size_t count = 0;

	for (struct row row; merge_next(&merge, &row) == MERGE_ROW;) {
		if (row.gap_row || !filter_matches(search, formatter, &row))
			continue;
		count++;
		first_part->len = 0;
		first_part->len = brief_text(formatter, &row, first_part);
	}
	formatter_return(formatter);
	filter_free(search);
	return count;
}

#define CYCLICTEST "tests/data/cyclictest.dat"
#define PROBES "tests/data/brief/probes.dat"

TEST(a_search_finds_either_text_in_the_place_of_the_text)
{
	SCOPED(text) part = { 0 };
	size_t switches = count_found(CYCLICTEST, "sched_switch prev_comm=.* next_pid=602 ", &part);

	assert_true(switches > 100);
	assert_int_equal(count_found(CYCLICTEST, "sched_switch \\S+ → \\S+-602(,|$)", &part), switches);
	size_t from_hog = count_found(CYCLICTEST, "prev_pid=600 .* next_pid=602 ", &part);

	assert_true(from_hog > 0);
	assert_int_equal(count_found(CYCLICTEST, "^stress-ng-cpu-600 .* sched_switch \\S+ → \\S+-602", &part),
			 from_hog);
	assert_int_equal(count_found(CYCLICTEST, "next_prio=.*→", &part), 0);
	assert_int_equal(count_found(CYCLICTEST, "→.*next_prio=", &part), 0);
}

TEST(a_search_finds_a_word_of_either_text)
{
	SCOPED(text) part = { 0 };

	/* There are 23 entries and 23 returns. */
	assert_int_equal(count_found(PROBES, "do_sys_openat2", &part), 46);
	assert_int_equal(count_found(PROBES, "ffffffffb8367b20", &part), 46);
}

TEST(the_first_part_ends_before_the_details)
{
	SCOPED(text) part = { 0 };

	count_found(CYCLICTEST, "prev_state=R ==> next_comm=cyclictest next_pid=602 next_prio=19", &part);
	assert_string_equal(text_terminated(&part), "R → cyclictest-602");
	count_found(PROBES, " write ", &part);
	assert_string_equal(text_terminated(&part), "len=16384");
}

/* The copy has exactly that size, so that a sanitizer sees any read beyond it. */
static void check_cut_short(struct formatter *formatter, struct row row, size_t len)
{
	const struct field *next_task = type_field(row.type, slice_of("next_pid"));
	char *copy = memory_copy(row.payload.at, len, 1);
	SCOPED(text) text = { 0 };

	row.payload = (struct slice){ .at = copy, .len = len };
	size_t first_part = brief_text(formatter, &row, &text);

	assert_true(first_part <= text.len);
	check_is_safe_to_show(text_slice(&text));
	if (next_task)
		assert_int_equal(slice_contains(text_slice(&text), BRIEF_ARROW),
				 len >= next_task->offset + next_task->size);
	free(copy);
}

TEST(an_event_that_is_cut_short_gets_no_form_that_needs_the_rest)
{
	static const char *const paths[] = { "tests/data/brief/varied.dat", "tests/data/disk-work.dat", PROBES };

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ 0 }, paths[i]);
		struct formatter *formatter = formatter_borrow(opened.trace, PRINT_ONE_LINE);
		SCOPED(merge) merge = merge_start(opened.trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);

		for (struct row row; merge_next(&merge, &row) == MERGE_ROW;)
			for (size_t len = 1; len < row.payload.len; len++)
				check_cut_short(formatter, row, len);
		formatter_return(formatter);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_calls_its_writers_rightly),
		cmocka_unit_test(a_search_finds_either_text_in_the_place_of_the_text),
		cmocka_unit_test(a_search_finds_a_word_of_either_text),
		cmocka_unit_test(the_first_part_ends_before_the_details),
		cmocka_unit_test(an_event_that_is_cut_short_gets_no_form_that_needs_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
