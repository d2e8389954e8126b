/*
 * The thread pool. A job is a function that does one short step of work and is called again, on every free thread at
 * once, until it finds none left. The most urgent job goes first, so short steps are what makes jobs cancellable and
 * lets a later one overtake.
 */
#pragma once

#include <stdbool.h>

enum urgency { URGENCY_IDLE, URGENCY_BACKGROUND, URGENCY_INDEX, URGENCY_AWAITED };

struct job {
	bool (*step)(void *context); /* returns false when there is nothing more to begin */
	void *context;
	enum urgency urgency;
	unsigned most_threads; /* that may be in a step at once; 0 for all */
	/* Only pool.c uses these. */
	struct job *next;
	unsigned running, submissions;
	bool is_queued;
};

struct pool;

/* Returns the number of CPUs that the process may use. */
unsigned pool_default_threads(void);

/* A @threads of 0 means the default. Polite threads never preempt the caller's; see thread_start(). */
struct pool *pool_new(unsigned threads, bool is_polite);
/* Waits for the steps under way, and drops the jobs that are left. */
void pool_free(struct pool *pool);
unsigned pool_threads(const struct pool *pool);

/* Submit a job again whenever it has new work, even if it is still queued. */
void pool_submit(struct pool *pool, struct job *job);

/* Begins no more steps, and waits for those under way. Call it before freeing any job that was submitted. */
void pool_cancel(struct pool *pool, struct job *job);
