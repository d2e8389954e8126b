/* The text of a call event is that of its print format, with the arguments or the result in their places. */
#pragma once

#include "loader/btf/calls.h"

/* Returns false, and writes nothing, unless the BTF describes registers that the event holds. */
bool call_print_event(struct printer *printer, const struct event_type *type, struct slice payload,
		      enum argument_order order, struct text *out);

/* Appends the arguments in parentheses, or nothing if the BTF does not describe them. */
void call_print_argument_list(const struct call *call, enum argument_order order, struct text *out);
