#include "model/state/gleaning.h"

#include "base/heap.h"
#include "base/per_thread.h"
#include "base/slots.h"

enum { MOST_BYTES = 64 << 20, LARGEST_PAYLOAD = 512, ROWS_BETWEEN_REPORTS = 1 << 15 };

/* What is kept of one type's events. */
struct plan {
	bool is_kept;
	uint8_t field_count;
	const struct field *fields[SLOT_COUNT + 1];
};

struct sheaf {
	bool is_made;
	struct span bytes;
};

struct gleaning {
	struct trace *trace;
	struct plan *plans;   /* by type */
	struct slots sheaves; /* by a block's serial */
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

/* False if the type is needed, but a few integers cannot stand for its events. */
static bool make_plan(const struct event_type *type, struct plan *plan)
{
	const struct field *fields[SLOT_COUNT + 1] = { [SLOT_COUNT] = actor_field(type) };
	struct span stem;
	const struct term *term = term_of(type, fields, &stem);

	plan->is_kept = type_number_is_mark(type->number) || (term && term_is_wanted(term, 0));
	for (size_t i = 0; term && plan->is_kept && i < COUNT_OF(fields); i++) {
		if (!fields[i])
			continue;
		if (fields[i]->kind != FIELD_INTEGER || fields[i]->offset > LARGEST_PAYLOAD - sizeof(uint64_t))
			return false;
		plan->fields[plan->field_count++] = fields[i];
	}
	return true;
}

static struct sheaf *sheaf_of(struct gleaning *gleaning, const struct block *block)
{
	return slots_at(&gleaning->sheaves, block->serial, sizeof(struct sheaf));
}

/* False if the payload is too short, so that it is no fact. */
static bool pack_fields(const struct plan *plan, struct span payload, struct text *out)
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

static void glean_block(void *context, struct block *block)
{
	struct gleaning *gleaning = context;
	struct workspace *work = thread_workspace();

	if (gleaning->size > MOST_BYTES)
		return;
	block_decode(block, &work->events);
	block_summarise_from(block, &work->events);
	work->bytes.len = 0;
	pack_rows(gleaning->plans, &work->events, &work->bytes);
	gleaning->size += work->bytes.len;
	*sheaf_of(gleaning, block) = (struct sheaf){
		true, { work->bytes.len ? memory_copy(work->bytes.at, work->bytes.len, 1) : NULL, work->bytes.len }
	};
}

void gleaning_free(struct gleaning *gleaning)
{
	if (!gleaning)
		return;
	for (uint32_t serial = 0; serial < gleaning->trace->recording->block_count; serial++)
		free((void *)((struct sheaf *)slots_at(&gleaning->sheaves, serial, sizeof(struct sheaf)))->bytes.at);
	slots_free(&gleaning->sheaves);
	free(gleaning->plans);
	free(gleaning);
}

static bool glean(struct gleaning *gleaning)
{
	struct trace *trace = gleaning->trace;

	vec_each(type, trace->recording->catalog.types)
		if (!make_plan(*type, &gleaning->plans[(*type)->number]))
			return false;
	indexer_set_handler(&trace->indexer, glean_block, gleaning);
	trace_wait_indexed(trace);
	indexer_set_handler(&trace->indexer, NULL, NULL);
	/* The indexer had begun without us. */
	for (uint32_t i = 0; i < trace->recording->stream_count; i++) {
		struct stream *stream = recording_stream(trace->recording, i);

		for (uint32_t number = 0; number < stream->block_count; number++)
			if (!sheaf_of(gleaning, stream_block(stream, number))->is_made)
				glean_block(gleaning, stream_block(stream, number));
	}
	return gleaning->size <= MOST_BYTES;
}

struct gleaning *gleaning_make(struct trace *trace)
{
	struct gleaning *gleaning = NEW(struct gleaning);

