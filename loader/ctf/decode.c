/*
 * This turns a block's packets into rows: events with their times and tasks, and gap rows for what was lost or cannot
 * be read.
 */
#include "loader/ctf/ctf.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/threads/per_thread.h"
#include "loader/ctf/packet.h"

enum {
	OVERHANG = 2048, /* bytes that are read beyond a segment, for its last event */
	LARGEST_EVENT = 16 << 20,
	LEAST_ALLOWANCE = 1 << 16,
	ALLOWANCE_PER_BYTE = 64,
};

#define NO_MORE_EVENTS UINT64_MAX

/* Comparing a packet's counters with those of the previous packet shows what was lost. */
struct counters {
	enum { COUNTERS_UNKNOWN, COUNTERS_OF_NO_PACKET, COUNTERS_KNOWN } state;
	uint64_t discarded, sequence_number;
};

struct decoder {
	const struct ctf_block *ctf_block;
	const struct ctf_stream_plan *plan;
	struct ctf_window *window;
	struct events *out;
	uint16_t cpu;
	int32_t task;
	size_t task_since; /* the first row that has its task from @task */
	struct counters before;

	/* The members below describe the current packet. */
	struct ctf_place place;
	struct ctf_packet packet;
	uint64_t content_end;
	uint64_t latest_clock; /* a later clock value cannot be right */
	bool has_extended_limit, lacks_class;
	size_t untimed_gap_row; /* the number, from 1, of the gap row for events with impossible times */
};

DEFINE_PER_THREAD(thread_window, struct ctf_window, ctf_window_free)

/* Converts a clock value to nanoseconds. Returns NO_TIME if there is no clock, or if 64 bits cannot hold the time. */
static inline int64_t time_of(const struct ctf_stream_plan *plan, uint64_t clock)
{
	uint64_t frequency = plan->clock ? plan->clock->frequency : 0, elapsed = clock + plan->early_cycles;
	int64_t time;

	if (UNLIKELY(frequency != SECOND)) {
		if (!frequency || elapsed / frequency >= INT64_MAX / SECOND)
			return NO_TIME;
		uint64_t rest = elapsed % frequency;

		elapsed = elapsed / frequency * SECOND + (rest <= UINT64_MAX / SECOND
								  ? rest * SECOND / frequency
								  : (uint64_t)((long double)rest * SECOND / frequency));
	}
	return __builtin_add_overflow(plan->zero_time, elapsed, &time) || time >= INT64_MAX - 1 ? NO_TIME : time;
}

static void lose_task(struct decoder *decoder)
{
	decoder->task = TASK_UNKNOWN;
	decoder->task_since = decoder->out->rows.count;
}

static struct gap_row *add_damage(struct decoder *decoder, int64_t time, struct error *cause)
{
	error_wrap(cause, "%s", decoder->ctf_block->file->name);
	struct gap_row *gap_row = events_add_damage(decoder->out, decoder->cpu, time, cause);

	lose_task(decoder);
	return gap_row;
}

static void add_loss(struct decoder *decoder, uint64_t clock, int64_t lost)
{
	events_add_loss(decoder->out, decoder->cpu, time_of(decoder->plan, clock), lost, decoder->place.offset);
	lose_task(decoder);
}

static bool has_end_time(const struct ctf_packet *packet)
{
	const uint64_t *roles = packet->cursor.roles;

	return roles[CTF_END_TIME] && roles[CTF_END_TIME] >= roles[CTF_TIME];
}

/* Reads the header of the stream's next packet. Returns false if there is no valid one. */
static bool read_next_packet(const struct decoder *decoder, struct ctf_packet *next)
{
	const struct ctf_file *file = decoder->ctf_block->file;
	uint64_t offset = decoder->place.offset + decoder->place.extent;
	SCOPED(ctf_window) window = { 0 };

	if (offset == ctf_file_size(file)) {
		file = file->next;
		offset = 0;
	}
	if (!file)
		return false;
	ctf_window_on(&window, file);
	return ctf_packet_read(&window, offset, next, &(struct error){ 0 });
}

/*
 * Tracers have put events a little after their packet's end time, and a crash leaves no end time at all. So the limit
 * is moved to a second after the end of the next packet.
 */
