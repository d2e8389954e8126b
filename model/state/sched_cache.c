#include "model/state/sched_cache.h"

#include "base/containers/heap.h"
#include "base/containers/slots.h"
#include "base/threads/per_thread.h"

enum { MOST_BYTES = 64 << 20, LARGEST_PAYLOAD = 512, ROWS_BETWEEN_REPORTS = 1 << 15 };

/* What is kept of one type's events. */
struct plan {
	bool is_kept;
	uint8_t field_count;
	const struct field *fields[SLOT_COUNT + 1];
};

struct cached_events {
	bool is_made;
	struct slice bytes;
};

struct sched_cache {
	struct trace *trace;
	struct plan *plans;  /* by type */
	struct slots blocks; /* by a block's serial */
	_Atomic(size_t) size;
};

struct workspace {
	struct events events;
	struct text bytes;
};

static void release_workspace(struct workspace *work)
{
	events_free(&work->events);
	text_free(&work->bytes);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

/* Returns false if the type is needed, but a few integers cannot stand for its events. */
static bool make_plan(const struct event_type *type, struct plan *plan)
{
	const struct field *fields[SLOT_COUNT + 1] = { [SLOT_COUNT] = actor_field(type) };
	struct slice stem;
	const struct event_rule *rule = rule_of(type, fields, &stem);

	plan->is_kept = type_number_is_gap_row(type->number) || (rule && rule_is_wanted(rule, 0));
	for (size_t i = 0; rule && plan->is_kept && i < COUNT_OF(fields); i++) {
		if (!fields[i])
			continue;
		if (fields[i]->kind != FIELD_INTEGER || fields[i]->offset > LARGEST_PAYLOAD - sizeof(uint64_t))
			return false;
		plan->fields[plan->field_count++] = fields[i];
	}
	return true;
}

static struct cached_events *cached_events_of(struct sched_cache *cache, const struct block *block)
{
	return slots_at(&cache->blocks, block->serial, sizeof(struct cached_events));
}

/* Returns false if the payload is too short, so that it is no state event. */
static bool pack_fields(const struct plan *plan, struct slice payload, struct text *out)
{
	for (size_t i = 0; i < plan->field_count; i++) {
		uint64_t value;

		if (!field_integer(plan->fields[i], payload, &value))
			return false;
		text_signed_varint(out, (int64_t)value);
	}
	return true;
}

static void pack_rows(const struct plan *plans, const struct events *events, struct text *out)
{
	uint64_t last_order = 0;
	size_t last_row = 0;

	for (size_t row = 0, count = events->rows.count; row < count; row++) {
		const struct event *event = &events->rows.at[row];

		if (LIKELY(!plans[event->type].is_kept))
			continue;
		uint64_t order = (uint64_t)events_order(events, row);
		size_t start = out->len;

		text_varint(out, row - last_row);
		text_varint(out, order - last_order);
		text_signed_varint(out, (int64_t)(order - (uint64_t)event->time));
		text_varint(out, event->type);
		text_varint(out, event->cpu);
		text_signed_varint(out, event->task);
		if (plans[event->type].field_count &&
		    !pack_fields(&plans[event->type], events_payload(events, event), out)) {
			out->len = start;
			continue;
		}
		last_row = row;
		last_order = order;
	}
}

static void cache_block(void *context, struct block *block)
{
	struct sched_cache *cache = context;
	struct workspace *work = thread_workspace();

	if (cache->size > MOST_BYTES)
		return;
	block_decode(block, &work->events);
	block_summarise_from(block, &work->events);
	work->bytes.len = 0;
	pack_rows(cache->plans, &work->events, &work->bytes);
	cache->size += work->bytes.len;
	*cached_events_of(cache, block) = (struct cached_events){
		.is_made = true,
		.bytes = { work->bytes.len ? memory_copy(work->bytes.at, work->bytes.len, 1) : NULL, work->bytes.len }
	};
}

void sched_cache_free(struct sched_cache *cache)
{
	if (!cache)
		return;
	for (uint32_t serial = 0; serial < cache->trace->recording->block_count; serial++)
		free((void *)((struct cached_events *)slots_at(&cache->blocks, serial, sizeof(struct cached_events)))
			     ->bytes.at);
	slots_free(&cache->blocks);
	free(cache->plans);
	free(cache);
}

static bool fill(struct sched_cache *cache)
{
	struct trace *trace = cache->trace;

	vec_each(type, trace->recording->catalog.types)
		if (!make_plan(*type, &cache->plans[(*type)->number]))
			return false;
	indexer_set_handler(&trace->indexer, cache_block, cache);
	trace_wait_indexed(trace);
	indexer_set_handler(&trace->indexer, NULL, NULL);
	/* The indexer had done some blocks before it got the handler. */
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++)
			if (!cached_events_of(cache, stream_block(stream, number))->is_made)
				cache_block(cache, stream_block(stream, number));
	}
	return cache->size <= MOST_BYTES;
}

