#include "tests/support/dat_file.h"

#include <assert.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "loader/kernel/tracing_data.h"
#include "loader/tracecmd/layout.h"

struct writer {
	const struct dat_file *file;
	struct text *out;
};

static void fill_in_defaults(struct dat_file *file)
{
	if (file->layouts->id)
		return;
	file->version = file->version ? file->version : 7;
	file->machine.long_size = file->machine.long_size ? file->machine.long_size : 8;
	file->page_size = file->page_size ? file->page_size : 4096;
	file->pages_per_chunk = file->pages_per_chunk ? file->pages_per_chunk : 10;
	file->saved_names = file->saved_names ? file->saved_names : "";
	kernel_lay_out(file->machine, file->layouts);
}

struct made_buffer *dat_file_buffer(struct dat_file *file, const char *name)
{
	fill_in_defaults(file);
	vec_each(buffer, file->buffers)
		if (strcmp((*buffer)->name, name) == 0)
			return *buffer;
	vec_push(file->buffers, NEW(struct made_buffer));
	**vec_last(file->buffers) =
		(struct made_buffer){ .name = name, .clock = "local", .page_size = file->page_size };
	return *vec_last(file->buffers);
}

static struct made_ring *find_ring(const struct made_buffer *buffer, uint32_t cpu)
{
	vec_each(ring, buffer->rings)
		if ((*ring)->cpu == cpu)
			return *ring;
	return NULL;
}

struct made_ring *dat_file_ring(struct dat_file *file, const char *buffer_name, uint32_t cpu)
{
	struct made_buffer *buffer = dat_file_buffer(file, buffer_name);
	struct made_ring *ring = find_ring(buffer, cpu);

	if (!ring) {
		ring = NEW(struct made_ring);
		*ring = (struct made_ring){ .layouts = file->layouts, .cpu = cpu, .page_size = buffer->page_size };
		vec_push(buffer->rings, ring);
		file->cpu_count = MAX(file->cpu_count, cpu + 1);
	}
	return ring;
}

void dat_file_free(struct dat_file *file)
{
	vec_each(buffer, file->buffers) {
		vec_each(ring, (*buffer)->rings) {
			ring_free(*ring);
			free(*ring);
		}
		vec_free((*buffer)->rings);
		free(*buffer);
	}
	vec_free(file->buffers);
	text_free(&file->options);
}

/* Returns where it went, for patch(). */
static size_t put(struct writer to, uint64_t value, unsigned size)
{
	put_integer(to.out, to.file->machine, value, size);
	return to.out->len - size;
}

static void patch(struct writer to, size_t at, uint64_t value, unsigned size)
{
	patch_integer(to.out->at + at, to.file->machine, value, size);
}

static void put_string(struct writer to, const char *string)
{
	text_add(to.out, STR(string).bytes);
}

static void put_sized(struct writer to, struct slice bytes, unsigned size_size)
{
	put(to, bytes.len, size_size);
	text_add(to.out, bytes);
}

static void put_option(struct writer to, unsigned id, struct slice payload)
{
	put(to, id, 2);
	put_sized(to, payload, 4);
}

/* Returns where the number went. */
static size_t put_number_option(struct writer to, unsigned id, uint64_t number, unsigned size)
{
	put(to, id, 2);
	put(to, size, 4);
	return put(to, number, size);
}

void dat_file_option(struct dat_file *file, unsigned id, struct slice payload)
{
	put_option((struct writer){ file, &file->options }, id, payload);
}

void dat_file_text_option(struct dat_file *file, unsigned id, const char *text)
{
	dat_file_option(file, id, STR(text).bytes);
}

static void put_compressed(struct writer to, struct slice plain)
{
	size_t sizes = put(to, 0, 4);
	unsigned long size = MAX(ZSTD_compressBound(plain.len), compressBound(plain.len));

	put(to, plain.len, 4);
	if (to.file->codec == CODEC_ZSTD)
		size = ZSTD_compress(text_room(to.out, size), size, plain.at, plain.len, 1);
	else if (compress2((Bytef *)text_room(to.out, size), &size, (const Bytef *)plain.at, plain.len, 1) != Z_OK)
		abort();
	to.out->len += size;
	patch(to, sizes, size, 4);
}

