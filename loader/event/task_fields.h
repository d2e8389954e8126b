/* Task names, and reading them from the fields that loader/kernel/event_rules.h has picked out as namings. */
#pragma once

#include "loader/event/type.h"

enum { TASK_NAME_SIZE = 16 };

/* Shown for a task that has no name. */
#define UNNAMED_TASK "<...>"
#define RELEASED_TASK "<exiting>"

/* As the kernel keeps it: at most 15 bytes, padded with NULs. */
struct task_name {
	union {
		char text[TASK_NAME_SIZE];
		int32_t parent; /* instead, from a naming that is inherited or of a thread */
	};
};

struct task_name task_name_from(struct slice name);

static inline bool task_name_equal(const struct task_name *a, const struct task_name *b)
{
	return memcmp(a->text, b->text, sizeof(a->text)) == 0;
}

/* False if this event names no task after all. The idle task is never named. */
bool naming_read(const struct naming *naming, struct slice payload, int32_t *task, struct task_name *name);
