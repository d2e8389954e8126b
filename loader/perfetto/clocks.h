/*
 * Times are shown on the trace's primary clock, which is normally the time since boot. A snapshot reads several clocks
 * together, and a time is converted by the latest one at or before it, or else by the first.
 */
#pragma once

#include "loader/perfetto/bundle.h"
#include "loader/perfetto/packets.h"

/* From @from on a clock, @offset is added to its times. */
struct clock_step {
	int64_t from, offset;
};

struct clock_steps {
	VEC(struct clock_step) all;
};

struct trace_clock {
	struct clock_steps steps;
	uint64_t unit; /* in nanoseconds */
	bool is_incremental;
	uint64_t latest; /* if so, what the next time is added to */
};

struct clocks {
	uint32_t primary; /* 0 until it has been told or needed */
	struct idmap keys;
	VEC(struct trace_clock) all;
};

void clocks_take_snapshot(struct clocks *clocks, const struct packet *packet);

/* Takes the bundle's own pair of readings. Returns the steps for its events, or NULL if their times stay as they are.
 */
const struct clock_steps *clocks_take_bundle(struct clocks *clocks, const struct bundle_head *head);

/* Converts the packet's time from @clock. Returns false if no snapshot has told how. */
bool clocks_convert(struct clocks *clocks, const struct packet *packet, uint32_t clock, int64_t *time);

/* Returns the place of the step that converts @time. There must be one. */
size_t clock_step_for(const struct clock_steps *steps, int64_t time);

/* Finds what to add to a time to get nanoseconds since 1970. */
bool clocks_time_of_day(const struct clocks *clocks, int64_t *offset);

/* Returns ftrace's name for the primary clock. */
const char *clocks_primary_name(const struct clocks *clocks);

void clocks_free(struct clocks *clocks);

/* Returns a time that is in range, however wrong the readings are. */
static inline int64_t clock_step_apply(const struct clock_step *step, int64_t time)
{
	return CLAMP(time + step->offset, 0, LATEST_READING);
}
