/*
 * Long work on a thread of its own, so that the caller's stays free to answer keys. The work is mostly a pass, which
 * in turn feeds the pool. The struct must not move while the task is under way.
 */
#pragma once

#include <stdatomic.h>

#include "base/threads/progress.h"

/* Set the first three members; the rest starts as zeros. */
struct background_task {
	/* This does the work, on the task's thread. It returns NULL if @progress told it to stop. */
	void *(*run)(void *context, const struct progress *progress);
	void *context;
	bool is_background; /* any other work on the pool goes first */

	void *result; /* the caller's to free; NULL until the end has been seen */
	atomic_int percent;
	enum { TASK_NOT_BEGUN, TASK_UNDER_WAY, TASK_ENDED } stage;

	/* Only background_task.c uses these. */
	pthread_t thread;
	atomic_bool is_stopping, has_returned;
};

/* Begins the task if that has not been done, and returns true once it has ended. It never waits. */
bool background_task_poll(struct background_task *task);

/* Tells the task to stop, without waiting for that. Returns false if it had been told already. */
bool background_task_interrupt(struct background_task *task);

/* Stops the task, waits for it, and hands over any result that it left. The next poll would begin it afresh. */
void *background_task_reset(struct background_task *task);
