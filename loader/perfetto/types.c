#include "loader/perfetto/types.h"

#include <fnmatch.h>

#include "loader/kernel/kernel_values.h"
#include "loader/symbols/stand_in.h"
#include "loader/text/known.h"

enum { MOST_FUNCTIONS = (1 << (STAND_IN_BITS - STAND_IN_OFFSET_BITS)) - 2, LONGEST_NAME = 128 };

#define OWN_SYSTEM "perfetto"

/* The trace does not say which fields the recorder has changed, so they are known by their names. */
#define POINTER_FIELDS "@(function|func|caller|callback|work|hrtimer|timer|ptr|skbaddr|skaddr|lock_addr)"

#define SWITCH_NEXT "prev_state:I next_comm:s next_pid:i next_prio:i"
#define WAKING_FIELDS "comm:s pid:i prio:i target_cpu:i"

static struct slice keep_name(struct types *types, struct slice name)
{
	name = slice_until_nul((struct slice){ .at = name.at, .len = MIN(name.len, LONGEST_NAME) });
	uint32_t number = string_table_add(&types->names, name);

	return types->names.all.at[number];
}

/* The shape is new if it has no name yet. */
static struct event_shape *shape_of(struct types *types, uint64_t key)
{
	uint32_t number = idmap_add(&types->keys, key);

	if (number == types->shapes.count) {
		vec_push(types->shapes, (struct event_shape){ .key = key, .is_behind = true });
		types->is_behind = true;
	}
	return &types->shapes.at[number];
}

static bool is_own_common(const struct event_shape *shape, const struct typed_field *field)
{
	return shape->kind == SHAPE_OF_OWN_EVENT && field->number >= OWN_FIELD_FLAGS &&
	       field->number <= OWN_FIELD_TASK_NAME;
}

/* A field with no name, or with one that is taken, is called by its number. */
static void add_field(struct types *types, struct event_shape *shape, struct typed_field field)
{
	SCOPED(text) numbered = { 0 };
	bool is_usable = field.name.len && field.name.at[0] &&
			 (is_own_common(shape, &field) ||
			  !slice_eat(&(struct slice){ field.name.at, field.name.len }, "common_"));

	vec_each(other, shape->fields)
		is_usable &= !slice_equal(other->name, field.name);
	if (!is_usable) {
		text_printf(&numbered, "field_%u", field.number);
		field.name = text_slice(&numbered);
	}
	field.name = keep_name(types, field.name);
	if (shape->fields.count < MOST_SHAPE_FIELDS && field.number <= MOST_SHAPE_FIELDS)
		vec_push(shape->fields, field);
}

/* The table has the fields of every kernel, so only those that occur are taken. Those that it lacks are numbered. */
static void describe_typed(struct types *types, struct event_shape *shape, uint32_t number)
{
	const struct typed_event *typed = typed_event_find(number);
	struct slice listed = slice_of(typed ? typed->fields : "");
	struct typed_field next = { 0 };
	bool has_next = typed_field_next(&listed, &next);
	SCOPED(text) numbered = { 0 };

	text_printf(&numbered, "event_%u", number);
	shape->system = typed ? typed->system : OWN_SYSTEM;
	shape->name = typed ? typed->perfetto_name ?: typed->name : keep_name(types, text_slice(&numbered)).at;
	shape->fields.count = 0;
	for (uint32_t field = 1; field < 64; field++) {
		bool is_listed = has_next && next.number == field;
		struct typed_field unlisted = { .number = field,
						.form = shape->strings >> field & 1 ? FORM_BYTES : FORM_UINT64 };

		if (shape->numbers >> field & 1)
			add_field(types, shape, is_listed ? next : unlisted);
		if (is_listed)
			has_next = typed_field_next(&listed, &next);
	}
}

static void describe_old_generic(struct types *types, struct event_shape *shape, struct slice body)
{
	uint32_t count = 0;

	wire_each(part, body) {
		struct wire_field value;

		if (part.number != GENERIC_FIELD)
			continue;
		struct typed_field field = { .number = ++count,
					     .name = generic_field_read(part.bytes, &value),
					     .form = FORM_STRING };

		if (value.number > GENERIC_STRING)
			field.form = value.number == GENERIC_SIGNED ? FORM_INT64 : FORM_UINT64;
		add_field(types, shape, field);
	}
	shape->name = keep_name(types, wire_bytes(body, GENERIC_NAME)).at;
	shape->system = known_system(shape->name, shape->fields.count ? shape->fields.at[0].name : slice_of(""));
}

