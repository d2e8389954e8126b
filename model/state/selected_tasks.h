/* Finds the tasks that selected events are by or about, as the filter language's TASK takes that. */
#pragma once

#include "model/filter/selection.h"
#include "model/state/state_history.h"

/* Returns a flag for each of the history's task_stats, for the caller to free; or NULL if @progress stopped it. */
bool *find_selected_tasks(const struct state_history *history, struct selection *selection,
			  const struct progress *progress);
