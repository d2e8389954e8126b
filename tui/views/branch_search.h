/*
 * Searches an outline for a view's pattern, closed and undrawn branches too. Bottom-up, only the first level is
 * searched, as every function is there.
 */
#pragma once

#include "model/calls/outline.h"
#include "tui/views/view.h"

/* Returns the next match from @origin, or OUTLINE_ROOT if there is none. It tells the user of that, and of a wrap. */
uint32_t branch_search_next(struct view *view, struct outline *outline, uint32_t origin, int direction);

/* Tells the share of the profile that the matches have. A match within another is not counted again. */
struct short_text branch_search_total(struct outline *outline, const struct pattern *pattern);
