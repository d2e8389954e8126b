/* Each item's figures, its cost, and whether its changes are more than chance. docs/diff.md states the rules. */
#include <math.h>

#include "model/diff/diff.h"

/* An item has four tests: of its count, its median, its p99 and its maximum. */
enum { TESTS_OF_SPANS = 4 };

/* Events come in bursts that the index does not show, so their counts must differ by more. */
#define LEAST_RATIO_OF_EVENTS 2.0

/* With nothing changed, an amount after is from @least to @most times what it was before. */
struct scaling {
	double least, most;
};

static struct scaling scaling_between_one_and(double ratio)
{
	return (struct scaling){ .least = fmin(1, ratio), .most = fmax(1, ratio) };
}

static double share_covered(const struct run *run, const struct run *other)
{
	if (run_coverage(run)->has_unrecorded_cpus && !run_coverage(other)->has_unrecorded_cpus)
		return 0;
	return run->length ? (double)run->covered / (double)run->length : 1;
}

/*
 * A run may be longer because it was recorded for longer, or because the same work took longer. So an amount has
 * changed only if it differs both as it is and per second. Whatever is missing may have been in the gaps.
 */
static struct scaling scaling_of_runs(const struct diff *diff)
{
	const struct run *before = &diff->runs[BEFORE], *after = &diff->runs[AFTER];
	struct scaling scaling = scaling_between_one_and(
		before->length && after->length ? (double)after->length / (double)before->length : 1);
	double seen_before = share_covered(before, after);

	scaling.least *= share_covered(after, before);
	scaling.most = seen_before ? scaling.most / seen_before : INFINITY;
	return scaling;
}

/* Returns the amount nearest to @after that @before explains. */
static double expected_of(double before, double after, struct scaling scaling)
{
	return CLAMP(after, before * scaling.least, isinf(scaling.most) ? INFINITY : before * scaling.most);
}

static double chance_of_amounts(double before, double after, struct scaling scaling)
{
	if (after > before)
		return 2 * chance_of_count(before, after, scaling.most);
	return scaling.least ? 2 * chance_of_count(after, before, 1 / scaling.least) : 1;
}

static double chance_of_counts(const struct diff_item *item, struct scaling scaling)
{
	double burst = fmax(samples_burstiness(&item->sides[BEFORE]->samples),
			    samples_burstiness(&item->sides[AFTER]->samples));

	return chance_of_amounts((double)item->sides[BEFORE]->count / burst, (double)item->sides[AFTER]->count / burst,
				 scaling);
}

static void set_values(struct diff_item *item, enum figure figure, double before, double after)
{
	item->figures[figure].values[BEFORE] = before;
	item->figures[figure].values[AFTER] = after;
}

static bool differs_by(double expected, double found, double ratio)
{
	return fmax(expected, found) >= ratio * fmin(expected, found) && expected != found;
}

/* Returns the verdict by size alone. @expected is what @after would be with nothing changed. */
static enum verdict size_of(double before, double expected, double after, double ratio)
{
	if (differs_by(expected, after, ratio))
		return VERDICT_SIGNIFICANT;
	return differs_by(before, after, ratio) ? VERDICT_EXPLAINED : VERDICT_SMALL;
}

/* The figure's values must be set. @level is what its @chance must not be over. */
static void judge(struct comparison_result *result, enum verdict size, double chance, double level)
{
	result->chance = fmin(chance, 1);
	if (result->values[BEFORE] == result->values[AFTER] || isnan(result->values[BEFORE] + result->values[AFTER]))
		result->verdict = VERDICT_SAME;
	else if (size != VERDICT_SIGNIFICANT)
		result->verdict = size;
	else
		result->verdict = chance <= level ? VERDICT_SIGNIFICANT : VERDICT_CHANCE;
}

static void test_count(struct diff_item *item, struct scaling scaling, double ratio, double level)
{
	double before = (double)item->sides[BEFORE]->count, after = (double)item->sides[AFTER]->count;

	set_values(item, FIGURE_COUNT, before, after);
	judge(&item->figures[FIGURE_COUNT], size_of(before, expected_of(before, after, scaling), after, ratio),
	      chance_of_counts(item, scaling), level);
}

static void test_percentile(struct diff_item *item, enum figure figure, double percent)
{
	struct comparison_result *result = &item->figures[figure];
	double chance = 1;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct distribution *durations = &item->sides[side]->samples.durations;

		result->values[side] = durations->count ? (double)distribution_percentile(durations, percent) : NAN;
	}
	enum side longer = result->values[AFTER] > result->values[BEFORE] ? AFTER : BEFORE;
	const struct samples *high = &item->sides[longer]->samples, *low = &item->sides[other_side(longer)]->samples;

	if (result->values[longer] > result->values[other_side(longer)])
		chance = 2 *
			 (figure == FIGURE_MEDIAN ? chance_of_median(low, high) : chance_of_tail(low, high, percent));
	judge(result, size_of(result->values[BEFORE], result->values[BEFORE], result->values[AFTER], LEAST_RATIO),
	      chance, item->level / TESTS_OF_SPANS);
}

