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
			       .system = arena_string(arena, reader->line.system),
			       .known = parsed->known,
			       .has_flags = reader->line.context.is_known,
			       .has_preempt_count = reader->line.context.is_known && !reader->line.lacks_preempt_count,
			       .has_chain = reader->line.has_chain,
			       .has_process = reader->line.process != TASK_UNKNOWN,
			       .value_count = parsed->value_count,
			       .keys = arena_alloc(arena, parsed->value_count * sizeof(*shape.keys)),
			       .spellings = arena_alloc(arena, parsed->value_count * sizeof(*shape.spellings)),
			       .has_form = parsed->form,
			       .template_key = parsed->event_key,
			       .template_number = IDMAP_ABSENT };

	for (unsigned i = 0; i < shape.value_count; i++)
		shape.keys[i] = keys.len ? slice_cut(&keys, ' ') : arena_slice(arena, parsed->values[i].key);
	return shape;
}

static inline void note_function(struct prescan_result *result, const struct text_value *value)
{
	if (value->text.len)
		string_table_add(&result->functions, value->text);
}

static struct template *template_of(struct prescan_result *result, struct shape *shape)
{
	struct event_templates *templates = &result->templates;

	if (shape->template_number == IDMAP_ABSENT)
		shape->template_number = idmap_add(&templates->keys, shape->template_key);
	if (shape->template_number == templates->all.count)
		vec_push(templates->all, (struct template){ 0 });
	return &templates->all.at[shape->template_number];
}

/* Returns the number of the line's shape. */
static uint32_t note_values(struct prescan_result *result, struct line_reader *reader)
{
	struct parsed_event *parsed = &reader->parsed;

	parsed_event_read_values(parsed);
	uint64_t key = key_with_columns(parsed->shape_key, &reader->line);
	uint32_t number = idmap_add(&result->shape_keys, key);

	if (UNLIKELY(number == result->shapes.count))
		vec_push(result->shapes, new_shape(result, reader, key));
	struct shape *shape = &result->shapes.at[number];

	for (unsigned i = 0; i < MIN(shape->value_count, parsed->value_count); i++) {
		const struct text_value *value = &parsed->values[i];

		spelling_merge(&shape->spellings[i], (struct spelling){ .traits = value->traits, .unit = value->unit });
		if (UNLIKELY(value->traits & VALUE_IS_FUNCTION))
			note_function(result, value);
	}
	return number;
}

uint32_t shapes_note(struct prescan_result *result, struct line_reader *reader)
{
	struct known_skeletons *skeletons = &result->skeletons;
	struct parsed_event *parsed = &reader->parsed;
	struct text_value frame;

	while (UNLIKELY(line_reader_has_frames(reader)) && line_reader_frame(reader, &frame))
		note_function(result, &frame);
	if (UNLIKELY(parsed->known->syntax == SYNTAX_STACK))
		return note_values(result, reader);
	uint32_t number =
		skeletons_add(&skeletons->table, key_with_columns(parsed->event_key, &reader->line), parsed->text);
	bool is_known = number < skeletons->all.count;
	struct known_skeleton skeleton;

	if (LIKELY(is_known)) {
		skeleton = skeletons->all.at[number];
	} else {
		skeleton.shape = note_values(result, reader);
		skeleton.has_phrases = parsed->phrase_count;
		if (number != IDMAP_ABSENT)
			vec_push(skeletons->all, skeleton);
	}
	if (!skeleton.has_phrases)
		return skeleton.shape;
	struct template *template = template_of(result, &result->shapes.at[skeleton.shape]);

	if (template_begin_line(template, number))
		for (unsigned i = 0; i < parsed->phrase_count; i++)
			phrase_visit(parsed->phrases[i], NULL, template_learn, template);
	return skeleton.shape;
}

static struct shape copy_shape(struct arena *arena, const struct shape *original)
{
	struct shape shape = *original;

	shape.name = arena_string(arena, slice_of(shape.name));
	shape.system = arena_string(arena, slice_of(shape.system));
	shape.keys = arena_copy(arena, shape.keys, shape.value_count * sizeof(*shape.keys));
	shape.spellings = arena_copy(arena, shape.spellings, shape.value_count * sizeof(*shape.spellings));
	shape.template_number = IDMAP_ABSENT;
	for (unsigned i = 0; i < shape.value_count; i++)
		shape.keys[i] = arena_slice(arena, shape.keys[i]);
	return shape;
}

/* A table of the merged spellings of each event's fields. */
struct field_spellings {
	struct idmap numbers;
	VEC(struct spelling) all;
};

static struct spelling *spelling_of_field(struct field_spellings *fields, const struct shape *shape, unsigned slot)
{
	uint32_t number = idmap_add(&fields->numbers, hash_mixed(shape->template_key, slice_hash(shape->keys[slot])));

	if (number == fields->all.count)
		vec_push(fields->all, (struct spelling){ 0 });
	return &fields->all.at[number];
}

/* Lines with other keys are still of the same event, so a unit or a hex digit in one shape tells of the others too. */
static void share_doubts(struct prescan_result *result)
{
	struct field_spellings fields = { 0 };

	vec_each(shape, result->shapes)
		for (unsigned i = 0; i < shape->value_count && !shape->has_form; i++)
			spelling_merge(spelling_of_field(&fields, shape, i), shape->spellings[i]);
	vec_each(shape, result->shapes)
		for (unsigned i = 0; i < shape->value_count && !shape->has_form; i++)
			if (spelling_is_doubtful(*spelling_of_field(&fields, shape, i)))
				shape->spellings[i].traits |= VALUE_CASTS_DOUBT;
	idmap_free(&fields.numbers);
	vec_free(fields.all);
}

void shapes_merge(struct prescan_result *sum, const struct prescan_result *part)
{
	bool *is_merged = NEW_ARRAY(bool, part->templates.all.count);

	vec_each(shape, part->shapes) {
		uint32_t number = idmap_add(&sum->shape_keys, shape->key);

		if (number == sum->shapes.count)
			vec_push(sum->shapes, copy_shape(&sum->arena, shape));
		struct shape *merged = &sum->shapes.at[number];

		for (unsigned i = 0; i < MIN(shape->value_count, merged->value_count); i++)
			spelling_merge(&merged->spellings[i], shape->spellings[i]);
		if (shape->template_number == IDMAP_ABSENT)
			continue;
		struct template *template = template_of(sum, merged);

		if (!is_merged[shape->template_number])
			template_merge(template, &part->templates.all.at[shape->template_number]);
		is_merged[shape->template_number] = true;
	}
	free(is_merged);
	share_doubts(sum);
}

void shapes_free(struct prescan_result *result)
{
	idmap_free(&result->shape_keys);
	vec_free(result->shapes);
	skeletons_free(&result->skeletons.table);
	vec_free(result->skeletons.all);
	idmap_free(&result->templates.keys);
	vec_each(template, result->templates.all)
		template_free(template);
	vec_free(result->templates.all);
}
