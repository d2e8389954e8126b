#include "loader/tracecmd/blocks.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "base/threads/per_thread.h"
#include "loader/tracecmd/pages.h"
#include "loader/tracecmd/sections.h"

enum {
	/* Larger blocks keep less index for each event, but a jump decodes one for every stream. */
	LARGEST_BLOCK = 160 << 10,
	SMALLEST_BLOCK = 40 << 10,
	ALL_STREAMS_BLOCKS = 8 << 20,
	FIRST_BLOCKS = 2,
	BLOCKS_PER_EXTENSION = 128,
	MOST_RESUMPTIONS = 1000,
};

/* This is a stream's reader_state: how far its data has been split into blocks. */
struct progress {
	bool is_compressed, is_uncounted;
	uint64_t next, latest_chunk;
	uint32_t chunks_left, resumptions;
	uint32_t allowance; /* the most that one of its chunks may unpack to */
};

/* This part of a block is stored by itself, and is damaged by itself: a chunk, or all of an uncompressed block. */
struct part {
	uint64_t offset;
	size_t start, size; /* in the block's data */
	struct error *damage;
};

struct scratch {
	struct text packed;
	VEC(struct part) parts;
};

static void release_scratch(struct scratch *scratch)
{
	text_free(&scratch->packed);
	vec_free(scratch->parts);
}

DEFINE_PER_THREAD(thread_scratch, struct scratch, release_scratch)

bool dat_add_stream(struct dat *dat, const struct buffer *buffer, const struct dat_cpu *cpu, bool is_compressed)
{
	struct stream *stream = source_add_stream(dat->source, &(struct stream){ .buffer = buffer,
										 .cpu = (uint16_t)cpu->id,
										 .offset = cpu->offset,
										 .stored_size = cpu->size });

	if (!stream)
		return false;
	stream->reader_state = memory_copy(&(struct progress){ .is_compressed = is_compressed,
							       .is_uncounted = cpu->is_uncounted,
							       .next = cpu->offset,
							       .latest_chunk = cpu->offset },
					   1, sizeof(struct progress));
	stream->is_complete = !cpu->size;
	if (cpu->is_missing)
		stream_add_damaged_block(stream, &(struct error){ true, dat->source->file.size,
								  "the file is cut off before this CPU's data" });
	return true;
}

/* Returns the size of the stream's first chunk, or of a page. A recorder makes all but the last chunk equally large. */
static uint32_t first_unit_size(const struct dat *dat, const struct stream *stream)
{
	const struct progress *progress = stream->reader_state;
	struct dat_chunk chunk;

	if (!progress->is_compressed)
		return (uint32_t)MIN(stream->stored_size, stream->buffer->page_size);
	return dat_chunk_header(dat, stream->offset + 4, &chunk, &(struct error){ 0 }) ? chunk.plain_size : 0;
}

/* A file that was compressed as a whole counts with the size that it has on disk. */
static uint64_t chunk_budget(const struct file *file)
{
	uint64_t by_size = MAX((uint64_t)file->status.st_size * DAT_CHUNK_BUDGET_PER_BYTE, file->size);

	return MAX(by_size, (uint64_t)DAT_CHUNK_BUDGET);
}

bool dat_share_chunk_budget(struct dat *dat, struct error *err)
{
	struct recording *recording = dat->source->recording;
	uint64_t budget = chunk_budget(&dat->source->file), needed = 0;
	VEC(struct progress *) sharers = { 0 };

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct stream *stream = recording_stream(recording, i);
		struct progress *progress = stream->reader_state;

		if (stream->source != dat->source || stream->buffer->is_text || !stream->stored_size)
			continue;
		progress->allowance = first_unit_size(dat, stream);
		needed += progress->allowance;
		vec_push(sharers, progress);
	}
	if (needed > budget)
		error_set(
			err, NO_OFFSET,
			"one chunk or page of each of its %s CPUs would take %s MiB together, over the limit of %s MiB",
			grouped(sharers.count).text, grouped((needed + (1 << 20) - 1) >> 20).text,
			grouped(budget >> 20).text);
	uint64_t spare = sharers.count ? (budget - MIN(needed, budget)) / sharers.count : 0;

	vec_each(progress, sharers)
		(*progress)->allowance = (uint32_t)MIN((*progress)->allowance + spare, (uint64_t)DAT_LARGEST_CHUNK);
	vec_free(sharers);
	return needed <= budget;
}

