#include "model/why/path_trail.h"

#include "model/times.h"

enum { LEAST_SHARE = 100 };

void path_trail_free(struct path_trail *trail)
{
	vec_free(trail->steps);
}

static void add_piece(void *context, const struct path *path, const struct path_piece *piece)
{
	struct path_trail *trail = context;
	const struct path_step *last = trail->steps.count ? vec_last(trail->steps) : NULL;
	struct path_step step = { .begin = piece->begin,
				  .task = piece->task,
				  .culprit = piece->culprit,
				  .is_running = piece->cause == CAUSE_RUNNING };
	bool goes_on = last && last->task == step.task &&
		       (piece->cause == CAUSE_INTERRUPTS ||
			(last->culprit == step.culprit && last->is_running == step.is_running));

	(void)path;
	trail->end = piece->end;
	if (!goes_on)
		vec_push(trail->steps, step);
}

struct piece_visitor path_trail_filler(struct path_trail *trail)
{
	return (struct piece_visitor){ .visit = add_piece, .context = trail };
}

const struct path_step *path_trail_step(const struct path_trail *trail, int64_t from, int64_t to)
{
	if (!trail->steps.count)
		return NULL;
	from = MAX(from, trail->steps.at[0].begin);
	to = MIN(to, trail->end);
	if (to <= from)
		return NULL;
	int64_t middle = from + time_difference(to, from) / 2;

	return &trail->steps.at[vec_count_leading(step, trail->steps, step->begin <= middle) - 1];
}

struct task_list {
	int32_t *tasks;
	size_t count, most;
};

static void add_task(struct task_list *list, int32_t task)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->tasks[i] == task)
			return;
	if (task && list->count < list->most)
		list->tasks[list->count++] = task;
}

static void add_sleepers(struct task_list *list, const struct path *path, uint32_t via)
{
	if (via == NO_SLEEPER)
		return;
	add_sleepers(list, path, path->sleepers.at[via].via);
	add_task(list, path->sleepers.at[via].task);
}

size_t path_main_tasks(const struct path *path, int32_t *tasks, size_t most)
{
	struct task_list list = { .tasks = tasks, .most = most };

	add_task(&list, path->task);
	vec_each(leaf, path->leaves) {
		if (leaf > path->leaves.at && leaf->time < time_difference(path->end, path->begin) / LEAST_SHARE)
			break;
		add_sleepers(&list, path, leaf->longest.via);
		add_task(&list, leaf->longest.task);
		add_task(&list, leaf->longest.culprit);
	}
	return list.count;
}
