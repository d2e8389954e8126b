/*
 * All the stacks of an event range in one tree (docs/calls.md): those of function_graph, of stack events and of
 * samples.
 *
 * Calls are paired over all events, and one is counted if the event range has its entry or its exit. The time of a call
 * that is not counted stays in its caller's own, as if it had not been traced.
 */
#pragma once

#include "model/calls/tree.h"
#include "model/calls/weighing.h"
#include "model/pass/block_pass.h"

enum profile_kind { PROFILE_GRAPH, PROFILE_SAMPLES, PROFILE_STACKS, PROFILE_OFF_CPU, PROFILE_WALL };

struct profile {
	enum profile_kind kind;
	uint32_t node;
	const char *name; /* safe to display */
	uint64_t count;
};

/* A node with all that is under it. */
struct subtree {
	uint32_t sums;			    /* its place in the tree's @sums; 0 if it is empty */
	uint32_t first_child, next_sibling; /* 0 for none; empty subtrees are left out */
	uint32_t order, size;		    /* its place and its length in a walk that takes parents first */
};

static inline bool subtree_is_empty(const struct subtree *subtree)
{
	return !subtree->sums;
}

struct calls {
	enum weighing weighing;
	struct call_tree tree;
	struct subtree *subtrees;     /* by node */
	bool *is_name_shared;	      /* by name in the tree: does a function of another object have it too? */
	VEC(struct profile) profiles; /* none is empty; by kind, and then the largest first */
	uint64_t partial_calls;	      /* calls whose entry or exit is missing */
	uint64_t losses;	      /* gap rows in the event range */
	uint64_t stackless_events;    /* events with no stack and no part in a function graph */

	/* These are only for a weighing by time, which gives at most one profile. */
	struct time_parts *subtree_times; /* by node */
	struct time_parts stackless_time;
	uint64_t unknown_times;	     /* switches out whose time off the CPU has no end, or crosses a gap */
	uint64_t unsampled_switches; /* those that only a task's own records tell of, whatever the filter */
	bool is_in_ticks;
};

/* Returns the sums of the node and of all that is under it. */
static inline const struct call_sums *calls_within(const struct calls *calls, uint32_t node)
{
	return &calls->tree.sums.at[calls->subtrees[node].sums];
}

/* Returns NULL if @progress stopped it. */
struct calls *calls_gather(const struct event_range *range, enum weighing weighing, const struct progress *progress);
void calls_free(struct calls *calls);

#define WITHOUT_CALLS "that takes function_graph, call chains (perf record -g) or stack events (trace-cmd record -T)"

/*
 * These are the parts of calls_gather(), and return false if they were stopped. The first is for a weighing by time.
 * Otherwise the second tells whether the third is needed.
 */
bool calls_add_times(struct calls *calls, const struct event_range *range, const struct progress *progress);
bool calls_add_stacks(struct calls *calls, const struct event_range *range, const struct progress *progress,
		      bool *has_graph);
bool calls_add_graph(struct calls *calls, const struct event_range *range, const struct progress *progress);
