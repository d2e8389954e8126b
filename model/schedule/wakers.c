#include "model/schedule/wakers.h"

#include "loader/kernel/scheduler.h"
#include "model/times.h"

/* These bound how far back a clue is looked for, where nothing else does. */
#define LONGEST_WAKING (2 * SECOND)
#define LONGEST_WAY_TO_SLEEP (200 * MILLISECOND)
#define LONGEST_TIMER_PERIOD (2 * SECOND)
#define LONGEST_BOOST (2 * SECOND)
#define LONGEST_UNSEEN_INTERRUPT (MILLISECOND / 5)

enum { MOST_NESTED_LOCKS = 8, MOST_TIMERS_AT_ONCE = 64 };

static int64_t earlier_by(int64_t time, int64_t length)
{
	return time < INT64_MIN + length ? INT64_MIN : time - length;
}

/* A CPU may carry out another's wakeup in an inter-processor interrupt, or as it leaves idle. */
static bool may_be_relayed(struct schedule *schedule, const struct clue *wakeup)
{
	const struct actor *actor = &wakeup->actor;

	if (actor->level == ACTOR_TASK)
		return !actor->task;
	if (actor->level != ACTOR_HARDIRQ || actor->timer)
		return false;
	return !actor->handler ||
	       origin_of_hardirq(labels_text(schedule_subject(schedule)->labels, actor->handler)) == ORIGIN_KERNEL;
}

bool find_waking(struct schedule *schedule, int32_t task, int64_t left, int64_t woken, struct clue *waking)
{
	const struct schedule_subject *subject = schedule_subject(schedule);
	/* A waking may come while the task is still on its way to sleep. */
	int64_t from = MAX(earlier_by(left, LONGEST_WAY_TO_SLEEP), earlier_by(woken, LONGEST_WAKING));
	struct clue wakeup;

	if (coverage_has_hole(subject->coverage, HOLE_WAKER, task, woken, woken))
		return false;
	if (schedule_clue(schedule, CLUE_WAKING, (uint64_t)task, from, woken, waking)) {
		bool is_of_earlier_wakeup = waking->position.time < woken &&
					    schedule_clue(schedule, CLUE_WAKEUP, (uint64_t)task, waking->position.time,
							  woken - 1, &wakeup) &&
					    position_before(&waking->position, &wakeup.position);
		/* sched_wakeup_new is a waking with no wakeup after it, so it can only be that of this very moment. */
		bool is_of_birth = waking->position.time < left &&
				   !event_map_has_wakings(subject->history->event_map, subject->source);

		if (!is_of_earlier_wakeup && !is_of_birth)
			return waking->actor.level != ACTOR_UNKNOWN;
	}
	return schedule_clue(schedule, CLUE_WAKEUP, (uint64_t)task, woken, woken, waking) &&
	       waking->actor.level != ACTOR_UNKNOWN && !may_be_relayed(schedule, waking);
}

/*
 * A timer's times are on its own clock, which the recording's need not be. But each expiry tells the time on both. The
 * kernel reads the timer's clock once for all the timers of one interrupt, so the first of those is the closest.
 */
static int64_t clock_offset(struct schedule *schedule, const struct clue *expiry)
{
	const struct schedule_subject *subject = schedule_subject(schedule);
	const char *clock = recording_stream(subject->trace->recording, expiry->position.stream)->buffer->clock;
	int64_t now = (int64_t)expiry->values[1], time = expiry->position.time;
	struct clue earlier;

	/* With the timer's own clock there is no need to estimate. A timer on the wall clock is far off. */
	if (strcmp(clock, "mono") == 0 && time >= now && time_difference(time, now) < SECOND)
		return 0;
	for (int i = 0; i < MOST_TIMERS_AT_ONCE; i++) {
		if (!schedule_clue(schedule, CLUE_TIMER_EXPIRY, expiry->actor.cpu,
				   earlier_by(time, LONGEST_WAY_TO_SLEEP), time - 1, &earlier) ||
		    earlier.values[1] != expiry->values[1])
			break;
		time = earlier.position.time;
	}
	return time_difference(time, now);
}

