#include "model/stats/density.h"

/* With this many events an interval in each stream, a sample's worth in the wrong interval does not show. */
enum { DENSE_INTERVAL = 16 * ROWS_PER_SAMPLE };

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

static void count_each_row(struct density *density, struct block *block, const struct row_bitmap *selected,
			   uint32_t from, uint32_t to)
{
	struct cache *cache = &density->survey.trace->cache;
	struct cached_block *cached = cache_get(cache, block);

	for (uint32_t index = from; index < to; index++) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, index);

		if (row_bitmap_has(selected, index) && !row.gap_row)
			density->counts[density_interval(density, row.position.time)]++;
	}
	cache_put(cache, cached);
}

static void count_block(void *context, struct block *block, const struct row_bitmap *selected)
{
	struct density *density = context;
	const struct summary *summary = block_summary(block);
	int64_t floor = block_floor(block);
	size_t interval = density_interval(density, block_first_order(block));
	bool may_be_early =
		selection_count(density->survey.trace, density->survey.selection).events / density->interval_count >
		(uint64_t)DENSE_INTERVAL * density->survey.trace->recording->stream_count;
	size_t last_interval = density_interval(density, block_last_order(block));

	for (uint32_t from = 0, to = 0; from < summary->row_count; from = to) {
		to = interval == last_interval ? summary->row_count : MIN(from + ROWS_PER_SAMPLE, summary->row_count);
		size_t next_interval =
			to == summary->row_count
				? last_interval
				: density_interval(density, MAX(floor, summary->samples[to / ROWS_PER_SAMPLE]));
		uint32_t events = row_bitmap_count_events(selected, summary, from, to);

		if (events && next_interval > interval + may_be_early)
			count_each_row(density, block, selected, from, to);
		else
			density->counts[interval] += events;
		interval = next_interval;
	}
}

struct density *density_new(struct trace *trace, struct selection *selection, size_t interval_count)
{
	struct density *density = memory_zeroed(1, sizeof(*density) + interval_count * sizeof(density->counts[0]));
	struct stream_totals totals = trace_totals(trace);

	density->survey =
		(struct survey){ .trace = trace, .selection = selection, .visit = count_block, .context = density };
	density->first_time = totals.first_time;
	density->last_time = totals.last_time;
	density->interval_count = interval_count;
	return density;
}

void density_free(struct density *density)
{
	if (density)
		survey_stop(&density->survey);
	free(density);
}
