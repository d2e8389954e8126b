#include "loader/tracecmd/sections.h"

#include <inttypes.h>

#include "base/text/number.h"

enum { MOST_SECTIONS_LISTED = 4096 };

const char *dat_id_name(unsigned id)
{
	static const char *const names[DAT_ID_COUNT] = {
		"DONE",	    "DATE",	   "CPUSTAT",	  "BUFFER",	    "TRACECLOCK",    "UNAME",	   "HOOK",
		"OFFSET",   "CPUCOUNT",	   "VERSION",	  "PROCMAPS",	    "TRACEID",	     "TIME_SHIFT", "GUEST",
		"TSC2NSEC", "STRINGS",	   "HEADER_INFO", "FTRACE_EVENTS",  "EVENT_FORMATS", "KALLSYMS",   "PRINTK",
		"CMDLINES", "BUFFER_TEXT", "BTF",	  "LAST_BOOT_INFO", "MODULES",
	};

	if (id < DAT_ID_COUNT)
		return names[id];
	if (id == DAT_TRNAV_CUT)
		return "TRNAV_CUT";
	if (id == DAT_TRNAV_NOTES)
		return "TRNAV_NOTES";
	return id == DAT_TRNAV_DAMAGE ? "TRNAV_DAMAGE" : NULL;
}

const char *dat_section_name(unsigned id)
{
	if (id == DAT_DONE)
		return "options";
	return dat_id_name(id) ? dat_id_name(id) : "unknown";
}

uint64_t dat_page_after(const struct dat *dat, uint64_t offset)
{
	return dat->page_size ? (offset + dat->page_size - 1) / dat->page_size * dat->page_size : offset;
}

/*
 * This avoids a cursor, whose read-ahead would be wasted: a large file has very many headers, and they are far apart.
 */
static bool read_header(const struct dat *dat, uint64_t offset, size_t size, char *header, const char *what,
			struct error *err)
{
	const struct file *file = &dat->source->file;

	if (offset > file->size || size > file->size - offset)
		return error_set(err, offset, "the file is cut off: it has %s bytes, and ends before %s",
				 grouped(file->size).text, what);
	return file_read(file, offset, size, header, err);
}

bool dat_section_header(const struct dat *dat, uint64_t offset, struct dat_section *section, struct error *err)
{
	char header[DAT_SECTION_HEADER_SIZE];

	if (!read_header(dat, offset, sizeof(header), header, "a section", err))
		return false;
	*section = (struct dat_section){
		.id = load_u16(header, dat->swap),
		.is_compressed = load_u16(header + 2, dat->swap) & DAT_SECTION_COMPRESSED,
		.description = load_u32(header + 4, dat->swap),
		.body = offset + sizeof(header),
		.size = load_u64(header + 8, dat->swap),
	};
	return true;
}

bool dat_section_expect(const struct dat *dat, uint64_t offset, enum dat_id id, struct dat_section *section,
			struct error *err)
{
	if (dat_section_header(dat, offset, section, err) && section->id != id)
		error_set(err, offset, "found a section of type %u instead", section->id);
	return !err->is_set || error_wrap(err, "%s section", dat_section_name(id));
}

bool dat_chunk_header(const struct dat *dat, uint64_t offset, struct dat_chunk *chunk, struct error *err)
{
	char header[DAT_CHUNK_HEADER_SIZE];

	if (!read_header(dat, offset, sizeof(header), header, "a compressed chunk", err))
		return false;
	*chunk = (struct dat_chunk){ offset, load_u32(header, dat->swap), load_u32(header + 4, dat->swap) };
	uint64_t left = dat->source->file.size - offset - sizeof(header);

	if (chunk->stored_size > left)
		return error_set(err, offset,
				 "a compressed chunk needs %" PRIu32 " bytes, %" PRIu64 " left in the file",
				 chunk->stored_size, left);
	if (!chunk->stored_size && chunk->plain_size)
		return error_set(err, offset, "a compressed chunk has no data");
	if (chunk->plain_size > DAT_LARGEST_CHUNK || chunk->stored_size > DAT_LARGEST_CHUNK)
		return error_set(err, offset, "a compressed chunk is over the limit of %d MiB",
				 DAT_LARGEST_CHUNK >> 20);
	return true;
}

