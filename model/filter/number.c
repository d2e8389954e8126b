#include "model/filter/number.h"

static uint64_t magnitude_of(struct number number)
{
	return number.is_negative ? -number.bits : number.bits;
}

bool number_from_magnitude(uint64_t magnitude, bool is_negative, struct number *result)
{
	*result = (struct number){ .bits = is_negative ? -magnitude : magnitude,
				   .is_negative = is_negative && magnitude };
	return !is_negative || magnitude <= (uint64_t)INT64_MAX + 1;
}

static bool add(uint64_t a, bool is_a_negative, uint64_t b, bool is_b_negative, struct number *result)
{
	if (is_a_negative == is_b_negative)
		return a + b >= a && number_from_magnitude(a + b, is_a_negative, result);
	return a < b ? number_from_magnitude(b - a, is_b_negative, result)
		     : number_from_magnitude(a - b, is_a_negative, result);
}

bool number_apply(enum binary_operator operation, struct number a, struct number b, struct number *result)
{
	uint64_t left = magnitude_of(a), right = magnitude_of(b), bits;

	switch (operation) {
	case OP_ADD:
	case OP_SUBTRACT:
		return add(left, a.is_negative, right, b.is_negative != (operation == OP_SUBTRACT), result);
	case OP_MULTIPLY:
		return !__builtin_mul_overflow(left, right, &bits) &&
		       number_from_magnitude(bits, a.is_negative != b.is_negative, result);
	case OP_DIVIDE:
		return right && number_from_magnitude(left / right, a.is_negative != b.is_negative, result);
	case OP_REMAINDER:
		return right && number_from_magnitude(left % right, a.is_negative, result);
	default:
		/* The rest work on 64 bits. */
		if (!operator_apply(operation, a.bits, b.bits, a.is_negative, &bits))
			return false;
		*result = number_of(bits, operation == OP_BIT_AND ? a.is_negative && b.is_negative
								  : a.is_negative || b.is_negative);
		return true;
	}
}
