/*
 * A hash index numbers items 0, 1, 2... in the order in which they are first seen, as an idmap does. The caller keeps
 * the items and compares them, so they may be of any size, and a slot is half that of an idmap. A zeroed struct is an
 * empty index.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct hash_slot {
	uint32_t hash;
	uint32_t ordinal; /* the item's number plus 1; 0 in an empty slot */
};

struct hash_index {
	struct hash_slot *slots;
	uint32_t mask, count;
};

/* Is the caller's item of this @number the one that is @wanted? */
typedef bool item_test(const void *wanted, uint32_t number);

uint32_t hash_index_add_new(struct hash_index *index, uint32_t hash);
void hash_index_free(struct hash_index *index);

/* Returns the item's number. If that equals the count before the call, the item is new and the caller must keep it. */
static inline __attribute__((always_inline)) uint32_t hash_index_add(struct hash_index *index, uint32_t hash,
								     item_test *is_wanted, const void *wanted)
{
	for (uint32_t at = hash; LIKELY(index->slots) && index->slots[at & index->mask].ordinal; at++) {
		struct hash_slot slot = index->slots[at & index->mask];

		if (LIKELY(slot.hash == hash && is_wanted(wanted, slot.ordinal - 1)))
			return slot.ordinal - 1;
	}
	return hash_index_add_new(index, hash);
}
