/* The strip above the list: where in the recording the events are, where the matches are, and where the cursor is. */
#pragma once

#include "model/stats/density.h"
#include "tui/document.h"
#include "tui/term/canvas.h"

/* One row of the strip, which is counted in the background. */
struct strip_row {
	struct renewal counting; /* its result is a struct density */
	struct trace *trace;
	struct selection *selection;
	size_t interval_count;
};

struct strip {
	struct document *document;
	struct rect area;
	struct strip_row all, matches;
	VEC(bool) has_gap_row; /* by interval of @all: has it a loss or damage? */
};

/* Call it before the selection of the matches is freed. */
void strip_forget_matches(struct strip *strip);

/* Stops and frees the counts. The strip can still be used afterwards, and then counts everything again. */
void strip_free(struct strip *strip);

/* @matches are the rows that a search has found or else the filters leave, or NULL if there is neither. */
enum pace strip_work(struct strip *strip, struct selection *matches);

/* @matches_label is NULL if there is no row of matches. @cursor may be NULL. */
void strip_draw(const struct strip *strip, const char *matches_label, const struct position *cursor);

/* Finds the time under column @x. Returns false if there is none. */
bool strip_time_at(const struct strip *strip, int x, int64_t *time);
