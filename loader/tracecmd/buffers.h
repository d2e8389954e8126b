/* From the buffers that a trace.dat declares to the recording's buffers and streams. */
#pragma once

#include "loader/tracecmd/dat.h"

/* Version 6: the top buffer starts at the cursor, just after its tag, and options point at the others. */
bool dat_read_inline_buffers(struct dat *dat, struct cursor *cursor, bool is_text, uint32_t cpu_count);

bool dat_add_buffers(struct dat *dat, struct error *err);
