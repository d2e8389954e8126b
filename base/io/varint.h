/* A varint (LEB128) takes as few bytes as it needs: seven bits in each, the lowest first, on every machine. */
#pragma once

#include "base/text/text.h"

enum { LONGEST_VARINT = 10 };

/* Writes to memory that has room, and returns where the varint ends. */
static inline __attribute__((always_inline)) char *store_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return at;
}

static inline void text_varint(struct text *out, uint64_t value)
{
	char *end = store_varint(text_room(out, LONGEST_VARINT), value);

	out->len = (size_t)(end - out->at);
}

/* This is zigzag encoding: the sign goes in the lowest bit, so small negative numbers are short too. */
static inline void text_signed_varint(struct text *out, int64_t value)
{
	text_varint(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

/* Appends the length, and then the bytes. */
static inline void text_counted(struct text *out, struct slice bytes)
{
	text_varint(out, bytes.len);
	text_add(out, bytes);
}

/* This reads varints. As with a cursor, failure is sticky: after one, all reads give zero or nothing. */
struct varints {
	struct slice rest;
	bool has_failed;
};

static inline uint64_t varints_fail(struct varints *in)
{
	in->has_failed = true;
	in->rest.len = 0;
	return 0;
}

static inline uint64_t varint_take(struct varints *in)
{
	uint64_t value = 0;

	for (unsigned shift = 0; in->rest.len && shift < 64; shift += 7) {
		uint8_t byte = (uint8_t)*in->rest.at++;

		in->rest.len--;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	return varints_fail(in);
}

static inline int64_t varint_take_signed(struct varints *in)
{
	uint64_t value = varint_take(in);

	return (int64_t)(value >> 1 ^ -(value & 1));
}

static inline uint64_t varint_take_below(struct varints *in, uint64_t limit)
{
	uint64_t value = varint_take(in);

	return value < limit ? value : varints_fail(in);
}

/*
 * Reads a count of items that take at least @item_size bytes each. It fails if that many cannot follow, so the result
 * can safely size an allocation.
 */
static inline size_t varint_take_count(struct varints *in, size_t item_size)
{
	uint64_t count = varint_take(in);

	return (size_t)(count <= in->rest.len / item_size ? count : varints_fail(in));
}

static inline struct slice varint_take_counted(struct varints *in)
{
	size_t len = varint_take_count(in, 1);
	struct slice bytes = { in->rest.at, len };

	in->rest = (struct slice){ bytes.at + len, in->rest.len - len };
	return bytes;
}
