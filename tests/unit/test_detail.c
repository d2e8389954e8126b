/* One row in full, and times as people write and read them. */
#include "model/times.h"
#include "report/detail.h"
#include "tests/support/check.h"
#include "tests/support/fake.h"

/* It closes @trace. */
static void describe_in(struct trace *trace, uint32_t row, struct text *out)
{
	SCOPED(property_list) properties = { 0 };

	trace_wait_indexed(trace);
	struct held_row held = trace_row(trace, &(struct position){ .row = row });
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	detail_describe(formatter, &held.row, 80, &properties);
	formatter_return(formatter);
	held_row_free(&held);
	trace_close(trace);
	out->len = 0;
	property_list_print(&properties, out);
	text_terminated(out);
}

static void describe(struct fake *fake, uint32_t row, struct text *out)
{
	describe_in(fake_open(fake, 1), row, out);
}

TEST(the_date_is_shown_where_it_is_known_and_no_offset_moves_it)
{
	SCOPED(fake) fake = { 0 };
	SCOPED(text) text = { 0 };

	fake_add(&fake, 0, 5 * SECOND + 7, EV_OPENED, 7, DATA(NUM(0)));
	describe(&fake, 0, &text);
	assert_null(strstr(text.at, "Date"));
	struct trace *trace = fake_open(&fake, 1);
	struct source *source = trace->recording->sources.at[0];

	source->provenance =
		(struct provenance){ .knows_time_of_day = true, .time_of_day_offset = 1000000000 * SECOND };
	source->options.time_offset = 2 * SECOND;
	describe_in(trace, 0, &text);
	check_contains(text.at, "2001-09-09 01:46:43.000000007 UTC");
}

TEST(fields_are_decoded_and_raw_and_the_stack_is_the_events_own)
{
	SCOPED(fake) fake = { .saved_names = "7 cat\n" };
	SCOPED(text) text = { 0 };

	fake_add(&fake, 0, SECOND, EV_OPENED, 7, DATA(NUM(-2)));
	fake_add_loss(&fake, 0, SECOND);
	fake_add(&fake, 0, 2 * SECOND, EV_KMALLOC, 7, DATA(NUM(AT_VFS_READ), NUM(64), NUM(7)));
	fake_end_block(&fake, 0);
	fake_add_stack(&fake, 0, 2 * SECOND, 7, (uint64_t[]){ AT_SCHEDULE + 4, 0 });

	describe(&fake, 0, &text);
	check_contains(text.at, "cat-7 on CPU 0");
	check_contains(text.at, "0xfffffffffffffffe  (-ENOENT, -2)");
	assert_null(strstr(text.at, "stack"));
	describe(&fake, 1, &text);
	check_contains(text.at, "CPU 0 lost 7 events");
	describe(&fake, 2, &text);
	check_contains(text.at, "GFP_KERNEL|GFP_ZERO  (7)");
	check_contains(text.at, "schedule+0x4");
}

static int64_t parsed(const char *text, const char *complaint)
{
	struct error err = { 0 };
	int64_t duration = 0;

	assert_int_equal(duration_parse(slice_of(text), false, &duration, &err), !complaint[0]);
	check_contains(err.text, complaint);
	return duration;
}

TEST(times_are_read_exactly)
{
	assert_int_equal(parsed("1700000000.962144443", ""), 1700000000962144443);
	assert_int_equal(parsed("9223372036.854775807", ""), INT64_MAX);
	assert_int_equal(parsed("-.5ms", ""), -500000);
	assert_int_equal(parsed("1.5000µs", ""), 1500);
	parsed("9223372036.854775808", "too large");
	parsed("1.5ns", "finer than a nanosecond");
	parsed("3m", "expected a unit");
	parsed(".", "expected a time");
}

TEST(times_are_shown_in_their_unit)
{
	assert_string_equal(time_text(-1, false).text, "-0.000000001");
	assert_string_equal(time_text(INT64_MIN, true).text, "-9223372036854775808");
	assert_string_equal(duration_text(69715839, false).text, "69.716 ms");
	assert_string_equal(duration_text(-999, false).text, "-999 ns");
	assert_string_equal(duration_text(1000, true).text, "1000 ticks");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_date_is_shown_where_it_is_known_and_no_offset_moves_it),
		cmocka_unit_test(fields_are_decoded_and_raw_and_the_stack_is_the_events_own),
		cmocka_unit_test(times_are_read_exactly),
		cmocka_unit_test(times_are_shown_in_their_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
