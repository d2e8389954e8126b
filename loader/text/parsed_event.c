#include "loader/text/parsed_event.h"

#include "base/containers/string_table.h"
#include "loader/text/forms.h"
#include "loader/text/tokens.h"

enum { LONGEST_KEY = 64, LONGEST_PADDED_NUMBER = 3 };

static inline void add_key(struct parsed_event *parsed, struct slice key)
{
	parsed->shape_key = parsed->shape_key * 0x9e3779b97f4a7c15 + slice_hash(key);
}

/* With the option `fields`, the kernel writes "0xffffffff (-1)". For an address, the decimal means nothing. */
static bool read_second_spelling(struct slice text, struct text_value *value)
{
	bool is_negative = eat(&text, '-');
	uint64_t decimal;

	if (!eat_decimal(&text, &decimal) || !slice_is(text, ")"))
		return false;
	if (decimal <= INT32_MAX &&
	    (!is_negative || value->number == -decimal || value->number == (uint32_t)-decimal)) {
		value->number = is_negative ? -decimal : value->number;
		if (is_negative)
			value->traits = VALUE_IS_SIGNED;
		else
			value->traits = value->number == decimal ? 0 : VALUE_IS_HEX;
	}
	return true;
}

/* The number must be all of the value's text, except for a unit such as "[ns]". */
static inline bool read_number(struct text_value *value)
{
	struct slice text = value->text;
	bool is_negative = eat(&text, '-');

	value->traits = is_negative ? VALUE_IS_SIGNED : 0;
	if (slice_eat(&text, "0x")) {
		value->traits |= VALUE_IS_HEX;
		if (!eat_hex(&text, &value->number))
			return false;
		if (UNLIKELY(text.len) && slice_eat(&text, " ("))
			return read_second_spelling(text, value);
	} else {
		bool is_padded = peek(text) == '0';
		size_t digits = eat_decimal(&text, &value->number);

		/* CPUs are padded to three digits. A number that is padded further is in some other base. */
		if (!digits)
			return slice_is(text, "(nil)") || slice_is(text, "(null)");
		if (is_padded && digits > LONGEST_PADDED_NUMBER)
			return false;
	}
	value->number = is_negative ? -value->number : value->number;
	return !text.len || (slice_eat(&text, " [") && peek_last(text) == ']' && text.len <= strlen("bytes]"));
}

static inline bool key_ends_with(struct slice key, const char *suffix)
{
	return eat_last(&key, suffix);
}

static bool read_function(struct text_value *value)
{
	struct slice rest = value->text;

	return (slice_is(value->key, "func") || slice_is(value->key, "ip") || slice_is(value->key, "parent_ip")) &&
	       value_eat_function(&rest, value);
}

__attribute__((noinline)) static bool read_bare_hex(const char *hex_keys, struct text_value *value)
{
	struct slice digits = value->text;

	for (struct slice rest = slice_of(hex_keys); rest.len;)
		if (slice_equal(slice_cut(&rest, ' '), value->key))
			return eat_hex(&digits, &value->number) && !digits.len;
	return false;
}

static inline __attribute__((always_inline)) void add_value(struct parsed_event *parsed, struct slice key,
							    struct slice text)
{
	struct text_value *value = &parsed->values[parsed->value_count];

	eat_spaces(&text);
	*value = (struct text_value){ .key = key, .text = text };
	if (UNLIKELY(parsed->known->has_functions) && read_function(value)) {
		parsed->shape_key++;
	} else if (UNLIKELY(parsed->known->hex_keys) && read_bare_hex(parsed->known->hex_keys, value)) {
		value->traits = VALUE_IS_HEX;
	} else if (key_ends_with(key, "comm") || !read_number(value)) {
		/*
		 * One cut or garbled line must not turn a field that the analyses need into text, so the value is
		 * dropped.
		 */
		if (key_ends_with(key, "pid") || key_ends_with(key, "prio") || key_ends_with(key, "_cpu") ||
		    (!text.len && !key_ends_with(key, "comm")))
			return;
		value->traits = VALUE_IS_TEXT;
		if (UNLIKELY(peek(text) == '{'))
			value->traits |= VALUE_IS_LIST | (memchr(text.at, '-', text.len) ? VALUE_IS_SIGNED : 0);
		/* trace-cmd's plugin adds this suffix. */
		if (UNLIKELY(peek_last(text) == '0'))
			eat_last(&value->text, "/0x0");
		if (UNLIKELY(eat(&text, '"')) && eat_last(&text, "\""))
			value->text = text;
	}
	add_key(parsed, key);
	parsed->value_count++;
}