static bool find_arming(struct schedule *schedule, const struct clue *waking, const struct clue *expiry, int64_t left,
			struct clue *start)
{
	const char *name = labels_text(schedule_subject(schedule)->labels, waking->actor.timer);
	int64_t fired = expiry->position.time;

	if (timer_is_programs_own(name))
		return schedule_clue(schedule, CLUE_TIMER_START, expiry->values[0],
				     earlier_by(fired, LONGEST_TIMER_PERIOD), fired, start);
	/* Any other timer counts only if the sleeper armed it, so the whole of a long sleep need not be searched. */
	int64_t latest = strcmp(name, SLEEPER_TIMER) == 0 || time_difference(fired, left) > LONGEST_TIMER_PERIOD
				 ? MIN(left, fired)
				 : fired;

	return schedule_clue(schedule, CLUE_TIMER_START, expiry->values[0], earlier_by(left, LONGEST_WAY_TO_SLEEP),
			     latest, start) &&
	       start->actor.level == ACTOR_TASK && (uint64_t)start->actor.task == waking->values[0];
}

bool find_timer_times(struct schedule *schedule, const struct clue *waking, int64_t left, struct timer_times *times)
{
	const struct actor *actor = &waking->actor;
	struct clue expiry, start;

	/* A clock that counts ticks cannot be set against a timer's nanoseconds. */
	if (!actor->timer || trace_is_in_ticks(schedule_subject(schedule)->trace) ||
	    !schedule_clue(schedule, CLUE_TIMER_EXPIRY, actor->cpu, actor->timer_since, actor->timer_since, &expiry) ||
	    !find_arming(schedule, waking, &expiry, left, &start))
		return false;
	uint64_t offset = (uint64_t)clock_offset(schedule, &expiry);
	int64_t due = (int64_t)(start.values[1] + offset), slack_end = (int64_t)(start.values[2] + offset);

	/* A timer never fires early, so this would be another arming than the one that fired. */
	if ((int64_t)start.values[1] > (int64_t)expiry.values[1])
		return false;
	times->fired = expiry.position;
	times->set_for = (int64_t)start.values[1];
	times->due = CLAMP(due, start.position.time, expiry.position.time);
	times->slack_end = CLAMP(slack_end, times->due, expiry.position.time);
	return true;
}

/* Was the wait that began with this clue over by @time? */
static bool has_ended(struct schedule *schedule, const struct clue *wait, int64_t time)
{
	struct clue end;

	for (int i = 0; i < MOST_NESTED_LOCKS; i++, time = end.position.time - 1) {
		if (!schedule_clue(schedule, CLUE_LOCK_WAIT_END, (uint64_t)wait->actor.task, wait->position.time, time,
				   &end) ||
		    position_before(&end.position, &wait->position))
			return false;
		if (end.values[0] == wait->values[0])
			return true;
	}
	return true;
}

/* On its way to sleep a task may also contend for spinlocks, such as the one that guards the lock's list of waiters. */
bool find_awaited_lock(struct schedule *schedule, const struct stretch *sleep, struct clue *wait)
{
	int64_t left = sleep->since.time, time = left;
	int64_t from = sleep->inside.label ? sleep->inside_since : earlier_by(left, LONGEST_WAY_TO_SLEEP);

	if (!schedule_subject(schedule)->has_clue[CLUE_LOCK_WAIT_END])
		return false;
	for (int i = 0; i < MOST_NESTED_LOCKS; i++, time = wait->position.time - 1) {
		if (!schedule_clue(schedule, CLUE_LOCK_WAIT, (uint64_t)sleep->task, from, time, wait))
			return false;
		if (!has_ended(schedule, wait, left))
			return true;
	}
	return false;
}

