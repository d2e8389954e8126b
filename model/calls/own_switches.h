/*
 * A perf recording of some tasks has only those tasks' switches out, so the state cannot tell when they ran again. But
 * with --switch-events each task also has its own records of going out and coming in, and this pairs those.
 */
#pragma once

#include "model/spans/latencies.h"

struct own_switches {
	const bool *is_sample; /* by type: is it taken at a switch out, in a source that has such records? */
	/*
	 * These get spans as those of task_time_spans do. A run ends at the sample, and a time off the CPU begins
	 * there.
	 */
	bool (*visit)(void *context, const struct span *span);
	void (*visit_apart)(void *context, const struct span *span);
	void *context;

	uint64_t unsampled; /* the pass counts the switches out in its range that have no sample */
};

/* The trace must be indexed. */
bool source_has_own_switches(const struct source *source);

/* Pairs over the whole trace. Returns false if @progress stopped it. */
bool own_switches_pair(struct own_switches *switches, const struct event_range *range, const struct progress *progress);
