/*
 * Version 7 describes each buffer after its data, so a file that is cut off or unfinished has sections that no option
 * leads to. Salvage finds them by walking the file, and finds each CPU's data by walking its chunks or pages.
 */
#include "loader/tracecmd/dat.h"

#include <inttypes.h>

#include "loader/tracecmd/options.h"
#include "loader/tracecmd/sections.h"

enum { CHUNK_COUNT_SIZE = 4, SMALLEST_PAGE = 64, LAST_OPTION_SIZE = 14, LARGEST_SOUGHT_OPTIONS = 1 << 20 };

struct extent {
	uint64_t start, end; /* the end may lie past the end of the file */
};

static bool read_word(const struct dat *dat, uint64_t offset, size_t size, uint64_t *word)
{
	char bytes[sizeof(*word)];
	bool is_read = file_read(&dat->source->file, offset, size, bytes, &(struct error){ 0 });

	*word = is_read ? load_unsigned(bytes, (unsigned)size, dat->swap) : 0;
	return is_read;
}

/*
 * Returns where the list of chunks at @start ends, or @start if there is none. The recorder fills in the count last, so
 * it may still be 0.
 */
static uint64_t end_of_chunks(const struct dat *dat, uint64_t start, uint64_t limit)
{
	uint64_t at = start + CHUNK_COUNT_SIZE, count, stored, plain, found = 0;

	read_word(dat, start, CHUNK_COUNT_SIZE, &count);
	for (; (found < count || !count) && at < limit; found++, at += DAT_CHUNK_HEADER_SIZE + stored) {
		/* A chunk that is counted but missing stays in the extent, so that reading it gives a gap row. */
		if (!read_word(dat, at, 4, &stored) || !read_word(dat, at + 4, 4, &plain)) {
			at += count ? DAT_CHUNK_HEADER_SIZE : 0;
			break;
		}
		if (!stored || !plain || plain % dat->page_size || plain > DAT_LARGEST_CHUNK)
			break;
	}
	return found ? at : start;
}

static void find_chunk_lists(const struct dat *dat, struct extent extent, struct dat_buffer *buffer)
{
	for (uint64_t at = extent.start; at < extent.end && buffer->cpus.count < MAX_CPUS;) {
		uint64_t start = dat_page_after(dat, at), end = end_of_chunks(dat, start, extent.end);

		if (end == start)
			end = end_of_chunks(dat, start = at, extent.end);
		if (end == start)
			return;
		vec_push(buffer->cpus, (struct dat_cpu){ .offset = start, .size = end - start, .is_uncounted = true });
		at = end;
	}
}

/* The only sign of where the next CPU's pages begin is that time goes back. */
static void find_page_runs(const struct dat *dat, struct extent extent, struct dat_buffer *buffer)
{
	uint64_t time, latest = UINT64_MAX, at = dat_page_after(dat, extent.start);

	for (; at < extent.end && read_word(dat, at, sizeof(time), &time); at += dat->page_size) {
		if ((!buffer->cpus.count || (time && time < latest)) && buffer->cpus.count < MAX_CPUS)
			vec_push(buffer->cpus, (struct dat_cpu){ .offset = at });
		vec_last(buffer->cpus)->size = MIN(at + dat->page_size, extent.end) - vec_last(buffer->cpus)->offset;
		latest = time ?: latest;
	}
	/* One missing page is added to the size, so that reading it gives a gap row. */
	if (buffer->cpus.count && at < extent.end && extent.end != UINT64_MAX)
		vec_last(buffer->cpus)->size += dat->page_size;
}

static bool has_count(struct slice statistics, const char *label)
{
	uint64_t count;

	for (struct slice line; statistics.len;)
		if (line = slice_cut(&statistics, '\n'), slice_eat(&line, label) && slice_eat_number(&line, 10, &count))
			return count;
	return false;
}

/*
 * Infers a buffer's name and CPU numbers from the CPUSTAT options. Those come early in the file, in the order of the
 * buffers, and tell which CPUs had events. If they list too few, the CPUs are numbered from 0.
 */
