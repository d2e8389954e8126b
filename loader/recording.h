/*
 * One recording, of one file or of several, whatever their formats: facts, event types, and streams of blocks.
 *
 * A stream is rows in time order, normally one CPU of one buffer. A block is a part of a stream that decodes by itself,
 * and is the unit of all work. Streams and blocks may arrive after opening. They are never moved or removed, so any
 * thread may hold on to one.
 */
#pragma once

#include "base/containers/property_list.h"
#include "base/containers/slots.h"
#include "base/io/file.h"
#include "loader/event/task_fields.h"
#include "loader/events.h"
#include "loader/index/guessed_names.h"

enum { MAX_CPUS = 8192, MAX_STREAMS = 65536 };

/* A buffer is one ftrace instance, or what another format has in its place. */
struct buffer {
	struct source *source;
	const char *name; /* empty for the top one; this and @clock are safe to display */
	const char *clock, *kind;
	uint32_t number;
	bool is_in_ticks;		     /* its times are not nanoseconds */
	bool has_no_time;		     /* its events have no times, and are in the file's order */
	bool follows_host;		     /* a guest's, whose times have been moved onto its host's clock */
	uint32_t page_size;		     /* 0 if it has no pages */
	struct target *target;		     /* its source's, unless it is text */
	const struct relocation *relocation; /* NULL unless it is from an earlier boot */
	bool is_text;			     /* its events are the lines of text number @text */
	uint32_t text;
};

static inline const char *buffer_title(const struct buffer *buffer)
{
	return buffer->name[0] ? buffer->name : "(top)";
}

