/* Reading broken trace.dat files: what is said, what is kept, and that nothing crashes. */
#include <inttypes.h>
#include <unistd.h>

#include "loader/kernel/tracing_data.h"
#include "loader/tracecmd/layout.h"
#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/workout.h"
#include "tests/support/world.h"

enum { PAGE = 512, AFTER_MAGIC = sizeof(TRACING_MAGIC) - 1 };

static void is_refused(struct slice bytes, const char *cause, uint64_t offset)
{
	SCOPED(opened) opened = opened_from_bytes(bytes, NULL);

	assert_null(opened.trace);
	check_contains(opened.refusal.text, cause);
	assert_int_equal(opened.refusal.offset, offset);
}

static size_t offset_of(const struct text *bytes, struct slice part)
{
	const char *found = memmem(bytes->at, bytes->len, part.at, part.len);

	assert_non_null(found);
	return (size_t)(found - bytes->at);
}

TEST(what_is_no_trace_dat_is_named)
{
	is_refused(slice_of(""), "the file is empty", NO_OFFSET);
	is_refused(slice_of("hello"), "not a recording", 0);
	is_refused(slice_of("\x1f\x8b..."), "gzip compression is damaged", 4);
	is_refused(slice_of("BZh9"), "bzip2 -d", NO_OFFSET);
}

TEST(a_bad_header_gives_its_cause_and_offset)
{
	is_refused(RAW(TRACING_MAGIC "8\0").bytes, "version \"8\" is not supported", AFTER_MAGIC);
	is_refused(RAW(TRACING_MAGIC "7\0\2").bytes, "the byte order is 2", AFTER_MAGIC + 2);
	is_refused(RAW(TRACING_MAGIC "7\0\0\x08\0\x10").bytes, "the page size", AFTER_MAGIC + 4);
	is_refused(RAW(TRACING_MAGIC "7\0\0\x08\0\x10\0\0lz4\0").bytes, "compression \"lz4\"", AFTER_MAGIC + 8);
	is_refused(RAW(TRACING_MAGIC "7\0\0\x08\0\x10\0\0none\0\0\0\0\0\0\0\0\0\0").bytes, "not finished",
		   AFTER_MAGIC + 14);
	is_refused(RAW(TRACING_MAGIC "7\0\0\x08\0\x10\0\0none\0\0\0\1\0\0\0\0\0\0").bytes, "cut off", 256);
}

TEST(a_page_layout_that_we_cannot_follow_is_refused)
{
	static const char *const cases[][2] = { { "", "before 2.6.31" }, { "field: what;", "does not describe" } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		SCOPED(dat_file) file = { .version = 6, .header_page = cases[i][0] };
		SCOPED(text) bytes = { 0 };

		dat_file_bytes(&file, &bytes);
		is_refused(text_slice(&bytes), cases[i][1], offset_of(&bytes, slice_of("header_page")));
	}
}

TEST(a_loop_of_options_ends)
{
	SCOPED(dat_file) file = { 0 };
	SCOPED(text) bytes = { 0 };

	dat_file_buffer(&file, "");
	dat_file_bytes(&file, &bytes);
	const char *first = bytes.at + offset_of(&bytes, slice_of("none")) + 6;

	memcpy(bytes.at + bytes.len - 8, first, 8);
	SCOPED(opened) opened = opened_from_bytes(text_slice(&bytes), NULL);

	check_contains(opened_trouble(&opened), "loops");
}

TEST(a_cpu_that_is_listed_twice_is_refused)
{
	SCOPED(dat_file) file = { 0 };
	SCOPED(text) bytes = { 0 };

	dat_file_ring(&file, "", 1);
	dat_file_ring(&file, "", 0)->cpu = 1;
	dat_file_bytes(&file, &bytes);
	SCOPED(opened) opened = opened_from_bytes(text_slice(&bytes), NULL);

	assert_string_equal(opened.refusal.text, "buffer (top): CPU 1 is listed twice");
}

/* Three pages on CPU 0, each a chunk of its own, and one on CPU 1. */
static struct made_ring *write_three_pages(struct dat_file *file)
{
	file->page_size = PAGE;
	file->pages_per_chunk = 1;
	ADD_AT(dat_file_ring(file, "", 1), 25);
	struct made_ring *ring = dat_file_ring(file, "", 0);

	for (uint64_t time = 10; time <= 30; time += 10) {
		ring_new_page(ring, time);
		ADD_AT(ring, time, time + 1);
	}
	return ring;
}

