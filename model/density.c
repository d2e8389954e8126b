#include "model/density.h"

/* With this many events a slice in each stream, a sample's worth in the wrong slice does not show. */
enum { DENSE_SLICE = 16 * ROWS_PER_SAMPLE };

static uint64_t slice_length(const struct density *density)
{
	return MIN(((uint64_t)density->last_time - (uint64_t)density->first_time) / density->slice_count,
		   UINT64_MAX - 1) +
	       1;
}

size_t density_slice(const struct density *density, int64_t time)
{
	uint64_t passed =
		(uint64_t)CLAMP(time, density->first_time, density->last_time) - (uint64_t)density->first_time;

	return (size_t)MIN(passed / slice_length(density), density->slice_count - 1);
}

int64_t density_slice_start(const struct density *density, size_t slice)
{
	return (int64_t)((uint64_t)density->first_time + slice * slice_length(density));
}

static void count_each_row(struct density *density, struct block *block, const struct picks *picks, uint32_t from,
			   uint32_t to)
{
	struct cache *cache = &density->survey.trace->cache;
	struct cached_block *cached = cache_get(cache, block);

	for (uint32_t index = from; index < to; index++) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, index);

		if (picks_has(picks, index) && !row.mark)
			density->counts[density_slice(density, row.position.time)]++;
	}
	cache_put(cache, cached);
}

static void count_block(void *context, struct block *block, const struct picks *picks)
{
	struct density *density = context;
	const struct summary *summary = block_summary(block);
	int64_t floor = block_floor(block);
	size_t slice = density_slice(density, block_first_order(block));
	bool may_be_early =
		selection_count(density->survey.trace, density->survey.selection).events / density->slice_count >
		(uint64_t)DENSE_SLICE * density->survey.trace->recording->stream_count;
	size_t last_slice = density_slice(density, block_last_order(block));

	for (uint32_t from = 0, to = 0; from < summary->row_count; from = to) {
		to = slice == last_slice ? summary->row_count : MIN(from + ROWS_PER_SAMPLE, summary->row_count);
		size_t next_slice =
			to == summary->row_count
				? last_slice
				: density_slice(density, MAX(floor, summary->samples[to / ROWS_PER_SAMPLE]));
		uint32_t events = picks_count_events(picks, summary, from, to);

		if (events && next_slice > slice + may_be_early)
			count_each_row(density, block, picks, from, to);
		else
			density->counts[slice] += events;
		slice = next_slice;
	}
}

struct density *density_new(struct trace *trace, struct selection *selection, size_t slice_count)
{
	struct density *density = memory_zeroed(1, sizeof(*density) + slice_count * sizeof(density->counts[0]));
	struct stream_totals totals = trace_totals(trace);

	density->survey = (struct survey){ trace, selection, count_block, .context = density };
	density->first_time = totals.first_time;
	density->last_time = totals.last_time;
	density->slice_count = slice_count;
	return density;
}

void density_free(struct density *density)
{
	if (density)
		survey_stop(&density->survey);
	free(density);
}
