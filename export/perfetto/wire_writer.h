/* Writes the fields of protocol buffers, which loader/perfetto/wire.h reads. */
#pragma once

#include "base/io/varint.h"
#include "loader/perfetto/own_form.h"
#include "loader/perfetto/schema.h"
#include "loader/perfetto/wire.h"

/* The bundles have one sequence, and all that is for Perfetto alone has another. */
enum { EVENT_SEQUENCE = FIRST_OWN_SEQUENCE, VIEWER_SEQUENCE };

/* This store_varint() is faster for long numbers, such as times, but may overwrite the bytes that follow. */
WIRE_INLINE char *store_last_varint(char *at, uint64_t value)
{
	if (value < 0x80 || value >> 56)
		return store_varint(at, value);
	unsigned size = (unsigned)(70 - __builtin_clzll(value)) / 7;

	/* This opens a gap after each group of seven bits, and then marks all bytes but the last. */
	value = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;
	value = (value & 0x00003fff00003fff) | (value & 0x0fffc0000fffc000) << 2;
	value = (value & 0x007f007f007f007f) | (value & 0x3f803f803f803f80) << 1;
	store_unsigned(at, value | UINT64_C(0x0080808080808080) >> 8 * (8 - size), sizeof(value), HOST_IS_BIG_ENDIAN);
	return at + size;
}

WIRE_INLINE char *store_tagged(char *at, uint32_t number, enum wire_type type, uint64_t value)
{
	return store_last_varint(store_varint(at, WIRE_TAG(number, type)), value);
}

WIRE_INLINE void put_tagged(struct text *out, uint32_t number, enum wire_type type, uint64_t value)
{
	char *end = store_tagged(text_room(out, 2 * (size_t)LONGEST_VARINT), number, type, value);

	out->len = (size_t)(end - out->at);
}

WIRE_INLINE void put_number(struct text *out, uint32_t number, uint64_t value)
{
	put_tagged(out, number, WIRE_VARINT, value);
}

WIRE_INLINE void put_signed(struct text *out, uint32_t number, int64_t value)
{
	put_number(out, number, (uint64_t)value);
}

static inline void put_fixed64(struct text *out, uint32_t number, uint64_t value)
{
	text_varint(out, WIRE_TAG(number, WIRE_FIXED64));
	text_binary(out, value, sizeof(value), HOST_IS_BIG_ENDIAN);
}

WIRE_INLINE void put_bytes(struct text *out, uint32_t number, struct slice bytes)
{
	put_tagged(out, number, WIRE_BYTES, bytes.len);
	text_add(out, bytes);
}

static inline void put_string(struct text *out, uint32_t number, const char *string)
{
	put_bytes(out, number, slice_of(string));
}

/* Begins a field whose length is not yet known. Returns where its bytes start, for field_end(). */
WIRE_INLINE size_t field_begin(struct text *out, uint32_t number)
{
	put_tagged(out, number, WIRE_BYTES, 0);
	return out->len;
}

/* A length that needs more than one byte moves the field's bytes up. */
WIRE_INLINE void field_end(struct text *out, size_t start)
{
	size_t len = out->len - start;

	for (size_t rest = len >> 7, extra = 1; UNLIKELY(rest); rest >>= 7, extra++)
		if (rest < 0x80)
			text_insert_fill(out, start, 0, (ptrdiff_t)extra);
	store_varint(out->at + start - 1, len);
}

/* Begins a packet that trnav's reader skips. End it with field_end(). */
static inline size_t viewer_packet_begin(struct text *out, int64_t time)
{
	size_t start = field_begin(out, TRACE_PACKET);

	put_signed(out, PACKET_TIMESTAMP, MAX(time, 0));
	put_number(out, PACKET_SEQUENCE, VIEWER_SEQUENCE);
	put_number(out, PACKET_IS_FOR_PERFETTO, true);
	return start;
}
