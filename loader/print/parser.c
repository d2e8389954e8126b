#include "loader/print/parser.h"

#include "loader/print/helpers.h"

enum { MAX_DEPTH = 200 };

static const struct expr *parse_expression(struct parser *parser);
static const struct expr *parse_unary(struct parser *parser);

static const struct expr *fail(struct parser *parser)
{
	parser->has_failed = true;
	return build_unknown(&parser->builder);
}

bool parser_expect(struct parser *parser, const char *text)
{
	parser->has_failed |= !lexer_eat(&parser->lexer, text);
	return !parser->has_failed;
}

void parser_string(struct parser *parser, struct text *out)
{
	for (; parser->lexer.token.kind == TOKEN_STRING; lexer_advance(&parser->lexer))
		token_unescape(parser->lexer.token, out);
}

static const struct expr *parse_number(struct parser *parser)
{
	struct slice suffix = parser->lexer.token.text;
	bool is_decimal = suffix.at[0] != '0';
	struct c_type type = c_int;
	unsigned longs = 0;
	uint64_t value;

	lexer_advance(&parser->lexer);
	if (!slice_eat_number(&suffix, 0, &value))
		return fail(parser);
	for (size_t i = 0; i < suffix.len; i++) {
		if ((suffix.at[i] | 0x20) == 'u')
			type.is_signed = false;
		else if ((suffix.at[i] | 0x20) == 'l')
			type.size = (uint8_t)(longs++ ? 8 : parser->builder.long_size);
		else
			return fail(parser);
	}
	/* As in C, a constant that does not fit its type becomes wider, or unsigned. */
	if (value > (is_decimal && type.is_signed ? INT32_MAX : UINT32_MAX))
		type.size = 8;
	if (value > (type.size == 8 ? INT64_MAX : INT32_MAX))
		type.is_signed = false;
	return build_constant(&parser->builder, value, type);
}

static const struct expr *parse_quoted(struct parser *parser)
{
	SCOPED(text) text = { 0 };

	if (parser->lexer.token.kind == TOKEN_STRING) {
		parser_string(parser, &text);
		return build_literal(&parser->builder, text_slice(&text));
	}
	token_unescape(parser->lexer.token, &text);
	lexer_advance(&parser->lexer);
	return text.len == 1 ? build_constant(&parser->builder, (uint8_t)text.at[0], c_int) : fail(parser);
}

static bool is_typeof(struct slice word)
{
	return slice_is(word, "typeof") || slice_is(word, "__typeof__") || slice_is(word, "__auto_type");
}

static bool at_known_type(const struct parser *parser, const struct lexer *lexer)
{
	struct slice word = lexer->token.text;

	return lexer->token.kind == TOKEN_NAME &&
	       (c_type_keyword(word) || is_typeof(word) || c_type_by_name(word, parser->builder.long_size).size);
}

/* In a declaration the last word is the variable's name, which is left unread. */
static struct type_name parse_type(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	struct type_name type = { 0 };
	SCOPED(text) words = { 0 };

	while (!parser->has_failed && (lexer->token.kind == TOKEN_NAME || lexer_at(lexer, "*"))) {
		struct slice word = lexer->token.text;
		struct lexer next = *lexer;

		lexer_advance(&next);
		if (lexer_at(&next, "="))
			break;
		*lexer = next;
		if (slice_is(word, "*")) {
			type.pointers++;
		} else if (is_typeof(word) && lexer_at(lexer, "(")) {
			const struct expr *example = parse_unary(parser);

			type.base = example->has_unknown ? (struct c_type){ 0 } : example->type;
		} else if (!slice_is(word, "const")) {
			type.is_void |= slice_is(word, "void");
			type.is_bool |= slice_is(word, "bool") || slice_is(word, "_Bool");
			text_printf(&words, "%.*s ", SLICE_ARGS(word));
		}
	}
	if (words.len)
		type.base = c_type_by_name(text_slice(&words), parser->builder.long_size);
	return type;
}

