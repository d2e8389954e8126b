#include "model/state/rules.h"

enum { DEAD_TASKS_LISTED = 16 };

static void drop_tasks(struct machine_state *machine)
{
	vec_each(task, machine->tasks) {
		vec_free(task->modes);
		vec_free(task->calls);
	}
	machine->tasks.count = 0;
}

void forget_cpu(struct cpu_state *cpu)
{
	cpu->running = NO_SLOT;
	cpu->previous = TASK_UNKNOWN;
	cpu->idle_state = IDLE_UNKNOWN;
	cpu->frequency = 0;
}

void machine_reset(struct machine_state *machine, const struct coverage *coverage)
{
	drop_tasks(machine);
	idmap_clear(&machine->slots);
	machine->coverage = coverage;
	machine->learning = NULL;
	machine->cpus.count = machine->changed.count = machine->holes_passed = 0;
	machine->epoch = machine->deaths = machine->contradicted_cpus = 0;
	machine->observer = (struct observer){ 0 };
	vec_each(covered, coverage->cpus) {
		struct cpu_state cpu = { .confirmed = POSITION_START,
					 .went_idle = NO_TIME,
					 .is_recorded = covered->has_switches };

		forget_cpu(&cpu);
		vec_push(machine->cpus, cpu);
	}
}

void machine_init(struct machine_state *machine, const struct coverage *coverage)
{
	*machine = (struct machine_state){ 0 };
	machine_reset(machine, coverage);
}

static struct activities copy_activities(const struct activities *from)
{
	struct activities copy = { 0 };

	vec_each(activity, *from)
		vec_push(copy, *activity);
	return copy;
}

void machine_copy(struct machine_state *machine, const struct machine_state *from)
{
	machine_reset(machine, from->coverage);
	machine->epoch = from->epoch;
	machine->deaths = from->deaths;
	machine->contradicted_cpus = from->contradicted_cpus;
	machine->holes_passed = from->holes_passed;
	machine->cpus.count = 0;
	vec_each(cpu, from->cpus)
		vec_push(machine->cpus, *cpu);
	vec_each(slot, from->changed)
		vec_push(machine->changed, *slot);
	idmap_copy(&machine->slots, &from->slots);
	vec_each(task, from->tasks) {
		vec_push(machine->tasks, *task);
		vec_last(machine->tasks)->modes = copy_activities(&task->modes);
		vec_last(machine->tasks)->calls = copy_activities(&task->calls);
	}
}

void machine_free(struct machine_state *machine)
{
	drop_tasks(machine);
	vec_free(machine->tasks);
	vec_free(machine->cpus);
	vec_free(machine->changed);
	idmap_free(&machine->slots);
}

void forget_status(struct machine_state *machine, struct task_state *task)
{
	task->has_early_wakeup = task->is_off_cpu = task->is_exiting = task->is_vouched_for = false;
	if (task->status == STATUS_DEAD)
		return;
	tell(machine, status_ended, task, NULL);
	task->status = task->doubtful_sleep = STATUS_UNKNOWN;
	task->letters = NO_LABEL;
	task->has_wakeup = task->was_found_asleep = false;
}

void forget_modes(struct machine_state *machine, struct task_state *task)
{
	abandon_activities(machine, task, &task->modes, 0);
	task->is_in_user = false;
}

/* Its calls are left alone, as each of them can vouch for itself. */
void forget_task(struct machine_state *machine, struct task_state *task)
{
	forget_modes(machine, task);
	forget_status(machine, task);
	task->epoch = machine->epoch;
}

bool machine_renew(struct machine_state *machine, struct task_state *task)
{
	if (UNLIKELY(task->epoch != machine->epoch)) {
		if (machine->coverage->has_unrecorded_cpus && task->status != STATUS_RUNNING)
			distrust_task(machine, task);
		else
			forget_task(machine, task);
	}
	return task->status != STATUS_DEAD || machine->deaths - task->death < DEAD_TASKS_LISTED;
}

static void start_afresh(const struct machine_state *machine, struct task_state *task)
{
	*task = (struct task_state){ .id = task->id,
				     .epoch = machine->epoch,
				     .life = task->life,
				     .priority = NO_PRIORITY,
				     .cpu = CPU_UNKNOWN,
				     .is_changed = task->is_changed,
				     .modes = task->modes,
				     .calls = task->calls };
}

struct task_state *machine_task(struct machine_state *machine, int32_t id)
{
	uint32_t slot = idmap_add(&machine->slots, (uint32_t)id);

	if (UNLIKELY(slot == machine->tasks.count)) {
		vec_push(machine->tasks, (struct task_state){ .id = id });
		start_afresh(machine, vec_last(machine->tasks));
	}
	return touch_task(machine, slot);
}

struct task_state *machine_find_task(struct machine_state *machine, int32_t id)
{
	uint32_t slot = idmap_find(&machine->slots, (uint32_t)id);

	return slot == IDMAP_ABSENT ? NULL : touch_task(machine, slot);
}

void begin_life(struct machine_state *machine, struct task_state *task, const struct fact *fork)
{
	forget_task(machine, task);
	abandon_activities(machine, task, &task->calls, 0);
	tell(machine, task_born, task, fork);
	start_afresh(machine, task);
	task->life++;
}

