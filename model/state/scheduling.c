/* The machine's rules for who runs, waits and sleeps, and for facts that could not follow from what is known. */
#include "model/state/rules.h"
#include "model/times.h"

enum {
	STOPPER_PRIORITY = 0, /* of the thread that takes its CPU offline */
	/* On each CPU, a recorder that turns its events on and off one by one may cause this many. */
	USUAL_CONTRADICTIONS = 1,
	SWITCHES_PER_CONTRADICTION = 16,
};

static bool has_left_cpu(const struct task_state *task)
{
	return task->status == STATUS_RUNNABLE || status_is_asleep(task->status) || task->doubtful_sleep;
}

static void tell_revision(struct machine_state *machine, const struct task_state *task, enum status status)
{
	tell(machine, status_revised, &(struct revision){ .since = task->since, .task = task->id, .status = status });
}

void distrust_task(struct machine_state *machine, struct task_state *task)
{
	bool may_have_strayed = machine->coverage->has_unrecorded_cpus && has_left_cpu(task);
	/* Otherwise a gap explains it. */
	bool was_misread = task->status == STATUS_RUNNABLE && !machine->contradicted_cpus;

	if ((may_have_strayed || was_misread) && !task_is_idle(task))
		tell_revision(machine, task, STATUS_UNKNOWN);
	if (may_have_strayed)
		abandon_activities(machine, task, &task->calls, 0);
	forget_task(machine, task);
}

static void begin_wakeup_span(struct task_state *task, const struct position *wakeup)
{
	task->has_wakeup = true;
	task->wakeup = *wakeup;
}

/* If it was woken, that was before it left, so it has waited ever since. */
static void settle_doubtful_sleep(struct task_state *task, bool was_woken)
{
	task->status = was_woken ? STATUS_RUNNABLE : task->doubtful_sleep;
	task->doubtful_sleep = STATUS_UNKNOWN;
	task->is_off_cpu = false;
	if (was_woken) {
		task->letters = NO_LABEL;
		begin_wakeup_span(task, &task->since);
	}
}

static inline void revise(struct machine_state *machine, struct task_state *task)
{
	if (LIKELY(!machine->coverage->revisions.count) || machine->learning || !has_left_cpu(task))
		return;
	const struct revision *revision = coverage_find_revision(machine->coverage, task->id, &task->since);

	if (revision && revision->status == STATUS_UNKNOWN)
		distrust_task(machine, task);
	else if (revision && task->doubtful_sleep)
		settle_doubtful_sleep(task, revision->status == STATUS_RUNNABLE);
}

void machine_revise_tasks(struct machine_state *machine)
{
	if (!machine->coverage->revisions.count)
		return;
	vec_each(task, machine->tasks)
		revise(machine, task);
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
	task->has_wakeup = task->is_vouched_for = task->was_found_asleep = false;
	task->doubtful_sleep = STATUS_UNKNOWN;
	task->letters = NO_LABEL;
	if (status != STATUS_DEAD)
		return;
	task->death = ++machine->deaths;
	abandon_activities(machine, task, &task->modes, 0);
	abandon_activities(machine, task, &task->calls, 0);
}

static void set_priority(struct task_state *task, int16_t priority)
{
	if (priority != NO_PRIORITY)
		task->priority = priority;
}

static void add_gap(struct machine_state *machine, enum gap_kind kind, const struct cpu_state *cpu, struct position to)
{
	if (machine->learning)
		coverage_add_gap(machine->learning, kind, (uint16_t)(cpu - machine->cpus.at),
				 (struct gap){ .from = cpu->confirmed, .to = to });
}

/* The kernel records nothing once a CPU is offline, so its last switch, from the stopper to idle, is never seen. */
static bool may_be_offline(const struct machine_state *machine, const struct cpu_state *cpu)
{
	return cpu->has_parked && cpu->running != NO_SLOT &&
	       machine->tasks.at[cpu->running].priority == STOPPER_PRIORITY;
}

static void end_offline(struct machine_state *machine, struct cpu_state *cpu, struct position end)
{
	add_gap(machine, OFFLINE, cpu, end);
	forget_task(machine, touch_task(machine, cpu->running));
	forget_cpu(cpu);
	cpu->has_parked = false;
}

