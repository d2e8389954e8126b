/*
 * The arguments of a print format are typed C expressions. Their trees are immutable, their constants are folded, and
 * evaluating one checks every read. What only the running kernel knew, such as `jiffies`, evaluates to "unknown".
 */
#pragma once

#include "base/containers/arena.h"
#include "loader/event/type.h"
#include "loader/kernel/c_type.h"
#include "loader/print/operator.h"

enum expr_kind {
	EXPR_UNKNOWN,
	/* These give integers. */
	EXPR_CONSTANT,
	EXPR_FIELD,
	EXPR_CAST,
	EXPR_BINARY,  /* the unary operators are written with these too */
	EXPR_ELEMENT, /* the first element of operand 0 */
	EXPR_LENGTH,  /* of operand 0, in bytes */
	EXPR_BYTE_SWAP,
	/* This is ?:, which gives what its branches give. */
	EXPR_CHOICE,
	/* These give bytes. */
	EXPR_LITERAL,
	EXPR_FIELD_BYTES,
	EXPR_BYTES_FROM, /* operand 0, advanced by operand 1 elements */
	/* These give text, as the kernel's helpers of the same names do. */
	EXPR_SYMBOLIC,
	EXPR_FLAGS,
	EXPR_HEX,   /* bytes, count; @text separates them */
	EXPR_ARRAY, /* bytes, count, element size */
	EXPR_BITMASK,
	EXPR_STACK,	   /* longs: a count, and then the frames */
	EXPR_FOREIGN_CALL, /* a helper that we do not have; @text is its name */
};

enum value_class { VALUE_INTEGER, VALUE_BYTES, VALUE_TEXT };

struct named_value {
	uint64_t value;
	struct slice name; /* safe to display, with readable slack */
};

enum { EXPR_MAX_OPERANDS = 4, EXPR_MAX_WEIGHT = 2000, UNKNOWN_STRIDE = 255, EXPR_LATER_FIELDS = 63 };

struct expr {
	enum expr_kind kind;
	enum value_class class;
	enum binary_operator operation;
	struct c_type type; /* of the integer, or of each element of the bytes */
	uint8_t stride;	    /* of an integer that is a pointer: the size of what it points at, or UNKNOWN_STRIDE */
	bool swap;	    /* the elements of the bytes are in the other order */
	bool has_unknown;
	unsigned weight; /* the nodes that evaluating it may visit, which bounds time and recursion */
	uint64_t fields; /* bit n is set if it reads field n; the last bit stands for all the later fields */
	const struct expr *operands[EXPR_MAX_OPERANDS];
	uint64_t value;
	const struct field *field;
	struct slice text;
	const struct named_value *names;
	size_t name_count;
};

static inline uint64_t expr_field_bit(const struct event_type *type, const struct field *field)
{
	return UINT64_C(1) << MIN(field - type->fields, EXPR_LATER_FIELDS);
}

/* These two return false if the value is unknown, undefined, or outside the payload. */
bool expr_evaluate(const struct expr *expr, struct slice payload, uint64_t *value);
bool expr_bytes(const struct expr *expr, struct slice payload, struct slice *bytes);

static inline __attribute__((always_inline)) bool expr_integer(const struct expr *expr, struct slice payload,
							       uint64_t *value)
{
	return LIKELY(expr->kind == EXPR_FIELD) ? field_integer(expr->field, payload, value)
						: expr_evaluate(expr, payload, value);
}

/* Follows conditions to the branch that applies. Returns NULL if a condition is unknown. */
const struct expr *expr_chosen(const struct expr *expr, struct slice payload);
