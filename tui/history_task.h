/* The browser's state history, made in the background once the trace is indexed, and the state at the cursor. */
#pragma once

#include "base/text/number.h"
#include "base/threads/background_task.h"
#include "model/state/snapshot.h"

struct browser;

struct history_task {
	struct background_task background_task;
	struct replay at_cursor;
	struct short_text status_text;
};

void history_task_start(struct browser *browser);
void history_task_free(struct history_task *history_task);

/* NULL until it is ready; a view then says history_task_status_text(), and gives PACE_WAITING. */
const struct state_history *history_task_result(struct browser *browser);
const char *history_task_status_text(struct browser *browser);

/* Just after the cursor's row. There must be a state history and a cursor; it is valid until the cursor moves. */
struct snapshot history_task_snapshot(struct browser *browser, const struct source *source, bool sorts);
