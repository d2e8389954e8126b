/* Puts a filter into words: what it asks of the events of one type, and why it can match none. */
#include "model/filter/bind.h"
#include "model/stats/event_counts.h"

static bool is_unsettled(const struct node *node, const struct event_type *type)
{
	return node_evaluate(node, &(struct subject){ .type = type }) == MATCH_MAYBE;
}

/* A value that stands alone is wrapped in a comparison, which has no text of its own. */
static struct slice text_of(const struct node *node)
{
	while (!node->condition.len && node->left)
		node = node->left;
	return node->condition.len ? node->condition : node->source;
}

static void describe(const struct node *node, const struct event_type *type, struct text *out)
{
	size_t count = 0, written = 0;

	if (!node->is_chain) {
		text_add(out, text_of(node));
		return;
	}
	for (const struct node *term = node->left; term; term = term->next)
		count += is_unsettled(term, type);
	for (const struct node *term = node->left; term; term = term->next) {
		if (!is_unsettled(term, type))
			continue;
		if (written++)
			text_string(out, node->kind == NODE_ALL ? " && " : " || ");
		text_string(out, count > 1 ? "(" : "");
		describe(term, type, out);
		text_string(out, count > 1 ? ")" : "");
	}
}

void filter_describe_for_type(const struct filter *filter, const struct event_type *type, struct text *out)
{
	describe(filter->root, type, out);
}

static bool describe_if_unrecorded(const struct catalog *catalog, const struct node *field,
				   const struct event_counts *counts, struct text *out)
{
	const struct event_type *example = NULL;

	vec_each(type, catalog->types) {
		if (!binding_is_certain(&field->bindings[(*type)->number]))
			continue;
		if (event_counts_has(counts, DIMENSION_EVENT, (*type)->number))
			return false;
		example = example ?: *type;
	}
	if (example)
		text_printf(out, "%.*s is a field only of events that were not recorded, such as %s",
			    SLICE_ARGS(field->source), example->name);
	return example;
}

static bool find_unrecorded(const struct catalog *catalog, const struct node *node, const struct event_counts *counts,
			    struct text *out)
{
	for (; node; node = node->next) {
		if (node->kind == NODE_FIELD && !node->builtin && describe_if_unrecorded(catalog, node, counts, out))
			return true;
		if (find_unrecorded(catalog, node->left, counts, out) ||
		    find_unrecorded(catalog, node->right, counts, out))
			return true;
	}
	return false;
}

bool filter_describe_unrecorded_field(const struct filter *filter, const struct event_counts *counts, struct text *out)
{
	return find_unrecorded(&filter->trace->recording->catalog, filter->root, counts, out);
}
