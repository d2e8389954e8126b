#include "base/threads/pool.h"

#include <sched.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads/thread.h"

struct pool {
	pthread_mutex_t lock;
	pthread_cond_t has_work, step_ended;
	struct job *queue; /* most urgent first */
	bool is_stopping;
	unsigned thread_count;
	pthread_t *threads;
};

static void dequeue(struct pool *pool, struct job *job)
{
	for (struct job **link = &pool->queue; *link; link = &(*link)->next) {
		if (*link == job) {
			*link = job->next;
			break;
		}
	}
	job->is_queued = false;
}

static struct job *next_job(const struct pool *pool)
{
	struct job *job = pool->queue;

	while (job && job->most_threads && job->running >= job->most_threads)
		job = job->next;
	return job;
}

static void *work(void *context)
{
	struct pool *pool = context;

	pthread_mutex_lock(&pool->lock);
	while (!pool->is_stopping) {
		struct job *job = next_job(pool);

		if (!job) {
			pthread_cond_wait(&pool->has_work, &pool->lock);
			continue;
		}
		unsigned submissions = job->submissions;

		job->running++;
		pthread_mutex_unlock(&pool->lock);
		bool has_more = job->step(job->context);

		pthread_mutex_lock(&pool->lock);
		/* If the job was submitted again during the step, it may have new work, so it stays queued. */
		if (!has_more && submissions == job->submissions)
			dequeue(pool, job);
		if (--job->running == 0)
			pthread_cond_broadcast(&pool->step_ended);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

unsigned pool_default_threads(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : CPU_SETSIZE;
}

struct pool *pool_new(unsigned threads, bool is_polite)
{
	struct pool *pool = NEW(struct pool);
	unsigned wanted = threads ? threads : pool_default_threads();

	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->has_work, NULL);
	pthread_cond_init(&pool->step_ended, NULL);
	pool->threads = NEW_ARRAY(pthread_t, wanted);
	while (pool->thread_count < wanted && thread_start(&pool->threads[pool->thread_count], work, pool, is_polite))
		pool->thread_count++;
	if (!pool->thread_count)
		memory_exhausted();
	return pool;
}

void pool_free(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->is_stopping = true;
	pthread_cond_broadcast(&pool->has_work);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned i = 0; i < pool->thread_count; i++)
		pthread_join(pool->threads[i], NULL);
	free(pool->threads);
	free(pool);
}

unsigned pool_threads(const struct pool *pool)
{
	return pool->thread_count;
}

void pool_submit(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	job->submissions++;
	if (!job->is_queued) {
		struct job **link = &pool->queue;

		while (*link && (*link)->urgency >= job->urgency)
			link = &(*link)->next;
		job->next = *link;
		job->is_queued = true;
		*link = job;
	}
	pthread_cond_broadcast(&pool->has_work);
	pthread_mutex_unlock(&pool->lock);
}

void pool_cancel(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	dequeue(pool, job);
	while (job->running)
		pthread_cond_wait(&pool->step_ended, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
