/* Which changes matter. One change shows in many figures, so each story is told once, by the item that costs most. */
#include <math.h>

#include "model/diff/diff.h"

enum { MOST_FINDINGS = 50, MOST_UNSURE = 3, MOST_WITHOUT_COST = 3 };

/* A finding must cost this part of the shorter run's length, and this part of what the first finding costs. */
#define LEAST_OF_LENGTH 0.01
#define LEAST_OF_FIRST 0.02
/*
 * One that may be chance must cost this part of the first finding's cost, and be this many times what it was. It must
 * also cost this part of the longer run's length; or, for a new kind of thing, this part of the shorter's.
 */
#define LEAST_UNSURE_OF_FIRST 0.5
#define LEAST_UNSURE_RATIO 3.0
#define LEAST_UNSURE_OF_LENGTH 0.25
#define LEAST_NEW_OF_LENGTH 0.05

struct candidates {
	VEC(struct diff_finding) all;
};

static void candidates_free(struct candidates *candidates)
{
	vec_free(candidates->all);
}

static double growth_of(const struct diff_item *item, enum figure figure)
{
	return item->figures[figure].values[AFTER] - item->figures[figure].values[BEFORE];
}

static bool is_task_in_both(const struct diff *diff, const struct diff_item *item)
{
	const struct diff_item *run = diff_find(diff, TOPIC_RUN, item->task_key, item->task_key, "");

	return !run || item_is_in_both(run);
}

/* Other items tell the same as these, and better. */
static bool is_told_elsewhere(const struct diff *diff, const struct diff_item *item)
{
	const struct span_kind *kind = topic_span_kind(item->topic);

	if (item_is_by_task(item) || (kind && kind->is_runqueue))
		return true;
	if (kind && kind->part == SPAN_PART_SELF)
		return diff->runs[BEFORE].can_tell[TOPIC_CALL];
	if (item->topic == TOPIC_CAUSE && (item_cause(item) == CAUSE_IDLE_CPU || item_cause(item) == CAUSE_CPU_BUSY ||
					   item_cause(item) == CAUSE_RUNNING ||
					   (cause_is_blocking(item_cause(item)) && item_cause(item) != CAUSE_LOCK)))
		return true;
	return item_is_delay(item) && !is_task_in_both(diff, item);
}

static bool is_real_time_delay(const struct diff *diff, const struct diff_item *item)
{
	const struct task_group *group = run_task_group(&diff->runs[AFTER], item->task_key);

	return item_is_delay(item) && group && group->is_real_time;
}

/* A system call or a sleep that has changed mostly in idle time costs nothing that can be told. */
static bool has_cost(const struct diff_item *item)
{
	const struct span_kind *kind = topic_span_kind(item->topic);

	if (!kind || (!kind->is_sleep && kind->part != SPAN_PART_BLOCKED))
		return item->cost != 0;
	double busy = (double)item->sides[AFTER]->busy - (double)item->sides[BEFORE]->busy;

	return item->cost && fabs(busy) * 2 >= fabs(growth_of(item, FIGURE_TOTAL));
}

static bool is_far_apart(const struct comparison_result *result, double ratio)
{
	return fmax(result->values[BEFORE], result->values[AFTER]) >=
	       ratio * fmin(result->values[BEFORE], result->values[AFTER]);
}

/* A stall of the whole machine makes anything slow once, but it makes no inversion, throttling or new function. */
static bool is_new_kind_of_thing(const struct diff_item *item)
{
	if (item->topic == TOPIC_CAUSE)
		return item_cause(item) == CAUSE_PRIORITY_INVERSION || item_cause(item) == CAUSE_LOCK ||
		       cause_is_throttling(item_cause(item));
	return !item_is_in_both(item) && (item->topic == TOPIC_CALL || item->topic == TOPIC_RUN);
}

static double least_cost(const struct diff *diff, const struct diff_finding *finding)
{
	int64_t before = diff->runs[BEFORE].length, after = diff->runs[AFTER].length;

	if (!finding->is_sure && !is_new_kind_of_thing(finding->item))
		return (double)MAX(before, after) * LEAST_UNSURE_OF_LENGTH;
	/* A real-time task is there for its latency, however little time that adds up to. */
	if (is_real_time_delay(diff, finding->item))
		return 0;
	return (double)MIN(before, after) * (finding->is_sure ? LEAST_OF_LENGTH : LEAST_NEW_OF_LENGTH);
}

