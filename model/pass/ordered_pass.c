#include "model/pass/ordered_pass.h"

#include "base/containers/heap.h"
#include "base/threads/ordered_queue.h"
#include "model/coverage/losses.h"
#include "model/order/seek.h"

enum {
	FIRST_INTERVAL_ROWS = 512, /* small, so that the first lines come at once */
	INTERVAL_ROWS = 8192,
	LONG_INTERVAL_ROWS = 32768,
	INTERVAL_ROWS_PER_STREAM = 256, /* each interval begins by seeking in every stream */
	LARGE_ROW_SIZE = 256,		/* a larger row, such as a sample with its stack, counts as several */
	INTERVAL_TEXT_LIMIT = 16 << 20,
	INTERVALS_PER_THREAD = 2,
};

struct interval {
	struct position from, to; /* @from moves on when the work on it stops early */
	double done;		  /* the share of the recording that lies before its end */
	bool needs_index;	  /* the work stopped at something that the index has yet to settle */
};

struct run {
	const struct ordered_pass *pass;
	const struct progress *progress;
	struct ordered_queue queue;
	struct interval *intervals; /* a ring, as long as the queue */

	/* Only the caller's thread cuts intervals. */
	VEC(struct position) edges; /* a heap: the start of each stream's next block */
	struct position cut;
	uint64_t bytes_cut, interval_rows;
	bool is_all_cut;
};

DEFINE_HEAP(edges, struct position, position_before)

static int64_t time_before(const struct ordered_pass *pass, struct position position, enum merge_status *status)
{
	SCOPED(merge) merge = merge_start(pass->range.trace, pass->range.selection, position, BACKWARD, NO_DEADLINE);
	struct row row;

	while ((*status = merge_next(&merge, &row)) == MERGE_ROW && !position_before(&row.position, &pass->range.from))
		if (!row.gap_row)
			return row.event->time;
	return NO_TIME;
}

/* Returns false if it stopped early, because @out is full or a row needs the whole index. */
static bool format_rows(const struct ordered_pass *pass, struct interval *interval, struct formatter *formatter,
			struct text *out)
{
	SCOPED(merge) merge =
		merge_start(pass->range.trace, pass->range.selection, interval->from, FORWARD, NO_DEADLINE);
	enum merge_status status = MERGE_ROW;
	int64_t previous_time = pass->needs_previous_time ? time_before(pass, interval->from, &status) : NO_TIME;
	struct row row;

	merge.until = interval->to.time;
	while (status != MERGE_NEEDS_INDEX && (status = merge_next(&merge, &row)) == MERGE_ROW &&
	       position_before(&row.position, &interval->to)) {
		size_t before = out->len;

		if (UNLIKELY(before >= INTERVAL_TEXT_LIMIT))
			return false;
		pass->format(pass->format_context, formatter, &row, previous_time, out);
		/*
		 * A task that nothing has named yet may be named anywhere, so this row must wait for the whole index.
		 */
		if (UNLIKELY(formatter->has_met_provisional)) {
			out->len = before;
			status = MERGE_NEEDS_INDEX;
			break;
		}
		if (LIKELY(!row.gap_row))
			previous_time = row.event->time;
		interval->from = position_after(row.position);
	}
	interval->needs_index = status == MERGE_NEEDS_INDEX;
	return !interval->needs_index;
}

static void format_interval(void *context, struct ordered_queue_item *item)
{
	const struct ordered_pass *pass = ((const struct run *)context)->pass;
	struct formatter *formatter = formatter_borrow(pass->range.trace, pass->style);
	struct interval *shared = item->subject;
	/* The work is done on copies, as neighbours in the rings share cache lines. */
	struct interval interval = *shared;
	struct text out = item->output;

	interval.needs_index = false;
	item->has_more = !format_rows(pass, &interval, formatter, &out);
	item->output = out;
	*shared = interval;
	formatter_return(formatter);
}

static void add_edge(struct run *run, struct stream *stream, uint32_t number)
{
	struct block *block = stream_find_block(stream, number);

	if (!block)
		return;
	/* A block's first time is final only once it is indexed. The pool does that, and this thread just waits. */
	indexer_wait_block(&run->pass->range.trace->indexer, block);
	vec_push(run->edges,
		 (struct position){
			 .time = block_first_order(block), .stream = stream->number, .block = number, .row = 0 });
	edges_rise(run->edges.at, run->edges.count);
}

static void add_first_edges(struct run *run)
{
	struct recording *recording = run->pass->range.trace->recording;

	indexer_wait_scanned(&run->pass->range.trace->indexer);
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		uint32_t first = 0;

		if (selection_hides(run->pass->range.selection, stream))
			continue;
		if (run->cut.time != INT64_MIN)
			seek_block(stream, &run->cut, NO_DEADLINE, &first);
		add_edge(run, stream, first);
	}
}

