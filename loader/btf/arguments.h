/*
 * A function's arguments are fields of its call event. One name has another register and another type in each function,
 * so its field is a *placeholder*, which reads as absent until field_in_event() has put the event's own in its place.
 * That also gives `retval` its function's type. Any thread may call these functions.
 */
#pragma once

#include "loader/btf/calls.h"

/*
 * Appends the name by which a user asks for the parameter. That has "arg." before it if the bare name means a field of
 * the event, or the row's own CPU or task. Any argument may be asked for with that prefix.
 */
void argument_spell(const struct event_type *type, const struct parameter *parameter, struct text *out);

/*
 * Returns the placeholder for @name, which lasts as long as the type, or NULL if the type can have no such argument. If
 * @is_presumed, the BTF is not read to see whether any function has one.
 */
const struct field *argument_placeholder(const struct event_type *type, struct slice name, bool is_presumed);

/* Returns the name of the parameter that a placeholder stands for, without any prefix. */
struct slice argument_name(const struct field *placeholder);

/* Is it a placeholder or a result, whose type depends on the event? */
static inline bool field_varies_by_function(const struct event_type *type, const struct field *field)
{
	return UNLIKELY(type->call) && (field->place == PLACE_ARGUMENT || field == type->call->result);
}

/* Only field_in_event() calls this. */
const struct field *argument_resolve(struct printer *printer, const struct event_type *type, const struct field *field,
				     struct slice payload, struct field *resolved);

/* Returns @field, or @resolved after filling that in, or NULL if the event's function has no such value. */
static inline const struct field *field_in_event(struct printer *printer, const struct event_type *type,
						 const struct field *field, struct slice payload,
						 struct field *resolved)
{
	if (!field || !field_varies_by_function(type, field))
		return field;
	return argument_resolve(printer, type, field, payload, resolved);
}

/* This serves print_shown_field(), for a field that has been resolved. An enum is shown by its name. */
void argument_print_shown(struct printer *printer, const struct field *field, struct slice payload, struct text *out);
