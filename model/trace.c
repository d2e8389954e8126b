#include "model/trace.h"

#include "model/formatter.h"
#include "model/messages.h"
#include "model/syscalls/catalog.h"

static bool load_symbols(void *context)
{
	struct trace *trace = context;

	if (atomic_exchange(&trace->are_symbols_claimed, true))
		return false;
	vec_each(source, trace->recording->sources)
		target_symbols(&(*source)->target);
	vec_each(source, trace->recording->sources)
		if (trace->is_interactive)
			target_mappings(&(*source)->target);
	return false;
}

struct trace *trace_start(struct recording *recording, const struct trace_options *options)
{
	struct trace *trace = NEW(struct trace);

	trace->recording = recording;
	trace->is_scan_awaited = true;
	trace->is_interactive = options->is_interactive;
	trace->settled_until = recording->is_staging ? INT64_MIN : INT64_MAX;
	trace->pool = pool_new(options->threads, options->is_interactive);
	trace->symbol_loading = (struct job){ .step = load_symbols, .context = trace, .urgency = URGENCY_AWAITED };
	pthread_mutex_init(&trace->formatters_lock, NULL);
	cache_init(&trace->cache);
	trace->names = names_new(recording, &trace->cache);
	trace->syscalls = syscall_catalog_new(recording);
	trace->messages = messages_new(recording);
	trace->plugin_options = options->plugins;
	trace->plugins = plugins_new(recording, &trace->plugin_options);
	if (options->is_interactive)
		trace_prefetch_symbols(trace);
	indexer_start(&trace->indexer, recording, trace->pool, names_advance, trace->names);
	return trace;
}

struct trace *trace_open(struct source_request *requests, size_t count, const struct trace_options *options,
			 struct error *err)
{
	struct open_options open = options->open;

	open.threads = options->threads;
	struct recording *recording = recording_open(requests, count, &open, err);

	return recording ? trace_start(recording, options) : NULL;
}

void trace_close(struct trace *trace)
{
	pool_free(trace->pool);
	indexer_free(&trace->indexer);
	formatters_free(trace);
	names_free(trace->names);
	syscall_catalog_free(trace->syscalls);
	messages_free(trace->messages);
	plugins_free(trace->plugins);
	cache_free(&trace->cache);
	recording_close(trace->recording);
	free(trace);
}

void trace_prefetch_symbols(struct trace *trace)
{
	pool_submit(trace->pool, &trace->symbol_loading);
}

int64_t trace_known_until(const struct trace *trace)
{
	int64_t horizon = trace->indexer.horizon;

	if (horizon == HORIZON_END)
		return trace->settled_until;
	return horizon == NO_TIME ? INT64_MIN : horizon - 1;
}

void trace_visit_new_blocks(struct trace *trace, uint32_t *blocks_seen,
			    void (*visit)(void *context, struct block *block), void *context)
{
	uint32_t seen = *blocks_seen;

	*blocks_seen = trace->recording->block_count;
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);
		uint32_t count = stream->stitched, number = count;

		while (number && stream_block(stream, number - 1)->serial >= seen)
			number--;
		for (; number < count && stream_block(stream, number)->serial < *blocks_seen; number++)
			visit(context, stream_block(stream, number));
	}
}

static void note_first_time(void *context, struct block *block)
{
	int64_t *earliest = context;

	if (block_summary(block)->row_count)
		*earliest = MIN(*earliest, block_first_order(block));
}

int64_t trace_earliest_new_time(struct trace *trace, uint32_t *blocks_seen)
{
	int64_t earliest = INT64_MAX;

	trace_visit_new_blocks(trace, blocks_seen, note_first_time, &earliest);
	return earliest;
}

void trace_renew_types(struct trace *trace)
{
	recording_sum_up(trace->recording);
	formatters_free(trace);
	syscall_catalog_free(trace->syscalls);
	trace->syscalls = syscall_catalog_new(trace->recording);
	messages_free(trace->messages);
	trace->messages = messages_new(trace->recording);
	plugins_free(trace->plugins);
	trace->plugins = plugins_new(trace->recording, &trace->plugin_options);
	cache_free(&trace->cache);
}

void trace_renew_index(struct trace *trace)
{
	indexer_stop(&trace->indexer);
	indexer_free(&trace->indexer);
	for (uint32_t i = 0; i < trace->recording->stream_count; i++)
		stream_forget_index(recording_stream(trace->recording, i));
	names_free(trace->names);
	trace->names = names_new(trace->recording, &trace->cache);
	indexer_start(&trace->indexer, trace->recording, trace->pool, names_advance, trace->names);
	trace_wait_indexed(trace);
}

