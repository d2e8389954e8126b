/* The tests of significance against known values and against chance, and the names by which things match. */
#include <math.h>

#include "model/diff/diff.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

enum { MEAN_PAUSE = 1000000, COMPARISONS = 200 };

static void check_near(double ours, double right)
{
	check(fabs(ours - right) < right / 1000, "the chance is %g, not %g", ours, right);
}

TEST(the_exact_tests_give_the_textbook_values)
{
	check_near(chance_of_count(0, 8, 1), 1.0 / 256);
	check_near(chance_of_count(2, 8, 1), 56.0 / 1024);
	check_near(chance_of_count(0, 3, 3), 27.0 / 64);
	check_near(chance_of_count(5, 5, 1), 1);
	/* This is Fisher's lady, who tastes eight cups of tea. */
	check_near(chance_of_proportion((struct proportion){ 0, 4 }, (struct proportion){ 4, 4 }), 1.0 / 70);
	check_near(chance_of_proportion((struct proportion){ 1, 4 }, (struct proportion){ 3, 4 }), 17.0 / 70);
}

static double exponential(struct random *random)
{
	return -log((random_below(random, 1 << 30) + 1.0) / (1 << 30));
}

struct workload {
	size_t things;
	int64_t length; /* in mean pauses */
	uint32_t burst; /* so many spans come together, and are about as long as each other */
	double slowing; /* of the first thing in the run after */
};

static void make_up_spans(struct random *random, struct workload workload, double scale, struct measure *measure)
{
	for (int64_t time = 0;
	     (time += (int64_t)(exponential(random) * MEAN_PAUSE * workload.burst)) < workload.length * MEAN_PAUSE;) {
		double typical = pow(exponential(random), 2) * scale;

		for (uint32_t i = 0; i < workload.burst; i++) {
			int64_t duration = (int64_t)(typical * (100 + random_below(random, 20))) + 1;

			samples_add(&measure->samples, time + i, duration);
			measure->count++;
			measure->busy = measure->total += duration;
		}
	}
}

/* Returns the share of made-up comparisons in which anything is significant. */
static double share_called_different(struct workload workload)
{
	static bool can_tell[TOPIC_FIRST_SPAN];
	struct coverage coverage = { 0 };
	struct event_map event_map = { .sources = &coverage };
	struct state_history history = { .event_map = &event_map };
	struct source source = { 0 };
	struct run run = { .history = &history, .source = &source, .can_tell = can_tell, .length = 1, .covered = 1 };
	struct random random = { workload.things * 1000 + workload.burst };
	double called = 0;

	for (size_t round = 0; round < COMPARISONS; round++) {
		struct measure *measures = NEW_ARRAY(struct measure, workload.things * SIDE_COUNT);
		struct diff diff = { .runs = { run, run } };
		bool is_called = false;

		for (size_t i = 0; i < workload.things * SIDE_COUNT; i++)
			make_up_spans(&random, workload, i == AFTER ? 100 * workload.slowing : 100, &measures[i]);
		for (size_t i = 0; i < workload.things; i++)
			vec_push(diff.items, (struct diff_item){ .topic = topic_of_spans(span_kind_named("block")),
								 .sides = { &measures[2 * i], &measures[2 * i + 1] } });
		diff_test_items(&diff);
		vec_each(item, diff.items)
			for (enum figure figure = 0; figure < FIGURES; figure++)
				is_called |= item_has_changed(item, figure);
		called += is_called;
		for (size_t i = 0; i < workload.things * SIDE_COUNT; i++)
			samples_free(&measures[i].samples);
		vec_free(diff.items);
		free(measures);
	}
	return called / COMPARISONS;
}

TEST(one_distribution_is_called_different_no_more_often_than_the_level)
{
	static const struct workload workloads[] = {
		{ .things = 1, .length = 12, .burst = 1, .slowing = 1 },
		{ .things = 1, .length = 400, .burst = 1, .slowing = 1 },
		{ .things = 20, .length = 60, .burst = 1, .slowing = 1 },
		{ .things = 1, .length = 400, .burst = 10, .slowing = 1 },
		{ .things = 8, .length = 400, .burst = 10, .slowing = 1 },
	};

	for (size_t i = 0; i < COUNT_OF(workloads); i++) {
		double share = share_called_different(workloads[i]);

		check(share <= DIFF_LEVEL, "workload %zu is called different in %g of the comparisons", i, share);
	}
}

TEST(a_real_change_is_found)
{
	double share =
		share_called_different((struct workload){ .things = 2, .length = 400, .burst = 1, .slowing = 4 });

	check(share > 0.9, "it is found in only %g of the comparisons", share);
}

static void check_group(const char *name, enum numbers_ignored ignored, const char *group)
{
	SCOPED(text) key = { 0 };

	group_name_write(slice_of(name), ignored, &key);
	assert_string_equal(text_terminated(&key), group);
}

TEST(numbers_in_names_are_ignored)
{
	check_group("kworker/12:1H", IGNORES_ALL_NUMBERS, "kworker/*H");
	check_group("pool-1-thread-30", IGNORES_ALL_NUMBERS, "pool-*-thread-*");
	check_group("workerA", IGNORES_ALL_NUMBERS, "workerA");
	check_group("0xffff8ee942c6da70 WRITE", IGNORES_ADDRESSES, "0x* WRITE");
	check_group("ext4_lock", IGNORES_ADDRESSES, "ext4_lock");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_exact_tests_give_the_textbook_values),
		cmocka_unit_test(one_distribution_is_called_different_no_more_often_than_the_level),
		cmocka_unit_test(a_real_change_is_found),
		cmocka_unit_test(numbers_in_names_are_ignored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
