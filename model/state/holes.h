/* Both sides of a cut's holes: where the exporter must put one, and what it makes a reader forget. */
#pragma once

#include "model/state/system_state.h"

/* Makes the system state forget what the hole says. Taking a hole twice changes nothing more. */
void system_state_take_hole(struct system_state *system, const struct hole *hole);

/*
 * Follows two system states: one that has every state event, and one that has only those of a cut, as its reader will.
 */
struct hole_finder {
	struct system_state *part, *whole;
	/* This gets each hole without its time, and must have @part take it at once. */
	void (*found)(void *context, struct hole hole);
	void *context;
	uint32_t part_epoch, whole_epoch; /* as they were before the state event */
};

/*
 * Call this just after each state event. It finds the holes that keep the part from knowing anything that the whole
 * does not. @is_kept tells whether the cut has the event.
 */
void holes_find(struct hole_finder *finder, const struct state_event *event, bool is_kept);
