#include "model/coverage/gaps.h"

#include <string.h>

void gap_set_free(struct gap_set *set)
{
	vec_free(set->gaps);
}

static uint64_t distance_to_next(const struct gap *gap)
{
	return (uint64_t)gap[1].from.time - (uint64_t)gap->to.time;
}

static int by_size(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return COMPARE(a, b);
}

static uint64_t median_distance(const struct gap_set *set)
{
	size_t count = set->gaps.count - 1;
	uint64_t *distances = NEW_ARRAY(uint64_t, count);

	for (size_t i = 0; i < count; i++)
		distances[i] = distance_to_next(&set->gaps.at[i]);
	qsort(distances, count, sizeof(*distances), by_size);
	uint64_t median = distances[count / 2];

	free(distances);
	return median;
}

/* Joins the gaps that are at most the median distance apart, which at least halves the set. */
static void join_closest(struct gap_set *set)
{
	uint64_t limit = median_distance(set);
	struct gap *gaps = set->gaps.at;
	size_t last = 0;

	for (size_t i = 1; i < set->gaps.count; i++) {
		if ((uint64_t)gaps[i].from.time - (uint64_t)gaps[last].to.time <= limit)
			gaps[last].to = gaps[i].to;
		else
			gaps[++last] = gaps[i];
	}
	set->gaps.count = last + 1;
	set->is_coarse = true;
}

void gap_set_add(struct gap_set *set, struct gap gap, size_t most)
{
	struct position after = position_after(gap.to);
	size_t end = set->gaps.count;

	if (end && position_before(&after, &vec_last(set->gaps)->from))
		end = vec_count_leading(other, set->gaps, !position_before(&after, &other->from));
	size_t first = end;

	for (; first; first--) {
		const struct gap *earlier = &set->gaps.at[first - 1];
		struct position after_earlier = position_after(earlier->to);

		if (position_before(&after_earlier, &gap.from))
			break;
		gap.from = position_min(gap.from, earlier->from);
		gap.to = position_max(gap.to, earlier->to);
	}
	/* The new gap takes the place of those from @first up to @end. */
	vec_reserve(set->gaps, set->gaps.count + 1);
	memmove(set->gaps.at + first + 1, set->gaps.at + end, (set->gaps.count - end) * sizeof(gap));
	set->gaps.count = set->gaps.count + 1 - (end - first);
	set->gaps.at[first] = gap;
	if (set->gaps.count > most)
		join_closest(set);
}

const struct gap *gap_set_find(const struct gap_set *set, const struct position *position)
{
	size_t earlier = vec_count_leading(gap, set->gaps, position_before(&gap->to, position));

	return earlier < set->gaps.count ? &set->gaps.at[earlier] : NULL;
}