static enum value_form form_of_described(uint64_t type)
{
	if (type == DESCRIBED_AS_STRING || type == DESCRIBED_AS_BYTES)
		return type == DESCRIBED_AS_STRING ? FORM_STRING : FORM_BYTES;
	return type == DESCRIBED_AS_SIGNED ? FORM_INT64 : FORM_UINT64;
}

static void describe_new_generic(struct types *types, struct event_shape *shape, struct slice descriptor)
{
	struct slice message = wire_bytes(descriptor, DESCRIPTOR_MESSAGE);

	shape->system = keep_name(types, wire_bytes(descriptor, DESCRIPTOR_SYSTEM)).at;
	shape->name = keep_name(types, wire_bytes(message, MESSAGE_NAME)).at;
	wire_each(part, message)
		if (part.number == MESSAGE_FIELD)
			add_field(types, shape,
				  (struct typed_field){
					  .number = (uint32_t)wire_number(part.bytes, DESCRIBED_NUMBER),
					  .name = wire_bytes(part.bytes, DESCRIBED_NAME),
					  .form = form_of_described(wire_number(part.bytes, DESCRIBED_TYPE)) });
}

/* Returns NULL if the descriptor has no such text. */
static const char *own_name(struct types *types, struct slice descriptor, enum own_type_field which)
{
	struct wire_field name = wire_find(descriptor, which);

	return name.number ? keep_name(types, name.bytes).at : NULL;
}

static void describe_own(struct types *types, struct event_shape *shape, struct slice descriptor)
{
	struct typed_field field = { 0 };

	shape->kind = SHAPE_OF_OWN_EVENT;
	shape->system = own_name(types, descriptor, OWN_TYPE_SYSTEM) ?: "";
	shape->name = own_name(types, descriptor, OWN_TYPE_NAME) ?: "";
	shape->plain_system = own_name(types, descriptor, OWN_TYPE_PLAIN_SYSTEM);
	shape->plain_name = own_name(types, descriptor, OWN_TYPE_PLAIN_NAME);
	shape->is_own_sample = wire_number(descriptor, OWN_TYPE_IS_SAMPLE);
	for (struct slice rest = wire_bytes(descriptor, OWN_TYPE_FIELDS); typed_field_next(&rest, &field);)
		add_field(types, shape, field);
}

void types_take_sighting(struct types *types, const struct sighting *sighting)
{
	struct event_shape *shape = shape_of(types, sighting->key);

	if (sighting->key & KEY_IS_HASH) {
		if (!shape->name && sighting->is_own)
			describe_own(types, shape, sighting->description);
		else if (!shape->name)
			(sighting->number == EVENT_GENERIC ? describe_old_generic
							   : describe_new_generic)(types, shape, sighting->description);
		if (!shape->name[0])
			shape->name = "unnamed";
	} else if (!shape->name || sighting->numbers & ~shape->numbers) {
		shape->numbers |= sighting->numbers;
		shape->strings |= sighting->strings;
		shape->is_behind = types->is_behind = true;
		describe_typed(types, shape, sighting->number);
	}
}

void types_take_compact(struct types *types, enum compact_shape compact)
{
	/* decode.c fills in the slots in this order. */
	static const char *const fields[] = { [SWITCH_WITH_ALL] = "prev_comm:s prev_pid:i prev_prio:i " SWITCH_NEXT,
					      [SWITCH_WITH_PID] = "prev_pid:i " SWITCH_NEXT,
					      [SWITCH_WITH_NONE] = SWITCH_NEXT,
					      [WAKING_WITH_FLAGS] = WAKING_FIELDS,
					      [WAKING_WITHOUT_FLAGS] = WAKING_FIELDS };
	struct event_shape *shape = shape_of(types, KEY_OF_COMPACT(compact));
	struct typed_field field = { 0 };

	if (shape->name)
		return;
	shape->kind = SHAPE_OF_COMPACT;
	shape->system = "sched";
	shape->name = compact < WAKING_WITH_FLAGS ? "sched_switch" : "sched_waking";
	for (struct slice rest = slice_of(fields[compact]); typed_field_next(&rest, &field);)
		add_field(types, shape, field);
}

