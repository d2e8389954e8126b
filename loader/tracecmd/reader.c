#include "loader/tracecmd/reader.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "loader/kernel/tracing_data.h"
#include "loader/symbols/mappings.h"
#include "loader/text/text_trace.h"
#include "loader/tracecmd/blocks.h"
#include "loader/tracecmd/dat.h"
#include "loader/tracecmd/options.h"
#include "loader/tracecmd/process_maps.h"
#include "loader/tracecmd/sections.h"

static bool recognise(struct slice head)
{
	return slice_eat(&head, TRACING_MAGIC);
}

static bool read_start(struct dat *dat, struct cursor *cursor)
{
	struct source *source = dat->source;
	struct property_list *properties = &source->header;
	struct slice version = cursor_string(cursor, "the version");

	dat->version = slice_is(version, "6") || slice_is(version, "7") ? version.at[0] - '0' : 0;
	if (!dat->version)
		return error_set(cursor->err, strlen(TRACING_MAGIC),
				 "trace.dat version \"%.*s\" is not supported, only 6 and 7", (int)MIN(version.len, 16),
				 version.at);
	uint8_t byte_order = cursor_u8(cursor, "the byte order");

	if (byte_order > 1)
		return error_set(cursor->err, cursor->at - 1, "the byte order is %u, not 0 or 1", byte_order);
	cursor->swap = dat->swap = source->target.swap = byte_order != HOST_IS_BIG_ENDIAN;
	dat->recorder_long_size = cursor_u8(cursor, "the size of a long");
	dat->page_size = cursor_u32(cursor, "the page size");
	property_list_add(properties, 0, "Format", "trace.dat version %u", dat->version);
	source_describe_file(source);
	property_list_add(properties, 0, "Page size", "%" PRIu32 " bytes", dat->page_size);
	property_list_add(properties, 0, "Recorder long", "%u bytes", dat->recorder_long_size);
	return cursor_ok(cursor);
}

static bool at_tag(struct slice tag, const char *name)
{
	return slice_is(slice_until_nul(tag), name);
}

static bool open_version_6(struct dat *dat, struct cursor *cursor)
{
	dat->source->description = "v6";
	property_list_add(&dat->source->header, 0, "Compression", "none");
	if (!dat_read_inline_metadata(dat, cursor))
		return false;
	uint32_t cpu_count = cursor_u32(cursor, "the CPU count");

	if (cpu_count > MAX_CPUS)
		return error_set(cursor->err, cursor->at - 4, "%" PRIu32 " CPUs is over the limit of %d", cpu_count,
				 MAX_CPUS);
	struct slice tag = cursor_bytes(cursor, DAT_TAG_SIZE, "the kind of data");

	if (at_tag(tag, DAT_TAG_OPTIONS)) {
		dat_read_inline_options(dat, cursor);
		tag = cursor_bytes(cursor, DAT_TAG_SIZE, "the kind of data");
	}
	dat->source->cpu_count = cpu_count;
	if (!at_tag(tag, DAT_TAG_FLYRECORD) && !at_tag(tag, DAT_TAG_LATENCY))
		return error_set(cursor->err, cursor->at - DAT_TAG_SIZE, "expected \"flyrecord\" or \"latency\" data");
	return dat_read_inline_buffers(dat, cursor, at_tag(tag, DAT_TAG_LATENCY), cpu_count);
}

static bool open_version_7(struct dat *dat, struct cursor *cursor)
{
	static const char *const descriptions[] = {
		[CODEC_NONE] = "v7", [CODEC_ZLIB] = "v7 zlib", [CODEC_ZSTD] = "v7 zstd"
	};
	uint64_t name_offset = cursor->at;
	struct slice name = cursor_string(cursor, "the compression's name");

	if (!codec_by_name(name, &dat->codec))
		return error_set(cursor->err, name_offset,
				 "compression \"%.*s\" is not supported, only none, zlib and zstd",
				 (int)MIN(name.len, 16), name.at);
	struct slice version = cursor_string(cursor, "the compression's version");

	dat->source->description = descriptions[dat->codec];
	property_list_add(&dat->source->header, 0, "Compression", "%s %.*s", codec_name(dat->codec),
			  SLICE_ARGS(version));
	uint64_t options = cursor_u64(cursor, "the offset of the options");

	struct error fault = { 0 };

	if (!cursor_ok(cursor))
		return false;
	dat->section_offsets[DAT_DONE] = options;
	/* If the options are missing or damaged, the file is still opened with whatever sections the salvage finds. */
	if (!options)
		error_set(&fault, cursor->at - 8, "the file has no options: the recording was not finished");
	dat_read_option_sections(dat, options, &fault);
	if (fault.is_set)
		source_add_damage(dat->source, &fault);
	dat_salvage(dat, cursor->at);
	if (fault.is_set && (!dat->buffers.count || !dat->section_offsets[DAT_HEADER_INFO]))
		return error_set(cursor->err, fault.offset, "%s", fault.text);
	if (!dat_read_metadata_sections(dat, cursor->err))
		return false;
	dat_describe_sections(dat, cursor->at);
	return true;
}

