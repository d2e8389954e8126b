/*
 * Finds the ends of the call round one event of a function graph, and its longest callee, by following that task's
 * stack from there. It sees every event, whatever the filters, and works in short turns.
 */
#pragma once

#include "model/calls/graph.h"
#include "model/order/merge.h"

enum call_wanted {
	CALL_ENTRY_OF_OWN,    /* the call that the event begins or ends; for any other event, the one that it is in */
	CALL_WHOLE_OF_OWN,    /* that call, with its exit and its longest callee */
	CALL_ENTRY_OF_CALLER, /* the call that the event is in */
};

enum call_outcome { CALL_FOUND, CALL_NO_ENTRY, CALL_NO_EXIT, CALL_ACROSS_LOSS };

struct placed_call {
	struct call_event call;
	struct position position;
};

struct call_finder {
	/* The result. */
	enum call_outcome outcome;
	struct call_event call; /* its entry */
	struct position entry, exit, longest_callee;
	int64_t duration, longest_duration; /* each may be NO_DURATION */

	/* The rest is private. */
	const struct graph_reader *reader;
	const struct coverage *coverage;
	enum call_wanted wanted;
	struct call_event origin;
	struct position origin_at;
	bool seeks_own_entry;
	/* Going forward, these are the open calls. Going back with no depths, they are the exits that lack an entry. */
	VEC(struct placed_call) stack;
	struct filter *filter;
	struct selection *selection;
	struct merge merge;
};

/*
 * @row must be an event. @coverage is that of its source, or NULL until that is known. A finder of all zeros may be
 * freed.
 */
void call_finder_start(struct call_finder *finder, struct trace *trace, const struct graph_reader *reader,
		       const struct coverage *coverage, const struct row *row, enum call_wanted wanted);
void call_finder_free(struct call_finder *finder);

/* Works until @deadline. Returns MERGE_END once there is a result. */
enum merge_status call_finder_work(struct call_finder *finder, int64_t deadline);
