#include "base/containers/distribution.h"

#include <stdlib.h>

#include "base/text/number.h"

enum { STEPS = 1 << DISTRIBUTION_STEP_BITS, BILLION = 1000000000 };

struct distribution_bucket {
	uint64_t count;
	int64_t value; /* exact if all its values are equal (512 is not shown as 516); else its middle */
};

/* Each power of two is cut into STEPS buckets, so a bucket's middle is within 1/128 of all that is in it. */
static inline int32_t bucket_of(int64_t value)
{
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	int shift = 63 - DISTRIBUTION_STEP_BITS - __builtin_clzll(size | STEPS);
	int32_t bucket = shift * STEPS + (int32_t)(size >> shift);

	return value < 0 ? -bucket : bucket;
}

static int64_t middle_of(int32_t bucket)
{
	int shift = MAX(abs(bucket) / STEPS - 1, 0);
	uint64_t floor = (uint64_t)(abs(bucket) - shift * STEPS) << shift;
	int64_t size = (int64_t)MIN(floor + (((uint64_t)1 << shift) >> 1), (uint64_t)INT64_MAX);

	return bucket < 0 ? -size : size;
}

static bool keeps_values(const struct distribution *distribution)
{
	return !distribution->bucket_count;
}

void distribution_free(struct distribution *distribution)
{
	free(distribution->values);
	*distribution = (struct distribution){ 0 };
}

/* Extends the array of buckets to include @bucket, with some to spare on that side. */
static void widen(struct distribution *distribution, int32_t bucket)
{
	int32_t old_first = keeps_values(distribution) ? bucket : distribution->first_bucket;
	int32_t old_end = old_first + (int32_t)distribution->bucket_count;
	int32_t first = bucket < old_first ? bucket - STEPS / 2 : old_first;
	int32_t end = bucket >= old_end ? bucket + STEPS / 2 : old_end;
	struct distribution_bucket *buckets = NEW_ARRAY(struct distribution_bucket, (size_t)(end - first));

	if (distribution->bucket_count)
		memcpy(buckets + (old_first - first), distribution->buckets,
		       distribution->bucket_count * sizeof(*buckets));
	free(distribution->buckets);
	distribution->buckets = buckets;
	distribution->first_bucket = first;
	distribution->bucket_count = (uint32_t)(end - first);
}

static inline void add_to_bucket(struct distribution *distribution, int64_t value, uint64_t count)
{
	int32_t bucket = bucket_of(value);

	if (UNLIKELY((uint32_t)(bucket - distribution->first_bucket) >= distribution->bucket_count))
		widen(distribution, bucket);
	struct distribution_bucket *into = &distribution->buckets[bucket - distribution->first_bucket];

	into->value = !into->count || into->value == value ? value : middle_of(bucket);
	into->count += count;
}

static void convert_to_buckets(struct distribution *distribution)
{
	int64_t *values = distribution->values;

	distribution->buckets = NULL;
	for (size_t i = 0; i < distribution->count; i++)
		add_to_bucket(distribution, values[i], 1);
	free(values);
}

void distribution_add(struct distribution *distribution, int64_t value)
{
	uint64_t count = distribution->count;

	if (UNLIKELY(count < DISTRIBUTION_KEPT)) {
		/* The array doubles whenever the count reaches a power of two. */
		if (!(count & (count - 1)))
			distribution->values = memory_resize(distribution->values, MAX(2 * count, 1), sizeof(value));
		distribution->values[count] = value;
	} else {
		if (UNLIKELY(keeps_values(distribution)))
			convert_to_buckets(distribution);
		add_to_bucket(distribution, value, 1);
	}
	distribution_add_to_totals(distribution, value);
}

void distribution_merge(struct distribution *into, const struct distribution *from)
{
	if (keeps_values(from)) {
		for (size_t i = 0; i < from->count; i++)
			distribution_add(into, from->values[i]);
		return;
	}
	if (keeps_values(into))
		convert_to_buckets(into);
	for (uint32_t i = 0; i < from->bucket_count; i++)
		if (from->buckets[i].count)
			add_to_bucket(into, from->buckets[i].value, from->buckets[i].count);
	distribution_merge_totals(into, from);
}

