#include "tests/support/perf_cut.h"

#include "export/writer.h"
#include "tests/support/check.h"
#include "tests/support/scratch.h"
#include "tests/support/world.h"

#define EVERY_EVENT "PID == PID || !(PID == PID)"

struct opened perf_cut_open(struct opened *whole, const char *filter, struct position from, struct position to)
{
	const struct source *source = whole->trace->recording->sources.at[0];
	/* An export never replaces its input. */
	const char *path = scratch_path(strstr(source->path, "first.cut") ? "second.cut" : "first.cut");
	SCOPED(filter_stack) stack = { .trace = whole->trace };
	struct export export = {
		.options = { .format = &perf_writer, .may_replace = true }, .filters = &stack, .from = from, .to = to
	};

	if (filter)
		filter_stack_push(&stack, filter, must_parse(whole->trace, filter), false);
	check(export_open(&export, path) && export_run(&export), "not exported: %s", export.fault.text);
	export_free(&export);
	struct trace_options options = { .open = source->options, .threads = 2 };

	return OPENED_FROM_PATHS(&options, path);
}

void check_perf_cut(struct opened *whole, const char *filter)
{
	SCOPED(opened) cut = perf_cut_open(whole, filter, POSITION_START, POSITION_END);

	check(strcmp(opened_lines(&cut, EVERY_EVENT), opened_lines(whole, filter)) == 0, "the cut of %s differs",
	      filter);
}

void check_perf_cut_of_each_event(struct opened *whole)
{
	struct slice lines = slice_of(opened_lines(whole, EVERY_EVENT));
	SCOPED(merge) merge = merge_start(whole->trace, NULL, POSITION_START, FORWARD, NO_DEADLINE);
	struct row row;

	while (merge_next(&merge, &row) == MERGE_ROW) {
		if (row.gap_row)
			continue;
		SCOPED(opened) cut = perf_cut_open(whole, NULL, row.position, position_after(row.position));
		SCOPED(opened) again = perf_cut_open(&cut, EVERY_EVENT, POSITION_START, POSITION_END);
		SCOPED(text) line = { 0 };

		text_add(&line, slice_cut(&lines, '\n'));
		text_char(&line, '\n');
		assert_string_equal(opened_lines(&cut, EVERY_EVENT), text_terminated(&line));
		assert_string_equal(opened_lines(&again, EVERY_EVENT), text_terminated(&line));
	}
}
