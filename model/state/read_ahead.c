#include "model/state/read_ahead.h"

#include "loader/index/stream_queue.h"
#include "model/order/seek.h"
#include "model/state/event_map_private.h"
#include "model/times.h"

enum {
	/* A long batch costs less locking, but every stream holds one. */
	BYTES_OF_ALL_BATCHES = 4 << 20,
	MOST_BYTES_OF_A_BATCH = 256 << 10,
	MOST_BLOCKS_OF_A_BATCH = 8,
	BATCHES_AHEAD_PER_THREAD = 4,
	FEW_STREAMS = 64,
};

struct stream_reading {
	struct stream *stream;
	uint32_t next_block, blocks_per_batch;
	struct batch *given;	    /* the one that the caller has */
	struct batch *first, *last; /* those that are claimed and not yet given */
	unsigned unfinished;
	int64_t read_until;    /* the last time of the batches that are ready */
	uint64_t batch_length; /* the time that the latest of those took up */
	bool has_begun, has_ended;
};

struct read_ahead {
	struct event_map *event_map;
	struct position from;
	int64_t until;
	struct job job;

	pthread_mutex_t lock;
	pthread_cond_t finished;
	struct stream_reading *streams;
	uint32_t stream_count;
	uint32_t streams_begun;	   /* each stream's first batch comes before any second */
	struct stream_queue turns; /* those whose first batch is ready, by about when their next one begins */
	unsigned ahead, most_ahead;
	bool is_idle; /* the job has ended, as there was nothing to claim */
	struct batch *spare;
};

static bool has_row_to_read(const struct event_map *event_map, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->key_count; i++)
		if (event_map->is_read[summary->dictionary[i].type])
			return true;
	return false;
}

static uint32_t first_row_from(const struct position *from, const struct block *block, int64_t floor,
			       const struct events *events)
{
	uint32_t index = 0;

	for (; index < events->rows.count; index++) {
		struct position position = row_in_block(block, floor, events, index).position;

		if (!position_before(&position, from))
			break;
	}
	return index;
}

/* Every stream holds a batch, so with many of them it pays to count the rows that will be read. */
static void make_room(const struct read_ahead *reading, struct batch *batch, const struct events *events)
{
	size_t wanted = batch->events.count + events->rows.count + 1;

	if (reading->stream_count <= FEW_STREAMS || wanted <= batch->events.capacity) {
		vec_reserve(batch->events, wanted);
		return;
	}
	vec_each(row, events->rows)
		wanted -= !reading->event_map->is_read[row->type];
	if (wanted <= batch->events.capacity)
		return;
	batch->events.capacity = wanted + wanted / 8;
	batch->events.at = memory_resize(batch->events.at, batch->events.capacity, sizeof(struct state_event));
}

static void read_rows(const struct read_ahead *reading, struct formatter *formatter, struct block *block,
		      struct batch *batch)
{
	struct event_map *event_map = reading->event_map;
	struct trace *trace = event_map->trace;
	struct cached_block *cached = cache_get(&trace->cache, block);
	const struct events *events = &cached->events;

	if (!block_is_stitched(block) && summary_has_carried_task(block_summary(block))) {
		indexer_take(&trace->indexer, block->stream);
		indexer_await_taken(&trace->indexer, block);
	}
	/* If the block is not stitched, the rest of its floor is added when the batch is given. */
	int64_t floor = block_is_stitched(block) ? block_floor(block) : batch->last_time;
	uint32_t first = first_row_from(&reading->from, block, floor, events);

	make_room(reading, batch, events);
	batch->events.count += event_map_read_block(event_map, formatter, block, floor, events, first,
						    batch->events.at + batch->events.count);
	cache_drop(&trace->cache, cached);
}

