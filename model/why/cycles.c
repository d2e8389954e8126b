#include "model/why/cycles.h"

#include "model/times.h"

enum { MOST_SLEEPS_IN_CYCLE = 8, MOST_STRETCHES_IN_CYCLE = 100000 };

/* A task with two timers can have the same interval twice in a row, though that is the period of neither. */
enum { INTERVALS_OF_PERIOD = 3 };

/* A task that another task wakes, or that cannot be interrupted, may have been waiting in the middle of its work. */
static bool is_between_cycles(struct schedule *schedule, const struct stretch *sleep)
{
	struct clue waking;

	return sleep->status == STATUS_SLEEPING &&
	       find_waking(schedule, sleep->task, sleep->since.time, sleep->end, &waking) &&
	       (waking.actor.level != ACTOR_TASK || waking.actor.task <= 0);
}

bool find_cycle_start(struct schedule *schedule, int32_t task, int64_t time, struct cycle_start *found)
{
	int sleeps = 0;

	for (int i = 0; i < MOST_STRETCHES_IN_CYCLE && sleeps < MOST_SLEEPS_IN_CYCLE; i++) {
		struct stretch stretch = schedule_stretch(schedule, task, time - 1);
		bool is_asleep = status_is_asleep(stretch.status);

		if (!is_asleep && stretch.status != STATUS_RUNNING && stretch.status != STATUS_RUNNABLE)
			break;
		if (is_asleep) {
			struct delay_start start = start_of_delay(schedule, task, time);
			bool is_first = start.is_of_timer || is_between_cycles(schedule, &stretch);

			if (is_first || !sleeps)
				*found = (struct cycle_start){ .time = start.due,
							       .slept = time_difference(start.due, stretch.since.time),
							       .is_of_timer = start.is_of_timer };
			if (is_first)
				return true;
			sleeps++;
		}
		time = MIN(stretch.since.time, time - 1);
	}
	return sleeps;
}

struct rhythm {
	struct delay_start latest;
	int64_t interval; /* between that and the one before, or 0 */
	int64_t repeats;  /* how often in a row it came */
	int64_t period;	  /* or 0 */
};

/*
 * A task that was only late goes on exactly in step with its period. One that had paused, or that sleeps for a fixed
 * time after its work, does not.
 */
static bool skips_periods(int64_t interval, int64_t period)
{
	return period && interval > period && interval % period == 0;
}

/*
 * A loop may wait for its timer and for other events at once, and then be busy with such an event as the timer fires.
 * Returns the end of the latest sleep within the period that may have been such a wait, or else the period's start.
 */
static int64_t busy_since(struct schedule *schedule, const struct stretch *timed_sleep, const struct overrun *overrun)
{
	int64_t since = overrun->begin, time = overrun->begin;

	for (int i = 0; i < MOST_STRETCHES_IN_CYCLE; i++) {
		struct stretch stretch = schedule_stretch(schedule, timed_sleep->task, time);
		bool is_in_other_call = stretch.inside.label && timed_sleep->inside.label &&
					stretch.inside.label != timed_sleep->inside.label;

		if (stretch.end <= time || time_difference(stretch.end, overrun->begin) > overrun->period)
			break;
		if (i && stretch.status == STATUS_SLEEPING && !is_in_other_call)
			since = stretch.end;
		time = stretch.end;
	}
	return since;
}

bool periods_take(struct periods *periods, struct schedule *schedule, int32_t task, const struct delay_start *start,
		  int64_t woken, struct overrun *overrun)
{
	uint32_t number = idmap_add(&periods->numbers, (uint64_t)task);

	if (number == periods->rhythms.count)
		vec_push(periods->rhythms, (struct rhythm){ .latest = *start });
	struct rhythm *rhythm = &periods->rhythms.at[number];
	int64_t interval = MAX(time_difference(start->set_for, rhythm->latest.set_for), 0);
	bool has_overrun = false;

	if (skips_periods(interval, rhythm->period)) {
		struct stretch sleep = schedule_stretch(schedule, task, woken - 1);

		*overrun = (struct overrun){ .begin = rhythm->latest.timer_due,
					     .end = sleep.since.time,
					     .period = rhythm->period };
		has_overrun = time_difference(overrun->end, busy_since(schedule, &sleep, overrun)) > overrun->period;
	}
	if (has_overrun || interval != rhythm->interval)
		rhythm->repeats = 0;
	if (!has_overrun && ++rhythm->repeats == INTERVALS_OF_PERIOD)
		rhythm->period = interval;
	rhythm->interval = interval;
	rhythm->latest = *start;
	return has_overrun;
}

void periods_free(struct periods *periods)
{
	idmap_free(&periods->numbers);
	vec_free(periods->rhythms);
	*periods = (struct periods){ 0 };
}
