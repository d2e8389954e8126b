/* The input of a pass or an analysis: the rows that a selection has between two positions. */
#pragma once

#include "model/filter/selection.h"

struct event_range {
	struct trace *trace;
	struct selection *selection;
	struct position from, to; /* @to is left out */
};

static inline struct event_range event_range_whole(struct trace *trace, struct selection *selection)
{
	return (struct event_range){
		.trace = trace, .selection = selection, .from = POSITION_START, .to = POSITION_END
	};
}

static inline bool event_range_has_all_times(const struct event_range *range)
{
	return range->from.time == INT64_MIN && range->to.time == INT64_MAX;
}

static inline bool event_range_is_whole(const struct event_range *range)
{
	return !range->selection && event_range_has_all_times(range);
}

/* Returns true if @position lies between the range's ends, whether or not that row is selected. */
static inline bool event_range_encloses(const struct event_range *range, const struct position *position)
{
	return !position_before(position, &range->from) && position_before(position, &range->to);
}

/* Returns true if the row lies between the range's ends and is selected. The trace must be indexed. */
static inline bool event_range_has(const struct event_range *range, const struct position *position)
{
	if (!event_range_encloses(range, position))
		return false;
	const struct row_bitmap *selected = selection_bitmap(range->selection, trace_block(range->trace, position));

	return selected && row_bitmap_has(selected, position->row);
}

/*
 * Does the same for an event that begins or ends a span, which may be NOT_IN_RECORDING. perf's switch records make
 * spans even while they are hidden, so the filters judge them as if they were shown.
 */
static inline bool event_range_has_edge(const struct event_range *range, const struct position *position)
{
	if (position->stream == NOT_IN_RECORDING)
		return false;
	if (!selection_hides(range->selection, recording_stream(range->trace->recording, position->stream)))
		return event_range_has(range, position);
	return event_range_encloses(range, position) && selection_would_have(range->trace, range->selection, position);
}
