/* Fills a plot with its values and its gaps. Each subject has a file of its own. */
#pragma once

#include "model/plot/plot.h"

/* What a plot is gathered from. */
struct plot_input {
	struct selection *selection;	     /* it has the spec's filters already; queues ignore it */
	const struct state_history *history; /* if it is NULL, what needs one makes one */
	const struct progress *progress;
};

/* Returns false if it was stopped, or has failed with @err. The trace must be indexed. */
bool plot_gather(struct plot *plot, const struct plot_input *input, struct error *err);

/*
 * A plot of events is quicker if it is made along with the index, as no block is then decoded twice. Its bins then need
 * a guess of the recording's last time. This returns false if there can be no such guess.
 */
bool plot_guess_times(const struct plot_spec *spec, struct trace *trace, int64_t *first, int64_t *last);

/* Returns false if anything was wrong, even the spec. The plot is then of no use, and plot_gather() is the way. */
bool plot_gather_with_index(struct plot *plot, const struct plot_input *input);

/* Only the files of this folder call the rest. */
bool plot_gather_events(struct plot *plot, const struct plot_input *input, struct error *err);
bool plot_gather_spans(struct plot *plot, const struct plot_input *input, struct error *err);
bool plot_gather_queues(struct plot *plot, const struct plot_input *input);

/* Adds the gaps of these @kinds in a source's coverage. */
void plot_copy_gaps(struct plot *plot, const struct coverage *coverage, unsigned kinds);

/* Adds the losses that the selection has not ruled out. */
void plot_add_losses(struct plot *plot, struct selection *selection);

/* Adds a gap wherever none of the chosen sources was being recorded. @is_chosen is by source, or NULL for all. */
void plot_add_time_between_sources(struct plot *plot, const bool *is_chosen);
