#include "tests/support/fake.h"

#include <assert.h>
#include <unistd.h>

#include "loader/reader.h"

enum { LOST_COUNT = 7 };

static const struct machine machine = { .long_size = 8 };

static void lay_out(struct fake *fake)
{
	if (fake->layouts->id)
		return;
	kernel_lay_out(machine, fake->layouts);
	if (fake->extra.name)
		fake->layouts[EV_COUNT] = layout_of(&fake->extra, EV_COUNT + 1, machine);
	if (fake->second_extra.name)
		fake->layouts[EV_COUNT + 1] = layout_of(&fake->second_extra, EV_COUNT + 2, machine);
}

static struct fake_stream *stream_of(struct fake *fake, uint32_t number)
{
	assert(number < MOST_FAKE_STREAMS);
	lay_out(fake);
	fake->stream_count = MAX(fake->stream_count, number + 1);
	return &fake->streams[number];
}

/* Its payload is what has been written since the last row. */
static void add_row(struct fake_stream *stream, struct fake_row row)
{
	row.offset = stream->rows.count ? vec_last(stream->rows)->offset + vec_last(stream->rows)->size : 0;
	row.size = (uint32_t)stream->payloads.len - row.offset;
	vec_push(stream->rows, row);
}

void fake_add(struct fake *fake, uint32_t stream, int64_t time, enum kernel_event event, int32_t task, struct data data)
{
	layout_payload(&fake->layouts[event], task, data, &stream_of(fake, stream)->payloads);
	add_row(&fake->streams[stream],
		(struct fake_row){ .time = time, .task = task, .kind = FAKE_EVENT, .event = event });
}

void fake_add_stack(struct fake *fake, uint32_t stream, int64_t time, int32_t task, const uint64_t *frames)
{
	kernel_stack_payload(&fake->layouts[EV_STACK], task, frames, &stream_of(fake, stream)->payloads);
	add_row(&fake->streams[stream],
		(struct fake_row){ .time = time, .task = task, .kind = FAKE_EVENT, .event = EV_STACK });
}

void fake_add_loss(struct fake *fake, uint32_t stream, int64_t time)
{
	add_row(stream_of(fake, stream), (struct fake_row){ .time = time, .task = TASK_UNKNOWN, .kind = FAKE_LOSS });
}

void fake_end_block(struct fake *fake, uint32_t stream)
{
	struct fake_stream *made = stream_of(fake, stream);

	vec_push(made->block_ends, (uint32_t)made->rows.count);
}

void fake_release(struct fake *fake)
{
	fake->held_block = 0;
}

void fake_free(struct fake *fake)
{
	for (struct fake_stream *stream = fake->streams; stream < fake->streams + fake->stream_count; stream++) {
		vec_free(stream->rows);
		vec_free(stream->block_ends);
		text_free(&stream->payloads);
	}
}

static void add_stream(struct source *source)
{
	const struct fake *fake = source->reader_state;
	uint32_t number = source->recording->stream_count;
	const struct fake_stream *made = &fake->streams[number];

	source_add_stream(source, &(struct stream){ .buffer = source->recording->buffers.at[made->is_instance],
						    .cpu = (uint16_t)number,
						    .stored_size = made->rows.count });
}

/* False if it has no more. */
static bool add_block(struct stream *stream)
{
	const struct fake *fake = stream->source->reader_state;
	const struct fake_stream *made = &fake->streams[stream->number];
	uint32_t number = stream->block_count;
	uint32_t first = number && number <= made->block_ends.count ? made->block_ends.at[number - 1] : 0;
	uint32_t end = number < made->block_ends.count ? made->block_ends.at[number] : (uint32_t)made->rows.count;
	bool has_ended = number > made->block_ends.count || (number == made->block_ends.count && first == end);

	if (!has_ended)
		stream_add_block(stream, first, end - first, end - first);
	return !has_ended;
}

static void extend_stream(struct stream *stream)
{
	stream->is_complete = !add_block(stream);
}

