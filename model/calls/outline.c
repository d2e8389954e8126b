#include "model/calls/outline.h"

/* A node that a branch stands for. Bottom-up, @at is the caller of @origin that the branch has reached. */
struct branch_member {
	uint32_t origin, at;
	uint32_t name, order; /* the keys to sort by; a task's name has TASK_NAME_BIT */
};

enum { TASK_NAME_BIT = 1 << 30 };

void branch_print_name(const struct branch *branch, struct text *out)
{
	text_add(out, branch->function.name);
	if (branch->needs_object)
		function_print_object(&branch->function, out);
}

bool branch_matches(const struct branch *branch, const struct pattern *pattern)
{
	SCOPED(text) shown = { 0 };

	if (pattern_find(pattern, branch->function.name, 0, NULL))
		return true;
	if (!branch->needs_object)
		return false;
	branch_print_name(branch, &shown);
	return pattern_find(pattern, text_slice(&shown), 0, NULL);
}

static const struct call_node *node_at(const struct outline *outline, uint32_t number)
{
	return &outline->calls->tree.nodes.at[number];
}

static bool is_shown(const struct outline *outline, uint32_t node)
{
	return node_at(outline, node)->level > (outline->style.shows_tasks ? LEVEL_PROFILE : LEVEL_TASK);
}

static void add_member(struct outline *outline, uint32_t origin, uint32_t at)
{
	const struct call_node *node = node_at(outline, at);

	vec_push(outline->members,
		 (struct branch_member){ .origin = origin,
					 .at = at,
					 .name = node->name | (node->level == LEVEL_TASK ? TASK_NAME_BIT : 0),
					 .order = outline->calls->subtrees[origin].order });
}

static void add_callees(struct outline *outline, uint32_t node)
{
	for (uint32_t child = outline->calls->subtrees[node].first_child; child;
	     child = outline->calls->subtrees[child].next_sibling) {
		if (is_shown(outline, child))
			add_member(outline, child, child);
		else
			add_callees(outline, child);
	}
}

static void add_functions(struct outline *outline)
{
	const struct subtree *profile = &outline->calls->subtrees[outline->profile->node];

	for (uint32_t i = 0; i < outline->calls->tree.nodes.count; i++)
		if (node_at(outline, i)->level > LEVEL_TASK && !subtree_is_empty(&outline->calls->subtrees[i]) &&
		    outline->calls->subtrees[i].order - profile->order < profile->size)
			add_member(outline, i, i);
}

static int by_name_and_order(const void *left, const void *right)
{
	const struct branch_member *a = left, *b = right;

	return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->order, b->order);
}

static int heaviest_first(const void *left, const void *right, void *outline)
{
	const struct branch *a = left, *b = right;
	uint64_t x = outline_weight(outline, a), y = outline_weight(outline, b);

	if (x != y)
		return x > y ? -1 : 1;
	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	int order = slice_order(a->function.name, b->function.name);

	if (!order)
		order = slice_order(a->function.object, b->function.object);
	return order ?: a->is_task - b->is_task;
}

/* Makes a branch from the members that have the same name as the one at @first. */
static struct branch branch_from(const struct outline *outline, uint32_t parent, size_t first)
{
	const struct branch_member *members = outline->members.at;
	uint32_t name = node_at(outline, members[first].at)->name;
	bool is_task = members[first].name & TASK_NAME_BIT;
	struct branch branch = { .function = call_tree_function(&outline->calls->tree, name),
				 .needs_object = !is_task && outline->calls->is_name_shared[name],
				 .parent = parent,
				 .depth = outline->branches.at[parent].depth + 1,
				 .is_task = is_task,
				 .first_member = first };
	struct call_sums within = { 0 };
	uint32_t covered_until = 0;

	for (size_t i = first; i < outline->members.count && members[i].name == members[first].name; i++) {
		const struct subtree *subtree = &outline->calls->subtrees[members[i].origin];

		branch.member_count++;
		call_sums_add(&branch.sums, call_tree_sums(&outline->calls->tree, members[i].origin));
		branch.has_children |= outline->style.is_bottom_up
					       ? is_shown(outline, node_at(outline, members[i].at)->parent)
					       : !!subtree->first_child;
		/* A recursive call lies within a subtree that is counted already. */
		if (subtree->order < covered_until)
			continue;
		covered_until = subtree->order + subtree->size;
		call_sums_add(&within, calls_within(outline->calls, members[i].origin));
		if (outline->calls->subtree_times)
			time_parts_add(&branch.times, &outline->calls->subtree_times[members[i].origin]);
	}
	branch.total = within.self;
	branch.samples = within.count;
	branch.has_example = within.count;
	if (!branch.sums.count || (outline->profile->kind != PROFILE_GRAPH && !outline->style.is_bottom_up))
		branch.sums.example = within.example;
	return branch;
}

