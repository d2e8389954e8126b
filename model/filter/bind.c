/* What a filter's names and literals mean in this recording, and the checks that keep a slip from matching nothing. */
#include <ctype.h>

#include "base/nearest.h"
#include "loader/event/c_type.h"
#include "model/filter/parser.h"
#include "model/times.h"

enum { HIGHEST_ERRNO = 200 };

const struct own_name own_names[] = {
	{ "CPU", OWN_CPU },	      { "PID", OWN_PID },
	{ "COMM", OWN_COMM, true },   { "TIME", OWN_TIME },
	{ "TEXT", OWN_TEXT, true },   { "BUFFER", OWN_BUFFER, true },
	{ "FILE", OWN_FILE, true },   { "TASK", OWN_TASK },
	{ "STACK", OWN_STACK, true }, { NULL },
};

/* Lower-case names that mean the row's own where an event has no such field. */
static const struct own_name stand_ins[] = {
	{ "cpu", OWN_CPU },
	{ "pid", OWN_PID },
	{ "comm", OWN_COMM },
	{ "common_cpu", OWN_CPU },
	{ "common_pid", OWN_PID },
	{ "common_comm", OWN_COMM },
	{ NULL },
};

static enum own own_by_name(const struct own_name *table, struct span name)
{
	while (table->name && !span_is(name, table->name))
		table++;
	return table->own;
}

static const struct own_name *own_entry(enum own own)
{
	const struct own_name *entry = own_names;

	while (entry->name && entry->own != own)
		entry++;
	return entry;
}

#define each_type_in_scope(parser, i)                                                  \
	for (size_t i = TYPE_FIRST_EVENT; (i) < (parser)->catalog->types.count; (i)++) \
		if (!(parser)->scope || (parser)->scope[i])

static void remark(struct filter_parser *parser, const char *format, ...) PRINTF_LIKE(2);
static void remark(struct filter_parser *parser, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	parser->filter->remark = arena_string(&parser->filter->arena, text_span(&text));
}

static void remark_on_field(struct filter_parser *parser, const struct node *node)
{
	const char *own = own_entry(node->own)->name;
	size_t having = 0, lacking = 0;

	each_type_in_scope(parser, i)
	{
		having += !!node->bindings[i].field;
		lacking += !node->bindings[i].field;
	}
	if (!own && !having)
		remark(parser, "no selected event has a field %.*s", SPAN_ARGS(node->source));
	else if (!own || span_contains(node->source, "common_"))
		return;
	else if (having && lacking)
		remark(parser, "%.*s is the event's field where it has one, else the row's %s", SPAN_ARGS(node->source),
		       own);
	else
		remark(parser, having ? "%.*s is the event's field; the row's is %s" : "%.*s is the row's %s",
		       SPAN_ARGS(node->source), own);
}

/* The kernel's suffixes ask for a symbol or a string, which a test against text gives anyway. */
static struct span without_suffix(struct span name)
{
	struct span suffix = name;
	struct span stem = span_cut(&suffix, '.');

	return span_is(suffix, "function") || span_is(suffix, "ustring") ? stem : name;
}

static struct binding bind_field(const struct catalog *catalog, const struct field *field)
{
	unsigned declared =
		field->is_pointer ? 0 : c_type_by_name(span_of(field->declared_type), catalog->long_size).size;

	return (struct binding){ field, (uint8_t)(declared && declared < field->element_size ? declared
											     : field->element_size) };
}

struct node *bind_name(struct filter_parser *parser, struct span name)
{
	struct node node = { NODE_OWN, name, .own = own_by_name(own_names, name) };
	struct catalog *catalog = parser->catalog;
	struct binding *bindings = NULL;

