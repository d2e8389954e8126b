/*
 * These functions make expression nodes, with C's typing rules and constant folding. They never fail: nonsense gives an
 * unknown value.
 */
#pragma once

#include "loader/print/expr.h"

/* A name that a format leaves undefined, and that was therefore looked for in the BTF. */
struct free_name {
	struct slice name;
	const struct free_name *next;
};

struct builder {
	struct arena *arena;
	const struct event_type *type;
	unsigned long_size;
	bool swap;
	const struct free_name *free_names; /* the latest is first */
};

/* This is a type as a cast or a declaration names it. */
struct type_name {
	struct c_type base;
	unsigned pointers;
	bool is_void, is_bool;
};

static const struct c_type c_int = { 4, true };

/* Finish and keep a node whose kind, class, type and operands are filled in. */
const struct expr *build_node(struct builder *builder, struct expr node);

const struct expr *build_unknown(struct builder *builder);
const struct expr *build_constant(struct builder *builder, uint64_t value, struct c_type type);
const struct expr *build_literal(struct builder *builder, struct slice text);
const struct expr *build_field(struct builder *builder, const struct field *field);
const struct expr *build_field_bytes(struct builder *builder, const struct field *field);
const struct expr *build_cast(struct builder *builder, struct type_name to, const struct expr *operand);
const struct expr *build_unary(struct builder *builder, char operation, const struct expr *operand);
const struct expr *build_binary(struct builder *builder, enum binary_operator operation, const struct expr *left,
				const struct expr *right);
const struct expr *build_choice(struct builder *builder, const struct expr *condition, const struct expr *yes,
				const struct expr *no);