	gleaning->trace = trace;
	gleaning->plans = NEW_ARRAY(struct plan, trace->recording->catalog.types.count);
	if (!trace_is_indexed(trace) && !trace->recording->saved_index && glean(gleaning))
		return gleaning;
	trace_wait_indexed(trace);
	gleaning_free(gleaning);
	return NULL;
}

/* One stream's next row, whose fields are at the front of @in. */
struct lane {
	struct position position;
	struct block *block;
	uint64_t order;
	struct event event;
	struct varints in;
};

static inline bool lane_is_before(struct lane *const *a, struct lane *const *b)
{
	return position_before(&(*a)->position, &(*b)->position);
}

DEFINE_HEAP(lanes, struct lane *, lane_is_before)

static bool advance(struct gleaning *gleaning, struct lane *lane)
{
	while (UNLIKELY(!lane->in.rest.len)) {
		struct stream *stream = recording_stream(gleaning->trace->recording, lane->position.stream);

		lane->position.block += !!lane->block;
		if (lane->position.block >= stream->block_count)
			return false;
		lane->block = stream_block(stream, lane->position.block);
		lane->in.rest = sheaf_of(gleaning, lane->block)->bytes;
		lane->order = lane->position.row = 0;
	}
	lane->position.row += (uint32_t)varint_take(&lane->in);
	lane->order += varint_take(&lane->in);
	lane->position.time = MAX(block_floor(lane->block), (int64_t)lane->order);
	lane->event.time = (int64_t)(lane->order - (uint64_t)varint_take_signed(&lane->in));
	lane->event.type = (uint16_t)varint_take(&lane->in);
	lane->event.cpu = (uint16_t)varint_take(&lane->in);
	lane->event.task = (int32_t)varint_take_signed(&lane->in);
	return true;
}

/* The row has all that the vocabulary looks at, and no more. */
static struct row unpack_row(const struct gleaning *gleaning, struct lane *lane, char payload[LARGEST_PAYLOAD])
{
	static const struct mark any_mark;
	const struct plan *plan = &gleaning->plans[lane->event.type];

	for (size_t i = 0; i < plan->field_count; i++)
		store_unsigned(payload + plan->fields[i]->offset, (uint64_t)varint_take_signed(&lane->in),
			       plan->fields[i]->element_size, plan->fields[i]->swap);
	return (struct row){ lane->position,
			     lane->block->stream,
			     recording_type(gleaning->trace->recording, lane->event.type),
			     .event = &lane->event,
			     type_number_is_mark(lane->event.type) ? &any_mark : NULL,
			     { payload, LARGEST_PAYLOAD },
			     block_resolve_task(lane->block, lane->event.task) };
}

bool gleaning_replay(struct gleaning *gleaning, struct replay *replay, const struct progress *progress)
{
	uint32_t stream_count = gleaning->trace->recording->stream_count;
	struct lane *lanes = NEW_ARRAY(struct lane, stream_count), **heap = NEW_ARRAY(struct lane *, stream_count);
	struct scribe *scribe = scribe_borrow(gleaning->trace, PRINT_ONE_LINE);
	char payload[LARGEST_PAYLOAD] = { 0 };
	size_t count = 0;
	bool goes_on = true;

	for (uint32_t i = 0; i < stream_count; i++) {
		lanes[i].position.stream = i;
		if (!advance(gleaning, &lanes[i]))
			continue;
		heap[count++] = &lanes[i];
		lanes_rise(heap, count);
	}
	for (size_t rows = 1; count && goes_on; rows++) {
		struct row row = unpack_row(gleaning, heap[0], payload);
		struct fact fact;

		if (vocabulary_read(replay->vocabulary, scribe, &row, &fact))
			replay_apply(replay, &fact);
		if (rows % ROWS_BETWEEN_REPORTS == 0 && progress->report)
			goes_on = progress->report(progress->context,
						   (double)row.position.block / row.stream->block_count);
		if (advance(gleaning, heap[0]))
			lanes_sink(heap, count);
		else
			lanes_pop(heap, &count);
	}
	scribe_return(scribe);
	free(lanes);
	free(heap);
	return goes_on;
}
