/* Times as people write and read them: seconds, or bare ticks where the clock has no unit. */
#pragma once

#include "base/clock.h"
#include "base/text/number.h"
#include "model/trace.h"

/* Wraps instead of overflowing, as a damaged time may be anything. */
static inline int64_t time_difference(int64_t later, int64_t earlier)
{
	return (int64_t)((uint64_t)later - (uint64_t)earlier);
}

/* How an export changes times. All zeros changes nothing. */
struct time_map {
	int64_t step; /* times are rounded to multiples of this, unless it is 0 */
	int64_t shift;
};

/* The two extremes stand for "ever since" and "for ever", and stay as they are. */
static inline int64_t time_mapped(struct time_map map, int64_t time)
{
	if (time == INT64_MIN || time == INT64_MAX)
		return time;
	uint64_t magnitude = time < 0 ? -(uint64_t)time : (uint64_t)time, step = (uint64_t)map.step;

	if (step)
		magnitude = (magnitude + step / 2) / step * step;
	return (int64_t)((time < 0 ? -magnitude : magnitude) + (uint64_t)map.shift);
}

static inline void text_time(struct text *out, int64_t time, bool is_in_ticks)
{
	uint64_t magnitude = time < 0 ? -(uint64_t)time : (uint64_t)time;

	if (time < 0)
		text_char(out, '-');
	text_unsigned(out, is_in_ticks ? magnitude : magnitude / SECOND);
	if (!is_in_ticks) {
		text_char(out, '.');
		text_padded_decimal(out, magnitude % SECOND, 9);
	}
}

struct short_text time_text(int64_t time, bool is_in_ticks);		   /* 13.962144443 */
struct short_text duration_text(int64_t duration, bool is_in_ticks);	   /* 69.716 ms */
struct short_text brief_duration_text(int64_t duration, bool is_in_ticks); /* 69.71 ms; ticks have no unit */

/* Leaves out the decimals that are 0 in every multiple of @interval. */
struct short_text round_time_text(int64_t time, uint64_t interval, bool is_in_ticks);

/*
 * Parses a number with a unit (s, ms, us, ns) into nanoseconds, exactly and with no floating point. A number with no
 * unit is in seconds, or ticks. An error's offset counts from the start of @text.
 */
bool duration_parse(struct slice text, bool is_in_ticks, int64_t *duration, struct error *err);

/* Parses a time likewise. With a leading + it counts from the first event. */
bool time_parse(struct trace *trace, struct slice text, int64_t *time, struct error *err);
