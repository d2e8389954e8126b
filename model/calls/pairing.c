/* The calls of function_graph. The pool reads the events, and one thread pairs them in order, on a stack a task. */
#include "model/batch.h"
#include "model/calls/calls.h"
#include "model/calls/graph.h"
#include "model/times.h"

enum { MOST_UNSEEN_CALLERS = 64 };

/* A loss is one with no edge. */
struct step {
	struct call_event call;
	struct position position;
	bool is_picked;
};

struct open_call {
	struct step entry; /* it has no edge if only the depths of later calls show that there is this one */
	uint32_t node;
	uint64_t time_in_callees;
	uint64_t time_before_entry; /* in interrupts that came after the kernel had counted its depth */
};

struct thread {
	VEC(struct open_call) calls;
	uint64_t losses_before;
	uint64_t calls_too_deep; /* open, and left out */
};

/* Each buffer has its own losses, and may have symbols of its own. */
struct buffer_record {
	uint64_t losses;
	struct idmap functions; /* numbers @names */
	VEC(uint32_t) names;
};

struct pairing {
	struct calls *calls;
	const struct excerpt *excerpt;
	const struct progress *progress;
	struct graph_reader reader;
	struct scribe *scribe;
	struct call_tree tree; /* in which two children may have one name, until it is merged */
	uint32_t profile, unknown_name;
	struct idmap thread_numbers;
	VEC(struct thread) threads;
	struct buffer_record *buffers;
};

static void read_step(const void *context, struct scribe *scribe, const struct row *row, int64_t previous_time,
		      struct text *out)
{
	const struct pairing *pairing = context;
	struct step *step = (struct step *)text_room(out, sizeof(*step));

	(void)scribe, (void)previous_time;
	*step = (struct step){ .position = row->position };
	if (!row->mark && !graph_read(&pairing->reader, row, &step->call))
		return;
	step->is_picked = excerpt_has(pairing->excerpt, &row->position);
	out->len += sizeof(*step);
}

static void pass_up(struct thread *thread, uint64_t time)
{
	if (--thread->calls.count)
		vec_last(thread->calls)->time_in_callees += time;
}

/* The calls at @depth and below it have ended unseen. */
static void abandon(struct pairing *pairing, struct thread *thread, uint32_t depth)
{
	while (thread->calls.count && vec_last(thread->calls)->entry.call.depth >= depth) {
		const struct open_call *call = vec_last(thread->calls);

		pairing->tree.nodes.at[call->node].sums.partial += call->entry.is_picked;
		pairing->calls->partial_calls += call->entry.is_picked;
		pass_up(thread, call->time_in_callees + call->time_before_entry);
	}
}

/* A task may have been on any CPU, so a loss on one ends all that is known of every task's calls. */
static struct thread *thread_of(struct pairing *pairing, const struct step *step)
{
	uint32_t number = idmap_add(&pairing->thread_numbers, step->call.thread);

	if (number == pairing->threads.count)
		vec_push(pairing->threads, (struct thread){ 0 });
	struct thread *thread = &pairing->threads.at[number];
	uint64_t losses = pairing->buffers[call_buffer(&step->call)].losses;

	if (UNLIKELY(thread->losses_before != losses)) {
		abandon(pairing, thread, 0);
		thread->calls_too_deep = 0;
	}
	thread->losses_before = losses;
	return thread;
}

static const struct stream *stream_of(const struct pairing *pairing, const struct step *step)
{
	return recording_stream(pairing->excerpt->trace->recording, step->position.stream);
}

static uint32_t name_of(struct pairing *pairing, const struct step *step)
{
	const struct stream *stream = stream_of(pairing, step);
	struct buffer_record *buffer = &pairing->buffers[stream->buffer->number];
	uint32_t number = idmap_add(&buffer->functions, step->call.function);

	if (UNLIKELY(number == buffer->names.count)) {
		SCOPED(text) name = { 0 };

		graph_print_function(pairing->scribe, &(struct row){ .stream = stream }, step->call.function, &name);
		vec_push(buffer->names, string_table_add(&pairing->tree.names, text_span(&name)));
	}
	return buffer->names.at[number];
}

static uint32_t innermost_node(struct pairing *pairing, const struct thread *thread, const struct step *step)
{
	if (thread->calls.count)
		return vec_last(thread->calls)->node;
	const struct task_label *task = scribe_label(pairing->scribe, stream_of(pairing, step)->source,
						     call_task(&step->call), &step->position);

	return call_tree_named_child(&pairing->tree, pairing->profile, task->shown);
}

/* Each gets a node of its own, which is named if its entry or its exit turns up. */
static void add_unseen_callers(struct pairing *pairing, struct thread *thread, const struct step *step)
{
	uint32_t depth = thread->calls.count ? vec_last(thread->calls)->entry.call.depth + 1 : 0;

	for (depth = MAX(depth, step->call.depth - MIN(step->call.depth, MOST_UNSEEN_CALLERS));
	     depth < step->call.depth; depth++) {
		uint32_t node = call_tree_child(&pairing->tree, innermost_node(pairing, thread, step),
						UINT32_MAX - (uint32_t)pairing->tree.nodes.count);

		pairing->tree.nodes.at[node].name = pairing->unknown_name;
		vec_push(thread->calls, (struct open_call){ { .call.depth = depth }, node });
	}
}

/* The innermost call, if it is an unseen one at the step's depth; it then takes the step's name. */
static struct open_call *identify_unseen(struct pairing *pairing, struct thread *thread, const struct step *step)
{
	struct open_call *call = thread->calls.count ? vec_last(thread->calls) : NULL;

