/*
 * This stands in for base/threads/pool.c. It has no threads: whoever would wait for one does a step of a job instead.
 * Under ASan, threads take longer to start and to wake than most inputs do, and they make an input's coverage vary.
 */
#include "base/threads/pool.h"

#include <pthread.h>

#include "base/containers/vec.h"
#include "tests/support/check.h"

struct pool {
	VEC(struct job *) jobs;
	struct pool *older;
};

static struct pool *newest;

unsigned pool_default_threads(void)
{
	return 1;
}

struct pool *pool_new(unsigned threads, bool is_polite)
{
	struct pool *pool = NEW(struct pool);

	(void)threads, (void)is_polite;
	pool->older = newest;
	return newest = pool;
}

void pool_free(struct pool *pool)
{
	assert_ptr_equal(pool, newest);
	newest = pool->older;
	vec_free(pool->jobs);
	free(pool);
}

unsigned pool_threads(const struct pool *pool)
{
	(void)pool;
	return 1;
}

void pool_submit(struct pool *pool, struct job *job)
{
	job->submissions++;
	if (!job->is_queued)
		vec_push(pool->jobs, job);
	job->is_queued = true;
}

void pool_cancel(struct pool *pool, struct job *job)
{
	size_t kept = 0;

	vec_each(queued, pool->jobs)
		if (*queued != job)
			pool->jobs.at[kept++] = *queued;
	pool->jobs.count = kept;
	job->is_queued = false;
}

static void run_one_step(void)
{
	struct job *job = NULL;

	vec_each(queued, newest->jobs)
		if (!(*queued)->running && (!job || (*queued)->urgency > job->urgency))
			job = *queued;
	check(job, "a wait would never end, as no job is left");
	unsigned submissions = job->submissions;

	job->running++;
	bool has_more = job->step(job->context);

	job->running--;
	if (!has_more && submissions == job->submissions)
		pool_cancel(newest, job);
}

/* The linker sends each wait here, and chooses these names. To the caller it is a wakeup, perhaps a spurious one. */
/* NOLINTBEGIN(clang-diagnostic-reserved-identifier) */
__typeof__(pthread_cond_wait) __wrap_pthread_cond_wait;

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock)
{
	(void)condition;
	pthread_mutex_unlock(lock);
	run_one_step();
	return pthread_mutex_lock(lock);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */
