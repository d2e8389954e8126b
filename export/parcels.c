#include "export/parcels.h"

enum { ALL_LANES_BYTES = 32 << 20, SMALLEST_LANE_BYTES = 4096 };

static void format(const void *context, struct scribe *scribe, const struct row *row, int64_t previous_time,
		   struct text *out)
{
	const struct parcel_run *run = context;
	struct parcel parcel = { row->event->time, 0, row->stream->buffer->number, row->task, row->event->cpu,
				 row->event->type };
	size_t start = out->len;

	(void)previous_time;
	text_room(out, sizeof(parcel));
	out->len += sizeof(parcel);
	if (UNLIKELY(!run->encode(run->context, scribe, row, &parcel, out))) {
		out->len = start;
		return;
	}
	if (UNLIKELY(row->mark))
		text_binary(out, (uint64_t)row->mark->lost, sizeof(row->mark->lost), false);
	parcel.size = (uint32_t)(out->len - start - sizeof(parcel));
	memcpy(out->at + start, &parcel, sizeof(parcel));
}

static bool consume(void *context, struct span parcels, double progress)
{
	struct parcel_run *run = context;
	struct parcel parcel;

	for (const char *at = parcels.at; at < parcels.at + parcels.len; at += parcel.size) {
		memcpy(&parcel, at, sizeof(parcel));
		at += sizeof(parcel);
		uint32_t lane = idmap_add(&run->lanes, (uint64_t)parcel.buffer << 16 | parcel.cpu);

		if (UNLIKELY(type_number_is_mark(parcel.type))
			    ? !run->take_loss(run->context, lane, &parcel, (int64_t)load_u64(at, false))
			    : !run->take_event(run->context, lane, &parcel, (struct span){ at, parcel.size }))
			return false;
	}
	return export_advance(run->export, progress);
}

bool parcels_run(struct parcel_run *run)
{
	struct batch batch = export_batch(run->export);

	batch.style = run->style;
	batch.format = format;
	batch.format_context = run;
	batch.consume = consume;
	batch.consume_context = run;
	bool is_done = batch_run_with_losses(&batch);

	idmap_free(&run->lanes);
	return is_done;
}

size_t parcels_lane_budget(const struct export *export, size_t most)
{
	const struct recording *recording = export->trace->recording;
	size_t lanes = MAX(recording->stream_count, recording->cpu_count * recording->sources.count) + 1;

	return CLAMP(ALL_LANES_BYTES / lanes, SMALLEST_LANE_BYTES, most);
}
