#include "loader/ctf/payload.h"

enum { LARGEST_FIXED_ARRAY = 256 };

enum step_kind {
	STEP_COPY, /* a run of fields that are whole bytes, as they are stored */
	STEP_INTEGER,
	STEP_REAL,
	/* These put their data at the end, and its place in the fixed part. */
	STEP_TEXT,
	STEP_STORED_ARRAY,
	STEP_UNPACKED_ARRAY,
	STEP_JSON,
};

struct ctf_step {
	enum step_kind kind;
	uint32_t alignment, offset;
	uint32_t size; /* of the run, or of each integer */
	bool is_big_endian;
	const struct ctf_node *node;
};

struct recipe_builder {
	struct catalog *catalog;
	struct ctf_fields *fields;
	VEC(struct ctf_step) steps;
	struct text name;
	uint32_t size;
};

void ctf_fields_free(struct ctf_fields *fields)
{
	vec_free(fields->all);
}

static uint8_t bytes_for(const struct ctf_class *integer)
{
	if (integer->bits > 32)
		return 8;
	if (integer->bits > 16)
		return 4;
	return integer->bits > 8 ? 2 : 1;
}

/* Can the integer be copied just as it is stored, also when several follow each other? */
static bool is_plain_integer(const struct ctf_node *node)
{
	const struct ctf_class *class = node->class;

	return class->kind == CTF_INTEGER && class->bits == 8U * bytes_for(class) && !class->has_reversed_bits &&
	       !node->keeps_in;
}

/*
 * Neighbouring fields are copied with one memcpy(). A field joins the previous run if that run's alignment fixes the
 * padding before it. Returns the field's offset in the payload.
 */
static uint32_t add_to_run(struct recipe_builder *builder, uint32_t alignment, uint32_t size, bool is_big_endian)
{
	struct ctf_step *run = builder->steps.count ? vec_last(builder->steps) : NULL;

	if (!run || run->kind != STEP_COPY || run->alignment < alignment || alignment > 64 ||
	    (run->size && size && run->is_big_endian != is_big_endian)) {
		vec_push(builder->steps,
			 (struct ctf_step){ .kind = STEP_COPY, .alignment = alignment, .offset = builder->size });
		run = vec_last(builder->steps);
	}
	uint32_t padding = -run->size & (MAX(alignment / 8, 1) - 1);
	uint32_t added = padding + size;

	if (size)
		run->is_big_endian = is_big_endian;
	run->size += added;
	builder->size += added;
	return builder->size - size;
}

static void place_in_run(struct recipe_builder *builder, const struct ctf_node *node, bool is_big_endian,
			 struct field *field)
{
	field->offset = add_to_run(builder, node->class->alignment, field->size, is_big_endian);
	field->swap = is_big_endian != HOST_IS_BIG_ENDIAN;
}

static void place_by_step(struct recipe_builder *builder, enum step_kind kind, const struct ctf_node *node,
			  struct field *field)
{
	if (kind >= STEP_TEXT) {
		field->place = PLACE_WIDE_LOC;
		field->size = sizeof(struct wide_loc);
	}
	vec_push(builder->steps, (struct ctf_step){ .kind = kind,
						    .alignment = 1,
						    .offset = builder->size,
						    .size = field->element_size,
						    .node = node });
	field->offset = builder->size;
	builder->size += field->size;
}

static struct field integer_field(const struct ctf_class *class, enum field_kind kind)
{
	return (struct field){ .size = bytes_for(class),
			       .kind = kind,
			       .element_size = bytes_for(class),
			       .is_signed = class->is_signed,
			       .is_pointer = class->is_hex,
			       .value_names = class->names };
}

static bool is_small_and_fixed(const struct ctf_node *array)
{
	return !array->depends_on && array->least_bits <= 8 * (uint64_t)LARGEST_FIXED_ARRAY;
}

static struct field place_integers(struct recipe_builder *builder, const struct ctf_node *array)
{
	const struct ctf_node *element = array->children;
	struct field field = integer_field(element->class, FIELD_ARRAY);

	if (!is_plain_integer(element) || element->class->alignment > element->class->bits) {
		place_by_step(builder, STEP_UNPACKED_ARRAY, array, &field);
	} else if (is_small_and_fixed(array)) {
		field.size = (uint32_t)(array->least_bits / 8);
		place_in_run(builder, array, element->is_big_endian, &field);
	} else {
		field.swap = element->is_big_endian != HOST_IS_BIG_ENDIAN;
		place_by_step(builder, STEP_STORED_ARRAY, array, &field);
	}
	return field;
}

static struct field place(struct recipe_builder *builder, const struct ctf_node *node)
{
	const struct ctf_class *class = node->class;
	struct field field = { .kind = FIELD_STRING, .element_size = 1 };

