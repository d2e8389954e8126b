/* The span that one event closes, found from a checkpoint or by looking back, with no pass over the recording. */
#pragma once

#include "model/spans/halves.h"
#include "model/state/chronicle.h"

/* Set the first member. It is quickest when it is asked about events in their order. */
struct closings {
	const struct chronicle *chronicle;
	/* Its own. */
	struct replay replay;
	struct half_reader *readers[2];
};

void closings_free(struct closings *closings);

/* Could an event of this type close one? That needs no chronicle. */
bool type_may_close_span(const struct event_type *type);

/* False if the event closes no span, or none that is sound. A pair's part and result are not found. */
bool closings_find(struct closings *closings, const struct position *end, enum span_kind *kind, struct pair *pair);
