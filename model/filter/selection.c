#include "model/filter/selection.h"

#include "base/clock.h"
#include "model/order/seek.h"

enum { BLOCKS_PER_CLAIM = 4 };

/* This is many times what an ordinary block takes. */
#define LONGEST_FILTERING (4 * MILLISECOND)

const struct row_bitmap row_bitmap_none, row_bitmap_all;

struct filtered_block {
	_Atomic(const struct row_bitmap *) selected;
	uint64_t events_before;
};

struct selection {
	struct trace *trace;
	struct selection *parent;
	struct selection_rule rule;
	struct slots blocks; /* by serial */
	_Atomic(uint64_t) events;
	_Atomic(uint32_t) blocks_filtered;
	atomic_bool is_cancelled;

	/* The pool finishes a block that took too long for a thread with a deadline. */
	struct job slow_block_job;
	_Atomic(struct block *) slow_block;
	atomic_bool has_slow_block;

	struct job counting;
	struct position near;
	pthread_mutex_t lock;
	pthread_cond_t counted;
	VEC(struct block *) order; /* the blocks of this round, in the order in which the job takes them */
	uint32_t planned_blocks;   /* the recording had so many when the round began */
	_Atomic(uint32_t) counted_blocks;
	size_t claimed, finished;
	_Atomic(uint64_t) total;
	atomic_bool is_counted, is_paused;
};

static struct filtered_block *filtered(struct selection *selection, uint32_t serial)
{
	return slots_at(&selection->blocks, serial, sizeof(struct filtered_block));
}

static void free_bitmap(const struct row_bitmap *selected)
{
	if (selected != &row_bitmap_none && selected != &row_bitmap_all)
		free((void *)selected);
}

bool selection_hides(const struct selection *selection, const struct stream *stream)
{
	return !(selection && selection->rule.includes_side_band) && stream_is_hidden(stream);
}

bool selection_would_have(struct trace *trace, const struct selection *selection, const struct position *position)
{
	SCOPED(held_row) held = trace_row(trace, position);
	struct formatter *formatter = formatter_borrow(trace, PRINT_ONE_LINE);

	for (; selection && !held.row.gap_row; selection = selection->parent)
		if (selection->rule.filter &&
		    filter_matches(selection->rule.filter, formatter, &held.row) == selection->rule.is_inverted)
			break;
	formatter_return(formatter);
	return !selection;
}

const struct row_bitmap *selection_known_bitmap(struct selection *selection, const struct block *block)
{
	if (!selection)
		return stream_is_hidden(block->stream) ? &row_bitmap_none : &row_bitmap_all;
	return atomic_load_explicit(&filtered(selection, block->serial)->selected, memory_order_acquire);
}

static uint32_t selected_events(const struct row_bitmap *selected, struct block *block)
{
	return selected == &row_bitmap_all ? block_summary(block)->event_count : selected->events;
}

/* Two threads may filter one block at once. The first result to be stored is kept, and the other is freed. */
static const struct row_bitmap *find_bitmap(struct selection *selection, struct block *block,
					    struct filter_deadline *deadline)
{
	const struct row_bitmap *selected = selection_known_bitmap(selection, block);

	if (selected)
		return selected;
	const struct row_bitmap *within =
		selection->rule.includes_side_band ? &row_bitmap_all : find_bitmap(selection->parent, block, deadline);
	const struct row_bitmap *fresh =
		within ? filter_block(selection->trace, &selection->rule, block, within, deadline) : NULL;

	if (!fresh)
		return NULL;
	if (!atomic_compare_exchange_strong(&filtered(selection, block->serial)->selected, &selected, fresh)) {
		free_bitmap(fresh);
		return selected;
	}
	if (fresh != &row_bitmap_none)
		selection->events += selected_events(fresh, block);
	selection->blocks_filtered++;
	return fresh;
}

const struct row_bitmap *selection_bitmap(struct selection *selection, struct block *block)
{
	return selection ? find_bitmap(selection, block,
				       &(struct filter_deadline){ .time = NO_DEADLINE,
								  .is_cancelled = &selection->is_cancelled })
			 : selection_known_bitmap(NULL, block);
}

static bool filter_slow_block(void *context)
{
	struct selection *selection = context;
	struct block *block = atomic_exchange(&selection->slow_block, NULL);

	if (block) {
		selection_bitmap(selection, block);
		selection->has_slow_block = false;
	}
	return false;
}

const struct row_bitmap *selection_bitmap_soon(struct selection *selection, struct block *block)
{
	const struct row_bitmap *selected = selection_known_bitmap(selection, block);

	if (selected || selection->has_slow_block)
		return selected;
	struct filter_deadline deadline = { .time = clock_now() + LONGEST_FILTERING,
					    .is_cancelled = &selection->is_cancelled };

	selected = find_bitmap(selection, block, &deadline);
	if (deadline.has_run_out && !atomic_exchange(&selection->has_slow_block, true)) {
		selection->slow_block = block;
		pool_submit(selection->trace->pool, &selection->slow_block_job);
	}
	return selected;
}

