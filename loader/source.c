/* The files of a recording, and what their readers may add to it. */
#include <stdio.h>

#include "base/text/number.h"
#include "loader/io/inflow.h"
#include "loader/reader.h"

enum { MOST_DAMAGE_NOTED = 100 };

struct source *recording_add_source(struct recording *recording, const char *path)
{
	struct source *source = NEW(struct source);
	struct slice whole = slice_of(path);

	while (whole.len > 1 && whole.at[whole.len - 1] == '/')
		whole.len--;
	*source = (struct source){ .recording = recording,
				   .number = (uint32_t)recording->sources.count,
				   .path = path,
				   .name = catalog_name(&recording->catalog, slice_basename(whole)),
				   .file.fd = -1,
				   .description = "",
				   .scanned_until = NO_TIME,
				   .guessed_names.lock = PTHREAD_MUTEX_INITIALIZER };
	target_init(&source->target);
	/* Two files with the same base name are both shown by their paths. */
	vec_each(other, recording->sources) {
		if (slice_is(slice_basename(slice_of((*other)->name)), source->name)) {
			(*other)->name = catalog_name(&recording->catalog, slice_of((*other)->path));
			source->name = catalog_name(&recording->catalog, whole);
		}
	}
	vec_push(recording->sources, source);
	return source;
}

void source_free(struct source *source)
{
	if (source->reader)
		source->reader->close(source);
	property_list_free(&source->header);
	property_list_free(&source->settings);
	target_free(&source->target);
	idmap_free(&source->saved_tasks);
	vec_free(source->saved_names);
	guessed_names_free(&source->guessed_names);
	inflow_free(source->growth.inflow);
	vec_free(source->growth.names);
	text_free(&source->head);
	file_close(&source->file);
	free(source);
}

void source_describe_size(struct source *source)
{
	if (!source->file.is_pipe)
		property_list_add(&source->header, 0, "File size", "%s (%s bytes)", byte_size(source->file.size).text,
				  grouped(source->file.size).text);
}

void source_describe_file(struct source *source)
{
	source_describe_size(source);
	property_list_add(&source->header, 0, "Byte order", "%s-endian",
			  source->target.swap != HOST_IS_BIG_ENDIAN ? "big" : "little");
}

struct buffer *source_add_buffer(struct source *source, struct slice name)
{
	struct recording *recording = source->recording;
	struct buffer *buffer = ARENA_NEW(&recording->catalog.arena, struct buffer);

	*buffer = (struct buffer){ .source = source,
				   .name = catalog_name(&recording->catalog, name),
				   .clock = "",
				   .kind = "ring buffer",
				   .target = &source->target,
				   .number = (uint32_t)recording->buffers.count };
	vec_push(recording->buffers, buffer);
	return buffer;
}

uint32_t source_add_text(struct source *source, uint32_t number)
{
	vec_push(source->recording->texts, (struct text_place){ .source = source, .number = number });
	return (uint32_t)source->recording->texts.count - 1;
}

struct stream *source_add_stream(struct source *source, const struct stream *stream)
{
	struct recording *recording = source->recording;
	struct stream *added = NULL;

	pthread_mutex_lock(&recording->lock);
	uint32_t number = recording->stream_count + recording->staged_stream_count;

	if (number < MAX_STREAMS) {
		added = recording_stream(recording, number);
		*added = (struct stream){
			.recording = recording,
			.source = source,
			.buffer = stream->buffer,
			.number = number,
			.cpu = stream->cpu,
			.is_side_band = stream->is_side_band,
			.offset = stream->offset,
			.stored_size = stream->stored_size,
			.reader_state = stream->reader_state,
			.is_complete = recording->is_staging,
		};
		stream_forget_index(added);
		pthread_mutex_init(&added->extending, NULL);
		if (recording->is_staging)
			recording->staged_stream_count++;
		else
			recording->stream_count = number + 1;
	}
	pthread_mutex_unlock(&recording->lock);
	return added;
}

void source_end_scan(struct source *source)
{
	struct recording *recording = source->recording;

	for (uint32_t i = 0; i < recording->stream_count; i++)
		if (recording_stream(recording, i)->source == source)
			recording_stream(recording, i)->is_complete = true;
	source->is_scanned = true;
	recording->scans_left--;
}

void source_read_saved_names(struct source *source, struct slice lines,
			     void (*take)(struct source *source, int32_t task, struct task_name name))
{
	while (lines.len) {
		struct slice line = slice_until_nul(slice_cut(&lines, '\n'));
		uint64_t task;

		if (slice_eat_number(&line, 10, &task) && slice_eat(&line, " ") && !slice_is(line, "<...>") &&
		    task <= INT32_MAX)
			take(source, (int32_t)task, task_name_from(line));
	}
}

void source_add_saved_names(struct source *source, struct slice lines)
{
	source_read_saved_names(source, lines, source_add_saved_name);
}

void source_add_saved_name(struct source *source, int32_t task, struct task_name name)
{
	if (idmap_add(&source->saved_tasks, (uint64_t)task) == source->saved_names.count)
		vec_push(source->saved_names, name);
}

void source_replace_saved_name(struct source *source, int32_t task, struct task_name name)
{
	source_add_saved_name(source, task, name);
	source->saved_names.at[idmap_find(&source->saved_tasks, (uint64_t)task)] = name;
}

bool source_goes_on(const struct source *source, const char *doing, uint64_t done, uint64_t total, struct error *err)
{
	const struct open_watcher *watcher = &source->options.watcher;

	return !watcher->report || source->recording->is_staging ||
	       watcher->report(watcher->context, doing, done, total) ||
	       error_set(err, NO_OFFSET, "opening was called off");
}

const struct task_name *source_saved_name(const struct source *source, int32_t task)
{
	uint32_t id = idmap_find(&source->saved_tasks, (uint64_t)task);

	return id == IDMAP_ABSENT ? NULL : &source->saved_names.at[id];
}

/* The same part of a file may be read several times, so a remark that is already there is not added again. */
static void add_remark(struct source *source, struct remark remark)
{
	struct recording *recording = source->recording;
	bool is_new = true;

	if (recording_has_several(recording))
		error_wrap(&remark.what, "%s", source->name);
	pthread_mutex_lock(&recording->lock);
	vec_each(known, recording->remarks)
		is_new &= known->what.offset != remark.what.offset || strcmp(known->what.text, remark.what.text) != 0;
	if (is_new && recording->remarks.count < MOST_DAMAGE_NOTED)
		vec_push(recording->remarks, remark);
	pthread_mutex_unlock(&recording->lock);
}

void source_add_damage(struct source *source, const struct error *cause)
{
	add_remark(source, (struct remark){ .what = *cause, .is_damage = true });
}

void source_add_note(struct source *source, const char *format, ...)
{
	struct remark note = { .what = { .is_set = true, .offset = NO_OFFSET } };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(note.what.text, sizeof(note.what.text), format, arguments);
	va_end(arguments);
	add_remark(source, note);
}
