#include "report/graph_text.h"

#include "model/coverage/losses.h"
#include "model/state/event_map.h"
#include "model/times.h"
#include "report/graph_line.h"

/* A task whose outermost call goes on and on has its lines released in pieces of this size. */
enum { MOST_BYTES_HELD = 1 << 20, BYTES_PER_PIECE = 64 << 10 };

struct open_call {
	struct position entry;
	uint64_t function;
	uint32_t depth;
	bool has_line;
	bool is_released;  /* what it began with has been printed, and so can be neither folded nor dropped */
	size_t start, end; /* of its line in the held text */
	struct entry_line line;
};

struct thread {
	VEC(struct open_call) calls;
	struct text held;
	const struct buffer *buffer;
	uint64_t calls_too_deep; /* open calls that are past DEEPEST_CALL, and are left out */
	bool is_active;
};

struct assembly {
	const struct graph_text *graph;
	struct recording *recording;
	struct event_map *event_map; /* for its coverage; NULL until that is first needed */
	int64_t whole_until;	     /* before this time, the coverage need not be asked */
	struct idmap thread_numbers;
	VEC(struct thread) threads;
	VEC(uint32_t) active;		   /* the threads that have had an event since the last gap row */
	const struct buffer *named_buffer; /* that of the latest lines */
	struct text out;
};

bool range_has_graph(const struct event_range *range)
{
	SCOPED(graph_reader) reader = graph_reader_for(&range->trace->recording->catalog);
	struct filter *filter = filter_for_types(range->trace, reader.members);
	struct selection *calls =
		selection_new(range->trace, range->selection,
			      &(struct selection_rule){ .filter = filter, .gap_rows = GAP_ROWS_DROPPED });
	struct merge merge = merge_start(range->trace, calls, range->from, FORWARD, NO_DEADLINE);
	enum merge_status status;
	struct row row;

	merge.until = range->to.time;
	while ((status = merge_next(&merge, &row)) == MERGE_NEEDS_INDEX)
		trace_wait_indexed(range->trace);
	bool has_graph = status == MERGE_ROW && position_before(&row.position, &range->to);

	merge_free(&merge);
	selection_free(calls);
	filter_free(filter);
	return has_graph;
}

/* This needs the whole index, so it is put off: until then, the pass prints the blocks as the index decodes them. */
static const struct event_map *event_map_of(struct assembly *assembly)
{
	struct trace *trace = assembly->graph->range.trace;

	if (!assembly->event_map) {
		trace_wait_indexed(trace);
		assembly->event_map = event_map_new(trace, (struct event_map_scope){ 0 });
	}
	return assembly->event_map;
}

static const struct buffer *buffer_of(const struct assembly *assembly, const struct graph_step *step)
{
	return recording_stream(assembly->recording, step->position.stream)->buffer;
}

/* The kernel's lines have no room for a buffer, so a comment says where it changes. */
static void name_buffer(struct assembly *assembly, const struct buffer *buffer)
{
	if (buffer == assembly->named_buffer || assembly->recording->buffers.count == 1)
		return;
	assembly->named_buffer = buffer;
	text_string(&assembly->out, "# buffer: ");
	buffer_full_title(buffer, &assembly->out);
	text_char(&assembly->out, '\n');
}

static void release(struct assembly *assembly, struct thread *thread)
{
	if (!thread->held.len)
		return;
	name_buffer(assembly, thread->buffer);
	text_add(&assembly->out, text_slice(&thread->held));
	thread->held.len = 0;
	vec_each(call, thread->calls)
		call->is_released = true;
}

/* Prints all that is held, and forgets the open calls. Returns true if some of those have a line. */
static bool end_all_calls(struct assembly *assembly)
{
	bool has_open_line = false;

	vec_each(number, assembly->active) {
		struct thread *thread = &assembly->threads.at[*number];

		release(assembly, thread);
		vec_each(call, thread->calls)
			has_open_line |= call->has_line;
		thread->calls.count = 0;
		thread->calls_too_deep = 0;
		thread->is_active = false;
	}
	assembly->active.count = 0;
	return has_open_line;
}

