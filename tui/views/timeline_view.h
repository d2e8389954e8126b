/* Lanes of CPUs and of chosen tasks over a stretch of time. Its cursor and its marks are the list's. */
#pragma once

#include "model/plot/levels.h"
#include "model/why/path_trail.h"
#include "tui/views/view.h"

/* Adds a lane for the task, under the name that it has at @position; or takes its lane away. */
void timeline_view_toggle_lane(struct view *view, const struct source *source, int32_t task,
			       const struct position *position);

/* Gives the path's main tasks lanes, in place of those of the last path, and zooms to it. */
void timeline_view_show_path(struct view *view, const struct source *source, const struct path *path,
			     const struct path_trail *trail);

/* Gives the plot lanes, and puts the cursor on the first. It takes over @spec, which may be all of a @level. */
void timeline_view_add_plot(struct view *view, struct plot_spec *spec, enum level level);

/* Some of the timeline's keys are only for a plot's lane, and some only for the others. */
bool timeline_view_has_use_for(const struct view *view, enum action action);
