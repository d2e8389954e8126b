/*
 * The grammar is C's, parsed by precedence climbing, with one addition: where a condition may stand, a selector of
 * events may too, alone or before a colon. A word can be either a selector or a field, so a selector is tried first.
 */
#include "model/filter/parser.h"

#include <ctype.h>
#include <stdio.h>

#include "model/filter/bind.h"
#include "model/filter/functions.h"
#include "model/filter/selector.h"
#include "model/times.h"

enum { MAX_DEPTH = 100, MAX_NODES = 20000 };

enum { PRECEDENCE_ANY = 1, PRECEDENCE_LOGICAL = 2 };

struct infix {
	size_t len; /* 0 if there is no operator here */
	enum binary_operator operation;
	bool is_match;
	enum pattern_kind pattern_kind;
};

static struct node *parse_binary(struct filter_parser *parser, unsigned lowest);

struct node *parser_node(struct filter_parser *parser, struct node node)
{
	node.depth = 1 + MAX(node.left ? node.left->depth : 0, node.right ? node.right->depth : 0);
	if (!node.source.at)
		node.source = node.left ? node.left->source : (struct slice){ parser->source.at + parser->at, 0 };
	if (node.depth > MAX_DEPTH || ++parser->node_count > MAX_NODES)
		error_set(parser->err, parser->at, "the filter is over the limit of %d terms or %d levels", MAX_NODES,
			  MAX_DEPTH);
	return arena_copy(&parser->filter->arena, &node, sizeof(node));
}

struct node *parser_fail(struct filter_parser *parser, const char *where, const char *format, ...)
{
	SCOPED(text) message = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&message, format, arguments);
	va_end(arguments);
	error_set(parser->err, (size_t)(where - parser->source.at), "%s", text_terminated(&message));
	return parser_node(parser, (struct node){ .kind = NODE_NUMBER });
}

struct node *parser_adopt(struct filter_parser *parser, const char *where, const struct error *cause)
{
	return parser_fail(parser, where + cause->offset, "%s", cause->text);
}

/* Skips any spaces, and returns what is left. That is always inside the source, so that errors can point at it. */
static struct slice ahead(struct filter_parser *parser)
{
	while (parser->at < parser->source.len && isspace((unsigned char)parser->source.at[parser->at]))
		parser->at++;
	return (struct slice){ parser->source.at + parser->at, parser->source.len - parser->at };
}

static bool eat(struct filter_parser *parser, const char *text)
{
	struct slice rest = ahead(parser);

	if (!slice_eat(&rest, text))
		return false;
	parser->at += strlen(text);
	return true;
}

static struct slice take(struct filter_parser *parser, size_t len)
{
	struct slice taken = { ahead(parser).at, len };

	parser->at += len;
	return taken;
}

static size_t word_length(struct slice text)
{
	size_t len = 0;

	while (len < text.len && (isalnum((unsigned char)text.at[len]) || text.at[len] == '_' || text.at[len] == '.' ||
				  !isascii(text.at[len])))
		len++;
	return len;
}

/* A name may have an index, and then a suffix: "caller[0].function". */
static struct node *parse_name(struct filter_parser *parser)
{
	struct slice text = ahead(parser);
	struct slice rest = slice_from(text, word_length(text));
	uint64_t index;

	if (slice_eat(&rest, "[")) {
		const char *digits = rest.at;

		if (!slice_eat_number(&rest, 10, &index) || !slice_eat(&rest, "]"))
			return parser_fail(parser, digits, "expected a decimal index from 0 up, and then \"]\"");
		if (rest.len && rest.at[0] == '.')
			rest = slice_from(rest, word_length(rest));
	}
	return bind_name(parser, take(parser, text.len - rest.len));
}

/* A backslash escapes only the quote and itself, so that regular expressions need no doubling. */
static struct node *parse_string(struct filter_parser *parser)
{
	struct slice rest = ahead(parser);
	SCOPED(text) text = { 0 };
	size_t end = 1;

	for (; end < rest.len && rest.at[end] != rest.at[0]; end++) {
		end += rest.at[end] == '\\' && end + 1 < rest.len &&
		       (rest.at[end + 1] == rest.at[0] || rest.at[end + 1] == '\\');
		text_char(&text, rest.at[end]);
	}
	if (end == rest.len)
		return parser_fail(parser, rest.at, "this string has no closing %c", rest.at[0]);
	return parser_node(parser, (struct node){ .kind = NODE_STRING,
						  .source = take(parser, end + 1),
						  .string = arena_slice(&parser->filter->arena, text_slice(&text)) });
}

