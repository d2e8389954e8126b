/*
 * Long work tells how far it has got through a progress, and learns from it when to stop. Every function here accepts
 * NULL, for work that nobody watches.
 */
#pragma once

#include <pthread.h>

#include "base/threads/pool.h"

struct progress {
	/* It is called on the thread that runs the work, with @done from 0 to 1. Returning false stops the work. */
	bool (*report)(void *context, double done);
	void *context;
	bool is_background; /* any other work on the pool goes first */
	/*
	 * If the work is one step of a larger whole, these are the shares of the whole that come before it and after
	 * it.
	 */
	double before, after;
};

/* Returns false if the work is to stop. */
bool progress_report(const struct progress *progress, double done);

/* Returns the progress for a step that takes @whole from @from to @to. */
struct progress progress_part(const struct progress *whole, double from, double to);

/*
 * Waits for @changed as pthread_cond_wait() does, but only for a moment, and then reports @done with @lock released.
 * So a loop round it can be stopped even if nothing ever changes.
 */
bool progress_wait(const struct progress *progress, double done, pthread_cond_t *changed, pthread_mutex_t *lock);

static inline bool progress_is_background(const struct progress *progress)
{
	return progress && progress->is_background;
}

static inline enum urgency progress_urgency(const struct progress *progress)
{
	return progress_is_background(progress) ? URGENCY_IDLE : URGENCY_AWAITED;
}