static uint64_t offset_of_cpu_0(struct slice bytes)
{
	SCOPED(opened) opened = opened_from_bytes(bytes, NULL);

	return recording_stream(opened.trace->recording, 0)->offset;
}

static void is_damaged(struct slice bytes, const char *rows, const char *cause, uint64_t offset)
{
	SCOPED(opened) opened = opened_from_bytes(bytes, NULL);
	SCOPED(text) place = { 0 };

	assert_non_null(opened.trace);
	assert_string_equal(opened_rows(&opened), rows);
	text_printf(&place, "(at %#" PRIx64 ")\n", offset);
	check_contains(opened_trouble(&opened), cause);
	check_contains(opened.said.at, text_terminated(&place));
}

TEST(a_bad_page_costs_only_what_follows_its_fault)
{
	SCOPED(dat_file) file = { .version = 6 };
	SCOPED(text) bytes = { 0 };

	write_three_pages(&file);
	dat_file_bytes(&file, &bytes);
	size_t second_page = offset_of_cpu_0(text_slice(&bytes)) + PAGE, second_record = second_page + 32;

	bytes.at[second_record] = RING_LONGEST_SHORT_EVENT;
	is_damaged(text_slice(&bytes), "10 11 20 25@1 damage 30 31", "CPU 0: a record does not fit", second_record);
	patch_integer(bytes.at + second_page + 8, file.machine, PAGE, 8);
	is_damaged(text_slice(&bytes), "10 11 25@1 damage 30 31", "more data than it can hold", second_page);
	bytes.len = second_page;
	is_damaged(text_slice(&bytes), "damage@1 10 11 damage", "CPU 0: the file is cut off: 1024 bytes", second_page);
}

TEST(a_bad_chunk_costs_only_itself)
{
	for (enum codec codec = CODEC_ZLIB; codec <= CODEC_ZSTD; codec++) {
		SCOPED(dat_file) file = { .version = 7, .codec = codec };
		SCOPED(text) bytes = { 0 };

		write_three_pages(&file);
		dat_file_bytes(&file, &bytes);
		size_t first = offset_of_cpu_0(text_slice(&bytes)) + 4;
		size_t second = first + DAT_CHUNK_HEADER_SIZE + load_u32(bytes.at + first, HOST_IS_BIG_ENDIAN);

		bytes.at[second + DAT_CHUNK_HEADER_SIZE] ^= 0x55;
		is_damaged(text_slice(&bytes), "10 11 25@1 damage 30 31", codec_name(codec), second);
		patch_integer(bytes.at + second, file.machine, INT32_MAX, 4);
		is_damaged(text_slice(&bytes), "10 11 25@1 damage 30 31", "a compressed chunk needs", second);
	}
}

/* Each CPU has two chunks of one page. Chunk @which of each then claims to unpack to @size. */
static struct opened open_with_chunks_of(uint32_t cpus, unsigned which, uint32_t size)
{
	SCOPED(dat_file) file = { .codec = CODEC_ZSTD, .page_size = PAGE, .pages_per_chunk = 1, .cpu_count = cpus };
	SCOPED(text) bytes = { 0 };

	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		struct made_ring *ring = dat_file_ring(&file, "", cpu);

		ADD_AT(ring, 10);
		ring_new_page(ring, 20);
		ADD_AT(ring, 20);
	}
	dat_file_bytes(&file, &bytes);
	SCOPED(opened) sound = opened_from_bytes(text_slice(&bytes), NULL);

	assert_int_equal(trace_totals(sound.trace).events, 2 * cpus);
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		char *chunk = bytes.at + recording_stream(sound.trace->recording, cpu)->offset + 4;

		if (which)
			chunk += DAT_CHUNK_HEADER_SIZE + load_u32(chunk, HOST_IS_BIG_ENDIAN);
		patch_integer(chunk + 4, file.machine, size, 4);
	}
	return opened_from_bytes(text_slice(&bytes), NULL);
}

TEST(the_chunks_of_all_cpus_together_have_a_limit)
{
	SCOPED(opened) at_once = open_with_chunks_of(16, 0, 64 << 20);
	SCOPED(opened) later = open_with_chunks_of(16, 1, 64 << 20);
	SCOPED(opened) at_the_limit = open_with_chunks_of(MAX_CPUS, 0, 64 << 10);

	assert_null(at_once.trace);
	check_contains(at_once.refusal.text, "16 CPUs would take 1,024 MiB together, over the limit of 512 MiB");
	assert_int_equal(trace_totals(later.trace).events, 16);
	assert_int_equal(overview_damage_count(later.trace), 16);
	check_contains(opened_trouble(&later), "over this CPU's share of the limit");
	assert_int_equal(trace_totals(at_the_limit.trace).events, MAX_CPUS);
}

