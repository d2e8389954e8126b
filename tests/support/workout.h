/* Everything that the browser would do with a recording, for one that may be damaged in any way. */
#pragma once

#include "tests/support/opened.h"

/* The rows must be in order and as many as the index says, and all text must be safe to show. That is left in @said. */
void work_out(struct opened *opened);

enum workout_part {
	WORKOUT_TEXT = 1 << 0,
	WORKOUT_BRIEF = 1 << 1,
	WORKOUT_DETAILS = 1 << 2,
	WORKOUT_FACTS = 1 << 3, /* the header, the buffers and the damage */
	WORKOUT_STATE = 1 << 4,
};

/* The order and the count of the rows are checked whatever the @parts. */
void work_out_parts(struct opened *opened, unsigned parts);

void check_is_safe_to_show(struct slice text);
