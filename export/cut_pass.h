/*
 * The pass that finds a cut's holes. A hole tells the cut's reader to forget something, such as a task's status,
 * because an event that changed it was left out.
 *
 * The pass runs two system states side by side. The "whole" gets every state event. The "part" gets only those that the
 * cut keeps, so it knows what the cut's reader will know. After each event, holes_find() compares the two. Wherever the
 * part believes something that the whole does not, a hole is recorded, and the part takes it at once. A reader that
 * takes the same holes is therefore never wrong, whatever the filter was.
 *
 * The pass has three stages. It replays the whole up to the cut's start, and saves that state. It then compares the two
 * up to the cut's end. At last it goes on with the whole alone, until no later event can cast doubt on the cut's time.
 */
#pragma once

#include "model/coverage/gaps.h"
#include "model/state/replay.h"
#include "model/times.h"

struct task_set {
	struct idmap numbers;
	VEC(int32_t) ids;
};

/* Adds @task unless it is the idle task or unknown. */
void task_set_add(struct task_set *set, int32_t task);

/* The caller sets the members down to @times, and the rest starts as zeros. */
struct cut_pass {
	struct event_map *event_map; /* the pass frees it, and adds the gaps that it finds to its coverage */
	uint16_t source;
	struct selection *selection;
	bool keeps_wakings;	 /* the cut's filter does not rule out sched_waking */
	bool drops_flags;	 /* the cut's format does not say in what context an event was */
	unsigned kept_side_band; /* a bit for each kind of state event whose side band the cut has in full */
	struct gap extent;
	struct time_map times;

	/* These are the results. */
	struct text state;	   /* the saved state at the start; empty if it has no task */
	VEC(int32_t) tasks;	   /* the tasks in that state */
	struct position earliest;  /* the beginning of the oldest context or call that is open at the start */
	bool hides_state_events;   /* the cut leaves out a state event within its time, or has a hole */
	struct task_set mentioned; /* the tasks that the kept events mention */
	VEC(struct hole) holes;	   /* in no order, with times that are rounded but not shifted */
};

void cut_pass_free(struct cut_pass *pass);

/* Returns false if @progress stopped it. */
bool cut_pass_run(struct cut_pass *pass, const struct progress *progress);
