/* A long pass on a thread of its own, so that keys are answered meanwhile. It must stay where it is until it ends. */
#pragma once

#include "model/state/replay.h"

struct background_task {
	/* It returns NULL if @progress told it to stop. */
	void *(*run)(void *context, const struct progress *progress);
	void *context;
	bool is_background; /* any other work goes first */
	void *result;	    /* the caller's, once background_task_poll() or background_task_stop() has seen the end */

	/* The background task's own. */
	pthread_t thread;
	bool is_under_way;
	atomic_bool is_stopping, has_ended;
	atomic_int percent;
};

void background_task_start(struct background_task *background_task);

/* False while it is under way. */
bool background_task_poll(struct background_task *background_task);

/* Waits for the end, which may still leave a result. */
void background_task_stop(struct background_task *background_task);