static uint32_t block_size(const struct stream *stream)
{
	const struct progress *progress = stream->reader_state;
	uint32_t size = CLAMP(ALL_STREAMS_BLOCKS / stream->recording->stream_count, SMALLEST_BLOCK, LARGEST_BLOCK);
	uint32_t page_size = stream->buffer->page_size;

	return MAX(MIN(size, progress->allowance) / page_size, 1) * page_size;
}

static void add_plain_block(struct stream *stream, struct progress *progress, struct error *err)
{
	uint64_t file_size = stream->source->file.size;
	uint64_t left = stream->stored_size - (progress->next - stream->offset);
	uint64_t present = progress->next < file_size ? MIN(left, file_size - progress->next) : 0;
	uint32_t size = (uint32_t)MIN(present, block_size(stream));

	if (size)
		stream_add_block(stream, progress->next, size, size);
	else
		error_set(err, progress->next, "the file is cut off: %" PRIu64 " bytes of this CPU's data are missing",
			  left);
	progress->next += size;
	stream->is_complete = size == left;
}

static bool has_chunks_left(const struct stream *stream, const struct progress *progress, uint64_t at)
{
	return progress->is_uncounted ? at - stream->offset < stream->stored_size : progress->chunks_left;
}

static void add_compressed_block(struct stream *stream, struct progress *progress, struct error *err)
{
	const struct dat *dat = stream->source->reader_state;
	uint32_t stored = 0, plain = 0, target = block_size(stream);
	struct dat_chunk chunk = { 0 };

	if (progress->next == stream->offset) {
		SCOPED(cursor) cursor = cursor_in_file(&stream->source->file, stream->offset, dat->swap, err);

		cursor.end = MIN(cursor.end, stream->offset + 4);
		progress->chunks_left = cursor_u32(&cursor, "the chunk count");
		progress->next += 4;
	}
	while (has_chunks_left(stream, progress, progress->next + stored) &&
	       (!stored || (plain + chunk.plain_size <= target && stored < target))) {
		if (!dat_chunk_header(dat, progress->next + stored, &chunk, err))
			break;
		uint64_t chunk_end = chunk.offset + DAT_CHUNK_HEADER_SIZE + chunk.stored_size;

		/* Before version 3.2, trace-cmd leaves the 4 bytes of the chunk count out of the size. */
		if (chunk_end - stream->offset - 4 > stream->stored_size) {
			error_set(err, chunk.offset, "a compressed chunk reaches past the end of this CPU's data");
			break;
		}
		if (chunk.plain_size > progress->allowance) {
			error_set(err, chunk.offset,
				  "a chunk would unpack to %s, over this CPU's share of the limit for all CPUs, %s",
				  byte_size(chunk.plain_size).text, byte_size(progress->allowance).text);
			progress->latest_chunk = chunk.offset;
			break;
		}
		stored += DAT_CHUNK_HEADER_SIZE + chunk.stored_size;
		plain += chunk.plain_size;
		progress->chunks_left--;
		progress->latest_chunk = chunk.offset;
	}
	if (stored)
		stream_add_block(stream, progress->next, stored, plain);
	progress->next += stored;
	bool has_more = has_chunks_left(stream, progress, progress->next);

	if (!has_more && progress->next - stream->offset < stream->stored_size)
		error_set(err, progress->next, "the chunks end %" PRIu64 " bytes before this CPU's data does",
			  stream->stored_size - (progress->next - stream->offset));
	stream->is_complete = !has_more && !err->is_set;
}

/*
 * Looks for the next chunk after damage. The wrong size may be that of the last chunk that was accepted, so the search
 * begins inside that one.
 */
static bool resume(struct stream *stream, struct progress *progress)
{
	const struct dat *dat = stream->source->reader_state;
	uint64_t end = stream->offset + MIN(stream->stored_size, stream->source->file.size) + 4;

	if (!progress->is_compressed || progress->resumptions++ == MOST_RESUMPTIONS ||
	    !dat_find_chunk(dat, progress->latest_chunk + 1, end, stream->buffer->page_size, &progress->next))
		return false;
	progress->latest_chunk = progress->next;
	progress->is_uncounted = true;
	return true;
}