static void read_batch(const struct read_ahead *reading, struct batch *batch)
{
	struct trace *trace = reading->event_map->trace;
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);
	uint32_t number = batch->first_block;

	for (struct block *block; number < batch->end_block && (block = stream_find_block(batch->stream, number));
	     number++) {
		/* A saved index has the summary at less cost than the rows. */
		const struct summary *summary =
			trace->recording->saved_index ? block_summary(block) : block_known_summary(block);

		if (!summary || has_row_to_read(reading->event_map, summary))
			read_rows(reading, formatter, block, batch);
		summary = block_summary(block);
		batch->last_time = MAX(batch->last_time, summary->last_order);
		batch->rows += summary->row_count;
		batch->stored_size += block->stored_size;
		batch->has_gap_rows |= summary->gap_row_count > 0;
	}
	batch->is_last = number < batch->end_block;
	batch->end_block = number;
	formatter_return(formatter);
	indexer_take(&trace->indexer, batch->stream);
}

static int64_t next_time_of(const struct stream_reading *own)
{
	uint64_t length;
	int64_t time;

	if (__builtin_mul_overflow(own->batch_length, own->unfinished, &length) ||
	    __builtin_add_overflow(own->read_until, length, &time))
		return INT64_MAX;
	return time;
}

/* The lock is held here, and in the next three functions. */
static struct batch *claim(struct read_ahead *reading, struct stream_reading *own)
{
	struct batch *batch = reading->spare ?: NEW(struct batch);

	reading->spare = batch->next;
	*batch = (struct batch){ .stream = own->stream,
				 .first_block = own->next_block,
				 .end_block = own->next_block + own->blocks_per_batch,
				 .events = batch->events,
				 .last_time = NO_TIME };
	batch->events.count = 0;
	own->next_block = batch->end_block;
	*(own->first ? &own->last->next : &own->first) = batch;
	own->last = batch;
	own->unfinished++;
	reading->ahead++;
	return batch;
}

/* Returns the stream whose next batch will be wanted soonest, or NULL if there is none to read now. */
static struct stream_reading *choose_stream(struct read_ahead *reading)
{
	if (reading->ahead >= reading->most_ahead)
		return NULL;
	while (reading->streams_begun < reading->stream_count) {
		struct stream_reading *own = &reading->streams[reading->streams_begun++];

		if (!own->has_begun && !own->first)
			return own;
	}
	/* A turn's time is brought up to date only when it is at the top. */
	while (reading->turns.count) {
		const struct stream_time *top = reading->turns.at;
		struct stream_reading *own = &reading->streams[top->stream];

		if (own->has_ended || own->read_until > reading->until) {
			stream_queue_remove_first(&reading->turns);
		} else if (top->time < next_time_of(own)) {
			stream_queue_delay_first(&reading->turns, next_time_of(own));
		} else {
			return own;
		}
	}
	return NULL;
}

static void note_ready(struct read_ahead *reading, struct stream_reading *own, struct batch *batch)
{
	int64_t began = own->read_until;

	if (began == NO_TIME && batch->events.count)
		began = batch->events.at[0].position.time;
	if (began != NO_TIME && batch->last_time > began)
		own->batch_length = (uint64_t)batch->last_time - (uint64_t)began;
	own->read_until = MAX(own->read_until, batch->last_time);
	own->has_ended |= batch->is_last;
	own->unfinished--;
	batch->is_ready = true;
	if (!own->has_begun)
		stream_queue_add(&reading->turns, own->stream->number, own->read_until);
	own->has_begun = true;
	pthread_cond_signal(&reading->finished);
}

static void read_next_batch(struct read_ahead *reading, struct stream_reading *own)
{
	struct batch *batch = claim(reading, own);

	pthread_mutex_unlock(&reading->lock);
	read_batch(reading, batch);
	pthread_mutex_lock(&reading->lock);
	note_ready(reading, own, batch);
}

static bool read_step(void *context)
{
	struct read_ahead *reading = context;

	pthread_mutex_lock(&reading->lock);
	struct stream_reading *own = choose_stream(reading);

	if (own)
		read_next_batch(reading, own);
	else
		reading->is_idle = true;
	pthread_mutex_unlock(&reading->lock);
	return own;
}

static uint32_t blocks_per_batch(struct stream *stream, uint32_t stream_count)
{
	const struct block *first = stream_find_block(stream, 0);
	uint32_t bytes = MIN(BYTES_OF_ALL_BATCHES / stream_count, MOST_BYTES_OF_A_BATCH);

	return first ? CLAMP(bytes / (first->plain_size + 1), 1, MOST_BLOCKS_OF_A_BATCH) : 1;
}