bool dat_search(const struct dat *dat, uint64_t from, uint64_t end, dat_probe *probe, const void *context,
		uint64_t *found)
{
	enum { WINDOW = 16 << 10 };
	char bytes[WINDOW + DAT_PROBED_SIZE];

	for (end = MIN(end, dat->source->file.size); from < end; from += WINDOW) {
		size_t size = MIN(end - from, sizeof(bytes));

		if (!file_read(&dat->source->file, from, size, bytes, &(struct error){ 0 }))
			return false;
		for (size_t at = 0; at + DAT_PROBED_SIZE <= size; at++)
			if (probe(dat, context, bytes + at, *found = from + at, end))
				return true;
	}
	return false;
}

static bool is_chunk_of_pages(const struct dat *dat, const void *page_size, const char *bytes, uint64_t offset,
			      uint64_t end)
{
	uint32_t stored = load_u32(bytes, dat->swap), plain = load_u32(bytes + 4, dat->swap);

	return codec_may_begin(dat->codec, bytes + DAT_CHUNK_HEADER_SIZE) && stored &&
	       stored <= end - offset - DAT_CHUNK_HEADER_SIZE && plain && plain <= DAT_LARGEST_CHUNK &&
	       plain % *(const uint32_t *)page_size == 0;
}

bool dat_find_chunk(const struct dat *dat, uint64_t from, uint64_t end, uint32_t page_size, uint64_t *found)
{
	return dat_search(dat, from, end, is_chunk_of_pages, &page_size, found);
}

static bool dat_chunk_unpack(const struct dat *dat, const struct dat_chunk *chunk, struct text *out, struct error *err)
{
	SCOPED(text) packed = { 0 };

	return !chunk->plain_size ||
	       (file_append(&dat->source->file, chunk->offset + DAT_CHUNK_HEADER_SIZE, chunk->stored_size, &packed,
			    err) &&
		codec_unpack(dat->codec, text_slice(&packed), chunk->plain_size, chunk->offset, out, err));
}

static bool read_plain(const struct dat *dat, uint64_t offset, uint64_t size, struct text *out, struct error *err)
{
	struct cursor bounds = cursor_in_file(&dat->source->file, offset, dat->swap, err);

	if (cursor_skip(&bounds, size, "it") && size > DAT_LARGEST_SECTION)
		error_set(err, offset, "it is over the limit of %d MiB", DAT_LARGEST_SECTION >> 20);
	return !err->is_set && file_append(&dat->source->file, offset, size, out, err);
}

struct cursor dat_section_open(const struct dat *dat, uint64_t offset, enum dat_id id, struct text *bytes,
			       struct error *err)
{
	struct dat_section section = { 0 };
	struct dat_chunk chunk;

	if (dat_section_expect(dat, offset, id, &section, err)) {
		if (!section.is_compressed)
			read_plain(dat, section.body, section.size, bytes, err);
		else if (dat_chunk_header(dat, section.body, &chunk, err))
			dat_chunk_unpack(dat, &chunk, bytes, err);
		if (err->is_set)
			error_wrap(err, "%s section", dat_section_name(id));
	}
	struct cursor cursor = cursor_over(text_slice(bytes), section.body, dat->swap, err);

	cursor.is_unpacked = section.is_compressed;
	return cursor;
}

uint32_t dat_add_text(struct dat *dat, struct dat_text text)
{
	vec_push(dat->texts, text);
	return source_add_text(dat->source, (uint32_t)dat->texts.count - 1);
}

