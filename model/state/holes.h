/* Both sides of a cut's holes: where the exporter must put one, and what it makes a reader forget. */
#pragma once

#include "model/state/machine.h"

/* Taking one twice changes nothing more. */
void machine_take_hole(struct machine_state *machine, const struct hole *hole);

/* Follows two machines: one that has every fact, and one that has only those of a cut, as its reader will. */
struct hole_finder {
	struct machine_state *part, *whole;
	/* Gets a hole without its time, and must have @part take it at once. */
	void (*found)(void *context, struct hole hole);
	void *context;
	uint32_t part_epoch, whole_epoch; /* as they were before the fact */
};

/* Just after a fact: finds the holes that keep the part from knowing anything that the whole does not. */
void holes_find(struct hole_finder *finder, const struct fact *fact, bool is_kept);
