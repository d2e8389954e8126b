/*
 * The wire format of protocol buffers: a message is a list of numbered fields. As with a cursor, failure is sticky.
 *
 * A number is loaded eight bytes at a time, so every message must be followed by readable slack, as in a struct text.
 */
#pragma once

#include "base/io/varint.h"
#include "base/text/text.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

enum { WIRE_TYPE_BITS = 3 };

#define WIRE_TAG(number, type) ((number) << WIRE_TYPE_BITS | (type))

struct wire {
	const char *at, *end;
	bool has_failed;
};

/* A field of bytes has the value 0, and any other has no bytes. So a field of an unexpected type reads as absent. */
struct wire_field {
	uint32_t number;
	enum wire_type type;
	uint64_t value;
	struct slice bytes;
};

#define WIRE_INLINE static inline __attribute__((always_inline))

WIRE_INLINE struct wire wire_of(struct slice message)
{
	return (struct wire){ .at = message.at, .end = message.len ? message.at + message.len : message.at };
}

WIRE_INLINE bool wire_fail(struct wire *wire)
{
	wire->has_failed = true;
	wire->at = wire->end;
	return false;
}

/* Takes a varint of nine or ten bytes, whose first eight hold @low. */
WIRE_INLINE uint64_t wire_long_varint(struct wire *wire, uint64_t low)
{
	uint8_t ninth = (uint8_t)wire->at[8], tenth = ninth < 0x80 ? 0 : (uint8_t)wire->at[9];
	ptrdiff_t size = ninth < 0x80 ? 9 : 10;

	if (size > wire->end - wire->at || tenth >= 0x80)
		return wire_fail(wire);
	wire->at += size;
	return low | (uint64_t)(ninth & 0x7f) << 56 | (uint64_t)tenth << 63;
}

WIRE_INLINE uint64_t wire_varint(struct wire *wire)
{
	if (UNLIKELY(wire->at >= wire->end))
		return wire_fail(wire);
	if ((uint8_t)*wire->at < 0x80)
		return (uint8_t)*wire->at++;
	uint64_t word = load_u64(wire->at, HOST_IS_BIG_ENDIAN), last_bytes = ~word & 0x8080808080808080;

	/* This keeps the bytes up to the last, and then closes the gaps between their groups of seven bits. */
	word &= (last_bytes ^ (last_bytes - 1)) & 0x7f7f7f7f7f7f7f7f;
	word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
	word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
	word = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
	if (UNLIKELY(!last_bytes))
		return wire_long_varint(wire, word);
	wire->at += __builtin_ctzll(last_bytes) / 8 + 1;
	return LIKELY(wire->at <= wire->end) ? word : wire_fail(wire);
}

WIRE_INLINE struct slice wire_take(struct wire *wire, uint64_t size)
{
	if (UNLIKELY(size > (uint64_t)(wire->end - wire->at))) {
		wire_fail(wire);
		return (struct slice){ .at = wire->end };
	}
	wire->at += size;
	return (struct slice){ .at = wire->at - size, .len = (size_t)size };
}

/* Returns false at the end of the message, or if what follows is not a whole field. */
WIRE_INLINE bool wire_next(struct wire *wire, struct wire_field *field)
{
	if (wire->at >= wire->end)
		return false;
	uint64_t tag = wire_varint(wire);

	*field =
		(struct wire_field){ .number = (uint32_t)tag >> WIRE_TYPE_BITS, .type = tag & 7, .bytes.at = wire->at };
	if (field->type == WIRE_VARINT) {
		field->value = wire_varint(wire);
	} else if (LIKELY(field->type == WIRE_BYTES)) {
		field->bytes = wire_take(wire, wire_varint(wire));
	} else if (field->type == WIRE_FIXED64 || field->type == WIRE_FIXED32) {
		unsigned size = field->type == WIRE_FIXED64 ? 8 : 4;

		field->value = load_unsigned(wire_take(wire, size).at, size, HOST_IS_BIG_ENDIAN);
	} else {
		return wire_fail(wire);
	}
	return LIKELY(!wire->has_failed && field->number && tag <= UINT32_MAX) || wire_fail(wire);
}

/* Runs its body for each field of the @message, up to any fault. Leave it with `return`, not with `break`. */
#define wire_each(field, message)                                                              \
	for (struct wire field##_wire = wire_of(message); field##_wire.at < field##_wire.end;) \
		for (struct wire_field field; wire_next(&field##_wire, &field);)

/* Returns the last field with that number. If there is none, the result has the number 0. */
static inline struct wire_field wire_find(struct slice message, uint32_t number)
{
	struct wire_field found = { .bytes.at = message.at };

	wire_each(field, message)
		if (field.number == number)
			found = field;
	return found;
}

static inline uint64_t wire_number(struct slice message, uint32_t number)
{
	return wire_find(message, number).value;
}

static inline struct slice wire_bytes(struct slice message, uint32_t number)
{
	return wire_find(message, number).bytes;
}

static inline double wire_double(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}
