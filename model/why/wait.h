/*
 * One wait for a CPU, whole, and the stretches of it in which the task was throttled.
 *
 * The kernel has no event for throttling, and a throttled task looks runnable. What shows it is a scheduler that passes
 * the task over: it picks a task of a lower class or goes idle, or it takes an interrupt without wanting to reschedule.
 * A task that merely does not give way shows neither. Among ordinary tasks, which pass each other over all the time, it
 * takes an unusually long wait that ends just after the timer that renews the budget.
 */
#pragma once

#include "model/schedule/schedule.h"
#include "model/why/cause.h"

struct throttling {
	int64_t from, to;
	enum cause cause;
	bool is_probable;
	struct position evidence;
};

struct wait {
	int32_t task;
	int64_t begin, end;
	bool has_ended;	       /* it was seen to get a CPU */
	bool has_moved_unseen; /* it got another CPU than the one it was queued for, so its holders are not known */
	bool may_be_throttled; /* it is too long for fair sharing, and the timer that would tell was not seen */
	VEC(struct stretch) parts;
	VEC(struct throttling) throttlings; /* in time order */
};

/* Returns the wait that @part is of. */
struct wait wait_of(struct schedule *schedule, const struct stretch *part);
void wait_free(struct wait *wait);

/*
 * Could the task have been throttled in the turn of a lower class, for all that is seen? It was not if that was short,
 * or the scheduler was seen to want the holder gone.
 */
bool turn_may_hide_throttling(struct schedule *schedule, const struct stretch *part, const struct turn *turn);