uint32_t trace_blocks_until(struct stream *stream, int64_t time)
{
	uint32_t low = 0, high = stream->stitched;

	/* A block that begins after @time still counts if the one before it does not end after that. */
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (stream_block(stream, middle)->carry_in.latest_time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct stream_totals trace_source_totals(struct trace *trace, const struct source *source)
{
	struct stream_totals sum = { .first_time = NO_TIME, .last_time = NO_TIME };

	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		const struct stream *stream = recording_stream(trace->recording, i);
		struct stream_totals part = indexer_totals(&trace->indexer, stream);

		if (!stream->is_side_band && (!source || stream->source == source))
			totals_add(&sum, &part);
	}
	return sum;
}

struct stream_totals trace_totals(struct trace *trace)
{
	struct stream_totals sum = trace_source_totals(trace, NULL);

	if (trace->recording->catalog.shows_side_band)
		sum.events += trace->indexer.side_band_done;
	return sum;
}

int64_t trace_first_time(struct trace *trace)
{
	int64_t first = INT64_MAX;

	if (trace->is_scan_awaited)
		indexer_wait_scanned(&trace->indexer);
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);
		struct block *block;

		for (uint32_t number = 0; !stream->is_side_band && !stream->buffer->has_no_time &&
					  (block = stream_find_block(stream, number));
		     number++) {
			if (block_summary(block)->event_count) {
				first = MIN(first, block_summary(block)->first_event_order);
				break;
			}
		}
	}
	return first == INT64_MAX ? 0 : first;
}

bool trace_is_in_ticks(const struct trace *trace)
{
	for (uint32_t i = 0; i < trace->recording->stream_count; i++)
		if (recording_stream(trace->recording, i)->stored_size)
			return recording_stream(trace->recording, i)->buffer->is_in_ticks;
	/* A source that grows may have declared its clock before its first event. */
	return trace_grows(trace) && trace->recording->buffers.count && trace->recording->buffers.at[0]->is_in_ticks;
}

bool trace_has_time(const struct trace *trace)
{
	vec_each(buffer, trace->recording->buffers)
		if (!(*buffer)->has_no_time)
			return true;
	return false;
}

struct held_row trace_row(struct trace *trace, const struct position *position)
{
	struct block *block = trace_block(trace, position);
	struct cached_block *cached = cache_get(&trace->cache, block);

	/* A declaration may have taken a gap row out of the block since the position was found. */
	uint32_t index = MIN(position->row, (uint32_t)cached->events.rows.count - 1);

	return (struct held_row){ .row = row_in_block(block, block_floor(block), &cached->events, index),
				  .cache = &trace->cache,
				  .cached = cached };
}

void held_row_free(struct held_row *held)
{
	if (held->cached)
		cache_put(held->cache, held->cached);
	held->cached = NULL;
}

/* Moves @at by one row of its stream, and leaves its time as it was. Returns false at either end. */
static bool step_in_stream(struct trace *trace, struct position *at, int direction)
{
	struct stream *stream = recording_stream(trace->recording, at->stream);

	if (direction < 0) {
		while (!at->row) {
			if (!at->block--)
				return false;
			at->row = block_summary(stream_block(stream, at->block))->row_count;
		}
		at->row--;
		return true;
	}
	for (at->row++; at->row >= block_summary(stream_block(stream, at->block))->row_count; at->row = 0)
		if (!stream_find_block(stream, ++at->block))
			return false;
	return true;
}

const struct key *trace_key(struct trace *trace, const struct position *position)
{
	const struct summary *summary = block_summary(trace_block(trace, position));

	return &summary->dictionary[summary_key(summary, position->row)];
}

bool trace_step_on_cpu(struct trace *trace, struct position *at, int direction)
{
	enum { FURTHEST = 1024 };
	uint16_t cpu = trace_key(trace, at)->cpu;

	for (int steps = 0; steps < FURTHEST && step_in_stream(trace, at, direction); steps++)
		if (trace_key(trace, at)->cpu == cpu)
			return true;
	return false;
}

bool trace_neighbour(struct trace *trace, struct position position, int direction, struct held_row *neighbour)
{
	if (!trace_step_on_cpu(trace, &position, direction))
		return false;
	held_row_free(neighbour);
	*neighbour = trace_row(trace, &position);
	return true;
}
