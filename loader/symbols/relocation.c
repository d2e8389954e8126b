#include "loader/symbols/relocation.h"

#include "base/containers/vec.h"

const struct moved_code *relocation_find(const struct relocation *relocation, uint64_t address)
{
	size_t below = vec_count_leading(one, *relocation, one->old_base <= address);

	if (!below)
		return NULL;
	const struct moved_code *part = &relocation->at[below - 1];

	return part->new_base && address - part->old_base < part->size ? part : NULL;
}
