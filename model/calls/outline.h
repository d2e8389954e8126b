/*
 * One profile as it is shown: from the outermost callers down, or from each function up to its callers. Branches are
 * made when they are first asked for, as the whole of a tree turned over can be many times its size.
 */
#pragma once

#include "base/text/pattern.h"
#include "model/calls/calls.h"

enum { OUTLINE_ROOT = 0 };

struct outline_style {
	bool is_bottom_up;
	bool shows_tasks; /* as the outermost frame */
};

struct branch {
	struct function function; /* or the name of a task, or of the profile */
	bool needs_object;	  /* to tell it from another function of the same name */
	uint32_t parent, depth;
	bool is_task;
	uint64_t total;		 /* with callees; a recursive call is counted once */
	struct time_parts times; /* of the total, in a weighing by time */
	uint64_t samples;	 /* the number of samples in it, counted likewise */
	struct call_sums sums;	 /* without callees; but a sample's example may be from one */
	bool has_example;
	bool has_children;
	/* outline_grow() sets these. The children follow each other, the heaviest first. */
	uint32_t first_child, child_count;

	/* The rest is private. */
	bool is_grown;
	size_t first_member, member_count;
};

struct outline {
	const struct calls *calls;
	const struct profile *profile;
	struct outline_style style;
	VEC(struct branch) branches; /* they move as it grows */

	/* The rest is private. */
	VEC(struct branch_member) members;
};

/* Appends "process", or "process [liba.so]" if that is needed to tell which function it is. */
void branch_print_name(const struct branch *branch, struct text *out);

/* Is @pattern found in the name, with or without the object that is shown after it? */
bool branch_matches(const struct branch *branch, const struct pattern *pattern);

/* @calls must outlive the outline. */
struct outline outline_of(const struct calls *calls, const struct profile *profile, struct outline_style style);
void outline_free(struct outline *outline);

/* Makes the branch's children, if they are not there yet. The result is valid until another branch is grown. */
const struct branch *outline_grow(struct outline *outline, uint32_t number);

/* Returns OUTLINE_ROOT if the branch has no children. */
uint32_t outline_heaviest_child(struct outline *outline, uint32_t number);

/*
 * Returns the next branch in the tree's order, going into children only if it @descends. OUTLINE_ROOT follows the last.
 */
uint32_t outline_next(struct outline *outline, uint32_t number, bool descends);

/* A walk leaves out the branches that are deeper or lighter than this. */
struct pruning {
	uint32_t deepest;
	double least_percent;
};

/*
 * Parents are visited first. @path has the names from the first level to the branch. A visitor returns false to stop
 * the walk.
 */
typedef bool branch_visitor(void *context, const struct outline *outline, const struct branch *branch,
			    const struct slice *path);
bool outline_walk(struct outline *outline, struct pruning pruning, branch_visitor *visit, void *context);

/* This walk keeps only the branches on the way down and their siblings, so a branch's number means nothing later. */
bool outline_walk_once(const struct outline *outline, struct pruning pruning, branch_visitor *visit, void *context);

/* Returns what the branch is sorted by, and how wide it is in a flame graph. Its children together weigh no more. */
static inline uint64_t outline_weight(const struct outline *outline, const struct branch *branch)
{
	return outline->style.is_bottom_up && branch->depth ? branch->sums.self : branch->total;
}

/* Returns the number of calls, or of the samples that the branch is in. */
static inline uint64_t outline_count(const struct outline *outline, const struct branch *branch)
{
	return outline->profile->kind == PROFILE_GRAPH ? branch->sums.count : branch->samples;
}

/* Returns @weight as a percentage of the whole profile's. */
static inline double outline_percent(const struct outline *outline, uint64_t weight)
{
	uint64_t whole = outline->branches.at[OUTLINE_ROOT].total;

	return whole ? 100.0 * (double)weight / (double)whole : 0;
}
