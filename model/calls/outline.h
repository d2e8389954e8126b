/*
 * One profile as it is shown: from the outermost callers down, or from each function up to its callers. Branches are
 * made when they are first asked for, as the whole of a tree turned over can be many times its size.
 */
#pragma once

#include "model/calls/calls.h"

enum { OUTLINE_ROOT = 0 };

struct outline_style {
	bool is_bottom_up;
	bool shows_tasks; /* as the outermost frame */
};

struct branch {
	struct slice name;
	uint32_t parent, depth;
	bool is_task;
	uint64_t total;	       /* with callees; a recursive call is counted once */
	uint64_t samples;      /* likewise, by number */
	struct call_sums sums; /* its own; but for samples the example is from anywhere within it */
	bool has_example;
	bool has_children;
	/* After outline_grow(). They follow each other, the heaviest first. */
	uint32_t first_child, child_count;

	/* The outline's own. */
	bool is_grown;
	size_t first_member, member_count;
};

struct outline {
	const struct calls *calls;
	const struct profile *profile;
	struct outline_style style;
	VEC(struct branch) branches; /* they move as it grows */

	/* The outline's own. */
	VEC(struct branch_member) members;
};

/* @calls must outlive it. */
struct outline outline_of(const struct calls *calls, const struct profile *profile, struct outline_style style);
void outline_free(struct outline *outline);

/* Make the branch's children, if they are not there yet. The result is valid until another is grown. */
const struct branch *outline_grow(struct outline *outline, uint32_t number);

/* What is left out. */
struct pruning {
	uint32_t deepest;
	double least_percent;
};

/* Parents first. @path has the names from the first level to the branch. Returning false stops the walk. */
typedef bool branch_visitor(void *context, const struct outline *outline, const struct branch *branch,
			    const struct slice *path);
bool outline_walk(struct outline *outline, struct pruning pruning, branch_visitor *visit, void *context);

/* What it is sorted by, and how wide it is in a flame graph. That of its children is no more. */
static inline uint64_t outline_weight(const struct outline *outline, const struct branch *branch)
{
	return outline->style.is_bottom_up && branch->depth ? branch->sums.self : branch->total;
}

/* Calls, or the samples that it is in. */
static inline uint64_t outline_count(const struct outline *outline, const struct branch *branch)
{
	return outline->profile->kind == PROFILE_GRAPH ? branch->sums.count : branch->samples;
}

/* Of the profile's whole weight. */
static inline double outline_percent(const struct outline *outline, uint64_t weight)
{
	uint64_t whole = outline->branches.at[OUTLINE_ROOT].total;

	return whole ? 100.0 * (double)weight / (double)whole : 0;
}