/* The parser is at "(". We do not know the kernel's typedefs, so "(name)" counts as a cast if an operand follows it. */
static bool at_cast(const struct parser *parser)
{
	struct lexer ahead = parser->lexer;

	lexer_advance(&ahead);
	if (at_known_type(parser, &ahead))
		return true;
	if (ahead.token.kind != TOKEN_NAME)
		return false;
	lexer_advance(&ahead);
	if (lexer_eat(&ahead, "*"))
		return lexer_at(&ahead, ")") || lexer_at(&ahead, "*");
	return lexer_eat(&ahead, ")") && ((ahead.token.kind != TOKEN_END && ahead.token.kind != TOKEN_PUNCTUATION) ||
					  lexer_at(&ahead, "(") || lexer_at(&ahead, "~") || lexer_at(&ahead, "!"));
}

static struct type_name parse_cast(struct parser *parser)
{
	lexer_advance(&parser->lexer);
	struct type_name type = parse_type(parser);

	parser_expect(parser, ")");
	return type;
}

static bool at_declaration(const struct parser *parser)
{
	struct lexer ahead = parser->lexer;

	lexer_advance(&ahead);
	return at_known_type(parser, &parser->lexer) ||
	       (parser->lexer.token.kind == TOKEN_NAME && ahead.token.kind == TOKEN_NAME);
}

/* Parses what follows "({": declarations, and then the value. */
static const struct expr *parse_statements(struct parser *parser)
{
	unsigned outer_locals = parser->local_count;
	const struct expr *value = NULL;

	while (!parser->has_failed && !lexer_eat(&parser->lexer, "}")) {
		if (at_declaration(parser)) {
			struct type_name type = parse_type(parser);
			struct local local = { .name = parser->lexer.token.text };

			lexer_advance(&parser->lexer);
			parser_expect(parser, "=");
			local.value = build_cast(&parser->builder, type, parse_expression(parser));
			if (parser->local_count == MAX_LOCALS)
				return fail(parser);
			parser->locals[parser->local_count++] = local;
		} else if (value && value->kind == EXPR_FOREIGN_CALL) {
			return fail(parser); /* the call was made for side effects that we cannot know */
		} else {
			value = parse_expression(parser);
		}
		parser_expect(parser, ";");
	}
	parser->local_count = outer_locals;
	return value ? value : fail(parser);
}

static const struct expr *parse_field(struct parser *parser)
{
	SCOPED(text) name = { 0 };

	text_add(&name, parser->lexer.token.text);
	lexer_advance(&parser->lexer);
	/* The common fields are the members of the record's header: REC->ent.pid is common_pid. */
	if (slice_is(text_slice(&name), "ent") && lexer_eat(&parser->lexer, ".")) {
		name.len = 0;
		text_printf(&name, "common_%.*s", SLICE_ARGS(parser->lexer.token.text));
		lexer_advance(&parser->lexer);
	}
	const struct field *field = type_declared_field(parser->builder.type, text_slice(&name));

	return field ? build_field(&parser->builder, field) : build_unknown(&parser->builder);
}

/* Consumes "REC->" or "(REC)->". */
static bool eat_record(struct lexer *lexer)
{
	struct lexer ahead = *lexer;
	bool is_enclosed = lexer_eat(&ahead, "(");

	if (!lexer_eat(&ahead, "REC") || (is_enclosed && !lexer_eat(&ahead, ")")) || !lexer_eat(&ahead, "->"))
		return false;
	*lexer = ahead;
	return true;
}

static const struct expr *parse_name(struct parser *parser)
{
	struct slice name = parser->lexer.token.text;

	lexer_advance(&parser->lexer);
	if (lexer_eat(&parser->lexer, "("))
		return helper_parse_call(parser, name);
	for (unsigned i = parser->local_count; i-- > 0;)
		if (slice_equal(name, parser->locals[i].name))
			return parser->locals[i].value;
	return helper_constant(&parser->builder, name);
}

static const struct expr *parse_primary(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;

	if (eat_record(lexer))
		return parse_field(parser);
	if (lexer->token.kind == TOKEN_NUMBER)
		return parse_number(parser);
	if (lexer->token.kind == TOKEN_STRING || lexer->token.kind == TOKEN_CHARACTER)
		return parse_quoted(parser);
	if (lexer->token.kind == TOKEN_NAME)
		return parse_name(parser);
	if (!parser_expect(parser, "("))
		return fail(parser);
	const struct expr *inner = lexer_eat(lexer, "{") ? parse_statements(parser) : parse_expression(parser);

	parser_expect(parser, ")");
	return inner;
}

