/* Decompression of one self-contained zstd frame or zlib stream. Any thread may call it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum codec { CODEC_NONE, CODEC_ZLIB, CODEC_ZSTD };

bool codec_by_name(struct span name, enum codec *codec);
const char *codec_name(enum codec codec);

/* Append exactly @plain_size bytes to @out, or nothing. @offset locates @packed in an error. */
bool codec_unpack(enum codec codec, struct span packed, size_t plain_size, uint64_t offset, struct text *out,
		  struct error *err);

/* Append a zstd frame, made for speed and not for size. */
void codec_pack_quickly(struct span plain, struct text *out);
