/*
 * An unpacker decompresses a gzip or zstd stream of any length, step by step. The stream may consist of several gzip
 * members or zstd frames.
 */
#pragma once

#include "base/error.h"
#include "base/text/text.h"

struct unpacker;

/* Returns NULL if @head is the start of neither gzip nor zstd. */
struct unpacker *unpacker_new(struct slice head);
/* Bytes after the end of the zlib stream are ignored, because atrace writes out all of its buffer. */
struct unpacker *unpacker_new_zlib(void);
void unpacker_free(struct unpacker *unpacker);

/*
 * Consumes bytes from the front of @packed, and appends at most @size bytes to @out. The unpacker needs more input once
 * it appends fewer than @size and @packed is empty.
 */
bool unpacker_step(struct unpacker *unpacker, struct slice *packed, size_t size, struct text *out, struct error *err);

/* Appends all that @packed holds. It fails if that is cut off, or if @out grows beyond @most. */
bool unpacker_all(struct unpacker *unpacker, struct slice packed, uint64_t most, struct text *out, struct error *err);

/* Returns whether the input so far ends with a complete member or frame. */
bool unpacker_is_whole(const struct unpacker *unpacker);
