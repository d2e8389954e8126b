/* A made-up recording, opened, with what the tests want to know about it as text. */
#pragma once

#include "tests/support/dat_file.h"
#include "tests/support/rows.h"

struct opened {
	struct trace *trace; /* NULL if it was refused */
	struct error refusal;
	struct text said;
};

/* @options may be NULL. */
struct opened opened_from_bytes(struct slice bytes, const struct open_options *options);
struct opened opened_with_plugins(struct slice bytes);
/* Fails the test if the file is refused. */
struct opened opened_from(struct dat_file *file, const struct open_options *options);
/* Likewise, for the files at @paths, which end with NULL. */
struct opened opened_from_paths(const char *const *paths, const struct trace_options *options);
#define OPENED_FROM_PATHS(options, ...) opened_from_paths((const char *const[]){ __VA_ARGS__, NULL }, options)
void opened_free(struct opened *opened);

/* Each is valid until the next call. */
/* A word for each row: an event's time, "lost:5", "lost:?" or "damage"; then "@2" or "@name0" if not on top CPU 0. */
const char *opened_rows(struct opened *opened);
/* A line for each event that matches @filter: its task, its text, and its call chain if it has one. */
const char *opened_lines(struct opened *opened, const char *filter);
/* A line for each loss and each piece of damage. */
const char *opened_trouble(struct opened *opened);
const char *opened_property_list(struct opened *opened, const struct property_list *properties);

/* Events of no interest but for their times, which end with 0. */
void ring_add_at(struct made_ring *ring, const uint64_t *times);
#define ADD_AT(ring, ...) ring_add_at(ring, (const uint64_t[]){ __VA_ARGS__, 0 })
