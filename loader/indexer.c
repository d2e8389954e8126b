#include "loader/indexer.h"

#include "loader/summary.h"

enum { BLOCKS_PER_STEP = 4 };

static void add_marks(struct stream_totals *totals, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->mark_count; i++) {
		const struct mark *mark = &summary->marks[i];

		totals->damages += !!mark->damage;
		totals->losses += !mark->damage;
		if (mark->lost != COUNT_UNKNOWN)
			totals->lost += (uint64_t)mark->lost;
		else
			totals->uncounted_losses += !mark->damage;
	}
}

static void stitch(struct stream *stream, struct block *block, const struct summary *summary)
{
	struct stream_totals *totals = &stream->totals;

	block->carry_in = stream->carry;
	block->events_before = totals->events;
	stream->carry.latest_time = MAX(stream->carry.latest_time, summary->last_order);
	if (summary->last_task != TASK_CARRIED)
		stream->carry.task = summary->last_task;

	if (summary->event_count) {
		if (!totals->events)
			totals->first_time = summary->first_order;
		totals->last_time = stream->carry.latest_time;
		totals->steps_back += summary->steps_back + (summary->first_order < stream->previous_time);
		stream->previous_time = MIN(summary->last_time, summary->last_order);
	}
	totals->events += summary->event_count;
	totals->plain_size += block->plain_size;
	add_marks(totals, summary);
	atomic_store_explicit(&stream->stitched, block->number + 1, memory_order_release);
}

static void stitch_ready_blocks(struct indexer *indexer, struct stream *stream)
{
	while (stream->stitched < stream->block_count) {
		struct block *block = stream_block(stream, stream->stitched);
		const struct summary *summary = block_known_summary(block);

		if (!summary)
			break;
		stitch(stream, block, summary);
		indexer->events_done += summary->event_count;
		indexer->bytes_done += block->stored_size;
	}
}

static int64_t current_horizon(struct recording *recording)
{
	int64_t complete_until = recording->complete_until;
	int64_t horizon = MIN(complete_until, HORIZON_END - 1);
	bool is_whole = true;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct stream *stream = recording_stream(recording, i);

		if (!stream->is_complete || stream->stitched < stream->block_count) {
			horizon = MIN(horizon, stream->carry.latest_time);
			is_whole = false;
		}
	}
	return is_whole ? HORIZON_END : horizon;
}

/* With the lock held. One thread tells the listener, with the lock released; the others carry on indexing. */
static void publish(struct indexer *indexer)
{
	if (indexer->is_publishing)
		return;
	indexer->is_publishing = true;
	for (int64_t horizon; (horizon = current_horizon(indexer->recording)) > indexer->horizon;) {
		pthread_mutex_unlock(&indexer->lock);
		indexer->listener(indexer->listener_context, horizon);
		pthread_mutex_lock(&indexer->lock);
		indexer->horizon = horizon;
	}
	indexer->is_publishing = false;
}

static struct stream *furthest_behind(struct recording *recording)
{
	struct stream *best = NULL;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);

		if (stream->is_complete && stream->claimed >= stream->block_count)
			continue;
		if (!best || stream->in_flight < best->in_flight ||
		    (stream->in_flight == best->in_flight && stream->carry.latest_time < best->carry.latest_time))
			best = stream;
	}
	return best;
}

static bool index_step(void *context)
{
	struct indexer *indexer = context;
	uint32_t stream_count = indexer->recording->stream_count;

	pthread_mutex_lock(&indexer->lock);
	struct stream *stream = furthest_behind(indexer->recording);

	if (stream) {
		uint32_t first = stream->claimed;
		block_handler *handler = indexer->handler;
		void *handler_context = indexer->handler_context;
		/* One block of each stream is all that the first rows need, and a handler's user is close behind. */
		uint32_t end = first + (first && !handler ? BLOCKS_PER_STEP : 1);
		struct block *block;

		stream->claimed = end;
		stream->in_flight++;
		indexer->handlers_running += !!handler;
		pthread_mutex_unlock(&indexer->lock);
		for (uint32_t number = first; number < end && (block = stream_find_block(stream, number)); number++) {
			if (handler)
				handler(handler_context, block);
			block_summary(block);
		}
		pthread_mutex_lock(&indexer->lock);
		indexer->handlers_running -= !!handler;
		stream->in_flight--;
		stitch_ready_blocks(indexer, stream);
	}
	publish(indexer);
	pthread_cond_broadcast(&indexer->advanced);
	pthread_mutex_unlock(&indexer->lock);
	/* Another thread may have found nothing to do, and so ended the job, just before these streams came. */
	if (stream_count != indexer->recording->stream_count)
		pool_submit(indexer->pool, &indexer->indexing);
	return stream;
}

static bool list_step(void *context)
{
	struct indexer *indexer = context;
	uint32_t count = indexer->recording->stream_count;

	for (uint32_t tries = 0, first = indexer->next_to_list++; tries < count; tries++) {
		struct stream *stream = recording_stream(indexer->recording, (first + tries) % count);

		if (!stream->is_complete) {
			stream_extend(stream);
			return true;
		}
	}
	return false;
}

void indexer_start(struct indexer *indexer, struct recording *recording, struct pool *pool, horizon_listener *listener,
		   void *context)
{
	*indexer = (struct indexer){
		.recording = recording,
		.pool = pool,
		.indexing = { index_step, indexer, URGENCY_INDEX },
		.listing = { list_step, indexer, URGENCY_AWAITED },
		.listener = listener,
		.listener_context = context,
		.horizon = NO_TIME,
	};
	pthread_mutex_init(&indexer->lock, NULL);
	pthread_cond_init(&indexer->advanced, NULL);
	pool_submit(pool, &indexer->indexing);
}

void indexer_list_blocks(struct indexer *indexer)
{
	pool_submit(indexer->pool, &indexer->listing);
}

void indexer_set_handler(struct indexer *indexer, block_handler *handler, void *context)
{
	pthread_mutex_lock(&indexer->lock);
	indexer->handler = NULL;
	while (indexer->handlers_running)
		pthread_cond_wait(&indexer->advanced, &indexer->lock);
	indexer->handler = handler;
	indexer->handler_context = context;
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_wait(struct indexer *indexer, int64_t time)
{
	if (indexer->horizon > time)
		return;
	pthread_mutex_lock(&indexer->lock);
	while (indexer->horizon <= time && !indexer_is_done(indexer))
		pthread_cond_wait(&indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_wait_block(struct indexer *indexer, const struct block *block)
{
	if (block_is_stitched(block))
		return;
	pthread_mutex_lock(&indexer->lock);
	while (!block_is_stitched(block))
		pthread_cond_wait(&indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
}

double indexer_progress(const struct indexer *indexer)
{
	double done = (double)indexer->bytes_done / (double)(recording_stored_size(indexer->recording) + 1);

	return indexer_is_done(indexer) ? 1 : MIN(done, 0.99);
}

struct stream_totals indexer_totals(struct indexer *indexer, const struct stream *stream)
{
	pthread_mutex_lock(&indexer->lock);
	struct stream_totals totals = stream->totals;
	pthread_mutex_unlock(&indexer->lock);
	return totals;
}
