/*
 * A distribution summarises any number of integers in bounded memory. The count, sum and extremes are exact.
 * Percentiles are exact up to DISTRIBUTION_KEPT values; after that the values go into a log-linear histogram, and
 * percentiles are within 1%. No answer depends on the order of adding and merging. A zeroed struct is an empty
 * distribution.
 */
#pragma once

#include "base/text/text.h"

enum { DISTRIBUTION_KEPT = 128, DISTRIBUTION_STEP_BITS = 6 };

struct distribution {
	uint64_t count;
	int64_t min, max; /* 0 while it is empty */
	/* The members below are private. The sum has 128 bits. */
	uint64_t sum_low;
	int64_t sum_high;
	union {
		int64_t *values;		     /* while there are at most DISTRIBUTION_KEPT */
		struct distribution_bucket *buckets; /* after that, from @first_bucket on */
	};
	int32_t first_bucket;
	uint32_t bucket_count;
};

void distribution_free(struct distribution *distribution);

void distribution_add(struct distribution *distribution, int64_t value);
void distribution_merge(struct distribution *into, const struct distribution *from);

/* These two keep only the count, the sum and the extremes. A distribution that has had no others needs no freeing. */
static inline void distribution_merge_totals(struct distribution *into, const struct distribution *from)
{
	into->min = into->count ? MIN(into->min, from->min) : from->min;
	into->max = into->count ? MAX(into->max, from->max) : from->max;
	into->count += from->count;
	into->sum_high += from->sum_high + __builtin_add_overflow(into->sum_low, from->sum_low, &into->sum_low);
}

static inline void distribution_add_to_totals(struct distribution *distribution, int64_t value)
{
	distribution_merge_totals(distribution, &(struct distribution){ .count = 1,
									.min = value,
									.max = value,
									.sum_low = (uint64_t)value,
									.sum_high = value < 0 ? -1 : 0 });
}

/* A sum that does not fit in 64 bits is clamped. distribution_print_sum() is always exact. */
int64_t distribution_sum(const struct distribution *distribution);
void distribution_print_sum(const struct distribution *distribution, struct text *out);

double distribution_mean(const struct distribution *distribution);

/* Returns the least value that has @percent of all values at or below it, or 0 if there are none. */
int64_t distribution_percentile(const struct distribution *distribution, double percent);

/*
 * Counts the values that lie in a higher bucket of the histogram than @value, whether or not they are kept exactly. So
 * two distributions of any sizes are cut at the same place.
 */
uint64_t distribution_count_above(const struct distribution *distribution, int64_t value);

/* Bucket 0 has the values under 1, and bucket n those from 2^(n-1) up to 2^n. */
enum { LOG2_BUCKET_COUNT = 64 };

static inline unsigned log2_bucket_of(int64_t value)
{
	return value < 1 ? 0 : 64 - (unsigned)__builtin_clzll((uint64_t)value);
}

static inline int64_t log2_bucket_floor(unsigned log2_bucket)
{
	return log2_bucket ? (int64_t)1 << (log2_bucket - 1) : 0;
}

/* These counts are exact, as no bucket of the histogram straddles a power of two. */
void distribution_log2_counts(const struct distribution *distribution, uint64_t counts[LOG2_BUCKET_COUNT]);
