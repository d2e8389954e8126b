#include "model/diff/samples.h"

#include <math.h>

#include "model/diff/chance.h"

#define DRIFT_MARGIN 1.5

void samples_free(struct samples *samples)
{
	distribution_free(&samples->durations);
}

/* Returns the binary logarithm in eighths, so that a few long spans do not outweigh the rest. */
static inline uint64_t size_of(int64_t duration)
{
	uint64_t value = (uint64_t)MAX(duration, 8);
	unsigned shift = 60 - (unsigned)__builtin_clzll(value);

	return (uint64_t)shift * 8 + (value >> shift);
}

static void join_batches(struct samples *samples)
{
	struct sample_batch *batches = samples->batches;

	for (size_t i = 0; i < SAMPLE_BATCHES / 2; i++)
		batches[i] =
			(struct sample_batch){ .sizes = batches[2 * i].sizes + batches[2 * i + 1].sizes,
					       .longest = MAX(batches[2 * i].longest, batches[2 * i + 1].longest) };
	memset(batches + SAMPLE_BATCHES / 2, 0, SAMPLE_BATCHES / 2 * sizeof(*batches));
	samples->batch_bits++;
}

void samples_add(struct samples *samples, int64_t time, int64_t duration)
{
	uint64_t count = samples->durations.count, size = size_of(duration);

	if (UNLIKELY(!count))
		samples->first_time = samples->last_time = time;
	if (time > samples->last_time) {
		double pause = (double)((uint64_t)time - (uint64_t)samples->last_time);

		samples->squared_pauses += pause * pause;
		samples->last_time = time;
	}
	if (UNLIKELY(count >> samples->batch_bits == SAMPLE_BATCHES))
		join_batches(samples);
	struct sample_batch *batch = &samples->batches[count >> samples->batch_bits];

	batch->sizes += size;
	batch->longest = MAX(batch->longest, duration);
	samples->squared_sizes += (double)(size * size);
	distribution_add(&samples->durations, duration);
}

/* The variance of a count is its mean times the squared coefficient of variation of the pauses. */
double samples_burstiness(const struct samples *samples)
{
	double length = (double)((uint64_t)samples->last_time - (uint64_t)samples->first_time);

	if (!length)
		return 1;
	return fmax(1, samples->squared_pauses * (double)(samples->durations.count - 1) / (length * length) - 1);
}

/* Returns how much more the batches' means vary than they would if the samples were independent. */
static double drift_of(const struct samples *samples)
{
	double count = (double)samples->durations.count, batch_size = ldexp(1, (int)samples->batch_bits);
	size_t whole_batches = samples->durations.count >> samples->batch_bits;
	double mean = 0, between = 0;

	if (!samples->batch_bits)
		return 1;
	for (size_t i = 0; i < SAMPLE_BATCHES; i++)
		mean += (double)samples->batches[i].sizes / count;
	double variance = samples->squared_sizes / count - mean * mean;

	for (size_t i = 0; i < whole_batches; i++) {
		double deviation = (double)samples->batches[i].sizes / batch_size - mean;

		between += deviation * deviation / (double)(whole_batches - 1);
	}
	double drift = variance > 0 ? between * batch_size / variance : 1;

	/* So few batches give only a rough estimate. Where it shows any dependence, it errs towards doubt. */
	return CLAMP(drift > DRIFT_MARGIN ? drift * DRIFT_MARGIN : drift, 1, batch_size);
}

static struct proportion proportion_above(const struct samples *samples, int64_t duration, double dependence)
{
	return (struct proportion){ .part = (double)distribution_count_above(&samples->durations, duration) /
					    dependence,
				    .whole = (double)samples->durations.count / dependence };
}

double chance_of_median(const struct samples *shorter, const struct samples *longer)
{
	SCOPED(distribution) both = { 0 };

	distribution_merge(&both, &shorter->durations);
	distribution_merge(&both, &longer->durations);
	int64_t median = distribution_percentile(&both, 50);

	/* If most values are equal, nothing may lie above the median, and the cut must be just under it. */
	if (!distribution_count_above(&both, median))
		median = distribution_percentile(&shorter->durations, 50);
	return chance_of_proportion(proportion_above(shorter, median, drift_of(shorter)),
				    proportion_above(longer, median, drift_of(longer)));
}

/* If the samples over @duration are in far fewer batches than chance would put them in, each batch counts once. */
static double clustering_above(const struct samples *samples, int64_t duration)
{
	double count = (double)distribution_count_above(&samples->durations, duration), hit = 0;
	double batches = ceil(ldexp((double)samples->durations.count, -(int)samples->batch_bits));

	for (size_t i = 0; i < SAMPLE_BATCHES; i++)
		hit += samples->batches[i].longest > duration;
	return hit && hit < batches * (1 - pow(1 - 1 / batches, count)) * 2 / 3 ? count / hit : 1;
}

double chance_of_tail(const struct samples *shorter, const struct samples *longer, double percent)
{
	int64_t edge = distribution_percentile(&shorter->durations, percent);
	double dependence = clustering_above(longer, edge);

	return chance_of_proportion(proportion_above(shorter, edge, dependence),
				    proportion_above(longer, edge, dependence));
}
