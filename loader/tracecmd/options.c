#include "loader/tracecmd/options.h"
#include "loader/cut_comments.h"

#include <inttypes.h>
#include <time.h>

#include "base/text/number.h"
#include "loader/tracecmd/process_maps.h"
#include "loader/tracecmd/sections.h"

enum { BYTES_PREVIEWED = 48, SAMPLES_SHOWN = 8 };

/* This is the option being read. A handler that fails the cursor must change nothing; its rows are removed again. */
struct option {
	struct dat *dat;
	unsigned id;
	struct cursor payload;
	struct property_list *properties;
};

#define describe(option, ...) property_list_add((option)->properties, 0, dat_id_name((option)->id), __VA_ARGS__)

static struct slice rest_as_text(struct option *option)
{
	return slice_until_nul(cursor_bytes(&option->payload, cursor_left(&option->payload), "its text"));
}

static bool reject(struct option *option, const char *why)
{
	return error_set(option->payload.err, cursor_offset(&option->payload), "%s", why);
}

static bool fits_exactly(struct option *option)
{
	return cursor_left(&option->payload) ? reject(option, "it is longer than this option is")
					     : cursor_ok(&option->payload);
}

static void read_text(struct option *option)
{
	struct slice text = slice_trim(rest_as_text(option));
	struct slice first = slice_cut(&text, '\n');

	describe(option, "%.*s", SLICE_ARGS(first));
	property_list_add_lines(option->properties, 1, text);
}

static void read_uname(struct option *option)
{
	struct provenance *provenance = &option->dat->source->provenance;
	struct arena *arena = &option->dat->source->recording->catalog.arena;
	struct slice words = slice_trim(slice_until_nul(vec_last(option->dat->options)->payload));

	slice_cut(&words, ' ');
	provenance->host = arena_string(arena, slice_cut(&words, ' '));
	provenance->release = arena_string(arena, slice_cut(&words, ' '));
	provenance->machine = arena_string(arena, words);
	read_text(option);
}

static bool read_c_integer(struct option *option, int64_t *value)
{
	struct slice text = slice_trim(rest_as_text(option));
	bool is_negative = slice_eat(&text, "-");
	uint64_t magnitude;

	slice_eat(&text, "+");
	if (!slice_eat_number(&text, 0, &magnitude) || text.len)
		return reject(option, "it is not a number");
	*value = (int64_t)(is_negative ? -magnitude : magnitude);
	return true;
}

static void read_date(struct option *option)
{
	int64_t microseconds = 0;
	char date[64] = "?";
	struct tm parts;

	if (!read_c_integer(option, &microseconds))
		return;
	struct source *source = option->dat->source;
	uint64_t offset = (uint64_t)microseconds * 1000;

	if (!source->options.ignore_date)
		option->dat->corrections.offset += offset;
	source->provenance.knows_time_of_day = !source->options.raw_times;
	source->provenance.time_of_day_offset = source->options.ignore_date ? (int64_t)offset : 0;
	if (gmtime_r(&(time_t){ microseconds / 1000000 }, &parts))
		strftime(date, sizeof(date), "%F %T UTC", &parts);
	describe(option, "%+" PRId64 " us to every time; the clock's zero is %s", microseconds, date);
}

static void read_offset(struct option *option)
{
	int64_t offset = 0;

	if (!read_c_integer(option, &offset))
		return;
	option->dat->corrections.offset += (uint64_t)offset;
	describe(option, "%+" PRId64 " to every time", offset);
}

static void read_cpu_statistics(struct option *option)
{
	struct dat *dat = option->dat;
	struct slice text = slice_trim(rest_as_text(option));
	struct slice first = slice_cut(&text, '\n');

	describe(option, "%.*s", SLICE_ARGS(first));
	property_list_add_lines(option->properties, 1, text);
	if (slice_eat(&first, "Buffer: "))
		dat->stats_buffer = dat_keep(dat, first);
	/*
	 * The kernel prints a decimal point only for a clock in nanoseconds. That is better evidence than the
	 * recorder's label.
	 */
	while (text.len) {
		struct slice line = slice_cut(&text, '\n');

		if (slice_eat(&line, "now ts:") && !slice_contains(line, ".") &&
		    !(dat->notes.count && vec_last(dat->notes)->counts_ticks &&
		      slice_equal(vec_last(dat->notes)->name, dat->stats_buffer)))
			vec_push(dat->notes,
				 (struct dat_buffer_note){ .name = dat->stats_buffer, .counts_ticks = true });
	}
}

