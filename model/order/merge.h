/*
 * The recording's one order, without sorting it: a k-way merge of the streams, outward from any position, forward or
 * back. A block is opened only when its summary says that it can supply the next row. It works on blocks that the
 * indexer has not reached, by summarising them itself.
 */
#pragma once

#include "base/clock.h"
#include "model/filter/selection.h"

enum merge_status {
	MERGE_ROW,
	MERGE_END,
	/* After these two the caller may try again, with the same merge or a new one. No work is lost. */
	MERGE_OUT_OF_TIME,
	MERGE_NEEDS_INDEX, /* or, with a deadline, the pool is still filtering a block */
};

struct merge {
	struct trace *trace;
	struct selection *selection;
	struct position from;
	int direction;
	int64_t deadline; /* by clock_now() */
	int64_t until;	  /* going forward, it may end once no row is left at or before this time */
	/* The rest is private. */
	struct stream_cursor *cursors;
	struct heap_item *heap;
	size_t cursor_count, heap_count;
	bool has_given_row, is_stale;
	int64_t scanned_until; /* during a scan the order is a guess, and stops here; else INT64_MAX */
};

/* Forward gives the rows at or after @from; backward gives those before it. */
struct merge merge_start(struct trace *trace, struct selection *selection, struct position from, int direction,
			 int64_t deadline);
void merge_free(struct merge *merge);

/* The row is valid until the next call. */
enum merge_status merge_next(struct merge *merge, struct row *row);

/* Finds only the position of the first row. */
enum merge_status merge_first(struct trace *trace, struct selection *selection, struct position from, int direction,
			      int64_t deadline, struct position *found);