/* As it is, or as a list of chunks. */
static void put_bulk(struct writer to, struct slice bytes, size_t chunk_size)
{
	if (to.file->codec == CODEC_NONE) {
		text_add(to.out, bytes);
		return;
	}
	put(to, (bytes.len + chunk_size - 1) / chunk_size, 4);
	for (; bytes.len; bytes = slice_from(bytes, chunk_size))
		put_compressed(to, (struct slice){ bytes.at, MIN(bytes.len, chunk_size) });
}

/* Puts the pages on a page boundary, and patches their offset and size in at @entry of @table. */
static void put_ring(struct writer to, const struct made_ring *ring, struct writer table, size_t entry)
{
	if (!ring || !ring->pages.len)
		return;
	text_repeat(to.out, 0, (ptrdiff_t)((ring->page_size - to.out->len % ring->page_size) % ring->page_size));
	size_t start = to.out->len;

	put_bulk(to, text_slice(&ring->pages), (size_t)to.file->pages_per_chunk * ring->page_size);
	patch(table, entry, start, 8);
	patch(table, entry + 8, to.out->len - start - (to.file->size_omits_chunk_count ? 4 : 0), 8);
}

static void put_page_layout(struct writer to)
{
	unsigned long_size = to.file->machine.long_size;
	SCOPED(text) text = { 0 };

	text_printf(&text,
		    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		    "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		    "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
		    long_size, 8 + long_size, to.file->page_size - 8 - long_size);
	put_string(to, "header_page");
	put_sized(to, to.file->header_page ? slice_of(to.file->header_page) : text_slice(&text), 8);
	put_string(to, "header_event");
	put_sized(to, slice_of("# compressed entry header\n"), 8);
}

/* The formats of one system, from @first on. Returns the first of the next. */
static int put_formats(struct writer to, int first)
{
	size_t count = put(to, 0, 4);
	int i = first;

	for (; i < EV_COUNT && strcmp(kernel_events[i].system, kernel_events[first].system) == 0; i++) {
		SCOPED(text) text = { 0 };

		layout_format_text(&to.file->layouts[i], &kernel_events[i], &text);
		put_sized(to, text_slice(&text), 8);
	}
	patch(to, count, (uint64_t)(i - first), 4);
	return i;
}

static void put_systems(struct writer to)
{
	size_t count = put(to, 0, 4);

	for (int first = EV_SWITCH, systems = 1; first < EV_COUNT; systems++) {
		put_string(to, kernel_events[first].system);
		first = put_formats(to, first);
		patch(to, count, (uint64_t)systems, 4);
	}
}

static void put_metadata(struct writer to, unsigned id)
{
	if (id == DAT_HEADER_INFO)
		put_page_layout(to);
	else if (id == DAT_FTRACE_EVENTS)
		put_formats(to, 0);
	else if (id == DAT_EVENT_FORMATS)
		put_systems(to);
	else if (id == DAT_CMDLINES)
		put_sized(to, slice_of(to.file->saved_names), 8);
	else
		put_sized(to, slice_of(id == DAT_KALLSYMS ? kernel_symbols : ""), 4);
}

static void put_flyrecord(struct writer to, const struct made_buffer *buffer)
{
	put_string(to, DAT_TAG_FLYRECORD);
	size_t table = to.out->len;

	text_repeat(to.out, 0, (ptrdiff_t)to.file->cpu_count * 16);
	put(to, strlen(buffer->clock) + 2, 8);
	text_printf(to.out, "[%s]", buffer->clock);
	for (uint32_t cpu = 0; cpu < to.file->cpu_count; cpu++)
		put_ring(to, find_ring(buffer, cpu), to, table + (size_t)cpu * 16);
}

