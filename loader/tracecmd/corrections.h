/*
 * Corrections turn the ring buffer's time into the time that is shown. A guest's time is first shifted onto its host's
 * clock; then the time is scaled from cycles to nanoseconds; then the offsets are added.
 */
#pragma once

#include "base/containers/vec.h"
#include "loader/events.h"

struct shift_sample {
	int64_t time, offset;
	uint64_t scaling, fraction_bits;
};

struct shift_table {
	VEC(struct shift_sample) samples;
};

struct corrections {
	VEC(struct shift_table) guest_cpus;
	bool interpolates;
	uint32_t multiplier, shift; /* the multiplier is 0 where there is no scale */
	uint64_t clock_rate;	    /* in Hz; unless it is 0, it takes the place of that scale */
	uint64_t offset;
};

/* Sorts the samples by time, and drops those that repeat a time. */
void shift_table_prepare(struct shift_table *table);

void corrections_apply(const struct corrections *corrections, uint16_t cpu, struct events *events);
void corrections_drop_guest(struct corrections *corrections);
