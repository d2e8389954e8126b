/*
 * The names that a print format gives to a field's values, in __print_symbolic(), __print_flags() and literals.
 *
 * A name is *conditional* if other fields choose the table that it is from, as in
 *
 *     REC->isa == 1 ? __print_symbolic(REC->exit_reason & 0xffff, ...) : __print_symbolic(REC->exit_reason, ...)
 *
 * Such a field is shown as the branch that each event takes shows it. So one value may have several names, and one name
 * several values, and whoever remembers a name by its value must first ask field_has_conditional_names().
 */
#pragma once

#include "loader/event/catalog.h"

struct program;
struct step_range;

/* Returns a bit for each field that has conditional names and no others. The compiler keeps that in the program. */
uint64_t find_conditional_fields(const struct program *program, const struct event_type *type);

bool field_has_conditional_names(const struct event_type *type, const struct field *field);

/* Is it such a field, and do the branches that this event takes show it? */
bool field_is_named_by_condition(const struct event_type *type, const struct field *field, struct slice payload);

/* Returns the steps that show it so. The range is empty if there are none. */
struct step_range steps_that_name(const struct event_type *type, const struct field *field, struct slice payload);

/* Finds what @name stands for in this event. Returns false if the branches that it takes give no value that name. */
bool conditional_name_value(const struct event_type *type, const struct field *field, struct slice payload,
			    struct slice name, uint64_t *value);

/*
 * Calls @visit for each name that the type's format can show for the field. A string literal in the format has no
 * value.
 */
typedef void name_visitor(void *context, struct slice name, bool has_value, uint64_t value);
void field_visit_names(struct catalog *catalog, const struct event_type *type, const struct field *field,
		       name_visitor *visit, void *context);
