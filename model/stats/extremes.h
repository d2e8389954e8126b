/* The rows at which some values were least and greatest, so that a figure can lead to its event. */
#pragma once

#include "base/containers/distribution.h"
#include "model/order/position.h"

/* Of rows with equal values the earliest is kept, so that nothing depends on which thread saw which. */
struct extremes {
	struct position least, greatest;
};

/* Call this before values from @min to @max, at the rows in @more, are added to those that are @known. */
static inline void extremes_merge(struct extremes *into, const struct distribution *known, int64_t min, int64_t max,
				  const struct extremes *more)
{
	if (!known->count || min < known->min || (min == known->min && position_before(&more->least, &into->least)))
		into->least = more->least;
	if (!known->count || max > known->max ||
	    (max == known->max && position_before(&more->greatest, &into->greatest)))
		into->greatest = more->greatest;
}

static inline void extremes_add(struct extremes *into, const struct distribution *known, int64_t value,
				const struct position *row)
{
	if (!known->count || value <= known->min || value >= known->max)
		extremes_merge(into, known, value, value, &(struct extremes){ .least = *row, .greatest = *row });
}
