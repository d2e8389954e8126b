#include "loader/io/unwrap.h"

#include "base/io/codec.h"
#include "base/io/unpacker.h"
#include "loader/io/spool.h"
#include "loader/reader.h"

/* LARGEST_RATIO stops decompression bombs. It applies only to output beyond HARMLESS_SIZE. */
enum { STEP_SIZE = 1 << 20, LARGEST_RATIO = 1000, HARMLESS_SIZE = 256 << 20 };

bool unpacked_size_is_sane(uint64_t unpacked, uint64_t packed, struct error *err)
{
	return unpacked <= HARMLESS_SIZE || unpacked / LARGEST_RATIO <= packed ||
	       error_set(err, NO_OFFSET, "it unpacks to more than the limit of %d times its size", LARGEST_RATIO);
}

/* Returns false at the end of the input, or on an error. */
static bool read_more(const struct file *file, uint64_t offset, struct text *out, struct error *err)
{
	out->len = 0;
	if (file->is_pipe)
		return pipe_read(file, STEP_SIZE, WAIT_FOREVER, out, err) == PIPE_GAVE;
	return offset < file->size && file_append(file, offset, MIN(file->size - offset, STEP_SIZE), out, err);
}

/* Decompresses from byte @start of the head. After @damage the output so far is still usable; after @err it is not. */
static void unpack(struct source *source, size_t start, struct unpacker *unpacker, struct spool *copy,
		   struct error *damage, struct error *err)
{
	SCOPED(text) packed = { 0 };
	SCOPED(text) plain = { 0 };
	struct slice rest = slice_from(text_slice(&source->head), start);
	uint64_t offset = source->head.len;

	while (!damage->is_set && !err->is_set &&
	       source_goes_on(source, "unpacking", offset, source->file.is_pipe ? 0 : source->file.size, err)) {
		if (!rest.len && plain.len < STEP_SIZE) {
			if (!read_more(&source->file, offset, &packed, err))
				break;
			rest = text_slice(&packed);
			offset += packed.len;
		}
		plain.len = 0;
		unpacker_step(unpacker, &rest, STEP_SIZE, &plain, damage);
		spool_append(copy, text_slice(&plain), &(uint64_t){ 0 }, err);
		unpacked_size_is_sane(copy->end, offset - rest.len, err);
	}
	if (!unpacker_is_whole(unpacker))
		error_set(damage, NO_OFFSET, "its compressed form is cut off");
	damage->offset = offset - rest.len;
}

void source_take_unpacked(struct source *source, const struct spool *copy, const struct error *damage,
			  struct error *err)
{
	spool_replace(copy, &source->file);
	source->head.len = 0;
	source->is_unpacked = true;
	source->is_partly_unpacked |= damage->is_set;
	if (damage->is_set && !copy->end)
		error_set(err, damage->offset, "%s", damage->text);
	else if (damage->is_set)
		source_add_damage(source, damage);
}

static bool unwrap(struct source *source, size_t start, struct unpacker *unpacker, struct error *err)
{
	struct error damage = { 0 };
	struct spool copy;

	if (!unpacker)
		return true;
	if (spool_open(&copy, err))
		unpack(source, start, unpacker, &copy, &damage, err);
	unpacker_free(unpacker);
	source_take_unpacked(source, &copy, &damage, err);
	return !err->is_set;
}

bool source_unwrap(struct source *source, struct error *err)
{
	return unwrap(source, 0, unpacker_new(text_slice(&source->head)), err);
}

bool source_unwrap_capture(struct source *source, struct error *err)
{
	struct slice rest = text_slice(&source->head);

	if (slice_eat(&rest, "capturing trace"))
		slice_cut(&rest, '\n');
	if (!slice_eat(&rest, "TRACE:\n") || rest.len < CODEC_SIGNATURE_SIZE || !codec_may_begin(CODEC_ZLIB, rest.at))
		return true;
	return unwrap(source, source->head.len - rest.len, unpacker_new_zlib(), err);
}

bool source_copy_pipe(struct source *source, struct error *err)
{
	SCOPED(text) bytes = { 0 };
	struct spool copy;

	text_add(&bytes, text_slice(&source->head));
	for (bool goes_on = spool_open(&copy, err); goes_on;)
		goes_on = spool_append(&copy, text_slice(&bytes), &(uint64_t){ 0 }, err) &&
			  source_goes_on(source, "receiving", copy.end, 0, err) &&
			  read_more(&source->file, 0, &bytes, err);
	spool_replace(&copy, &source->file);
	return !err->is_set;
}
