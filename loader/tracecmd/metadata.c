/*
 * This reads the parts of a trace.dat that give events their meaning: page layout, formats, symbols, strings and task
 * names.
 */
#include "loader/btf/calls.h"
#include "loader/tracecmd/dat.h"

#include "base/text/number.h"
#include "loader/kernel/tracefs_format.h"
#include "loader/kernel/tracing_data.h"
#include "loader/tracecmd/sections.h"

enum { LARGEST_SEARCHED = 64 << 20 };

static void link_to_memory(struct dat *dat, struct property *row, struct slice text)
{
	if (text.len)
		property_list_link(
			row, LINK_TEXT,
			dat_add_text(dat,
				     (struct dat_text){ .place = TEXT_IN_MEMORY, .size = text.len, .bytes = text.at }));
}

void dat_add_format(struct dat *dat, const char *system, struct slice text, uint64_t offset, struct error *err)
{
	struct error fault = { 0 };

	if (dat->formats.count == MAX_TYPES - TYPE_FIRST_EVENT - 1) {
		error_set(err, offset, "there are more event formats than the limit of %zu", dat->formats.count);
		return;
	}
	const struct event_type *type = tracefs_format_add(&dat->source->recording->catalog, &dat->source->target,
							   system, text, offset, &fault);

	vec_push(dat->formats, (struct dat_format){ system, text });
	if (!type)
		source_add_damage(dat->source, &fault);
	else if (!dat->type_of_id[type->id])
		dat->type_of_id[type->id] = type->number;
}

static void add_format(void *dat, const char *system, struct slice text, uint64_t offset, struct error *err)
{
	dat_add_format(dat, system, text, offset, err);
}

#define TRACING_DATA(dat, cursor) (&(struct tracing_data){ (dat)->source, cursor, add_format, dat })

void dat_take_page_layout(struct dat *dat)
{
	struct property_list *properties = &dat->source->header;
	const struct page_layout *layout = dat->source->page_layout;

	dat->commit = layout->commit;
	dat->page_header_size = layout->header_size;
	property_list_add(properties, 0, "Kernel long", "%u bytes", dat->source->target.long_size);
	link_to_memory(dat, property_list_add(properties, 0, "Page header", "%u bytes", layout->header_size),
		       layout->page_text);
	link_to_memory(
		dat,
		property_list_add(properties, 0, "Event header", "%s of text", byte_size(layout->event_text.len).text),
		layout->event_text);
}

static void read_page_layout(struct dat *dat, struct cursor *cursor)
{
	struct page_layout layout;

	if (tracing_read_page_layout(TRACING_DATA(dat, cursor), &layout))
		dat_take_page_layout(dat);
}

static void read_ftrace_formats(struct dat *dat, struct cursor *cursor)
{
	tracing_read_ftrace_formats(TRACING_DATA(dat, cursor));
}

static void read_systems(struct dat *dat, struct cursor *cursor)
{
	tracing_read_systems(TRACING_DATA(dat, cursor));
}

static struct symbols *load_kallsyms(void *context)
{
	struct dat *dat = context;
	struct text kallsyms = { 0 };

	/*
	 * A damaged kallsyms is dropped whole, as the addresses of missing symbols would get an earlier symbol's name.
	 */
	if (!recording_load_text(dat->source->recording, dat->kallsyms_text, &kallsyms, &(struct error){ 0 }) ||
	    tracing_text_has_hole(dat->source, text_slice(&kallsyms), NO_OFFSET, "kallsyms"))
		kallsyms.len = 0;
	return symbols_parse(kallsyms);
}

static void offer_kallsyms(struct dat *dat, struct dat_text text)
{
	struct source *source = dat->source;

	dat->kallsyms_text = dat_add_text(dat, text);
	source->target.load_symbols = load_kallsyms;
	source->target.symbols_context = dat;
	property_list_link(
		property_list_add(&source->header, 0, "Symbols", "%s of kallsyms", byte_size(text.size).text),
		LINK_TEXT, dat->kallsyms_text);
}

static void skip_kallsyms(struct dat *dat, struct cursor *cursor)
{
	uint32_t size = cursor_u32(cursor, "kallsyms");
	uint64_t offset = cursor->at;

	if (cursor_skip(cursor, size, "kallsyms"))
		offer_kallsyms(dat, (struct dat_text){ .place = TEXT_IN_FILE, .offset = offset, .size = size });
}

static void find_kallsyms(struct dat *dat, uint64_t offset, struct error *err)
{
	struct dat_section section;
	struct dat_chunk chunk;

	if (!dat_section_expect(dat, offset, DAT_KALLSYMS, &section, err) ||
	    (section.is_compressed && !dat_chunk_header(dat, section.body, &chunk, err)))
		return;
	uint64_t size = section.is_compressed ? chunk.plain_size : section.size;

	offer_kallsyms(dat, (struct dat_text){ .place = TEXT_IN_SECTION,
					       .offset = offset,
					       .size = size - MIN(size, 4),
					       .section = DAT_KALLSYMS });
}

static struct btf_index *load_btf(void *context)
{
	struct dat *dat = context;
	SCOPED(text) bytes = { 0 };
	struct error fault = { 0 };

	dat_section_open(dat, dat->section_offsets[DAT_BTF], DAT_BTF, &bytes, &fault);
	struct btf_index *btf = fault.is_set ? NULL : btf_index_parse(text_slice(&bytes), &dat->source->target, &fault);

	if (!btf)
		source_add_note(dat->source, "the BTF cannot be read, so function arguments have no names: %s",
				fault.text);
	return btf;
}

