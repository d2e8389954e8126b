#include "model/filter/bind.h"

#include "loader/event/elements.h"
#include "loader/kernel/c_type.h"
#include "loader/kernel/syscalls.h"
#include "loader/message/message.h"
#include "model/filter/field_names.h"
#include "model/filter/functions.h"
#include "model/messages.h"
#include "model/syscalls/fields.h"

enum { HIGHEST_ERRNO = 200 };

const struct builtin_name builtin_names[] = {
	{ .name = "CPU", .builtin = BUILTIN_CPU },
	{ .name = "PID", .builtin = BUILTIN_PID },
	{ .name = "COMM", .builtin = BUILTIN_COMM, .is_text = true },
	{ .name = "TIME", .builtin = BUILTIN_TIME },
	{ .name = "TEXT", .builtin = BUILTIN_TEXT, .is_text = true },
	{ .name = "BRIEF", .builtin = BUILTIN_BRIEF, .is_text = true },
	{ .name = "BUFFER", .builtin = BUILTIN_BUFFER, .is_text = true },
	{ .name = "FILE", .builtin = BUILTIN_FILE, .is_text = true },
	{ .name = "TASK", .builtin = BUILTIN_TASK },
	{ .name = "STACK", .builtin = BUILTIN_STACK, .is_text = true },
	{ .name = "OBJECT", .builtin = BUILTIN_OBJECT, .is_text = true },
	{ .name = NULL },
};

/* These lower-case names mean a built-in where an event has no such field. */
static const struct builtin_name stand_ins[] = {
	{ .name = "cpu", .builtin = BUILTIN_CPU },
	{ .name = "pid", .builtin = BUILTIN_PID },
	{ .name = "comm", .builtin = BUILTIN_COMM },
	{ .name = "common_cpu", .builtin = BUILTIN_CPU },
	{ .name = "common_pid", .builtin = BUILTIN_PID },
	{ .name = "common_comm", .builtin = BUILTIN_COMM },
	{ .name = NULL },
};

static enum builtin builtin_by_name(const struct builtin_name *table, struct slice name)
{
	while (table->name && !slice_is(name, table->name))
		table++;
	return table->builtin;
}

static const struct builtin_name *builtin_entry(enum builtin builtin)
{
	const struct builtin_name *entry = builtin_names;

	while (entry->name && entry->builtin != builtin)
		entry++;
	return entry;
}

const char *bind_remark(struct filter_parser *parser, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	return parser->filter->remark = arena_string(&parser->filter->arena, text_slice(&text));
}

bool binding_is_certain(const struct binding *binding)
{
	const struct field *field = binding->field;

	if (!field || field->place == PLACE_ARGUMENT)
		return false;
	return !(field->place == PLACE_MESSAGE && field->message->is_presumed);
}

static void remark_on_field(struct filter_parser *parser, const struct node *node)
{
	const char *builtin = builtin_entry(node->builtin)->name;
	size_t having = 0, bound = 0, lacking = 0;

	each_type_in_scope(parser, i) {
		having += binding_is_certain(&node->bindings[i]);
		bound += !!node->bindings[i].field;
		lacking += !node->bindings[i].field;
	}
	if (!builtin && !bound)
		parser->filter->warning =
			bind_remark(parser, "no selected event has a field %.*s", SLICE_ARGS(node->source));
	else if (!builtin || slice_contains(node->source, "common_"))
		return;
	else if (having && lacking)
		bind_remark(parser, "%.*s is the event's field where it has one, else the row's %s",
			    SLICE_ARGS(node->source), builtin);
	else
		bind_remark(parser, having ? "%.*s is the event's field; the row's is %s" : "%.*s is the row's %s",
			    SLICE_ARGS(node->source), builtin);
}

/* The kernel's suffixes ask for a symbol or a string, which a test against text gives anyway. */
static struct slice without_suffix(struct slice name)
{
	struct slice suffix = name;
	struct slice stem = slice_cut(&suffix, '.');

	return slice_is(suffix, "function") || slice_is(suffix, "ustring") ? stem : name;
}

/* A system call's arguments are all recorded as unsigned longs, so the declared type says more than the slot. */
static struct binding bind_field(const struct event_type *type, const struct field *field)
{
	struct c_type declared = c_type_by_name(slice_of(field->declared_type), type->target->long_size);
	struct binding binding = { .field = field, .declared_size = field->element_size };

	if (field->is_pointer || !field->declared_type[0] || !declared.size || declared.size > field->element_size)
		return binding;
	binding.declared_size = declared.size;
	binding.is_declared_signed = declared.is_signed && declared.size >= 4 && !strstr(field->declared_type, "enum");
	return binding;
}

bool bind_is_builtin(struct slice word)
{
	return builtin_by_name(builtin_names, word);
}

