#include "model/calls/finder.h"

#include "model/state/system_state.h"
#include "model/times.h"

static void walk(struct call_finder *finder, struct trace *trace, struct position from, int direction)
{
	merge_free(&finder->merge);
	finder->merge = merge_start(trace, finder->selection, from, direction, 0);
}

/* May a cut have left out the end of the call before @end? */
static bool has_hole(const struct call_finder *finder, const struct position *end)
{
	const struct call_event *call = &finder->call;
	size_t count;
	const struct hole *holes =
		coverage_find_holes(finder->coverage, HOLE_CALLS, task_id_on(call_cpu(call), call_task(call)),
				    finder->entry.time, end->time, &count);

	for (size_t i = 0; i < count; i++)
		if (hole_may_precede(&holes[i], end->time) && (call->lacks_depth || holes[i].depth <= call->depth))
			return true;
	return false;
}

/*
 * Does the coverage allow that the call which was found lasts until @end? @exit is NULL if @end is only some event
 * within the call.
 */
static bool reaches(const struct call_finder *finder, const struct position *end, const struct call_event *exit)
{
	if (!finder->coverage)
		return true;
	return !has_hole(finder, end) &&
	       (!exit || call_is_sound(finder->coverage, &finder->entry, end, exit->duration));
}

/* Takes the entry that was sought, and turns forward to look for its exit. Returns false if the search is over. */
static bool take_entry(struct call_finder *finder, struct trace *trace, const struct call_event *call,
		       struct position position)
{
	finder->call = *call;
	finder->entry = position;
	if (!reaches(finder, &finder->origin_at, finder->seeks_own_entry ? &finder->origin : NULL)) {
		finder->outcome = CALL_ACROSS_LOSS;
		return false;
	}
	finder->outcome = finder->wanted == CALL_WHOLE_OF_OWN ? CALL_NO_EXIT : CALL_FOUND;
	finder->stack.count = 0;
	vec_push(finder->stack, (struct placed_call){ .call = *call, .position = position });
	walk(finder, trace, position_after(position), FORWARD);
	return finder->outcome != CALL_FOUND;
}

void call_finder_start(struct call_finder *finder, struct trace *trace, const struct graph_reader *reader,
		       const struct coverage *coverage, const struct row *row, enum call_wanted wanted)
{
	*finder = (struct call_finder){ .outcome = CALL_NO_ENTRY,
					.duration = NO_DURATION,
					.longest_duration = NO_DURATION,
					.reader = reader,
					.coverage = coverage,
					.wanted = wanted,
					.origin_at = row->position,
					.filter = filter_for_types(trace, reader->members) };
	finder->selection = selection_new(trace, NULL, &(struct selection_rule){ .filter = finder->filter });
	if (!graph_read(reader, row, &finder->origin))
		finder->origin =
			(struct call_event){ .edge = EDGE_NONE, .depth = DEEPEST_CALL, .thread = thread_of_row(row) };
	finder->seeks_own_entry = finder->origin.edge == EDGE_EXIT && wanted != CALL_ENTRY_OF_CALLER;
	if (finder->origin.edge == EDGE_EXIT && finder->origin.lacks_depth)
		vec_push(finder->stack, (struct placed_call){ .call = finder->origin });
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
	vec_free(finder->stack);
	*finder = (struct call_finder){ 0 };
}

/* These three functions each take one entry or exit of the thread, and return false when the search is over. */
static bool look_back_by_depth(struct call_finder *finder, const struct call_event *call, struct position position)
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

static bool look_back_by_name(struct call_finder *finder, const struct call_event *call, struct position position)
{
	if (call->edge == EDGE_EXIT) {
		vec_push(finder->stack, (struct placed_call){ .call = *call });
		return true;
	}
	if (finder->stack.count) {
		finder->stack.count -= call_is_ended_by(call, &vec_last(finder->stack)->call);
		if (finder->stack.count || !finder->seeks_own_entry)
			return true;
	}
	return take_entry(finder, finder->merge.trace, call, position);
}

static bool look_ahead(struct call_finder *finder, const struct call_event *call, struct position position)
{
	enum call_fate fate = CALL_ENDED_UNSEEN;

	for (; finder->stack.count; finder->stack.count--) {
		const struct call_event *open = &vec_last(finder->stack)->call;

		fate = call_fate_by(open->function, open->depth, call);
		if (fate != CALL_ENDED_UNSEEN)
			break;
	}
	if (fate == CALL_GOES_ON && call->edge == EDGE_ENTRY)
		vec_push(finder->stack, (struct placed_call){ .call = *call, .position = position });
	if (fate != CALL_RETURNS)
		return finder->stack.count;
	const struct position *entry = &finder->stack.at[--finder->stack.count].position;
	int64_t duration = call->lacks_depth ? time_difference(position.time, entry->time) : call->duration;
	bool is_callee = finder->stack.count == 1 && (call->lacks_depth || call->depth == finder->call.depth + 1);

	if (is_callee && duration > finder->longest_duration) {
		finder->longest_duration = duration;
		finder->longest_callee = *entry;
	}
	if (finder->stack.count)
		return true;
	finder->outcome = reaches(finder, &position, call) ? CALL_FOUND : CALL_ACROSS_LOSS;
	finder->exit = position;
	finder->duration = duration;
	return false;
}

enum merge_status call_finder_work(struct call_finder *finder, int64_t deadline)
{
	struct call_event call;
	struct row row;

	for (bool goes_on = finder->outcome == CALL_NO_ENTRY || finder->outcome == CALL_NO_EXIT; goes_on;) {
		finder->merge.deadline = deadline;
		enum merge_status status = merge_next(&finder->merge, &row);

		if (status != MERGE_ROW)
			return status;
		if (row.gap_row && row.stream->buffer->number == call_buffer(&finder->origin)) {
			finder->outcome = CALL_ACROSS_LOSS;
			break;
		}
		if (!graph_read(finder->reader, &row, &call) || call.thread != finder->origin.thread)
			continue;
		if (finder->merge.direction == FORWARD)
			goes_on = look_ahead(finder, &call, row.position);
		else
			goes_on = (call.lacks_depth ? look_back_by_name : look_back_by_depth)(finder, &call,
											      row.position);
	}
	return MERGE_END;
}
