/*
 * Lanes of bins over any stretch of time. One with few events is replayed; a longer one is drawn from the state
 * history's coarse bins, so either takes a bounded time.
 */
#pragma once

#include "model/state/state_history.h"

/* Which CPU or task a lane shows. */
struct lane_spec {
	uint16_t source;
	uint16_t cpu; /* CPU_UNKNOWN in a task's lane */
	int32_t task;
	const struct bin *coarse; /* by the state history's scale; NULL if there are none */
};

/* Is this stretch drawn by a replay? Then it needs no coarse bins. */
bool timeline_is_replayed(const struct state_history *history, const struct scale *scale);

/*
 * @bins gets @scale's count of bins for each lane, one lane after another. @replay is left somewhere in that stretch.
 */
void timeline_fill(const struct state_history *history, struct replay *replay, const struct scale *scale,
		   const struct lane_spec *lanes, size_t lane_count, struct bin *bins);

/*
 * Makes the coarse bins of a task's lane, which takes a pass over all the state events. The caller frees them. Returns
 * NULL if @progress stopped it.
 */
struct bin *timeline_follow_task(const struct state_history *history, uint16_t source, int32_t task,
				 const struct progress *progress);
