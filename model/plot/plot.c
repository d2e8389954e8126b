#include "model/plot/plot.h"

static struct plot *allocate(const struct plot_spec *spec, struct trace *trace, struct scale scale)
{
	struct plot *plot = NEW(struct plot);

	plot->spec = spec;
	plot->trace = trace;
	plot->scale = scale;
	plot->reach = scale.start;
	plot->is_in_ticks = trace_is_in_ticks(trace);
	pthread_mutex_init(&plot->lock, NULL);
	return plot;
}

struct plot *plot_new(const struct plot_spec *spec, struct trace *trace, int64_t first, int64_t last, size_t count,
		      size_t most_bytes)
{
	struct plot *plot = allocate(spec, trace, scale_over(first, last, count));
	size_t bin_size = sizeof(struct plot_bin) + (spec->has_heat ? LOG2_BUCKET_COUNT * sizeof(uint64_t) : 0);

	plot->first = first;
	plot->last = last;
	plot->most_series = MAX(most_bytes / (count * bin_size), 1);
	return plot;
}

struct plot *plot_new_close_up(const struct plot *whole, const struct scale *scale)
{
	struct plot *plot = allocate(whole->spec, whole->trace, *scale);
	size_t earlier_bins = scale_index(&whole->scale, scale->start);

	plot->whole = whole;
	plot->first = whole->first;
	plot->last = whole->last;
	plot->is_thinned = whole->is_thinned;
	/* Only a level needs what came before, and the whole plot has that up to the edge of one of its own bins. */
	if (whole->spec->is_level)
		plot->reach = MIN(scale_time(&whole->scale, earlier_bins), scale->start);
	plot->most_series = SIZE_MAX;
	vec_copy(plot->key_names, whole->key_names);
	for (uint32_t number = 0; number < whole->series.count; number++) {
		uint32_t labels[MOST_GROUP_KEYS] = { 0 };

		for (size_t key = 0; key < whole->key_names.count; key++)
			labels[key] = combinations_add_label(&plot->combinations, plot_label(whole, number, key));
		plot_find_series(plot, labels);
		plot->series.at[number].cpu = whole->series.at[number].cpu;
		plot->series.at[number].is_real = whole->series.at[number].is_real;
		for (size_t i = 0; whole->spec->is_level && i < earlier_bins; i++)
			plot_bin_merge(&plot->series.at[number].before, &whole->series.at[number].bins[i]);
	}
	return plot;
}

void plot_free(struct plot *plot)
{
	if (!plot)
		return;
	vec_each(series, plot->series) {
		free(series->bins);
		free(series->heat);
	}
	vec_free(plot->series);
	vec_free(plot->key_names);
	combinations_free(&plot->combinations);
	coverage_free(&plot->coverage);
	text_free(&plot->missing_events);
	arena_free(&plot->arena);
	free(plot);
}

/* Pages that are never written take no memory, so a sparse series is cheap. */
static void renew_bins(const struct plot *plot, struct plot_series *series)
{
	free(series->bins);
	free(series->heat);
	series->bins = NEW_ARRAY(struct plot_bin, plot->scale.count);
	series->heat = plot->spec->has_heat ? NEW_ARRAY(uint64_t, plot->scale.count * LOG2_BUCKET_COUNT) : NULL;
	series->count = 0;
}

void plot_clear(struct plot *plot)
{
	vec_each(series, plot->series)
		renew_bins(plot, series);
}

void plot_add_key(struct plot *plot, const char *name)
{
	if (!plot->whole)
		vec_push(plot->key_names, arena_string(&plot->arena, slice_of(name)));
}

void plot_name_keys(struct plot *plot, const struct stats_query *query)
{
	pthread_mutex_lock(&plot->lock);
	vec_each(key, query->keys)
		plot_add_key(plot, key->name);
	pthread_mutex_unlock(&plot->lock);
}

uint32_t plot_find_series(struct plot *plot, const uint32_t *labels)
{
	if (plot->has_too_many_series)
		return NO_SERIES;
	size_t number = combinations_find(&plot->combinations, labels, plot->key_names.count);

	if (number == plot->most_series) {
		plot->has_too_many_series = true;
		return NO_SERIES;
	}
	if (number == plot->series.count) {
		vec_push(plot->series, (struct plot_series){ .cpu = CPU_UNKNOWN });
		renew_bins(plot, vec_last(plot->series));
	}
	return (uint32_t)number;
}

