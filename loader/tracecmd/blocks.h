/* Cutting a CPU's data into blocks, and turning a block back into pages. */
#pragma once

#include "loader/tracecmd/dat.h"

/* False if there are too many streams. */
bool dat_add_stream(struct dat *dat, const struct buffer *buffer, const struct dat_cpu *cpu, bool is_compressed);

/*
 * A merge holds a block of every stream, so their sum must be bounded. Once all the streams are added, each is allowed
 * what it begins with and an equal share of the rest. False if their beginnings alone are too much.
 */
bool dat_share_chunk_budget(struct dat *dat, struct error *err);

void dat_extend(struct stream *stream);
void dat_decode(const struct block *block, struct events *out);

/* The block's pages as they are, into an empty @out. Any thread may call it. */
bool dat_read_pages(const struct block *block, struct text *out, struct error *err);
