/* The span that one event closes, found from a checkpoint or by looking back, with no pass over the recording. */
#pragma once

#include "model/spans/span_edges.h"
#include "model/state/state_history.h"

/* Set the first member. It is quickest when it is asked about events in their order. */
struct span_lookup {
	const struct state_history *history;
	/* Its own. */
	struct replay replay;
	struct edge_reader *readers[2];
};

void span_lookup_free(struct span_lookup *span_lookup);

/* Could an event of this type close one? That needs no state history. */
bool type_may_close_span(const struct event_type *type);

/* False if the event closes no span, or none that is sound. A span's part and result are not found. */
bool span_lookup_find(struct span_lookup *span_lookup, const struct position *end, enum span_kind *kind,
		      struct span *span);
