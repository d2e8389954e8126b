/* Reading sound trace.dat files: every layout, buffers, records, options and time corrections. */
#include "base/clock.h"
#include "loader/kernel/tracing_data.h"
#include "loader/tracecmd/layout.h"
#include "model/formatter.h"
#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"

enum { ROUNDS = 1500, LONG_TEXT = 200 };

static const struct dat_file containers[] = {
	{ .version = 6 },
	{ .version = 7, .codec = CODEC_NONE },
	{ .version = 7, .codec = CODEC_ZLIB },
	{ .version = 7, .codec = CODEC_ZSTD },
	{ .version = 7, .codec = CODEC_ZSTD, .size_omits_chunk_count = true },
};
static const struct machine machines[] = { { false, 8 }, { false, 4 }, { true, 8 }, { true, 4 } };

static void rows_are(struct dat_file *file, const char *expected)
{
	SCOPED(opened) opened = opened_from(file, NULL);

	assert_string_equal(opened_rows(&opened), expected);
	assert_int_equal(overview_damage_count(opened.trace), 0);
}

/* Gaps that need no time extension, then some that do. */
static uint64_t time_of_round(int round)
{
	return 5 * SECOND + (uint64_t)round * (uint64_t)round * 90001;
}

static void write_round(struct dat_file *file, int round)
{
	struct made_ring *ring = dat_file_ring(file, "", round % 3 ? 0 : 2);
	char text[LONG_TEXT] = "";

	memset(text, 'x', (size_t)round % LONG_TEXT);
	ring_add(ring, time_of_round(round), EV_PRINT, round, DATA(NUM(AT_VFS_READ), STR(text)));
	ring_add(ring, time_of_round(round), EV_NUMBERS, round,
		 DATA(NUM(-round), NUM(0), NUM(round), NUM(UINT64_C(1) << 40), NUM(-1)));
}

static void check_round(struct merge *merge, struct formatter *formatter, int round)
{
	SCOPED(text) expected = { 0 };
	SCOPED(text) text = { 0 };
	struct row row;

	text_string(&expected, "vfs_read: ");
	text_repeat(&expected, 'x', round % LONG_TEXT);
	text_printf(&expected, "a=%d b=0 u=%d big=1099511627776 small=-1", -round, round);
	for (int i = 0; i < 2; i++) {
		assert_int_equal(merge_next(merge, &row), MERGE_ROW);
		assert_int_equal(row.event->time, time_of_round(round));
		assert_int_equal(row.event->cpu, round % 3 ? 0 : 2);
		assert_int_equal(row.task, round);
		formatter_text(formatter, &row, &text);
	}
	assert_string_equal(text_terminated(&text), text_terminated(&expected));
}

