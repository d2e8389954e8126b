/*
 * What the timeline's files share. timeline_view.c keeps it up to date, timeline_keys.c changes it, and timeline_draw.c
 * shows it. Nothing else includes this.
 */
#pragma once

#include "model/timeline/activities.h"
#include "report/event_links.h"
#include "tui/views/host.h"
#include "tui/views/timeline_lanes.h"
#include "tui/views/timeline_waker.h"
#include "tui/widgets/zoom.h"

/* What has been worked out for the screen, and what for, so that it is not worked out again for each frame. */
struct painting {
	struct replay replay;
	struct scale scale;
	unsigned version;		   /* of the lanes */
	VEC(struct activities) activities; /* by lane; empty from afar */
	size_t top, count;		   /* the lanes that have bins */
	VEC(struct bin) bins;		   /* of those lanes, and then of the queues of the CPUs among them */
};

/* The view's cursor and top count lanes, each of which may take several rows. */
struct timeline_view {
	struct view view;
	struct lanes lanes;
	unsigned refreshed_version; /* of the lanes */
	struct zoom zoom;
	int label_width;
	struct position followed; /* the cursor, when it was last seen */
	struct path_trail trail;
	bool wants_path_zoom;

	/* The cursor is to go to this lane once the lanes have been arranged. */
	struct lane_spec wanted_lane;
	bool wants_lane;

	struct waker_search waker;
	unsigned waker_steps; /* the keys that ask for the waker and are waiting for the answer */

	/* If the list's cursor is still at @left when it has settled, the user is told that there is no such row. */
	const char *wanted_row;
	struct position left;

	enum action waiting_plot_key; /* it is performed once the plot is ready; ACT_NONE if there is none */

	struct painting painting;
	size_t drawn_top, drawn_cursor;
};

static inline const struct lane *timeline_current_lane(const struct timeline_view *self)
{
	return &self->lanes.all.at[self->view.cursor];
}

static inline const struct source *timeline_source(const struct timeline_view *self, const struct lane *lane)
{
	return self->lanes.trace->recording->sources.at[lane->of.source];
}

/* Returns the scale's count if the cursor is out of sight. */
static inline size_t timeline_cursor_column(const struct timeline_view *self)
{
	const struct position *cursor = host_cursor(&self->view);

	return cursor ? zoom_column(&self->zoom, cursor->time) : self->zoom.scale.count;
}

/* These are in timeline_view.c. */

/*
 * Updates all but the painting, which keys that are typed ahead need not wait for. Returns false if there are no lanes.
 */
bool timeline_settle(struct timeline_view *self);

/* Returns why there are none. */
const char *timeline_why_empty(const struct timeline_view *self);
void timeline_select(struct timeline_view *self, struct lane_spec lane);

/* Returns the current lane's task, or the one that runs on its CPU at the cursor, or 0. */
int32_t timeline_task_here(const struct timeline_view *self);

/* Describes the state of the current lane at the cursor. */
void timeline_describe_lane(const struct timeline_view *self, struct event_links *links,
			    struct property_list *properties);

/* These are in timeline_keys.c. */
bool timeline_perform(struct view *view, enum action action);
void timeline_step(struct view *view, int64_t steps, bool scrolls);
void timeline_click(struct view *view, int x, int row);

/* Goes on with what keys have begun, and with the search for the waker. */
enum pace timeline_finish_keys(struct timeline_view *self);

/* These are in timeline_draw.c. */
void timeline_draw(struct view *view, enum emphasis cursor);
int timeline_wanted_height(const struct view *view);

/* Returns the rows that are for lanes. */
size_t timeline_room(const struct timeline_view *self);

/* Returns the lane that was drawn on a row under the heading, or the count of lanes if there was none. */
size_t timeline_lane_on_row(const struct timeline_view *self, size_t row);
void painting_free(struct painting *painting);

/* These are in timeline_plot_lane.c. The first fills one of @rows for each of the lane's. */
void plot_lane_format(const struct timeline_view *self, const struct lane *lane, bool is_current, struct line *rows);

/* Writes the lines for the footer, of the current lane. */
void plot_lane_describe(const struct timeline_view *self, struct text *out);
bool plot_lane_may_have_heat(const struct lane *lane);

/* Returns false unless the action is one for plots, or means something else on the current lane as that is one. */
bool plot_lane_perform(struct timeline_view *self, enum action action);
void plot_lane_finish_key(struct timeline_view *self);

/* These are in timeline_plot_prompt.c. The second lists the levels that the recording has, each with a comma. */
void timeline_ask_for_plot(struct timeline_view *self);
void timeline_format_offers(const struct timeline_view *self, struct line *out);
