#include "export/encoded_events.h"

enum { ALL_LANES_BYTES = 32 << 20, SMALLEST_LANE_BYTES = 4096 };

/* Appends a struct encoded_event and then the row's bytes. The header is filled in last, once their size is known. */
static void format(const void *context, struct formatter *formatter, const struct row *row, int64_t previous_time,
		   struct text *out)
{
	const struct encoding_pass *pass = context;
	struct encoded_event encoded_event = { .time = row->event->time,
					       .buffer = row->stream->buffer->number,
					       .task = row->task,
					       .cpu = row->event->cpu,
					       .type = row->event->type };
	size_t start = out->len;

	(void)previous_time;
	text_room(out, sizeof(encoded_event));
	out->len += sizeof(encoded_event);
	if (UNLIKELY(!pass->encode(pass->context, formatter, row, &encoded_event, out))) {
		out->len = start;
		return;
	}
	if (UNLIKELY(type_number_is_gap_row(encoded_event.type)))
		text_binary(out, (uint64_t)row->gap_row->lost, sizeof(row->gap_row->lost), false);
	encoded_event.size = (uint32_t)(out->len - start - sizeof(encoded_event));
	memcpy(out->at + start, &encoded_event, sizeof(encoded_event));
}

static inline bool hand_over(struct encoding_pass *pass, const struct encoded_event *encoded_event, struct slice bytes)
{
	uint32_t lane = idmap_add(&pass->lanes, (uint64_t)encoded_event->buffer << 16 | encoded_event->cpu);

	if (UNLIKELY(type_number_is_gap_row(encoded_event->type)))
		return pass->take_loss(pass->context, lane, encoded_event, (int64_t)load_u64(bytes.at, false));
	return pass->take_event(pass->context, lane, encoded_event, bytes);
}

/* Takes an encoded event off the front of @rest, and returns its bytes. */
static inline struct slice take_encoded(struct slice *rest, struct encoded_event *encoded_event)
{
	memcpy(encoded_event, rest->at, sizeof(*encoded_event));
	struct slice bytes = { rest->at + sizeof(*encoded_event), encoded_event->size };

	*rest = slice_from(*rest, sizeof(*encoded_event) + bytes.len);
	return bytes;
}

static bool hand_over_timeless(struct encoding_pass *pass, int64_t time)
{
	struct encoded_event encoded_event;

	for (struct slice rest = text_slice(&pass->timeless); rest.len;) {
		struct slice bytes = take_encoded(&rest, &encoded_event);

		encoded_event.time = time;
		if (!hand_over(pass, &encoded_event, bytes))
			return false;
	}
	pass->timeless.len = 0;
	return true;
}

static bool consume(void *context, struct slice encoded_events)
{
	struct encoding_pass *pass = context;
	struct encoded_event encoded_event;

	while (encoded_events.len) {
		const char *start = encoded_events.at;
		struct slice bytes = take_encoded(&encoded_events, &encoded_event);

		if (UNLIKELY(encoded_event.time == NO_TIME)) {
			text_add(&pass->timeless, (struct slice){ start, sizeof(encoded_event) + bytes.len });
			continue;
		}
		if (UNLIKELY(pass->timeless.len) && !hand_over_timeless(pass, encoded_event.time))
			return false;
		if (!hand_over(pass, &encoded_event, bytes))
			return false;
	}
	return true;
}

bool encoding_pass_run(struct encoding_pass *pass)
{
	struct ordered_pass ordered_pass = export_ordered_pass(pass->export);

	ordered_pass.style = pass->style;
	ordered_pass.format = format;
	ordered_pass.format_context = pass;
	ordered_pass.consume = consume;
	ordered_pass.consume_context = pass;
	bool is_done = ordered_pass_run(&ordered_pass, &pass->export->stage) && hand_over_timeless(pass, 0);

	text_free(&pass->timeless);
	idmap_free(&pass->lanes);
	return is_done;
}

size_t encoding_lane_budget(const struct export *export, size_t most)
{
	const struct recording *recording = export->trace->recording;
	size_t lanes = MAX(recording->stream_count, recording->cpu_count * recording->sources.count) + 1;

	return CLAMP(ALL_LANES_BYTES / lanes, SMALLEST_LANE_BYTES, most);
}
