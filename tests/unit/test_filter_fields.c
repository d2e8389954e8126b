/* Whatever a real event shows for a field, a filter for that finds the event. */
#include "base/clock.h"
#include "tests/support/check.h"
#include "tests/support/rows.h"

enum { EVENTS_PER_TYPE = 3 };

static void check_finds(struct formatter *formatter, const struct row *row, const struct field *field,
			struct slice value, bool needs_quotes)
{
	SCOPED(text) source = { 0 };

	type_full_name(row->type, &source);
	text_printf(&source, ": %s == ", field->name);
	if (needs_quotes)
		filter_quote(value, &source);
	else
		text_add(&source, value);
	struct filter *filter = must_parse(formatter->trace, text_terminated(&source));

	check(filter_matches(filter, formatter, row), "%s misses its event", source.at);
	filter_free(filter);
}

static void check_field(struct formatter *formatter, const struct row *row, const struct field *field)
{
	struct printer *printer = formatter_printer(formatter, row);
	SCOPED(text) text = { 0 };
	uint64_t value;

	if (field_is_absent(field, row->payload))
		return;
	if (field->kind != FIELD_STRING && print_shown_field(printer, row->type, field, row->payload, &text))
		check_finds(formatter, row, field, text_slice(&text), true);
	text.len = 0;
	print_raw_field(printer, field, row->payload, &text);
	bool is_function =
		field->kind == FIELD_INTEGER && field_integer(field, row->payload, &value) && may_be_stand_in(value);

	if (field->kind != FIELD_ARRAY)
		check_finds(formatter, row, field, text_slice(&text), field->kind == FIELD_STRING || is_function);
}

static size_t check_recording(struct trace *trace)
{
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	unsigned *seen = NEW_ARRAY(unsigned, trace->recording->catalog.types.count);
	size_t checked = 0;
	struct row row;

	while (merge_next(&merge, &row) == MERGE_ROW) {
		if (seen[row.type->number]++ >= EVENTS_PER_TYPE)
			continue;
		for (unsigned i = 0; i < row.type->field_count; i++, checked++)
			check_field(formatter, &row, &row.type->fields[i]);
	}
	free(seen);
	formatter_return(formatter);
	return checked;
}

TEST(a_field_equals_what_is_shown_and_what_is_stored)
{
	assert_true(sum_over_samples(check_recording) > 5000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_field_equals_what_is_shown_and_what_is_stored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
