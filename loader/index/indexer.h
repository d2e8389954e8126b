/*
 * The one pass over a recording: the pool summarises every block, always taking the stream that is furthest behind,
 * and a serial stitch gives each block what it inherits. So the index is final up to a horizon that moves forward.
 *
 * A pass that decodes every block anyway can *lead* the indexer, so that nothing is decoded twice. The indexer then
 * takes only a sample of the first blocks itself, and stitches those that the pass has summarised. Whoever waits for
 * the index ends that, so no wait depends on a pass.
 */
#pragma once

#include "base/threads/progress.h"
#include "loader/index/stream_queue.h"
#include "loader/recording.h"

#define HORIZON_END INT64_MAX

/* The listener is called on the pool, never twice at once, just before the horizon moves to this time. */
typedef void horizon_listener(void *context, int64_t horizon);

/*
 * The handler is called on the pool for each block, just before the indexer would decode it. It may decode the block
 * itself, to use the rows.
 */
typedef void block_handler(void *context, struct block *block);

/* These totals are kept for a buffer whose streams have events of several CPUs. */
struct cpu_totals {
	const struct buffer *buffer;
	uint16_t cpu;
	struct stream_totals totals;
};

struct indexer {
	struct recording *recording;
	struct pool *pool;
	struct job indexing, listing, scanning;
	horizon_listener *listener;
	void *listener_context;

	/*
	 * Every row that is ordered before this time is in a stitched block. It is HORIZON_END when the index is whole.
	 */
	_Atomic(int64_t) horizon;
	_Atomic(uint64_t) events_done, side_band_done, bytes_done;
	_Atomic(uint32_t) next_to_list, next_to_scan;

	pthread_mutex_t lock;
	pthread_cond_t advanced, finished;
	/* A stream's time in either queue is brought up to date only when it comes first. */
	struct stream_queue unfinished; /* the streams that are not wholly stitched */
	struct stream_queue idle;	/* those with unclaimed blocks that no thread works on */
	VEC(struct stream *) busy;
	uint32_t streams_followed, streams_offered; /* how many have been added to each of the queues */
	bool is_publishing;
	struct idmap cpu_numbers;
	VEC(struct cpu_totals) cpus;
	block_handler *handler;
	void *handler_context;
	unsigned handlers_running, leaders;
	bool is_hurried; /* so it follows no leader */
};

/* The indexer runs until it is done or the pool is freed. */
void indexer_start(struct indexer *indexer, struct recording *recording, struct pool *pool, horizon_listener *listener,
		   void *context);

/* Call it only after the pool is freed. */
void indexer_free(struct indexer *indexer);

/* Starts finding every stream's blocks ahead of indexing them, as jumps in time and to the end need that. */
void indexer_list_blocks(struct indexer *indexer);

/* Takes its jobs off the pool. */
void indexer_stop(struct indexer *indexer);

/* @handler may be NULL. Once this returns, the previous handler is no longer running. */
void indexer_set_handler(struct indexer *indexer, block_handler *handler, void *context);

/* A leader calls indexer_take() after it has summarised some of a stream's blocks, or has found its end. */
void indexer_lead(struct indexer *indexer);
void indexer_take(struct indexer *indexer, struct stream *stream);
void indexer_release(struct indexer *indexer);

/* These waits are a leader's. The first indexes on this thread what is missing for the horizon to pass @time. */
void indexer_reach(struct indexer *indexer, int64_t time);
void indexer_await_taken(struct indexer *indexer, const struct block *block);
bool indexer_await_sample(struct indexer *indexer, const struct progress *progress);

/* Makes the index as soon as possible, whoever leads. All the waits below do that too. */
void indexer_hurry(struct indexer *indexer);

/* Adds a block that was staged and has its summary to a whole index, which is thus whole all the time. */
void indexer_append(struct indexer *indexer, struct block *block);

static inline bool indexer_is_done(const struct indexer *indexer)
{
	return indexer->horizon == HORIZON_END;
}

/* Waits until the horizon is past @time, or the index is whole. */
void indexer_wait(struct indexer *indexer, int64_t time);

/* Waits until the index is whole. Returns false if @progress stopped the wait. */
bool indexer_wait_done(struct indexer *indexer, const struct progress *progress);

void indexer_wait_scanned(struct indexer *indexer);
void indexer_wait_block(struct indexer *indexer, const struct block *block);

/* Returns a share from 0 to 1. */
double indexer_progress(const struct indexer *indexer);

/* Returns the totals of the stream's blocks that are stitched so far. */
struct stream_totals indexer_totals(struct indexer *indexer, const struct stream *stream);

/* Returns a copy of the totals so far, in no order. The caller frees it. */
struct cpu_totals *indexer_cpu_totals(struct indexer *indexer, size_t *count);

void totals_add(struct stream_totals *sum, const struct stream_totals *part);
