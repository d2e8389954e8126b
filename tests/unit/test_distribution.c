/* Distributions, against the sorted values. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/containers/distribution.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

enum { MOST_VALUES = 3000, PARTS = 3 };

static int ascending(const void *a, const void *b)
{
	return *(const int64_t *)a < *(const int64_t *)b ? -1 : *(const int64_t *)a != *(const int64_t *)b;
}

static void check_against(const struct distribution *distribution, const int64_t *sorted, size_t count)
{
	uint64_t counts[LOG2_BUCKET_COUNT];

	assert_int_equal(distribution->count, count);
	assert_int_equal(distribution->min, sorted[0]);
	assert_int_equal(distribution->max, sorted[count - 1]);
	for (size_t percent = 1; percent <= 100; percent++) {
		int64_t real = sorted[(percent * count + 99) / 100 - 1];
		int64_t ours = distribution_percentile(distribution, (double)percent);

		check(llabs(ours - real) <= (count > DISTRIBUTION_KEPT ? llabs(real / 100) : 0),
		      "percentile %zu of %zu values is %" PRId64 ", not %" PRId64, percent, count, real, ours);
	}
	distribution_log2_counts(distribution, counts);
	for (size_t i = 0; i < count; i++)
		counts[log2_bucket_of(sorted[i])]--;
	for (size_t i = 0; i < LOG2_BUCKET_COUNT; i++)
		assert_int_equal(counts[i], 0);
}

TEST(merged_parts_answer_as_the_sorted_values_do)
{
	static int64_t values[MOST_VALUES];

	for (uint64_t seed = 0; seed < 200; seed++) {
		struct random random = { seed };
		size_t count = 1 + random_below(&random, seed % 2 ? MOST_VALUES : 4 * DISTRIBUTION_KEPT);
		struct distribution parts[PARTS] = { 0 };
		SCOPED(distribution) whole = { 0 };

		for (size_t i = 0; i < count; i++) {
			values[i] = (int64_t)random_next(&random) >> random_below(&random, 64);
			distribution_add(&parts[i % 7 % PARTS], values[i]);
		}
		for (size_t i = 0; i < PARTS; i++) {
			distribution_merge(&whole, &parts[(i + seed) % PARTS]);
			distribution_free(&parts[(i + seed) % PARTS]);
		}
		qsort(values, count, sizeof(*values), ascending);
		check_against(&whole, values, count);
	}
}

TEST(a_value_with_no_other_near_it_is_an_exact_percentile)
{
	static const int64_t sizes[] = { -4096, 512, 1000, 1048576, 5000000 };
	SCOPED(distribution) part = { 0 };
	SCOPED(distribution) whole = { 0 };

	for (size_t i = 0; i < 1000; i++)
		distribution_add(i % 3 ? &part : &whole, sizes[i % COUNT_OF(sizes)]);
	distribution_merge(&whole, &part);
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		assert_int_equal(distribution_percentile(&whole, 10 + 20 * (double)i), sizes[i]);
}

static void check_sum(int64_t value, size_t count, int64_t nearest, const char *exact)
{
	SCOPED(distribution) distribution = { 0 };
	SCOPED(text) text = { 0 };

	for (size_t i = 0; i < count; i++)
		distribution_add(&distribution, value);
	distribution_print_sum(&distribution, &text);
	assert_string_equal(text_terminated(&text), exact);
	assert_int_equal(distribution_sum(&distribution), nearest);
	assert_int_equal(distribution_percentile(&distribution, 50), value);
	assert_true(distribution_mean(&distribution) == (double)value);
}

TEST(sums_are_exact_beyond_64_bits)
{
	check_sum(0, 0, 0, "0");
	check_sum(-7, 300, -2100, "-2100");
	check_sum(INT64_MAX, 1024, INT64_MAX, "9444732965739290426368");
	check_sum(INT64_MIN, 1024, INT64_MIN, "-9444732965739290427392");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merged_parts_answer_as_the_sorted_values_do),
		cmocka_unit_test(a_value_with_no_other_near_it_is_an_exact_percentile),
		cmocka_unit_test(sums_are_exact_beyond_64_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
