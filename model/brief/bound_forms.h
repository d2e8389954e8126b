/* The forms of one event type, with their writers and fields looked up, so that printing a row searches nothing. */
#pragma once

#include "model/formatter.h"

struct bound_form;

/* Returns the list of the forms that the type has the fields for, or NULL if there is none. */
const struct bound_form *forms_bind(const struct event_type *type, struct arena *arena);

/* Returns false, having written nothing, if none of @forms suits the row. @first_part is as brief_text() returns it. */
bool forms_print(const struct bound_form *forms, struct formatter *formatter, const struct row *row, struct text *out,
		 size_t *first_part);
