#include "model/spans/follower.h"

enum { FACTS_BETWEEN_REPORTS = 1 << 14 };

void follower_free(struct follower *follower)
{
	replay_free(&follower->replay);
}

const struct task_state *follower_task(struct follower *follower)
{
	return machine_task(follower_machine(follower), follower->id);
}

const struct task_state *follower_seek(struct follower *follower, const struct position *position)
{
	chronicle_seek(follower->chronicle, &follower->replay, position);
	return follower_task(follower);
}

static bool has_changed(const struct follower *follower, const struct task_state *task)
{
	return task->status != follower->status ||
	       (task->status != STATUS_UNKNOWN && !position_equal(&follower->since, &task->since));
}

static void after_fact(void *context, struct machine_state *machine, const struct fact *fact)
{
	struct follower *follower = context;

	if (fact->source != follower->source)
		return;
	if (follower->listener)
		follower->listener(follower->context, machine, fact);
	if (UNLIKELY(++follower->facts % FACTS_BETWEEN_REPORTS == 0) && follower->progress->report)
		follower->is_stopped |= !follower->progress->report(follower->progress->context, 0);
	follower->replay.is_halted = follower->is_stopped || has_changed(follower, follower_task(follower));
}

static bool advance(struct follower *follower, const struct position *to)
{
	follower->replay.listener = after_fact;
	follower->replay.context = follower;
	replay_advance(&follower->replay, to);
	follower->replay.listener = NULL;
	return follower->replay.is_halted && !follower->is_stopped;
}

/* From checkpoint @low, where it is as it was, to the last such one up to @high. */
static void skip_checkpoints(struct follower *follower, size_t low, size_t high)
{
	const struct checkpoint *checkpoints = follower->chronicle->checkpoints.at;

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
	const struct chronicle *chronicle = follower->chronicle;
	size_t next = chronicle_checkpoint_before(chronicle, &follower->replay.position) + 1;
	size_t last = chronicle_checkpoint_before(chronicle, limit);

	follower->status = follower_task(follower)->status;
	follower->since = follower_task(follower)->since;
	/* An unknown state looks the same however often it has been known in between. */
	if (!follower->listener && next < last && follower->status != STATUS_UNKNOWN) {
		if (advance(follower, &chronicle->checkpoints.at[next].position))
			return follower_task(follower);
		skip_checkpoints(follower, next, last);
	}
	return advance(follower, limit) ? follower_task(follower) : NULL;
}
