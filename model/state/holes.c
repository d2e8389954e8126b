#include "model/state/holes.h"

#include "model/state/transitions.h"

static size_t count_outside_interrupts(const struct task_state *task)
{
	size_t count = 0;

	while (count < task->contexts.count && !task->contexts.at[count].is_interrupt)
		count++;
	return count;
}

static void lose_status(struct system_state *system, struct task_state *task)
{
	if (task->status == STATUS_RUNNING)
		system->cpus.at[task->cpu].running = NO_SLOT;
	forget_status(system, task);
	task->cpu = CPU_UNKNOWN;
	vec_each(frame, task->contexts)
		frame->is_incomplete = true;
}

static void lose_calls(struct system_state *system, struct task_state *task, uint16_t depth)
{
	size_t kept = task->calls.count;

	while (kept && task->calls.at[kept - 1].depth >= depth)
		kept--;
	abandon_context_frames(system, task, &task->calls, kept);
	if (kept)
		vec_last(task->calls)->is_incomplete = true;
}

static void take_task_hole(struct system_state *system, struct task_state *task, const struct hole *hole)
{
	switch (hole->kind) {
	case HOLE_GENERATION:
		lose_status(system, task);
		begin_generation(system, task, NULL);
		break;
	case HOLE_STATUS:
		lose_status(system, task);
		break;
	case HOLE_TASK_CPU:
		if (task->status != STATUS_RUNNING)
			task->cpu = CPU_UNKNOWN;
		break;
	case HOLE_PRIORITY:
		task->priority = NO_PRIORITY;
		break;
	case HOLE_CONTEXTS:
		forget_contexts(system, task);
		break;
	case HOLE_OPEN_INTERRUPTS:
		abandon_context_frames(system, task, &task->contexts, count_outside_interrupts(task));
		break;
	case HOLE_UNSEEN_INTERRUPT:
		task->may_be_interrupted = true;
		break;
	case HOLE_CALLS:
		lose_calls(system, task, hole->depth);
		break;
	default:
		break;
	}
}

void system_state_take_hole(struct system_state *system, const struct hole *hole)
{
	if (hole->kind < HOLE_WAKER) {
		struct task_state *task = system_state_find_task(system, hole->subject);

		if (task)
			take_task_hole(system, task, hole);
	} else if (hole->kind == HOLE_POWER && (uint32_t)hole->subject < system->cpus.count) {
		system->cpus.at[hole->subject].idle_state = IDLE_UNKNOWN;
		system->cpus.at[hole->subject].frequency = 0;
	} else if (hole->kind == HOLE_GAP_END) {
		begin_epoch(system, &POSITION_END);
	} else if (hole->kind == HOLE_ALL) {
		vec_each(cpu, system->cpus)
			forget_cpu(cpu);
		begin_epoch(system, &POSITION_END);
	}
}

/*
 * The exporter's side. After each state event, the tasks and CPUs that it may have changed are compared between the
 * part and the whole. The part may know less, but where it knows something else, it gets a hole.
 */
struct comparison {
	const struct hole_finder *finder;
	struct system_state *part, *whole;
	const struct state_event *event;
	bool is_kept;
};

static void add_hole(const struct comparison *comparison, enum hole_kind kind, int32_t subject)
{
	comparison->finder->found(comparison->finder->context, (struct hole){ .subject = subject, .kind = kind });
}

/* Positions are compared without their times, as those of the part may be rounded. */
static bool is_among(const struct context_frame *frame, const struct context_frames *others)
{
	for (size_t i = others->count; i-- > 0;)
		if (position_same_row(&others->at[i].began, &frame->began) && others->at[i].label == frame->label)
			return true;
	return false;
}

static bool has_same_status(const struct task_state *in_part, const struct task_state *in_whole)
{
	if (in_part->status == STATUS_UNKNOWN && !in_part->doubtful_sleep)
		return true;
	return in_part->status == in_whole->status && in_part->doubtful_sleep == in_whole->doubtful_sleep &&
	       position_same_row(&in_part->since, &in_whole->since) && in_part->has_wakeup == in_whole->has_wakeup &&
	       (!in_part->has_wakeup || position_same_row(&in_part->wakeup, &in_whole->wakeup));
}

/* A system call counts its time off the CPU, so it needs every switch of its task. */
static bool misses_switch(const struct comparison *comparison, const struct task_state *in_part)
{
	return !comparison->is_kept && comparison->event->kind == STATE_SWITCH && in_part->contexts.count &&
	       !in_part->contexts.at[0].is_incomplete;
}

static bool is_another_generation(const struct comparison *comparison, const struct task_state *in_part,
				  const struct task_state *in_whole)
{
	const struct state_event *event = comparison->event;

	if (!comparison->is_kept && event->kind == STATE_FORK && event->task == in_part->id)
		return true;
	return (in_part->parent && in_part->parent != in_whole->parent) ||
	       (in_part->status == STATUS_DEAD && !has_same_status(in_part, in_whole));
}

static void compare_scheduling(const struct comparison *comparison, const struct task_state *in_part,
			       const struct task_state *in_whole)
{
	if (is_another_generation(comparison, in_part, in_whole))
		add_hole(comparison, HOLE_GENERATION, in_part->id);
	if (!has_same_status(in_part, in_whole) || misses_switch(comparison, in_part))
		add_hole(comparison, HOLE_STATUS, in_part->id);
	if (in_part->cpu != CPU_UNKNOWN && in_part->cpu != in_whole->cpu)
		add_hole(comparison, HOLE_TASK_CPU, in_part->id);
	if (in_part->priority != NO_PRIORITY && in_part->priority != in_whole->priority)
		add_hole(comparison, HOLE_PRIORITY, in_part->id);
}

