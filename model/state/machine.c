#include "model/state/machine.h"

#include "model/times.h"

enum { DEAD_TASKS_LISTED = 16, MOST_MODES = 12, MOST_CALLS = 1024 };

static const struct cpu_state unknown_cpu = { NO_SLOT, TASK_UNKNOWN, { INT64_MIN }, IDLE_UNKNOWN };

static void drop_tasks(struct machine_state *machine)
{
	vec_each(task, machine->tasks) {
		vec_free(task->modes.stack);
		vec_free(task->calls.stack);
	}
	machine->tasks.count = 0;
}

void machine_reset(struct machine_state *machine, const struct coverage *coverage)
{
	drop_tasks(machine);
	idmap_clear(&machine->slots);
	machine->coverage = coverage;
	machine->cpus.count = machine->changed.count = machine->epoch = machine->deaths = 0;
	machine->observer = (struct observer){ 0 };
	for (unsigned cpu = 0; cpu < coverage->cpu_count; cpu++) {
		vec_push(machine->cpus, unknown_cpu);
		vec_last(machine->cpus)->is_recorded = coverage->has_switches[cpu];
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

	vec_each(activity, from->stack)
		vec_push(copy.stack, *activity);
	return copy;
}

void machine_copy(struct machine_state *machine, const struct machine_state *from)
{
	machine_reset(machine, from->coverage);
	machine->epoch = from->epoch;
	machine->deaths = from->deaths;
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

#define tell(machine, what, ...)                                                            \
	do {                                                                                \
		if ((machine)->observer.what)                                               \
			(machine)->observer.what((machine)->observer.context, __VA_ARGS__); \
	} while (0)

/* Those from @kept on ended unseen. */
static inline void abandon(struct machine_state *machine, const struct task_state *task, struct activities *activities,
			   size_t kept)
{
	for (; activities->stack.count > kept; activities->stack.count--)
		tell(machine, activity_ended, task, vec_last(activities->stack), NULL);
}

static void forget(struct machine_state *machine, struct task_state *task)
{
	abandon(machine, task, &task->modes, 0);
	abandon(machine, task, &task->calls, 0);
	task->is_in_user = task->has_early_wakeup = task->is_off_cpu = task->is_exiting = false;
	task->epoch = machine->epoch;
	if (task->status == STATUS_DEAD)
		return;
	tell(machine, status_ended, task, NULL);
	task->status = STATUS_UNKNOWN;
	task->letters = NO_LABEL;
	task->is_woken = false;
}

bool machine_renew(struct machine_state *machine, struct task_state *task)
{
	if (UNLIKELY(task->epoch != machine->epoch))
		forget(machine, task);
	return task->status != STATUS_DEAD || machine->deaths - task->death < DEAD_TASKS_LISTED;
}

static inline struct task_state *touch(struct machine_state *machine, uint32_t slot)
{
	struct task_state *task = &machine->tasks.at[slot];

	machine_renew(machine, task);
	if (UNLIKELY(!task->is_changed)) {
		task->is_changed = true;
		vec_push(machine->changed, slot);
	}
	return task;
}

static void start_afresh(const struct machine_state *machine, struct task_state *task)
{
	*task = (struct task_state){ task->id,
				     .epoch = machine->epoch,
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
		vec_push(machine->tasks, (struct task_state){ id });
		start_afresh(machine, vec_last(machine->tasks));
	}
	return touch(machine, slot);
}

static void begin_life(struct machine_state *machine, struct task_state *task, const struct fact *fork)
{
	forget(machine, task);
	tell(machine, task_born, task, fork);
	start_afresh(machine, task);
}

/* The id of one that has died is now another's. */
static struct task_state *living_task(struct machine_state *machine, int32_t id)
{
	struct task_state *task = machine_task(machine, id);

	if (UNLIKELY(task->status == STATUS_DEAD))
		begin_life(machine, task, NULL);
	return task;
}

static void set_status(struct machine_state *machine, struct task_state *task, enum status status,
		       const struct fact *fact)
{
	tell(machine, status_ended, task, fact);
	if (task->status > STATUS_RUNNING || task->is_off_cpu)
		task->off_cpu += time_difference(fact->position.time, task->since.time);
	task->is_off_cpu = status == STATUS_UNKNOWN;
	task->status = status;
	task->since = fact->position;
	task->is_woken = fact->kind == FACT_WAKEUP;
	task->letters = NO_LABEL;
	if (status != STATUS_DEAD)
		return;
	task->death = ++machine->deaths;
	abandon(machine, task, &task->modes, 0);
	abandon(machine, task, &task->calls, 0);
}

static void set_priority(struct task_state *task, int16_t priority)
{
	if (priority != NO_PRIORITY)
		task->priority = priority;
}

static void lose_cpu(struct machine_state *machine, uint16_t number, const struct fact *by)
{
	struct cpu_state *cpu = &machine->cpus.at[number];
	bool is_recorded = cpu->is_recorded;

	tell(machine, events_missed, number, &cpu->confirmed, by);
	*cpu = unknown_cpu;
	cpu->is_recorded = is_recorded;
	cpu->confirmed = by->position;
}

/* The missing events may have woken any task, or run it. */
static void begin_epoch(struct machine_state *machine)
{
	machine->epoch++;
	vec_each(cpu, machine->cpus) {
		if (cpu->running == NO_SLOT)
			continue;
		machine->tasks.at[cpu->running].epoch = machine->epoch;
		touch(machine, cpu->running);
	}
}

static void miss_events(struct machine_state *machine, uint16_t cpu, const struct fact *by)
{
	lose_cpu(machine, cpu, by);
	begin_epoch(machine);
}

/* If only other events were lost, the tasks are where they were, but what they are inside is not known. */
static void take_loss(struct machine_state *machine, const struct fact *fact)
{
	if (!fact->value && machine->coverage->has_kind[FACT_SWITCH]) {
		vec_each(task, machine->tasks) {
			if (!task->modes.stack.count && !task->calls.stack.count && !task->is_in_user)
				continue;
			touch(machine, (uint32_t)(task - machine->tasks.at))->is_in_user = false;
			abandon(machine, task, &task->modes, 0);
			abandon(machine, task, &task->calls, 0);
		}
		return;
	}
	for (size_t cpu = 0; cpu < machine->cpus.count; cpu++)
		if (fact->cpu == CPU_UNKNOWN || fact->cpu == cpu)
			lose_cpu(machine, (uint16_t)cpu, fact);
	begin_epoch(machine);
}

/* A task that is seen on a CPU cannot still be on another. */
static void claim_task(struct machine_state *machine, int32_t id, const struct fact *fact)
{
	const struct task_state *task = living_task(machine, id);

	if (UNLIKELY(task->status == STATUS_RUNNING && task->cpu != fact->cpu))
		miss_events(machine, task->cpu, fact);
}

static void switch_out(struct machine_state *machine, const struct fact *fact)
{
	int32_t id = task_id_on(fact->cpu, fact->task);

	claim_task(machine, id, fact);
	struct task_state *task = machine_task(machine, id);

	/* It has been running, though we did not see it come in. */
	if (UNLIKELY(task->status > STATUS_RUNNING))
		forget(machine, task);
	bool is_doubtful =
		task->has_early_wakeup && (fact->status == STATUS_SLEEPING || fact->status == STATUS_UNINTERRUPTIBLE);

	/* perf's own records of switches have no letters to tell the last sleep from others. */
	bool is_last = task->is_exiting && !fact->label && fact->status == STATUS_SLEEPING;

	for (size_t i = task->modes.stack.count; i-- > 0;)
		if (task->modes.stack.at[i].mode == MODE_HARDIRQ)
			abandon(machine, task, &task->modes, i);
	set_status(machine, task, is_last ? STATUS_DEAD : is_doubtful ? STATUS_UNKNOWN : fact->status, fact);
	set_priority(task, fact->priority);
	task->letters = is_doubtful ? NO_LABEL : fact->label;
	task->has_early_wakeup = false;
	task->cpu = fact->cpu;
}

static void take_switch(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	int32_t next = task_id_on(fact->cpu, fact->other);

	if (UNLIKELY(fact->other < 0)) {
		miss_events(machine, fact->cpu, fact);
		return;
	}
	if (UNLIKELY(fact->task < 0) && cpu->running != NO_SLOT) {
		/* perf has no id for a task that is exiting. */
		set_status(machine, touch(machine, cpu->running), STATUS_DEAD, fact);
	} else if (fact->task >= 0) {
		if (UNLIKELY(cpu->running != NO_SLOT &&
			     machine->tasks.at[cpu->running].id != task_id_on(fact->cpu, fact->task)))
			miss_events(machine, fact->cpu, fact);
		switch_out(machine, fact);
	}
	cpu->running = NO_SLOT;
	claim_task(machine, next, fact);
	struct task_state *task = machine_task(machine, next);

	set_status(machine, task, STATUS_RUNNING, fact);
	set_priority(task, fact->other_priority);
	task->cpu = fact->cpu;
	cpu->running = (uint32_t)(task - machine->tasks.at);
	cpu->previous = fact->task;
}

static void queue_on(struct machine_state *machine, struct task_state *task, uint64_t cpu)
{
	task->cpu = cpu < machine->cpus.count ? (uint16_t)cpu : CPU_UNKNOWN;
	/* Nothing would tell when it runs there. */
	if (task->status == STATUS_RUNNABLE && cpu != CPU_UNKNOWN &&
	    (task->cpu == CPU_UNKNOWN || !machine->cpus.at[cpu].is_recorded))
		forget(machine, task);
}

static void take_wakeup(struct machine_state *machine, const struct fact *fact)
{
	struct task_state *task = living_task(machine, fact->task);

	set_priority(task, fact->priority);
	if (task->status == STATUS_RUNNING) {
		task->has_early_wakeup |= machine->coverage->wakes_early && task->cpu != fact->cpu;
		return;
	}
	/* One that was preempted on its way to sleep is woken, and waits on. One that was woken already has run unseen.
	 */
	if (task->status == STATUS_RUNNABLE && !task->is_woken) {
		if (fact->value != CPU_UNKNOWN)
			queue_on(machine, task, fact->value);
		return;
	}
	if (task->status == STATUS_RUNNABLE)
		forget(machine, task);
	set_status(machine, task, STATUS_RUNNABLE, fact);
	queue_on(machine, task, fact->value);
}

/* Whichever thread calls exec takes the id of the first, which has died by then. */
static void take_exec(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	if (fact->task == fact->other || fact->other <= 0)
		return;
	uint32_t slot = (uint32_t)(living_task(machine, fact->task) - machine->tasks.at);
	struct task_state *old = machine_task(machine, fact->other), *heir = &machine->tasks.at[slot];
	struct activities spare = heir->modes;

	if (heir->status == STATUS_RUNNING || !cpu || cpu->running != (uint32_t)(old - machine->tasks.at))
		return;
	forget(machine, heir);
	heir->modes = old->modes;
	old->modes = (struct activities){ { spare.stack.at, 0, spare.stack.capacity } };
	heir->priority = old->priority;
	heir->off_cpu = old->off_cpu;
	heir->cpu = fact->cpu;
	set_status(machine, old, STATUS_DEAD, fact);
	set_status(machine, heir, STATUS_RUNNING, fact);
	cpu->running = slot;
}

static void take_task_fact(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	struct task_state *task;

	switch (fact->kind) {
	case FACT_WAKEUP:
		take_wakeup(machine, fact);
		break;
	case FACT_MIGRATION:
		task = living_task(machine, fact->task);
		/* If the CPU that it comes from was not recorded, it may have run there. */
		if (task->status == STATUS_RUNNABLE && task->cpu != fact->other)
			queue_on(machine, task, (uint32_t)fact->other);
		if (task->status != STATUS_RUNNING)
			queue_on(machine, task, fact->value);
		break;
	case FACT_FORK:
		if (machine_task(machine, fact->task)->status == STATUS_RUNNING)
			miss_events(machine, machine_task(machine, fact->task)->cpu, fact);
		task = machine_task(machine, fact->task);
		begin_life(machine, task, fact);
		task->parent = MAX(fact->other, 0);
		break;
	case FACT_EXEC:
		take_exec(machine, cpu, fact);
		break;
	case FACT_ASLEEP:
		/* The dump looked a moment ago, so any event knows better. Without switches it would sleep for ever. */
		task = machine_task(machine, fact->task);
		if (task->status == STATUS_UNKNOWN && !task->is_off_cpu && machine->coverage->has_kind[FACT_SWITCH])
			set_status(machine, task, STATUS_SLEEPING, fact);
		break;
	case FACT_EXIT:
		/* It still runs, until a switch says otherwise. */
		if (!machine->coverage->has_kind[FACT_SWITCH])
			set_status(machine, living_task(machine, fact->task), STATUS_DEAD, fact);
		else
			machine_task(machine, fact->task)->is_exiting = true;
		break;
	default:
		set_priority(living_task(machine, fact->task), fact->priority);
	}
}

static inline void begin_activity(struct machine_state *machine, struct task_state *task, struct activities *activities,
				  size_t most, const struct fact *fact)
{
	if (UNLIKELY(activities->stack.count == most))
		abandon(machine, task, activities, 0);
	vec_push(activities->stack,
		 (struct activity){ fact->position, fact->label, (uint16_t)fact->other, fact->mode, task->off_cpu });
}

static inline void end_activity(struct machine_state *machine, struct task_state *task, struct activities *activities,
				const struct fact *fact)
{
	const struct activity *ended = vec_last(activities->stack);
	/* An end that has a name must have that of its beginning. */
	bool is_its_end = !fact->label || fact->label == ended->label;

	tell(machine, activity_ended, task, ended, is_its_end ? fact : NULL);
	if (!is_its_end)
		tell(machine, end_unmatched, fact);
	if (--activities->stack.count && is_its_end)
		vec_last(activities->stack)->time_in_callees += time_difference(fact->position.time, ended->began.time);
}

static inline size_t depth_of_mode(const struct task_state *task, unsigned mode)
{
	size_t depth = task->modes.stack.count;

	while (depth && task->modes.stack.at[depth - 1].mode != mode)
		depth--;
	return depth;
}

static inline void take_mode(struct machine_state *machine, struct task_state *task, const struct fact *fact)
{
	size_t depth = depth_of_mode(task, fact->mode);

	if (fact->kind == FACT_ENTER) {
		/* These begin only in a task's own context, and a softirq never within another. */
		if (fact->mode == MODE_SYSCALL || fact->mode == MODE_WORK)
			abandon(machine, task, &task->modes, 0);
		else if (fact->mode == MODE_SOFTIRQ && depth)
			abandon(machine, task, &task->modes, depth - 1);
		begin_activity(machine, task, &task->modes, MOST_MODES, fact);
	} else if (LIKELY(depth)) {
		abandon(machine, task, &task->modes, depth);
		end_activity(machine, task, &task->modes, fact);
	} else {
		tell(machine, end_unmatched, fact);
	}
	if (fact->mode == MODE_SYSCALL)
		task->is_in_user = fact->kind == FACT_LEAVE && machine->coverage->has_all_syscalls;
}

/* The kernel tells each call's depth, which puts the stack right again wherever an event is missing. */
static inline void take_call(struct machine_state *machine, struct task_state *task, const struct fact *fact)
{
	struct activities *calls = &task->calls;
	size_t kept = calls->stack.count;

	while (kept && calls->stack.at[kept - 1].depth >= (uint16_t)fact->other + (fact->kind == FACT_RETURN))
		kept--;
	abandon(machine, task, calls, kept);
	if (fact->kind == FACT_CALL)
		begin_activity(machine, task, calls, MOST_CALLS, fact);
	else if (kept && vec_last(calls->stack)->depth == (uint16_t)fact->other)
		end_activity(machine, task, calls, fact);
	else
		tell(machine, end_unmatched, fact);
}

/* A program tells its own thread id, which may be a namespace's; so it is no witness to who runs on the CPU. */
static void take_user_call(struct machine_state *machine, const struct fact *fact)
{
	struct task_state *task = living_task(machine, fact->actor);
	size_t depth = task->calls.stack.count;
	struct fact placed = *fact;

	while (fact->kind == FACT_RETURN && depth && fact->label &&
	       task->calls.stack.at[depth - 1].label != fact->label)
		depth--;
	if (fact->kind == FACT_RETURN && !depth) {
		tell(machine, end_unmatched, fact);
		return;
	}
	placed.other = depth ? task->calls.stack.at[depth - 1].depth + (fact->kind == FACT_CALL) : 0;
	take_call(machine, task, &placed);
}

/* NULL if it is not known. An actor that is not the one who runs shows that a switch is missing. */
static inline struct task_state *find_actor(struct machine_state *machine, struct cpu_state *cpu,
					    const struct fact *fact)
{
	/* The switches may be in another buffer than the event, which then cannot tell its task. */
	if (UNLIKELY(fact->actor < 0 || !cpu))
		return cpu && fact->actor == TASK_UNKNOWN && cpu->running != NO_SLOT ? touch(machine, cpu->running)
										     : NULL;
	int32_t id = task_id_on(fact->cpu, fact->actor);

	if (LIKELY(cpu->running != NO_SLOT && machine->tasks.at[cpu->running].id == id))
		return touch(machine, cpu->running);
	if (fact->actor == cpu->previous && (fact->kind == FACT_CALL || fact->kind == FACT_RETURN)) {
		struct task_state *previous = machine_task(machine, id);

		return previous->status == STATUS_DEAD ? NULL : previous;
	}
	if (cpu->running != NO_SLOT)
		miss_events(machine, fact->cpu, fact);
	claim_task(machine, id, fact);
	struct task_state *task = machine_task(machine, id);

	if (task->status > STATUS_RUNNING)
		forget(machine, task);
	task->cpu = fact->cpu;
	return task;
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

void machine_apply(struct machine_state *machine, const struct fact *fact)
{
	if (UNLIKELY(fact->mode == MODE_FUNCTION && fact->other == DEPTH_UNTOLD)) {
		if (fact->actor > 0 && fact->cpu < machine->cpus.count)
			take_user_call(machine, fact);
		return;
	}
	struct cpu_state *cpu = LIKELY(fact->cpu < machine->cpus.count) ? &machine->cpus.at[fact->cpu] : NULL;
	bool has_own_checks = fact->kind == FACT_SWITCH || fact->kind == FACT_LOSS || fact->kind == FACT_EXEC;
	struct task_state *actor = has_own_checks ? NULL : find_actor(machine, cpu, fact);

	if (fact->kind >= FACT_ENTER && fact->kind <= FACT_RETURN) {
		if (LIKELY(actor))
			(fact->kind <= FACT_LEAVE ? take_mode : take_call)(machine, actor, fact);
		/* It has gone on, so that wakeup was for a sleep that it never began. */
		if (LIKELY(actor) && fact->mode == MODE_SYSCALL)
			actor->has_early_wakeup = false;
	} else if (fact->kind == FACT_LOSS) {
		take_loss(machine, fact);
	} else if (fact->kind == FACT_IDLE || fact->kind == FACT_FREQUENCY) {
		take_power(machine, fact);
	} else if (fact->kind == FACT_SWITCH) {
		if (cpu)
			take_switch(machine, cpu, fact);
	} else if (fact->task > 0) {
		take_task_fact(machine, cpu, fact);
	}
	if (LIKELY(cpu) && fact->kind != FACT_LOSS)
		cpu->confirmed = position_after(fact->position);
}

bool task_was_found_asleep(const struct vocabulary *vocabulary, const struct task_state *task)
{
	if (task->status != STATUS_SLEEPING || task->letters || task->since.stream == BEFORE_THE_CUT)
		return false;
	SCOPED(held_row) held = trace_row(vocabulary->trace, &task->since);
	const struct term *term = vocabulary_term(vocabulary, held.row.type);

	return term && term->kind == FACT_ASLEEP;
}
