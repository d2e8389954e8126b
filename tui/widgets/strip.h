/* The strip above the list: where in the recording the events are, where the matches are, and where the cursor is. */
#pragma once

#include "model/stats/density.h"
#include "tui/events/viewport.h"
#include "tui/term/canvas.h"

struct browser;

struct strip {
	struct rect area;
	struct density *all, *matches;
	VEC(bool) troubles; /* by interval of @all: it has a loss or damage */
};

/* Before the selection of the matches goes. */
void strip_forget_matches(struct strip *strip);
void strip_free(struct strip *strip);

/* The rows that it would like. */
int strip_height(const struct browser *browser);

enum pace strip_work(struct browser *browser);
void strip_draw(struct browser *browser);

/* Go to the time under column @x. */
void strip_click(struct browser *browser, int x);
