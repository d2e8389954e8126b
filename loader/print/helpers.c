#include "loader/print/helpers.h"

#include "base/containers/vec.h"
#include "base/text/escape.h"
#include "loader/btf/btf_index.h"
#include "loader/event/target.h"

/* A helper's shape says how its arguments are parsed. */
enum shape {
	SHAPE_FIELD, /* (field name) */
	SHAPE_TABLE, /* (value, [separator,] { value, "name" }...) */
	SHAPE_PLAIN, /* (@arguments expressions) */
	SHAPE_FIRST, /* its value is that of its first argument */
	SHAPE_ZERO,
	SHAPE_SECONDS,	   /* the whole seconds of some nanoseconds */
	SHAPE_SUBSECOND,   /* the nanoseconds that remain */
	SHAPE_WHOLE_ARRAY, /* (field name, element size) */
	SHAPE_HEX_DUMP,
};

static const struct helper {
	const char *name;
	enum shape shape;
	enum expr_kind kind;
	unsigned arguments;
	uint8_t size; /* of its integer argument; 0 is a long */
	const char *separator;
} helpers[] = {
	{ .name = "__get_str", .shape = SHAPE_FIELD, .kind = EXPR_FIELD_BYTES },
	{ .name = "__get_rel_str", .shape = SHAPE_FIELD, .kind = EXPR_FIELD_BYTES },
	{ .name = "__get_dynamic_array", .shape = SHAPE_FIELD, .kind = EXPR_FIELD_BYTES },
	{ .name = "__get_rel_dynamic_array", .shape = SHAPE_FIELD, .kind = EXPR_FIELD_BYTES },
	{ .name = "__get_sockaddr", .shape = SHAPE_FIELD, .kind = EXPR_FIELD_BYTES },
	{ .name = "__get_rel_sockaddr", .shape = SHAPE_FIELD, .kind = EXPR_FIELD_BYTES },
	{ .name = "__get_dynamic_array_len", .shape = SHAPE_FIELD, .kind = EXPR_LENGTH },
	{ .name = "__get_rel_dynamic_array_len", .shape = SHAPE_FIELD, .kind = EXPR_LENGTH },
	{ .name = "__get_bitmask", .shape = SHAPE_FIELD, .kind = EXPR_BITMASK },
	{ .name = "__get_rel_bitmask", .shape = SHAPE_FIELD, .kind = EXPR_BITMASK },
	{ .name = "__get_cpumask", .shape = SHAPE_FIELD, .kind = EXPR_BITMASK },
	{ .name = "__get_rel_cpumask", .shape = SHAPE_FIELD, .kind = EXPR_BITMASK },
	{ .name = "__get_stacktrace", .shape = SHAPE_FIELD, .kind = EXPR_STACK },
	{ .name = "__print_symbolic", .shape = SHAPE_TABLE, .kind = EXPR_SYMBOLIC },
	{ .name = "__print_symbolic_u64", .shape = SHAPE_TABLE, .kind = EXPR_SYMBOLIC, .size = 8 },
	{ .name = "__print_flags", .shape = SHAPE_TABLE, .kind = EXPR_FLAGS },
	{ .name = "__print_flags_u64", .shape = SHAPE_TABLE, .kind = EXPR_FLAGS, .size = 8 },
	{ .name = "__print_hex", .shape = SHAPE_PLAIN, .kind = EXPR_HEX, .arguments = 2, .separator = " " },
	{ .name = "__print_hex_str", .shape = SHAPE_PLAIN, .kind = EXPR_HEX, .arguments = 2, .separator = "" },
	{ .name = "__print_array", .shape = SHAPE_PLAIN, .kind = EXPR_ARRAY, .arguments = 3 },
	{ .name = "__print_dynamic_array", .shape = SHAPE_WHOLE_ARRAY },
	{ .name = "__print_hex_dump", .shape = SHAPE_HEX_DUMP },
	{ .name = "__print_ns_to_secs", .shape = SHAPE_SECONDS },
	{ .name = "__print_ns_without_secs", .shape = SHAPE_SUBSECOND },
	{ .name = "__fswab16", .shape = SHAPE_PLAIN, .kind = EXPR_BYTE_SWAP, .arguments = 1, .size = 2 },
	{ .name = "__fswab32", .shape = SHAPE_PLAIN, .kind = EXPR_BYTE_SWAP, .arguments = 1, .size = 4 },
	{ .name = "__fswab64", .shape = SHAPE_PLAIN, .kind = EXPR_BYTE_SWAP, .arguments = 1, .size = 8 },
	{ .name = "__builtin_bswap16", .shape = SHAPE_PLAIN, .kind = EXPR_BYTE_SWAP, .arguments = 1, .size = 2 },
	{ .name = "__builtin_bswap32", .shape = SHAPE_PLAIN, .kind = EXPR_BYTE_SWAP, .arguments = 1, .size = 4 },
	{ .name = "__builtin_bswap64", .shape = SHAPE_PLAIN, .kind = EXPR_BYTE_SWAP, .arguments = 1, .size = 8 },
	{ .name = "__builtin_expect", .shape = SHAPE_FIRST },
	{ .name = "__builtin_constant_p", .shape = SHAPE_ZERO },
};