static void open_gap(struct machine_state *machine, struct cpu_state *cpu)
{
	forget_cpu(cpu);
	cpu->contradictions++;
	machine->contradicted_cpus += !cpu->is_contradicted;
	cpu->is_contradicted = true;
}

static void close_gap(struct machine_state *machine, struct cpu_state *cpu, struct position end)
{
	add_gap(machine, CONTRADICTED, cpu, end);
	cpu->is_contradicted = false;
	machine->contradicted_cpus--;
	begin_epoch(machine, &cpu->confirmed);
}

static void miss_events(struct machine_state *machine, struct cpu_state *cpu)
{
	open_gap(machine, cpu);
	begin_epoch(machine, &cpu->confirmed);
}

/* A task that is seen on a CPU cannot still be on another. */
static struct task_state *claim_task(struct machine_state *machine, int32_t id, const struct fact *fact)
{
	struct task_state *task = living_task(machine, id);

	if (UNLIKELY(task->status == STATUS_RUNNING && task->cpu != fact->cpu)) {
		miss_events(machine, &machine->cpus.at[task->cpu]);
		machine_renew(machine, task);
	}
	return task;
}

/* The same, for one that must have been running already. */
static struct task_state *claim_running_task(struct machine_state *machine, int32_t id, const struct fact *fact)
{
	struct task_state *task = claim_task(machine, id, fact);

	if (UNLIKELY(has_left_cpu(task)))
		distrust_task(machine, task);
	task->cpu = fact->cpu;
	return task;
}

struct task_state *take_other_actor(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	int32_t id = task_id_on(fact->cpu, fact->actor);

	if (fact->actor == cpu->previous && fact->mode == MODE_FUNCTION) {
		struct task_state *previous = machine_task(machine, id);

		return previous->status == STATUS_DEAD ? NULL : previous;
	}
	if (!fact->actor && may_be_offline(machine, cpu))
		end_offline(machine, cpu, fact->position);
	else if (cpu->running != NO_SLOT)
		miss_events(machine, cpu);
	return claim_running_task(machine, id, fact);
}

static void switch_out(struct machine_state *machine, const struct fact *fact)
{
	struct task_state *task = claim_running_task(machine, task_id_on(fact->cpu, fact->task), fact);
	bool is_doubtful = task->has_early_wakeup && status_is_asleep(fact->status);
	enum status status = is_doubtful ? STATUS_UNKNOWN : fact->status;

	/* perf's own records of switches have no letters to tell the last sleep from others. */
	if (task->is_exiting && !fact->label && fact->status == STATUS_SLEEPING)
		status = STATUS_DEAD;
	if (UNLIKELY(fact->signs & SIGN_DIES_OR_PARKS) && !task->is_exiting)
		status = STATUS_UNKNOWN;
	for (size_t i = task->modes.count; i-- > 0;)
		if (task->modes.at[i].mode == MODE_HARDIRQ)
			abandon_activities(machine, task, &task->modes, i);
	set_status(machine, task, status, fact);
	set_priority(task, fact->priority);
	task->letters = fact->label;
	task->has_early_wakeup = false;
	if (is_doubtful && status != STATUS_DEAD)
		task->doubtful_sleep = fact->status;
	revise(machine, task);
}

/* A CPU does not idle while a task is queued for it, and no task changes queues without a sched_migrate_task. */
static bool has_stayed_queued(const struct task_state *task, const struct cpu_state *cpu, uint16_t number)
{
	return task->status == STATUS_RUNNABLE && task->cpu == number && cpu->went_idle <= task->since.time;
}

static void switch_in(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	struct task_state *task = claim_task(machine, task_id_on(fact->cpu, fact->other), fact);

	if (UNLIKELY(machine->coverage->has_unrecorded_cpus)) {
		if (!task_is_idle(task) && !has_stayed_queued(task, cpu, fact->cpu))
			distrust_task(machine, task);
	} else if (UNLIKELY(task->doubtful_sleep)) {
		/* No other waking has come, so the early one was for this sleep. */
		tell_revision(machine, task, STATUS_RUNNABLE);
		settle_doubtful_sleep(task, true);
	}
	set_status(machine, task, STATUS_RUNNING, fact);
	set_priority(task, fact->other_priority);
	task->cpu = fact->cpu;
	task->may_be_interrupted = false;
	cpu->running = slot_of_task(machine, task);
	if (!fact->other)
		cpu->went_idle = fact->position.time;
}