	parser->filter->reads_text |= node.own == OWN_TEXT;
	parser->filter->names_stacks |= node.own == OWN_STACK;
	if (node.own)
		return parser_node(parser, node);
	for (const struct node *earlier = parser->fields; earlier && !bindings; earlier = earlier->earlier_field)
		if (span_equal(earlier->source, name))
			bindings = (struct binding *)earlier->bindings;
	node.own = own_by_name(stand_ins, name);
	for (size_t i = TYPE_FIRST_EVENT, is_shared = !!bindings; i < catalog->types.count && !is_shared; i++) {
		const struct field *field = type_field(catalog->types.at[i], without_suffix(name));

		if (!bindings && (field || node.own))
			bindings = arena_alloc(&parser->filter->arena, catalog->types.count * sizeof(*bindings));
		if (field)
			bindings[i] = bind_field(catalog, field);
	}
	node.kind = bindings ? NODE_FIELD : NODE_WORD;
	node.bindings = bindings;
	node.earlier_field = parser->fields;
	if (!bindings)
		return parser_node(parser, node);
	remark_on_field(parser, &node);
	return parser->fields = parser_node(parser, node);
}

/* What the types in scope hold under a node's name. */
struct makeup {
	bool has_text, has_numbers;
	bool has_addresses; /* which text is compared with by symbol */
};

static struct makeup makeup_of(struct filter_parser *parser, const struct node *node)
{
	struct makeup makeup = { node->kind == NODE_STRING, node->kind != NODE_STRING && node->kind != NODE_WORD };

	if (node->kind == NODE_OWN)
		makeup = (struct makeup){ own_entry(node->own)->is_text || node->own == OWN_TASK,
					  !own_entry(node->own)->is_text };
	if (node->kind != NODE_FIELD)
		return makeup;
	makeup.has_numbers = false;
	each_type_in_scope(parser, i)
	{
		const struct field *field = node->bindings[i].field;
		bool is_text = field ? field->kind != FIELD_INTEGER : node->own == OWN_COMM;

		makeup.has_text |= is_text;
		makeup.has_numbers |= (field || node->own) && !is_text;
		makeup.has_addresses |= field && !is_text && field->size == parser->catalog->long_size &&
					(field->is_pointer || !field->is_signed);
	}
	return makeup;
}

/* A look through the names that a field can be shown as. */
struct name_search {
	struct nearest nearest;
	struct binding found;
	size_t longest_prefix, names_seen;
};

static void consider_name(void *context, struct span name, bool has_value, uint64_t value)
{
	struct name_search *search = context;
	struct span wanted = search->nearest.wanted;

	search->names_seen++;
	nearest_offer(&search->nearest, name);
	if (has_value && span_equal(name, wanted) && !search->found.has_value)
		search->found = (struct binding){ .has_value = true, .value = value };
	if (name.len <= wanted.len && span_equal(name, (struct span){ wanted.at, name.len }))
		search->longest_prefix = MAX(search->longest_prefix, name.len);
}

/* @constants, if not NULL, gets the name's value in each type. */
static struct name_search search_names(struct filter_parser *parser, const struct node *field, struct span wanted,
				       struct binding *constants)
{
	struct name_search search = { { wanted } };
	bool has_any = false;

	each_type_in_scope(parser, i)
	{
		search.found.has_value = false;
		if (field->bindings[i].field)
			field_visit_names(parser->catalog, parser->catalog->types.at[i], field->bindings[i].field,
					  consider_name, &search);
		if (constants)
			constants[i] = search.found;
		has_any |= search.found.has_value;
	}
	search.found.has_value = has_any;
	return search;
}

/* The field that a value is mainly about, as "flags" in "flags & 3". */
static const struct node *leading_field(const struct node *node)
{
	while (node && node->kind == NODE_ARITHMETIC)
		node = node->left;
	return node && node->kind == NODE_FIELD ? node : NULL;
}

