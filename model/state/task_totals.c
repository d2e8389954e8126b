#include "model/state/task_totals.h"

#include "model/state/own_priority.h"
#include "model/times.h"

enum { NO_STATS = UINT32_MAX };

/* What is kept of the task that has a slot now. */
struct task_life {
	int64_t changed;       /* when its status was last seen to change; INT64_MIN if it never was */
	uint32_t stats_number; /* in the list */
	bool is_in_doubt;      /* some of its time since then is not known */
	struct own_priority priority;
};

static struct task_life new_life(void)
{
	return (struct task_life){ .changed = INT64_MIN, .stats_number = NO_STATS, .priority = OWN_PRIORITY_UNKNOWN };
}

static struct task_life *life_of(struct task_totals *totals, const struct task_state *task)
{
	size_t slot = (size_t)(task - totals->system->tasks.at);

	while (totals->lives.count <= slot)
		vec_push(totals->lives, new_life());
	return &totals->lives.at[slot];
}

static bool counts_everything(const struct task_totals *totals)
{
	return totals->period.first == INT64_MIN && totals->period.last == INT64_MAX;
}

/* Adds the task to the list if it is new, as first seen at @position. */
static struct task_stats *stats_of(struct task_totals *totals, struct task_life *life, const struct task_state *task,
				   const struct position *position)
{
	if (UNLIKELY(life->stats_number == NO_STATS)) {
		/* A cut's state may know of the task from before the first event. */
		bool was_known = task->status != STATUS_UNKNOWN && task->status != STATUS_DEAD;
		int64_t first_time = was_known ? MIN(position->time, task->since.time) : position->time;

		life->stats_number = (uint32_t)totals->list->count;
		vec_push(*totals->list, (struct task_stats){ .id = task->id,
							     .source = totals->source,
							     .last_cpu = CPU_UNKNOWN,
							     .is_active = counts_everything(totals),
							     .longest_wait_end = NO_TIME,
							     .first_time = first_time,
							     .last = *position });
	}
	return &totals->list->at[life->stats_number];
}

static bool is_counted(const struct task_totals *totals, int64_t time)
{
	return time >= totals->period.first && time <= totals->period.last;
}

/* Returns the part of a stretch that is counted. If there is none, the result ends before it begins. */
static struct period counted_part(const struct task_totals *totals, int64_t from, int64_t until)
{
	return (struct period){ .first = MAX(from, totals->period.first), .last = MIN(until, totals->period.last) };
}

static void add_time(const struct task_totals *totals, struct task_stats *stats, const struct task_state *task,
		     int64_t until)
{
	struct period part = counted_part(totals, MAX(task->since.time, totals->recorded.first), until);

	if ((task->status != STATUS_RUNNING && task->status != STATUS_RUNNABLE) || part.last < part.first)
		return;
	int64_t length = time_difference(part.last, part.first);

	stats->is_active = true;
	if (task->status == STATUS_RUNNING) {
		stats->run_time += length;
		return;
	}
	stats->wait_time += length;
	if (length > stats->longest_wait) {
		stats->longest_wait = length;
		stats->longest_wait_end = part.last;
	}
}

/* Doubt makes the totals partial only if the time that it is about reaches into the period. */
static void settle_doubt(const struct task_totals *totals, struct task_life *life, struct task_stats *stats,
			 int64_t until)
{
	if (LIKELY(!life->is_in_doubt))
		return;
	struct period part = counted_part(totals, life->changed, until);

	if (part.first <= part.last)
		stats->is_partial = stats->is_active = true;
	life->is_in_doubt = false;
}

/* The event that ends a status shows the priority that the task had in it. */
static void take_priority(const struct task_totals *totals, struct task_life *life, int16_t priority, int64_t time)
{
	struct period part = counted_part(totals, life->changed == INT64_MIN ? time : life->changed, time);

	/* Both ends count, so that a period of one instant has a priority too. */
	own_priority_see(&life->priority, priority,
			 part.last < part.first ? 0 : (uint64_t)part.last - (uint64_t)part.first + 1);
}

static int16_t priority_shown(const struct task_state *task, const struct state_event *by)
{
	if (by->kind == STATE_SWITCH && by->other == task->id)
		return by->other_priority;
	if (by->kind == STATE_SWITCH || by->kind == STATE_WAKEUP)
		return by->priority;
	return NO_PRIORITY;
}

