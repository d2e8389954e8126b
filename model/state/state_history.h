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
	struct event_map *event_map;
	int64_t first_time, last_time;
	struct scale scale;
	struct source_record *sources;
	struct task_stats_list task_stats;
	VEC(struct checkpoint) checkpoints;
	struct text checkpoint_bytes;
};

/*
 * The trace must be indexed. @interval is the number of events between checkpoints, or 0 for the usual. Returns NULL if
 * @progress stopped it.
 */
struct state_history *state_history_make(struct trace *trace, uint64_t interval, const struct progress *progress);

/*
 * This makes one whose task_stats are of @period only, so that those of adjoining periods add up. It is a whole pass
 * all the same, as later events may disprove what a task seemed to do.
 */
struct state_history *state_history_of_period(struct trace *trace, struct period period,
					      const struct progress *progress);
void state_history_free(struct state_history *history);

/* Returns an empty state history, for a saved index to fill. */
struct state_history *state_history_new(struct trace *trace);

/* Moves @replay, which may be all zeros, to @position. Its listener is kept, but is not called on the way. */
void state_history_seek(const struct state_history *history, struct replay *replay, const struct position *position);

/* Returns the number of the last checkpoint at or before @position. */
size_t state_history_checkpoint_before(const struct state_history *history, const struct position *position);

static inline const struct coverage *state_history_coverage(const struct state_history *history, size_t source)
{
	return &history->event_map->sources[source];
}
