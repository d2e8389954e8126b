/* Stretches in which events are missing, as an ordered set that may be added to and asked at any time. */
#pragma once

#include "base/containers/vec.h"
#include "model/order/position.h"

/* Events are missing after @from and before @to. */
struct gap {
	struct position from, to;
};

/* All zeros is an empty set. No two of its gaps touch. */
struct gap_set {
	VEC(struct gap) gaps;
	bool is_coarse; /* some were joined only to bound the memory */
};

void gap_set_free(struct gap_set *set);

/*
 * Adding is quickest near the end. Past @most gaps, those that lie closest together are joined, so memory is bounded
 * and the set errs towards doubt.
 */
void gap_set_add(struct gap_set *set, struct gap gap, size_t most);

/* Returns the first gap that ends at or after @position, or NULL if none does. */
const struct gap *gap_set_find(const struct gap_set *set, const struct position *position);

static inline bool gap_overlaps(const struct gap *gap, const struct position *from, const struct position *to)
{
	return position_before(&gap->from, to) && !position_before(&gap->to, from);
}

/* The two positions may be the same. */
static inline bool gap_set_overlaps(const struct gap_set *set, const struct position *from, const struct position *to)
{
	const struct gap *gap = UNLIKELY(set->gaps.count) ? gap_set_find(set, from) : NULL;

	return gap && gap_overlaps(gap, from, to);
}
