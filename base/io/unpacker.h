/* A gzip or zstd stream of any length, piece by piece. Members and frames may follow one another. */
#pragma once

#include "base/error.h"
#include "base/text/text.h"

struct unpacker;

/* NULL if @head begins neither. */
struct unpacker *unpacker_new(struct slice head);
/* What follows its end is ignored, as atrace writes out all of its buffer. */
struct unpacker *unpacker_new_zlib(void);
void unpacker_free(struct unpacker *unpacker);

/* Takes from the front of @packed, and appends at most @size bytes. It has given all it can when it appends fewer and
 * @packed is empty. */
bool unpacker_step(struct unpacker *unpacker, struct slice *packed, size_t size, struct text *out, struct error *err);

/* Could the stream end here? */
bool unpacker_is_whole(const struct unpacker *unpacker);
