#include "model/state/own_priority.h"

/* The end of a boost may have been lost, but then the task is seen with another priority. */
static void take_shown(struct own_priority *own, int16_t priority)
{
	if (priority == NO_PRIORITY || priority == own->boost)
		return;
	own->current = priority;
	own->boost = NO_PRIORITY;
}

void own_priority_see(struct own_priority *own, int16_t priority, uint64_t length)
{
	take_shown(own, priority);
	if (own->current == NO_PRIORITY)
		return;
	if (own->current == own->usual) {
		own->lead += length;
	} else if (length > own->lead || own->usual == NO_PRIORITY) {
		own->usual = own->current;
		own->lead = length - own->lead;
	} else {
		own->lead -= length;
	}
}

void own_priority_inherit(struct own_priority *own, int16_t from, int16_t to)
{
	take_shown(own, from);
	if (own->current != NO_PRIORITY && to < own->current) {
		own->boost = to;
		return;
	}
	/* If the boost began before the recording, all that has been seen so far was the boost. */
	if (own->boost == NO_PRIORITY && to > own->current && own->usual == own->current)
		own->usual = to;
	own->current = to;
	own->boost = NO_PRIORITY;
}
