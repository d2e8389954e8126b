#include "model/calls/tree.h"

void call_tree_init(struct call_tree *tree)
{
	*tree = (struct call_tree){ 0 };
	string_table_add(&tree->names, slice_of(""));
	idmap_add(&tree->numbers, UINT64_MAX);
	vec_push(tree->nodes, (struct call_node){ 0 });
}

void call_tree_free(struct call_tree *tree)
{
	vec_free(tree->nodes);
	string_table_free(&tree->names);
	idmap_free(&tree->numbers);
}

void call_sums_add(struct call_sums *into, const struct call_sums *more)
{
	if (more->count && (!into->count || more->heaviest > into->heaviest ||
			    (more->heaviest == into->heaviest && position_before(&more->example, &into->example)))) {
		into->heaviest = more->heaviest;
		into->example = more->example;
	}
	into->self += more->self;
	into->count += more->count;
	into->partial += more->partial;
}

void call_tree_merge(struct call_tree *into, const struct call_tree *from)
{
	uint32_t *names = NEW_ARRAY(uint32_t, from->names.all.count), *nodes = NEW_ARRAY(uint32_t, from->nodes.count);

	for (size_t i = 0; i < from->names.all.count; i++)
		names[i] = string_table_add(&into->names, from->names.all.at[i]);
	for (size_t i = 1; i < from->nodes.count; i++) {
		const struct call_node *node = &from->nodes.at[i];

		nodes[i] = call_tree_child(into, nodes[node->parent], names[node->name]);
		call_sums_add(&into->nodes.at[nodes[i]].sums, &node->sums);
	}
	free(names);
	free(nodes);
}
