/* Task names, and how to read one from an event. loader/kernel/event_rules.h says which fields hold them. */
#pragma once

#include "loader/event/type.h"

enum { TASK_NAME_SIZE = 16 };

/* These are shown for a task whose name is not known, and for one whose id has been released. */
#define UNNAMED_TASK "<...>"
#define RELEASED_TASK "<exiting>"

/* A task's name as the kernel keeps it: at most 15 bytes, padded with NULs. */
struct task_name {
	union {
		char text[TASK_NAME_SIZE];
		int32_t parent; /* in place of the text, if naming_tells_parent() */
	};
};

struct task_name task_name_from(struct slice name);

static inline bool task_name_equal(const struct task_name *a, const struct task_name *b)
{
	return memcmp(a->text, b->text, sizeof(a->text)) == 0;
}

/* Returns false if this event names no task after all. The idle task is never named. */
bool naming_read(const struct naming *naming, struct slice payload, int32_t *task, struct task_name *name);
