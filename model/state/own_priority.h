/*
 * Tells a task's own priority from those that its events show, which include the boosts of priority inheritance.
 *
 * A task may also change its own: cyclictest's threads begin and end as ordinary tasks. So the answer is the priority
 * that it had for more than half of the time, or one that it had for a while if there is no such.
 */
#pragma once

#include "model/state/state_event.h"

struct own_priority {
	int16_t current; /* without any boost */
	int16_t boost;	 /* NO_PRIORITY if it has none */
	int16_t usual;	 /* the answer so far */
	uint64_t lead;	 /* of @usual over all the others, in a majority vote by time */
};

#define OWN_PRIORITY_UNKNOWN \
	((struct own_priority){ .current = NO_PRIORITY, .boost = NO_PRIORITY, .usual = NO_PRIORITY })

/* An event shows that the task has had @priority, which may be NO_PRIORITY, for the last @length of time. */
void own_priority_see(struct own_priority *own, int16_t priority, uint64_t length);

/* Priority inheritance has changed its priority. @from may be NO_PRIORITY. */
void own_priority_inherit(struct own_priority *own, int16_t from, int16_t to);
