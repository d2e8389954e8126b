#include "model/why/cycles.h"

#include "model/times.h"

enum { MOST_SLEEPS_IN_CYCLE = 8, MOST_STRETCHES_IN_CYCLE = 100000 };

/* Times that were brought over from a timer's clock are off by a little: up to one part in so many of the period. */
enum { PERIOD_TOLERANCE = 64 };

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
	int64_t due;	  /* the latest */
	int64_t interval; /* between that and the one before, or 0 */
	int64_t period;	  /* the latest interval that came twice in a row, or 0 */
};

static bool is_near(int64_t a, int64_t b, int64_t period)
{
	return llabs(a - b) <= period / PERIOD_TOLERANCE;
}

/* A task that was only late goes on in step with its period. One that had paused begins anew at any time. */
static bool skips_periods(int64_t interval, int64_t period)
{
	if (!period || interval / 3 < period / 2)
		return false;
	int64_t rest = interval % period;

	return is_near(rest, 0, period) || is_near(rest, period, period);
}

bool periods_take(struct periods *periods, struct schedule *schedule, int32_t task, int64_t due, int64_t woken,
		  struct overrun *overrun)
{
	uint32_t number = idmap_add(&periods->numbers, (uint64_t)task);

	if (number == periods->rhythms.count)
		vec_push(periods->rhythms, (struct rhythm){ .due = due });
	struct rhythm *rhythm = &periods->rhythms.at[number];
	int64_t interval = MAX(time_difference(due, rhythm->due), 0);
	bool has_overrun = false;

	if (skips_periods(interval, rhythm->period)) {
		*overrun = (struct overrun){ .begin = rhythm->due,
					     .end = schedule_stretch(schedule, task, woken - 1).since.time,
					     .period = rhythm->period };
		has_overrun = time_difference(overrun->end, overrun->begin) > overrun->period;
	}
	if (!has_overrun && is_near(interval, rhythm->interval, interval))
		rhythm->period = interval;
	rhythm->interval = interval;
	rhythm->due = due;
	return has_overrun;
}

void periods_free(struct periods *periods)
{
	idmap_free(&periods->numbers);
	vec_free(periods->rhythms);
	*periods = (struct periods){ 0 };
}