static void compare_contexts(const struct comparison *comparison, const struct task_state *in_part,
			     const struct task_state *in_whole)
{
	const struct state_event *event = comparison->event;
	bool hides_entry = !comparison->is_kept && event->kind == STATE_ENTER;
	bool are_contexts_wrong = in_part->is_in_user && !in_whole->is_in_user, are_interrupts_wrong = false;

	vec_each(frame, in_part->contexts) {
		/* The exit of an entry that is left out would be taken for that of an open frame of its kind. */
		if (is_among(frame, &in_whole->contexts) &&
		    !(hides_entry && frame->exec_context == event->exec_context))
			continue;
		are_contexts_wrong |= !frame->is_interrupt;
		are_interrupts_wrong |= frame->is_interrupt;
	}
	if (are_contexts_wrong)
		add_hole(comparison, HOLE_CONTEXTS, in_part->id);
	else if (are_interrupts_wrong)
		add_hole(comparison, HOLE_OPEN_INTERRUPTS, in_part->id);
	if (in_part->may_be_interrupted)
		return;
	bool lacks_interrupt =
		task_is_interrupted(in_whole) && !is_among(vec_last(in_whole->contexts), &in_part->contexts);

	/* An unseen interrupt matters if the task holds a CPU, or may be taken for a waker. */
	if ((lacks_interrupt || in_whole->may_be_interrupted) &&
	    (in_part->status == STATUS_RUNNING || comparison->is_kept))
		add_hole(comparison, HOLE_UNSEEN_INTERRUPT, in_part->id);
}

static void compare_calls(const struct comparison *comparison, const struct task_state *in_part,
			  const struct task_state *in_whole)
{
	const struct state_event *event = comparison->event;
	bool hides_call = !comparison->is_kept && event->exec_context == EXEC_FUNCTION;
	size_t kept = in_part->calls.count;

	while (kept && !is_among(&in_part->calls.at[kept - 1], &in_whole->calls))
		kept--;
	/* With no depths, any later exit might be that of the hidden call. */
	if (hides_call && event->other == DEPTH_UNTOLD)
		kept = 0;
	if (kept == in_part->calls.count && (!kept || !hides_call || vec_last(in_part->calls)->is_incomplete))
		return;
	comparison->finder->found(comparison->finder->context,
				  (struct hole){ .subject = in_part->id,
						 .depth = kept ? in_part->calls.at[kept - 1].depth + 1 : 0,
						 .kind = HOLE_CALLS });
}

static void compare_task(const struct comparison *comparison, int32_t id)
{
	const struct task_state *in_part = system_state_find_task(comparison->part, id);

	if (!in_part)
		return;
	const struct task_state *in_whole = system_state_task(comparison->whole, id);

	compare_scheduling(comparison, in_part, in_whole);
	compare_contexts(comparison, in_part, in_whole);
	compare_calls(comparison, in_part, in_whole);
}

static void compare_cpu(const struct comparison *comparison, uint32_t number)
{
	if (number >= comparison->part->cpus.count)
		return;
	const struct cpu_state *in_part = &comparison->part->cpus.at[number];
	const struct cpu_state *in_whole = &comparison->whole->cpus.at[number];

	if (in_part->running != NO_SLOT)
		compare_task(comparison, comparison->part->tasks.at[in_part->running].id);
	if ((in_part->idle_state != IDLE_UNKNOWN && in_part->idle_state != in_whole->idle_state) ||
	    (in_part->frequency && in_part->frequency != in_whole->frequency))
		add_hole(comparison, HOLE_POWER, (int32_t)number);
}

/* After a gap or a loss, the whole may have forgotten something about any task or CPU. */
static void compare_all(const struct comparison *comparison)
{
	for (uint32_t cpu = 0; cpu < comparison->part->cpus.count; cpu++)
		compare_cpu(comparison, cpu);
	if (comparison->event->kind != STATE_LOSS)
		return;
	for (size_t slot = 0; slot < comparison->part->tasks.count; slot++)
		compare_task(comparison, comparison->part->tasks.at[slot].id);
}

void holes_find(struct hole_finder *finder, const struct state_event *event, bool is_kept)
{
	struct comparison comparison = {
		.finder = finder, .part = finder->part, .whole = finder->whole, .event = event, .is_kept = is_kept
	};
	bool has_met_gap = finder->whole->epoch != finder->whole_epoch;

	if (UNLIKELY(has_met_gap && finder->part->epoch == finder->part_epoch))
		add_hole(&comparison, HOLE_GAP_END, 0);
	if (UNLIKELY(has_met_gap || event->kind == STATE_LOSS))
		compare_all(&comparison);
	if (event->kind == STATE_LOSS)
		return;
	compare_cpu(&comparison, event->cpu);
	if (event->actor >= 0)
		compare_task(&comparison, task_id_on(event->cpu, event->actor));
	if (event->kind == STATE_IDLE || event->kind == STATE_FREQUENCY)
		compare_cpu(&comparison, (uint32_t)event->other);
	if (state_event_is_of_scheduler(event->kind) || event->kind == STATE_WAKING)
		compare_task(&comparison, task_id_on(event->cpu, event->task));
	if (event->kind == STATE_SWITCH || event->kind == STATE_EXEC)
		compare_task(&comparison, task_id_on(event->cpu, event->other));
}
