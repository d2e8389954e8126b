/* An outline as a flame graph, with the root at the top: each branch is as wide as its share of the zoomed one. */
#pragma once

#include "model/calls/outline.h"
#include "tui/keys.h"
#include "tui/term/canvas.h"

/* The functions here need an @outline. With all else zero, the whole of it is shown. */
struct flame {
	struct outline *outline;
	uint32_t cursor; /* a branch */
	uint32_t zoomed; /* the branch that has the full width */
	uint32_t top;	 /* the depth on the first row */

	/* If this is set, branches are coloured and signed by their change, which it returns as 1, 0 or -1. */
	int (*direction_of)(void *context, uint32_t branch);
	void *context;
};

/* Draws the graph, after zooming and scrolling as far as it takes to show the cursor. @pattern may be NULL. */
void flame_draw(struct flame *flame, const struct pattern *pattern, const struct rect *area);

/* Returns the branch that is drawn at that place, or else OUTLINE_ROOT. */
uint32_t flame_branch_at(const struct flame *flame, int row, int column, int width);

/* Moves the cursor @steps down the heaviest callees, or up the callers if that is negative. */
void flame_step(struct flame *flame, int64_t steps);

/* Performs the actions of SCOPE_FLAME, and returns false for any other. */
bool flame_perform(struct flame *flame, enum action action, int width);

enum role flame_role_of_change(int direction);
