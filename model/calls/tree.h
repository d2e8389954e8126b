/*
 * Stacks, merged where they begin alike. Under the root are the profiles, whose weights must never be added together;
 * under each of those the tasks' names; and under those the frames, outermost first.
 */
#pragma once

#include "base/containers/string_table.h"
#include "model/calls/function.h"
#include "model/order/position.h"

enum { CALL_ROOT = 0, LEVEL_PROFILE = 1, LEVEL_TASK = 2 };

#define PROFILE_OF_GRAPH "function_graph"
#define PROFILE_OF_STACKS "stack"
#define UNKNOWN_FRAME "[unknown]"
#define NO_STACK_FRAME "[no stack]"

/* What ends at one node: its calls, or the samples in which it is the innermost frame. */
struct call_sums {
	uint64_t self;		 /* nanoseconds outside callees, or the samples' periods */
	uint64_t count;		 /* whole calls, or samples */
	uint64_t partial;	 /* calls whose entry or exit is missing */
	uint64_t heaviest;	 /* the greatest duration or period */
	struct position example; /* the first call or sample with that weight, if there is a count */
};

/* A time off the CPU is unsplit if nothing tells when its sleep ended and its wait for a CPU began. */
enum time_part { TIME_RUNNING, TIME_ASLEEP, TIME_WAITING, TIME_UNSPLIT, TIME_PART_COUNT };

/* Where stacks are weighed by time, these nanoseconds add up to the weight. */
struct time_parts {
	uint64_t of[TIME_PART_COUNT];
};

static inline void time_parts_add(struct time_parts *into, const struct time_parts *more)
{
	for (size_t i = 0; i < TIME_PART_COUNT; i++)
		into->of[i] += more->of[i];
}

static inline uint64_t time_off_cpu(const struct time_parts *times)
{
	return times->of[TIME_ASLEEP] + times->of[TIME_WAITING] + times->of[TIME_UNSPLIT];
}

struct call_node {
	uint32_t parent, name; /* a parent has a lower number than its children */
	uint32_t level;
	uint32_t first_child, first_name; /* most nodes have one child, which then needs no entry in a map */
	uint32_t sums; /* its place in the tree's @sums, which is 0 until something ends at the node */
};

struct call_tree {
	VEC(struct call_node) nodes;
	VEC(struct call_sums) sums;   /* the first stays empty */
	VEC(struct time_parts) times; /* by node, as far as any has them */
	struct string_table names;    /* safe to display; a function's object follows its name after a NUL */
	struct idmap later_keys;      /* indexes @later_children by parent and name */
	VEC(uint32_t) later_children;
};

void call_tree_init(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Returns the parent's child of that name, and makes it if it is new. */
static inline uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t name)
{
	struct call_node *node = &tree->nodes.at[parent];
	uint32_t number = (uint32_t)tree->nodes.count, level = node->level + 1;

	if (!node->first_child) {
		node->first_child = number;
		node->first_name = name;
	} else if (node->first_name == name) {
		return node->first_child;
	} else {
		uint32_t later = idmap_add(&tree->later_keys, (uint64_t)parent << 32 | name);

		if (LIKELY(later < tree->later_children.count))
			return tree->later_children.at[later];
		vec_push(tree->later_children, number);
	}
	vec_push(tree->nodes, (struct call_node){ .parent = parent, .name = name, .level = level });
	return number;
}

static inline uint32_t call_tree_named_child(struct call_tree *tree, uint32_t parent, struct slice name)
{
	return call_tree_child(tree, parent, string_table_add(&tree->names, name));
}

/* Returns the number of a function among the names. @name is used as scratch space. */
uint32_t call_tree_add_function(struct call_tree *tree, struct text *name, struct slice object);

/* @name is a number among the names. Those of profiles and tasks have no object. */
struct function call_tree_function(const struct call_tree *tree, uint32_t name);

static inline void call_sums_add(struct call_sums *into, const struct call_sums *more)
{
	if (more->count && (!into->count || more->heaviest > into->heaviest ||
			    (more->heaviest == into->heaviest && position_before(&more->example, &into->example)))) {
		into->heaviest = more->heaviest;
		into->example = more->example;
	}
	into->self += more->self;
	into->count += more->count;
	into->partial += more->partial;
}

static inline const struct call_sums *call_tree_sums(const struct call_tree *tree, uint32_t node)
{
	return &tree->sums.at[tree->nodes.at[node].sums];
}

static inline void call_tree_add(struct call_tree *tree, uint32_t node, const struct call_sums *more)
{
	uint32_t *place = &tree->nodes.at[node].sums;

	if (UNLIKELY(!*place)) {
		*place = (uint32_t)tree->sums.count;
		vec_push(tree->sums, (struct call_sums){ 0 });
	}
	call_sums_add(&tree->sums.at[*place], more);
}

/* Counts one stack that ends at @node. */
static inline void call_tree_count(struct call_tree *tree, uint32_t node, uint64_t weight, const struct position *row)
{
	call_tree_add(tree, node,
		      &(struct call_sums){ .self = weight, .count = 1, .heaviest = weight, .example = *row });
}

/* Returns the parts of the node's own time. The pointer is valid until the next call. */
struct time_parts *call_tree_times(struct call_tree *tree, uint32_t node);

void call_tree_merge(struct call_tree *into, const struct call_tree *from);

/* This is a merge that costs nothing if @into is empty. @from must have no two children alike, and may only be freed.
 */
void call_tree_absorb(struct call_tree *into, struct call_tree *from);
