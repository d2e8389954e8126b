/*
 * The names of a field's values, from both places that give them: the event's print format (loader/print/value_names.h)
 * and what is known of system calls (model/syscalls/fields.h). Where both name a value, the latter counts.
 */
#pragma once

#include "loader/print/value_names.h"
#include "model/formatter.h"

/* Calls @visit for each name that the field can have. */
void names_of_field(struct trace *trace, const struct event_type *type, const struct field *field, name_visitor *visit,
		    void *context);

/* Can one value have several names, or one name several values? */
bool names_vary_by_row(struct trace *trace, const struct event_type *type, const struct field *field);

/* Is it such a field, and does it have a name in this row? Then its number alone may mean something else elsewhere. */
bool name_is_needed(struct formatter *formatter, const struct row *row, const struct field *field);

/* Finds what @name stands for in such a field. Returns false if it stands for nothing in this row. */
bool name_value_in_row(struct formatter *formatter, const struct row *row, const struct field *field, struct slice name,
		       uint64_t *value);