static struct node *parse_number(struct filter_parser *parser)
{
	struct node node = { .kind = NODE_NUMBER, .source = take(parser, word_length(ahead(parser))) };
	struct slice rest = node.source;
	struct error fault = { 0 };
	int64_t duration;

	if (slice_eat_number(&rest, 0, &node.number.bits) && !rest.len)
		return parser_node(parser, node);
	node.has_unit = node.source.at[node.source.len - 1] == 's';
	node.is_fraction = !node.has_unit && slice_contains(node.source, ".");
	if (!node.has_unit && !node.is_fraction)
		return parser_fail(parser, node.source.at, "\"%.*s\" is not a number of at most 64 bits",
				   SLICE_ARGS(node.source));
	if (!duration_parse(node.source, false, &duration, &fault))
		return parser_adopt(parser, node.source.at, &fault);
	node.number.bits = (uint64_t)duration;
	return parser_node(parser, node);
}

/* A pattern may go without quotes, as in the kernel's "comm ~ kworker*". */
static struct node *parse_pattern(struct filter_parser *parser)
{
	struct slice rest = ahead(parser);
	size_t len = 0;

	if (rest.len && (rest.at[0] == '"' || rest.at[0] == '\''))
		return parse_string(parser);
	while (len < rest.len && !isspace((unsigned char)rest.at[len]) && !strchr(")&|", rest.at[len]))
		len++;
	if (!len)
		return parser_fail(parser, rest.at, "expected a pattern in quotes");
	return parser_node(
		parser, (struct node){ .kind = NODE_STRING, .source = take(parser, len), .string = { rest.at, len } });
}

/* Parses the kernel's list of CPUs, which follows "CPUS{". */
static struct node *parse_set(struct filter_parser *parser, struct node *left)
{
	bool *members = arena_alloc(&parser->filter->arena, MAX_CPUS);

	do {
		struct slice rest = ahead(parser);
		uint64_t first = MAX_CPUS;

		slice_eat_number(&rest, 10, &first);
		uint64_t last = first;

		if ((slice_eat(&rest, "-") && !slice_eat_number(&rest, 10, &last)) || last < first || last >= MAX_CPUS)
			return parser_fail(parser, ahead(parser).at,
					   "expected a CPU under %d or a range of them, as in 0,2-4", MAX_CPUS);
		memset(members + first, true, last - first + 1);
		parser->at = parser->source.len - rest.len;
	} while (eat(parser, ",") || eat(parser, ":"));
	if (!eat(parser, "}"))
		return parser_fail(parser, ahead(parser).at, "expected a comma or the end of the list");
	parser->filter->has_comparison = true;
	return parser_node(
		parser, (struct node){ .kind = NODE_IN_SET,
				       .left = left->builtin == BUILTIN_TASK ? left : bind_operand(parser, left, NULL),
				       .members = members });
}

static bool at_logical_boundary(struct slice rest)
{
	rest = slice_trim(rest);
	while (slice_eat(&rest, ")"))
		rest = slice_trim(rest);
	return !rest.len || slice_eat(&rest, "&&") || slice_eat(&rest, "||");
}

static struct node *selector_node(struct filter_parser *parser, struct slice text, const bool *members)
{
	bool has_stack = false, has_all = true;

	for (size_t i = TYPE_FIRST_EVENT; i < parser->catalog->types.count; i++) {
		has_stack |= members[i] && type_is_stack(parser->catalog->types.at[i]);
		has_all &= members[i];
	}
	parser->filter->names_stacks |= has_stack && !has_all;
	return parser_node(parser, (struct node){ .kind = NODE_SELECTOR, .source = text, .members = members });
}

/* The colon's expression runs to the end, or to the enclosing parenthesis. */
static struct node *parse_scope(struct filter_parser *parser, struct node *selector)
{
	const bool *outer = parser->scope;

	parser->scope = selector->members;
	selector->next = bind_operand(parser, parse_binary(parser, PRECEDENCE_ANY), NULL);
	parser->scope = outer;
	return parser_node(
		parser, (struct node){ .kind = NODE_ALL, .is_chain = true, .left = selector, .right = selector->next });
}

