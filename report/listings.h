/*
 * What `trace-cmd report` lists of a file in place of its events, in that program's words. All the text is safe to
 * display. A function that returns false has written nothing, as the source's format does not hold such a thing.
 */
#pragma once

#include <regex.h>

#include "model/trace.h"

/* The types of gap rows and of unknown events are not listed, nor the side band while it is hidden. */
bool type_is_listed(const struct event_type *type);
void list_event_names(const struct catalog *catalog, struct text *out);

bool list_byte_order(const struct source *source, struct text *out);
bool list_symbols(struct source *source, struct text *out);
bool list_printk_formats(const struct source *source, struct text *out);

/* These two begin with the line "cpus=N". */
bool list_statistics(const struct source *source, struct text *out);
void list_uname(const struct source *source, struct text *out);

/* It is "system:event", or one POSIX regular expression that either of the two may match. */
struct format_pattern {
	regex_t system, event;
	bool needs_both;
};

/* The pattern is to be freed only if this succeeds. */
bool format_pattern_compile(struct format_pattern *pattern, const char *typed, struct error *err);
void format_pattern_free(struct format_pattern *pattern);

bool list_formats(const struct source *source, const struct format_pattern *pattern, struct text *out);

/* Appends a line for each format that cannot be parsed. */
bool list_faulty_formats(const struct source *source, struct text *out);

struct cpu_listing {
	bool has_first_times, has_last_times, has_nanoseconds;
};

/* Lists the CPUs that have events in any of the source's buffers. It does not need the index. */
void list_cpus(struct trace *trace, const struct source *source, struct cpu_listing listing, struct text *out);
