#include "export/perfetto/interning.h"

#include "export/perfetto/wire_writer.h"

/* Past this many, stacks are numbered anew, which bounds the memory that they take. */
enum { MOST_STACKS = 1 << 16, ONLY_MAPPING = 1 };

static void put_interned_text(enum interned_field kind, uint64_t index, struct slice text, struct text *out)
{
	size_t entry = field_begin(out, kind);

	put_number(out, INTERNED_INDEX, index);
	put_bytes(out, INTERNED_TEXT, text);
	field_end(out, entry);
}

void interning_take_functions(struct interning *interning, struct slice functions, char *body)
{
	struct function_place place;

	interning->latest.count = 0;
	for (; functions.len; functions = slice_from(functions, sizeof(place) + place.name_size)) {
		memcpy(&place, functions.at, sizeof(place));
		struct slice name = { .at = functions.at + sizeof(place), .len = place.name_size };
		uint32_t function = string_table_add(&interning->functions, name);

		if (function == interning->has_frame.count) {
			put_interned_text(INTERNED_KERNEL_SYMBOL, stand_in_address(function, 0), name,
					  &interning->new_symbols);
			vec_push(interning->has_frame, false);
		}
		store_varint(body + place.offset, stand_in_address(function, place.offset_in_function));
		vec_push(interning->latest, function);
	}
}

/* Frames are known only by their names, so they all share one mapping. */
static void put_mapping(struct text *out)
{
	put_interned_text(INTERNED_BUILD_ID, ONLY_MAPPING, slice_of(""), out);
	put_interned_text(INTERNED_MAPPING_PATH, ONLY_MAPPING, slice_of("unknown"), out);
	size_t entry = field_begin(out, INTERNED_MAPPING);

	put_number(out, INTERNED_INDEX, ONLY_MAPPING);
	put_number(out, MAPPING_BUILD_ID, ONLY_MAPPING);
	put_number(out, MAPPING_PATH_PART, ONLY_MAPPING);
	field_end(out, entry);
}

static void put_frame(const struct interning *interning, uint32_t function, struct text *out)
{
	uint64_t index = function + UINT64_C(1);

	put_interned_text(INTERNED_FUNCTION_NAME, index, interning->functions.all.at[function], out);
	size_t entry = field_begin(out, INTERNED_FRAME);

	put_number(out, INTERNED_INDEX, index);
	put_number(out, FRAME_FUNCTION, index);
	put_number(out, FRAME_MAPPING, ONLY_MAPPING);
	put_number(out, FRAME_OFFSET, index);
	field_end(out, entry);
}

static void put_stack(struct interning *interning, uint64_t index, const uint32_t *frames, size_t count,
		      struct text *out)
{
	size_t data = field_begin(out, PACKET_INTERNED);

	if (!interning->has_mapping)
		put_mapping(out);
	interning->has_mapping = true;
	for (size_t i = 0; i < count; i++) {
		if (!interning->has_frame.at[frames[i]])
			put_frame(interning, frames[i], out);
		interning->has_frame.at[frames[i]] = true;
	}
	size_t entry = field_begin(out, INTERNED_CALLSTACK);

	put_number(out, INTERNED_INDEX, index);
	while (count)
		put_number(out, CALLSTACK_FRAME, frames[--count] + UINT64_C(1));
	field_end(out, entry);
	field_end(out, data);
}

/* Returns the index of the stack, and first writes it if it is new. */
static uint64_t intern_stack(struct interning *interning, const uint32_t *frames, size_t count, struct text *out)
{
	if (interning->stacks.all.count == MOST_STACKS) {
		string_table_free(&interning->stacks);
		interning->stacks = (struct string_table){ 0 };
		interning->stacks_forgotten += MOST_STACKS;
	}
	size_t known = interning->stacks.all.count;
	uint32_t number = string_table_add(
		&interning->stacks, (struct slice){ .at = (const char *)frames, .len = count * sizeof(*frames) });
	uint64_t index = interning->stacks_forgotten + number + 1;

	if (number == known)
		put_stack(interning, index, frames, count, out);
	return index;
}

void interning_put_sample(struct interning *interning, const struct encoded_event *event,
			  const struct record_head *head, struct text *out)
{
	size_t packet = viewer_packet_begin(out, event->time);
	const uint32_t *frames = interning->latest.at + interning->latest.count - head->frames;
	uint64_t stack = intern_stack(interning, frames, head->frames, out);
	size_t sample = field_begin(out, PACKET_SAMPLE);
	int32_t task = MAX(event->task, 0);

	put_number(out, STACK_SAMPLE_CPU, event->cpu == CPU_UNKNOWN ? 0 : event->cpu);
	put_signed(out, STACK_SAMPLE_PID, head->process > 0 && task ? head->process : task);
	put_signed(out, STACK_SAMPLE_TID, task);
	put_number(out, STACK_SAMPLE_CALLSTACK, stack);
	field_end(out, sample);
	field_end(out, packet);
}

void interning_free(struct interning *interning)
{
	string_table_free(&interning->functions);
	string_table_free(&interning->stacks);
	text_free(&interning->new_symbols);
	vec_free(interning->latest);
	vec_free(interning->has_frame);
}
