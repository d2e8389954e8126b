#include "loader/message/pairs.h"

#include "loader/message/phrases.h"

const char *skip_quoted(const char *opening, const char *end)
{
	for (const char *at = opening + 1; (at = memchr(at, '"', (size_t)(end - at))); at++)
		if (at + 1 == end || at[1] == ' ' || at[1] == ',')
			return at;
	return opening;
}

/* Such a value is whatever a user has typed, and no part of it is about something else. */
static bool holds_free_text(struct slice key)
{
	static const char *const endings[] = { "comm", "name", "path", "file", "desc",
					       "msg",  "buf",  "str",  "cmd",  "interp" };

	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (key_ends_with(key, endings[i]))
			return true;
	return false;
}

static bool has_digit_before_word(struct slice text)
{
	while (text.len && !is_word_letter(peek(text)))
		take(&text, 1);
	return is_digit(peek(text));
}

/* A number ends with its unit, unless it is one of several. A text ends where a phrase plainly names another value. */
static size_t length_of_value(const struct pair *pair)
{
	struct slice value = pair->value, rest = value, first = take_word(&rest);
	uint64_t number;

	if (peek(value) == '"') {
		const char *quote = skip_quoted(value.at, value.at + value.len);

		return quote > value.at ? (size_t)(quote + 1 - value.at) : value.len;
	}
	if (!rest.len || holds_free_text(pair->key))
		return value.len;
	bool has_comma = eat_last(&first, ",") || eat_last(&first, ";");

	if (!is_digit(peek(first)) && spelling_read(pair->key, first, &number).traits & VALUE_IS_TEXT)
		return first.len + has_comma + phrase_first_sure_key(rest);
	size_t unit = has_comma ? 0 : phrase_unit_length(rest);

	return has_digit_before_word(slice_from(rest, unit)) ? value.len : first.len + unit;
}

/* The last value of a list in brackets is followed by the bracket that closes the list. */
static bool ends_in_stray_bracket(struct slice text)
{
	char last = peek_last(text);

	return (last == ')' && !memchr(text.at, '(', text.len)) || (last == ']' && !memchr(text.at, '[', text.len));
}

void pair_find_end_of_value(struct pair *pair)
{
	struct slice *value = &pair->value;

	eat_spaces(value);
	*value = without_last_spaces(*value);
	eat_last(value, " ==>");
	pair->phrase = slice_from(*value, length_of_value(pair));
	*value = without_last_spaces((struct slice){ value->at, value->len - pair->phrase.len });
	value->len -= peek_last(*value) == ',' || (peek_last(*value) == ';' && !holds_free_text(pair->key));
	value->len -= ends_in_stray_bracket(*value) && !key_ends_with(pair->key, "comm");
}

/* The kernel's option `fields` writes "f+0x0/0x10 (-123)", and trace-cmd's -R writes "f (0xffff1230)". */
static struct slice without_address(struct slice value)
{
	struct slice rest = value, function = take_word(&rest);

	if (slice_eat(&rest, " ["))
		slice_cut(&rest, ']');
	if (!slice_eat(&rest, " (") || !(slice_contains(function, "+0x") || slice_eat(&rest, "0xffff")))
		return value;
	eat(&rest, '-');
	if (!take_run(&rest, hex_bytes).len || !slice_is(rest, ")"))
		return value;
	const char *start = memmem(function.at, function.len, "+0x0/", strlen("+0x0/"));

	return start ? (struct slice){ function.at, (size_t)(start - function.at) } : function;
}

struct slice value_as_text(struct slice value)
{
	struct slice quoted = value;

	if (eat(&quoted, '"') && eat_last(&quoted, "\""))
		return quoted;
	if (peek_last(value) == ')')
		return without_address(value);
	/* trace-cmd's plugin adds this suffix to a function. */
	eat_last(&value, "/0x0");
	return value;
}
