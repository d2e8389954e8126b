/* "@name" stands for a filter of the config file, as if that stood there in parentheses. */
#include "model/filter/parser.h"

static const struct config *named = &(const struct config){ 0 };

void filter_use_names(const struct config *config)
{
	named = config;
}

const struct config *filter_names(void)
{
	return named;
}

static struct node *fail_unknown_name(struct filter_parser *parser, struct slice reference)
{
	struct nearest nearest = { .wanted = slice_from(reference, 1) };
	struct error fault = { 0 };

	vec_each(setting, named->settings)
		if (setting->section == CONFIG_FILTERS)
			nearest_offer(&nearest, slice_of(setting->name));
	config_fail_unknown("filter in the config file is named", &nearest, &fault);
	return parser_fail(parser, reference.at, "%s", fault.text);
}

struct node *parse_named(struct filter_parser *parser, struct slice reference)
{
	const struct setting *setting = config_find(named, CONFIG_FILTERS, slice_from(reference, 1));
	struct error fault = { 0 };

	if (named->fault.is_set)
		return parser_fail(parser, reference.at, "%s", named->fault.text);
	if (!setting)
		return fail_unknown_name(parser, reference);
	for (const struct filter_parser *outer = parser; outer; outer = outer->outer)
		if (outer->setting == setting)
			return parser_fail(parser, reference.at, "@%s is defined by itself", setting->name);
	struct filter_parser inner = { .filter = parser->filter,
				       .catalog = parser->catalog,
				       .source = arena_slice(&parser->filter->arena, slice_of(setting->value)),
				       .depth = parser->depth,
				       .node_count = parser->node_count,
				       .scope = parser->scope,
				       .err = &fault,
				       .outer = parser,
				       .setting = setting };
	struct node *root = parse_whole_filter(&inner);

	parser->node_count = inner.node_count;
	parser->filter->has_comparison = true;
	if (!fault.is_set)
		return parser_node(
			parser,
			(struct node){ .kind = NODE_ALL, .source = reference, .left = root, .is_enclosed = true });
	/* The innermost definition is the one to mend. */
	if (!inner.has_named_line)
		config_blame(named, setting->line, &fault);
	parser->has_named_line = true;
	return parser_fail(parser, reference.at, "%s", fault.text);
}
