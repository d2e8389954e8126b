/* A filter's numbers run from -2^63 to 2^64 - 1, so that signed and unsigned fields compare as their values do. */
#pragma once

#include "loader/print/operator.h"

struct number {
	uint64_t bits;
	bool is_negative;
};

static inline struct number number_of(uint64_t bits, bool is_signed)
{
	return (struct number){ .bits = bits, .is_negative = is_signed && (int64_t)bits < 0 };
}

static inline int number_order(struct number a, struct number b)
{
	if (a.is_negative != b.is_negative)
		return a.is_negative ? -1 : 1;
	return (a.bits > b.bits) - (a.bits < b.bits);
}

static inline double number_as_real(struct number number)
{
	return number.is_negative ? (double)(int64_t)number.bits : (double)number.bits;
}

/* Both return false if there is no such number: it is out of range, or comes from a division by zero. */
bool number_from_magnitude(uint64_t magnitude, bool is_negative, struct number *result);
bool number_apply(enum binary_operator operation, struct number a, struct number b, struct number *result);
