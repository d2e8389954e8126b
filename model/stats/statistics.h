/*
 * Counts of events by any keys, with the sum, extremes and percentiles of an expression (docs/statistics.md). Keys
 * that the index knows are counted without decoding. The result does not depend on the number of threads.
 */
#pragma once

#include "model/pass/block_pass.h"
#include "model/stats/groups.h"

enum { MOST_GROUPS = 1000000 };

struct statistics {
	const struct stats_query *query;
	struct trace *trace;
	struct groups groups;
	struct group whole;
	struct group_values whole_values;
	uint64_t lacking;	 /* events that are left out, as they have no value for a key or the measure */
	uint64_t out_of_range;	 /* events that are left out, as their measure is 2^63 or more */
	bool has_failed_measure; /* some event has the measure's fields, and yet no value */
	bool *counted_types;	 /* by type */
};

/* @query must outlive the result. Returns NULL if it was stopped or, with @err set, if there are too many groups. */
struct statistics *statistics_gather(const struct event_range *range, const struct stats_query *query,
				     const struct progress *progress, struct error *err);
void statistics_free(struct statistics *statistics);

static inline struct label statistics_label(const struct statistics *statistics, const struct group *group, size_t key)
{
	return combinations_label(&statistics->groups.keys, (uint32_t)(group - statistics->groups.all.at), key);
}

/* The query must have a measure. */
static inline const struct group_values *statistics_values(const struct statistics *statistics,
							   const struct group *group)
{
	return group == &statistics->whole ? &statistics->whole_values
					   : &statistics->groups.values.at[group - statistics->groups.all.at];
}
