#include "loader/index/indexer.h"

#include "loader/index/summary.h"
#include "loader/reader.h"

enum { BLOCKS_PER_STEP = 4, SAMPLE_EVENTS = 50000 };

void totals_add(struct stream_totals *sum, const struct stream_totals *part)
{
	if (part->events) {
		sum->first_time = sum->events ? MIN(sum->first_time, part->first_time) : part->first_time;
		sum->last_time = sum->events ? MAX(sum->last_time, part->last_time) : part->last_time;
	}
	sum->events += part->events;
	sum->lost += part->lost;
	sum->losses += part->losses;
	sum->uncounted_losses += part->uncounted_losses;
	sum->damages += part->damages;
	sum->repeats += part->repeats;
	sum->steps_back += part->steps_back;
	sum->plain_size += part->plain_size;
}

static void add_gap_row(struct stream_totals *totals, const struct gap_row *gap_row)
{
	if (gap_row->is_repeat) {
		totals->repeats++;
		return;
	}
	totals->damages += !!gap_row->damage;
	totals->losses += !gap_row->damage;
	if (gap_row->lost != COUNT_UNKNOWN)
		totals->lost += (uint64_t)gap_row->lost;
	else
		totals->uncounted_losses += !gap_row->damage;
}

static struct stream_totals *totals_of_cpu(struct indexer *indexer, const struct buffer *buffer, uint16_t cpu)
{
	uint32_t number = idmap_add(&indexer->cpu_numbers, (uint64_t)buffer->number << 16 | cpu);

	if (number == indexer->cpus.count)
		vec_push(indexer->cpus, (struct cpu_totals){ .buffer = buffer, .cpu = cpu });
	return &indexer->cpus.at[number].totals;
}

/*
 * Adds a block with events of several CPUs to each CPU's totals. Its shares are then freed, unless they will be saved.
 */
static void add_to_cpu_totals(struct indexer *indexer, const struct buffer *buffer, struct summary *summary)
{
	for (const struct cpu_share *share = summary->cpu_shares;
	     share && share < summary->cpu_shares + summary->cpu_share_count; share++)
		totals_add(totals_of_cpu(indexer, buffer, share->cpu),
			   &(struct stream_totals){ .events = share->events,
						    .first_time = share->first_order,
						    .last_time = share->last_order });
	for (uint32_t i = 0; i < summary->gap_row_count; i++)
		add_gap_row(totals_of_cpu(indexer, buffer, summary->gap_rows[i].cpu), &summary->gap_rows[i]);
	if (buffer->source->options.index_use == INDEX_TO_BE_SAVED)
		return;
	free(summary->cpu_shares);
	summary->cpu_shares = NULL;
}

/* Hands the block what it inherits from those before it, and adds it to the stream's totals. The lock is held. */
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
			totals->first_time = summary->first_event_order;
		totals->last_time = MAX(block->carry_in.latest_time, summary->last_event_order);
		totals->steps_back += summary->steps_back + (summary->first_order < stream->previous_time);
		stream->previous_time = MIN(summary->last_time, summary->last_order);
	}
	totals->events += summary->event_count;
	totals->plain_size += block->plain_size;
	for (uint32_t i = 0; i < summary->gap_row_count; i++)
		add_gap_row(totals, &summary->gap_rows[i]);
	atomic_store_explicit(&stream->stitched, block->number + 1, memory_order_release);
}

static void stitch_ready_blocks(struct indexer *indexer, struct stream *stream)
{
	while (stream->stitched < stream->block_count) {
		struct block *block = stream_block(stream, stream->stitched);
		const struct summary *summary = block_known_summary(block);

		if (!summary)
			break;
		if (stream->cpu == CPU_UNKNOWN && !stream->is_side_band)
			add_to_cpu_totals(indexer, stream->buffer, block->summary);
		stitch(stream, block, summary);
		*(stream->is_side_band ? &indexer->side_band_done : &indexer->events_done) += summary->event_count;
		indexer->bytes_done += block->stored_size;
	}
	stream->claimed = MAX(stream->claimed, stream->stitched);
}

/*
 * The horizon is the latest stitched time of the stream that is furthest behind. During a scan there is none, as rows
 * of any time may yet turn up.
 */
