/* Comparisons and matches: what their literals mean, and the checks that keep a slip from matching nothing. */
#include <ctype.h>
#include <inttypes.h>

#include "model/filter/bind.h"
#include "model/times.h"

static struct node *word_as_string(struct filter_parser *parser, const struct node *word)
{
	return parser_node(parser,
			   (struct node){ .kind = NODE_STRING, .source = word->source, .string = word->source });
}

static enum binary_operator mirrored(enum binary_operator operation)
{
	switch (operation) {
	case OP_LESS:
		return OP_GREATER;
	case OP_AT_MOST:
		return OP_AT_LEAST;
	case OP_GREATER:
		return OP_LESS;
	case OP_AT_LEAST:
		return OP_AT_MOST;
	default:
		return operation;
	}
}

static bool is_literal(const struct node *node)
{
	return node->kind == NODE_NUMBER || node->kind == NODE_STRING;
}

static bool is_sum(const struct node *node)
{
	return node->kind == NODE_ARITHMETIC && (node->operation == OP_ADD || node->operation == OP_SUBTRACT);
}

static bool is_sum_with_time(const struct node *node)
{
	return is_sum(node) ? is_sum_with_time(node->left) || is_sum_with_time(node->right)
			    : node->builtin == BUILTIN_TIME;
}

static bool lacks_unit(const struct node *node)
{
	return node->kind == NODE_ARITHMETIC ? lacks_unit(node->left) && lacks_unit(node->right)
					     : node->kind == NODE_NUMBER && !node->has_unit;
}

/* Every number that is added to TIME or compared with it is a time as shown. */
static void bind_times(struct filter_parser *parser, struct node *node)
{
	struct error fault = { 0 };
	int64_t time = 0;

	if (is_sum(node)) {
		bind_times(parser, node->left);
		bind_times(parser, node->right);
	} else if (node->kind == NODE_NUMBER && node->source.len) {
		if (!time_parse(parser->filter->trace, node->source, &time, &fault))
			parser_adopt(parser, node->source.at, &fault);
		node->number = (struct number){ .bits = (uint64_t)time, .is_negative = time < 0 };
		node->is_fraction = false;
	} else if (node->kind == NODE_ARITHMETIC && lacks_unit(node) && !trace_is_in_ticks(parser->filter->trace)) {
		parser_fail(parser, node->source.at, "this time needs a unit: s, ms, us or ns");
	}
}

/* A bare word on the right is a name that the field is shown as, an errno, or text as in "comm != bash". */
static struct node *bind_right_word(struct filter_parser *parser, enum binary_operator operation,
				    const struct node *left, struct node *word)
{
	struct value_kinds kinds = value_kinds_of(parser, left);
	struct name_search search =
		left->kind == NODE_FIELD ? search_names(parser, left, word->source, NULL) : (struct name_search){ 0 };
	bool names_symbol = slice_contains(left->source, ".function");
	/* A conditional name has no value under another condition, where != must hold all the same. */
	bool has_value = operation <= OP_UNEQUAL ? search.has_fixed_value : search.found.has_value;

	if (kinds.has_text || names_symbol || (search.longest_prefix == word->source.len && !has_value))
		return word_as_string(parser, word);
	return resolve_word(parser, word, left);
}

/* In "comm == ip" the word may be meant as text, though some event has a field of that name. */
static void check_field_beside_text(struct filter_parser *parser, const struct node *left, const struct node *right)
{
	each_type_in_scope(parser, i) {
		if (binding_is_certain(&right->bindings[i]) &&
		    (left->builtin || binding_is_certain(&left->bindings[i]))) {
			parser->filter->warning = bind_remark(parser, "%.*s is the event's field; text needs quotes",
							      SLICE_ARGS(right->source));
			return;
		}
	}
	parser_fail(parser, right->source.at, "%.*s is a field of other events; text needs quotes",
		    SLICE_ARGS(right->source));
}

