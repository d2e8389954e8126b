#include "loader/print/operator.h"

#include "base/memory.h"

static const struct {
	const char *spelling;
	unsigned precedence;
} operators[] = {
	[OP_OR] = { "||", 1 },		[OP_AND] = { "&&", 2 },	     [OP_BIT_OR] = { "|", 3 },
	[OP_BIT_XOR] = { "^", 4 },	[OP_BIT_AND] = { "&", 5 },   [OP_EQUAL] = { "==", 6 },
	[OP_UNEQUAL] = { "!=", 6 },	[OP_LESS] = { "<", 7 },	     [OP_AT_MOST] = { "<=", 7 },
	[OP_GREATER] = { ">", 7 },	[OP_AT_LEAST] = { ">=", 7 }, [OP_SHIFT_LEFT] = { "<<", 8 },
	[OP_SHIFT_RIGHT] = { ">>", 8 }, [OP_ADD] = { "+", 9 },	     [OP_SUBTRACT] = { "-", 9 },
	[OP_MULTIPLY] = { "*", 10 },	[OP_DIVIDE] = { "/", 10 },   [OP_REMAINDER] = { "%", 10 },
};

bool operator_by_spelling(struct slice spelling, enum binary_operator *operation)
{
	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		if (slice_is(spelling, operators[i].spelling)) {
			*operation = (enum binary_operator)i;
			return true;
		}
	}
	return false;
}

unsigned operator_precedence(enum binary_operator operation)
{
	return operators[operation].precedence;
}

bool operator_holds(enum binary_operator comparison, int order)
{
	switch (comparison) {
	case OP_EQUAL:
		return order == 0;
	case OP_UNEQUAL:
		return order != 0;
	case OP_LESS:
		return order < 0;
	case OP_AT_MOST:
		return order <= 0;
	case OP_GREATER:
		return order > 0;
	default:
		return order >= 0;
	}
}

static bool divide(bool wants_remainder, uint64_t left, uint64_t right, bool is_signed, uint64_t *result)
{
	if (!right)
		return false;
	if (!is_signed)
		*result = wants_remainder ? left % right : left / right;
	else if ((int64_t)right == -1) /* dividing INT64_MIN by -1 would trap */
		*result = wants_remainder ? 0 : -left;
	else
		*result = (uint64_t)(wants_remainder ? (int64_t)left % (int64_t)right : (int64_t)left / (int64_t)right);
	return true;
}

bool operator_apply(enum binary_operator operation, uint64_t left, uint64_t right, bool is_signed, uint64_t *result)
{
	switch (operation) {
	case OP_OR:
		*result = left || right;
		return true;
	case OP_AND:
		*result = left && right;
		return true;
	case OP_BIT_OR:
		*result = left | right;
		return true;
	case OP_BIT_XOR:
		*result = left ^ right;
		return true;
	case OP_BIT_AND:
		*result = left & right;
		return true;
	case OP_ADD:
		*result = left + right;
		return true;
	case OP_SUBTRACT:
		*result = left - right;
		return true;
	case OP_MULTIPLY:
		*result = left * right;
		return true;
	case OP_SHIFT_LEFT:
		*result = left << (right & 63);
		return right < 64;
	case OP_SHIFT_RIGHT:
		*result = is_signed ? (uint64_t)((int64_t)left >> (right & 63)) : left >> (right & 63);
		return right < 64;
	case OP_DIVIDE:
	case OP_REMAINDER:
		return divide(operation == OP_REMAINDER, left, right, is_signed, result);
	default: {
		bool is_less = is_signed ? (int64_t)left < (int64_t)right : left < right;

		*result = operator_holds(operation, is_less ? -1 : left != right);
		return true;
	}
	}
}
