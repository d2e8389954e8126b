#include "loader/tracecmd/metadata.h"

#include "base/number.h"
#include "loader/event/tracefs_format.h"
#include "loader/tracecmd/sections.h"

static struct span sized_text(struct dat *dat, struct cursor *cursor, unsigned size_bytes, const char *what)
{
	uint64_t size = cursor_integer(cursor, size_bytes, what);

	if (size > DAT_LARGEST_SECTION && size <= cursor_left(cursor))
		error_set(cursor->err, cursor_offset(cursor), "%s is over the limit of %d MiB", what,
			  DAT_LARGEST_SECTION >> 20);
	return dat_keep(dat, cursor_bytes(cursor, size, what));
}

static void link_to_memory(struct dat *dat, struct sheet_row *row, struct span text)
{
	if (text.len)
		sheet_link(row, LINK_TEXT,
			   dat_add_text(dat, (struct dat_text){ TEXT_IN_MEMORY, .size = text.len, .bytes = text.at }));
}

static struct span labelled_text(struct dat *dat, struct cursor *cursor, const char *label)
{
	uint64_t offset = cursor_offset(cursor);

	if (!span_is(cursor_string(cursor, label), label))
		error_set(cursor->err, offset, "%s is missing", label);
	return sized_text(dat, cursor, 8, label);
}

static void read_page_layout(struct dat *dat, struct cursor *cursor)
{
	struct catalog *catalog = &dat->recording->catalog;
	struct sheet *sheet = &dat->recording->header;
	uint64_t offset = cursor_offset(cursor);
	struct span page = labelled_text(dat, cursor, "header_page");
	struct span event = labelled_text(dat, cursor, "header_event");
	struct field data = { 0 };

	if (!page.len)
		error_set(cursor->err, offset,
			  "the ring buffer has the layout of kernels before 2.6.31, which is not supported");
	else if (!tracefs_format_field(catalog, page, "commit", &dat->commit) ||
		 !tracefs_format_field(catalog, page, "data", &data) || dat->commit.kind != FIELD_INTEGER ||
		 dat->commit.size < 4 || dat->commit.offset < 8 || data.offset < dat->commit.offset + dat->commit.size)
		error_set(cursor->err, offset, "header_page does not describe a ring-buffer page");
	else
		dat->page_header_size = data.offset;
	if (!cursor_ok(cursor))
		return;
	/* The file header's long is the recorder's, which may be a 32-bit program on a 64-bit kernel. */
	catalog->long_size = dat->commit.size;
	sheet_add(sheet, 0, "Kernel long", "%u bytes", catalog->long_size);
	link_to_memory(dat, sheet_add(sheet, 0, "Page header", "%u bytes", data.offset), page);
	link_to_memory(dat, sheet_add(sheet, 0, "Event header", "%s of text", byte_size(event.len).text), event);
}

static void add_format(struct dat *dat, const char *system, struct span text, uint64_t offset)
{
	struct error fault = { 0 };
	const struct event_type *type = tracefs_format_add(&dat->recording->catalog, system, text, offset, &fault);

	vec_push(dat->formats, (struct dat_format){ system, text });
	if (!type)
		recording_add_damage(dat->recording, &fault);
	else if (!dat->type_of_id[type->id])
		dat->type_of_id[type->id] = type->number;
}

static void read_formats(struct dat *dat, struct cursor *cursor, const char *system)
{
	for (uint32_t left = cursor_u32(cursor, "the count of formats"); left && cursor_ok(cursor); left--) {
		uint64_t offset = cursor_offset(cursor);
		struct span text = sized_text(dat, cursor, 8, "an event format");

		if (dat->formats.count == MAX_TYPES - TYPE_FIRST_EVENT - 1)
			error_set(cursor->err, offset, "there are more event formats than the limit of %zu",
				  dat->formats.count);
		if (cursor_ok(cursor))
			add_format(dat, system, text, offset);
	}
}

static void read_ftrace_formats(struct dat *dat, struct cursor *cursor)
{
	read_formats(dat, cursor, "ftrace");
}

static void read_systems(struct dat *dat, struct cursor *cursor)
{
	uint32_t count = cursor_u32(cursor, "the count of event systems");

	if (count > MAX_TYPES)
		error_set(cursor->err, cursor_offset(cursor), "there are more event systems than the limit of %d",
			  MAX_TYPES);
	for (; count && cursor_ok(cursor); count--)
		read_formats(dat, cursor,
			     catalog_name(&dat->recording->catalog, cursor_string(cursor, "a system's name")));
}

static void load_kallsyms(void *source, struct text *out)
{
	struct dat *dat = source;
	struct error fault = { 0 };

	if (dat_load_text(dat->recording, dat->kallsyms_text, out, &fault))
		return;
	out->len = 0;
	recording_add_damage(dat->recording, &fault);
}

static void offer_kallsyms(struct dat *dat, struct dat_text text)
{
	struct recording *recording = dat->recording;

	dat->kallsyms_text = dat_add_text(dat, text);
	recording->catalog.load_kallsyms = load_kallsyms;
	recording->catalog.kallsyms_source = dat;
	sheet_link(sheet_add(&recording->header, 0, "Symbols", "%s of kallsyms", byte_size(text.size).text), LINK_TEXT,
		   dat->kallsyms_text);
}

