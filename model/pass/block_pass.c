#include "model/pass/block_pass.h"

enum { BLOCKS_PER_STEP = 4 };

struct block_pass {
	const struct event_range *range;
	block_visitor *visit;
	void *context;
	VEC(struct block *) blocks;
	atomic_bool *is_working; /* by worker */
	_Atomic(size_t) claimed;

	pthread_mutex_t lock;
	pthread_cond_t ended;
	size_t finished;
	bool has_failed;
};

/* Returns the selected rows of a block that an end of the range runs through. The caller frees the bitmap. */
static struct row_bitmap *narrow(const struct event_range *range, struct block *block,
				 const struct row_bitmap *selected)
{
	const struct summary *summary = block_summary(block);
	struct row_bitmap *within =
		memory_zeroed(1, sizeof(*within) + (summary->row_count / 64 + 1) * sizeof(uint64_t));
	struct cached_block *cached = cache_get(&range->trace->cache, block);

	each_selected_row(index, selected, summary) {
		struct row row = row_in_block(block, block_floor(block), &cached->events, (uint32_t)index);

		within->bits[index / 64] |= (uint64_t)event_range_encloses(range, &row.position) << index % 64;
	}
	cache_put(&range->trace->cache, cached);
	return within;
}

static bool visit_block(const struct block_pass *pass, unsigned worker, struct formatter *formatter,
			struct block *block)
{
	const struct event_range *range = pass->range;
	int64_t first = block_first_order(block), last = block_last_order(block);

	if (!block_summary(block)->row_count || last < range->from.time || first > range->to.time)
		return true;
	const struct row_bitmap *selected = selection_bitmap(range->selection, block);

	if (!selected || selected == &row_bitmap_none)
		return selected;
	bool is_inside = (first > range->from.time || range->from.time == INT64_MIN) && last < range->to.time;
	struct row_bitmap *narrowed = is_inside ? NULL : narrow(range, block, selected);
	bool goes_on = pass->visit(pass->context, worker, formatter, block, narrowed ? narrowed : selected);

	free(narrowed);
	return goes_on;
}

static bool block_pass_step(void *context)
{
	struct block_pass *pass = context;
	struct trace *trace = pass->range->trace;
	size_t first = atomic_fetch_add(&pass->claimed, BLOCKS_PER_STEP);
	size_t end = MIN(first + BLOCKS_PER_STEP, pass->blocks.count);
	unsigned worker = 0;
	bool goes_on = true;

	if (first >= end)
		return false;
	/* Pool threads have no numbers, so each step borrows a worker's number that is free. */
	while (atomic_exchange(&pass->is_working[worker], true))
		worker = (worker + 1) % pool_threads(trace->pool);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	for (size_t i = first; i < end && goes_on; i++)
		goes_on = visit_block(pass, worker, formatter, pass->blocks.at[i]);
	formatter_return(formatter);
	pass->is_working[worker] = false;

	pthread_mutex_lock(&pass->lock);
	pass->finished += end - first;
	pass->has_failed |= !goes_on;
	if (pass->has_failed || pass->finished == pass->blocks.count)
		pthread_cond_signal(&pass->ended);
	pthread_mutex_unlock(&pass->lock);
	return goes_on;
}

static bool await_end(struct block_pass *pass, const struct progress *progress)
{
	size_t total = pass->blocks.count;
	bool goes_on = true;

	pthread_mutex_lock(&pass->lock);
	while (goes_on && !pass->has_failed && pass->finished < total)
		goes_on = progress_wait(progress, (double)pass->finished / (double)total, &pass->ended, &pass->lock);
	goes_on &= !pass->has_failed;
	pthread_mutex_unlock(&pass->lock);
	return goes_on;
}

bool block_pass_run(const struct event_range *range, block_visitor *visit, void *context,
		    const struct progress *progress)
{
	struct trace *trace = range->trace;
	double indexing_share = trace_is_indexed(trace) ? 0 : 0.5;
	struct progress indexing = progress_part(progress, 0, indexing_share);
	struct progress visiting = progress_part(progress, indexing_share, 1);

	if (!indexer_wait_done(&trace->indexer, &indexing))
		return false;
	struct block_pass pass = { .range = range,
				   .visit = visit,
				   .context = context,
				   .is_working = NEW_ARRAY(atomic_bool, pool_threads(trace->pool)),
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .ended = PTHREAD_COND_INITIALIZER };
	struct job job = { .step = block_pass_step, .context = &pass, .urgency = progress_urgency(progress) };

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++)
			vec_push(pass.blocks, stream_block(stream, number));
	}
	pool_submit(trace->pool, &job);
	bool is_done = await_end(&pass, &visiting);

	pool_cancel(trace->pool, &job);
	vec_free(pass.blocks);
	free(pass.is_working);
	return is_done;
}
