#include "model/notes/fingerprint.h"

#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "loader/reader.h"
#include "model/times.h"

struct sampling {
	uint64_t pieces, piece_size;
};

/* Recordings of one kernel share their first megabyte or so, which is why the pieces are from all over the file. */
static const struct sampling of_main_file = { .pieces = 32, .piece_size = 64 << 10 };

/* A folder can have thousands of files, and the first and last packets of each tell their times. */
static const struct sampling of_other_file = { .pieces = 2, .piece_size = 4 << 10 };

static uint32_t checksum_of(const struct text *bytes)
{
	return (uint32_t)crc32(0, (const Bytef *)bytes->at, (uInt)bytes->len);
}

/* What cannot be read is left out, as the reader tells of that. */
static struct fingerprint sample_file(const struct file *file, struct sampling sampling)
{
	SCOPED(text) bytes = { 0 };
	struct error ignored = { 0 };

	if (file->size <= sampling.pieces * sampling.piece_size) {
		file_append(file, 0, file->size, &bytes, &ignored);
	} else {
		for (uint64_t i = 0; i < sampling.pieces; i++)
			file_append(file, (file->size - sampling.piece_size) * i / (sampling.pieces - 1),
				    sampling.piece_size, &bytes, &ignored);
	}
	return (struct fingerprint){ .size = file->size, .checksum = checksum_of(&bytes) };
}

/* The bytes of a pipe are gone, so it is known by its events. */
static struct fingerprint summarise_pipe(struct trace *trace, const struct source *source)
{
	struct stream_totals totals = trace_source_totals(trace, source);
	struct time_map times = { .shift = time_difference(0, source->added_time) };
	SCOPED(text) span = { 0 };

	text_printf(&span, "%" PRId64 " %" PRId64, time_mapped(times, totals.first_time),
		    time_mapped(times, totals.last_time));
	return (struct fingerprint){ .size = totals.events, .checksum = checksum_of(&span) };
}

bool fingerprints_are_ready(const struct trace *trace)
{
	vec_each(source, trace->recording->sources)
		if ((*source)->file.is_pipe && !trace_is_indexed(trace))
			return false;
	return !trace_grows(trace);
}

struct fingerprint fingerprint_of(struct trace *trace, const struct source *source)
{
	/* Such a pipe has a copy only if it was followed, and must be known in the same way if it was not. */
	bool may_lack_copy = source->growth.kind == GROWS_FROM_PIPE && source->reader->reads_as_it_comes;

	if (source->file.is_pipe || may_lack_copy || source->growth.kind == GROWS_FROM_KERNEL)
		return summarise_pipe(trace, source);
	struct fingerprint sum = sample_file(&source->file, of_main_file);
	const char *path;

	for (size_t i = 0; source->reader->data_path && (path = source->reader->data_path(source, i)); i++) {
		struct file file;

		if (!file_open(&file, path, &(struct error){ 0 }))
			continue;
		sum = fingerprint_sum(sum, sample_file(&file, of_other_file));
		file_close(&file);
	}
	return sum;
}

struct short_text fingerprint_text(struct fingerprint fingerprint)
{
	struct short_text name;

	snprintf(name.text, sizeof(name.text), "%" PRIu64 "-%08" PRIx32, fingerprint.size, fingerprint.checksum);
	return name;
}
