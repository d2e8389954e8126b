#include "tui/history_task.h"

#include <stdio.h>

#include "model/state/saved_history.h"
#include "tui/state.h"

static void *make(void *trace, const struct progress *progress)
{
	return state_history_get(trace, progress);
}

void history_task_start(struct browser *browser)
{
	browser->history_task.background_task =
		(struct background_task){ .run = make, .context = browser->trace, .is_background = true };
	background_task_poll(&browser->history_task.background_task);
}

void history_task_free(struct history_task *history_task)
{
	struct state_history *history = background_task_reset(&history_task->background_task);

	replay_free(&history_task->at_cursor);
	state_history_free(history);
}

const struct state_history *history_task_result(struct browser *browser)
{
	if (browser->knows_index)
		background_task_poll(&browser->history_task.background_task);
	return browser->history_task.background_task.result;
}

const char *history_task_status_text(struct browser *browser)
{
	struct history_task *history_task = &browser->history_task;

	snprintf(history_task->status_text.text, sizeof(history_task->status_text.text), "Following tasks: %d%%",
		 history_task->background_task.percent);
	return browser->knows_index ? history_task->status_text.text : "Waiting for the index.";
}

struct snapshot history_task_snapshot(struct browser *browser, const struct source *source, bool sorts)
{
	const struct state_history *history = history_task_result(browser);
	struct position after = position_after(*viewport_cursor(&browser->viewport));

	state_history_seek(history, &browser->history_task.at_cursor, &after);
	return snapshot_take(history, &browser->history_task.at_cursor, source, sorts);
}
