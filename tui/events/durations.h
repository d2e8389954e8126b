/* The durations of the spans that the rows on the screen close. They come in once there is a state history. */
#pragma once

#include "model/spans/span_lookup.h"
#include "tui/events/graph_rows.h"
#include "tui/views/view.h"

struct duration {
	struct position row;
	bool is_known, is_wait;
	int64_t length;
};

struct durations {
	struct document *document;
	const struct viewport *viewport;
	const struct graph_reader *graph;

	struct span_lookup span_lookup;
	VEC(struct duration) rows; /* those that have been looked at */
};

void durations_free(struct durations *durations);

/* It sets @has_news when it finds one. */
enum pace durations_work(struct durations *durations, int64_t deadline, bool *has_news);

/* Returns the room that @line, which shows a row, needs on the screen; 0 if nothing may cover it, as it has a match. */
int durations_room(const struct view *view, const struct line *line);

/* It draws over the right end of the list's line @number, which shows @row in that @room. */
void durations_draw(const struct durations *durations, struct view *view, const struct row *row, int number, int room,
		    enum emphasis emphasis);
