#include "model/why/follower.h"

enum { EVENTS_BETWEEN_REPORTS = 1 << 14 };

void follower_free(struct follower *follower)
{
	replay_free(&follower->replay);
}

const struct task_state *follower_task(struct follower *follower)
{
	return system_state_task(follower_system(follower), follower->id);
}

const struct task_state *follower_seek(struct follower *follower, const struct position *position)
{
	state_history_seek(follower->history, &follower->replay, position);
	return follower_task(follower);
}

static bool has_changed(const struct follower *follower, const struct task_state *task)
{
	return task->status != follower->status ||
	       (task->status != STATUS_UNKNOWN && !position_equal(&follower->since, &task->since));
}

static void after_event(void *context, struct system_state *system, const struct state_event *event)
{
	struct follower *follower = context;

	if (event->source != follower->source)
		return;
	if (follower->listener)
		follower->listener(follower->context, system, event);
	if (UNLIKELY(++follower->events % EVENTS_BETWEEN_REPORTS == 0))
		follower->is_stopped |= !progress_report(follower->progress, 0);
	follower->replay.is_halted = follower->is_stopped || has_changed(follower, follower_task(follower));
}

static bool advance(struct follower *follower, const struct position *to)
{
	follower->replay.listener = after_event;
	follower->replay.context = follower;
	replay_advance(&follower->replay, to);
	follower->replay.listener = NULL;
	return follower->replay.is_halted && !follower->is_stopped;
}

/*
 * The task is unchanged at checkpoint @low. This moves to the last checkpoint up to @high at which that still holds.
 * Its status and the time at which that began are compared, so once it has changed it never looks unchanged again. The
 * stride doubles, as most sleeps are short, and the search turns into a bisection once it has overshot.
 */
static void skip_checkpoints(struct follower *follower, size_t low, size_t high)
{
	const struct checkpoint *checkpoints = follower->history->checkpoints.at;

	for (size_t stride = 1; low < high; stride = MIN(2 * stride, high)) {
		size_t probe = low + MIN(stride, (high - low + 1) / 2);

		if (has_changed(follower, follower_seek(follower, &checkpoints[probe].position)))
			high = probe - 1;
		else
			low = probe;
	}
	follower_seek(follower, &checkpoints[low].position);
}

const struct task_state *follower_next(struct follower *follower, const struct position *limit)
{
	const struct state_history *history = follower->history;
	size_t next = state_history_checkpoint_before(history, &follower->replay.position) + 1;
	size_t last = state_history_checkpoint_before(history, limit);

	follower->status = follower_task(follower)->status;
	follower->since = follower_task(follower)->since;
	/* Checkpoints cannot be skipped from an unknown status, which looks the same after being known in between. */
	if (!follower->listener && next < last && follower->status != STATUS_UNKNOWN) {
		if (advance(follower, &history->checkpoints.at[next].position))
			return follower_task(follower);
		skip_checkpoints(follower, next, last);
	}
	return advance(follower, limit) ? follower_task(follower) : NULL;
}
