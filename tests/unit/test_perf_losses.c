/* Whatever a perf.data lacks lies between a mark and the event before it on the mark's CPU. */
#include <inttypes.h>
#include <unistd.h>

#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/perf_file.h"
#include "tests/support/scratch.h"
#include "tests/support/world.h"

enum { SAMPLE_SIZE = 48 };

static void add_sample(struct perf_file *file, uint64_t time, uint32_t cpu)
{
	perf_file_sample(file, &(struct made_sample){ .stamp = { .time = time, .task = 1000, .cpu = cpu } });
}

static struct opened open_made(struct perf_file *file)
{
	return OPENED_FROM_PATHS(NULL, perf_file_write(file, file->folder_version ? "folder" : "file"));
}

/* Newest first, as in an overwrite buffer. */
static void add_dump(struct perf_file *file, uint32_t cpu, uint64_t oldest, uint64_t size)
{
	for (uint64_t count = size / SAMPLE_SIZE; count; count--)
		add_sample(file, oldest + count - 1, cpu);
}

TEST(an_overwrite_buffer_that_is_full_begins_with_a_loss)
{
	SCOPED(perf_file) file = { .is_backward = true };
	SCOPED(perf_file) roomy = { .is_backward = true };

	add_dump(&file, 0, 1000, 1 << 19);
	add_dump(&file, 1, 500, 1 << 12);
	add_dump(&file, 0, 100000, 1 << 12);
	add_dump(&file, 1, 200000, 1 << 19);
	add_dump(&file, 0, 300000, 1 << 19);
	SCOPED(opened) opened = open_made(&file);

	assert_int_equal(trace_totals(opened.trace).uncounted_losses, 3);
	check_contains(opened_rows(&opened), "584@1 lost:? 1000 ");
	check_contains(opened_rows(&opened), "100084 lost:?@1 200000@1 ");
	check_contains(opened_rows(&opened), " lost:? 300000 ");

	add_dump(&roomy, 0, 1000, 100000);
	add_dump(&roomy, 1, 1000, 1 << 16);
	SCOPED(opened) whole = open_made(&roomy);

	assert_int_equal(trace_totals(whole.trace).losses, 0);
}

TEST(a_lost_record_comes_before_the_sample_that_it_was_written_with)
{
	SCOPED(perf_file) file = { .attrs = { { .parts = USUAL_PARTS }, { .parts = USUAL_PARTS & ~SAMPLE_CPU } } };

	perf_file_id_index(&file, 3);
	add_sample(&file, 10, 1);
	ADD_RECORD(&file, RECORD_LOST, 0, STAMP(22, .cpu = 1), NULL, "88", made_id(0, 1), 7);
	add_sample(&file, 20, 1);
	/* Only its id tells this one's CPU. */
	ADD_RECORD(&file, RECORD_LOST, 0, STAMP(30, .cpu = 2, .attr = 1), NULL, "88", made_id(1, 2), 5);
	add_sample(&file, 25, 0);
	add_sample(&file, 40, 0);
	for (uint32_t cpu = 1; cpu <= 2; cpu++)
		ADD_RECORD(&file, RECORD_LOST_SAMPLES, 0, STAMP(0, .cpu = cpu), NULL, "8", 7);
	SCOPED(opened) opened = open_made(&file);

	assert_string_equal(opened_rows(&opened), "10@1 lost:7@1 20@1 25 lost:5@2 40 lost:2@2");
}

TEST(a_missing_last_file_of_a_directory_leaves_its_cpu_unknown)
{
	SCOPED(perf_file) file = { .folder_version = 1 };

	perf_file_id_index(&file, MADE_CPUS);
	for (uint32_t cpu = 0; cpu < MADE_CPUS; cpu++)
		add_sample(&file, 1 + cpu, cpu);
	const char *folder = perf_file_write(&file, "folder");

	assert_int_equal(unlink(scratch_path("folder/data.7")), 0);
	SCOPED(opened) opened = OPENED_FROM_PATHS(NULL, folder);

	assert_string_equal(opened_rows(&opened), "1 2@1 3@2 4@3 5@4 6@5 7@6 damage@7");
	assert_string_equal(opened_trouble(&opened), "data.7 is missing, with its events\n");
}

