#include "loader/unwrap.h"

#include "base/unpacker.h"
#include "loader/reader.h"
#include "loader/spool.h"

/* Up to that size, any ratio is let through. */
enum { PIECE = 1 << 20, LARGEST_RATIO = 1000, HARMLESS_SIZE = 256 << 20 };

/* False at the end. */
static bool read_more(const struct file *file, uint64_t offset, struct text *out, struct error *err)
{
	out->len = 0;
	if (file->is_pipe)
		return pipe_read(file, PIECE, WAIT_FOREVER, out, err) == PIPE_GAVE;
	return offset < file->size && file_append(file, offset, MIN(file->size - offset, PIECE), out, err);
}

/* @damage spares what came before it, and @err does not. */
static void unpack(struct source *source, struct unpacker *unpacker, struct spool *copy, struct error *damage,
		   struct error *err)
{
	SCOPED(text) packed = { 0 };
	SCOPED(text) plain = { 0 };
	struct span rest = text_span(&source->head);
	uint64_t offset = rest.len;

	while (!damage->is_set && !err->is_set) {
		if (!rest.len && plain.len < PIECE) {
			if (!read_more(&source->file, offset, &packed, err))
				break;
			rest = text_span(&packed);
			offset += packed.len;
		}
		plain.len = 0;
		unpacker_step(unpacker, &rest, PIECE, &plain, damage);
		spool_append(copy, text_span(&plain), &(uint64_t){ 0 }, err);
		if (copy->end > HARMLESS_SIZE && copy->end / LARGEST_RATIO > offset - rest.len)
			error_set(err, NO_OFFSET, "it unpacks to more than the limit of %d times its size",
				  LARGEST_RATIO);
	}
	if (!unpacker_is_whole(unpacker))
		error_set(damage, NO_OFFSET, "its compressed form is cut off");
	damage->offset = offset - rest.len;
}

bool source_unwrap(struct source *source, struct error *err)
{
	struct unpacker *unpacker = unpacker_new(text_span(&source->head));
	struct error damage = { 0 };
	struct spool copy;

	if (!unpacker)
		return true;
	if (spool_open(&copy, err))
		unpack(source, unpacker, &copy, &damage, err);
	unpacker_free(unpacker);
	spool_replace(&copy, &source->file);
	source->head.len = 0;
	if (damage.is_set && !copy.end)
		error_set(err, damage.offset, "%s", damage.text);
	else if (damage.is_set)
		source_add_damage(source, &damage);
	return !err->is_set;
}
