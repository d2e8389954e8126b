/* Events in groups, by the values of their keys. Each thread fills one of these, and then they are merged. */
#pragma once

#include "base/containers/distribution.h"
#include "model/stats/combinations.h"
#include "model/stats/extremes.h"

struct group {
	uint64_t count;
	struct position example; /* any one of its rows, without a time */
};

/* What the measure was in one group. */
struct group_values {
	struct distribution distribution;
	struct extremes extremes;
};

/* All zeros is an empty set of groups. A group has the number of its combination. */
struct groups {
	struct combinations keys;
	VEC(struct group) all;
	VEC(struct group_values) values; /* empty if there is no measure */
};

void groups_free(struct groups *groups);

/* @number is that of a combination of the keys. If the combination is new, so is the group. */
static inline void groups_count(struct groups *groups, uint32_t number, struct group more)
{
	if (UNLIKELY(number == groups->all.count))
		vec_push(groups->all, more);
	else
		groups->all.at[number].count += more.count;
}

/* If any group has values, each must get one as soon as it has been counted. */
void groups_add_value(struct groups *groups, uint32_t number, int64_t value, const struct position *position);

void group_values_merge(struct group_values *into, const struct group_values *from);

/* This leaves @from empty. */
void groups_absorb(struct groups *into, struct groups *from);