static void offer(const struct diff *diff, const struct diff_item *item, struct candidates *candidates)
{
	struct diff_finding finding = { .item = item, .figure = item_main_figure(item), .cost = item->cost };
	const struct comparison_result *result = &item->figures[finding.figure];

	if (!item_has_changed(item, finding.figure) && figure_name(item->topic, FIGURE_P99) &&
	    item_has_changed(item, FIGURE_P99) && growth_of(item, FIGURE_P99) * item->cost > 0)
		finding.figure = FIGURE_P99;
	finding.is_sure = item_has_changed(item, finding.figure);
	if ((finding.is_sure || (result->verdict == VERDICT_CHANCE && is_far_apart(result, LEAST_UNSURE_RATIO))) &&
	    fabs(item->cost) >= least_cost(diff, &finding))
		vec_push(candidates->all, finding);
}

/*
 * A change may be spread over many callees, of which none is sure. Then it is told of their caller. Its own callers
 * gain the same samples, but have more to begin with, so it is the one whose share has moved most.
 */
static void offer_spread_change(const struct diff *diff, struct candidates *candidates)
{
	struct diff_finding finding = { .figure = FIGURE_TOTAL_SHARE, .is_sure = true };
	double most = 0, told = 0;

	vec_each(item, diff->items) {
		if (item->topic != TOPIC_PROFILE || item->is_apart || !item_has_changed(item, FIGURE_TOTAL_SHARE) ||
		    !item->cost_with_callees || fabs(growth_of(item, FIGURE_TOTAL_SHARE)) <= most)
			continue;
		most = fabs(growth_of(item, FIGURE_TOTAL_SHARE));
		finding.item = item;
		finding.cost = item->cost_with_callees;
	}
	if (!finding.item)
		return;
	vec_each(other, candidates->all)
		if (other->is_sure && other->item->topic == TOPIC_PROFILE && other->cost * finding.cost > 0 &&
		    strcmp(other->item->within_key, finding.item->within_key) == 0)
			told += fabs(other->cost);
	if (told * 2 < fabs(finding.cost) && fabs(finding.cost) >= least_cost(diff, &finding))
		vec_push(candidates->all, finding);
}

static int costliest_first(const void *left, const void *right)
{
	const struct diff_finding *a = left, *b = right;

	if (a->is_sure != b->is_sure)
		return a->is_sure ? -1 : 1;
	if (fabs(a->cost) != fabs(b->cost))
		return fabs(a->cost) > fabs(b->cost) ? -1 : 1;
	return COMPARE(a->item, b->item);
}

static void sort_findings(struct diff_finding *findings, size_t count)
{
	if (count)
		qsort(findings, count, sizeof(*findings), costliest_first);
}

/* Is @part at least half of @whole, in the same direction? */
static bool is_most_of(const struct diff_item *part, double whole)
{
	return part->cost * whole > 0 && fabs(part->cost) * 2 >= fabs(whole);
}

/* A wait for a CPU is not explained by a sleep, nor by the time before its wakeup. */
static bool may_explain(const struct diff_item *cause, const struct diff_item *delay)
{
	enum cause which = item_cause(cause);

	if (which == CAUSE_LATE_TIMER)
		return topic_span_kind(delay->topic) && topic_span_kind(delay->topic)->is_timer;
	return cause_has_holder(which) || cause_is_throttling(which) || which == CAUSE_INTERRUPTS;
}

/* Finds the cause of most of a task's delay, or the task that has most of a name's change. */
static void explain(const struct diff *diff, struct diff_finding *finding)
{
	const struct diff_item *own = finding->item;

	vec_each(item, diff->items) {
		if (item->is_apart || !is_most_of(item, own->cost))
			continue;
		if (item->topic == own->topic && item_is_by_task(item) && strcmp(item->name_key, own->name_key) == 0 &&
		    (!finding->task || fabs(item->cost) > fabs(finding->task->cost)))
			finding->task = item;
		if (item->topic == TOPIC_CAUSE && own->topic != TOPIC_CAUSE && item_is_delay(own) &&
		    strcmp(item->task_key, own->task_key) == 0 && may_explain(item, own) &&
		    (!finding->cause || fabs(item->cost) > fabs(finding->cause->cost)))
			finding->cause = item;
	}
}