static void identify(struct dat *dat, size_t ordinal, bool is_cut_off, struct dat_buffer *buffer)
{
	size_t group = 0, numbered = 0;
	uint64_t cpu;

	vec_each(option, dat->options) {
		struct slice text = slice_trim(slice_until_nul(option->payload)), first = slice_cut(&text, '\n');

		if (option->id != DAT_CPUSTAT)
			continue;
		if (slice_eat(&first, "Buffer: ") && ++group == ordinal)
			buffer->name = dat_keep(dat, first);
		if (group != ordinal || dat->is_cut || !slice_eat(&first, "CPU: ") ||
		    !slice_eat_number(&first, 10, &cpu) ||
		    !(has_count(text, "entries: ") || has_count(text, "read events: ")))
			continue;
		if (numbered == buffer->cpus.count && is_cut_off && numbered < MAX_CPUS)
			vec_push(buffer->cpus, (struct dat_cpu){ .is_missing = true });
		if (numbered < buffer->cpus.count)
			buffer->cpus.at[numbered++].id = (uint32_t)cpu;
	}
	for (size_t i = numbered < buffer->cpus.count ? 0 : numbered; i < buffer->cpus.count; i++)
		buffer->cpus.at[i].id = (uint32_t)i;
	while (is_cut_off && !numbered && buffer->cpus.count < MIN(dat->source->cpu_count, MAX_CPUS))
		vec_push(buffer->cpus, (struct dat_cpu){ .id = (uint32_t)buffer->cpus.count, .is_missing = true });
	if (ordinal && !buffer->name.len) {
		SCOPED(text) name = { 0 };

		text_printf(&name, "salvaged%zu", ordinal);
		buffer->name = dat_keep(dat, text_slice(&name));
	}
}

static void salvage_buffer(struct dat *dat, const struct dat_section *section, struct extent extent, size_t ordinal)
{
	struct dat_buffer buffer = { .name = slice_of(""),
				     .clock = slice_of(""),
				     .offset = section->body - DAT_SECTION_HEADER_SIZE,
				     .page_size = dat->page_size,
				     .is_text = section->id == DAT_BUFFER_TEXT };
	struct error what = { 0 };

	if (!buffer.is_text && dat->page_size >= SMALLEST_PAGE)
		(section->is_compressed ? find_chunk_lists : find_page_runs)(dat, extent, &buffer);
	if (!buffer.is_text && !buffer.cpus.count)
		return;
	size_t found = buffer.cpus.count;
	bool is_cut_off = found && extent.end > dat->source->file.size;

	identify(dat, ordinal, is_cut_off, &buffer);
	vec_push(dat->buffers, buffer);
	error_set(&what, buffer.offset, "the description of buffer %s is lost, so its name%s are inferred",
		  ordinal ? buffer.name.at : "(top)", buffer.is_text ? " and clock" : ", clock and CPU numbers");
	if (is_cut_off)
		error_wrap(&what, "any CPUs after %" PRIu32 " are missing", buffer.cpus.at[found - 1].id);
	source_add_damage(dat->source, &what);
}

static bool is_buffer(const struct dat_section *section)
{
	return section->id == DAT_BUFFER || section->id == DAT_BUFFER_TEXT;
}

/*
 * The recorder fills in a buffer's size last. So a size of 0 means "to the end of the file", unless another section
 * follows at once.
 */
static struct extent extent_of(const struct dat *dat, const struct dat_section *section)
{
	struct dat_section next;
	bool is_open = is_buffer(section) && !section->size &&
		       !(dat_section_header(dat, section->body, &next, &(struct error){ 0 }) &&
			 next.id < DAT_ID_COUNT && next.size && next.size < dat->source->file.size);

	return (struct extent){ section->body,
				is_open || section->size > INT64_MAX ? UINT64_MAX : section->body + section->size };
}