uint32_t types_add_shape(struct types *types, enum shape_kind kind, const char *name, const struct typed_field *fields,
			 size_t count)
{
	uint64_t key = slice_hash(slice_of(name));

	for (size_t i = 0; i < count; i++)
		key = hash_mixed(key + fields[i].form, slice_hash(fields[i].name));
	struct event_shape *shape = shape_of(types, key | KEY_IS_HASH);

	if (!shape->name) {
		shape->kind = kind;
		shape->system = OWN_SYSTEM;
		shape->name = name;
		for (size_t i = 0; i < count; i++)
			add_field(types, shape, fields[i]);
	}
	return (uint32_t)(shape - types->shapes.at);
}

uint32_t types_add_function(struct types *types, struct slice name)
{
	if (types->functions.all.count >= MOST_FUNCTIONS)
		name = slice_of("[too many functions]");
	uint32_t number = string_table_add(&types->functions, name);

	types->is_behind |= number >= types->declared_functions.count;
	return number;
}

void types_renew(struct types *types)
{
	vec_each(shape, types->shapes)
		shape->is_behind = true;
	types->is_behind = true;
}

static enum slot_use use_of(const struct event_shape *shape, const struct typed_field *field)
{
	if (field->form == FORM_STRING || field->form == FORM_BYTES)
		return USE_BYTES;
	if (field->form == FORM_ARGUMENTS)
		return USE_ARGUMENTS;
	if (field->form == FORM_ADDRESSES || field->form == FORM_UNSIGNED_ARRAY || field->form == FORM_SIGNED_ARRAY)
		return USE_ARRAY;
	if (shape->kind == SHAPE_OF_OWN_EVENT && (field->form == FORM_ADDRESS || field->form == FORM_UINT64))
		return USE_OWN_NUMBER;
	if (field->form == FORM_DEVICE)
		return USE_DEVICE;
	if (shape->kind != SHAPE_OF_EVENT || field->form != FORM_UINT64)
		return USE_NUMBER;
	if (fnmatch(POINTER_FIELDS, field->name.at, FNM_EXTMATCH) == 0)
		return USE_POINTER;
	return typed_field_is_device(shape->system, field->name.at) ? USE_DEVICE : USE_NUMBER;
}

/* A slot is always stored whole, so a narrow integer is at its low end. */
static struct field integer_field(const char *declared_type, uint32_t slot, uint8_t size, bool is_signed)
{
	return (struct field){ .declared_type = declared_type,
			       .offset = slot + (HOST_IS_BIG_ENDIAN ? SLOT_BYTES - size : 0),
			       .size = size,
			       .element_size = size,
			       .is_signed = is_signed };
}

static struct field field_of(const struct typed_field *typed, enum slot_use use, uint32_t slot)
{
	struct field field = integer_field("u64", slot, SLOT_BYTES, false);

	if (use == USE_BYTES) {
		field.declared_type = typed->form == FORM_STRING ? "char" : "u8";
		field.kind = typed->form == FORM_STRING ? FIELD_STRING : FIELD_ARRAY;
		field.place = PLACE_WIDE_LOC;
		field.element_size = 1;
	} else if (use == USE_ARGUMENTS) {
		field.declared_type = "unsigned long";
		field.kind = FIELD_ARRAY;
		field.size = SYSCALL_ARGUMENTS * SLOT_BYTES;
		field.is_pointer = true;
	} else if (use == USE_ARRAY) {
		field.is_signed = typed->form == FORM_SIGNED_ARRAY;
		field.declared_type = field.is_signed ? "s64" : "u64";
		field.kind = FIELD_ARRAY;
		field.place = PLACE_WIDE_LOC;
		field.is_pointer = typed->form == FORM_ADDRESSES;
	} else if (use == USE_POINTER || typed->form == FORM_ADDRESS) {
		field.declared_type = "void *";
		field.is_pointer = true;
	} else if (use == USE_DEVICE) {
		field = integer_field("dev_t", slot, 4, false);
	} else if (typed->form == FORM_INT32 || typed->form == FORM_UINT32) {
		field = integer_field(typed->form == FORM_INT32 ? "int" : "unsigned int", slot, 4,
				      typed->form == FORM_INT32);
	} else if (typed->form == FORM_INT64) {
		field = integer_field("s64", slot, SLOT_BYTES, true);
	} else if (typed->form == FORM_REAL) {
		field.declared_type = "double";
		field.kind = FIELD_REAL;
	}
	return field;
}