/* Returns where the next interval ends. Intervals end where blocks begin, and take about equal numbers of rows. */
static struct position next_cut(struct run *run)
{
	struct trace *trace = run->pass->range.trace;

	for (uint64_t rows = 0; run->edges.count;) {
		struct position edge = run->edges.at[0];
		struct block *block = trace_block(trace, &edge);

		if (rows >= run->interval_rows && position_before(&run->cut, &edge))
			return edge;
		rows += MAX(block_summary(block)->row_count, block->plain_size / LARGE_ROW_SIZE);
		run->bytes_cut += block->stored_size;
		edges_pop(run->edges.at, &run->edges.count);
		add_edge(run, block->stream, block->number + 1);
	}
	return POSITION_END;
}

static bool queue_interval(struct run *run)
{
	const struct ordered_pass *pass = run->pass;
	struct recording *recording = pass->range.trace->recording;
	struct interval *interval = &run->intervals[run->queue.tail % run->queue.capacity];
	struct position cut = next_cut(run);

	run->is_all_cut = !position_before(&cut, &pass->range.to);
	interval->from = run->cut;
	interval->to = run->cut = run->is_all_cut ? pass->range.to : cut;
	interval->done = MIN((double)run->bytes_cut / (double)(recording_stored_size(recording) + 1), 1);
	run->interval_rows =
		MIN(2 * run->interval_rows, MAX(pass->makes_little ? LONG_INTERVAL_ROWS : INTERVAL_ROWS,
						(uint64_t)INTERVAL_ROWS_PER_STREAM * recording->stream_count));
	indexer_wait(&pass->range.trace->indexer, interval->to.time);
	return ordered_queue_put(&run->queue, interval, NULL);
}

static bool consume_interval(void *context, struct ordered_queue_item *item)
{
	const struct run *run = context;
	const struct interval *interval = item->subject;

	if (!run->pass->consume(run->pass->consume_context, text_slice(&item->output)) ||
	    !progress_report(run->progress, interval->done))
		return false;
	if (interval->needs_index)
		trace_wait_indexed(run->pass->range.trace);
	return true;
}

static bool run_range(const struct ordered_pass *pass, const struct progress *progress)
{
	struct pool *pool = pass->range.trace->pool;
	struct run run = {
		.pass = pass,
		.progress = progress,
		.queue = { .pool = pool,
			   .context = &run,
			   .work = format_interval,
			   .finish = consume_interval,
			   .capacity = INTERVALS_PER_THREAD * pool_threads(pool) + 1,
			   .is_background = progress_is_background(progress) },
		.cut = pass->range.from,
		.interval_rows = FIRST_INTERVAL_ROWS,
	};
	bool goes_on = true;

	add_first_edges(&run);
	run.intervals = NEW_ARRAY(struct interval, run.queue.capacity);
	/* Room is made first, as the next cut may wait for the index while output is ready. */
	while (goes_on && !run.is_all_cut)
		goes_on = ordered_queue_make_room(&run.queue) && queue_interval(&run);
	goes_on = goes_on && ordered_queue_drain(&run.queue);
	ordered_queue_free(&run.queue);
	free(run.intervals);
	vec_free(run.edges);
	return goes_on;
}

/* Runs the pass on each gap row between @from and @to whose stretch reaches into the pass's range. */
static bool run_gap_rows(const struct ordered_pass *pass, const struct loss_list *losses, struct position from,
			 struct position to, const struct progress *progress)
{
	struct event_range outside = { .from = from, .to = to };
	struct position last = pass->range.to;

	last.row -= last.row > 0;
	vec_each(loss, losses->all) {
		struct ordered_pass one = *pass;

		one.range.from = loss->row;
		one.range.to = position_after(loss->row);
		if (event_range_encloses(&outside, &loss->row) &&
		    gap_overlaps(&loss->stretch, &pass->range.from, &last) && !run_range(&one, progress))
			return false;
	}
	return true;
}

bool ordered_pass_run(const struct ordered_pass *pass, const struct progress *progress)
{
	const struct event_range *range = &pass->range;

	if (!pass->includes_losses || event_range_has_all_times(range))
		return run_range(pass, progress);
	trace_wait_indexed(range->trace);
	SCOPED(loss_list) losses = loss_list_find(range->trace, INT64_MAX);

	return run_gap_rows(pass, &losses, POSITION_START, range->from, progress) && run_range(pass, progress) &&
	       run_gap_rows(pass, &losses, range->to, POSITION_END, progress);
}