/* Tries the next @len bytes as a function's name, which a colon follows. Returns NULL if they are not one. */
static struct node *try_function(struct filter_parser *parser, size_t len)
{
	bool *members = arena_alloc(&parser->filter->arena, parser->catalog->types.count);
	struct function_scope function = { .name = { ahead(parser).at, len }, .members = members };

	function.prototype = parser->scope ? NULL : function_find(parser->catalog, function.name, members);
	if (!function.prototype)
		return NULL;
	struct node *selector = selector_node(parser, take(parser, len), members);

	eat(parser, ":");
	return function_scope_bind(parser, &function, parse_scope(parser, selector));
}

/* Returns false if none of the @members is in scope. */
static bool narrow_to_scope(const struct filter_parser *parser, bool *members)
{
	bool has_any = false;

	for (size_t i = 0; i < parser->catalog->types.count; i++)
		has_any |= members[i] &= parser->scope[i];
	return has_any;
}

/* Tries the next @len bytes as a selector that stands alone or before a colon. Returns NULL if they are not one. */
static struct node *try_selector(struct filter_parser *parser, size_t len, struct error *fault)
{
	struct slice rest = ahead(parser);
	struct slice after = slice_trim(slice_from(rest, len));
	bool has_colon = after.len && after.at[0] == ':';

	if (!has_colon && (!at_logical_boundary(after) || rest.at[len - 1] == ':'))
		return NULL;
	bool *members = arena_alloc(&parser->filter->arena, parser->catalog->types.count);

	if (!selector_resolve(parser->catalog, (struct slice){ rest.at, len }, members, fault))
		return has_colon ? try_function(parser, len) : NULL;
	if (parser->scope && !narrow_to_scope(parser, members))
		return parser_fail(
			parser, rest.at,
			"%.*s is not among the events before the colon; end the colon's expression with parentheses",
			(int)len, rest.at);
	struct node *selector = selector_node(parser, take(parser, len), members);

	return has_colon && eat(parser, ":") ? parse_scope(parser, selector) : selector;
}

/* Returns NULL, with nothing consumed, if what is ahead is a value. */
static struct node *parse_selector(struct filter_parser *parser)
{
	struct slice rest = ahead(parser);
	struct slice run = { rest.at, selector_length(rest) };
	struct error fault = { 0 };
	bool stands_alone = at_logical_boundary(slice_from(rest, run.len));
	bool is_field = stands_alone && bind_is_field(parser, run);

	if ((is_field && parser->scope) || (stands_alone && bind_is_builtin(run)))
		return NULL;
	struct node *node = run.len ? try_selector(parser, run.len, &fault) : NULL;

	/* In "sched:sched_switch:next_pid==0" the last colon that follows a selector begins the expression. */
	for (size_t len = run.len; !node && len-- > 1;) {
		struct error shorter = { 0 };

		if (run.at[len] != ':')
			continue;
		/* "sched:sched_swich" is a mistyped event, not an expression. */
		if (fault.is_set &&
		    (!slice_contains((struct slice){ run.at, len }, ":") || slice_contains(slice_from(run, len), ",")))
			break;
		node = try_selector(parser, len, &shorter);
		if (!fault.is_set)
			fault = shorter;
	}
	if (node || !fault.is_set)
		return node;
	/* Inside a colon, and for a number, a word that stands alone is a value. */
	if (!slice_contains(run, ":") && (parser->scope || isdigit(run.at[0]) || run.at[0] == '-') && stands_alone)
		return NULL;
	if (is_field)
		return parser_fail(parser, run.at, "%.*s is a field, not an event; compare it, as in %.*s != 0",
				   SLICE_ARGS(run), SLICE_ARGS(run));
	parser->lacks_name = true;
	return parser_adopt(parser, run.at, &fault);
}

static struct node *parse_unary(struct filter_parser *parser, bool is_condition);

static struct node *parse_negation(struct filter_parser *parser, const char *start)
{
	struct node *operand = parse_unary(parser, false);

