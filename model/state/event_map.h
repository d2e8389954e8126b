/*
 * An event map binds the table in loader/kernel/event_rules.h to one recording. It knows which of the recording's types
 * and buffers tell of the system's state, and reads their rows as state events.
 *
 * Which types are used depends on which occur, and only the whole index knows that. So a pass that goes along with the
 * index, or with a recording that grows, uses a *guess*. What it finds counts only once the guess is confirmed.
 */
#pragma once

#include <limits.h>

#include "model/coverage/cut_record.h"
#include "model/filter/selection.h"
#include "model/formatter.h"
#include "model/state/labels.h"
#include "model/state/state_event.h"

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

struct event_map {
	struct trace *trace;
	int64_t until; /* it takes the recording to end with the rows of this time */
	bool is_guess, is_refuted;
	struct type_selection rows;	/* the rows that may be state events */
	struct coverage *sources;	/* by source; the scope does not change it, but a pass adds to it */
	struct cut_record *cut_records; /* by source */
	struct labels labels;

	/* The rest is private; see event_map_private.h. */
	struct event_map_scope scope;
	struct bound_rule *bound_rules; /* by type */
	bool *is_read;			/* by type: may its rows be state events? */
	struct buffer_use *buffers;
	struct idmap busiest_numbers; /* indexes @busiest by type and CPU; empty unless buffers compete */
	VEC(struct busiest_buffer) busiest;
	struct graph_reader *graph;
};

/* The first is of the rows up to trace_known_until(), and @until must not be later. Any thread may use either. */
struct event_map *event_map_new(struct trace *trace, struct event_map_scope scope);
struct event_map *event_map_until(struct trace *trace, struct event_map_scope scope, int64_t until);

/* A cut's record of itself is believed only if all its events fit, so nothing can be told from a part of one. */
bool event_map_needs_whole_index(const struct trace *trace);

/* Guesses from the blocks that are indexed so far, which must include the indexer's sample. It has no end, unless the
 * recording grows. */
struct event_map *event_map_guess(struct trace *trace, struct event_map_scope scope);

/*
 * Both return false, and mark the guess as refuted, if a pass that has used it up to @reached would have gone otherwise
 * with what is known now. The first tells it of the losses in one block. The second holds it against a map of the same
 * scope that is no guess, and tells it of that one's losses.
 */
bool event_map_take_losses(struct event_map *guess, struct block *block, const struct position *reached);
bool event_map_confirm(struct event_map *guess, const struct event_map *truth, const struct position *reached);

/* Gives @truth the labels and the coverage that a pass has added to the @guess, so that it can take over. */
void event_map_copy_learned(struct event_map *truth, struct event_map *guess);

static inline struct position event_map_end(const struct event_map *event_map)
{
	return position_after_time(event_map->until);
}

/* Returns the totals of a source, or of all if that is NULL, with a last time that is not past the map's end. */
struct stream_totals event_map_totals(const struct event_map *event_map, const struct source *source);

bool rule_is_wanted(const struct event_rule *rule, unsigned contexts);
void event_map_free(struct event_map *event_map);

/* Returns false if the row is no state event. Any thread may call it, with a formatter of its own. */
bool event_map_read(struct event_map *event_map, struct formatter *formatter, const struct row *row,
		    struct state_event *event);

/*
 * Reads the rows of a decoded block from @first on, and returns how many state events they gave. @out needs room for
 * one for each row of a type that @is_read. @floor is as for row_in_block().
 */
size_t event_map_read_block(struct event_map *event_map, struct formatter *formatter, const struct block *block,
			    int64_t floor, const struct events *events, uint32_t first, struct state_event *out);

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
