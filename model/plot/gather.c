#include "model/plot/gather.h"

#include "model/coverage/losses.h"

void plot_copy_gaps(struct plot *plot, const struct coverage *coverage, unsigned kinds)
{
	for (; kinds && !plot->whole; kinds &= kinds - 1)
		vec_each(gap, gaps_of_kind(&coverage->any_cpu, kinds)->gaps)
			plot_add_gap(plot, CPU_UNKNOWN, *gap);
}

void plot_add_losses(struct plot *plot, struct selection *selection)
{
	if (plot->whole)
		return;
	SCOPED(loss_list) losses = loss_list_find(plot->trace, INT64_MAX);
	struct event_range range = event_range_whole(plot->trace, selection);

	vec_each(loss, losses.all)
		if (event_range_has(&range, &loss->row))
			plot_add_gap(plot, loss->cpu, loss->stretch);
}

void plot_add_time_between_sources(struct plot *plot, const bool *is_chosen)
{
	struct gap_set recorded = { 0 };
	struct position from = POSITION_START;

	if (plot->whole || !recording_has_several(plot->trace->recording))
		return;
	vec_each(source, plot->trace->recording->sources) {
		struct stream_totals totals = trace_source_totals(plot->trace, *source);

		if (totals.events && (!is_chosen || is_chosen[(*source)->number]))
			gap_set_add(&recorded,
				    (struct gap){ .from = position_of_absent_event(totals.first_time - 1),
						  .to = position_after_time(totals.last_time) },
				    SIZE_MAX);
	}
	vec_each(stretch, recorded.gaps) {
		plot_add_gap(plot, CPU_UNKNOWN, (struct gap){ .from = from, .to = stretch->from });
		from = stretch->to;
	}
	plot_add_gap(plot, CPU_UNKNOWN, (struct gap){ .from = from, .to = POSITION_END });
	gap_set_free(&recorded);
}

bool plot_gather(struct plot *plot, const struct plot_input *input, struct error *err)
{
	bool is_done;

	if (plot->spec->subject == PLOT_SPANS)
		is_done = plot_gather_spans(plot, input, err);
	else if (plot->spec->subject == PLOT_QUEUES)
		is_done = plot_gather_queues(plot, input);
	else
		is_done = plot_gather_events(plot, input, err);
	if (plot->has_too_many_series)
		return error_set(err, NO_OFFSET, "there are over %s series; use a filter, or coarser keys",
				 grouped(plot->most_series).text);
	pthread_mutex_lock(&plot->lock);
	plot->ready_bins = is_done ? plot->scale.count : 0;
	pthread_mutex_unlock(&plot->lock);
	return is_done;
}