/* Kernels before 4.1 leave these names in their formats, and their values have never changed. */
static const struct {
	const char *name;
	unsigned value;
} constants[] = {
	{ "HI_SOFTIRQ", 0 },
	{ "TIMER_SOFTIRQ", 1 },
	{ "NET_TX_SOFTIRQ", 2 },
	{ "NET_RX_SOFTIRQ", 3 },
	{ "BLOCK_SOFTIRQ", 4 },
	{ "BLOCK_IOPOLL_SOFTIRQ", 5 },
	{ "IRQ_POLL_SOFTIRQ", 5 },
	{ "TASKLET_SOFTIRQ", 6 },
	{ "SCHED_SOFTIRQ", 7 },
	{ "HRTIMER_SOFTIRQ", 8 },
	{ "RCU_SOFTIRQ", 9 },
	{ "HRTIMER_NORESTART", 0 },
	{ "HRTIMER_RESTART", 1 },
	{ "false", 0 },
	{ "true", 1 },
	{ "NULL", 0 },
};

/* Common formats name these variables, which would have the BTF read in vain. */
static const char *const variables[] = { "jiffies",   "vmemmap_base",  "page_offset_base",
					 "phys_base", "memstart_addr", "_stext" };

static bool is_variable(struct slice name)
{
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (slice_is(name, variables[i]))
			return true;
	return false;
}

/* An enum's constant is an int if it fits one. */
static struct c_type type_of_constant(struct enum_constant constant)
{
	if (constant.is_negative)
		return (struct c_type){ .size = (int64_t)constant.value < INT32_MIN ? 8 : 4, .is_signed = true };
	return (struct c_type){ .size = constant.value > UINT32_MAX ? 8 : 4, .is_signed = constant.value <= INT32_MAX };
}

static const struct expr *constant_from_btf(struct builder *builder, struct slice name)
{
	struct target *target = builder->type->target;
	struct free_name noted = { .name = name, .next = builder->free_names };
	struct enum_constant constant;

	if (!target->load_btf || is_variable(name))
		return build_unknown(builder);
	builder->free_names = arena_copy(builder->arena, &noted, sizeof(noted));
	if (!btf_index_constant(target_btf(target), name, &constant))
		return build_unknown(builder);
	return build_constant(builder, constant.value, type_of_constant(constant));
}

const struct expr *helper_constant(struct builder *builder, struct slice name)
{
	for (size_t i = 0; i < COUNT_OF(constants); i++)
		if (slice_is(name, constants[i].name))
			return build_constant(builder, constants[i].value, c_int);
	return constant_from_btf(builder, name);
}

static const struct expr *parse_field_bytes(struct parser *parser)
{
	const struct field *field = type_declared_field(parser->builder.type, parser->lexer.token.text);

	lexer_advance(&parser->lexer);
	return field ? build_field_bytes(&parser->builder, field) : build_unknown(&parser->builder);
}

static struct slice displayable(struct builder *builder, const struct expr *literal)
{
	SCOPED(text) escaped = { 0 };

	escape_for_display(&escaped, literal->kind == EXPR_LITERAL ? literal->text : slice_of(""));
	return arena_slice(builder->arena, text_slice(&escaped));
}

static void parse_table(struct parser *parser, const struct helper *helper, struct expr *node)
{
	struct builder *builder = &parser->builder;
	struct type_name word = { .base = { helper->size ? helper->size : (uint8_t)builder->long_size, false } };
	VEC(struct named_value) names = { 0 }, names_without_btf = { 0 };
	bool lacks_constant = false;

	node->operands[0] = build_cast(builder, word, parser_argument(parser));
	if (helper->kind == EXPR_FLAGS && parser_expect(parser, ","))
		node->text = displayable(builder, parser_argument(parser));
	while (!parser->has_failed && lexer_eat(&parser->lexer, ",") && lexer_eat(&parser->lexer, "{")) {
		const struct free_name *earlier = builder->free_names;
		const struct expr *value = build_cast(builder, word, parser_argument(parser));
		bool needs_btf = builder->free_names != earlier;
		const struct expr *name = lexer_eat(&parser->lexer, ",") ? parser_argument(parser) : value;

		parser_expect(parser, "}");
		lacks_constant |= needs_btf && value->kind != EXPR_CONSTANT;
		/* An enum that the kernel left as a name has no value that we could match, unless the BTF has it. */
		if (value->kind != EXPR_CONSTANT || name->kind != EXPR_LITERAL)
			continue;
		vec_push(names, (struct named_value){ value->value, displayable(builder, name) });
		if (!needs_btf)
			vec_push(names_without_btf, *vec_last(names));
	}
	/* The BTF has no module's enums. If it has only some of the names, those may be another enum's. */
	node->name_count = lacks_constant ? names_without_btf.count : names.count;
	node->names = arena_copy(builder->arena, lacks_constant ? names_without_btf.at : names.at,
				 node->name_count * sizeof(*names.at));
	vec_free(names);
	vec_free(names_without_btf);
}