struct samples {
	VEC(uint64_t) times[MADE_CPUS];
};

static void samples_free(struct samples *samples)
{
	for (uint32_t cpu = 0; cpu < MADE_CPUS; cpu++)
		vec_free(samples->times[cpu]);
}

/* In each round, every CPU's burst of samples. */
static void add_rounds(struct perf_file *file, struct samples *written, uint32_t cpus, struct random *random)
{
	uint32_t most = 1U << random_below(random, 12);

	for (uint64_t start = 1000000; start < 5000000; start += 1000000) {
		for (uint32_t cpu = 0; cpu < cpus; cpu++) {
			size_t first = written->times[cpu].count,
			       count = random_below(random, most) + (start == 1000000);
			uint64_t time = start;

			for (size_t i = 0; i < count; i++)
				vec_push(written->times[cpu], time += 1 + random_below(random, 1000000 / most - 1));
			for (size_t i = 0; i < count; i++)
				add_sample(file,
					   written->times[cpu].at[first + (file->is_backward ? count - 1 - i : i)],
					   cpu);
		}
	}
}

/* Returns how many of the CPU's samples are missing. */
static size_t check_cpu(uint64_t seed, const struct seen_rows *rows, const struct samples *written, uint32_t cpu)
{
	const uint64_t *times = written->times[cpu].at;
	size_t count = written->times[cpu].count, next = 0, missing = 0;
	int64_t last = 0;

	vec_each(row, rows->all) {
		last = MAX(last, row->time);
		if (row->cpu != cpu)
			continue;
		if (!row->is_mark) {
			check(next < count && times[next] == (uint64_t)row->time,
			      "seed %" PRIu64 ": CPU %u lacks a mark before %" PRId64, seed, cpu, row->time);
			next++;
			continue;
		}
		/* An event with the mark's own time may yet follow. */
		for (; next < count && times[next] < (uint64_t)row->time; next++)
			missing++;
	}
	check(next == count || times[next] >= (uint64_t)last, "seed %" PRIu64 ": CPU %u lacks a mark at the end", seed,
	      cpu);
	return missing + count - next;
}

TEST(marks_cover_every_sample_that_a_hole_or_a_cut_takes)
{
	for (uint64_t seed = 0; seed < seed_count(200); seed++) {
		struct random random = { seed };
		SCOPED(perf_file) file = { .is_pipe = seed & 1, .is_backward = seed & 2 };
		SCOPED(samples) written = { 0 };
		uint32_t cpus = 1 + random_below(&random, MADE_CPUS);
		struct text *records = &file.records[0];

		perf_file_id_index(&file, cpus);
		size_t start = records->len, missing = 0;

		add_rounds(&file, &written, cpus, &random);
		size_t count = (records->len - start) / SAMPLE_SIZE, first = random_below(&random, count);

		start += first * SAMPLE_SIZE;
		if (seed & 4)
			records->len = start + SAMPLE_SIZE / 2;
		else
			memset(records->at + start, 0,
			       (1 + (size_t)random_below(&random, count - first)) * SAMPLE_SIZE);
		SCOPED(opened) opened = open_made(&file);
		SCOPED(seen_rows) rows = rows_of(opened.trace, NULL);

		for (uint32_t cpu = 0; cpu < cpus; cpu++)
			missing += check_cpu(seed, &rows, &written, cpu);
		check(missing && overview_damage_count(opened.trace) == 1, "seed %" PRIu64 ": not one damaged place",
		      seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_overwrite_buffer_that_is_full_begins_with_a_loss),
		cmocka_unit_test(a_lost_record_comes_before_the_sample_that_it_was_written_with),
		cmocka_unit_test(a_missing_last_file_of_a_directory_leaves_its_cpu_unknown),
		cmocka_unit_test(marks_cover_every_sample_that_a_hole_or_a_cut_takes),
	};

	return cmocka_run_group_tests_name("perf losses", tests, NULL, NULL);
}
