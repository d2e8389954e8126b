#include "loader/text/shapes.h"

#include "loader/text/prescan.h"

static struct shape new_shape(struct prescan_result *result, const struct line_reader *reader, uint64_t key)
{
	const struct parsed_event *parsed = &reader->parsed;
	struct slice keys = slice_of(parsed->form ? parsed->form->keys : "");
	struct arena *arena = &result->arena;
	SCOPED(text) name = { 0 };

	text_string(&name, parsed->known->name);
	text_add(&name, parsed->stem);
	struct shape shape = { .key = key,
			       .event_key = key_with_columns(parsed->event_key, &reader->line),
			       .name = arena_string(arena, text_slice(&name)),
			       .known = parsed->known,
			       .has_flags = reader->line.context.is_known,
			       .has_process = reader->line.process != TASK_UNKNOWN,
			       .value_count = parsed->value_count,
			       .keys = arena_alloc(arena, parsed->value_count * sizeof(*shape.keys)),
			       .traits = arena_alloc(arena, parsed->value_count) };

	for (unsigned i = 0; i < shape.value_count; i++)
		shape.keys[i] = keys.len ? slice_cut(&keys, ' ') : arena_slice(arena, parsed->values[i].key);
	return shape;
}

static inline void note_function(struct prescan_result *result, const struct text_value *value)
{
	if (value->text.len)
		string_table_add(&result->functions, value->text);
}

uint32_t shapes_note(struct prescan_result *result, struct line_reader *reader)
{
	struct parsed_event *parsed = &reader->parsed;
	struct text_value frame;

	parsed_event_read_values(parsed);
	uint64_t key = key_with_columns(parsed->shape_key, &reader->line);
	uint32_t number = idmap_add(&result->shape_keys, key);

	if (UNLIKELY(number == result->shapes.count))
		vec_push(result->shapes, new_shape(result, reader, key));
	struct shape *shape = &result->shapes.at[number];

	for (unsigned i = 0; i < MIN(shape->value_count, parsed->value_count); i++) {
		shape->traits[i] |= parsed->values[i].traits;
		if (UNLIKELY(parsed->values[i].traits & VALUE_IS_FUNCTION))
			note_function(result, &parsed->values[i]);
	}
	while (UNLIKELY(parsed->known->syntax == SYNTAX_STACK) && line_reader_frame(reader, &frame))
		note_function(result, &frame);
	return number;
}

static struct shape copy_shape(struct arena *arena, const struct shape *original)
{
	struct shape shape = *original;

	shape.name = arena_string(arena, slice_of(shape.name));
	shape.keys = arena_copy(arena, shape.keys, shape.value_count * sizeof(*shape.keys));
	shape.traits = arena_copy(arena, shape.traits, shape.value_count);
	for (unsigned i = 0; i < shape.value_count; i++)
		shape.keys[i] = arena_slice(arena, shape.keys[i]);
	return shape;
}

void shapes_merge(struct prescan_result *sum, const struct prescan_result *part)
{
	vec_each(shape, part->shapes) {
		uint32_t number = idmap_add(&sum->shape_keys, shape->key);

		if (number == sum->shapes.count)
			vec_push(sum->shapes, copy_shape(&sum->arena, shape));
		for (unsigned i = 0; i < MIN(shape->value_count, sum->shapes.at[number].value_count); i++)
			sum->shapes.at[number].traits[i] |= shape->traits[i];
	}
}

void shapes_free(struct prescan_result *result)
{
	idmap_free(&result->shape_keys);
	vec_free(result->shapes);
}
