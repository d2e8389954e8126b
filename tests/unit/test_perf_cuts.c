/* What a cut of a perf.data keeps besides its samples. The tests of order and of symbols cut their files too. */
#include "loader/perf/copying.h"
#include "loader/perf/scan.h"
#include "tests/support/check.h"
#include "tests/support/perf_cut.h"
#include "tests/support/perf_file.h"

enum { TASK = 7 };

static struct opened open_made(struct perf_file *file)
{
	return OPENED_FROM_PATHS(NULL, perf_file_write(file, "file"));
}

static struct opened cut_between(struct opened *whole, const char *filter, int64_t first, int64_t last)
{
	return perf_cut_open(whole, filter, position_at_time(first), position_after_time(last));
}

static uint64_t count_records(const struct opened *opened, enum perf_record_type type)
{
	return perf_of(opened->trace->recording->sources.at[0])->inputs.at[0]->record_counts[type];
}

static void add_sample(struct perf_file *file, struct made_stamp stamp)
{
	perf_file_sample(file, &(struct made_sample){ .stamp = stamp });
}

static void add_mapping(struct perf_file *file, struct made_stamp stamp)
{
	ADD_RECORD(file, RECORD_MMAP, MISC_USER, stamp, "/program", "44888", stamp.task, stamp.task, 0x1000, 0x1000, 0);
}

static void add_exit(struct perf_file *file, struct made_stamp stamp)
{
	ADD_RECORD(file, RECORD_EXIT, 0, stamp, NULL, "44448", stamp.task, 1, stamp.task, 1, stamp.time);
}

TEST(it_has_the_side_band_of_the_living_and_their_ancestors)
{
	/* The state at the start lists the last few tasks that died, so those keep their names. */
	enum { PARENT = TASK, CHILD, FIRST_GONE, GONE = 100, LISTED = 16 };
	SCOPED(perf_file) file = { 0 };

	perf_file_comm(&file, STAMP(0, PARENT), "parent");
	add_mapping(&file, STAMP(0, PARENT));
	perf_file_fork(&file, STAMP(10, PARENT), CHILD);
	add_exit(&file, STAMP(20, PARENT));
	for (int32_t task = FIRST_GONE; task < FIRST_GONE + GONE; task++) {
		perf_file_comm(&file, STAMP(0, task), "other");
		add_mapping(&file, STAMP(0, task));
		add_exit(&file, STAMP(21, task));
	}
	perf_file_sample(&file, &(struct made_sample){ .stamp = STAMP(30, CHILD), .ip = 0x1010 });
	add_mapping(&file, STAMP(40, CHILD));
	SCOPED(opened) whole = open_made(&file);
	SCOPED(opened) cut = cut_between(&whole, NULL, 25, 35);

	check_contains(opened_lines(&cut, "cpu-clock"), "parent-8 program+0x10 ");
	assert_int_equal(count_records(&cut, RECORD_COMM), 1 + LISTED);
	assert_int_equal(count_records(&cut, RECORD_EXIT), 1 + LISTED);
	assert_int_equal(count_records(&cut, RECORD_MMAP), 1);
}

