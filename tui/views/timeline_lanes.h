/*
 * Which lanes the timeline has, and in what order: the user's plots, the tasks that are pinned or on a path, the CPUs,
 * and then as many levels, markers and ranked tasks as there is room for.
 */
#pragma once

#include "model/timeline/marker_rows.h"
#include "model/timeline/ranking.h"
#include "tui/renewal.h"
#include "tui/term/line.h"
#include "tui/views/timeline_following.h"
#include "tui/views/timeline_plots.h"

enum lane_kind {
	LANE_PINNED,
	LANE_OF_PATH,
	LANE_OF_CPU,
	LANE_OF_MARKERS, /* a task's markers, without its state */
	LANE_RANKED,
	LANE_OF_PLOT, /* one series of it */
};

struct lane {
	enum lane_kind kind;
	struct lane_spec of;
	struct position naming;		    /* where a task's name is taken from */
	const struct task_markers *markers; /* may be NULL */
	size_t marker_rows;		    /* how many of their rows are shown */
	struct shown_plot *plot;
	size_t rank, plot_rows; /* its place among the plot's series, and its height under its title */
};

/* This is a VEC with a name, so that it can be pointed at. */
struct lane_list {
	struct lane *at;
	size_t count, capacity;
};

enum lane_choice { CHOICE_MOST_DELAYED, CHOICE_BUSIEST, CHOICE_NONE, CHOICE_COUNT };

/* Set the first member, and that of @plots; the rest starts as zeros. */
struct lanes {
	struct trace *trace;
	const struct state_history *history; /* NULL until lanes_offer_history() has taken one */
	enum lane_choice choice;
	struct lane_list all;
	unsigned version; /* it changes whenever @all or their bins do */
	int widest_label;
	struct following following;
	struct marker_rows *markers; /* NULL until they are found */
	struct plots plots;
	bool enlarges_plots; /* only they have lanes, and each has all the room */

	/* Only timeline_lanes.c uses these. */
	struct lane_list pinned, path;
	struct renewal finding_markers;
	struct following next; /* on a longer history, which is shown once its bins are ready */
	int64_t rested;
	size_t room;
	bool is_arranged;
};

/* Returns true if the lanes are ready to change to a longer history. Free all that is built on theirs, and then call
 * the second. */
bool lanes_offer_history(struct lanes *lanes, const struct state_history *history);
void lanes_change_history(struct lanes *lanes);

/* Drops the history and all that was worked out. The lanes that the user has chosen stay. */
void lanes_forget(struct lanes *lanes);
void lanes_free(struct lanes *lanes);

/* Brings @all up to date. It adds lanes of its own choice until they fill @room rows; for 0, it adds none. */
void lanes_arrange(struct lanes *lanes, size_t room);

/* Gives the background work a turn. */
enum pace lanes_work(struct lanes *lanes, uint64_t rows_version);

/* Puts a pinned task or one of a path after the others of its kind, unless it is among them already. */
void lanes_keep(struct lanes *lanes, struct lane lane);

/* Returns false if that lane was not kept. */
bool lanes_drop(struct lanes *lanes, const struct lane_spec *lane);
void lanes_drop_path(struct lanes *lanes);
void lanes_choose(struct lanes *lanes, enum lane_choice choice);

/* Returns the plot's first lane. The rest is as for plots_add(). */
struct lane_spec lanes_add_plot(struct lanes *lanes, struct plot_spec *spec, enum level level);
void lanes_remove_plot(struct lanes *lanes, struct shown_plot *plot);
void lanes_enlarge_plots(struct lanes *lanes, bool enlarges);

/* Gives the plots' work a turn. @scale is NULL while there is none. */
enum pace lanes_work_on_plots(struct lanes *lanes, const struct scale *scale);

/* Returns the lane's index in @all, or their count if it is not there. */
size_t lanes_find(const struct lanes *lanes, const struct lane_spec *lane);

/* Returns the rows of a lane with its markers. */
static inline size_t lane_height(const struct lane *lane)
{
	return (lane->kind != LANE_OF_MARKERS) + lane->marker_rows + lane->plot_rows;
}

void lanes_format_label(const struct lanes *lanes, const struct lane *lane, enum role role, int width,
			struct line *out);

static inline struct lane_spec lane_of_task(size_t source, int32_t task)
{
	return (struct lane_spec){ .source = (uint16_t)source, .cpu = CPU_UNKNOWN, .task = task };
}

static inline struct lane_spec lane_of_queue(const struct lane_spec *cpu)
{
	return (struct lane_spec){ .source = cpu->source, .cpu = cpu->cpu, .is_queue = true };
}
