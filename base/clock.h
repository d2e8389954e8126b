/* Units of time, and the clock for deadlines. All times are in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/memory.h"

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NO_DEADLINE INT64_MAX

/* Converts a date from the system. A date that 64 bits cannot hold becomes the nearest one that they can. */
static inline int64_t nanoseconds_since_1970(int64_t seconds, int64_t nanoseconds)
{
	return CLAMP(seconds, 0, INT64_MAX / SECOND - 1) * SECOND + nanoseconds;
}

/* Returns the monotonic clock in nanoseconds. */
static inline int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}
