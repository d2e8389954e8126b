/* This module tells records from damaged bytes, and finds the next record after damage. */
#pragma once

#include "loader/perf/records.h"

/* Room is left for the types that newer recorders will add. */
static inline bool record_type_is_credible(uint32_t type)
{
	return LIKELY(type - 1 < 255) || type - RECORD_FIRST_OF_SIMPLEPERF < 256;
}

/*
 * Looks in @bytes for a valid sample that other records follow. If it finds one, @skipped is the number of bytes before
 * it; otherwise @skipped is how many can be dropped. @is_all says that no more bytes will come.
 */
bool resume_find(const struct perf *perf, struct slice bytes, bool is_all, size_t *skipped);

/* Is the record's length wrong, so that it swallows the records after it? */
bool record_hides_records(const struct perf *perf, const struct perf_record *record);

/* @slack is what a sample has beyond its layout. If that begins with a record, the sample's length is wrong. */
bool slack_hides_records(const struct perf *perf, struct slice slack);
