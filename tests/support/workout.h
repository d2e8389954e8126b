/* Everything that the browser would do with a recording, for one that may be damaged in any way. */
#pragma once

#include "tests/support/opened.h"

/* The rows must be in order and as many as the index says, and all text must be safe to show. That is left in @said. */
void work_out(struct opened *opened);

void check_is_safe_to_show(struct slice text);
