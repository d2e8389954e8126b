/*
 * Adds the calls of a function graph to the tree. The pool reads the events, and one thread pairs them in order, on a
 * stack for each task.
 *
 * A recording begins in the middle of calls, whose entries it lacks. The depths of their callees show that they are
 * there, so each gets an *unseen* frame, which is named if its exit turns up.
 *
 * Such a *lone exit* is a whole call all the same in two cases: if the graph has no entries at all, and if its entry is
 * on another stack, because a graph that does not tell its tasks has one for each CPU.
 */
#include "model/calls/calls.h"
#include "model/calls/graph.h"
#include "model/pass/ordered_pass.h"
#include "model/state/event_map.h"
#include "model/state/system_state.h"
#include "model/times.h"

enum { MOST_UNSEEN_CALLERS = 64, MOST_THREADS_SEARCHED = 1024 };

/* An entry or an exit; or a loss, which has no edge. */
struct call_step {
	struct call_event call;
	struct position position;
	bool is_selected;
};

struct open_call {
	struct call_step entry; /* it has no edge if the call is an unseen one */
	uint32_t node;
	uint64_t time_in_callees;
	uint64_t time_before_entry; /* in interrupts that came after the kernel had counted its depth */
};

struct thread {
	VEC(struct open_call) calls;
	bool has_no_task;
	uint32_t buffer;
	uint64_t losses_before;
	int64_t last_time;	 /* of its latest event */
	uint64_t calls_too_deep; /* open calls that are past DEEPEST_CALL, and are left out */
};

/* Each buffer may have symbols of its own. */
struct buffer_record {
	struct idmap functions; /* indexes @names by address */
	VEC(uint32_t) names;
};

struct pairing {
	struct calls *calls;
	const struct event_range *range;
	struct graph_reader reader;
	struct formatter *formatter;
	struct call_tree tree; /* in which two children may have one name, until it is merged */
	uint32_t profile, unknown_name;
	struct idmap thread_numbers;
	VEC(struct thread) threads;
	bool has_calls_without_task;
	struct buffer_record *buffers;
	struct event_map *event_map; /* for its coverage */
	uint64_t *losses;	     /* so far, by source */
};

static size_t read_step(const struct pairing *pairing, struct formatter *formatter, const struct row *row,
			struct call_step *step)
{
	*step = (struct call_step){ .position = row->position };
	if (!row->gap_row && !graph_read(&pairing->reader, row, &step->call))
		return 0;
	if (!row->gap_row && step->call.function)
		step->call.function = formatter_code_key(formatter, row, step->call.function);
	step->is_selected = event_range_has(pairing->range, &row->position);
	return 1;
}

/* Pops the innermost call, and adds @time to its caller's time in callees. */
static void pass_up(struct thread *thread, uint64_t time)
{
	if (--thread->calls.count)
		vec_last(thread->calls)->time_in_callees += time;
}

static void abandon_innermost(struct pairing *pairing, struct thread *thread)
{
	const struct open_call *call = vec_last(thread->calls);

	call_tree_add(&pairing->tree, call->node, &(struct call_sums){ .partial = call->entry.is_selected });
	pairing->calls->partial_calls += call->entry.is_selected;
	pass_up(thread, call->time_in_callees + call->time_before_entry);
}

/* The calls at @depth and deeper have ended unseen. */
static void abandon(struct pairing *pairing, struct thread *thread, uint32_t depth)
{
	while (thread->calls.count && vec_last(thread->calls)->entry.call.depth >= depth)
		abandon_innermost(pairing, thread);
}

static const struct stream *stream_of(const struct pairing *pairing, const struct call_step *step)
{
	return recording_stream(pairing->range->trace->recording, step->position.stream);
}

static const struct coverage *coverage_at(const struct pairing *pairing, const struct call_step *step)
{
	return &pairing->event_map->sources[stream_of(pairing, step)->source->number];
}

