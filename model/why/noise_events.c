#include "model/why/noise_events.h"

#include <stdio.h>

#include "loader/kernel/context_flags.h"
#include "loader/kernel/kernel_values.h"
#include "model/order/seek.h"
#include "model/times.h"

/* Larger values come only from damage. A duration may be some five hours long. */
#define LONGEST_DURATION (INT64_C(1) << 44)
#define LATEST_TIME (INT64_C(1) << 62)

struct noise_format {
	enum noise_event_kind kind;
	const struct field *duration, *start, *name, *task, *vector, *sequence, *context, *interference, *runtime;
};

static const struct noise_type {
	const char *system, *name, *duration;
	enum noise_event_kind kind;
} noise_types[] = {
	{ .system = "ftrace", .name = "timerlat", .duration = "timer_latency", .kind = NOISE_EVENT_TIMERLAT },
	{ .system = "ftrace", .name = "osnoise", .duration = "noise", .kind = NOISE_EVENT_SUMMARY },
	{ .system = "osnoise", .name = "sample_threshold", .duration = "duration", .kind = NOISE_EVENT_THRESHOLD },
	{ .system = "osnoise", .name = "nmi_noise", .duration = "duration", .kind = NOISE_EVENT_NMI },
	{ .system = "osnoise", .name = "irq_noise", .duration = "duration", .kind = NOISE_EVENT_IRQ },
	{ .system = "osnoise", .name = "softirq_noise", .duration = "duration", .kind = NOISE_EVENT_SOFTIRQ },
	{ .system = "osnoise", .name = "thread_noise", .duration = "duration", .kind = NOISE_EVENT_THREAD },
};

static const struct field *field_named(const struct event_type *type, const char *name)
{
	return type_plain_field(type, slice_of(name));
}

static struct noise_format format_of(const struct event_type *type)
{
	for (const struct noise_type *known = noise_types; known < noise_types + COUNT_OF(noise_types); known++) {
		if (!type_is(type, known->system, known->name))
			continue;
		return (struct noise_format){
			.kind = known->kind,
			.duration = field_named(type, known->duration),
			.start = field_named(type, "start"),
			.name = field_named(type, known->kind == NOISE_EVENT_THREAD ? "comm" : "desc"),
			.task = field_named(type, "pid"),
			.vector = field_named(type, "vector"),
			.sequence = field_named(type, "seqnum"),
			.context = field_named(type, "context"),
			.interference = field_named(type, "interference"),
			.runtime = field_named(type, "runtime"),
		};
	}
	return (struct noise_format){ .kind = NOISE_EVENT_NONE };
}

struct noise_reader noise_reader_for(struct trace *trace)
{
	const struct catalog *catalog = &trace->recording->catalog;
	struct noise_reader reader = { .trace = trace,
				       .formats = NEW_ARRAY(struct noise_format, catalog->types.count) };

	for (size_t i = TYPE_FIRST_EVENT; i < catalog->types.count; i++)
		reader.formats[i] = format_of(catalog->types.at[i]);
	return reader;
}

void noise_reader_free(struct noise_reader *reader)
{
	free(reader->formats);
}

enum noise_event_kind noise_reader_kind(const struct noise_reader *reader, size_t type)
{
	return reader->formats[type].kind;
}

static bool read_number(const struct field *field, const struct row *row, uint64_t *value)
{
	return field && field->kind == FIELD_INTEGER && field_integer(field, row->payload, value);
}

static bool read_text(const struct field *field, const struct row *row, struct slice *text)
{
	return field && field->kind == FIELD_STRING && field_string(field, row->payload, text);
}

static bool read_duration(const struct field *field, const struct row *row, int64_t unit, int64_t *duration)
{
	uint64_t value;

	if (!read_number(field, row, &value) || value > (uint64_t)(LONGEST_DURATION / unit))
		return false;
	*duration = (int64_t)value * unit;
	return true;
}