/* A task may have been on any CPU, so a loss on one ends all that is known of every task's calls. */
static void take_gap_row(struct assembly *assembly, const struct graph_step *step)
{
	const struct buffer *buffer = buffer_of(assembly, step);
	bool may_hide_calls = buffer->has_no_time || (event_map_losses(event_map_of(assembly), buffer) & LOST_CALLS);
	bool breaks_lines = may_hide_calls && end_all_calls(assembly);

	if (!step->is_selected && !breaks_lines)
		return;
	name_buffer(assembly, buffer);
	text_add(&assembly->out, graph_step_body(step));
}

static struct thread *thread_of(struct assembly *assembly, const struct graph_step *step)
{
	uint32_t number = idmap_add(&assembly->thread_numbers, step->call.thread);

	if (number == assembly->threads.count)
		vec_push(assembly->threads, (struct thread){ .buffer = buffer_of(assembly, step) });
	struct thread *thread = &assembly->threads.at[number];

	if (!thread->is_active)
		vec_push(assembly->active, number);
	thread->is_active = true;
	return thread;
}

static bool is_within_levels(const struct assembly *assembly, uint32_t depth)
{
	return !assembly->graph->levels || depth < assembly->graph->levels;
}

/* Pops the calls that the step shows to have ended unseen. Their lines stay open. */
static enum call_fate unwind(struct thread *thread, const struct graph_step *step)
{
	for (; thread->calls.count; thread->calls.count--) {
		const struct open_call *call = vec_last(thread->calls);
		enum call_fate fate = call_fate_by(call->function, call->depth, &step->call);

		if (fate != CALL_ENDED_UNSEEN)
			return fate;
	}
	return CALL_GOES_ON;
}

static void enter(struct assembly *assembly, struct thread *thread, struct graph_step *step)
{
	unwind(thread, step);
	if (step->call.lacks_depth)
		step->call.depth = (uint32_t)thread->calls.count;
	struct open_call call = { .entry = step->position,
				  .function = step->call.function,
				  .depth = step->call.depth,
				  .has_line = step->is_selected && is_within_levels(assembly, step->call.depth),
				  .start = thread->held.len };

	if (call.has_line)
		call.line = graph_line_entry(step, &thread->held);
	call.end = thread->held.len;
	vec_push(thread->calls, call);
}

/* A cut may have left out any call's entry or exit, which only the kernel's duration can rule out. */
static bool is_one_call(struct assembly *assembly, const struct thread *thread, const struct open_call *call,
			const struct graph_step *exit)
{
	const struct source *source = thread->buffer->source;

	if (LIKELY(call_is_vouched_for(&call->entry, &exit->position, exit->call.duration)))
		return true;
	if (!assembly->event_map && exit->position.time >= assembly->whole_until)
		assembly->whole_until = trace_plainly_whole_until(assembly->graph->range.trace);
	if (exit->position.time < assembly->whole_until)
		return true;
	return !source->cut_filter &&
	       call_is_covered(&event_map_of(assembly)->sources[source->number], &call->entry, &exit->position);
}

/* Returns the call that the exit ends, which is then off the stack, or NULL if its entry is missing. */
static const struct open_call *pop_call(struct assembly *assembly, struct thread *thread, struct graph_step *exit)
{
	bool returns = unwind(thread, exit) == CALL_RETURNS;

	thread->calls.count -= returns;
	if (exit->call.lacks_depth)
		exit->call.depth = (uint32_t)thread->calls.count;
	if (!returns)
		return NULL;
	const struct open_call *call = &thread->calls.at[thread->calls.count];

	return is_one_call(assembly, thread, call, exit) ? call : NULL;
}

