/* However a perf.data is laid out, its samples come in the order of time, each once, with what was recorded. */
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#include "model/order/rank.h"
#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/perf_cut.h"
#include "tests/support/perf_file.h"
#include "tests/support/world.h"

enum { FIRST_TIME = 1000 };

struct run {
	uint64_t seed;
	struct random random;
	struct perf_file file;
	VEC(struct made_sample) samples; /* in the order in which they must be shown */
	uint32_t cpus, attrs;
};

static const uint64_t parts_of_values[SAMPLE_VALUE_COUNT] = {
	SAMPLE_PERIOD,	     SAMPLE_ADDR,	    SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT,
	SAMPLE_DATA_SRC,     SAMPLE_TRANSACTION,    SAMPLE_PHYS_ADDR,
	SAMPLE_CGROUP,	     SAMPLE_DATA_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE,
	SAMPLE_BRANCH_STACK,
};

static void run_free(struct run *run)
{
	perf_file_free(&run->file);
	vec_free(run->samples);
}

static bool has(const struct run *run, uint64_t part)
{
	return run->file.attrs[0].parts & part;
}

/* Events may differ in anything that comes after the id, if that is not the first thing in a sample. */
static void choose_attrs(struct run *run)
{
	const uint64_t stamp = SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU;
	const uint64_t needs_long_attr = SAMPLE_REGS_USER | SAMPLE_REGS_INTR | SAMPLE_BRANCH_STACK;
	struct random *random = &run->random;
	uint64_t shared = random_next(random), free_parts = ((SAMPLE_WEIGHT_STRUCT << 1) - 1) & ~stamp & ~SAMPLE_READ;

	shared &= stamp | SAMPLE_ADDR;
	shared |= SAMPLE_IP | (random_one_in(random, 4) ? 0 : SAMPLE_TIME);
	if (!(shared & SAMPLE_IDENTIFIER))
		free_parts &= ~(uint64_t)SAMPLE_ADDR;
	if (run->file.attr_size < 104)
		free_parts &= ~needs_long_attr;
	run->attrs = shared & (SAMPLE_IDENTIFIER | SAMPLE_ID) ? 1 + random_below(random, MADE_ATTRS) : 1;
	for (uint32_t i = 0; i < run->attrs; i++)
		run->file.attrs[i] = (struct made_attr){ .parts = shared | (random_next(random) & free_parts),
							 .read_format = 0,
							 .branch_sample_type = random_next(random) &
									       (BRANCH_HW_INDEX | BRANCH_COUNTERS) };
	if (random_one_in(random, 3)) {
		run->file.attrs[0].parts |= SAMPLE_READ;
		run->file.attrs[0].read_format = READ_ID | random_below(random, 32);
	}
}

static void choose_layout(struct run *run)
{
	static const uint32_t attr_sizes[] = { 64, 72, 96, 112, 128, 136, 400 };
	static const enum perf_record_type packings[] = { 0, 0, RECORD_COMPRESSED, RECORD_COMPRESSED2 };
	struct random *random = &run->random;
	struct perf_file *file = &run->file;

	run->cpus = 1 + random_below(random, MADE_CPUS);
	file->random.state = run->seed;
	file->machine.is_big_endian = random_one_in(random, 2);
	file->attr_size = RANDOM_OF(random, attr_sizes);
	file->packing = RANDOM_OF(random, packings);
	file->is_pipe = random_one_in(random, 3);
	choose_attrs(run);
	file->folder_version = has(run, SAMPLE_TIME) && !file->is_pipe && random_one_in(random, 2);
	file->is_backward = has(run, SAMPLE_TIME) && random_one_in(random, 4);
}