static void offer_btf(struct dat *dat)
{
	struct source *source = dat->source;

	source->target.load_btf = load_btf;
	source->target.btf_context = dat;
	calls_find_layouts(&source->recording->catalog, &source->target);
}

static void read_printk_strings(struct dat *dat, struct cursor *cursor)
{
	struct slice text = tracing_read_printk_strings(TRACING_DATA(dat, cursor));

	link_to_memory(dat,
		       property_list_add(&dat->source->header, 0, "Printk formats", "%s",
					 grouped(dat->source->target.strings.all.count).text),
		       text);
}

static void read_saved_names(struct dat *dat, struct cursor *cursor)
{
	struct source *source = dat->source;
	struct slice text = tracing_read_text(TRACING_DATA(dat, cursor), 8, "the saved command lines");

	source->saved_names_text = text;
	source_add_saved_names(source, text);
	link_to_memory(
		dat,
		property_list_add(&source->header, 0, "Command lines", "%s", grouped(source->saved_names.count).text),
		text);
}

static void describe_formats(struct dat *dat)
{
	struct property_list *properties = &dat->source->header;

	property_list_toned(property_list_add(properties, 0, "Event formats", "%s", grouped(dat->formats.count).text),
			    TONE_HEADING);
	for (size_t first = 0, end = 0; first < dat->formats.count; first = end) {
		const char *system = dat->formats.at[first].system;

		while (end < dat->formats.count && dat->formats.at[end].system == system)
			end++;
		property_list_link(property_list_add(properties, 1, system, "%zu", end - first), LINK_TEXT,
				   dat_add_text(dat, (struct dat_text){ .place = TEXT_OF_FORMATS, .bytes = system }));
	}
}

/* An event whose format the file lacks is still an event: it shows its id and its bytes. */
static bool add_unknown_type(struct dat *dat, struct error *err)
{
	static const char format[] = "name: unknown\nID: 0\n"
				     "field:unsigned char common_flags; offset:2; size:1; signed:0;\n"
				     "field:unsigned char common_preempt_count; offset:3; size:1; signed:0;\n"
				     "field:unsigned short id; offset:0; size:2; signed:0;\n"
				     "field:u8 data[]; offset:8; size:0; signed:0;\n";
	struct catalog *catalog = &dat->source->recording->catalog;

	dat->task_offset = 4;
	vec_each(type, catalog->types) {
		const struct field *task = type_field(*type, slice_of("common_pid"));

		if ((*type)->target == &dat->source->target && task && task->offset >= 4) {
			dat->task_offset = task->offset;
			break;
		}
	}
	const struct event_type *unknown =
		tracefs_format_add(catalog, &dat->source->target, "", slice_of(format), 0, err);

	dat->unknown_type = unknown ? unknown->number : 0;
	return unknown;
}

static const struct {
	enum dat_id id;
	void (*read)(struct dat *dat, struct cursor *cursor);
} parts[] = {
	{ DAT_HEADER_INFO, read_page_layout }, { DAT_FTRACE_EVENTS, read_ftrace_formats },
	{ DAT_EVENT_FORMATS, read_systems },   { DAT_KALLSYMS, skip_kallsyms },
	{ DAT_PRINTK, read_printk_strings },   { DAT_CMDLINES, read_saved_names },
};

bool dat_finish_formats(struct dat *dat, struct error *err)
{
	describe_formats(dat);
	return add_unknown_type(dat, err);
}

/* In version 6, a count of CPUs and a tag follow the metadata. */
static bool is_after_metadata(const struct dat *dat, const void *context, const char *bytes, uint64_t offset,
			      uint64_t end)
{
	struct slice tag = slice_until_nul((struct slice){ bytes + 4, DAT_TAG_SIZE });

	(void)dat, (void)context, (void)offset, (void)end;
	return slice_is(tag, DAT_TAG_OPTIONS) || slice_is(tag, DAT_TAG_FLYRECORD) || slice_is(tag, DAT_TAG_LATENCY);
}

bool dat_read_inline_metadata(struct dat *dat, struct cursor *cursor)
{
	struct error fault = { 0 };
	uint64_t end;

	read_page_layout(dat, cursor);
	if (!cursor_ok(cursor))
		return false;
	SCOPED(cursor) rest = cursor_in_file(cursor->file, cursor->at, dat->swap, &fault);

	for (size_t i = 1; i < COUNT_OF(parts) && cursor_ok(&rest); i++)
		parts[i].read(dat, &rest);
	/* Each part is found by the size of the one before, so after a bad one the data has to be searched for. */
	if (!fault.is_set && dat_search(dat, rest.at, rest.at + DAT_PROBED_SIZE, is_after_metadata, NULL, &end)) {
		cursor->at = end;
	} else if (dat_search(dat, cursor->at, cursor->at + LARGEST_SEARCHED, is_after_metadata, NULL, &end)) {
		error_set(&fault, rest.at, "its parts do not end where the data begins");
		error_wrap(&fault, "the rest of the header is lost");
		source_add_damage(dat->source, &fault);
		cursor->at = end;
	} else if (fault.is_set) {
		return error_set(cursor->err, fault.offset, "%s", fault.text);
	} else {
		cursor->at = rest.at;
	}
	return dat_finish_formats(dat, cursor->err);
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
		/* Only the page layout is essential. Without any other part, events are just less readable. */
		if (fault.is_set && parts[i].id == DAT_HEADER_INFO)
			return error_set(err, fault.offset, "%s", fault.text);
		if (fault.is_set)
			source_add_damage(dat->source, &fault);
	}
	if (dat->section_offsets[DAT_BTF])
		offer_btf(dat);
	return dat_finish_formats(dat, err);
}