static bool sum_fits(const struct distribution *distribution)
{
	return distribution->sum_high == ((int64_t)distribution->sum_low < 0 ? -1 : 0);
}

int64_t distribution_sum(const struct distribution *distribution)
{
	if (sum_fits(distribution))
		return (int64_t)distribution->sum_low;
	return distribution->sum_high < 0 ? INT64_MIN : INT64_MAX;
}

/* Prints a 128-bit number by long division of four 32-bit digits, as not every target has a 128-bit type. */
static void print_wide(uint64_t high, uint64_t low, struct text *out)
{
	uint64_t digits[] = { high >> 32, (uint32_t)high, low >> 32, (uint32_t)low }, rest = 0;

	if (!high) {
		text_unsigned(out, low);
		return;
	}
	for (size_t i = 0; i < COUNT_OF(digits); i++) {
		rest = rest << 32 | digits[i];
		digits[i] = rest / BILLION;
		rest %= BILLION;
	}
	print_wide(digits[0] << 32 | digits[1], digits[2] << 32 | digits[3], out);
	text_padded_decimal(out, rest, 9);
}

void distribution_print_sum(const struct distribution *distribution, struct text *out)
{
	uint64_t high = (uint64_t)distribution->sum_high, low = distribution->sum_low;

	if (distribution->sum_high < 0) {
		text_char(out, '-');
		print_wide(~high + !low, -low, out);
	} else {
		print_wide(high, low, out);
	}
}

double distribution_mean(const struct distribution *distribution)
{
	double sum = sum_fits(distribution) ? (double)distribution_sum(distribution)
					    : (double)distribution->sum_high * 0x1p64 + (double)distribution->sum_low;

	return distribution->count ? sum / (double)distribution->count : 0;
}

static int compare_values(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

int64_t distribution_percentile(const struct distribution *distribution, double percent)
{
	double exact_rank = percent * (double)distribution->count / 100;
	uint64_t rank = (uint64_t)exact_rank + ((double)(uint64_t)exact_rank < exact_rank);
	int64_t values[DISTRIBUTION_KEPT];
	uint32_t bucket = 0;

	if (rank >= distribution->count)
		return distribution->max;
	if (rank <= 1)
		return distribution->min;
	if (keeps_values(distribution)) {
		memcpy(values, distribution->values, distribution->count * sizeof(*values));
		qsort(values, distribution->count, sizeof(*values), compare_values);
		return values[rank - 1];
	}
	for (; rank > distribution->buckets[bucket].count; bucket++)
		rank -= distribution->buckets[bucket].count;
	return CLAMP(distribution->buckets[bucket].value, distribution->min, distribution->max);
}

uint64_t distribution_count_above(const struct distribution *distribution, int64_t value)
{
	int32_t bucket = bucket_of(value);
	uint64_t count = 0;

	for (size_t i = 0; keeps_values(distribution) && i < distribution->count; i++)
		count += bucket_of(distribution->values[i]) > bucket;
	for (uint32_t i = 0; i < distribution->bucket_count; i++)
		if (distribution->first_bucket + (int32_t)i > bucket)
			count += distribution->buckets[i].count;
	return count;
}

void distribution_log2_counts(const struct distribution *distribution, uint64_t counts[LOG2_BUCKET_COUNT])
{
	memset(counts, 0, LOG2_BUCKET_COUNT * sizeof(*counts));
	for (size_t i = 0; keeps_values(distribution) && i < distribution->count; i++)
		counts[log2_bucket_of(distribution->values[i])]++;
	for (uint32_t i = 0; i < distribution->bucket_count; i++)
		counts[log2_bucket_of(distribution->buckets[i].value)] += distribution->buckets[i].count;
}
