#include "base/threads/progress.h"

#include "base/clock.h"

#define LONGEST_WAIT (4 * MILLISECOND)

static bool is_watched(const struct progress *progress)
{
	return progress && progress->report;
}

static double share_of_whole(const struct progress *progress, double done)
{
	return progress->before + (1 - progress->before - progress->after) * done;
}

bool progress_report(const struct progress *progress, double done)
{
	return !is_watched(progress) || progress->report(progress->context, MIN(share_of_whole(progress, done), 1));
}

struct progress progress_part(const struct progress *whole, double from, double to)
{
	if (!whole)
		return (struct progress){ 0 };
	struct progress part = *whole;

	part.before = share_of_whole(whole, from);
	part.after = 1 - share_of_whole(whole, to);
	return part;
}

bool progress_wait(const struct progress *progress, double done, pthread_cond_t *changed, pthread_mutex_t *lock)
{
	if (!is_watched(progress)) {
		pthread_cond_wait(changed, lock);
		return true;
	}
	int64_t wake = clock_now() + LONGEST_WAIT;

	pthread_cond_clockwait(changed, lock, CLOCK_MONOTONIC,
			       &(struct timespec){ .tv_sec = wake / SECOND, .tv_nsec = wake % SECOND });
	pthread_mutex_unlock(lock);
	bool goes_on = progress_report(progress, done);

	pthread_mutex_lock(lock);
	return goes_on;
}