/* Returns the least chance among the figures from @first to the p99 that have moved in the direction of @change. */
static double best_evidence(const struct diff_item *item, enum figure first, double change)
{
	double chance = 1;

	for (enum figure figure = first; figure <= FIGURE_P99; figure++) {
		const struct comparison_result *result = &item->figures[figure];

		if ((result->verdict == VERDICT_CHANCE || result->verdict == VERDICT_SIGNIFICANT) &&
		    (result->values[AFTER] - result->values[BEFORE]) * change > 0)
			chance = fmin(chance, result->chance);
	}
	return chance;
}

/* Returns what a sum would be after, if only as many things had happened as the runs' lengths explain. */
static double expected_sum(const struct diff_item *item, double before, double after, struct scaling scaling)
{
	double count = (double)item->sides[BEFORE]->count;

	if (best_evidence(item, FIGURE_MEDIAN, after - before) > item->level / TESTS_OF_SPANS)
		return expected_of(before, after, scaling);
	return before / count * expected_of(count, (double)item->sides[AFTER]->count, scaling);
}

/* A sum has changed if its count or its durations have, and not through its longest span alone. */
static void test_sum(struct diff_item *item, enum figure figure, struct scaling scaling)
{
	double before = (double)item->sides[BEFORE]->total, after = (double)item->sides[AFTER]->total;
	double expected = expected_sum(item, before, after, scaling), change = after - expected;
	const struct distribution *larger = &item->sides[change > 0 ? AFTER : BEFORE]->samples.durations;
	double chance = best_evidence(item, FIGURE_COUNT, change) * TESTS_OF_SPANS;
	double outlier = (double)larger->max - (double)distribution_percentile(larger, 50);

	set_values(item, figure, before, after);
	judge(&item->figures[figure], size_of(before, expected, after, LEAST_RATIO),
	      outlier > fabs(change) * 0.9 ? 1 : chance, item->level);
}

static void test_durations(struct diff_item *item, enum figure sum, struct scaling scaling)
{
	test_count(item, scaling, LEAST_RATIO, item->level / TESTS_OF_SPANS);
	test_percentile(item, FIGURE_MEDIAN, 50);
	test_percentile(item, FIGURE_P99, 99);
	test_percentile(item, FIGURE_MAX, 100);
	test_sum(item, sum, scaling);
}

static void test_spans(const struct diff *diff, struct diff_item *item, struct scaling scaling)
{
	/* Only switches tell how much of a system call was idle. */
	bool knows_busy = diff->runs[BEFORE].can_tell[TOPIC_RUN] == diff->runs[AFTER].can_tell[TOPIC_RUN];
	const struct measure *const *sides = item->sides;
	double before = (double)(knows_busy ? sides[BEFORE]->busy : sides[BEFORE]->total);
	double after = (double)(knows_busy ? sides[AFTER]->busy : sides[AFTER]->total);

	test_durations(item, FIGURE_TOTAL, scaling);
	item->cost = after - expected_sum(item, before, after, scaling);
}

/* Lets a sum rest on the tests of another item, which measures the same time in other pieces. */
static void borrow_evidence(struct diff_item *item, enum figure figure, const struct diff_item *lender)
{
	struct comparison_result *result = &item->figures[figure];

	if (!lender || result->verdict != VERDICT_CHANCE || !item_has_changed(lender, FIGURE_TOTAL) ||
	    lender->cost * (result->values[AFTER] - result->values[BEFORE]) <= 0)
		return;
	result->chance = lender->figures[FIGURE_TOTAL].chance;
	result->verdict = VERDICT_SIGNIFICANT;
}

/* A task that spins has few samples, so its run time is also counted in pieces that are longer than a usual stall. */
static void test_run_in_pieces(const struct diff *diff, struct diff_item *item, struct scaling scaling)
{
	enum { SHORTEST_PIECE = 50 * MILLISECOND, MOST_PIECES = 200 };
	struct comparison_result *result = &item->figures[FIGURE_TOTAL];
	double piece =
		fmax(SHORTEST_PIECE, (double)MAX(diff->runs[BEFORE].length, diff->runs[AFTER].length) / MOST_PIECES);
	double chance = TESTS_OF_SPANS *
			chance_of_amounts(result->values[BEFORE] / piece, result->values[AFTER] / piece, scaling);

	if (result->verdict == VERDICT_CHANCE && chance < result->chance &&
	    !trace_is_in_ticks(diff->runs[BEFORE].trace))
		judge(result, VERDICT_SIGNIFICANT, chance, item->level);
}

