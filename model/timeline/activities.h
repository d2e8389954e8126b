/* The system calls, work items and handlers that tasks and CPUs are in, over a short stretch of time. */
#pragma once

#include "model/timeline/bar.h"
#include "model/timeline/timeline.h"

struct activities {
	struct bars bars;    /* in the order of their ends, so each comes before the one that it nests in */
	int64_t longest;     /* the longest part of one that is in the stretch */
	int64_t longest_run; /* the same, for a part in which the task stayed on a CPU */
};

/* Has the stretch few enough events for activities_find() to be quick? */
bool activities_are_near(const struct state_history *history, const struct scale *scale);

/*
 * Fills @found, which has empty activities for each lane. The labels are those of the history's event map. A bar stops
 * where events begin to be missing.
 */
void activities_find(const struct state_history *history, struct replay *replay, const struct scale *scale,
		     const struct lane_spec *lanes, size_t lane_count, struct activities *found);