static void take_holes(struct pairing *pairing, struct thread *thread, const struct call_step *step)
{
	int32_t task = task_id_on(call_cpu(&step->call), call_task(&step->call));
	size_t count;
	const struct hole *holes = coverage_find_holes(coverage_at(pairing, step), HOLE_CALLS, task, thread->last_time,
						       step->position.time, &count);

	for (size_t i = 0; i < count; i++)
		if (hole_may_precede(&holes[i], step->position.time))
			abandon(pairing, thread, holes[i].depth);
	thread->last_time = step->position.time;
}

/* A task may have been on any CPU, so a loss on one ends all that is known of every task's calls. */
static struct thread *thread_of(struct pairing *pairing, const struct call_step *step)
{
	uint32_t number = idmap_add(&pairing->thread_numbers, step->call.thread);

	if (number == pairing->threads.count) {
		bool has_no_task = call_task(&step->call) == TASK_UNKNOWN;

		vec_push(pairing->threads, (struct thread){ .last_time = NO_TIME,
							    .has_no_task = has_no_task,
							    .buffer = call_buffer(&step->call) });
		pairing->has_calls_without_task |= has_no_task;
	}
	struct thread *thread = &pairing->threads.at[number];
	const struct source *source = stream_of(pairing, step)->source;
	uint64_t losses = pairing->losses[source->number];

	if (UNLIKELY(thread->losses_before != losses)) {
		abandon(pairing, thread, 0);
		thread->calls_too_deep = 0;
	}
	if (UNLIKELY(source->cut_record.len))
		take_holes(pairing, thread, step);
	thread->losses_before = losses;
	return thread;
}

/* A step of a program has only a key for its function, so the address is read from its row again. */
static uint32_t name_in_program(struct pairing *pairing, const struct call_step *step)
{
	SCOPED(held_row) held = trace_row(pairing->range->trace, &step->position);
	SCOPED(text) name = { 0 };
	struct call_event call = { 0 };

	graph_read(&pairing->reader, &held.row, &call);
	graph_print_function(pairing->formatter, &held.row, call.function, &name);
	const struct frame *frame = formatter_user_frame(pairing->formatter, &held.row, call.function);

	return call_tree_add_function(&pairing->tree, &name, frame ? frame->module : slice_of(""));
}

static uint32_t name_of(struct pairing *pairing, const struct call_step *step)
{
	const struct stream *stream = stream_of(pairing, step);
	struct buffer_record *buffer = &pairing->buffers[stream->buffer->number];
	uint32_t number = idmap_add(&buffer->functions, step->call.function);

	if (LIKELY(number < buffer->names.count))
		return buffer->names.at[number];
	SCOPED(text) name = { 0 };

	if (stream->buffer->target->load_mappings) {
		vec_push(buffer->names, name_in_program(pairing, step));
	} else {
		graph_print_function(pairing->formatter, &(struct row){ .stream = stream }, step->call.function, &name);
		vec_push(buffer->names, string_table_add(&pairing->tree.names, text_slice(&name)));
	}
	return buffer->names.at[number];
}

static uint32_t innermost_node(struct pairing *pairing, const struct thread *thread, const struct call_step *step)
{
	if (thread->calls.count)
		return vec_last(thread->calls)->node;
	const struct task_label *task = formatter_label(pairing->formatter, stream_of(pairing, step)->source,
							call_task(&step->call), &step->position);

	return call_tree_named_child(&pairing->tree, pairing->profile, task->shown);
}

/* Each unseen frame gets a node to itself, as its name is not yet known. */
static void add_unseen(struct pairing *pairing, struct thread *thread, const struct call_step *step, uint32_t depth)
{
	uint32_t node = call_tree_child(&pairing->tree, innermost_node(pairing, thread, step),
					UINT32_MAX - (uint32_t)pairing->tree.nodes.count);

	pairing->tree.nodes.at[node].name = pairing->unknown_name;
	vec_push(thread->calls, (struct open_call){ .entry = { .call.depth = depth }, .node = node });
}

