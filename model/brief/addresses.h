/* Addresses as symbols, where that is certain. */
#pragma once

#include "model/formatter.h"

/* A field that may hold an address, with what is known of it beforehand. */
struct address_field {
	const struct field *field; /* NULL if its values never have a symbol */
	uint64_t lowest;	   /* nothing below this has one */
	bool is_code;		   /* it is the address of an instruction, which may lie inside a function */
	bool may_be_of_user;	   /* the mappings of its process may name it */
};

/* This may load the symbols, so keep the answer. @field may be NULL. */
struct address_field address_field_of(const struct event_type *type, const struct field *field);

/* Does the field's name say that it holds the address of an instruction? */
bool field_points_into_code(const struct field *field);

/* Reads the address, and returns false if it is too low to have a symbol. That rules out most pointers cheaply. */
static inline bool address_may_have_symbol(const struct address_field *address, const struct row *row, uint64_t *value)
{
	if (!address->field || !field_integer(address->field, row->payload, value))
		return false;
	*value = extend(*value, address->field->size, false);
	return address->may_be_of_user || relocation_apply(row->stream->buffer->relocation, *value) >= address->lowest;
}

/* Appends "tasklist_lock" or "vfs_read+0x10". Returns false, having written nothing, if no symbol is certain. */
bool address_print_symbol(const struct address_field *address, struct formatter *formatter, const struct row *row,
			  struct text *out);