static void extend_clock_limit(struct decoder *decoder)
{
	uint64_t slack = decoder->plan->clock->frequency;
	struct ctf_packet next;

	decoder->has_extended_limit = true;
	if (read_next_packet(decoder, &next) && has_end_time(&next))
		decoder->latest_clock = MAX(decoder->latest_clock, next.cursor.roles[CTF_END_TIME]);
	if (!decoder->latest_clock || __builtin_add_overflow(decoder->latest_clock, slack, &decoder->latest_clock))
		decoder->latest_clock = UINT64_MAX;
}

static inline bool is_plausible(struct decoder *decoder, uint64_t clock)
{
	if (LIKELY(clock <= decoder->latest_clock) || !decoder->plan->clock)
		return true;
	if (!decoder->has_extended_limit)
		extend_clock_limit(decoder);
	return clock <= decoder->latest_clock;
}

/* Returns @clock if the packet can have that value, and otherwise the packet's end. */
static uint64_t plausible_clock(struct decoder *decoder, uint64_t clock)
{
	uint64_t end = decoder->packet.cursor.roles[CTF_END_TIME];

	return is_plausible(decoder, clock) ? clock : MIN(end, decoder->latest_clock);
}

/*
 * Events whose times are too far ahead are shown where they stand in the stream, after a gap row. A packet may have one
 * such run; this returns false for a second.
 */
static bool keep_untimed(struct decoder *decoder, uint64_t clock_before, uint64_t offset, struct error *err)
{
	struct events *out = decoder->out;
	struct error cause = { 0 };

	if (!decoder->untimed_gap_row) {
		error_set(&cause, offset, "the next events have times after the end of their packet");
		add_damage(decoder, time_of(decoder->plan, plausible_clock(decoder, clock_before)), &cause);
		decoder->untimed_gap_row = out->gap_rows.count;
	}
	struct gap_row *gap_row = &out->gap_rows.at[decoder->untimed_gap_row - 1];

	if (gap_row->row + gap_row->untimed_rows + 1 != out->rows.count)
		return error_set(err, offset, "yet more events have times after the end of their packet");
	gap_row->untimed_rows++;
	return true;
}

static inline uint64_t integer_or(const struct field *field, struct slice payload, uint64_t otherwise)
{
	uint64_t value;

	return field && field_integer(field, payload, &value) ? value : otherwise;
}

static inline int32_t task_in(const struct field *field, struct slice payload)
{
	int32_t task = (int32_t)integer_or(field, payload, (uint64_t)TASK_UNKNOWN);

	return MAX(task, TASK_UNKNOWN);
}

/*
 * Without a task in each event, sched_switch tells who runs. It also names the task that ran until then, which fills in
 * earlier rows. If that is not the task that was last switched in, switches are missing, and the task of those rows is
 * unknown.
 */
static void follow_switch(struct decoder *decoder, const struct ctf_event_plan *plan, struct slice payload)
{
	struct events *out = decoder->out;
	int32_t previous = task_in(plan->previous_task, payload);

	for (size_t row = decoder->task_since; previous != decoder->task && row < out->rows.count; row++)
		out->rows.at[row].task = task_is_recorded(decoder->task) ? TASK_UNKNOWN : previous;
	vec_last(out->rows)->task = previous;
	decoder->task = task_in(plan->next_task, payload);
	decoder->task_since = out->rows.count;
}

static void append_frames(struct events *out, const struct field *field, uint64_t marker)
{
	struct slice words;

	if (!field || !field_bytes(field, events_payload(out, vec_last(out->rows)), &words) || !words.len)
		return;
	size_t count = words.len / field->element_size, from = (size_t)(words.at - out->data.at);

	text_room(&out->data, (count + 1) * sizeof(uint64_t));
	words.at = out->data.at + from;
	if (marker)
		text_binary(&out->data, marker, sizeof(uint64_t), false);
	for (size_t i = 0; i < count; i++) {
		uint64_t word = field_element(field, words, i);

		/* LTTng ends a stack that it has cut short with all ones. */
		if (!marker || word != extend(UINT64_MAX, field->element_size, false))
			text_binary(&out->data, word, sizeof(uint64_t), false);
	}
}

static void pad_samples(struct events *out, size_t count)
{
	while (out->samples.count < count)
		vec_push(out->samples, (struct sample){ 0 });
}

