/* What ended a sleep, and what the task slept on: its waker, its timer and its lock, from the clues round it. */
#pragma once

#include "model/schedule/schedule.h"

/*
 * Finds the event that woke @task, which has slept since @left and became runnable at @woken. That is its sched_waking
 * if there is one. Returns false if the waker is not known.
 */
bool find_waking(struct schedule *schedule, int32_t task, int64_t left, int64_t woken, struct clue *waking);

/* These are on the recording's clock. A timer may fire at any time from @due until its slack ends. */
struct timer_times {
	int64_t due, slack_end;
	int64_t set_for; /* @due on the timer's own clock, where it is exact */
	struct position fired;
};

/* Returns false unless the @waking of a task that has slept since @left is by a timer of its own, whose times are
 * known. */
bool find_timer_times(struct schedule *schedule, const struct clue *waking, int64_t left, struct timer_times *times);

/* Finds the contention_begin of the kernel lock that a task sleeps on. */
bool find_awaited_lock(struct schedule *schedule, const struct stretch *sleep, struct clue *wait);

/* Finds the block request that the @waker's interrupt had just completed. */
bool find_completed_request(struct schedule *schedule, const struct clue *waker, struct clue *request);

/* Finds the event that queued the work item which the @waker is in, if that was after @from. */
bool find_queueing(struct schedule *schedule, const struct clue *waker, int64_t from, struct clue *queueing);

/*
 * The delay that ends as a woken task runs begins when its timer was @due, and is a fault once the slack is over too.
 */
struct delay_start {
	int64_t due, late;
	bool is_of_timer;
	int64_t timer_due; /* then this is set too; it is before @due if the task was slow to fall asleep */
	int64_t set_for;   /* and this, as in struct timer_times */
};

/* Both times are that of the waking, if no timer of the task's own is known to have woken it. */
struct delay_start start_of_delay(struct schedule *schedule, int32_t task, int64_t woken);

/* Returns the priority that a task would have at @time without the boost that gives it @priority, or that itself. */
int16_t unboosted_priority(struct schedule *schedule, int32_t task, int64_t time, int16_t priority);

/*
 * Finds the event that names the function in which an uninterruptible sleep was. The clue's second value is the label
 * of that function.
 */
bool find_blocked_function(struct schedule *schedule, const struct stretch *sleep, struct clue *reason);
