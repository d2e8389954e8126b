/* The coarse bins of the timeline's tasks and queues. All that are asked for together cost one background pass. */
#pragma once

#include "base/threads/background_task.h"
#include "model/timeline/timeline.h"

struct following {
	const struct state_history *history; /* it holds a share */
	struct background_task pass;

	/* Only timeline_following.c uses these. */
	struct idmap keys;	      /* indexes @lanes */
	VEC(struct lane_spec) lanes;  /* all that were ever asked for */
	size_t followed;	      /* how many of those have their bins */
	VEC(struct lane_spec) passed; /* a copy of the next ones, which belongs to the pass */
	VEC(struct bin *) memory;
};

void following_start(struct following *following, const struct state_history *history);
void following_free(struct following *following);

/* Asks for a lane's bins, unless that was done before or the recording is too short to need any. */
void following_want(struct following *following, struct lane_spec lane);

/* Begins a pass if one is needed. Returns true if bins have just arrived. */
bool following_poll(struct following *following);

static inline bool following_is_busy(const struct following *following)
{
	return following->followed < following->lanes.count;
}

/* Returns NULL if they have not arrived. */
const struct bin *following_bins(const struct following *following, const struct lane_spec *lane);