bool bind_is_field(const struct filter_parser *parser, struct slice word)
{
	each_type_in_scope(parser, i)
		if (type_field(parser->catalog->types.at[i], word))
			return true;
	return false;
}

/* Returns true if it has bound the name in a type that is in scope. */
static bool bind_in_messages(struct filter_parser *parser, struct slice name, struct binding *bindings)
{
	bool is_in_scope = false;

	for (size_t i = TYPE_FIRST_EVENT; i < parser->catalog->types.count; i++) {
		const struct event_type *type = parser->catalog->types.at[i];
		const struct field *field = bindings[i].field ? NULL : trace_field(parser->filter->trace, type, name);

		if (!field)
			continue;
		bindings[i] = bind_field(type, field);
		is_in_scope |= !parser->scope || parser->scope[i];
	}
	parser->filter->may_name_message_field |= is_in_scope;
	return is_in_scope;
}

struct name_offer {
	struct nearest *nearest;
	struct arena *arena;
};

static void offer_message_name(void *context, const char *name)
{
	struct name_offer *offer = context;

	nearest_offer(offer->nearest, arena_slice(offer->arena, slice_of(name)));
}

static struct node *fail_unknown(struct filter_parser *parser, const struct node *word, struct nearest nearest)
{
	struct slice index = word->source;
	struct slice stem = slice_cut(&index, '[');

	parser->lacks_name |= !parser->err->is_set;

	if (index.len && (bind_is_builtin(stem) || bind_is_field(parser, stem)))
		return parser_fail(parser, word->source.at, "%.*s is not an array of integers", SLICE_ARGS(stem));
	if (index.len)
		nearest = (struct nearest){ .wanted = stem };
	for (const struct builtin_name *builtin = builtin_names; builtin->name; builtin++)
		nearest_offer(&nearest, slice_of(builtin->name));
	each_type_in_scope(parser, i) {
		const struct event_type *type = parser->catalog->types.at[i];

		if (slice_is(word->source, type->name))
			return parser_fail(parser, word->source.at, "%s is an event, not a field; put a colon after it",
					   type->name);
		for (unsigned f = 0; f < type->field_count; f++)
			nearest_offer(&nearest, slice_of(type->fields[f].name));
	}
	messages_visit_names(parser->filter->trace, offer_message_name,
			     &(struct name_offer){ .nearest = &nearest, .arena = &parser->filter->arena });
	if (nearest.best.len)
		return parser_fail(parser, word->source.at, "no field \"%.*s\" in this recording; did you mean %.*s?",
				   SLICE_ARGS(word->source), SLICE_ARGS(nearest.best));
	return parser_fail(parser, word->source.at, "no field \"%.*s\" in this recording", SLICE_ARGS(word->source));
}

/* A name that no event declares is looked for in messages last, so that a word in one hides no constant. */
struct node *bind_message_field(struct filter_parser *parser, const struct node *word, struct nearest nearest)
{
	struct trace *trace = parser->filter->trace;
	struct binding *bindings =
		arena_alloc(&parser->filter->arena, parser->catalog->types.count * sizeof(*bindings));

	parser->filter->may_name_message_field = true;
	if (!bind_in_messages(parser, word->source, bindings))
		return fail_unknown(parser, word, nearest);
	if (trace_grows(trace))
		parser->filter->warning =
			bind_remark(parser, "no event declares a field \"%.*s\" so far; it is looked for in messages",
				    SLICE_ARGS(word->source));
	return parser_node(parser, (struct node){ .kind = NODE_FIELD, .source = word->source, .bindings = bindings });
}

/* In a profile, "object" is the built-in too, unless some event has such a field. */
static enum builtin builtin_in(const struct catalog *catalog, struct slice name)
{
	bool has_addresses = false;

	if (!slice_is(name, "object") && !slice_is(name, "ip.object"))
		return builtin_by_name(builtin_names, name);
	vec_each(type, catalog->types) {
		if (type_field(*type, name))
			return BUILTIN_NONE;
		has_addresses |= (*type)->has_frames || (*type)->address;
	}
	return has_addresses ? BUILTIN_OBJECT : BUILTIN_NONE;
}

struct node *bind_name(struct filter_parser *parser, struct slice name)
{
	struct node node = { .kind = NODE_BUILTIN, .source = name, .builtin = builtin_in(parser->catalog, name) };
	struct catalog *catalog = parser->catalog;
	struct binding *bindings = NULL;

