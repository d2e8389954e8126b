#include "model/filter/expression.h"

#include "model/filter/field_names.h"
#include "model/filter/parser.h"
#include "model/messages.h"
#include "model/syscalls/fields.h"

struct filter *expression_parse(struct trace *trace, struct slice source, enum expression_use use, struct error *err)
{
	struct filter *filter = NEW(struct filter);

	/* A sum must not be of numbers in several units, which only all the messages can tell. */
	messages_learn_now(trace);
	filter->trace = trace;
	filter->root =
		filter_parse_value_tree(filter, arena_slice(&filter->arena, source), use != EXPRESSION_NUMBER, err);
	if (!filter->root) {
		filter_free(filter);
		return NULL;
	}
	filter->root->is_as_shown = !slice_contains(source, ".function");
	if (use == EXPRESSION_FIELD && filter->root->kind == NODE_FIELD)
		filter->root->builtin = BUILTIN_NONE;
	return filter;
}

bool expression_may_apply(const struct filter *expression, const struct event_type *type)
{
	return node_value(expression->root, &(struct subject){ .type = type }, false).kind != VALUE_MISSING;
}

const struct field *expression_field(const struct filter *expression, const struct event_type *type)
{
	return expression->root->kind == NODE_FIELD ? expression->root->bindings[type->number].field : NULL;
}

bool expression_has_conditional_names(const struct filter *expression, const struct event_type *type)
{
	const struct field *field = expression_field(expression, type);

	/* Processes can have different functions at one address. */
	if (field && !expression->root->is_as_shown && target_may_have_mappings(type->target))
		return true;
	return field && names_vary_by_row(expression->trace, type, field);
}

bool expression_has_syscall_names(const struct filter *expression, const struct event_type *type)
{
	const struct field *field = expression_field(expression, type);

	return field && syscall_field_naming(expression->trace, type, field) != SYSCALL_UNNAMED;
}

struct value expression_value(const struct filter *expression, struct formatter *formatter, const struct row *row)
{
	const struct field *field = expression_field(expression, row->type);
	uint64_t bits;

	/* Most expressions are one plain integer, which needs no evaluator. */
	if (LIKELY(field && field->kind == FIELD_INTEGER && !row->type->call) &&
	    field_integer(field, row->payload, &bits))
		return binding_value(&expression->root->bindings[row->type->number], field, bits);
	struct subject subject = subject_of_row(formatter, row);

	return node_value(expression->root, &subject, false);
}

struct value expression_shown(const struct filter *expression, struct formatter *formatter, const struct row *row)
{
	struct subject subject = subject_of_row(formatter, row);

	return node_value(expression->root, &subject, true);
}
