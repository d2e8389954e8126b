/* What a perf.data's records mean: losses, names, what is skipped, and damage. */
#include "report/buffers.h"
#include "report/overview.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/perf_file.h"
#include "tests/support/scratch.h"
#include "tests/support/world.h"

static void add_sample(struct perf_file *file, struct made_stamp stamp)
{
	perf_file_sample(file, &(struct made_sample){ .stamp = stamp });
}

static struct opened open_made(struct perf_file *file)
{
	return OPENED_FROM_PATHS(NULL, perf_file_write(file, file->folder_version ? "folder" : "file"));
}

TEST(losses_are_rows_and_the_recorders_totals_add_only_what_is_new)
{
	static const struct {
		uint64_t total;
		const char *rows;
	} cases[] = { { 12, "10 lost:7@1 lost:5 40" }, { 15, "10 lost:7@1 lost:5 40 lost:3@65535 lost:?" } };

	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		SCOPED(perf_file) file = { .folder_version = i % 2 };

		add_sample(&file, STAMP(10));
		ADD_RECORD(&file, RECORD_LOST_SAMPLES, 0, STAMP(30), NULL, "8", 5);
		ADD_RECORD(&file, RECORD_LOST_SAMPLES, MISC_DROPPED_BY_FILTER, STAMP(35), NULL, "8", 100);
		add_sample(&file, STAMP(40));
		ADD_RECORD(&file, RECORD_LOST, 0, STAMP(20, .cpu = 1), NULL, "88", 1001, 7);
		ADD_RECORD(&file, RECORD_LOST_SAMPLES, 0, STAMP(0), NULL, "8", cases[i / 2].total);
		SCOPED(opened) opened = open_made(&file);

		assert_string_equal(opened_rows(&opened), cases[i / 2].rows);
		assert_int_equal(trace_totals(opened.trace).lost, cases[i / 2].total);
		assert_int_equal(trace_totals(opened.trace).losses, 2 + i / 2);
		assert_int_equal(trace_totals(opened.trace).events, 2);
	}
}

TEST(names_follow_comm_and_fork_by_time)
{
	SCOPED(perf_file) file = { .attrs[0].parts = USUAL_PARTS & ~SAMPLE_IP };

	/* CPU 1's burst comes first in the file. */
	perf_file_comm(&file, STAMP(0, 1), "sh");
	add_sample(&file, STAMP(30, 2, .cpu = 1));
	perf_file_comm(&file, STAMP(40, 2, .cpu = 1), "ls");
	add_sample(&file, STAMP(50, 2, .cpu = 1));
	add_sample(&file, STAMP(80, 2, .cpu = 1));
	add_sample(&file, STAMP(95, 4, .cpu = 1));
	add_sample(&file, STAMP(10, 2));
	perf_file_fork(&file, STAMP(20, 1), 2);
	perf_file_comm(&file, STAMP(60, 1), "bash");
	perf_file_fork(&file, STAMP(70, 1), 2);
	perf_file_fork(&file, STAMP(90, 3), 4);
	SCOPED(opened) opened = open_made(&file);

	assert_string_equal(opened_lines(&opened, "cpu-clock"), "<...>-2 period=77\nsh-2 period=77\nls-2 period=77\n"
								"bash-2 period=77\n<...>-4 period=77\n");
}

TEST(an_off_cpu_sample_is_of_the_task_in_its_raw_bytes)
{
	for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
		SCOPED(perf_file) file = { .machine.is_big_endian = is_big_endian,
					   .attrs[0] = { .parts = USUAL_PARTS | SAMPLE_PERIOD | SAMPLE_RAW,
							 .config = SOFTWARE_BPF_OUTPUT } };
		const struct made_stamp stamps[] = { STAMP(20, 600, .cpu = 1), STAMP(30), STAMP(0xffffffff00000000) };

		ADD_RECORD(&file, RECORD_EVENT_UPDATE, 0, STAMP(0), "offcpu-time", "88", 2, made_id(0, 0));
		perf_file_comm(&file, STAMP(0, 501), "sleeper");
		for (size_t i = 0; i < COUNT_OF(stamps); i++) {
			/* The second claims more frames than it has. */
			const uint64_t words[] = { 700 + i, i == 1 ? 9 : 3, CHAIN_USER, 0x2000 + i, 0x3000, 0 };
			SCOPED(text) raw = { 0 };

			put_integer(&raw, file.machine, 500, 4);
			put_integer(&raw, file.machine, 501, 4);
			for (size_t word = 0; word < COUNT_OF(words); word++)
				put_integer(&raw, file.machine, words[word], 8);
			put_integer(&raw, file.machine, 0, 4);
			perf_file_sample(&file, &(struct made_sample){
							.stamp = stamps[i], .ip = 0x1111, .raw = text_slice(&raw) });
		}
		SCOPED(opened) opened = open_made(&file);

		assert_string_equal(opened_lines(&opened, "offcpu-time"),
				    "sleeper-501 period=700 ip=0x2000 <- 0x2000 <- 0x3000\n"
				    "sleeper-501 period=702 ip=0x2002 <- 0x2002 <- 0x3000\n");
		assert_string_equal(opened_rows(&opened), "20@1 damage -9223372036854775808@65535");
	}
}

