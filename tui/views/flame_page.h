/* A flame graph as a page of a view: a heading on the cursor's branch, the graph, and a row on the search and zoom. */
#pragma once

#include "tui/views/view.h"
#include "tui/widgets/flame.h"

/* A page of all zeros has no outline. It takes keys and clicks, to no effect, but cannot be drawn. */
struct flame_page {
	struct flame flame;
	struct short_text matches; /* what the search has found in all; empty if there is none */
};

/* Takes the first row off @area, for the branch's name and its @figures. Returns false if it shortened the name. */
bool flame_page_draw_heading(const struct flame_page *page, const struct line *figures, struct rect *area);

/* Draws the rest in @area. The @legend, which may be NULL, gets the room that the last row has left. */
void flame_page_draw_graph(struct flame_page *page, const struct view *view, const struct line *legend,
			   struct rect area);

/* These do the work of the view_ops of the same names. A search returns false if the cursor is on no match. */
bool flame_page_perform(struct flame_page *page, const struct view *view, enum action action);
void flame_page_step(struct flame_page *page, int64_t steps);
void flame_page_click(struct flame_page *page, const struct view *view, int x, int row);
bool flame_page_find(struct flame_page *page, struct view *view, int direction);
