#include "model/plot/columns.h"

enum { LEAST_BINS_PER_COLUMN = 4 };

bool plot_serves(const struct plot *plot, const struct scale *scale)
{
	const struct scale *bins = &plot->scale;
	bool is_aligned =
		scale->step % bins->step == 0 && time_difference(scale->start, bins->start) % (int64_t)bins->step == 0;

	if (plot->whole &&
	    (scale->start < bins->start || scale_time(scale, scale->count) > scale_time(bins, bins->count)))
		return false;
	return is_aligned || bins->step <= scale->step / LEAST_BINS_PER_COLUMN;
}

/* Returns the first bin that begins at @time or later. */
static size_t bin_from(const struct scale *bins, int64_t time)
{
	size_t index = scale_index(bins, time);

	return index + (index < bins->count && scale_time(bins, index) < time);
}

static uint64_t time_in_gaps(const struct gap_set *set, int64_t begin, int64_t end)
{
	struct position from = position_at_time(begin), to = position_at_time(end);
	uint64_t sum = 0;

	for (const struct gap *gap = set->gaps.count ? gap_set_find(set, &from) : NULL;
	     gap && gap <= vec_last(set->gaps) && gap_overlaps(gap, &from, &to); gap++)
		sum += MAX((uint64_t)MIN(gap->to.time, end) - (uint64_t)MAX(gap->from.time, begin), 1);
	return MIN(sum, (uint64_t)end - (uint64_t)begin);
}

/*
 * A level is not known after the end of the file that set it, though another file may go on. For queues, of_queues.c
 * has already marked that end.
 */
static bool outlasts_its_file(const struct plot *plot, const struct position *set_at, int64_t time)
{
	struct recording *recording = plot->trace->recording;

	if (!recording_has_several(recording) || plot->spec->subject != PLOT_VALUE)
		return false;
	return time - 1 >
	       trace_source_totals(plot->trace, recording_stream(recording, set_at->stream)->source).last_time;
}

/* Is the last value in @past known to hold until @time? */
static bool level_holds(const struct plot *plot, const struct gap_set *gaps, const struct plot_bin *past, int64_t time)
{
	struct position from = position_after(past->last_at), to = position_at_time(time);

	return past->last_kind == LAST_KNOWN && !plot->is_thinned && !gap_set_overlaps(gaps, &from, &to) &&
	       !outlasts_its_file(plot, &past->last_at, time);
}

static void sum_bins(const struct plot_series *series, size_t from, size_t to, struct plot_column *column)
{
	for (size_t i = from; i < to; i++) {
		plot_bin_merge(&column->bin, &series->bins[i]);
		for (size_t bucket = 0; series->heat && series->bins[i].values.count && bucket < LOG2_BUCKET_COUNT;
		     bucket++)
			column->heat[bucket] += series->heat[i * LOG2_BUCKET_COUNT + bucket];
	}
}

struct plot_columns plot_columns_of(const struct plot *plot, uint32_t number, const struct scale *scale)
{
	const struct plot_series *series = &plot->series.at[number];
	const struct scale *bins = &plot->scale;
	const struct gap_set *gaps =
		gaps_of_kind(coverage_gaps(&(plot->whole ?: plot)->coverage, series->cpu), LOST_ANY);
	struct plot_columns columns = { .spec = plot->spec,
					.is_in_ticks = plot->is_in_ticks,
					.is_real = series->is_real,
					.is_rough = !plot_serves(plot, scale) };
	struct plot_bin past = series->before;
	size_t passed = 0;

	for (size_t i = 0; i < scale->count; i++) {
		int64_t begin = scale_time(scale, i);
		size_t from = i && !columns.is_rough ? bin_from(bins, begin) : scale_index(bins, begin);
		size_t to = bin_from(bins, scale_time(scale, i + 1));

		vec_push(columns.all, (struct plot_column){ .begin = scale_time(bins, from),
							    .end = MIN(scale_time(bins, to) - 1, plot->last) + 1 });
		struct plot_column *column = vec_last(columns.all);

		column->is_ready = from < to && to <= plot->ready_bins && MAX(begin, column->begin) <= plot->last;
		if (!column->is_ready)
			continue;
		sum_bins(series, from, to, column);
		plot_bin_merge(&columns.total, &column->bin);
		column->gap = time_in_gaps(gaps, column->begin, column->end);
		if (!plot->spec->is_level)
			continue;
		for (; passed < from; passed++)
			plot_bin_merge(&past, &series->bins[passed]);
		const struct plot_bin *latest = column->bin.last_kind == LAST_NONE ? &past : &column->bin;

		column->knows_entering = level_holds(plot, gaps, &past, column->begin);
		column->entering = past.last;
		column->entering_at = past.last_at;
		column->knows_leaving = level_holds(plot, gaps, latest, column->end);
		column->leaving = latest->last;
	}
	return columns;
}

void plot_columns_free(struct plot_columns *columns)
{
	vec_free(columns->all);
}

size_t plot_columns_find(const struct plot_columns *columns, int64_t time)
{
	size_t index = vec_count_leading(column, columns->all, column->end <= time);

	return index < columns->all.count && columns->all.at[index].begin <= time ? index : columns->all.count;
}

double plot_column_rate(const struct plot_columns *columns, const struct plot_column *column)
{
	double length = (double)time_difference(column->end, column->begin);

	/* The recording ends with an event, so a sliver of a last column would seem to have a huge rate. */
	if (column > columns->all.at)
		length = MAX(length, (double)time_difference(column[-1].end, column[-1].begin) / 2);
	return (double)column->bin.values.count * (columns->is_in_ticks ? 1.0 : (double)SECOND) / length;
}

bool plot_column_extent(const struct plot_column *column, int64_t *low, int64_t *high)
{
	const struct distribution *values = &column->bin.values;

	*low = values->count ? values->min : column->entering;
	*high = values->count ? values->max : column->entering;
	if (column->knows_entering) {
		*low = MIN(*low, column->entering);
		*high = MAX(*high, column->entering);
	}
	return values->count || column->knows_entering;
}

bool plot_column_dips(const struct plot_columns *columns, const struct plot_column *column)
{
	const struct distribution *all = &columns->total.values, *own = &column->bin.values;
	double mean = distribution_mean(all);

	/* Nobody looks for the shortest span. */
	if (columns->spec->subject == PLOT_SPANS)
		return false;
	vec_each(other, columns->all)
		if (other != column && other->bin.values.count && other->bin.values.min <= own->min)
			return false;
	return mean - (double)own->min > (double)own->max - mean;
}