	/* An event may show -2 as "ENOENT", but -ENOENT is -2 all the same. */
	if (operand->kind == NODE_WORD)
		operand = bind_errno(parser, operand);
	if (operand->kind == NODE_NUMBER) {
		operand->source = (struct slice){ start, (size_t)(parser->source.at + parser->at - start) };
		if (!number_apply(OP_SUBTRACT, number_of(0, false), operand->number, &operand->number))
			return parser_fail(parser, start, "\"%.*s\" is not a number of at most 64 bits",
					   SLICE_ARGS(operand->source));
		return operand;
	}
	return parser_node(parser, (struct node){ .kind = NODE_ARITHMETIC,
						  .source = { start, 1 },
						  .operation = OP_SUBTRACT,
						  .left = parser_node(parser, (struct node){ .kind = NODE_NUMBER }),
						  .right = bind_operand(parser, operand, NULL) });
}

static struct node *parse_group(struct filter_parser *parser, bool is_condition)
{
	bool was_in_value = parser->is_in_value;

	parser->is_in_value |= !is_condition;
	struct node *inner = parse_binary(parser, PRECEDENCE_ANY);

	parser->is_in_value = was_in_value;
	inner->is_enclosed = true;
	return eat(parser, ")") ? inner : parser_fail(parser, ahead(parser).at, "expected an operator or \")\"");
}

static struct node *parse_operand(struct filter_parser *parser, bool is_condition)
{
	struct node *selector = is_condition ? parse_selector(parser) : NULL;
	struct slice rest = ahead(parser);

	if (selector)
		return selector;
	if (eat(parser, "("))
		return parse_group(parser, is_condition);
	if (rest.len && rest.at[0] == '@')
		return parse_named(parser, take(parser, 1 + config_name_length(slice_from(rest, 1))));
	if (eat(parser, "!"))
		return parser_node(
			parser, (struct node){ .kind = NODE_NOT,
					       .source = { rest.at, 1 },
					       .left = bind_operand(parser, parse_unary(parser, is_condition), NULL) });
	if (eat(parser, "~"))
		return parser_node(parser,
				   (struct node){ .kind = NODE_COMPLEMENT,
						  .source = { rest.at, 1 },
						  .left = bind_operand(parser, parse_unary(parser, false), NULL) });
	if (eat(parser, "-"))
		return parse_negation(parser, rest.at);
	if (eat(parser, "+")) {
		struct node *operand = parse_unary(parser, false);

		if (operand->kind == NODE_NUMBER)
			operand->source = (struct slice){ rest.at, (size_t)(parser->source.at + parser->at - rest.at) };
		return operand;
	}
	if (rest.len && (rest.at[0] == '"' || rest.at[0] == '\''))
		return parse_string(parser);
	if (!word_length(rest))
		return parser_fail(parser, rest.at,
				   is_condition ? "expected an event, a field or \"(\""
						: "expected a number, a string or a field");
	if (isdigit((unsigned char)rest.at[0]) || rest.at[0] == '.')
		return parse_number(parser);
	return parse_name(parser);
}

static struct node *parse_unary(struct filter_parser *parser, bool is_condition)
{
	if (parser->err->is_set || parser->depth == MAX_DEPTH)
		return parser_fail(parser, ahead(parser).at, "the filter is over the limit of %d levels", MAX_DEPTH);
	parser->depth++;
	struct node *node = parse_operand(parser, is_condition);
	parser->depth--;
	return node;
}

static struct infix peek_infix(struct filter_parser *parser)
{
	struct slice rest = ahead(parser);
	struct infix infix = { 0 };

	if (slice_eat(&rest, "=~") || slice_eat(&rest, "!~"))
		return (struct infix){ .len = 2,
				       .operation = ahead(parser).at[0] == '!' ? OP_UNEQUAL : OP_EQUAL,
				       .is_match = true,
				       .pattern_kind = PATTERN_REGEX };
	if (slice_eat(&rest, "~"))
		return (struct infix){
			.len = 1, .operation = OP_EQUAL, .is_match = true, .pattern_kind = PATTERN_GLOB
		};
	for (infix.len = MIN(rest.len, 2); infix.len; infix.len--)
		if (operator_by_spelling((struct slice){ rest.at, infix.len }, &infix.operation))
			break;
	return infix;
}

/* A chain of one logical operator is one node, so that a long list costs no depth. */
static struct node *parse_chain(struct filter_parser *parser, struct node *first, enum binary_operator operation)
{
	struct node *last = bind_term(parser, first);
	struct node *chain = parser_node(
		parser,
		(struct node){ .kind = operation == OP_AND ? NODE_ALL : NODE_ANY, .is_chain = true, .left = last });

