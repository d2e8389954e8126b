#include "loader/print/build.h"

const struct expr *build_node(struct builder *builder, struct expr node)
{
	uint64_t value;

	node.weight = 1;
	node.has_unknown = node.kind == EXPR_UNKNOWN;
	if (!node.type.size)
		node.type = c_int;
	if (node.field)
		node.fields = expr_field_bit(builder->type, node.field);
	for (size_t i = 0; i < EXPR_MAX_OPERANDS && node.operands[i]; i++) {
		node.weight += node.operands[i]->weight;
		node.fields |= node.operands[i]->fields;
		node.has_unknown |= node.operands[i]->has_unknown;
	}
	if (node.weight > EXPR_MAX_WEIGHT)
		return build_unknown(builder);
	if (node.operands[0] && node.class == VALUE_INTEGER && !node.fields &&
	    expr_evaluate(&node, slice_of(""), &value))
		node = (struct expr){
			.kind = EXPR_CONSTANT, .type = node.type, .stride = node.stride, .weight = 1, .value = value
		};
	return arena_copy(builder->arena, &node, sizeof(node));
}

const struct expr *build_unknown(struct builder *builder)
{
	return build_node(builder, (struct expr){ .kind = EXPR_UNKNOWN });
}

const struct expr *build_constant(struct builder *builder, uint64_t value, struct c_type type)
{
	return build_node(builder, (struct expr){ .kind = EXPR_CONSTANT,
						  .type = type,
						  .value = extend(value, type.size, type.is_signed) });
}

const struct expr *build_literal(struct builder *builder, struct slice text)
{
	return build_node(builder, (struct expr){ .kind = EXPR_LITERAL,
						  .class = VALUE_BYTES,
						  .type = { 1, false },
						  .text = arena_slice(builder->arena, text) });
}

const struct expr *build_field_bytes(struct builder *builder, const struct field *field)
{
	return build_node(builder, (struct expr){ .kind = EXPR_FIELD_BYTES,
						  .class = VALUE_BYTES,
						  .type = { field->element_size, field->is_signed },
						  .swap = field->swap,
						  .field = field });
}

const struct expr *build_field(struct builder *builder, const struct field *field)
{
	if (field->kind != FIELD_INTEGER)
		return build_field_bytes(builder, field);
	bool is_byte_pointer = strstr(field->declared_type, "void *") || strstr(field->declared_type, "char *");
	unsigned pointer_stride = is_byte_pointer ? 1 : UNKNOWN_STRIDE;

	return build_node(builder, (struct expr){ .kind = EXPR_FIELD,
						  .type = { field->element_size, field->is_signed },
						  .stride = field->is_pointer ? pointer_stride : 0,
						  .field = field });
}

static const struct expr *convert(struct builder *builder, const struct expr *operand, struct c_type to, uint8_t stride)
{
	if (operand->type.size == to.size && operand->type.is_signed == to.is_signed && operand->stride == stride)
		return operand;
	return build_node(builder,
			  (struct expr){ .kind = EXPR_CAST, .type = to, .stride = stride, .operands = { operand } });
}

static const struct expr *cast_to_pointer(struct builder *builder, struct type_name to, const struct expr *operand)
{
	struct c_type address = { (uint8_t)builder->long_size, false };
	struct c_type base = to.is_void ? (struct c_type){ 1, false } : to.base;
	struct c_type target = to.pointers > 1 ? address : base;

	if (operand->class == VALUE_INTEGER)
		return convert(builder, operand, address, target.size ? target.size : UNKNOWN_STRIDE);
	if (operand->class == VALUE_TEXT || !target.size)
		return operand;
	return build_node(builder, (struct expr){ .kind = EXPR_BYTES_FROM,
						  .class = VALUE_BYTES,
						  .type = target,
						  .swap = builder->swap,
						  .operands = { operand, build_constant(builder, 0, c_int) } });
}

const struct expr *build_cast(struct builder *builder, struct type_name to, const struct expr *operand)
{
	if (to.pointers)
		return cast_to_pointer(builder, to, operand);
	/* A typedef that we do not know is nearly always the type that the value has already. */
	if (!to.base.size || operand->kind == EXPR_FOREIGN_CALL)
		return operand;
	if (operand->class != VALUE_INTEGER)
		return build_unknown(builder);
	if (to.is_bool)
		return build_binary(builder, OP_UNEQUAL, operand, build_constant(builder, 0, c_int));
	return convert(builder, operand, to.base, 0);
}

