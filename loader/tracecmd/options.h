/* The options of a trace.dat: each is taken in and described, or shown and skipped if it is unknown or does not fit. */
#pragma once

#include "loader/tracecmd/dat.h"

/* Version 6: from the cursor, up to option 0. */
bool dat_read_inline_options(struct dat *dat, struct cursor *cursor);

/* Version 7: the whole chain of sections. */
bool dat_read_option_sections(struct dat *dat, uint64_t offset, struct error *err);

/* From text such as "[local] global counter". */
struct slice dat_active_clock(struct slice text);
