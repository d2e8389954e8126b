#include "loader/text/escapes.h"

#include "base/text/tokens.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* The filler is a control character, which is trimmed off a line and does not count towards its width. */
enum { ESCAPE = 0x1b, FILLER = '\v' };

static const struct {
	const char *spelling;
	char character;
} entities[] = {
	{ "&gt;", '>' },   { "&lt;", '<' },    { "&amp;", '&' },   { "&nbsp;", ' ' },
	{ "&quot;", '"' }, { "&apos;", '\'' }, { "&#62;", '>' },   { "&#60;", '<' },
	{ "&#38;", '&' },  { "&#160;", ' ' },  { "&#34;", '"' },   { "&#39;", '\'' },
	{ "&#43;", '+' },  { "&#xa0;", ' ' },  { "&#x27;", '\'' }, { "&#039;", '\'' },
};

static bool eat_entity(struct slice *text, char *character)
{
	for (size_t i = 0; i < COUNT_OF(entities); i++) {
		if (slice_eat(text, entities[i].spelling)) {
			*character = entities[i].character;
			return true;
		}
	}
	return false;
}

/* grep follows each colour with the code that clears the rest of the line. */
static bool eat_colour_code(struct slice *text)
{
	struct slice rest = *text;

	if (!eat(&rest, ESCAPE) || !eat(&rest, '['))
		return false;
	while (is_digit(peek(rest)) || peek(rest) == ';' || peek(rest) == ':')
		take(&rest, 1);
	if (!eat(&rest, 'm') && !eat(&rest, 'K'))
		return false;
	*text = rest;
	return true;
}

static bool has_entity(struct slice text)
{
	char character;

	for (const char *at; (at = memchr(text.at, '&', text.len)); take(&text, 1)) {
		take(&text, (size_t)(at - text.at));
		if (eat_entity(&text, &character))
			return true;
	}
	return false;
}

/* Where the tracer's own angle brackets are not escaped, an entity is part of what was recorded. */
static bool is_html(struct slice text)
{
	if (!has_entity(text))
		return false;
	return slice_contains(text, "&lt;idle") || !(slice_contains(text, "<idle>") || slice_contains(text, "<...>") ||
						     slice_contains(text, "=>") || slice_contains(text, " <-"));
}

static void undo_in_line(char *line, size_t length, bool has_entities)
{
	char *out = line;

	for (struct slice rest = { line, length }; rest.len;) {
		if (eat_colour_code(&rest))
			continue;
		char character = ' ';

		if (!slice_eat(&rest, NO_BREAK_SPACE) &&
		    !(has_entities && peek(rest) == '&' && eat_entity(&rest, &character)))
			character = *take(&rest, 1).at;
		*out++ = character;
	}
	memset(out, FILLER, (size_t)(line + length - out));
}

bool escapes_undo(struct text *bytes, char line_end)
{
	struct slice rest = text_slice(bytes);
	bool has_entities = is_html(rest);

	if (!has_entities && !memchr(rest.at, ESCAPE, rest.len) && !memchr(rest.at, NO_BREAK_SPACE[0], rest.len))
		return false;
	while (rest.len) {
		struct slice line = slice_cut(&rest, line_end);

		undo_in_line(bytes->at + (line.at - bytes->at), line.len, has_entities);
	}
	return true;
}