	if (LIKELY(!call || call->entry.call.edge || call->entry.call.depth != step->call.depth))
		return NULL;
	pairing->tree.nodes.at[call->node].name = name_of(pairing, step);
	return call;
}

static void enter(struct pairing *pairing, struct thread *thread, const struct step *step)
{
	abandon(pairing, thread, step->call.depth + 1);
	struct open_call *interrupted = identify_unseen(pairing, thread, step);

	if (UNLIKELY(interrupted)) {
		*interrupted = (struct open_call){ *step, interrupted->node, 0, interrupted->time_in_callees };
		return;
	}
	abandon(pairing, thread, step->call.depth);
	add_unseen_callers(pairing, thread, step);
	uint32_t node = call_tree_child(&pairing->tree, innermost_node(pairing, thread, step), name_of(pairing, step));

	vec_push(thread->calls, (struct open_call){ *step, node });
}

static void count_call(struct pairing *pairing, struct thread *thread, const struct step *exit)
{
	const struct open_call *call = vec_last(thread->calls);
	uint64_t between = (uint64_t)time_difference(exit->position.time, call->entry.position.time);
	uint64_t duration = exit->call.duration == NO_DURATION ? between : (uint64_t)exit->call.duration;
	uint64_t callees = call->time_in_callees + call->time_before_entry;

	/* The kernel reads the clock at some moment before it writes the entry, so it may have missed such interrupts.
	 */
	if (UNLIKELY(call->time_before_entry) && duration < between + call->time_before_entry / 2)
		duration += call->time_before_entry;
	call_sums_add(&pairing->tree.nodes.at[call->node].sums,
		      &(struct call_sums){ duration - MIN(duration, callees), 1, 0, duration,
					   call->entry.is_picked ? call->entry.position : exit->position });
	pass_up(thread, MAX(duration, callees));
}

static void leave(struct pairing *pairing, struct thread *thread, const struct step *step)
{
	abandon(pairing, thread, step->call.depth + 1);
	struct open_call *call = thread->calls.count ? vec_last(thread->calls) : NULL;

	if (LIKELY(call && call_is_ended_by(&call->entry.call, &step->call))) {
		if (call->entry.is_picked || step->is_picked)
			count_call(pairing, thread, step);
		else
			pass_up(thread, call->time_in_callees + call->time_before_entry);
		return;
	}
	if ((call = identify_unseen(pairing, thread, step)))
		call->entry.is_picked = step->is_picked;
	else
		pairing->calls->partial_calls += step->is_picked;
	abandon(pairing, thread, step->call.depth);
}

/* False if the step has no place on the thread's stack. */
static bool count_depth(struct pairing *pairing, struct thread *thread, struct step *step)
{
	size_t depth = thread->calls.count;

	if (step->call.edge == EDGE_ENTRY ? depth >= DEEPEST_CALL : thread->calls_too_deep > 0) {
		thread->calls_too_deep += step->call.edge == EDGE_ENTRY ? 1 : (uint64_t)-1;
		return false;
	}
	step->call.depth = (uint32_t)depth;
	while (step->call.edge == EDGE_EXIT) {
		if (!depth) {
			pairing->calls->partial_calls += step->is_picked;
			return false;
		}
		step->call.depth = (uint32_t)--depth;
		if (call_is_ended_by(&thread->calls.at[depth].entry.call, &step->call))
			break;
	}
	return true;
}

static void take_step(struct pairing *pairing, struct step step)
{
	struct thread *thread = thread_of(pairing, &step);

	if (LIKELY(!step.call.lacks_depth) || count_depth(pairing, thread, &step))
		(step.call.edge == EDGE_ENTRY ? enter : leave)(pairing, thread, &step);
}

static bool take_steps(void *context, struct span text, double progress)
{
	struct pairing *pairing = context;
	const struct step *steps = (const struct step *)text.at;

	for (size_t i = 0; i < text.len / sizeof(*steps); i++) {
		if (UNLIKELY(!steps[i].call.edge))
			pairing->buffers[stream_of(pairing, &steps[i])->buffer->number].losses++;
		else
			take_step(pairing, steps[i]);
	}
	return !pairing->progress->report || pairing->progress->report(pairing->progress->context, progress);
}

bool calls_add_graph(struct calls *calls, const struct excerpt *excerpt, const struct progress *progress)
{
	struct trace *trace = excerpt->trace;
	struct pairing pairing = { calls,
				   excerpt,
				   progress,
				   graph_reader_for(&trace->recording->catalog),
				   scribe_borrow(trace, PRINT_ONE_LINE),
				   .buffers = NEW_ARRAY(struct buffer_record, trace->recording->buffers.count) };
	struct filter *filter = filter_for_types(trace, pairing.reader.members);
	struct selection *selection = selection_new(trace, NULL, &(struct selection_rule){ filter });

	call_tree_init(&pairing.tree);
	pairing.profile = call_tree_named_child(&pairing.tree, CALL_ROOT, span_of(PROFILE_OF_GRAPH));
	pairing.unknown_name = string_table_add(&pairing.tree.names, span_of(UNKNOWN_FRAME));
	bool is_done = batch_run(&(struct batch){ trace, selection, POSITION_START, POSITION_END, PRINT_ONE_LINE,
						  read_step, &pairing, .is_background = progress->is_background,
						  .consume = take_steps, .consume_context = &pairing });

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
	vec_free(pairing.threads);
	idmap_free(&pairing.thread_numbers);
	scribe_return(pairing.scribe);
	selection_free(selection);
	filter_free(filter);
	graph_reader_free(&pairing.reader);
	return is_done;
}
