#include "base/sheet.h"

#include "base/escape.h"

enum { WIDEST_LABEL = 24, NEIGHBOURHOOD = 200 };

static const char *keep(struct sheet *sheet, struct span text)
{
	SCOPED(text) escaped = { 0 };

	escape_for_display(&escaped, text);
	return arena_string(&sheet->arena, text_span(&escaped));
}

struct sheet_row *sheet_add(struct sheet *sheet, unsigned depth, const char *label, const char *format, ...)
{
	SCOPED(text) value = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&value, format, arguments);
	va_end(arguments);
	vec_push(sheet->rows, (struct sheet_row){ .depth = depth,
						  .label = keep(sheet, span_of(label)),
						  .value = keep(sheet, text_span(&value)) });
	return vec_last(sheet->rows);
}

void sheet_add_lines(struct sheet *sheet, unsigned depth, struct span text)
{
	while (text.len) {
		struct span line = span_trim(span_cut(&text, '\n'));

		if (line.len)
			sheet_add(sheet, depth, "", "%.*s", SPAN_ARGS(line));
	}
}

void sheet_append(struct sheet *sheet, const struct sheet *more, unsigned depth)
{
	vec_each(row, more->rows) {
		vec_push(sheet->rows, *row);
		vec_last(sheet->rows)->depth += depth;
	}
}

static size_t widest_sibling(const struct sheet *sheet, size_t index, ptrdiff_t direction)
{
	unsigned depth = sheet->rows.at[index].depth;
	size_t widest = 0;

	for (int seen = 0; index < sheet->rows.count && seen < NEIGHBOURHOOD; index += (size_t)direction, seen++) {
		const struct sheet_row *row = &sheet->rows.at[index];

		if (row->depth < depth)
			break;
		if (row->depth == depth && row->value[0])
			widest = MAX(widest, strlen(row->label));
	}
	return widest;
}

int sheet_label_width(const struct sheet *sheet, size_t index)
{
	size_t before = widest_sibling(sheet, index, -1);
	size_t after = widest_sibling(sheet, index, 1);

	return (int)MIN(MAX(before, after), WIDEST_LABEL);
}

void sheet_print(const struct sheet *sheet, struct text *out)
{
	for (size_t i = 0; i < sheet->rows.count; i++) {
		const struct sheet_row *row = &sheet->rows.at[i];

		text_repeat(out, ' ', 2 * (ptrdiff_t)row->depth + 2);
		if (row->label[0] && row->value[0])
			text_printf(out, "%-*s  %s\n", sheet_label_width(sheet, i), row->label, row->value);
		else
			text_printf(out, "%s%s\n", row->label, row->value);
	}
}

void sheet_free(struct sheet *sheet)
{
	vec_free(sheet->rows);
	arena_free(&sheet->arena);
}
