/*
 * Weighs stacks by time. A block pass puts the stack of each selected switch out into a tree, with no weight yet, and
 * adds the samples that tell their own time. The spans of the state then give each switch out its time off the CPU.
 */
#include "model/calls/calls.h"
#include "model/calls/collector.h"
#include "model/calls/own_switches.h"
#include "model/spans/latencies.h"

enum type_use { USE_NONE, USE_SWITCH, USE_COUNTED_SWITCH, USE_OFF_CPU_SAMPLE, USE_CLOCK_SAMPLE };

struct switch_out {
	uint32_t row;
	int32_t task;
	uint32_t task_node, node;
};

/* The selected switches of one block, in the order of their rows. */
struct block_switches {
	VEC(struct switch_out) all;
	struct call_tree *tree; /* that of the thread which read the block */
};

struct stream_switches {
	VEC(struct block_switches) blocks;
};

/* The time on the CPU that one task's samples stand for. */
struct sampled_time {
	uint64_t key, time;
};

struct sampled_times {
	struct idmap tasks; /* indexes @all by task_key() */
	VEC(struct sampled_time) all;
};

struct time_worker {
	struct collector *collector; /* NULL until it has worked */
	struct sampled_times sampled;
};

struct time_pass {
	struct calls *calls;
	const struct event_range *range;
	enum type_use *uses;	   /* by type */
	bool *has_off_cpu_samples; /* by source; its switches would tell the same time again */
	bool *has_own_switches;	   /* by source; they then stand in for the state */
	bool *is_own_sample;	   /* by type, as struct own_switches takes it */
	struct time_worker *workers;
	struct sampled_times sampled; /* of all workers, less what has been set against the tasks' runs */
	VEC(struct stream_switches) streams;
};

static uint64_t task_key(uint32_t source, int32_t task)
{
	return (uint64_t)source << 32 | (uint32_t)task;
}

static uint64_t *sampled_time_of(struct sampled_times *sampled, uint64_t key)
{
	uint32_t number = idmap_add(&sampled->tasks, key);

	if (number == sampled->all.count)
		vec_push(sampled->all, (struct sampled_time){ .key = key });
	return &sampled->all.at[number].time;
}

static void sampled_times_free(struct sampled_times *sampled)
{
	idmap_free(&sampled->tasks);
	vec_free(sampled->all);
}

static enum type_use use_of(const struct event_type *type, enum weighing weighing)
{
	const struct field *fields[SLOT_COUNT];
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	if (rule && rule->kind == STATE_SWITCH)
		return type->is_side_band ? USE_NONE : USE_SWITCH;
	if (period_kind_of(type) == PERIOD_OF_SWITCHES)
		return USE_COUNTED_SWITCH;
	if (period_kind_of(type) == PERIOD_OFF_CPU)
		return USE_OFF_CPU_SAMPLE;
	return period_kind_of(type) == PERIOD_ON_CPU && weighing == WEIGH_WALL ? USE_CLOCK_SAMPLE : USE_NONE;
}

static bool is_type_of(const struct source *source, const struct event_type *type)
{
	vec_each(buffer, source->recording->buffers)
		if ((*buffer)->source == source && (*buffer)->target == type->target)
			return true;
	return false;
}

/* Two clocks would tell the same time twice, so only a source's first one is used. */
static void choose_samples(struct time_pass *pass, const struct source *source)
{
	const struct catalog *catalog = &source->recording->catalog;
	const char *clock = NULL;

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		const struct event_type *type = catalog->types.at[i];

		if (!is_type_of(source, type))
			continue;
		if (pass->uses[i] == USE_OFF_CPU_SAMPLE)
			pass->has_off_cpu_samples[source->number] = true;
		else if (pass->uses[i] == USE_CLOCK_SAMPLE && !clock)
			clock = type->name;
		else if (pass->uses[i] == USE_CLOCK_SAMPLE && strcmp(clock, type->name) != 0)
			pass->uses[i] = USE_NONE;
	}
}

