/*
 * Ids and numbers differ between runs, so things are matched by a group's name, in which each number is a star:
 * kworker/3:1 is of kworker/ and a star. All zeros is an empty table.
 */
#pragma once

#include "base/containers/string_table.h"
#include "base/text/text.h"

/* This says which numbers in a name mean nothing in another run. */
enum numbers_ignored { IGNORES_NO_NUMBERS, IGNORES_ADDRESSES, IGNORES_ALL_NUMBERS };

struct group_names {
	struct string_table keys;  /* the first is empty */
	VEC(const char *) members; /* by key: the one name that the group has had, or NULL if it has had several */
};

void group_names_free(struct group_names *names);

void group_name_write(struct slice name, enum numbers_ignored ignored, struct text *out);

/* Returns the number of the name's group, which is 0 for an empty name. */
uint32_t group_names_add(struct group_names *names, struct slice name, enum numbers_ignored ignored);

static inline const char *group_names_key(const struct group_names *names, uint32_t group)
{
	return group ? names->keys.all.at[group].at : "";
}
