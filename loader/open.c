/* Recognising each file's format by its content, and handing it to its reader. */
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text/list_separator.h"
#include "loader/ctf/reader.h"
#include "loader/index/saved_index.h"
#include "loader/io/spool.h"
#include "loader/io/unwrap.h"
#include "loader/io/unzip.h"
#include "loader/perf/reader.h"
#include "loader/perfetto/reader.h"
#include "loader/text/reader.h"
#include "loader/tracecmd/reader.h"
#include "loader/tracefs/reader.h"

enum {
	PAUSE_MILLISECONDS = 30,
	HEAD_SIZE = 16,
	LONG_HEAD_SIZE = 512,
	LONGEST_PREAMBLE = 16 << 20,
	LONGEST_AT_ONCE = 8 << 20,
	MOST_FOREIGN_LINES = 200,
	LONGEST_FOREIGN_LINE = 256,
};

/*
 * The one list of file formats. Text has no signature, so text_reader is tried only after all of these. tracefs_reader
 * reads no file.
 */
static const struct reader_ops *const readers[] = {
	&tracecmd_reader,
	&perf_reader,
	&ctf_reader,
	&perfetto_reader,
};

/* These are formats that trnav does not read but that people may well try, so that the message can say what to do. */
static const struct {
	const char *magic, *advice;
	size_t offset;
} foreign_formats[] = {
	{ .magic = "\xff\xfe", .advice = "is UTF-16 text; pipe it: iconv -f UTF-16 FILE | trnav -" },
	{ .magic = "\xfe\xff", .advice = "is UTF-16 text; pipe it: iconv -f UTF-16 FILE | trnav -" },
	{ .magic = "\x28\xb5\x2f\xfd", .advice = "is compressed twice over; unpack it with zstd -d" },
	{ .magic = "\x1f\x8b", .advice = "is compressed twice over; unpack it with gzip -d" },
	{ .magic = "\3757zXZ",
	  .advice = "is compressed with xz; unpack it with xz -d, or pipe it: xzcat FILE | trnav -" },
	{ .magic = "BZh",
	  .advice = "is compressed with bzip2; unpack it with bzip2 -d, or pipe it: bzcat FILE | trnav -" },
	{ .magic = "\x04\x22\x4d\x18",
	  .advice = "is compressed with lz4; unpack it with lz4 -d, or pipe it: lz4cat FILE | trnav -" },
	{ .magic = "PK\3\4", .advice = "is a zip archive inside another; unpack it with unzip" },
	{ .magic = "7z\xbc\xaf", .advice = "is a 7-Zip archive; unpack it with 7z x, and open the recording in it" },
	{ .magic = "ustar",
	  .advice = "is a tar archive; unpack it with tar -xf, and open the recording in it",
	  .offset = 257 },
	{ .magic = "{\"traceEvents\"",
	  .advice = "is a trace in Chrome's JSON, which trnav does not read; Perfetto's viewer does" },
	{ .magic = "\177ELF",
	  .advice = "is a program or a core dump, not a recording; crash's `trace dump -t` gets one from a vmcore" },
};

#define PERF_TRACE_ADVICE "is the output of `perf trace`; record with `perf trace record`, and open its perf.data"

/* These texts look like a trace's but tell too little. Each is known by a shell pattern for one of its lines. */
static const struct {
	const char *line, *advice;
} foreign_texts[] = {
	{ "*[0-9].[0-9][0-9][0-9][0-9][0-9][0-9]* \\[[0-9][0-9][0-9][0-9]] *[0-9].[0-9][0-9][0-9] "
	  "*[0-9].[0-9][0-9][0-9]*",
	  "is the output of `perf sched timehist`; open its perf.data, or the output of `perf sched script`" },
	{ "*[0-9].[0-9][0-9][0-9] (* ms): *(*", PERF_TRACE_ADVICE },
	{ "*[0-9].[0-9][0-9][0-9] *[0-9] [a-z]*:[a-z]*(*", PERF_TRACE_ADVICE },
	{ "*\\[*[0-9].[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]] *: { *",
	  "is babeltrace's text; open the folder of the CTF trace that it was printed from" },
};

