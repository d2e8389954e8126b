/* Adds up each task's totals, from what one system state tells its observer in the first pass. */
#pragma once

#include "model/state/system_state.h"

/* The totals of one task, from its fork or the start, to its death or the end. */
struct task_stats {
	int32_t id;
	uint16_t source, last_cpu;
	int16_t priority;	 /* its own, for most of the time; may be NO_PRIORITY */
	bool was_born, has_died; /* within the period */
	bool is_partial;	 /* some of its time is not known, and is left out */
	bool is_active;		 /* false if the period is only a part, and the task took no part in it */
	uint32_t switches, migrations;
	int64_t run_time, wait_time, longest_wait;
	int64_t longest_wait_end; /* NO_TIME if it never waited; of equal waits, the first */
	int64_t first_time;
	struct position last;
};

/* This is a VEC with a name, so that it can be pointed at. */
struct task_stats_list {
	struct task_stats *at;
	size_t count, capacity;
};

/* The times that are counted, with both ends. */
struct period {
	int64_t first, last;
};

#define WHOLE_PERIOD ((struct period){ .first = INT64_MIN, .last = INT64_MAX })

/* The caller sets the members down to @period; the rest starts as zeros. */
struct task_totals {
	struct task_stats_list *list; /* gets each task as it is met; the sources may share one */
	struct system_state *system;
	uint16_t source;
	struct period recorded; /* from the source's first event to its last, which is needed only to finish */
	struct period period;
	VEC(struct task_life) lives; /* by the task's slot */
};

/* These two take what the observer's functions of the same names are told. */
void task_totals_status_ended(struct task_totals *totals, const struct task_state *task, const struct state_event *by);
void task_totals_task_born(struct task_totals *totals, const struct task_state *task, const struct state_event *fork);

/* Takes a STATE_PRIORITY that has been applied. */
void task_totals_take_boost(struct task_totals *totals, const struct state_event *event);

/* Call this after the system state has been finished. */
void task_totals_finish(struct task_totals *totals);

/* The copy shares the list and the system state, until the caller gives it others. */
void task_totals_copy(struct task_totals *totals, const struct task_totals *from);
void task_totals_free(struct task_totals *totals);