static const struct expr *parse_postfix(struct parser *parser)
{
	struct builder *builder = &parser->builder;
	const struct expr *expr = parse_primary(parser);

	while (!parser->has_failed && lexer_eat(&parser->lexer, "[")) {
		expr = build_unary(builder, '*', build_binary(builder, OP_ADD, expr, parse_expression(parser)));
		parser_expect(parser, "]");
	}
	return expr;
}

static const struct expr *parse_sizeof(struct parser *parser)
{
	unsigned long_size = parser->builder.long_size;
	uint32_t size;

	if (lexer_at(&parser->lexer, "(") && at_cast(parser)) {
		struct type_name type = parse_cast(parser);

		size = type.pointers ? long_size : type.base.size;
	} else {
		const struct expr *operand = parse_unary(parser);

		if (operand->field)
			size = operand->field->place == PLACE_FIXED ? operand->field->size : 0;
		else
			size = operand->class == VALUE_INTEGER && !operand->has_unknown ? operand->type.size : 0;
	}
	return size ? build_constant(&parser->builder, size, (struct c_type){ (uint8_t)long_size, false })
		    : build_unknown(&parser->builder);
}

static const struct expr *parse_prefixed(struct parser *parser)
{
	struct token token = parser->lexer.token;

	if (token.kind == TOKEN_PUNCTUATION && token.text.len == 1 && strchr("!~-+*&", token.text.at[0])) {
		lexer_advance(&parser->lexer);
		return build_unary(&parser->builder, token.text.at[0], parse_unary(parser));
	}
	if (lexer_eat(&parser->lexer, "sizeof"))
		return parse_sizeof(parser);
	if (lexer_at(&parser->lexer, "(") && at_cast(parser)) {
		struct type_name type = parse_cast(parser);

		return build_cast(&parser->builder, type, parse_unary(parser));
	}
	return parse_postfix(parser);
}

/* Every recursion passes through here, so that its depth is bounded. */
static const struct expr *nested(struct parser *parser, const struct expr *(*parse)(struct parser *))
{
	if (parser->has_failed || parser->depth == MAX_DEPTH)
		return fail(parser);
	parser->depth++;
	const struct expr *expr = parse(parser);
	parser->depth--;
	return expr;
}

static const struct expr *parse_unary(struct parser *parser)
{
	return nested(parser, parse_prefixed);
}

/* This is precedence climbing: it consumes the operators whose precedence is at least @lowest. */
static const struct expr *parse_binary(struct parser *parser, unsigned lowest)
{
	const struct expr *left = parse_unary(parser);
	enum binary_operator operation;

	while (!parser->has_failed && parser->lexer.token.kind == TOKEN_PUNCTUATION &&
	       operator_by_spelling(parser->lexer.token.text, &operation) && operator_precedence(operation) >= lowest) {
		lexer_advance(&parser->lexer);
		left = build_binary(&parser->builder, operation, left,
				    parse_binary(parser, operator_precedence(operation) + 1));
	}
	return left;
}

static const struct expr *parse_expression(struct parser *parser)
{
	const struct expr *condition = parse_binary(parser, 1);

	if (!lexer_eat(&parser->lexer, "?"))
		return condition;
	const struct expr *yes = lexer_at(&parser->lexer, ":") ? condition : nested(parser, parse_expression);

	parser_expect(parser, ":");
	return build_choice(&parser->builder, condition, yes, nested(parser, parse_expression));
}

const struct expr *parser_argument(struct parser *parser)
{
	struct lexer start = parser->lexer;
	const struct lexer *lexer = &parser->lexer;
	unsigned locals = parser->local_count;

	if (parser->has_failed)
		return fail(parser);
	const struct expr *expr = parse_expression(parser);

	if (!parser->has_failed &&
	    (lexer->token.kind == TOKEN_END || lexer_at(lexer, ",") || lexer_at(lexer, ")") || lexer_at(lexer, "}")))
		return expr;
	parser->has_failed = false;
	parser->has_skipped = true;
	parser->local_count = locals;
	parser->lexer = start;
	lexer_skip_argument(&parser->lexer);
	return build_unknown(&parser->builder);
}