static void read_buffer_cpus(struct option *option, struct dat_buffer *buffer)
{
	struct cursor *payload = &option->payload;

	buffer->page_size = cursor_u32(payload, "the page size");
	for (uint32_t left = cursor_u32(payload, "the CPU count"); left && cursor_ok(payload); left--) {
		struct dat_cpu cpu = { .id = cursor_u32(payload, "a CPU's number") };

		cpu.offset = cursor_u64(payload, "a CPU's offset");
		cpu.size = cursor_u64(payload, "a CPU's size");
		vec_push(buffer->cpus, cpu);
	}
}

static void read_buffer(struct option *option)
{
	struct dat *dat = option->dat;
	struct cursor *payload = &option->payload;
	struct dat_buffer buffer = { .is_text = option->id == DAT_BUFFER_TEXT,
				     .page_size = dat->page_size,
				     .clock = slice_of("") };

	buffer.offset = cursor_u64(payload, "the buffer's offset");
	buffer.name = dat_keep(dat, cursor_string(payload, "the buffer's name"));
	if (dat->version >= 7)
		buffer.clock = dat_keep(dat, cursor_string(payload, "the buffer's clock"));
	if (dat->version >= 7 && !buffer.is_text)
		read_buffer_cpus(option, &buffer);
	if (!cursor_ok(payload)) {
		vec_free(buffer.cpus);
		return;
	}
	describe(option, "%s at %#" PRIx64, buffer.name.len ? buffer.name.at : "the top buffer", buffer.offset);
	if (dat->version >= 7)
		property_list_add(option->properties, 1, "", "labelled with clock %s", buffer.clock.at);
	vec_push(dat->buffers, buffer);
}

struct slice dat_active_clock(struct slice text)
{
	slice_cut(&text, '[');
	return slice_cut(&text, ']');
}

static void read_clock(struct option *option)
{
	struct dat *dat = option->dat;
	struct slice text = slice_trim(rest_as_text(option));

	dat->has_clock_option = true;
	dat->clock = dat_keep(dat, dat_active_clock(text));
	describe(option, "%s", dat->clock.len ? dat->clock.at : "stored with the buffers");
	if (text.len > dat->clock.len + 2)
		property_list_add_lines(option->properties, 1, text);
}

static void read_cpu_count(struct option *option)
{
	struct dat *dat = option->dat;
	uint32_t count = cursor_u32(&option->payload, "the count");

	if (!fits_exactly(option) || (count > MAX_CPUS && !reject(option, "it is over the limit of CPUs")))
		return;
	if (dat->version < 7 && dat->buffers.count)
		vec_last(dat->buffers)->cpu_count = count;
	else
		dat->source->cpu_count = count;
	describe(option, "%" PRIu32, count);
}

static void read_process_maps(struct option *option)
{
	struct slice text = rest_as_text(option);
	struct slice first = slice_cut(&text, '\n');
	uint64_t task, count;

	if (!slice_eat_number(&first, 16, &task) || !slice_eat(&first, " ") || !slice_eat_number(&first, 16, &count)) {
		reject(option, "it does not begin with a pid and a count");
		return;
	}
	describe(option, "%.*s-%" PRIu64 ", %" PRIu64 " mappings", SLICE_ARGS(slice_trim(first)), task, count);
	if (task && task <= INT32_MAX)
		process_maps_add(option->dat, (int32_t)task, text);
	property_list_add_lines(option->properties, 1, text);
}

static void read_trace_id(struct option *option)
{
	uint64_t id = cursor_u64(&option->payload, "the id");

	if (fits_exactly(option))
		describe(option, "%#" PRIx64, id);
}

