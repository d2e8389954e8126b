/* This takes the name=value pairs off a text. What belongs to none of them is left as phrases; see phrases.h. */
#pragma once

#include "loader/message/spelling.h"

enum { LONGEST_KEY = 64 };

struct pair {
	struct slice key, value;
	struct slice phrase; /* what stands between the value and the next key; usually empty */
};

struct pair_reader {
	struct slice text;
	struct slice next_key; /* empty after the last pair */
};

static inline bool may_precede_key(char sign)
{
	return is_space(sign) || sign == ',' || sign == '[' || sign == '(' || sign == ';' || sign == '|';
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
	bool is_apart = start == text || (start > from && may_precede_key(start[-1]));

	return (struct slice){ start, is_apart && !is_digit(*start) && sign - start <= LONGEST_KEY
					      ? (size_t)(sign - start)
					      : 0 };
}

static inline __attribute__((always_inline)) struct slice first_key_from(struct slice text, const char *from)
{
	const char *end = text.at + text.len;

	for (const char *sign; (sign = memchr(from, '=', (size_t)(end - from))); from = sign + 1) {
		struct slice key = key_before(text.at, from, sign);

		if (key.len)
			return key;
	}
	return (struct slice){ end, 0 };
}

/* Returns the phrase before the first pair. */
static inline struct slice pair_reader_start(struct pair_reader *reader, struct slice text)
{
	reader->text = text;
	reader->next_key = first_key_from(text, text.at);
	return (struct slice){ text.at, (size_t)(reader->next_key.at - text.at) };
}

/* A probe's string is in quotes, and nothing within them is a key. Returns the closing quote, or else @opening. */
const char *skip_quoted(const char *opening, const char *end);

/* Only pair_reader_next() calls this. It takes from the value whatever follows it. */
void pair_find_end_of_value(struct pair *pair);

/* A value runs up to the next key at most, so it may contain spaces and further "=". */
static inline __attribute__((always_inline)) bool pair_reader_next(struct pair_reader *reader, struct pair *pair)
{
	struct slice key = reader->next_key;

	if (!key.len)
		return false;
	const char *start = key.at + key.len + 1, *end = reader->text.at + reader->text.len;
	bool is_quoted = start < end && *start == '"';

	reader->next_key = first_key_from(reader->text, UNLIKELY(is_quoted) ? skip_quoted(start, end) : start);
	if (reader->next_key.len)
		end = reader->next_key.at - 1;
	*pair = (struct pair){ .key = key, .value = { start, (size_t)(end - start) } };
	if (UNLIKELY(!is_word_letter(peek_last(pair->value)) ||
		     take_word(&(struct slice){ start, pair->value.len }).len < pair->value.len))
		pair_find_end_of_value(pair);
	return true;
}

/* Returns what a value says that is no number: a string without its quotes, or a function without its address. */
struct slice value_as_text(struct slice value);
