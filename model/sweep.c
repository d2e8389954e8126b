#include "model/sweep.h"

#include <unistd.h>

#include "base/clock.h"

enum { BLOCKS_PER_STEP = 4, REPORT_INTERVAL_NS = 10 * 1000 * 1000, INDEX_POLL_US = 500 };

struct sweep {
	const struct excerpt *excerpt;
	sweep_visitor *visit;
	void *context;
	VEC(struct block *) blocks;
	atomic_bool *is_working; /* by worker */
	_Atomic(size_t) claimed;

	pthread_mutex_t lock;
	pthread_cond_t ended;
	size_t finished;
	bool has_failed;
};

static bool is_within(const struct excerpt *excerpt, const struct position *position)
{
	return !position_before(position, &excerpt->from) && position_before(position, &excerpt->to);
}

bool excerpt_has(const struct excerpt *excerpt, const struct position *position)
{
	if (!is_within(excerpt, position))
		return false;
	const struct picks *picks = selection_picks(excerpt->selection, trace_block(excerpt->trace, position));

	return picks && picks_has(picks, position->row);
}

void picks_count_keys(const struct picks *picks, const struct summary *summary, uint32_t *counts)
{
	memset(counts, 0, summary->key_count * sizeof(*counts));
	if (picks == &picks_all && summary->key_size == 1) {
		const uint8_t *keys = summary->keys;

		for (size_t row = 0, rows = summary->row_count; row < rows; row++)
			counts[keys[row]]++;
		return;
	}
	each_picked_row(row, picks, summary)
		counts[summary_key(summary, (size_t)row)]++;
}

/* For a block that an end of the excerpt runs through. The caller frees it. */
static struct picks *narrow(const struct excerpt *excerpt, struct block *block, const struct picks *picks)
{
	const struct summary *summary = block_summary(block);
	struct picks *within = memory_zeroed(1, sizeof(*within) + (summary->row_count / 64 + 1) * sizeof(uint64_t));
	struct cached_block *cached = cache_get(&excerpt->trace->cache, block);

	each_picked_row(index, picks, summary) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		within->bits[index / 64] |= (uint64_t)is_within(excerpt, &row.position) << index % 64;
	}
	cache_put(&excerpt->trace->cache, cached);
	return within;
}

static bool visit_block(const struct sweep *sweep, unsigned worker, struct scribe *scribe, struct block *block)
{
	const struct excerpt *excerpt = sweep->excerpt;
	int64_t first = block_first_order(block), last = block_last_order(block);

	if (!block_summary(block)->row_count || last < excerpt->from.time || first > excerpt->to.time)
		return true;
	const struct picks *picks = selection_picks(excerpt->selection, block);

	if (!picks || picks == &picks_none)
		return picks;
	bool is_inside = (first > excerpt->from.time || excerpt->from.time == INT64_MIN) && last < excerpt->to.time;
	struct picks *narrowed = is_inside ? NULL : narrow(excerpt, block, picks);
	bool goes_on = sweep->visit(sweep->context, worker, scribe, block, narrowed ? narrowed : picks);

	free(narrowed);
	return goes_on;
}

static bool sweep_step(void *context)
{
	struct sweep *sweep = context;
	struct trace *trace = sweep->excerpt->trace;
	size_t first = atomic_fetch_add(&sweep->claimed, BLOCKS_PER_STEP);
	size_t end = MIN(first + BLOCKS_PER_STEP, sweep->blocks.count);
	unsigned worker = 0;
	bool goes_on = true;

	if (first >= end)
		return false;
	while (atomic_exchange(&sweep->is_working[worker], true))
		worker = (worker + 1) % pool_threads(trace->pool);
	struct scribe *scribe = scribe_borrow(trace, PRINT_ONE_LINE);

	for (size_t i = first; i < end && goes_on; i++)
		goes_on = visit_block(sweep, worker, scribe, sweep->blocks.at[i]);
	scribe_return(scribe);
	sweep->is_working[worker] = false;

	pthread_mutex_lock(&sweep->lock);
	sweep->finished += end - first;
	sweep->has_failed |= !goes_on;
	if (sweep->has_failed || sweep->finished == sweep->blocks.count)
		pthread_cond_signal(&sweep->ended);
	pthread_mutex_unlock(&sweep->lock);
	return goes_on;
}

static bool may_go_on(const struct progress *progress, double done)
{
	return !progress->report || progress->report(progress->context, done);
}

static bool await_end(struct sweep *sweep, const struct progress *progress, double start)
{
	bool goes_on = true;

	pthread_mutex_lock(&sweep->lock);
	while (goes_on && !sweep->has_failed && sweep->finished < sweep->blocks.count) {
		int64_t wake = clock_now() + REPORT_INTERVAL_NS;

		pthread_cond_clockwait(&sweep->ended, &sweep->lock, CLOCK_MONOTONIC,
				       &(struct timespec){ wake / SECOND, wake % SECOND });
		double done = (double)sweep->finished / (double)sweep->blocks.count;

		pthread_mutex_unlock(&sweep->lock);
		goes_on = may_go_on(progress, start + (1 - start) * done);
		pthread_mutex_lock(&sweep->lock);
	}
	goes_on &= !sweep->has_failed;
	pthread_mutex_unlock(&sweep->lock);
	return goes_on;
}

bool sweep_run(const struct excerpt *excerpt, sweep_visitor *visit, void *context, const struct progress *progress)
{
	struct trace *trace = excerpt->trace;
	double indexing_share = trace_is_indexed(trace) ? 0 : 0.5;

	for (; !trace_is_indexed(trace); usleep(INDEX_POLL_US))
		if (!may_go_on(progress, indexing_share * indexer_progress(&trace->indexer)))
			return false;
	struct sweep sweep = { excerpt,
			       visit,
			       context,
			       .is_working = NEW_ARRAY(atomic_bool, pool_threads(trace->pool)),
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .ended = PTHREAD_COND_INITIALIZER };
	struct job job = { sweep_step, &sweep, progress->is_background ? URGENCY_IDLE : URGENCY_AWAITED };

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++)
			vec_push(sweep.blocks, stream_block(stream, number));
	}
	pool_submit(trace->pool, &job);
	bool is_done = await_end(&sweep, progress, indexing_share);

	pool_cancel(trace->pool, &job);
	vec_free(sweep.blocks);
	free(sweep.is_working);
	return is_done;
}
