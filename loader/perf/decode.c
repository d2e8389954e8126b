/* This turns a block of perf records into rows, in time order. */
#include "loader/perf/perf.h"

#include "base/threads/per_thread.h"
#include "loader/perf/blocks.h"
#include "loader/perf/resume.h"

/* A timed_item's place below this is an offset in the block's data. From this on, it numbers a gap row. */
#define FIRST_GAP_ROW_PLACE (UINT32_C(1) << 31)

struct workspace {
	VEC(struct perf_gap_row) gap_rows;
	struct sorter sorter;
	struct idmap counter_keys;
	VEC(uint64_t) counter_values;
	struct text payloads;
};

static void release_workspace(struct workspace *work)
{
	vec_free(work->gap_rows);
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
	size_t payloads_at;    /* where in the block's data the payloads that we make will go */
	bool has_all_gap_rows; /* also those for samples that a wrong length hides */
};

/*
 * Lists the block's gap rows and records for sorting, with the same moments that the scan gave them. Returns the number
 * of bytes left over, which is 0 unless the file has changed.
 */
static size_t list_records(const struct decoder *decoder)
{
	const struct perf *perf = decoder->perf;
	struct slice data = text_slice(&decoder->out->data), rest = data;
	int64_t moment = decoder->block->moment_before;

	decoder->work->sorter.items.count = 0;
	for (uint32_t i = 0; i < decoder->work->gap_rows.count; i++)
		vec_push(decoder->work->sorter.items,
			 (struct timed_item){ .moment = decoder->work->gap_rows.at[i].moment,
					      .place = FIRST_GAP_ROW_PLACE + i });
	while (rest.len >= PERF_RECORD_HEADER_SIZE) {
		struct perf_record record = record_at(perf, rest.at);

		if (UNLIKELY(record.bytes.len < PERF_RECORD_HEADER_SIZE || record.bytes.len > rest.len))
			break;
		enum record_use use = record_use(perf, &record);

		if (use)
			moment = next_moment(perf, moment, record_place(perf, &record).time);
		if (use == decoder->block->use)
			vec_push(decoder->work->sorter.items,
				 (struct timed_item){ moment, (uint32_t)(rest.at - data.at) });
		rest = slice_from(rest, record.bytes.len);
	}
	return rest.len;
}

/* Every row, even a gap row, has an entry in @samples and in @order. */
static inline void end_row(const struct decoder *decoder, const struct sample *sample)
{
	vec_push(decoder->out->samples, *sample);
	vec_push(decoder->out->order, perf_shown_time(decoder->perf, sample->place.moment));
}

static inline void add_event(const struct decoder *decoder, const struct perf_stamp *stamp, uint16_t type,
			     size_t offset, size_t size, const struct sample *sample)
{
	vec_push(decoder->out->rows, (struct event){ .time = perf_shown_time(decoder->perf, stamp->time),
						     .offset = (uint32_t)offset,
						     .size = (uint32_t)size,
						     .task = stamp->task,
						     .type = type,
						     .cpu = stamp->cpu });
	end_row(decoder, sample);
}

