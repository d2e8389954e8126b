/* The text of an event whose fields say themselves how they are shown, as "name=value name=value". */
#pragma once

#include "loader/print/printer.h"

/* Its own fields, after a space if @printer's output has grown since @start. */
void print_listed_fields(struct printer *printer, const struct event_type *type, struct slice payload, size_t start);

/* By the name of its value, if that has one. */
void print_listed_value(struct printer *printer, const struct field *field, struct slice payload);

/* With the fewest digits that read back the same. JSON has no infinity and no NaN, so there they are strings. */
void print_real(double value, struct text *out);
void print_real_as_json(double value, struct text *out);
