/*
 * A probe's print format shows its site as bare addresses, and so does trace-cmd. The kernel's own text has symbols
 * there, as in "(__x64_sys_openat+0x6a/0xa0 <- do_sys_openat2)".
 */
#pragma once

#include "model/formatter.h"

struct probe_site {
	const struct field *place; /* where a probe was hit, or where a function returned to; NULL for other events */
	const struct field *function; /* that of a return probe; otherwise NULL */
};

struct probe_site probe_site_of(const struct event_type *type);

/* Appends the text of a probe's event as the kernel has it. */
void probe_print(const struct probe_site *site, struct formatter *formatter, const struct row *row, struct text *out);
