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

/* Most nodes only lead to one child. Such a node shares the sums of that child, and a leaf's are its own. */
static uint32_t sum_subtree(struct call_tree *tree, const struct subtree *subtrees, uint32_t node)
{
	struct call_sums sums = *call_tree_sums(tree, node);
	bool has_own = sums.count || sums.partial;
	uint32_t child = subtrees[node].first_child;

	if (!child)
		return has_own ? tree->nodes.at[node].sums : 0;
	if (!has_own && !subtrees[child].next_sibling)
		return subtrees[child].sums;
	for (; child; child = subtrees[child].next_sibling)
		call_sums_add(&sums, &tree->sums.at[subtrees[child].sums]);
	vec_push(tree->sums, sums);
	return (uint32_t)tree->sums.count - 1;
}

/* A parent has a lower number than its children, so one walk backward sums the tree, and one forward numbers it. */
static struct subtree *sum_subtrees(struct call_tree *tree)
{
	struct subtree *subtrees = memory_filled(tree->nodes.count, sizeof(*subtrees));

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 1;) {
		struct subtree *own = &subtrees[i], *parent = &subtrees[tree->nodes.at[i].parent];

		own->sums = sum_subtree(tree, subtrees, i);
		if (subtree_is_empty(own))
			continue;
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

static struct time_parts *sum_subtree_times(struct call_tree *tree)
{
	struct time_parts *sums = NEW_ARRAY(struct time_parts, tree->nodes.count);

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 1;) {
		time_parts_add(&sums[i], call_tree_times(tree, i));
		time_parts_add(&sums[tree->nodes.at[i].parent], &sums[i]);
	}
	return sums;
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

static enum profile_kind kind_of(const struct calls *calls, struct slice name)
{
	if (calls->weighing != WEIGH_EVENTS)
		return calls->weighing == WEIGH_OFF_CPU ? PROFILE_OFF_CPU : PROFILE_WALL;
	if (slice_is(name, PROFILE_OF_GRAPH))
		return PROFILE_GRAPH;
	return slice_is(name, PROFILE_OF_STACKS) ? PROFILE_STACKS : PROFILE_SAMPLES;
}

static void list_profiles(struct calls *calls)
{
	/* With no time off the CPU, the samples alone would pass for the tasks' whole time. */
	if (calls->weighing == WEIGH_WALL && !time_off_cpu(&calls->subtree_times[CALL_ROOT]))
		return;
	for (uint32_t node = calls->subtrees[CALL_ROOT].first_child; node; node = calls->subtrees[node].next_sibling) {
		struct slice name = call_tree_function(&calls->tree, calls->tree.nodes.at[node].name).name;
		enum profile_kind kind = kind_of(calls, name);

		if (calls_within(calls, node)->count)
			vec_push(calls->profiles, (struct profile){ .kind = kind,
								    .node = node,
								    .name = name.at,
								    .count = calls_within(calls, node)->count });
	}
	vec_sort(calls->profiles, by_kind_and_size);
}

static bool add_all(struct calls *calls, const struct event_range *range, const struct progress *progress)
{
	bool has_graph = false;

	if (calls->weighing != WEIGH_EVENTS)
		return calls_add_times(calls, range, progress);
	return calls_add_stacks(calls, range, progress, &has_graph) &&
	       (!has_graph || calls_add_graph(calls, range, progress));
}

struct calls *calls_gather(const struct event_range *range, enum weighing weighing, const struct progress *progress)
{
	struct calls *calls = NEW(struct calls);

	calls->weighing = weighing;
	call_tree_init(&calls->tree);
	if (!add_all(calls, range, progress)) {
		calls_free(calls);
		return NULL;
	}
	calls->subtrees = sum_subtrees(&calls->tree);
	if (weighing != WEIGH_EVENTS)
		calls->subtree_times = sum_subtree_times(&calls->tree);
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
	free(calls->subtree_times);
	free(calls->is_name_shared);
	vec_free(calls->profiles);
	free(calls);
}
