#include "export/dat/container.h"

#include "export/notes.h"
#include "loader/kernel/tracing_data.h"
#include "report/overview.h"

enum { TEXT_CHUNK_SIZE = 1 << 20, CPU_TABLE_ENTRY_SIZE = 16 };

/*
 * One file that is being written. After a failure all writes are skipped, so the code can follow the format and check
 * only once.
 */
struct writing {
	struct dat_output *output;
	struct dat_plan *plan;
	bool has_failed;
	struct text pending; /* the bytes that have been put, and not yet flushed */
	struct text descriptions, section_pointers;
};

static void writing_free(struct writing *writing)
{
	text_free(&writing->pending);
	text_free(&writing->descriptions);
	text_free(&writing->section_pointers);
}

struct dat_output dat_output_for(struct export *export, enum codec_effort effort)
{
	const struct export_options *options = &export->options;
	enum codec best = options->file_version == 6 ? CODEC_NONE : CODEC_ZSTD;

	return (struct dat_output){ .export = export,
				    .version = options->file_version == 6 ? 6 : 7,
				    .codec = options->has_codec ? options->codec : best,
				    .effort = effort,
				    .swap = export->trace->recording->sources.at[0]->target.swap };
}

bool dat_output_write(struct dat_output *output, struct slice bytes)
{
	output->size += bytes.len;
	return staged_file_write(&output->export->output, bytes, &output->export->fault);
}

static void pack_chunk(const struct dat_output *output, struct slice plain, struct text *stored)
{
	char sizes[DAT_CHUNK_HEADER_SIZE + sizeof(uint64_t)];
	size_t start = stored->len;

	text_repeat(stored, 0, DAT_CHUNK_HEADER_SIZE);
	codec_pack(output->codec, output->effort, plain, stored);
	store_unsigned(sizes, stored->len - start - DAT_CHUNK_HEADER_SIZE, 4, output->swap);
	store_unsigned(sizes + 4, plain.len, 4, output->swap);
	memcpy(stored->at + start, sizes, DAT_CHUNK_HEADER_SIZE);
}

void dat_output_pack(const struct dat_output *output, struct text *plain, struct text *stored)
{
	struct text spare = *stored;

	if (output->codec != CODEC_NONE) {
		pack_chunk(output, text_slice(plain), stored);
		return;
	}
	*stored = *plain;
	*plain = spare;
}

static void put(struct writing *writing, uint64_t value, unsigned size)
{
	text_binary(&writing->pending, value, size, writing->output->swap);
}

static void put_string(struct writing *writing, const char *string)
{
	text_add(&writing->pending, (struct slice){ string, strlen(string) + 1 });
}

static void put_sized(struct writing *writing, struct slice text, unsigned size_bytes)
{
	put(writing, text.len, size_bytes);
	text_add(&writing->pending, text);
}

static void put_option(struct writing *writing, unsigned id, struct slice payload)
{
	put(writing, id, 2);
	put_sized(writing, payload, 4);
}

static uint64_t next_offset(const struct writing *writing)
{
	return writing->output->size + writing->pending.len;
}

static void flush(struct writing *writing)
{
	writing->has_failed = writing->has_failed || !dat_output_write(writing->output, text_slice(&writing->pending));
	writing->pending.len = 0;
}

/* Writes the pending bytes over those that the file has at @offset. */
static void flush_over(struct writing *writing, uint64_t offset)
{
	struct export *export = writing->output->export;

	writing->has_failed = writing->has_failed || !staged_file_patch(&export->output, offset,
									text_slice(&writing->pending), &export->fault);
	writing->pending.len = 0;
}

/* Fills in a size or an offset that was written as zero, now that it is known. */
static void patch(struct writing *writing, uint64_t offset, uint64_t value, unsigned size)
{
	flush(writing);
	put(writing, value, size);
	flush_over(writing, offset);
}

static void put_start(struct writing *writing)
{
	text_string(&writing->pending, TRACING_MAGIC);
	put_string(writing, writing->output->version == 6 ? "6" : "7");
	put(writing, writing->output->swap != HOST_IS_BIG_ENDIAN, 1);
	put(writing, writing->plan->recorder_long_size, 1);
	put(writing, writing->plan->page_size, 4);
}