void take_switch(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	cpu->switches++;
	if (UNLIKELY(fact->other < 0)) {
		miss_events(machine, cpu);
		return;
	}
	if (UNLIKELY(fact->task >= 0 && cpu->running != NO_SLOT &&
		     machine->tasks.at[cpu->running].id != task_id_on(fact->cpu, fact->task))) {
		if (!fact->task && may_be_offline(machine, cpu))
			end_offline(machine, cpu, fact->position);
		else
			open_gap(machine, cpu);
	}
	if (UNLIKELY(cpu->is_contradicted))
		close_gap(machine, cpu, fact->position);
	if (LIKELY(fact->task >= 0))
		switch_out(machine, fact);
	else if (cpu->running != NO_SLOT) /* perf has no id for a task that is exiting. */
		set_status(machine, touch_task(machine, cpu->running), STATUS_DEAD, fact);
	cpu->running = NO_SLOT;
	switch_in(machine, cpu, fact);
	cpu->previous = fact->task;
	cpu->has_parked |= fact->signs & SIGN_PARKS;
}

static bool is_recorded(const struct machine_state *machine, uint64_t cpu)
{
	return cpu < machine->cpus.count && machine->cpus.at[cpu].is_recorded;
}

static void queue_on(struct machine_state *machine, struct task_state *task, uint64_t cpu)
{
	bool is_followed = task->status == STATUS_RUNNABLE || machine->coverage->has_unrecorded_cpus;

	task->cpu = cpu < machine->cpus.count ? (uint16_t)cpu : CPU_UNKNOWN;
	/* Nothing would tell when it runs there. */
	if (is_followed && cpu != CPU_UNKNOWN && !is_recorded(machine, cpu))
		forget_task(machine, task);
}

/* A waking and a migration both tell the CPU that the task was last on. */
static void check_last_cpu(struct machine_state *machine, struct task_state *task, uint64_t cpu)
{
	if (LIKELY(!machine->coverage->has_unrecorded_cpus) || !has_left_cpu(task) || cpu == CPU_UNKNOWN)
		return;
	if (cpu == task->cpu)
		task->is_vouched_for = true;
	else
		distrust_task(machine, task);
}

static void take_wakeup(struct machine_state *machine, const struct fact *fact)
{
	struct task_state *task = machine_task(machine, fact->task);

	/* A coarse clock can put its last wakeup after its death on another CPU. */
	if (UNLIKELY(task->status == STATUS_DEAD) && task->since.time == fact->position.time)
		return;
	if (UNLIKELY(task->status == STATUS_DEAD))
		begin_life(machine, task, NULL);
	set_priority(task, fact->priority);
	if (task->status == STATUS_RUNNING) {
		task->has_early_wakeup |= machine->coverage->wakes_early && task->cpu != fact->cpu;
		return;
	}
	if (machine->coverage->wakes_early)
		check_last_cpu(machine, task, fact->value);
	/* One that was woken already has run unseen. */
	if (UNLIKELY(task->has_wakeup || (machine->coverage->has_unrecorded_cpus && !task->is_vouched_for)))
		distrust_task(machine, task);
	if (UNLIKELY(task->doubtful_sleep)) {
		tell_revision(machine, task, task->doubtful_sleep);
		settle_doubtful_sleep(task, false);
	}
	/* One that was preempted on its way to sleep is woken, and waits on. */
	bool is_waiting = task->status == STATUS_RUNNABLE;

	if (!is_waiting)
		set_status(machine, task, STATUS_RUNNABLE, fact);
	begin_wakeup_span(task, &fact->position);
	if (!is_waiting || fact->value != CPU_UNKNOWN)
		queue_on(machine, task, fact->value);
	revise(machine, task);
}

static void take_migration(struct machine_state *machine, const struct fact *fact)
{
	struct task_state *task = living_task(machine, fact->task);

	check_last_cpu(machine, task, (uint32_t)fact->other);
	/* If the CPU that it comes from was not recorded, it may have run there. */
	if (task->status == STATUS_RUNNABLE && task->cpu != fact->other && !is_recorded(machine, (uint32_t)fact->other))
		distrust_task(machine, task);
	if (task->status != STATUS_RUNNING)
		queue_on(machine, task, fact->value);
}