/* Opens the file, or a directory's main file. For a directory that has none, it sets source->reader instead. */
static bool open_file(struct source *source, struct error *err)
{
	SCOPED(text) inner = { 0 };
	struct stat status;

	if (!tracefs_check_path(source, err))
		return false;
	if (strcmp(source->path, "-") == 0 || stat(source->path, &status) < 0 || !S_ISDIR(status.st_mode))
		return file_open_or_pipe(&source->file, source->path, err);
	source->folder = source->path;
	/* It comes first, as a search for other recordings would walk through its thousands of files. */
	if (tracefs_reader.recognise_folder(source->folder)) {
		source->reader = &tracefs_reader;
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(readers); i++) {
		if (readers[i]->recognise_folder && readers[i]->recognise_folder(source->folder)) {
			source->reader = readers[i];
			return true;
		}
	}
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

/* Waits for a pipe's next bytes, and tells the watcher while none comes. */
static bool await_bytes(struct source *source, size_t size, struct error *err)
{
	enum pipe_status status = PIPE_SILENT;

	while (status == PIPE_SILENT && source_goes_on(source, "waiting for events", source->head.len, 0, err))
		status =
			pipe_read(&source->file, size - source->head.len,
				  source->options.follows ? 10 * PAUSE_MILLISECONDS : WAIT_FOREVER, &source->head, err);
	return status == PIPE_GAVE;
}

/*
 * Extends source->head to @size bytes, or to the end of the file if that comes first. A pipe that is followed may stay
 * silent for long, so there a pause ends it too, once there is more than before.
 */
static bool read_head(struct source *source, size_t size, struct error *err)
{
	struct text *head = &source->head;

	if (!source->file.is_pipe)
		file_append(&source->file, head->len, MIN(source->file.size, MAX(size, head->len)) - head->len, head,
			    err);
	while (source->file.is_pipe && head->len < size && await_bytes(source, size, err)) {
		while (source->options.follows && head->len < size &&
		       pipe_read(&source->file, size - head->len, PAUSE_MILLISECONDS, head, err) == PIPE_GAVE)
			continue;
		if (source->options.follows && head->len >= HEAD_SIZE)
			break;
	}
	return !err->is_set && (head->len || error_set(err, NO_OFFSET, "the file is empty"));
}

/* The trace may follow a mail's header, or megabytes of systrace's script, so this looks at ever more of the file. */
static bool is_trace_text(struct source *source, struct error *err)
{
	for (size_t size = LONG_HEAD_SIZE; !text_reader.recognise(text_slice(&source->head));) {
		size_t before = source->head.len;

		while (size <= before)
			size *= 8;
		if (size > LONGEST_PREAMBLE || !read_head(source, size, err) || source->head.len == before)
			return false;
	}
	return true;
}

static void refuse_foreign_text(struct slice head, struct error *err)
{
	SCOPED(text) line = { 0 };

	for (int i = 0; i < MOST_FOREIGN_LINES && head.len && !err->is_set; i++) {
		line.len = 0;
		text_add(&line, slice_cut(&head, '\n'));
		line.len = MIN(line.len, LONGEST_FOREIGN_LINE);
		for (size_t kind = 0; kind < COUNT_OF(foreign_texts); kind++)
			if (fnmatch(foreign_texts[kind].line, text_terminated(&line), 0) == 0)
				error_set(err, NO_OFFSET, "%s", foreign_texts[kind].advice);
	}
}

static void refuse_unknown_format(const struct source *source, struct error *err)
{
	SCOPED(text) names = { 0 };
	SCOPED(text) searched = { 0 };

	for (size_t i = 0; i < COUNT_OF(readers); i++) {
		text_list_separator(&names, i, COUNT_OF(readers), "or");
		text_string(&names, readers[i]->name);
	}
	if (source->head.len >= LONGEST_PREAMBLE)
		text_printf(&searched, " in its first %d MiB", LONGEST_PREAMBLE >> 20);
	error_set(err, 0, "not a recording: it is no %s, and has no line of a trace's text%s", text_terminated(&names),
		  text_terminated(&searched));
}

static const struct reader_ops *reader_of_head(const struct source *source)
{
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		if (readers[i]->recognise(text_slice(&source->head)))
			return readers[i];
	return NULL;
}

static const struct reader_ops *choose_reader(struct source *source, struct error *err)
{
	const struct reader_ops *reader = reader_of_head(source);

	if (!reader && (!source->options.follows || !text_reader.recognise(text_slice(&source->head))) &&
	    read_head(source, LONG_HEAD_SIZE, err))
		reader = reader_of_head(source);
	if (reader)
		return reader;
	for (size_t i = 0; i < COUNT_OF(foreign_formats); i++) {
		struct slice head = slice_from(text_slice(&source->head), foreign_formats[i].offset);

		if (slice_eat(&head, foreign_formats[i].magic))
			error_set(err, NO_OFFSET, "%s", foreign_formats[i].advice);
	}
	if (!err->is_set && source_unwrap_capture(source, err) && is_trace_text(source, err))
		return &text_reader;
	refuse_foreign_text(text_slice(&source->head), err);
	refuse_unknown_format(source, err);
	return NULL;
}

/* A short recording that is piped whole is no different from its file. */
static bool ends_at_once(struct source *source, struct error *err)
{
	size_t most = (size_t)MIN(source->options.most_kept ?: LONGEST_AT_ONCE, LONGEST_AT_ONCE);
	int64_t deadline = clock_now() + 2 * MILLISECOND * PAUSE_MILLISECONDS;
	enum pipe_status status = PIPE_GAVE;

	while (status == PIPE_GAVE && source->head.len < most && clock_now() < deadline)
		status = pipe_read(&source->file, most - source->head.len, PAUSE_MILLISECONDS, &source->head, err);
	return status == PIPE_ENDED;
}

static bool open_with(struct source *source, const struct reader_ops *reader, struct error *err)
{
	if (reader->can_grow && source->file.is_pipe && source->options.follows == FOLLOWS_PIPES &&
	    ends_at_once(source, err))
		source->options.follows = FOLLOWS_NOTHING;
	bool can_grow = reader->can_grow && reader->can_grow(source);
	bool needs_copy = source->file.is_pipe && !(can_grow && source->options.follows) &&
			  !(reader->reads_as_it_comes && reader->reads_as_it_comes(text_slice(&source->head)));

	if (source->options.follows == FOLLOWS_ALL && !can_grow && !source->file.is_pipe)
		return error_set(err, NO_OFFSET,
				 "cannot be followed; uncompressed text or Perfetto trace, perf's pipe, an LTTng "
				 "folder or tracefs can");
	if (!can_grow) {
		source->options.follows = FOLLOWS_NOTHING;
		source->options.opens_in_parts = false;
	}
	if (needs_copy && !source_copy_pipe(source, err))
		return false;
	source->reader = reader;
	return reader->open(source, err);
}

static bool open_source(struct source *source, struct error *err)
{
	if (!open_file(source, err))
		return false;
	if (source->reader) {
		const struct reader_ops *reader = source->reader;

		source->reader = NULL;
		return open_with(source, reader, err);
	}
	/* A file that is yet to be written can be followed only if it becomes a text. */
	if (source->options.follows == FOLLOWS_ALL && !source->file.is_pipe && !source->file.size)
		return open_with(source, &text_reader, err);
	/* Unpacking empties the head. An archive's recording may itself be compressed. */
	if (!read_head(source, HEAD_SIZE, err) || !source_unzip(source, err) ||
	    (!source->head.len && !read_head(source, HEAD_SIZE, err)) || !source_unwrap(source, err) ||
	    (!source->head.len && !read_head(source, HEAD_SIZE, err)))
		return false;
	const struct reader_ops *reader = choose_reader(source, err);

	return reader && open_with(source, reader, err);
}

struct recording *recording_open(struct source_request *requests, size_t count, const struct open_options *options,
				 struct error *err)
{
	struct recording *recording = recording_new();

	/* All sources are added before any is opened, as each one's messages depend on whether it is alone. */
	for (size_t i = 0; i < count; i++) {
		struct source *source = recording_add_source(recording, requests[i].path);

		source->options = *options;
		if (count > 1) {
			source->options.follows = FOLLOWS_NOTHING;
			source->options.opens_in_parts = false;
		}
		source->options.time_offset =
			(int64_t)((uint64_t)options->time_offset + (uint64_t)requests[i].time_offset);
		if (requests[i].clock_rate)
			source->options.clock_rate = requests[i].clock_rate;
		source->added_time = options->raw_times ? 0 : source->options.time_offset;
	}
	vec_each(source, recording->sources) {
		if (!open_source(*source, err)) {
			requests[(*source)->number].has_failed = true;
			recording_close(recording);
			return NULL;
		}
	}
	recording_seal(recording);
	if (!recording->is_staging)
		saved_index_open(recording);
	return recording;
}
