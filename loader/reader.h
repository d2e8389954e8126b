/* A file format is one table of operations, and builds its part of the recording with the calls below. */
#pragma once

#include "loader/conversion.h"
#include "loader/recording.h"

struct reader_ops {
	const char *name; /* for messages */
	bool is_text;	  /* its events are lines of text */

	bool (*recognise)(struct slice head);

	/* May be NULL. Can it be read from a pipe as it comes? Otherwise a pipe is first copied to a file. */
	bool (*reads_as_it_comes)(struct slice head);

	/* May be NULL. A directory that has this file is a recording. */
	const char *file_in_folder;

	/* May be NULL. For a format with no main file: open() then gets a folder, and must open source->file itself. */
	bool (*recognise_folder)(const char *folder);

	/* Fill in the facts, the event types and the buffers. Reads no events. */
	bool (*open)(struct source *source, struct error *err);

	/*
	 * A reader has one of these two. With extend(), open() has added all the streams, and this adds some blocks to
	 * one or sets its is_complete; calls for one stream never overlap.
	 *
	 * scan() is for a format that must be read through before its streams are known. It does a millisecond's work,
	 * adds the streams and blocks that it finds, and at last calls source_end_scan(). Any thread may call it at any
	 * time; it returns false if other threads have all the work that is left.
	 */
	void (*extend)(struct stream *stream);
	bool (*scan)(struct source *source);

	/*
	 * Append the block's rows to @out. Any thread may call it, for blocks in any order: a format whose events do
	 * not name their task gives TASK_CARRIED until it knows, and sets out->last_task.
	 */
	void (*decode)(const struct block *block, struct events *out);

	/* May be NULL. What the scan has found, for the Buffers pane. */
	void (*describe_scan)(struct source *source, struct property_list *properties);

	bool (*load_text)(struct source *source, uint32_t number, struct text *out, struct error *err);

	/* Also after a failed open. */
	void (*close)(struct source *source);

	/* The rest is optional, and serves the exports; see loader/conversion.h. */

	/* Gives the file's tracefs format number @index, or returns false if it has no more. */
	bool (*get_format)(const struct source *source, size_t index, struct stored_format *out);
	const struct dat_ops *dat;
	const struct sample_ops *samples;
};

/* A recording with nothing in it, which recording_close() frees. Seal it when all its sources are open. */
struct recording *recording_new(void);
struct source *recording_add_source(struct recording *recording, const char *path);
void recording_seal(struct recording *recording);

/* A row for its size, in its header; the second adds its byte order. */
void source_describe_size(struct source *source);
void source_describe_file(struct source *source);

struct buffer *source_add_buffer(struct source *source, struct slice name);

/* The number by which the recording knows the reader's text @number. Only while opening. */
uint32_t source_add_text(struct source *source, uint32_t number);

/* Takes the buffer, CPU, extent, kind and reader's state from @stream. NULL if there are too many. */
struct stream *source_add_stream(struct source *source, const struct stream *stream);

void stream_add_block(struct stream *stream, uint64_t offset, uint32_t stored_size, uint32_t plain_size);
void stream_add_described_block(struct stream *stream, const void *reader_data, uint64_t offset, uint32_t stored_size,
				uint32_t plain_size);

/* The same, but the stream's size grows with it. */
void stream_add_scanned_block(struct stream *stream, const void *reader_data, uint64_t offset, uint32_t stored_size,
			      uint32_t plain_size);

/* A row that says why there is no more. The second also completes the stream. */
void stream_add_damaged_block(struct stream *stream, const struct error *cause);
void stream_end_damaged(struct stream *stream, const struct error *cause);

void source_end_scan(struct source *source);

/* Lines of "pid name". */
void source_add_saved_names(struct source *source, struct slice lines);
void source_add_saved_name(struct source *source, int32_t task, struct task_name name);

/* While opening: see struct open_watcher. */
bool source_goes_on(const struct source *source, const char *doing, uint64_t done, uint64_t total, struct error *err);

/* Damage that spares the events; and what the user should know, that is not damage. Any thread may call these. */
void source_add_damage(struct source *source, const struct error *cause);
void source_add_note(struct source *source, const char *format, ...) PRINTF_LIKE(2);