static int64_t current_horizon(struct indexer *indexer)
{
	struct recording *recording = indexer->recording;
	struct stream_queue *queue = &indexer->unfinished;

	if (!recording_is_scanned(recording))
		return NO_TIME;
	while (indexer->streams_followed < recording->stream_count)
		stream_queue_add(queue, indexer->streams_followed++, NO_TIME);
	while (queue->count) {
		const struct stream *stream = recording_stream(recording, queue->at[0].stream);

		if (stream->is_complete && stream->stitched >= stream->block_count)
			stream_queue_remove_first(queue);
		else if (queue->at[0].time < stream->carry.latest_time)
			stream_queue_delay_first(queue, stream->carry.latest_time);
		else
			return MIN(stream->carry.latest_time, HORIZON_END - 1);
	}
	return HORIZON_END;
}

/*
 * Moves the horizon forward. The caller holds the lock. One thread tells the listener, with the lock released, and the
 * others carry on indexing.
 */
static void publish(struct indexer *indexer)
{
	if (indexer->is_publishing)
		return;
	indexer->is_publishing = true;
	for (int64_t horizon; (horizon = current_horizon(indexer)) > indexer->horizon;) {
		pthread_mutex_unlock(&indexer->lock);
		indexer->listener(indexer->listener_context, horizon);
		pthread_mutex_lock(&indexer->lock);
		indexer->horizon = horizon;
	}
	indexer->is_publishing = false;
	if (indexer_is_done(indexer))
		pthread_cond_broadcast(&indexer->finished);
}

static bool has_unclaimed_blocks(const struct stream *stream)
{
	return !stream_is_listed(stream) || stream->claimed < stream->block_count;
}

static bool is_behind(const struct stream *stream, int64_t needed_until)
{
	return !stream->claimed || stream->carry.latest_time <= needed_until;
}

/* A scan adds blocks to streams that had none left, so until it has ended, all are queued anew each time. */
static void offer_streams(struct indexer *indexer)
{
	struct recording *recording = indexer->recording;
	bool is_scanned = recording_is_scanned(recording);
	uint32_t count = recording->stream_count;

	if (indexer->streams_offered == count)
		return;
	indexer->idle.count = 0;
	for (uint32_t i = 0; i < count; i++) {
		const struct stream *stream = recording_stream(recording, i);

		if (!stream->in_flight && has_unclaimed_blocks(stream))
			stream_queue_add(&indexer->idle, i, stream->carry.latest_time);
	}
	indexer->streams_offered = is_scanned ? count : 0;
}

/* Returns the first of the idle queue, or NULL if no idle stream has unclaimed blocks. */
static struct stream *earliest_idle(struct indexer *indexer)
{
	struct stream_queue *queue = &indexer->idle;

	offer_streams(indexer);
	while (queue->count) {
		struct stream *stream = recording_stream(indexer->recording, queue->at[0].stream);

		if (!has_unclaimed_blocks(stream))
			stream_queue_remove_first(queue);
		else if (queue->at[0].time < stream->carry.latest_time)
			stream_queue_delay_first(queue, stream->carry.latest_time);
		else
			return stream;
	}
	return NULL;
}

/* Among the streams with unclaimed blocks, this prefers one that few threads work on, and then the earliest in time. */
static struct stream *furthest_behind(struct indexer *indexer, int64_t needed_until)
{
	struct stream *best = earliest_idle(indexer);

	/* Take it even if another thread has just found its end, as NULL would end the job for all streams. */
	if (best && is_behind(best, needed_until))
		return best;
	best = NULL;
	vec_each(busy, indexer->busy) {
		struct stream *stream = *busy;

		if (!has_unclaimed_blocks(stream) || !is_behind(stream, needed_until))
			continue;
		if (!best || stream->in_flight < best->in_flight ||
		    (stream->in_flight == best->in_flight && stream->carry.latest_time < best->carry.latest_time))
			best = stream;
	}
	return best;
}

/* @stream is the one that furthest_behind() has just returned. */
static void begin_work(struct indexer *indexer, struct stream *stream)
{
	if (stream->in_flight++)
		return;
	stream_queue_remove_first(&indexer->idle);
	vec_push(indexer->busy, stream);
}

static void end_work(struct indexer *indexer, struct stream *stream)
{
	size_t place = 0;

	if (--stream->in_flight)
		return;
	while (indexer->busy.at[place] != stream)
		place++;
	indexer->busy.at[place] = indexer->busy.at[--indexer->busy.count];
	stream_queue_add(&indexer->idle, stream->number, stream->carry.latest_time);
}

