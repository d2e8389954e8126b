#include "model/stats/density.h"

#include "model/pass/block_pass.h"

/* Where an interval has this many events for each stream, one sample's rows in the wrong interval do not show. */
enum { DENSE_INTERVAL = 16 * ROWS_PER_TIME_ENTRY };

struct gathering {
	struct trace *trace;
	struct density *density;
	bool may_be_early; /* a sample's rows may all be counted where it begins */
};

static uint64_t interval_length(const struct density *density)
{
	return MIN(((uint64_t)density->last_time - (uint64_t)density->first_time) / density->interval_count,
		   UINT64_MAX - 1) +
	       1;
}

size_t density_interval(const struct density *density, int64_t time)
{
	uint64_t passed =
		(uint64_t)CLAMP(time, density->first_time, density->last_time) - (uint64_t)density->first_time;

	return (size_t)MIN(passed / interval_length(density), density->interval_count - 1);
}

int64_t density_interval_start(const struct density *density, size_t interval)
{
	return (int64_t)((uint64_t)density->first_time + interval * interval_length(density));
}

static void count_each_row(const struct gathering *gathering, struct block *block, const struct row_bitmap *selected,
			   uint32_t from, uint32_t to)
{
	struct density *density = gathering->density;
	struct cache *cache = &gathering->trace->cache;
	struct cached_block *cached = cache_get(cache, block);

	for (uint32_t index = from; index < to; index++) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, index);

		if (row_bitmap_has(selected, index) && !row.gap_row)
			density->counts[density_interval(density, row.position.time)]++;
	}
	cache_put(cache, cached);
}

/* The summary has the time of every 64th row, so only a run of rows that crosses into another interval is decoded. */
static bool count_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
			const struct row_bitmap *selected)
{
	const struct gathering *gathering = context;
	struct density *density = gathering->density;
	const struct summary *summary = block_summary(block);
	int64_t floor = block_floor(block);
	size_t interval = density_interval(density, block_first_order(block));
	size_t last_interval = density_interval(density, block_last_order(block));

	(void)worker, (void)formatter;
	for (uint32_t from = 0, to = 0; from < summary->row_count; from = to) {
		to = interval == last_interval ? summary->row_count
					       : MIN(from + ROWS_PER_TIME_ENTRY, summary->row_count);
		size_t next_interval =
			to == summary->row_count
				? last_interval
				: density_interval(density, MAX(floor, summary->time_index[to / ROWS_PER_TIME_ENTRY]));
		uint32_t events = row_bitmap_count_events(selected, summary, from, to);

		if (events && next_interval > interval + gathering->may_be_early)
			count_each_row(gathering, block, selected, from, to);
		else
			density->counts[interval] += events;
		interval = next_interval;
	}
	return true;
}

struct density *density_gather(struct trace *trace, struct selection *selection, size_t interval_count,
			       const struct progress *progress)
{
	struct density *density = memory_zeroed(1, sizeof(*density) + interval_count * sizeof(density->counts[0]));
	struct stream_totals totals = trace_totals(trace);
	struct event_range range = event_range_whole(trace, selection);
	uint64_t events_per_interval = selection_count(trace, selection).events / interval_count;
	struct gathering gathering = { .trace = trace,
				       .density = density,
				       .may_be_early = events_per_interval >
						       (uint64_t)DENSE_INTERVAL * trace->recording->stream_count };

	density->first_time = totals.first_time;
	density->last_time = totals.last_time;
	density->interval_count = interval_count;
	if (block_pass_run(&range, count_block, &gathering, progress))
		return density;
	free(density);
	return NULL;
}
