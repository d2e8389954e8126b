/* Recognising each file's format by its content, and handing it to its reader. */
#include <sys/stat.h>
#include <unistd.h>

#include "loader/perf/reader.h"
#include "loader/saved_index.h"
#include "loader/spool.h"
#include "loader/tracecmd/reader.h"

enum { HEAD_SIZE = 16 };

static const struct reader_ops *const readers[] = { &tracecmd_reader, &perf_reader };

/* What people may well try, so that the message can say what it is. */
static const struct {
	const char *magic, *advice;
} strangers[] = {
	{ "# tracer:", "is the text of a trace, which this version cannot read" },
	{ "\x28\xb5\x2f\xfd", "is compressed as a whole; unpack it with zstd -d" },
	{ "\x1f\x8b", "is compressed as a whole; unpack it with gzip -d" },
	{ "\xfd"
	  "7zXZ",
	  "is compressed as a whole; unpack it with xz -d" },
};

static bool open_file(struct source *source, struct error *err)
{
	SCOPED(text) inner = { 0 };
	struct stat status;

	if (strcmp(source->path, "-") == 0 || stat(source->path, &status) < 0 || !S_ISDIR(status.st_mode))
		return file_open_or_pipe(&source->file, source->path, err);
	source->folder = source->path;
	for (size_t i = 0; i < COUNT_OF(readers); i++) {
		if (!readers[i]->file_in_folder)
			continue;
		inner.len = 0;
		text_printf(&inner, "%s/%s", source->folder, readers[i]->file_in_folder);
		if (access(text_terminated(&inner), F_OK) == 0)
			return file_open(&source->file, inner.at, err) ||
			       error_wrap(err, "%s", readers[i]->file_in_folder);
	}
	return error_set(err, NO_OFFSET, "is a directory that holds no recording");
}

static bool read_head(struct source *source, struct error *err)
{
	struct text *head = &source->head;

	if (!source->file.is_pipe)
		file_append(&source->file, 0, MIN(source->file.size, HEAD_SIZE), head, err);
	while (source->file.is_pipe && head->len < HEAD_SIZE &&
	       pipe_read(&source->file, HEAD_SIZE - head->len, WAIT_FOREVER, head, err) == PIPE_GAVE)
		continue;
	return !err->is_set && (head->len || error_set(err, NO_OFFSET, "the file is empty"));
}

static const struct reader_ops *choose_reader(struct span head, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		if (readers[i]->recognise(head))
			return readers[i];
	for (size_t i = 0; i < COUNT_OF(strangers); i++)
		if (span_eat(&head, strangers[i].magic))
			error_set(err, NO_OFFSET, "%s", strangers[i].advice);
	error_set(err, 0, "not a recording: it lacks the signature of a trace.dat or a perf.data");
	return NULL;
}

static bool open_source(struct source *source, struct error *err)
{
	if (!open_file(source, err) || !read_head(source, err))
		return false;
	struct span head = text_span(&source->head);
	const struct reader_ops *reader = choose_reader(head, err);

	if (!reader || (source->file.is_pipe && !(reader->reads_as_it_comes && reader->reads_as_it_comes(head)) &&
			!spool_whole(&source->file, head, err)))
		return false;
	source->reader = reader;
	return reader->open(source, err);
}

struct recording *recording_open(struct source_request *requests, size_t count, const struct open_options *options,
				 struct error *err)
{
	struct recording *recording = recording_new();

	/* All are named first, as each one's messages depend on whether it is alone. */
	for (size_t i = 0; i < count; i++) {
		struct source *source = recording_add_source(recording, requests[i].path);

		source->options = *options;
		source->options.time_offset =
			(int64_t)((uint64_t)options->time_offset + (uint64_t)requests[i].time_offset);
	}
	vec_each(source, recording->sources) {
		if (!open_source(*source, err)) {
			requests[(*source)->number].has_failed = true;
			recording_close(recording);
			return NULL;
		}
	}
	recording_seal(recording);
	saved_index_open(recording);
	return recording;
}
