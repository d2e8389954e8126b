/*
 * The spans of one kind, boiled down: their distribution, the same for each name, task or CPU, and the longest. Pairing
 * sees every event, and a query then picks among the spans. Memory grows with the groups, and not with the spans.
 *
 * A contradiction is known only at its end, so spans are held back for a while. One that reaches back further takes a
 * second pass.
 */
#pragma once

#include "base/containers/distribution.h"
#include "model/pass/event_range.h"
#include "model/spans/edge_reader.h"
#include "model/spans/span_kinds.h"

enum grouping { GROUP_BY_NAME, GROUP_BY_TASK, GROUP_BY_CPU, GROUPING_COUNT };

extern const char *const grouping_names[GROUPING_COUNT];

struct latency_query {
	struct event_range event_range; /* has a span's beginning or its end */
	bool has_task, has_cpu;
	int32_t task;
	const char *name; /* as it is shown; may be NULL */
	uint16_t cpu;

	unsigned groupings; /* a bit for each that is wanted; with none, it is by name */
	size_t most_listed;

	/* Hears of each sound span as it ends. Returning false stops the pass. May be NULL. */
	bool (*visit)(void *context, const struct span *span);
	void *context;
};

static inline bool latency_query_narrows(const struct latency_query *query)
{
	return !event_range_is_whole(&query->event_range) || query->has_task || query->has_cpu || query->name;
}

struct latency_group {
	struct distribution durations;
	struct span longest;
	struct position naming; /* where a task has the name that it ended with */
	int64_t part;		/* in all; PART_UNKNOWN if any is */
	uint64_t failures;
};

struct latencies {
	struct trace *trace;
	const struct span_kind *kind;
	struct labels *labels;
	bool is_in_ticks;

	struct latency_group all;
	VEC(struct latency_group) groups[GROUPING_COUNT]; /* the one with the longest span first */
	VEC(struct span) longest;
	struct span longest_in_log2_bucket[LOG2_BUCKET_COUNT];
	uint64_t apart[DOUBT_COUNT];

	/* Its own. */
	struct event_map *event_map;
	struct edge_reader *reader; /* NULL for the spans of the state */
};

/* Both return latencies that are empty. The second takes over @join. */
struct latencies *latencies_new(struct trace *trace, const struct span_kind *kind);
struct latencies *latencies_for_join(struct trace *trace, struct join *join);
void latencies_free(struct latencies *latencies);

/* Once. It waits for the index. False if it was stopped. */
bool latencies_gather(struct latencies *latencies, const struct latency_query *query, const struct progress *progress);

/* Has a pattern in its join taken too many steps on some event, so that spans may be wrong? */
static inline bool latencies_gave_up(const struct latencies *latencies)
{
	return latencies->kind == &joined_spans && join_gave_up(latencies->reader->join);
}

/* Does it fail with an errno? */
static inline bool span_has_failed(const struct span_kind *kind, const struct span *span)
{
	enum { LAST_ERRNO = 4095 };

	return kind->has_result && span->result < 0 && span->result >= -LAST_ERRNO;
}