/* A step finds one more block of each stream, and one more stream. Until the last, it ventures no guess. */
static bool scan(struct source *source)
{
	struct recording *recording = source->recording;
	struct fake *fake = source->reader_state;
	bool has_more = recording->stream_count < fake->stream_count;

	if (atomic_exchange(&fake->is_scanning, true))
		return false;
	for (uint32_t i = 0; i < recording->stream_count; i++)
		has_more |= add_block(recording_stream(recording, i));
	if (recording->stream_count < fake->stream_count)
		add_stream(source);
	if (!has_more)
		source_end_scan(source);
	fake->is_scanning = !has_more;
	return true;
}

static void decode(const struct block *block, struct events *out)
{
	struct recording *recording = block->stream->recording;
	struct fake *fake = block->stream->source->reader_state;
	const struct fake_stream *made = &fake->streams[block->stream->number];

	while (fake->held_block && block->number == fake->held_block && !pthread_equal(pthread_self(), fake->owner))
		usleep(100);
	fake->blocks_decoded++;
	for (size_t i = block->offset; i < block->offset + block->stored_size; i++) {
		const struct fake_row *row = &made->rows.at[i];

		if (row->kind == FAKE_LOSS) {
			events_add_loss(out, block->stream->cpu, row->time, LOST_COUNT, i);
			continue;
		}
		const struct event_type *type = recording_type(recording, (uint16_t)(TYPE_FIRST_EVENT + row->event));
		struct slice payload = { made->payloads.at + row->offset, row->size };
		uint64_t next;

		vec_push(out->rows, (struct event){ .time = row->time,
						    .offset = (uint32_t)out->data.len,
						    .size = row->size,
						    .task = made->carries_tasks ? out->last_task : row->task,
						    .type = type->number,
						    .cpu = block->stream->cpu });
		text_add(&out->data, payload);
		if (made->carries_tasks && row->event == EV_SWITCH &&
		    field_integer(type_field(type, slice_of("next_pid")), payload, &next))
			out->last_task = (int32_t)next;
	}
}

static void close_nothing(struct source *source)
{
	(void)source;
}

static struct symbols *load_symbols(void *kallsyms)
{
	struct text text = { 0 };

	text_string(&text, kallsyms);
	return symbols_parse(text);
}

struct trace *fake_open(struct fake *fake, unsigned threads)
{
	static const struct reader_ops extending = { .extend = extend_stream,
						     .decode = decode,
						     .close = close_nothing };
	static const struct reader_ops scanning = { .scan = scan, .decode = decode, .close = close_nothing };
	struct recording *recording = recording_new();
	struct source *source = recording_add_source(recording, "fake");

	lay_out(fake);
	fake->owner = pthread_self();
	fake->is_scanning = false;
	source->reader_state = fake;
	source->cpu_count = fake->stream_count;
	for (int i = 0; i < EV_COUNT + !!fake->extra.name + !!fake->second_extra.name; i++)
		catalog_add_spec(&recording->catalog, &source->target, &fake->layouts[i],
				 i < EV_COUNT	 ? &kernel_events[i]
				 : i == EV_COUNT ? &fake->extra
						 : &fake->second_extra);
	source->target.load_symbols = load_symbols;
	source->target.symbols_context = (void *)kernel_symbols;
	source_add_saved_names(source, slice_of(fake->saved_names ? fake->saved_names : ""));
	source_add_buffer(source, slice_of(""))->is_in_ticks = fake->is_in_ticks;
	source_add_buffer(source, slice_of("other"))->is_in_ticks = fake->is_in_ticks;
	while (recording->stream_count < fake->stream_count && !fake->streams[recording->stream_count].arrives_late)
		add_stream(source);
	source->reader = recording->stream_count < fake->stream_count ? &scanning : &extending;
	recording_seal(recording);
	return trace_start(recording, &(struct trace_options){ .threads = threads });
}