static void plan_block(void *context, struct block *block)
{
	vec_push(((struct selection *)context)->order, block);
}

/* The streams take turns, each from the position on and then from its start, so the screen fills first. */
static void plan_order(struct selection *selection)
{
	struct recording *recording = selection->trace->recording;
	struct turn {
		struct stream *stream;
		uint32_t next, left;
	} *turns = NEW_ARRAY(struct turn, recording->stream_count);
	uint32_t active = recording->stream_count;

	for (uint32_t i = 0; i < active; i++) {
		struct stream *stream = recording_stream(recording, i);

		turns[i] = (struct turn){ .stream = stream, .left = stream->block_count };
		seek_block(stream, &selection->near, NO_DEADLINE, &turns[i].next);
	}
	for (uint32_t i = 0; active; i = i + 1 < active ? i + 1 : 0) {
		struct turn *turn = &turns[i];

		for (int taken = 0; turn->left && taken < BLOCKS_PER_CLAIM; taken++, turn->left--)
			plan_block(selection, stream_block(turn->stream, turn->next++ % turn->stream->block_count));
		if (!turn->left)
			*turn = turns[--active];
	}
	free(turns);
}

/* A recording that grows is counted in rounds, each of the blocks that have come since the last. */
static void plan_round(struct selection *selection)
{
	selection->order.count = selection->claimed = selection->finished = 0;
	selection->planned_blocks = selection->counted_blocks;
	if (selection->is_counted || trace_grows(selection->trace)) {
		trace_visit_new_blocks(selection->trace, &selection->planned_blocks, plan_block, selection);
	} else {
		selection->planned_blocks = selection->trace->recording->block_count;
		plan_order(selection);
	}
}

struct summing {
	struct selection *selection;
	uint32_t block_count;
	uint64_t total;
};

static void sum_block(void *context, struct block *block)
{
	struct summing *summing = context;

	if (block->serial >= summing->block_count)
		return;
	struct filtered_block *result = filtered(summing->selection, block->serial);

	if (block->number) {
		struct block *previous = stream_block(block->stream, block->number - 1);
		const struct filtered_block *before = filtered(summing->selection, previous->serial);

		result->events_before = before->events_before + selected_events(before->selected, previous);
	}
	summing->total += selected_events(result->selected, block);
}

/* Filtering a block filters it for the parent selections too, so they are counted as well. */
static void finish_counting(struct selection *selection, uint32_t block_count)
{
	struct summing summing = { .selection = selection, .block_count = block_count, .total = selection->total };
	uint32_t counted = selection->counted_blocks;

	if (selection->parent) {
		pthread_mutex_lock(&selection->parent->lock);
		finish_counting(selection->parent, block_count);
		pthread_mutex_unlock(&selection->parent->lock);
	}
	if (counted < block_count) {
		trace_visit_new_blocks(selection->trace, &counted, sum_block, &summing);
		selection->total = summing.total;
		selection->counted_blocks = block_count;
	}
	selection->is_counted = true;
	pthread_cond_broadcast(&selection->counted);
}

static bool is_current(const struct selection *selection)
{
	return selection->is_counted && selection->counted_blocks == selection->trace->recording->block_count;
}

static bool count_step(void *context)
{
	struct selection *selection = context;
	int64_t deadline = clock_now() + MILLISECOND;
	struct block *blocks[BLOCKS_PER_CLAIM];
	size_t count = 0;

	if (selection->is_paused)
		return false;

	trace_wait_indexed(selection->trace);
	do {
		pthread_mutex_lock(&selection->lock);
		if (selection->finished == selection->order.count && !is_current(selection))
			plan_round(selection);
		for (count = 0; count < BLOCKS_PER_CLAIM && selection->claimed < selection->order.count; count++)
			blocks[count] = selection->order.at[selection->claimed++];
		pthread_mutex_unlock(&selection->lock);

		for (size_t i = 0; i < count; i++)
			selection_bitmap(selection, blocks[i]);
		if (selection->is_cancelled)
			return false;

		pthread_mutex_lock(&selection->lock);
		selection->finished += count;
		if (selection->finished == selection->order.count)
			finish_counting(selection, selection->planned_blocks);
		pthread_mutex_unlock(&selection->lock);
	} while (count && clock_now() < deadline);
	return count;
}

struct selection *selection_new(struct trace *trace, struct selection *parent, const struct selection_rule *rule)
{
	struct selection *selection = NEW(struct selection);

