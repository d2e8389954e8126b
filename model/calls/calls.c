#include "model/calls/calls.h"

static int by_kind_and_size(const void *left, const void *right)
{
	const struct profile *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return a->count == b->count ? strcmp(a->name, b->name) : a->count > b->count ? -1 : 1;
}

static void list_profiles(struct calls *calls)
{
	const struct call_tree *tree = &calls->tree;
	uint64_t *counts = NEW_ARRAY(uint64_t, tree->nodes.count);

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 1;) {
		const struct call_node *node = &tree->nodes.at[i];
		struct span name = call_tree_name(tree, i);

		counts[node->parent] += counts[i] += node->sums.count;
		if (node->level == LEVEL_PROFILE && counts[i])
			vec_push(calls->profiles,
				 (struct profile){ span_is(name, PROFILE_OF_GRAPH)    ? PROFILE_GRAPH
						   : span_is(name, PROFILE_OF_STACKS) ? PROFILE_STACKS
										      : PROFILE_SAMPLES,
						   i, name.at, counts[i] });
	}
	if (calls->profiles.count)
		qsort(calls->profiles.at, calls->profiles.count, sizeof(struct profile), by_kind_and_size);
	free(counts);
}

struct calls *calls_gather(const struct excerpt *excerpt, const struct progress *progress)
{
	struct calls *calls = NEW(struct calls);
	bool has_graph = false;

	call_tree_init(&calls->tree);
	if (!calls_add_stacks(calls, excerpt, progress, &has_graph) ||
	    (has_graph && !calls_add_graph(calls, excerpt, progress))) {
		calls_free(calls);
		return NULL;
	}
	list_profiles(calls);
	return calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	call_tree_free(&calls->tree);
	vec_free(calls->profiles);
	free(calls);
}