/* Claims a few blocks, summarises them without the lock, and stitches those that are then next in their stream. */
static bool index_some(struct indexer *indexer, int64_t needed_until)
{
	struct stream *stream = furthest_behind(indexer, needed_until);

	if (stream) {
		uint32_t first = stream->claimed;
		block_handler *handler = indexer->handler;
		void *handler_context = indexer->handler_context;
		/*
		 * A stream's first step takes one block, as that is all that the first rows need. So does every step
		 * with a handler, whose caller is waiting for each block.
		 */
		uint32_t end = first + (first && !handler ? BLOCKS_PER_STEP : 1);
		struct block *block;

		/* A scan may add more blocks later, and those must not count as claimed. */
		if (stream_is_listed(stream) && end > stream->block_count)
			end = stream->block_count;
		stream->claimed = end;
		begin_work(indexer, stream);
		indexer->handlers_running += !!handler;
		pthread_mutex_unlock(&indexer->lock);
		for (uint32_t number = first; number < end && (block = stream_find_block(stream, number)); number++) {
			if (handler)
				handler(handler_context, block);
			block_summary(block);
		}
		pthread_mutex_lock(&indexer->lock);
		indexer->handlers_running -= !!handler;
		stitch_ready_blocks(indexer, stream);
		end_work(indexer, stream);
	}
	publish(indexer);
	pthread_cond_broadcast(&indexer->advanced);
	return stream;
}

static bool index_step(void *context)
{
	struct indexer *indexer = context;

	pthread_mutex_lock(&indexer->lock);
	bool is_led = indexer->leaders && !indexer->is_hurried && indexer->events_done >= SAMPLE_EVENTS &&
		      recording_is_scanned(indexer->recording);
	bool has_worked = index_some(indexer, is_led ? INT64_MIN : INT64_MAX);

	pthread_mutex_unlock(&indexer->lock);
	return has_worked;
}

static bool list_step(void *context)
{
	struct indexer *indexer = context;
	uint32_t count = indexer->recording->stream_count;

	for (uint32_t tries = 0, first = indexer->next_to_list++; tries < count; tries++) {
		struct stream *stream = recording_stream(indexer->recording, (first + tries) % count);

		if (!stream_is_listed(stream)) {
			stream_extend(stream);
			return true;
		}
	}
	return false;
}

static bool scan_step(void *context)
{
	struct indexer *indexer = context;
	struct recording *recording = indexer->recording;
	size_t count = recording->sources.count;

	for (size_t tries = 0, first = indexer->next_to_scan++; tries < count; tries++) {
		struct source *source = recording->sources.at[(first + tries) % count];

		if (source->is_scanned || !source->reader->scan(source))
			continue;
		/* A pool of one thread indexes a pipe's blocks at once, while the spool still has them in memory. */
		while (pool_threads(indexer->pool) == 1 && !source->expected_size && index_step(indexer))
			continue;
		/* Threads that found nothing to do meanwhile may have ended either job. */
		pool_submit(indexer->pool, &indexer->scanning);
		pool_submit(indexer->pool, &indexer->indexing);
		return true;
	}
	return false;
}

void indexer_start(struct indexer *indexer, struct recording *recording, struct pool *pool, horizon_listener *listener,
		   void *context)
{
	*indexer = (struct indexer){
		.recording = recording,
		.pool = pool,
		.indexing = { .step = index_step, .context = indexer, .urgency = URGENCY_INDEX },
		.listing = { .step = list_step, .context = indexer, .urgency = URGENCY_AWAITED },
		.scanning = { .step = scan_step, .context = indexer, .urgency = URGENCY_AWAITED },
		.listener = listener,
		.listener_context = context,
		.horizon = NO_TIME,
	};
	pthread_mutex_init(&indexer->lock, NULL);
	pthread_cond_init(&indexer->advanced, NULL);
	pthread_cond_init(&indexer->finished, NULL);
	if (!recording_is_scanned(recording))
		pool_submit(pool, &indexer->scanning);
	pool_submit(pool, &indexer->indexing);
}

void indexer_free(struct indexer *indexer)
{
	idmap_free(&indexer->cpu_numbers);
	vec_free(indexer->cpus);
	vec_free(indexer->unfinished);
	vec_free(indexer->idle);
	vec_free(indexer->busy);
}

