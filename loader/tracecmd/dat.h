/*
 * The parts of the trace.dat reader share this state. Nothing in it changes once the file is open. The tracefs reader
 * has one too, which it adds to in declarations.
 */
#pragma once

#include "base/io/codec.h"
#include "base/io/cursor.h"
#include "loader/reader.h"
#include "loader/tracecmd/corrections.h"
#include "loader/tracecmd/layout.h"

/* These limits are far above real use. They let a damaged size be refused before it is allocated. */
enum {
	DAT_LARGEST_CHUNK = 256 << 20,
	DAT_CHUNK_BUDGET = 512 << 20, /* for one chunk of every CPU together; a large file has more */
	DAT_CHUNK_BUDGET_PER_BYTE = 32,
	DAT_LARGEST_SECTION = 1 << 30,
	DAT_MOST_OPTIONS = 1 << 18,
	DAT_MOST_BUFFERS = 4096,
};

#define DAT_UNNAMED_COUNTER "a counter" /* a clock in ticks that the recorder mislabelled */

/* This locates a text that is read only when someone asks for it. */
struct dat_text {
	enum { TEXT_IN_MEMORY, TEXT_IN_FILE, TEXT_IN_SECTION, TEXT_IN_CHUNKS, TEXT_OF_FORMATS } place;
	uint64_t offset, size;
	enum dat_id section;
	const char *bytes; /* for formats: the name of their system */
};

struct dat_format {
	const char *system;
	struct slice text;
};

struct dat_cpu {
	uint32_t id;
	uint64_t offset, size;
	bool is_missing;   /* it lay beyond the end of a file that is cut off */
	bool is_uncounted; /* its chunks run to the end of its size, whatever their count says */
};

/* This is a buffer as the options describe it. It becomes streams once all the options have been read. */
struct dat_buffer {
	struct slice name, clock;
	uint64_t offset; /* of its section, or in version 6 its CPU table */
	uint32_t page_size;
	uint64_t table_end; /* in version 6 */
	uint32_t cpu_count; /* in version 6, where it is not the file's */
	bool is_text, is_compressed;
	VEC(struct dat_cpu) cpus;
};

/* This is what other options say about a buffer, which they refer to by name. */
struct dat_buffer_note {
	struct slice name;
	bool counts_ticks;
	struct slice earlier_bases; /* for last_boot_relocation() */
};

struct dat {
	struct source *source;
	unsigned version;
	bool swap;
	enum codec codec;
	uint32_t page_size;
	uint8_t recorder_long_size;

	struct field commit; /* in a page's header */
	uint32_t page_header_size, task_offset;
	uint16_t type_of_id[UINT16_MAX + 1]; /* 0 where there is no format */
	uint16_t unknown_type;

	uint64_t section_offsets[DAT_ID_COUNT];
	struct idmap option_sections; /* the offsets of those that have been read */
	uint32_t unknown_sections;
	VEC(struct dat_text) texts;
	VEC(struct dat_format) formats;
	uint32_t kallsyms_text;
	struct mappings *mappings;	      /* NULL unless it has the maps of processes */
	VEC(struct text_trace *) text_traces; /* of latency tracers */
	VEC(struct dat_buffer) buffers;
	VEC(struct dat_buffer_note) notes;
	struct slice clock, stats_buffer;
	bool has_clock_option, is_cut;
	VEC(struct dat_option) options; /* every option, as it is stored */
	struct corrections corrections;
	uint64_t cut_time_offset; /* the offset that the times of a cut's state include */
};

static inline struct slice dat_keep(struct dat *dat, struct slice bytes)
{
	return arena_slice(&dat->source->recording->catalog.arena, bytes);
}

/*
 * These read the page layout, formats, symbols, strings and task names. In version 6 they follow one another from the
 * cursor; in version 7 each has a section.
 */
bool dat_read_inline_metadata(struct dat *dat, struct cursor *cursor);
bool dat_read_metadata_sections(struct dat *dat, struct error *err);

/*
 * These are steps of the two above. The first takes the source's page_layout. A format's @system and @text must last as
 * long as the recording, and the first format with an id keeps that id.
 */
void dat_take_page_layout(struct dat *dat);
void dat_add_format(struct dat *dat, const char *system, struct slice text, uint64_t offset, struct error *err);
bool dat_finish_formats(struct dat *dat, struct error *err);

/*
 * Finds the sections of a version 7 file that no option leads to. Call it after the chain of options has been read as
 * far as it goes. An intact file has nothing to find.
 */
void dat_salvage(struct dat *dat, uint64_t first_section);

/* Reads version 6's CPU tables. The top buffer's is at the cursor, after its tag, and options point at the others. */
bool dat_read_inline_buffers(struct dat *dat, struct cursor *cursor, bool is_text, uint32_t cpu_count);

/* Turns the buffers that the file declares into the recording's buffers and streams. */
bool dat_add_buffers(struct dat *dat, struct error *err);

/* Names the buffer's clock, and decides whether it counts ticks. */
void dat_choose_clock(struct dat *dat, const struct dat_buffer *declared, struct buffer *buffer);

/*
 * @bases is the text of a LAST_BOOT_INFO option: on each line an address, and "[kernel]" or a module's name. Returns
 * NULL if the buffer is from the boot that saved the file.
 */
const struct relocation *last_boot_relocation(struct dat *dat, struct slice bases);
