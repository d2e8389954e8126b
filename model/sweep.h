/* A pass over the picked rows of every block, in no order and on all threads, for sums that can be put together. */
#pragma once

#include "model/state/replay.h"

/* What an analysis is of. */
struct excerpt {
	struct trace *trace;
	struct selection *selection;
	struct position from, to; /* @to is left out */
};

static inline struct excerpt excerpt_whole(struct trace *trace, struct selection *selection)
{
	return (struct excerpt){ trace, selection, POSITION_START, POSITION_END };
}

static inline bool excerpt_is_whole(const struct excerpt *excerpt)
{
	return !excerpt->selection && excerpt->from.time == INT64_MIN && excerpt->to.time == INT64_MAX;
}

/* Only for a trace that is indexed. */
bool excerpt_has(const struct excerpt *excerpt, const struct position *position);

/*
 * On the pool. @worker is under pool_threads(), and no two calls have the same at once. @picks may include marks.
 * Returning false ends the sweep.
 */
typedef bool sweep_visitor(void *context, unsigned worker, struct scribe *scribe, struct block *block,
			   const struct picks *picks);

/* It waits for the index first. False if it was stopped or ended. */
bool sweep_run(const struct excerpt *excerpt, sweep_visitor *visit, void *context, const struct progress *progress);

#define each_picked_row(row, picks, summary)                                                            \
	for (int64_t row = picks_find(picks, (summary)->row_count, 0, 1); (row) < (summary)->row_count; \
	     (row) = picks_find(picks, (summary)->row_count, (row) + 1, 1))

/* Fills @counts with the number of picked rows that each of the block's keys has. */
void picks_count_keys(const struct picks *picks, const struct summary *summary, uint32_t *counts);