static void add_common_field(const struct event_shape *shape, struct event_type *type, struct field *fields)
{
	if (shape->kind == SHAPE_OF_EVENT || shape->kind == SHAPE_OF_OWN_EVENT) {
		fields[0] = integer_field("int", 0, 4, true);
		fields[0].name = "common_pid";
	} else if (shape->key == KEY_OF_COMPACT(WAKING_WITH_FLAGS)) {
		fields[0] = integer_field("unsigned char", 0, 1, false);
		fields[0].name = "common_flags";
	}
	type->field_count = type->common_count = fields[0].name != NULL;
}

/* Integers that share a number take its values in turn, as a system call's arguments do. */
static void set_slot(struct payload_slot *slot, uint32_t offset, enum slot_use use)
{
	bool takes_numbers = slot->use == USE_NUMBER || slot->use == USE_OWN_NUMBER || slot->use == USE_ARGUMENTS;
	bool is_number = use == USE_NUMBER || use == USE_OWN_NUMBER;

	if (takes_numbers && is_number && offset == slot->offset + (uint32_t)slot->count * SLOT_BYTES) {
		slot->use = USE_ARGUMENTS;
		slot->count++;
		return;
	}
	*slot = (struct payload_slot){ .offset = (uint16_t)offset,
				       .use = use,
				       .count = use == USE_ARGUMENTS ? SYSCALL_ARGUMENTS : 1 };
}

/* An own type lists its common fields first. One of them may have the running task's name. */
static void take_own_common(struct event_type *type, const struct field *field, uint32_t number)
{
	if (field != type->fields + type->common_count)
		return;
	type->common_count++;
	if (number != OWN_FIELD_TASK_NAME || field->kind != FIELD_STRING)
		return;
	type->task_name = field;
	type->namings[0] = (struct naming){ .task = type->fields, .name = field, .kind = NAMING_SEEN };
	type->naming_count = 1;
}

static struct layout lay_out(const struct event_shape *shape, struct catalog *catalog, struct event_type *type,
			     struct field *fields)
{
	struct layout layout = { .size = type->common_count * SLOT_BYTES,
				 .growth = 1,
				 .is_own_sample = shape->is_own_sample };

	vec_each(typed, shape->fields)
		layout.slot_count = MAX(layout.slot_count, typed->number + 1);
	struct payload_slot *slots = arena_alloc(&catalog->arena, layout.slot_count * sizeof(*slots));

	vec_each(typed, shape->fields) {
		struct field *field = &fields[type->field_count++];
		enum slot_use use = use_of(shape, typed);
		struct slice name = typed->name;

		*field = field_of(typed, use, layout.size);
		if (shape->kind == SHAPE_OF_OWN_EVENT && slice_eat(&name, "?"))
			field->plain_name = "";
		field->name = catalog_name(catalog, name);
		if (is_own_common(shape, typed))
			take_own_common(type, field, typed->number);
		if (use == USE_ARRAY)
			layout.growth = SLOT_BYTES;
		set_slot(&slots[typed->number], layout.size, use);
		layout.size += MAX(field->size, SLOT_BYTES);
	}
	layout.slots = slots;
	return layout;
}

/* Markers are shown, and paired, as those that a program writes to trace_marker. */
static void choose_text(const struct event_shape *shape, struct catalog *catalog, struct event_type *type)
{
	bool is_print = strcmp(shape->system, "ftrace") == 0 && strcmp(shape->name, "print") == 0;

	if (shape->plain_system)
		type->plain_system = catalog_name(catalog, slice_of(shape->plain_system));
	if (shape->plain_name)
		type->plain_name = catalog_name(catalog, slice_of(shape->plain_name));
	if (is_print && type_declared_field(type, slice_of("buf")))
		type->print_format = arena_slice(&catalog->arena, slice_of("\"tracing_mark_write: %s\", REC->buf"));
	if (shape->kind == SHAPE_OF_MARKER) {
		type->plain_system = "ftrace";
		type->plain_name = "tracing_mark_write";
	}
	type->lists_fields = !type->print_format.len;
}