/* One sample is enough for a switch. The tracepoint's is the better, as a counter may leave switches out. */
static void choose_own_samples(struct time_pass *pass, const struct source *source)
{
	const struct catalog *catalog = &source->recording->catalog;
	enum type_use wanted = USE_COUNTED_SWITCH;

	pass->has_own_switches[source->number] = source_has_own_switches(source);
	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++)
		if (pass->uses[i] == USE_SWITCH && is_type_of(source, catalog->types.at[i]))
			wanted = USE_SWITCH;
	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++) {
		if (!is_type_of(source, catalog->types.at[i]))
			continue;
		pass->is_own_sample[i] = pass->has_own_switches[source->number] && pass->uses[i] == wanted;
		if (pass->uses[i] == USE_COUNTED_SWITCH)
			pass->uses[i] = pass->is_own_sample[i] ? USE_SWITCH : USE_NONE;
	}
}

static void find_uses(struct time_pass *pass)
{
	const struct recording *recording = pass->range->trace->recording;

	pass->uses = NEW_ARRAY(enum type_use, recording->catalog.types.count);
	pass->has_off_cpu_samples = NEW_ARRAY(bool, recording->sources.count);
	pass->has_own_switches = NEW_ARRAY(bool, recording->sources.count);
	pass->is_own_sample = NEW_ARRAY(bool, recording->catalog.types.count);
	for (size_t i = TYPE_FIRST_EVENT; i < recording->catalog.types.count; i++)
		pass->uses[i] = use_of(recording->catalog.types.at[i], pass->calls->weighing);
	vec_each(source, recording->sources) {
		choose_samples(pass, *source);
		choose_own_samples(pass, *source);
	}
}

static void make_room_for_switches(struct time_pass *pass)
{
	struct recording *recording = pass->range->trace->recording;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		vec_push(pass->streams, (struct stream_switches){ 0 });
		for (uint32_t block = 0; block < recording_stream(recording, i)->block_count; block++)
			vec_push(pass->streams.at[i].blocks, (struct block_switches){ 0 });
	}
}

/* Returns NULL for a block that has come since the pass began. */
static struct block_switches *switches_of(const struct time_pass *pass, const struct position *position)
{
	if (position->stream >= pass->streams.count ||
	    position->block >= pass->streams.at[position->stream].blocks.count)
		return NULL;
	return &pass->streams.at[position->stream].blocks.at[position->block];
}

static uint32_t node_or_no_stack(struct call_tree *tree, uint32_t task_node, uint32_t node)
{
	return node != task_node ? node : call_tree_named_child(tree, task_node, slice_of(NO_STACK_FRAME));
}

/* Holds the row that follows @before on its CPU, if it is a stack of that @role and of the same task. */
static bool hold_stack_after(struct trace *trace, const struct row *before, enum type_role role, struct held_row *stack)
{
	struct position at = before->position;

	if (!trace_step_on_cpu(trace, &at, FORWARD) ||
	    recording_type(trace->recording, trace_key(trace, &at)->type)->role != role)
		return false;
	*stack = trace_row(trace, &at);
	return stack->row.task == before->task;
}

static void take_switch(const struct time_pass *pass, struct collector *collector, struct formatter *formatter,
			const struct row *row)
{
	const struct event_range *range = pass->range;
	struct block_switches *switches = switches_of(pass, &row->position);
	SCOPED(held_row) kernel = { 0 };
	SCOPED(held_row) user = { 0 };
	bool has_kernel = !row_has_chain(row) && hold_stack_after(range->trace, row, ROLE_KERNEL_STACK, &kernel);
	bool has_user = !row_has_chain(row) &&
			hold_stack_after(range->trace, has_kernel ? &kernel.row : row, ROLE_USER_STACK, &user);

	/* A filter on STACK selects the stack events, and not their switch. */
	if (!switches ||
	    !(event_range_has(range, &row->position) || (has_kernel && event_range_has(range, &kernel.row.position)) ||
	      (has_user && event_range_has(range, &user.row.position))))
		return;
	uint32_t task_node = collector_task(collector, formatter, row), node = task_node;

	if (row_has_chain(row))
		node = collector_stack(collector, formatter, node, row);
	if (has_user)
		node = collector_stack(collector, formatter, node, &user.row);
	if (has_kernel)
		node = collector_stack(collector, formatter, node, &kernel.row);
	switches->tree = &collector->tree;
	vec_push(switches->all, (struct switch_out){ .row = row->position.row,
						     .task = row->task,
						     .task_node = task_node,
						     .node = node_or_no_stack(&collector->tree, task_node, node) });
}

static void take_sample(struct time_worker *worker, struct formatter *formatter, const struct row *row,
			enum time_part part)
{
	struct collector *collector = worker->collector;
	struct call_tree *tree = &collector->tree;
	uint64_t period = row_sample(row)->period;