/* A text has the start in seconds. */
static bool read_start(const struct field *field, const struct row *row, int64_t *start)
{
	struct slice seconds;
	uint64_t value;

	if (read_number(field, row, &value))
		*start = (int64_t)value;
	else if (!read_text(field, row, &seconds) || !duration_parse(seconds, false, start, &(struct error){ 0 }))
		return false;
	return *start >= 0 && *start < LATEST_TIME;
}

const char *const timerlat_context_words[TIMERLAT_CONTEXT_COUNT] = { "irq", "thread", "user-ret" };

bool timerlat_read_context(const struct field *field, const struct row *row, enum timerlat_context *context)
{
	struct slice word;
	uint64_t number = 0;

	if (read_text(field, row, &word)) {
		while (number < TIMERLAT_CONTEXT_COUNT && !slice_is(word, timerlat_context_words[number]))
			number++;
	} else if (!read_number(field, row, &number)) {
		return false;
	}
	*context = (enum timerlat_context)number;
	return number < TIMERLAT_CONTEXT_COUNT;
}

/* softirq_noise numbers the softirqs as softirq_entry does. */
static const char *softirq_name(uint64_t vector)
{
	static const struct event_type entry = { .system = "irq", .plain_name = "softirq_entry" };
	struct value_names names = kernel_value_names(&entry, "vec", NULL, STATES_AS_KERNEL);
	const struct value_name *name = value_name_of(names, vector, false);

	return name ? name->name : "";
}

static bool read_interference(const struct noise_format *format, const struct row *row, struct noise_event *event)
{
	struct slice name = slice_of("");
	uint64_t number;

	if (format->kind == NOISE_EVENT_THREAD) {
		if (!read_number(format->task, row, &number) || number > INT32_MAX)
			return false;
		event->task = (int32_t)number;
	}
	if (format->kind == NOISE_EVENT_SOFTIRQ && read_number(format->vector, row, &number))
		name = slice_of(softirq_name(number));
	else if (!read_text(format->name, row, &name))
		name = slice_of("");
	snprintf(event->name, sizeof(event->name), "%.*s", SLICE_ARGS(name));
	return read_start(format->start, row, &event->start);
}

bool noise_reader_read(const struct noise_reader *reader, const struct row *row, struct noise_event *event)
{
	const struct noise_format *format = &reader->formats[row->type->number];
	int64_t unit = format->kind == NOISE_EVENT_SUMMARY ? MICROSECOND : 1;
	bool has_time = row->position.time > -LATEST_TIME && row->position.time < LATEST_TIME;

	if (format->kind == NOISE_EVENT_NONE || !has_time)
		return false;
	struct context_flags context = context_flags_of(row->type, row->payload);

	*event = (struct noise_event){ .kind = format->kind,
				       .position = row->position,
				       .buffer = row->stream->buffer,
				       .cpu = row->event->cpu,
				       .task = row->task,
				       .has_flags = context.is_known,
				       .needs_resched = context.flags & CONTEXT_NEED_RESCHED };
	if (!read_duration(format->duration, row, unit, &event->duration))
		return false;
	switch (format->kind) {
	case NOISE_EVENT_TIMERLAT:
		return read_number(format->sequence, row, &event->sequence) &&
		       timerlat_read_context(format->context, row, &event->context);
	case NOISE_EVENT_SUMMARY:
		return !format->runtime || read_duration(format->runtime, row, unit, &event->runtime);
	case NOISE_EVENT_THRESHOLD:
		return read_start(format->start, row, &event->start) &&
		       read_number(format->interference, row, &event->interference) && event->interference <= INT32_MAX;
	default:
		return read_interference(format, row, event);
	}
}

struct gathering {
	const struct noise_reader *reader;
	const struct noise_event *sample;
	struct position from;
	int64_t to;
	struct noise_events *events;
	unsigned wanted, found; /* a bit for each kind of event */
};

static bool may_be_cpu(uint16_t cpu, const struct gathering *gathering)
{
	return cpu == gathering->sample->cpu || cpu == CPU_UNKNOWN;
}