static inline void note_last(struct plot_bin *bin, unsigned kind, int64_t value, const struct position *position)
{
	if (bin->last_kind != LAST_NONE && position_before(position, &bin->last_at))
		return;
	bin->last_kind = kind;
	bin->last = value;
	bin->last_at = *position;
}

void plot_bin_merge(struct plot_bin *into, const struct plot_bin *from)
{
	if (from->last_kind != LAST_NONE)
		note_last(into, from->last_kind, from->last, &from->last_at);
	if (!from->values.count)
		return;
	extremes_merge(&into->extremes, &into->values, from->values.min, from->values.max, &from->extremes);
	distribution_merge_totals(&into->values, &from->values);
}

/* Returns NULL for a time after the last bin. */
static inline struct plot_bin *bin_at(const struct plot *plot, struct plot_series *series, int64_t time)
{
	size_t index = scale_index(&plot->scale, time);

	if (time < plot->scale.start)
		return &series->before;
	return index < plot->scale.count && time <= plot->last ? &series->bins[index] : NULL;
}

void plot_add(struct plot *plot, uint32_t number, int64_t value, const struct position *position)
{
	struct plot_series *series = &plot->series.at[number];
	struct plot_bin *bin = bin_at(plot, series, position->time);

	if (!bin)
		return;
	if (plot->spec->is_level)
		note_last(bin, LAST_KNOWN, value, position);
	if (bin == &series->before)
		return;
	extremes_add(&bin->extremes, &bin->values, value, position);
	distribution_add_to_totals(&bin->values, value);
	series->count++;
	if (series->heat)
		series->heat[(size_t)(bin - series->bins) * LOG2_BUCKET_COUNT + log2_bucket_of(value)]++;
}

void plot_interrupt(struct plot *plot, uint32_t series, const struct position *position)
{
	struct plot_bin *bin = bin_at(plot, &plot->series.at[series], position->time);

	if (bin)
		note_last(bin, LAST_UNKNOWN, 0, position);
}

void plot_add_gap(struct plot *plot, uint16_t cpu, struct gap gap)
{
	pthread_mutex_lock(&plot->lock);
	/* A CPU that the coverage does not list would get the gaps of all. */
	if (plot->trace->recording->cpu_count)
		coverage_cpu(&plot->coverage, plot->trace->recording->cpu_count - 1);
	coverage_add_gap(&plot->coverage, LOST_ANY, cpu, gap);
	pthread_mutex_unlock(&plot->lock);
}

static int by_labels(const void *left, const void *right, void *context)
{
	const struct plot *plot = context;
	int order = 0;

	for (size_t key = 0; key < plot->key_names.count && !order; key++)
		order = label_order(plot_label(plot, *(const uint32_t *)left, key),
				    plot_label(plot, *(const uint32_t *)right, key));
	return order;
}

static int by_count(const void *left, const void *right, void *context)
{
	const struct plot *plot = context;
	uint64_t a = plot->series.at[*(const uint32_t *)left].count,
		 b = plot->series.at[*(const uint32_t *)right].count;

	return COMPARE(b, a) ?: by_labels(left, right, context);
}

struct series_list plot_list_series(const struct plot *plot, size_t most)
{
	struct series_list list = { 0 };

	for (uint32_t number = 0; number < plot->series.count; number++) {
		const struct plot_series *series = &plot->series.at[number];

		if (series->count || series->before.last_kind == LAST_KNOWN)
			vec_push(list.numbers, number);
	}
	if (!list.numbers.count)
		return list;
	qsort_r(list.numbers.at, list.numbers.count, sizeof(uint32_t), by_count, (void *)plot);
	list.left_out = list.numbers.count - MIN(most, list.numbers.count);
	list.numbers.count -= list.left_out;
	qsort_r(list.numbers.at, list.numbers.count, sizeof(uint32_t), by_labels, (void *)plot);
	return list;
}

void series_list_free(struct series_list *list)
{
	vec_free(list->numbers);
}
