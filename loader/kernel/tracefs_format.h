/* This module parses the text of a tracefs `format` file, as trace.dat and perf.data store it. */
#pragma once

#include "loader/event/catalog.h"

/* Add the event type that @text describes. The text must outlive the catalog; @offset locates it in an error. */
struct event_type *tracefs_format_add(struct catalog *catalog, struct target *target, const char *system,
				      struct slice text, uint64_t offset, struct error *err);

/* Find one field in such a text, as in `header_page`. Its strings go to the catalog's arena. */
bool tracefs_format_field(struct catalog *catalog, struct target *target, struct slice text, const char *name,
			  struct field *field);

/* Returns what follows @label on the first line that begins with it, or an empty slice. */
struct slice tracefs_format_line(struct slice text, const char *label);
