#pragma once

#include <stdint.h>
#include <time.h>

#include "base/memory.h"

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NO_DEADLINE INT64_MAX

/* Of a date from the system. One that 64 bits cannot hold becomes the nearest that they can. */
static inline int64_t nanoseconds_since_1970(int64_t seconds, int64_t nanoseconds)
{
	return CLAMP(seconds, 0, INT64_MAX / SECOND - 1) * SECOND + nanoseconds;
}

/* Monotonic nanoseconds, for deadlines. */
static inline int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}
