/*
 * The coarse bins of every CPU, as the state history's pass makes them. They need no last time: when they are used up,
 * either their number doubles, or else their length does and each pair becomes one.
 */
#pragma once

#include "model/state/state_history.h"

struct source_bins {
	VEC(struct bin_builder) cpus; /* one that has no bins has no lane */
	uint32_t epoch;
};

/* All zeros may be copied and freed. */
struct cpu_bins {
	struct scale scale;
	int64_t last_time; /* that the scale covers */
	size_t lane_count;
	VEC(struct source_bins) sources;
};

/* @history gives the first times, and @systems are the sources' states there. */
void cpu_bins_start(struct cpu_bins *bins, const struct state_history *history, const struct system_state *systems);
void cpu_bins_copy(struct cpu_bins *bins, const struct cpu_bins *from);
void cpu_bins_free(struct cpu_bins *bins);

/* Hands the bins and their scale over to @history. @rows is the number of rows so far, here and below. */
void cpu_bins_finish(struct cpu_bins *bins, struct state_history *history, uint64_t rows);

void cpu_bins_cover(struct cpu_bins *bins, int64_t time, uint64_t rows);
void cpu_bins_update_all(struct source_bins *own, const struct system_state *system, int64_t time);

/* Takes a state event that has been applied to @system. */
static inline void cpu_bins_take(struct cpu_bins *bins, const struct system_state *system,
				 const struct state_event *event, uint64_t rows)
{
	struct source_bins *own = &bins->sources.at[event->source];
	int64_t time = event->position.time;

	if (UNLIKELY(time > bins->last_time))
		cpu_bins_cover(bins, time, rows);
	if (UNLIKELY(own->epoch != system->epoch || event->kind == STATE_HOLE))
		cpu_bins_update_all(own, system, time);
	else if (event_may_change_bin_value(event) && LIKELY(event->cpu < own->cpus.count))
		bin_builder_use(&own->cpus.at[event->cpu], time, bin_value_of_cpu(system, event->cpu));
}
