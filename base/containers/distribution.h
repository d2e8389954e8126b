/*
 * Any number of integers in bounded memory. The count, sum and extremes are exact. So are the percentiles of a few
 * values; those of more are within 1%. No answer depends on the order of adding and merging. All zeros is an empty one.
 */
#pragma once

#include "base/text/text.h"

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

/* These counts are exact. */
void distribution_log2_counts(const struct distribution *distribution, uint64_t counts[LOG2_BUCKET_COUNT]);
