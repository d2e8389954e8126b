#include "tui/term/line.h"

#include <wchar.h>

#include "base/text/escape.h"
#include "base/text/number.h"

/* Short texts have this character, so in ASCII it is drawn and not escaped. */
enum { RIGHT_ARROW = 0x2192 };

void line_free(struct line *line)
{
	text_free(&line->text);
	text_free(&line->roles);
}

void line_clear(struct line *line)
{
	line->text.len = line->roles.len = 0;
	line->width = 0;
}

/*
 * Returns the bytes in the first character of @text, which is escaped already. @width is negative if it cannot be
 * shown.
 */
static size_t measure(struct slice text, uint32_t *code, int *width)
{
	size_t len = utf8_decode(text, code);

	if (len == 1)
		*width = 1;
	else
		*width = style_is_ascii() ? -1 : wcwidth((wchar_t)*code);
	return len;
}

void line_add(struct line *line, enum role role, struct slice text)
{
	SCOPED(text) escaped = { 0 };

	escape_for_display(&escaped, text);
	for (struct slice rest = text_slice(&escaped); rest.len;) {
		size_t before = line->text.len;
		uint32_t code;
		int width;
		size_t len = measure(rest, &code, &width);

		if (width < 0 && code == RIGHT_ARROW)
			text_string(&line->text, "==>");
		else if (width < 0)
			text_printf(&line->text, code > UINT16_MAX ? "\\U%08x" : "\\u%04x", code);
		else
			text_add(&line->text, (struct slice){ rest.at, len });
		line->width += width < 0 ? (int)(line->text.len - before) : width;
		rest = slice_from(rest, len);
	}
	text_repeat(&line->roles, (char)role, (ptrdiff_t)(line->text.len - line->roles.len));
}

void line_printf(struct line *line, enum role role, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	line_add(line, role, text_slice(&text));
}

void line_append(struct line *line, const struct line *more)
{
	text_add(&line->text, text_slice(&more->text));
	text_add(&line->roles, text_slice(&more->roles));
	line->width += more->width;
}

void line_fill(struct line *line, enum role role, const char *filler, int width)
{
	for (; line->width < width; line->width++)
		text_string(&line->text, filler);
	text_repeat(&line->roles, (char)role, (ptrdiff_t)(line->text.len - line->roles.len));
}

/* Returns the bytes in the longest start of the line that fits in @columns, and sets @width to its columns. */
static size_t prefix(const struct line *line, int columns, int *width)
{
	size_t at = 0;

	for (*width = 0; at < line->text.len;) {
		uint32_t code;
		int next;
		size_t len = measure(slice_from(text_slice(&line->text), at), &code, &next);

		if (*width + next > columns)
			break;
		*width += next;
		at += len;
	}
	return at;
}

static void keep_prefix(struct line *line, int columns)
{
	line->text.len = line->roles.len = prefix(line, columns, &line->width);
	line_pad(line, columns);
}

/* The mark of a cut stands for the bytes that it hides, so it is highlighted if a match is among them. */
static enum role role_of_cut(const struct line *line, size_t from, size_t to)
{
	while (from < to)
		if (line->roles.at[from++] & ROLE_MATCH_BIT)
			return ROLE_QUIET | ROLE_MATCH_BIT;
	return ROLE_QUIET;
}

void line_bar(struct line *line, double length, int width)
{
	static const char *const tips[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	int eighths = width > 0 && length > 0 ? MAX((int)(MIN(length, 1) * width * 8 + 0.5), 1) : 0;

	line_fill(line, ROLE_BAR, glyph(GLYPH_LEVEL_8), line->width + eighths / 8);
	if (style_is_ascii())
		line_string(line, ROLE_BAR, eighths % 8 ? "|" : "");
	else
		line_string(line, ROLE_BAR, tips[eighths % 8]);
}

void line_cut(struct line *line, int width)
{
	if (line->width <= width)
		return;
	enum role role = role_of_cut(line, prefix(line, MAX(width - 1, 0), &(int){ 0 }), line->text.len);

	keep_prefix(line, MAX(width - 1, 0));
	line_fill(line, role, glyph(GLYPH_CUT), width);
}

void line_recolour(struct line *line, int column, enum role role)
{
	size_t at = prefix(line, column, &(int){ 0 }), end = prefix(line, column + 1, &(int){ 0 });

	memset(line->roles.at + at, (int)role, end - at);
}

bool line_find_match(const struct line *line, int *from, int *to)
{
	size_t start = 0, end;

	while (start < line->roles.len && !(line->roles.at[start] & ROLE_MATCH_BIT))
		start++;
	for (end = start; end < line->roles.len && line->roles.at[end] & ROLE_MATCH_BIT;)
		end++;
	*from = text_width((struct slice){ line->text.at, start });
	*to = text_width((struct slice){ line->text.at, end });
	return start < end;
}

void line_shift(struct line *line, int kept, int columns)
{
	SCOPED(line) rest = { 0 };
	int passed;

	if (!columns || line->width <= kept)
		return;
	/* One more column goes under the mark of the cut, and a wide character is not split. */
	size_t at = prefix(line, kept + columns + 1, &passed);

	if (passed == kept + columns && at < line->text.len)
		at = prefix(line, kept + columns + 2, &passed);
	text_add(&rest.text, slice_from(text_slice(&line->text), at));
	text_add(&rest.roles, slice_from(text_slice(&line->roles), at));
	rest.width = line->width - passed;
	enum role role = role_of_cut(line, prefix(line, kept, &(int){ 0 }), at);

	keep_prefix(line, kept);
	line_fill(line, role, style_is_ascii() ? "<" : glyph(GLYPH_CUT), kept + 1);
	line_pad(line, passed - columns);
	line_append(line, &rest);
}

void mark_matches(const struct pattern *pattern, struct slice text, char *roles)
{
	struct slice found;

	for (size_t from = 0; from < text.len && pattern_find(pattern, text, from, &found);) {
		size_t start = (size_t)(found.at - text.at);

		for (size_t i = 0; i < found.len; i++)
			roles[start + i] = (char)(roles[start + i] | ROLE_MATCH_BIT);
		from = MAX(from + 1, start + found.len);
	}
}

int text_width(struct slice text)
{
	SCOPED(line) line = { 0 };

	line_add(&line, ROLE_TEXT, text);
	return line.width;
}

size_t task_id_offset(struct slice label)
{
	const char *dash = label.len ? memrchr(label.at, '-', label.len) : NULL;

	return dash ? (size_t)(dash - label.at) : label.len;
}
