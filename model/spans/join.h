/* The edges of spans that the user defines: one filter selects the beginnings, another the ends, and keys pair them. */
#pragma once

#include "model/spans/edges.h"

/* These are as they were typed. @keys is a list such as "dev,sector" or "pid=next_pid", and may be empty. */
struct join_text {
	const char *begin, *end, *keys;
};

enum join_part { JOIN_BEGIN, JOIN_END, JOIN_KEYS };

struct join {
	bool is_by_cpu, is_by_task; /* some key is the row's own CPU, or its own task, on both sides */
	bool has_scheduler_events;

	/* Only join.c uses these. */
	struct trace *trace;
	struct filter *sides[2];
	VEC(struct join_key) keys;
	struct scheduling_field *scheduling; /* by type */
};

/* Returns NULL on an error, whose offset is in the @faulty part of the text. */
struct join *join_new(struct trace *trace, const struct join_text *text, enum join_part *faulty, struct error *err);
void join_free(struct join *join);

/* Returns true if an event of this type could be one of the join's edges. */
bool join_may_match(const struct join *join, const struct event_type *type);

/* Returns true if a pattern in one of the join's filters has taken too many steps on some event. */
bool join_gave_up(const struct join *join);

/* Completes @edges, which come with their row's position, task and CPU, and returns how many there are. */
size_t join_read(const struct join *join, struct formatter *formatter, const struct row *row, struct labels *labels,
		 struct span_edge edges[MOST_EDGES]);
