/*
 * Listens to a replay, and tells which lanes each state event may have changed. An event costs the same however many
 * lanes there are.
 */
#pragma once

#include "model/state/replay.h"
#include "model/timeline/bin_builder.h"
#include "model/timeline/queues.h"

/* Which CPU or task a lane shows. */
struct lane_spec {
	uint16_t source;
	uint16_t cpu;  /* CPU_UNKNOWN in a task's lane */
	bool is_queue; /* it shows the tasks that wait for the CPU, and not the one that runs */
	int32_t task;
	const struct bin *coarse; /* for long stretches (see timeline.h); NULL if there are none */
};

static inline bool lane_is_of_task(const struct lane_spec *lane)
{
	return lane->cpu == CPU_UNKNOWN;
}

/* Two lanes have the same key if they show the same thing. */
static inline uint64_t lane_key(const struct lane_spec *lane)
{
	return (uint64_t)lane->source << 48 | (uint64_t)lane->cpu << 32 | (uint32_t)lane->task << 1 | lane->is_queue;
}

struct watched_source {
	uint32_t epoch;
	uint32_t *running; /* by CPU: the slot of the task that was last seen on it */
	bool has_queue_lanes;
	struct queues queues;
};

/* Set the members down to @context; the rest starts as zeros. No two lanes may have the same key. */
struct lane_watch {
	const struct lane_spec *lanes;
	size_t count;
	bool wants_all_contexts; /* without this, only interrupts count as changes */
	void (*changed)(void *context, size_t lane, struct system_state *system, const struct state_event *event);
	void *context;

	/* Only lane_watch.c changes these. */
	struct replay *replay;
	struct idmap keys; /* indexes @lanes */
	VEC(struct watched_source) sources;
};

/* The watch is the replay's listener until it is stopped, and must not move meanwhile. */
void lane_watch_start(struct lane_watch *watch, struct replay *replay);
void lane_watch_stop(struct lane_watch *watch);
