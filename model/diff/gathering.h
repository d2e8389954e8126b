/* What the files that gather a run share. */
#pragma once

#include "model/diff/run.h"

/* One task among those that have had its id. */
struct task_tally {
	int64_t first_time;
	uint32_t earlier; /* the task that had the id before, or IDMAP_ABSENT */
	uint32_t group;
	bool is_chosen;

	/* These are since its last wakeup. */
	bool is_awake;
	int64_t ran, waited, last_time;
	/* This is its time in uninterruptible sleeps, in the system call with that label. */
	int64_t blocked;
	uint32_t blocked_in;
};

struct gathering {
	struct run *run;
	const struct run_query *query;
	struct event_range range; /* the query's selection, source and period together */

	VEC(struct task_tally) tasks;
	struct idmap task_ids; /* indexes @latest_tasks */
	VEC(uint32_t) latest_tasks;
};

/* Returns the measure with that key, and adds it if it is new. The pointer is valid until the next call. */
struct measure *run_measure(struct run *run, struct measure_key key);

/* Counts one occurrence that took @duration, and keeps @span if it is the longest so far. */
void measure_add(struct measure *measure, const struct span *span, int64_t duration);

/* run_tasks.c: Call the first before any span is taken, and the last after all of them. */
void gathering_list_tasks(struct gathering *gathering);
struct task_tally *gathering_task(struct gathering *gathering, int32_t id, int64_t time);
void gathering_take_task_time(struct gathering *gathering, struct task_tally *task, const struct span *span);
bool gathering_add_task_totals(struct gathering *gathering, const struct progress *progress);

/* run_spans.c: Adds the spans of every kind, and the causes of delay. Like the next, it returns false if stopped. */
bool gathering_add_spans(struct gathering *gathering, const struct progress *progress);

/* run_calls.c: Adds each function of each profile. */
bool gathering_add_calls(struct gathering *gathering, const struct progress *progress);
