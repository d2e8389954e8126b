/* C's binary operators, as print formats and filters both use them. */
#pragma once

#include "base/text/slice.h"

enum binary_operator {
	OP_OR,
	OP_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_BIT_AND,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_AT_MOST,
	OP_GREATER,
	OP_AT_LEAST,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
};

bool operator_by_spelling(struct slice spelling, enum binary_operator *operation);

/* 1 for ||, and higher for each that binds more tightly. */
unsigned operator_precedence(enum binary_operator operation);

static inline bool operator_compares(enum binary_operator operation)
{
	return operation >= OP_EQUAL && operation <= OP_AT_LEAST;
}

/* @order is negative, zero or positive as the left side is less than, equal to or greater than the right. */
bool operator_holds(enum binary_operator comparison, int order);

/* In 64 bits, wrapping. False where C leaves it undefined: division by zero, or too long a shift. */
bool operator_apply(enum binary_operator operation, uint64_t left, uint64_t right, bool is_signed, uint64_t *result);
