#include "tui/widgets/wrap.h"

#include <ctype.h>

enum { LONGEST_CLINGING_NUMBER = 3 };

/* Is it a unit or a short number, as in "47 ms" and "CPU 1", which would mean nothing at the start of a line? */
static bool clings_to_last_word(struct slice rest)
{
	struct slice word = slice_cut(&rest, ' ');

	while (word.len && strchr(".,:)", word.at[word.len - 1]))
		word.len--;
	if (slice_is(word, "s") || slice_is(word, "ms") || slice_is(word, "us") || slice_is(word, "ns"))
		return true;
	return word.len && word.len <= LONGEST_CLINGING_NUMBER && isdigit((unsigned char)word.at[word.len - 1]);
}

struct slice wrap_take_line(struct slice *text, size_t room)
{
	struct slice line = { text->at, MIN(text->len, room) };
	const char *space = line.len < text->len ? memrchr(text->at, ' ', line.len + 1) : NULL;

	if (space && clings_to_last_word(slice_from(*text, (size_t)(space - text->at) + 1)))
		space = memrchr(text->at, ' ', (size_t)(space - text->at)) ?: space;
	if (space && space > text->at)
		line.len = (size_t)(space - text->at);
	while (line.len < text->len && (text->at[line.len] & 0xc0) == 0x80)
		line.len++;
	*text = slice_from(*text, line.len);
	slice_eat(text, " ");
	return line;
}

int draw_wrapped(const struct rect *area, int row, int indent, enum role role, struct slice text)
{
	SCOPED(line) line = { 0 };
	int rows = 0;

	for (; text.len; rows++) {
		line_clear(&line);
		line_pad(&line, indent);
		line_add(&line, role, wrap_take_line(&text, (size_t)MAX(area->width - indent, 1)));
		canvas_line(area, row + rows, &line, EMPHASIS_NONE);
	}
	return rows;
}

void draw_wrapped_at_bottom(struct rect *area, enum role role, struct slice text)
{
	int rows = 0;

	for (struct slice rest = text; rest.len && rows < area->height / 3; rows++)
		wrap_take_line(&rest, (size_t)MAX(area->width - 1, 1));
	struct rect bottom = *area;

	*area = rect_take_rows(&bottom, area->height - rows);
	draw_wrapped(&bottom, 0, 1, role, text);
}

void wrap_message(const struct line *message, int width, struct line *first, struct line *second)
{
	enum role role = (uint8_t)message->roles.at[0];
	struct slice rest = slice_trim(text_slice(&message->text));

	line_pad(first, 1);
	line_add(first, role, wrap_take_line(&rest, (size_t)width - 1));
	line_pad(second, 1);
	line_add(second, role, rest);
	line_shift(second, 1, MAX(second->width - width, 0));
}