/* Pushes an unseen frame for each depth that is missing above the step. */
static inline void add_unseen_callers(struct pairing *pairing, struct thread *thread, const struct call_step *step)
{
	uint32_t depth = thread->calls.count ? vec_last(thread->calls)->entry.call.depth + 1 : 0;

	for (depth = MAX(depth, step->call.depth - MIN(step->call.depth, MOST_UNSEEN_CALLERS));
	     depth < step->call.depth; depth++)
		add_unseen(pairing, thread, step, depth);
}

/* If the innermost call is an unseen one at the step's depth, this gives it the step's name and returns it. */
static struct open_call *identify_unseen(struct pairing *pairing, struct thread *thread, const struct call_step *step)
{
	struct open_call *call = thread->calls.count ? vec_last(thread->calls) : NULL;

	if (LIKELY(!call || call->entry.call.edge || call->entry.call.depth != step->call.depth))
		return NULL;
	pairing->tree.nodes.at[call->node].name = name_of(pairing, step);
	return call;
}

/* Abandons the calls that the step shows to have ended unseen, but for an unseen one that the step may be of. */
static enum call_fate unwind(struct pairing *pairing, struct thread *thread, const struct call_step *step)
{
	for (; thread->calls.count; abandon_innermost(pairing, thread)) {
		const struct call_event *open = &vec_last(thread->calls)->entry.call;

		if (UNLIKELY(!open->edge) && open->depth == step->call.depth)
			break;
		enum call_fate fate = call_fate_by(open->function, open->depth, &step->call);

		if (fate != CALL_ENDED_UNSEEN)
			return fate;
	}
	return CALL_GOES_ON;
}

static void enter(struct pairing *pairing, struct thread *thread, const struct call_step *step)
{
	unwind(pairing, thread, step);
	struct open_call *interrupted = identify_unseen(pairing, thread, step);

	/* An interrupt came after the kernel had counted this call's depth, and before it wrote the entry. */
	if (UNLIKELY(interrupted)) {
		*interrupted = (struct open_call){ .entry = *step,
						   .node = interrupted->node,
						   .time_before_entry = interrupted->time_in_callees };
		return;
	}
	add_unseen_callers(pairing, thread, step);
	uint32_t node = call_tree_child(&pairing->tree, innermost_node(pairing, thread, step), name_of(pairing, step));

	vec_push(thread->calls, (struct open_call){ .entry = *step, .node = node });
}

/* Returns 0 in a graph without times, whose positions hold only the order of the lines. */
static int64_t time_between(const struct pairing *pairing, const struct call_step *entry, const struct call_step *exit)
{
	return stream_of(pairing, exit)->buffer->has_no_time
		       ? 0
		       : time_difference(exit->position.time, entry->position.time);
}

static void count_call(struct pairing *pairing, struct thread *thread, const struct call_step *exit)
{
	const struct open_call *call = vec_last(thread->calls);
	uint64_t duration = (uint64_t)(exit->call.duration == NO_DURATION ? time_between(pairing, &call->entry, exit)
									  : exit->call.duration);
	uint64_t callees = call->time_in_callees + call->time_before_entry;

	/* The kernel reads the clock before it writes the entry, so the duration may lack such interrupts. */
	if (UNLIKELY(call->time_before_entry) &&
	    duration < (uint64_t)time_between(pairing, &call->entry, exit) + call->time_before_entry / 2)
		duration += call->time_before_entry;
	call_tree_add(
		&pairing->tree, call->node,
		&(struct call_sums){ .self = duration - MIN(duration, callees),
				     .count = 1,
				     .partial = 0,
				     .heaviest = duration,
				     .example = call->entry.is_selected ? call->entry.position : exit->position });
	pass_up(thread, MAX(duration, callees));
}