struct task_state *living_task(struct machine_state *machine, int32_t id)
{
	struct task_state *task = machine_task(machine, id);

	if (UNLIKELY(task->status == STATUS_DEAD))
		begin_life(machine, task, NULL);
	return task;
}

void begin_epoch(struct machine_state *machine, const struct position *from)
{
	machine->epoch++;
	vec_each(cpu, machine->cpus) {
		if (cpu->running == NO_SLOT)
			continue;
		machine->tasks.at[cpu->running].epoch = machine->epoch;
		struct task_state *task = touch_task(machine, cpu->running);

		/* It came to its CPU only during the gap, so it may have left what it was inside before. */
		if (task->modes.count && position_before(from, &task->since) &&
		    position_before(&task->modes.at[0].began, &task->since))
			forget_modes(machine, task);
	}
}

static void lose_activities(struct machine_state *machine, bool loses_modes, bool loses_calls)
{
	vec_each(task, machine->tasks) {
		if (loses_modes && (task->modes.count || task->is_in_user))
			forget_modes(machine, touch_task(machine, slot_of_task(machine, task)));
		if (loses_calls && task->calls.count)
			abandon_activities(machine, touch_task(machine, slot_of_task(machine, task)), &task->calls, 0);
	}
}

/* If only other events were lost, the tasks are where they were, but what they are inside is not known. */
static void take_loss(struct machine_state *machine, const struct fact *fact)
{
	bool loses_scheduling = fact->value & LOST_SCHEDULING;
	bool loses_modes = (fact->value & LOST_MODES) && !loses_scheduling, loses_calls = fact->value & LOST_CALLS;

	if (loses_modes || loses_calls)
		lose_activities(machine, loses_modes, loses_calls);
	if (!loses_scheduling)
		return;
	for (size_t number = 0; number < machine->cpus.count; number++) {
		struct cpu_state *cpu = &machine->cpus.at[number];

		if (fact->cpu != CPU_UNKNOWN && fact->cpu != number)
			continue;
		forget_cpu(cpu);
		if (!cpu->is_contradicted)
			cpu->confirmed = fact->position;
	}
	const struct gap *gap = gap_set_find(gaps_of_kind(coverage_gaps(machine->coverage, fact->cpu), LOST_SCHEDULING),
					     &fact->position);

	begin_epoch(machine, gap ? &gap->from : &POSITION_START);
}

/* NULL if it is not known. */
static inline struct task_state *find_actor(struct machine_state *machine, struct cpu_state *cpu,
					    const struct fact *fact)
{
	if (UNLIKELY(!cpu))
		return NULL;
	bool is_known = cpu->running != NO_SLOT;

	if (LIKELY(is_known && machine->tasks.at[cpu->running].id == task_id_on(fact->cpu, fact->actor)))
		return touch_task(machine, cpu->running);
	if (fact->actor >= 0)
		return take_other_actor(machine, cpu, fact);
	/* The switches may be in another buffer than the event, which then cannot tell its task. */
	return is_known && fact->actor == TASK_UNKNOWN ? touch_task(machine, cpu->running) : NULL;
}

static void take_power(struct machine_state *machine, const struct fact *fact)
{
	if ((uint32_t)fact->other >= machine->cpus.count)
		return;
	if (fact->kind == FACT_IDLE)
		machine->cpus.at[fact->other].idle_state = MAX((int32_t)fact->value, NOT_IDLE);
	else
		machine->cpus.at[fact->other].frequency = (uint32_t)fact->value;
}

static inline void take_fact(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	struct task_state *actor;

	switch (fact->kind) {
	case FACT_ENTER:
	case FACT_LEAVE:
		actor = find_actor(machine, cpu, fact);
		if (LIKELY(actor))
			take_mode(machine, actor, fact);
		break;
	case FACT_CALL:
	case FACT_RETURN:
		/* A program tells its own thread id, which may be a namespace's; so it is no witness to who runs. */
		actor = fact->other == DEPTH_UNTOLD ? living_task(machine, fact->actor)
						    : find_actor(machine, cpu, fact);
		if (LIKELY(actor))
			take_call(machine, actor, fact);
		break;
	case FACT_SWITCH:
		if (cpu)
			take_switch(machine, cpu, fact);
		break;
	case FACT_LOSS:
		take_loss(machine, fact);
		break;
	case FACT_IDLE:
	case FACT_FREQUENCY:
		find_actor(machine, cpu, fact);
		take_power(machine, fact);
		break;
	default:
		/* An exec's actor has its new id already. Only some vocabularies have wakings, and all must agree. */
		if (fact->kind != FACT_EXEC && fact->kind != FACT_WAKING)
			find_actor(machine, cpu, fact);
		if (fact->task > 0)
			take_task_fact(machine, cpu, fact);
	}
}

void machine_apply(struct machine_state *machine, const struct fact *fact)
{
	struct cpu_state *cpu = LIKELY(fact->cpu < machine->cpus.count) ? &machine->cpus.at[fact->cpu] : NULL;

	take_fact(machine, cpu, fact);
	if (fact_is_of_scheduler(fact->kind) && LIKELY(cpu && !cpu->is_contradicted))
		cpu->confirmed = position_after(fact->position);
}
