#include "loader/text/escapes.h"

#include "base/text/tokens.h"
#include "loader/text/census.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* The filler is a control character, which is trimmed off a line and does not count towards its width. */
enum { ESCAPE = 0x1b, FILLER = '\v' };

/* Quoted-printable mail fills a line up to the most columns, but does not split a code such as "=3D". */
enum { MOST_QUOTED_COLUMNS = 76, FEWEST_QUOTED_COLUMNS = 72, FEWEST_QUOTED_ENDINGS = 4 };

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

static bool eat_soft_break(struct slice *text, char line_end)
{
	return slice_eat(text, "=\r\n") || slice_eat(text, line_end == '\r' ? "=\r" : "=\n");
}

/* Only what cannot be sent as it is gets a code, so the "=41" of "pid=41" is none. */
static bool eat_code(struct slice *text, char *character)
{
	struct slice rest = *text;
	uint64_t code;

	if (!eat(&rest, '=') || rest.len < 2)
		return false;
	struct slice digits = take(&rest, 2);

	if (!eat_hex(&digits, &code) || digits.len || (code > ' ' && code <= '~' && !strchr("=.>F", (int)code)))
		return false;
	*character = (char)code;
	*text = rest;
	return true;
}

static bool has_bare_equals_sign(struct slice line)
{
	char character;

	for (const char *at; (at = memchr(line.at, '=', line.len));) {
		take(&line, (size_t)(at - line.at));
		if (line.len > 1 && !eat_code(&line, &character))
			return true;
		if (line.at == at)
			break;
	}
	return false;
}

/*
 * Each event's line must keep the encoding's rules, and some must go on after a soft break. Other lines are not asked,
 * as a mail's header is not encoded. In any other text, the first event with a field mostly settles it.
 */
static bool is_quoted_printable(struct slice text, char line_end)
{
	uint64_t endings = 0; /* a bit for each character that comes before a soft break */
	bool has_encoded_sign = false;

	for (const char *at; (at = memchr(text.at, '=', text.len));) {
		const char *before = memrchr(text.at, line_end, (size_t)(at - text.at));

		take(&text, before ? (size_t)(before + 1 - text.at) : 0);
		struct slice line = slice_cut(&text, line_end);

		for (bool goes_on = stray_looks_like_event(line); goes_on;) {
			struct slice rest = text, next = slice_cut(&rest, line_end);

			line.len = line_width(line);
			if (line.len > MOST_QUOTED_COLUMNS || has_bare_equals_sign(line))
				return false;
			has_encoded_sign |= slice_contains(line, "=3D");
			goes_on = line.len >= FEWEST_QUOTED_COLUMNS && eat_last(&line, "=") && line_width(next) &&
				  !stray_looks_like_event(next);
			if (goes_on) {
				endings |= UINT64_C(1) << (uint8_t)peek_last(line) % 64;
				line = next;
				text = rest;
			}
		}
	}
	/* A text that is wrapped at a column may break after the same few names of fields. */
	return __builtin_popcountll(endings) >= (has_encoded_sign ? 1 : FEWEST_QUOTED_ENDINGS);
}

static void undo_quoted_printable(struct text *bytes, char line_end)
{
	char *out = bytes->at;

	for (struct slice rest = text_slice(bytes); rest.len;) {
		char character;

		if (eat_soft_break(&rest, line_end))
			continue;
		if (!eat_code(&rest, &character))
			character = *take(&rest, 1).at;
		if (character == line_end) {
			size_t spare = (size_t)(rest.at - out) - 1;

			memset(out, FILLER, spare);
			out += spare;
		}
		*out++ = character;
	}
	memset(out, FILLER, (size_t)(bytes->at + bytes->len - out));
}

bool escapes_undo(struct text *bytes, char line_end)
{
	bool is_encoded = is_quoted_printable(text_slice(bytes), line_end);

	if (is_encoded)
		undo_quoted_printable(bytes, line_end);
	struct slice rest = text_slice(bytes);
	bool has_entities = is_html(rest);

	if (!has_entities && !memchr(rest.at, ESCAPE, rest.len) && !memchr(rest.at, NO_BREAK_SPACE[0], rest.len))
		return is_encoded;
	while (rest.len) {
		struct slice line = slice_cut(&rest, line_end);

		undo_in_line(bytes->at + (line.at - bytes->at), line.len, has_entities);
	}
	return true;
}
