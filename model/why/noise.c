#include "model/why/noise.h"

#include "model/order/merge.h"
#include "model/why/noise_split.h"

void noise_sample_free(struct noise_sample *sample)
{
	vec_free(sample->parts);
}

static enum noise_sample_kind sample_kind_of(const struct noise_event *event)
{
	static const enum noise_sample_kind by_context[] = { [TIMERLAT_IN_IRQ] = NOISE_TIMERLAT_IRQ,
							     [TIMERLAT_IN_THREAD] = NOISE_TIMERLAT_THREAD,
							     [TIMERLAT_FROM_USER] = NOISE_TIMERLAT_USER };

	if (event->kind == NOISE_EVENT_TIMERLAT)
		return by_context[event->context];
	return event->kind == NOISE_EVENT_SUMMARY ? NOISE_OSNOISE_PERIOD : NOISE_OSNOISE_SAMPLE;
}

static void split_sample(const struct noise_reader *reader, const struct noise_event *own, struct noise_sample *sample)
{
	SCOPED(noise_split) split = { .reader = reader, .own = own, .sample = sample };
	enum noise_sample_kind kind = sample_kind_of(own);

	*sample = (struct noise_sample){ .trace = reader->trace,
					 .kind = kind,
					 .source = own->buffer->source,
					 .cpu = own->cpu,
					 .task = kind == NOISE_TIMERLAT_IRQ ? TASK_UNKNOWN : own->task,
					 .position = own->position,
					 .latency = own->duration,
					 .begin = own->position.time - own->duration,
					 .end = own->position.time };
	if (own->buffer->is_in_ticks || own->buffer->has_no_time) {
		sample->lacks = NOISE_LACKS_CLOCK;
		sample->begin = sample->end;
	} else if (own->kind == NOISE_EVENT_TIMERLAT) {
		noise_split_timerlat(&split);
	} else {
		noise_split_osnoise(&split);
	}
	noise_split_finish(&split);
}

bool noise_sample_at(struct trace *trace, const struct position *position, struct noise_sample *sample)
{
	*sample = (struct noise_sample){ 0 };
	if (position->stream == NOT_IN_RECORDING)
		return false;
	SCOPED(noise_reader) reader = noise_reader_for(trace);
	SCOPED(held_row) held = trace_row(trace, position);
	struct noise_event own, thread;

	if (!noise_reader_read(&reader, &held.row, &own) || noise_event_is_interference(&own))
		return false;
	if (sample_kind_of(&own) == NOISE_TIMERLAT_IRQ && noise_find_thread_sample(&reader, &own, &thread))
		own = thread;
	split_sample(&reader, &own, sample);
	return true;
}

/* The last sample that was visited on each CPU of each source. */
struct last_samples {
	struct idmap cpus;
	VEC(struct noise_event) all;
};

static void last_samples_free(struct last_samples *last)
{
	idmap_free(&last->cpus);
	vec_free(last->all);
}

/* The tracer writes each sample to every buffer that it runs in, one straight after the other. */
static bool is_repeat(struct last_samples *last, const struct noise_event *event)
{
	uint32_t number = idmap_add(&last->cpus, (uint64_t)event->buffer->source->number << 16 | event->cpu);

	if (number == last->all.count) {
		vec_push(last->all, *event);
		return false;
	}
	struct noise_event *before = &last->all.at[number];

	if (before->buffer != event->buffer && before->duration == event->duration &&
	    before->sequence == event->sequence && before->start == event->start)
		return true;
	*before = *event;
	return false;
}

static struct type_selection select_samples(const struct noise_reader *reader)
{
	size_t count = reader->trace->recording->catalog.types.count;
	bool *members = NEW_ARRAY(bool, count);

	for (size_t i = 0; i < count; i++) {
		enum noise_event_kind kind = noise_reader_kind(reader, i);

		members[i] = kind == NOISE_EVENT_TIMERLAT || kind == NOISE_EVENT_THRESHOLD;
	}
	struct type_selection rows = type_selection_new(reader->trace, members);

	free(members);
	return rows;
}

static bool is_visited(const struct noise_event *event, int64_t least_latency)
{
	enum noise_sample_kind kind = sample_kind_of(event);

	return (kind == NOISE_TIMERLAT_THREAD || kind == NOISE_OSNOISE_SAMPLE) && event->duration >= least_latency;
}

bool noise_samples_visit(struct trace *trace, int64_t from, int64_t to, int64_t least_latency,
			 noise_sample_visitor *visit, void *context, const struct progress *progress)
{
	enum { ROWS_PER_REPORT = 256 };
	struct progress waiting = progress_part(progress, 0, 0);

	if (trace->indexer.horizon <= to && !indexer_wait_done(&trace->indexer, &waiting))
		return false;
	struct stream_totals totals = trace_totals(trace);
	double first = (double)MAX(from, totals.first_time), length = (double)MIN(to, totals.last_time) - first;
	SCOPED(noise_reader) reader = noise_reader_for(trace);
	SCOPED(type_selection) rows = select_samples(&reader);
	SCOPED(merge) merge = merge_start(trace, rows.selection, position_at_time(from), FORWARD, NO_DEADLINE);
	SCOPED(last_samples) last = { 0 };
	struct noise_event event;
	struct row row;

	merge.until = to;
	for (size_t i = 0; merge_next(&merge, &row) == MERGE_ROW && row.position.time <= to; i++) {
		double done = length > 0 ? ((double)row.position.time - first) / length : 0;

		if (i % ROWS_PER_REPORT == 0 && !progress_report(progress, done))
			return false;
		if (!noise_reader_read(&reader, &row, &event) || !is_visited(&event, least_latency) ||
		    is_repeat(&last, &event))
			continue;
		SCOPED(noise_sample) sample = { 0 };

		split_sample(&reader, &event, &sample);
		visit(context, &sample);
	}
	return true;
}
