/*
 * An element of an array, such as "args[1]", can be used as an integer field of its own. It is made when it is first
 * asked for, and lasts as long as its type. An event whose array is too short lacks the value. Any thread may call
 * these functions.
 */
#pragma once

#include "loader/event/type.h"

/* Returns true for an array, a binary string, or a text that spells out an array. */
bool field_has_elements(const struct event_type *type, const struct field *field);

/* Returns the number of elements that every event has, or 0 if that varies. */
size_t field_fixed_length(const struct event_type *type, const struct field *field);

/* @array must have elements. */
const struct field *element_of(const struct event_type *type, const struct field *array, uint64_t index);

/* Returns NULL unless @name is the name of a field with elements, followed by a decimal index in brackets. */
const struct field *element_named(const struct event_type *type, struct slice name);

/* This serves field_integer(). */
bool element_read(const struct field *field, struct slice payload, uint64_t *value);
