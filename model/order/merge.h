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
	/* Both may be tried again, with the same merge or a new one: the work done so far is not lost. */
	MERGE_OUT_OF_TIME,
	MERGE_NEEDS_INDEX, /* or, with a deadline, a block that the pool is judging */
};

struct merge {
	struct trace *trace;
	struct selection *selection;
	struct position from;
	int direction;
	int64_t deadline; /* by clock_now() */
	int64_t until;	  /* going forward, it may end once no row is left at or before this time */
	/* The merge's own. */
	struct stream_cursor *cursors;
	struct heap_item *heap;
	size_t cursor_count, heap_count;
	bool has_given_row, is_stale;
	int64_t scanned_until; /* INT64_MAX unless it began during a scan; then its order is a guess, and stops here */
};

/* Forward gives the rows at or after @from; backward gives those before it. */
struct merge merge_start(struct trace *trace, struct selection *selection, struct position from, int direction,
			 int64_t deadline);
void merge_free(struct merge *merge);

/* The row is valid until the next call. */
enum merge_status merge_next(struct merge *merge, struct row *row);

/* Only the position of the first row. */
enum merge_status merge_first(struct trace *trace, struct selection *selection, struct position from, int direction,
			      int64_t deadline, struct position *found);
