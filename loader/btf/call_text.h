/* The text of a call event is that of its print format, with the arguments or the result in their places. */
#pragma once

#include "loader/btf/calls.h"

/* The type must have a call layout. */
void call_print_event(struct printer *printer, const struct event_type *type, struct slice payload,
		      enum argument_order order, struct text *out);
