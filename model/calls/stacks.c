/* Stack events and samples. Each stands by itself, so every thread fills a tree of its own. */
#include "model/calls/calls.h"
#include "model/calls/graph.h"

enum { RECALLED_NAMES = 1 << 13, RECALLED_ROOTS = 1 << 8 };

/* A symbol's text never moves, so its address stands for it. */
struct recalled_name {
	const char *text;
	uint64_t offset; /* from the module, where there is no symbol */
	uint32_t name;
};

struct recalled_root {
	const struct event_type *type;
	struct task_name task;
	uint32_t node;
};

struct grower {
	struct call_tree tree;
	VEC(uint32_t) frames; /* innermost first */
	VEC(uint32_t) counts;
	struct text wording;
	uint64_t stackless_events, losses;
	struct recalled_name names[RECALLED_NAMES];
	struct recalled_root roots[RECALLED_ROOTS];
};

struct gathering {
	const struct event_range *event_range;
	struct graph_reader graph;
	atomic_bool has_graph;
	struct grower **growers; /* by worker; NULL until it has worked */
};

static void push_frame(struct grower *grower, const struct frame *frame)
{
	const char *module = frame->module.len ? frame->module.at : NULL;
	const char *text = frame->name.len ? frame->name.at : module;
	uint64_t place = module ? frame->offset : frame->address;
	uint64_t offset = frame->name.len ? UINT64_MAX : place;
	struct recalled_name *recalled = &grower->names[idmap_hash((uintptr_t)text + offset * 31) % RECALLED_NAMES];

	if (UNLIKELY(recalled->text != text || recalled->offset != offset || !recalled->name)) {
		grower->wording.len = 0;
		frame_print_name(frame, &grower->wording);
		*recalled =
			(struct recalled_name){ text, offset,
						string_table_add(&grower->tree.names, text_slice(&grower->wording)) };
	}
	vec_push(grower->frames, recalled->name);
}

static void push_frames(struct grower *grower, struct frames frames)
{
	for (const struct frame *frame; (frame = frames_next(&frames));)
		push_frame(grower, frame);
}

static uint32_t root_of(struct grower *grower, struct formatter *formatter, const struct row *row)
{
	const struct task_label *task = formatter_row_label(formatter, row);
	struct recalled_root *recalled = &grower->roots[((uint32_t)row->task * 7 + row->type->number) % RECALLED_ROOTS];

	if (LIKELY(recalled->type == row->type && task->answer.is_known &&
		   task_name_equal(&recalled->task, &task->answer.name)))
		return recalled->node;
	grower->wording.len = 0;
	if (type_is_stack(row->type))
		text_string(&grower->wording, PROFILE_OF_STACKS);
	else
		type_full_name(row->type, &grower->wording);
	uint32_t profile = call_tree_named_child(&grower->tree, CALL_ROOT, text_slice(&grower->wording));

	*recalled = (struct recalled_root){ task->answer.is_known ? row->type : NULL, task->answer.name,
					    call_tree_named_child(&grower->tree, profile, task->shown) };
	return recalled->node;
}

static void add_stack(struct grower *grower, struct formatter *formatter, const struct row *row, uint64_t weight)
{
	uint32_t node = root_of(grower, formatter, row);

	while (grower->frames.count)
		node = call_tree_child(&grower->tree, node, grower->frames.at[--grower->frames.count]);
	call_sums_add(&grower->tree.nodes.at[node].sums,
		      &(struct call_sums){
			      .self = weight, .count = 1, .partial = 0, .heaviest = weight, .example = row->position });
}

static bool is_counted(const struct event_range *event_range, const struct held_row *held, enum type_role role)
{
	return held->row.type->role == role && event_range_has(event_range, &held->row.position);
}