static void put_page_layout(struct writing *writing)
{
	const struct page_layout *layout = writing->plan->source->page_layout;

	put_string(writing, TRACING_PAGE_LABEL);
	put_sized(writing, layout->page_text, 8);
	put_string(writing, TRACING_EVENT_LABEL);
	put_sized(writing, layout->event_text, 8);
}

static bool is_ftrace(const struct stored_format *format)
{
	return strcmp(format->system, TRACING_FTRACE_SYSTEM) == 0;
}

static void put_ftrace_formats(struct writing *writing)
{
	uint32_t count = 0;

	vec_each(format, writing->plan->formats)
		count += is_ftrace(format);
	put(writing, count, 4);
	vec_each(format, writing->plan->formats)
		if (is_ftrace(format))
			put_sized(writing, format->text, 8);
}

/* Returns the index just past the run of formats that have the same system as number @first. */
static size_t end_of_system(const struct dat_plan *plan, size_t first)
{
	size_t end = first;

	while (end < plan->formats.count && strcmp(plan->formats.at[end].system, plan->formats.at[first].system) == 0)
		end++;
	return end;
}

static void put_systems(struct writing *writing)
{
	const struct dat_plan *plan = writing->plan;
	uint32_t count = 0;

	for (size_t first = 0; first < plan->formats.count; first = end_of_system(plan, first))
		count += !is_ftrace(&plan->formats.at[first]);
	put(writing, count, 4);
	for (size_t first = 0, end; first < plan->formats.count; first = end) {
		end = end_of_system(plan, first);
		if (is_ftrace(&plan->formats.at[first]))
			continue;
		put_string(writing, plan->formats.at[first].system);
		put(writing, end - first, 4);
		for (size_t i = first; i < end; i++)
			put_sized(writing, plan->formats.at[i].text, 8);
	}
}

static void put_kallsyms(struct writing *writing)
{
	put_sized(writing, writing->plan->kallsyms, 4);
}

static void put_printk(struct writing *writing)
{
	put_sized(writing, writing->plan->printk, 4);
}

static void put_saved_names(struct writing *writing)
{
	put_sized(writing, writing->plan->saved_names, 8);
}

/* Both versions have these parts in this order: version 6 inline, and version 7 as a section each. */
static const struct {
	enum dat_id id;
	void (*put)(struct writing *writing);
} parts[] = {
	{ .id = DAT_HEADER_INFO, .put = put_page_layout }, { .id = DAT_FTRACE_EVENTS, .put = put_ftrace_formats },
	{ .id = DAT_EVENT_FORMATS, .put = put_systems },   { .id = DAT_KALLSYMS, .put = put_kallsyms },
	{ .id = DAT_PRINTK, .put = put_printk },	   { .id = DAT_CMDLINES, .put = put_saved_names },
};

static void write_cpus(struct writing *writing, struct buffer_plan *buffer)
{
	bool is_compressed = writing->output->codec != CODEC_NONE;

	vec_each(cpu, buffer->cpus) {
		uint32_t chunks = 0;

		/* trace-cmd maps uncompressed pages into memory, so they begin at a page boundary. */
		if (!is_compressed)
			text_repeat(&writing->pending, 0,
				    (ptrdiff_t)((buffer->page_size - next_offset(writing) % buffer->page_size) %
						buffer->page_size));
		cpu->offset = next_offset(writing);
		if (is_compressed)
			put(writing, 0, 4);
		flush(writing);
		writing->has_failed =
			writing->has_failed || !writing->plan->write_pages(writing->plan->context, cpu, &chunks);
		cpu->size = next_offset(writing) - cpu->offset;
		if (is_compressed)
			patch(writing, cpu->offset, chunks, 4);
	}
}

static void put_latency_text(struct writing *writing, const struct buffer *buffer)
{
	SCOPED(text) text = { 0 };

	if (!recording_load_text(buffer->source->recording, buffer->text, &text, &(struct error){ 0 }))
		omit(&writing->output->export->omissions, OMITTED_DAMAGED_TEXT);
	if (writing->output->codec == CODEC_NONE) {
		text_add(&writing->pending, text_slice(&text));
		return;
	}
	put(writing, (text.len + TEXT_CHUNK_SIZE - 1) / TEXT_CHUNK_SIZE, 4);
	for (size_t at = 0; at < text.len; at += TEXT_CHUNK_SIZE)
		pack_chunk(writing->output, (struct slice){ text.at + at, MIN(text.len - at, TEXT_CHUNK_SIZE) },
			   &writing->pending);
}

