#include "model/calls/tree.h"

void call_tree_init(struct call_tree *tree)
{
	*tree = (struct call_tree){ 0 };
	string_table_add(&tree->names, slice_of(""));
	vec_push(tree->nodes, (struct call_node){ 0 });
	vec_push(tree->sums, (struct call_sums){ 0 });
}

void call_tree_free(struct call_tree *tree)
{
	vec_free(tree->nodes);
	vec_free(tree->sums);
	vec_free(tree->times);
	string_table_free(&tree->names);
	idmap_free(&tree->later_keys);
	vec_free(tree->later_children);
}

uint32_t call_tree_add_function(struct call_tree *tree, struct text *name, struct slice object)
{
	if (object.len) {
		text_char(name, '\0');
		text_add(name, object);
	}
	return string_table_add(&tree->names, text_slice(name));
}

struct function call_tree_function(const struct call_tree *tree, uint32_t name)
{
	struct function function = { .object = tree->names.all.at[name] };

	function.name = slice_cut(&function.object, '\0');
	return function;
}

struct time_parts *call_tree_times(struct call_tree *tree, uint32_t node)
{
	while (tree->times.count <= node)
		vec_push(tree->times, (struct time_parts){ 0 });
	return &tree->times.at[node];
}

void call_tree_merge(struct call_tree *into, const struct call_tree *from)
{
	uint32_t *names = NEW_ARRAY(uint32_t, from->names.all.count), *nodes = NEW_ARRAY(uint32_t, from->nodes.count);

	for (size_t i = 0; i < from->names.all.count; i++)
		names[i] = string_table_add(&into->names, from->names.all.at[i]);
	for (size_t i = 1; i < from->nodes.count; i++) {
		const struct call_node *node = &from->nodes.at[i];

		nodes[i] = call_tree_child(into, nodes[node->parent], names[node->name]);
		if (node->sums)
			call_tree_add(into, nodes[i], call_tree_sums(from, (uint32_t)i));
		if (i < from->times.count)
			time_parts_add(call_tree_times(into, nodes[i]), &from->times.at[i]);
	}
	free(names);
	free(nodes);
}

void call_tree_absorb(struct call_tree *into, struct call_tree *from)
{
	if (into->nodes.count == 1) {
		struct call_tree empty = *into;

		*into = *from;
		*from = empty;
	} else {
		call_tree_merge(into, from);
	}
}