	if (!period)
		return;
	uint32_t task_node = collector_task(collector, formatter, row);
	uint32_t node = row_has_frames(row) ? collector_stack(collector, formatter, task_node, row) : task_node;

	node = node_or_no_stack(tree, task_node, node);
	call_tree_count(tree, node, period, &row->position);
	call_tree_times(tree, node)->of[part] += period;
	if (part == TIME_RUNNING)
		*sampled_time_of(&worker->sampled, task_key(row->stream->source->number, row->task)) += period;
}

static bool has_useful_rows(const struct time_pass *pass, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (pass->uses[summary->dictionary[i].type] != USE_NONE)
			return true;
	return false;
}

static bool take_block(void *context, unsigned number, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *all)
{
	struct time_pass *pass = context;
	struct time_worker *worker = &pass->workers[number];
	struct cache *cache = &pass->range->trace->cache;
	const struct summary *summary = block_summary(block);

	if (!has_useful_rows(pass, summary))
		return true;
	if (!worker->collector)
		worker->collector = collector_new(weighing_name(pass->calls->weighing));
	struct cached_block *cached = cache_get(cache, block);

	each_selected_row(index, all, summary) {
		enum type_use use = pass->uses[cached->events.rows.at[index].type];

		if (use == USE_NONE)
			continue;
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		/* The idle tasks' time is nobody's. */
		if (!row.task)
			continue;
		if (use == USE_SWITCH)
			take_switch(pass, worker->collector, formatter, &row);
		else if (event_range_has(pass->range, &row.position))
			take_sample(worker, formatter, &row, use == USE_CLOCK_SAMPLE ? TIME_RUNNING : TIME_UNSPLIT);
	}
	cache_drop(cache, cached);
	return true;
}

/* Returns NULL unless the row is a selected switch. */
static const struct switch_out *find_switch(const struct time_pass *pass, const struct position *position,
					    struct call_tree **tree)
{
	const struct block_switches *switches = switches_of(pass, position);

	if (!switches)
		return NULL;
	size_t before = vec_count_leading(one, switches->all, one->row < position->row);

	*tree = switches->tree;
	return before < switches->all.count && switches->all.at[before].row == position->row ? &switches->all.at[before]
											     : NULL;
}

/* What a task ran beyond its samples, as when there are none or they leave out the kernel, has no stack. */
static void take_run(struct time_pass *pass, const struct span *span)
{
	struct call_tree *tree;
	const struct switch_out *out = find_switch(pass, &span->end, &tree);

	if (!out)
		return;
	uint64_t *sampled = sampled_time_of(&pass->sampled, task_key(span->source, out->task));
	uint64_t duration = (uint64_t)span_duration(span), unsampled = duration - MIN(duration, *sampled);

	*sampled -= duration - unsampled;
	if (!unsampled)
		return;
	uint32_t node = node_or_no_stack(tree, out->task_node, out->task_node);

	call_tree_count(tree, node, unsampled, &span->end);
	call_tree_times(tree, node)->of[TIME_RUNNING] += unsampled;
}

static void take_time_off(const struct time_pass *pass, const struct span *span)
{
	struct call_tree *tree;
	const struct switch_out *out = find_switch(pass, &span->begin, &tree);
	uint64_t duration = (uint64_t)span_duration(span);

	if (!out)
		return;
	struct time_parts *times = call_tree_times(tree, out->node);

	call_tree_count(tree, out->node, duration, &span->begin);
	if (span->part == PART_UNKNOWN) {
		times->of[TIME_UNSPLIT] += duration;
	} else {
		times->of[TIME_ASLEEP] += (uint64_t)span->part;
		times->of[TIME_WAITING] += duration - (uint64_t)span->part;
	}
}

static bool take_span(void *context, const struct span *span)
{
	struct time_pass *pass = context;

	if (span->status == STATUS_RUNNING && pass->calls->weighing == WEIGH_WALL)
		take_run(pass, span);
	else if (span->status != STATUS_RUNNING && !pass->has_off_cpu_samples[span->source])
		take_time_off(pass, span);
	return true;
}

static void take_doubtful_span(void *context, const struct span *span)
{
	const struct time_pass *pass = context;
	struct call_tree *tree;

	if (span->status != STATUS_RUNNING && !pass->has_off_cpu_samples[span->source] &&
	    find_switch(pass, &span->begin, &tree))
		pass->calls->unknown_times++;
}