TEST(a_bad_format_costs_only_its_events_names)
{
	SCOPED(dat_file) file = { .version = 6 };
	SCOPED(text) bytes = { 0 };

	write_three_pages(&file);
	dat_file_bytes(&file, &bytes);
	bytes.at[offset_of(&bytes, slice_of("int vec;\toffset")) + 10] = 'X';
	is_damaged(text_slice(&bytes), "10 11 20 21 25@1 30 31", "format of irq:softirq_entry: cannot read the field",
		   offset_of(&bytes, slice_of("name: softirq_entry")) - 8);
}

TEST(time_that_steps_back_keeps_its_place_and_shows_as_it_is)
{
	SCOPED(dat_file) file = { 0 };

	ADD_AT(dat_file_ring(&file, "", 0), 10, 50, 20, 60);
	ADD_AT(dat_file_ring(&file, "", 1), 30, 55);
	SCOPED(opened) opened = opened_from(&file, NULL);

	assert_string_equal(opened_rows(&opened), "10 30@1 50 20 55@1 60");
	assert_int_equal(trace_totals(opened.trace).steps_back, 1);
	assert_string_equal(opened_trouble(&opened), "");
}

/* Pages of one event each, which fill three blocks; the times of those from @first up to @end are an hour ahead. */
static struct opened with_pages_ahead(uint64_t first, uint64_t end)
{
	SCOPED(dat_file) file = { .page_size = 32768 };

	for (uint64_t page = 0; page < 15; page++) {
		uint64_t time = 100 + 10 * page + (page >= first && page < end ? 3600 * SECOND : 0);

		ring_new_page(dat_file_ring(&file, "", 0), time);
		ADD_AT(dat_file_ring(&file, "", 0), time);
		ADD_AT(dat_file_ring(&file, "", 1), 105 + 10 * page);
	}
	return opened_from(&file, NULL);
}

TEST(a_lone_page_far_ahead_is_damage_and_holds_nothing_back)
{
	for (uint64_t page = 0; page < 14; page++) {
		SCOPED(opened) opened = with_pages_ahead(page, page + 1);
		SCOPED(seen_rows) rows = rows_of(opened.trace, NULL);
		int64_t latest = 0;

		assert_int_equal(recording_stream(opened.trace->recording, 0)->block_count, 3);
		check_contains(opened_trouble(&opened), "far ahead");
		assert_int_equal(trace_totals(opened.trace).damages, 1);
		assert_int_equal(trace_totals(opened.trace).events, 30);
		vec_each(row, rows.all) {
			if (row->time > SECOND)
				continue;
			assert_true(row->time >= latest);
			latest = row->time;
		}
	}
}

TEST(a_long_pause_is_no_damage)
{
	for (uint64_t page = 0; page < 15; page++) {
		SCOPED(opened) opened = with_pages_ahead(page, 15);

		assert_string_equal(opened_trouble(&opened), "");
	}
}

TEST(a_file_that_shrinks_after_indexing_says_so)
{
	SCOPED(dat_file) file = { .version = 6 };
	SCOPED(text) path = { 0 };

	write_three_pages(&file);
	SCOPED(opened) opened = opened_from(&file, NULL);

	text_printf(&path, "/proc/self/fd/%d", opened.trace->recording->sources.at[0]->file.fd);
	assert_int_equal(truncate(text_terminated(&path), (off_t)recording_stream(opened.trace->recording, 1)->offset),
			 0);
	assert_string_equal(opened_rows(&opened), "10 11 20 21 damage@1 30 31");
	check_contains(opened_trouble(&opened), "the file has changed");
}