/* Is the exit's entry open on this other stack? With times, a call that took twice as long is another. */
static bool has_entry_of(const struct pairing *pairing, const struct thread *other, const struct call_step *exit)
{
	size_t count = vec_count_leading(call, other->calls, call->entry.call.depth <= exit->call.depth);
	const struct call_step *entry = count ? &other->calls.at[count - 1].entry : NULL;

	if (!entry || !entry->call.edge ||
	    call_fate_by(entry->call.function, entry->call.depth, &exit->call) != CALL_RETURNS)
		return false;
	return stream_of(pairing, exit)->buffer->has_no_time ||
	       exit->call.duration / 2 <= time_between(pairing, entry, exit) || exit->call.duration <= CALL_TIME_SLACK;
}

/* Returns the stack on which a lone exit's call began, or NULL. Two tasks that are both known share no call. */
static struct thread *find_entry_elsewhere(struct pairing *pairing, const struct thread *thread,
					   const struct call_step *exit)
{
	size_t count = pairing->has_calls_without_task ? MIN(pairing->threads.count, MOST_THREADS_SEARCHED) : 0;

	for (struct thread *other = pairing->threads.at; other < pairing->threads.at + count; other++)
		if (other != thread && (other->has_no_task || thread->has_no_task) && other->buffer == thread->buffer &&
		    other->losses_before == thread->losses_before && has_entry_of(pairing, other, exit))
			return other;
	return NULL;
}

/* Moves a call that began on the @other stack into the unseen frame that stands for it on the thread's own. */
static void take_over_call(struct pairing *pairing, struct thread *thread, struct thread *other)
{
	struct open_call *call = vec_last(thread->calls);

	abandon(pairing, other, call->entry.call.depth + 1);
	const struct open_call *begun = &other->calls.at[--other->calls.count];
	uint32_t parent = pairing->tree.nodes.at[begun->node].parent;

	call->entry = begun->entry;
	call->time_in_callees += begun->time_in_callees + begun->time_before_entry;
	/* The two halves must be under one task's name to be merged, and a parent must come before its children. */
	if (thread->calls.count == 1 && !other->calls.count && parent < call->node)
		pairing->tree.nodes.at[call->node].parent = parent;
}

/* Leaves an unseen frame with the exit's name on top of the stack. */
static void frame_lone_exit(struct pairing *pairing, struct thread *thread, const struct call_step *exit)
{
	const struct open_call *top = thread->calls.count ? vec_last(thread->calls) : NULL;

	/* Callees that took longer than the call are those of another task, which has left the CPU. */
	if (top && top->entry.call.depth == exit->call.depth && exit->call.duration != NO_DURATION &&
	    top->time_in_callees > (uint64_t)exit->call.duration + CALL_TIME_SLACK)
		abandon_innermost(pairing, thread);
	if (identify_unseen(pairing, thread, exit))
		return;
	add_unseen_callers(pairing, thread, exit);
	add_unseen(pairing, thread, exit, exit->call.depth);
	identify_unseen(pairing, thread, exit);
}

/* Returns true if the exit is that of a whole call, which is then the thread's innermost. */
static bool take_lone_exit(struct pairing *pairing, struct thread *thread, const struct call_step *exit)
{
	struct thread *other = find_entry_elsewhere(pairing, thread, exit);

	if (other || (coverage_at(pairing, exit)->lacks_entries && exit->call.duration != NO_DURATION)) {
		frame_lone_exit(pairing, thread, exit);
		if (other)
			take_over_call(pairing, thread, other);
		return true;
	}
	struct open_call *unseen = identify_unseen(pairing, thread, exit);

	if (unseen) {
		unseen->entry.is_selected = exit->is_selected;
		abandon_innermost(pairing, thread);
	} else {
		pairing->calls->partial_calls += exit->is_selected;
	}
	return false;
}