TEST(hardware_traces_and_unknown_records_are_skipped_and_counted)
{
	for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
		SCOPED(perf_file) file = { .is_pipe = is_pipe };
		SCOPED(property_list) properties = { 0 };

		add_sample(&file, STAMP(20));
		ADD_RECORD(&file, RECORD_AUXTRACE, 0, STAMP(0), NULL, "88888", 600000, 0, 0, 0, 0);
		text_repeat(&file.records[0], '\t', 600000);
		ADD_RECORD(&file, 50, 0, STAMP(25), "new", "", 0);
		ADD_RECORD(&file, 200, 0, STAMP(0), "newer", "", 0);
		add_sample(&file, STAMP(10));
		SCOPED(opened) opened = open_made(&file);

		assert_string_equal(opened_rows(&opened), "10 20");
		buffers_describe(opened.trace, false, &properties);
		check_contains(opened_property_list(&opened, &properties),
			       "1, with 600.0 kB of hardware trace, skipped");
		check_contains(opened_property_list(&opened, &properties), "2, skipped");
	}
}

static void check_refused(const char *path, const char *message)
{
	struct error err = { 0 };

	assert_null(trace_open(&(struct source_request){ .path = path }, 1, &(struct trace_options){ 0 }, &err));
	check_contains(err.text, message);
}

TEST(a_directory_is_read_only_whole_and_in_version_1)
{
	SCOPED(perf_file) file = { .folder_version = 2 };

	check_refused(perf_file_write(&file, "folder"), "directory format version 2 is not supported");
	file.folder_version = 1;
	perf_file_write(&file, "folder");
	check_refused(scratch_path("folder/data"), "only the header");
	check_refused(scratch_path("."), "holds no recording");
}

TEST(damage_in_one_data_file_spares_the_others)
{
	SCOPED(perf_file) file = { .folder_version = 1 };

	for (uint32_t i = 1; i <= 4; i++)
		add_sample(&file, STAMP(i, .cpu = i % 2));
	file.records[1].len--;
	SCOPED(opened) opened = open_made(&file);

	assert_string_equal(opened_rows(&opened), "1@1 2 3@1 damage");
	check_contains(opened_trouble(&opened), "data.0: the data ends in the middle of a record");
}

TEST(a_wrong_length_costs_one_record_and_is_marked)
{
	/* In eighths of the right one. */
	static const unsigned lengths[] = { 0, 4, 12, 16, 800 };

	for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
		SCOPED(perf_file) file = { .is_pipe = i % 2 };

		for (uint64_t time = 1; time <= 6; time++)
			add_sample(&file, STAMP(time * 1000, 1000));
		size_t size = file.records[0].len / 6;

		patch_integer(file.records[0].at + size + 6, file.machine, size * lengths[i / 2] / 8, 2);
		SCOPED(opened) opened = open_made(&file);

		/* One that takes in the next exactly cannot be told from a sample by the scan. */
		assert_string_equal(opened_rows(&opened), lengths[i / 2] == 16 ? "1000 damage damage 4000 5000 6000"
									       : "1000 damage 3000 4000 5000 6000");
		assert_int_equal(overview_damage_count(opened.trace), 1);
	}
}

TEST(a_hole_takes_the_record_in_which_it_begins)
{
	SCOPED(perf_file) file = { 0 };

	for (uint32_t time = 1; time <= 6; time++)
		add_sample(&file, STAMP(time, 1));
	size_t size = file.records[0].len / 6;

	memset(file.records[0].at + size + size / 2, 0, size);
	SCOPED(opened) opened = open_made(&file);

	assert_string_equal(opened_rows(&opened), "1 damage 4 5 6");
	check_contains(opened_trouble(&opened), "does not end where another begins; 96 bytes are skipped");
}