static struct node *fail_unknown(struct filter_parser *parser, const struct node *word, struct nearest nearest)
{
	for (const struct own_name *own = own_names; own->name; own++)
		nearest_offer(&nearest, span_of(own->name));
	each_type_in_scope(parser, i)
	{
		const struct event_type *type = parser->catalog->types.at[i];

		if (span_is(word->source, type->name))
			return parser_fail(parser, word->source.at, "%s is an event, not a field; put a colon after it",
					   type->name);
		for (unsigned f = 0; f < type->field_count; f++)
			nearest_offer(&nearest, span_of(type->fields[f].name));
	}
	if (nearest.best.len)
		return parser_fail(parser, word->source.at, "no field \"%.*s\" in this recording; did you mean %.*s?",
				   SPAN_ARGS(word->source), SPAN_ARGS(nearest.best));
	return parser_fail(parser, word->source.at, "no field \"%.*s\" in this recording", SPAN_ARGS(word->source));
}

static struct node *resolve_word(struct filter_parser *parser, struct node *word, const struct node *beside)
{
	const struct node *field = leading_field(beside) ? leading_field(beside) : parser->fields;
	struct name_search search = { { word->source } };

	if (field) {
		struct binding *constants =
			arena_alloc(&parser->filter->arena, parser->catalog->types.count * sizeof(*constants));

		search = search_names(parser, field, word->source, constants);
		if (search.found.has_value)
			return parser_node(parser, (struct node){ NODE_CONSTANT, word->source, .bindings = constants });
	}
	for (int number = 1; number < HIGHEST_ERRNO; number++) {
		const char *name = strerrorname_np(number);

		if (name && span_is(word->source, name))
			return parser_node(parser,
					   (struct node){ NODE_NUMBER, word->source, .number = { (uint64_t)number } });
		if (name && word->source.at[0] == 'E')
			nearest_offer(&search.nearest, span_of(name));
	}
	return fail_unknown(parser, word, search.nearest);
}

struct node *bind_operand(struct filter_parser *parser, struct node *operand, const struct node *beside)
{
	struct makeup makeup = makeup_of(parser, operand);

	if (operand->kind == NODE_WORD)
		return resolve_word(parser, operand, beside);
	if (operand->own == OWN_TASK)
		return parser_fail(parser, operand->source.at, "TASK can only be compared, as in TASK == 231");
	if (makeup.has_text && !makeup.has_numbers)
		return parser_fail(parser, operand->source.at, "%.*s is text; compare it with ==, ~ or =~",
				   SPAN_ARGS(operand->source));
	if (operand->is_fraction && !(beside && beside->own == OWN_TIME))
		return parser_fail(parser, operand->source.at, "%.*s needs a unit: s, ms, us or ns",
				   SPAN_ARGS(operand->source));
	return operand;
}

/* Text that an integer field is never shown as would silently match nothing. */
static void check_shown_text(struct filter_parser *parser, const struct node *field, const struct node *string)
{
	struct makeup makeup = makeup_of(parser, field);

	for (struct span rest = string->string; rest.len && !isdigit((unsigned char)rest.at[0]) && rest.at[0] != '-' &&
						!makeup.has_text && makeup.has_numbers;) {
		struct name_search search = search_names(parser, field, rest, NULL);

		if (!search.names_seen && makeup.has_addresses)
			return;
		if (!search.names_seen)
			parser_fail(parser, string->source.at, "%.*s is a number, not text", SPAN_ARGS(field->source));
		else if (!search.longest_prefix)
			parser_fail(parser, string->source.at, "%.*s is never shown as \"%.*s\"%s%.*s%s",
				    SPAN_ARGS(field->source), SPAN_ARGS(string->string),
				    search.nearest.best.len ? "; did you mean " : "", SPAN_ARGS(search.nearest.best),
				    search.nearest.best.len ? "?" : "");
		if (!search.longest_prefix)
			return;
		rest = span_from(rest, search.longest_prefix);
		while (rest.len && strchr("|, ", rest.at[0]))
			rest = span_from(rest, 1);
	}
}