/*
 * Older kernels tell where the task blocked as they wake it, which may be any time until it runs again. In newer ones
 * the task tells that itself, just before it leaves its CPU.
 */
bool find_blocked_function(struct schedule *schedule, const struct stretch *sleep, struct clue *reason)
{
	int64_t left = sleep->since.time, until = sleep->end;
	uint64_t task = (uint64_t)sleep->task;

	if (sleep->status != STATUS_UNINTERRUPTIBLE || !schedule_subject(schedule)->has_clue[CLUE_BLOCKED])
		return false;
	if (sleep->ending == STRETCH_ENDS) {
		struct stretch next = schedule_stretch(schedule, sleep->task, sleep->end);

		until = next.status == STATUS_RUNNABLE ? next.end : until;
		if (schedule_clue(schedule, CLUE_BLOCKED, task, left, until, reason))
			return true;
	}
	struct stretch before = schedule_stretch(schedule, sleep->task, earlier_by(left, 1));

	return before.status == STATUS_RUNNING &&
	       schedule_clue(schedule, CLUE_BLOCKED, task, before.since.time, left, reason) &&
	       reason->actor.task == sleep->task;
}

bool find_completed_request(struct schedule *schedule, const struct clue *waker, struct clue *request)
{
	const struct actor *actor = &waker->actor;
	int64_t time = waker->position.time;
	int64_t from =
		actor->interrupt_since == NO_TIME ? earlier_by(time, LONGEST_UNSEEN_INTERRUPT) : actor->interrupt_since;

	return schedule_clue(schedule, CLUE_REQUEST_DONE, actor->cpu, from, time, request) &&
	       request->actor.level == actor->level && request->actor.timer == actor->timer;
}

bool find_queueing(struct schedule *schedule, const struct clue *waker, int64_t from, struct clue *queueing)
{
	const struct actor *actor = &waker->actor;
	struct clue start;

	return actor->inside.label && actor->inside.exec_context == EXEC_WORK && actor->inside_since > from &&
	       schedule_clue(schedule, CLUE_WORK_START, (uint64_t)actor->task, actor->inside_since, actor->inside_since,
			     &start) &&
	       schedule_clue(schedule, CLUE_WORK_QUEUED, start.values[0], from, actor->inside_since, queueing) &&
	       queueing->actor.level != ACTOR_UNKNOWN;
}

struct delay_start start_of_delay(struct schedule *schedule, int32_t task, int64_t woken)
{
	struct stretch sleep = schedule_stretch(schedule, task, woken - 1);
	bool is_sleep_known = status_is_asleep(sleep.status);
	int64_t left = is_sleep_known ? sleep.since.time : woken;
	struct timer_times timer;
	struct clue waking;

	if ((!is_sleep_known && sleep.status != STATUS_UNKNOWN) || !find_waking(schedule, task, left, woken, &waking))
		return (struct delay_start){ .due = woken, .late = woken };
	if (is_sleep_known && find_timer_times(schedule, &waking, left, &timer))
		return (struct delay_start){ .due = MAX(left, timer.due),
					     .late = MAX(left, timer.slack_end),
					     .is_of_timer = true,
					     .timer_due = timer.due,
					     .set_for = timer.set_for };
	int64_t start = is_sleep_known ? MAX(left, waking.position.time) : waking.position.time;

	return (struct delay_start){ .due = start, .late = start };
}

int16_t unboosted_priority(struct schedule *schedule, int32_t task, int64_t time, int16_t priority)
{
	struct clue change;
	int16_t own = priority;

	/* Each waiter that comes may boost it further. */
	while (priority_is_real_time(own) &&
	       schedule_clue(schedule, CLUE_NEW_PRIORITY, (uint64_t)task, earlier_by(time, LONGEST_BOOST), time,
			     &change) &&
	       (int16_t)change.values[2] == own && (int16_t)change.values[1] > own) {
		own = (int16_t)change.values[1];
		time = change.position.time - 1;
	}
	return own;
}