static void fill(struct perf_file *file, uint32_t samples)
{
	file->attrs[0] = (struct made_attr){ .parts = USUAL_PARTS | SAMPLE_CALLCHAIN | SAMPLE_READ,
					     .read_format = READ_ID | READ_GROUP };
	ADD_RECORD(file, RECORD_MMAP, MISC_USER, STAMP(0), "/none", "44888", 1, 1, 0, 100, 0);
	for (uint32_t i = 1; i <= samples; i++) {
		perf_file_sample(file, &(struct made_sample){ .stamp = { .time = i, .task = 1 },
							      .counters = { i },
							      .chain = (const uint64_t[]){ CHAIN_USER, i, 0 } });
		perf_file_fork(file, STAMP(i, 1), (int32_t)i + 1);
	}
}

TEST(a_file_cut_anywhere_keeps_its_first_samples_and_says_so)
{
	for (int is_packed = 0; is_packed < 2; is_packed++) {
		SCOPED(perf_file) file = { .packing = is_packed ? RECORD_COMPRESSED : 0 };
		SCOPED(text) bytes = { 0 };
		uint64_t kept = 0;

		fill(&file, 4);
		perf_file_bytes(&file, &bytes);
		for (size_t size = 0; size < bytes.len; size++) {
			SCOPED(opened) opened = opened_from_bytes((struct slice){ bytes.at, size }, NULL);
			uint64_t events = opened.trace ? trace_totals(opened.trace).events : 0;

			check(events >= kept, "cut at %zu, samples were lost", size);
			check(opened.trace ? overview_damage_count(opened.trace) : opened.refusal.is_set,
			      "cut at %zu, nothing was said", size);
			kept = events;
		}
		assert_int_equal(kept, 4);
	}
}

static void mutate(struct random *random, struct text *bytes)
{
	static const char extremes[] = { 0, 1, 8, 0x7f, (char)0x80, (char)0xff };

	for (uint32_t left = 1 + random_below(random, 6); left; left--) {
		/* The header is at the start and the features at the end. */
		size_t reach = (size_t)64 << random_below(random, 13),
		       distance = random_below(random, MIN(bytes->len, reach));
		size_t at = random_one_in(random, 2) ? distance : bytes->len - 1 - distance;
		size_t length = random_one_in(random, 4) ? 8 : 1;

		memset(bytes->at + at,
		       random_one_in(random, 2) ? RANDOM_OF(random, extremes) : (int)random_below(random, 256),
		       MIN(length, bytes->len - at));
	}
}

TEST(mutated_files_are_refused_or_read_to_the_end)
{
	static const char *const real[] = { "tests/data/perf-callchain.data", "tests/data/perf-pipe-zstd.data" };

	for (uint64_t seed = 0; seed < seed_count(400); seed++) {
		struct random random = { seed };
		SCOPED(perf_file) file = { .machine = { .is_big_endian = seed & 1 },
					   .is_pipe = seed & 2,
					   .packing = seed & 4 ? RECORD_COMPRESSED2 : 0 };
		SCOPED(text) bytes = { 0 };
		SCOPED(property_list) properties = { 0 };

		fill(&file, 20);
		if (seed % 3)
			perf_file_bytes(&file, &bytes);
		else
			assert_true(file_load(real[seed % 2], &bytes, &(struct error){ 0 }));
		mutate(&random, &bytes);
		SCOPED(opened) opened = opened_from_bytes(
			text_slice(&bytes), &(struct open_options){ .shows_side_band = true, .wants_guesses = true });
		uint64_t lines = 0;

		check(opened.trace || opened.refusal.text[0], "seed %d: refused without a word", (int)seed);
		if (!opened.trace)
			continue;
		buffers_describe(opened.trace, false, &properties);
		for (const char *at = opened_lines(&opened, "perf || !perf"); (at = strchr(at, '\n')); at++)
			lines++;
		check(lines == trace_totals(opened.trace).events, "seed %d: the count is not that of the rows",
		      (int)seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(losses_are_rows_and_the_recorders_totals_add_only_what_is_new),
		cmocka_unit_test(names_follow_comm_and_fork_by_time),
		cmocka_unit_test(an_off_cpu_sample_is_of_the_task_in_its_raw_bytes),
		cmocka_unit_test(hardware_traces_and_unknown_records_are_skipped_and_counted),
		cmocka_unit_test(a_directory_is_read_only_whole_and_in_version_1),
		cmocka_unit_test(damage_in_one_data_file_spares_the_others),
		cmocka_unit_test(a_wrong_length_costs_one_record_and_is_marked),
		cmocka_unit_test(a_hole_takes_the_record_in_which_it_begins),
		cmocka_unit_test(a_file_cut_anywhere_keeps_its_first_samples_and_says_so),
		cmocka_unit_test(mutated_files_are_refused_or_read_to_the_end),
	};

	return cmocka_run_group_tests_name("perf records", tests, NULL, NULL);
}
