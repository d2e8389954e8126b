/* What a CPU or a task did, boiled down to a row of cells of equal length in time. */
#pragma once

#include "model/state/machine.h"

enum { CELL_FULL = 255 };

/* The three shares are of CELL_FULL, and are 0 only for none at all. */
struct cell {
	int32_t who; /* in a CPU's lane, the task that ran most, if any did; in a task's, minus its usual status */
	uint8_t known, busy;
	uint8_t marked; /* a CPU is in an interrupt, or a task is waiting for one */
	bool has_gap;	/* events are missing */
};

struct scale {
	int64_t start;
	uint64_t step; /* at least 1 */
	size_t count;
};

/* With cells as short as will let @count of them cover both times. */
struct scale scale_over(int64_t first, int64_t last, size_t count);

static inline int64_t scale_time(const struct scale *scale, size_t index)
{
	return (int64_t)((uint64_t)scale->start + index * scale->step);
}

/* The count for a time after the last cell, and 0 for one before the first. */
static inline size_t scale_index(const struct scale *scale, int64_t time)
{
	return time < scale->start ? 0
				   : (size_t)MIN(((uint64_t)time - (uint64_t)scale->start) / scale->step, scale->count);
}

enum { CONTENDERS = 4 };

/* Set the first two members. Time only goes forward. */
struct painter {
	struct scale scale;
	struct cell *cells; /* zeroed */
	/* The painter's own. */
	struct cell brush;
	size_t index;
	uint64_t filled;
	double known, busy, marked;
	struct contender {
		int32_t who;
		double weight;
	} contenders[CONTENDERS];
};

/* Paint up to @time as before, and from there with @brush. */
void painter_change(struct painter *painter, int64_t time, struct cell brush);

/* Paint up to @time, and leave the rest unknown. */
void painter_finish(struct painter *painter, int64_t time);

struct cell brush_of_task(struct machine_state *machine, int32_t id);

static inline struct cell brush_of_cpu(const struct machine_state *machine, size_t cpu)
{
	uint32_t slot = machine->cpus.at[cpu].running;

	if (slot == NO_SLOT)
		return (struct cell){ 0 };
	const struct task_state *task = &machine->tasks.at[slot];

	return (struct cell){ task_shown_id(task), CELL_FULL, task_is_idle(task) ? 0 : CELL_FULL,
			      task_is_interrupted(task) ? CELL_FULL : 0 };
}

/* Within one epoch. Half of all facts are of system calls, which change no lane. */
static inline bool fact_may_change_brush(const struct fact *fact)
{
	return fact->kind < FACT_ENTER || fact->kind > FACT_RETURN || mode_is_interrupt(fact->mode);
}

static inline void painter_use(struct painter *painter, int64_t time, struct cell brush)
{
	if (memcmp(&painter->brush, &brush, sizeof(brush)) != 0)
		painter_change(painter, time, brush);
}