static void word_to_string(struct node *word)
{
	word->kind = NODE_STRING;
	word->string = word->source;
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

static void bind_time(struct filter_parser *parser, struct node *literal)
{
	struct error fault = { 0 };
	int64_t time = 0;

	if (!time_parse(parser->filter->trace, literal->source, &time, &fault))
		parser_adopt(parser, literal->source.at, &fault);
	literal->number = (struct number){ (uint64_t)time, time < 0 };
	literal->is_fraction = false;
}

/* A bare word on the right is a name that the field is shown as, an errno, or text as in the kernel's "comm != bash".
 */
static struct node *bind_right_word(struct filter_parser *parser, const struct node *left, struct node *word)
{
	struct makeup makeup = makeup_of(parser, left);
	struct name_search search =
		left->kind == NODE_FIELD ? search_names(parser, left, word->source, NULL) : (struct name_search){ 0 };
	bool names_symbol = span_contains(left->source, ".function");

	if (makeup.has_text || names_symbol || (search.longest_prefix == word->source.len && !search.found.has_value)) {
		word_to_string(word);
		return word;
	}
	return resolve_word(parser, word, left);
}

struct node *bind_comparison(struct filter_parser *parser, enum binary_operator operation, struct node *left,
			     struct node *right)
{
	if ((is_literal(left) && !is_literal(right)) ||
	    ((right->own == OWN_TASK || right->own == OWN_STACK) && left->kind != NODE_OWN))
		return bind_comparison(parser, mirrored(operation), right, left);
	if (left->kind == NODE_WORD)
		left = resolve_word(parser, left, right);
	if (right->kind == NODE_WORD)
		right = bind_right_word(parser, left, right);
	if (left->own == OWN_TIME && right->kind == NODE_NUMBER)
		bind_time(parser, right);
	struct makeup ours = makeup_of(parser, left), theirs = makeup_of(parser, right);
	bool is_text_only = theirs.has_text && !theirs.has_numbers;

	if (right->is_fraction || right->own == OWN_TASK || right->own == OWN_STACK)
		right = bind_operand(parser, right, NULL);
	else if (ours.has_text && !ours.has_numbers && theirs.has_numbers && !theirs.has_text)
		parser_fail(parser, right->source.at, "%.*s is text, so this needs quotes", SPAN_ARGS(left->source));
	else if (is_text_only && left->kind == NODE_FIELD && right->kind == NODE_STRING)
		check_shown_text(parser, left, right);
	else if (is_text_only && left->kind != NODE_FIELD && !ours.has_text)
		parser_fail(parser, right->source.at, "%.*s is a number, not text", SPAN_ARGS(left->source));
	parser->filter->has_comparison = true;
	return parser_node(parser,
			   (struct node){ NODE_COMPARISON, .operation = operation, .left = left, .right = right });
}

struct node *bind_match(struct filter_parser *parser, struct node *left, struct node *pattern, enum pattern_kind kind,
			bool is_negated)
{
	struct error fault = { 0 };

	if (left->kind == NODE_WORD)
		return fail_unknown(parser, left, (struct nearest){ left->source });
	if (left->kind != NODE_FIELD && !makeup_of(parser, left).has_text)
		return parser_fail(parser, left->source.at, "%.*s is a number, and patterns match text",
				   SPAN_ARGS(left->source));
	if (parser->err->is_set)
		return left;
	struct pattern *compiled = pattern_compile(pattern->string, kind, &fault);

	if (!compiled)
		return parser_adopt(parser, pattern->source.at + (pattern->source.len > pattern->string.len), &fault);
	vec_push(parser->filter->patterns, compiled);
	if (left->own == OWN_TEXT && !is_negated)
		parser->filter->text_pattern = compiled;
	parser->filter->has_comparison = true;
	return parser_node(parser,
			   (struct node){ NODE_MATCH, .left = left, .pattern = compiled, .is_negated = is_negated });
}
