/*
 * An input format is one table, struct reader_ops, which its folder defines in reader.c and loader/open.c lists. A
 * reader builds its part of the recording with the calls below.
 */
#pragma once

#include "loader/conversion.h"
#include "loader/recording.h"

struct reader_ops {
	const char *name; /* for messages */
	bool is_text;	  /* its events are lines of text */

	/* Says whether a file's first bytes are of this format. It gets at least 16, unless the file is shorter.
	 * If no reader knows those, each is asked again with 512. */
	bool (*recognise)(struct slice head);

	/*
	 * Optional. Says whether the file can be read from a pipe as it comes. Otherwise a pipe is first copied to a
	 * file.
	 */
	bool (*reads_as_it_comes)(struct slice head);

	/* Optional. Says whether open() would make the source grow, if its options ask for that; see loader/live.h. */
	bool (*can_grow)(const struct source *source);

	/* Optional. A directory that has a file of this name is a recording, and that is its main file. */
	const char *file_in_folder;

	/* Optional. Recognises a directory with no main file. open() must then open source->file itself. */
	bool (*recognise_folder)(const char *folder);

	/* Fills in the source's facts, event types and buffers. It reads no events. */
	bool (*open)(struct source *source, struct error *err);

	/*
	 * A reader has at most one of these two, and neither if open() adds all its blocks.
	 *
	 * With extend(), open() has added all the streams. Each call adds some blocks to one, or sets its is_complete.
	 * Calls for one stream never overlap.
	 *
	 * scan() is for a format that must be read through before its streams are known. It does a millisecond's work,
	 * adds the streams and blocks that it finds, and at last calls source_end_scan(). Any thread may call it at any
	 * time. It returns false if other threads have all the work that is left.
	 */
	void (*extend)(struct stream *stream);
	bool (*scan)(struct source *source);

	/*
	 * Appends the block's rows to @out. Any thread may call it, for blocks in any order. So a format whose events
	 * do not name their task gives TASK_CARRIED until the block itself tells, and sets out->last_task.
	 */
	void (*decode)(const struct block *block, struct events *out);

	/* Optional. Describes what the scan has found, for the Buffers pane. */
	void (*describe_scan)(struct source *source, struct property_list *properties);

	/* Optional. Returns the path of file number @index of those that hold events, or NULL if there are no more. */
	const char *(*data_path)(const struct source *source, size_t index);

	/* Appends a text that the reader gave to source_add_text() as @number. */
	bool (*load_text)(struct source *source, uint32_t number, struct text *out, struct error *err);

	/* Frees the reader's state. It is called after a failed open() too. */
	void (*close)(struct source *source);

	/* The rest is optional, and serves the exports; see loader/conversion.h. */

	/* Gives the file's tracefs format number @index, or returns false if it has no more. */
	bool (*get_format)(const struct source *source, size_t index, struct stored_format *out);
	const struct dat_ops *dat;
	const struct sample_ops *samples;
};

/* A new recording is empty, and recording_close() frees it. Seal it when all its sources are open. */
struct recording *recording_new(void);
struct source *recording_add_source(struct recording *recording, const char *path);
void recording_seal(struct recording *recording);

/* The first adds the file's size to the source's header, and the second adds its byte order as well. */
void source_describe_size(struct source *source);
void source_describe_file(struct source *source);

struct buffer *source_add_buffer(struct source *source, struct slice name);

/* Returns the number by which the recording knows the reader's text @number. Call it only while opening. */
uint32_t source_add_text(struct source *source, uint32_t number);

/*
 * Adds a stream with the buffer, cpu, is_side_band, offset, stored_size and reader_state of @stream. Returns NULL if
 * there are too many streams.
 */
struct stream *source_add_stream(struct source *source, const struct stream *stream);

/* These append a block. The second also keeps @reader_data for decode(), and does not free it. */
void stream_add_block(struct stream *stream, uint64_t offset, uint32_t stored_size, uint32_t plain_size);
void stream_add_described_block(struct stream *stream, const void *reader_data, uint64_t offset, uint32_t stored_size,
				uint32_t plain_size);

/* This one also adds the block's size to that of the stream, which a scan does not know beforehand. */
void stream_add_scanned_block(struct stream *stream, const void *reader_data, uint64_t offset, uint32_t stored_size,
			      uint32_t plain_size);

/* These append a block whose only row is a gap row with the @cause. The second also completes the stream. */
void stream_add_damaged_block(struct stream *stream, const struct error *cause);
void stream_end_damaged(struct stream *stream, const struct error *cause);

void source_end_scan(struct source *source);

/* @lines are "pid name", as in the kernel's saved_cmdlines. A task keeps the first name that it is given. */
void source_add_saved_names(struct source *source, struct slice lines);
void source_add_saved_name(struct source *source, int32_t task, struct task_name name);

/* Hands each name in such @lines to @take. */
void source_read_saved_names(struct source *source, struct slice lines,
			     void (*take)(struct source *source, int32_t task, struct task_name name));

/* Reports progress to the open_watcher. Returns false, with @err set, if the user has cancelled the opening. */
bool source_goes_on(const struct source *source, const char *doing, uint64_t done, uint64_t total, struct error *err);

/*
 * The first notes damage that costs no events, and the second something else that the user should know. Any thread may
 * call them.
 */
void source_add_damage(struct source *source, const struct error *cause);
void source_add_note(struct source *source, const char *format, ...) PRINTF_LIKE(2);
