#include "model/batch.h"

#include "base/heap.h"
#include "model/coverage/losses.h"
#include "model/seek.h"

enum {
	FIRST_SLICE_ROWS = 512, /* small, so that the first lines come at once */
	SLICE_ROWS = 8192,
	LONG_SLICE_ROWS = 32768,
	SLICE_ROWS_PER_STREAM = 256, /* each slice begins by seeking in every stream */
	SLICE_TEXT_LIMIT = 16 << 20,
	SLICES_PER_THREAD = 2,
};

struct slice {
	enum { SLICE_WAITING, SLICE_RUNNING, SLICE_PAUSED, SLICE_NEEDS_INDEX, SLICE_DONE } state;
	struct position from, to; /* @from moves on when the slice stops early */
	double progress;
	struct text text;
};

struct run {
	const struct batch *batch;
	struct job job;
	pthread_mutex_t lock;
	pthread_cond_t slice_stopped;
	struct slice *slices; /* a ring */
	size_t slice_count, head, tail;

	/* Only the caller's thread cuts. */
	VEC(struct position) edges; /* a heap: the start of each stream's next block */
	struct position cut;
	uint64_t bytes_cut, slice_rows;
	bool is_all_cut;
};

DEFINE_HEAP(edges, struct position, position_before)

static int64_t time_before(const struct batch *batch, struct position position, enum merge_status *status)
{
	SCOPED(merge) merge = merge_start(batch->trace, batch->selection, position, BACKWARD, NO_DEADLINE);
	struct row row;

	while ((*status = merge_next(&merge, &row)) == MERGE_ROW && !position_before(&row.position, &batch->from))
		if (!row.mark)
			return row.event->time;
	return NO_TIME;
}

static int format_slice(const struct batch *batch, struct slice *slice, struct scribe *scribe)
{
	SCOPED(merge) merge = merge_start(batch->trace, batch->selection, slice->from, FORWARD, NO_DEADLINE);
	enum merge_status status = MERGE_ROW;
	int64_t previous_time = batch->needs_previous_time ? time_before(batch, slice->from, &status) : NO_TIME;
	struct row row;

	merge.until = slice->to.time;
	while (status != MERGE_NEEDS_INDEX && (status = merge_next(&merge, &row)) == MERGE_ROW &&
	       position_before(&row.position, &slice->to)) {
		size_t before = slice->text.len;

		if (UNLIKELY(before >= SLICE_TEXT_LIMIT))
			return SLICE_PAUSED;
		batch->format(batch->format_context, scribe, &row, previous_time, &slice->text);
		if (UNLIKELY(scribe->has_met_provisional)) {
			slice->text.len = before;
			return SLICE_NEEDS_INDEX;
		}
		if (LIKELY(!row.mark))
			previous_time = row.event->time;
		slice->from = position_after(row.position);
	}
	return status == MERGE_NEEDS_INDEX ? SLICE_NEEDS_INDEX : SLICE_DONE;
}

static bool slice_step(void *context)
{
	struct run *run = context;
	struct slice *slice = NULL;

	pthread_mutex_lock(&run->lock);
	for (size_t i = run->head; i < run->tail && !slice; i++)
		if (run->slices[i % run->slice_count].state == SLICE_WAITING)
			slice = &run->slices[i % run->slice_count];
	if (slice)
		slice->state = SLICE_RUNNING;
	pthread_mutex_unlock(&run->lock);
	if (!slice)
		return false;

	/* A copy, as neighbours in the ring share cache lines. */
	struct slice working = *slice;
	struct scribe *scribe = scribe_borrow(run->batch->trace, run->batch->style);

	working.state = format_slice(run->batch, &working, scribe);
	scribe_return(scribe);
	pthread_mutex_lock(&run->lock);
	*slice = working;
	pthread_cond_signal(&run->slice_stopped);
	pthread_mutex_unlock(&run->lock);
	return true;
}

static void add_edge(struct run *run, struct stream *stream, uint32_t number)
{
	struct block *block = stream_find_block(stream, number);

	if (!block)
		return;
	/* Let the indexer summarise it, so that its place is final and this thread stays free to write. */
	indexer_wait_block(&run->batch->trace->indexer, block);
	vec_push(run->edges, (struct position){ block_first_order(block), stream->number, number, 0 });
	edges_rise(run->edges.at, run->edges.count);
}

static void add_first_edges(struct run *run)
{
	struct recording *recording = run->batch->trace->recording;

	indexer_wait_scanned(&run->batch->trace->indexer);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		uint32_t first = 0;

		if (selection_hides(run->batch->selection, stream))
			continue;
		if (run->cut.time != INT64_MIN)
			seek_block(stream, &run->cut, NO_DEADLINE, &first);
		add_edge(run, stream, first);
	}
}

