/* Seeded random numbers, the same on every machine, so that a failure can be run again. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct random {
	uint64_t state;
};

/* SplitMix64. */
static inline uint64_t random_next(struct random *random)
{
	uint64_t bits = random->state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint32_t random_below(struct random *random, uint64_t limit)
{
	return (uint32_t)(random_next(random) % limit);
}

static inline bool random_one_in(struct random *random, uint32_t odds)
{
	return random_below(random, odds) == 0;
}

#define RANDOM_OF(random, array) ((array)[random_below(random, COUNT_OF(array))])
