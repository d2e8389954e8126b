#include "tests/support/fake.h"

#include <assert.h>
#include <unistd.h>

#include "loader/reader.h"

enum { LOST_COUNT = 7 };

static const struct machine machine = { .long_size = 8 };
static pthread_mutex_t arrival_lock = PTHREAD_MUTEX_INITIALIZER;

static void lay_out(struct fake *fake)
{
	if (fake->layouts->id)
		return;
	kernel_lay_out(machine, fake->layouts);
	if (fake->extra.name)
		fake->layouts[EV_COUNT] = layout_of(&fake->extra, EV_COUNT + 1, machine);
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
	add_row(&fake->streams[stream], (struct fake_row){ time, task, FAKE_EVENT, event });
}

void fake_add_stack(struct fake *fake, uint32_t stream, int64_t time, int32_t task, const uint64_t *frames)
{
	kernel_stack_payload(&fake->layouts[EV_STACK], task, frames, &stream_of(fake, stream)->payloads);
	add_row(&fake->streams[stream], (struct fake_row){ time, task, FAKE_EVENT, EV_STACK });
}

void fake_add_loss(struct fake *fake, uint32_t stream, int64_t time)
{
	add_row(stream_of(fake, stream), (struct fake_row){ time, TASK_UNKNOWN, FAKE_LOSS });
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

static void add_stream(struct recording *recording)
{
	const struct fake *fake = recording->reader_state;
	uint32_t number = recording->stream_count;
	const struct fake_stream *made = &fake->streams[number];

	recording_add_stream(recording, &(struct stream){ .buffer = recording->buffers.at[made->is_instance],
							  .cpu = (uint16_t)number,
							  .stored_size = made->rows.count });
}

static void promise_completeness(struct recording *recording)
{
	const struct fake *fake = recording->reader_state;
	int64_t earliest = INT64_MAX;

	for (uint32_t number = recording->stream_count; number < fake->stream_count; number++)
		earliest = MIN(earliest, fake->streams[number].rows.count ? fake->streams[number].rows.at[0].time
									  : INT64_MAX - 1);
	recording->complete_until = earliest;
}

/* One block at a time. Every third block of any stream brings a late stream, and the end of one brings all the rest. */
static void extend_stream(struct stream *stream)
{
	struct recording *recording = stream->recording;
	const struct fake *fake = recording->reader_state;
	const struct fake_stream *made = &fake->streams[stream->number];
	uint32_t number = stream->block_count;
	uint32_t first = number && number <= made->block_ends.count ? made->block_ends.at[number - 1] : 0;
	uint32_t end = number < made->block_ends.count ? made->block_ends.at[number] : (uint32_t)made->rows.count;
	bool has_ended = number > made->block_ends.count || (number == made->block_ends.count && first == end);

	pthread_mutex_lock(&arrival_lock);
	for (bool wants_one = number % 3 == 2; (wants_one || has_ended) && recording->stream_count < fake->stream_count;
	     wants_one = false)
		add_stream(recording);
	promise_completeness(recording);
	pthread_mutex_unlock(&arrival_lock);
	if (has_ended)
		stream->is_complete = true;
	else
		stream_add_block(stream, first, end - first, end - first);
}

static void decode(const struct block *block, struct events *out)
{
	struct recording *recording = block->stream->recording;
	struct fake *fake = recording->reader_state;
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
		struct span payload = { made->payloads.at + row->offset, row->size };
		uint64_t next;

		vec_push(out->rows, (struct event){ row->time, (uint32_t)out->data.len, row->size,
						    made->carries_tasks ? out->last_task : row->task, type->number,
						    block->stream->cpu });
		text_add(&out->data, payload);
		if (made->carries_tasks && row->event == EV_SWITCH &&
		    field_integer(type_field(type, span_of("next_pid")), payload, &next))
			out->last_task = (int32_t)next;
	}
}

static void close_nothing(struct recording *recording)
{
	(void)recording;
}

static void load_symbols(void *source, struct text *out)
{
	text_string(out, source);
}

struct trace *fake_open(struct fake *fake, unsigned threads)
{
	static const struct reader_ops reader = { .extend = extend_stream, .decode = decode, .close = close_nothing };
	struct recording *recording = recording_new("fake", &reader);
	struct catalog *catalog = &recording->catalog;

	lay_out(fake);
	fake->owner = pthread_self();
	recording->reader_state = fake;
	recording->cpu_count = fake->stream_count;
	for (int i = 0; i < EV_COUNT + !!fake->extra.name; i++)
		catalog_add_spec(catalog, &fake->layouts[i], i < EV_COUNT ? &kernel_events[i] : &fake->extra);
	catalog->load_kallsyms = load_symbols;
	catalog->kallsyms_source = (void *)kernel_symbols;
	recording_add_saved_names(recording, span_of(fake->saved_names ? fake->saved_names : ""));
	recording_add_buffer(recording, span_of(""))->is_in_ticks = fake->is_in_ticks;
	recording_add_buffer(recording, span_of("other"))->is_in_ticks = fake->is_in_ticks;
	while (recording->stream_count < fake->stream_count && !fake->streams[recording->stream_count].arrives_late)
		add_stream(recording);
	promise_completeness(recording);
	return trace_start(recording, &(struct trace_options){ .threads = threads });
}