static void make_samples(struct run *run, size_t count)
{
	static const uint64_t chain[] = { CHAIN_USER, 1, 2, 3, 0 };
	uint64_t counters[MADE_CPUS][MADE_ATTRS] = { 0 }, time = FIRST_TIME;
	struct random *random = &run->random;

	for (size_t i = 0; i < count; i++) {
		struct made_sample sample = { .stamp = { .time = time += 1 + random_below(random, 9),
							 .task = 1 + (int32_t)random_below(random, 5) },
					      .ip = i + 1,
					      .chain = chain + random_below(random, COUNT_OF(chain)) };

		sample.stamp.cpu = random_below(random, run->cpus);
		sample.stamp.attr = has(run, SAMPLE_READ) ? 0 : random_below(random, run->attrs);
		for (size_t value = 0; value < SAMPLE_VALUE_COUNT; value++)
			sample.values[value] = random_below(random, value == VALUE_BRANCHES ? 3 : 1000);
		for (size_t attr = 0; attr < MADE_ATTRS; attr++)
			sample.counters[attr] = counters[sample.stamp.cpu][attr] += random_below(random, 3);
		vec_push(run->samples, sample);
	}
}

/* Some of one CPU's next samples, with side-band records among them, and round markers that promise nothing. */
static size_t write_burst(struct run *run, uint32_t cpu, size_t *passed, size_t until)
{
	size_t written = 0;

	for (; *passed < MIN(until, run->samples.count); ++*passed) {
		const struct made_sample *sample =
			&run->samples.at[run->file.is_backward ? run->samples.count - 1 - *passed : *passed];

		if (sample->stamp.cpu != cpu && has(run, SAMPLE_TIME))
			continue;
		if (random_one_in(&run->random, 200))
			perf_file_comm(&run->file, sample->stamp, "renamed");
		if (run->seed % 2 && random_one_in(&run->random, 300))
			ADD_RECORD(&run->file, RECORD_FINISHED_ROUND, 0, sample->stamp, NULL, "", 0);
		perf_file_sample(&run->file, sample);
		written++;
	}
	return written;
}

static void write_any_bursts(struct run *run)
{
	size_t passed[MADE_CPUS] = { 0 }, longest = (size_t)1 << random_below(&run->random, 16);

	for (size_t written = 0; written < run->samples.count;) {
		uint32_t cpu = has(run, SAMPLE_TIME) ? random_below(&run->random, run->cpus) : 0;

		written += write_burst(run, cpu, &passed[cpu], passed[cpu] + 1 + random_below(&run->random, longest));
	}
}

struct feeder {
	struct text bytes;
	int ends[2];
};

static void *feed(void *context)
{
	struct feeder *feeder = context;

	file_write(feeder->ends[1], text_slice(&feeder->bytes));
	close(feeder->ends[1]);
	return NULL;
}

static struct opened open_through_pipe(struct perf_file *file, const struct trace_options *options)
{
	static char path[32];
	struct feeder feeder = { 0 };
	pthread_t thread;

	perf_file_bytes(file, &feeder.bytes);
	assert_int_equal(pipe(feeder.ends), 0);
	assert_int_equal(pthread_create(&thread, NULL, feed, &feeder), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", feeder.ends[0]);
	struct opened opened = OPENED_FROM_PATHS(options, path);

	pthread_join(thread, NULL);
	close(feeder.ends[0]);
	text_free(&feeder.bytes);
	return opened;
}

static struct opened open_run(struct run *run)
{
	struct trace_options options = { .threads = 1 + random_below(&run->random, 4) };

	options.open.wants_guesses = random_one_in(&run->random, 2);
	if (!run->file.folder_version && random_one_in(&run->random, 2))
		return open_through_pipe(&run->file, &options);
	return OPENED_FROM_PATHS(&options, perf_file_write(&run->file, run->file.folder_version ? "folder" : "file"));
}

#define check_seed(run, condition) check(condition, "seed %" PRIu64 ": not %s", (run)->seed, #condition)

/* An overwrite buffer may have wrapped, and then has a mark. */
static enum merge_status next_event(const struct run *run, struct merge *merge, struct row *row)
{
	enum merge_status status = merge_next(merge, row);