/* There are enough chains to go to the temporary file, and a pipe's cannot be read from the input again. */
TEST(it_has_the_deferred_chains_of_its_samples_and_no_others)
{
	enum { ROUNDS = 12000, FIRST = 9000, KEPT = 100 };
	SCOPED(perf_file) file = { .attrs[0].parts = USUAL_PARTS | SAMPLE_CALLCHAIN,
				   .is_pipe = true,
				   .packing = RECORD_COMPRESSED };

	for (uint64_t round = 1; round <= ROUNDS; round++) {
		for (int32_t task = TASK; task <= TASK + 1; task++) {
			uint64_t cookie = 2 * round + (task == TASK);
			const uint64_t chain[] = { CHAIN_USER_DEFERRED, cookie, 0 };

			perf_file_sample(&file,
					 &(struct made_sample){ .stamp = STAMP(10 * round, task), .chain = chain });
			ADD_RECORD(&file, RECORD_CALLCHAIN_DEFERRED, MISC_USER, STAMP(10 * round + 9, task), NULL,
				   "888", cookie, 1, 0x1000);
		}
	}
	SCOPED(opened) whole = open_made(&file);
	/* The last sample's chain comes after the end. */
	SCOPED(opened) cut = cut_between(&whole, "PID == 7", 10 * (int64_t)FIRST, 10 * (int64_t)(FIRST + KEPT - 1));
	struct perf *perf = perf_of(cut.trace->recording->sources.at[0]);
	SCOPED(rowless_reader) reader = rowless_reader_start(perf);
	struct chain_link link;
	struct slice record;

	assert_int_equal(count_records(&cut, RECORD_CALLCHAIN_DEFERRED), KEPT);
	for (uint64_t round = FIRST; rowless_next(&reader, INT64_MAX, &record); round++)
		assert_true(perf_chain_link(perf, record, &link) && link.cookie == 2 * round + 1);
}

TEST(a_sample_of_an_unknown_event_is_copied_like_any_other)
{
	SCOPED(perf_file) file = { .attrs = { { .parts = USUAL_PARTS }, { .parts = USUAL_PARTS } } };

	add_sample(&file, STAMP(20, TASK));
	/* No event has an id for this CPU. */
	add_sample(&file, STAMP(10, TASK, .cpu = 1000));
	SCOPED(opened) whole = open_made(&file);
	SCOPED(opened) copy = perf_cut_open(&whole, NULL, POSITION_START, POSITION_END);

	check_contains(opened_lines(&copy, "unknown"), "data=");
	assert_string_equal(opened_rows(&copy), opened_rows(&whole));
}

TEST(its_gap_rows_are_where_they_were)
{
	SCOPED(perf_file) file = { 0 };

	perf_file_id_index(&file, 2);
	add_sample(&file, STAMP(10, TASK));
	ADD_RECORD(&file, RECORD_LOST, 0, STAMP(20), NULL, "88", made_id(0, 0), 3);
	add_sample(&file, STAMP(20, TASK));
	add_sample(&file, STAMP(30, TASK, .cpu = 1));
	/* The closing totals tell of a loss after the last sample, which has the same time. */
	ADD_RECORD(&file, RECORD_LOST_SAMPLES, 0, STAMP(0, .cpu = 1), NULL, "8", 5);
	SCOPED(opened) whole = open_made(&file);
	SCOPED(opened) copy = perf_cut_open(&whole, NULL, POSITION_START, POSITION_END);

	assert_string_equal(opened_rows(&whole), "10 lost:3 20 30@1 lost:5@1");
	assert_string_equal(opened_rows(&copy), opened_rows(&whole));
}

TEST(an_overwritten_buffer_has_lost_no_more_in_a_cut)
{
	SCOPED(perf_file) file = { .is_backward = true };

	for (uint64_t time = 85; time; time--)
		add_sample(&file, STAMP(time, TASK));
	SCOPED(opened) whole = open_made(&file);

	for (int64_t first = 1; first <= 3; first += 2) {
		SCOPED(opened) cut = cut_between(&whole, NULL, first, first + 1);

		assert_string_equal(opened_rows(&cut), first == 1 ? "lost:? 1 2" : "3 4");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_has_the_side_band_of_the_living_and_their_ancestors),
		cmocka_unit_test(it_has_the_deferred_chains_of_its_samples_and_no_others),
		cmocka_unit_test(a_sample_of_an_unknown_event_is_copied_like_any_other),
		cmocka_unit_test(its_gap_rows_are_where_they_were),
		cmocka_unit_test(an_overwritten_buffer_has_lost_no_more_in_a_cut),
	};

	return cmocka_run_group_tests_name("perf cuts", tests, NULL, NULL);
}
