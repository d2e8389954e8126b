/* What a CPU or a task did, boiled down to a row of bins of equal length in time. */
#pragma once

#include "model/state/system_state.h"

enum { BIN_FULL = 255 };

/* The three shares of a bin's time are out of BIN_FULL, and are 0 only for none at all. */
struct bin {
	int32_t who; /* for a CPU, the task that ran most, or 0; for a task, minus its usual status */
	uint8_t known, busy;
	uint8_t marked; /* a CPU is in an interrupt, or a task is waiting for a CPU */
	bool has_gap;	/* events are missing */
};

struct scale {
	int64_t start;
	uint64_t step; /* at least 1 */
	size_t count;
};

/* Returns the scale of @count bins that are as short as can cover both times. */
struct scale scale_over(int64_t first, int64_t last, size_t count);

static inline int64_t scale_time(const struct scale *scale, size_t index)
{
	return (int64_t)((uint64_t)scale->start + index * scale->step);
}

/* Returns the bin that has the time: 0 for a time before the first, and the count for one after the last. */
static inline size_t scale_index(const struct scale *scale, int64_t time)
{
	return time < scale->start ? 0
				   : (size_t)MIN(((uint64_t)time - (uint64_t)scale->start) / scale->step, scale->count);
}

enum { BIN_CANDIDATES = 4 };

/* Fills bins from a value that changes over time. The caller sets the first two members, and time only goes forward. */
struct bin_builder {
	struct scale scale;
	struct bin *bins; /* zeroed */
	/* The rest is private. */
	struct bin value;
	size_t index;
	uint64_t filled;
	double known, busy, marked;
	struct bin_candidate {
		int32_t who;
		double weight;
	} candidates[BIN_CANDIDATES];
};

/* Fills the bins up to @time with the value so far, and goes on with @value. */
void bin_builder_change(struct bin_builder *builder, int64_t time, struct bin value);

/*
 * Goes on with a scale from the same start that has twice the count or twice the step. The bins must have been
 * allocated, and may move.
 */
void bin_builder_enlarge(struct bin_builder *builder, const struct scale *larger);

/* Fills the bins up to @time, and leaves the rest unknown. */
void bin_builder_finish(struct bin_builder *builder, int64_t time);

struct bin bin_value_of_task(struct system_state *system, int32_t id);

static inline struct bin bin_value_of_cpu(const struct system_state *system, size_t cpu)
{
	uint32_t slot = system->cpus.at[cpu].running;

	if (slot == NO_SLOT)
		return (struct bin){ 0 };
	const struct task_state *task = &system->tasks.at[slot];

	return (struct bin){ .who = task_shown_id(task),
			     .known = BIN_FULL,
			     .busy = task_is_idle(task) ? 0 : BIN_FULL,
			     .marked = task_is_interrupted(task) ? BIN_FULL : 0 };
}

/*
 * The answer is valid only if the event began no new epoch. Asking saves much, as half of all state events are of
 * system calls, which change no lane.
 */
static inline bool event_may_change_bin_value(const struct state_event *event)
{
	return event->kind < STATE_ENTER || event->kind > STATE_RETURN ||
	       exec_context_is_interrupt(event->exec_context);
}

static inline void bin_builder_use(struct bin_builder *builder, int64_t time, struct bin value)
{
	if (memcmp(&builder->value, &value, sizeof(value)) != 0)
		bin_builder_change(builder, time, value);
}
