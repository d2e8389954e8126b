/* Adds stack events and samples to the tree. They need no order, so every thread fills a tree, and those are merged. */
#include "model/calls/calls.h"
#include "model/calls/graph.h"

enum { CACHED_NAMES = 1 << 13, CACHED_ROOTS = 1 << 8 };

/* A symbol's text never moves, so its address stands for it. */
struct cached_name {
	const char *text;
	uint64_t offset; /* from the module, where there is no symbol */
	uint32_t name;
};

struct cached_root {
	const struct event_type *type;
	struct task_name task;
	uint32_t node;
};

struct stack_collector {
	struct call_tree tree;
	VEC(uint32_t) frames; /* innermost first */
	VEC(uint32_t) counts;
	struct text text;
	uint64_t stackless_events, losses;
	struct cached_name names[CACHED_NAMES];
	struct cached_root roots[CACHED_ROOTS];
};

struct stack_pass {
	const struct event_range *range;
	struct graph_reader graph;
	atomic_bool has_graph;
	struct stack_collector **collectors; /* by worker; NULL until it has worked */
};

static void push_frame(struct stack_collector *collector, const struct frame *frame)
{
	const char *module = frame->module.len ? frame->module.at : NULL;
	const char *text = frame->name.len ? frame->name.at : module;
	uint64_t place = module ? frame->offset : frame->address;
	uint64_t offset = frame->name.len ? UINT64_MAX : place;
	struct cached_name *entry = &collector->names[idmap_hash((uintptr_t)text + offset * 31) % CACHED_NAMES];

	if (UNLIKELY(entry->text != text || entry->offset != offset || !entry->name)) {
		collector->text.len = 0;
		frame_print_name(frame, &collector->text);
		*entry = (struct cached_name){ .text = text,
					       .offset = offset,
					       .name = string_table_add(&collector->tree.names,
									text_slice(&collector->text)) };
	}
	vec_push(collector->frames, entry->name);
}

static void push_frames(struct stack_collector *collector, struct frames frames)
{
	for (const struct frame *frame; (frame = frames_next(&frames));)
		push_frame(collector, frame);
}

static uint32_t root_of(struct stack_collector *collector, struct formatter *formatter, const struct row *row)
{
	const struct task_label *task = formatter_row_label(formatter, row);
	struct cached_root *entry = &collector->roots[((uint32_t)row->task * 7 + row->type->number) % CACHED_ROOTS];

	if (LIKELY(entry->type == row->type && task->answer.is_known &&
		   task_name_equal(&entry->task, &task->answer.name)))
		return entry->node;
	collector->text.len = 0;
	if (type_is_stack(row->type))
		text_string(&collector->text, PROFILE_OF_STACKS);
	else
		type_full_name(row->type, &collector->text);
	uint32_t profile = call_tree_named_child(&collector->tree, CALL_ROOT, text_slice(&collector->text));

	*entry = (struct cached_root){ .type = task->answer.is_known ? row->type : NULL,
				       .task = task->answer.name,
				       .node = call_tree_named_child(&collector->tree, profile, task->shown) };
	return entry->node;
}

static void add_stack(struct stack_collector *collector, struct formatter *formatter, const struct row *row,
		      uint64_t weight)
{
	uint32_t node = root_of(collector, formatter, row);

	while (collector->frames.count)
		node = call_tree_child(&collector->tree, node, collector->frames.at[--collector->frames.count]);
	call_sums_add(&collector->tree.nodes.at[node].sums,
		      &(struct call_sums){
			      .self = weight, .count = 1, .partial = 0, .heaviest = weight, .example = row->position });
}

static bool is_counted(const struct event_range *range, const struct held_row *held, enum type_role role)
{
	return held->row.type->role == role && event_range_has(range, &held->row.position);
}

/* An event may be followed by its kernel stack and then its user stack, which are two parts of one. */
static void take_stack_event(const struct stack_pass *pass, struct stack_collector *collector,
			     struct formatter *formatter, const struct row *row)
{
	const struct event_range *range = pass->range;
	SCOPED(held_row) before = { 0 };
	SCOPED(held_row) after = { 0 };
	bool has_before = trace_neighbour(range->trace, row->position, BACKWARD, &before);