/* Returns the key that ends at the "=" at @sign and starts no earlier than @from, or an empty slice. */
static inline struct slice key_before(const char *text, const char *from, const char *sign)
{
	const char *start = sign;

	for (uint64_t others = 0; !others && start - text >= 8;) {
		others = word_bytes(eight_bytes(start - 8)) ^ EVERY_BYTE(0x80);
		start -= others ? __builtin_clzll(others) / 8 : 8;
	}
	while (start > from && is_word_letter(start[-1]))
		start--;
	bool is_apart =
		start == text ||
		(start > from && (is_space(start[-1]) || start[-1] == ',' || start[-1] == '[' || start[-1] == '('));

	return (struct slice){ start, is_apart && !is_digit(*start) && sign - start <= LONGEST_KEY
					      ? (size_t)(sign - start)
					      : 0 };
}

/* The last value of a list in brackets is followed by the bracket that closes the list. */
static bool ends_in_stray_bracket(struct slice text)
{
	char last = peek_last(text);

	return (last == ')' && !memchr(text.at, '(', text.len)) || (last == ']' && !memchr(text.at, '[', text.len));
}

/* A value runs up to the next key, so it may contain spaces and further "=". */
static inline void end_pair(struct parsed_event *parsed, struct slice key, const char *end)
{
	struct slice text = { key.at + key.len + 1, (size_t)(end - key.at) - key.len - 1 };

	text = without_last_spaces(text);
	if (UNLIKELY(!is_word_letter(peek_last(text)))) {
		eat_last(&text, " ==>");
		eat_last(&text, ",");
		text.len -= ends_in_stray_bracket(text) && !key_ends_with(key, "comm");
	}
	add_value(parsed, key, text);
}

/* A probe's string is in quotes, and nothing within them is a key. Returns the closing quote, or else @opening. */
__attribute__((noinline)) static const char *skip_quoted(const char *opening, const char *end)
{
	for (const char *at = opening + 1; (at = memchr(at, '"', (size_t)(end - at))); at++)
		if (at + 1 == end || at[1] == ' ' || at[1] == ',')
			return at;
	return opening;
}

static inline void read_pairs(struct parsed_event *parsed, struct slice pairs)
{
	const char *text = pairs.at, *end = text + pairs.len, *from = text;
	struct slice key = { 0 };

	for (const char *sign;
	     parsed->value_count < MOST_VALUES - 1 && (sign = memchr(from, '=', (size_t)(end - from)));
	     from = sign + 1) {
		struct slice next = key_before(text, from, sign);

		if (!next.len)
			continue;
		if (key.len)
			end_pair(parsed, key, next.at - 1);
		key = next;
		if (UNLIKELY(sign + 1 < end && sign[1] == '"'))
			sign = skip_quoted(sign + 1, end) - 1;
	}
	if (key.len)
		end_pair(parsed, key, end);
}

/* Newer kernels show what an address points at after it, and some flags by name. */
__attribute__((noinline)) static void skip_argument(struct slice *rest)
{
	while (rest->len && !slice_eat(rest, ", ")) {
		const char *last = peek(*rest) == '"' ? skip_quoted(rest->at, rest->at + rest->len) : rest->at;

		take(rest, (size_t)(last + 1 - rest->at));
	}
}

/* A system call's arguments look like "fd: 3, buf: 7ffe3ce41670". They are in hex, with or without a 0x. */
static inline bool read_arguments(struct parsed_event *parsed)
{
	for (struct slice rest = parsed->text; rest.len && parsed->value_count < MOST_VALUES;) {
		struct text_value *value = &parsed->values[parsed->value_count];
		struct slice key = take_run(&rest, word_bytes);

		*value = (struct text_value){ .key = key, .text = rest, .traits = VALUE_IS_HEX };
		if (!key.len || key.len > LONGEST_KEY || !slice_eat(&rest, ": "))
			break;
		/* A mode may be in octal, so a number with a leading zero is skipped. */
		bool is_number =
			(slice_eat(&rest, "0x") || rest.len < 2 || peek(rest) != '0' || !is_digit(rest.at[1])) &&
			eat_hex(&rest, &value->number);

		if (UNLIKELY(!is_number || (rest.len && !slice_eat(&rest, ", ")))) {
			is_number &= peek(rest) == ' ';
			skip_argument(&rest);
		}
		if (UNLIKELY(!is_number))
			continue;
		add_key(parsed, key);
		parsed->value_count++;
	}
	return parsed->value_count;
}

void parsed_event_read_values(struct parsed_event *parsed)
{
	parsed->shape_key = parsed->event_key;
	if (forms_match(parsed)) {
		parsed->shape_key += 1 + (uint64_t)(parsed->form - parsed->known->forms);
		if (parsed->pairs.len)
			read_pairs(parsed, parsed->pairs);
		return;
	}
	if (parsed->known->syntax == SYNTAX_PAIRS ||
	    (parsed->known->syntax == SYNTAX_ARGUMENTS && !read_arguments(parsed)))
		read_pairs(parsed, parsed->text);
}
