#include "base/io/codec.h"

#include <zlib.h>
#include <zstd.h>

#include "base/threads/per_thread.h"

static const char *const names[] = { [CODEC_NONE] = "none", [CODEC_ZLIB] = "zlib", [CODEC_ZSTD] = "zstd" };

struct contexts {
	ZSTD_DCtx *zstd;
	ZSTD_CCtx *zstd_packer;
};

static void release_contexts(struct contexts *contexts)
{
	ZSTD_freeDCtx(contexts->zstd);
	ZSTD_freeCCtx(contexts->zstd_packer);
}

DEFINE_PER_THREAD(thread_contexts, struct contexts, release_contexts)

bool codec_by_name(struct slice name, enum codec *codec)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (slice_is(name, names[i])) {
			*codec = (enum codec)i;
			return true;
		}
	}
	return false;
}

const char *codec_name(enum codec codec)
{
	return names[codec];
}

bool codec_may_begin(enum codec codec, const char bytes[CODEC_SIGNATURE_SIZE])
{
	if (codec == CODEC_ZSTD)
		return memcmp(bytes, "\x28\xb5\x2f\xfd", CODEC_SIGNATURE_SIZE) == 0;
	/* The first two bytes of a zlib stream, read as a big-endian number, are a multiple of 31 (RFC 1950). */
	return codec == CODEC_ZLIB && bytes[0] == 0x78 && (0x7800 | (uint8_t)bytes[1]) % 31 == 0;
}

/* These two return NULL or the cause of failure, and set @size to the number of bytes written. */
static const char *unpack_zstd(struct slice packed, char *plain, size_t *size)
{
	struct contexts *contexts = thread_contexts();

	if (!contexts->zstd && !(contexts->zstd = ZSTD_createDCtx()))
		memory_exhausted();
	*size = ZSTD_decompressDCtx(contexts->zstd, plain, *size, packed.at, packed.len);
	return ZSTD_isError(*size) ? ZSTD_getErrorName(*size) : NULL;
}

static const char *unpack_zlib(struct slice packed, char *plain, size_t *size)
{
	uLongf written = *size;
	int status = uncompress((Bytef *)plain, &written, (const Bytef *)packed.at, packed.len);

	*size = written;
	return status == Z_OK ? NULL : zError(status);
}

bool codec_unpack(enum codec codec, struct slice packed, size_t plain_size, uint64_t offset, struct text *out,
		  struct error *err)
{
	size_t size = plain_size;

	if (codec == CODEC_NONE)
		return error_set(err, offset, "data is marked as compressed, but the file names no algorithm");
	const char *cause = (codec == CODEC_ZSTD ? unpack_zstd : unpack_zlib)(packed, text_room(out, size), &size);
	if (cause)
		return error_set(err, offset, "cannot decompress %s data: %s", names[codec], cause);
	if (size != plain_size)
		return error_set(err, offset, "%s data gives %zu bytes, not %zu", names[codec], size, plain_size);
	out->len += size;
	return true;
}

static void pack_zstd(struct slice plain, int level, bool has_checksum, struct text *out)
{
	struct contexts *contexts = thread_contexts();
	size_t room = ZSTD_compressBound(plain.len);

	if (!contexts->zstd_packer && !(contexts->zstd_packer = ZSTD_createCCtx()))
		memory_exhausted();
	ZSTD_CCtx_setParameter(contexts->zstd_packer, ZSTD_c_compressionLevel, level);
	ZSTD_CCtx_setParameter(contexts->zstd_packer, ZSTD_c_checksumFlag, has_checksum);
	size_t size = ZSTD_compress2(contexts->zstd_packer, text_room(out, room), room, plain.at, plain.len);

	/* With that much room, only an allocation can fail. */
	if (ZSTD_isError(size))
		memory_exhausted();
	out->len += size;
}

static void pack_zlib(struct slice plain, int level, struct text *out)
{
	uLongf size = compressBound(plain.len);

	if (compress2((Bytef *)text_room(out, size), &size, (const Bytef *)plain.at, plain.len, level) != Z_OK)
		memory_exhausted();
	out->len += size;
}

void codec_pack(enum codec codec, enum codec_effort effort, struct slice plain, struct text *out)
{
	static const int zstd_levels[] = { [EFFORT_LEAST] = -1, [EFFORT_USUAL] = 1, [EFFORT_HIGH] = 9 };
	static const int zlib_levels[] = { [EFFORT_LEAST] = 1, [EFFORT_USUAL] = 4, [EFFORT_HIGH] = 6 };

	if (codec == CODEC_ZSTD)
		pack_zstd(plain, zstd_levels[effort], false, out);
	else
		pack_zlib(plain, zlib_levels[effort], out);
}

const char *codec_version(enum codec codec)
{
	if (codec == CODEC_ZSTD)
		return ZSTD_versionString();
	return codec == CODEC_ZLIB ? zlibVersion() : "";
}

void codec_pack_checked(struct slice plain, struct text *out)
{
	pack_zstd(plain, ZSTD_CLEVEL_DEFAULT, true, out);
}