	parser->filter->reads_text |= builtin_is_event_text(node.builtin);
	parser->filter->reads_contents |= !node.builtin || node.builtin == BUILTIN_TIME ||
					  node.builtin == BUILTIN_STACK || node.builtin == BUILTIN_OBJECT;
	parser->filter->names_stacks |= node.builtin == BUILTIN_STACK;
	if (node.builtin)
		return parser_node(parser, node);
	for (const struct node *earlier = parser->fields; earlier && !bindings; earlier = earlier->earlier_field)
		if (slice_equal(earlier->source, name))
			bindings = (struct binding *)earlier->bindings;
	node.builtin = builtin_by_name(stand_ins, name);
	for (size_t i = TYPE_FIRST_EVENT, is_shared = !!bindings; i < catalog->types.count && !is_shared; i++) {
		const struct field *field = type_field(catalog->types.at[i], without_suffix(name));

		if (!bindings && (field || node.builtin))
			bindings = arena_alloc(&parser->filter->arena, catalog->types.count * sizeof(*bindings));
		if (field)
			bindings[i] = bind_field(catalog->types.at[i], field);
	}
	if (bindings && !node.builtin)
		bind_in_messages(parser, name, bindings);
	node.kind = bindings ? NODE_FIELD : NODE_WORD;
	node.bindings = bindings;
	node.earlier_field = parser->fields;
	if (!bindings)
		return parser_node(parser, node);
	remark_on_field(parser, &node);
	return parser->fields = parser_node(parser, node);
}

struct value_kinds value_kinds_of(struct filter_parser *parser, const struct node *node)
{
	struct value_kinds kinds = { .has_text = node->kind == NODE_STRING,
				     .has_numbers = node->kind != NODE_STRING && node->kind != NODE_WORD };

	if (node->kind == NODE_BUILTIN)
		kinds = (struct value_kinds){ .has_text = builtin_entry(node->builtin)->is_text ||
							  node->builtin == BUILTIN_TASK,
					      .has_numbers = !builtin_entry(node->builtin)->is_text };
	if (node->kind != NODE_FIELD)
		return kinds;
	bool is_certain = false;

	kinds.has_numbers = false;
	each_type_in_scope(parser, i)
		is_certain |= binding_is_certain(&node->bindings[i]);
	each_type_in_scope(parser, i) {
		const struct event_type *type = parser->catalog->types.at[i];
		const struct field *field = node->bindings[i].field;

		/* What a message might hold must not excuse a mistake about a field that is known. */
		if (field && is_certain && !binding_is_certain(&node->bindings[i]))
			continue;
		bool is_text = field ? field->kind != FIELD_INTEGER : node->builtin == BUILTIN_COMM;

		kinds.has_text |= is_text || (field && field->place == PLACE_MESSAGE && field->message->has_texts);
		kinds.has_doubtful_numbers |= field && field->is_doubtful_number;
		kinds.has_arrays |= field && is_text && field_has_elements(type, field);
		kinds.has_own_forms |=
			is_text && (!field || field->kind != FIELD_ARRAY || array_has_own_form(type, field));
		kinds.has_reals |= field && field->kind == FIELD_REAL;
		kinds.has_numbers |= (field || node->builtin) && !is_text;
		kinds.has_addresses |= field && !is_text && field->size == type->target->long_size &&
				       (field->is_pointer || !field->is_signed);
		kinds.has_plain_numbers |= field ? !is_text && !strstr(field->declared_type, "char *") : node->builtin;
	}
	return kinds;
}

void check_not_whole_array(struct filter_parser *parser, const struct node *node, const struct node *where)
{
	struct value_kinds kinds = value_kinds_of(parser, node);

	if (kinds.has_arrays && !kinds.has_numbers)
		parser_fail(parser, where->source.at, "%.*s is an array; name an element, as in %.*s[0]",
			    SLICE_ARGS(node->source), SLICE_ARGS(node->source));
}

struct node *fail_doubtful_number(struct filter_parser *parser, const struct node *field)
{
	return parser_fail(parser, field->source.at,
			   "%.*s is text, as its numbers differ in unit or sign, or their base is not told",
			   SLICE_ARGS(field->source));
}

static void consider_name(void *context, struct slice name, bool has_value, uint64_t value)
{
	struct name_search *search = context;
	struct slice wanted = search->nearest.wanted;

	search->names_seen++;
	nearest_offer(&search->nearest, name);
	if (has_value && slice_equal(name, wanted) && !search->found.has_value)
		search->found = (struct binding){ .has_value = true, .value = value };
	if (name.len <= wanted.len && slice_equal(name, (struct slice){ wanted.at, name.len }))
		search->longest_prefix = MAX(search->longest_prefix, name.len);
}

struct name_search search_names(struct filter_parser *parser, const struct node *field, struct slice wanted,
				struct binding *constants)
{
	struct name_search search = { .nearest = { .wanted = wanted } };
	bool has_any = false;

