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

/* What an event is to the spans of the kinds that are paired on a key, and to those of system calls. */
struct span_role {
	enum { SPAN_ROLE_NONE, SPAN_ROLE_BEGINS, SPAN_ROLE_ENDS, SPAN_ROLE_MESSAGE /* a marker that is no edge */ } is;
	const struct span_kind *kind;
};

struct span_role span_lookup_role(struct span_lookup *lookup, const struct position *position);

/* Finds the event that may end what @begin begins. Only span_lookup_find() tells whether the span is sound. */
bool span_lookup_find_end(struct span_lookup *lookup, const struct span_kind *kind, const struct position *begin,
			  const struct progress *progress, struct position *end);