static void leave(struct assembly *assembly, struct thread *thread, struct graph_step *step)
{
	const struct open_call *call = pop_call(assembly, thread, step);
	bool is_held = call && !call->is_released;
	int64_t duration = step->call.duration;

	if (duration == NO_DURATION && call && !thread->buffer->has_no_time && !thread->buffer->is_in_ticks)
		duration = MAX(time_difference(step->position.time, call->entry.time), 0);
	bool is_too_short = duration != NO_DURATION && duration < assembly->graph->least_duration;

	if (is_too_short && is_held)
		thread->held.len = call->start;
	else if (is_held && call->has_line && call->end == thread->held.len)
		graph_line_fold(call->line, step, duration, &thread->held);
	else if (step->is_selected && is_within_levels(assembly, step->call.depth) && (call || !is_too_short))
		graph_line_exit(step, duration, &thread->held);
}

/* An event is left out with the call that it is in. */
static void comment(struct assembly *assembly, struct thread *thread, const struct graph_step *step)
{
	uint32_t depth = thread->calls.count ? vec_last(thread->calls)->depth + 1 : 0;

	if (!depth || is_within_levels(assembly, depth - 1))
		graph_line_comment(step, depth, &thread->held);
}

/* Counts the calls that tell no depth and do not fit on the stack. Returns true if the step is of one. */
static bool is_too_deep(struct thread *thread, const struct graph_step *step)
{
	bool is_entry = step->call.edge == EDGE_ENTRY;

	if (is_entry ? thread->calls.count < DEEPEST_CALL : !thread->calls_too_deep)
		return false;
	if (is_entry)
		thread->calls_too_deep++;
	else
		thread->calls_too_deep--;
	return true;
}

static void take_event(struct assembly *assembly, struct graph_step *step)
{
	struct thread *thread = thread_of(assembly, step);

	if (UNLIKELY(step->call.lacks_depth) && is_too_deep(thread, step))
		return;
	if (step->call.edge == EDGE_ENTRY) {
		enter(assembly, thread, step);
		return;
	}
	if (step->call.edge == EDGE_EXIT)
		leave(assembly, thread, step);
	else
		comment(assembly, thread, step);
	if ((!thread->calls.count && !step->call.depth) || thread->held.len > MOST_BYTES_HELD)
		release(assembly, thread);
}

static bool hand_over(struct assembly *assembly)
{
	bool goes_on = assembly->graph->consume(assembly->graph->context, text_slice(&assembly->out));

	assembly->out.len = 0;
	return goes_on;
}

static bool take_steps(void *context, struct slice bytes)
{
	struct assembly *assembly = context;

	for (size_t at = 0; at < bytes.len;) {
		/* The pass has no further use for these bytes, so a step may be given its depth in place. */
		struct graph_step *step = (struct graph_step *)(bytes.at + at);

		at += graph_step_size(step);
		if (UNLIKELY(step->is_gap_row))
			take_gap_row(assembly, step);
		else
			take_event(assembly, step);
		if (assembly->out.len >= BYTES_PER_PIECE && !hand_over(assembly))
			return false;
	}
	return true;
}

static void assembly_free(struct assembly *assembly)
{
	vec_each(thread, assembly->threads) {
		vec_free(thread->calls);
		text_free(&thread->held);
	}
	vec_free(assembly->threads);
	vec_free(assembly->active);
	idmap_free(&assembly->thread_numbers);
	event_map_free(assembly->event_map);
	text_free(&assembly->out);
}

bool graph_text_write(const struct graph_text *graph, const struct progress *progress)
{
	struct trace *trace = graph->range.trace;

	if (graph->range.selection)
		trace_wait_indexed(trace);
	SCOPED(graph_step_reader) reader = graph_step_reader_for(graph);
	SCOPED(assembly) assembly = { .graph = graph, .whole_until = INT64_MIN, .recording = trace->recording };
	/* Pairing sees every event, whether or not it is selected. */
	struct ordered_pass pass = { .range = { .trace = trace,
						.from = graph->range.from,
						.to = position_max(graph->range.to, graph->read_until) },
				     .style = PRINT_ONE_LINE,
				     .format = graph_step_read,
				     .format_context = &reader,
				     .consume = take_steps,
				     .consume_context = &assembly };

	if (graph->has_heading)
		graph_line_heading(trace_has_time(trace), &assembly.out);
	if (!ordered_pass_run(&pass, progress))
		return false;
	end_all_calls(&assembly);
	return hand_over(&assembly);
}
