/*
 * This is an unbounded array of zeroed items that never move, so threads can use it while it grows. Segment k holds
 * SLOTS_FIRST << k items and is allocated on first use. A zeroed struct is an empty array.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/memory.h"

enum { SLOTS_FIRST = 16, SLOTS_SEGMENTS = 29 };

struct slots {
	_Atomic(char *) segments[SLOTS_SEGMENTS];
};

char *slots_add_segment(struct slots *slots, unsigned segment, size_t item_size);
void slots_free(struct slots *slots);

static inline void *slots_at(struct slots *slots, uint32_t index, size_t item_size)
{
	unsigned segment = 31 - (unsigned)__builtin_clz(index / SLOTS_FIRST + 1);
	uint32_t first = ((1U << segment) - 1) * SLOTS_FIRST;
	char *items = atomic_load_explicit(&slots->segments[segment], memory_order_acquire);

	if (UNLIKELY(!items))
		items = slots_add_segment(slots, segment, item_size);
	return items + (size_t)(index - first) * item_size;
}
