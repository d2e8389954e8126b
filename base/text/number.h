/*
 * These functions write numbers as text. The inline ones are the hot path of every report, where printf() would cost
 * more than all the rest.
 */
#pragma once

#include "base/io/bytes.h"
#include "base/text/text.h"

/*
 * Returns the eight decimal digits of @value, which is under 10^8, one in each byte and the first in the lowest. They
 * are the values 0 to 9, not characters. The number is split into two groups of four digits, then four of two, then
 * eight of one; each split divides all the groups at once, by a multiplication and a shift.
 */
static inline uint64_t number_eight_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

static inline void number_store(char *to, uint64_t first_in_lowest_byte)
{
	uint64_t ordered = HOST_IS_BIG_ENDIAN ? __builtin_bswap64(first_in_lowest_byte) : first_in_lowest_byte;

	memcpy(to, &ordered, sizeof(ordered));
}

/* @value must be under 10^8. Zeros pad it to @min_digits, which is 1 to 8. */
static inline __attribute__((always_inline)) void text_short_decimal(struct text *text, uint32_t value,
								     unsigned min_digits)
{
	uint64_t digits = number_eight_digits(value);
	unsigned zeros = (unsigned)__builtin_ctzll(digits | 1ULL << (64 - 8 * min_digits)) / 8;

	number_store(text_room(text, 8), (digits | 0x3030303030303030) >> (8 * zeros));
	text->len += 8 - zeros;
}

void text_long_decimal(struct text *text, uint64_t value, unsigned min_digits);

static inline __attribute__((always_inline)) void text_padded_decimal(struct text *text, uint64_t value,
								      unsigned min_digits)
{
	if (LIKELY(value < 100000000 && min_digits <= 8))
		text_short_decimal(text, (uint32_t)value, min_digits);
	else
		text_long_decimal(text, value, min_digits);
}

static inline void text_unsigned(struct text *text, uint64_t value)
{
	text_padded_decimal(text, value, 1);
}

static inline void text_signed(struct text *text, int64_t value)
{
	if (value < 0)
		text_char(text, '-');
	text_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static inline void text_integer(struct text *text, uint64_t value, bool is_signed)
{
	if (is_signed)
		text_signed(text, (int64_t)value);
	else
		text_unsigned(text, value);
}

/*
 * Returns the eight hex digits of @value as characters, the first in the lowest byte. Each nibble is spread into a byte
 * of its own, where adding 6 carries into bit 4 just if the digit is a letter.
 */
static inline uint64_t number_eight_hex_digits(uint32_t value)
{
	uint64_t spread = ((uint64_t)value << 16 | value) & 0x0000ffff0000ffff;

	spread = (spread << 8 | spread) & 0x00ff00ff00ff00ff;
	spread = (spread << 4 | spread) & 0x0f0f0f0f0f0f0f0f;
	uint64_t is_letter = (spread + 0x0606060606060606) >> 4 & 0x0101010101010101;
	return __builtin_bswap64(spread + 0x3030303030303030 + is_letter * ('a' - '0' - 10));
}

/* The digits are in lower case, with no prefix. Zeros pad them to @min_digits, which is 1 to 16. */
static inline __attribute__((always_inline)) void text_hex(struct text *text, uint64_t value, unsigned min_digits)
{
	unsigned needed = (67 - (unsigned)__builtin_clzll(value | 1)) / 4;
	unsigned digits = MAX(needed, min_digits);
	char *room = text_room(text, 16);

	value <<= (64 - 4 * digits) & 63;
	number_store(room, number_eight_hex_digits((uint32_t)(value >> 32)));
	number_store(room + 8, number_eight_hex_digits((uint32_t)value));
	text->len += digits;
}

static inline void text_prefixed_hex(struct text *text, uint64_t value)
{
	text_string(text, "0x");
	text_hex(text, value, 1);
}

/* Writes two digits for each byte, with @separator between bytes unless it is NUL. */
void text_hex_bytes(struct text *text, struct slice bytes, char separator);

/* These format a number for people. They return a struct, so that `grouped(n).text` can be a printf() argument. */
struct short_text {
	char text[40];
};
struct short_text grouped(uint64_t value);   /* 3,267,850 */
struct short_text byte_size(uint64_t bytes); /* 17.8 MB */

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
