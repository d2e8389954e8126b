#include "base/containers/slots.h"

#include <stdlib.h>

char *slots_add_segment(struct slots *slots, unsigned segment, size_t item_size)
{
	char *fresh = memory_zeroed((size_t)SLOTS_FIRST << segment, item_size);
	char *existing = NULL;

	/* Threads may race to allocate a segment. The loser frees its own and uses the winner's. */
	if (atomic_compare_exchange_strong(&slots->segments[segment], &existing, fresh))
		return fresh;
	free(fresh);
	return existing;
}

void slots_free(struct slots *slots)
{
	for (unsigned i = 0; i < SLOTS_SEGMENTS; i++)
		free(atomic_exchange(&slots->segments[i], NULL));
}
