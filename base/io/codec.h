/* These functions compress and decompress one whole zstd frame or zlib stream. Any thread may call them. */
#pragma once

#include "base/error.h"
#include "base/text/text.h"

enum codec { CODEC_NONE, CODEC_ZLIB, CODEC_ZSTD };

bool codec_by_name(struct slice name, enum codec *codec);
const char *codec_name(enum codec codec);
const char *codec_version(enum codec codec); /* the version of the library */

enum { CODEC_SIGNATURE_SIZE = 4 };

/* Could a frame or a stream begin with these bytes? */
bool codec_may_begin(enum codec codec, const char bytes[CODEC_SIGNATURE_SIZE]);

/* Append exactly @plain_size bytes to @out, or nothing. @offset locates @packed in an error. */
bool codec_unpack(enum codec codec, struct slice packed, size_t plain_size, uint64_t offset, struct text *out,
		  struct error *err);

enum codec_effort { EFFORT_LEAST, EFFORT_USUAL, EFFORT_HIGH };

/* Append one frame or stream. @codec is not CODEC_NONE. */
void codec_pack(enum codec codec, enum codec_effort effort, struct slice plain, struct text *out);

/* Append a zstd frame with a checksum, which codec_unpack() verifies. */
void codec_pack_checked(struct slice plain, struct text *out);
