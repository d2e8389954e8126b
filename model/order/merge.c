/*
 * Each stream has a cursor, and a heap orders the cursors by the time of their next row. A cursor does no work until it
 * reaches the top: it first has the earliest possible time, then the edge of its next block from that block's summary,
 * and only when it is at the top with that is the block decoded. So a stream that has nothing near the position costs
 * no decoding.
 */
#include "model/order/merge.h"

#include "base/clock.h"
#include "base/containers/heap.h"
#include "model/order/seek.h"

/* A stream's place in the merge. Its heap item has the time of its next row, or a bound on it until that is known. */
struct stream_cursor {
	enum { CURSOR_UNPLACED, CURSOR_AT_BLOCK, CURSOR_AT_ROW } state;
	bool is_in_first_block; /* so it starts at the merge's position, not at the block's edge */
	struct stream *stream;
	int64_t block_number, row;
	/* These are valid in CURSOR_AT_ROW. */
	struct block *block;
	struct cached_block *cached;
	const struct row_bitmap *selected;
	int64_t floor;
};

/* Both members are complemented when going backward, so that one heap serves both directions. */
struct heap_item {
	int64_t time;
	uint32_t stream;
};

static inline bool item_is_before(const struct heap_item *a, const struct heap_item *b)
{
	return (a->time < b->time) | ((a->time == b->time) & (a->stream < b->stream));
}

DEFINE_HEAP(items, struct heap_item, item_is_before)

static inline int64_t directed(const struct merge *merge, int64_t value)
{
	return merge->direction == FORWARD ? value : ~value;
}

struct merge merge_start(struct trace *trace, struct selection *selection, struct position from, int direction,
			 int64_t deadline)
{
	bool is_scanned = recording_is_scanned(trace->recording);
	int64_t guess = recording_scanned_until(trace->recording);
	struct merge merge = { .trace = trace,
			       .selection = selection,
			       .from = from,
			       .direction = direction,
			       .deadline = deadline,
			       .until = INT64_MAX,
			       .scanned_until = is_scanned ? INT64_MAX : MIN(guess, INT64_MAX - 1) };

	merge.cursor_count = trace->recording->stream_count;
	merge.cursors = NEW_ARRAY(struct stream_cursor, merge.cursor_count);
	merge.heap = NEW_ARRAY(struct heap_item, merge.cursor_count);
	for (uint32_t i = 0; i < merge.cursor_count; i++) {
		merge.cursors[i].stream = recording_stream(trace->recording, i);
		if (selection_hides(selection, merge.cursors[i].stream))
			continue;
		merge.heap[merge.heap_count++] =
			(struct heap_item){ .time = INT64_MIN, .stream = (uint32_t)directed(&merge, i) };
		items_rise(merge.heap, merge.heap_count);
	}
	return merge;
}

static void leave_block(struct merge *merge, struct stream_cursor *cursor)
{
	if (cursor->cached)
		cache_put(&merge->trace->cache, cursor->cached);
	cursor->cached = NULL;
	cursor->state = CURSOR_AT_BLOCK;
	cursor->is_in_first_block = false;
	cursor->block_number += merge->direction;
}

void merge_free(struct merge *merge)
{
	for (size_t i = 0; i < merge->cursor_count; i++)
		leave_block(merge, &merge->cursors[i]);
	free(merge->cursors);
	free(merge->heap);
}

static inline void reorder_top(struct merge *merge, int64_t time)
{
	merge->heap[0].time = directed(merge, time);
	items_sink(merge->heap, merge->heap_count);
}

static inline bool is_inside(int64_t row, size_t row_count)
{
	return (uint64_t)row < row_count;
}

static inline int64_t cursor_time(const struct stream_cursor *cursor)
{
	int64_t order = events_order(&cursor->cached->events, (size_t)cursor->row);

	return MAX(cursor->floor, order);
}

static bool seek_cursor(struct merge *merge, struct stream_cursor *cursor)
{
	uint32_t number;

	if (!seek_block(cursor->stream, &merge->from, merge->deadline, &number))
		return false;
	cursor->state = CURSOR_AT_BLOCK;
	cursor->is_in_first_block = true;
	cursor->block_number =
		number - (int64_t)(merge->direction == BACKWARD && number == cursor->stream->block_count);
	return true;
}

static void enter_block(struct merge *merge, struct stream_cursor *cursor, struct block *block,
			const struct row_bitmap *selected)
{
	uint32_t row_count = block_summary(block)->row_count;
	int64_t row = merge->direction == FORWARD ? 0 : row_count;

	if (cursor->is_in_first_block)
		row = seek_row(merge->trace, block, &merge->from);
	cursor->row = row_bitmap_find(selected, row_count, row - (merge->direction == BACKWARD), merge->direction);
	if (!is_inside(cursor->row, row_count)) {
		leave_block(merge, cursor);
		return;
	}
	cursor->state = CURSOR_AT_ROW;
	cursor->block = block;
	cursor->selected = selected;
	cursor->floor = block_floor(block);
	cursor->cached = cache_get(&merge->trace->cache, block);
	reorder_top(merge, cursor_time(cursor));
}

