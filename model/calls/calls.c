#include "model/calls/calls.h"

static int by_kind_and_size(const void *left, const void *right)
{
	const struct profile *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->count == b->count)
		return strcmp(a->name, b->name);
	return a->count > b->count ? -1 : 1;
}

/* A parent has a lower number than its children, so one walk backward sums the tree, and one forward numbers it. */
static struct subtree *sum_subtrees(const struct call_tree *tree)
{
	struct subtree *subtrees = NEW_ARRAY(struct subtree, tree->nodes.count);

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 1;) {
		struct subtree *own = &subtrees[i], *parent = &subtrees[tree->nodes.at[i].parent];

		call_sums_add(&own->sums, &tree->nodes.at[i].sums);
		if (subtree_is_empty(own))
			continue;
		call_sums_add(&parent->sums, &own->sums);
		parent->size += ++own->size;
		own->next_sibling = parent->first_child;
		parent->first_child = i;
	}
	for (size_t i = 0; i < tree->nodes.count; i++)
		for (uint32_t child = subtrees[i].first_child, order = subtrees[i].order + 1; child;
		     order += subtrees[child].size, child = subtrees[child].next_sibling)
			subtrees[child].order = order;
	return subtrees;
}

static bool *find_shared_names(const struct calls *calls)
{
	const struct call_tree *tree = &calls->tree;
	bool *is_shared = NEW_ARRAY(bool, tree->names.all.count), *is_seen = NEW_ARRAY(bool, tree->names.all.count);
	struct idmap plain_names = { 0 }; /* indexes @firsts by the hash of a name without its object */
	VEC(uint32_t) firsts = { 0 };

	for (size_t i = 0; i < tree->nodes.count; i++) {
		uint32_t name = tree->nodes.at[i].name;

		if (tree->nodes.at[i].level <= LEVEL_TASK || is_seen[name] || subtree_is_empty(&calls->subtrees[i]))
			continue;
		is_seen[name] = true;
		uint32_t number = idmap_add(&plain_names, slice_hash(call_tree_function(tree, name).name));

		if (number < firsts.count)
			is_shared[name] = is_shared[firsts.at[number]] = true;
		else
			vec_push(firsts, name);
	}
	idmap_free(&plain_names);
	vec_free(firsts);
	free(is_seen);
	return is_shared;
}

static enum profile_kind kind_named(struct slice name)
{
	if (slice_is(name, PROFILE_OF_GRAPH))
		return PROFILE_GRAPH;
	return slice_is(name, PROFILE_OF_STACKS) ? PROFILE_STACKS : PROFILE_SAMPLES;
}

static void list_profiles(struct calls *calls)
{
	for (uint32_t node = calls->subtrees[CALL_ROOT].first_child; node; node = calls->subtrees[node].next_sibling) {
		struct slice name = call_tree_function(&calls->tree, calls->tree.nodes.at[node].name).name;
		enum profile_kind kind = kind_named(name);

		if (calls->subtrees[node].sums.count)
			vec_push(calls->profiles, (struct profile){ .kind = kind,
								    .node = node,
								    .name = name.at,
								    .count = calls->subtrees[node].sums.count });
	}
	if (calls->profiles.count)
		qsort(calls->profiles.at, calls->profiles.count, sizeof(struct profile), by_kind_and_size);
}

struct calls *calls_gather(const struct event_range *range, const struct progress *progress)
{
	struct calls *calls = NEW(struct calls);
	bool has_graph = false;

	call_tree_init(&calls->tree);
	if (!calls_add_stacks(calls, range, progress, &has_graph) ||
	    (has_graph && !calls_add_graph(calls, range, progress))) {
		calls_free(calls);
		return NULL;
	}
	calls->subtrees = sum_subtrees(&calls->tree);
	calls->is_name_shared = find_shared_names(calls);
	list_profiles(calls);
	return calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	call_tree_free(&calls->tree);
	free(calls->subtrees);
	free(calls->is_name_shared);
	vec_free(calls->profiles);
	free(calls);
}
