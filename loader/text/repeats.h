/*
 * This module finds the stretches of a text that were pasted twice. Equal lines prove nothing, as a coarse clock makes
 * some, and nor does a time that steps back. A repeat begins with a step back, and all its lines came before that step.
 */
#pragma once

#include "loader/text/chunks.h"

/* An unsorted text may match this many of its own lines by chance. A shorter repeat must be of the latest lines. */
enum { LONGEST_CHANCE_RUN = 8 };

/*
 * This follows the times of one chunk's events, to tell where a repeat may begin. So the few lines that perf prints
 * late call for no search.
 */
struct step_watch {
	struct time_steps steps;
	int64_t recent[LONGEST_CHANCE_RUN]; /* a ring */
	uint32_t count;

	/* These describe the run of events since a step back, all no later than the one before it. */
	int64_t from, to;
	uint32_t length; /* 0 if there is no run */
	bool is_to_recent;
};

void step_watch_start(struct step_watch *watch);
void step_watch_add_unusual(struct step_watch *watch, int64_t moment);
struct time_steps step_watch_end(struct step_watch *watch);

static inline int64_t step_watch_previous(const struct step_watch *watch)
{
	return watch->recent[(watch->count - 1) % LONGEST_CHANCE_RUN];
}

static inline void step_watch_add(struct step_watch *watch, int64_t moment)
{
	if (UNLIKELY(moment < step_watch_previous(watch) || watch->length || watch->count < 2))
		step_watch_add_unusual(watch, moment);
	watch->recent[watch->count++ % LONGEST_CHANCE_RUN] = moment;
}

/* Adds the repeats among the lines of the batch, which has been prescanned. A text in order costs nothing. */
bool repeats_find(const struct text_trace *text_trace, struct mangling *mangling, struct error *err);