/* A restored name and priority are those with which the task came in. They may be stale, so no rule may use them. */
static void hide_restored_fields(struct field *fields)
{
	fields[0].plain_name = fields[2].plain_name = "";
}

/*
 * Perfetto's own recorder tells the kernel's release. Other writers may not, and may store a task's raw state. trnav
 * writes a state as a number only if it is a recent kernel's.
 */
static void name_values(const struct event_shape *shape, const struct event_type *type, struct field *fields,
			const char *release)
{
	bool is_own = shape->kind == SHAPE_OF_OWN_EVENT;

	for (struct field *field = fields; field < fields + type->field_count; field++)
		if (field->kind == FIELD_INTEGER)
			field->value_names = kernel_value_names(type, field->name, is_own ? NULL : release,
								release || is_own ? STATES_AS_KERNEL : STATES_EITHER);
}

static bool declare_shape(struct types *types, uint32_t number, struct error *err)
{
	const struct event_shape *shape = &types->shapes.at[number];
	struct catalog *catalog = &types->source->recording->catalog;
	struct field *fields = arena_alloc(&catalog->arena, (shape->fields.count + 1) * sizeof(*fields));
	struct event_type type = { .system = catalog_name(catalog, slice_of(shape->system)),
				   .name = catalog_name(catalog, slice_of(shape->name)),
				   .target = &types->source->target,
				   .id = number + 1,
				   .has_frames = shape->kind == SHAPE_OF_SAMPLE || shape->is_own_sample,
				   .fields = fields };
	bool is_new = number == types->layouts.count;

	add_common_field(shape, &type, fields);
	struct layout layout = lay_out(shape, catalog, &type, fields);

	choose_text(shape, catalog, &type);
	if (shape->key == KEY_OF_COMPACT(SWITCH_WITH_ALL))
		hide_restored_fields(fields);
	if (is_new) {
		uint32_t names = types->declared_names.count;

		type.is_variant =
			idmap_add(&types->declared_names, hash_mixed(slice_hash(slice_of(type.system)),
								     slice_hash(slice_of(type.name)))) < names;
	} else {
		type.is_variant = catalog->types.at[types->layouts.at[number].type]->is_variant;
	}
	const struct event_type *added = is_new ? catalog_add(catalog, &type, err)
						: catalog_replace(catalog, types->layouts.at[number].type, &type);

	if (!added)
		return false;
	name_values(shape, added, fields, types->source->provenance.release);
	layout.type = added->number;
	if (is_new) {
		idmap_add(&types->declared_keys, shape->key);
		vec_push(types->layouts, layout);
	}
	types->layouts.at[number] = layout;
	return true;
}

static struct symbols *load_symbols(void *context)
{
	const struct types *types = context;

	return stand_in_symbols(types->declared_functions.at, types->declared_functions.count);
}

bool types_declare(struct types *types, struct error *err)
{
	struct target *target = &types->source->target;

	if (types->declared_functions.count < types->functions.all.count) {
		vec_copy(types->declared_functions, types->functions.all);
		target->load_symbols = load_symbols;
		target->symbols_context = types;
		symbols_free(atomic_exchange(&target->symbols, NULL));
	}
	for (uint32_t number = 0; number < types->shapes.count; number++) {
		if (types->shapes.at[number].is_behind && !declare_shape(types, number, err))
			return false;
		types->shapes.at[number].is_behind = false;
	}
	types->is_behind = false;
	return true;
}

void types_free(struct types *types)
{
	vec_each(shape, types->shapes)
		vec_free(shape->fields);
	vec_free(types->shapes);
	vec_free(types->layouts);
	vec_free(types->declared_functions);
	idmap_free(&types->keys);
	idmap_free(&types->declared_keys);
	idmap_free(&types->declared_names);
	string_table_free(&types->functions);
	string_table_free(&types->names);
}
