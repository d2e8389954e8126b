#include "tests/support/rows.h"

#include <glob.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/support/check.h"

struct seen_rows rows_from(struct trace *trace, struct selection *selection, struct position from, int direction,
			   int64_t deadline, size_t limit)
{
	struct seen_rows rows = { 0 };

	for (enum merge_status status = MERGE_OUT_OF_TIME; status != MERGE_END && rows.all.count < limit;) {
		SCOPED(merge) merge = merge_start(trace, selection, from, direction, deadline);
		struct row row;

		while (rows.all.count < limit && (status = merge_next(&merge, &row)) == MERGE_ROW) {
			vec_push(rows.all, (struct seen_row){ .position = row.position,
							      .time = row.event->time,
							      .task = row.task,
							      .cpu = row.event->cpu,
							      .is_mark = row.gap_row });
			from = direction == FORWARD ? position_after(row.position) : row.position;
		}
		if (status == MERGE_NEEDS_INDEX)
			trace_wait_indexed(trace);
	}
	return rows;
}

struct seen_rows rows_of(struct trace *trace, struct selection *selection)
{
	trace_wait_indexed(trace);
	return rows_from(trace, selection, POSITION_START, FORWARD, NO_DEADLINE, SIZE_MAX);
}

void seen_rows_free(struct seen_rows *rows)
{
	vec_free(rows->all);
}

struct trace *open_bytes(struct slice bytes, const struct trace_options *options, struct error *err)
{
	static char path[32];
	int fd = memfd_create("recording", MFD_CLOEXEC);

	assert_true(fd >= 0 && file_write(fd, bytes));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	struct trace *trace = trace_open(&(struct source_request){ .path = path }, 1, options, err);

	close(fd);
	if (trace)
		trace_wait_indexed(trace);
	return trace;
}

struct filter *must_parse(struct trace *trace, const char *source)
{
	struct error err = { 0 };
	struct filter *filter = filter_parse(trace, slice_of(source), &err);

	check(filter, "%s: %s (at %d)", source, err.text, (int)err.offset);
	return filter;
}

struct trace *must_open(const char *path)
{
	struct error err = { 0 };
	struct trace *trace =
		trace_open(&(struct source_request){ .path = path }, 1, &(struct trace_options){ .threads = 2 }, &err);

	check(trace, "%s: %s", path, err.text);
	trace_wait_indexed(trace);
	return trace;
}

size_t sum_over_samples(size_t (*visit)(struct trace *trace))
{
	const char *chosen = getenv("TEST_SAMPLES");
	size_t sum = 0;
	glob_t paths;

	assert_int_equal(glob(chosen ? chosen : "tests/data/*.dat", 0, NULL, &paths), 0);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		struct trace *trace = must_open(paths.gl_pathv[i]);

		sum += visit(trace);
		trace_close(trace);
	}
	globfree(&paths);
	return sum;
}