void fail_only_address(struct filter_parser *parser, const struct node *field, const struct node *where)
{
	parser_fail(parser, where->source.at, "%.*s is only an address: the recording does not hold its text",
		    SLICE_ARGS(field->source));
}

/* A system call's file name is recorded as an address in the task's memory. */
static void check_has_text(struct filter_parser *parser, const struct node *field, const struct node *where)
{
	struct value_kinds kinds = value_kinds_of(parser, field);

	if (kinds.has_numbers && !kinds.has_plain_numbers && !kinds.has_text &&
	    !search_names(parser, field, slice_of(""), NULL).names_seen)
		fail_only_address(parser, field, where);
}

/*
 * Could a field be shown so without a table of names? That is an address with no prefix, "(nil)", a call that we cannot
 * work out, or a constant string with an escape.
 */
static bool is_shown_without_names(struct slice text)
{
	uint64_t value;

	return slice_contains(text, "(") || slice_contains(text, "\\") ||
	       (text.len >= 8 && slice_eat_number(&text, 16, &value) && !text.len);
}

/* The functions of programs are not known beforehand, as each is read only when an address in it comes up. */
static bool may_point_into_program(const struct filter_parser *parser, const struct node *field)
{
	each_type_in_scope(parser, i) {
		const struct event_type *type = parser->catalog->types.at[i];

		if (field->bindings[i].field &&
		    (type->role == ROLE_SAMPLE ? !!type->target->complete_chain : !!type->target->load_mappings))
			return true;
	}
	return false;
}

static void check_function(struct filter_parser *parser, const struct node *field, const struct node *string)
{
	struct slice offset = string->string;
	struct slice name = slice_cut(&offset, '+');
	const struct target *searched = NULL;
	uint64_t address;

	check_has_text(parser, field, string);
	if (may_point_into_program(parser, field))
		return;
	vec_each(buffer, parser->filter->trace->recording->buffers) {
		if ((*buffer)->target != searched &&
		    symbols_address_of(target_symbols((*buffer)->target), name, &address))
			return;
		searched = (*buffer)->target;
	}
	parser_fail(parser, string->source.at, "%.*s is a number, and no function is called \"%.*s\"",
		    SLICE_ARGS(field->source), SLICE_ARGS(name));
}

/* Text that an integer field is never shown as would silently match nothing. */
static void check_shown_text(struct filter_parser *parser, const struct node *field, const struct node *string)
{
	struct slice rest = string->string;

	if (is_shown_without_names(rest))
		return;
	do {
		struct name_search search = search_names(parser, field, rest, NULL);

		if (rest.len ? isdigit((unsigned char)rest.at[0]) || rest.at[0] == '-' : search.names_seen)
			return;
		if (!search.names_seen && value_kinds_of(parser, field).has_addresses)
			check_function(parser, field, string);
		else if (!search.names_seen)
			parser_fail(parser, string->source.at, "%.*s is a number, not text", SLICE_ARGS(field->source));
		else if (!search.longest_prefix)
			parser_fail(parser, string->source.at, "%.*s is never shown as \"%.*s\"%s%.*s%s",
				    SLICE_ARGS(field->source), SLICE_ARGS(string->string),
				    search.nearest.best.len ? "; did you mean " : "", SLICE_ARGS(search.nearest.best),
				    search.nearest.best.len ? "?" : "");
		if (!search.longest_prefix)
			return;
		rest = slice_from(rest, search.longest_prefix);
		while (rest.len && strchr("|, ", rest.at[0]))
			rest = slice_from(rest, 1);
	} while (rest.len);
}

static bool names_buffer(const struct recording *recording, struct slice name)
{
	vec_each(buffer, recording->buffers)
		if (slice_is(name, (*buffer)->name))
			return true;
	return !name.len;
}

