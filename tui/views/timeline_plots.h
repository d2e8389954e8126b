/*
 * The timeline's plots, and the work in the background that keeps them up to date. Each is gathered once over the whole
 * recording, in bins that serve any distant view, and again as a close-up for a view that needs finer ones.
 */
#pragma once

#include "model/plot/columns.h"
#include "model/plot/levels.h"
#include "tui/document.h"

/* One gathering of a plot. Its task reads the members down to @history. */
struct plot_work {
	struct plot *plot; /* NULL while none is under way */
	const struct state_history *history;
	struct error fault;
};

struct shown_plot {
	struct plot_spec spec;
	unsigned serial;
	enum level level;
	bool is_unasked; /* it has lanes only where there is room, and only if it has values */
	bool shows_heat;

	struct series_list series; /* those that have lanes */
	struct error fault;

	/* Only timeline_plots.c changes these. */
	struct plot *whole, *close_up; /* either may be NULL */
	size_t bin_count;
	struct renewal gathering;
	struct background_task closing_in;
	struct plot_work next_whole, next_close_up;
};

/* Set the first member; the rest starts as zeros. */
struct plots {
	struct document *document;
	VEC(struct shown_plot *) all;
	unsigned serials;
	bool was_offered[LEVEL_NONE];
	uint64_t offered_version;
};

/* It takes over @spec. If the same is plotted already, it returns that one. */
struct shown_plot *plots_add(struct plots *plots, struct plot_spec *spec, enum level level);
void plots_remove(struct plots *plots, struct shown_plot *shown);
void shown_plot_toggle_heat(struct shown_plot *shown);

/* Adds the levels that are shown unasked, once it is known that the recording may have them. */
void plots_offer_levels(struct plots *plots);

/* Does the recording have the level, with some of it not yet shown? */
bool plots_may_offer(const struct plots *plots, enum level level);

/* Gives the work a turn. @scale is NULL while there is none. It sets @has_changed if the plots need other lanes. */
enum pace plots_work(struct plots *plots, const struct scale *scale, bool *has_changed);

/* The first stops all work, which then begins again. The second also drops all that was gathered. */
void plots_stop(struct plots *plots);
void plots_forget(struct plots *plots);
void plots_free(struct plots *plots);

/* Returns the plot that has the series: the finished one, or else one that is filling in, or else NULL. */
static inline struct plot *shown_plot_so_far(const struct shown_plot *shown)
{
	return shown->whole ?: shown->next_whole.plot;
}

/* Returns the best columns that there are so far for one of its @series. There are none if it has no such series. */
struct plot_columns shown_plot_columns(const struct shown_plot *shown, size_t rank, const struct scale *scale);
