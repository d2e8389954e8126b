/*
 * decompress FILE reads and unpacks every chunk of a compressed trace.dat on all CPUs, and does nothing with the
 * pages. No index can be faster than this.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/io/codec.h"
#include "base/threads/per_thread.h"
#include "base/threads/pool.h"
#include "loader/tracecmd/sections.h"

struct work {
	struct recording *recording;
	_Atomic(uint32_t) next_ticket, streams_ended;
	_Atomic(uint64_t) plain_size;
	pthread_barrier_t all_begun;
};

struct buffers {
	struct text packed, plain;
};

static void release_buffers(struct buffers *buffers)
{
	text_free(&buffers->packed);
	text_free(&buffers->plain);
}

DEFINE_PER_THREAD(thread_buffers, struct buffers, release_buffers)

static void exit_on_error(const struct error *err)
{
	if (!err->is_set)
		return;
	fprintf(stderr, "decompress: %s\n", err->text);
	exit(1);
}

static void unpack(struct work *work, const struct block *block)
{
	const struct dat *dat = block->stream->source->reader_state;
	struct buffers *buffers = thread_buffers();
	struct error err = { 0 };

	buffers->packed.len = 0;
	file_append(&block->stream->source->file, block->offset, block->stored_size, &buffers->packed, &err);
	for (struct cursor cursor = cursor_over(text_slice(&buffers->packed), block->offset, dat->swap, &err);
	     cursor_ok(&cursor) && cursor_left(&cursor);) {
		uint32_t stored_size = cursor_u32(&cursor, "a chunk's size");
		uint32_t plain_size = cursor_u32(&cursor, "a chunk's size");

		buffers->plain.len = 0;
		codec_unpack(dat->codec, cursor_bytes(&cursor, stored_size, "a chunk"), plain_size, block->offset,
			     &buffers->plain, &err);
		work->plain_size += plain_size;
	}
	exit_on_error(&err);
}

/* Tickets go round the streams, a block of each at a time. */
static bool step(void *context)
{
	struct work *work = context;
	uint32_t ticket = work->next_ticket++, stream_count = work->recording->stream_count;
	struct stream *stream = recording_stream(work->recording, ticket % stream_count);
	const struct block *block = stream_find_block(stream, ticket / stream_count);

	if (block)
		unpack(work, block);
	else if (ticket / stream_count == stream->block_count && ++work->streams_ended == stream_count)
		pthread_barrier_wait(&work->all_begun);
	return work->streams_ended < stream_count;
}

int main(int argc, char **argv)
{
	struct error err = { 0 };

	if (argc != 2) {
		fputs("usage: decompress FILE\n", stderr);
		return 2;
	}
	struct work work = { .recording = recording_open(&(struct source_request){ .path = argv[1] }, 1,
							 &(struct open_options){ 0 }, &err) };
	struct job job = { .step = step, .context = &work };

	exit_on_error(&err);
	struct pool *pool = pool_new(0, false);

	pthread_barrier_init(&work.all_begun, NULL, 2);
	if (work.recording->stream_count) {
		pool_submit(pool, &job);
		pthread_barrier_wait(&work.all_begun);
	}
	pool_free(pool);
	printf("%" PRIu64 " bytes\n", work.plain_size);
	recording_close(work.recording);
	return 0;
}
