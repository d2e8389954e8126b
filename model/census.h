/* How many of a selection's events each event type, task, CPU and buffer has. Made from the index alone. */
#pragma once

#include "model/survey.h"

enum facet { FACET_EVENT, FACET_TASK, FACET_CPU, FACET_BUFFER, FACET_COUNT };

struct census_entry {
	int32_t value; /* a type's or buffer's number, a task's id or a CPU */
	uint64_t events;
	const char *label; /* safe to display */
};

struct census {
	struct survey survey; /* the entries are valid once survey_poll() says so */
	/* Only what occurs: events and tasks with the busiest first, the others in their own order. */
	VEC(struct census_entry) entries[FACET_COUNT];
	uint64_t events;
	/* The census's own. */
	struct idmap numbers[FACET_COUNT];
	VEC(uint32_t) key_counts;
	struct arena arena;
};

struct census *census_new(struct trace *trace, struct selection *selection);
void census_free(struct census *census);

bool census_has(const struct census *census, enum facet facet, int32_t value);