/* A buffer's header is recognised by its size, which leads to the options that describe the buffer. */
static bool is_buffer_header(const struct dat *dat, const char *bytes, uint64_t offset, uint64_t end)
{
	uint64_t size = load_u64(bytes + 8, dat->swap);
	struct dat_section next;

	return is_buffer(&(struct dat_section){ .id = load_u16(bytes, dat->swap) }) &&
	       load_u16(bytes + 2, dat->swap) <= DAT_SECTION_COMPRESSED && size >= SMALLEST_PAGE &&
	       size < end - offset &&
	       dat_section_header(dat, offset + DAT_SECTION_HEADER_SIZE + size, &next, &(struct error){ 0 }) &&
	       next.id == DAT_DONE && !next.is_compressed && next.size && next.size <= end - next.body;
}

/* A section that describes a buffer begins with a BUFFER option, and its size leads to the DONE option that ends it. */
static bool is_description_header(const struct dat *dat, const char *bytes, uint64_t offset)
{
	uint64_t size = load_u64(bytes + 8, dat->swap), body = offset + DAT_SECTION_HEADER_SIZE, word;

	return !load_u32(bytes, dat->swap) && size > 2 * (uint64_t)LAST_OPTION_SIZE && size <= LARGEST_SOUGHT_OPTIONS &&
	       load_u32(bytes + 4, dat->swap) <= LARGEST_SOUGHT_OPTIONS && read_word(dat, body, 2, &word) &&
	       (word == DAT_BUFFER || word == DAT_BUFFER_TEXT) &&
	       read_word(dat, body + size - LAST_OPTION_SIZE, 2, &word) && word == DAT_DONE &&
	       read_word(dat, body + size - LAST_OPTION_SIZE + 2, 4, &word) && word == sizeof(uint64_t);
}

/* Only these two kinds of section can be told from arbitrary bytes. */
static bool is_known_header(const struct dat *dat, const void *context, const char *bytes, uint64_t offset,
			    uint64_t end)
{
	(void)context;
	return is_buffer_header(dat, bytes, offset, end) || is_description_header(dat, bytes, offset);
}

/* Reads the header at @offset. If that makes no sense, it moves on to the next one that can be found. */
static bool find_section(const struct dat *dat, uint64_t *offset, struct dat_section *section)
{
	if (!dat_section_header(dat, *offset, section, &(struct error){ 0 }))
		return false;
	if (is_buffer(section) ||
	    (section->size <= dat->source->file.size - section->body && (section->size || section->id != DAT_DONE)))
		return true;
	return dat_search(dat, *offset + 1, UINT64_MAX, is_known_header, NULL, offset) &&
	       dat_section_header(dat, *offset, section, &(struct error){ 0 });
}

void dat_salvage(struct dat *dat, uint64_t first_section)
{
	VEC(struct dat_section) buffers = { 0 };
	SCOPED(idmap) described = { 0 };
	struct dat_section section;

	for (uint64_t offset = first_section, left = DAT_MOST_OPTIONS; left && find_section(dat, &offset, &section);
	     offset = extent_of(dat, &section).end, left--) {
		if (is_buffer(&section))
			vec_push(buffers, section);
		else if (section.id == DAT_DONE && idmap_find(&dat->option_sections, offset) == IDMAP_ABSENT)
			dat_read_option_sections(dat, offset, &(struct error){ 0 });
		else if (section.id >= DAT_HEADER_INFO && section.id <= DAT_CMDLINES &&
			 !dat->section_offsets[section.id])
			dat->section_offsets[section.id] = offset;
	}
	vec_each(buffer, dat->buffers)
		idmap_add(&described, buffer->offset + DAT_SECTION_HEADER_SIZE);
	for (size_t i = 0; i < MIN(buffers.count, DAT_MOST_BUFFERS); i++)
		if (idmap_find(&described, buffers.at[i].body) == IDMAP_ABSENT)
			salvage_buffer(dat, &buffers.at[i], extent_of(dat, &buffers.at[i]), i);
	vec_free(buffers);
}
