/*
 * The unordered pass: the pool visits every block that has rows in a range, on all its threads and in no order. It
 * suits sums, which each thread keeps by itself and which are put together at the end.
 */
#pragma once

#include "model/formatter.h"
#include "model/pass/event_range.h"

/*
 * A visitor runs on the pool. @worker is below pool_threads(), and no two calls have the same one at once. @selected
 * may include gap rows. Returning false ends the pass.
 */
typedef bool block_visitor(void *context, unsigned worker, struct formatter *formatter, struct block *block,
			   const struct row_bitmap *selected);

/* Waits for the index, and then visits the blocks. Returns false if @progress or @visit ended the pass early. */
bool block_pass_run(const struct event_range *range, block_visitor *visit, void *context,
		    const struct progress *progress);