/* Is it one of ftrace's clocks that do not count nanoseconds? */
static inline bool is_tick_clock(struct slice name)
{
	static const char *const names[] = { "counter", "uptime", "x86-tsc", "ppc-tb", "s390-tod" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (slice_is(name, names[i]))
			return true;
	return false;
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
	/* The reader sets these. */
	uint64_t offset;
	uint32_t stored_size, plain_size;
	const void *reader_data;
	struct error *damage; /* if it is set, the block has no data, only this fault */
	/* The indexer sets these. The last two are valid once the block is stitched. */
	_Atomic(struct summary *) summary;
	struct carry carry_in;
	uint64_t events_before;
	/* This belongs to the cache. */
	struct cached_block *cached;
};

struct stream_totals {
	uint64_t events, lost, losses, uncounted_losses, damages, steps_back, plain_size;
	uint64_t repeats; /* gap rows that are not among the losses and damages, as others tell of the same */
	int64_t first_time, last_time; /* as the events are ordered; NO_TIME if there are none */
};

static inline bool totals_have_gap_rows(const struct stream_totals *totals)
{
	return totals->losses || totals->damages || totals->repeats;
}

struct stream {
	struct recording *recording;
	struct source *source;
	const struct buffer *buffer;
	uint32_t number;   /* breaks ties in time */
	uint16_t cpu;	   /* CPU_UNKNOWN if its events are from any */
	bool is_side_band; /* it holds only side-band records */
	uint64_t offset;
	_Atomic(uint64_t) stored_size;
	void *reader_state; /* freed with the stream */

	struct slots blocks;
	_Atomic(uint32_t) block_count;
	uint32_t staged_count;	 /* of the blocks after those */
	atomic_bool is_complete; /* it will get no more blocks, unless they are staged */
	pthread_mutex_t extending;

	/*
	 * These belong to the indexer. The blocks below @stitched are summarised and have their carry, and @totals is
	 * their sum.
	 */
	_Atomic(uint32_t) stitched;
	uint32_t claimed, in_flight;
	struct carry carry;
	int64_t previous_time;
	struct stream_totals totals;
};

enum index_use { INDEX_IF_SAVED, INDEX_NEVER, INDEX_TO_BE_SAVED };

/*
 * A watcher is told of work that can take long, on the thread that opens. @total is 0 if it is not known. report()
 * returns false to cancel the opening.
 */
struct open_watcher {
	bool (*report)(void *context, const char *doing, uint64_t done, uint64_t total);

	void *context;
};

/* A second of such a clock can be multiplied by 10^9 in 64 bits. */
#define FASTEST_CLOCK UINT64_C(18000000000)

struct open_options {
	unsigned threads; /* 0 for one on each CPU */
	struct open_watcher watcher;

	enum index_use index_use;
	bool raw_times; /* apply no correction at all */
	bool ignore_date;
	bool shows_side_band;
	bool wants_guesses; /* rows and names are shown while a scan is still under way */
	int64_t time_offset;
	uint64_t clock_rate; /* of a trace.dat, in Hz and at most FASTEST_CLOCK; 0 if the user has not told it */
	/* Only a source that is alone can grow. The browser also opens a large text in parts. */
	enum { FOLLOWS_NOTHING, FOLLOWS_PIPES, FOLLOWS_ALL } follows;
	bool opens_in_parts;
	uint64_t most_kept; /* the bytes that a source which grows may spool; 0 for no limit but the disk's */
	/* These serve formats that hold no symbols. Either path may be NULL. */
	const char *kallsyms_path, *symfs;
	struct slice kallsyms;
};

/* Where and by what a source was recorded. Each text is as the file has it, or NULL if the file does not say. */
struct provenance {
	const char *host, *release, *machine, *recorder_version;
	bool knows_time_of_day;
	int64_t time_of_day_offset; /* added to a time, it gives nanoseconds since 1970 */
	unsigned lttng_version;	    /* as LTTNG_VERSION() makes it; 0 if its events are not spelt as LTTng's */
	bool is_of_user_space;	    /* it has no events of the kernel's */
	bool has_all_syscalls;	    /* every system call was recorded, though only those that occur have a type */
};

struct staged_name {
	int32_t task;
	struct task_name name;
};

/* See loader/live.h. It is all zeros for a source that has never grown. */
struct growth {
	const struct growth_ops *ops;
	enum {
		GROWS_IN_PARTS, /* it is an ordinary file, whose end is known */
		GROWS_AS_WRITTEN,
		GROWS_FROM_PIPE,
		GROWS_FROM_KERNEL,
	} kind;
	struct inflow *inflow; /* may be NULL */
	VEC(struct staged_name) names;
};

#define EARLIER_DAMAGE_LABEL "exported from a damaged recording: "
enum { MOST_EARLIER_DAMAGE_LINES = 10 };

/* A source is one file of the recording, or one directory of files. */
struct source {
	struct recording *recording;
	uint32_t number;
	const char *path;
	const char *name;   /* short, but unlike the others'; safe to display */
	const char *folder; /* the path, if that is a directory; @file is then its main file */
	struct open_options options;
	int64_t added_time; /* the constant that the user, and the options of a trace.dat, add to its times */
	struct file file;
	struct text head;	 /* its first bytes, which a pipe cannot give again */
	bool is_unpacked;	 /* it was compressed as a whole, and @file is a plain copy */
	bool is_partly_unpacked; /* and damage has cost it its end */
	const struct reader_ops *reader;
	void *reader_state;

	const char *description; /* in a word or two, as "v7 zstd" */
	unsigned cpu_count;	 /* 0 if it is not told */
	bool may_have_more_cpus; /* the count is only of those that have events */
	struct property_list header, settings;
	struct provenance provenance;
	struct target target;
	const struct page_layout *page_layout;	    /* NULL without the kernel's tracing data */
	struct slice printk_text, saved_names_text; /* as the file has them */
	struct idmap saved_tasks;		    /* from a task to its place in @saved_names */
	VEC(struct task_name) saved_names;

	/* These are set if the source is a cut. */
	struct slice cut_record;  /* its coverage, and the state at its start, which are the model's to read */
	int64_t cut_record_shift; /* to add to its times */
	const char *cut_filter;	  /* safe to display; NULL if it has all the events of its time */

	struct slice carried_notes; /* the notebook that came with an export, which is the model's to read */

	/* If the source is an export of a damaged recording, this has a line for each fault. */
	struct slice earlier_damage;

	struct growth growth;

	/* These are used if the source's reader scans. */
	uint64_t expected_size;		/* 0 for a pipe */
	_Atomic(int64_t) scanned_until; /* a guess at the time before which no more rows will turn up */
	atomic_bool is_scanned;
	struct guessed_names guessed_names;
};

struct text_place {
	struct source *source;
	uint32_t number;
};

/* A remark is a fault or a note about something other than events, such as a format, an option or the symbols. */
struct remark {
	struct error what;
	bool is_damage;
};

struct recording {
	VEC(struct source *) sources;
	const char *name;   /* for messages: the path, or how many there are */
	unsigned cpu_count; /* the most in any source */
	/* These join those of all sources. A LINK_TEXT row has a number for recording_load_text(). */
	struct property_list header, settings;
	VEC(struct text_place) texts;
	VEC(struct buffer *) buffers;
	struct catalog catalog;
	struct saved_index *saved_index; /* NULL if none is in use */

	struct slots streams;
	_Atomic(uint32_t) stream_count, block_count;
	_Atomic(uint32_t) scans_left; /* until there are none, rows of any time may yet turn up */

	/* While a source grows, what its reader adds is staged. */
	bool is_staging;
	uint32_t staged_stream_count;
	VEC(struct block *) staged_blocks;

	pthread_mutex_t lock;
	VEC(struct remark) remarks;
};

struct source_request {
	const char *path;    /* must outlive the recording; "-" is standard input */
	int64_t time_offset; /* on top of that of the options */
	uint64_t clock_rate; /* in place of that of the options, unless it is 0 */
	bool has_failed;     /* set on the one that an error is about */
};

/* Reads the facts and no events. On failure it returns NULL, and sets has_failed in one of the @requests. */
struct recording *recording_open(struct source_request *requests, size_t count, const struct open_options *options,
				 struct error *err);
void recording_close(struct recording *recording);
void source_free(struct source *source);

/* Replaces @out with text @number. A failure is also noted as damage. */
bool recording_load_text(struct recording *recording, uint32_t number, struct text *out, struct error *err);

/* Returns the stored size of all streams. For a source that is still being scanned, it counts the expected size. */
uint64_t recording_stored_size(struct recording *recording);
/* Returns NULL if the source has no saved name for the task. */
const struct task_name *source_saved_name(const struct source *source, int32_t task);

void source_replace_saved_name(struct source *source, int32_t task, struct task_name name);

/* Works out again what follows from the sources' facts and types, after a declaration has changed those. */
void recording_sum_up(struct recording *recording);

/* Drops the summaries and totals of the stream's blocks, so that it can be indexed again. */
void stream_forget_index(struct stream *stream);

static inline bool recording_has_several(const struct recording *recording)
{
	return recording->sources.count > 1;
}

static inline bool recording_is_scanned(const struct recording *recording)
{
	return !recording->scans_left;
}

/* Returns the earliest scanned_until of the sources that are being scanned, or INT64_MAX if there are none. */
int64_t recording_scanned_until(const struct recording *recording);

static inline bool stream_is_hidden(const struct stream *stream)
{
	return stream->is_side_band && !stream->recording->catalog.shows_side_band;
}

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

/* Says whether the stream has all the blocks that stream_extend() could find. A scan may still add some. */
bool stream_is_listed(const struct stream *stream);

/* Looks for some more blocks, which takes a millisecond or so. Any thread may call it. */
void stream_extend(struct stream *stream);

/* Extends the stream as far as needed. Returns NULL if it ends before that block, or a scan has yet to find it. */
struct block *stream_find_block(struct stream *stream, uint32_t number);

static inline bool block_is_stitched(const struct block *block)
{
	return block->number < atomic_load_explicit(&block->stream->stitched, memory_order_acquire);
}

/* Replaces @out with the block's rows. Any thread may call it. It cannot fail: what is unreadable becomes a gap row. */
void block_decode(const struct block *block, struct events *out);
