/*
 * This module reads the options of a trace.dat. Each is applied and described; one that is unknown or malformed is
 * shown and skipped.
 */
#pragma once

#include "loader/tracecmd/dat.h"

/* Reads version 6's options, from the cursor up to option 0. */
bool dat_read_inline_options(struct dat *dat, struct cursor *cursor);

/* Reads version 7's chain of option sections, from the one at @offset. */
bool dat_read_option_sections(struct dat *dat, uint64_t offset, struct error *err);

/* Returns "local" from a text such as "[local] global counter". */
struct slice dat_active_clock(struct slice text);