/* Checkpoints follow the batches, so those must begin at the same blocks wherever a pass has paused. */
static uint32_t first_block(struct stream *stream, const struct position *from, uint32_t batch_blocks)
{
	uint32_t number = 0;

	if (from->time != INT64_MIN)
		seek_block(stream, from, NO_DEADLINE, &number);
	/* If the stream has ended, its last batch has been given, and its rows must not count again. */
	if (stream->is_complete && number == stream->block_count)
		return number;
	return number - number % batch_blocks;
}

struct read_ahead *read_ahead_start(struct event_map *event_map, const struct position *from, int64_t until,
				    enum urgency urgency)
{
	struct trace *trace = event_map->trace;
	struct read_ahead *reading = NEW(struct read_ahead);
	uint32_t count = trace->recording->stream_count;

	*reading = (struct read_ahead){ .event_map = event_map,
					.from = *from,
					.until = until,
					.job = { .step = read_step, .context = reading, .urgency = urgency },
					.lock = PTHREAD_MUTEX_INITIALIZER,
					.finished = PTHREAD_COND_INITIALIZER,
					.streams = NEW_ARRAY(struct stream_reading, count),
					.stream_count = count,
					.most_ahead = BATCHES_AHEAD_PER_THREAD * (pool_threads(trace->pool) + 1) };
	/* The caller reads too whenever it would wait. One thread too many would only take its CPU away in turns. */
	reading->job.most_threads = MAX(pool_threads(trace->pool) - 1, 1);
	for (uint32_t i = 0; i < count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		reading->streams[i] = (struct stream_reading){ .stream = stream,
							       .blocks_per_batch = blocks_per_batch(stream, count),
							       .read_until = NO_TIME };
		reading->streams[i].next_block = first_block(stream, from, reading->streams[i].blocks_per_batch);
	}
	pool_submit(trace->pool, &reading->job);
	return reading;
}

static void free_batches(struct batch *batch)
{
	while (batch) {
		struct batch *next = batch->next;

		vec_free(batch->events);
		free(batch);
		batch = next;
	}
}

void read_ahead_free(struct read_ahead *reading)
{
	pool_cancel(reading->event_map->trace->pool, &reading->job);
	for (uint32_t i = 0; i < reading->stream_count; i++) {
		free_batches(reading->streams[i].given);
		free_batches(reading->streams[i].first);
	}
	free_batches(reading->spare);
	free(reading->streams);
	vec_free(reading->turns);
	free(reading);
}

uint32_t read_ahead_stream_count(const struct read_ahead *reading)
{
	return reading->stream_count;
}

/* The batches before this one have been given, so its blocks are stitched, and it is known what they inherit. */
static void add_floor(struct batch *batch)
{
	if (batch->first_block == batch->end_block)
		return;
	int64_t floor = block_floor(stream_block(batch->stream, batch->first_block));

	batch->last_time = MAX(batch->last_time, floor);
	for (size_t i = 0; i < batch->events.count && batch->events.at[i].position.time < floor; i++)
		batch->events.at[i].position.time = floor;
}

const struct batch *read_ahead_next(struct read_ahead *reading, uint32_t stream)
{
	struct stream_reading *own = &reading->streams[stream];

	pthread_mutex_lock(&reading->lock);
	if (own->given) {
		own->given->next = reading->spare;
		reading->spare = own->given;
	}
	while (!own->first || !own->first->is_ready) {
		struct stream_reading *wanted = own->first ? choose_stream(reading) : own;

		if (wanted)
			read_next_batch(reading, wanted);
		else
			pthread_cond_wait(&reading->finished, &reading->lock);
	}
	own->given = own->first;
	own->first = own->given->next;
	own->given->next = NULL;
	reading->ahead--;
	/* Waking the pool for each batch would cost more than the batch. */
	bool wakes_pool = reading->is_idle && reading->ahead <= reading->most_ahead / 2;

	reading->is_idle &= !wakes_pool;
	pthread_mutex_unlock(&reading->lock);
	if (wakes_pool)
		pool_submit(reading->event_map->trace->pool, &reading->job);
	add_floor(own->given);
	return own->given;
}
