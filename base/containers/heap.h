/* This defines a binary min-heap over a plain array, for one item type, so that its comparison is inlined. */
#pragma once

#include <stddef.h>

#define DEFINE_HEAP(name, type, is_before)                                                            \
	/* Restore the order after items[0] has changed. */                                           \
	static inline void name##_sink(__typeof__(type) *items, size_t count)                         \
	{                                                                                             \
		__typeof__(type) moving = items[0];                                                   \
		size_t at = 0;                                                                        \
		for (size_t child = 1; child < count; child = 2 * at + 1) {                           \
			child += child + 1 < count && is_before(&items[child + 1], &items[child]);    \
			if (!is_before(&items[child], &moving))                                       \
				break;                                                                \
			items[at] = items[child];                                                     \
			at = child;                                                                   \
		}                                                                                     \
		items[at] = moving;                                                                   \
	}                                                                                             \
	/* Restore the order after an item has been appended. */                                      \
	static inline void name##_rise(__typeof__(type) *items, size_t count)                         \
	{                                                                                             \
		size_t at = count - 1;                                                                \
		__typeof__(type) moving = items[at];                                                  \
		for (; at && is_before(&moving, &items[(at - 1) / 2]); at = (at - 1) / 2)             \
			items[at] = items[(at - 1) / 2];                                              \
		items[at] = moving;                                                                   \
	}                                                                                             \
	__attribute__((unused)) static inline void name##_pop(__typeof__(type) *items, size_t *count) \
	{                                                                                             \
		items[0] = items[--*count];                                                           \
		name##_sink(items, *count);                                                           \
	}
