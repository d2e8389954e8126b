/* The set of gaps against a plain map of times, in any order of adding and past its bound. */
#include <inttypes.h>

#include "model/coverage/gaps.h"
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_holds_exactly_what_was_added),
		cmocka_unit_test(past_its_bound_it_only_gains_doubt),
	};

	return cmocka_run_group_tests_name("gaps", tests, NULL, NULL);
}
