#include "model/why/wait.h"

#include "loader/kernel/scheduler.h"
#include "model/times.h"

/* No budget is renewed sooner than this, and a task that is being moved can be passed over for nearly as long. */
#define SHORTEST_THROTTLING (MILLISECOND / 2)
/* The clocks of two CPUs may differ by this much. */
#define CLOCK_SKEW (MILLISECOND / 20)
/* A scheduler that wants to reschedule and has not done so after this long is being kept from it. */
#define LONGEST_RESCHEDULING MILLISECOND
#define LONGEST_RT_PERIOD (1100 * MILLISECOND)

/* Ordinary tasks that share a CPU take turns of up to the second of these, unless the recording shows shorter ones. */
#define SHORTEST_SLICE (4 * MILLISECOND)
#define USUAL_LONGEST_SLICE (12 * MILLISECOND)
#define UNFAIR_SLICE (USUAL_LONGEST_SLICE * 3 / 2)

enum { MOST_TURNS_BACK = 64, WAITS_COMPARED = 4, MOST_STRETCHES_BACK = 24 };

void wait_free(struct wait *wait)
{
	vec_free(wait->parts);
	vec_free(wait->throttlings);
}

static enum sched_class class_of_turn(const struct turn *turn)
{
	return turn->task ? class_of_priority(turn->priority) : CLASS_IDLE;
}

static bool is_of_lower_class(const struct turn *turn, const struct stretch *part)
{
	return turn->task != TASK_UNKNOWN && turn->priority != STOPPER_PRIORITY &&
	       class_of_turn(turn) > class_of_priority(part->priority);
}

/* Did the last real-time task on this CPU have to leave it to a lower class, so that all of them are throttled? */
static bool follows_throttled_turn(struct schedule *schedule, uint16_t cpu, struct turn turn, struct position *evidence)
{
	int64_t earliest = turn.end - MIN(turn.end, LONGEST_RT_PERIOD);

	for (int i = 0; i < MOST_TURNS_BACK && turn.begin > earliest; i++) {
		if (class_of_priority(turn.preempted_priority) == CLASS_REAL_TIME) {
			*evidence = turn.since;
			return true;
		}
		turn = schedule_turn(schedule, cpu, turn.begin - 1);
		if (turn.task == TASK_UNKNOWN || class_of_turn(&turn) < CLASS_FAIR)
			return false;
	}
	return false;
}

/* What the interrupts in a stretch of time show of whether the scheduler wanted another task. */
struct resched_signs {
	bool has_calm_entry; /* at one of them it did not */
	struct position calm_entry;
	int64_t wanted_since; /* from here on it wanted to reschedule; INT64_MAX if it never did */
};

static struct resched_signs signs_between(struct schedule *schedule, uint16_t cpu, int64_t from, int64_t to)
{
	/*
	 * A sched_waking comes before the task is queued, so an interrupt near the end may be the one that queues it.
	 */
	int64_t margin = schedule_subject(schedule)->coverage->wakes_early ? SHORTEST_THROTTLING : 0;
	struct resched_signs signs = { .wanted_since = INT64_MAX };
	struct interrupt interrupt;

	for (int64_t time = from; schedule_interrupt(schedule, cpu, time, to, &interrupt); time = interrupt.end) {
		if (interrupt.began.time < from)
			continue;
		if (interrupt.resched == RESCHED_WANTED)
			signs.wanted_since = MIN(signs.wanted_since, interrupt.began.time);
		if (interrupt.resched != RESCHED_NOT_WANTED || time_difference(to, interrupt.end) < margin)
			continue;
		signs.calm_entry = signs.has_calm_entry ? signs.calm_entry : interrupt.began;
		signs.has_calm_entry = true;
		signs.wanted_since = INT64_MAX;
	}
	return signs;
}

bool turn_may_hide_throttling(struct schedule *schedule, const struct stretch *part, const struct turn *turn)
{
	int64_t from = MAX(part->since.time, turn->since.time), to = MIN(part->end, turn->end);

	return turn->task && is_of_lower_class(turn, part) && time_difference(to, from) > LONGEST_RESCHEDULING &&
	       signs_between(schedule, part->cpu, from, to).wanted_since == INT64_MAX;
}

