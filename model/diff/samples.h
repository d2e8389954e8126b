/*
 * The durations of one thing in one run, and the tests between two such. What happens close together in a trace is
 * alike: spans come in bursts, and one stall makes many of them long. So samples also keep, in bounded memory, how far
 * they depend on each other, and the tests count them for that much less. All zeros is empty.
 */
#pragma once

#include "base/containers/distribution.h"

enum { SAMPLE_BATCHES = 16 };

struct samples {
	struct distribution durations;

	/* Only samples.c uses these. A batch is 2^@batch_bits samples in a row, and a size is a duration's logarithm.
	 */
	int64_t first_time, last_time;
	double squared_pauses, squared_sizes;
	unsigned batch_bits;
	struct sample_batch {
		uint64_t sizes;
		int64_t longest;
	} batches[SAMPLE_BATCHES];
};

void samples_free(struct samples *samples);

/* They must come in about the order of their times. */
void samples_add(struct samples *samples, int64_t time, int64_t duration);

/* Returns how many of them it takes to count as one independent occurrence, which is at least 1. */
double samples_burstiness(const struct samples *samples);

/* Both return the chance that @longer would lie so far above @shorter, if the two were of one distribution. */
double chance_of_median(const struct samples *shorter, const struct samples *longer);
double chance_of_tail(const struct samples *shorter, const struct samples *longer, double percent);
