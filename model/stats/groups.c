#include "model/stats/groups.h"

void groups_free(struct groups *groups)
{
	vec_each(values, groups->values)
		distribution_free(&values->distribution);
	vec_free(groups->values);
	vec_free(groups->all);
	combinations_free(&groups->keys);
}

void groups_add_value(struct groups *groups, uint32_t number, int64_t value, const struct position *position)
{
	if (UNLIKELY(number == groups->values.count))
		vec_push(groups->values, (struct group_values){ 0 });
	struct group_values *values = &groups->values.at[number];

	extremes_add(&values->extremes, &values->distribution, value, position);
	distribution_add(&values->distribution, value);
}

void group_values_merge(struct group_values *into, const struct group_values *from)
{
	extremes_merge(&into->extremes, &into->distribution, from->distribution.min, from->distribution.max,
		       &from->extremes);
	distribution_merge(&into->distribution, &from->distribution);
}

static void absorb_values(struct groups *into, uint32_t number, struct group_values *from)
{
	if (number < into->values.count) {
		group_values_merge(&into->values.at[number], from);
	} else {
		vec_push(into->values, *from);
		from->distribution = (struct distribution){ 0 };
	}
}

void groups_absorb(struct groups *into, struct groups *from)
{
	for (uint32_t i = 0; i < from->all.count; i++) {
		uint32_t number = combinations_find_like(&into->keys, &from->keys, i);

		groups_count(into, number, from->all.at[i]);
		if (from->values.count)
			absorb_values(into, number, &from->values.at[i]);
	}
	groups_free(from);
}
