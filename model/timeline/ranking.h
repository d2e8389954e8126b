/* Which tasks most deserve a lane, by the state history's totals for the whole recording. */
#pragma once

#include "model/state/state_history.h"

enum ranking { RANK_BY_LONGEST_WAIT, RANK_BY_RUN_TIME };

/*
 * Puts up to @most tasks in @ranked, the first in rank first, and returns their number. It leaves out those that
 * neither ran nor waited. An id that several tasks have had is there once, for the one that ranks highest.
 */
size_t rank_tasks(const struct state_history *history, enum ranking ranking, const struct task_stats **ranked,
		  size_t most);
