/*
 * Any number of integers in bounded memory. The count, sum and extremes are exact. So are the percentiles of a few
 * values; those of more are within 1%. No answer depends on the order of adding and merging. All zeros is an empty one.
 */
#pragma once

#include "base/text.h"

enum { DISTRIBUTION_KEPT = 128, DISTRIBUTION_STEP_BITS = 6 };

struct distribution {
	uint64_t count;
	int64_t min, max; /* 0 while it is empty */
	/* The distribution's own. */
	uint64_t sum_low;
	int64_t sum_high;
	union {
		int64_t *values;		     /* up to DISTRIBUTION_KEPT */
		struct distribution_bucket *buckets; /* then a run of these */
	};
	int32_t first_bucket;
	uint32_t bucket_count;
};

void distribution_free(struct distribution *distribution);

void distribution_add(struct distribution *distribution, int64_t value);
void distribution_merge(struct distribution *into, const struct distribution *from);

/* The sum may not fit in 64 bits. It is then the nearest that does, and only its text is exact. */
int64_t distribution_sum(const struct distribution *distribution);
void distribution_print_sum(const struct distribution *distribution, struct text *out);

double distribution_mean(const struct distribution *distribution);

/* The least value that has @percent of all at or below it. 0 if it is empty. */
int64_t distribution_percentile(const struct distribution *distribution, double percent);

/* Octave 0 has the values under 1, and octave n those from 2^(n-1) up to 2^n. */
enum { OCTAVE_COUNT = 64 };

static inline unsigned octave_of(int64_t value)
{
	return value < 1 ? 0 : 64 - (unsigned)__builtin_clzll((uint64_t)value);
}

static inline int64_t octave_floor(unsigned octave)
{
	return octave ? (int64_t)1 << (octave - 1) : 0;
}

/* These counts are exact. */
void distribution_octaves(const struct distribution *distribution, uint64_t counts[OCTAVE_COUNT]);
