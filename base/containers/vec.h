/* VEC() is a growable array of any type. A zeroed struct is an empty array. Growing it moves the items. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define VEC(type)                       \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
	}

#define vec_reserve(vec, wanted)                                                                           \
	do {                                                                                               \
		if (UNLIKELY((wanted) > (vec).capacity)) {                                                 \
			(vec).capacity = MAX((size_t)(wanted), (size_t)(vec).capacity * 2);                \
			(vec).at = memory_resize((vec).at, (vec).capacity, sizeof(__typeof__(*(vec).at))); \
		}                                                                                          \
	} while (0)

#define vec_push(vec, ...)                             \
	do {                                           \
		vec_reserve(vec, (vec).count + 1);     \
		(vec).at[(vec).count] = (__VA_ARGS__); \
		(vec).count++;                         \
	} while (0)

/* Replaces the items of @vec with a copy of those in @from. */
#define vec_copy(vec, from)                                                                       \
	do {                                                                                      \
		vec_reserve(vec, (from).count);                                                   \
		(vec).count = (from).count;                                                       \
		if ((vec).count)                                                                  \
			memcpy((vec).at, (from).at, (vec).count * sizeof(__typeof__(*(vec).at))); \
	} while (0)

/* qsort() must not be given the null pointer of an empty array. */
#define vec_sort(vec, compare)                                                                \
	do {                                                                                  \
		if ((vec).count)                                                              \
			qsort((vec).at, (vec).count, sizeof(__typeof__(*(vec).at)), compare); \
	} while (0)

#define vec_last(vec) (&(vec).at[(vec).count - 1])

#define vec_each(item, vec) \
	for (__typeof__((vec).at + 0) item = (vec).at; (item) && (item) < (vec).at + (vec).count; (item)++)

#define vec_free(vec)                             \
	do {                                      \
		free((vec).at);                   \
		(vec).at = NULL;                  \
		(vec).count = (vec).capacity = 0; \
	} while (0)

/*
 * Counts, by binary search, the items at the front that pass @test, which is an expression in the pointer @item. All
 * the items that pass must come before all that fail.
 */
#define vec_count_leading(item, vec, test)                                  \
	({                                                                  \
		size_t low_ = 0, high_ = (vec).count;                       \
                                                                            \
		while (low_ < high_) {                                      \
			size_t middle_ = (low_ + high_) / 2;                \
			__typeof__((vec).at + 0) item = (vec).at + middle_; \
                                                                            \
			if (test)                                           \
				low_ = middle_ + 1;                         \
			else                                                \
				high_ = middle_;                            \
		}                                                           \
		low_;                                                       \
	})