struct sched_cache *sched_cache_make(struct trace *trace)
{
	struct sched_cache *cache = NEW(struct sched_cache);

	cache->trace = trace;
	cache->plans = NEW_ARRAY(struct plan, trace->recording->catalog.types.count);
	if (!trace_is_indexed(trace) && !trace->recording->saved_index && fill(cache))
		return cache;
	trace_wait_indexed(trace);
	sched_cache_free(cache);
	return NULL;
}

/* One stream's next row, whose fields are at the front of @in. */
struct cache_cursor {
	struct position position;
	struct block *block;
	uint64_t order;
	struct event event;
	struct varints in;
};

static inline bool cursor_is_before(struct cache_cursor *const *a, struct cache_cursor *const *b)
{
	return position_before(&(*a)->position, &(*b)->position);
}

DEFINE_HEAP(cursors, struct cache_cursor *, cursor_is_before)

static bool advance(struct sched_cache *cache, struct cache_cursor *cursor)
{
	while (UNLIKELY(!cursor->in.rest.len)) {
		struct stream *stream = recording_stream(cache->trace->recording, cursor->position.stream);

		cursor->position.block += !!cursor->block;
		if (cursor->position.block >= stream->block_count)
			return false;
		cursor->block = stream_block(stream, cursor->position.block);
		cursor->in.rest = cached_events_of(cache, cursor->block)->bytes;
		cursor->order = cursor->position.row = 0;
	}
	cursor->position.row += (uint32_t)varint_take(&cursor->in);
	cursor->order += varint_take(&cursor->in);
	cursor->position.time = MAX(block_floor(cursor->block), (int64_t)cursor->order);
	cursor->event.time = (int64_t)(cursor->order - (uint64_t)varint_take_signed(&cursor->in));
	cursor->event.type = (uint16_t)varint_take(&cursor->in);
	cursor->event.cpu = (uint16_t)varint_take(&cursor->in);
	cursor->event.task = (int32_t)varint_take_signed(&cursor->in);
	return true;
}

/* The row gets a made-up payload, with only the fields that the event map reads. */
static struct row unpack_row(const struct sched_cache *cache, struct cache_cursor *cursor,
			     char payload[LARGEST_PAYLOAD])
{
	static const struct gap_row any_gap_row;
	const struct plan *plan = &cache->plans[cursor->event.type];

	for (size_t i = 0; i < plan->field_count; i++)
		store_unsigned(payload + plan->fields[i]->offset, (uint64_t)varint_take_signed(&cursor->in),
			       plan->fields[i]->element_size, plan->fields[i]->swap);
	return (struct row){ .position = cursor->position,
			     .stream = cursor->block->stream,
			     .type = recording_type(cache->trace->recording, cursor->event.type),
			     .event = &cursor->event,
			     .gap_row = type_number_is_gap_row(cursor->event.type) ? &any_gap_row : NULL,
			     .payload = { payload, LARGEST_PAYLOAD },
			     .task = block_resolve_task(cursor->block, cursor->event.task) };
}

bool sched_cache_replay(struct sched_cache *cache, struct replay *replay, const struct progress *progress)
{
	uint32_t stream_count = cache->trace->recording->stream_count;
	struct cache_cursor *cursors = NEW_ARRAY(struct cache_cursor, stream_count),
			    **heap = NEW_ARRAY(struct cache_cursor *, stream_count);
	struct formatter *formatter = formatter_borrow(cache->trace, PRINT_ONE_LINE);
	char payload[LARGEST_PAYLOAD] = { 0 };
	size_t count = 0;
	bool goes_on = true;

	for (uint32_t i = 0; i < stream_count; i++) {
		cursors[i].position.stream = i;
		if (!advance(cache, &cursors[i]))
			continue;
		heap[count++] = &cursors[i];
		cursors_rise(heap, count);
	}
	for (size_t rows = 1; count && goes_on; rows++) {
		struct row row = unpack_row(cache, heap[0], payload);
		struct state_event event;

		if (event_map_read(replay->event_map, formatter, &row, &event))
			replay_apply(replay, &event);
		if (rows % ROWS_BETWEEN_REPORTS == 0)
			goes_on = progress_report(progress, (double)row.position.block / row.stream->block_count);
		if (advance(cache, heap[0]))
			cursors_sink(heap, count);
		else
			cursors_pop(heap, &count);
	}
	formatter_return(formatter);
	free(cursors);
	free(heap);
	return goes_on;
}