static void check_layout(struct dat_file *file)
{
	for (int round = 0; round < ROUNDS; round++)
		write_round(file, round);
	SCOPED(opened) opened = opened_from(file, NULL);
	SCOPED(merge) merge = merge_start(opened.trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct formatter *formatter = formatter_borrow(opened.trace, PRINT_ONE_LINE);

	for (int round = 0; round < ROUNDS; round++)
		check_round(&merge, formatter, round);
	formatter_return(formatter);
	assert_int_equal(trace_totals(opened.trace).events, 2 * ROUNDS);
	assert_int_equal(opened.trace->recording->cpu_count, 3);
	assert_string_equal(opened_trouble(&opened), "");
}

TEST(every_layout_gives_the_same_events)
{
	static const uint32_t page_sizes[] = { 512, 4096, 65536 };

	for (size_t i = 0; i < COUNT_OF(containers) * COUNT_OF(machines) * COUNT_OF(page_sizes); i++) {
		SCOPED(dat_file) file = containers[i % COUNT_OF(containers)];

		file.machine = machines[i % COUNT_OF(machines)];
		file.page_size = page_sizes[i % COUNT_OF(page_sizes)];
		check_layout(&file);
	}
}

TEST(the_kernels_long_comes_from_the_page_header_not_the_recorder)
{
	SCOPED(dat_file) file = { .version = 6 };
	SCOPED(text) bytes = { 0 };

	ADD_AT(dat_file_ring(&file, "", 0), 10, 20);
	dat_file_bytes(&file, &bytes);
	bytes.at[strlen(TRACING_MAGIC) + 3] = 4;
	SCOPED(opened) opened = opened_from_bytes(text_slice(&bytes), NULL);

	assert_string_equal(opened_rows(&opened), "10 20");
}

TEST(ties_go_to_the_top_buffer_then_instances_then_the_lowest_cpu)
{
	for (size_t i = 0; i < COUNT_OF(containers); i++) {
		SCOPED(dat_file) file = containers[i];

		ADD_AT(dat_file_ring(&file, "z", 0), 10);
		ADD_AT(dat_file_ring(&file, "a", 1), 5, 10);
		ADD_AT(dat_file_ring(&file, "", 300), 10);
		ADD_AT(dat_file_ring(&file, "", 7), 10, 11);
		dat_file_ring(&file, "", 3);
		dat_file_buffer(&file, "empty");
		rows_are(&file, "5@a1 10@7 10@300 10@z0 10@a1 11@7");
	}
}

TEST(an_instance_has_its_own_page_size_and_needs_no_top_buffer)
{
	SCOPED(dat_file) file = { .version = 7, .codec = CODEC_ZSTD };

	dat_file_buffer(&file, "big")->page_size = 16384;
	for (uint64_t time = 1; time <= 3000; time++)
		ADD_AT(dat_file_ring(&file, "big", 1), time);
	SCOPED(opened) opened = opened_from(&file, NULL);

	assert_int_equal(trace_totals(opened.trace).events, 3000);
	assert_string_equal(opened_trouble(&opened), "");
}

TEST(a_latency_buffer_is_text)
{
	SCOPED(text) latency = { 0 };

	for (int line = 0; line < 1000; line++)
		text_printf(&latency, "# latency: %d us\n", line);
	for (size_t i = 0; i < COUNT_OF(containers); i++) {
		SCOPED(dat_file) file = containers[i];
		SCOPED(text) text = { 0 };

		dat_file_buffer(&file, "")->text = text_terminated(&latency);
		SCOPED(opened) opened = opened_from(&file, NULL);
		const struct buffer *buffer = opened.trace->recording->buffers.at[0];

		assert_true(buffer->is_text);
		assert_true(recording_load_text(opened.trace->recording, buffer->text, &text, &opened.refusal));
		assert_string_equal(text_terminated(&text), latency.at);
		assert_string_equal(opened_rows(&opened), "");
	}
}

TEST(losses_stand_before_their_page)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		SCOPED(dat_file) file = { .machine = machines[i] };
		struct made_ring *ring = dat_file_ring(&file, "", 0);

		ADD_AT(dat_file_ring(&file, "", 1), 25, 45);
		ring_new_page_after_loss(ring, 10, 461);
		ADD_AT(ring, 10);
		ring_new_page_after_loss(ring, 20, 0);
		ADD_AT(ring, 30);
		/* An empty page, and a page that starts by extending the time. */
		ring_new_page_after_loss(ring, 40, 2);
		ring_new_page_after_loss(ring, 40, 3);
		ADD_AT(ring, SECOND);
		ring_new_page_after_loss(ring, SECOND, 4);
		rows_are(&file, "lost:461 10 25@1 lost:? 30 45@1 lost:2 lost:3 1000000000 lost:4");

		SCOPED(opened) opened = opened_from(&file, NULL);
		struct stream_totals totals = trace_totals(opened.trace);

		assert_int_equal(totals.events, 5);
		assert_true(overview_losses(&totals, &opened.said));
		assert_string_equal(text_terminated(&opened.said), "over 470 events lost in 5 places");
	}
}