static void leave(struct pairing *pairing, struct thread *thread, const struct call_step *step)
{
	if (UNLIKELY(unwind(pairing, thread, step) != CALL_RETURNS) && !take_lone_exit(pairing, thread, step))
		return;
	const struct open_call *call = vec_last(thread->calls);

	if (UNLIKELY(call->entry.call.edge && !call_is_sound(coverage_at(pairing, step), &call->entry.position,
							     &step->position, step->call.duration)))
		abandon_innermost(pairing, thread);
	else if (call->entry.is_selected || step->is_selected)
		count_call(pairing, thread, step);
	else
		pass_up(thread, call->time_in_callees + call->time_before_entry);
}

/* Gives a depth to a step that tells none. Returns false if the step is too deep for the thread's stack. */
static bool count_depth(struct thread *thread, struct call_step *step)
{
	bool is_entry = step->call.edge == EDGE_ENTRY;

	step->call.depth = (uint32_t)thread->calls.count;
	if (is_entry ? thread->calls.count < DEEPEST_CALL : !thread->calls_too_deep)
		return true;
	thread->calls_too_deep += is_entry ? 1 : (uint64_t)-1;
	return false;
}

static void take_step(struct pairing *pairing, struct call_step step)
{
	struct thread *thread = thread_of(pairing, &step);

	if (LIKELY(!step.call.lacks_depth) || count_depth(thread, &step))
		(step.call.edge == EDGE_ENTRY ? enter : leave)(pairing, thread, &step);
}

static void take_loss(struct pairing *pairing, const struct buffer *buffer)
{
	/* Without times there is no coverage to ask. */
	if (buffer->has_no_time || (event_map_losses(pairing->event_map, buffer) & LOST_CALLS))
		pairing->losses[buffer->source->number]++;
}

static bool take_steps(struct pairing *pairing, const struct call_step *steps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (UNLIKELY(!steps[i].call.edge))
			take_loss(pairing, stream_of(pairing, &steps[i])->buffer);
		else
			take_step(pairing, steps[i]);
	}
	return true;
}

DEFINE_ITEM_PASS(run_steps, struct pairing, struct call_step, 1, read_step, take_steps)

bool calls_add_graph(struct calls *calls, const struct event_range *range, const struct progress *progress)
{
	struct trace *trace = range->trace;
	struct pairing pairing = { .calls = calls,
				   .range = range,

				   .reader = graph_reader_for(&trace->recording->catalog),
				   .formatter = formatter_borrow(trace, PRINT_ONE_LINE),
				   .buffers = NEW_ARRAY(struct buffer_record, trace->recording->buffers.count),
				   .event_map = event_map_new(trace, (struct event_map_scope){ 0 }),
				   .losses = NEW_ARRAY(uint64_t, trace->recording->sources.count) };
	struct filter *filter = filter_for_types(trace, pairing.reader.members);
	struct selection *selection = selection_new(trace, NULL, &(struct selection_rule){ .filter = filter });

	call_tree_init(&pairing.tree);
	pairing.profile = call_tree_named_child(&pairing.tree, CALL_ROOT, slice_of(PROFILE_OF_GRAPH));
	pairing.unknown_name = string_table_add(&pairing.tree.names, slice_of(UNKNOWN_FRAME));
	bool is_done =
		run_steps((struct ordered_pass){ .range = event_range_whole(trace, selection) }, &pairing, progress);

	vec_each(thread, pairing.threads) {
		abandon(&pairing, thread, 0);
		vec_free(thread->calls);
	}
	for (size_t i = 0; i < trace->recording->buffers.count; i++) {
		idmap_free(&pairing.buffers[i].functions);
		vec_free(pairing.buffers[i].names);
	}
	if (is_done)
		call_tree_merge(&calls->tree, &pairing.tree);
	call_tree_free(&pairing.tree);
	free(pairing.buffers);
	free(pairing.losses);
	event_map_free(pairing.event_map);
	vec_free(pairing.threads);
	idmap_free(&pairing.thread_numbers);
	formatter_return(pairing.formatter);
	selection_free(selection);
	filter_free(filter);
	graph_reader_free(&pairing.reader);
	return is_done;
}
