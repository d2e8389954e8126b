#include "loader/kernel/tracing_data.h"

#include "loader/kernel/tracefs_format.h"

bool tracing_text_has_hole(struct source *source, struct slice text, uint64_t offset, const char *what)
{
	static const char zeros[8];
	struct error fault = { 0 };

	if (!text.len || !memmem(text.at, text.len, zeros, sizeof(zeros)))
		return false;
	error_set(&fault, offset, "part of %s is overwritten with zeros", what);
	source_add_damage(source, &fault);
	return true;
}

struct slice tracing_read_text(const struct tracing_data *data, unsigned size_bytes, const char *what)
{
	struct cursor *cursor = data->cursor;
	uint64_t size = cursor_integer(cursor, size_bytes, what);

	if (size > TRACING_LARGEST_TEXT && size <= cursor_left(cursor))
		error_set(cursor->err, cursor_offset(cursor), "%s is over the limit of %d MiB", what,
			  TRACING_LARGEST_TEXT >> 20);
	uint64_t offset = cursor_offset(cursor);
	struct slice text = cursor_bytes(cursor, size, what);

	/* Only the whole lines before the zeros are kept, as a partial line would be misread. */
	if (tracing_text_has_hole(data->source, text, offset, what))
		for (text = slice_until_nul(text); text.len && text.at[text.len - 1] != '\n';)
			text.len--;
	return arena_slice(&data->source->recording->catalog.arena, text);
}

static struct slice labelled_text(const struct tracing_data *data, const char *label)
{
	uint64_t offset = cursor_offset(data->cursor);

	if (!slice_is(cursor_string(data->cursor, label), label))
		error_set(data->cursor->err, offset, "%s is missing", label);
	return tracing_read_text(data, 8, label);
}

bool tracing_parse_page_layout(struct source *source, struct page_layout *layout, uint64_t offset, struct error *err)
{
	struct catalog *catalog = &source->recording->catalog;
	struct target *target = &source->target;
	struct field *commit = &layout->commit, body;

	if (!layout->page_text.len)
		return error_set(err, offset,
				 "the ring buffer has the layout of kernels before 2.6.31, which is not supported");
	if (!tracefs_format_field(catalog, target, layout->page_text, "commit", commit) ||
	    !tracefs_format_field(catalog, target, layout->page_text, "data", &body) || commit->kind != FIELD_INTEGER ||
	    commit->size < 4 || commit->offset < 8 || body.offset < commit->offset + commit->size)
		return error_set(err, offset, "header_page does not describe a ring-buffer page");
	layout->header_size = body.offset;
	layout->page_size = body.offset + body.size;
	source->page_layout = arena_copy(&catalog->arena, layout, sizeof(*layout));
	/* The file header's long is the recorder's, which may be a 32-bit program on a 64-bit kernel. */
	target->long_size = commit->size;
	return !err->is_set;
}

bool tracing_read_page_layout(const struct tracing_data *data, struct page_layout *layout)
{
	uint64_t offset = cursor_offset(data->cursor);

	layout->page_text = labelled_text(data, TRACING_PAGE_LABEL);
	layout->event_text = labelled_text(data, TRACING_EVENT_LABEL);
	return tracing_parse_page_layout(data->source, layout, offset, data->cursor->err);
}

static void read_formats(const struct tracing_data *data, const char *system)
{
	struct cursor *cursor = data->cursor;

	for (uint32_t left = cursor_u32(cursor, "the count of formats"); left && cursor_ok(cursor); left--) {
		uint64_t offset = cursor_offset(cursor);
		struct slice text = tracing_read_text(data, 8, "an event format");

		if (!text.len)
			error_set(cursor->err, offset, "an event format is empty");
		if (cursor_ok(cursor))
			data->take_format(data->context, system, text, offset, cursor->err);
	}
}

void tracing_read_ftrace_formats(const struct tracing_data *data)
{
	read_formats(data, TRACING_FTRACE_SYSTEM);
}

void tracing_read_systems(const struct tracing_data *data)
{
	struct cursor *cursor = data->cursor;
	uint32_t count = cursor_u32(cursor, "the count of event systems");

	if (count > MAX_TYPES)
		error_set(cursor->err, cursor_offset(cursor), "there are more event systems than the limit of %d",
			  MAX_TYPES);
	for (; count && cursor_ok(cursor); count--)
		read_formats(data,
			     catalog_name(&data->source->recording->catalog, cursor_string(cursor, "a system's name")));
}

struct slice tracing_read_printk_strings(const struct tracing_data *data)
{
	struct slice text = tracing_read_text(data, 4, "the printk formats");

	data->source->printk_text = text;
	printk_strings_parse(&data->source->target.strings, text, &data->source->recording->catalog.arena);
	return text;
}
