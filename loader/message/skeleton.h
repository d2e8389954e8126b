/*
 * A text's *skeleton* is the text with its numbers left open: each digit may be any other that spells the same kind of
 * number. Lines with the same skeleton have the same keys and spellings, so only the first of them needs to be taken
 * apart to learn those. A zeroed struct is an empty table.
 */
#pragma once

#include "base/containers/string_table.h"

struct skeletons {
	struct idmap keys;
	VEC(struct skeleton) all;
	struct arena arena;
	size_t bytes;
};

/*
 * Returns the number of the text's skeleton, counting from 0 in the order in which they were first met, or
 * IDMAP_ABSENT if it is new and there is no room. Texts with different @seeds have different skeletons. The text must
 * be followed by TEXT_SLACK readable bytes.
 */
uint32_t skeletons_add(struct skeletons *skeletons, uint64_t seed, struct slice text);
void skeletons_free(struct skeletons *skeletons);