/* Finds for how much of a lower class's turn the task was passed over, from @from on. */
static bool find_passing_over(struct schedule *schedule, const struct stretch *part, const struct turn *turn,
			      int64_t queued, int64_t from, struct throttling *found)
{
	int64_t to = MIN(turn->end, part->end);
	struct resched_signs signs = signs_between(schedule, part->cpu, MAX(from, queued + CLOCK_SKEW), to);
	bool is_sure_of_queueing = !part->is_woken || !schedule_subject(schedule)->coverage->wakes_early ||
				   time_difference(turn->since.time, queued) > SHORTEST_THROTTLING;

	*found = (struct throttling){ .from = from, .to = to };
	if (signs.wanted_since < to - LONGEST_RESCHEDULING)
		found->to = signs.wanted_since;
	/* With a wakeup tracer, a turn begins where its task is first seen, and not where it was picked. */
	bool was_picked =
		turn->since.stream != NOT_IN_RECORDING && !schedule_subject(schedule)->coverage->is_of_wakeup_tracer;

	if (turn->since.time >= queued && was_picked && is_sure_of_queueing)
		found->evidence = turn->since;
	else if (signs.has_calm_entry)
		found->evidence = signs.calm_entry;
	else
		return class_of_priority(part->priority) == CLASS_REAL_TIME && signs.wanted_since == INT64_MAX &&
		       time_difference(to, from) >= SHORTEST_THROTTLING &&
		       follows_throttled_turn(schedule, part->cpu, *turn, &found->evidence);
	return true;
}

static void add_throttling(struct wait *wait, struct throttling throttling)
{
	if (wait->throttlings.count && vec_last(wait->throttlings)->to == throttling.from)
		vec_last(wait->throttlings)->to = throttling.to;
	else if (throttling.to > throttling.from)
		vec_push(wait->throttlings, throttling);
}

static void drop_short_throttlings(struct wait *wait)
{
	size_t kept = 0;

	vec_each(throttling, wait->throttlings)
		if (time_difference(throttling->to, throttling->from) >= SHORTEST_THROTTLING)
			wait->throttlings.at[kept++] = *throttling;
	wait->throttlings.count = kept;
}

static void find_passed_over_stretches(struct schedule *schedule, struct wait *wait)
{
	static const enum cause causes[] = { [CLASS_DEADLINE] = CAUSE_DEADLINE_THROTTLING,
					     [CLASS_REAL_TIME] = CAUSE_RT_THROTTLING,
					     [CLASS_FAIR] = CAUSE_CFS_THROTTLING };
	int64_t queued = wait->begin;

	vec_each(part, wait->parts) {
		if (part > wait->parts.at && (part->cpu != part[-1].cpu || part->priority != part[-1].priority))
			queued = part->begin;
		for (int64_t time = part->begin; time < part->end;) {
			struct turn turn = schedule_turn_against(schedule, part->cpu, time, part->priority);
			struct throttling found;

			if (is_of_lower_class(&turn, part) &&
			    find_passing_over(schedule, part, &turn, queued, time, &found)) {
				found.cause = causes[class_of_priority(part->priority)];
				add_throttling(wait, found);
			}
			time = turn.end;
		}
	}
	drop_short_throttlings(wait);
}

static bool find_expiry(struct schedule *schedule, const char *name, int64_t from, int64_t to, struct clue *expiry)
{
	uint32_t label = name ? labels_add(schedule_subject(schedule)->labels, slice_of(name)) : NO_LABEL;

	return schedule_clue(schedule, CLUE_TIMER_EXPIRY, timers_named(label), from, to, expiry);
}

static bool find_cfs_timer(struct schedule *schedule, int64_t from, int64_t to, struct clue *expiry)
{
	struct clue slack;
	bool has_period = find_expiry(schedule, CFS_PERIOD_TIMER, from, to, expiry);

	/* The slack timer hands out what other CPUs have left unused. */
	if (!find_expiry(schedule, CFS_SLACK_TIMER, has_period ? expiry->position.time : from, to, &slack))
		return has_period;
	*expiry = slack;
	return true;
}

