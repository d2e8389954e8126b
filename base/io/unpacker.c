#include "base/io/unpacker.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/io/codec.h"
#include "base/text/number.h"

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };

struct unpacker {
	ZSTD_DStream *zstd; /* NULL for gzip */
	z_stream gzip;
	bool is_whole;
	bool is_zlib; /* then it has one member, and whatever follows is ignored */
};

static struct unpacker *new_inflater(int window_bits)
{
	struct unpacker *unpacker = NEW(struct unpacker);

	if (inflateInit2(&unpacker->gzip, window_bits) != Z_OK)
		memory_exhausted();
	return unpacker;
}

struct unpacker *unpacker_new_zlib(void)
{
	struct unpacker *unpacker = new_inflater(MAX_WBITS);

	unpacker->is_zlib = true;
	return unpacker;
}

struct unpacker *unpacker_new(struct slice head)
{
	/* pzstd's output begins with a skippable frame. */
	bool is_zstd = (head.len >= CODEC_SIGNATURE_SIZE && codec_may_begin(CODEC_ZSTD, head.at)) ||
		       slice_eat(&head, "\x50\x2a\x4d\x18");

	if (!is_zstd)
		return slice_eat(&head, "\x1f\x8b") ? new_inflater(GZIP_WINDOW_BITS) : NULL;
	struct unpacker *unpacker = NEW(struct unpacker);

	if (!(unpacker->zstd = ZSTD_createDStream()))
		memory_exhausted();
	/* The library's default refuses what `zstd --long=31` writes. Only the filled part costs memory. */
	ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax,
			       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
	if (unpacker->zstd)
		ZSTD_freeDStream(unpacker->zstd);
	else
		inflateEnd(&unpacker->gzip);
	free(unpacker);
}

/* These two return NULL or the cause of failure. */
static const char *step_zstd(struct unpacker *unpacker, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	size_t status = ZSTD_decompressStream(unpacker->zstd, out, in);

	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		memory_exhausted();
	if (in->pos || out->pos)
		unpacker->is_whole = !status;
	return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static const char *step_gzip(struct unpacker *unpacker, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	z_stream *gzip = &unpacker->gzip;

	if (unpacker->is_zlib && unpacker->is_whole) {
		in->pos = in->size;
		return NULL;
	}
	gzip->next_in = (Bytef *)in->src;
	gzip->avail_in = (uInt)in->size;
	gzip->next_out = out->dst;
	gzip->avail_out = (uInt)out->size;
	int status = inflate(gzip, Z_NO_FLUSH);

	in->pos = in->size - gzip->avail_in;
	out->pos = out->size - gzip->avail_out;
	if (status == Z_BUF_ERROR)
		return NULL;
	if ((unpacker->is_whole = status == Z_STREAM_END))
		status = inflateReset(gzip);
	return status == Z_OK ? NULL : gzip->msg ?: zError(status);
}

static const char *compression_name(const struct unpacker *unpacker)
{
	if (unpacker->zstd)
		return "zstd";
	return unpacker->is_zlib ? "zlib" : "gzip";
}

bool unpacker_step(struct unpacker *unpacker, struct slice *packed, size_t size, struct text *out, struct error *err)
{
	ZSTD_inBuffer from = { .src = packed->at, .size = packed->len };
	ZSTD_outBuffer to = { .dst = text_room(out, size), .size = size };
	const char *cause = (unpacker->zstd ? step_zstd : step_gzip)(unpacker, &from, &to);

	*packed = slice_from(*packed, from.pos);
	out->len += to.pos;
	return !cause ||
	       error_set(err, NO_OFFSET, "its %s compression is damaged: %s", compression_name(unpacker), cause);
}

bool unpacker_is_whole(const struct unpacker *unpacker)
{
	return unpacker->is_whole;
}

bool unpacker_all(struct unpacker *unpacker, struct slice packed, uint64_t most, struct text *out, struct error *err)
{
	enum { STEP_SIZE = 64 << 10 };

	for (bool has_more = true; has_more && !err->is_set;) {
		size_t before = out->len;

		unpacker_step(unpacker, &packed, STEP_SIZE, out, err);
		has_more = packed.len || out->len - before == STEP_SIZE;
		if (out->len > most)
			error_set(err, NO_OFFSET, "it unpacks to more than the limit of %s", byte_size(most).text);
	}
	if (!unpacker_is_whole(unpacker))
		error_set(err, NO_OFFSET, "its compressed form is cut off");
	return !err->is_set;
}
