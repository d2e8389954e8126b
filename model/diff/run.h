/*
 * One side of a comparison: what the other analyses find in a recording, or in a part of one, under names that mean the
 * same in another run. Memory grows with those names, and not with the events.
 */
#pragma once

#include "model/calls/calls.h"
#include "model/diff/group_names.h"
#include "model/diff/samples.h"
#include "model/spans/span_kinds.h"
#include "model/why/diagnosis.h"

/* A topic is a kind of thing that is compared. Each kind of span is one, from TOPIC_FIRST_SPAN on. */
enum topic {
	TOPIC_RUN,  /* a task's time on a CPU; a sample is all that it ran from a wakeup to its next sleep */
	TOPIC_WAIT, /* its time waiting for one, likewise */
	TOPIC_PREEMPTIONS,
	TOPIC_CAUSE,
	TOPIC_CALL,    /* a function in a function graph; a sample is one call's own time */
	TOPIC_PROFILE, /* a function in the stacks of samples or of events */
	TOPIC_EVENT,
	TOPIC_FIRST_SPAN,
};

static inline unsigned topic_count(void)
{
	return TOPIC_FIRST_SPAN + (unsigned)span_kind_count();
}

static inline unsigned topic_of_spans(const struct span_kind *kind)
{
	return TOPIC_FIRST_SPAN + (unsigned)(kind - span_kinds);
}

/* Returns NULL if the topic is no kind of span. */
static inline const struct span_kind *topic_span_kind(unsigned topic)
{
	return topic >= TOPIC_FIRST_SPAN ? &span_kinds[topic - TOPIC_FIRST_SPAN] : NULL;
}

/* These are numbers of the run's group names, or 0. What is named after its task has that as its @name too. */
struct measure_key {
	uint32_t topic, name, task;
	uint32_t within; /* a cause's culprit, a function's profile, or an interrupt's context */
};

struct measure {
	struct measure_key key;
	uint64_t count;
	int64_t total; /* for a function, without its callees */
	int64_t busy;  /* the part of the total in which the task had work to do, and was not waiting for more */
	struct samples samples;

	bool has_worst;
	struct span worst;	  /* either end may be NOT_IN_RECORDING */
	struct position evidence; /* the row of a worst case that is no span: a cause's, or a function's */
	enum cause cause;
	const char *event; /* the type that ends its first span, or NULL */

	/* These are only for a function. */
	int64_t inclusive;
	uint64_t inclusive_count;
	uint64_t idle_count, idle_inclusive_count; /* the parts of the two counts that are the idle task's */
	bool is_idling;				   /* this is where an idle CPU waits */
};

#define NAMELESS_TASK "<...>"

/* All the tasks that have one group name. */
struct task_group {
	uint32_t tasks;
	bool is_real_time;
	VEC(int64_t) run_by_cpu;
};

struct run_query {
	struct trace *trace;
	const struct source *source;
	const struct state_history *history; /* if it is NULL, the run makes one */
	struct selection *selection;	     /* the user's filters, which must outlast run_gather() */
	struct period period;
	struct task_choice tasks; /* if it narrows, events and calls are left out */
};

struct run {
	struct trace *trace;
	const struct source *source;
	const struct state_history *history;
	struct period period; /* as far as it was recorded */
	bool is_part;	      /* the query gave it a period */
	struct text filter;   /* selects its file and its period; empty if it is the whole recording */

	int64_t length;
	int64_t covered;      /* the part of the length in which no CPU's events are missing */
	int64_t mean_covered; /* the same for each CPU alone, on average */

	struct group_names names;
	VEC(struct measure) measures;
	VEC(struct task_group) task_groups; /* by name, as far as any is a task's */
	struct string_table recorded;	    /* the events that its source has, whatever is selected */
	bool *can_tell;			    /* by topic: were the events for it recorded? */
	struct calls *calls;		    /* may be NULL */

	/* Only run.c uses this. */
	struct idmap measure_numbers;
};

/* Returns false if it was stopped. The run must be freed either way. */
bool run_gather(struct run *run, const struct run_query *query, const struct progress *progress);
void run_free(struct run *run);

static inline const struct coverage *run_coverage(const struct run *run)
{
	return state_history_coverage(run->history, run->source->number);
}

/* Returns the name that an event has in every format. */
static inline const char *event_common_name(const struct event_type *type)
{
	return type->plain_name[0] ? type->plain_name : type->name;
}

static inline bool run_has_recorded(const struct run *run, const char *event)
{
	return string_table_find(&run->recorded, slice_of(event)) != IDMAP_ABSENT;
}

/* Returns NULL if the run has no task of that group. */
const struct task_group *run_task_group(const struct run *run, const char *key);

/* Appends the name that a function has in both runs, for a @name of the call tree. */
void run_print_function(const struct run *run, uint32_t name, struct text *out);
