#include "loader/print/expr.h"

const struct expr *expr_chosen(const struct expr *expr, struct slice payload)
{
	while (expr->kind == EXPR_CHOICE) {
		uint64_t condition;

		if (!expr_integer(expr->operands[0], payload, &condition))
			return NULL;
		expr = expr->operands[condition ? 1 : 2];
	}
	return expr;
}

static bool evaluate_binary(const struct expr *expr, struct slice payload, uint64_t *value)
{
	uint64_t left, right;

	if (!expr_integer(expr->operands[0], payload, &left))
		return false;
	if ((expr->operation == OP_AND && !left) || (expr->operation == OP_OR && left)) {
		*value = !!left;
		return true;
	}
	return expr_integer(expr->operands[1], payload, &right) &&
	       operator_apply(expr->operation, left, right, expr->operands[0]->type.is_signed, value);
}

static bool evaluate_untyped(const struct expr *expr, struct slice payload, uint64_t *value)
{
	const struct expr *first = expr->operands[0];
	struct slice bytes;

	switch (expr->kind) {
	case EXPR_CONSTANT:
		*value = expr->value;
		return true;
	case EXPR_FIELD:
		return field_integer(expr->field, payload, value);
	case EXPR_CAST:
		return expr_integer(first, payload, value);
	case EXPR_BINARY:
		return evaluate_binary(expr, payload, value);
	case EXPR_CHOICE:
		first = expr_chosen(expr, payload);
		return first && expr_integer(first, payload, value);
	case EXPR_ELEMENT:
		if (!expr_bytes(first, payload, &bytes) || bytes.len < expr->type.size)
			return false;
		*value = load_unsigned(bytes.at, expr->type.size, first->swap);
		return true;
	case EXPR_LENGTH:
		if (!expr_bytes(first, payload, &bytes))
			return false;
		*value = bytes.len;
		return true;
	case EXPR_BYTE_SWAP:
		if (!expr_integer(first, payload, value))
			return false;
		*value = __builtin_bswap64(*value) >> (64 - 8 * expr->type.size);
		return true;
	default:
		return false;
	}
}

bool expr_evaluate(const struct expr *expr, struct slice payload, uint64_t *value)
{
	if (!evaluate_untyped(expr, payload, value))
		return false;
	*value = extend(*value, expr->type.size, expr->type.is_signed);
	return true;
}

bool expr_bytes(const struct expr *expr, struct slice payload, struct slice *bytes)
{
	uint64_t skipped;

	expr = expr_chosen(expr, payload);
	if (!expr)
		return false;
	switch (expr->kind) {
	case EXPR_LITERAL:
		*bytes = expr->text;
		return true;
	case EXPR_FIELD_BYTES:
		return field_bytes(expr->field, payload, bytes);
	case EXPR_BYTES_FROM:
		if (!expr_bytes(expr->operands[0], payload, bytes) ||
		    !expr_integer(expr->operands[1], payload, &skipped) || skipped > bytes->len / expr->type.size)
			return false;
		*bytes = slice_from(*bytes, skipped * expr->type.size);
		return true;
	default:
		return false;
	}
}