/* Returns the number of arguments. Only the first EXPR_MAX_OPERANDS are kept. */
static unsigned parse_arguments(struct parser *parser, struct expr *node)
{
	unsigned count = 0;

	if (lexer_at(&parser->lexer, ")"))
		return 0;
	do {
		const struct expr *argument = parser_argument(parser);

		if (count < EXPR_MAX_OPERANDS)
			node->operands[count] = argument;
		count++;
	} while (!parser->has_failed && lexer_eat(&parser->lexer, ","));
	return count;
}

static const struct expr *parse_plain(struct parser *parser, const struct helper *helper, struct expr node)
{
	struct builder *builder = &parser->builder;

	if (parse_arguments(parser, &node) != helper->arguments)
		return build_unknown(builder);
	if (helper->kind == EXPR_BYTE_SWAP) {
		node.class = VALUE_INTEGER;
		node.type = (struct c_type){ helper->size, false };
	}
	if (helper->separator)
		node.text = slice_of(helper->separator);
	return build_node(builder, node);
}

static const struct expr *parse_whole_array(struct parser *parser)
{
	struct builder *builder = &parser->builder;
	const struct expr *bytes = parse_field_bytes(parser);
	const struct expr *length = build_node(builder, (struct expr){ .kind = EXPR_LENGTH, .operands = { bytes } });

	parser_expect(parser, ",");
	const struct expr *size = parser_argument(parser);

	return build_node(builder,
			  (struct expr){ .kind = EXPR_ARRAY,
					 .class = VALUE_TEXT,
					 .swap = builder->swap,
					 .operands = { bytes, build_binary(builder, OP_DIVIDE, length, size), size } });
}

/* We keep the bytes and their count, and leave out the layout, which would take several lines. */
static const struct expr *parse_hex_dump(struct parser *parser)
{
	struct expr node = { .kind = EXPR_HEX, .class = VALUE_TEXT, .text = slice_of(" ") };

	for (int layout_arguments = 4; layout_arguments > 0; layout_arguments--) {
		lexer_skip_argument(&parser->lexer);
		parser_expect(parser, ",");
	}
	return parse_arguments(parser, &node) == 3 ? build_node(&parser->builder, node)
						   : build_unknown(&parser->builder);
}

static const struct expr *parse_known(struct parser *parser, const struct helper *helper)
{
	struct builder *builder = &parser->builder;
	struct expr node = { .kind = helper->kind, .class = VALUE_TEXT, .swap = builder->swap };

	switch (helper->shape) {
	case SHAPE_FIELD:
		node.operands[0] = parse_field_bytes(parser);
		if (helper->kind == EXPR_LENGTH)
			node.class = VALUE_INTEGER;
		return helper->kind == EXPR_FIELD_BYTES ? node.operands[0] : build_node(builder, node);
	case SHAPE_TABLE:
		parse_table(parser, helper, &node);
		return build_node(builder, node);
	case SHAPE_PLAIN:
		return parse_plain(parser, helper, node);
	case SHAPE_FIRST:
		return parse_arguments(parser, &node) ? node.operands[0] : build_unknown(builder);
	case SHAPE_SECONDS:
	case SHAPE_SUBSECOND:
		return build_binary(builder, helper->shape == SHAPE_SECONDS ? OP_DIVIDE : OP_REMAINDER,
				    parser_argument(parser), build_constant(builder, 1000000000, c_int));
	case SHAPE_WHOLE_ARRAY:
		return parse_whole_array(parser);
	case SHAPE_HEX_DUMP:
		return parse_hex_dump(parser);
	default:
		parse_arguments(parser, &node);
		return build_constant(builder, 0, c_int);
	}
}

static const struct expr *parse_foreign(struct parser *parser, struct slice name)
{
	struct expr node = { .kind = EXPR_FOREIGN_CALL, .class = VALUE_TEXT, .text = name };

	return parse_arguments(parser, &node) <= EXPR_MAX_OPERANDS ? build_node(&parser->builder, node)
								   : build_unknown(&parser->builder);
}

const struct expr *helper_parse_call(struct parser *parser, struct slice name)
{
	const struct helper *helper = NULL;

	for (size_t i = 0; i < COUNT_OF(helpers) && !helper; i++)
		if (slice_is(name, helpers[i].name))
			helper = &helpers[i];
	const struct expr *call = helper ? parse_known(parser, helper) : parse_foreign(parser, name);

	parser_expect(parser, ")");
	return call;
}
