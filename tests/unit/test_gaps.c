/* The set of gaps against a plain map of times, in any order of adding and past its bound. */
#include <inttypes.h>

#include "model/coverage/coverage.h"
#include "tests/support/check.h"
#include "tests/support/world.h"

enum { TIMES = 4000, GAPS = 150, LONGEST_GAP = 12 };

/* Returns how many times the set doubts that the map does not. */
static size_t check_against_map(uint64_t seed, size_t most)
{
	struct random random = { seed };
	SCOPED(gap_set) set = { 0 };
	bool is_missing[TIMES + LONGEST_GAP] = { 0 };
	size_t timid = 0;

	for (int i = 0; i < GAPS; i++) {
		int64_t from = (int64_t)(random_next(&random) % TIMES);
		int64_t to = from + 1 + (int64_t)(random_next(&random) % LONGEST_GAP);
		struct gap gap = { .from = position_at_time(from), .to = position_at_time(to) };

		gap_set_add(&set, gap, most);
		assert_true(set.gaps.count <= most);
		memset(is_missing + from, true, (size_t)(to - from));
	}
	for (int64_t time = 0; time < TIMES; time++) {
		struct position within = position_of_absent_event(time);
		bool is_doubted = gap_set_overlaps(&set, &within, &within);

		check(is_doubted || !is_missing[time], "seed %" PRIu64 " has lost the gap at %" PRId64, seed, time);
		timid += is_doubted && !is_missing[time];
	}
	return timid;
}

TEST(it_holds_exactly_what_was_added)
{
	for (uint64_t seed = 0; seed < seed_count(50); seed++)
		assert_int_equal(check_against_map(seed, GAPS), 0);
}

TEST(past_its_bound_it_only_gains_doubt)
{
	for (uint64_t seed = 0; seed < seed_count(50); seed++)
		assert_in_range(check_against_map(seed, 16), 1, TIMES - 1);
}

static bool is_coarse_after(size_t gaps, size_t cpus, uint16_t asked_cpu)
{
	SCOPED(coverage) coverage = { 0 };

	coverage_cpu(&coverage, cpus - 1);
	for (int64_t time = 0; time < 10 * (int64_t)gaps; time += 10)
		coverage_add_gap(&coverage, LOST_ANY, 0,
				 (struct gap){ .from = position_at_time(time), .to = position_at_time(time + 1) });
	return gaps_of_kind(coverage_gaps(&coverage, asked_cpu), LOST_ANY)->is_coarse;
}

TEST(coverage_keeps_as_many_as_the_manual_says)
{
	assert_false(is_coarse_after(65536, 3, CPU_UNKNOWN));
	assert_true(is_coarse_after(65537, 3, CPU_UNKNOWN));
	assert_false(is_coarse_after(16384, 3, 0));
	assert_true(is_coarse_after(16385, 3, 0));
	assert_false(is_coarse_after(64, 8192, 0));
	assert_true(is_coarse_after(65, 8192, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_holds_exactly_what_was_added),
		cmocka_unit_test(past_its_bound_it_only_gains_doubt),
		cmocka_unit_test(coverage_keeps_as_many_as_the_manual_says),
	};

	return cmocka_run_group_tests_name("gaps", tests, NULL, NULL);
}
