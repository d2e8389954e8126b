#include "loader/text/types.h"

#include <inttypes.h>

#include "base/text/escape.h"
#include "loader/kernel/kernel_values.h"
#include "loader/kernel/lttng_names.h"
#include "loader/symbols/stand_in.h"
#include "loader/text/phrase_fields.h"

enum { MOST_COMMON_FIELDS = 6 };

uint64_t function_address(const struct text_trace *text_trace, const struct text_value *function)
{
	if (!function->text.len)
		return function->number;
	return stand_in_address(string_table_find(&text_trace->functions, function->text), function->number);
}

static struct symbols *load_symbols(void *context)
{
	const struct string_table *functions = context;

	return stand_in_symbols(functions->all.at, functions->all.count);
}

static int compare_slices(const void *left, const void *right)
{
	return slice_order(*(const struct slice *)left, *(const struct slice *)right);
}

/* The new names are sorted, so that their addresses do not depend on the timing of the prescan's threads. */
static void add_functions(struct text_trace *text_trace)
{
	const struct string_table *found = &text_trace->seen->functions;
	struct target *target = text_trace->target;
	size_t known = text_trace->functions.all.count, count = found->all.count - known;

	target->long_size = sizeof(uint64_t);
	target->load_symbols = load_symbols;
	target->symbols_context = &text_trace->functions;
	if (!count)
		return;
	struct slice *names = memory_copy(found->all.at + known, count, sizeof(*names));

	qsort(names, count, sizeof(*names), compare_slices);
	for (size_t i = 0; i < count; i++)
		string_table_add(&text_trace->functions, names[i]);
	free(names);
	symbols_free(atomic_exchange(&target->symbols, NULL));
}

#define COMMON_INTEGER(label, declared, member, has_sign)                        \
	((struct field){ label, declared, offsetof(struct text_payload, member), \
			 sizeof((struct text_payload){ 0 }.member),              \
			 .element_size = sizeof((struct text_payload){ 0 }.member), .is_signed = (has_sign) })

static uint16_t add_common_fields(const struct text_trace *text_trace, const struct shape *shape, struct field *fields)
{
	struct field *next = fields;

	if (shape->has_flags)
		*next++ = COMMON_INTEGER("common_flags", "unsigned char", flags, false);
	if (shape->has_preempt_count)
		*next++ = COMMON_INTEGER("common_preempt_count", "unsigned char", preempt_count, false);
	*next++ = COMMON_INTEGER("common_pid", "int", task, true);
	if (shape->has_process)
		*next++ = COMMON_INTEGER("common_tgid", "int", process, true);
	if (text_trace->names_by_line)
		*next++ = (struct field){ .name = "common_name",
					  .declared_type = "char",
					  .offset = offsetof(struct text_payload, name),
					  .size = TASK_NAME_SIZE,
					  .kind = FIELD_STRING,
					  .element_size = 1 };
	if (shape->known->syntax != SYNTAX_STACK)
		*next++ = (struct field){ .name = "common_text",
					  .declared_type = "char",
					  .offset = (uint32_t)sizeof(struct text_payload) +
						    shape->value_count * SLOT_SIZE,
					  .size = 0,
					  .kind = FIELD_STRING,
					  .place = PLACE_TAIL,
					  .element_size = 1 };
	return (uint16_t)(next - fields);
}

static uint8_t list_base_of(uint8_t traits)
{
	if (traits & VALUE_IS_HEX_LIST)
		return 16;
	return traits & VALUE_IS_LIST ? 10 : 0;
}

static uint8_t traits_of(const struct shape *shape, unsigned slot)
{
	struct spelling spelling = shape->spellings[slot];

	/* A function's address, and a number that is known to be in hex, leave no doubt. */
	if (spelling_is_doubtful(spelling) && (spelling.unit || shape->has_form))
		return spelling.traits | VALUE_IS_TEXT | VALUE_CASTS_DOUBT;
	return spelling.traits & ~(VALUE_IS_HUGE | VALUE_CASTS_DOUBT);
}

static struct field field_of(const char *name, unsigned slot, uint8_t traits)
{
	uint32_t offset = (uint32_t)sizeof(struct text_payload) + slot * SLOT_SIZE;
	bool is_signed = traits & VALUE_IS_SIGNED;

	if (traits & VALUE_IS_TEXT)
		return (struct field){ .name = name,
				       .declared_type = "char",
				       .offset = offset,
				       .size = sizeof(uint32_t),
				       .kind = FIELD_STRING,
				       .place = PLACE_DATA_LOC,
				       .element_size = 1,
				       .is_signed = is_signed && traits & VALUE_IS_LIST,
				       .is_doubtful_number = traits & VALUE_CASTS_DOUBT,
				       .list_base = list_base_of(traits) };
	const char *unsigned_type = traits ? "unsigned long" : "u64";

