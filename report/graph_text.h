/*
 * A function graph as text, in the kernel's indented form. Other events are comments.
 *
 * A task's lines are held back until its outermost call returns, so that the calls of tasks on different CPUs do not
 * interleave. That also lets a call be folded into one line, or be dropped, when its exit comes.
 */
#pragma once

#include "report/rows.h"

struct graph_text {
	struct event_range range;	 /* the events that get lines */
	struct position read_until;	 /* if this is later than the range, exits up to it still complete a line */
	const struct row_writer *writer; /* says how times and other events are shown */
	uint32_t levels;		 /* 0 for all */
	int64_t least_duration;
	bool has_heading;

	/* This gets the text in order, on the caller's thread. Returning false stops the work. */
	bool (*consume)(void *context, struct slice text);
	void *context;
};

/* Does the range have an entry or an exit? It may wait for the index. */
bool range_has_graph(const struct event_range *range);

/* It may wait for the index. Returns false if it was stopped. */
bool graph_text_write(const struct graph_text *graph, const struct progress *progress);