static void add_sample(struct events *out, const struct ctf_event_plan *plan, struct slice payload)
{
	uint64_t ip = integer_or(plan->ip, payload, 0);
	struct sample sample = { .place = { .ip = ip,
					    .moment = vec_last(out->rows)->time,
					    .process = task_in(plan->process, payload),
					    .privilege = ip >> 63 ? PRIVILEGE_KERNEL : PRIVILEGE_USER },
				 .period = integer_or(plan->period, payload, 1) };
	size_t chain_at = out->data.len;
	struct slice stored;

	if (plan->type->role == ROLE_SAMPLE)
		memcpy(out->data.at + vec_last(out->rows)->offset, &sample.place, sizeof(sample.place));
	if (plan->chain && plan->chain->element_size == sizeof(uint64_t) && !plan->chain->swap &&
	    field_bytes(plan->chain, payload, &stored)) {
		chain_at = (size_t)(stored.at - out->data.at);
	} else {
		append_frames(out, plan->chain, 0);
		append_frames(out, plan->kernel_stack, CHAIN_KERNEL);
		append_frames(out, plan->user_stack, CHAIN_USER);
		stored.len = out->data.len - chain_at;
	}
	sample.chain_length = (uint32_t)(stored.len / sizeof(uint64_t));
	sample.chain_at = sample.chain_length ? (uint32_t)chain_at : 0;
	pad_samples(out, out->rows.count - 1);
	vec_push(out->samples, sample);
}

static inline uint16_t cpu_of(const struct decoder *decoder, const struct ctf_event_plan *plan, struct slice payload)
{
	uint64_t cpu = integer_or(plan->cpu, payload, decoder->cpu);

	return cpu < MAX_CPUS && !plan->is_recorders ? (uint16_t)cpu : CPU_UNKNOWN;
}

static inline void add_row(struct decoder *decoder, const struct ctf_event_plan *plan, int64_t time, size_t start)
{
	struct events *out = decoder->out;
	struct slice payload = { out->data.at + start, out->data.len - start };

	vec_push(out->rows, (struct event){ .time = time,
					    .offset = (uint32_t)start,
					    .size = (uint32_t)payload.len,
					    .task = plan->task ? task_in(plan->task, payload) : decoder->task,
					    .type = plan->type->number,
					    .cpu = cpu_of(decoder, plan, payload) });
	if (plan->next_task)
		follow_switch(decoder, plan, payload);
	if (plan->type->has_frames)
		add_sample(out, plan, payload);
}

/* Decodes one event, and appends its payload. Returns NULL if the cursor has failed, or the class is not known. */
static inline const struct ctf_event_plan *take_event(struct decoder *decoder)
{
	const struct ctf_stream_plan *stream = decoder->plan;
	struct ctf_cursor *cursor = &decoder->packet.cursor;

	cursor->roles[CTF_EVENT_CLASS] = 0;
	if (stream->event_header)
		ctf_take(cursor, stream->event_header, NULL);
	uint32_t number = UNLIKELY(!cursor->role_bits[CTF_EVENT_CLASS]) && stream->events.count == 1
				  ? 0
				  : idmap_find(&stream->event_ids, cursor->roles[CTF_EVENT_CLASS]);

	if (UNLIKELY(number == IDMAP_ABSENT || cursor->fault))
		return NULL;
	ctf_recipe_follow(&stream->events.at[number].recipe, cursor, &decoder->out->data);
	return UNLIKELY(cursor->fault) ? NULL : &stream->events.at[number];
}

/* The cursor gets exactly @size bytes, even if the window holds more, so that a block always decodes the same way. */
static bool look_ahead(struct decoder *decoder, uint64_t size, struct error *err)
{
	struct ctf_cursor *cursor = &decoder->packet.cursor;
	uint64_t from = cursor->at / 8;

	size = MIN(size, (decoder->content_end + 7) / 8 - from);
	if (!ctf_window_cover(decoder->window, decoder->place.offset + from, size, err))
		return false;
	ctf_window_lend(decoder->window, decoder->place.offset, MIN((from + size) * 8, decoder->content_end), cursor);
	cursor->allowance = MAX(cursor->allowance, LEAST_ALLOWANCE + ALLOWANCE_PER_BYTE * (int64_t)size);
	return true;
}

static bool is_cut_off(const struct decoder *decoder)
{
	return decoder->packet.size > decoder->place.extent &&
	       decoder->place.offset + decoder->place.extent == ctf_file_size(decoder->ctf_block->file);
}

/*
 * An event has failed to decode, and the cursor is back at its start. Returns true if it only ran past the bytes that
 * were read, and can be tried again with more.
 */
