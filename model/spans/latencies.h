/*
 * Statistics of the spans of one kind: their distribution, the same for each name, task, CPU or other key, and the
 * longest spans. Pairing sees every event, and a query then selects among the spans. Memory grows with the groups, and
 * not with the spans.
 *
 * A span that crosses a gap is counted apart. A gap from a contradiction is known only at its end, so spans are held
 * back for a while before they are counted. A gap that reaches back further than that takes a second pass.
 */
#pragma once

#include "base/containers/distribution.h"
#include "model/pass/event_range.h"
#include "model/spans/edge_reader.h"
#include "model/spans/span_keys.h"
#include "model/state/state_history.h"
#include "model/task_choice.h"

enum grouping { GROUP_BY_NAME, GROUP_BY_TASK, GROUP_BY_CPU, GROUP_BY_KEYS, GROUPING_COUNT };

/* Returns GROUP_BY_KEYS for any text but "name", "task" and "cpu". */
enum grouping grouping_named(const char *text);

struct latency_query {
	struct event_range event_range; /* it must have a span's beginning or its end */
	struct task_choice tasks;
	const char *name;	/* as it is shown; may be NULL */
	const char *key_values; /* as span_keys_identify() wrote them; may be NULL */
	bool has_cpu;
	uint16_t cpu;

	unsigned groupings; /* a bit for each that is wanted; with none, it is by name */
	size_t most_listed;

	bool takes_what_is_known; /* where it can, it stops at trace_known_until() and does not wait for the index */
	const struct state_history *history; /* for timers; if it is NULL, they make one */

	/*
	 * This is called for each sound span, in the order of their ends. Returning false stops the pass. It may be
	 * NULL.
	 */
	bool (*visit)(void *context, const struct span *span);
	/* This is called likewise for each span that is counted apart. It may be NULL, and needs @visit. */
	void (*visit_apart)(void *context, const struct span *span);
	/* With this, @visit mostly needs no pass of its own. It is called before each pass, to take the visits back. */
	void (*forget)(void *context);
	void *context;
};

static inline bool latency_query_narrows(const struct latency_query *query)
{
	return !event_range_is_whole(&query->event_range) || task_choice_narrows(&query->tasks) || query->has_cpu ||
	       query->name || query->key_values;
}

struct latency_group {
	struct distribution durations;
	struct span longest;
	struct position naming; /* where to look up the task's last name */
	int64_t part;		/* the sum; PART_UNKNOWN if any span's is unknown */
	uint64_t failures;
	/* In a group by task, this is the priority that most of its spans have, and their number. */
	int16_t priority;
	uint64_t spans_at_priority;
	uint32_t combination; /* of the keys' values, in a group by keys */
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
	bool has_any_span, has_priorities; /* among all spans, whether or not they were selected */
	bool has_too_many_groups;	   /* there are over MOST_GROUPS by keys, which stopped the pass */
	struct text missing_events;	   /* what to record; only if no span was found */

	/* The latencies own these. */
	struct event_map *event_map;
	const struct state_history *history; /* only for timers; the event map is then its own */
	struct edge_reader *reader;	     /* NULL for the spans of the state */
	struct span_keys *keys;		     /* NULL until latencies_set_keys() */
};

/* Both return empty latencies, for latencies_gather() to fill. The second takes over @join. */
struct latencies *latencies_new(struct trace *trace, const struct span_kind *kind);
struct latencies *latencies_for_join(struct trace *trace, struct join *join);
void latencies_free(struct latencies *latencies);

/* Sets the keys for GROUP_BY_KEYS, as span_keys_new() takes them. Returns false on an error. */
bool latencies_set_keys(struct latencies *latencies, const char *list, struct error *err);

/* Finds and counts the spans. Call it only once. Returns false if it was stopped. */
bool latencies_gather(struct latencies *latencies, const struct latency_query *query, const struct progress *progress);

/* Returns true if a pattern in the join has taken too many steps on some event, so that spans may be wrong. */
static inline bool latencies_gave_up(const struct latencies *latencies)
{
	return latencies->kind == &joined_spans && join_gave_up(latencies->reader->join);
}

/* Returns true for a system call that returned an errno. */
static inline bool span_has_failed(const struct span_kind *kind, const struct span *span)
{
	enum { LAST_ERRNO = 4095 };

	return kind->has_result && span->result < 0 && span->result >= -LAST_ERRNO;
}
