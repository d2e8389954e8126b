/* How many of a selection's events each event type, task, CPU and buffer has. It needs the index alone. */
#pragma once

#include "model/filter/selection.h"

enum dimension { DIMENSION_EVENT, DIMENSION_TASK, DIMENSION_CPU, DIMENSION_BUFFER, DIMENSION_COUNT };

struct event_counts_entry {
	int32_t value; /* a type's or buffer's number, a task's id or a CPU */
	uint64_t events;
	const char *label; /* safe to display */
};

struct event_counts {
	/* These list only what occurs. Events and tasks come with the busiest first, and the others by number. */
	VEC(struct event_counts_entry) entries[DIMENSION_COUNT];
	uint64_t events;

	/* Only event_counts.c uses these. */
	struct idmap numbers[DIMENSION_COUNT];
	struct arena arena;
};

/* Returns NULL if it was stopped. */
struct event_counts *event_counts_gather(struct trace *trace, struct selection *selection,
					 const struct progress *progress);
void event_counts_free(struct event_counts *counts);

bool event_counts_has(const struct event_counts *counts, enum dimension dimension, int32_t value);
