/* This module prints an event that has no print format, such as CTF's, as "name=value name=value". */
#pragma once

#include "loader/print/printer.h"

/* Prints all but the common fields. A space comes first if the output has grown since @start. */
void print_listed_fields(struct printer *printer, const struct event_type *type, struct slice payload, size_t start);

/* Prints the value's name if it has one, and otherwise the value. */
void print_listed_value(struct printer *printer, const struct field *field, struct slice payload);

/*
 * These use the fewest digits that read back as the same value. JSON has no infinity or NaN, so there those are
 * strings.
 */
void print_real(double value, struct text *out);
void print_real_as_json(double value, struct text *out);