	return (struct field){ .name = name,
			       .declared_type = is_signed ? "s64" : unsigned_type,
			       .offset = offset,
			       .size = SLOT_SIZE,
			       .element_size = SLOT_SIZE,
			       .is_signed = is_signed,
			       .is_pointer = traits && !is_signed };
}

static void add_fields(struct catalog *catalog, const struct shape *shape, struct field *fields,
		       struct event_type *type)
{
	SCOPED(text) conversions = { 0 };
	SCOPED(text) functions = { 0 };

	for (unsigned i = 0; i < shape->value_count; i++) {
		struct slice key = shape->keys[i];

		/* If a key comes twice, the first counts. */
		if (type_field(type, key) || slice_eat(&key, "common_"))
			continue;
		fields[type->field_count++] = field_of(catalog_name(catalog, key), i, traits_of(shape, i));

		if (traits_of(shape, i) == VALUE_IS_FUNCTION) {
			text_string(&conversions, " %ps");
			text_printf(&functions, ", REC->%.*s", SLICE_ARGS(key));
		}
	}
	if (functions.len) {
		SCOPED(text) format = { 0 };

		text_printf(&format, "\"%s\"%s", text_terminated(&conversions), text_terminated(&functions));
		type->print_format = arena_slice(&catalog->arena, text_slice(&format));
	}
	if (shape->known->syntax == SYNTAX_STACK)
		fields[type->field_count++] = (struct field){ .name = "caller",
							      .declared_type = "unsigned long",
							      .offset = sizeof(struct text_payload),
							      .size = 0,
							      .kind = FIELD_ARRAY,
							      .place = PLACE_TAIL,
							      .element_size = SLOT_SIZE };
}

/* trnav's own report of an LTTng trace has LTTng's names for events and fields. */
static bool has_lttng_names(const struct prescan_result *result)
{
	vec_each(shape, result->shapes)
		if (strcmp(shape->name, "sched_switch") == 0 && shape->value_count > 1 &&
		    slice_is(shape->keys[1], "prev_tid"))
			return true;
	return false;
}

static void translate_lttng_names(struct catalog *catalog, struct event_type *type, struct field *fields)
{
	static const struct lttng_dialect unknown_dialect = { 0 };
	SCOPED(text) plain = { 0 };

	if (!(type->plain_system = lttng_plain_event(&unknown_dialect, slice_of(type->name), &plain)))
		return;
	type->plain_name = catalog_name(catalog, text_slice(&plain));
	for (unsigned i = type->common_count; i < type->field_count; i++)
		lttng_translate_field(&unknown_dialect, type, &fields[i]);
}

static struct event_type *add_type(struct text_trace *text_trace, const struct shape *shape,
				   const struct phrase_fields *phrases, bool is_variant, struct error *err)
{
	struct catalog *catalog = &text_trace->source->recording->catalog;
	struct field *fields = arena_alloc(&catalog->arena, (MOST_COMMON_FIELDS + shape->value_count + phrases->count) *
								    sizeof(*fields));
	struct event_type type = { .system = known_system(shape->name,
							  shape->value_count ? shape->keys[0] : slice_of("")),
				   .name = catalog_name(catalog, slice_of(shape->name)),
				   .target = text_trace->target,
				   .id = shape->type ? shape->type->number : (uint32_t)catalog->types.count,
				   .is_variant = is_variant,
				   .has_frames = shape->has_chain,
				   .fields = fields };

	if (shape->system[0])
		type.system = catalog_name(catalog, slice_of(shape->system));
	type.field_count = type.common_count = add_common_fields(text_trace, shape, fields);
	type.text = type_field(&type, slice_of("common_text"));
	add_fields(catalog, shape, fields, &type);
	phrase_fields_add(phrases, shape->known, catalog, &type, fields);
	if (text_trace->is_of_lttng)
		translate_lttng_names(catalog, &type, fields);
	type.lists_fields = !type.print_format.len && type.text;
	struct event_type *added =
		shape->type ? catalog_replace(catalog, shape->type->number, &type) : catalog_add(catalog, &type, err);

	for (struct field *field = fields; added && field < fields + type.field_count; field++)
		if (field->kind == FIELD_INTEGER)
			field->value_names = kernel_value_names(added, field->name, NULL, STATES_OF_ANY_KERNEL);

	if (added && text_trace->names_by_line && !added->naming_count)
		added->namings[added->naming_count++] =
			(struct naming){ .task = type_field(added, slice_of("common_pid")),
					 .name = type_field(added, slice_of("common_name")) };
	return added;
}