	if (ctf_is_integer(class)) {
		field = integer_field(class, FIELD_INTEGER);
		if (is_plain_integer(node))
			place_in_run(builder, node, node->is_big_endian, &field);
		else
			place_by_step(builder, STEP_INTEGER, node, &field);
	} else if (class->kind == CTF_REAL) {
		field = (struct field){ .size = sizeof(double), .kind = FIELD_REAL, .element_size = sizeof(double) };
		place_by_step(builder, STEP_REAL, node, &field);
	} else if (class->kind == CTF_TEXT && class->bits == 8 && is_small_and_fixed(node)) {
		field.size = (uint32_t) class->length;
		place_in_run(builder, node, node->is_big_endian, &field);
	} else if (class->kind == CTF_TEXT || class->kind == CTF_STRING) {
		place_by_step(builder, STEP_TEXT, node, &field);
	} else if (class->kind == CTF_ARRAY && ctf_is_integer(class->element)) {
		field = place_integers(builder, node);
	} else {
		field.is_json = true;
		place_by_step(builder, STEP_JSON, node, &field);
	}
	return field;
}

/* The builder's name is the prefix of the members' names. */
static void add_members(struct recipe_builder *builder, const struct ctf_node *structure)
{
	size_t stem = builder->name.len;

	if (structure->class->alignment > 1)
		add_to_run(builder, structure->class->alignment, 0, false);
	for (uint32_t i = 0; i < structure->child_count; i++, builder->name.len = stem) {
		const struct ctf_node *member = &structure->children[i];

		text_string(&builder->name, member->name);
		if (member->class->kind == CTF_STRUCT) {
			text_char(&builder->name, '.');
			add_members(builder, member);
			continue;
		}
		struct field field = place(builder, member);

		field.name = catalog_name(builder->catalog, text_slice(&builder->name));
		field.declared_type = "";
		vec_push(builder->fields->all, field);
	}
}

struct ctf_recipe ctf_recipe_make(const struct ctf_binder *binder, uint32_t reserved, struct catalog *catalog,
				  struct ctf_fields *fields)
{
	struct recipe_builder builder = { .catalog = catalog, .fields = fields, .size = reserved };

	for (enum ctf_scope scope = SCOPE_COMMON_CONTEXT; scope < SCOPE_COUNT; scope++, builder.name.len = 0) {
		text_string(&builder.name, scope == SCOPE_PAYLOAD ? "" : CTF_CONTEXT_PREFIX);
		if (binder->scopes[scope])
			add_members(&builder, binder->scopes[scope]);
	}
	struct ctf_recipe recipe = { arena_copy(&binder->metadata->arena, builder.steps.at,
						builder.steps.count * sizeof(struct ctf_step)),
				     (uint32_t)builder.steps.count, builder.size };

	vec_free(builder.steps);
	text_free(&builder.name);
	return recipe;
}

/* Bytes that do not start on a byte boundary are read as 8-bit fields. */
static inline void copy_bytes(struct ctf_cursor *cursor, char *to, size_t size, bool is_big_endian)
{
	if (LIKELY(cursor->at % 8 == 0)) {
		memcpy(to, ctf_here(cursor), size);
		cursor->at += 8 * (uint64_t)size;
		return;
	}
	for (size_t i = 0; i < size; i++)
		to[i] = (char)ctf_take_bits(cursor, 8, is_big_endian);
}

static void append_varying(const struct ctf_step *step, struct ctf_cursor *cursor, struct text *out)
{
	const struct ctf_node *node = step->node;

	if (step->kind == STEP_TEXT) {
		ctf_take_text(cursor, node, out);
	} else if (step->kind == STEP_JSON) {
		ctf_take(cursor, node, out);
	} else if (step->kind == STEP_STORED_ARRAY) {
		size_t size = ctf_take_length(cursor, node) * step->size;

		copy_bytes(cursor, text_room(out, size), size, node->children->is_big_endian);
		out->len += size;
	} else {
		for (uint64_t left = ctf_take_length(cursor, node); left && !cursor->fault; left--)
			text_binary(out, ctf_take_integer(cursor, node->children), step->size, false);
	}
}

void ctf_recipe_follow(const struct ctf_recipe *recipe, struct ctf_cursor *cursor, struct text *out)
{
	size_t start = out->len;

	text_room(out, recipe->fixed_size);
	out->len += recipe->fixed_size;
	for (const struct ctf_step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
		size_t to = start + step->offset;

		if (step->kind == STEP_COPY) {
			if (LIKELY(ctf_reach(cursor, step->alignment, 8 * (uint64_t)step->size)))
				copy_bytes(cursor, out->at + to, step->size, step->is_big_endian);
		} else if (step->kind == STEP_INTEGER) {
			char bytes[sizeof(uint64_t)];

			store_unsigned(bytes, ctf_take_integer(cursor, step->node), step->size, false);
			memcpy(out->at + to, bytes, step->size);
		} else if (step->kind == STEP_REAL) {
			memcpy(out->at + to, &(double){ ctf_take_real(cursor, step->node) }, sizeof(double));
		} else {
			struct wide_loc place = { .offset = (uint32_t)(out->len - start) };

			append_varying(step, cursor, out);
			place.size = (uint32_t)(out->len - start) - place.offset;
			memcpy(out->at + to, &place, sizeof(place));
		}
	}
	cursor->allowance -= (int64_t)(recipe->step_count + out->len - start);
	if (UNLIKELY(cursor->allowance < 0))
		ctf_fail(cursor, CTF_EXPANDS, NULL);
}
