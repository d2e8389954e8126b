/* function_graph in the event list: its rows as an indented tree, which can be folded and moved about in. */
#pragma once

#include "model/calls/finder.h"
#include "tui/events/viewport.h"
#include "tui/keys.h"

struct browser;

enum { CALL_DURATION_WIDTH = 10 };

struct fold {
	uint64_t thread;
	struct position entry, exit;
	int64_t duration;
};

struct graph_rows {
	struct graph_reader reader;
	bool is_raw;	    /* each event is shown as any other is */
	int indent, margin; /* the columns for each level, and the outer levels that there is no room for */
	VEC(struct fold) folds;
	enum action pending; /* that waits for @finder; ACT_NONE if none does */
	struct call_finder finder;
};

void graph_rows_start(struct browser *browser);
void graph_rows_free(struct graph_rows *graph);

static inline bool graph_rows_draws(const struct graph_rows *graph, const struct event_type *type)
{
	return !graph->is_raw && graph->reader.members[type->number];
}

/* False once the recording is known to have no function graph. */
bool graph_rows_may_occur(const struct browser *browser);

/* At the start of each frame. @room is the width of the text column. */
void graph_rows_fit(struct browser *browser, int room);

/* What takes the place of the event's name and of its text. False, with nothing written, for any other row. */
bool graph_rows_format(struct browser *browser, const struct row *row, struct text *duration, struct text *text);

/* False if it is not one of SCOPE_GRAPH's. */
bool graph_rows_perform(struct browser *browser, enum action action);

enum pace graph_rows_work(struct browser *browser, int64_t deadline);

/* False if nothing was being looked for. */
bool graph_rows_stop(struct graph_rows *graph);
