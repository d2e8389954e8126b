/* Which tasks the user asks about: one by its id, all of one name, or those with a real-time priority. */
#pragma once

#include "model/trace.h"

/* All zeros chooses every task. */
struct task_choice {
	bool has_id;
	int32_t id;
	const char *name; /* alone, or with its id as in "high-167"; may be NULL */
	bool is_real_time_only;
};

/* Takes digits as an id, and anything else as a name, which it borrows. Returns false if @typed can be neither. */
bool task_choice_parse(struct task_choice *choice, const char *typed);

static inline bool task_choice_narrows(const struct task_choice *choice)
{
	return choice->has_id || choice->name || choice->is_real_time_only;
}

/* @name is the one that the task has at the time in question. It is empty if that is not known. */
bool task_choice_has(const struct task_choice *choice, int32_t id, const char *name, int priority);