static void skip_kallsyms(struct dat *dat, struct cursor *cursor)
{
	uint32_t size = cursor_u32(cursor, "kallsyms");
	uint64_t offset = cursor->at;

	if (cursor_skip(cursor, size, "kallsyms"))
		offer_kallsyms(dat, (struct dat_text){ TEXT_IN_FILE, .offset = offset, .size = size });
}

static void find_kallsyms(struct dat *dat, uint64_t offset, struct error *err)
{
	struct dat_section section;
	struct dat_chunk chunk;

	if (!dat_section_expect(dat, offset, DAT_KALLSYMS, &section, err) ||
	    (section.is_compressed && !dat_chunk_header(dat, section.body, &chunk, err)))
		return;
	uint64_t size = section.is_compressed ? chunk.plain_size : section.size;

	offer_kallsyms(dat, (struct dat_text){ TEXT_IN_SECTION, .offset = offset, .size = size - MIN(size, 4),
					       .section = DAT_KALLSYMS });
}

static void read_printk_strings(struct dat *dat, struct cursor *cursor)
{
	struct catalog *catalog = &dat->recording->catalog;
	struct span text = sized_text(dat, cursor, 4, "the printk formats");

	printk_strings_parse(&catalog->strings, text, &catalog->arena);
	link_to_memory(
		dat,
		sheet_add(&dat->recording->header, 0, "Printk formats", "%s", grouped(catalog->strings.all.count).text),
		text);
}

static void read_saved_names(struct dat *dat, struct cursor *cursor)
{
	struct recording *recording = dat->recording;
	struct span text = sized_text(dat, cursor, 8, "the saved command lines");

	recording_add_saved_names(recording, text);
	link_to_memory(
		dat,
		sheet_add(&recording->header, 0, "Command lines", "%s", grouped(recording->saved_names.count).text),
		text);
}

static void describe_formats(struct dat *dat)
{
	struct sheet *sheet = &dat->recording->header;

	sheet_toned(sheet_add(sheet, 0, "Event formats", "%s", grouped(dat->formats.count).text), TONE_HEADING);
	for (size_t first = 0, end = 0; first < dat->formats.count; first = end) {
		const char *system = dat->formats.at[first].system;

		while (end < dat->formats.count && dat->formats.at[end].system == system)
			end++;
		sheet_link(sheet_add(sheet, 1, system, "%zu", end - first), LINK_TEXT,
			   dat_add_text(dat, (struct dat_text){ TEXT_OF_FORMATS, .bytes = system }));
	}
}

/* An event whose format the file lacks is still an event: it shows its id and its bytes. */
static void add_unknown_type(struct dat *dat)
{
	static const char format[] = "name: unknown\nID: 0\n"
				     "field:unsigned char common_flags; offset:2; size:1; signed:0;\n"
				     "field:unsigned char common_preempt_count; offset:3; size:1; signed:0;\n"
				     "field:unsigned short id; offset:0; size:2; signed:0;\n"
				     "field:u8 data[]; offset:8; size:0; signed:0;\n";
	struct catalog *catalog = &dat->recording->catalog;

	dat->task_offset = 4;
	vec_each(type, catalog->types) {
		const struct field *task = type_field(*type, span_of("common_pid"));

		if (task && task->offset >= 4) {
			dat->task_offset = task->offset;
			break;
		}
	}
	dat->unknown_type = tracefs_format_add(catalog, "", span_of(format), 0, &(struct error){ 0 })->number;
}

static const struct {
	enum dat_id id;
	void (*read)(struct dat *dat, struct cursor *cursor);
} parts[] = {
	{ DAT_HEADER_INFO, read_page_layout }, { DAT_FTRACE_EVENTS, read_ftrace_formats },
	{ DAT_EVENT_FORMATS, read_systems },   { DAT_KALLSYMS, skip_kallsyms },
	{ DAT_PRINTK, read_printk_strings },   { DAT_CMDLINES, read_saved_names },
};

static void finish(struct dat *dat)
{
	add_unknown_type(dat);
	describe_formats(dat);
}

bool dat_read_inline_metadata(struct dat *dat, struct cursor *cursor)
{
	for (size_t i = 0; i < COUNT_OF(parts) && cursor_ok(cursor); i++)
		parts[i].read(dat, cursor);
	finish(dat);
	return cursor_ok(cursor);
}

bool dat_read_metadata_sections(struct dat *dat, struct error *err)
{
	if (!dat->section_offsets[DAT_HEADER_INFO])
		return error_set(err, dat->section_offsets[DAT_DONE],
				 "no option points at the layout of the pages (HEADER_INFO)");
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		uint64_t offset = dat->section_offsets[parts[i].id];
		SCOPED(text) bytes = { 0 };
		struct error fault = { 0 };

		if (offset && parts[i].id == DAT_KALLSYMS) {
			find_kallsyms(dat, offset, &fault);
		} else if (offset) {
			struct cursor cursor = dat_section_open(dat, offset, parts[i].id, &bytes, &fault);

			parts[i].read(dat, &cursor);
		}
		/* Without any of the others, events are only less readable. */
		if (fault.is_set && parts[i].id == DAT_HEADER_INFO)
			return error_set(err, fault.offset, "%s", fault.text);
		if (fault.is_set)
			recording_add_damage(dat->recording, &fault);
	}
	finish(dat);
	return true;
}