	do {
		last = last->next = bind_term(parser, parse_binary(parser, operator_precedence(operation) + 1));
		chain->depth = MAX(chain->depth, last->depth + 1);
	} while (!parser->err->is_set && eat(parser, operation == OP_AND ? "&&" : "||"));
	return chain;
}

static bool is_truth(const struct node *node)
{
	return node->kind < NODE_NUMBER;
}

/* In "a & 1 == 1" C's reading and the one that was meant agree. */
static bool is_one_equals_one(const struct node *node)
{
	return node->kind == NODE_COMPARISON && node->operation == OP_EQUAL && node->left->number.bits == 1 &&
	       node->right->number.bits == 1;
}

/* C reads "a & 3 == 2", "1 < a < 3" and "!a == 1" in ways that nobody means. */
static void check_grouping(struct filter_parser *parser, const struct node *left, const struct node *right,
			   struct slice spelling)
{
	const struct node *condition = is_truth(left) ? left : right;

	if (is_truth(left) != is_truth(right) && !condition->is_enclosed &&
	    !(slice_is(spelling, "&") && is_one_equals_one(right)))
		parser_fail(parser, spelling.at,
			    "by C's precedence this %.*s takes the result of a %s; add parentheses",
			    SLICE_ARGS(spelling), condition->kind == NODE_NOT ? "\"!\"" : "comparison");
}

/* In "id == brk" the word is the system call, though some events have a field of that name. */
static struct node *parse_right_side(struct filter_parser *parser, const struct node *left,
				     enum binary_operator operation)
{
	struct slice word = { ahead(parser).at, word_length(ahead(parser)) };

	if ((operation == OP_EQUAL || operation == OP_UNEQUAL) && bind_is_call_name(parser, left, word))
		return parser_node(parser, (struct node){ .kind = NODE_WORD, .source = take(parser, word.len) });
	return parse_binary(parser, operator_precedence(operation) + 1);
}

static struct node *parse_infix(struct filter_parser *parser, struct node *left, struct infix infix)
{
	struct slice spelling = take(parser, infix.len);

	if (infix.is_match)
		return bind_match(parser, left, parse_pattern(parser), infix.pattern_kind,
				  infix.operation == OP_UNEQUAL);
	if (infix.operation == OP_AND || infix.operation == OP_OR)
		return parse_chain(parser, left, infix.operation);
	if (infix.operation == OP_BIT_AND && eat(parser, "CPUS{"))
		return parse_set(parser, left);
	struct node *right = parse_right_side(parser, left, infix.operation);

	check_grouping(parser, left, right, spelling);
	if (operator_compares(infix.operation))
		return bind_comparison(parser, infix.operation, left, right);
	left = bind_operand(parser, left, right);
	return parser_node(parser, (struct node){ .kind = NODE_ARITHMETIC,
						  .operation = infix.operation,
						  .left = left,
						  .right = bind_operand(parser, right, left) });
}

/* Moves past a condition without reading it. One with a colon runs to the end, or to the enclosing parenthesis. */
static void skip_condition(struct filter_parser *parser)
{
	struct slice rest = ahead(parser), run = { rest.at, selector_length(rest) };
	struct slice after = slice_trim(slice_from(rest, run.len));
	bool has_colon = !at_logical_boundary(after) && (slice_contains(run, ":") || after.at[0] == ':');

	for (int depth = 0; (rest = ahead(parser)).len;) {
		if (!depth && (rest.at[0] == ')' || (!has_colon && (slice_eat(&rest, "&&") || slice_eat(&rest, "||")))))
			return;
		depth += (rest.at[0] == '(') - (rest.at[0] == ')');
		if ((rest.at[0] != '"' && rest.at[0] != '\'') || parse_string(parser)->kind != NODE_STRING)
			parser->at++;
	}
}

/*
 * No event has so far what the condition at @start names, so none matches it. The filter is parsed again when one has.
 */
static struct node *parse_unmet_condition(struct filter_parser *parser, size_t start)
{
	bool is_negated = false;

	parser->filter->warning = bind_remark(parser, "%s", parser->err->text);
	*parser->err = (struct error){ 0 };
	parser->lacks_name = false;
	for (parser->at = start; eat(parser, "!");)
		is_negated = !is_negated;
	struct node *none = parser_node(
		parser, (struct node){ .kind = NODE_SELECTOR,
				       .members = arena_alloc(&parser->filter->arena, parser->catalog->types.count) });