void dat_extend(struct stream *stream)
{
	struct progress *progress = stream->reader_state;
	for (int left = stream->block_count ? BLOCKS_PER_EXTENSION : FIRST_BLOCKS; left && !stream->is_complete;
	     left--) {
		struct error fault = { 0 };

		(progress->is_compressed ? add_compressed_block : add_plain_block)(stream, progress, &fault);
		if (fault.is_set)
			(resume(stream, progress) ? stream_add_damaged_block : stream_end_damaged)(stream, &fault);
	}
}

static void add_part(struct scratch *scratch, uint64_t offset, size_t start, size_t end, const struct error *fault)
{
	vec_push(scratch->parts,
		 (struct part){ .offset = offset,
				.start = start,
				.size = end - start,
				.damage = fault->is_set ? memory_copy(fault, 1, sizeof(*fault)) : NULL });
}

/* Appends the block's pages to @data, and lists its parts in @scratch. */
static void unpack_block(const struct block *block, struct scratch *scratch, struct text *data)
{
	const struct source *source = block->stream->source;
	const struct dat *dat = source->reader_state;
	bool is_compressed = ((const struct progress *)block->stream->reader_state)->is_compressed;
	struct error fault = { 0 };

	scratch->packed.len = scratch->parts.count = 0;
	text_room(data, block->plain_size);
	if (!file_append(&source->file, block->offset, block->stored_size, is_compressed ? &scratch->packed : data,
			 &fault) ||
	    !is_compressed) {
		add_part(scratch, block->offset, 0, data->len, &fault);
		return;
	}
	for (struct cursor cursor = cursor_over(text_slice(&scratch->packed), block->offset, dat->swap, &fault);
	     cursor_left(&cursor);) {
		uint64_t offset = cursor_offset(&cursor);
		uint32_t stored_size = cursor_u32(&cursor, "a chunk's size");
		uint32_t plain_size = cursor_u32(&cursor, "a chunk's size");
		struct slice packed = cursor_bytes(&cursor, stored_size, "a chunk");
		size_t start = data->len;

		if (fault.is_set || plain_size > block->plain_size - start) {
			error_set(&fault, offset, "the file has changed since it was opened");
			cursor.at = cursor.end;
		} else if (plain_size) {
			codec_unpack(dat->codec, packed, plain_size, offset, data, &fault);
		}
		add_part(scratch, offset, start, data->len, &fault);
		fault.is_set = false;
	}
}

static void free_parts(struct scratch *scratch)
{
	vec_each(part, scratch->parts)
		free(part->damage);
	scratch->parts.count = 0;
}

/* Lets the page decoder look past the end of its block. That is rarely needed, so it bypasses the cache. */
static size_t peek_at_next_block(const struct block *block, uint64_t times[PAGES_AHEAD])
{
	const struct block *next = stream_find_block(block->stream, block->number + 1);
	struct scratch scratch = { 0 };
	SCOPED(text) data = { 0 };

	if (!next || next->damage)
		return 0;
	unpack_block(next, &scratch, &data);
	free_parts(&scratch);
	release_scratch(&scratch);
	return pages_base_times(block->stream, text_slice(&data), times, PAGES_AHEAD);
}

void dat_decode(const struct block *block, struct events *out)
{
	const struct dat *dat = block->stream->source->reader_state;
	struct scratch *scratch = thread_scratch();
	struct page_decoder decoder = {
		.block = block,
		.out = out,
		.peek_at_next_block = peek_at_next_block,
		.is_unpacked = ((const struct progress *)block->stream->reader_state)->is_compressed,
	};

	out->is_in_order = true;
	unpack_block(block, scratch, &out->data);
	vec_each(part, scratch->parts) {
		if (part->damage)
			events_add_damage(out, block->stream->cpu, NO_TIME, part->damage);
		else
			pages_decode(&decoder, part->start, part->size, part->offset);
	}
	free_parts(scratch);
	corrections_apply(&dat->corrections, block->stream->cpu, out);
}

bool dat_read_pages(const struct block *block, struct text *out, struct error *err)
{
	struct scratch *scratch = thread_scratch();

	unpack_block(block, scratch, out);
	vec_each(part, scratch->parts)
		if (part->damage)
			error_set(err, part->damage->offset, "%s", part->damage->text);
	free_parts(scratch);
	return !err->is_set;
}
