/* Lanes of CPUs and of chosen tasks over a stretch of time. Its cursor and its marks are the list's. */
#pragma once

#include "tui/views/view.h"

struct view *timeline_view_new(struct browser *browser);

/* The rows that it would like above the list. */
int timeline_view_height(const struct view *view);

/* The lane gets the name that the task has at @position. */
void timeline_view_toggle_lane(struct browser *browser, const struct source *source, int32_t task,
			       const struct position *position);
