#include "model/pass/ordered_pass.h"

#include "base/containers/heap.h"
#include "model/coverage/losses.h"
#include "model/order/seek.h"

enum {
	FIRST_INTERVAL_ROWS = 512, /* small, so that the first lines come at once */
	INTERVAL_ROWS = 8192,
	LONG_INTERVAL_ROWS = 32768,
	INTERVAL_ROWS_PER_STREAM = 256, /* each interval begins by seeking in every stream */
	INTERVAL_TEXT_LIMIT = 16 << 20,
	INTERVALS_PER_THREAD = 2,
};

struct interval {
	enum { INTERVAL_WAITING, INTERVAL_RUNNING, INTERVAL_PAUSED, INTERVAL_NEEDS_INDEX, INTERVAL_DONE } state;
	struct position from, to; /* @from moves on when the interval stops early */
	double progress;
	struct text text;
};

struct run {
	const struct ordered_pass *ordered_pass;
	struct job job;
	pthread_mutex_t lock;
	pthread_cond_t interval_stopped;
	struct interval *intervals; /* a ring */
	size_t interval_count, head, tail;

	/* Only the caller's thread cuts. */
	VEC(struct position) edges; /* a heap: the start of each stream's next block */
	struct position cut;
	uint64_t bytes_cut, interval_rows;
	bool is_all_cut;
};

DEFINE_HEAP(edges, struct position, position_before)

static int64_t time_before(const struct ordered_pass *ordered_pass, struct position position, enum merge_status *status)
{
	SCOPED(merge) merge =
		merge_start(ordered_pass->trace, ordered_pass->selection, position, BACKWARD, NO_DEADLINE);
	struct row row;

	while ((*status = merge_next(&merge, &row)) == MERGE_ROW &&
	       !position_before(&row.position, &ordered_pass->from))
		if (!row.gap_row)
			return row.event->time;
	return NO_TIME;
}

static int format_interval(const struct ordered_pass *ordered_pass, struct interval *interval,
			   struct formatter *formatter)
{
	SCOPED(merge) merge =
		merge_start(ordered_pass->trace, ordered_pass->selection, interval->from, FORWARD, NO_DEADLINE);
	enum merge_status status = MERGE_ROW;
	int64_t previous_time =
		ordered_pass->needs_previous_time ? time_before(ordered_pass, interval->from, &status) : NO_TIME;
	struct row row;

	merge.until = interval->to.time;
	while (status != MERGE_NEEDS_INDEX && (status = merge_next(&merge, &row)) == MERGE_ROW &&
	       position_before(&row.position, &interval->to)) {
		size_t before = interval->text.len;

		if (UNLIKELY(before >= INTERVAL_TEXT_LIMIT))
			return INTERVAL_PAUSED;
		ordered_pass->format(ordered_pass->format_context, formatter, &row, previous_time, &interval->text);
		if (UNLIKELY(formatter->has_met_provisional)) {
			interval->text.len = before;
			return INTERVAL_NEEDS_INDEX;
		}
		if (LIKELY(!row.gap_row))
			previous_time = row.event->time;
		interval->from = position_after(row.position);
	}
	return status == MERGE_NEEDS_INDEX ? INTERVAL_NEEDS_INDEX : INTERVAL_DONE;
}

static bool interval_step(void *context)
{
	struct run *run = context;
	struct interval *interval = NULL;

	pthread_mutex_lock(&run->lock);
	for (size_t i = run->head; i < run->tail && !interval; i++)
		if (run->intervals[i % run->interval_count].state == INTERVAL_WAITING)
			interval = &run->intervals[i % run->interval_count];
	if (interval)
		interval->state = INTERVAL_RUNNING;
	pthread_mutex_unlock(&run->lock);
	if (!interval)
		return false;

	/* A copy, as neighbours in the ring share cache lines. */
	struct interval working = *interval;
	struct formatter *formatter = formatter_borrow(run->ordered_pass->trace, run->ordered_pass->style);

	working.state = format_interval(run->ordered_pass, &working, formatter);
	formatter_return(formatter);
	pthread_mutex_lock(&run->lock);
	*interval = working;
	pthread_cond_signal(&run->interval_stopped);
	pthread_mutex_unlock(&run->lock);
	return true;
}

static void add_edge(struct run *run, struct stream *stream, uint32_t number)
{
	struct block *block = stream_find_block(stream, number);

	if (!block)
		return;
	/* Let the indexer summarise it, so that its place is final and this thread stays free to write. */
	indexer_wait_block(&run->ordered_pass->trace->indexer, block);
	vec_push(run->edges,
		 (struct position){
			 .time = block_first_order(block), .stream = stream->number, .block = number, .row = 0 });
	edges_rise(run->edges.at, run->edges.count);
}

static void add_first_edges(struct run *run)
{
	struct recording *recording = run->ordered_pass->trace->recording;

	indexer_wait_scanned(&run->ordered_pass->trace->indexer);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		uint32_t first = 0;

		if (selection_hides(run->ordered_pass->selection, stream))
			continue;
		if (run->cut.time != INT64_MIN)
			seek_block(stream, &run->cut, NO_DEADLINE, &first);
		add_edge(run, stream, first);
	}
}

/* Intervals end where blocks begin, and take about equal numbers of rows. */
static struct position next_cut(struct run *run)
{
	struct trace *trace = run->ordered_pass->trace;

