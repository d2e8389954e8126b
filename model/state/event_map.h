/*
 * An event map binds the table in loader/kernel/event_rules.h to one recording. It knows which of the recording's types
 * and buffers tell of the system's state, and reads their rows as state events.
 */
#pragma once

#include <limits.h>

#include "model/coverage/cut_record.h"
#include "model/filter/selection.h"
#include "model/formatter.h"
#include "model/state/labels.h"
#include "model/state/state_event.h"

struct event_map {
	struct trace *trace;
	struct type_selection rows;	/* the rows that may be state events */
	struct coverage *sources;	/* by source; the scope does not change it, but a pass adds to it */
	struct cut_record *cut_records; /* by source */
	struct labels labels;

	/* The rest is private; see event_map_private.h. */
	struct bound_rule *bound_rules; /* by type */
	struct buffer_use *buffers;
	struct idmap busiest_numbers; /* indexes @busiest by type and CPU; empty unless buffers compete */
	VEC(struct busiest_buffer) busiest;
	struct graph_reader *graph;
};

#define ALL_CONTEXTS UINT_MAX

/*
 * Which state events are wanted: the fewer, the quicker a pass. All zeros asks for the scheduler's events, and for no
 * contexts.
 */
struct event_map_scope {
	unsigned contexts; /* a bit for each exec_context that is wanted */
	/* A source with unrecorded CPUs ignores this, as it takes all the events to tell whether a task ran there. */
	enum task_events { ALL_TASK_EVENTS, NO_TASK_EVENTS } tasks;
	bool wants_wakings;
	const bool *left_out; /* by type, for a cut that will hold none of them; may be NULL */
};

/* The trace must be indexed. Any thread may then use it. */
struct event_map *event_map_new(struct trace *trace, struct event_map_scope scope);
bool rule_is_wanted(const struct event_rule *rule, unsigned contexts);
void event_map_free(struct event_map *event_map);

/* Returns false if the row is no state event. Any thread may call it, with a formatter of its own. */
bool event_map_read(struct event_map *event_map, struct formatter *formatter, const struct row *row,
		    struct state_event *event);

/* Returns NULL if the event map does not use this type. */
const struct event_rule *event_map_rule(const struct event_map *event_map, const struct event_type *type);

/* Selects the event map's rows, and those of the @other_types, which may be NULL. */
struct type_selection event_map_select(const struct event_map *event_map, const bool *other_types);

/* Is the buffer on the clock of its source's switches, so that its events can be put in order with them? */
bool event_map_uses_buffer(const struct event_map *event_map, const struct buffer *buffer);

/* Returns the gap_kind bits that a loss in the buffer has, except for LOST_ANY. */
unsigned event_map_losses(const struct event_map *event_map, const struct buffer *buffer);

/* Does the source have sched_waking, beside the sched_wakeup that is used? */
bool event_map_has_wakings(const struct event_map *event_map, const struct source *source);