static void take_switch(const struct task_totals *totals, struct task_life *life, struct task_stats *stats,
			const struct task_state *task, const struct state_event *event)
{
	bool comes_in = event->other == task->id;

	life->is_in_doubt |= task->status == STATUS_UNKNOWN;
	/* If the task was asleep until it ran, its wakeup is missing, and so is its wait. */
	life->is_in_doubt |= comes_in && task->status > STATUS_RUNNABLE && totals->system->coverage->has_wakeups;
	if (comes_in && is_counted(totals, event->position.time)) {
		stats->switches++;
		stats->migrations += stats->last_cpu != CPU_UNKNOWN && stats->last_cpu != event->cpu;
	}
	stats->last_cpu = event->cpu;
}

void task_totals_status_ended(struct task_totals *totals, const struct task_state *task, const struct state_event *by)
{
	if (task_is_idle(task) || (!by && task->status == STATUS_UNKNOWN && !task->doubtful_sleep))
		return;
	struct task_life *life = life_of(totals, task);
	struct task_stats *stats = stats_of(totals, life, task, by ? &by->position : &task->since);

	if (!by) {
		life->is_in_doubt = true;
		return;
	}
	struct position after = position_after(task->since);
	int64_t time = by->position.time;

	if (task->status == STATUS_RUNNABLE &&
	    coverage_has_gap(totals->system->coverage, GAPS_IN_SCHEDULING, CPU_UNKNOWN, &after, &by->position))
		life->is_in_doubt = true;
	else
		add_time(totals, stats, task, time);
	if (by->kind == STATE_SWITCH)
		take_switch(totals, life, stats, task, by);
	settle_doubt(totals, life, stats, time);
	take_priority(totals, life, priority_shown(task, by), time);
	stats->is_active |= is_counted(totals, time);
	stats->last = by->position;
	life->changed = time;
}

/* Completes the totals of a task that is last known of at @time. */
static void end_life(const struct task_totals *totals, struct task_life *life, const struct task_state *task,
		     int64_t time)
{
	struct task_stats *stats = &totals->list->at[life->stats_number];

	settle_doubt(totals, life, stats, time);
	/* Only a cut's state tells the priority of a task that has no events. */
	if (life->priority.current == NO_PRIORITY)
		own_priority_see(&life->priority, task->priority, 0);
	take_priority(totals, life, NO_PRIORITY, MAX(stats->last.time, life->changed));
	stats->priority = life->priority.usual;
	stats->has_died = task->status == STATUS_DEAD && is_counted(totals, stats->last.time);
	stats->first_time = MAX(stats->first_time, totals->period.first);
	/* The task has the name that it had at the period's end. */
	stats->last = position_min(stats->last, position_of_absent_event(totals->period.last));
	/* A task that is in doubt may have been first seen after the period, or last seen before it. */
	if (stats->is_active) {
		stats->first_time = MIN(stats->first_time, totals->period.last);
		stats->last = position_max(stats->last, position_at_time(stats->first_time));
	}
}

void task_totals_task_born(struct task_totals *totals, const struct task_state *task, const struct state_event *fork)
{
	struct task_life *life = life_of(totals, task);

	if (life->stats_number != NO_STATS)
		end_life(totals, life, task, fork ? fork->position.time : INT64_MAX);
	*life = new_life();
	if (!fork)
		return;
	struct task_stats *stats = stats_of(totals, life, task, &fork->position);

	stats->was_born = stats->is_active = is_counted(totals, fork->position.time);
	life->changed = fork->position.time;
}

void task_totals_take_boost(struct task_totals *totals, const struct state_event *event)
{
	const struct task_state *task = event->task > 0 ? system_state_find_task(totals->system, event->task) : NULL;

	if (task)
		own_priority_inherit(&life_of(totals, task)->priority, event->other_priority, event->priority);
}

/* Counts the status that the task is in when the recording ends. */
static void take_last_status(struct task_totals *totals, struct task_life *life, const struct task_state *task)
{
	struct task_stats *stats = stats_of(totals, life, task, &task->since);

	life->is_in_doubt |= task->doubtful_sleep;
	add_time(totals, stats, task, MAX(totals->recorded.last, task->since.time));
	if (task->status != STATUS_DEAD)
		stats->last = position_max(stats->last, position_of_absent_event(totals->recorded.last));
}

void task_totals_finish(struct task_totals *totals)
{
	vec_each(task, totals->system->tasks) {
		struct task_life *life = life_of(totals, task);

		if (!task_is_idle(task) && (task->status != STATUS_UNKNOWN || task->doubtful_sleep))
			take_last_status(totals, life, task);
		if (life->stats_number != NO_STATS)
			end_life(totals, life, task, MAX(totals->recorded.last, life->changed));
	}
}

void task_totals_copy(struct task_totals *totals, const struct task_totals *from)
{
	*totals = *from;
	memset(&totals->lives, 0, sizeof(totals->lives));
	vec_copy(totals->lives, from->lives);
}

void task_totals_free(struct task_totals *totals)
{
	vec_free(totals->lives);
}