static void take_fork(struct machine_state *machine, const struct fact *fact)
{
	const struct task_state *parent = machine_find_task(machine, fact->other);
	enum abi abi = parent ? parent->abi : ABI_UNKNOWN;
	struct task_state *task = machine_task(machine, fact->task);

	if (task->status == STATUS_RUNNING)
		miss_events(machine, &machine->cpus.at[task->cpu]);
	if (has_left_cpu(task))
		distrust_task(machine, task);
	begin_life(machine, task, fact);
	task->parent = MAX(fact->other, 0);
	task->abi = abi;
}

/* Whichever thread calls exec takes the id of the first, which has died by then. */
static void take_exec(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	if (fact->task == fact->other || fact->other <= 0)
		return;
	uint32_t slot = slot_of_task(machine, living_task(machine, fact->task));
	struct task_state *old = machine_task(machine, fact->other), *heir = &machine->tasks.at[slot];
	struct activities spare = heir->modes;

	if (heir->status == STATUS_RUNNING || !cpu || cpu->running != slot_of_task(machine, old))
		return;
	forget_task(machine, heir);
	abandon_activities(machine, heir, &heir->calls, 0);
	heir->modes = old->modes;
	old->modes = (struct activities){ .at = spare.at, .capacity = spare.capacity };
	heir->priority = old->priority;
	heir->off_cpu = old->off_cpu;
	heir->cpu = fact->cpu;
	set_status(machine, old, STATUS_DEAD, fact);
	set_status(machine, heir, STATUS_RUNNING, fact);
	cpu->running = slot;
}

/* The dump looked a moment ago, so any event knows better. Without switches it would sleep for ever. */
static void take_dumped_sleep(struct machine_state *machine, const struct fact *fact)
{
	struct task_state *task = machine_task(machine, fact->task);

	if (task->status != STATUS_UNKNOWN || task->is_off_cpu || !machine->coverage->has_kind[FACT_SWITCH])
		return;
	set_status(machine, task, STATUS_SLEEPING, fact);
	task->was_found_asleep = true;
	revise(machine, task);
}

void take_task_fact(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact)
{
	switch (fact->kind) {
	case FACT_WAKEUP:
		take_wakeup(machine, fact);
		break;
	case FACT_WAKING:
		if (machine->coverage->has_unrecorded_cpus)
			check_last_cpu(machine, machine_task(machine, fact->task), fact->value);
		break;
	case FACT_MIGRATION:
		take_migration(machine, fact);
		break;
	case FACT_FORK:
		take_fork(machine, fact);
		break;
	case FACT_EXEC:
		take_exec(machine, cpu, fact);
		break;
	case FACT_ASLEEP:
		take_dumped_sleep(machine, fact);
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

/* No later event can contradict a CPU's last one; but where so many others were, it is not to be believed either. */
static void finish_cpu(struct machine_state *machine, struct cpu_state *cpu, const struct position *end)
{
	bool seems_filtered =
		cpu->contradictions > MAX(USUAL_CONTRADICTIONS, cpu->switches / SWITCHES_PER_CONTRADICTION);
	uint16_t number = (uint16_t)(cpu - machine->cpus.at);

	if (machine->learning)
		machine->learning->seems_filtered |= seems_filtered;
	if (may_be_offline(machine, cpu))
		end_offline(machine, cpu, POSITION_END);
	else if (seems_filtered)
		open_gap(machine, cpu);
	if (cpu->is_contradicted) {
		close_gap(machine, cpu, POSITION_END);
	} else if (coverage_has_gap(machine->coverage, GAPS_IN_SCHEDULING, number, end, end)) {
		forget_cpu(cpu);
		begin_epoch(machine, &cpu->confirmed);
	}
}

void machine_finish(struct machine_state *machine, const struct position *end)
{
	vec_each(cpu, machine->cpus)
		finish_cpu(machine, cpu, end);
	vec_each(task, machine->tasks) {
		machine_renew(machine, task);
		if (machine->coverage->has_unrecorded_cpus && has_left_cpu(task))
			distrust_task(machine, task);
	}
}