void indexer_stop(struct indexer *indexer)
{
	pool_cancel(indexer->pool, &indexer->scanning);
	pool_cancel(indexer->pool, &indexer->listing);
	pool_cancel(indexer->pool, &indexer->indexing);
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

void indexer_lead(struct indexer *indexer)
{
	pthread_mutex_lock(&indexer->lock);
	indexer->leaders++;
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_take(struct indexer *indexer, struct stream *stream)
{
	if (indexer_is_done(indexer))
		return;
	pthread_mutex_lock(&indexer->lock);
	stitch_ready_blocks(indexer, stream);
	publish(indexer);
	pthread_cond_broadcast(&indexer->advanced);
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_release(struct indexer *indexer)
{
	pthread_mutex_lock(&indexer->lock);
	indexer->leaders--;
	pthread_mutex_unlock(&indexer->lock);
	pool_submit(indexer->pool, &indexer->indexing);
}

void indexer_await_taken(struct indexer *indexer, const struct block *block)
{
	pthread_mutex_lock(&indexer->lock);
	while (!block_is_stitched(block))
		pthread_cond_wait(&indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
}

/* The sample has the first block of every stream. The lock is held. */
static bool has_sample(const struct indexer *indexer, uint32_t *streams_seen)
{
	struct recording *recording = indexer->recording;

	if (!recording_is_scanned(recording) || indexer->events_done < SAMPLE_EVENTS)
		return indexer_is_done(indexer);
	for (; *streams_seen < recording->stream_count; ++*streams_seen) {
		const struct stream *stream = recording_stream(recording, *streams_seen);

		if (!stream->stitched && (!stream->is_complete || stream->block_count))
			return false;
	}
	return true;
}

bool indexer_await_sample(struct indexer *indexer, const struct progress *progress)
{
	uint32_t streams_seen = 0;
	bool goes_on = true;

	pthread_mutex_lock(&indexer->lock);
	while (goes_on && !has_sample(indexer, &streams_seen))
		goes_on = progress_wait(progress, 0, &indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
	return goes_on;
}

void indexer_hurry(struct indexer *indexer)
{
	pthread_mutex_lock(&indexer->lock);
	bool was_led = indexer->leaders && !indexer->is_hurried;

	indexer->is_hurried = true;
	pthread_mutex_unlock(&indexer->lock);
	if (was_led)
		pool_submit(indexer->pool, &indexer->indexing);
}

void indexer_append(struct indexer *indexer, struct block *block)
{
	struct recording *recording = indexer->recording;

	pthread_mutex_lock(&indexer->lock);
	block->serial = recording->block_count;
	block->stream->block_count = block->number + 1;
	stitch_ready_blocks(indexer, block->stream);
	recording->block_count++;
	pthread_cond_broadcast(&indexer->advanced);
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_wait(struct indexer *indexer, int64_t time)
{
	if (indexer->horizon > time)
		return;
	indexer_hurry(indexer);
	pthread_mutex_lock(&indexer->lock);
	while (indexer->horizon <= time && !indexer_is_done(indexer))
		pthread_cond_wait(&indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_reach(struct indexer *indexer, int64_t time)
{
	pthread_mutex_lock(&indexer->lock);
	while (indexer->horizon <= time && !indexer_is_done(indexer))
		if (!index_some(indexer, time) && indexer->horizon <= time && !indexer_is_done(indexer))
			pthread_cond_wait(&indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
}

bool indexer_wait_done(struct indexer *indexer, const struct progress *progress)
{
	bool goes_on = true;

	if (indexer_is_done(indexer))
		return true;
	indexer_hurry(indexer);
	pthread_mutex_lock(&indexer->lock);
	while (goes_on && !indexer_is_done(indexer))
		goes_on = progress_wait(progress, indexer_progress(indexer), &indexer->finished, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
	return goes_on;
}

void indexer_wait_scanned(struct indexer *indexer)
{
	pthread_mutex_lock(&indexer->lock);
	while (!recording_is_scanned(indexer->recording))
		pthread_cond_wait(&indexer->advanced, &indexer->lock);
	pthread_mutex_unlock(&indexer->lock);
}

void indexer_wait_block(struct indexer *indexer, const struct block *block)
{
	if (block_is_stitched(block))
		return;
	indexer_hurry(indexer);
	indexer_await_taken(indexer, block);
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

struct cpu_totals *indexer_cpu_totals(struct indexer *indexer, size_t *count)
{
	pthread_mutex_lock(&indexer->lock);
	struct cpu_totals *copy = NEW_ARRAY(struct cpu_totals, *count = indexer->cpus.count);

	for (size_t i = 0; i < *count; i++)
		copy[i] = indexer->cpus.at[i];
	pthread_mutex_unlock(&indexer->lock);
	return copy;
}
