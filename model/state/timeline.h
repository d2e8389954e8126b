/*
 * Lanes of cells over any stretch of time. One with few events is replayed; a longer one is drawn from the chronicle's
 * coarse cells, so either takes a bounded time.
 */
#pragma once

#include "model/state/chronicle.h"

struct lane_of {
	uint16_t source;
	uint16_t cpu; /* CPU_UNKNOWN in a task's */
	int32_t task;
	const struct cell *coarse; /* by the chronicle's scale; NULL if there are none */
};

/* So it needs no coarse cells. */
bool timeline_is_replayed(const struct chronicle *chronicle, const struct scale *scale);

/* @cells gets a run of @scale's count for each lane. It leaves @replay somewhere in that stretch. */
void timeline_paint(const struct chronicle *chronicle, struct replay *replay, const struct scale *scale,
		    const struct lane_of *lanes, size_t lane_count, struct cell *cells);

/* The coarse cells of a task's lane, which take a pass over all the facts. The caller frees them. NULL if stopped. */
struct cell *timeline_follow_task(const struct chronicle *chronicle, uint16_t source, int32_t task,
				  const struct progress *progress);
