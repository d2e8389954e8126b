/* Asking an open trace for all its rows, for tests to compare. */
#pragma once

#include "model/filter/filter.h"
#include "model/order/merge.h"

struct seen_row {
	struct position position;
	int64_t time;
	int32_t task;
	uint16_t cpu;
	bool is_mark;
};

struct seen_rows {
	VEC(struct seen_row) all;
};

/* Up to @limit rows of a merge. Where it runs out of time or needs the index, a new merge takes over. */
struct seen_rows rows_from(struct trace *trace, struct selection *selection, struct position from, int direction,
			   int64_t deadline, size_t limit);
struct seen_rows rows_of(struct trace *trace, struct selection *selection);
void seen_rows_free(struct seen_rows *rows);

/* Open a file of these bytes, and wait for its index. NULL if it is refused. */
struct trace *open_bytes(struct slice bytes, const struct trace_options *options, struct error *err);

/* These fail the test if they cannot do it. */
struct filter *must_parse(struct trace *trace, const char *source);
struct trace *must_open(const char *path);
/* Visit each recording in tests/data, or each that the glob $TEST_SAMPLES names, and add up the results. */
size_t sum_over_samples(size_t (*visit)(struct trace *trace));
