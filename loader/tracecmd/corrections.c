#include "loader/tracecmd/corrections.h"

#include "base/clock.h"

static int compare_samples(const void *left, const void *right)
{
	const struct shift_sample *a = left, *b = right;

	return COMPARE(a->time, b->time);
}

void shift_table_prepare(struct shift_table *table)
{
	struct shift_sample *samples = table->samples.at;
	size_t kept = 0;

	if (table->samples.count)
		qsort(samples, table->samples.count, sizeof(*samples), compare_samples);
	for (size_t i = 0; i < table->samples.count; i++)
		if (!kept || samples[kept - 1].time != samples[i].time)
			samples[kept++] = samples[i];
	table->samples.count = kept;
}

/* The arithmetic wraps as trace-cmd's does, so that a guest lines up with its host in the same way. */
static uint64_t shift_guest(const struct shift_table *table, bool interpolates, uint64_t time)
{
	const struct shift_sample *samples = table->samples.at;
	size_t low = 0, high = table->samples.count - 1;

	if (!high)
		return time + (uint64_t)samples[0].offset;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (samples[middle].time <= (int64_t)time)
			low = middle;
		else
			high = middle;
	}
	const struct shift_sample *a = &samples[low], *b = &samples[high];
	int64_t span = (int64_t)((uint64_t)b->time - (uint64_t)a->time);
	uint64_t offset = (uint64_t)a->offset;

	if (interpolates && span > 0) {
		uint64_t elapsed = time - (uint64_t)a->time;
		uint64_t drift = (uint64_t)b->offset - offset;

		offset += (uint64_t)((int64_t)(elapsed * drift + (uint64_t)span / 2) / span);
	}
	return (time * a->scaling >> (a->fraction_bits & 63)) + offset;
}

/* Returns time * multiplier >> shift. The product has 96 bits, so it is made in two halves. @shift is under 64. */
static uint64_t scale(uint64_t time, uint32_t multiplier, uint32_t shift)
{
	uint64_t low = (time & UINT32_MAX) * multiplier;
	uint64_t high = (time >> 32) * multiplier + (low >> 32);

	return shift >= 32 ? high >> (shift - 32) : high << (32 - shift) | (low & UINT32_MAX) >> shift;
}

static uint64_t ticks_as_nanoseconds(uint64_t ticks, uint64_t clock_rate)
{
	return ticks / clock_rate * SECOND + ticks % clock_rate * SECOND / clock_rate;
}

void corrections_apply(const struct corrections *corrections, uint16_t cpu, struct events *events)
{
	const struct shift_table *table = cpu < corrections->guest_cpus.count ? &corrections->guest_cpus.at[cpu] : NULL;
	bool is_shifted = table && table->samples.count;

	if (!is_shifted && !corrections->multiplier && !corrections->clock_rate && !corrections->offset)
		return;
	events->is_in_order = false;
	vec_each(row, events->rows) {
		uint64_t time = (uint64_t)row->time;

		if (row->time == NO_TIME)
			continue;
		if (is_shifted)
			time = shift_guest(table, corrections->interpolates, time);
		if (corrections->clock_rate)
			time = ticks_as_nanoseconds(time, corrections->clock_rate);
		else if (corrections->multiplier)
			time = scale(time, corrections->multiplier, corrections->shift);
		row->time = (int64_t)(time + corrections->offset);
	}
}

void corrections_drop_guest(struct corrections *corrections)
{
	vec_each(table, corrections->guest_cpus)
		vec_free(table->samples);
	vec_free(corrections->guest_cpus);
}
