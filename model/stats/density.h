/*
 * How many of a selection's events fall in each equal interval of the recording's time. Where there are very many, they
 * are placed by their block's sampled times, so a few may be counted one interval early. The sum is exact.
 */
#pragma once

#include "model/filter/selection.h"

struct density {
	int64_t first_time, last_time;
	size_t interval_count;
	_Atomic(uint64_t) counts[];
};

/* The selection's count must be final. Returns NULL if it was stopped; the caller frees the result with free(). */
struct density *density_gather(struct trace *trace, struct selection *selection, size_t interval_count,
			       const struct progress *progress);

size_t density_interval(const struct density *density, int64_t time);
int64_t density_interval_start(const struct density *density, size_t interval);