/* A task that never sleeps has one sample, but many waits. If it is in one run only, those show that it ran too. */
static void test_task(const struct diff *diff, struct diff_item *item, struct scaling scaling)
{
	struct diff_item *waits = diff_waits_of(diff, item);

	test_spans(diff, item, scaling);
	if (item->topic == TOPIC_RUN)
		test_run_in_pieces(diff, item, scaling);
	if (item->topic == TOPIC_WAIT || !item_is_in_both(item))
		borrow_evidence(item, FIGURE_TOTAL, waits);
	if (item->topic == TOPIC_WAIT && waits)
		borrow_evidence(waits, FIGURE_TOTAL, item);
}

/* A function that one run lacks is tested by how many of its caller's calls have led to it. */
static double chance_by_caller(const struct diff_item *item)
{
	enum side side = item_is_in(item, AFTER) ? AFTER : BEFORE;
	double calls = (double)item->caller->sides[side]->count,
	       burst = samples_burstiness(&item->sides[side]->samples);
	double other_calls = (double)item->caller->sides[other_side(side)]->count;

	if ((double)item->sides[side]->count > calls)
		return 1;
	return 2 * chance_of_proportion((struct proportion){ .whole = other_calls / burst },
					(struct proportion){ .part = (double)item->sides[side]->count / burst,
							     .whole = calls / burst });
}

static void test_call(const struct diff *diff, struct diff_item *item, struct scaling scaling)
{
	double before = (double)item->sides[BEFORE]->inclusive, after = (double)item->sides[AFTER]->inclusive;
	struct comparison_result *count = &item->figures[FIGURE_COUNT];

	test_durations(item, FIGURE_SELF, scaling);
	set_values(item, FIGURE_TOTAL, before, after);
	item->cost = item->own_time[AFTER] - expected_sum(item, item->own_time[BEFORE], item->own_time[AFTER], scaling);
	if (item_is_in_both(item)) {
		judge(&item->figures[FIGURE_TOTAL], size_of(before, before, after, LEAST_RATIO), 1, 0);
		borrow_evidence(item, FIGURE_TOTAL,
				diff_find(diff, topic_of_spans(span_kind_named("function")), item->name_key, "", ""));
		return;
	}
	enum verdict size = count->verdict == VERDICT_EXPLAINED ? VERDICT_EXPLAINED : VERDICT_SIGNIFICANT;
	/* It has no durations to compare, so its two tests share its whole level. */
	double chance = 2 * fmin(count->chance, item->caller && item->cost ? chance_by_caller(item) : 1);

	for (enum figure figure = FIGURE_TOTAL; figure <= FIGURE_COUNT; figure++)
		judge(&item->figures[figure], size, chance, item->level);
}

/*
 * When one function grows, the shares of all others shrink. So a share has changed only if the function's own samples
 * have too. Returns the samples that it has gained.
 */
static double test_share(struct comparison_result *result, const struct proportion samples[SIDE_COUNT], double level)
{
	double before = samples[BEFORE].part, after = samples[AFTER].part;
	double rest_before = samples[BEFORE].whole - before, rest_after = samples[AFTER].whole - after;
	struct scaling scaling = scaling_between_one_and(
		rest_before && rest_after ? rest_after / rest_before : samples[AFTER].whole / samples[BEFORE].whole);
	double expected = expected_of(before, after, scaling);
	enum side more = after > expected ? AFTER : BEFORE, fewer = other_side(more);
	double chance = fmax(chance_of_proportion(samples[fewer], samples[more]),
			     chance_of_count(samples[fewer].part, samples[more].part, 1));

	enum verdict size = size_of(result->values[BEFORE], result->values[BEFORE], result->values[AFTER], LEAST_RATIO);

	if (differs_by(expected, after, LEAST_RATIO))
		size = VERDICT_SIGNIFICANT;
	else if (size == VERDICT_SIGNIFICANT)
		size = VERDICT_EXPLAINED;
	judge(result, size, 2 * chance, level);
	return after - expected;
}

int direction_of_share(const struct proportion samples[SIDE_COUNT])
{
	struct comparison_result result = { .values = { samples[BEFORE].part, samples[AFTER].part } };
	double gain = test_share(&result, samples, DIFF_LEVEL);

	return result.verdict == VERDICT_SIGNIFICANT ? COMPARE(gain, 0) : 0;
}

