/*
 * This module reads fields out of a packet, at any bit position. A failure is sticky and gives zeros, so callers check
 * once for each event. All work is counted against an allowance, as a few bytes may stand for any number of empty
 * fields.
 */
#pragma once

#include "loader/ctf/nodes.h"

enum ctf_fault { CTF_SOUND, CTF_OVERRUN, CTF_NO_OPTION, CTF_LONG_VARINT, CTF_EXPANDS };

struct ctf_cursor {
	const char *data; /* the packet from byte @origin, with readable slack after @end */
	uint64_t origin;
	uint64_t at, end; /* in bits from the packet's start */
	int64_t allowance;
	enum ctf_fault fault;
	const struct ctf_node *culprit;

	uint64_t roles[CTF_ROLE_COUNT];	   /* the latest value with each role; CTF_TIME has the whole clock */
	uint8_t role_bits[CTF_ROLE_COUNT]; /* 0 where no field has had the role */
	struct slice uuid, buffer_name;	   /* in @data */
	uint64_t registers[CTF_REGISTER_COUNT];
};

bool ctf_fail(struct ctf_cursor *cursor, enum ctf_fault fault, const struct ctf_node *culprit);

/* Describes any fault but CTF_OVERRUN, whose meaning depends on where the end is. Returns false. */
bool ctf_describe_fault(const struct ctf_cursor *cursor, uint64_t offset, struct error *err);

/* Aligns the cursor to a field's start. It fails unless @bits bits follow from there. */
static inline bool ctf_reach(struct ctf_cursor *cursor, uint32_t alignment, uint64_t bits)
{
	uint64_t at = (cursor->at + alignment - 1) & ~(uint64_t)(alignment - 1);

	if (UNLIKELY(at + bits > cursor->end))
		return ctf_fail(cursor, CTF_OVERRUN, NULL);
	cursor->at = at;
	return true;
}

static inline const char *ctf_here(const struct ctf_cursor *cursor)
{
	return cursor->data + (cursor->at / 8 - cursor->origin);
}

/* Reads 1 to 64 bits, which ctf_reach() must have checked. They can straddle nine bytes. */
static inline uint64_t ctf_take_bits(struct ctf_cursor *cursor, unsigned bits, bool is_big_endian)
{
	const char *from = ctf_here(cursor);
	unsigned skipped = cursor->at % 8;
	uint64_t word = load_u64(from, is_big_endian != HOST_IS_BIG_ENDIAN), ninth = (uint8_t)from[8];

	cursor->at += bits;
	if (is_big_endian)
		return (word << skipped | ninth >> (8 - skipped)) >> (64 - bits);
	return (word >> skipped | ninth << 1 << (63 - skipped)) & UINT64_MAX >> (64 - bits);
}

/* Returns the integer, extended to 64 bits. It is also stored in the node's register and roles. */
uint64_t ctf_take_integer(struct ctf_cursor *cursor, const struct ctf_node *node);
double ctf_take_real(struct ctf_cursor *cursor, const struct ctf_node *node);

/* Appends the string as UTF-8. */
void ctf_take_text(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *out);

/* Returns an array's number of elements, after checking that they can fit, and moves to the first. */
uint64_t ctf_take_length(struct ctf_cursor *cursor, const struct ctf_node *array);

/* Reads any field, and sets its registers and roles. It also appends the field as JSON, unless @json is NULL. */
void ctf_take(struct ctf_cursor *cursor, const struct ctf_node *node, struct text *json);