static struct c_type promoted(struct c_type type)
{
	return type.size < c_int.size ? c_int : type;
}

static struct c_type common_type(struct c_type a, struct c_type b)
{
	a = promoted(a);
	b = promoted(b);
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return (struct c_type){ a.size, a.is_signed && b.is_signed };
}

const struct expr *build_unary(struct builder *builder, char operation, const struct expr *operand)
{
	switch (operation) {
	case '!':
		return build_binary(builder, OP_EQUAL, operand, build_constant(builder, 0, c_int));
	case '~':
		return build_binary(builder, OP_BIT_XOR, operand, build_constant(builder, UINT64_MAX, c_int));
	case '-':
		return build_binary(builder, OP_SUBTRACT, build_constant(builder, 0, c_int), operand);
	case '*':
		if (operand->class != VALUE_BYTES)
			return build_unknown(builder);
		return build_node(
			builder, (struct expr){ .kind = EXPR_ELEMENT, .type = operand->type, .operands = { operand } });
	case '&':
		if (operand->kind == EXPR_ELEMENT)
			return operand->operands[0];
		return operand->field ? build_field_bytes(builder, operand->field) : build_unknown(builder);
	default:
		return operand;
	}
}

static const struct expr *pointer_arithmetic(struct builder *builder, enum binary_operator operation,
					     const struct expr *left, const struct expr *right)
{
	struct c_type offset = { (uint8_t)builder->long_size, true };

	if (!left->stride || left->stride == UNKNOWN_STRIDE)
		return build_unknown(builder);
	const struct expr *stride = build_constant(builder, left->stride, offset);
	const struct expr *address = convert(builder, left, offset, 0);
	const struct expr *other = convert(builder, right, offset, 0);

	if (right->stride)
		return build_binary(builder, OP_DIVIDE, build_binary(builder, operation, address, other), stride);
	return convert(builder,
		       build_binary(builder, operation, address, build_binary(builder, OP_MULTIPLY, other, stride)),
		       left->type, left->stride);
}

const struct expr *build_binary(struct builder *builder, enum binary_operator operation, const struct expr *left,
				const struct expr *right)
{
	struct expr node = { .kind = EXPR_BINARY, .operation = operation, .type = c_int, .operands = { left, right } };

	if (operation == OP_ADD && left->class == VALUE_BYTES && right->class == VALUE_INTEGER)
		return build_node(builder, (struct expr){ .kind = EXPR_BYTES_FROM,
							  .class = VALUE_BYTES,
							  .type = left->type,
							  .swap = left->swap,
							  .operands = { left, right } });
	if (left->class != VALUE_INTEGER || right->class != VALUE_INTEGER)
		return build_unknown(builder);
	if ((operation == OP_ADD || operation == OP_SUBTRACT) && (left->stride || right->stride))
		return pointer_arithmetic(builder, operation, left, right);
	if (operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT) {
		node.type = promoted(left->type);
	} else if (operation != OP_AND && operation != OP_OR) {
		struct c_type common = common_type(left->type, right->type);

		node.operands[0] = convert(builder, left, common, 0);
		node.operands[1] = convert(builder, right, common, 0);
		if (!operator_compares(operation))
			node.type = common;
	}
	return build_node(builder, node);
}

const struct expr *build_choice(struct builder *builder, const struct expr *condition, const struct expr *yes,
				const struct expr *no)
{
	enum value_class class = MAX(yes->class, no->class);
	struct c_type type = class == VALUE_INTEGER ? common_type(yes->type, no->type) : yes->type;

	/* An array is never a null pointer. */
	if (condition->class != VALUE_INTEGER)
		return condition->class == VALUE_BYTES ? yes : build_unknown(builder);
	if (condition->kind == EXPR_CONSTANT) {
		const struct expr *chosen = condition->value ? yes : no;

		return class == VALUE_INTEGER ? convert(builder, chosen, type, chosen->stride) : chosen;
	}
	return build_node(builder, (struct expr){ .kind = EXPR_CHOICE,
						  .class = class,
						  .type = type,
						  .stride = MAX(yes->stride, no->stride),
						  .swap = builder->swap,
						  .operands = { condition, yes, no } });
}
