#include "loader/text/forms.h"

#include "base/text/tokens.h"

enum { LONGEST_INNER_TEXT = 256, LONGEST_PAIRS = 1024, MINOR_BITS = 20, HIGHEST_ERROR = 4095 };

bool value_eat_function(struct slice *text, struct text_value *value)
{
	uint64_t size;

	value->traits = VALUE_IS_FUNCTION;
	value->number = 0;
	value->text = slice_of("");
	if (slice_eat(text, "0x"))
		return eat_hex(text, &value->number);
	value->text = take_run(text, symbol_bytes);
	if (slice_eat(text, "+0x") &&
	    (!eat_hex(text, &value->number) || (slice_eat(text, "/0x") && !eat_hex(text, &size))))
		return false;
	if (slice_eat(text, " ["))
		slice_cut(text, ']');
	/* The option sym-addr adds the address in angle brackets. */
	if (text->len > 2 && text->at[2] != '-' && slice_eat(text, " <"))
		slice_cut(text, '>');
	return value->text.len || eat(text, '?');
}

static bool eat_signed(struct slice *text, struct text_value *value)
{
	eat_spaces(text);
	value->text = *text;
	bool is_negative = eat(text, '-');

	if (!eat_decimal(text, &value->number) || (is_negative && value->number > (uint64_t)INT64_MAX + 1))
		return false;
	value->text.len -= text->len;
	if (is_negative) {
		value->number = -value->number;
		value->traits = VALUE_IS_SIGNED;
	} else if (UNLIKELY(value->number > INT64_MAX)) {
		value->traits = VALUE_IS_HUGE;
	}
	return true;
}

/* A word ends at a space, or at @next, the next character of the form. */
static bool eat_word(struct slice *text, char next, struct text_value *value)
{
	size_t len = 0;

	while (len < text->len && text->at[len] != ' ' && text->at[len] != next)
		len++;
	value->text = take(text, len);
	value->traits = VALUE_IS_TEXT;
	return len;
}

/* A 32-bit kernel prints a negative errno without its sign. */
static bool as_result(struct text_value *value)
{
	if (value->number <= UINT32_MAX && value->number > UINT32_MAX - HIGHEST_ERROR)
		value->number |= ~(uint64_t)UINT32_MAX;
	value->traits = VALUE_IS_SIGNED;
	return true;
}

static bool eat_value(struct slice *text, char letter, char next, struct text_value *value)
{
	uint64_t minor;

	*value = (struct text_value){ .text = { .at = text->at } };
	switch (letter) {
	case 'd':
		return eat_signed(text, value);
	case 'e':
		return eat_signed(text, value) && as_result(value);
	case 'w':
		return eat_word(text, next, value);
	case 'l':
		value->text = take(text, slice_cut(&(struct slice){ text->at, text->len }, next).len);
		value->traits = VALUE_IS_TEXT | VALUE_IS_HEX_LIST;
		return true;
	case 'y':
		return value_eat_function(text, value);
	case 'm':
		if (!eat_decimal(text, &value->number) || !eat(text, ',') || !eat_decimal(text, &minor))
			return false;
		value->number = value->number << MINOR_BITS | minor;
		return true;
	default:
		slice_eat(text, "0x");
		value->traits = VALUE_IS_HEX;
		return eat_hex(text, &value->number) && (letter != 'r' || as_result(value));
	}
}

/* Returns a pointer past the last value that it has set, or NULL if the text does not match. */
static struct text_value *match(const char *form, struct slice text, struct text_value *value, struct slice *pairs);

/* Matches %s, %* or %p, whose letter @form begins with, by trying the rest of the form after ever more text. */
static struct text_value *match_after_text(const char *form, struct slice text, struct text_value *value,
					   struct slice *pairs)
{
	char letter = *form++;
	/* The bound keeps the time that a line can take in proportion to its length. */
	bool is_last = !strchr(form, '%');
	size_t least = is_last ? text.len - MIN(text.len, strlen(form)) : 0;
	size_t most = least + (letter == 'p' ? LONGEST_PAIRS : LONGEST_INNER_TEXT);

	for (size_t len = least; len <= MIN(text.len, most); len++) {
		if (len < text.len && text.at[len] != *form && *form != '%')
			continue;
		struct text_value *end =
			match(form, (struct slice){ text.at + len, text.len - len }, value + (letter == 's'), pairs);

		if (!end)
			continue;
		if (letter == 's')
			*value = (struct text_value){ .text = { text.at, len }, .traits = VALUE_IS_TEXT };
		if (letter == 'p')
			*pairs = (struct slice){ text.at, len };
		return end;
	}
	return NULL;
}

static struct text_value *match(const char *form, struct slice text, struct text_value *value, struct slice *pairs)
{
	for (; *form; form++) {
		if (*form == ' ') {
			eat_spaces(&text);
		} else if (*form != '%') {
			if (!eat(&text, *form))
				return NULL;
		} else if (*++form == 's' || *form == '*' || *form == 'p') {
			return match_after_text(form, text, value, pairs);
		} else if (!eat_value(&text, *form, form[1], value++)) {
			return NULL;
		}
	}
	return text.len ? NULL : value;
}

bool forms_match(struct parsed_event *parsed)
{
	const struct form *forms = parsed->known->forms;

	parsed->pairs.len = 0;
	for (const struct form *form = forms; form < forms + MOST_FORMS && form->text; form++) {
		const struct text_value *end = match(form->text, parsed->text, parsed->values, &parsed->pairs);

		if (end) {
			parsed->form = form;
			parsed->value_count = (unsigned)(end - parsed->values);
			return true;
		}
	}
	parsed->form = NULL;
	parsed->value_count = 0;
	return false;
}