TEST(records_that_are_not_events)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		SCOPED(dat_file) file = { .machine = machines[i] };
		struct made_ring *ring = dat_file_ring(&file, "", 0);

		ADD_AT(ring, 100);
		/* A discarded event's delta counts, as in trace-cmd. */
		ring_add_record(ring, RING_PADDING, 5, 4);
		ADD_AT(ring, 101);
		ring_add_record(ring, RING_TIME_STAMP, 7, 1);
		ADD_AT(ring, 102);
		ring_add_record(ring, RING_PADDING, 0, UINT32_MAX);
		ADD_AT(ring, 103);
		/* An absolute time has 59 bits, and keeps those above; here they carry. */
		ring_new_page(ring, (UINT64_C(2) << RING_STAMP_BITS) - 1);
		ring_add_record(ring, RING_TIME_STAMP, 3, 0);
		ADD_AT(ring, ring->time);
		rows_are(&file, "100 106 134217736 1152921504606846979");
	}
}

TEST(an_event_with_no_format_shows_its_id_and_bytes)
{
	SCOPED(dat_file) file = { 0 };

	ring_add_payload(dat_file_ring(&file, "", 0), 10, RAW("\xe7\x03\0\0\x2a\0\0\0\1\2\3\4").bytes);
	SCOPED(opened) opened = opened_from(&file, NULL);
	SCOPED(held_row) held = trace_row(opened.trace, &(struct position){ 0 });
	struct formatter *formatter = formatter_borrow(opened.trace, PRINT_ONE_LINE);

	formatter_text(formatter, &held.row, &opened.said);
	formatter_return(formatter);
	assert_int_equal(held.row.task, 42);
	assert_string_equal(text_terminated(&opened.said), "id=999 data={0x1,0x2,0x3,0x4}");
}

/* Numbers of the sizes in @sizes, which is a string of digits. */
static void add_option(struct dat_file *file, unsigned id, const char *sizes, const int64_t *numbers)
{
	SCOPED(text) payload = { 0 };

	for (size_t i = 0; sizes[i]; i++)
		put_integer(&payload, file->machine, (uint64_t)numbers[i], (unsigned)(sizes[i] - '0'));
	dat_file_option(file, id, text_slice(&payload));
}

#define ADD_OPTION(file, id, sizes, ...) add_option(file, id, sizes, (const int64_t[]){ __VA_ARGS__ })

static void times_are(struct dat_file *file, struct open_options options, const char *expected)
{
	SCOPED(opened) opened = opened_from(file, &options);

	assert_string_equal(opened_rows(&opened), expected);
}

TEST(dates_and_offsets_add_up)
{
	for (unsigned version = 6; version <= 7; version++) {
		SCOPED(dat_file) file = { .version = version };

		ADD_AT(dat_file_ring(&file, "", 0), 100);
		ADD_AT(dat_file_ring(&file, "a", 0), 200);
		dat_file_text_option(&file, DAT_DATE, "0x10");
		dat_file_text_option(&file, DAT_OFFSET, "-150");
		dat_file_text_option(&file, DAT_OFFSET, "7");
		rows_are(&file, "15957 16057@a0");
		times_are(&file, (struct open_options){ .ignore_date = true }, "-43 57@a0");
		times_are(&file, (struct open_options){ .time_offset = 3 }, "15960 16060@a0");
		times_are(&file, (struct open_options){ .raw_times = true }, "100 200@a0");
	}
}

TEST(cycles_are_scaled_in_full_and_before_offsets)
{
	SCOPED(dat_file) file = { .machine = { true, 8 } };

	dat_file_buffer(&file, "")->clock = "x86-tsc";
	ADD_AT(dat_file_ring(&file, "", 0), 1000, UINT64_C(1) << 58);
	SCOPED(opened) in_cycles = opened_from(&file, NULL);

	ADD_OPTION(&file, DAT_TSC2NSEC, "448", 0x60000000, 31, 999);
	dat_file_text_option(&file, DAT_OFFSET, "1");
	SCOPED(opened) scaled = opened_from(&file, NULL);

	assert_string_equal(opened_rows(&scaled), "751 216172782113783809");
	assert_true(trace_is_in_ticks(in_cycles.trace));
	assert_false(trace_is_in_ticks(scaled.trace));
}

