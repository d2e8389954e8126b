/* Cutting a CPU's data into blocks, and turning a block back into pages. */
#pragma once

#include "loader/tracecmd/dat.h"

/* False if there are too many streams. */
bool dat_add_stream(struct dat *dat, const struct buffer *buffer, const struct dat_cpu *cpu, bool is_compressed);

void dat_extend(struct stream *stream);
void dat_decode(const struct block *block, struct events *out);

/* The block's pages as they are, into an empty @out. Any thread may call it. */
bool dat_read_pages(const struct block *block, struct text *out, struct error *err);
