/* This turns the buffers that a trace.dat declares into the recording's buffers and streams. */
#include "loader/tracecmd/dat.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "loader/text/text_trace.h"
#include "loader/tracecmd/blocks.h"
#include "loader/tracecmd/options.h"
#include "loader/tracecmd/sections.h"

enum { LONGEST_CLOCK_TEXT = 1024 };

static void read_cpu_table(struct dat *dat, struct cursor *cursor, struct dat_buffer *buffer, uint32_t cpu_count)
{
	for (uint32_t id = 0; id < cpu_count && cursor_ok(cursor); id++) {
		struct dat_cpu cpu = { .id = id, .offset = cursor_u64(cursor, "a CPU's offset") };

		cpu.size = cursor_u64(cursor, "a CPU's size");
		vec_push(buffer->cpus, cpu);
	}
	buffer->table_end = cursor->at;
	if (!dat->has_clock_option || !cursor_ok(cursor))
		return;
	/* Some recorders promise the clock's text and leave it out, so failing to read it is no fault. */
	SCOPED(cursor) after = cursor_in_file(cursor->file, cursor->at, dat->swap, &(struct error){ 0 });
	uint64_t size = cursor_u64(&after, "the clock");

	if (size <= LONGEST_CLOCK_TEXT)
		buffer->clock = dat_keep(dat, dat_active_clock(cursor_bytes(&after, size, "the clock")));
	buffer->table_end = after.at;
}

static void read_instance(struct dat *dat, struct dat_buffer *buffer, uint32_t cpu_count)
{
	struct error fault = { 0 };
	SCOPED(cursor) cursor = cursor_in_file(&dat->source->file, buffer->offset, dat->swap, &fault);

	if (!slice_is(slice_until_nul(cursor_bytes(&cursor, DAT_TAG_SIZE, "its tag")), DAT_TAG_FLYRECORD))
		error_set(&fault, buffer->offset, "it does not begin with \"%s\"", DAT_TAG_FLYRECORD);
	read_cpu_table(dat, &cursor, buffer, cpu_count);
	if (!fault.is_set)
		return;
	buffer->cpus.count = 0;
	error_wrap(&fault, "buffer %s", buffer->name.at);
	source_add_damage(dat->source, &fault);
}

bool dat_read_inline_buffers(struct dat *dat, struct cursor *cursor, bool is_text, uint32_t cpu_count)
{
	struct dat_buffer top = { .name = slice_of(""),
				  .clock = slice_of(""),
				  .offset = cursor->at,
				  .page_size = dat->page_size,
				  .is_text = is_text };

	if (dat->buffers.count > DAT_MOST_BUFFERS)
		return error_set(cursor->err, cursor->at, "there are more buffers than the limit of %d",
				 DAT_MOST_BUFFERS);
	vec_each(buffer, dat->buffers)
		read_instance(dat, buffer, buffer->cpu_count ? buffer->cpu_count : cpu_count);
	if (!is_text)
		read_cpu_table(dat, cursor, &top, cpu_count);
	vec_push(dat->buffers, top);
	return cursor_ok(cursor);
}

/* Recorders mislabel buffers. So if any evidence says that a clock counts ticks, it is never shown as seconds. */
void dat_choose_clock(struct dat *dat, const struct dat_buffer *declared, struct buffer *buffer)
{
	struct slice clock = declared->clock.len ? declared->clock : dat->clock;
	bool counts_ticks = !declared->name.len && is_tick_clock(dat->clock);

	vec_each(note, dat->notes)
		counts_ticks |= note->counts_ticks && slice_equal(note->name, declared->name);
	if (counts_ticks && !is_tick_clock(clock) && !slice_is(clock, "tsc2nsec"))
		clock = is_tick_clock(dat->clock) ? dat->clock : slice_of(DAT_UNNAMED_COUNTER);
	buffer->clock = catalog_name(&dat->source->recording->catalog, clock.len ? clock : slice_of("local"));
	counts_ticks |= is_tick_clock(clock) || slice_is(clock, "tsc2nsec");
	buffer->follows_host = dat->corrections.guest_cpus.count;
	/* Raw times are plain numbers on any clock, as trace-cmd shows them. */
	buffer->is_in_ticks = dat->source->options.raw_times ||
			      (counts_ticks && !dat->corrections.multiplier && !dat->corrections.clock_rate);
}

