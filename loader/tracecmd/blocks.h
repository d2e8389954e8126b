/* Cutting a CPU's data into blocks, and turning a block back into pages. */
#pragma once

#include "loader/tracecmd/dat.h"

/* False if there are too many streams. */
bool dat_add_stream(struct dat *dat, const struct buffer *buffer, const struct dat_cpu *cpu, bool is_compressed);

void dat_extend(struct stream *stream);
void dat_decode(const struct block *block, struct events *out);
