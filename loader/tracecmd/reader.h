/* trace-cmd's trace.dat, versions 6 and 7. */
#pragma once

#include "loader/reader.h"

extern const struct reader_ops tracecmd_reader;

/* These members of its tables also serve another reader whose state begins with a struct dat. */
void dat_close(struct source *source);
bool dat_get_format(const struct source *source, size_t index, struct stored_format *out);
struct dat_headers dat_get_headers(const struct source *source);
const char *dat_clock_name(const struct buffer *buffer, bool is_corrected);
bool dat_has_section(const struct source *source, unsigned id);
