/*
 * Whose name a task_rename changes, where the event has no pid. Its own task is the renamer, and usually the renamed;
 * but pthread_setname_np() can name another thread, which often has the same old name.
 */
#pragma once

#include "base/containers/vec.h"
#include "loader/event/task_fields.h"

struct rename_candidate {
	int32_t task;
	bool is_renamer;
	const struct task_name *now;   /* its present name; NULL if that is not known */
	const struct task_name *saved; /* its name in the file's saved list; NULL if it is not there */
};

struct rename {
	struct task_name old_name, new_name;
	bool are_saved_names_last;		 /* the saved names are the tasks' last, which a cut's are not */
	VEC(struct rename_candidate) candidates; /* the renamer, and the threads that it is known to have made */
};

/*
 * Leaves only the candidate that was renamed. Several are left if it may be any of them, and none if it is some other
 * task.
 */
void rename_narrow(struct rename *rename);
