#include "model/order/rank.h"

#include "model/order/seek.h"

/* Counts the stream's selected events before row @row of the block. */
static uint64_t events_before(struct selection *selection, struct block *block, uint32_t row)
{
	return selection_events_before(selection, block) +
	       row_bitmap_count_events(selection_bitmap(selection, block), block_summary(block), 0, row);
}

/* Returns the block that @position falls in, or else the last; or NULL if the stream has none. */
static struct block *block_at(struct stream *stream, const struct position *position)
{
	uint32_t number = 0;

	seek_block(stream, position, NO_DEADLINE, &number);
	return stream->block_count ? stream_block(stream, MIN(number, stream->block_count - 1)) : NULL;
}

bool rank_of(struct trace *trace, struct selection *selection, const struct position *position, int64_t deadline,
	     uint64_t *rank)
{
	*rank = 0;
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct block *block = block_at(recording_stream(trace->recording, i), position);

		if (!block)
			continue;
		bool was_cached = cache_has(&trace->cache, block);

		*rank += events_before(
			selection, block,
			selection_bitmap(selection, block) == &row_bitmap_none ? 0 : seek_row(trace, block, position));
		if (!was_cached && cache_has(&trace->cache, block) && clock_now() >= deadline)
			return false;
	}
	return true;
}

/*
 * Returns an upper bound on the selected events before @time, with no decoding. It is at most ROWS_PER_TIME_ENTRY too
 * high for each stream.
 */
static uint64_t rank_bound(struct trace *trace, struct selection *selection, int64_t time)
{
	struct position position = position_at_time(time);
	uint64_t bound = 0;

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct block *block = block_at(recording_stream(trace->recording, i), &position);

		if (!block)
			continue;
		const struct summary *summary = block_summary(block);
		uint32_t row = 0;

		while (block->carry_in.latest_time < time && row < summary->row_count &&
		       summary->time_index[row / ROWS_PER_TIME_ENTRY] < time)
			row += ROWS_PER_TIME_ENTRY;
		bound += events_before(selection, block, MIN(row, summary->row_count));
	}
	return bound;
}

enum merge_status rank_find(struct trace *trace, struct selection *selection, uint64_t rank, int64_t deadline,
			    struct position *found)
{
	struct stream_totals totals = trace_totals(trace);
	int64_t low = totals.first_time, high = totals.last_time;
	uint64_t passed;

	if (rank >= selection_count(trace, selection).events)
		return MERGE_END;
	/* The side band reaches beyond the events. */
	if (trace->recording->catalog.shows_side_band) {
		low = INT64_MIN;
		high = INT64_MAX;
	}
	/* Bisect for the latest time that is certainly not past the event, and then walk from there. */
	while (low < high) {
		int64_t middle = high - (int64_t)(((uint64_t)high - (uint64_t)low) / 2);

		if (rank_bound(trace, selection, middle) <= rank)
			low = middle;
		else
			high = middle - 1;
	}
	struct position from = position_at_time(low);

	if (!rank_of(trace, selection, &from, deadline, &passed))
		return MERGE_OUT_OF_TIME;
	SCOPED(merge) merge = merge_start(trace, selection, from, FORWARD, NO_DEADLINE);
	struct row row;

	while (merge_next(&merge, &row) == MERGE_ROW) {
		if (!row.gap_row && passed++ == rank) {
			*found = row.position;
			return MERGE_ROW;
		}
	}
	return MERGE_END;
}