/* An event may be followed by its kernel stack and then its user stack, which are two parts of one. */
static void take_stack_event(const struct gathering *gathering, struct grower *grower, struct formatter *formatter,
			     const struct row *row)
{
	const struct event_range *event_range = gathering->event_range;
	SCOPED(held_row) before = { 0 };
	SCOPED(held_row) after = { 0 };
	bool has_before = trace_neighbour(event_range->trace, row->position, BACKWARD, &before);

	if (row->type->role == ROLE_USER_STACK && has_before && is_counted(event_range, &before, ROLE_KERNEL_STACK))
		return;
	/* Its event has been taken for one without a stack, or will be. */
	if (has_before && !before.row.gap_row && !type_is_stack(before.row.type) &&
	    !gathering->graph.members[before.row.type->number] && event_range_has(event_range, &before.row.position))
		grower->stackless_events--;
	push_frames(grower, formatter_frames(formatter, row));
	if (row->type->role == ROLE_KERNEL_STACK &&
	    trace_neighbour(event_range->trace, row->position, FORWARD, &after) &&
	    is_counted(event_range, &after, ROLE_USER_STACK))
		push_frames(grower, formatter_frames(formatter, &after.row));
	add_stack(grower, formatter, row, 1);
}

static void take_sample(struct grower *grower, struct formatter *formatter, const struct row *row)
{
	const struct sample *sample = row_sample(row);

	if (sample->chain_at)
		push_frames(grower, formatter_frames(formatter, row));
	else if (row->type->role == ROLE_SAMPLE)
		push_frame(grower, frame_at_place(formatter_printer(formatter, row), &sample->place));
	if (sample->chain_at || row->type->role == ROLE_SAMPLE)
		add_stack(grower, formatter, row, MAX(sample->period, 1));
	else
		grower->stackless_events++;
}

/* False if the index shows that it has no stacks. */
static bool survey_block(struct gathering *gathering, struct grower *grower, struct block *block,
			 const struct row_bitmap *selected)
{
	const struct summary *summary = block_summary(block);
	bool has_stacks = false;

	vec_reserve(grower->counts, summary->key_count);
	row_bitmap_count_keys(selected, summary, grower->counts.at);
	for (uint32_t i = 0; i < summary->key_count; i++) {
		const struct event_type *type = recording_type(block->stream->recording, summary->dictionary[i].type);

		if (!grower->counts.at[i])
			continue;
		if (type->role == ROLE_MARK)
			grower->losses += grower->counts.at[i];
		else if (gathering->graph.members[type->number])
			gathering->has_graph = true;
		else if (type_is_stack(type) || type->has_frames)
			has_stacks = true;
		else
			grower->stackless_events += grower->counts.at[i];
	}
	return has_stacks;
}

static bool take_block(void *context, unsigned worker, struct formatter *formatter, struct block *block,
		       const struct row_bitmap *selected)
{
	struct gathering *gathering = context;
	struct grower *grower = gathering->growers[worker];
	struct cache *cache = &gathering->event_range->trace->cache;

	if (!grower)
		call_tree_init(&(grower = gathering->growers[worker] = NEW(struct grower))->tree);
	if (!survey_block(gathering, grower, block, selected))
		return true;
	struct cached_block *cached = cache_get(cache, block);
	const struct summary *summary = block_summary(block);

	each_selected_row(index, selected, summary)
	{
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		if (type_is_stack(row.type))
			take_stack_event(gathering, grower, formatter, &row);
		else if (row.type->has_frames && !gathering->graph.members[row.type->number])
			take_sample(grower, formatter, &row);
	}
	cache_drop(cache, cached);
	return true;
}

bool calls_add_stacks(struct calls *calls, const struct event_range *event_range, const struct progress *progress,
		      bool *has_graph)
{
	unsigned workers = pool_threads(event_range->trace->pool);
	struct gathering gathering = { .event_range = event_range,
				       .graph = graph_reader_for(&event_range->trace->recording->catalog),
				       .growers = NEW_ARRAY(struct grower *, workers) };
	bool is_done = block_pass_run(event_range, take_block, &gathering, progress);

	for (unsigned i = 0; i < workers; i++) {
		struct grower *grower = gathering.growers[i];

		if (!grower)
			continue;
		if (is_done)
			call_tree_merge(&calls->tree, &grower->tree);
		calls->stackless_events += grower->stackless_events;
		calls->losses += grower->losses;
		call_tree_free(&grower->tree);
		vec_free(grower->frames);
		vec_free(grower->counts);
		text_free(&grower->wording);
		free(grower);
	}
	*has_graph = gathering.has_graph;
	graph_reader_free(&gathering.graph);
	free(gathering.growers);
	return is_done;
}
