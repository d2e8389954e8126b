/*
 * Lanes of bins over any stretch of time. One with few events is replayed; a longer one is drawn from coarse bins, so
 * either takes a bounded time. The state history has those of each CPU, and timeline_follow() makes the others.
 */
#pragma once

#include "model/state/state_history.h"
#include "model/timeline/lane_watch.h"

/* Estimates the events in this stretch from whole blocks, with no decoding. */
uint64_t timeline_events_in(const struct state_history *history, const struct scale *scale);

/* Is this stretch drawn by a replay? Then it needs no coarse bins. */
bool timeline_is_replayed(const struct state_history *history, const struct scale *scale);

/* Is the recording so short that every stretch of it is? */
bool timeline_is_always_replayed(const struct state_history *history);

/*
 * @bins gets @scale's count of bins for each lane, one lane after another. @replay is left somewhere in that stretch.
 */
void timeline_fill(const struct state_history *history, struct replay *replay, const struct scale *scale,
		   const struct lane_spec *lanes, size_t lane_count, struct bin *bins);

/*
 * Makes the coarse bins of lanes of tasks and of queues, all in one pass over the state events, and points the lanes to
 * them. Returns the memory of them all, for the caller to free; or NULL if @progress stopped it.
 */
struct bin *timeline_follow(const struct state_history *history, struct lane_spec *lanes, size_t lane_count,
			    const struct progress *progress);
