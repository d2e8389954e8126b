#include "model/filter/functions.h"

#include <ctype.h>

const struct prototype *function_find(const struct catalog *catalog, struct slice name, bool *members)
{
	const struct prototype *prototype = NULL;

	vec_each(type, catalog->types) {
		members[(*type)->number] = (*type)->call != NULL;
		if ((*type)->call && !prototype)
			prototype = btf_index_prototype(target_btf((*type)->target), name);
	}
	return prototype;
}

static void fail_unknown_argument(struct filter_parser *parser, const struct prototype *prototype,
				  const struct node *field)
{
	SCOPED(text) names = { 0 };

	for (unsigned i = 0; i < prototype->parameter_count; i++)
		if (prototype->parameters[i].field.size)
			text_printf(&names, "%s%s", names.len ? ", " : "; it has ",
				    prototype->parameters[i].field.name);
	parser_fail(parser, field->source.at, "%s has no recorded argument \"%.*s\"%s", prototype->name,
		    SLICE_ARGS(field->source), text_terminated(&names));
}

enum sampled_calls { CALLS_NOT_MET, CALLS_LACK_ARGUMENTS, CALLS_HAVE_ARGUMENTS };

static enum sampled_calls sample_first_block(const struct recording *recording, struct stream *stream)
{
	SCOPED(events) events = { 0 };
	enum sampled_calls found = CALLS_NOT_MET;

	if (!stream->block_count && !stream_is_listed(stream))
		stream_extend(stream);
	if (stream->block_count)
		block_decode(stream_block(stream, 0), &events);
	vec_each(event, events.rows) {
		const struct event_type *type = recording_type(recording, event->type);
		struct slice registers;

		if (!type->call || !type->call->registers)
			continue;
		if (call_find_registers(type, events_payload(&events, event), &registers))
			return CALLS_HAVE_ARGUMENTS;
		found = CALLS_LACK_ARGUMENTS;
	}
	return found;
}

/* Calls have the same format whether or not the tracer's option for arguments was set, so only the events can tell. */
static bool first_calls_lack_arguments(struct recording *recording)
{
	bool has_met_call = false;

	for (uint32_t i = 0; i < recording->stream_count; i++) {
		enum sampled_calls found = sample_first_block(recording, recording_stream(recording, i));

		if (found == CALLS_HAVE_ARGUMENTS)
			return false;
		has_met_call |= found == CALLS_LACK_ARGUMENTS;
	}
	return has_met_call;
}

/* A value that the function does not have would silently match nothing, and so would a pattern for a string. */
static void check_field(struct filter_parser *parser, const struct function_scope *function, const struct node *node,
			bool is_matched)
{
	const struct field *argument = NULL;

	vec_each(type, parser->catalog->types) {
		const struct field *field = node->bindings[(*type)->number].field;

		if (!field || !function->members[(*type)->number])
			continue;
		if (field == (*type)->call->result && function->prototype->is_void)
			parser_fail(parser, node->source.at, "%s returns nothing", function->prototype->name);
		if (field->place != PLACE_ARGUMENT)
			return;
		argument = field;
	}
	if (!argument)
		return;
	const struct parameter *parameter = prototype_parameter(function->prototype, argument_name(argument));

	if (!parameter || !parameter->field.size)
		fail_unknown_argument(parser, function->prototype, node);
	else if (is_matched && parameter->is_string)
		fail_only_address(parser, node, node);
	else if (!parser->filter->warning && first_calls_lack_arguments(parser->filter->trace->recording))
		parser->filter->warning =
			"the first calls have no arguments; record with -O func-args or -O funcgraph-args";
}

static void check_fields(struct filter_parser *parser, const struct function_scope *function, const struct node *node)
{
	if (node->kind == NODE_FIELD)
		check_field(parser, function, node, false);
	if (node->kind == NODE_MATCH && node->left->kind == NODE_FIELD)
		check_field(parser, function, node->left, true);
	if (node->kind == NODE_ALL || node->kind == NODE_ANY) {
		for (const struct node *term = node->left; term; term = term->next)
			check_fields(parser, function, term);
		return;
	}
	if (node->left)
		check_fields(parser, function, node->left);
	if (node->right)
		check_fields(parser, function, node->right);
}

struct node *function_scope_bind(struct filter_parser *parser, const struct function_scope *function,
				 struct node *scope)
{
	struct binding *bindings =
		arena_alloc(&parser->filter->arena, parser->catalog->types.count * sizeof(*bindings));

	check_fields(parser, function, scope);
	vec_each(type, parser->catalog->types)
		if ((*type)->call)
			bindings[(*type)->number].field = (*type)->call->function;
	struct node address = { .kind = NODE_FIELD, .source = function->name, .bindings = bindings };
	struct node name = { .kind = NODE_STRING, .source = function->name, .string = function->name };
	struct node *is_function = parser_node(parser, (struct node){ .kind = NODE_COMPARISON,
								      .operation = OP_EQUAL,
								      .left = parser_node(parser, address),
								      .right = parser_node(parser, name) });

	parser->filter->reads_contents = parser->filter->has_comparison = true;
	scope->next = is_function;
	return parser_node(parser, (struct node){ .kind = NODE_ALL, .left = scope, .right = is_function });
}

void search_enum_constants(struct filter_parser *parser, const struct node *field, struct name_search *search,
			   struct binding *constants)
{
	struct slice name = search->nearest.wanted;
	struct enum_constant constant;

	/* A name in lower case is that of a function or a task, for which the BTF would be read in vain. */
	if (islower((unsigned char)name.at[0]))
		return;
	each_type_in_scope(parser, i) {
		const struct event_type *type = parser->catalog->types.at[i];
		const struct field *named = field->bindings[i].field;

		if (!named || !field_varies_by_function(type, named) ||
		    !btf_index_constant(target_btf(type->target), name, &constant))
			continue;
		search->names_seen++;
		search->longest_prefix = name.len;
		search->found.has_value = search->has_fixed_value = true;
		if (constants)
			constants[i] = (struct binding){ .has_value = true,
							 .value = constant.value,
							 .is_declared_signed = constant.is_negative };
	}
}
