/* Making and freeing a recording, and the lists of blocks in its streams. */
#include "loader/index/saved_index.h"
#include "loader/index/summary.h"
#include "loader/reader.h"

struct recording *recording_new(void)
{
	struct recording *recording = NEW(struct recording);

	pthread_mutex_init(&recording->lock, NULL);
	catalog_init(&recording->catalog);
	return recording;
}

static void append_properties_of(struct property_list *whole, const struct source *source,
				 const struct property_list *part)
{
	bool has_several = recording_has_several(source->recording);

	if (has_several)
		property_list_toned(property_list_add(whole, 0, "", "%s", source->name), TONE_HEADING);
	property_list_append(whole, part, has_several);
}

void recording_sum_up(struct recording *recording)
{
	recording->catalog.concerns_tasks.count = recording->header.rows.count = recording->settings.rows.count = 0;
	vec_each(type, recording->catalog.types)
		vec_push(recording->catalog.concerns_tasks, (*type)->mention_count || (*type)->naming_count);
	vec_each(source, recording->sources) {
		recording->cpu_count = MAX(recording->cpu_count, (*source)->cpu_count);
		append_properties_of(&recording->header, *source, &(*source)->header);
		append_properties_of(&recording->settings, *source, &(*source)->settings);
	}
}

void recording_seal(struct recording *recording)
{
	SCOPED(text) name = { 0 };

	text_printf(&name, "%zu recordings", recording->sources.count);
	vec_each(entry, recording->sources) {
		struct source *source = *entry;

		recording->name = recording_has_several(recording)
					  ? catalog_name(&recording->catalog, text_slice(&name))
					  : source->path;
		recording->catalog.shows_side_band = source->options.shows_side_band;
		source->is_scanned = !source->reader->scan || source->growth.ops;
		recording->scans_left += !source->is_scanned;
		recording->is_staging = source->growth.ops;
	}
	for (uint32_t i = 0; recording->is_staging && i < recording->stream_count; i++)
		recording_stream(recording, i)->is_complete = true;
	recording_sum_up(recording);
}

void stream_forget_index(struct stream *stream)
{
	for (uint32_t i = 0; i < stream->block_count; i++)
		summary_free(atomic_exchange(&stream_block(stream, i)->summary, NULL));
	stream->stitched = stream->claimed = 0;
	stream->carry = (struct carry){ .latest_time = NO_TIME, .task = TASK_UNKNOWN };
	stream->previous_time = NO_TIME;
	stream->totals = (struct stream_totals){ .first_time = NO_TIME, .last_time = NO_TIME };
}

static void free_stream(struct stream *stream)
{
	for (uint32_t i = 0; i < stream->block_count + stream->staged_count; i++) {
		summary_free(stream_block(stream, i)->summary);
		free(stream_block(stream, i)->damage);
	}
	slots_free(&stream->blocks);
	free(stream->reader_state);
}

void recording_close(struct recording *recording)
{
	saved_index_close(recording->saved_index);
	vec_each(source, recording->sources)
		source_free(*source);
	vec_free(recording->staged_blocks);
	for (uint32_t i = 0; i < recording->stream_count + recording->staged_stream_count; i++)
		free_stream(recording_stream(recording, i));
	slots_free(&recording->streams);
	property_list_free(&recording->header);
	property_list_free(&recording->settings);
	vec_free(recording->sources);
	vec_free(recording->texts);
	vec_free(recording->buffers);
	catalog_free(&recording->catalog);
	vec_free(recording->remarks);
	free(recording);
}

bool recording_load_text(struct recording *recording, uint32_t number, struct text *out, struct error *err)
{
	const struct text_place *place = &recording->texts.at[number];

	out->len = 0;
	if (place->source->reader->load_text(place->source, place->number, out, err))
		return true;
	source_add_damage(place->source, err);
	return false;
}

uint64_t recording_stored_size(struct recording *recording)
{
	uint64_t total = 0;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct stream *stream = recording_stream(recording, i);

		total += stream->source->is_scanned || !stream->source->expected_size ? stream->stored_size : 0;
	}
	vec_each(source, recording->sources)
		total += (*source)->is_scanned ? 0 : (*source)->expected_size;
	return total;
}

