/*
 * A persistent ring buffer can outlive its boot, but a recording's symbols are those of the boot that saved it. The
 * kernel and each module have moved since, each by its own distance. A relocation translates the old addresses.
 */
#pragma once

#include "base/text/slice.h"

struct moved_code {
	struct slice module; /* as symbols have it: "[name]", or empty for the kernel */
	uint64_t old_base;
	uint64_t new_base; /* 0 if it is not known, or the module is not loaded */
	uint64_t size;
};

struct relocation {
	const struct moved_code *at; /* sorted by old base */
	size_t count;
};

/* Returns the kernel or module that held @address, or NULL unless its new place is known. */
const struct moved_code *relocation_find(const struct relocation *relocation, uint64_t address);

/* Returns where @address is now, or 0 if that is not known. A NULL @relocation leaves it as it is. */
static inline uint64_t relocation_apply(const struct relocation *relocation, uint64_t address)
{
	if (!relocation)
		return address;
	const struct moved_code *part = relocation_find(relocation, address);

	return part ? address - part->old_base + part->new_base : 0;
}