static void put_version_6(struct writer to, const struct made_buffer *top)
{
	size_t pointers[8];
	size_t count = 0;

	for (unsigned id = DAT_HEADER_INFO; id <= DAT_CMDLINES; id++)
		put_metadata(to, id);
	put(to, to.file->cpu_count, 4);
	put_string(to, DAT_TAG_OPTIONS);
	put_option(to, DAT_TRACECLOCK, slice_of(""));
	text_add(to.out, text_slice(&to.file->options));
	vec_each(buffer, to.file->buffers) {
		if (*buffer == top)
			continue;
		assert(count < COUNT_OF(pointers));
		put(to, DAT_BUFFER, 2);
		put(to, 8 + strlen((*buffer)->name) + 1, 4);
		pointers[count++] = put(to, 0, 8);
		put_string(to, (*buffer)->name);
	}
	put(to, DAT_DONE, 2);
	if (top->text) {
		put_string(to, DAT_TAG_LATENCY);
		text_string(to.out, top->text);
		return;
	}
	put_flyrecord(to, top);
	for (size_t i = 0, next = 0; next < count; i++) {
		if (to.file->buffers.at[i] != top) {
			patch(to, pointers[next++], to.out->len, 8);
			put_flyrecord(to, to.file->buffers.at[i]);
		}
	}
}

static size_t begin_section(struct writer to, unsigned id)
{
	size_t start = put(to, id, 2);

	put(to, id != DAT_DONE && to.file->codec != CODEC_NONE, 2);
	put(to, UINT32_MAX, 4);
	put(to, 0, 8);
	return start;
}

static void end_section(struct writer to, size_t start)
{
	patch(to, start + 8, to.out->len - start - DAT_SECTION_HEADER_SIZE, 8);
}

static void put_buffer_section(struct writer to, const struct made_buffer *buffer, struct writer options)
{
	unsigned id = buffer->text ? DAT_BUFFER_TEXT : DAT_BUFFER;
	size_t section = begin_section(to, id);
	SCOPED(text) bytes = { 0 };
	struct writer payload = { to.file, &bytes };

	put(payload, section, 8);
	put_string(payload, buffer->name);
	put_string(payload, buffer->clock);
	if (buffer->text) {
		put_bulk(to, slice_of(buffer->text), to.file->page_size);
	} else {
		put(payload, buffer->page_size, 4);
		put(payload, buffer->rings.count, 4);
	}
	vec_each(ring, buffer->rings) {
		put(payload, (*ring)->cpu, 4);
		text_repeat(&bytes, 0, 16);
		put_ring(to, *ring, payload, bytes.len - 16);
	}
	end_section(to, section);
	put_option(options, id, text_slice(&bytes));
}

/* Returns where the offset of the next one goes. */
static size_t put_options_section(struct writer to, size_t link, struct slice options)
{
	size_t section = begin_section(to, DAT_DONE);

	patch(to, link, section, 8);
	text_add(to.out, options);
	link = put_number_option(to, DAT_DONE, 0, 8);
	end_section(to, section);
	return link;
}

/* As from trace-cmd: the metadata, options, the buffers, and then the options that describe those. */
static void put_version_7(struct writer to)
{
	SCOPED(text) bytes = { 0 };
	struct writer options = { to.file, &bytes };

	put_string(to, codec_name(to.file->codec));
	put_string(to, "");
	size_t link = put(to, 0, 8);

	for (unsigned id = DAT_HEADER_INFO; id <= DAT_CMDLINES; id++) {
		SCOPED(text) body = { 0 };
		size_t section = begin_section(to, id);

		put_metadata((struct writer){ to.file, &body }, id);
		if (to.file->codec == CODEC_NONE)
			text_add(to.out, text_slice(&body));
		else
			put_compressed(to, text_slice(&body));
		end_section(to, section);
		put_number_option(options, id, section, 8);
	}
	put_number_option(options, DAT_CPUCOUNT, to.file->cpu_count, 4);
	text_add(&bytes, text_slice(&to.file->options));
	link = put_options_section(to, link, text_slice(&bytes));
	bytes.len = 0;
	vec_each(buffer, to.file->buffers)
		put_buffer_section(to, *buffer, options);
	put_options_section(to, link, text_slice(&bytes));
}

void dat_file_bytes(struct dat_file *file, struct text *out)
{
	struct writer to = { file, out };

	fill_in_defaults(file);
	text_string(out, TRACING_MAGIC);
	put_string(to, file->version == 6 ? "6" : "7");
	put(to, file->machine.is_big_endian, 1);
	put(to, file->machine.long_size, 1);
	put(to, file->page_size, 4);
	if (file->version == 6)
		put_version_6(to, dat_file_buffer(file, ""));
	else
		put_version_7(to);
}
