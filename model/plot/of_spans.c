/* A plot of durations. Each span counts at its end, as only then is its length known. */
#include "model/plot/gather.h"

struct span_pass {
	struct plot *plot;
	struct latencies *latencies;
	struct formatter *formatter;
	VEC(uint32_t) series; /* by combination of the keys' values */
};

static uint32_t series_of_span(struct span_pass *pass, const struct span *span)
{
	struct span_keys *keys = pass->latencies->keys;
	uint32_t combination = keys ? span_keys_classify(keys, pass->formatter, pass->latencies->labels, span) : 0;

	while (pass->series.count <= combination)
		vec_push(pass->series, NO_SERIES);
	if (pass->series.at[combination] != NO_SERIES)
		return pass->series.at[combination];
	uint32_t labels[MOST_GROUP_KEYS] = { 0 };

	for (size_t key = 0; key < pass->plot->key_names.count; key++)
		labels[key] =
			combinations_add_label(&pass->plot->combinations, span_keys_label(keys, combination, key));
	return pass->series.at[combination] = plot_find_series(pass->plot, labels);
}

static bool take_span(void *context, const struct span *span)
{
	struct span_pass *pass = context;

	pthread_mutex_lock(&pass->plot->lock);
	uint32_t series = series_of_span(pass, span);

	if (series != NO_SERIES)
		plot_add(pass->plot, series, span_duration(span), &span->end);
	pthread_mutex_unlock(&pass->plot->lock);
	return series != NO_SERIES;
}

static void forget_spans(void *context)
{
	struct span_pass *pass = context;

	pthread_mutex_lock(&pass->plot->lock);
	plot_clear(pass->plot);
	pthread_mutex_unlock(&pass->plot->lock);
}

static void add_doubts(struct plot *plot, const struct latencies *latencies)
{
	for (size_t i = 0; i < plot->trace->recording->sources.count; i++)
		plot_copy_gaps(plot, &latencies->event_map->sources[i],
			       latencies->reader ? LOST_ANY : LOST_ANY | CONTRADICTED);
	plot_add_time_between_sources(plot, NULL);
	pthread_mutex_lock(&plot->lock);
	memcpy(plot->spans_apart, latencies->apart, sizeof(plot->spans_apart));
	text_add(&plot->missing_events, text_slice(&latencies->missing_events));
	pthread_mutex_unlock(&plot->lock);
}

bool plot_gather_spans(struct plot *plot, const struct plot_input *input, struct error *err)
{
	const char *faulty;
	struct span_pass pass = { .plot = plot,
				  .latencies = plot_spec_make_latencies(plot->spec, plot->trace, &faulty, err) };
	struct latency_query query = plot->spec->spans;

	if (!pass.latencies)
		return false;
	if (pass.latencies->keys)
		plot_name_keys(plot, &pass.latencies->keys->query);
	query.event_range = event_range_whole(plot->trace, input->selection);
	query.history = input->history;
	query.visit = take_span;
	query.forget = forget_spans;
	query.context = &pass;
	pass.formatter = formatter_borrow(plot->trace, PRINT_ONE_LINE);
	bool is_done = latencies_gather(pass.latencies, &query, input->progress);

	formatter_return(pass.formatter);
	if (is_done && latencies_gave_up(pass.latencies))
		is_done = error_set(err, NO_OFFSET, "a pattern took too many steps on some events; simplify it");
	if (is_done)
		add_doubts(plot, pass.latencies);
	latencies_free(pass.latencies);
	vec_free(pass.series);
	return is_done;
}
