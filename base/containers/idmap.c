#include "base/containers/idmap.h"

#include <stdlib.h>
#include <string.h>

static void place(struct idmap *map, uint64_t key, uint32_t id)
{
	uint32_t at = idmap_hash(key);

	while (map->slots[at & map->mask].generation == map->generation)
		at++;
	map->slots[at & map->mask] = (struct idmap_slot){ key, id, map->generation };
}

static void grow(struct idmap *map)
{
	struct idmap old = *map;

	map->mask = old.slots ? old.mask * 2 + 1 : 63;
	map->slots = memory_filled((size_t)map->mask + 1, sizeof(*map->slots));
	map->generation = 1;
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].generation == old.generation)
			place(map, old.slots[i].key, old.slots[i].id);
	free(old.slots);
}

uint32_t idmap_add_new(struct idmap *map, uint64_t key)
{
	/* Small maps are the hot ones, and are kept sparse: a collision costs a mispredicted branch. */
	if (!map->slots || map->count > map->mask / (map->mask < 8192 ? 8 : 2))
		grow(map);
	place(map, key, map->count);
	return map->count++;
}

void idmap_copy(struct idmap *map, const struct idmap *from)
{
	if (!from->slots || map->mask != from->mask)
		idmap_free(map);
	if (!from->slots)
		return;
	struct idmap_slot *slots = map->slots ?: NEW_ARRAY(struct idmap_slot, (size_t)from->mask + 1);

	*map = *from;
	map->slots = memcpy(slots, from->slots, ((size_t)from->mask + 1) * sizeof(*slots));
}

void idmap_clear(struct idmap *map)
{
	map->count = 0;
	if (++map->generation == 0)
		idmap_free(map);
}

void idmap_free(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){ 0 };
}
