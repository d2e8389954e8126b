/* This module splits a CPU's data into blocks, and turns a block back into ring-buffer pages. */
#pragma once

#include "loader/tracecmd/dat.h"

/* Returns false if there are too many streams. */
bool dat_add_stream(struct dat *dat, const struct buffer *buffer, const struct dat_cpu *cpu, bool is_compressed);

/*
 * A merge holds a block of every stream in memory, so their total size must be bounded. Call this once all streams are
 * added. Each is allowed the size of its first chunk, plus an equal share of what is left of the budget. It returns
 * false if the first chunks alone exceed the budget.
 */
bool dat_share_chunk_budget(struct dat *dat, struct error *err);

void dat_extend(struct stream *stream);
void dat_decode(const struct block *block, struct events *out);

/* Reads the block's pages, decompressed but not decoded, into an empty @out. Any thread may call it. */
bool dat_read_pages(const struct block *block, struct text *out, struct error *err);
