/* A chain that was seen before is not looked up again, so these have equal chains that mean different functions. */
#include <inttypes.h>

#include "model/calls/outline.h"
#include "tests/support/check.h"
#include "tests/support/opened.h"
#include "tests/support/perf_file.h"

enum { CODE_AT = 0x400000 };

static void map_file(struct perf_file *file, struct made_stamp stamp, const char *path)
{
	ADD_RECORD(file, RECORD_MMAP, MISC_USER, stamp, path, "44888", (uint64_t)stamp.task, (uint64_t)stamp.task,
		   CODE_AT, 0x1000, 0);
}

static void add_sample(struct perf_file *file, struct made_stamp stamp)
{
	perf_file_sample(file, &(struct made_sample){ .stamp = stamp,
						      .chain = (const uint64_t[]){ CHAIN_USER, CODE_AT + 0x10, 0 } });
}

static bool add_line(void *lines, const struct outline *outline, const struct branch *branch, const struct slice *path)
{
	(void)outline, (void)path;
	branch_print_name(branch, lines);
	text_printf(lines, " x%" PRIu64 "\n", branch->samples);
	return true;
}

static void branches_are(struct perf_file *file, const char *expected)
{
	SCOPED(opened) opened =
		OPENED_FROM_PATHS(&(struct trace_options){ .threads = 1 }, perf_file_write(file, "file"));
	struct event_range range = event_range_whole(opened.trace, NULL);
	struct calls *calls = calls_gather(&range, WEIGH_EVENTS, NULL);
	struct outline outline = outline_of(calls, calls->profiles.at, (struct outline_style){ 0 });
	SCOPED(text) lines = { 0 };

	outline_walk(&outline, (struct pruning){ .deepest = UINT32_MAX }, add_line, &lines);
	assert_string_equal(text_terminated(&lines), expected);
	outline_free(&outline);
	calls_free(calls);
}

TEST(two_processes_have_their_own_code_at_one_address)
{
	SCOPED(perf_file) file = { .attrs[0].parts = USUAL_PARTS | SAMPLE_CALLCHAIN };

	map_file(&file, STAMP(1, 7), "/absent/a");
	map_file(&file, STAMP(2, 7 + 256), "/absent/b");
	add_sample(&file, STAMP(3, 7));
	add_sample(&file, STAMP(4, 7 + 256));
	add_sample(&file, STAMP(5, 7));
	branches_are(&file, "a+0x10 x2\nb+0x10 x1\n");
}

TEST(a_new_mapping_counts_from_its_moment)
{
	SCOPED(perf_file) file = { .attrs[0].parts = USUAL_PARTS | SAMPLE_CALLCHAIN };

	map_file(&file, STAMP(1, 7), "/absent/a");
	add_sample(&file, STAMP(2, 7));
	add_sample(&file, STAMP(3, 7));
	map_file(&file, STAMP(4, 7), "/absent/b");
	add_sample(&file, STAMP(5, 7));
	branches_are(&file, "a+0x10 x2\nb+0x10 x1\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_processes_have_their_own_code_at_one_address),
		cmocka_unit_test(a_new_mapping_counts_from_its_moment),
	};

	return cmocka_run_group_tests_name("calls_of_samples", tests, NULL, NULL);
}