/* A budget that is the task's own runs out only while it runs, so it was throttled from the start of the wait. */
static void make_one_throttling(struct wait *wait, int64_t from, int64_t to)
{
	wait->throttlings.at[0].from = from;
	wait->throttlings.at[0].to = to;
	wait->throttlings.count = 1;
}

static void settle_deadline(struct schedule *schedule, struct wait *wait)
{
	int64_t to = vec_last(wait->throttlings)->to;
	struct clue expiry;

	/* Another deadline task may have had the CPU when the budget came back. */
	if (find_expiry(schedule, DEADLINE_TIMER, to, wait->end, &expiry))
		to = expiry.position.time;
	make_one_throttling(wait, wait->begin, to);
}

/*
 * A wait that ended with no timer had another cause, such as a scheduler in BPF. And a woken task may seem passed over
 * merely because its wakeup is still under way.
 */
static bool may_be_throttled_unseen(struct schedule *schedule, const struct wait *wait)
{
	struct clue expiry;

	if (wait->has_ended && schedule_subject(schedule)->has_clue[CLUE_TIMER_EXPIRY])
		return find_expiry(schedule, NULL, wait->throttlings.at[0].from, wait->end, &expiry);
	return !wait->parts.at[0].is_woken || !schedule_subject(schedule)->coverage->wakes_early;
}

/* An ordinary task was passed over for the idle task. */
static void settle_idle_cfs(struct schedule *schedule, struct wait *wait)
{
	struct throttling *first = wait->throttlings.at;
	struct turn idle = schedule_turn(schedule, wait->parts.at[0].cpu, first->from);
	/* If another task had to leave the CPU idle too, that one was using up their shared budget until then. */
	bool shares_budget = first->from > wait->begin && idle.preempted_priority != NO_PRIORITY;
	int64_t to = vec_last(wait->throttlings)->to;
	struct clue expiry;

	if (find_cfs_timer(schedule, first->from, wait->end, &expiry)) {
		first->evidence = expiry.position;
		to = MAX(to, expiry.position.time);
	} else if (!may_be_throttled_unseen(schedule, wait)) {
		wait->throttlings.count = 0;
		return;
	} else {
		first->is_probable = true;
	}
	make_one_throttling(wait, shares_budget ? first->from : wait->begin, to);
}

/* Returns the longest of the task's last few waits after a preemption in which no budget was renewed. */
static int64_t usual_wait(struct schedule *schedule, const struct wait *wait)
{
	int64_t longest = 0, time = wait->begin;
	struct clue expiry;

	for (int steps = 0, found = 0; steps < MOST_STRETCHES_BACK && found < WAITS_COMPARED; steps++) {
		struct stretch earlier = schedule_stretch(schedule, wait->task, time - 1);

		if (earlier.status == STATUS_UNKNOWN)
			break;
		time = earlier.since.time;
		int64_t length = time_difference(earlier.end, time);

		if (earlier.status == STATUS_RUNNABLE && !earlier.is_woken && length >= SHORTEST_THROTTLING &&
		    !find_cfs_timer(schedule, time, earlier.end, &expiry)) {
			longest = MAX(longest, length);
			found++;
		}
	}
	return longest ? MAX(longest, SHORTEST_SLICE) : USUAL_LONGEST_SLICE;
}

/*
 * Did one ordinary task, of no greater weight, keep the CPU for longer than @slice between the two times? Fair sharing
 * would not allow that. It does not count if the scheduler wanted it gone.
 */
static bool has_unfair_turns(struct schedule *schedule, const struct stretch *part, int64_t from, int64_t to,
			     int64_t slice)
{
	struct idmap holders = { 0 };
	VEC(int64_t) times = { 0 };
	bool is_unfair = false;

	for (int64_t time = from; time < to && !is_unfair;) {
		struct turn turn = schedule_turn(schedule, part->cpu, time);
		int64_t end = MIN(turn.end, to);

		if (turn.task > 0 && turn.priority >= part->priority) {
			uint32_t number = idmap_add(&holders, (uint32_t)turn.task);

			if (number == times.count)
				vec_push(times, 0);
			times.at[number] += time_difference(
				MIN(end, signs_between(schedule, part->cpu, time, end).wanted_since), time);
			is_unfair = times.at[number] > slice;
		}
		time = end;
	}
	idmap_free(&holders);
	vec_free(times);
	return is_unfair;
}