static const struct relocation *relocation_of(struct dat *dat, const struct dat_buffer *declared)
{
	vec_each(note, dat->notes)
		if (note->earlier_bases.len && slice_equal(note->name, declared->name))
			return last_boot_relocation(dat, note->earlier_bases);
	return NULL;
}

static int compare_cpus(const void *left, const void *right)
{
	const struct dat_cpu *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

static int compare_offsets(const void *left, const void *right)
{
	const struct dat_cpu *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

/* Only zeros, which pad to a page, lie between one CPU's data and the next. */
static void check_unclaimed(struct dat *dat, const struct dat_buffer *declared, uint64_t from, uint64_t to)
{
	uint64_t at = dat_page_after(dat, from), word = 0;
	struct error fault = { 0 };

	if (at < from || at >= to || to - at < sizeof(word) ||
	    !file_read(&dat->source->file, at, sizeof(word), &word, &(struct error){ 0 }) || !word)
		return;
	error_set(&fault, at, "buffer %s: %s bytes of data belong to no CPU, so events are missing",
		  declared->name.len ? declared->name.at : "(top)", grouped(to - at).text);
	source_add_damage(dat->source, &fault);
}

/* The CPUs' data fills the buffer up to @end, so a wrong offset, size or count shows as a gap or an overlap. */
static void check_extents(struct dat *dat, struct dat_buffer *declared, uint64_t start, uint64_t end)
{
	struct dat_cpu *before = NULL;

	vec_sort(declared->cpus, compare_offsets);
	vec_each(cpu, declared->cpus) {
		if (!cpu->size)
			continue;
		check_unclaimed(dat, declared, start, MIN(cpu->offset, end));
		if (before && !declared->is_compressed && before->offset < cpu->offset && cpu->offset < start) {
			struct error fault = { 0 };

			error_set(&fault, cpu->offset, "CPU %" PRIu32 "'s data would reach into CPU %" PRIu32 "'s",
				  before->id, cpu->id);
			source_add_damage(dat->source, &fault);
			before->size = cpu->offset - before->offset;
		}
		/* Before version 3.2, trace-cmd leaves the count of chunks out of the size. */
		start = MIN(cpu->offset, end) + MIN(cpu->size, end) + (declared->is_compressed ? 4 : 0);
		before = cpu;
	}
	check_unclaimed(dat, declared, start, end);
	if (before && !declared->is_compressed && before->offset < end && end < start && end < dat->source->file.size) {
		struct error fault = { 0 };

		error_set(&fault, end, "CPU %" PRIu32 "'s data would reach past its buffer", before->id);
		source_add_damage(dat->source, &fault);
		/* In version 7 it may be the section's size that is wrong. */
		if (dat->version < 7)
			before->size = end - before->offset;
	}
}

/* Version 6 has no sections: a buffer ends where the next begins. */
static uint64_t end_of_inline_buffer(const struct dat *dat, const struct dat_buffer *declared)
{
	uint64_t end = dat->source->file.size;

	vec_each(other, dat->buffers)
		if (other->offset > declared->offset && other->cpus.count)
			end = MIN(end, other->offset);
	return end;
}

static bool add_streams(struct dat *dat, struct dat_buffer *declared, const struct buffer *buffer, struct error *err)
{
	if (!declared->cpus.count)
		return true;
	if (buffer->page_size < dat->page_header_size + 16 || buffer->page_size > DAT_LARGEST_PAGE)
		return error_set(err, declared->offset,
				 "its page size of %" PRIu32 " is not between a page header and %d MiB",
				 buffer->page_size, DAT_LARGEST_PAGE >> 20);
	qsort(declared->cpus.at, declared->cpus.count, sizeof(struct dat_cpu), compare_cpus);
	vec_each(cpu, declared->cpus) {
		if (cpu->id >= MAX_CPUS)
			return error_set(err, declared->offset, "CPU %" PRIu32 " is over the limit of %d CPUs", cpu->id,
					 MAX_CPUS);
		if (cpu > declared->cpus.at && cpu[-1].id == cpu->id)
			return error_set(err, declared->offset, "CPU %" PRIu32 " is listed twice", cpu->id);
		if (!dat_add_stream(dat, buffer, cpu, declared->is_compressed))
			return error_set(err, declared->offset, "there are more per-CPU buffers than the limit of %d",
					 MAX_STREAMS);
		dat->source->cpu_count = MAX(dat->source->cpu_count, cpu->id + 1);
	}
	return true;
}

static bool add_text_events(struct dat *dat, struct buffer *buffer, bool is_cut_off, struct error *err)
{
	struct text text = { 0 };

	/* If the text is damaged, only the whole lines before the fault are kept. */
	if (!recording_load_text(dat->source->recording, buffer->text, &text, &(struct error){ 0 }) || is_cut_off)
		while (text.len && text.at[text.len - 1] != '\n')
			text.len--;
	buffer->kind = "latency tracer's text";
	vec_push(dat->text_traces, text_trace_of_buffer(buffer, text));
	return text_trace_open(*vec_last(dat->text_traces), err);
}

static bool add_buffer(struct dat *dat, struct dat_buffer *declared, struct error *err)
{
	uint64_t file_size = dat->source->file.size;
	struct dat_section section = { .body = declared->offset, .size = file_size - MIN(declared->offset, file_size) };

	/* The option tells where each CPU's data is, so a bad header costs nothing but whether it is compressed. */
	if (dat->version >= 7 && !dat_section_expect(dat, declared->offset,
						     declared->is_text ? DAT_BUFFER_TEXT : DAT_BUFFER, &section, err)) {
		if (declared->is_text)
			return false;
		section.is_compressed = dat->codec != CODEC_NONE;
	}
	struct buffer *buffer = source_add_buffer(dat->source, declared->name);

	declared->is_compressed = section.is_compressed;
	dat_choose_clock(dat, declared, buffer);
	buffer->relocation = relocation_of(dat, declared);
	buffer->is_text = declared->is_text;
	if (buffer->is_text) {
		buffer->text = dat_add_text(
			dat, (struct dat_text){ .place = section.is_compressed ? TEXT_IN_CHUNKS : TEXT_IN_FILE,
						.offset = section.body,
						.size = MIN(section.size, file_size - MIN(section.body, file_size)) });
		return add_text_events(dat, buffer, section.body + section.size >= file_size, err);
	}
	buffer->page_size = declared->name.len ? declared->page_size : dat->page_size;
	if (dat->version < 7)
		check_extents(dat, declared, declared->table_end, end_of_inline_buffer(dat, declared));
	else if (!err->is_set && section.size)
		check_extents(dat, declared, section.body, section.body + MIN(section.size, file_size - section.body));
	return add_streams(dat, declared, buffer, err);
}

bool dat_add_buffers(struct dat *dat, struct error *err)
{
	if (dat->buffers.count > DAT_MOST_BUFFERS + 1)
		return error_set(err, dat->section_offsets[DAT_DONE], "there are more buffers than the limit of %d",
				 DAT_MOST_BUFFERS);
	if (!dat->buffers.count)
		return error_set(err, dat->section_offsets[DAT_DONE],
				 "no option describes a buffer: the recording was not finished");
	struct error first_fault = { 0 };
	bool has_any = false;

	/* The top buffer goes first, which is how trace-cmd breaks ties. */
	for (int wants_named = 0; wants_named <= 1; wants_named++) {
		vec_each(declared, dat->buffers) {
			struct error fault = { 0 };

			if ((declared->name.len > 0) != wants_named)
				continue;
			has_any |= add_buffer(dat, declared, &fault);
			if (!fault.is_set)
				continue;
			error_wrap(&fault, "buffer %s", wants_named ? declared->name.at : "(top)");
			error_set(&first_fault, fault.offset, "%s", fault.text);
			source_add_damage(dat->source, &fault);
		}
	}
	if (!has_any)
		return error_set(err, first_fault.offset, "%s", first_fault.text);
	return dat_share_chunk_budget(dat, err);
}
