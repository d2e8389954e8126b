/*
 * Perfetto knows a system call only by its number, but some events have only its name. This finds the number, in the
 * table of the first source that is asked about. A zeroed struct has not been asked yet.
 */
#pragma once

#include "base/containers/string_table.h"
#include "loader/recording.h"

struct numbered_syscalls {
	const char *assumed_machine; /* if it is set, the source's machine is unknown, and the numbers are this one's */

	/* The members below are private. */
	const struct source *source;
	struct string_table names;
	VEC(uint32_t) numbers; /* by a name's place in @names */
};

/* Returns false if the call is not known, or is of another source than the first. */
bool numbered_syscalls_find(struct numbered_syscalls *syscalls, const struct source *source, struct slice name,
			    uint64_t *number);
void numbered_syscalls_free(struct numbered_syscalls *syscalls);
