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

static struct node_events *survey_tree(const struct call_tree *tree)
{
	struct node_events *events = NEW_ARRAY(struct node_events, tree->nodes.count);

	for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 1;) {
		struct node_events *own = &events[i], *parent = &events[tree->nodes.at[i].parent];

		call_sums_add(&own->sums, &tree->nodes.at[i].sums);
		if (node_is_empty(own))
			continue;
		call_sums_add(&parent->sums, &own->sums);
		parent->size += ++own->size;
		own->next_sibling = parent->first_child;
		parent->first_child = i;
	}
	for (size_t i = 0; i < tree->nodes.count; i++)
		for (uint32_t child = events[i].first_child, order = events[i].order + 1; child;
		     order += events[child].size, child = events[child].next_sibling)
			events[child].order = order;
	return events;
}

static enum profile_kind kind_named(struct slice name)
{
	if (slice_is(name, PROFILE_OF_GRAPH))
		return PROFILE_GRAPH;
	return slice_is(name, PROFILE_OF_STACKS) ? PROFILE_STACKS : PROFILE_SAMPLES;
}

static void list_profiles(struct calls *calls)
{
	for (uint32_t node = calls->events[CALL_ROOT].first_child; node; node = calls->events[node].next_sibling) {
		struct slice name = call_tree_name(&calls->tree, node);
		enum profile_kind kind = kind_named(name);

		if (calls->events[node].sums.count)
			vec_push(calls->profiles, (struct profile){ .kind = kind,
								    .node = node,
								    .name = name.at,
								    .count = calls->events[node].sums.count });
	}
	if (calls->profiles.count)
		qsort(calls->profiles.at, calls->profiles.count, sizeof(struct profile), by_kind_and_size);
}

struct calls *calls_gather(const struct event_range *event_range, const struct progress *progress)
{
	struct calls *calls = NEW(struct calls);
	bool has_graph = false;

	call_tree_init(&calls->tree);
	if (!calls_add_stacks(calls, event_range, progress, &has_graph) ||
	    (has_graph && !calls_add_graph(calls, event_range, progress))) {
		calls_free(calls);
		return NULL;
	}
	calls->events = survey_tree(&calls->tree);
	list_profiles(calls);
	return calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	call_tree_free(&calls->tree);
	free(calls->events);
	vec_free(calls->profiles);
	free(calls);
}
