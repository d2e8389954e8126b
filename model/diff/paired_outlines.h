/* One profile of both runs, from the outermost callers down, with each branch matched to the other run's. */
#pragma once

#include "model/calls/outline.h"
#include "model/diff/diff.h"

#define NO_COUNTERPART UINT32_MAX

struct paired_outlines {
	const struct diff *diff;
	struct outline sides[SIDE_COUNT];

	/* Only paired_outlines.c uses this. It has each branch's counterpart plus 1, or 0 until that is looked for. */
	VEC(uint64_t) counterparts[SIDE_COUNT];
};

/* Returns the name of profile @number among those that both runs have, or NULL if they have fewer. */
const char *diff_common_profile(const struct diff *diff, size_t number);

/* Both runs must have the @profile. */
struct paired_outlines paired_outlines_of(const struct diff *diff, const char *profile);
void paired_outlines_free(struct paired_outlines *outlines);

/* Returns the other run's branch with the same callers. It may grow that run's outline. */
uint32_t paired_outlines_counterpart(struct paired_outlines *outlines, enum side side, uint32_t branch);

/* Returns 1 if the branch has grown from before to after, -1 if it has shrunk, and else 0. */
int paired_outlines_direction(struct paired_outlines *outlines, enum side side, uint32_t branch);

/* Returns the heaviest branch of that function, or OUTLINE_ROOT if it has none of any weight. */
uint32_t paired_outlines_find(struct paired_outlines *outlines, enum side side, const char *function);