	if (row->type->role == ROLE_USER_STACK && has_before && is_counted(range, &before, ROLE_KERNEL_STACK))
		return;
	/* The stack's event is counted as having no stack, by this thread or another, so that is undone. */
	if (has_before && !before.row.gap_row && !type_is_stack(before.row.type) &&
	    !pass->graph.members[before.row.type->number] && event_range_has(range, &before.row.position))
		collector->stackless_events--;
	push_frames(collector, formatter_frames(formatter, row));
	if (row->type->role == ROLE_KERNEL_STACK && trace_neighbour(range->trace, row->position, FORWARD, &after) &&
	    is_counted(range, &after, ROLE_USER_STACK))
		push_frames(collector, formatter_frames(formatter, &after.row));
	add_stack(collector, formatter, row, 1);
}

static void take_sample(struct stack_collector *collector, struct formatter *formatter, const struct row *row)
{
	const struct sample *sample = row_sample(row);

	if (sample->chain_at)
		push_frames(collector, formatter_frames(formatter, row));
	else if (row->type->role == ROLE_SAMPLE)
		push_frame(collector, frame_at_place(formatter_printer(formatter, row), &sample->place));
	if (sample->chain_at || row->type->role == ROLE_SAMPLE)
		add_stack(collector, formatter, row, MAX(sample->period, 1));
	else
		collector->stackless_events++;
}

/* Counts what the block's keys alone tell. Returns false if it has no stacks, and so need not be decoded. */
static bool count_keys(struct stack_pass *pass, struct stack_collector *collector, struct block *block,
		       const struct row_bitmap *selected)
{
	const struct summary *summary = block_summary(block);
	bool has_stacks = false;

	vec_reserve(collector->counts, summary->key_count);
	row_bitmap_count_keys(selected, summary, collector->counts.at);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct event_type *type = recording_type(block->stream->recording, summary->dictionary[i].type);

		if (!collector->counts.at[i])
			continue;
		if (type->role == ROLE_GAP_ROW)
			collector->losses += collector->counts.at[i];
		else if (pass->graph.members[type->number])
			pass->has_graph = true;
		else if (type_is_stack(type) || type->has_frames)
			has_stacks = true;
		else
			collector->stackless_events += collector->counts.at[i];
	}
	return has_stacks;
}

static bool take_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *selected)
{
	struct stack_pass *pass = context;
	struct stack_collector *collector = pass->collectors[worker];
	struct cache *cache = &pass->range->trace->cache;

	if (!collector)
		call_tree_init(&(collector = pass->collectors[worker] = NEW(struct stack_collector))->tree);
	if (!count_keys(pass, collector, block, selected))
		return true;
	struct cached_block *cached = cache_get(cache, block);
	const struct summary *summary = block_summary(block);

	each_selected_row(index, selected, summary) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		if (type_is_stack(row.type))
			take_stack_event(pass, collector, formatter, &row);
		else if (row.type->has_frames && !pass->graph.members[row.type->number])
			take_sample(collector, formatter, &row);
	}
	cache_drop(cache, cached);
	return true;
}

bool calls_add_stacks(struct calls *calls, const struct event_range *range, const struct progress *progress,
		      bool *has_graph)
{
	unsigned workers = pool_threads(range->trace->pool);
	struct stack_pass pass = { .range = range,
				   .graph = graph_reader_for(&range->trace->recording->catalog),
				   .collectors = NEW_ARRAY(struct stack_collector *, workers) };
	bool is_done = block_pass_run(range, take_block, &pass, progress);

	for (unsigned i = 0; i < workers; i++) {
		struct stack_collector *collector = pass.collectors[i];

		if (!collector)
			continue;
		if (is_done)
			call_tree_merge(&calls->tree, &collector->tree);
		calls->stackless_events += collector->stackless_events;
		calls->losses += collector->losses;
		call_tree_free(&collector->tree);
		vec_free(collector->frames);
		vec_free(collector->counts);
		text_free(&collector->text);
		free(collector);
	}
	*has_graph = pass.has_graph;
	graph_reader_free(&pass.graph);
	free(pass.collectors);
	return is_done;
}