	skip_condition(parser);
	return is_negated ? parser_node(parser, (struct node){ .kind = NODE_NOT, .left = none }) : none;
}

/* A condition is an operand of && or ||. */
static struct node *parse_condition(struct filter_parser *parser)
{
	size_t start = parser->at;
	bool had_failed = parser->err->is_set;
	struct node *left = parse_unary(parser, true);

	for (struct infix infix; !parser->err->is_set && (infix = peek_infix(parser)).len &&
				 operator_precedence(infix.operation) > PRECEDENCE_LOGICAL;)
		left = parse_infix(parser, left, infix);
	if (!left->condition.len)
		left->condition = slice_trim((struct slice){ parser->source.at + start, parser->at - start });
	return !had_failed && parser->err->is_set && parser->lacks_name && parser->catalog->is_open_ended
		       ? parse_unmet_condition(parser, start)
		       : left;
}

static struct node *parse_binary(struct filter_parser *parser, unsigned lowest)
{
	bool is_condition = lowest <= PRECEDENCE_LOGICAL + 1 && !parser->is_in_value;
	struct node *left = is_condition ? parse_condition(parser) : parse_unary(parser, false);

	for (struct infix infix; !parser->err->is_set && (infix = peek_infix(parser)).len &&
				 operator_precedence(infix.operation) >= lowest;)
		left = parse_infix(parser, left, infix);
	if (ahead(parser).len && ahead(parser).at[0] == '=' && !peek_infix(parser).len)
		return parser_fail(parser, ahead(parser).at, "expected \"==\"");
	return left;
}

struct node *parse_whole_filter(struct filter_parser *parser)
{
	struct node *root = parse_binary(parser, PRECEDENCE_ANY);

	if (ahead(parser).len)
		parser_fail(parser, ahead(parser).at,
			    ahead(parser).at[0] == ')' ? "this \")\" has no \"(\""
						       : "expected an operator, such as \"==\", \"&&\" or \":\"");
	if (root->kind == NODE_STRING)
		parser_fail(parser, root->source.at, "a string alone is no filter; to look for it, write TEXT =~ %.*s",
			    SLICE_ARGS(root->source));
	return bind_operand(parser, root, NULL);
}

struct node *filter_parse_tree(struct filter *filter, struct slice source, struct error *err)
{
	struct filter_parser parser = {
		.filter = filter, .catalog = &filter->trace->recording->catalog, .source = source, .err = err
	};
	struct node *root = parse_whole_filter(&parser);

	return err->is_set ? NULL : root;
}

struct node *filter_parse_value_tree(struct filter *filter, struct slice source, bool may_be_text, struct error *err)
{
	struct filter_parser parser = { .filter = filter,
					.catalog = &filter->trace->recording->catalog,
					.source = source,
					.is_in_value = true,
					.err = err };
	struct node *root = parse_binary(&parser, PRECEDENCE_ANY);

	if (ahead(&parser).len)
		parser_fail(&parser, ahead(&parser).at, "expected an operator");
	if (root->kind == NODE_WORD)
		root = resolve_word(&parser, root, NULL);
	if (root->builtin == BUILTIN_TASK || root->builtin == BUILTIN_STACK)
		parser_fail(&parser, root->source.at, "an event has more than one %.*s; compare it with something",
			    SLICE_ARGS(root->source));
	if (!may_be_text)
		check_not_whole_array(&parser, root, root);
	struct value_kinds kinds = value_kinds_of(&parser, root);

	if (!may_be_text && kinds.has_doubtful_numbers && !kinds.has_numbers)
		fail_doubtful_number(&parser, root);
	if (!may_be_text && kinds.has_reals && !kinds.has_numbers)
		parser_fail(&parser, root->source.at, "%.*s is a real number, which can be plotted but not summed up",
			    SLICE_ARGS(root->source));
	if (!may_be_text && kinds.has_text && !kinds.has_numbers)
		parser_fail(&parser, root->source.at, "%.*s is text, not a number", SLICE_ARGS(root->source));
	if (root->kind != NODE_FIELD && root->kind != NODE_BUILTIN)
		root = bind_operand(&parser, root, NULL);
	return err->is_set ? NULL : root;
}
