/*
 * Where in a function graph the time has changed. A function that only one run has takes all the time under it, and any
 * other keeps its own. So the time is counted once, and a caller is not blamed for what its callee does.
 */
#include "model/diff/diff.h"

struct placing {
	struct diff *diff;
	enum side side;
	struct diff_item **items;  /* by the tree's name; NULL until it is looked up */
	uint64_t *time_in_callers; /* by item: the most that it has had under one caller */
};

static struct diff_item *item_of_node(const struct placing *placing, const struct call_node *node)
{
	SCOPED(text) name = { 0 };

	if (node->level <= LEVEL_TASK)
		return NULL;
	if (!placing->items[node->name]) {
		run_print_function(&placing->diff->runs[placing->side], node->name, &name);
		placing->items[node->name] = diff_find(placing->diff, TOPIC_CALL, text_terminated(&name), "", "");
	}
	return placing->items[node->name];
}

static void place_profile(const struct placing *placing, const struct calls *calls, uint32_t root)
{
	const struct call_node *nodes = calls->tree.nodes.at;
	bool *is_open = NEW_ARRAY(bool, calls->tree.nodes.count); /* it is in the graph, under no such function */

	is_open[root] = true;
	for (uint32_t i = root + 1; i < calls->tree.nodes.count; i++) {
		if (!is_open[nodes[i].parent])
			continue;
		struct diff_item *item = item_of_node(placing, &nodes[i]);

		is_open[i] = !item || item_is_in_both(item);
		if (!item)
			continue;
		uint64_t time = is_open[i] ? call_tree_sums(&calls->tree, i)->self : calls_within(calls, i)->self;
		uint64_t *most = &placing->time_in_callers[item - placing->diff->items.at];

		item->own_time[placing->side] += (double)time;
		if (!is_open[i] && time > *most) {
			*most = time;
			item->caller = item_of_node(placing, &nodes[nodes[i].parent]);
		}
	}
	free(is_open);
}

void diff_place_calls(struct diff *diff)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct profile *graph = diff_profile(diff, side, PROFILE_OF_GRAPH);
		const struct calls *calls = diff->runs[side].calls;

		if (!graph)
			continue;
		struct placing placing = { .diff = diff,
					   .side = side,
					   .items = NEW_ARRAY(struct diff_item *, calls->tree.names.all.count),
					   .time_in_callers = NEW_ARRAY(uint64_t, diff->items.count) };

		place_profile(&placing, calls, graph->node);
		free(placing.items);
		free(placing.time_in_callers);
	}
}
