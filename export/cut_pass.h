/*
 * The pass that finds a cut's holes. It replays the whole recording, and beside it only what the cut holds, as its
 * reader will. It goes on past the cut's end until no later event can cast doubt on the cut's time.
 */
#pragma once

#include "model/coverage/gaps.h"
#include "model/state/replay.h"
#include "model/times.h"

struct task_set {
	struct idmap numbers;
	VEC(int32_t) ids;
};

/* The idle task, and an unknown one, are left out. */
void task_set_add(struct task_set *set, int32_t task);

struct cut_pass {
	struct event_map *event_map; /* it is taken over, and learns the gaps */
	uint16_t source;
	struct selection *selection;
	bool keeps_wakings; /* its filter does not rule out sched_waking */
	bool drops_flags;   /* its format does not say in what context an event was */
	struct gap extent;
	struct time_map times;

	/* The result. */
	struct text state;	  /* at the start; empty if it knows of no task */
	VEC(int32_t) tasks;	  /* that it knows of */
	struct position earliest; /* at which anything began that is open at the start */
	bool hides_state_events;
	struct task_set mentioned; /* by the events that are kept */
	VEC(struct hole) holes;	   /* in no order, with times that are rounded but not shifted */
};

void cut_pass_free(struct cut_pass *pass);

/* False if it was stopped. */
bool cut_pass_run(struct cut_pass *pass, const struct progress *progress);
