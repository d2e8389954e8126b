/* How LTTng 2.13 spells the kernel's events and fields that trnav knows by ftrace's names. */
#pragma once

#include "base/text.h"
#include "loader/event/type.h"

void lttng_event_name(const struct event_type *type, struct text *out);

struct lttng_field {
	const char *name; /* NULL if LTTng has no such field */
	int bias;	  /* added to ftrace's value */
};

struct lttng_field lttng_field_of(const struct event_type *type, const struct field *field);
