/*
 * These functions take small tokens off either end of a text. Every line of a text trace passes through them, so most
 * test eight bytes at once, in a 64-bit word. For those, a text that is not empty must be followed by eight readable
 * bytes, as any part of a struct text is.
 */
#pragma once

#include "base/io/bytes.h"
#include "base/memory.h"
#include "base/text/slice.h"

static inline bool is_digit(char c)
{
	return (unsigned)c - '0' < 10;
}

static inline bool is_space(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_word_letter(char c)
{
	return ((unsigned)c | 0x20) - 'a' < 26 || c == '_' || is_digit(c);
}

/* Returns NUL if the text is empty. */
static inline char peek(struct slice text)
{
	return (char)(text.len ? text.at[0] : 0);
}

static inline char peek_last(struct slice text)
{
	return (char)(text.len ? text.at[text.len - 1] : 0);
}

static inline struct slice take(struct slice *text, size_t len)
{
	struct slice taken = { text->at, len };

	*text = (struct slice){ text->at + len, text->len - len };
	return taken;
}

static inline bool eat(struct slice *text, char c)
{
	bool is_there = text->len && text->at[0] == c;

	take(text, is_there);
	return is_there;
}

static inline bool eat_last(struct slice *text, const char *suffix)
{
	size_t len = strlen(suffix);
	bool is_there = text->len >= len && memcmp(text->at + text->len - len, suffix, len) == 0;

	text->len -= is_there ? len : 0;
	return is_there;
}

#define EVERY_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* The first byte becomes the lowest, on any machine. */
static inline uint64_t eight_bytes(const char *at)
{
	return load_u64(at, HOST_IS_BIG_ENDIAN);
}

/*
 * Each of these sets the high bit of every byte that is of its kind. Adding 0x80 - low to a 7-bit byte carries into the
 * high bit just if the byte is at least @low, and never into the next byte. The upper bound works the same way.
 */
static inline uint64_t bytes_between(uint64_t bytes, unsigned low, unsigned high)
{
	uint64_t seven_bits = bytes & EVERY_BYTE(0x7f);

	return (seven_bits + EVERY_BYTE(0x80 - low)) & ~(seven_bits + EVERY_BYTE(0x7f - high)) & ~bytes &
	       EVERY_BYTE(0x80);
}

static inline uint64_t digit_bytes(uint64_t bytes)
{
	return bytes_between(bytes, '0', '9');
}

static inline uint64_t hex_bytes(uint64_t bytes)
{
	return digit_bytes(bytes) | bytes_between(bytes | EVERY_BYTE(0x20), 'a', 'f');
}

static inline uint64_t word_bytes(uint64_t bytes)
{
	return digit_bytes(bytes) | bytes_between(bytes | EVERY_BYTE(0x20), 'a', 'z') | bytes_between(bytes, '_', '_');
}

static inline uint64_t symbol_bytes(uint64_t bytes)
{
	return word_bytes(bytes) | bytes_between(bytes, '.', '.');
}

/* Consumes the longest run of bytes that are @of_kind. */
static inline __attribute__((always_inline)) struct slice take_run(struct slice *text,
								   uint64_t (*of_kind)(uint64_t bytes))
{
	size_t len = 0;

	for (; len < text->len; len += 8) {
		uint64_t others = of_kind(eight_bytes(text->at + len)) ^ EVERY_BYTE(0x80);

		if (others) {
			len += (size_t)__builtin_ctzll(others) / 8;
			break;
		}
	}
	return take(text, MIN(len, text->len));
}

static inline size_t eat_spaces(struct slice *text)
{
	size_t count = 0;

	while (count < text->len && is_space(text->at[count]))
		count++;
	return take(text, count).len;
}

/* This is eat_spaces() for runs of varying length, where a loop over bytes would be mispredicted. */
static inline void eat_padding(struct slice *text)
{
	while (text->len) {
		uint64_t others = eight_bytes(text->at) ^ EVERY_BYTE(' ');
		size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;

		take(text, MIN(count, text->len));
		if (others)
			break;
	}
	if (UNLIKELY(peek(*text) == '\t'))
		eat_spaces(text);
}

static inline struct slice without_last_spaces(struct slice text)
{
	while (is_space(peek_last(text)))
		text.len--;
	return text;
}

static inline uint64_t unspaced_bytes(uint64_t bytes)
{
	return bytes_between(bytes, ' ', ' ') ^ EVERY_BYTE(0x80);
}

/* A word ends at the next space. */
static inline struct slice take_word(struct slice *text)
{
	return take_run(text, unspaced_bytes);
}

/* Removes the last word, and any spaces after it. */
static inline struct slice take_last_word(struct slice *text)
{
	size_t end = without_last_spaces(*text).len;

	text->len = end;
	while (text->len && !is_space(peek_last(*text)))
		text->len--;
	return (struct slice){ text->at + text->len, end - text->len };
}

/*
 * Converts 1 to 8 hex digits at once. A letter has bit 6 set, and is worth its low four bits plus 9. The digits are
 * then joined in twos, fours and eights.
 */
static inline uint64_t hex_value(const char *digits, size_t count)
{
	uint64_t bytes = eight_bytes(digits);
	uint64_t parts = ((bytes & EVERY_BYTE(15)) + 9 * (bytes >> 6 & EVERY_BYTE(1))) << (8 - count) * 8;

	parts = (parts << 4 | parts >> 8) & 0x00ff00ff00ff00ff;
	parts = (parts << 8 | parts >> 16) & 0x0000ffff0000ffff;
	return (uint32_t)(parts << 16 | parts >> 32);
}

/* Returns the number of digits, or 0 if there are none or the number is too large. */
static inline __attribute__((always_inline)) size_t eat_decimal(struct slice *text, uint64_t *value)
{
	enum { ALWAYS_FIT = 19 };
	uint64_t number = 0;
	size_t count = 0;

	for (; count < text->len && is_digit(text->at[count]); count++)
		number = number * 10 + (uint64_t)(text->at[count] - '0');
	if (UNLIKELY(count > ALWAYS_FIT)) {
		struct slice digits = take(text, count);

		return slice_eat_number(&digits, 10, value) ? count : 0;
	}
	*value = number;
	return take(text, count).len;
}

/*
 * This is eat_decimal() for a number that is likely to be long. It converts the first eight digits at once, by joining
 * them in twos, fours and eights.
 */
static inline __attribute__((always_inline)) size_t eat_long_decimal(struct slice *text, uint64_t *value)
{
	if (UNLIKELY(text->len < 8))
		return eat_decimal(text, value);
	uint64_t bytes = eight_bytes(text->at), others = digit_bytes(bytes) ^ EVERY_BYTE(0x80);
	size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
	bool has_ninth = count == 8 && text->len > 8 && is_digit(text->at[8]);

	if (UNLIKELY(!count || (has_ninth && text->len > 9 && is_digit(text->at[9]))))
		return eat_decimal(text, value);
	uint64_t parts = (bytes & EVERY_BYTE(15)) << (8 - count) * 8;

	parts = (parts * 10 + (parts >> 8)) & 0x00ff00ff00ff00ff;
	parts = (parts * 100 + (parts >> 16)) & 0x0000ffff0000ffff;
	parts = (uint32_t)(parts * 10000 + (parts >> 32));
	*value = has_ninth ? parts * 10 + (uint64_t)(text->at[8] - '0') : parts;
	return take(text, count + has_ninth).len;
}

static inline __attribute__((always_inline)) bool eat_hex(struct slice *text, uint64_t *value)
{
	struct slice digits = take_run(text, hex_bytes);

	if (UNLIKELY(!digits.len || digits.len > 16))
		return false;
	*value = digits.len <= 8
			 ? hex_value(digits.at, digits.len)
			 : hex_value(digits.at, digits.len - 8) << 32 | hex_value(digits.at + digits.len - 8, 8);
	return true;
}

/*
 * Reads a number such as "12.345" as a fixed-point value with @digits decimals. @step gets the value of its last digit.
 * A number with no point is not scaled, and its @step is 0.
 */
static inline __attribute__((always_inline)) bool eat_fraction(struct slice *text, unsigned digits, uint64_t *value,
							       uint32_t *step)
{
	static const uint32_t powers[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000 };
	uint64_t part;

	*step = 0;
	if (!eat_decimal(text, value))
		return false;
	if (!eat(text, '.'))
		return *value <= INT64_MAX;
	size_t count = eat_long_decimal(text, &part);

	if (!count || count > digits || *value >= (uint64_t)INT64_MAX / powers[digits])
		return false;
	*step = powers[digits - count];
	*value = *value * powers[digits] + part * *step;
	return true;
}
