/* This module has C's binary operators, which print formats and filters both use. */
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

/* Returns 1 for ||, and more for operators that bind more tightly. */
unsigned operator_precedence(enum binary_operator operation);

static inline bool operator_compares(enum binary_operator operation)
{
	return operation >= OP_EQUAL && operation <= OP_AT_LEAST;
}

/* @order is negative, zero or positive as the left side is less than, equal to or greater than the right. */
bool operator_holds(enum binary_operator comparison, int order);

/* The arithmetic has 64 bits and wraps. Returns false for a division by zero, or a shift by 64 or more. */
bool operator_apply(enum binary_operator operation, uint64_t left, uint64_t right, bool is_signed, uint64_t *result);