static bool take_span_of_state(void *context, const struct span *span)
{
	const struct time_pass *pass = context;

	return pass->has_own_switches[span->source] || take_span(context, span);
}

static void take_doubtful_span_of_state(void *context, const struct span *span)
{
	const struct time_pass *pass = context;

	if (!pass->has_own_switches[span->source])
		take_doubtful_span(context, span);
}

static bool weigh_by_state(struct time_pass *pass, const struct progress *progress)
{
	struct trace *trace = pass->range->trace;
	struct latencies *latencies = latencies_new(trace, &task_time_spans);
	struct latency_query query = { .event_range = event_range_whole(trace, NULL),
				       .visit = take_span_of_state,
				       .visit_apart = take_doubtful_span_of_state,
				       .context = pass };
	bool is_done = latencies_gather(latencies, &query, progress);

	latencies_free(latencies);
	return is_done;
}

static bool weigh_by_own_switches(struct time_pass *pass, const struct progress *progress)
{
	struct own_switches switches = {
		.is_sample = pass->is_own_sample, .visit = take_span, .visit_apart = take_doubtful_span, .context = pass
	};
	bool is_done = own_switches_pair(&switches, pass->range, progress);

	pass->calls->unsampled_switches = switches.unsampled;
	return is_done;
}

static bool weigh_switches(struct time_pass *pass, const struct progress *progress)
{
	const struct trace *trace = pass->range->trace;
	size_t sources = trace->recording->sources.count;

	for (unsigned i = 0; i < pool_threads(trace->pool); i++)
		vec_each(one, pass->workers[i].sampled.all)
			*sampled_time_of(&pass->sampled, one->key) += one->time;
	return (!memchr(pass->has_own_switches, false, sources) || weigh_by_state(pass, progress)) &&
	       (!memchr(pass->has_own_switches, true, sources) || weigh_by_own_switches(pass, progress));
}

static bool has_switches(const struct time_pass *pass)
{
	vec_each(stream, pass->streams)
		vec_each(block, stream->blocks)
			if (block->all.count)
				return true;
	return false;
}

static void sum_stackless_time(struct calls *calls)
{
	struct call_tree *tree = &calls->tree;
	uint32_t name = string_table_find(&tree->names, slice_of(NO_STACK_FRAME));

	for (uint32_t node = 0; node < tree->nodes.count; node++)
		if (tree->nodes.at[node].name == name && tree->nodes.at[node].level == LEVEL_TASK + 1)
			time_parts_add(&calls->stackless_time, call_tree_times(tree, node));
}

static void time_pass_free(struct time_pass *pass)
{
	for (unsigned i = 0; i < pool_threads(pass->range->trace->pool); i++) {
		collector_free(pass->workers[i].collector);
		sampled_times_free(&pass->workers[i].sampled);
	}
	sampled_times_free(&pass->sampled);
	vec_each(stream, pass->streams) {
		vec_each(block, stream->blocks)
			vec_free(block->all);
		vec_free(stream->blocks);
	}
	vec_free(pass->streams);
	free(pass->workers);
	free(pass->uses);
	free(pass->has_off_cpu_samples);
	free(pass->has_own_switches);
	free(pass->is_own_sample);
}

bool calls_add_times(struct calls *calls, const struct event_range *range, const struct progress *progress)
{
	struct trace *trace = range->trace;
	struct progress indexing = progress_part(progress, 0, 0.25), reading = progress_part(progress, 0.25, 0.5);
	struct progress pairing = progress_part(progress, 0.5, 1);

	if (!indexer_wait_done(&trace->indexer, &indexing))
		return false;
	SCOPED(time_pass) pass = { .calls = calls,
				   .range = range,
				   .workers = NEW_ARRAY(struct time_worker, pool_threads(trace->pool)) };
	struct event_range unfiltered = { .trace = trace, .from = range->from, .to = range->to };

	find_uses(&pass);
	make_room_for_switches(&pass);
	if (!block_pass_run(&unfiltered, take_block, &pass, &reading) ||
	    (has_switches(&pass) && !weigh_switches(&pass, &pairing)))
		return false;
	for (unsigned i = 0; i < pool_threads(trace->pool); i++)
		if (pass.workers[i].collector)
			call_tree_absorb(&calls->tree, &pass.workers[i].collector->tree);
	sum_stackless_time(calls);
	calls->is_in_ticks = trace_is_in_ticks(trace);
	return true;
}