/* The samples are stored as three arrays: all the times, all the offsets, and all the scalings. */
static void read_shift_table(struct cursor *payload, struct shift_table *table)
{
	uint32_t count = cursor_u32(payload, "the count of samples");
	struct slice columns = cursor_bytes(payload, (uint64_t)count * 24, "the samples");

	for (size_t i = 0; i < columns.len / 24; i++)
		vec_push(table->samples,
			 (struct shift_sample){
				 .time = (int64_t)load_u64(columns.at + 8 * i, payload->swap),
				 .offset = (int64_t)load_u64(columns.at + 8 * (count + i), payload->swap),
				 .scaling = load_u64(columns.at + 8 * (2 * (size_t)count + i), payload->swap) });
}

static void describe_shift_table(struct property_list *properties, size_t cpu, const struct shift_table *table)
{
	property_list_add(properties, 1, "", "CPU %zu: %zu sample%s", cpu, table->samples.count,
			  plural(table->samples.count));
	for (size_t i = 0; i < MIN(table->samples.count, SAMPLES_SHOWN); i++) {
		const struct shift_sample *sample = &table->samples.at[i];

		property_list_add(properties, 2, "",
				  "from %" PRId64 ": offset %+" PRId64 ", scale %" PRIu64 " >> %" PRIu64, sample->time,
				  sample->offset, sample->scaling, sample->fraction_bits);
	}
	if (table->samples.count > SAMPLES_SHOWN)
		property_list_add(properties, 2, "", "and %zu more", table->samples.count - SAMPLES_SHOWN);
}

static void read_time_shift(struct option *option)
{
	struct cursor *payload = &option->payload;
	struct corrections *corrections = &option->dat->corrections;
	struct corrections read = *corrections;
	uint64_t host = cursor_u64(payload, "the host's id");

	memset(&read.guest_cpus, 0, sizeof(read.guest_cpus));
	read.interpolates = cursor_u32(payload, "the flags") & 1;
	for (uint32_t left = cursor_u32(payload, "the CPU count"); left && cursor_ok(payload); left--) {
		vec_push(read.guest_cpus, (struct shift_table){ 0 });
		read_shift_table(payload, vec_last(read.guest_cpus));
	}
	describe(option, "onto the clock of host %#" PRIx64 "%s", host, read.interpolates ? ", interpolated" : "");
	bool has_fractions = cursor_left(payload);

	vec_each(table, read.guest_cpus) {
		vec_each(sample, table->samples)
			sample->fraction_bits = has_fractions ? cursor_u64(payload, "the fraction bits") : 0;
		shift_table_prepare(table);
		describe_shift_table(option->properties, (size_t)(table - read.guest_cpus.at), table);
	}
	corrections_drop_guest(cursor_ok(payload) ? corrections : &read);
	if (cursor_ok(payload))
		*corrections = read;
}

static void read_guest(struct option *option)
{
	struct cursor *payload = &option->payload;
	struct slice name = cursor_string(payload, "the guest's name");

	describe(option, "%.*s, trace id %#" PRIx64, SLICE_ARGS(name), cursor_u64(payload, "its trace id"));
	for (uint32_t left = cursor_u32(payload, "its CPU count"); left && cursor_ok(payload); left--) {
		uint32_t cpu = cursor_u32(payload, "a virtual CPU");

		property_list_add(option->properties, 1, "", "its CPU %" PRIu32 " is pid %" PRIu32, cpu,
				  cursor_u32(payload, "a pid"));
	}
}

static void read_scale(struct option *option)
{
	struct cursor *payload = &option->payload;
	uint32_t multiplier = cursor_u32(payload, "the multiplier");
	uint32_t shift = cursor_u32(payload, "the shift");
	uint64_t offset = cursor_u64(payload, "the offset");

	if (!cursor_ok(payload) || (shift >= 64 && !reject(option, "its shift is too large")))
		return;
	option->dat->corrections.multiplier = multiplier;
	option->dat->corrections.shift = shift;
	describe(option, "ns = cycles * %" PRIu32 " >> %" PRIu32 "; offset %" PRIu64 " (never applied)", multiplier,
		 shift, offset);
}

