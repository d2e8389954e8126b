/* An open recording with all that works on it: the pool, the index, the block cache and task names. */
#pragma once

#include "loader/index/cache.h"
#include "loader/index/indexer.h"
#include "loader/index/summary.h"
#include "loader/plugins/plugins.h"
#include "model/names.h"

struct trace_options {
	struct open_options open;
	struct plugin_options plugins; /* its lists must outlast the trace */
	unsigned threads;	       /* 0 for one on each CPU */
	bool is_interactive;	       /* the caller's thread has keys to answer, and may jump anywhere */
};

struct trace {
	struct recording *recording;
	struct pool *pool;
	struct indexer indexer;
	struct cache cache;
	struct names *names;
	struct syscall_catalog *syscalls;
	struct messages *messages;
	struct plugin_options plugin_options;
	struct plugins *plugins;
	bool is_interactive;
	bool is_scan_awaited; /* false if the caller cannot wait for a scan, and takes a guess */

	_Atomic(int64_t) settled_until; /* see trace_known_until(); INT64_MAX unless the recording grows */

	struct job symbol_loading;
	atomic_bool are_symbols_claimed;
	pthread_mutex_t formatters_lock;
	struct formatter *idle_formatters;
};

/* One row, decoded. It borrows from a block in the cache. */
struct row {
	struct position position;
	const struct stream *stream;
	const struct event_type *type;
	const struct events *events; /* all those of its block */
	const struct event *event;
	const struct gap_row *gap_row; /* NULL if it is an event */
	struct slice payload;
	int32_t task; /* TASK_CARRIED only until its block is stitched */
};

/* A row that keeps its block in the cache until it is freed. */
struct held_row {
	struct row row;
	struct cache *cache;
	struct cached_block *cached;
};

/* Returns at once, with indexing under way. */
struct trace *trace_open(struct source_request *requests, size_t count, const struct trace_options *options,
			 struct error *err);
struct trace *trace_start(struct recording *recording, const struct trace_options *options);
void trace_close(struct trace *trace);

/* Loads the symbols on the pool, for a caller that is about to print. */
void trace_prefetch_symbols(struct trace *trace);

static inline bool trace_is_indexed(const struct trace *trace)
{
	return indexer_is_done(&trace->indexer);
}

static inline void trace_wait_indexed(struct trace *trace)
{
	indexer_wait_done(&trace->indexer, NULL);
}

/*
 * Returns the time up to which the rows are known, and no more are expected: the horizon of the index, or for a
 * recording that grows, a moment ago. It is INT64_MAX once all are known, and INT64_MIN while none is.
 */
int64_t trace_known_until(const struct trace *trace);

static inline bool trace_grows(const struct trace *trace)
{
	return trace->settled_until != INT64_MAX;
}

/* Is it an ordinary file, of which only a part has been read so far? */
static inline bool trace_is_in_parts(const struct trace *trace)
{
	return trace_grows(trace) && trace->recording->sources.at[0]->growth.kind == GROWS_IN_PARTS;
}

/* Does it grow as events happen, so that its end cannot be waited for? */
static inline bool trace_is_live(const struct trace *trace)
{
	return trace_grows(trace) && !trace_is_in_parts(trace);
}

/*
 * Returns the earliest time in the blocks that have come since the recording had @blocks_seen, or INT64_MAX if none
 * has. It brings that count up to date.
 */
int64_t trace_earliest_new_time(struct trace *trace, uint32_t *blocks_seen);

/* Calls @visit on the blocks that have come since the recording had @blocks_seen, and brings that count up to date. */
void trace_visit_new_blocks(struct trace *trace, uint32_t *blocks_seen,
			    void (*visit)(void *context, struct block *block), void *context);

/* For a declaration: drops all that was worked out from the types, or from the blocks too. No formatter may be out. */
void trace_renew_types(struct trace *trace);
void trace_renew_index(struct trace *trace);

/* Returns how many of the stream's first blocks it takes to have all its rows up to @time. They must be indexed. */
uint32_t trace_blocks_until(struct stream *stream, int64_t time);

/* Returns the totals so far of all streams that are shown. The times are never those of the side band. */
struct stream_totals trace_totals(struct trace *trace);
/* Returns the totals of @source, or of all sources if that is NULL. They never include the side band. */
struct stream_totals trace_source_totals(struct trace *trace, const struct source *source);

/* Returns the time of the first event, or 0 if there is none. It needs only the scan and each stream's first block. */
int64_t trace_first_time(struct trace *trace);

/* Are times to be read and shown as ticks, not seconds? The first buffer that has data decides. */
bool trace_is_in_ticks(const struct trace *trace);

/* Returns false if no event was recorded with a time. */
bool trace_has_time(const struct trace *trace);

static inline struct block *trace_block(const struct trace *trace, const struct position *position)
{
	return stream_block(recording_stream(trace->recording, position->stream), position->block);
}

static inline int32_t block_resolve_task(const struct block *block, int32_t task)
{
	return UNLIKELY(task == TASK_CARRIED) && block_is_stitched(block) ? block->carry_in.task : task;
}

/* @floor is block_floor(), which a caller with many rows works out once. */
static inline struct row row_in_block(const struct block *block, int64_t floor, const struct events *events,
				      uint32_t index)
{
	const struct event *event = &events->rows.at[index];
	int64_t order = events_order(events, index);

	return (struct row){
		.position = { .time = MAX(floor, order),
			      .stream = block->stream->number,
			      .block = block->number,
			      .row = index },
		.stream = block->stream,
		.type = recording_type(block->stream->recording, event->type),
		.events = events,
		.event = event,
		.gap_row = UNLIKELY(type_number_is_gap_row(event->type)) ? &events->gap_rows.at[event->offset] : NULL,
		.payload = events_payload(events, event),
		.task = block_resolve_task(block, event->task),
	};
}

/* Returns NULL unless a profiler recorded the row. */
static inline const struct sample *row_sample(const struct row *row)
{
	return row->type->has_frames ? &row->events->samples.at[row->position.row] : NULL;
}

static inline bool row_has_chain(const struct row *row)
{
	return UNLIKELY(row->type->has_frames) && row_sample(row)->chain_at;
}

/* Returns the words that the sample itself holds. formatter_frames() has the whole chain. */
static inline struct slice row_recorded_chain(const struct row *row, const struct sample *sample)
{
	return (struct slice){ row->events->data.at + sample->chain_at, sample->chain_length * sizeof(uint64_t) };
}

/* @position must be that of a row. This decodes its block, unless that is in the cache. */
struct held_row trace_row(struct trace *trace, const struct position *position);
void held_row_free(struct held_row *held);

/* Returns the row's type, task and CPU, with no decoding. */
const struct key *trace_key(struct trace *trace, const struct position *position);

/*
 * These find the next row of the same stream and CPU in that @direction. Where a stream has several CPUs, they look
 * only a short way. trace_step_on_cpu() leaves the position's time as it was.
 */
bool trace_step_on_cpu(struct trace *trace, struct position *at, int direction);
bool trace_neighbour(struct trace *trace, struct position position, int direction, struct held_row *neighbour);
