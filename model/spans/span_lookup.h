/* Finds the span that one event closes, from a checkpoint or by looking back, with no pass over the recording. */
#pragma once

#include "model/spans/edge_reader.h"
#include "model/spans/span_kinds.h"
#include "model/state/state_history.h"

/* Set the first two members; the rest starts as zeros. A lookup is quickest when it is asked about events in their
 * order. */
struct span_lookup {
	const struct state_history *history;
	bool is_patient; /* it looks back as far as it must, however long that takes */
			 /* Only span_lookup.c uses these. */
	struct replay replay;
	struct edge_reader **readers; /* by kind; each is made when it is first needed */
};

void span_lookup_free(struct span_lookup *lookup);

/* Returns the kind of span that an event of this type could close, or NULL. That needs no state history. */
const struct span_kind *span_kind_closed_by(const struct event_type *type);

/*
 * Returns the span's kind, or NULL if the event closes no span that is sound. A span's part and result are not found.
 */
const struct span_kind *span_lookup_find(struct span_lookup *lookup, const struct position *end, struct span *span);

/* Does the same for the span that an event begins, if its kind is one that is paired on a key. */
const struct span_kind *span_lookup_find_from(struct span_lookup *lookup, const struct position *begin,
					      struct span *span);