static void read_section_offset(struct option *option)
{
	struct dat *dat = option->dat;
	uint64_t offset = cursor_u64(&option->payload, "the offset");

	if (!fits_exactly(option) || (dat->version < 7 && !reject(option, "version 6 has no sections")))
		return;
	dat->section_offsets[option->id] = offset;
	struct property *row = describe(option, "section at %#" PRIx64, offset);

	if (option->id == DAT_MODULES)
		property_list_link(row, LINK_TEXT,
				   dat_add_text(dat, (struct dat_text){ .place = TEXT_IN_SECTION,
									.offset = offset,
									.section = DAT_MODULES }));
}

static void read_last_boot(struct option *option)
{
	struct slice text = rest_as_text(option);
	struct dat_buffer_note note = { .name = dat_keep(option->dat, slice_cut(&text, ':')) };

	describe(option, "of buffer %s", note.name.at);
	property_list_add_lines(option->properties, 1, text);
	note.earlier_bases = dat_keep(option->dat, text);
	vec_push(option->dat->notes, note);
}

static void read_cut(struct option *option)
{
	struct source *source = option->dat->source;
	struct cursor *payload = &option->payload;

	payload->swap = DAT_CUT_SWAP;
	if (!slice_is(cursor_bytes(payload, strlen(DAT_CUT_SIGNATURE), "the signature"), DAT_CUT_SIGNATURE))
		reject(option, "its meaning is not known");
	if (cursor_u32(payload, "the version") != DAT_CUT_VERSION)
		reject(option, "it is from a later trnav");
	uint64_t offset = cursor_u64(payload, "the offset of its times");
	/* cursor_string() is not used, as a filter may be longer than its limit. */
	struct slice record = cursor_bytes(payload, cursor_left(payload), "the filter");
	struct slice filter = slice_cut(&record, '\0');

	if (!cursor_ok(payload))
		return;
	option->dat->is_cut = true;
	option->dat->cut_time_offset = offset;
	source->cut_filter = filter.len ? catalog_name(&source->recording->catalog, filter) : NULL;
	source->cut_record = dat_keep(option->dat, record);
	describe(option, "a cut by trnav, with %s of coverage and state", byte_size(source->cut_record.len).text);
	if (filter.len)
		property_list_add(option->properties, 1, "", "only the events of: %.*s", SLICE_ARGS(filter));
}

static void read_notes(struct option *option)
{
	struct slice notes = vec_last(option->dat->options)->payload;

	option->dat->source->carried_notes = notes;
	describe(option, "%s of notes, which the browser shows", byte_size(notes.len).text);
}

static void read_earlier_damage(struct option *option)
{
	source_take_earlier_damage(option->dat->source, slice_until_nul(vec_last(option->dat->options)->payload));
	read_text(option);
}

static const struct {
	void (*read)(struct option *option);
	bool is_vital; /* if it is skipped, events are missing or their times are wrong */
} handlers[DAT_ID_COUNT] = {
	[DAT_DATE] = { .read = read_date, .is_vital = true },
	[DAT_CPUSTAT] = { .read = read_cpu_statistics },
	[DAT_BUFFER] = { .read = read_buffer, .is_vital = true },
	[DAT_TRACECLOCK] = { .read = read_clock },
	[DAT_UNAME] = { .read = read_uname },
	[DAT_HOOK] = { .read = read_text },
	[DAT_OFFSET] = { .read = read_offset, .is_vital = true },
	[DAT_CPUCOUNT] = { .read = read_cpu_count },
	[DAT_VERSION] = { .read = read_text },
	[DAT_PROCMAPS] = { .read = read_process_maps },
	[DAT_TRACEID] = { .read = read_trace_id },
	[DAT_TIME_SHIFT] = { .read = read_time_shift, .is_vital = true },
	[DAT_GUEST] = { .read = read_guest },
	[DAT_TSC2NSEC] = { .read = read_scale, .is_vital = true },
	[DAT_HEADER_INFO] = { .read = read_section_offset },
	[DAT_FTRACE_EVENTS] = { .read = read_section_offset },
	[DAT_EVENT_FORMATS] = { .read = read_section_offset },
	[DAT_KALLSYMS] = { .read = read_section_offset },
	[DAT_PRINTK] = { .read = read_section_offset },
	[DAT_CMDLINES] = { .read = read_section_offset },
	[DAT_BUFFER_TEXT] = { .read = read_buffer, .is_vital = true },
	[DAT_BTF] = { .read = read_section_offset },
	[DAT_LAST_BOOT_INFO] = { .read = read_last_boot },
	[DAT_MODULES] = { .read = read_section_offset },
};

