/*
 * The names that a system call's short text gives to its fields, for filters and statistics: the call in `id`, the
 * constants in an argument or in `args[N]`, and the error in `ret`. The event's own text never has them.
 */
#pragma once

#include "loader/print/value_names.h"
#include "model/formatter.h"

enum syscall_naming {
	SYSCALL_UNNAMED,
	SYSCALL_NAMED_BY_VALUE,
	SYSCALL_NAMED_BY_ROW, /* the call, its ABI or another argument decides what a value is called */
};

enum syscall_naming syscall_field_naming(struct trace *trace, const struct event_type *type, const struct field *field);

/* Is it the `id` of a raw event? */
bool syscall_field_is_number(struct trace *trace, const struct event_type *type, const struct field *field);

/* Visits each name that the field can have, other than errors. */
void syscall_field_visit_names(struct trace *trace, const struct event_type *type, const struct field *field,
			       name_visitor *visit, void *context);

/* Returns false, and writes nothing, if the value has no name in this row. */
bool syscall_field_print(struct formatter *formatter, const struct row *row, const struct field *field,
			 struct text *out);

/* Returns false if the field has no such constant in this row. */
bool syscall_field_value(struct formatter *formatter, const struct row *row, const struct field *field,
			 struct slice name, uint64_t *value);