static bool recover(struct decoder *decoder, uint64_t seen_end, struct error *err)
{
	const struct ctf_cursor *cursor = &decoder->packet.cursor;
	uint64_t offset = decoder->place.offset + cursor->at / 8, seen = (seen_end - MIN(seen_end, cursor->at)) / 8;

	decoder->lacks_class = !cursor->fault;
	if (decoder->lacks_class)
		return error_set(err, offset, "an event is of class %" PRIu64 ", which the metadata lacks",
				 cursor->roles[CTF_EVENT_CLASS]);
	if (cursor->fault != CTF_OVERRUN)
		return ctf_describe_fault(cursor, offset, err) || error_wrap(err, "an event");
	if (seen_end == decoder->content_end)
		return error_set(err, offset,
				 is_cut_off(decoder) ? "the file is cut off in an event"
						     : "an event runs past the end of its packet");
	if (seen >= LARGEST_EVENT)
		return error_set(err, offset, "an event is larger than the limit of %d MiB", LARGEST_EVENT >> 20);
	return look_ahead(decoder, CLAMP(seen * 4, (uint64_t)OVERHANG, (uint64_t)LARGEST_EVENT + 1), err);
}

/* Decodes the events that begin before bit @stop. */
static bool take_events(struct decoder *decoder, uint64_t stop, struct error *err)
{
	struct ctf_cursor *cursor = &decoder->packet.cursor;
	struct events *out = decoder->out;

	if (cursor->at < stop && !look_ahead(decoder, (stop - cursor->at) / 8 + OVERHANG, err))
		return false;
	while (cursor->at < stop) {
		uint64_t at = cursor->at, seen_end = cursor->end, clock_before = cursor->roles[CTF_TIME];
		size_t start = out->data.len;
		const struct ctf_event_plan *plan = take_event(decoder);

		if (UNLIKELY(!plan)) {
			cursor->at = at;
			cursor->roles[CTF_TIME] = clock_before;
			out->data.len = start;
			if (!recover(decoder, seen_end, err))
				return false;
			continue;
		}
		uint64_t clock = cursor->roles[CTF_TIME], offset = decoder->place.offset + at / 8;
		int64_t time = time_of(decoder->plan, clock);

		if (UNLIKELY(cursor->at == at))
			return error_set(err, offset, "an event has no bits, so the packet would never end");
		if (UNLIKELY(time == NO_TIME) && decoder->plan->clock)
			return error_set(err, offset, "an event's time is beyond what 64 bits can hold");
		if (UNLIKELY(!is_plausible(decoder, clock)) && !keep_untimed(decoder, clock_before, offset, err))
			return false;
		add_row(decoder, plan, time, start);
	}
	return true;
}

static struct counters counters_of(const struct ctf_packet *packet)
{
	return (struct counters){ COUNTERS_KNOWN, packet->cursor.roles[CTF_DISCARDED],
				  packet->cursor.roles[CTF_SEQUENCE_NUMBER] };
}

static struct counters counters_before(const struct ctf_block *ctf_block)
{
	SCOPED(ctf_window) window = { 0 };
	struct ctf_packet packet;

	if (!ctf_block->previous_file)
		return (struct counters){ .state = COUNTERS_OF_NO_PACKET };
	ctf_window_on(&window, ctf_block->previous_file);
	return ctf_packet_read(&window, ctf_block->previous.offset, &packet, &(struct error){ 0 })
		       ? counters_of(&packet)
		       : (struct counters){ .state = COUNTERS_UNKNOWN };
}

/* A counter wraps at the width of its field. */
static uint64_t growth_of(const struct ctf_packet *packet, enum ctf_role role, uint64_t before)
{
	unsigned bits = packet->cursor.role_bits[role];

	return bits ? (packet->cursor.roles[role] - before) & UINT64_MAX >> (64 - bits) : 0;
}

static void report_lost_packets(struct decoder *decoder)
{
	const struct counters *before = &decoder->before;

	if ((before->state == COUNTERS_OF_NO_PACKET && decoder->ctf_block->file->follows_overwritten) ||
	    (before->state == COUNTERS_KNOWN &&
	     growth_of(&decoder->packet, CTF_SEQUENCE_NUMBER, before->sequence_number) > 1))
		add_loss(decoder, plausible_clock(decoder, decoder->packet.cursor.roles[CTF_TIME]), COUNT_UNKNOWN);
}

