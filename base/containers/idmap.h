/*
 * An idmap is a hash table that numbers 64-bit keys 0, 1, 2... in the order in which they are first seen. Callers keep
 * their values in arrays, indexed by that number. A zeroed struct is an empty map. It is not thread-safe.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define IDMAP_ABSENT UINT32_MAX

struct idmap_slot {
	uint64_t key;
	uint32_t id;
	uint32_t generation; /* the slot is in use if this equals the map's, so clearing takes no time */
};

struct idmap {
	struct idmap_slot *slots;
	uint32_t mask, count, generation;
};

/* @key must not be in the map yet. */
uint32_t idmap_add_new(struct idmap *map, uint64_t key);
void idmap_copy(struct idmap *map, const struct idmap *from);
void idmap_clear(struct idmap *map);
void idmap_free(struct idmap *map);

static inline uint32_t idmap_hash(uint64_t key)
{
	return (uint32_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32);
}

/* In a large map, this makes a search for @key that comes a little later quicker. */
static inline void idmap_prefetch(const struct idmap *map, uint64_t key)
{
	if (map->slots)
		memory_prefetch(&map->slots[idmap_hash(key) & map->mask]);
}

static inline uint32_t idmap_find(const struct idmap *map, uint64_t key)
{
	if (UNLIKELY(!map->slots))
		return IDMAP_ABSENT;
	for (uint32_t at = idmap_hash(key);; at++) {
		const struct idmap_slot *slot = &map->slots[at & map->mask];

		if (slot->generation != map->generation)
			return IDMAP_ABSENT;
		if (LIKELY(slot->key == key))
			return slot->id;
	}
}

/* Returns the number of @key, and adds it if need be. The key is new if its number equals the count before the call. */
static inline uint32_t idmap_add(struct idmap *map, uint64_t key)
{
	uint32_t id = idmap_find(map, key);

	return LIKELY(id != IDMAP_ABSENT) ? id : idmap_add_new(map, key);
}
