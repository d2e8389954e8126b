/*
 * What changed between two runs (docs/diff.md). What both runs measured is paired into *items*; each figure of an item
 * that differs is a *change*, with a verdict; and the few that matter are the *findings*.
 */
#pragma once

#include <math.h>

#include "model/diff/chance.h"
#include "model/diff/run.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

/* Chance alone makes any change at all significant in at most this share of comparisons. */
#define DIFF_LEVEL 0.05
/* No two runs are quite alike, so one figure must be this many times the other. */
#define LEAST_RATIO 1.2

enum figure {
	FIGURE_TOTAL, /* of a function, with its callees */
	FIGURE_SELF,
	FIGURE_SHARE, /* a function's own part of a profile, in percent */
	FIGURE_TOTAL_SHARE,
	FIGURE_COUNT,
	FIGURE_MEDIAN,
	FIGURE_P99,
	FIGURE_MAX,
	FIGURES,
};

enum verdict {
	VERDICT_SAME,
	VERDICT_CHANCE,	   /* the samples cannot tell it from chance */
	VERDICT_SMALL,	   /* it is under the least ratio */
	VERDICT_EXPLAINED, /* the runs' lengths explain it; or for a share, the other functions do */
	VERDICT_SIGNIFICANT,
};

struct comparison_result {
	double values[SIDE_COUNT]; /* NAN if there is none, as for the median of nothing */
	double chance;		   /* two-sided, before allowing for the number of comparisons */
	enum verdict verdict;
};

struct diff_item {
	unsigned topic;
	const char *name, *task, *within;	      /* safe to display; empty if there is none */
	const char *name_key, *task_key, *within_key; /* the names of their groups */
	const struct measure *sides[SIDE_COUNT];      /* never NULL */
	bool is_apart;				      /* only one run recorded what it takes */
	bool lacks_name; /* it is apart, as it may be in the other run too, but one of them has no name for it */
	bool is_repeat;	 /* it is a name's only task, and so says the same as the name's own item */

	double level;		  /* its part of DIFF_LEVEL */
	double cost;		  /* the time that the change adds, or saves if it is negative */
	double cost_with_callees; /* for a function in a profile */
	/* For a function, this is the time that no new or vanished caller accounts for, in each run. */
	double own_time[SIDE_COUNT];
	/* For a function that one run lacks, this is its main caller that both have, or NULL. */
	const struct diff_item *caller;
	struct comparison_result figures[FIGURES];
};

struct diff_change {
	const struct diff_item *item;
	enum figure figure;
	uint32_t rank; /* that of its finding, or UINT32_MAX */
};

enum { MOST_SHARERS = 4 };

struct diff_finding {
	const struct diff_item *item;
	enum figure figure;
	double cost;
	bool is_sure; /* if not, it is large, but may be chance */

	const struct diff_item *cause; /* of a task's delay; may be NULL */
	const struct diff_item *task;  /* the same name in the task that has most of the change; may be NULL */
	/* These are the waits of other tasks, where each waits behind another of them. */
	const struct diff_item *sharers[MOST_SHARERS];
	size_t sharer_count;
};

struct diff {
	struct run runs[SIDE_COUNT];
	VEC(struct diff_item) items;
	VEC(struct diff_change) changes;   /* those of the findings first, then the significant; each by cost */
	VEC(struct diff_finding) findings; /* the sure ones first, each by cost */
	bool *is_topic_apart;
	size_t compared; /* the items that are neither apart nor repeats */

	/* Only diff.c uses this. */
	struct idmap item_numbers;
};

/* The runs are gathered side by side. Returns NULL if @progress stopped it, or with @err if they cannot be compared. */
struct diff *diff_make(const struct run_query queries[SIDE_COUNT], const struct progress *progress, struct error *err);
void diff_free(struct diff *diff);

/* Takes the names of groups. Returns NULL if neither run has such a thing. */
struct diff_item *diff_find(const struct diff *diff, unsigned topic, const char *name, const char *task,
			    const char *within);

/* Returns the run queue's spans of the item's task, or NULL. */
static inline struct diff_item *diff_waits_of(const struct diff *diff, const struct diff_item *item)
{
	return diff_find(diff, topic_of_spans(span_kind_named("runqueue")), item->task_key, item->task_key, "");
}

/* Returns the run's profile of that name, or NULL. */
const struct profile *diff_profile(const struct diff *diff, enum side side, const char *name);

/* These are the names in records and in conditions, which users rely on. A figure that the topic lacks has NULL. */
const char *topic_name(unsigned topic);
const char *figure_name(unsigned topic, enum figure figure);

static inline bool figure_is_time(enum figure figure)
{
	return figure != FIGURE_COUNT && figure != FIGURE_SHARE && figure != FIGURE_TOTAL_SHARE;
}

/* The samples of cpu-clock and task-clock weigh nanoseconds. */
static inline bool profile_is_of_clock(const char *name)
{
	return strstr(name, "-clock");
}

/* Rounds a figure. One from a damaged recording may be too large for an integer. */
static inline int64_t whole_number(double value)
{
	return llround(CLAMP(value, -0x1p62, 0x1p62));
}

static inline enum side other_side(enum side side)
{
	return side == BEFORE ? AFTER : BEFORE;
}

static inline bool item_is_in(const struct diff_item *item, enum side side)
{
	return item->sides[side]->count || item->sides[side]->inclusive_count;
}

static inline bool item_is_in_both(const struct diff_item *item)
{
	return item_is_in(item, BEFORE) && item_is_in(item, AFTER);
}

/* Is it how long a task was kept from running? */
static inline bool item_is_delay(const struct diff_item *item)
{
	const struct span_kind *kind = topic_span_kind(item->topic);

	return item->topic == TOPIC_WAIT || item->topic == TOPIC_CAUSE ||
	       (kind && (span_kind_is_wait_for_cpu(kind) || kind->is_timer));
}

/* The item must be of TOPIC_CAUSE. */
static inline enum cause item_cause(const struct diff_item *item)
{
	return item->sides[item_is_in(item, AFTER) ? AFTER : BEFORE]->cause;
}

/* Is the figure only within 1%? */
static inline bool item_is_rough(const struct diff_item *item, enum figure figure, enum side side)
{
	return (figure == FIGURE_MEDIAN || figure == FIGURE_P99) &&
	       item->sides[side]->samples.durations.count > DISTRIBUTION_KEPT;
}

/* Returns the figure that the item's cost is the change of. */
enum figure item_main_figure(const struct diff_item *item);

/* @typed is the item's name, a shell pattern for that, or the name of one member of its group. */
bool item_has_name(const struct diff_item *item, struct slice typed);

/* Is it one task's part of a name's spans? */
static inline bool item_is_by_task(const struct diff_item *item)
{
	return topic_span_kind(item->topic) && item->task[0] && !item_is_delay(item);
}

static inline bool item_has_changed(const struct diff_item *item, enum figure figure)
{
	return item->figures[figure].verdict == VERDICT_SIGNIFICANT;
}

/* These judge one branch of a profile by itself. They return 1 if it has grown, -1 if it has shrunk, and else 0. */
int direction_of_time(const struct diff *diff, double before, double after);
int direction_of_share(const struct proportion samples[SIDE_COUNT]);

/* The rest is for the files of this folder, in the order in which diff_make() calls them. */
void diff_set_apart(struct diff *diff);
void diff_place_calls(struct diff *diff);
void diff_test_items(struct diff *diff);
void diff_choose_findings(struct diff *diff);