static void describe_skipped(struct dat *dat, unsigned id, struct slice payload, const char *why)
{
	struct property_list *properties = &dat->source->settings;
	SCOPED(text) text = { 0 };

	text_printf(&text, "%s %u", dat_id_name(id) ? dat_id_name(id) : "option", id);
	struct property *row = property_list_add(properties, 0, text_terminated(&text), "skipped, %s: %s",
						 byte_size(payload.len).text, why);

	property_list_link(property_list_toned(row, TONE_TROUBLE), LINK_TEXT,
			   dat_add_text(dat, (struct dat_text){ .place = TEXT_IN_MEMORY,
								.size = payload.len,
								.bytes = vec_last(dat->options)->payload.at }));
	text.len = 0;
	text_hex_bytes(&text, (struct slice){ payload.at, MIN(payload.len, BYTES_PREVIEWED) }, ' ');
	property_list_add_lines(properties, 1, text_slice(&text));
}

/* The id has been read; the size and the payload are next. */
static void read_option(struct dat *dat, struct cursor *cursor, unsigned id)
{
	uint32_t size = cursor_u32(cursor, "an option's size");
	uint64_t offset = cursor_offset(cursor);
	struct slice payload = cursor_bytes(cursor, size, "an option");
	struct error fault = { 0 };
	struct option option = { .dat = dat,
				 .id = id,
				 .payload = cursor_over(payload, offset, dat->swap, &fault),
				 .properties = &dat->source->settings };
	size_t rows_before = option.properties->rows.count;

	if (dat->options.count == DAT_MOST_OPTIONS)
		error_set(cursor->err, offset, "there are more options than the limit of %d", DAT_MOST_OPTIONS);
	if (!cursor_ok(cursor))
		return;
	vec_push(dat->options, (struct dat_option){ id, dat_keep(dat, payload) });
	void (*read)(struct option * option) = id < DAT_ID_COUNT ? handlers[id].read : NULL;

	if (id == DAT_TRNAV_CUT)
		read = read_cut;
	else if (id == DAT_TRNAV_DAMAGE)
		read = read_earlier_damage;
	else if (id == DAT_TRNAV_NOTES)
		read = read_notes;

	if (!read) {
		describe_skipped(dat, id, payload, "its meaning is not known");
		return;
	}
	read(&option);
	if (!fault.is_set)
		return;
	option.properties->rows.count = rows_before;
	describe_skipped(dat, id, payload, fault.text);
	error_wrap(&fault, "option %s is skipped", dat_id_name(id));
	/* Without its option, a cut would pass for a whole recording. */
	if (id == DAT_TRNAV_CUT)
		source_add_note(dat->source, "%s", fault.text);
	else if (handlers[id].is_vital)
		source_add_damage(dat->source, &fault);
}

bool dat_read_inline_options(struct dat *dat, struct cursor *cursor)
{
	for (unsigned id; (id = cursor_u16(cursor, "an option's id")) != DAT_DONE;)
		read_option(dat, cursor, id);
	return cursor_ok(cursor);
}

bool dat_read_option_sections(struct dat *dat, uint64_t offset, struct error *err)
{
	while (offset && !err->is_set) {
		SCOPED(text) bytes = { 0 };
		uint32_t known = dat->option_sections.count;

		if (idmap_add(&dat->option_sections, offset) < known)
			return error_set(err, offset, "the chain of options sections loops");
		struct cursor cursor = dat_section_open(dat, offset, DAT_DONE, &bytes, err);

		dat_read_inline_options(dat, &cursor);
		/* Without this check, zeros would pass for the end of all the options. */
		if (cursor_u32(&cursor, "the size of the last option") < sizeof(offset))
			error_set(err, offset, "a section of options breaks off");
		offset = cursor_u64(&cursor, "the offset of the next options");
	}
	return !err->is_set;
}