static void put_plain_options(struct writing *writing)
{
	/* The notes have the times of the pages, without what the options add to those. */
	struct time_map times = { .shift = (int64_t)-writing->plan->input.time_offset };
	SCOPED(text) damage = { 0 };
	SCOPED(text) notes = { 0 };

	vec_each(option, writing->plan->options)
		put_option(writing, option->id, option->payload);
	export_describe_damage(writing->output->export, "", &damage);
	if (damage.len)
		put_option(writing, DAT_TRNAV_DAMAGE, text_slice(&damage));
	export_write_notes(writing->output->export, times, &notes);
	if (notes.len)
		put_option(writing, DAT_TRNAV_NOTES, text_slice(&notes));
}

static void put_cpu_count(struct writing *writing)
{
	put(writing, DAT_CPUCOUNT, 2);
	put(writing, 4, 4);
	put(writing, writing->plan->cpu_count, 4);
}

/* Writes a buffer of version 6: a table of CPUs, which is filled in last, and then their pages. */
static void write_inline_buffer(struct writing *writing, struct buffer_plan *buffer)
{
	bool has_clock_option = false;

	put_string(writing, DAT_TAG_FLYRECORD);
	uint64_t table = next_offset(writing);

	text_repeat(&writing->pending, 0, (ptrdiff_t)CPU_TABLE_ENTRY_SIZE * writing->plan->cpu_count);
	vec_each(option, writing->plan->options)
		has_clock_option |= option->id == DAT_TRACECLOCK;
	if (has_clock_option) {
		put(writing, strlen(buffer->clock) + 2, 8);
		text_printf(&writing->pending, "[%s]", buffer->clock);
	}
	write_cpus(writing, buffer);
	flush(writing);
	vec_each(cpu, buffer->cpus) {
		put(writing, cpu->offset, 8);
		put(writing, cpu->size, 8);
		flush_over(writing, table + (uint64_t)CPU_TABLE_ENTRY_SIZE * cpu->id);
	}
}

static void write_version_6(struct writing *writing)
{
	struct dat_plan *plan = writing->plan;
	struct buffer_plan empty_top = { .clock = plan->buffers.at[0].clock }, *top = &empty_top;

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		parts[i].put(writing);
	for (size_t i = 0; i < plan->sections.count; i++)
		omit(&writing->output->export->omissions, OMITTED_SECTION);
	put(writing, plan->cpu_count, 4);
	put_string(writing, DAT_TAG_OPTIONS);
	put_plain_options(writing);
	/* Until an instance is written, its offset is that of the option that will point at it. */
	vec_each(buffer, plan->buffers) {
		if (!buffer->buffer->name[0]) {
			top = buffer;
			continue;
		}
		put(writing, DAT_BUFFER, 2);
		put(writing, 8 + strlen(buffer->buffer->name) + 1, 4);
		buffer->offset = next_offset(writing);
		put(writing, 0, 8);
		put_string(writing, buffer->buffer->name);
	}
	put(writing, DAT_DONE, 2);
	if (top->buffer && top->buffer->is_text) {
		put_string(writing, DAT_TAG_LATENCY);
		put_latency_text(writing, top->buffer);
		return;
	}
	write_inline_buffer(writing, top);
	vec_each(buffer, plan->buffers) {
		if (buffer == top)
			continue;
		patch(writing, buffer->offset, next_offset(writing), 8);
		write_inline_buffer(writing, buffer);
	}
}

static uint64_t begin_section(struct writing *writing, enum dat_id id, bool is_compressed)
{
	uint64_t offset = next_offset(writing);

	put(writing, id, 2);
	put(writing, is_compressed ? DAT_SECTION_COMPRESSED : 0, 2);
	put(writing, writing->descriptions.len, 4);
	put(writing, 0, 8);
	flush(writing);
	text_printf(&writing->descriptions, "%s%c", dat_section_name(id), '\0');
	return offset;
}

static void end_section(struct writing *writing, uint64_t offset)
{
	patch(writing, offset + DAT_SECTION_HEADER_SIZE - 8, next_offset(writing) - offset - DAT_SECTION_HEADER_SIZE,
	      8);
}