static bool load_chunks(const struct dat *dat, uint64_t offset, struct text *out, struct error *err)
{
	SCOPED(cursor) cursor = cursor_in_file(&dat->source->file, offset, dat->swap, err);
	struct dat_chunk chunk = { 0 };

	for (uint32_t left = cursor_u32(&cursor, "the chunk count"); left; left--) {
		if (!dat_chunk_header(dat, cursor.at, &chunk, err) || !dat_chunk_unpack(dat, &chunk, out, err))
			return false;
		if (out->len > DAT_LARGEST_SECTION)
			return error_set(err, offset, "the text is over the limit of %d MiB",
					 DAT_LARGEST_SECTION >> 20);
		cursor.at += DAT_CHUNK_HEADER_SIZE + (uint64_t)chunk.stored_size;
	}
	return cursor_ok(&cursor);
}

static bool load_section_text(const struct dat *dat, const struct dat_text *text, struct text *out, struct error *err)
{
	struct cursor cursor = dat_section_open(dat, text->offset, text->section, out, err);
	uint64_t size =
		text->section == DAT_KALLSYMS ? cursor_u32(&cursor, "the size of the symbols") : cursor_left(&cursor);
	struct slice bytes = cursor_bytes(&cursor, size, "the text");

	if (bytes.len)
		memmove(out->at, bytes.at, bytes.len);
	out->len = bytes.len;
	return cursor_ok(&cursor);
}

bool dat_load_text(struct source *source, uint32_t number, struct text *out, struct error *err)
{
	const struct dat *dat = source->reader_state;
	const struct dat_text *text = &dat->texts.at[number];

	out->len = 0;
	switch (text->place) {
	case TEXT_IN_FILE:
		return read_plain(dat, text->offset, text->size, out, err);
	case TEXT_IN_SECTION:
		return load_section_text(dat, text, out, err);
	case TEXT_IN_CHUNKS:
		return load_chunks(dat, text->offset, out, err);
	case TEXT_OF_FORMATS:
		vec_each(format, dat->formats)
			if (format->system == text->bytes)
				text_printf(out, "%.*s\n", SLICE_ARGS(format->text));
		return true;
	default:
		text_add(out, (struct slice){ text->bytes, text->size });
		return true;
	}
}

void dat_describe_sections(struct dat *dat, uint64_t first_offset)
{
	struct property_list *properties = &dat->source->header;
	VEC(struct dat_section) sections = { 0 };
	SCOPED(text) strings = { 0 };
	struct dat_section section;
	struct error end = { 0 };

	for (uint64_t offset = first_offset;
	     sections.count < MOST_SECTIONS_LISTED && dat_section_header(dat, offset, &section, &end) &&
	     section.size <= dat->source->file.size - section.body;
	     offset = section.body + section.size) {
		if (section.id == DAT_STRINGS && strings.len < DAT_LARGEST_PAGE)
			dat_section_open(dat, offset, DAT_STRINGS, &strings, &(struct error){ 0 });
		dat->unknown_sections += section.id >= DAT_ID_COUNT;
		vec_push(sections, section);
	}
	property_list_toned(property_list_add(properties, 0, "Sections", "%zu", sections.count), TONE_HEADING);
	vec_each(listed, sections) {
		struct slice description = slice_until_nul(slice_from(text_slice(&strings), listed->description));
		bool is_one_chunk = listed->is_compressed && listed->id != DAT_BUFFER && listed->id != DAT_BUFFER_TEXT;
		struct dat_chunk chunk = { 0 };
		bool has_plain_size = is_one_chunk && dat_chunk_header(dat, listed->body, &chunk, &(struct error){ 0 });

		property_list_add(properties, 1, dat_section_name(listed->id), "at %#" PRIx64 ", %s%s%s%s%s%.*s",
				  listed->body - DAT_SECTION_HEADER_SIZE, byte_size(listed->size).text,
				  listed->is_compressed ? " compressed" : "", has_plain_size ? " from " : "",
				  has_plain_size ? byte_size(chunk.plain_size).text : "", description.len ? ": " : "",
				  SLICE_ARGS(description));
	}
	vec_free(sections);
}
