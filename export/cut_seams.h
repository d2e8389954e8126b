/*
 * An export of several files is read back as one system. A seam is a stretch of time in which its state events are not
 * those of exactly one file: before, between or after the files, or where two overlap. A seam is recorded as a gap.
 */
#pragma once

#include "model/state/event_map.h"
#include "model/times.h"

/* The two extremes of time stay as they are. */
static inline int64_t time_just_before(int64_t time)
{
	return time_mapped((struct time_map){ .shift = -1 }, time);
}

/*
 * For when only @source has state events. Another file's events may begin earlier or end later, so this adds gaps
 * before its first event and after its last.
 */
void cut_add_own_ends(struct trace *trace, uint16_t source, struct coverage *coverage);

/* For when several files have state events. Writes a cut record that has no state, only their gaps and the seams. */
void cut_write_seams(const struct event_map *event_map, const struct gap *extent, struct time_map times,
		     struct text *out);
