/* The kinds of span. Subcommands, views, cuts and the list's durations all take them from the table in span_kinds.c. */
#pragma once

#include "model/spans/edges.h"

/* This tells what the `part` member of a span measures. */
enum span_part { SPAN_PART_NONE, SPAN_PART_BLOCKED, SPAN_PART_SELF };

struct span_kind {
	const char *name;
	const char *events; /* what to record for it, as words that follow "record" */
	const char *verb;   /* goes before a duration, as in "waited 2 ms"; NULL for "took" */
	int preference;	    /* the Latency view opens on the highest that has any spans; 0 and ties are fine */

	/* One of these says where its spans come from. */
	bool is_wakeup;			 /* a span runs from a task's wakeup to its switch in */
	bool is_runqueue;		 /* it is any wait for a CPU, from a wakeup or a preemption to the switch in */
	bool is_sleep;			 /* it runs from a task's switch out, asleep, to its wakeup */
	bool is_timer;			 /* it runs from when a sleeper's timer was due to its switch in */
	bool is_task_time;		 /* see task_time_spans */
	unsigned contexts;		 /* a bit for each execution context whose frames are the spans */
	const struct edge_format *edges; /* a span is two events that have the same key */

	enum span_part part;
	bool has_result; /* a span ends with a system call's return value */

	/* These say what in a span's name would be different in another run, so that a comparison can ignore it. */
	bool name_has_numbers; /* such as that of a frame or a request */
	bool name_has_address;
};

/* The table ends with an entry that has no name. */
extern const struct span_kind span_kinds[];

/* This is the kind of the spans that the user joins from two filters. It is not in the table. */
extern const struct span_kind joined_spans;

/*
 * These spans tile each task's time, to weigh stacks by, and are not in the table either. Those from a switch in to the
 * switch out have the status STATUS_RUNNING. The others go on to the next switch in, and their part is the time asleep,
 * which is unknown if no wakeup was recorded.
 */
extern const struct span_kind task_time_spans;

size_t span_kind_count(void);

/* These return NULL if there is no such kind. */
const struct span_kind *span_kind_named(const char *name);
const struct span_kind *span_kind_ended_by(const struct event_rule *rule);
const struct span_kind *span_kind_preferred(size_t rank);

/* Writes "wakeup, syscall, ... or marker". */
void span_kinds_list(struct text *out);

static inline const char *span_kind_verb(const struct span_kind *kind)
{
	return kind->verb ?: "took";
}

/* Such a span is named after its task, and needs only the scheduler's events. */
static inline bool span_kind_is_wait_for_cpu(const struct span_kind *kind)
{
	return kind->is_wakeup || kind->is_runqueue;
}

/* Returns where to look up the name of a span's task. One that is paired on a key has the task of its beginning. */
static inline const struct position *span_naming(const struct span_kind *kind, const struct span *span)
{
	bool is_paired_on_key = (kind->edges || kind == &joined_spans) && !span->is_one_event;

	return is_paired_on_key ? &span->begin : &span->end;
}

/* A name alone does not tell a hardirq's handler from a softirq's or a timer's. */
static inline bool span_kind_has_several_contexts(const struct span_kind *kind)
{
	return __builtin_popcount(kind->contexts) > 1;
}

/* What a recording has of the events from which the state's spans are made. */
struct state_evidence {
	bool has_switches, has_wakeups, has_timers;
	unsigned contexts; /* a bit for each execution context */
};

/* @kind must have no edges. */
static inline bool span_kind_has_evidence(const struct span_kind *kind, const struct state_evidence *evidence)
{
	if (kind->contexts)
		return kind->contexts & evidence->contexts;
	if (kind->is_timer && !evidence->has_timers)
		return false;
	return evidence->has_switches && (evidence->has_wakeups || kind->is_runqueue);
}