static void shifted_times_are(const char *sizes, const int64_t *option, const char *expected)
{
	SCOPED(dat_file) file = { 0 };

	ADD_AT(dat_file_ring(&file, "", 0), 50, 150, 250, 400);
	ADD_AT(dat_file_ring(&file, "", 1), 9000);
	add_option(&file, DAT_TIME_SHIFT, sizes, option);
	rows_are(&file, expected);
}

/*
 * The host, flags and the count of CPUs; then for CPU 0 a count, times, offsets, scalings, and perhaps fraction bits.
 */
TEST(a_guests_times_are_shifted_onto_the_hosts)
{
	shifted_times_are("8444888", (int64_t[]){ 1, 0, 1, 1, 100, -20, 5 }, "30 130 230 380 9000@1");
	shifted_times_are("8444888888888", (int64_t[]){ 1, 0, 1, 3, 300, 100, 200, 3000, 1000, 2000, 1, 1, 1 },
			  "1050 1150 2250 2400 9000@1");
	shifted_times_are("8444888888888", (int64_t[]){ 1, 1, 1, 3, 100, 200, 300, 1000, 1100, 1400, 1, 1, 1 },
			  "1001 1200 1500 2100 9000@1");
	shifted_times_are("844488888888", (int64_t[]){ 1, 0, 1, 2, 100, 200, 7, 8, 3, 3, 1, 1 },
			  "82 232 382 607 9000@1");
}

TEST(unknown_and_ill_fitting_options_are_shown_and_skipped)
{
	for (unsigned version = 6; version <= 7; version++) {
		SCOPED(dat_file) file = { .version = version };

		ADD_AT(dat_file_ring(&file, "", 0), 100);
		dat_file_option(&file, 99, slice_of("\x01\xff"));
		dat_file_text_option(&file, DAT_CPUCOUNT, "from another recorder");
		dat_file_text_option(&file, DAT_UNAME, "Linux \x1b[2Jbox");
		SCOPED(opened) opened = opened_from(&file, NULL);
		const char *shown = opened_property_list(&opened, &opened.trace->recording->settings);

		check_contains(shown, "option 99");
		check_contains(shown, "01 ff");
		check_contains(shown, "skipped, 22 B: it is longer than this option is");
		check_contains(shown, "Linux \\x1b[2Jbox");
		rows_are(&file, "100");
	}
}

TEST(a_skipped_option_that_times_depend_on_is_damage)
{
	static const unsigned ids[] = { DAT_DATE, DAT_OFFSET, DAT_TSC2NSEC, DAT_TIME_SHIFT };

	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		SCOPED(dat_file) file = { 0 };

		ADD_AT(dat_file_ring(&file, "", 0), 100);
		dat_file_text_option(&file, ids[i], "12 oz");
		SCOPED(opened) opened = opened_from(&file, NULL);

		assert_string_equal(opened_rows(&opened), "100");
		check_contains(opened_trouble(&opened), "is skipped");
	}
}

TEST(options_are_described)
{
	SCOPED(dat_file) file = { 0 };

	dat_file_buffer(&file, "");
	ADD_OPTION(&file, DAT_TRACEID, "8", 0xabc);
	ADD_OPTION(&file, DAT_GUEST, "118444", 'g', 0, 0xdef, 1, 3, 4242);
	dat_file_text_option(&file, DAT_PROCMAPS, "1f 1 cat\n400000 401000 /bin/cat\n");
	SCOPED(opened) opened = opened_from(&file, NULL);
	const char *shown = opened_property_list(&opened, &opened.trace->recording->settings);

	check_contains(shown, "0xabc");
	check_contains(shown, "g, trace id 0xdef");
	check_contains(shown, "its CPU 3 is pid 4242");
	check_contains(shown, "cat-31, 1 mappings");
}