/* A tracer discards events while a packet is full and the next is not free, so the loss belongs at the packet's end. */
static void report_discarded(struct decoder *decoder)
{
	const struct counters *before = &decoder->before;
	const uint64_t *roles = decoder->packet.cursor.roles;
	uint64_t lost = growth_of(&decoder->packet, CTF_DISCARDED, before->discarded);
	bool is_counted = before->state == COUNTERS_KNOWN ||
			  (before->state == COUNTERS_OF_NO_PACKET && !roles[CTF_SEQUENCE_NUMBER]);

	if (lost)
		add_loss(decoder, plausible_clock(decoder, MAX(roles[CTF_TIME], roles[CTF_END_TIME])),
			 is_counted && lost <= UINT32_MAX * UINT64_C(256) ? (int64_t)lost : COUNT_UNKNOWN);
}

/*
 * A fault loses the rest of the packet, so its gap row stands at the packet's end. That time may be damaged too, so it
 * is bounded by the start of the next packet.
 */
static int64_t end_of_damage(struct decoder *decoder)
{
	const uint64_t *roles = decoder->packet.cursor.roles;
	uint64_t reached = plausible_clock(decoder, roles[CTF_TIME]);
	struct ctf_packet next;

	if (!read_next_packet(decoder, &next))
		return time_of(decoder->plan, reached);
	uint64_t end = next.cursor.roles[CTF_TIME];

	/* With NO_TIME, the gap row takes the time of the next event. */
	if (!ctf_packet_has(&next, CTF_TIME))
		return NO_TIME;
	if (has_end_time(&decoder->packet))
		end = MIN(end, roles[CTF_END_TIME]);
	return time_of(decoder->plan, MAX(reached, end));
}

static void end_packet(struct decoder *decoder, struct error *fault)
{
	uint64_t end = decoder->place.offset + decoder->place.extent;

	if (is_cut_off(decoder))
		error_set(fault, end, "the file is cut off: its last packet lacks %" PRIu64 " bytes",
			  decoder->packet.size - decoder->place.extent);
	else if (decoder->packet.size != decoder->place.extent)
		error_set(fault, decoder->place.offset, "a packet claims %" PRIu64 " bytes, but has %" PRIu64,
			  decoder->packet.size, decoder->place.extent);
	if (fault->is_set)
		add_damage(decoder, end_of_damage(decoder), fault);
	report_discarded(decoder);
}

static bool begin_packet(struct decoder *decoder, struct ctf_place place, struct error *err)
{
	const struct ctf_packet *packet = &decoder->packet;

	decoder->place = place;
	if (!ctf_packet_read(decoder->window, place.offset, &decoder->packet, err))
		return false;
	/* The file had no valid packet near its start when it was opened. */
	if (!decoder->plan)
		return error_set(err, place.offset, "no sound packet was found near the start of the file");
	uint64_t cpu = ctf_packet_has(packet, CTF_CPU) ? packet->cursor.roles[CTF_CPU] : CPU_UNKNOWN;

	decoder->cpu = cpu < MAX_CPUS ? (uint16_t)cpu : CPU_UNKNOWN;
	decoder->content_end = MIN(packet->content_end, place.extent * 8);
	decoder->latest_clock = has_end_time(packet) ? packet->cursor.roles[CTF_END_TIME] : 0;
	decoder->has_extended_limit = false;
	decoder->untimed_gap_row = 0;
	return true;
}

/* Without a content size, the bits that fill the last byte are no event, unless one could be so small. */
static uint64_t events_end(const struct decoder *decoder)
{
	uint64_t padding = ctf_packet_has(&decoder->packet, CTF_CONTENT_SIZE) ? 0 : decoder->plan->most_padding_bits;

	return decoder->content_end - MIN(decoder->content_end, padding);
}

static void decode_packets(struct decoder *decoder, const struct block *block)
{
	const struct ctf_block *ctf_block = decoder->ctf_block;

	/* One read covers all the packets. If it fails, each packet reports the failure itself. */
	if (decoder->plan)
		ctf_window_cover(decoder->window, block->offset, block->stored_size + OVERHANG, &(struct error){ 0 });
	for (uint32_t i = 0; i < ctf_block->packet_count; i++) {
		struct error fault = { 0 };

		if (!begin_packet(decoder, ctf_block->packets[i], &fault)) {
			add_damage(decoder, NO_TIME, &fault);
			decoder->before.state = COUNTERS_UNKNOWN;
			continue;
		}
		report_lost_packets(decoder);
		take_events(decoder, events_end(decoder), &fault);
		end_packet(decoder, &fault);
		decoder->before = counters_of(&decoder->packet);
	}
}