	selection->trace = trace;
	selection->parent = parent;
	selection->rule = *rule;
	selection->counting = (struct job){ .step = count_step, .context = selection, .urgency = URGENCY_BACKGROUND };
	selection->slow_block_job =
		(struct job){ .step = filter_slow_block, .context = selection, .urgency = URGENCY_AWAITED };
	pthread_mutex_init(&selection->lock, NULL);
	pthread_cond_init(&selection->counted, NULL);
	return selection;
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	selection->is_cancelled = true;
	pool_cancel(selection->trace->pool, &selection->counting);
	pool_cancel(selection->trace->pool, &selection->slow_block_job);
	for (uint32_t serial = 0; selection->blocks_filtered && serial < selection->trace->recording->block_count;
	     serial++)
		free_bitmap(filtered(selection, serial)->selected);
	slots_free(&selection->blocks);
	vec_free(selection->order);
	free(selection);
}

void selection_start_counting(struct selection *selection, const struct position *near)
{
	if (!selection || is_current(selection))
		return;
	pthread_mutex_lock(&selection->lock);
	selection->near = *near;
	selection->is_paused = false;
	pthread_mutex_unlock(&selection->lock);
	pool_submit(selection->trace->pool, &selection->counting);
}

void selection_pause_counting(struct selection *selection)
{
	if (selection)
		selection->is_paused = true;
}

bool selection_wait_counted(struct trace *trace, struct selection *selection, const struct progress *progress)
{
	double indexing_share = selection ? 0.5 : 1;
	struct progress indexing = progress_part(progress, 0, indexing_share);
	struct progress counting = progress_part(progress, indexing_share, 1);
	bool goes_on = indexer_wait_done(&trace->indexer, &indexing);

	if (!goes_on || !selection)
		return goes_on;
	uint32_t block_count = trace->recording->block_count;

	selection_start_counting(selection, &POSITION_START);
	pthread_mutex_lock(&selection->lock);
	while (goes_on && (!selection->is_counted || selection->counted_blocks < block_count))
		goes_on = progress_wait(&counting, selection_count(trace, selection).progress, &selection->counted,
					&selection->lock);
	pthread_mutex_unlock(&selection->lock);
	return goes_on;
}

struct count selection_count(struct trace *trace, const struct selection *selection)
{
	if (!selection) {
		bool is_final = trace_is_indexed(trace);

		return (struct count){ .events = trace->indexer.events_done + (trace->recording->catalog.shows_side_band
										       ? trace->indexer.side_band_done
										       : 0),
				       .progress = indexer_progress(&trace->indexer),
				       .is_final = is_final,
				       .is_current = is_final };
	}
	if (selection->is_counted)
		return (struct count){
			.events = selection->total, .progress = 1, .is_final = true, .is_current = is_current(selection)
		};
	return (struct count){ .events = selection->events,
			       .progress = trace_is_indexed(trace)
						   ? selection->blocks_filtered / (trace->recording->block_count + 1.0)
						   : 0 };
}

uint64_t selection_events_before(struct selection *selection, const struct block *block)
{
	if (selection)
		return filtered(selection, block->serial)->events_before;
	return stream_is_hidden(block->stream) ? 0 : block->events_before;
}

uint32_t row_bitmap_count_events(const struct row_bitmap *selected, const struct summary *summary, uint32_t from,
				 uint32_t to)
{
	uint32_t count = selected == &row_bitmap_all ? to - from : 0;

	if (selected == &row_bitmap_none)
		return 0;
	for (uint32_t row = from; selected != &row_bitmap_all && row < to; row = (row | 63) + 1) {
		uint64_t bits = selected->bits[row / 64] >> row % 64;

		count +=
			(uint32_t)__builtin_popcountll(to - row < 64 ? bits & ((UINT64_C(1) << (to - row)) - 1) : bits);
	}
	for (uint32_t i = 0; i < summary->gap_row_count; i++)
		count -= summary->gap_rows[i].row >= from && summary->gap_rows[i].row < to &&
			 row_bitmap_has(selected, summary->gap_rows[i].row);
	return count;
}

void row_bitmap_count_keys(const struct row_bitmap *selected, const struct summary *summary, uint32_t *counts)
{
	memset(counts, 0, summary->key_count * sizeof(*counts));
	if (selected == &row_bitmap_all && summary->key_size == 1) {
		const uint8_t *keys = summary->keys;

		for (size_t row = 0, rows = summary->row_count; row < rows; row++)
			counts[keys[row]]++;
		return;
	}
	each_selected_row(row, selected, summary)
		counts[summary_key(summary, (size_t)row)]++;
}

struct type_selection type_selection_new(struct trace *trace, const bool *members)
{
	struct filter *filter = filter_for_types(trace, members);
	struct selection_rule rule = { .filter = filter, .includes_side_band = true };

	return (struct type_selection){ .filter = filter, .selection = selection_new(trace, NULL, &rule) };
}

void type_selection_free(struct type_selection *rows)
{
	selection_free(rows->selection);
	filter_free(rows->filter);
	*rows = (struct type_selection){ 0 };
}
