#include "base/containers/property_list.h"

#include "base/text/escape.h"

enum { WIDEST_LABEL = 24, NEIGHBOURHOOD = 200 };

static const char *keep(struct property_list *properties, struct slice text)
{
	SCOPED(text) escaped = { 0 };

	escape_for_display(&escaped, text);
	return arena_string(&properties->arena, text_slice(&escaped));
}

struct property *property_list_add(struct property_list *properties, unsigned depth, const char *label,
				   const char *format, ...)
{
	SCOPED(text) value = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&value, format, arguments);
	va_end(arguments);
	vec_push(properties->rows, (struct property){ .depth = depth,
						      .label = keep(properties, slice_of(label)),
						      .value = keep(properties, text_slice(&value)) });
	return vec_last(properties->rows);
}

void property_list_add_lines(struct property_list *properties, unsigned depth, struct slice text)
{
	while (text.len) {
		struct slice line = slice_trim(slice_cut(&text, '\n'));

		if (line.len)
			property_list_add(properties, depth, "", "%.*s", SLICE_ARGS(line));
	}
}

void property_list_append(struct property_list *properties, const struct property_list *more, unsigned depth)
{
	vec_each(row, more->rows) {
		vec_push(properties->rows, *row);
		vec_last(properties->rows)->depth += depth;
	}
}

static size_t widest_sibling(const struct property_list *properties, size_t index, ptrdiff_t direction)
{
	unsigned depth = properties->rows.at[index].depth;
	size_t widest = 0;

	for (int seen = 0; index < properties->rows.count && seen < NEIGHBOURHOOD; index += (size_t)direction, seen++) {
		const struct property *row = &properties->rows.at[index];

		if (row->depth < depth)
			break;
		if (row->depth == depth && row->value[0])
			widest = MAX(widest, strlen(row->label));
	}
	return widest;
}

int property_list_label_width(const struct property_list *properties, size_t index)
{
	size_t before = widest_sibling(properties, index, -1);
	size_t after = widest_sibling(properties, index, 1);

	return (int)MIN(MAX(before, after), WIDEST_LABEL);
}

void property_list_print(const struct property_list *properties, struct text *out)
{
	for (size_t i = 0; i < properties->rows.count; i++) {
		const struct property *row = &properties->rows.at[i];

		text_repeat(out, ' ', 2 * (ptrdiff_t)row->depth + 2);
		if (row->label[0] && row->value[0])
			text_printf(out, "%-*s  %s\n", property_list_label_width(properties, i), row->label,
				    row->value);
		else
			text_printf(out, "%s%s\n", row->label, row->value);
	}
}

void property_list_free(struct property_list *properties)
{
	vec_free(properties->rows);
	arena_free(&properties->arena);
}