/* Ends a section whose whole body is still pending, and compresses that body. */
static void end_whole_section(struct writing *writing, uint64_t offset)
{
	SCOPED(text) body = writing->pending;

	writing->pending = (struct text){ 0 };
	dat_output_pack(writing->output, &body, &writing->pending);
	end_section(writing, offset);
}

/* Prepares the option that will point at a section. */
static void add_section_pointer(struct writing *writing, enum dat_id id, uint64_t offset)
{
	text_binary(&writing->section_pointers, id, 2, writing->output->swap);
	text_binary(&writing->section_pointers, 8, 4, writing->output->swap);
	text_binary(&writing->section_pointers, offset, 8, writing->output->swap);
}

static void put_buffer_option(struct writing *writing, const struct buffer_plan *buffer)
{
	bool is_text = buffer->buffer->is_text;

	put(writing, is_text ? DAT_BUFFER_TEXT : DAT_BUFFER, 2);
	uint64_t size_at = next_offset(writing);

	put(writing, 0, 4);
	put(writing, buffer->offset, 8);
	put_string(writing, buffer->buffer->name);
	put_string(writing, buffer->clock);
	if (!is_text) {
		put(writing, buffer->page_size, 4);
		put(writing, buffer->cpus.count, 4);
	}
	vec_each(cpu, buffer->cpus) {
		put(writing, cpu->id, 4);
		put(writing, cpu->offset, 8);
		put(writing, cpu->size, 8);
	}
	patch(writing, size_at, next_offset(writing) - size_at - 4, 4);
}

/* The options sections form a chain. This begins one, and makes the link at offset @pointer lead to it. */
static uint64_t begin_options(struct writing *writing, uint64_t pointer)
{
	patch(writing, pointer, next_offset(writing), 8);
	return begin_section(writing, DAT_DONE, false);
}

/* Returns the offset of the pointer to the next options. */
static uint64_t end_options(struct writing *writing, uint64_t offset)
{
	put(writing, DAT_DONE, 2);
	put(writing, 8, 4);
	put(writing, 0, 8);
	end_section(writing, offset);
	return next_offset(writing) - 8;
}

static void write_version_7(struct writing *writing)
{
	bool is_compressed = writing->output->codec != CODEC_NONE;

	put_string(writing, codec_name(writing->output->codec));
	put_string(writing, codec_version(writing->output->codec));
	uint64_t options_pointer = next_offset(writing), offset;

	put(writing, 0, 8);
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		offset = begin_section(writing, parts[i].id, is_compressed);
		add_section_pointer(writing, parts[i].id, offset);
		parts[i].put(writing);
		end_whole_section(writing, offset);
	}
	vec_each(section, writing->plan->sections) {
		offset = begin_section(writing, section->id, is_compressed);
		add_section_pointer(writing, section->id, offset);
		text_add(&writing->pending, section->payload);
		end_whole_section(writing, offset);
	}
	/* These options come before the data, so that a truncated copy still has its clock and its corrections. */
	offset = begin_options(writing, options_pointer);
	put_plain_options(writing);
	put_cpu_count(writing);
	text_add(&writing->pending, text_slice(&writing->section_pointers));
	options_pointer = end_options(writing, offset);
	vec_each(buffer, writing->plan->buffers) {
		buffer->offset =
			begin_section(writing, buffer->buffer->is_text ? DAT_BUFFER_TEXT : DAT_BUFFER, is_compressed);
		if (buffer->buffer->is_text)
			put_latency_text(writing, buffer->buffer);
		write_cpus(writing, buffer);
		end_section(writing, buffer->offset);
	}
	offset = begin_options(writing, options_pointer);
	vec_each(buffer, writing->plan->buffers)
		put_buffer_option(writing, buffer);
	end_options(writing, offset);
	offset = begin_section(writing, DAT_STRINGS, is_compressed);
	text_add(&writing->pending, text_slice(&writing->descriptions));
	end_whole_section(writing, offset);
}

bool dat_output_write_file(struct dat_output *output, struct dat_plan *plan)
{
	SCOPED(writing) writing = { .output = output, .plan = plan };

	/* A latency tracer's text is written last, but any damage to it must be known when the options are written. */
	vec_each(buffer, plan->buffers)
		if (buffer->buffer->is_text)
			overview_verify_texts(output->export->trace);
	put_start(&writing);
	if (output->version == 6)
		write_version_6(&writing);
	else
		write_version_7(&writing);
	flush(&writing);
	return !writing.has_failed;
}
