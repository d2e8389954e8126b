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
	vec_each(context_frame, task->contexts)
		context_frame->is_incomplete = true;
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
	case HOLE_LIFE:
		lose_status(system, task);
		begin_life(system, task, NULL);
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

/* Times are left out, as those of the part may be rounded. */
static bool is_among(const struct context_frame *context_frame, const struct context_frames *others)
{
	for (size_t i = others->count; i-- > 0;)
		if (position_same_row(&others->at[i].began, &context_frame->began) &&
		    others->at[i].label == context_frame->label)
			return true;
	return false;
}

static bool has_same_status(const struct task_state *own, const struct task_state *true_state)
{
	if (own->status == STATUS_UNKNOWN && !own->doubtful_sleep)
		return true;
	return own->status == true_state->status && own->doubtful_sleep == true_state->doubtful_sleep &&
	       position_same_row(&own->since, &true_state->since) && own->has_wakeup == true_state->has_wakeup &&
	       (!own->has_wakeup || position_same_row(&own->wakeup, &true_state->wakeup));
}

/* A system call counts its time off the CPU. */
static bool misses_switch(const struct comparison *comparison, const struct task_state *own)
{
	return !comparison->is_kept && comparison->event->kind == STATE_SWITCH && own->contexts.count &&
	       !own->contexts.at[0].is_incomplete;
}

static bool is_another_life(const struct comparison *comparison, const struct task_state *own,
			    const struct task_state *true_state)
{
	const struct state_event *event = comparison->event;

	if (!comparison->is_kept && event->kind == STATE_FORK && event->task == own->id)
		return true;
	return (own->parent && own->parent != true_state->parent) ||
	       (own->status == STATUS_DEAD && !has_same_status(own, true_state));
}

static void compare_scheduling(const struct comparison *comparison, const struct task_state *own,
			       const struct task_state *true_state)
{
	if (is_another_life(comparison, own, true_state))
		add_hole(comparison, HOLE_LIFE, own->id);
	if (!has_same_status(own, true_state) || misses_switch(comparison, own))
		add_hole(comparison, HOLE_STATUS, own->id);
	if (own->cpu != CPU_UNKNOWN && own->cpu != true_state->cpu)
		add_hole(comparison, HOLE_TASK_CPU, own->id);
	if (own->priority != NO_PRIORITY && own->priority != true_state->priority)
		add_hole(comparison, HOLE_PRIORITY, own->id);
}

static void compare_contexts(const struct comparison *comparison, const struct task_state *own,
			     const struct task_state *true_state)
{
	const struct state_event *event = comparison->event;
	bool hides_entry = !comparison->is_kept && event->kind == STATE_ENTER;
	bool are_contexts_wrong = own->is_in_user && !true_state->is_in_user, are_interrupts_wrong = false;

	vec_each(context_frame, own->contexts) {
		/* The end of a hidden one would be taken for that of another of its context. */
		if (is_among(context_frame, &true_state->contexts) &&
		    !(hides_entry && context_frame->exec_context == event->exec_context))
			continue;
		are_contexts_wrong |= !context_frame->is_interrupt;
		are_interrupts_wrong |= context_frame->is_interrupt;
	}
	if (are_contexts_wrong)
		add_hole(comparison, HOLE_CONTEXTS, own->id);
	else if (are_interrupts_wrong)
		add_hole(comparison, HOLE_OPEN_INTERRUPTS, own->id);
	if (own->may_be_interrupted)
		return;
	bool lacks_interrupt =
		task_is_interrupted(true_state) && !is_among(vec_last(true_state->contexts), &own->contexts);

	/* It matters if it holds a CPU, or may be taken for a waker. */
	if ((lacks_interrupt || true_state->may_be_interrupted) &&
	    (own->status == STATUS_RUNNING || comparison->is_kept))
		add_hole(comparison, HOLE_UNSEEN_INTERRUPT, own->id);
}

static void compare_calls(const struct comparison *comparison, const struct task_state *own,
			  const struct task_state *true_state)
{
	const struct state_event *event = comparison->event;
	bool hides_call = !comparison->is_kept && event->exec_context == EXEC_FUNCTION;
	size_t kept = own->calls.count;

	while (kept && !is_among(&own->calls.at[kept - 1], &true_state->calls))
		kept--;
	/* With no depths, any later exit might be that of the hidden call. */
	if (hides_call && event->other == DEPTH_UNTOLD)
		kept = 0;
	if (kept == own->calls.count && (!kept || !hides_call || vec_last(own->calls)->is_incomplete))
		return;
	comparison->finder->found(comparison->finder->context,
				  (struct hole){ .subject = own->id,
						 .depth = kept ? own->calls.at[kept - 1].depth + 1 : 0,
						 .kind = HOLE_CALLS });
}

static void compare_task(const struct comparison *comparison, int32_t id)
{
	const struct task_state *own = system_state_find_task(comparison->part, id);

	if (!own)
		return;
	const struct task_state *true_state = system_state_task(comparison->whole, id);

	compare_scheduling(comparison, own, true_state);
	compare_contexts(comparison, own, true_state);
	compare_calls(comparison, own, true_state);
}

static void compare_cpu(const struct comparison *comparison, uint32_t number)
{
	if (number >= comparison->part->cpus.count)
		return;
	const struct cpu_state *own = &comparison->part->cpus.at[number];
	const struct cpu_state *true_state = &comparison->whole->cpus.at[number];

	if (own->running != NO_SLOT)
		compare_task(comparison, comparison->part->tasks.at[own->running].id);
	if ((own->idle_state != IDLE_UNKNOWN && own->idle_state != true_state->idle_state) ||
	    (own->frequency && own->frequency != true_state->frequency))
		add_hole(comparison, HOLE_POWER, (int32_t)number);
}

/* A gap has made the whole forget much. */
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
