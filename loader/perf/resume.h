/* Telling records from damage, and finding the next one after it. */
#pragma once

#include "loader/perf/records.h"

/* Room is left for the types that newer recorders will add. */
static inline bool record_type_is_credible(uint32_t type)
{
	return LIKELY(type - 1 < 255) || type - RECORD_FIRST_OF_SIMPLEPERF < 256;
}

/*
 * Look in @bytes for a sound sample that other records follow. Gives how many bytes come before it; or, if there is
 * none yet, how many can be dropped. Without @is_all, more bytes are still to come.
 */
bool resume_find(const struct perf *perf, struct slice bytes, bool is_all, size_t *skipped);

/* Is it so long only because it takes in others? */
bool record_hides_records(const struct perf *perf, const struct perf_record *record);

/* Do these bytes, which a sample has beyond its layout, begin with a record? Then its length is wrong. */
bool slack_hides_records(const struct perf *perf, struct slice slack);
