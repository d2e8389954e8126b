/* A long pass on a thread of its own, so that keys are answered meanwhile. It must stay where it is until it ends. */
#pragma once

#include "model/state/replay.h"

struct errand {
	/* It returns NULL if @progress told it to stop. */
	void *(*run)(void *context, const struct progress *progress);
	void *context;
	bool is_background; /* any other work goes first */
	void *result;	    /* the caller's, once errand_poll() or errand_stop() has seen the end */

	/* The errand's own. */
	pthread_t thread;
	bool is_under_way;
	atomic_bool is_stopping, has_ended;
	atomic_int percent;
};

void errand_start(struct errand *errand);

/* False while it is under way. */
bool errand_poll(struct errand *errand);

/* Waits for the end, which may still leave a result. */
void errand_stop(struct errand *errand);