static void write_varied(struct dat_file *file, uint64_t kind, struct text *bytes)
{
	*file = (struct dat_file){ .version = kind % 4 ? 7 : 6,
				   .codec = kind % 4 ? kind % 4 - 1 : CODEC_NONE,
				   .machine = { kind / 4 % 2, kind / 8 % 2 ? 4 : 8 },
				   .page_size = PAGE,
				   .pages_per_chunk = 2,
				   .saved_names = "1 init\n" };
	dat_file_text_option(file, DAT_OFFSET, "5");
	for (uint64_t time = 1; time <= 24; time++) {
		struct made_ring *ring = dat_file_ring(file, time % 4 ? "" : "a", time % 2);
		SCOPED(text) stack = { 0 };

		if (time == 11)
			ring_new_page_after_loss(ring, time, 3);
		ring_add(ring, time, EV_SWITCH, 1, DATA(STR("init"), NUM(1), NUM(120), NUM(2), STR("cat"), NUM(2)));
		kernel_stack_payload(&file->layouts[EV_STACK], 1, (uint64_t[]){ AT_SCHEDULE, 0 }, &stack);
		ring_add_payload(ring, time, text_slice(&stack));
		ring_add(ring, time, EV_EXEC, 2, DATA(STR("/bin/cat"), NUM(2), NUM(2)));
		ring_add(ring, time, EV_KMALLOC, 2, DATA(NUM(AT_VFS_READ), NUM(8), NUM(7)));
	}
	dat_file_bytes(file, bytes);
}

TEST(a_file_that_is_cut_short_never_passes_for_whole)
{
	for (uint64_t kind = 0; kind < 4; kind++) {
		SCOPED(dat_file) file = { 0 };
		SCOPED(text) bytes = { 0 };

		write_varied(&file, kind, &bytes);
		for (size_t len = 1; len < bytes.len; len += len < 64 ? 1 : 29) {
			SCOPED(opened) opened = opened_from_bytes((struct slice){ bytes.at, len }, NULL);

			if (opened.trace)
				work_out(&opened);
			check(opened.trace ? overview_damage_count(opened.trace) > 0
					   : opened.refusal.offset != NO_OFFSET,
			      "kind %d, %zu bytes", (int)kind, len);
		}
	}
}

static void mutate(struct random *random, struct text *bytes)
{
	static const uint32_t words[] = { 0, 1, 29, 30, 31, 0xffff, 0x10000, 0x7fffffff, 0x80000000, UINT32_MAX };
	size_t at = random_below(random, bytes->len - 4);

	if (random_one_in(random, 3))
		patch_integer(bytes->at + at, (struct machine){ .is_big_endian = random_one_in(random, 2) },
			      RANDOM_OF(random, words), 4);
	else if (random_one_in(random, 2))
		bytes->at[at] = (char)random_next(random);
	else
		bytes->at[at] = bytes->at[random_below(random, bytes->len)];
}

TEST(a_mutated_file_is_refused_or_usable)
{
	uint64_t usable = 0, seeds = seed_count(150);

	for (uint64_t kind = 0; kind < 16; kind++) {
		SCOPED(dat_file) file = { 0 };
		SCOPED(text) sound = { 0 };

		write_varied(&file, kind, &sound);
		for (uint64_t seed = 0; seed < seeds; seed++) {
			struct random random = { seed * 16 + kind };
			SCOPED(text) bytes = { 0 };

			text_add(&bytes, text_slice(&sound));
			for (uint32_t count = 1 + random_below(&random, 24); count; count--)
				mutate(&random, &bytes);
			SCOPED(opened) opened = opened_from_bytes(text_slice(&bytes), NULL);

			if (opened.trace)
				work_out(&opened);
			usable += !!opened.trace;
		}
	}
	/* Otherwise the mutations would test only the header. */
	assert_true(usable > seeds * 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_no_trace_dat_is_named),
		cmocka_unit_test(a_bad_header_gives_its_cause_and_offset),
		cmocka_unit_test(a_page_layout_that_we_cannot_follow_is_refused),
		cmocka_unit_test(a_loop_of_options_ends),
		cmocka_unit_test(a_cpu_that_is_listed_twice_is_refused),
		cmocka_unit_test(a_bad_page_costs_only_what_follows_its_fault),
		cmocka_unit_test(a_bad_chunk_costs_only_itself),
		cmocka_unit_test(the_chunks_of_all_cpus_together_have_a_limit),
		cmocka_unit_test(a_bad_format_costs_only_its_events_names),
		cmocka_unit_test(time_that_steps_back_keeps_its_place_and_shows_as_it_is),
		cmocka_unit_test(a_lone_page_far_ahead_is_damage_and_holds_nothing_back),
		cmocka_unit_test(a_long_pause_is_no_damage),
		cmocka_unit_test(a_file_that_shrinks_after_indexing_says_so),
		cmocka_unit_test(a_file_that_is_cut_short_never_passes_for_whole),
		cmocka_unit_test(a_mutated_file_is_refused_or_usable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
