/*
 * Shows, at the right of a row, how long the span that it closes took. That needs the state history, so it comes late.
 */
#pragma once

#include "model/spans/span_lookup.h"
#include "tui/events/graph_rows.h"
#include "tui/views/view.h"

struct duration {
	struct position row;
	const struct span_kind *kind; /* NULL if the row closes no span that is known */
	int64_t length;
};

struct durations {
	struct document *document;
	const struct viewport *viewport;
	const struct graph_reader *graph;

	struct span_lookup lookup;
	VEC(struct duration) rows; /* those that have been looked at */
};

void durations_free(struct durations *durations);

/* Looks up the rows that are new on the screen, and sets @has_news if any has a duration. */
enum pace durations_work(struct durations *durations, int64_t deadline, bool *has_news);

/* Returns how long the span took that a row on the screen closes, or 0 if there is none. */
int64_t durations_length(const struct durations *durations, const struct position *position);

/* Writes how long the span took that the row closes, if it does, and with a verb if that fits in @room. */
void durations_format(const struct durations *durations, const struct row *row, int room, struct line *out);
