#include "model/timeline/ranking.h"

static int64_t figure_of(const struct task_stats *task, enum ranking ranking)
{
	return ranking == RANK_BY_LONGEST_WAIT ? task->longest_wait : task->run_time;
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
		int64_t figure = figure_of(task, ranking);

		if (task->id <= 0 || figure <= (count == most ? figure_of(ranked[most - 1], ranking) : 0))
			continue;
		size_t place = place_of_id(task, ranked, count);

		if (place < count && figure <= figure_of(ranked[place], ranking))
			continue;
		if (place == most)
			place--;
		else if (place == count)
			count++;
		for (; place && figure_of(ranked[place - 1], ranking) < figure; place--)
			ranked[place] = ranked[place - 1];
		ranked[place] = task;
	}
	return count;
}
