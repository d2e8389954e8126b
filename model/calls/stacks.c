/* Adds stack events and samples to the tree. They need no order, so every thread fills a tree, and those are merged. */
#include "model/calls/calls.h"
#include "model/calls/collector.h"
#include "model/calls/graph.h"

struct stack_worker {
	struct collector *collector; /* NULL until it has worked */
	VEC(uint32_t) counts;
	uint64_t stackless_events, losses;
};

struct stack_pass {
	const struct event_range *range;
	struct graph_reader graph;
	atomic_bool has_graph;
	struct stack_worker *workers;
};

static bool is_counted(const struct event_range *range, const struct held_row *held, enum type_role role)
{
	return held->row.type->role == role && event_range_has(range, &held->row.position);
}

/* An event may be followed by its kernel stack and then its user stack, which are two parts of one. */
static void take_stack_event(const struct stack_pass *pass, struct stack_worker *worker, struct formatter *formatter,
			     const struct row *row)
{
	const struct event_range *range = pass->range;
	struct collector *collector = worker->collector;
	SCOPED(held_row) before = { 0 };
	SCOPED(held_row) after = { 0 };
	bool has_before = trace_neighbour(range->trace, row->position, BACKWARD, &before);

	if (row->type->role == ROLE_USER_STACK && has_before && is_counted(range, &before, ROLE_KERNEL_STACK))
		return;
	/* The stack's event is counted as having no stack, by this thread or another, so that is undone. */
	if (has_before && !before.row.gap_row && !type_is_stack(before.row.type) &&
	    !pass->graph.members[before.row.type->number] && event_range_has(range, &before.row.position))
		worker->stackless_events--;
	uint32_t node = collector_task(collector, formatter, row);

	if (row->type->role == ROLE_KERNEL_STACK && trace_neighbour(range->trace, row->position, FORWARD, &after) &&
	    is_counted(range, &after, ROLE_USER_STACK))
		node = collector_stack(collector, formatter, node, &after.row);
	call_tree_count(&collector->tree, collector_stack(collector, formatter, node, row), 1, &row->position);
}

static void take_sample(struct stack_worker *worker, struct formatter *formatter, const struct row *row)
{
	struct collector *collector = worker->collector;

	if (!row_has_frames(row)) {
		worker->stackless_events++;
		return;
	}
	uint32_t node = collector_stack(collector, formatter, collector_task(collector, formatter, row), row);

	call_tree_count(&collector->tree, node, MAX(row_sample(row)->period, 1), &row->position);
}

/* Counts what the block's keys alone tell. Returns false if it has no stacks, and so need not be decoded. */
static bool count_keys(struct stack_pass *pass, struct stack_worker *worker, struct block *block,
		       const struct row_bitmap *selected)
{
	const struct summary *summary = block_summary(block);
	bool has_stacks = false;

	vec_reserve(worker->counts, summary->key_count);
	row_bitmap_count_keys(selected, summary, worker->counts.at);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct event_type *type = recording_type(block->stream->recording, summary->dictionary[i].type);

		if (!worker->counts.at[i])
			continue;
		if (type->role == ROLE_GAP_ROW)
			worker->losses += worker->counts.at[i];
		else if (pass->graph.members[type->number])
			pass->has_graph = true;
		else if (type_is_stack(type) || type->has_frames)
			has_stacks = true;
		else
			worker->stackless_events += worker->counts.at[i];
	}
	return has_stacks;
}

static bool take_block(void *context, unsigned number, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *selected)
{
	struct stack_pass *pass = context;
	struct stack_worker *worker = &pass->workers[number];
	struct cache *cache = &pass->range->trace->cache;

	if (!worker->collector)
		worker->collector = collector_new(NULL);
	if (!count_keys(pass, worker, block, selected))
		return true;
	struct cached_block *cached = cache_get(cache, block);
	const struct summary *summary = block_summary(block);

	each_selected_row(index, selected, summary) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		if (type_is_stack(row.type))
			take_stack_event(pass, worker, formatter, &row);
		else if (row.type->has_frames && !pass->graph.members[row.type->number])
			take_sample(worker, formatter, &row);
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
				   .workers = NEW_ARRAY(struct stack_worker, workers) };
	bool is_done = block_pass_run(range, take_block, &pass, progress);

	for (unsigned i = 0; i < workers; i++) {
		struct stack_worker *worker = &pass.workers[i];

		if (is_done && worker->collector)
			call_tree_absorb(&calls->tree, &worker->collector->tree);
		calls->stackless_events += worker->stackless_events;
		calls->losses += worker->losses;
		collector_free(worker->collector);
		vec_free(worker->counts);
	}
	*has_graph = pass.has_graph;
	graph_reader_free(&pass.graph);
	free(pass.workers);
	return is_done;
}
