#include "loader/perf/decode.h"

#include "base/per_thread.h"
#include "loader/perf/blocks.h"
#include "loader/perf/resume.h"

struct workspace {
	struct sorter sorter;
	struct idmap counter_keys;
	VEC(uint64_t) counter_values;
	struct text payloads;
};

static void release_workspace(struct workspace *work)
{
	sorter_free(&work->sorter);
	idmap_free(&work->counter_keys);
	vec_free(work->counter_values);
	text_free(&work->payloads);
}

DEFINE_PER_THREAD(thread_workspace, struct workspace, release_workspace)

struct decoder {
	const struct perf *perf;
	const struct perf_block *block;
	struct workspace *work;
	struct events *out;
	size_t payloads_at; /* where in the block's data those that we make will go */
};

/* It moves through time as the scan did. Returns the bytes that were not records, if the file has changed. */
static size_t list_records(const struct decoder *decoder)
{
	const struct perf *perf = decoder->perf;
	struct span data = text_span(&decoder->out->data), rest = data;
	int64_t moment = decoder->block->moment_before;

	decoder->work->sorter.items.count = 0;
	while (rest.len >= PERF_RECORD_HEADER_SIZE) {
		struct perf_record record = record_at(perf, rest.at);

		if (UNLIKELY(record.bytes.len < PERF_RECORD_HEADER_SIZE || record.bytes.len > rest.len))
			break;
		enum record_use use = record_use(perf, &record);

		if (use)
			moment = next_moment(perf, moment, record_time(perf, &record));
		if (use == decoder->block->use)
			vec_push(decoder->work->sorter.items,
				 (struct timed_item){ moment, (uint32_t)(rest.at - data.at) });
		rest = span_from(rest, record.bytes.len);
	}
	return rest.len;
}

/* Rows and their samples go side by side, marks too. */
static inline void end_row(const struct decoder *decoder, const struct sample *sample)
{
	vec_push(decoder->out->samples, *sample);
	vec_push(decoder->out->order, perf_shown_time(decoder->perf, sample->place.moment));
}

static inline void add_event(const struct decoder *decoder, const struct perf_stamp *stamp, uint16_t type,
			     size_t offset, size_t size, const struct sample *sample)
{
	vec_push(decoder->out->rows, (struct event){ perf_shown_time(decoder->perf, stamp->time), (uint32_t)offset,
						     (uint32_t)size, stamp->task, type, stamp->cpu });
	end_row(decoder, sample);
}

static void add_made_payload(const struct decoder *decoder, const struct perf_stamp *stamp, uint16_t type,
			     const struct perf_sample *parsed, const struct sample *sample)
{
	struct sample_payload payload = { sample->place };
	struct text *payloads = &decoder->work->payloads;

	memcpy(payload.values, parsed->values, sizeof(payload.values));
	add_event(decoder, stamp, type, decoder->payloads_at + payloads->len, sizeof(payload), sample);
	text_add(payloads, (struct span){ (const char *)&payload, sizeof(payload) });
}

static size_t offset_of(const struct decoder *decoder, const char *at)
{
	return (size_t)(at - decoder->out->data.at);
}

static inline void add_own_event(const struct decoder *decoder, const struct perf_stamp *stamp,
				 const struct perf_sample *parsed, const struct sample *sample)
{
	if (stamp->attr->has_raw_payload)
		add_event(decoder, stamp, stamp->attr->type, offset_of(decoder, parsed->raw.at), parsed->raw.len,
			  sample);
	else
		add_made_payload(decoder, stamp, stamp->attr->type, parsed, sample);
}

/* One event for each counter that has changed, with the change as its period. */
static void add_counted(const struct decoder *decoder, const struct perf_stamp *stamp, struct perf_sample *parsed,
			struct sample *sample)
{
	struct workspace *work = decoder->work;
	struct perf_counter counter;

	while (counters_next(decoder->perf, stamp, &parsed->counters, &counter)) {
		uint32_t number = idmap_find(&work->counter_keys, counter.key);

		if (number == IDMAP_ABSENT || !counter.attr || counter.value == work->counter_values.at[number])
			continue;
		/* A smaller value is of a new thread that has an old one's id. */
		sample->period = parsed->values[VALUE_PERIOD] =
			counter.value -
			(counter.value < work->counter_values.at[number] ? 0 : work->counter_values.at[number]);
		work->counter_values.at[number] = counter.value;
		if (counter.attr == stamp->attr && stamp->attr->has_raw_payload)
			add_own_event(decoder, stamp, parsed, sample);
		else
			add_made_payload(decoder, stamp, counter.attr->counted_type, parsed, sample);
	}
}

static uint64_t file_offset(const struct decoder *decoder, const struct timed_item *item)
{
	return decoder->block->origin + (decoder->block->file ? item->place : 0);
}