/* Other ordinary tasks had the CPU throughout, so the evidence only points to throttling. */
static void find_busy_cfs(struct schedule *schedule, struct wait *wait)
{
	struct clue expiry;

	if (time_difference(wait->end, wait->begin) < SHORTEST_SLICE)
		return;
	if (!wait->has_ended || !schedule_subject(schedule)->has_clue[CLUE_TIMER_EXPIRY]) {
		wait->may_be_throttled =
			has_unfair_turns(schedule, wait->parts.at, wait->begin, wait->end, UNFAIR_SLICE);
		return;
	}
	if (!find_cfs_timer(schedule, wait->begin, wait->end, &expiry))
		return;
	int64_t usual = usual_wait(schedule, wait), renewed = expiry.position.time;
	int64_t unusual = usual + usual / 2;

	if (time_difference(renewed, wait->begin) > unusual && time_difference(wait->end, renewed) <= 2 * usual &&
	    has_unfair_turns(schedule, wait->parts.at, wait->begin, renewed, MIN(unusual, UNFAIR_SLICE)))
		vec_push(wait->throttlings, (struct throttling){ .from = wait->begin,
								 .to = renewed,
								 .cause = CAUSE_CFS_THROTTLING,
								 .is_probable = true,
								 .evidence = expiry.position });
}

static void find_throttlings(struct schedule *schedule, struct wait *wait)
{
	if (time_difference(wait->end, wait->begin) < SHORTEST_THROTTLING)
		return;
	find_passed_over_stretches(schedule, wait);
	if (!wait->throttlings.count && class_of_priority(wait->parts.at[0].priority) == CLASS_FAIR)
		find_busy_cfs(schedule, wait);
	else if (wait->throttlings.count && wait->throttlings.at[0].cause == CAUSE_CFS_THROTTLING)
		settle_idle_cfs(schedule, wait);
	else if (wait->throttlings.count && wait->throttlings.at[0].cause == CAUSE_DEADLINE_THROTTLING)
		settle_deadline(schedule, wait);
}

/* Returns false if the CPU is only a guess from where the task ran. */
static bool settle_cpu(const struct coverage *coverage, struct wait *wait)
{
	struct stretch *last = vec_last(wait->parts);
	uint16_t queued_on = last->cpu;

	if (!wait->has_ended || last->ran_on == queued_on || last->ran_on == CPU_UNKNOWN)
		return true;
	/*
	 * The wakeup did not tell the CPU, or came before it was chosen. A cut may have left out a migration, though.
	 */
	bool was_untold = (queued_on == CPU_UNKNOWN || (coverage->wakes_early && last->is_woken)) &&
			  !(coverage->is_cut_described && coverage->has_kind[STATE_MIGRATION]);

	wait->has_moved_unseen = !was_untold;
	vec_each(part, wait->parts)
		if (was_untold && part->cpu == queued_on)
			part->cpu = last->ran_on;
	return false;
}

struct wait wait_of(struct schedule *schedule, const struct stretch *part)
{
	struct wait wait = { .task = part->task, .begin = part->since.time, .end = part->since.time };

	if (part->begin == wait.begin && part->ending != STRETCH_GOES_ON)
		vec_push(wait.parts, *part);
	while (!wait.parts.count || vec_last(wait.parts)->ending == STRETCH_GOES_ON) {
		struct stretch next = schedule_stretch(schedule, wait.task, wait.end);

		/* A cut knows since when a task has waited, though that is before its first event. */
		if (next.status == STATUS_UNKNOWN && !wait.parts.count && next.end <= part->begin) {
			wait.end = next.end;
			continue;
		}
		if (next.status != STATUS_RUNNABLE || !position_equal(&next.since, &part->since))
			break;
		vec_push(wait.parts, next);
		wait.end = next.end;
	}
	if (!wait.parts.count || vec_last(wait.parts)->end < part->end)
		vec_push(wait.parts, *part);
	wait.end = vec_last(wait.parts)->end;
	wait.has_ended = vec_last(wait.parts)->ending == STRETCH_ENDS;
	if (settle_cpu(schedule_subject(schedule)->coverage, &wait))
		find_throttlings(schedule, &wait);
	return wait;
}
