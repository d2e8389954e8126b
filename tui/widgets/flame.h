/* An outline as a flame graph, with the root at the top: each branch is as wide as its share of the zoomed one. */
#pragma once

#include "model/calls/outline.h"
#include "tui/term/canvas.h"

/* All zeros shows the whole. */
struct flame {
	uint32_t zoomed; /* the branch that has the full width */
	uint32_t top;	 /* the depth on the first row */
};

/* It zooms out or in, and scrolls, as far as it takes to show @selected. @pattern may be NULL. */
void flame_draw(struct flame *flame, struct outline *outline, uint32_t selected, const struct pattern *pattern,
		const struct rect *area);

/* The next branch at the same depth that is drawn, to the right or the left; failing that a sibling, or itself. */
uint32_t flame_neighbour(const struct flame *flame, struct outline *outline, uint32_t selected, int direction,
			 int width);

/* The branch that is drawn there, or else @fallback. */
uint32_t flame_branch_at(const struct flame *flame, struct outline *outline, int row, int column, int width,
			 uint32_t fallback);
