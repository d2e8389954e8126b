/* A run's functions: the first level of each profile, turned over. */
#include "model/calls/outline.h"
#include "model/diff/gathering.h"

/* A program may be built under another name, so the object is part of a name only where it takes that. */
void run_print_function(const struct run *run, uint32_t name, struct text *out)
{
	branch_print_name(&(struct branch){ .function = call_tree_function(&run->calls->tree, name),
					    .needs_object = run->calls->is_name_shared[name] },
			  out);
}

static void add_function(struct run *run, struct measure_key key, const struct branch *branch)
{
	SCOPED(text) name = { 0 };

	branch_print_name(branch, &name);
	key.name = group_names_add(&run->names, text_slice(&name), IGNORES_NO_NUMBERS);
	struct measure *measure = run_measure(run, key);

	measure->count = branch->sums.count;
	measure->total = measure->busy = (int64_t)branch->sums.self;
	measure->inclusive = (int64_t)branch->total;
	measure->inclusive_count = branch->samples;
	measure->has_worst = branch->has_example;
	measure->evidence = branch->sums.example;
}

static void add_idle_samples(struct run *run, struct measure_key key, uint32_t task)
{
	const struct calls *calls = run->calls;
	const struct subtree *idle = &calls->subtrees[task];
	SCOPED(text) name = { 0 };

	for (uint32_t node = task + 1; node < calls->tree.nodes.count; node++) {
		const struct subtree *subtree = &calls->subtrees[node];

		if (subtree_is_empty(subtree) || subtree->order < idle->order ||
		    subtree->order >= idle->order + idle->size)
			continue;
		name.len = 0;
		run_print_function(run, calls->tree.nodes.at[node].name, &name);
		key.name = group_names_add(&run->names, text_slice(&name), IGNORES_NO_NUMBERS);
		struct measure *measure = run_measure(run, key);

		measure->idle_count += call_tree_sums(&calls->tree, node)->count;
		measure->idle_inclusive_count += calls_within(calls, node)->count;
		measure->is_idling = measure->idle_count * 2 > MAX(calls_within(calls, task)->count, measure->count);
	}
}

static void add_profile(struct run *run, const struct profile *profile)
{
	SCOPED(outline) outline = outline_of(run->calls, profile, (struct outline_style){ .is_bottom_up = true });
	const struct branch *root = outline_grow(&outline, OUTLINE_ROOT);
	struct measure_key key = { .topic = TOPIC_CALL };

	if (profile->kind != PROFILE_GRAPH)
		key = (struct measure_key){ .topic = TOPIC_PROFILE,
					    .within = group_names_add(&run->names, slice_of(profile->name),
								      IGNORES_NO_NUMBERS) };
	run->can_tell[key.topic] = true;
	for (uint32_t i = 0; i < root->child_count; i++)
		add_function(run, key, &outline.branches.at[root->first_child + i]);
	const struct calls *calls = run->calls;

	for (uint32_t task = calls->subtrees[profile->node].first_child; task;
	     task = calls->subtrees[task].next_sibling)
		if (profile->kind == PROFILE_SAMPLES &&
		    slice_is(call_tree_function(&calls->tree, calls->tree.nodes.at[task].name).name, "<idle>"))
			add_idle_samples(run, key, task);
}

bool gathering_add_calls(struct gathering *gathering, const struct progress *progress)
{
	struct run *run = gathering->run;

	run->calls = calls_gather(&gathering->range, WEIGH_EVENTS, progress);
	if (!run->calls)
		return false;
	vec_each(profile, run->calls->profiles)
		add_profile(run, profile);
	return true;
}
