/* Input that cannot be read in place is first copied to a plain temporary file, which replaces the source's file. */
#pragma once

#include "loader/io/spool.h"
#include "loader/recording.h"

/*
 * source_unwrap() decompresses gzip and zstd, and source_unwrap_capture() what `atrace -z` writes. Each does nothing
 * unless source->head is of its kind; otherwise it leaves the head empty.
 */
bool source_unwrap(struct source *source, struct error *err);
bool source_unwrap_capture(struct source *source, struct error *err);

bool source_copy_pipe(struct source *source, struct error *err);

/* Returns false for a decompression bomb. */
bool unpacked_size_is_sane(uint64_t unpacked, uint64_t packed, struct error *err);

/* Lets the @copy replace the source's file. Any @damage is an error only if it has left nothing. */
void source_take_unpacked(struct source *source, const struct spool *copy, const struct error *damage,
			  struct error *err);
