/* An ordered pass over the state events and the edges together. */
#pragma once

#include "model/spans/edge_reader.h"

/* A cut needs one reader for each kind of hole that is about an edge. */
enum { MOST_READERS = 2 };

/* A step is one state event or one edge. A row gives its state event first, and then its edges. */
struct step {
	const struct edge_reader *reader; /* of the edge; NULL if it is a state event */
	bool is_selected;		  /* by the pass's selection; never of the side band */
	uint64_t digest;		  /* of its row, if the pass has keys */
	union {
		struct state_event event;
		struct span_edge edge;
	};
};

struct step_pass {
	struct event_map *event_map;
	struct edge_reader *readers[MOST_READERS]; /* the first NULL ends them */
	const struct span_keys *keys;		   /* may be NULL */
	struct position from, to;
	bool has_selection;
	struct selection *selection; /* if it @has_selection */

	/* This runs on the caller's thread. Returning false ends the pass early, as a success. */
	bool (*take)(void *context, const struct step *steps, size_t count);
	void *context;
};

/* Returns false if @progress stopped the pass. */
bool step_pass_run(const struct step_pass *pass, const struct progress *progress);
