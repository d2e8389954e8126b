#include "model/order/seek.h"

#include "base/clock.h"

static bool ends_before(struct block *block, const struct position *position)
{
	/* The next block's floor is this one's last time, and lies closer in memory than the summary does. */
	if (block->number + 1 < block->stream->stitched) {
		int64_t time = stream_block(block->stream, block->number + 1)->carry_in.latest_time;

		if (time != position->time)
			return time < position->time;
	}
	struct position last = { .time = block_last_order(block),
				 .stream = block->stream->number,
				 .block = block->number,
				 .row = MAX(block_summary(block)->row_count, 1) - 1 };

	return position_before(&last, position);
}

/* Narrows the range by looking at one block. The deadline counts only after real work, so each call makes progress. */
static bool probe(struct stream *stream, uint32_t number, const struct position *position, int64_t deadline,
		  uint32_t *low, uint32_t *high)
{
	struct block *block = stream_block(stream, number);
	bool was_known = block_known_summary(block);

	if (ends_before(block, position))
		*low = number + 1;
	else
		*high = number;
	return was_known || clock_now() < deadline;
}

bool seek_block(struct stream *stream, const struct position *position, int64_t deadline, uint32_t *number)
{
	uint32_t low = 0, high = UINT32_MAX;
	uint32_t stitched = stream->stitched;

	/* Probe the end of what is indexed, which costs nothing; then the end of the stream; and then bisect. */
	if (position->time != INT64_MAX && stream_find_block(stream, 0) &&
	    !probe(stream, MAX(stitched, 1) - 1, position, deadline, &low, &high))
		return false;
	while (high == UINT32_MAX) {
		bool is_complete = stream_is_listed(stream);
		uint32_t count = stream->block_count;

		if (low < count && (is_complete || position->time != INT64_MAX) &&
		    !probe(stream, count - 1, position, deadline, &low, &high))
			return false;
		if (high == UINT32_MAX && is_complete) {
			high = count;
		} else if (high == UINT32_MAX) {
			stream_extend(stream);
			if (clock_now() >= deadline)
				return false;
		}
	}
	while (low < high)
		if (!probe(stream, low + (high - low) / 2, position, deadline, &low, &high))
			return false;
	*number = low;
	return true;
}

uint32_t seek_row(struct trace *trace, struct block *block, const struct position *position)
{
	struct position at = {
		.time = block_first_order(block), .stream = block->stream->number, .block = block->number, .row = 0
	};
	uint32_t low = 0, high = block_summary(block)->row_count;

	if (!high || !position_before(&at, position))
		return 0;
	if (ends_before(block, position))
		return high;
	struct cached_block *cached = cache_get(&trace->cache, block);
	int64_t floor = block_floor(block);

	while (low < high) {
		at.row = low + (high - low) / 2;
		at.time = MAX(floor, events_order(&cached->events, at.row));
		if (position_before(&at, position))
			low = at.row + 1;
		else
			high = at.row;
	}
	cache_put(&trace->cache, cached);
	return low;
}
