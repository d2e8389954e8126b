/* Writes what a filter asks of the events of one type, without the terms that the type alone settles. */
#include "model/filter/node.h"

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
