/* A task's work comes in cycles: a timer or a device wakes it, and it runs and waits for others until it is done. */
#pragma once

#include "model/schedule/wakers.h"

struct cycle_start {
	int64_t time;
	int64_t slept; /* how long the sleep before it was */
	bool is_of_timer;
};

/*
 * Finds where the cycle that a running task is in at @time began. That is its latest wakeup by a timer or an interrupt,
 * if only a few sleeps came after it; or else its latest wakeup of all. Returns false if none is known.
 */
bool find_cycle_start(struct schedule *schedule, int32_t task, int64_t time, struct cycle_start *found);

/* The periods of tasks, as their timers have shown them so far. A zeroed struct knows of none. */
struct rhythm;
struct periods {
	struct idmap numbers;
	VEC(struct rhythm) rhythms;
};

struct overrun {
	int64_t begin, end; /* from when its timer was due until it slept on the next */
	int64_t period;
};

/*
 * Takes the @start of each wakeup of a task by its timer, in order, with the time at which the task was @woken.
 * Returns true if the task has a period, and its cycle before this one took longer.
 */
bool periods_take(struct periods *periods, struct schedule *schedule, int32_t task, const struct delay_start *start,
		  int64_t woken, struct overrun *overrun);
void periods_free(struct periods *periods);