static bool open_dat(struct source *source, struct error *err)
{
	SCOPED(cursor) cursor = cursor_in_file(&source->file, strlen(TRACING_MAGIC), false, err);
	struct dat *dat = NEW(struct dat);

	source->reader_state = dat;
	dat->source = source;
	if (!read_start(dat, &cursor))
		return false;
	bool is_open = dat->version == 6 ? open_version_6(dat, &cursor) : open_version_7(dat, &cursor);

	if (!is_open)
		return false;
	process_maps_finish(dat);
	dat->corrections.offset += (uint64_t)source->options.time_offset;
	dat->corrections.clock_rate = source->options.clock_rate;
	if (source->options.raw_times) {
		corrections_drop_guest(&dat->corrections);
		dat->corrections = (struct corrections){ 0 };
	}
	source->added_time = (int64_t)dat->corrections.offset;
	source->cut_record_shift = (int64_t)(dat->corrections.offset - dat->cut_time_offset);
	return dat_add_buffers(dat, err);
}

static void decode(const struct block *block, struct events *out)
{
	if (block->stream->buffer->is_text)
		text_trace_decode(block, out);
	else
		dat_decode(block, out);
}

void dat_close(struct source *source)
{
	struct dat *dat = source->reader_state;

	vec_each(buffer, dat->buffers)
		vec_free(buffer->cpus);
	vec_free(dat->buffers);
	vec_each(text_trace, dat->text_traces)
		text_trace_free(*text_trace);
	vec_free(dat->text_traces);
	vec_free(dat->notes);
	idmap_free(&dat->option_sections);
	vec_free(dat->options);
	vec_free(dat->texts);
	vec_free(dat->formats);
	corrections_drop_guest(&dat->corrections);
	if (dat->mappings)
		mappings_free(dat->mappings);
	free(dat->mappings);
	free(dat);
}

bool dat_get_format(const struct source *source, size_t index, struct stored_format *out)
{
	const struct dat *dat = source->reader_state;

	if (index >= dat->formats.count)
		return false;
	*out = (struct stored_format){ .system = dat->formats.at[index].system, .text = dat->formats.at[index].text };
	return true;
}

struct dat_headers dat_get_headers(const struct source *source)
{
	const struct dat *dat = source->reader_state;

	return (struct dat_headers){
		.page_size = dat->page_size,
		.recorder_long_size = dat->recorder_long_size,
		.options = dat->options.at,
		.option_count = dat->options.count,
		.unknown_sections = dat->unknown_sections,
		.kallsyms_text = dat->kallsyms_text,
		.has_guest_shift = dat->corrections.guest_cpus.count != 0,
		.has_scale = dat->corrections.multiplier != 0,
		.time_offset = dat->corrections.offset,
	};
}

const char *dat_clock_name(const struct buffer *buffer, bool is_corrected)
{
	const struct dat *dat = buffer->source->reader_state;

	if (is_corrected)
		return strcmp(buffer->clock, DAT_UNNAMED_COUNTER) == 0 ? "counter" : buffer->clock;
	vec_each(declared, dat->buffers)
		if (declared->clock.len && slice_is(declared->name, buffer->name))
			return declared->clock.at;
	return dat->clock.len ? dat->clock.at : "local";
}

bool dat_has_section(const struct source *source, unsigned id)
{
	const struct dat *dat = source->reader_state;

	return dat->section_offsets[id] != 0;
}

static bool load_section(const struct source *source, unsigned id, struct text *out, struct error *err)
{
	const struct dat *dat = source->reader_state;

	dat_section_open(dat, dat->section_offsets[id], id, out, err);
	return !err->is_set;
}

static const struct dat_ops dat_ops = {
	.headers = dat_get_headers,
	.clock_name = dat_clock_name,
	.has_section = dat_has_section,
	.load_section = load_section,
	.read_pages = dat_read_pages,
};

const struct reader_ops tracecmd_reader = {
	.name = "trace.dat",
	.recognise = recognise,
	.open = open_dat,
	.extend = dat_extend,
	.decode = decode,
	.load_text = dat_load_text,
	.close = dat_close,
	.get_format = dat_get_format,
	.dat = &dat_ops,
};