	while (status == MERGE_ROW && row->gap_row && run->file.is_backward)
		status = merge_next(merge, row);
	return status;
}

static void check_next(const struct run *run, struct merge *merge, const struct made_sample *sample, uint32_t attr,
		       uint64_t period)
{
	uint64_t parts = run->file.attrs[sample->stamp.attr].parts;
	struct sample_payload payload;
	struct row row;

	check_seed(run, next_event(run, merge, &row) == MERGE_ROW && row.payload.len == sizeof(payload));
	memcpy(&payload, row.payload.at, sizeof(payload));
	check_seed(run, payload.place.ip == sample->ip && row.type->id == attr);
	check_seed(run, row.event->time == (parts & SAMPLE_TIME ? (int64_t)sample->stamp.time : NO_TIME));
	check_seed(run, row.event->cpu == (parts & SAMPLE_CPU ? sample->stamp.cpu : CPU_UNKNOWN));
	check_seed(run, row.task == (parts & SAMPLE_TID ? sample->stamp.task : TASK_UNKNOWN));
	check_seed(run, payload.values[VALUE_PERIOD] == period);
	for (size_t i = VALUE_PERIOD + 1; i < SAMPLE_VALUE_COUNT; i++)
		check_seed(run, payload.values[i] == (parts & parts_of_values[i] ? sample->values[i] : 0));
	const struct sample *own = row_sample(&row);
	bool is_recorded = row_has_chain(&row) && row_recorded_chain(&row, own).len;

	check_seed(run, is_recorded == ((parts & SAMPLE_CALLCHAIN) && sample->chain[0]));
}

static void check_rows(const struct run *run, struct trace *trace)
{
	SCOPED(merge) merge = merge_start(trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	uint32_t members = !has(run, SAMPLE_READ) ? 0 : run->file.attrs[0].read_format & READ_GROUP ? run->attrs : 1;
	uint64_t counters[MADE_CPUS][MADE_ATTRS] = { 0 }, count = 0;
	struct row row;

	vec_each(sample, run->samples) {
		bool has_period = run->file.attrs[sample->stamp.attr].parts & SAMPLE_PERIOD;

		if (!members)
			check_next(run, &merge, sample, sample->stamp.attr,
				   has_period ? sample->values[VALUE_PERIOD] : MADE_PERIOD);
		count += !members;
		for (uint32_t attr = 0; attr < members; attr++) {
			uint64_t change = sample->counters[attr] - counters[sample->stamp.cpu][attr];

			if (change)
				check_next(run, &merge, sample, attr, change);
			count += !!change;
			counters[sample->stamp.cpu][attr] += change;
		}
	}
	check_seed(run, next_event(run, &merge, &row) == MERGE_END);
	check_seed(run, trace_totals(trace).events == count && !trace_totals(trace).steps_back);
	check_seed(run, !overview_damage_count(trace));
}

TEST(any_layout_gives_every_sample_in_order)
{
	for (uint64_t seed = 0; seed < seed_count(200); seed++) {
		SCOPED(run) run = { .seed = seed, .random = { seed } };

		choose_layout(&run);
		make_samples(&run, random_below(&run.random, seed % 4 ? 12000 : 40));
		write_any_bursts(&run);
		SCOPED(opened) opened = open_run(&run);

		check_rows(&run, opened.trace);
		if (seed % 4 == 0 || seed % 16 == 1)
			check_perf_cut(&opened, seed % 8 ? "ip % 3 == 0" : "cpu-clock");
	}
}

static size_t bytes_in_use(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

/* As perf writes them: each CPU's buffer in turn, again and again. In a backward file, each just once. */
TEST(a_long_recording_needs_few_streams_and_little_memory)
{
	enum { SAMPLES = 400000, ROUND = 30000 };

	for (uint64_t seed = 0; seed < 4; seed++) {
		SCOPED(run) run = { .seed = seed, .random = { seed }, .cpus = 4, .attrs = 1 };
		size_t passed[MADE_CPUS] = { 0 }, round = seed < 2 ? ROUND : SAMPLES;

		run.file = (struct perf_file){ .packing = seed == 1 ? RECORD_COMPRESSED : 0,
					       .is_backward = seed >= 2,
					       .folder_version = seed == 3,
					       .attrs[0].parts = USUAL_PARTS };
		make_samples(&run, SAMPLES);
		for (size_t until = round; until < SAMPLES + round; until += round)
			for (uint32_t cpu = 0; cpu < run.cpus; cpu++)
				write_burst(&run, cpu, &passed[cpu], until);
		const char *path = perf_file_write(&run.file, seed == 3 ? "folder" : "file");
		size_t before = bytes_in_use();
		SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ .threads = 1 }, path);

		/* The records are 19 MB. */
		assert_in_range(bytes_in_use() - MIN(before, bytes_in_use()), 0, 3 * SAMPLES + (4 << 20));
		assert_in_range(opened.trace->recording->stream_count, 2, 4 * run.cpus);
		check_rows(&run, opened.trace);
	}
}

TEST(equal_times_go_by_file_whichever_is_scanned_first)
{
	SCOPED(perf_file) slow = { .folder_version = 1 };
	SCOPED(perf_file) quick = { 0 };

	/* The first data file has much to get through before its first sample. */
	for (int i = 0; i < 300000; i++)
		ADD_RECORD(&slow, RECORD_FINISHED_ROUND, 0, STAMP(1), NULL, "", 0);
	for (uint32_t cpu = 0; cpu < 5; cpu++)
		perf_file_sample(cpu < 4 ? &slow : &quick, &(struct made_sample){ .stamp = { .time = 5, .cpu = cpu } });
	const char *first = perf_file_write(&slow, "folder"), *second = perf_file_write(&quick, "file");

	for (unsigned threads = 1; threads <= 4; threads++) {
		SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ .threads = threads }, first, second);

