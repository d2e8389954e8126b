/*
 * How a value in a text is spelt, and so whether it is a number. The spellings of all of a field's values are merged,
 * and the field is a number only if none of them casts doubt on the base, the sign or the unit.
 */
#pragma once

#include "base/text/tokens.h"

enum {
	VALUE_IS_TEXT = 1 << 0,
	VALUE_IS_SIGNED = 1 << 1,
	VALUE_IS_HEX = 1 << 2,
	VALUE_IS_FUNCTION = 1 << 3,
	VALUE_IS_LIST = 1 << 4,	    /* a text that spells out an array, as "{1,0x2}" */
	VALUE_IS_HEX_LIST = 1 << 5, /* likewise, as "ff, 1" */
	VALUE_IS_HUGE = 1 << 6,	    /* too large for a signed number */
	/* A text such as "050" or "1f", which shows that the field's plain digits need not be decimal. */
	VALUE_CASTS_DOUBT = 1 << 7,
};

/* The unit of a number that has none. Any higher one is a hash of the unit's name. */
enum { UNIT_OF_NO_NUMBER, UNIT_NONE };

struct spelling {
	uint8_t traits;
	uint16_t unit;
};

/* The result does not depend on the order of the merges. */
static inline void spelling_merge(struct spelling *sum, struct spelling other)
{
	sum->traits |= other.traits;
	if (LIKELY(sum->unit == other.unit) || !other.unit)
		return;
	if (sum->unit)
		sum->traits |= VALUE_CASTS_DOUBT;
	sum->unit = MAX(sum->unit, other.unit);
}

/* Could a field's numbers be taken for others than were meant? */
static inline bool spelling_is_doubtful(struct spelling merged)
{
	return merged.traits & VALUE_CASTS_DOUBT || (merged.traits & VALUE_IS_SIGNED && merged.traits & VALUE_IS_HUGE);
}

static inline bool key_ends_with(struct slice key, const char *suffix)
{
	return eat_last(&key, suffix);
}

/* Returns how many bytes at the start of @text are a unit, with any space before it. It may be 0. */
size_t unit_length(struct slice text);

/* Only spelling_read() calls this. */
struct spelling spelling_read_unusual(struct slice key, struct slice text, uint64_t *number);

/* Reads the whole of @text as the value of @key. @number is valid unless it is text. */
static inline __attribute__((always_inline)) struct spelling spelling_read(struct slice key, struct slice text,
									   uint64_t *number)
{
	struct slice rest = text;
	bool is_hex = slice_eat(&rest, "0x");
	bool is_plain =
		is_hex ? eat_hex(&rest, number) : (peek(rest) != '0' || rest.len == 1) && eat_decimal(&rest, number);

	/* Most texts plainly begin as no number does. */
	if (!is_plain && (uint8_t)peek(text) > 'F' && (peek(text) < 'a' || peek(text) > 'f') && peek(text) != '{')
		return (struct spelling){ .traits = VALUE_IS_TEXT };
	if (UNLIKELY(!is_plain || rest.len))
		return spelling_read_unusual(key, text, number);
	return (struct spelling){ .traits = (is_hex ? VALUE_IS_HEX : 0) | (*number > INT64_MAX ? VALUE_IS_HUGE : 0),
				  .unit = UNIT_NONE };
}