int64_t recording_scanned_until(const struct recording *recording)
{
	int64_t until = INT64_MAX;

	vec_each(source, recording->sources) {
		int64_t own = (*source)->is_scanned ? INT64_MAX : (*source)->scanned_until;

		until = MIN(until, own);
	}
	return until;
}

/* The count grows last, so another thread never sees a block that is not filled in. */
static void publish_block(struct stream *stream, struct block block)
{
	block.stream = stream;
	block.number = stream->block_count + stream->staged_count;
	if (stream->recording->is_staging) {
		stream->staged_count++;
		*stream_block(stream, block.number) = block;
		vec_push(stream->recording->staged_blocks, stream_block(stream, block.number));
		return;
	}
	block.serial = stream->recording->block_count++;
	*stream_block(stream, block.number) = block;
	stream->block_count = block.number + 1;
}

void stream_add_block(struct stream *stream, uint64_t offset, uint32_t stored_size, uint32_t plain_size)
{
	publish_block(stream, (struct block){ .offset = offset, .stored_size = stored_size, .plain_size = plain_size });
}

void stream_add_described_block(struct stream *stream, const void *reader_data, uint64_t offset, uint32_t stored_size,
				uint32_t plain_size)
{
	publish_block(stream, (struct block){ .offset = offset,
					      .stored_size = stored_size,
					      .plain_size = plain_size,
					      .reader_data = reader_data });
}

void stream_add_scanned_block(struct stream *stream, const void *reader_data, uint64_t offset, uint32_t stored_size,
			      uint32_t plain_size)
{
	stream->stored_size += stored_size;
	stream_add_described_block(stream, reader_data, offset, stored_size, plain_size);
}

void stream_add_damaged_block(struct stream *stream, const struct error *cause)
{
	publish_block(stream, (struct block){ .damage = memory_copy(cause, 1, sizeof(*cause)) });
}

void stream_end_damaged(struct stream *stream, const struct error *cause)
{
	stream_add_damaged_block(stream, cause);
	stream->is_complete = true;
}

bool stream_is_listed(const struct stream *stream)
{
	return stream->is_complete || !stream->source->reader->extend;
}

void stream_extend(struct stream *stream)
{
	uint32_t known = stream->block_count;

	/* If another thread has added blocks while this one waited for the lock, that is enough. */
	pthread_mutex_lock(&stream->extending);
	if (!stream_is_listed(stream) && stream->block_count == known)
		stream->source->reader->extend(stream);
	pthread_mutex_unlock(&stream->extending);
}

struct block *stream_find_block(struct stream *stream, uint32_t number)
{
	while (number >= stream->block_count && !stream_is_listed(stream))
		stream_extend(stream);
	return number < stream->block_count ? stream_block(stream, number) : NULL;
}

static void decode_rows(const struct block *block, struct events *out)
{
	events_clear(out);
	if (block->damage)
		events_add_damage(out, block->stream->cpu, NO_TIME, block->damage);
	else
		block->stream->source->reader->decode(block, out);
}

/* A gap row stands at the end of the gap that it tells of, which may be in the next block. */
static void time_last_gap_row(const struct block *block, struct event *gap_row)
{
	const struct block *next = stream_find_block(block->stream, block->number + 1);
	SCOPED(events) events = { .is_for_summary = true };

	if (next)
		decode_rows(next, &events);
	for (size_t row = 0; row < events.rows.count && gap_row->time == NO_TIME; row++)
		gap_row->time = events.rows.at[row].time;
}

/* A block with no time of its own takes its stream's last, so that no time depends on where blocks were cut. */
static void time_by_block_before(const struct block *block, struct events *out)
{
	SCOPED(events) before = { .is_for_summary = true };

	vec_each(row, out->rows)
		if (row->time != NO_TIME)
			return;
	decode_rows(stream_block(block->stream, block->number - 1), &before);
	vec_each(row, before.rows)
		if (row->time != NO_TIME)
			vec_last(out->rows)->time = row->time;
}

void block_decode(const struct block *block, struct events *out)
{
	decode_rows(block, out);
	struct event *last = out->rows.count ? vec_last(out->rows) : NULL;

	/* A scan may not have found the next block yet, and gives its gap rows their times itself. */
	if (UNLIKELY(last && type_number_is_gap_row(last->type) && last->time == NO_TIME) &&
	    block->stream->source->reader->extend) {
		time_last_gap_row(block, last);
		if (block->number)
			time_by_block_before(block, out);
	}
	events_settle(out);
}
