#include "model/calls/collector.h"

#include "loader/symbols/mappings.h"

/* Past this many, the chains that were seen are forgotten, so that their memory is bounded. */
enum { MOST_CHAINS = 1 << 17 };

/* Mappings seldom change within this many nanoseconds. */
enum { USUAL_STATE_LIFE = 10 * 1000 * 1000 };

struct collector *collector_new(const char *profile)
{
	struct collector *collector = NEW(struct collector);

	call_tree_init(&collector->tree);
	collector->profile = profile;
	return collector;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	call_tree_free(&collector->tree);
	vec_free(collector->frames);
	idmap_free(&collector->chains);
	vec_free(collector->chain_nodes);
	text_free(&collector->text);
	free(collector);
}

uint32_t collector_task(struct collector *collector, struct formatter *formatter, const struct row *row)
{
	const struct task_label *task = formatter_row_label(formatter, row);
	struct cached_root *entry = &collector->roots[((uint32_t)row->task * 7 + row->type->number) % CACHED_ROOTS];

	if (LIKELY(entry->type == row->type && task->answer.is_known &&
		   task_name_equal(&entry->task, &task->answer.name)))
		return entry->node;
	collector->text.len = 0;
	if (collector->profile)
		text_string(&collector->text, collector->profile);
	else if (type_is_stack(row->type))
		text_string(&collector->text, PROFILE_OF_STACKS);
	else
		type_full_name(row->type, &collector->text);
	uint32_t profile = call_tree_named_child(&collector->tree, CALL_ROOT, text_slice(&collector->text));

	*entry = (struct cached_root){ .type = task->answer.is_known ? row->type : NULL,
				       .task = task->answer.name,
				       .node = call_tree_named_child(&collector->tree, profile, task->shown) };
	return entry->node;
}

static uint32_t name_of(struct collector *collector, const struct frame *frame)
{
	const char *object = frame->module.len ? frame->module.at : NULL;
	const char *text = frame->name.len ? frame->name.at : object;
	uint64_t place = object ? frame->offset : frame->address;
	uint64_t offset = frame->name.len ? UINT64_MAX : place;
	struct cached_name *entry = &collector->names[idmap_hash((uintptr_t)text + offset * 31) % CACHED_NAMES];

	if (LIKELY(entry->text == text && entry->object == object && entry->offset == offset && entry->name))
		return entry->name;
	collector->text.len = 0;
	frame_print_name(frame, &collector->text);
	*entry = (struct cached_name){
		.text = text,
		.object = object,
		.offset = offset,
		.name = call_tree_add_function(&collector->tree, &collector->text, frame->module),
	};
	return entry->name;
}

static uint32_t add_frames(struct collector *collector, uint32_t node, struct frames frames)
{
	for (const struct frame *frame; (frame = frames_next(&frames));) {
		uint32_t name = name_of(collector, frame);

		vec_push(collector->frames, name);
	}
	while (collector->frames.count)
		node = call_tree_child(&collector->tree, node, collector->frames.at[--collector->frames.count]);
	return node;
}

static uint64_t state_of(struct collector *collector, struct mappings *mappings, int32_t process, int64_t moment)
{
	struct cached_state *entry = &collector->states[(uint32_t)process % CACHED_STATES];

	if (LIKELY(entry->mappings == mappings && entry->process == process && moment >= entry->from &&
		   moment <= entry->to))
		return entry->state;
	uint64_t state = mappings_state(mappings, process, moment);
	int64_t later = MIN(moment, INT64_MAX - USUAL_STATE_LIFE) + USUAL_STATE_LIFE;

	*entry = (struct cached_state){ .mappings = mappings,
					.process = process,
					.from = moment,
					.to = mappings_state(mappings, process, later) == state ? later : moment,
					.state = state };
	return state;
}

/* Each word is mixed with its place and not with the others, so that the processor can work on several at once. */
static uint64_t hash_words(struct slice words)
{
	uint64_t hash = words.len, salt = 0;
	size_t at = 0;

	for (; at + sizeof(uint64_t) <= words.len; at += sizeof(uint64_t))
		hash += hash_mixed(salt += 0xc2b2ae3d27d4eb4f, load_u64(words.at + at, false));
	return at < words.len ? hash_mixed(hash, slice_hash(slice_from(words, at))) : hash;
}

/* Returns a hash of all that the names of the frames depend on: their addresses, and what was mapped there. */
static uint64_t hash_frames(struct collector *collector, const struct frames *frames, const struct row *row)
{
	struct mappings *mappings = target_mappings(frames->printer->target);
	const struct code_place *place = &frames->place;
	uint64_t hash = hash_mixed(0, (uint64_t)row->stream->buffer->number << 32 | place->privilege);

	if (mappings)
		hash = hash_mixed(hash, state_of(collector, mappings, KERNEL_PROCESS, place->moment));
	if (mappings && place->process >= 0)
		hash = hash_mixed(hash, state_of(collector, mappings, place->process, place->moment));
	return hash_mixed(hash, hash_words(frames->words));
}

/* Most stacks have been seen before, and then no frame is looked up and the tree is not walked. */
uint32_t collector_stack(struct collector *collector, struct formatter *formatter, uint32_t parent,
			 const struct row *row)
{
	if (!type_is_stack(row->type) && !row_has_chain(row)) {
		const struct frame *frame = frame_at_place(formatter_printer(formatter, row), &row_sample(row)->place);

		return call_tree_child(&collector->tree, parent, name_of(collector, frame));
	}
	if (UNLIKELY(collector->chain_nodes.count == MOST_CHAINS)) {
		idmap_clear(&collector->chains);
		collector->chain_nodes.count = 0;
	}
	struct frames frames = formatter_frames(formatter, row);
	uint32_t number = idmap_add(&collector->chains, hash_mixed(hash_frames(collector, &frames, row), parent));

	if (UNLIKELY(number == collector->chain_nodes.count)) {
		uint32_t node = add_frames(collector, parent, frames);

		vec_push(collector->chain_nodes, node);
	}
	return collector->chain_nodes.at[number];
}