const struct branch *outline_grow(struct outline *outline, uint32_t number)
{
	struct branch branch = outline->branches.at[number];
	size_t first = outline->members.count;

	if (branch.is_grown)
		return &outline->branches.at[number];
	if (number == OUTLINE_ROOT && outline->style.is_bottom_up)
		add_functions(outline);
	else if (number == OUTLINE_ROOT)
		add_callees(outline, outline->profile->node);
	for (size_t i = 0; i < branch.member_count; i++) {
		struct branch_member member = outline->members.at[branch.first_member + i];

		if (!outline->style.is_bottom_up)
			add_callees(outline, member.at);
		else if (is_shown(outline, node_at(outline, member.at)->parent))
			add_member(outline, member.origin, node_at(outline, member.at)->parent);
	}
	branch.is_grown = true;
	branch.first_child = (uint32_t)outline->branches.count;
	if (first < outline->members.count)
		qsort(outline->members.at + first, outline->members.count - first, sizeof(struct branch_member),
		      by_name_and_order);
	for (; first < outline->members.count; first += vec_last(outline->branches)->member_count) {
		struct branch child = branch_from(outline, number, first);

		vec_push(outline->branches, child);
		branch.child_count++;
	}
	qsort_r(outline->branches.at + branch.first_child, branch.child_count, sizeof(branch), heaviest_first, outline);
	outline->branches.at[number] = branch;
	return &outline->branches.at[number];
}

/* A branch that is yet to be visited, and the outline's size when it and its siblings had been made. */
struct pending_branch {
	uint32_t number;
	size_t branch_count, member_count;
};

static struct pending_branch as_pending(const struct outline *outline, uint32_t number)
{
	return (struct pending_branch){ .number = number,
					.branch_count = outline->branches.count,
					.member_count = outline->members.count };
}

static bool walk(struct outline *outline, struct pruning pruning, bool forgets, branch_visitor *visit, void *context)
{
	VEC(struct pending_branch) pending = { 0 };
	VEC(struct slice) path = { 0 };
	bool goes_on = true;

	vec_push(pending, as_pending(outline, OUTLINE_ROOT));
	while (goes_on && pending.count) {
		struct pending_branch next = pending.at[--pending.count];
		const struct branch *branch = &outline->branches.at[next.number];

		if (forgets) {
			outline->branches.count = next.branch_count;
			outline->members.count = next.member_count;
		}
		if (branch->depth) {
			path.count = branch->depth - 1;
			vec_push(path, branch->function.name);
			goes_on = visit(context, outline, branch, path.at);
		}
		if (branch->depth == pruning.deepest)
			continue;
		branch = outline_grow(outline, next.number);
		/* A graph without durations has no weight at all, and only counts its calls. */
		for (uint32_t child = branch->first_child + branch->child_count; child-- > branch->first_child;)
			if (!outline->branches.at[OUTLINE_ROOT].total ||
			    outline_percent(outline, outline_weight(outline, &outline->branches.at[child])) >=
				    pruning.least_percent)
				vec_push(pending, as_pending(outline, child));
	}
	vec_free(pending);
	vec_free(path);
	return goes_on;
}

bool outline_walk(struct outline *outline, struct pruning pruning, branch_visitor *visit, void *context)
{
	return walk(outline, pruning, false, visit, context);
}

bool outline_walk_once(const struct outline *outline, struct pruning pruning, branch_visitor *visit, void *context)
{
	SCOPED(outline) passing = outline_of(outline->calls, outline->profile, outline->style);

	return walk(&passing, pruning, true, visit, context);
}

struct outline outline_of(const struct calls *calls, const struct profile *profile, struct outline_style style)
{
	struct outline outline = { .calls = calls, .profile = profile, .style = style };
	const struct call_sums *sums = calls_within(calls, profile->node);

	vec_push(outline.branches,
		 (struct branch){ .function = { .name = slice_of(profile->name), .object = slice_of("") },
				  .total = sums->self,
				  .samples = sums->count,
				  .sums = { .example = sums->example },
				  .has_example = true,
				  .has_children = true });
	if (calls->subtree_times)
		outline.branches.at[OUTLINE_ROOT].times = calls->subtree_times[profile->node];
	return outline;
}

void outline_free(struct outline *outline)
{
	vec_free(outline->branches);
	vec_free(outline->members);
	*outline = (struct outline){ 0 };
}

uint32_t outline_heaviest_child(struct outline *outline, uint32_t number)
{
	const struct branch *branch = outline_grow(outline, number);

	return branch->child_count ? branch->first_child : OUTLINE_ROOT;
}

uint32_t outline_next(struct outline *outline, uint32_t number, bool descends)
{
	if (descends && outline_heaviest_child(outline, number))
		return outline_heaviest_child(outline, number);
	for (; number != OUTLINE_ROOT; number = outline->branches.at[number].parent) {
		const struct branch *parent = &outline->branches.at[outline->branches.at[number].parent];

		if (number + 1 < parent->first_child + parent->child_count)
			return number + 1;
	}
	return OUTLINE_ROOT;
}
