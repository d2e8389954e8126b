#include "base/containers/hash_index.h"

#include <stdlib.h>

static void place(struct hash_index *index, struct hash_slot slot)
{
	uint32_t at = slot.hash;

	while (index->slots[at & index->mask].ordinal)
		at++;
	index->slots[at & index->mask] = slot;
}

static void grow(struct hash_index *index)
{
	struct hash_index old = *index;

	index->mask = old.slots ? old.mask * 2 + 1 : 255;
	index->slots = memory_filled((size_t)index->mask + 1, sizeof(*index->slots));
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].ordinal)
			place(index, old.slots[i]);
	free(old.slots);
}

uint32_t hash_index_add_new(struct hash_index *index, uint32_t hash)
{
	if (!index->slots || index->count > index->mask / 2)
		grow(index);
	place(index, (struct hash_slot){ .hash = hash, .ordinal = index->count + 1 });
	return index->count++;
}

void hash_index_free(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){ 0 };
}
