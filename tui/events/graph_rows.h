/* function_graph in the event list: its rows as an indented tree, which can be folded and moved about in. */
#pragma once

#include "model/calls/finder.h"
#include "model/pass/event_range.h"
#include "tui/events/navigation.h"

enum { CALL_DURATION_WIDTH = 10 };

struct fold {
	uint64_t thread;
	struct position entry, exit;
	int64_t duration;
};

struct graph_rows {
	struct document *document;
	struct navigation *navigation;
	struct graph_reader reader;
	bool is_raw;	    /* each event is shown as any other is */
	int indent, margin; /* the columns for each level; the outer levels left out */
	VEC(struct fold) folds;
	enum action pending; /* the action that waits for @finder, or ACT_NONE */
	struct call_finder finder;
};

void graph_rows_start(struct graph_rows *graph, struct navigation *navigation);
void graph_rows_take_types(struct graph_rows *graph);
void graph_rows_free(struct graph_rows *graph);

static inline bool graph_rows_draws(const struct graph_rows *graph, const struct event_type *type)
{
	return !graph->is_raw && graph->reader.members[type->number];
}

/* Returns false once the recording is known to have no function graph. */
bool graph_rows_may_occur(const struct graph_rows *graph);

/* Call it at the start of each frame. @room is the width of the text column. */
void graph_rows_fit(struct graph_rows *graph, int room);

/* Writes what takes the place of the event's name and of its text. Returns false for a row that is no call. */
bool graph_rows_format(struct graph_rows *graph, const struct row *row, struct text *duration, struct text *text);

/* A leaf or a folded call takes one line. Returns the position after the exits that the range's lines stand for. */
struct position graph_rows_hidden_end(struct graph_rows *graph, const struct event_range *range);

void graph_rows_toggle_raw(struct graph_rows *graph);

/* Returns false if the action is not one of SCOPE_GRAPH's. Any action stops the search for a call. */
bool graph_rows_perform(struct graph_rows *graph, enum action action);

enum pace graph_rows_work(struct graph_rows *graph, int64_t deadline);

/* Returns false if nothing was being looked for. */
bool graph_rows_stop(struct graph_rows *graph);
