/* A place in the recording's one order. Views hold these, never row numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FORWARD = 1, BACKWARD = -1 };

/*
 * The members are compared in this order, which breaks ties in time as `trace-cmd report` does. A position need not be
 * that of a row.
 */
struct position {
	int64_t time; /* the running maximum of the stream's times */
	uint32_t stream, block, row;
};

/* The stream of a position that is only a time, as what happened then is not in this recording. */
enum { NOT_IN_RECORDING = UINT32_MAX };

#define POSITION_START ((struct position){ .time = INT64_MIN })
#define POSITION_END \
	((struct position){ .time = INT64_MAX, .stream = UINT32_MAX, .block = UINT32_MAX, .row = UINT32_MAX })

static inline bool position_before(const struct position *a, const struct position *b)
{
	if (a->time != b->time)
		return a->time < b->time;
	if (a->stream != b->stream)
		return a->stream < b->stream;
	return a->block != b->block ? a->block < b->block : a->row < b->row;
}

/* Returns -1, 0 or 1, for sorting. */
static inline int position_order(const struct position *a, const struct position *b)
{
	return position_before(b, a) - position_before(a, b);
}

static inline struct position position_min(struct position a, struct position b)
{
	return position_before(&a, &b) ? a : b;
}

static inline struct position position_max(struct position a, struct position b)
{
	return position_before(&a, &b) ? b : a;
}

/* Times are not compared, as a row's can still change until its block is stitched. */
static inline bool position_same_row(const struct position *a, const struct position *b)
{
	return a->stream == b->stream && a->block == b->block && a->row == b->row;
}

static inline struct position position_at_time(int64_t time)
{
	return (struct position){ .time = time };
}

/* This position comes after every row of that time. */
static inline struct position position_of_absent_event(int64_t time)
{
	return (struct position){ .time = time, .stream = NOT_IN_RECORDING };
}

static inline bool position_equal(const struct position *a, const struct position *b)
{
	return a->time == b->time && position_same_row(a, b);
}

static inline struct position position_after_time(int64_t time)
{
	return time == INT64_MAX ? POSITION_END : position_at_time(time + 1);
}

static inline struct position position_after(struct position position)
{
	position.row += position.row < UINT32_MAX;
	return position;
}
