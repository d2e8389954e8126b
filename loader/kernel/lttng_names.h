/*
 * The one table of how LTTng spells the kernel's events and fields, read both ways. All other tables have ftrace's
 * names, which an LTTng type has as its plain ones.
 */
#pragma once

#include "base/text/text.h"
#include "loader/kernel/kernel_values.h"

#define LTTNG_VERSION(major, minor, patch) (10000 * (major) + 100 * (minor) + (patch))
#define LTTNG_VERSION_WRITTEN LTTNG_VERSION(2, 13, 0)

struct lttng_dialect {
	unsigned version; /* 0 if another tracer made the trace */
	/* In an export, syscall_entry_unknown stands for raw_syscalls; in LTTng, only for calls with no name. */
	bool unknown_syscalls_are_all;
};

/* For writing: appends LTTng's name for the type. A type that LTTng has named already keeps its name. */
void lttng_event_name(const struct event_type *type, struct text *out);

struct lttng_field {
	const char *name; /* NULL if LTTng has no such field */
	int bias;	  /* added to ftrace's value */
};

struct lttng_field lttng_field_of(const struct event_type *type, const struct field *field);

/* For reading: returns ftrace's system, and appends ftrace's name. Returns NULL if the table lacks the event. */
const char *lttng_plain_event(const struct lttng_dialect *dialect, struct slice name, struct text *out);

/* Sets the plain name and the bias of one of the type's fields. */
void lttng_translate_field(const struct lttng_dialect *dialect, const struct event_type *type, struct field *field);

/* Tells which bits that version of LTTng records in a switch's prev_state. */
enum task_states lttng_task_states(const struct lttng_dialect *dialect);
