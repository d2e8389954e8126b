/*
 * A record with no time is ordered by its number, or by the time of the record before it (loader/perf/blocks.h). That
 * is its *moment*, which changes when records before it are left out. Notes and doubts about mappings refer to moments,
 * so this module finds what a few of them have become in the output.
 */
#pragma once

#include "base/containers/vec.h"

struct moments {
	VEC(struct moved_moment) all;
	size_t settled;
};

/* Ask for all the moments, and then start. */
void moments_ask(struct moments *moments, int64_t original);
void moments_start(struct moments *moments);

/* Call this before each record is written, and with INT64_MAX at the end. @latest is the moment of the one before. */
void moments_pass(struct moments *moments, int64_t original, int64_t latest);

/* Returns the moment of the last record that was written from those up to @original. */
int64_t moments_answer(const struct moments *moments, int64_t original);

void moments_free(struct moments *moments);
