#include "model/diff/paired_outlines.h"

const char *diff_common_profile(const struct diff *diff, size_t number)
{
	const struct calls *calls = diff->runs[AFTER].calls;

	for (size_t i = 0; calls && i < calls->profiles.count; i++)
		if (diff_profile(diff, BEFORE, calls->profiles.at[i].name) && !number--)
			return calls->profiles.at[i].name;
	return NULL;
}

struct paired_outlines paired_outlines_of(const struct diff *diff, const char *profile)
{
	struct paired_outlines outlines = { .diff = diff };

	for (enum side side = 0; side < SIDE_COUNT; side++)
		outlines.sides[side] = outline_of(diff->runs[side].calls, diff_profile(diff, side, profile),
						  (struct outline_style){ 0 });
	return outlines;
}

void paired_outlines_free(struct paired_outlines *outlines)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		outline_free(&outlines->sides[side]);
		vec_free(outlines->counterparts[side]);
	}
	outlines->diff = NULL;
}

static bool is_same_function(const struct branch *a, const struct branch *b)
{
	return slice_equal(a->function.name, b->function.name) &&
	       (!a->needs_object || !b->needs_object || slice_equal(a->function.object, b->function.object));
}

static uint32_t find_child(struct outline *outline, uint32_t parent, const struct branch *like)
{
	const struct branch *grown = outline_grow(outline, parent);

	for (uint32_t child = grown->first_child; child < grown->first_child + grown->child_count; child++)
		if (is_same_function(&outline->branches.at[child], like))
			return child;
	return NO_COUNTERPART;
}

uint32_t paired_outlines_counterpart(struct paired_outlines *outlines, enum side side, uint32_t branch)
{
	const struct branch *own = &outlines->sides[side].branches.at[branch];

	if (branch == OUTLINE_ROOT)
		return OUTLINE_ROOT;
	while (outlines->counterparts[side].count <= branch)
		vec_push(outlines->counterparts[side], 0);
	if (!outlines->counterparts[side].at[branch]) {
		uint32_t found = paired_outlines_counterpart(outlines, side, own->parent);

		if (found != NO_COUNTERPART)
			found = find_child(&outlines->sides[other_side(side)], found, own);
		outlines->counterparts[side].at[branch] = (uint64_t)found + 1;
	}
	return (uint32_t)(outlines->counterparts[side].at[branch] - 1);
}

int paired_outlines_direction(struct paired_outlines *outlines, enum side side, uint32_t branch)
{
	static const struct branch nothing;
	uint32_t counterpart = paired_outlines_counterpart(outlines, side, branch);
	const struct branch *branches[SIDE_COUNT];
	struct proportion samples[SIDE_COUNT];

	branches[side] = &outlines->sides[side].branches.at[branch];
	branches[other_side(side)] =
		counterpart == NO_COUNTERPART ? &nothing : &outlines->sides[other_side(side)].branches.at[counterpart];
	if (outlines->sides[side].profile->kind == PROFILE_GRAPH)
		return direction_of_time(outlines->diff, (double)branches[BEFORE]->total,
					 (double)branches[AFTER]->total);
	for (enum side each = 0; each < SIDE_COUNT; each++)
		samples[each] =
			(struct proportion){ .part = (double)branches[each]->samples,
					     .whole = (double)outlines->sides[each].branches.at[OUTLINE_ROOT].samples };
	return direction_of_share(samples);
}

struct function_search {
	const char *function;
	uint32_t found;
};

static bool offer_branch(void *context, const struct outline *outline, const struct branch *branch,
			 const struct slice *path)
{
	struct function_search *search = context;
	SCOPED(text) name = { 0 };

	(void)path;
	branch_print_name(branch, &name);
	if (slice_is(text_slice(&name), search->function) &&
	    (search->found == OUTLINE_ROOT || branch->total > outline->branches.at[search->found].total))
		search->found = (uint32_t)(branch - outline->branches.at);
	return true;
}

uint32_t paired_outlines_find(struct paired_outlines *outlines, enum side side, const char *function)
{
	struct function_search search = { .function = function };

	outline_walk(&outlines->sides[side], (struct pruning){ .deepest = UINT32_MAX, .least_percent = 0.1 },
		     offer_branch, &search);
	return search.found;
}