/* Returns false at the CPU's first row after the stretch. If that is a gap row, its loss began earlier, and counts. */
static bool gather_row(struct gathering *gathering, const struct row *row)
{
	bool is_within = row->position.time <= gathering->to;
	struct noise_event event;

	if (row->gap_row && may_be_cpu(row->gap_row->cpu, gathering)) {
		vec_push(gathering->events->all,
			 (struct noise_event){ .kind = NOISE_EVENT_LOSS, .position = row->position });
		return is_within;
	}
	if (row->gap_row || row->event->cpu != gathering->sample->cpu)
		return true;
	if (is_within && noise_reader_read(gathering->reader, row, &event) && gathering->wanted >> event.kind & 1) {
		gathering->found |= 1U << event.kind;
		vec_push(gathering->events->all, event);
	}
	return is_within;
}

/* Returns false if the block reaches beyond the stretch. */
static bool gather_block(struct gathering *gathering, struct block *block)
{
	struct trace *trace = gathering->reader->trace;
	const struct summary *summary = block_summary(block);

	if (!summary->row_count)
		return true;
	if (block_first_order(block) > gathering->to && !summary->gap_row_count)
		return false;
	struct cached_block *cached = cache_get(&trace->cache, block);
	int64_t floor = block_floor(block);

	for (uint32_t i = seek_row(trace, block, &gathering->from); i < cached->events.rows.count; i++) {
		struct row row = row_in_block(block, floor, &cached->events, i);

		if (!gather_row(gathering, &row))
			break;
	}
	cache_put(&trace->cache, cached);
	return block_last_order(block) <= gathering->to;
}

/* A merge would read every CPU, so this walks only the streams that can hold the sample's. */
static void gather_buffer(struct gathering *gathering, const struct buffer *buffer)
{
	struct recording *recording = gathering->reader->trace->recording;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		struct stream *stream = recording_stream(recording, i);
		struct block *block;
		uint32_t number;

		if (stream->buffer != buffer || stream->is_side_band || !may_be_cpu(stream->cpu, gathering))
			continue;
		seek_block(stream, &gathering->from, NO_DEADLINE, &number);
		while ((block = stream_find_block(stream, number)) && gather_block(gathering, block))
			number++;
		if (block && buffer == gathering->sample->buffer)
			gathering->events->has_later_rows = true;
	}
}

/* Events on another clock cannot be put in order with the sample. */
static bool is_comparable(const struct buffer *buffer, const struct buffer *own)
{
	return buffer != own && buffer->source == own->source && buffer->is_in_ticks == own->is_in_ticks &&
	       strcmp(buffer->clock, own->clock) == 0;
}

static int by_position(const void *left, const void *right)
{
	const struct noise_event *a = left, *b = right;

	return position_before(&b->position, &a->position) - position_before(&a->position, &b->position);
}

void noise_events_gather(const struct noise_reader *reader, const struct noise_event *sample, int64_t from, int64_t to,
			 struct noise_events *events)
{
	const unsigned interference = ~0U << NOISE_EVENT_NMI;
	struct gathering gathering = { .reader = reader,
				       .sample = sample,
				       .from = position_at_time(from),
				       .to = to,
				       .events = events,
				       .wanted = ~0U };

	events->all.count = 0;
	events->has_later_rows = false;
	gather_buffer(&gathering, sample->buffer);
	vec_each(buffer, reader->trace->recording->buffers) {
		if (gathering.found & interference || !is_comparable(*buffer, sample->buffer))
			continue;
		gathering.wanted = (interference | 1U << NOISE_EVENT_THRESHOLD) & ~gathering.found;
		gather_buffer(&gathering, *buffer);
	}
	if (events->all.count)
		qsort(events->all.at, events->all.count, sizeof(struct noise_event), by_position);
}

void noise_events_free(struct noise_events *events)
{
	vec_free(events->all);
}

bool noise_events_have_loss(const struct noise_events *events, int64_t since)
{
	vec_each(event, events->all)
		if (event->kind == NOISE_EVENT_LOSS && event->position.time >= since)
			return true;
	return false;
}
