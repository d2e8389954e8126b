/* A file format is one table of operations, and builds its recording with the calls below. */
#pragma once

#include "loader/recording.h"

struct reader_ops {
	bool (*recognise)(struct span head);

	/* Fill in the facts, the event types and at least the first stream, if there will be any. Reads no events. */
	bool (*open)(struct recording *recording, struct error *err);

	/*
	 * Add some blocks to @stream, or set its is_complete. Calls for one stream never overlap. A reader that meets
	 * other streams on the way adds them and their blocks too, under a lock of its own, and raises complete_until;
	 * it has added them all by the time that every stream is complete.
	 */
	void (*extend)(struct stream *stream);

	/*
	 * Append the block's rows to @out. Any thread may call it, for blocks in any order: a format whose events do
	 * not name their task gives TASK_CARRIED until it knows, and sets out->last_task.
	 */
	void (*decode)(const struct block *block, struct events *out);

	bool (*load_text)(struct recording *recording, uint32_t number, struct text *out, struct error *err);

	/* Also after a failed open. */
	void (*close)(struct recording *recording);
};

/* A recording with nothing in it, which recording_close() frees. */
struct recording *recording_new(const char *path, const struct reader_ops *reader);

struct buffer *recording_add_buffer(struct recording *recording, struct span name);

/* Takes the buffer, CPU, extent and reader's state from @stream. NULL if there are too many. */
struct stream *recording_add_stream(struct recording *recording, const struct stream *stream);

void stream_add_block(struct stream *stream, uint64_t offset, uint32_t stored_size, uint32_t plain_size);

/* End the stream with a row that says why. */
void stream_end_damaged(struct stream *stream, const struct error *cause);

/* Lines of "pid name". */
void recording_add_saved_names(struct recording *recording, struct span lines);

/* Note damage that spares the events. Any thread may call it. */
void recording_add_damage(struct recording *recording, const struct error *cause);
