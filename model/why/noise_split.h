/* What the splits of timerlat's and osnoise's samples share. Only model/why/noise*.c use this. */
#pragma once

#include "base/containers/string_table.h"
#include "model/why/noise_events.h"

/*
 * The tracer can be held up between taking a sample and writing it. So a split looks back this much further than the
 * latency, and doubles that while it must.
 */
#define NOISE_FIRST_MARGIN (100 * MICROSECOND)
#define NOISE_LAST_MARGIN (2 * SECOND)

struct noise_split {
	const struct noise_reader *reader;
	const struct noise_event *own; /* the sample's own event */
	struct noise_sample *sample;
	struct noise_events events;
	/* The rest is private. */
	struct string_table keys; /* numbers the parts */
	VEC(int64_t) longest;	  /* for each part, the time of its evidence */
	int64_t explained;
};

void noise_split_free(struct noise_split *split);

/* Is it worth looking back further than @margin? A long hold-up would have left interference among the events. */
bool noise_split_may_widen(const struct noise_split *split, int64_t margin);

/* Returns the part that an event of interference amounts to. */
struct noise_part noise_part_of(const struct noise_event *event);

/* Adds @part, or adds its time to the one of the same kind, task and name. */
void noise_split_add(struct noise_split *split, const struct noise_part *part);

/* Makes the parts add up to the latency, and sorts them. */
void noise_split_finish(struct noise_split *split);

/* These add the parts and the lacks, and may move the sample's begin and end. */
void noise_split_timerlat(struct noise_split *split);
void noise_split_osnoise(struct noise_split *split);

/* Returns false unless the next sample after the IRQ's is that of its thread. */
bool noise_find_thread_sample(const struct noise_reader *reader, const struct noise_event *irq,
			      struct noise_event *thread);
