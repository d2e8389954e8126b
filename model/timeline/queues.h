/*
 * How many tasks wait for each CPU of one system. The state knows that only task by task, so this keeps count as it is
 * told which tasks may have changed. A task whose CPU is in doubt counts for none.
 */
#pragma once

#include "model/timeline/bin_builder.h"

struct queued_task {
	uint32_t slot;
	uint16_t cpu;
};

struct queues {
	uint32_t *lengths;     /* by CPU */
	VEC(uint16_t) changed; /* the CPUs whose value may have changed; the caller empties it */

	/* Only queues.c uses these. */
	VEC(struct queued_task) tasks;
	VEC(uint32_t) places; /* by slot: its index in @tasks plus 1, or 0 */
};

struct queues queues_new(struct system_state *system);
void queues_free(struct queues *queues);

void queues_review_task(struct queues *queues, struct system_state *system, int32_t id);

/* Call this when another task has taken the CPU. */
void queues_review_cpu(struct queues *queues, struct system_state *system, uint16_t cpu);

/* Call this after a gap or a hole, which may take any task off its queue but puts none on one. */
void queues_review_all(struct queues *queues, struct system_state *system);

/* A queue's bin is busy while tasks wait behind a running one, and marked while they wait for an idle CPU. */
struct bin bin_value_of_queue(const struct queues *queues, const struct system_state *system, uint16_t cpu);