TEST(buffers_on_different_clocks_get_a_warning)
{
	for (unsigned version = 6; version <= 7; version++) {
		SCOPED(dat_file) file = { .version = version };

		ADD_AT(dat_file_ring(&file, "", 0), 1);
		ADD_AT(dat_file_ring(&file, "a", 0), 2);
		SCOPED(opened) same = opened_from(&file, NULL);

		dat_file_buffer(&file, "a")->clock = "boot";
		SCOPED(opened) different = opened_from(&file, NULL);

		assert_false(overview_clock_warning(same.trace, &same.said));
		assert_true(overview_clock_warning(different.trace, &different.said));
		check_contains(text_terminated(&different.said), "(local, boot)");
	}
}

/* The counts are trace-cmd's. */
TEST(the_sample_recordings_are_whole)
{
	static const struct {
		const char *name;
		uint64_t events, losses;
		bool is_in_ticks;
	} samples[] = {
		{ .name = "armv7l-events", .events = 12019 },
		{ .name = "clock-counter", .events = 236, .losses = 0, .is_in_ticks = true },
		{ .name = "clock-tai", .events = 211 },
		{ .name = "clock-tsc2nsec", .events = 245 },
		{ .name = "cyclictest", .events = 8453 },
		{ .name = "empty-cpus", .events = 1616 },
		{ .name = "i686-lost", .events = 1031, .losses = 2 },
		{ .name = "idle-gaps", .events = 13 },
		{ .name = "instances-no-top", .events = 2046, .losses = 0, .is_in_ticks = true },
		{ .name = "instances-v6", .events = 4630 },
		{ .name = "instances-v7-zlib", .events = 4630 },
		{ .name = "latency-v7-zstd", .events = 133 },
		{ .name = "linux-6.12-subbuf-16k", .events = 3514 },
		{ .name = "lost-midstream", .events = 29579, .losses = 5 },
		{ .name = "markers", .events = 829 },
		{ .name = "no-events", .events = 0 },
		{ .name = "printk", .events = 67 },
		{ .name = "s390x-function-graph", .events = 7195 },
		{ .name = "s390x-lost", .events = 773, .losses = 2 },
		{ .name = "time-date", .events = 252 },
		{ .name = "time-offset", .events = 238 },
		{ .name = "timerlat", .events = 2925 },
	};

	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		SCOPED(text) path = { 0 };

		text_printf(&path, "tests/data/%s.dat", samples[i].name);
		SCOPED(opened) opened = { .trace = must_open(text_terminated(&path)) };
		struct stream_totals totals = trace_totals(opened.trace);

		overview_verify_texts(opened.trace);
		check(totals.events == samples[i].events && totals.losses == samples[i].losses &&
			      !overview_damage_count(opened.trace) &&
			      trace_is_in_ticks(opened.trace) == samples[i].is_in_ticks,
		      "%s: %d events\n%s", path.at, (int)totals.events, opened_trouble(&opened));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_layout_gives_the_same_events),
		cmocka_unit_test(the_kernels_long_comes_from_the_page_header_not_the_recorder),
		cmocka_unit_test(ties_go_to_the_top_buffer_then_instances_then_the_lowest_cpu),
		cmocka_unit_test(an_instance_has_its_own_page_size_and_needs_no_top_buffer),
		cmocka_unit_test(a_latency_buffer_is_text),
		cmocka_unit_test(losses_stand_before_their_page),
		cmocka_unit_test(records_that_are_not_events),
		cmocka_unit_test(an_event_with_no_format_shows_its_id_and_bytes),
		cmocka_unit_test(dates_and_offsets_add_up),
		cmocka_unit_test(cycles_are_scaled_in_full_and_before_offsets),
		cmocka_unit_test(a_guests_times_are_shifted_onto_the_hosts),
		cmocka_unit_test(unknown_and_ill_fitting_options_are_shown_and_skipped),
		cmocka_unit_test(a_skipped_option_that_times_depend_on_is_damage),
		cmocka_unit_test(options_are_described),
		cmocka_unit_test(buffers_on_different_clocks_get_a_warning),
		cmocka_unit_test(the_sample_recordings_are_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
