#include "tui/background_task.h"

#include "base/threads/thread.h"

static bool report(void *context, double progress)
{
	struct background_task *background_task = context;

	background_task->percent = (int)(100 * progress);
	return !background_task->is_stopping;
}

static void *run(void *context)
{
	struct background_task *background_task = context;
	void *result =
		background_task->run(background_task->context,
				     &(struct progress){ report, background_task, background_task->is_background });

	background_task->has_ended = true;
	return result;
}

void background_task_start(struct background_task *background_task)
{
	background_task->is_stopping = background_task->has_ended = false;
	background_task->percent = 0;
	background_task->result = NULL;
	if (!(background_task->is_under_way = thread_start(&background_task->thread, run, background_task, true)))
		memory_exhausted();
}

void background_task_stop(struct background_task *background_task)
{
	background_task->is_stopping = true;
	if (background_task->is_under_way)
		pthread_join(background_task->thread, &background_task->result);
	background_task->is_under_way = false;
}

bool background_task_poll(struct background_task *background_task)
{
	if (background_task->has_ended)
		background_task_stop(background_task);
	return !background_task->is_under_way;
}