/* Fails on text that a built-in can never be equal to. */
static void check_builtin_text(struct filter_parser *parser, const struct node *left, const struct node *string)
{
	struct slice text = string->string;

	if (left->builtin == BUILTIN_BUFFER && !names_buffer(parser->filter->trace->recording, text))
		parser_fail(parser, string->source.at, "no buffer \"%.*s\" in this recording; the top one is \"\"",
			    SLICE_ARGS(text));
	else if ((left->builtin == BUILTIN_COMM || left->builtin == BUILTIN_TASK) && text.len >= TASK_NAME_SIZE &&
		 !slice_contains(text, "\\"))
		parser_fail(parser, string->source.at, "the kernel keeps only the first %d bytes of a task's name",
			    TASK_NAME_SIZE - 1);
}

static void check_text(struct filter_parser *parser, enum binary_operator operation, const struct node *left,
		       const struct node *right)
{
	struct value_kinds ours = value_kinds_of(parser, left);
	bool is_equality = operation <= OP_UNEQUAL;

	if (!ours.has_text && ours.has_numbers && (left->kind != NODE_FIELD || !is_equality))
		parser_fail(parser, right->source.at, "%.*s is a number, not text", SLICE_ARGS(left->source));
	else if (right->kind != NODE_STRING || !is_equality)
		return;
	else if (left->kind == NODE_BUILTIN)
		check_builtin_text(parser, left, right);
	else if (ours.has_arrays && !ours.has_own_forms && !slice_contains(right->string, "{"))
		check_not_whole_array(parser, left, right);
	else if (!ours.has_text && ours.has_numbers)
		check_shown_text(parser, left, right);
	if (slice_contains(right->string, "*"))
		parser->filter->warning = bind_remark(parser, "only ~ takes * as a wildcard");
}

/* CPUs are shown as 010, which in C is eight. */
static void check_cpu_number(struct filter_parser *parser, const struct node *left, const struct node *number)
{
	struct slice digits = number->source;
	uint64_t as_decimal;

	if ((left->builtin == BUILTIN_CPU || slice_contains(left->source, "cpu")) &&
	    slice_eat_number(&digits, 10, &as_decimal) && !digits.len && as_decimal != number->number.bits)
		parser_fail(parser, number->source.at, "a leading 0 makes this octal; write %" PRIu64, as_decimal);
}

static struct node *comparison_node(struct filter_parser *parser, enum binary_operator operation, struct node *left,
				    struct node *right)
{
	parser->filter->has_comparison = true;
	return parser_node(
		parser, (struct node){ .kind = NODE_COMPARISON, .operation = operation, .left = left, .right = right });
}

/* Does the text of a test, in which + is written as @plus, spell out an address or an offset? */
static bool spells_address(struct slice text, const char *plus)
{
	return slice_contains(text, "0x") || slice_contains(text, plus);
}

static bool read_quoted_number(struct slice digits, struct number *number)
{
	bool is_negative = slice_eat(&digits, "-");
	unsigned base = slice_eat(&digits, "0x") ? 16 : 10;
	uint64_t magnitude;

	return slice_eat_number(&digits, base, &magnitude) && !digits.len &&
	       number_from_magnitude(magnitude, is_negative, number);
}

/*
 * Some equalities have a second form: ret == "-2" holds for that value though it is shown in hexadecimal, and a
 * string's last newline is optional.
 */
static struct node *with_alternative(struct filter_parser *parser, struct node *equality, bool is_text_field)
{
	struct slice text = equality->right->string;
	struct node other = { .kind = NODE_NUMBER };

	if (is_text_field && text.len >= 2 && slice_is(slice_from(text, text.len - 2), "\\n"))
		other = (struct node){ .kind = NODE_STRING, .string = { text.at, text.len - 2 } };
	else if (is_text_field || !read_quoted_number(text, &other.number))
		return equality;
	equality->next = comparison_node(parser, equality->operation, equality->left, parser_node(parser, other));
	return parser_node(parser, (struct node){ .kind = equality->operation == OP_EQUAL ? NODE_ANY : NODE_ALL,
						  .left = equality });
}