/* Slices end where blocks begin, and take about equal numbers of rows. */
static struct position next_cut(struct run *run)
{
	struct trace *trace = run->batch->trace;

	for (uint64_t rows = 0; run->edges.count;) {
		struct position edge = run->edges.at[0];
		struct block *block = trace_block(trace, &edge);

		if (rows >= run->slice_rows && position_before(&run->cut, &edge))
			return edge;
		rows += block_summary(block)->row_count;
		run->bytes_cut += block->stored_size;
		edges_pop(run->edges.at, &run->edges.count);
		add_edge(run, block->stream, block->number + 1);
	}
	return POSITION_END;
}

static void queue_slice(struct run *run)
{
	const struct batch *batch = run->batch;
	struct recording *recording = batch->trace->recording;
	struct slice *slice = &run->slices[run->tail % run->slice_count];
	struct position cut = next_cut(run);

	run->is_all_cut = !position_before(&cut, &batch->to);
	slice->from = run->cut;
	slice->to = run->cut = run->is_all_cut ? batch->to : cut;
	slice->progress = MIN((double)run->bytes_cut / (double)(recording_stored_size(recording) + 1), 1);
	run->slice_rows = MIN(2 * run->slice_rows, MAX(batch->makes_little ? LONG_SLICE_ROWS : SLICE_ROWS,
						       (uint64_t)SLICE_ROWS_PER_STREAM * recording->stream_count));
	indexer_wait(&batch->trace->indexer, slice->to.time);

	pthread_mutex_lock(&run->lock);
	slice->state = SLICE_WAITING;
	run->tail++;
	pthread_mutex_unlock(&run->lock);
	pool_submit(batch->trace->pool, &run->job);
}

static bool consume_head(struct run *run)
{
	const struct batch *batch = run->batch;
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the ring is never empty */
	struct slice *slice = &run->slices[run->head % run->slice_count];

	pthread_mutex_lock(&run->lock);
	while (slice->state == SLICE_WAITING || slice->state == SLICE_RUNNING)
		pthread_cond_wait(&run->slice_stopped, &run->lock);
	pthread_mutex_unlock(&run->lock);
	if (!batch->consume(batch->consume_context, text_span(&slice->text), slice->progress))
		return false;
	slice->text.len = 0;
	/* A task that nothing has named yet may be named anywhere. */
	if (slice->state == SLICE_NEEDS_INDEX)
		trace_wait_indexed(batch->trace);

	pthread_mutex_lock(&run->lock);
	if (slice->state == SLICE_DONE)
		run->head++;
	else
		slice->state = SLICE_WAITING;
	pthread_mutex_unlock(&run->lock);
	pool_submit(batch->trace->pool, &run->job);
	return true;
}

bool batch_run(const struct batch *batch)
{
	struct run run = {
		.batch = batch,
		.job = { slice_step, &run, batch->is_background ? URGENCY_IDLE : URGENCY_AWAITED },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.slice_stopped = PTHREAD_COND_INITIALIZER,
		.slice_count = SLICES_PER_THREAD * pool_threads(batch->trace->pool) + 1,
		.cut = batch->from,
		.slice_rows = FIRST_SLICE_ROWS,
	};
	bool goes_on = true;

	add_first_edges(&run);
	run.slices = NEW_ARRAY(struct slice, run.slice_count);
	while (goes_on && (!run.is_all_cut || run.head < run.tail)) {
		if (!run.is_all_cut && run.tail - run.head < run.slice_count)
			queue_slice(&run);
		else
			goes_on = consume_head(&run);
	}
	pool_cancel(batch->trace->pool, &run.job);
	for (size_t i = 0; i < run.slice_count; i++)
		text_free(&run.slices[i].text);
	free(run.slices);
	vec_free(run.edges);
	return goes_on;
}

static bool run_marks(const struct batch *batch, const struct loss_list *losses, struct position from,
		      struct position to)
{
	struct position last = batch->to;

	last.row -= last.row > 0;
	vec_each(loss, losses->all) {
		struct batch one = *batch;

		one.from = loss->row;
		one.to = position_after(loss->row);
		if (!position_before(&loss->row, &from) && position_before(&loss->row, &to) &&
		    gap_overlaps(&loss->stretch, &batch->from, &last) && !batch_run(&one))
			return false;
	}
	return true;
}

bool batch_run_with_losses(const struct batch *batch)
{
	if (batch->from.time == INT64_MIN && batch->to.time == INT64_MAX)
		return batch_run(batch);
	trace_wait_indexed(batch->trace);
	SCOPED(loss_list) losses = loss_list_find(batch->trace);

	return run_marks(batch, &losses, POSITION_START, batch->from) && batch_run(batch) &&
	       run_marks(batch, &losses, batch->to, POSITION_END);
}