/* Among those of one name, the ones that are declared already come first. */
static int compare_shapes(const void *left, const void *right)
{
	const struct shape *a = *(struct shape *const *)left, *b = *(struct shape *const *)right;

	return strcmp(a->name, b->name) ?: !a->type - !b->type ?: COMPARE(a->key, b->key);
}

/* A key that is put twice is ambiguous, and gets no type. */
static void put_type(struct type_table *table, uint64_t key, const struct text_type *type)
{
	uint32_t number = idmap_add(&table->keys, key);

	if (number == table->types.count)
		vec_push(table->types, type);
	else
		table->types.at[number] = NULL;
}

static void choose_phrase_fields(const struct text_trace *text_trace, const struct shape *shape,
				 struct phrase_fields *chosen)
{
	static const struct template none;
	const struct template *templates = text_trace->seen->templates.all.at;

	phrase_fields_choose(shape->template_number == IDMAP_ABSENT ? &none : &templates[shape->template_number],
			     chosen);
}

static bool is_behind(const struct text_trace *text_trace, const struct shape *shape)
{
	struct phrase_fields phrases;

	if (!shape->type)
		return true;
	for (unsigned i = 0; i < shape->value_count; i++)
		if (shape->type->traits[i] != traits_of(shape, i))
			return true;
	choose_phrase_fields(text_trace, shape, &phrases);
	return phrases.signature != shape->type->phrase_signature;
}

static bool changes_all_types(const struct text_trace *text_trace)
{
	return text_trace->names_by_line != text_trace->seen->has_renames ||
	       text_trace->is_of_lttng != has_lttng_names(text_trace->seen);
}

bool text_types_are_behind(const struct text_trace *text_trace)
{
	vec_each(shape, text_trace->seen->shapes)
		if (is_behind(text_trace, shape))
			return true;
	return changes_all_types(text_trace) || text_trace->functions.all.count < text_trace->seen->functions.all.count;
}

/* The name that a line gives its task is in the start of a payload, and needs none of the event's values. */
static bool has_own_naming(const struct event_type *type)
{
	return type->naming_count && strcmp(type->namings[0].name->name, "common_name") != 0;
}

static bool declare_shape(struct text_trace *text_trace, struct shape *shape, bool follows_namesake, struct error *err)
{
	struct arena *arena = &text_trace->source->recording->catalog.arena;
	uint8_t *traits = arena_alloc(arena, shape->value_count);
	struct phrase_fields phrases;

	choose_phrase_fields(text_trace, shape, &phrases);
	const struct event_type *added =
		add_type(text_trace, shape, &phrases, shape->type ? shape->type->is_variant : follows_namesake, err);

	if (!added)
		return false;
	for (unsigned i = 0; i < shape->value_count; i++)
		traits[i] = traits_of(shape, i);
	shape->type = ARENA_NEW(arena, struct text_type);
	*shape->type = (struct text_type){ .number = added->number,
					   .value_count = shape->value_count,
					   .is_variant = added->is_variant,
					   .tells_of_tasks = added->mention_count || has_own_naming(added),
					   .traits = traits,
					   .phrase_signature = phrases.signature };
	return true;
}

static void fill_tables(struct text_trace *text_trace)
{
	struct type_table *tables[] = { &text_trace->by_shape, &text_trace->by_event };

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		idmap_clear(&tables[i]->keys);
		tables[i]->types.count = 0;
	}
	vec_each(shape, text_trace->seen->shapes) {
		if (!shape->type)
			continue;

		put_type(&text_trace->by_shape, shape->key, shape->type);
		put_type(&text_trace->by_event, shape->event_key, shape->type->tells_of_tasks ? NULL : shape->type);
	}
}

bool text_types_declare(struct text_trace *text_trace, struct error *err)
{
	bool changes_all = changes_all_types(text_trace);
	VEC(struct shape *) sorted = { 0 };

	add_functions(text_trace);
	text_trace->names_by_line = text_trace->seen->has_renames;
	text_trace->is_of_lttng = has_lttng_names(text_trace->seen);
	vec_each(shape, text_trace->seen->shapes)
		vec_push(sorted, shape);
	vec_sort(sorted, compare_shapes);
	for (size_t i = 0; i < sorted.count && !err->is_set; i++)
		if (changes_all || is_behind(text_trace, sorted.at[i]))
			declare_shape(text_trace, sorted.at[i],
				      i && strcmp(sorted.at[i - 1]->name, sorted.at[i]->name) == 0, err);
	vec_free(sorted);
	fill_tables(text_trace);
	return !err->is_set;
}
