/* An outline as a flame graph, with the root at the top: each branch is as wide as its share of the zoomed one. */
#pragma once

#include "model/calls/outline.h"
#include "tui/keys.h"
#include "tui/term/canvas.h"

/* A flame of all zeros shows the whole outline. */
struct flame {
	uint32_t zoomed; /* the branch that has the full width */
	uint32_t top;	 /* the depth on the first row */

	/* If this is set, branches are coloured and signed by their change, which it returns as 1, 0 or -1. */
	int (*direction_of)(void *context, uint32_t branch);
	void *context;
};

/* Draws the graph, after zooming and scrolling as far as it takes to show @selected. @pattern may be NULL. */
void flame_draw(struct flame *flame, struct outline *outline, uint32_t selected, const struct pattern *pattern,
		const struct rect *area);

/* Returns the branch that is drawn at that place, or else @fallback. */
uint32_t flame_branch_at(const struct flame *flame, struct outline *outline, int row, int column, int width,
			 uint32_t fallback);

/* Returns the branch that lies @steps down the heaviest callees from @selected, or up its callers if that is negative.
 */
uint32_t flame_step(struct outline *outline, uint32_t selected, int64_t steps);

/* Performs the actions of SCOPE_FLAME, and returns false for any other. */
bool flame_perform(struct flame *flame, struct outline *outline, uint32_t *selected, enum action action, int width);

enum role flame_role_of_change(int direction);