	for (uint64_t rows = 0; run->edges.count;) {
		struct position edge = run->edges.at[0];
		struct block *block = trace_block(trace, &edge);

		if (rows >= run->interval_rows && position_before(&run->cut, &edge))
			return edge;
		rows += block_summary(block)->row_count;
		run->bytes_cut += block->stored_size;
		edges_pop(run->edges.at, &run->edges.count);
		add_edge(run, block->stream, block->number + 1);
	}
	return POSITION_END;
}

static void queue_interval(struct run *run)
{
	const struct ordered_pass *ordered_pass = run->ordered_pass;
	struct recording *recording = ordered_pass->trace->recording;
	struct interval *interval = &run->intervals[run->tail % run->interval_count];
	struct position cut = next_cut(run);

	run->is_all_cut = !position_before(&cut, &ordered_pass->to);
	interval->from = run->cut;
	interval->to = run->cut = run->is_all_cut ? ordered_pass->to : cut;
	interval->progress = MIN((double)run->bytes_cut / (double)(recording_stored_size(recording) + 1), 1);
	run->interval_rows =
		MIN(2 * run->interval_rows, MAX(ordered_pass->makes_little ? LONG_INTERVAL_ROWS : INTERVAL_ROWS,
						(uint64_t)INTERVAL_ROWS_PER_STREAM * recording->stream_count));
	indexer_wait(&ordered_pass->trace->indexer, interval->to.time);

	pthread_mutex_lock(&run->lock);
	interval->state = INTERVAL_WAITING;
	run->tail++;
	pthread_mutex_unlock(&run->lock);
	pool_submit(ordered_pass->trace->pool, &run->job);
}

static bool consume_head(struct run *run)
{
	const struct ordered_pass *ordered_pass = run->ordered_pass;
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the ring is never empty */
	struct interval *interval = &run->intervals[run->head % run->interval_count];

	pthread_mutex_lock(&run->lock);
	while (interval->state == INTERVAL_WAITING || interval->state == INTERVAL_RUNNING)
		pthread_cond_wait(&run->interval_stopped, &run->lock);
	pthread_mutex_unlock(&run->lock);
	if (!ordered_pass->consume(ordered_pass->consume_context, text_slice(&interval->text), interval->progress))
		return false;
	interval->text.len = 0;
	/* A task that nothing has named yet may be named anywhere. */
	if (interval->state == INTERVAL_NEEDS_INDEX)
		trace_wait_indexed(ordered_pass->trace);

	pthread_mutex_lock(&run->lock);
	if (interval->state == INTERVAL_DONE)
		run->head++;
	else
		interval->state = INTERVAL_WAITING;
	pthread_mutex_unlock(&run->lock);
	pool_submit(ordered_pass->trace->pool, &run->job);
	return true;
}

bool ordered_pass_run(const struct ordered_pass *ordered_pass)
{
	struct run run = {
		.ordered_pass = ordered_pass,
		.job = { .step = interval_step,
			 .context = &run,
			 .urgency = ordered_pass->is_background ? URGENCY_IDLE : URGENCY_AWAITED },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.interval_stopped = PTHREAD_COND_INITIALIZER,
		.interval_count = INTERVALS_PER_THREAD * pool_threads(ordered_pass->trace->pool) + 1,
		.cut = ordered_pass->from,
		.interval_rows = FIRST_INTERVAL_ROWS,
	};
	bool goes_on = true;

	add_first_edges(&run);
	run.intervals = NEW_ARRAY(struct interval, run.interval_count);
	while (goes_on && (!run.is_all_cut || run.head < run.tail)) {
		if (!run.is_all_cut && run.tail - run.head < run.interval_count)
			queue_interval(&run);
		else
			goes_on = consume_head(&run);
	}
	pool_cancel(ordered_pass->trace->pool, &run.job);
	for (size_t i = 0; i < run.interval_count; i++)
		text_free(&run.intervals[i].text);
	free(run.intervals);
	vec_free(run.edges);
	return goes_on;
}

static bool run_gap_rows(const struct ordered_pass *ordered_pass, const struct loss_list *losses, struct position from,
			 struct position to)
{
	struct position last = ordered_pass->to;

	last.row -= last.row > 0;
	vec_each(loss, losses->all) {
		struct ordered_pass one = *ordered_pass;

		one.from = loss->row;
		one.to = position_after(loss->row);
		if (!position_before(&loss->row, &from) && position_before(&loss->row, &to) &&
		    gap_overlaps(&loss->stretch, &ordered_pass->from, &last) && !ordered_pass_run(&one))
			return false;
	}
	return true;
}

bool ordered_pass_run_with_losses(const struct ordered_pass *ordered_pass)
{
	if (ordered_pass->from.time == INT64_MIN && ordered_pass->to.time == INT64_MAX)
		return ordered_pass_run(ordered_pass);
	trace_wait_indexed(ordered_pass->trace);
	SCOPED(loss_list) losses = loss_list_find(ordered_pass->trace);

	return run_gap_rows(ordered_pass, &losses, POSITION_START, ordered_pass->from) &&
	       ordered_pass_run(ordered_pass) && run_gap_rows(ordered_pass, &losses, ordered_pass->to, POSITION_END);
}
