/*
 * The forms of the short text: the one table that says how the events that people read most are worded. It has ftrace's
 * names for events and fields, so it serves every format.
 *
 * A form is made of clauses. A clause is text in which "{writer field ...}" stands for what that writer (writers.h)
 * makes of those fields. A clause is left out if the event lacks one of its fields, or if a writer has nothing to say.
 * An event takes the first of its forms whose first clause is not left out, and failing that the general rule.
 */
#pragma once

#include <stddef.h>

enum { MOST_LATER_CLAUSES = 4 };

struct brief_form {
	const char *system;
	const char *events; /* with spaces between */
	const char *first;
	const char *later[MOST_LATER_CLAUSES]; /* each follows a comma */
	const char *unless_field;	       /* the form is not for a type that has this field; may be NULL */
};

/* The last entry has no system. */
extern const struct brief_form brief_forms[];