static void add_made_payload(const struct decoder *decoder, const struct perf_stamp *stamp, uint16_t type,
			     const struct perf_sample *parsed, const struct sample *sample)
{
	struct sample_payload payload = { .place = sample->place };
	struct text *payloads = &decoder->work->payloads;

	memcpy(payload.values, parsed->values, sizeof(payload.values));
	add_event(decoder, stamp, type, decoder->payloads_at + payloads->len, sizeof(payload), sample);
	text_add(payloads, (struct slice){ (const char *)&payload, sizeof(payload) });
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

/* Adds an event for each counter that has changed, with the change as its period. */
static void add_counted(const struct decoder *decoder, const struct perf_stamp *stamp, struct perf_sample *parsed,
			struct sample *sample)
{
	struct workspace *work = decoder->work;
	struct perf_counter counter;

	while (counters_next(decoder->perf, stamp, &parsed->counters, &counter)) {
		uint32_t number = idmap_find(&work->counter_keys, counter.key);

		if (number == IDMAP_ABSENT || !counter.attr || counter.value == work->counter_values.at[number])
			continue;
		uint64_t previous = work->counter_values.at[number];

		/* A smaller value means that a new thread has reused an id, and counts from 0. */
		if (counter.value < previous)
			previous = 0;
		sample->period = parsed->values[VALUE_PERIOD] = counter.value - previous;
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

static void add_gap_row(const struct decoder *decoder, const struct perf_gap_row *gap_row)
{
	int64_t time = decoder->perf->has_time ? perf_shown_time(decoder->perf, gap_row->moment) : NO_TIME;
	struct gap_row *added =
		gap_row->damage ? events_add_damage(decoder->out, gap_row->cpu, time, gap_row->damage)
				: events_add_loss(decoder->out, gap_row->cpu, time, gap_row->lost, gap_row->offset);

	added->is_repeat = gap_row->is_repeat;
	end_row(decoder, &(struct sample){ .place.moment = gap_row->moment });
}

/* Adds a gap row for each sample that a wrong length has swallowed, at that sample's own time and CPU. */
static void note_hidden_samples(const struct decoder *decoder, struct slice slack)
{
	static const struct error hidden = { .is_set = true,
					     .offset = NO_OFFSET,
					     .text = "a sample is hidden by the wrong length of an earlier one" };
	const struct perf_block *block = decoder->block;

	while (slack_hides_records(decoder->perf, slack)) {
		struct perf_record record = record_at(decoder->perf, slack.at);
		struct record_place place = record_place(decoder->perf, &record);

		if (record.type == RECORD_SAMPLE && place.time != NO_TIME)
			vec_push(decoder->work->gap_rows,
				 (struct perf_gap_row){ .moment = CLAMP(place.time, block->earliest, block->latest),
							.cpu = place.cpu,
							.is_repeat = true,
							.damage = &hidden });
		slack = slice_from(slack, record.bytes.len);
	}
}

static void add_wrong_length_gap_row(const struct decoder *decoder, const struct timed_item *item, uint16_t cpu,
				     bool is_short)
{
	struct error cause = { 0 };

	error_set(&cause, file_offset(decoder, item), "a sample is %s than what its event says that it holds",
		  is_short ? "shorter" : "longer");
	add_gap_row(decoder, &(struct perf_gap_row){ .moment = item->moment, .cpu = cpu, .damage = &cause });
}

/* Handles a sample of `perf record --off-cpu`. Returns false if it is cut short. */
static bool take_off_cpu(const struct perf *perf, struct perf_stamp *stamp, struct perf_sample *parsed, unsigned *mode)
{
	/* The totals that perf writes at the end have a placeholder for a time, and 0 for the CPU. */
	if (stamp->time == NO_TIME)
		stamp->cpu = CPU_UNKNOWN;
	*mode = MISC_USER;
	return !stamp->attr->has_inner_sample || sample_take_inner(perf, stamp, parsed);
}

static enum privilege privilege_of(unsigned mode)
{
	if (mode == MISC_KERNEL)
		return PRIVILEGE_KERNEL;
	return mode == MISC_USER ? PRIVILEGE_USER : PRIVILEGE_OTHER;
}

static inline void add_sample(const struct decoder *decoder, const struct timed_item *item,
			      const struct perf_record *record, struct perf_stamp *stamp)
{
	unsigned mode = record->misc & MISC_MODE_MASK;
	struct sample sample = { .place.moment = item->moment };
	struct perf_sample parsed;
	bool is_short = stamp->attr && !sample_parse(decoder->perf, record, stamp->attr, &parsed);

	if (UNLIKELY(stamp->attr && stamp->attr->is_off_cpu) && !is_short)
		is_short = !take_off_cpu(decoder->perf, stamp, &parsed, &mode);
	sample.place.process = stamp->process;
	sample.place.privilege = privilege_of(mode);
	if (UNLIKELY(!stamp->attr)) {
		add_event(decoder, stamp, decoder->perf->unknown_type, item->place, record->bytes.len, &sample);
		return;
	}
	if (UNLIKELY(is_short || (parsed.slack.len && slack_hides_records(decoder->perf, parsed.slack)))) {
		add_wrong_length_gap_row(decoder, item, stamp->cpu, is_short);
		if (!is_short && !decoder->has_all_gap_rows)
			note_hidden_samples(decoder, parsed.slack);
		return;
	}
	sample.place.ip = parsed.ip;
	sample.period = parsed.values[VALUE_PERIOD];
	sample.record_at = item->place;
	sample.is_chain_partial =
		stamp->attr->has_partial_chains && (parsed.chain.len || parsed.user_abi || parsed.branches.len);
	sample.chain_at =
		parsed.chain.len || sample.is_chain_partial ? (uint32_t)offset_of(decoder, parsed.chain.at) : 0;
	sample.chain_length = (uint32_t)(parsed.chain.len / 8);
	if (UNLIKELY(parsed.counters.at))
		add_counted(decoder, stamp, &parsed, &sample);
	else
		add_own_event(decoder, stamp, &parsed, &sample);
}

/*
 * The records that perf synthesises for existing tasks have a trailer of zeros, so their task is taken from the body.
 */
static void add_side_band(const struct decoder *decoder, const struct timed_item *item,
			  const struct perf_record *record, struct perf_stamp stamp)
{
	bool is_task_record = record->type == RECORD_FORK || record->type == RECORD_EXIT;
	bool is_synthesised = stamp.time == NO_TIME ? stamp.task <= 0 : !stamp.time;

	if (is_synthesised && record->type != RECORD_SWITCH && record->type != RECORD_SWITCH_CPU_WIDE) {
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

static void load_counters(const struct decoder *decoder)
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

	load_counters(decoder);
	decoder->work->payloads.len = 0;
	for (const struct timed_item *item = items; item && item < items + decoder->work->sorter.items.count; item++) {
		if (UNLIKELY(item->place >= FIRST_GAP_ROW_PLACE)) {
			add_gap_row(decoder, &decoder->work->gap_rows.at[item->place - FIRST_GAP_ROW_PLACE]);
			continue;
		}
		struct perf_record record = record_at(perf, decoder->out->data.at + item->place);
		struct perf_stamp stamp = record_stamp(perf, &record);

		if (LIKELY(record.type == RECORD_SAMPLE))
			add_sample(decoder, item, &record, &stamp);
		else
			add_side_band(decoder, item, &record, stamp);
	}
	text_add(&decoder->out->data, text_slice(&decoder->work->payloads));
}

static void decode_rows(const struct decoder *decoder, struct spool *spool)
{
	const struct perf_block *block = decoder->block;
	struct events *out = decoder->out;
	struct error fault = { 0 };

	if (block->file)
		file_append(block->file, block->origin, block->plain_size, &out->data, &fault);
	else if (block->chunk)
		spool_get(spool, block->chunk, &out->data, &fault);
	if (!fault.is_set && list_records(decoder))
		error_set(&fault, block->origin, "the file has changed since it was opened");
	if (fault.is_set)
		add_gap_row(decoder,
			    &(struct perf_gap_row){ .moment = block->latest, .cpu = CPU_UNKNOWN, .damage = &fault });
	else
		add_rows(decoder);
}

void perf_decode(const struct block *block, struct events *out)
{
	const struct perf_block *own = block->reader_data;
	struct perf *perf = block->stream->source->reader_state;
	struct workspace *work = thread_workspace();
	struct decoder decoder = {
		.perf = perf, .block = own, .work = work, .out = out, .payloads_at = own->plain_size
	};

	work->gap_rows.count = 0;
	for (const struct perf_gap_row *gap_row = own->first_gap_row; gap_row; gap_row = gap_row->next)
		vec_push(work->gap_rows, *gap_row);
	size_t scanned_gap_rows = work->gap_rows.count;

	decode_rows(&decoder, &perf->spool);
	if (LIKELY(work->gap_rows.count == scanned_gap_rows))
		return;
	/* Decoding has found more gap rows. The block is decoded again, so that they are sorted in. */
	decoder.has_all_gap_rows = true;
	events_clear(out);
	decode_rows(&decoder, &perf->spool);
}
