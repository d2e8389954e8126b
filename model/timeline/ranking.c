#include "model/timeline/ranking.h"

/* The other ranking breaks ties, so that tasks which were never seen to wait still fill the screen. */
static bool ranks_before(const struct task_stats *a, const struct task_stats *b, enum ranking ranking)
{
	bool is_by_wait =
		ranking == RANK_BY_LONGEST_WAIT ? a->longest_wait != b->longest_wait : a->run_time == b->run_time;

	return is_by_wait ? a->longest_wait > b->longest_wait : a->run_time > b->run_time;
}

/* Returns @count if no task of that id is among them. */
static size_t place_of_id(const struct task_stats *task, const struct task_stats **ranked, size_t count)
{
	size_t place = 0;

	while (place < count && (ranked[place]->id != task->id || ranked[place]->source != task->source))
		place++;
	return place;
}

size_t rank_tasks(const struct state_history *history, enum ranking ranking, const struct task_stats **ranked,
		  size_t most)
{
	size_t count = 0;

	if (!most)
		return 0;
	vec_each(task, history->task_stats) {
		if (task->id <= 0 || (!task->run_time && !task->longest_wait))
			continue;
		if (count == most && !ranks_before(task, ranked[most - 1], ranking))
			continue;
		size_t place = place_of_id(task, ranked, count);

		if (place < count && !ranks_before(task, ranked[place], ranking))
			continue;
		if (place == most)
			place--;
		else if (place == count)
			count++;
		for (; place && ranks_before(task, ranked[place - 1], ranking); place--)
			ranked[place] = ranked[place - 1];
		ranked[place] = task;
	}
	return count;
}
