#include "loader/reader.h"
#include "loader/summary.h"

enum { MOST_DAMAGE_NOTED = 100 };

struct recording *recording_new(const char *path, const struct reader_ops *reader)
{
	struct recording *recording = NEW(struct recording);

	recording->path = path;
	recording->reader = reader;
	recording->file.fd = -1;
	recording->description = "";
	recording->complete_until = INT64_MAX;
	pthread_mutex_init(&recording->damage_lock, NULL);
	catalog_init(&recording->catalog);
	return recording;
}

static void free_stream(struct stream *stream)
{
	for (uint32_t i = 0; i < stream->block_count; i++) {
		summary_free(stream_block(stream, i)->summary);
		free(stream_block(stream, i)->damage);
	}
	slots_free(&stream->blocks);
	free(stream->reader_state);
}

void recording_close(struct recording *recording)
{
	if (recording->reader)
		recording->reader->close(recording);
	for (uint32_t i = 0; i < recording->stream_count; i++)
		free_stream(recording_stream(recording, i));
	slots_free(&recording->streams);
	sheet_free(&recording->header);
	sheet_free(&recording->settings);
	vec_free(recording->buffers);
	catalog_free(&recording->catalog);
	idmap_free(&recording->saved_tasks);
	vec_free(recording->saved_names);
	vec_free(recording->damage);
	file_close(&recording->file);
	free(recording);
}

bool recording_load_text(struct recording *recording, uint32_t number, struct text *out, struct error *err)
{
	return recording->reader->load_text(recording, number, out, err);
}

uint64_t recording_stored_size(struct recording *recording)
{
	uint64_t total = 0;

	for (uint32_t i = 0; i < recording->stream_count; i++)
		total += recording_stream(recording, i)->stored_size;
	return total;
}

struct buffer *recording_add_buffer(struct recording *recording, struct span name)
{
	struct buffer *buffer = ARENA_NEW(&recording->catalog.arena, struct buffer);

	*buffer = (struct buffer){ .name = catalog_name(&recording->catalog, name),
				   .clock = "",
				   .number = (uint32_t)recording->buffers.count };
	vec_push(recording->buffers, buffer);
	return buffer;
}

struct stream *recording_add_stream(struct recording *recording, const struct stream *stream)
{
	uint32_t number = recording->stream_count;

	if (number == MAX_STREAMS)
		return NULL;
	struct stream *added = recording_stream(recording, number);

	*added = (struct stream){
		.recording = recording,
		.buffer = stream->buffer,
		.number = number,
		.cpu = stream->cpu,
		.offset = stream->offset,
		.stored_size = stream->stored_size,
		.reader_state = stream->reader_state,
		.carry = { NO_TIME, TASK_UNKNOWN },
		.previous_time = NO_TIME,
		.totals = { .first_time = NO_TIME, .last_time = NO_TIME },
	};
	pthread_mutex_init(&added->extending, NULL);
	recording->stream_count = number + 1;
	return added;
}

static void publish_block(struct stream *stream, struct block block)
{
	block.stream = stream;
	block.number = stream->block_count;
	block.serial = stream->recording->block_count++;
	*stream_block(stream, block.number) = block;
	stream->block_count = block.number + 1;
}

void stream_add_block(struct stream *stream, uint64_t offset, uint32_t stored_size, uint32_t plain_size)
{
	publish_block(stream, (struct block){ .offset = offset, .stored_size = stored_size, .plain_size = plain_size });
}

void stream_end_damaged(struct stream *stream, const struct error *cause)
{
	publish_block(stream, (struct block){ .damage = memory_copy(cause, 1, sizeof(*cause)) });
	stream->is_complete = true;
}

void stream_extend(struct stream *stream)
{
	uint32_t known = stream->block_count;

	pthread_mutex_lock(&stream->extending);
	if (!stream->is_complete && stream->block_count == known)
		stream->recording->reader->extend(stream);
	pthread_mutex_unlock(&stream->extending);
}

struct block *stream_find_block(struct stream *stream, uint32_t number)
{
	while (number >= stream->block_count && !stream->is_complete)
		stream_extend(stream);
	return number < stream->block_count ? stream_block(stream, number) : NULL;
}

void block_decode(const struct block *block, struct events *out)
{
	events_clear(out);
	if (block->damage)
		events_add_damage(out, block->stream->cpu, NO_TIME, block->damage);
	else
		block->stream->recording->reader->decode(block, out);
	events_settle(out);
}

void recording_add_saved_names(struct recording *recording, struct span lines)
{
	while (lines.len) {
		struct span line = span_until_nul(span_cut(&lines, '\n'));
		uint64_t task;

		if (span_eat_number(&line, 10, &task) && span_eat(&line, " ") && !span_is(line, "<...>") &&
		    idmap_add(&recording->saved_tasks, task) == recording->saved_names.count)
			vec_push(recording->saved_names, task_name_from(line));
	}
}

const struct task_name *recording_saved_name(const struct recording *recording, int32_t task)
{
	uint32_t id = idmap_find(&recording->saved_tasks, (uint64_t)task);

	return id == IDMAP_ABSENT ? NULL : &recording->saved_names.at[id];
}

void recording_add_damage(struct recording *recording, const struct error *cause)
{
	bool is_new = true;

	pthread_mutex_lock(&recording->damage_lock);
	vec_each(known, recording->damage)
		is_new &= known->offset != cause->offset || strcmp(known->text, cause->text) != 0;
	if (is_new && recording->damage.count < MOST_DAMAGE_NOTED)
		vec_push(recording->damage, *cause);
	pthread_mutex_unlock(&recording->damage_lock);
}
