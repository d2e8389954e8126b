/*
 * What one pass over all the state events leaves: checkpoints, from which the state anywhere is a short replay; its
 * event map's coverage, complete; a coarse picture of each CPU; and the totals of each task. Once it is made, any
 * thread may read it.
 *
 * A checkpoint holds only the tasks that have changed since the one before. When those add up to the size of the whole
 * state, a whole one follows, which leaves out the dead; so restoring takes at most twice that size.
 */
#pragma once

#include "model/state/replay.h"
#include "model/state/task_totals.h"
#include "model/timeline/bin_builder.h"

struct source_record {
	VEC(struct bin *) bins;	       /* a lane for each CPU, on the history's scale; NULL without switches */
	int64_t first_time, last_time; /* of the source's events; outside them nothing is known of it */
};

struct checkpoint {
	struct position position;
	uint64_t offset; /* in @checkpoint_bytes, where each source has a counted run */
	bool is_whole;
};

struct state_history {
	struct event_map *event_map; /* its end is the history's */
	int64_t first_time, last_time;
	int64_t settled_until; /* no later event can change the state before this time */
	uint64_t rows;	       /* about how many it covers */
	atomic_uint users;
	struct scale scale;
	struct source_record *sources;
	struct task_stats_list task_stats;
	VEC(struct checkpoint) checkpoints;
	struct text checkpoint_bytes;
};

/* The last user's call frees it. */
void state_history_free(const struct state_history *shared);

/* Adds a user. Like state_history_free(), it accepts NULL. */
const struct state_history *state_history_share(const struct state_history *history);

/* Returns an empty state history, to be filled by history_maker.c or from a saved index. It takes over @event_map. */
struct state_history *state_history_new(struct event_map *event_map);

/* Makes @event_map the history's own in place of any other, and takes the first and last times from it. */
void state_history_set_map(struct state_history *history, struct event_map *event_map);

static inline bool state_history_is_whole(const struct state_history *history)
{
	return history->event_map->until == INT64_MAX;
}

/* What happened at a time is often told by events a little later, such as the end of the interrupt that was running. */
static inline bool state_history_has_settled(const struct state_history *history, int64_t time)
{
	enum { MARGIN = 100 * 1000 * 1000 };

	return state_history_is_whole(history) ||
	       (time < history->settled_until && (uint64_t)history->settled_until - (uint64_t)time > MARGIN);
}

/* Moves @replay, which may be all zeros, to @position. Its listener is kept, but is not called on the way. */
void state_history_seek(const struct state_history *history, struct replay *replay, const struct position *position);

/* Returns the number of the last checkpoint at or before @position. */
size_t state_history_checkpoint_before(const struct state_history *history, const struct position *position);

static inline const struct coverage *state_history_coverage(const struct state_history *history, size_t source)
{
	return &history->event_map->sources[source];
}
