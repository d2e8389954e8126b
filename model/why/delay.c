/* Which of a path's causes, tasks and culprits is the one to name. */
#include "model/why/path.h"

static const struct sleeper *outermost_lock_above(const struct path *path, uint32_t via)
{
	const struct sleeper *outermost = NULL;

	for (; via != NO_SLEEPER; via = path->sleepers.at[via].via)
		if (path->sleepers.at[via].cause == CAUSE_LOCK)
			outermost = &path->sleepers.at[via];
	return outermost;
}

/* The task and the culprit are those with the most of that cause, over all the sleepers that waited for them. */
static const struct path_share *main_leaf_of(const struct path *path, enum cause cause)
{
	vec_each(share, path->causes) {
		if (share->longest.cause != cause)
			continue;
		vec_each(leaf, path->leaves)
			if (leaf->longest.cause == cause && leaf->longest.task == share->longest.task &&
			    leaf->longest.culprit == share->longest.culprit && piece_is_delay(&leaf->longest))
				return leaf;
	}
	return NULL;
}

struct delay path_delay(const struct path *path)
{
	int64_t times[CAUSE_COUNT] = { 0 };
	struct delay delay = { 0 };

	vec_each(leaf, path->leaves) {
		if (!piece_is_delay(&leaf->longest))
			continue;
		delay.time += leaf->time;
		times[leaf->longest.cause] += leaf->time;
	}
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (times[cause] > times[delay.cause])
			delay.cause = cause;
	delay.cause_time = times[delay.cause];
	delay.leaf = main_leaf_of(path, delay.cause);
	if (!delay.leaf)
		return delay;
	delay.lock = outermost_lock_above(path, delay.leaf->longest.via);
	/* These two are faults in themselves, and remain the thing to mend when they strike a lock's holder. */
	if (delay.lock && delay.cause != CAUSE_PRIORITY_INVERSION && !cause_is_throttling(delay.cause)) {
		delay.cause = CAUSE_LOCK;
		delay.cause_time = delay.lock->time;
	}
	return delay;
}
