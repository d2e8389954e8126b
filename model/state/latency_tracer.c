/*
 * The system state's rules for the wakeup tracers. They follow one task at a time, from its wakeup to its switch in,
 * and record no other switch. But they trace the functions on its CPU meanwhile, and each such *sighting* shows who
 * holds that CPU. Nothing is known of the time between two of these waits.
 *
 * The scheduler's own events may have been recorded as well, and then tell of the same wakeup or switch again.
 */
#include "model/state/transitions.h"
#include "model/times.h"

static bool runs_on(const struct system_state *system, const struct cpu_state *cpu, int32_t id)
{
	return cpu->running != NO_SLOT && system->tasks.at[cpu->running].id == id;
}

static void vacate(struct system_state *system, struct cpu_state *cpu)
{
	if (cpu->running != NO_SLOT)
		forget_task(system, touch_task(system, cpu->running));
	forget_cpu(cpu);
}

/* The tracer has taken up another task, and has recorded nothing since it left the last one. */
static void begin_wait(struct system_state *system, const struct state_event *wakeup)
{
	vec_each(cpu, system->cpus) {
		if (cpu->running != NO_SLOT && system->learning)
			coverage_add_gap(system->learning, CONTRADICTED, (uint16_t)(cpu - system->cpus.at),
					 (struct gap){ .from = cpu->confirmed, .to = wakeup->position });
		vacate(system, cpu);
	}
	begin_epoch(system, &wakeup->position);
}

/* The switch was at some time since the holder's last sighting. If that is most of its turn, the turn is not known. */
static void doubt_last_turn(struct system_state *system, const struct cpu_state *cpu, const struct state_event *event)
{
	const struct task_state *holder = &system->tasks.at[cpu->running];
	int64_t seen = time_difference(cpu->confirmed.time, holder->since.time);

	if (time_difference(event->position.time, cpu->confirmed.time) > seen)
		notify(system, status_revised,
		       &(struct revision){ .since = holder->since, .task = holder->id, .status = STATUS_UNKNOWN });
}

static void take_sighting(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	int32_t id = task_id_on(event->cpu, event->actor);

	/* The task that leaves still makes a few calls after its switch. */
	if (event->actor < 0 || event->actor == cpu->previous || runs_on(system, cpu, id))
		return;
	if (cpu->running != NO_SLOT)
		doubt_last_turn(system, cpu, event);
	vacate(system, cpu);
	struct task_state *task = living_task(system, id);

	if (task->status == STATUS_RUNNING)
		vacate(system, &system->cpus.at[task->cpu]);
	forget_status(system, task);
	if (!system->learning && coverage_find_revision(system->coverage, id, &event->position))
		return;
	task->status = STATUS_RUNNING;
	task->since = event->position;
	task->cpu = event->cpu;
	cpu->running = slot_of_task(system, task);
	if (event->kind == STATE_WAKEUP && (event->signs & SIGN_OF_TRACER))
		task->priority = event->other_priority;
}

static bool is_woken_already(struct system_state *system, const struct state_event *wakeup)
{
	const struct task_state *task = system_state_find_task(system, wakeup->task);

	return task && task->has_wakeup;
}

bool take_for_latency_tracer(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	bool is_of_tracer = event->signs & SIGN_OF_TRACER;
	bool has_all_switches = system->coverage->has_all_switches;

	if (event->kind == STATE_SWITCH && runs_on(system, cpu, task_id_on(event->cpu, event->other)))
		return false;
	if (event->kind == STATE_WAKEUP && is_of_tracer && !has_all_switches)
		begin_wait(system, event);
	/* Unless all switches were recorded, nothing would tell when the task leaves any CPU but that of the wait. */
	bool is_followed = event->kind == STATE_SIGHTING || event->kind == STATE_SWITCH ||
			   event->exec_context == EXEC_FUNCTION ||
			   (event->kind == STATE_WAKEUP && event->value == event->cpu);

	if (has_all_switches ? cpu->running == NO_SLOT && !cpu->is_contradicted : is_followed)
		take_sighting(system, cpu, event);
	if (event->exec_context == EXEC_FUNCTION && !cpu->is_contradicted && !has_all_switches)
		cpu->confirmed = position_after(event->position);
	return event->kind != STATE_WAKEUP || !is_woken_already(system, event);
}