	each_type_in_scope(parser, i) {
		const struct event_type *type = parser->catalog->types.at[i];
		const struct field *named = field->bindings[i].field;

		search.found = (struct binding){ 0 };
		if (named)
			names_of_field(parser->filter->trace, type, named, consider_name, &search);
		if (named && search.found.has_value && names_vary_by_row(parser->filter->trace, type, named))
			search.found.field = named;
		else
			search.has_fixed_value |= search.found.has_value;
		if (constants)
			constants[i] = search.found;
		has_any |= search.found.has_value;
	}
	search.found.has_value = has_any;
	/* An event may show the same name for a field of its own, which tells nothing of a function's argument. */
	if (wanted.len)
		search_enum_constants(parser, field, &search, constants);
	return search;
}

bool bind_is_call_name(struct filter_parser *parser, const struct node *left, struct slice word)
{
	if (left->kind != NODE_FIELD || !word.len)
		return false;
	each_type_in_scope(parser, i)
		if (left->bindings[i].field &&
		    syscall_field_is_number(parser->filter->trace, parser->catalog->types.at[i],
					    left->bindings[i].field))
			return search_names(parser, left, word, NULL).longest_prefix == word.len;
	return false;
}

/* Returns the field that a value is mainly about, as "flags" in "flags & 3", or NULL. */
static const struct node *leading_field(const struct node *node)
{
	while (node && node->kind == NODE_ARITHMETIC)
		node = node->left;
	return node && node->kind == NODE_FIELD ? node : NULL;
}

static struct node *errno_node(struct filter_parser *parser, const struct node *word, int number)
{
	return parser_node(
		parser,
		(struct node){ .kind = NODE_NUMBER, .source = word->source, .number = { .bits = (uint64_t)number } });
}

struct node *bind_errno(struct filter_parser *parser, struct node *word)
{
	int restart_code = syscall_restart_code(word->source);

	if (restart_code)
		return errno_node(parser, word, restart_code);
	for (int number = 1; number < HIGHEST_ERRNO; number++) {
		const char *name = strerrorname_np(number);

		if (!name || !slice_is(word->source, name))
			continue;
		vec_each(source, parser->filter->trace->recording->sources)
			if (errno_may_differ(*source, number))
				return parser_fail(parser, word->source.at,
						   "%s has another value on %s; write the number", name,
						   (*source)->provenance.machine);
		return errno_node(parser, word, number);
	}
	return word;
}

struct node *resolve_word(struct filter_parser *parser, struct node *word, const struct node *beside)
{
	const struct node *field = leading_field(beside) ? leading_field(beside) : parser->fields;
	struct name_search search = { .nearest = { .wanted = word->source } };

	if (field) {
		struct binding *constants =
			arena_alloc(&parser->filter->arena, parser->catalog->types.count * sizeof(*constants));

		search = search_names(parser, field, word->source, constants);
		if (search.found.has_value)
			return parser_node(
				parser,
				(struct node){ .kind = NODE_CONSTANT, .source = word->source, .bindings = constants });
	}
	word = bind_errno(parser, word);
	if (word->kind != NODE_WORD)
		return word;
	for (int number = 1; number < HIGHEST_ERRNO && word->source.at[0] == 'E'; number++)
		if (strerrorname_np(number))
			nearest_offer(&search.nearest, slice_of(strerrorname_np(number)));
	return bind_message_field(parser, word, search.nearest);
}

struct node *bind_operand(struct filter_parser *parser, struct node *operand, const struct node *beside)
{
	struct value_kinds kinds = value_kinds_of(parser, operand);

	if (operand->kind == NODE_WORD) {
		operand = resolve_word(parser, operand, beside);
		return operand->kind == NODE_FIELD ? bind_operand(parser, operand, beside) : operand;
	}
	if (kinds.has_doubtful_numbers && !kinds.has_numbers)
		return fail_doubtful_number(parser, operand);
	if (operand->builtin == BUILTIN_TASK)
		return parser_fail(parser, operand->source.at, "TASK can only be compared, as in TASK == 231");
	check_not_whole_array(parser, operand, operand);
	if (kinds.has_text && !kinds.has_numbers)
		return parser_fail(parser, operand->source.at, "%.*s is text; compare it with ==, ~ or =~",
				   SLICE_ARGS(operand->source));
	if (operand->is_fraction && !(beside && beside->builtin == BUILTIN_TIME))
		return parser_fail(parser, operand->source.at, "%.*s needs a unit: s, ms, us or ns",
				   SLICE_ARGS(operand->source));
	return operand;
}

struct node *bind_term(struct filter_parser *parser, struct node *term)
{
	term = bind_operand(parser, term, NULL);
	if (term->kind == NODE_NUMBER || term->kind == NODE_CONSTANT)
		return parser_fail(parser, term->source.at,
				   "%.*s alone is the same for every event; compare something with it",
				   SLICE_ARGS(term->source));
	return term;
}