struct node *bind_comparison(struct filter_parser *parser, enum binary_operator operation, struct node *left,
			     struct node *right)
{
	if ((is_literal(left) && !is_literal(right)) ||
	    ((right->builtin == BUILTIN_TASK || right->builtin == BUILTIN_STACK) && left->kind != NODE_BUILTIN))
		return bind_comparison(parser, mirrored(operation), right, left);
	if (left->kind == NODE_WORD)
		left = resolve_word(parser, left, right);
	struct value_kinds ours = value_kinds_of(parser, left);

	if (right->kind == NODE_WORD)
		right = bind_right_word(parser, operation, left, right);
	else if (right->kind == NODE_FIELD && !right->builtin && ours.has_text && left->kind != NODE_STRING)
		check_field_beside_text(parser, left, right);
	if (is_sum_with_time(left) || is_sum_with_time(right)) {
		bind_times(parser, left);
		bind_times(parser, right);
	}
	struct value_kinds theirs = value_kinds_of(parser, right);

	if (ours.has_reals && right->kind == NODE_NUMBER)
		return comparison_node(parser, operation, left, right);
	if (theirs.has_numbers && !theirs.has_text)
		check_not_whole_array(parser, left, left);
	if (ours.has_numbers && !ours.has_text)
		check_not_whole_array(parser, right, right);
	if (right->is_fraction || right->builtin == BUILTIN_TASK || right->builtin == BUILTIN_STACK)
		right = bind_operand(parser, right, NULL);
	else if (ours.has_doubtful_numbers && !ours.has_numbers && theirs.has_numbers && !theirs.has_text)
		fail_doubtful_number(parser, left);
	else if (ours.has_text && !ours.has_numbers && theirs.has_numbers && !theirs.has_text)
		parser_fail(parser, right->source.at, "%.*s is text, so this needs quotes", SLICE_ARGS(left->source));
	else if (theirs.has_text && !theirs.has_numbers)
		check_text(parser, operation, left, right);
	else if (right->kind == NODE_NUMBER && !is_sum_with_time(left))
		check_cpu_number(parser, left, right);
	struct node *comparison = comparison_node(parser, operation, left, right);

	if (left->kind != NODE_FIELD || right->kind != NODE_STRING || operation > OP_UNEQUAL)
		return comparison;
	left->is_as_shown = spells_address(right->string, "+");
	return with_alternative(parser, comparison, !ours.has_numbers);
}

struct node *bind_match(struct filter_parser *parser, struct node *left, struct node *pattern, enum pattern_kind kind,
			bool is_negated)
{
	struct error fault = { 0 };

	if (left->kind == NODE_WORD)
		left = bind_message_field(parser, left, (struct nearest){ .wanted = left->source });
	if (parser->err->is_set)
		return left;
	if (left->kind != NODE_FIELD && !value_kinds_of(parser, left).has_text)
		return parser_fail(parser, left->source.at, "%.*s is a number, and patterns match text",
				   SLICE_ARGS(left->source));
	if (left->kind == NODE_FIELD)
		check_has_text(parser, left, left);
	if (parser->err->is_set)
		return left;
	struct pattern *compiled = pattern_compile(pattern->string, kind, &fault);

	if (!compiled)
		return parser_adopt(parser, pattern->source.at + (pattern->source.len > pattern->string.len), &fault);
	vec_push(parser->filter->patterns, compiled);
	left->is_as_shown = spells_address(pattern->string, kind == PATTERN_GLOB ? "+" : "\\+");
	if (builtin_is_event_text(left->builtin) && !is_negated)
		parser->filter->text_pattern = compiled;
	parser->filter->has_comparison = true;
	return parser_node(
		parser,
		(struct node){ .kind = NODE_MATCH, .left = left, .pattern = compiled, .is_negated = is_negated });
}
