#include "loader/btf/arguments.h"

#define ARGUMENT_PREFIX "arg."

struct argument_field {
	struct field field; /* first, so that argument_name() can cast from the field */
	struct slice parameter;
	struct argument_field *next;
};

static bool needs_prefix(const struct event_type *type, struct slice name)
{
	return slice_is(name, "cpu") || slice_is(name, "pid") || slice_is(name, "comm") ||
	       type_declared_field(type, name);
}

void argument_spell(const struct event_type *type, const struct parameter *parameter, struct text *out)
{
	if (needs_prefix(type, slice_of(parameter->field.name)))
		text_string(out, ARGUMENT_PREFIX);
	text_string(out, parameter->field.name);
}

static struct argument_field *new_placeholder(const struct event_type *type, struct slice name, struct slice parameter)
{
	struct arena *arena = &type->catalog->arena;
	struct argument_field *placeholder = ARENA_NEW(arena, struct argument_field);

	placeholder->field = (struct field){ .name = arena_string(arena, name),
					     .declared_type = "",
					     .place = PLACE_ARGUMENT,
					     .offset = BEYOND_ANY_PAYLOAD,
					     .size = type->target->long_size,
					     .element_size = (uint8_t)type->target->long_size };
	placeholder->parameter = arena_slice(arena, parameter);
	return placeholder;
}

const struct field *argument_placeholder(const struct event_type *type, struct slice name, bool is_presumed)
{
	struct slice parameter = name;

	if (!type->call || !type->call->registers)
		return NULL;
	if (!slice_eat(&parameter, ARGUMENT_PREFIX) && needs_prefix(type, name))
		return NULL;
	if (!is_presumed && !btf_index_has_parameter(target_btf(type->target), parameter))
		return NULL;
	struct argument_field **link = &type->call->arguments;

	pthread_mutex_lock(&type->catalog->lock);
	while (*link && !slice_is(name, (*link)->field.name))
		link = &(*link)->next;
	if (!*link)
		*link = new_placeholder(type, name, parameter);
	const struct field *field = &(*link)->field;

	pthread_mutex_unlock(&type->catalog->lock);
	return field;
}

struct slice argument_name(const struct field *placeholder)
{
	return ((const struct argument_field *)placeholder)->parameter;
}

/* Returns NULL if the call has no value for the field. */
static const struct parameter *parameter_for(const struct call *call, const struct field *field)
{
	if (field->place != PLACE_ARGUMENT)
		return call->prototype->is_void ? NULL : &call->prototype->result;
	const struct parameter *parameter = prototype_parameter(call->prototype, argument_name(field));

	return parameter && parameter < call->prototype->parameters + call->argument_count ? parameter : NULL;
}

const struct field *argument_resolve(struct printer *printer, const struct event_type *type, const struct field *field,
				     struct slice payload, struct field *resolved)
{
	struct call call = call_of_event(printer, type, payload);

	if (!call.prototype) {
		/* A result of no known type stays the number that was recorded. */
		*resolved = *field;
		resolved->place = PLACE_ARGUMENT;
		return field->place == PLACE_ARGUMENT ? NULL : resolved;
	}
	const struct parameter *parameter = parameter_for(&call, field);

	if (!parameter || !parameter->field.size)
		return NULL;
	*resolved = parameter->field;
	resolved->name = field->name;
	resolved->offset += (uint32_t)(call.registers.at - payload.at);
	return resolved;
}

void argument_print_shown(struct printer *printer, const struct field *field, struct slice payload, struct text *out)
{
	const struct value_name *name = NULL;
	uint64_t value;

	if (field_integer(field, payload, &value))
		name = value_name_of(field->value_names, value, field->is_signed);
	if (name)
		text_string(out, name->name);
	else
		print_raw_field(printer, field, payload, out);
}