static bool is_syscall_or_sleep(const struct diff_item *item)
{
	const struct span_kind *kind = topic_span_kind(item->topic);

	return kind && (kind->is_sleep || kind->part == SPAN_PART_BLOCKED || kind->contexts == 1U << EXEC_WORK);
}

static bool tells_the_same(const struct diff_item *a, const struct diff_item *b)
{
	if (item_is_delay(a) && item_is_delay(b))
		return strcmp(a->task_key, b->task_key) == 0;
	return is_syscall_or_sleep(a) && is_syscall_or_sleep(b) && strcmp(a->name_key, b->name_key) == 0;
}

static bool waits_behind(const struct diff_finding *finding, const struct diff_item *other)
{
	return finding->item->topic == TOPIC_WAIT && finding->cause && item_cause(finding->cause) == CAUSE_CPU_BUSY &&
	       strcmp(finding->cause->within_key, other->task_key) == 0;
}

/* Returns true if an earlier finding tells of this one, or has taken it in. */
static bool is_absorbed(struct diff *diff, const struct diff_finding *finding)
{
	vec_each(earlier, diff->findings) {
		if (tells_the_same(earlier->item, finding->item))
			return true;
		for (size_t i = 0; i < earlier->sharer_count; i++)
			if (tells_the_same(earlier->sharers[i], finding->item))
				return true;
	}
	vec_each(earlier, diff->findings) {
		if (earlier->sharer_count < MOST_SHARERS && earlier->is_sure == finding->is_sure &&
		    earlier->cost * finding->cost > 0 && waits_behind(earlier, finding->item) &&
		    waits_behind(finding, earlier->item)) {
			earlier->sharers[earlier->sharer_count++] = finding->item;
			earlier->cost += finding->cost;
			return true;
		}
	}
	return false;
}

static void choose_by_cost(struct diff *diff)
{
	SCOPED(candidates) candidates = { 0 };
	size_t unsure = 0;

	vec_each(item, diff->items)
		if (!item->is_apart && has_cost(item) && !is_told_elsewhere(diff, item))
			offer(diff, item, &candidates);
	offer_spread_change(diff, &candidates);
	sort_findings(candidates.all.at, candidates.all.count);
	vec_each(finding, candidates.all) {
		double least =
			fabs(candidates.all.at[0].cost) * (finding->is_sure ? LEAST_OF_FIRST : LEAST_UNSURE_OF_FIRST);

		if (diff->findings.count == MOST_FINDINGS || unsure == MOST_UNSURE)
			break;
		if (fabs(finding->cost) < least && !is_real_time_delay(diff, finding->item))
			continue;
		explain(diff, finding);
		if (is_absorbed(diff, finding))
			continue;
		vec_push(diff->findings, *finding);
		unsure += !finding->is_sure;
	}
}

/* These have no known cost: a longer idle sleep, the stacks of events, and the count of an event. */
static void choose_without_cost(struct diff *diff)
{
	SCOPED(candidates) candidates = { 0 };

	vec_each(item, diff->items) {
		const struct span_kind *kind = topic_span_kind(item->topic);
		enum figure figure = item_main_figure(item);
		bool is_sleep = kind && kind->is_sleep && item_is_by_task(item) &&
				item_has_changed(item, FIGURE_MEDIAN) && is_far_apart(&item->figures[FIGURE_MEDIAN], 2);

		/* For now the cost only ranks them. */
		if (!item->is_apart && !item->is_repeat && !has_cost(item) && item_has_changed(item, figure) &&
		    (is_sleep || item->topic == TOPIC_EVENT || item->topic == TOPIC_PROFILE))
			vec_push(candidates.all, (struct diff_finding){ .item = item,
									.figure = figure,
									.cost = growth_of(item, figure),
									.is_sure = true });
	}
	sort_findings(candidates.all.at, candidates.all.count);
	for (size_t i = 0; i < MIN(candidates.all.count, MOST_WITHOUT_COST); i++) {
		candidates.all.at[i].cost = 0;
		vec_push(diff->findings, candidates.all.at[i]);
	}
}

void diff_choose_findings(struct diff *diff)
{
	choose_by_cost(diff);
	if (!diff->findings.count || !diff->findings.at[0].is_sure)
		choose_without_cost(diff);
	sort_findings(diff->findings.at, diff->findings.count);
}