/* Returns the cursor's next block that may have selected rows, or NULL if there is none before the merge's @until. */
static struct block *next_candidate(struct merge *merge, struct stream_cursor *cursor)
{
	for (; cursor->block_number >= 0; leave_block(merge, cursor)) {
		struct block *block = stream_find_block(cursor->stream, (uint32_t)cursor->block_number);

		if (!block || selection_known_bitmap(merge->selection, block) != &row_bitmap_none)
			return block;
		if (merge->direction == FORWARD && block_last_order(block) > merge->until)
			break;
	}
	return NULL;
}

/* Takes the cursor at the top one step toward its next row. MERGE_ROW means that the merge can go on. */
static enum merge_status prepare_top(struct merge *merge, struct stream_cursor *cursor)
{
	if (cursor->state == CURSOR_UNPLACED && !seek_cursor(merge, cursor))
		return MERGE_OUT_OF_TIME;
	struct block *block = next_candidate(merge, cursor);

	if (!block) {
		items_pop(merge->heap, &merge->heap_count);
		return MERGE_ROW;
	}
	bool is_slow = !block_known_summary(block);
	int64_t bound = merge->direction == FORWARD ? block_first_order(block) : block_last_order(block);

	if (directed(merge, bound) > merge->heap[0].time) {
		reorder_top(merge, bound);
	} else {
		is_slow |= !selection_known_bitmap(merge->selection, block) || !cache_has(&merge->trace->cache, block);
		const struct row_bitmap *selected =
			(merge->deadline == NO_DEADLINE ? selection_bitmap : selection_bitmap_soon)(merge->selection,
												    block);

		if (!selected)
			return MERGE_NEEDS_INDEX;
		if (selected != &row_bitmap_none)
			enter_block(merge, cursor, block, selected);
		/* Only work that is kept may end a try, or a new merge could never get further than the last. */
		is_slow &= selected == &row_bitmap_none || cache_has(&merge->trace->cache, block);
	}
	return is_slow && clock_now() >= merge->deadline ? MERGE_OUT_OF_TIME : MERGE_ROW;
}

static inline struct stream_cursor *top_cursor(const struct merge *merge)
{
	return &merge->cursors[(uint32_t)directed(merge, merge->heap[0].stream)];
}

static inline enum merge_status next_row(struct merge *merge, struct row *row)
{
	if (merge->has_given_row) {
		struct stream_cursor *cursor = top_cursor(merge);
		size_t row_count = cursor->cached->events.rows.count;

		merge->has_given_row = false;
		cursor->row = row_bitmap_find(cursor->selected, (uint32_t)row_count, cursor->row + merge->direction,
					      merge->direction);
		if (LIKELY(is_inside(cursor->row, row_count))) {
			reorder_top(merge, cursor_time(cursor));
			events_prefetch(&cursor->cached->events, (size_t)cursor->row);
		} else {
			leave_block(merge, cursor);
		}
	}
	while (merge->heap_count) {
		struct stream_cursor *cursor = top_cursor(merge);

		if (LIKELY(cursor->state == CURSOR_AT_ROW)) {
			*row = row_in_block(cursor->block, cursor->floor, &cursor->cached->events,
					    (uint32_t)cursor->row);
			merge->has_given_row = true;
			return MERGE_ROW;
		}
		if (merge->heap[0].time > merge->until)
			break;
		enum merge_status status = prepare_top(merge, cursor);

		if (status != MERGE_ROW)
			return status;
	}
	return MERGE_END;
}

/*
 * During a scan, the merge stops where the scan had got to. When it is tried again, it begins anew with the blocks that
 * have been found since.
 */
static enum merge_status next_row_during_scan(struct merge *merge, struct row *row)
{
	if (merge->is_stale) {
		struct merge stale = *merge;

		*merge = merge_start(stale.trace, stale.selection, stale.from, stale.direction, stale.deadline);
		merge->until = stale.until;
		merge_free(&stale);
		return merge_next(merge, row);
	}
	bool is_forward = merge->direction == FORWARD;
	enum merge_status status =
		is_forward || merge->from.time <= merge->scanned_until ? next_row(merge, row) : MERGE_NEEDS_INDEX;

	if (is_forward && (status == MERGE_END || (status == MERGE_ROW && row->position.time > merge->scanned_until)))
		status = MERGE_NEEDS_INDEX;
	if (status == MERGE_ROW)
		merge->from = is_forward ? position_after(row->position) : row->position;
	merge->is_stale = status == MERGE_NEEDS_INDEX;
	return status;
}

enum merge_status merge_next(struct merge *merge, struct row *row)
{
	return LIKELY(merge->scanned_until == INT64_MAX) ? next_row(merge, row) : next_row_during_scan(merge, row);
}

enum merge_status merge_first(struct trace *trace, struct selection *selection, struct position from, int direction,
			      int64_t deadline, struct position *found)
{
	SCOPED(merge) merge = merge_start(trace, selection, from, direction, deadline);
	struct row row;
	enum merge_status status = merge_next(&merge, &row);

	if (status == MERGE_ROW)
		*found = row.position;
	return status;
}