static inline void add_sample(const struct decoder *decoder, const struct timed_item *item,
			      const struct perf_record *record, const struct perf_stamp *stamp)
{
	unsigned mode = record->misc & MISC_MODE_MASK;
	struct sample sample = { { 0, item->moment, stamp->process,
				   mode == MISC_KERNEL ? PRIVILEGE_KERNEL
				   : mode == MISC_USER ? PRIVILEGE_USER
						       : PRIVILEGE_OTHER } };
	struct perf_sample parsed;

	if (UNLIKELY(!stamp->attr)) {
		add_event(decoder, stamp, decoder->perf->stray_type, item->place, record->bytes.len, &sample);
		return;
	}
	bool is_short = !sample_parse(decoder->perf, record, stamp->attr, &parsed);

	if (UNLIKELY(is_short || (parsed.slack.len && slack_hides_records(decoder->perf, parsed.slack)))) {
		struct error cause = { 0 };

		error_set(&cause, file_offset(decoder, item), "a sample is %s than what its event says that it holds",
			  is_short ? "shorter" : "longer");
		events_add_damage(decoder->out, is_short ? stamp->cpu : CPU_UNKNOWN,
				  perf_shown_time(decoder->perf, stamp->time), &cause);
		end_row(decoder, &sample);
		return;
	}
	sample.place.ip = parsed.ip;
	sample.period = parsed.values[VALUE_PERIOD];
	sample.record_at = item->place;
	sample.chain_at = parsed.chain.len ? (uint32_t)offset_of(decoder, parsed.chain.at) : 0;
	sample.chain_length = (uint32_t)(parsed.chain.len / 8);
	if (UNLIKELY(parsed.counters.at))
		add_counted(decoder, stamp, &parsed, &sample);
	else
		add_own_event(decoder, stamp, &parsed, &sample);
}

/* What the recorder made up for tasks that were there already has a trailer of zeros. */
static void add_side_band(const struct decoder *decoder, const struct timed_item *item,
			  const struct perf_record *record, struct perf_stamp stamp)
{
	bool is_task_record = record->type == RECORD_FORK || record->type == RECORD_EXIT;
	bool is_made_up = stamp.time == NO_TIME ? stamp.task <= 0 : !stamp.time;

	if (is_made_up && record->type != RECORD_SWITCH && record->type != RECORD_SWITCH_CPU_WIDE) {
		bool has_task = is_task_record || record->type == RECORD_COMM || record->type == RECORD_MMAP ||
				record->type == RECORD_MMAP2;
		int32_t task =
			has_task ? (int32_t)record_u32(decoder->perf, record, is_task_record ? 16 : 12) : TASK_UNKNOWN;

		stamp.task = task > 0 ? task : TASK_UNKNOWN;
		stamp.cpu = CPU_UNKNOWN;
	}
	add_event(decoder, &stamp, decoder->perf->side_band_types[record->type], item->place, stamp.body_end,
		  &(struct sample){ .place.moment = item->moment });
}

static void add_loss(const struct decoder *decoder, uint16_t cpu, int64_t moment, uint64_t lost, uint64_t offset)
{
	events_add_loss(decoder->out, cpu, decoder->perf->has_time ? perf_shown_time(decoder->perf, moment) : NO_TIME,
			lost > INT64_MAX ? COUNT_UNKNOWN : (int64_t)lost, offset);
	end_row(decoder, &(struct sample){ .place.moment = moment });
}

static void recall_counters(const struct decoder *decoder)
{
	struct workspace *work = decoder->work;

	idmap_clear(&work->counter_keys);
	work->counter_values.count = 0;
	for (uint32_t i = 0; i < decoder->block->counter_count; i++) {
		idmap_add(&work->counter_keys, decoder->block->counters[i].key);
		vec_push(work->counter_values, decoder->block->counters[i].value);
	}
}

static void add_rows(const struct decoder *decoder)
{
	const struct perf *perf = decoder->perf;
	const struct timed_item *items = sorter_sort(&decoder->work->sorter);

	recall_counters(decoder);
	decoder->work->payloads.len = 0;
	for (const struct timed_item *item = items; item && item < items + decoder->work->sorter.items.count; item++) {
		struct perf_record record = record_at(perf, decoder->out->data.at + item->place);
		struct perf_stamp stamp = record_stamp(perf, &record);

		if (LIKELY(record.type == RECORD_SAMPLE))
			add_sample(decoder, item, &record, &stamp);
		else if (decoder->block->use == USE_SIDE_BAND)
			add_side_band(decoder, item, &record, stamp);
		else
			add_loss(decoder, stamp.cpu, item->moment,
				 record_u64(perf, &record, record.type == RECORD_LOST ? 16 : 8),
				 file_offset(decoder, item));
	}
	text_add(&decoder->out->data, text_span(&decoder->work->payloads));
}

void perf_decode(const struct block *block, struct events *out)
{
	const struct perf_block *own = block->reader_data;
	struct perf *perf = block->stream->source->reader_state;
	struct decoder decoder = { perf, own, thread_workspace(), out, own->plain_size };
	struct error fault = { 0 };

	if (own->lost) {
		add_loss(&decoder, CPU_UNKNOWN, own->latest, own->lost, NO_OFFSET);
		return;
	}
	if (own->gap) {
		events_add_damage(out, CPU_UNKNOWN, perf->has_time ? perf_shown_time(perf, own->latest) : NO_TIME,
				  own->gap);
		end_row(&decoder, &(struct sample){ .place.moment = own->latest });
		return;
	}
	bool is_read = own->file ? file_append(own->file, own->origin, own->plain_size, &out->data, &fault)
				 : spool_get(&perf->spool, own->piece, &out->data, &fault);

	if (is_read && list_records(&decoder))
		error_set(&fault, own->origin, "the file has changed since it was opened");
	if (fault.is_set)
		events_add_damage(out, CPU_UNKNOWN, perf_shown_time(perf, own->earliest), &fault);
	else
		add_rows(&decoder);
}
