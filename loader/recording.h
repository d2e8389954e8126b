/*
 * One recording, whatever its format: facts about it, its event types, and streams of blocks.
 *
 * A stream is rows in time order, normally one CPU of one buffer. A block is a piece of a stream that decodes by
 * itself, and is the unit of all work. Streams and blocks may arrive after opening; they never move or go, so any
 * thread may hold on to one.
 */
#pragma once

#include "base/file.h"
#include "base/sheet.h"
#include "base/slots.h"
#include "loader/event/meaning.h"
#include "loader/events.h"

enum { MAX_CPUS = 8192, MAX_STREAMS = 65536 };

struct buffer {
	const char *name; /* empty for the top one; this and @clock are safe to display */
	const char *clock;
	uint32_t number;
	bool is_in_ticks; /* its times are not nanoseconds */
	uint32_t page_size;
	uint64_t symbol_shift;
	bool is_text; /* it has no events, but text number @text */
	uint32_t text;
};

static inline const char *buffer_title(const struct buffer *buffer)
{
	return buffer->name[0] ? buffer->name : "(top)";
}

/* What a block inherits from all those before it in its stream. */
struct carry {
	int64_t latest_time;
	int32_t task;
};

struct block {
	struct stream *stream;
	uint32_t number; /* in its stream */
	uint32_t serial; /* among all the recording's blocks */
	/* The reader's. */
	uint64_t offset;
	uint32_t stored_size, plain_size;
	struct error *damage; /* instead of data: why the stream has no more */
	/* The indexer's. The last two are valid once the block is stitched. */
	_Atomic(struct summary *) summary;
	struct carry carry_in;
	uint64_t events_before;
	/* The cache's. */
	struct cached_block *cached;
};

struct stream_totals {
	uint64_t events, lost, losses, uncounted_losses, damages, steps_back, plain_size;
	int64_t first_time, last_time; /* by order; NO_TIME if there are no events */
};

struct stream {
	struct recording *recording;
	const struct buffer *buffer;
	uint32_t number; /* breaks ties in time */
	uint16_t cpu;	 /* CPU_UNKNOWN if its events are from any */
	uint64_t offset, stored_size;
	void *reader_state; /* freed with the stream */

	struct slots blocks;
	_Atomic(uint32_t) block_count;
	atomic_bool is_complete; /* it will get no more blocks */
	pthread_mutex_t extending;

	/* The indexer's. Blocks below @stitched are summarised and have their carry; @totals is theirs. */
	_Atomic(uint32_t) stitched;
	uint32_t claimed, in_flight;
	struct carry carry;
	int64_t previous_time;
	struct stream_totals totals;
};

/* How trace-cmd's flags change times. */
struct open_options {
	bool raw_times; /* apply no correction at all */
	bool ignore_date;
	int64_t time_offset;
};

struct recording {
	const char *path;
	struct open_options options;
	struct file file;
	const struct reader_ops *reader;
	void *reader_state;

	const char *description; /* in a word or two, as "v7 zstd" */
	unsigned cpu_count;
	struct sheet header, settings; /* a LINK_TEXT row gives the number of a text for recording_load_text() */
	VEC(struct buffer *) buffers;
	struct catalog catalog;
	struct idmap saved_tasks; /* numbers @saved_names */
	VEC(struct task_name) saved_names;

	struct slots streams;
	_Atomic(uint32_t) stream_count, block_count;
	_Atomic(int64_t) complete_until; /* no stream that is yet to be added has an earlier row */

	pthread_mutex_t damage_lock;
	VEC(struct error) damage; /* in what is not events: a format, an option, the symbols */
};

/* Reads the facts and no events. @path must outlive the recording. */
struct recording *recording_open(const char *path, const struct open_options *options, struct error *err);
void recording_close(struct recording *recording);

bool recording_load_text(struct recording *recording, uint32_t number, struct text *out, struct error *err);
uint64_t recording_stored_size(struct recording *recording); /* of its streams */
const struct task_name *recording_saved_name(const struct recording *recording, int32_t task);

static inline struct stream *recording_stream(struct recording *recording, uint32_t number)
{
	return slots_at(&recording->streams, number, sizeof(struct stream));
}

static inline const struct event_type *recording_type(const struct recording *recording, uint16_t number)
{
	return recording->catalog.types.at[number];
}

/* @number is below the stream's block count. */
static inline struct block *stream_block(struct stream *stream, uint32_t number)
{
	return slots_at(&stream->blocks, number, sizeof(struct block));
}

/* Look for some more blocks, which takes a millisecond or so. Any thread may call it. */
void stream_extend(struct stream *stream);

/* Extends the stream as far as needed. NULL if it ends before that block. */
struct block *stream_find_block(struct stream *stream, uint32_t number);

static inline bool block_is_stitched(const struct block *block)
{
	return block->number < atomic_load_explicit(&block->stream->stitched, memory_order_acquire);
}

/* Any thread may call it. It cannot fail: what is unreadable becomes a mark. */
void block_decode(const struct block *block, struct events *out);