		assert_string_equal(opened_rows(&opened), "5 5@1 5@2 5@3 5@4");
	}
}

static void check_ranks(struct run *run, struct trace *trace, const char *text, size_t expected)
{
	struct filter *filter = text ? must_parse(trace, text) : NULL;
	struct selection *selection =
		text ? selection_new(trace, NULL, &(struct selection_rule){ .filter = filter }) : NULL;
	SCOPED(seen_rows) rows = rows_of(trace, selection);

	selection_start_counting(selection, &POSITION_START);
	selection_wait_counted(trace, selection, NULL);
	assert_int_equal(rows.all.count, expected);
	assert_int_equal(selection_count(trace, selection).events, expected);
	for (size_t tries = 0; expected && tries < 20; tries++) {
		uint64_t wanted = tries < 2 ? tries * (expected - 1) : random_below(&run->random, expected), rank;
		struct position found;

		check_seed(run, rank_find(trace, selection, wanted, NO_DEADLINE, &found) == MERGE_ROW);
		check_seed(run, position_same_row(&found, &rows.all.at[wanted].position));
		check_seed(run, rank_of(trace, selection, &found, NO_DEADLINE, &rank) && rank == wanted);
	}
	selection_free(selection);
	filter_free(filter);
}

TEST(the_side_band_counts_only_while_it_is_shown)
{
	for (uint64_t seed = 0; seed < seed_count(8); seed++) {
		SCOPED(run) run = { .seed = seed, .random = { seed }, .cpus = 3, .attrs = 1 };
		size_t side_band[2] = { 0 }, samples[2] = { 0 };
		bool is_shown = seed % 2;

		run.file.attrs[0].parts = seed / 2 % 4 ? USUAL_PARTS : USUAL_PARTS & ~SAMPLE_TIME;
		perf_file_comm(&run.file, STAMP(0, 9), "early");
		make_samples(&run, 15000);
		vec_each(sample, run.samples) {
			bool is_sample = !random_one_in(&run.random, 3) && sample < vec_last(run.samples);

			if (is_sample)
				perf_file_sample(&run.file, sample);
			else
				perf_file_fork(&run.file, sample->stamp, 50);
			(is_sample ? samples : side_band)[sample->stamp.cpu == 1] += is_sample || is_shown;
		}
		SCOPED(opened) opened = OPENED_FROM_PATHS(&(struct trace_options){ .open.shows_side_band = is_shown },
							  perf_file_write(&run.file, "file"));

		check_ranks(&run, opened.trace, NULL, samples[0] + samples[1] + side_band[0] + side_band[1] + is_shown);
		check_ranks(&run, opened.trace, "CPU == 1", samples[1] + side_band[1]);
		check_ranks(&run, opened.trace, "!cpu-clock", side_band[0] + side_band[1] + is_shown);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_layout_gives_every_sample_in_order),
		cmocka_unit_test(a_long_recording_needs_few_streams_and_little_memory),
		cmocka_unit_test(equal_times_go_by_file_whichever_is_scanned_first),
		cmocka_unit_test(the_side_band_counts_only_while_it_is_shown),
	};

	return cmocka_run_group_tests_name("perf order", tests, NULL, NULL);
}
