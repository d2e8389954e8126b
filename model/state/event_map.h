/* Which of this recording's events tell of the system's state, by the table in event_rules.h, and how to read them. */
#pragma once

#include <limits.h>

#include "model/coverage/cut_record.h"
#include "model/filter/selection.h"
#include "model/formatter.h"
#include "model/state/labels.h"
#include "model/state/state_event.h"

struct event_map {
	struct trace *trace;
	struct type_selection rows;	/* those that may be state events */
	struct coverage *sources;	/* the same for every scope, but for what a pass adds */
	struct cut_record *cut_records; /* by source */
	struct labels labels;

	/* The event map's own. */
	struct bound_rule *bound_rules; /* by type */
	struct buffer_use *buffers;
	struct idmap busiest_numbers; /* numbers @busiest, by type and CPU; empty unless buffers compete */
	VEC(struct busiest_buffer) busiest;
	struct graph_reader *graph;
};

#define ALL_CONTEXTS UINT_MAX

/* The fewer state events, the quicker a pass. All zeros is what becomes of tasks, and nothing else. */
struct event_map_scope {
	unsigned contexts; /* a bit for each that is wanted */
	/* Less of what becomes of tasks, unless it takes all to tell whether one ran on an unrecorded CPU. */
	enum task_events { ALL_TASK_EVENTS, ONLY_BIRTHS, NO_TASK_EVENTS } tasks;
	bool wants_wakings;
	const bool *left_out; /* by type, for a cut that will hold none of them; may be NULL */
};

/* The trace must be indexed. Any thread may then use it. */
struct event_map *event_map_new(struct trace *trace, struct event_map_scope scope);
bool rule_is_wanted(const struct event_rule *rule, unsigned contexts);
void event_map_free(struct event_map *event_map);

/* False if the row is no state event. */
bool event_map_read(struct event_map *event_map, struct formatter *formatter, const struct row *row,
		    struct state_event *event);

/* NULL if events of this type are no state events. */
const struct event_rule *event_map_rule(const struct event_map *event_map, const struct event_type *type);

/* Its rows, and those of the @other_types, which may be NULL. */
struct type_selection event_map_select(const struct event_map *event_map, const bool *other_types);

/* The gap_kind bits, but for LOST_ANY, that a loss in the buffer has. */
unsigned event_map_losses(const struct event_map *event_map, const struct buffer *buffer);

/* Has the source sched_waking, beside the sched_wakeup that is used? */
bool event_map_has_wakings(const struct event_map *event_map, const struct source *source);
