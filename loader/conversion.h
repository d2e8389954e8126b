/*
 * What a reader can give an export beyond its rows, so that a conversion loses as little as possible. A writer asks
 * through source->reader, and never looks at a reader's state. All of it is optional for a reader.
 *
 * Any thread may make these calls once the source is open. The texts that they return last as long as the recording.
 */
#pragma once

#include "loader/dat_options.h"
#include "loader/recording.h"

/* The text of an event's "format" file in tracefs. */
struct stored_format {
	const char *system;
	struct slice text;
};

/* What the headers of a trace.dat say. */
struct dat_headers {
	uint32_t page_size;
	uint8_t recorder_long_size;
	const struct dat_option *options; /* all of them, as they are stored */
	size_t option_count;
	uint32_t unknown_sections; /* how many there are */
	uint32_t kallsyms_text;	   /* for recording_load_text(), if the target has load_symbols */

	/* These are the corrections that the rows' times already include. */
	bool has_guest_shift, has_scale;
	uint64_t time_offset;
};

/* For a source that is a trace.dat, whose parts can be copied into another. */
struct dat_ops {
	struct dat_headers (*headers)(const struct source *source);

	/* Returns the recorder's name for the buffer's clock. If it was wrong, @is_corrected asks for the right one. */
	const char *(*clock_name)(const struct buffer *buffer, bool is_corrected);

	/* @id is a dat_id. The second call unpacks the body of a section that is there into @out. */
	bool (*has_section)(const struct source *source, unsigned id);
	bool (*load_section)(const struct source *source, unsigned id, struct text *out, struct error *err);

	/* Puts the block's ring-buffer pages, unpacked but otherwise as they are, into an empty @out. */
	bool (*read_pages)(const struct block *block, struct text *out, struct error *err);
};

/* What the samples of one event type hold. The parts are the SAMPLE_ bits of loader/perf/layout.h. */
struct sample_description {
	uint64_t recorded_parts; /* perf's sample_type */
	uint64_t shown_parts;	 /* those that its rows have, wherever in the record they are */
	bool is_bpf_output;
	const void *reader_data;
};

/* The numbers of a sample that struct sample does not keep. */
enum sample_extra { EXTRA_ID, EXTRA_STREAM_ID, EXTRA_WEIGHT, EXTRA_DATA_SOURCE, EXTRA_TRANSACTION };

/* For a source whose events are perf samples. A @record is where a row's sample->record_at points. */
struct sample_ops {
	/* Returns false if the type's events are not samples. @type is one of the source's. */
	bool (*describe)(const struct source *source, const struct event_type *type, struct sample_description *out);

	uint64_t (*extra)(const struct source *source, const struct sample_description *description, const char *record,
			  enum sample_extra which);

	/* Returns the sample's raw bytes, which lie within @record. */
	struct slice (*raw)(const struct source *source, const struct sample_description *description,
			    const char *record);
};
