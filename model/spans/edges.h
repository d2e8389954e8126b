/* An edge is an event that begins or ends a span. Two edges that have the same key make a span. */
#pragma once

#include "model/spans/span.h"

enum edge_role {
	EDGE_BEGINS,		/* an earlier one that is open with the same key then has no end */
	EDGE_NESTS,		/* it begins a span inside any that is open with the same key */
	EDGE_BEGINS_OR_GOES_ON, /* it changes nothing if a span is open with the same key */
	EDGE_ENDS,		/* it ends the innermost open span with the same key */
	EDGE_IS_WHOLE,		/* it is a span by itself, as it tells how long ago that began */
};

/* An edge of a join may be an event of the scheduler's. This tells what it then does to the edge's task. */
enum edge_effect { EFFECT_NONE, EFFECT_WAKING, EFFECT_WAKEUP, EFFECT_SWITCH_IN };

/* An event may end one span, and then begin the next. */
enum { MOST_EDGES = 2 };

struct span_edge {
	struct position position;
	union {
		uint64_t key;
		int64_t duration; /* of EDGE_IS_WHOLE, which needs no key */
	};
	int32_t task; /* whose span it is */
	/* A cut records its holes under this number. It tells less than the key, but is the same in any file format. */
	int32_t subject;
	uint32_t label; /* of a beginning: the span's name */
	uint16_t cpu, source;
	enum edge_role role;
	bool is_of_thread; /* all the edges with its key are of one thread, which may run on any CPU */
	enum edge_effect effect : 8;
};

/* An edge format reads an edge from this. */
struct edge_input {
	const struct row *row;
	const struct field *const *fields; /* in the format's order, with NULL for one that is missing */
	struct formatter *formatter;
	struct labels *labels;
};

enum { MOST_EDGE_EVENTS = 8, MOST_EDGE_FIELDS = 8 };

/*
 * An edge format says which events are the edges of one kind of span, and how to read them. The names are ftrace's,
 * whatever the file format.
 */
struct edge_format {
	struct edge_event {
		const char *name;
		enum edge_role role; /* EDGE_ENDS if it ever ends a span */
	} events[MOST_EDGE_EVENTS];

	/* An event that lacks one of these is no edge, unless that one is optional. */
	struct edge_field {
		const char *name;
		enum field_kind kind;
		bool is_of_any_kind, is_optional;
	} fields[MOST_EDGE_FIELDS];

	/*
	 * Sets the key of @edge, and the label of a beginning, which labels_add() or edge_names.h makes. The edge comes
	 * with its row's position, task and CPU and its event's role, and this may change those. Any thread may call
	 * it. It returns false if the row is no edge.
	 */
	bool (*read)(const struct edge_input *input, struct span_edge *edge);

	/*
	 * If the format @has_holes, a cut records each edge that it left out of an open span, and the other spans stay
	 * usable. Otherwise a cut's spans are used only if it has all the events of these types.
	 */
	bool has_holes;
	enum hole_kind holes;
};

/* Returns NULL if the type has no such field, or one of another kind. */
static inline const struct field *edge_field_find(const struct edge_field *wanted, const struct event_type *type)
{
	const struct field *field = type_field(type, slice_of(wanted->name));

	return field && (wanted->is_of_any_kind || field->kind == wanted->kind) ? field : NULL;
}
