#include "model/pass/block_pass.h"

#include <unistd.h>

#include "base/clock.h"

enum { BLOCKS_PER_STEP = 4, REPORT_INTERVAL_NS = 10 * 1000 * 1000, INDEX_POLL_US = 500 };

struct block_pass {
	const struct event_range *event_range;
	block_pass_visitor *visit;
	void *context;
	VEC(struct block *) blocks;
	atomic_bool *is_working; /* by worker */
	_Atomic(size_t) claimed;

	pthread_mutex_t lock;
	pthread_cond_t ended;
	size_t finished;
	bool has_failed;
};

static bool is_within(const struct event_range *event_range, const struct position *position)
{
	return !position_before(position, &event_range->from) && position_before(position, &event_range->to);
}

bool event_range_has(const struct event_range *event_range, const struct position *position)
{
	if (!is_within(event_range, position))
		return false;
	const struct row_bitmap *picks =
		selection_bitmap(event_range->selection, trace_block(event_range->trace, position));

	return picks && row_bitmap_has(picks, position->row);
}

void row_bitmap_count_keys(const struct row_bitmap *picks, const struct summary *summary, uint32_t *counts)
{
	memset(counts, 0, summary->key_count * sizeof(*counts));
	if (picks == &row_bitmap_all && summary->key_size == 1) {
		const uint8_t *keys = summary->keys;

		for (size_t row = 0, rows = summary->row_count; row < rows; row++)
			counts[keys[row]]++;
		return;
	}
	each_picked_row(row, picks, summary)
		counts[summary_key(summary, (size_t)row)]++;
}

/* For a block that an end of the event range runs through. The caller frees it. */
static struct row_bitmap *narrow(const struct event_range *event_range, struct block *block,
				 const struct row_bitmap *picks)
{
	const struct summary *summary = block_summary(block);
	struct row_bitmap *within =
		memory_zeroed(1, sizeof(*within) + (summary->row_count / 64 + 1) * sizeof(uint64_t));
	struct cached_block *cached = cache_get(&event_range->trace->cache, block);

	each_picked_row(index, picks, summary) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		within->bits[index / 64] |= (uint64_t)is_within(event_range, &row.position) << index % 64;
	}
	cache_put(&event_range->trace->cache, cached);
	return within;
}

static bool visit_block(const struct block_pass *block_pass, unsigned worker, struct formatter *formatter,
			struct block *block)
{
	const struct event_range *event_range = block_pass->event_range;
	int64_t first = block_first_order(block), last = block_last_order(block);

	if (!block_summary(block)->row_count || last < event_range->from.time || first > event_range->to.time)
		return true;
	const struct row_bitmap *picks = selection_bitmap(event_range->selection, block);

	if (!picks || picks == &row_bitmap_none)
		return picks;
	bool is_inside =
		(first > event_range->from.time || event_range->from.time == INT64_MIN) && last < event_range->to.time;
	struct row_bitmap *narrowed = is_inside ? NULL : narrow(event_range, block, picks);
	bool goes_on = block_pass->visit(block_pass->context, worker, formatter, block, narrowed ? narrowed : picks);

	free(narrowed);
	return goes_on;
}

static bool block_pass_step(void *context)
{
	struct block_pass *block_pass = context;
	struct trace *trace = block_pass->event_range->trace;
	size_t first = atomic_fetch_add(&block_pass->claimed, BLOCKS_PER_STEP);
	size_t end = MIN(first + BLOCKS_PER_STEP, block_pass->blocks.count);
	unsigned worker = 0;
	bool goes_on = true;

	if (first >= end)
		return false;
	while (atomic_exchange(&block_pass->is_working[worker], true))
		worker = (worker + 1) % pool_threads(trace->pool);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	for (size_t i = first; i < end && goes_on; i++)
		goes_on = visit_block(block_pass, worker, formatter, block_pass->blocks.at[i]);
	formatter_return(formatter);
	block_pass->is_working[worker] = false;

	pthread_mutex_lock(&block_pass->lock);
	block_pass->finished += end - first;
	block_pass->has_failed |= !goes_on;
	if (block_pass->has_failed || block_pass->finished == block_pass->blocks.count)
		pthread_cond_signal(&block_pass->ended);
	pthread_mutex_unlock(&block_pass->lock);
	return goes_on;
}

static bool may_go_on(const struct progress *progress, double done)
{
	return !progress->report || progress->report(progress->context, done);
}

static bool await_end(struct block_pass *block_pass, const struct progress *progress, double start)
{
	bool goes_on = true;

	pthread_mutex_lock(&block_pass->lock);
	while (goes_on && !block_pass->has_failed && block_pass->finished < block_pass->blocks.count) {
		int64_t wake = clock_now() + REPORT_INTERVAL_NS;

		pthread_cond_clockwait(&block_pass->ended, &block_pass->lock, CLOCK_MONOTONIC,
				       &(struct timespec){ wake / SECOND, wake % SECOND });
		double done = (double)block_pass->finished / (double)block_pass->blocks.count;

		pthread_mutex_unlock(&block_pass->lock);
		goes_on = may_go_on(progress, start + (1 - start) * done);
		pthread_mutex_lock(&block_pass->lock);
	}
	goes_on &= !block_pass->has_failed;
	pthread_mutex_unlock(&block_pass->lock);
	return goes_on;
}

bool block_pass_run(const struct event_range *event_range, block_pass_visitor *visit, void *context,
		    const struct progress *progress)
{
	struct trace *trace = event_range->trace;
	double indexing_share = trace_is_indexed(trace) ? 0 : 0.5;

	for (; !trace_is_indexed(trace); usleep(INDEX_POLL_US))
		if (!may_go_on(progress, indexing_share * indexer_progress(&trace->indexer)))
			return false;
	struct block_pass block_pass = { .event_range = event_range,
					 .visit = visit,
					 .context = context,
					 .is_working = NEW_ARRAY(atomic_bool, pool_threads(trace->pool)),
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .ended = PTHREAD_COND_INITIALIZER };
	struct job job = { .step = block_pass_step,
			   .context = &block_pass,
			   .urgency = progress->is_background ? URGENCY_IDLE : URGENCY_AWAITED };

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++)
			vec_push(block_pass.blocks, stream_block(stream, number));
	}
	pool_submit(trace->pool, &job);
	bool is_done = await_end(&block_pass, progress, indexing_share);

	pool_cancel(trace->pool, &job);
	vec_free(block_pass.blocks);
	free(block_pass.is_working);
	return is_done;
}
