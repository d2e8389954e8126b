/*
 * With no question asked, what is wrong in a recording? Each delay that is long for its task is a case. A case gets the
 * main cause of its path, and the cases with one cause and one culprit make a finding.
 */
#pragma once

#include "model/pass/event_range.h"
#include "model/task_choice.h"
#include "model/times.h"
#include "model/why/path.h"

enum case_kind {
	CASE_DELAY,	/* a wait for a CPU or a sleep, which a path explains */
	CASE_INTERRUPT, /* @task is the one that it interrupted, or 0 */
	CASE_IDLE_CPU,	/* @task waited for @cpu, while @idle_cpu was idle for @idle_time */
	CASE_SAMPLE,	/* of the timerlat or osnoise tracer, where there are no switches to tell of its thread */
	CASE_OVERRUN,	/* a cycle of a periodic real-time task, which took longer than its @period */
	CASE_LOSS,
};

struct delay_case {
	enum case_kind kind;
	enum cause cause;
	uint16_t source, cpu, idle_cpu;
	int64_t begin, end, idle_time, period;
	struct position evidence; /* it may be NOT_IN_RECORDING */
	int32_t task, culprit;	  /* either may be 0 */
	int16_t priority;
	bool is_real_time;    /* the task is a program's real-time thread */
	struct activity name; /* of the lock, device, timer or handler */
};

static inline int64_t case_duration(const struct delay_case *delay_case)
{
	return time_difference(delay_case->end, delay_case->begin);
}

struct finding {
	struct delay_case worst;
	uint64_t count;
	int64_t total;
};

struct diagnosis {
	const struct state_history *history;
	VEC(struct schedule *) schedules; /* by source */
	/* Inversions come first, then other delays of real-time tasks, then the rest; each by its worst case. */
	VEC(struct finding) findings;
};

struct diagnosis_query {
	struct event_range events; /* it must have the event that begins a case, or the one that ends it */
	struct task_choice tasks;

	/* The first gets each case. The second gets each wait and sleep in order, which saves its caller a pass. */
	void (*visit_case)(void *context, const struct delay_case *found);
	void (*visit_stretch)(void *context, struct schedule *schedule, const struct stretch *stretch);
	void *context; /* either of them may be NULL */
};

/* These are the shortest delays that are cases. */
#define LONG_REAL_TIME_WAIT (MILLISECOND / 5)
#define LONG_REAL_TIME_SLEEP MILLISECOND
#define LONG_WAIT (4 * MILLISECOND)
#define LONG_SLEEP (10 * MILLISECOND)
#define LONG_INTERRUPT MILLISECOND

/* Returns false if it was stopped. The diagnosis must be freed either way, and its schedules keep @progress. */
bool diagnosis_make(struct diagnosis *diagnosis, const struct state_history *history,
		    const struct diagnosis_query *query, const struct progress *progress);
void diagnosis_free(struct diagnosis *diagnosis);

/* Frees all but the findings, which cannot be put into words after that. */
void diagnosis_drop_schedules(struct diagnosis *diagnosis);
