/* The spans that programs have written to trace_marker, dealt out to rows in which none overlap. */
#pragma once

#include "model/state/event_map.h"
#include "model/timeline/bar.h"
#include "model/timeline/bin_builder.h"

enum { MOST_MARKER_ROWS = 16 };

/* The markers that one task began. Each lies in a lower row than any that it nests in. */
struct task_markers {
	uint16_t source;
	int32_t task;
	struct position naming;
	uint64_t time; /* that its first row covers */
	size_t row_count;
	struct bars rows[MOST_MARKER_ROWS]; /* each in order of time; markers that need more rows are left out */
};

struct marker_rows {
	struct event_map *event_map;	/* it has the labels */
	VEC(struct task_markers) tasks; /* the one with the most time first */
};

/* This is a pass over the markers, of which it keeps those that are sound. Returns NULL if @progress stopped it. */
struct marker_rows *marker_rows_find(struct trace *trace, const struct progress *progress);
void marker_rows_free(struct marker_rows *markers);

/* Returns NULL if the task has none, or if @markers is NULL. */
const struct task_markers *marker_rows_of(const struct marker_rows *markers, uint16_t source, int32_t task);

/* Adds the bars of a row that are in sight to @out. Of those that begin and end in one bin, it adds only the first. */
void marker_row_pick(const struct bars *row, const struct scale *scale, struct bars *out);