/* The segment's start must be known. Returns the bit at which the next segment's events begin. */
static uint64_t decode_segment(struct decoder *decoder, uint64_t segment)
{
	const struct ctf_segment_start *start = &decoder->ctf_block->segment_starts[segment];
	struct ctf_cursor *cursor = &decoder->packet.cursor;
	uint64_t stop = (segment + 1) * decoder->plan->block_size * 8;
	struct error fault = { 0 };

	if (start->at == NO_MORE_EVENTS)
		return NO_MORE_EVENTS;
	if (!begin_packet(decoder, decoder->ctf_block->packets[0], &fault)) {
		add_damage(decoder, NO_TIME, &fault);
		return NO_MORE_EVENTS;
	}
	if (segment) {
		cursor->at = start->at;
		cursor->roles[CTF_TIME] = start->clock;
	} else {
		report_lost_packets(decoder);
	}
	if (take_events(decoder, MIN(stop, events_end(decoder)), &fault) && cursor->at < events_end(decoder))
		return cursor->at;
	end_packet(decoder, &fault);
	return NO_MORE_EVENTS;
}

static void start_rows(struct decoder *decoder, const struct block *block)
{
	events_clear(decoder->out);
	decoder->cpu = block->stream->cpu;
	decoder->task = decoder->plan && decoder->plan->follows_switches ? TASK_CARRIED : TASK_UNKNOWN;
	decoder->task_since = 0;
}

/*
 * Events have no markers, so a segment's start is known only once the previous segment has been decoded. When reading
 * in order, it already is. After a jump, the segments since the last known start are decoded first.
 */
static void decode_segmented(struct decoder *decoder, const struct block *block)
{
	struct ctf_segment_start *segment_starts = decoder->ctf_block->segment_starts;
	uint64_t wanted = (block->offset - decoder->ctf_block->packets[0].offset) / decoder->plan->block_size;
	uint64_t segment = wanted;

	while (segment && !segment_starts[segment].at)
		segment--;
	for (; segment <= wanted; segment++) {
		if (segment < wanted && segment_starts[segment + 1].at)
			continue;
		start_rows(decoder, block);
		uint64_t next = decode_segment(decoder, segment);

		if (segment_starts[segment + 1].at)
			continue;
		/* The clock is stored first, as other threads take a nonzero position to mean that both are set. */
		segment_starts[segment + 1].clock = decoder->packet.cursor.roles[CTF_TIME];
		segment_starts[segment + 1].at = next;
	}
}

static void report_missing_packets(const struct block *block, struct events *out)
{
	const struct ctf_block *ctf_block = block->reader_data;
	const struct ctf_file *file = ctf_block->file;
	bool has_time = file->plan && ctf_block->missing_until;
	struct error cause = { 0 };

	if (file->absence)
		error_set(&cause, NO_OFFSET, "%s %s, but its index lists packets", file->name, file->absence);
	else
		error_set(&cause, block->offset, "%s: the file is cut off: its index lists more packets", file->name);
	events_add_damage(out, block->stream->cpu, has_time ? time_of(file->plan, ctf_block->missing_until) : NO_TIME,
			  &cause);
	out->last_task = TASK_UNKNOWN;
}

void ctf_decode(const struct block *block, struct events *out)
{
	const struct ctf_block *ctf_block = block->reader_data;

	if (!ctf_block->packet_count) {
		report_missing_packets(block, out);
		return;
	}
	struct decoder decoder = { .ctf_block = ctf_block,
				   .plan = ctf_block->file->plan,
				   .window = thread_window(),
				   .out = out,
				   .before = counters_before(ctf_block) };

	ctf_window_on(decoder.window, ctf_block->file);
	start_rows(&decoder, block);
	(ctf_block->segment_starts ? decode_segmented : decode_packets)(&decoder, block);
	ctf_window_close(decoder.window);
	out->last_task = decoder.task;
	if (out->samples.count)
		pad_samples(out, out->rows.count);
}

bool ctf_packet_lacks_class(const struct ctf_file *file, struct ctf_place place)
{
	SCOPED(events) events = { 0 };
	SCOPED(ctf_window) window = { 0 };
	struct ctf_block ctf_block = { .file = file };
	struct decoder decoder = { .ctf_block = &ctf_block, .plan = file->plan, .window = &window, .out = &events };
	struct error fault = { 0 };

	ctf_window_on(&window, file);
	events_clear(&events);
	if (begin_packet(&decoder, place, &fault))
		take_events(&decoder, events_end(&decoder), &fault);
	return decoder.lacks_class;
}
