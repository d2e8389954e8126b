#include "model/calls/finder.h"

#include "model/times.h"

static void walk(struct call_finder *finder, struct trace *trace, struct position from, int direction)
{
	merge_free(&finder->merge);
	finder->merge = merge_start(trace, finder->selection, from, direction, 0);
}

/* False if that is all that is wanted. */
static bool take_entry(struct call_finder *finder, struct trace *trace, const struct call_event *call,
		       struct position position)
{
	finder->call = *call;
	finder->entry = position;
	finder->level = call->depth + 1;
	finder->outcome = finder->wanted == CALL_WHOLE_OF_OWN ? CALL_NO_EXIT : CALL_FOUND;
	walk(finder, trace, position_after(position), FORWARD);
	return finder->outcome != CALL_FOUND;
}

void call_finder_start(struct call_finder *finder, struct trace *trace, const struct graph_reader *reader,
		       const struct row *row, enum call_wanted wanted)
{
	*finder = (struct call_finder){
		CALL_NO_ENTRY,	  .duration = NO_DURATION, .longest_duration = NO_DURATION,
		.reader = reader, .wanted = wanted,	   .filter = filter_for_types(trace, reader->members)
	};
	finder->selection = selection_new(trace, NULL, &(struct selection_rule){ finder->filter });
	if (!graph_read(reader, row, &finder->origin))
		finder->origin = (struct call_event){ EDGE_NONE, DEEPEST_CALL, .thread = thread_of_row(row) };
	if (finder->origin.lacks_depth)
		finder->origin.depth = DEEPEST_CALL;
	finder->level = finder->origin.depth + (finder->origin.edge == EDGE_EXIT);
	finder->seeks_own_entry = finder->origin.edge == EDGE_EXIT && wanted != CALL_ENTRY_OF_CALLER;
	if (finder->origin.edge == EDGE_ENTRY && wanted != CALL_ENTRY_OF_CALLER)
		take_entry(finder, trace, &finder->origin, row->position);
	else
		walk(finder, trace, row->position, BACKWARD);
}

void call_finder_free(struct call_finder *finder)
{
	merge_free(&finder->merge);
	selection_free(finder->selection);
	filter_free(finder->filter);
	*finder = (struct call_finder){ 0 };
}

/* Both are false when the search is over. */
static bool look_back(struct call_finder *finder, const struct call_event *call, struct position position)
{
	struct call_event *origin = &finder->origin;

	if (call->depth >= origin->depth + finder->seeks_own_entry)
		return true;
	if (finder->seeks_own_entry ? call_is_ended_by(call, origin) : call->edge == EDGE_ENTRY)
		return take_entry(finder, finder->merge.trace, call, position);
	/* That call was over, so the one that we are in is further out. */
	origin->depth = call->depth;
	return !finder->seeks_own_entry && call->depth;
}

static bool look_ahead(struct call_finder *finder, const struct call_event *call, struct position position)
{
	if (call->depth > finder->call.depth + 1)
		return true;
	if (call_is_ended_by(&finder->call, call)) {
		finder->outcome = CALL_FOUND;
		finder->exit = position;
		finder->duration = call->duration;
	} else if (call_is_ended_by(&finder->callee, call) && call->duration > finder->longest_duration) {
		finder->longest_duration = call->duration;
		finder->longest_callee = finder->callee_entry;
	}
	finder->callee = *call;
	finder->callee_entry = position;
	return call->depth > finder->call.depth;
}

/* Such a depth means something only beside the origin's. */
static void count_depth(struct call_finder *finder, struct call_event *call, struct position position)
{
	bool is_forward = finder->merge.direction == FORWARD;

	call->depth = (call->edge == EDGE_ENTRY) == is_forward ? finder->level++ : --finder->level;
	if (is_forward && call->edge == EDGE_EXIT)
		call->duration = time_difference(
			position.time, (call->depth == finder->call.depth ? finder->entry : finder->callee_entry).time);
}

enum merge_status call_finder_work(struct call_finder *finder, int64_t deadline)
{
	struct call_event call;
	struct row row;

	for (bool goes_on = finder->outcome != CALL_FOUND; goes_on;) {
		finder->merge.deadline = deadline;
		enum merge_status status = merge_next(&finder->merge, &row);

		if (status != MERGE_ROW)
			return status;
		if (row.mark && row.stream->buffer->number == call_buffer(&finder->origin)) {
			finder->outcome = CALL_ACROSS_LOSS;
			break;
		}
		if (!graph_read(finder->reader, &row, &call) || call.thread != finder->origin.thread)
			continue;
		if (call.lacks_depth)
			count_depth(finder, &call, row.position);
		goes_on = (finder->merge.direction == FORWARD ? look_ahead : look_back)(finder, &call, row.position);
	}
	return MERGE_END;
}
