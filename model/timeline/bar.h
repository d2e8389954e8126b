/* A named stretch of time, as the timeline draws it under a lane. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/containers/vec.h"

struct bar {
	int64_t begin, end;
	uint32_t label;
	bool has_begin, has_end; /* false where it went on unseen, or while its task was off this CPU */
};

/* This is a VEC with a name, so that it can be pointed at. */
struct bars {
	struct bar *at;
	size_t count, capacity;
};
