/* How many of a selection's events each event type, task, CPU and buffer has. Made from the index alone. */
#pragma once

#include "model/pass/survey.h"

enum dimension { DIMENSION_EVENT, DIMENSION_TASK, DIMENSION_CPU, DIMENSION_BUFFER, DIMENSION_COUNT };

struct event_counts_entry {
	int32_t value; /* a type's or buffer's number, a task's id or a CPU */
	uint64_t events;
	const char *label; /* safe to display */
};

struct event_counts {
	struct survey survey; /* the entries are valid once survey_poll() says so */
	/* Only what occurs: events and tasks with the busiest first, the others in their own order. */
	VEC(struct event_counts_entry) entries[DIMENSION_COUNT];
	uint64_t events;
	/* The census's own. */
	struct idmap numbers[DIMENSION_COUNT];
	VEC(uint32_t) key_counts;
	struct arena arena;
};

struct event_counts *event_counts_new(struct trace *trace, struct selection *selection);
void event_counts_free(struct event_counts *event_counts);

bool event_counts_has(const struct event_counts *event_counts, enum dimension dimension, int32_t value);
