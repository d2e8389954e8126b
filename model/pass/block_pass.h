/* A pass over the picked rows of every block, in no order and on all threads, for sums that can be put together. */
#pragma once

#include "model/state/replay.h"

/* What an analysis is of. */
struct event_range {
	struct trace *trace;
	struct selection *selection;
	struct position from, to; /* @to is left out */
};

static inline struct event_range event_range_whole(struct trace *trace, struct selection *selection)
{
	return (struct event_range){
		.trace = trace, .selection = selection, .from = POSITION_START, .to = POSITION_END
	};
}

static inline bool event_range_is_whole(const struct event_range *event_range)
{
	return !event_range->selection && event_range->from.time == INT64_MIN && event_range->to.time == INT64_MAX;
}

/* Only for a trace that is indexed. */
bool event_range_has(const struct event_range *event_range, const struct position *position);

/*
 * On the pool. @worker is under pool_threads(), and no two calls have the same at once. @picks may include marks.
 * Returning false ends the block pass.
 */
typedef bool block_pass_visitor(void *context, unsigned worker, struct formatter *formatter, struct block *block,
				const struct row_bitmap *picks);

/* It waits for the index first. False if it was stopped or ended. */
bool block_pass_run(const struct event_range *event_range, block_pass_visitor *visit, void *context,
		    const struct progress *progress);

#define each_picked_row(row, picks, summary)                                                                 \
	for (int64_t row = row_bitmap_find(picks, (summary)->row_count, 0, 1); (row) < (summary)->row_count; \
	     (row) = row_bitmap_find(picks, (summary)->row_count, (row) + 1, 1))

/* Fills @counts with the number of picked rows that each of the block's keys has. */
void row_bitmap_count_keys(const struct row_bitmap *picks, const struct summary *summary, uint32_t *counts);
