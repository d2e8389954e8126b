#include "model/calls/calls.h"

static int by_kind_and_size(const void *left, const void *right)
{
	const struct profile *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return a->count == b->count ? strcmp(a->name, b->name) : a->count > b->count ? -1 : 1;
}

static struct node_facts *survey_tree(const struct call_tree *tree)
{
	struct node_facts *facts = NEW_ARRAY(struct node_facts, tree->nodes.count);

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 1;) {
		struct node_facts *own = &facts[i], *parent = &facts[tree->nodes.at[i].parent];

		call_sums_add(&own->sums, &tree->nodes.at[i].sums);
		if (node_is_empty(own))
			continue;
		call_sums_add(&parent->sums, &own->sums);
		parent->size += ++own->size;
		own->next_sibling = parent->first_child;
		parent->first_child = i;
	}
	for (size_t i = 0; i < tree->nodes.count; i++)
		for (uint32_t child = facts[i].first_child, order = facts[i].order + 1; child;
		     order += facts[child].size, child = facts[child].next_sibling)
			facts[child].order = order;
	return facts;
}

static void list_profiles(struct calls *calls)
{
	for (uint32_t node = calls->facts[CALL_ROOT].first_child; node; node = calls->facts[node].next_sibling) {
		struct span name = call_tree_name(&calls->tree, node);
		enum profile_kind kind = span_is(name, PROFILE_OF_GRAPH)    ? PROFILE_GRAPH
					 : span_is(name, PROFILE_OF_STACKS) ? PROFILE_STACKS
									    : PROFILE_SAMPLES;

		if (calls->facts[node].sums.count)
			vec_push(calls->profiles,
				 (struct profile){ kind, node, name.at, calls->facts[node].sums.count });
	}
	if (calls->profiles.count)
		qsort(calls->profiles.at, calls->profiles.count, sizeof(struct profile), by_kind_and_size);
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
	calls->facts = survey_tree(&calls->tree);
	list_profiles(calls);
	return calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	call_tree_free(&calls->tree);
	free(calls->facts);
	vec_free(calls->profiles);
	free(calls);
}
