#include "base/threads/background_task.h"

#include "base/memory.h"
#include "base/threads/thread.h"

static bool report(void *context, double done)
{
	struct background_task *task = context;

	task->percent = (int)(100 * done);
	return !task->is_stopping;
}

static void *run(void *context)
{
	struct background_task *task = context;
	struct progress progress = { .report = report, .context = task, .is_background = task->is_background };
	void *result = task->run(task->context, &progress);

	task->has_returned = true;
	return result;
}

static void join(struct background_task *task)
{
	if (task->stage == TASK_UNDER_WAY)
		pthread_join(task->thread, &task->result);
	task->stage = TASK_ENDED;
}

bool background_task_poll(struct background_task *task)
{
	if (task->stage == TASK_NOT_BEGUN) {
		task->stage = TASK_UNDER_WAY;
		if (!thread_start(&task->thread, run, task, true))
			memory_exhausted();
	}
	if (task->has_returned)
		join(task);
	return task->stage == TASK_ENDED;
}

bool background_task_interrupt(struct background_task *task)
{
	return !atomic_exchange(&task->is_stopping, true);
}

void *background_task_reset(struct background_task *task)
{
	background_task_interrupt(task);
	join(task);
	void *result = task->result;

	*task = (struct background_task){ .run = task->run,
					  .context = task->context,
					  .is_background = task->is_background };
	return result;
}