int direction_of_time(const struct diff *diff, double before, double after)
{
	double expected = expected_of(before, after, scaling_of_runs(diff));

	return differs_by(expected, after, LEAST_RATIO) ? COMPARE(after, expected) : 0;
}

/* Returns the time that one sample stands for, which for cycles is a guess; or 0 if the profile is not of time. */
static double time_of_sample(const struct run *run, const struct profile *profile)
{
	const struct call_sums *sums = calls_within(run->calls, profile->node);

	if (profile_is_of_clock(profile->name))
		return (double)sums->self / (double)sums->count;
	return strstr(profile->name, "cycles") ? (double)run->length / (double)sums->count : 0;
}

static void test_profile(const struct diff *diff, struct diff_item *item)
{
	struct proportion own[SIDE_COUNT], inclusive[SIDE_COUNT];
	struct comparison_result *count = &item->figures[FIGURE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct measure *measure = item->sides[side];
		const struct call_sums *all =
			calls_within(diff->runs[side].calls, diff_profile(diff, side, item->within)->node);
		double weight = fmax((double)all->self, 1);

		own[side] = (struct proportion){ .part = (double)measure->count, .whole = (double)all->count };
		inclusive[side] =
			(struct proportion){ .part = (double)measure->inclusive_count, .whole = (double)all->count };
		item->figures[FIGURE_SHARE].values[side] = 100 * (double)measure->total / weight;
		item->figures[FIGURE_TOTAL_SHARE].values[side] = 100 * (double)measure->inclusive / weight;
		count->values[side] = (double)measure->count;
	}
	double sample_time = time_of_sample(&diff->runs[AFTER], diff_profile(diff, AFTER, item->within));

	item->cost = test_share(&item->figures[FIGURE_SHARE], own, item->level / 2) * sample_time;
	item->cost_with_callees =
		test_share(&item->figures[FIGURE_TOTAL_SHARE], inclusive, item->level / 2) * sample_time;
	test_share(count, own, item->level / 2);

	/* Idle time costs nothing. The interrupts in it do, and are told by their own samples. */
	const struct measure *before = item->sides[BEFORE], *after = item->sides[AFTER];

	if (before->is_idling || after->is_idling)
		item->cost = 0;
	if ((before->idle_inclusive_count + after->idle_inclusive_count) * 2 >
	    before->inclusive_count + after->inclusive_count)
		item->cost_with_callees = 0;
}

static void test_item(const struct diff *diff, struct diff_item *item, struct scaling scaling)
{
	if (item->topic == TOPIC_EVENT)
		test_count(item, scaling, LEAST_RATIO_OF_EVENTS, item->level);
	else if (item->topic == TOPIC_PREEMPTIONS)
		test_count(item, scaling, LEAST_RATIO, item->level);
	else if (item->topic == TOPIC_PROFILE)
		test_profile(diff, item);
	else if (item->topic == TOPIC_CALL)
		test_call(diff, item, scaling);
	else if (item->topic == TOPIC_RUN || item->topic == TOPIC_WAIT)
		test_task(diff, item, scaling);
	else
		test_spans(diff, item, scaling);
}

static double weight_of(const struct diff_item *item)
{
	double weight = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		weight += item->topic == TOPIC_CALL ? item->own_time[side] : (double)item->sides[side]->busy;
	return fmax(weight, 0);
}

/*
 * This is Bonferroni's correction, with weights. Each topic gets the same part of the level. Half of that goes to its
 * items alike, and half by their time in both runs together, which does not tell which run had more.
 */
static void share_out_level(struct diff *diff)
{
	struct topic_sums {
		double items, weight;
	} *sums = NEW_ARRAY(struct topic_sums, topic_count());
	double topics = 0;

	vec_each(item, diff->items) {
		if (item->is_apart || item->is_repeat)
			continue;
		topics += !sums[item->topic].items++;
		sums[item->topic].weight += weight_of(item);
	}
	vec_each(item, diff->items) {
		const struct topic_sums *sum = &sums[item->topic];

		if (sum->items)
			item->level =
				DIFF_LEVEL / topics *
				(1 / sum->items + (sum->weight ? weight_of(item) / sum->weight : 1 / sum->items)) / 2;
	}
	free(sums);
}

void diff_test_items(struct diff *diff)
{
	struct scaling scaling = scaling_of_runs(diff);

	share_out_level(diff);
	/* The spans go first, as other items borrow their evidence. */
	vec_each(item, diff->items)
		if (!item->is_apart && item->topic >= TOPIC_FIRST_SPAN)
			test_item(diff, item, scaling);
	vec_each(item, diff->items)
		if (!item->is_apart && item->topic < TOPIC_FIRST_SPAN)
			test_item(diff, item, scaling);
}
