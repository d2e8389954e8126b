/*
 * The system state's rules for who runs, waits and sleeps.
 *
 * A task normally goes from running to asleep at a switch, to runnable at a wakeup, and to running at another switch.
 * Most of this file is for events that do not fit that:
 *
 * A *contradiction* is an event that shows a switch to be missing, as when a task leaves a CPU that it was not seen to
 * take. It opens a gap on that CPU, from its last confirmed event to its next switch.
 *
 * A *doubtful sleep* comes where sched_waking is the only wakeup. That event may precede the switch with which its task
 * goes to sleep, and only the task's next event shows whether it slept or was runnable all along.
 *
 * With *unrecorded CPUs*, a task may run unseen whenever it is off the recorded ones. So a wait or a sleep is believed
 * only if the event that ends it shows that the task has stayed where it was.
 */
#include "loader/kernel/scheduler.h"
#include "model/state/transitions.h"
#include "model/times.h"

enum {
	/* On each CPU, a recorder that turns its events on and off one by one may cause this many. */
	USUAL_CONTRADICTIONS = 1,
	SWITCHES_PER_CONTRADICTION = 16,
};

static bool has_left_cpu(const struct task_state *task)
{
	return task->status == STATUS_RUNNABLE || status_is_asleep(task->status) || task->doubtful_sleep;
}

static void notify_revision(struct system_state *system, const struct task_state *task, enum status status)
{
	notify(system, status_revised, &(struct revision){ .since = task->since, .task = task->id, .status = status });
}

void distrust_task(struct system_state *system, struct task_state *task)
{
	bool may_have_run_elsewhere = system->coverage->has_unrecorded_cpus && has_left_cpu(task);
	/* If no gap is open to explain it, the task cannot have been waiting as we thought. */
	bool was_misread = task->status == STATUS_RUNNABLE && !system->contradicted_cpus;

	if ((may_have_run_elsewhere || was_misread) && !task_is_idle(task))
		notify_revision(system, task, STATUS_UNKNOWN);
	if (may_have_run_elsewhere)
		abandon_context_frames(system, task, &task->calls, 0);
	forget_task(system, task);
}

static void begin_wakeup_span(struct task_state *task, const struct position *wakeup)
{
	task->has_wakeup = true;
	task->wakeup = *wakeup;
}

/* If the task @was_woken, that was before it left its CPU, so it has waited ever since. */
static void settle_doubtful_sleep(struct task_state *task, bool was_woken)
{
	task->status = was_woken ? STATUS_RUNNABLE : task->doubtful_sleep;
	task->doubtful_sleep = STATUS_UNKNOWN;
	task->is_off_cpu = false;
	if (was_woken) {
		task->prev_state = NO_LABEL;
		begin_wakeup_span(task, &task->since);
	}
}

/* In a replay, this applies what the first pass found out later about the status that the task has just got. */
static inline void revise(struct system_state *system, struct task_state *task)
{
	if (LIKELY(!system->coverage->revisions.count) || system->learning || !has_left_cpu(task))
		return;
	const struct revision *revision = coverage_find_revision(system->coverage, task->id, &task->since);

	if (revision && revision->status == STATUS_UNKNOWN)
		distrust_task(system, task);
	else if (revision && task->doubtful_sleep)
		settle_doubtful_sleep(task, revision->status == STATUS_RUNNABLE);
}

void system_state_revise_tasks(struct system_state *system)
{
	if (!system->coverage->revisions.count)
		return;
	vec_each(task, system->tasks)
		revise(system, task);
}

static void set_status(struct system_state *system, struct task_state *task, enum status status,
		       const struct state_event *event)
{
	notify(system, status_ended, task, event);
	if (task->status > STATUS_RUNNING || task->is_off_cpu)
		task->off_cpu += time_difference(event->position.time, task->since.time);
	task->is_off_cpu = status == STATUS_UNKNOWN;
	task->status = status;
	task->since = event->position;
	task->has_wakeup = task->is_vouched_for = task->was_found_asleep = false;
	task->doubtful_sleep = STATUS_UNKNOWN;
	task->prev_state = NO_LABEL;
	if (status != STATUS_DEAD)
		return;
	task->death = ++system->deaths;
	abandon_context_frames(system, task, &task->contexts, 0);
	abandon_context_frames(system, task, &task->calls, 0);
}

static void set_priority(struct task_state *task, int16_t priority)
{
	if (priority != NO_PRIORITY)
		task->priority = priority;
}

static void add_gap(struct system_state *system, enum gap_kind kind, const struct cpu_state *cpu, struct position to)
{
	if (system->learning)
		coverage_add_gap(system->learning, kind, (uint16_t)(cpu - system->cpus.at),
				 (struct gap){ .from = cpu->confirmed, .to = to });
}

/* The kernel records nothing once a CPU is offline, so its last switch, from the stopper to idle, is never seen. */
static bool may_be_offline(const struct system_state *system, const struct cpu_state *cpu)
{
	return cpu->has_parked && cpu->running != NO_SLOT &&
	       system->tasks.at[cpu->running].priority == STOPPER_PRIORITY;
}

static void end_offline(struct system_state *system, struct cpu_state *cpu, struct position end)
{
	add_gap(system, OFFLINE, cpu, end);
	forget_task(system, touch_task(system, cpu->running));
	forget_cpu(cpu);
	cpu->has_parked = false;
}

static void open_gap(struct system_state *system, struct cpu_state *cpu)
{
	forget_cpu(cpu);
	cpu->contradictions++;
	system->contradicted_cpus += !cpu->is_contradicted;
	cpu->is_contradicted = true;
}

static void close_gap(struct system_state *system, struct cpu_state *cpu, struct position end)
{
	add_gap(system, CONTRADICTED, cpu, end);
	cpu->is_contradicted = false;
	system->contradicted_cpus--;
	begin_epoch(system, &cpu->confirmed);
}

static void suspect_missing_events(struct system_state *system, struct cpu_state *cpu)
{
	open_gap(system, cpu);
	begin_epoch(system, &cpu->confirmed);
}

/* A task that is seen on a CPU cannot still be on another. */
static struct task_state *task_seen_on_cpu(struct system_state *system, int32_t id, const struct state_event *event)
{
	struct task_state *task = living_task(system, id);

	if (UNLIKELY(task->status == STATUS_RUNNING && task->cpu != event->cpu)) {
		suspect_missing_events(system, &system->cpus.at[task->cpu]);
		system_state_renew(system, task);
	}
	return task;
}

/* This is task_seen_on_cpu() for a task that must have been running already. */
static struct task_state *task_seen_running(struct system_state *system, int32_t id, const struct state_event *event)
{
	struct task_state *task = task_seen_on_cpu(system, id, event);

	if (UNLIKELY(has_left_cpu(task)))
		distrust_task(system, task);
	task->cpu = event->cpu;
	return task;
}

struct task_state *take_other_actor(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	int32_t id = task_id_on(event->cpu, event->actor);

	/* sched_switch comes before the stacks are switched, so the task that leaves still makes a few calls. */
	if (event->actor == cpu->previous && event->exec_context == EXEC_FUNCTION) {
		struct task_state *previous = system_state_task(system, id);

		return previous->status == STATUS_DEAD ? NULL : previous;
	}
	if (!event->actor && may_be_offline(system, cpu))
		end_offline(system, cpu, event->position);
	else if (cpu->running != NO_SLOT)
		suspect_missing_events(system, cpu);
	return task_seen_running(system, id, event);
}

static void switch_out(struct system_state *system, const struct state_event *event)
{
	struct task_state *task = task_seen_running(system, task_id_on(event->cpu, event->task), event);
	bool is_doubtful = task->has_early_wakeup && status_is_asleep(event->status);
	enum status status = is_doubtful ? STATUS_UNKNOWN : event->status;

	/* A switch with no prev_state does not tell a task's last sleep from the others, but its exit does. */
	if (task->is_exiting && !event->label && event->status == STATUS_SLEEPING)
		status = STATUS_DEAD;
	if (UNLIKELY(event->signs & SIGN_DIES_OR_PARKS) && !task->is_exiting)
		status = STATUS_UNKNOWN;
	/* No task is switched out within a hardirq, so the exit of any that is open was missed. */
	for (size_t i = task->contexts.count; i-- > 0;)
		if (task->contexts.at[i].exec_context == EXEC_HARDIRQ)
			abandon_context_frames(system, task, &task->contexts, i);
	set_status(system, task, status, event);
	set_priority(task, event->priority);
	task->prev_state = event->label;
	task->has_early_wakeup = false;
	if (is_doubtful && status != STATUS_DEAD)
		task->doubtful_sleep = event->status;
	revise(system, task);
}

/* A CPU does not idle while a task is queued for it, and no task changes queues without a sched_migrate_task. */
static bool has_stayed_queued(const struct task_state *task, const struct cpu_state *cpu, uint16_t number)
{
	return task->status == STATUS_RUNNABLE && task->cpu == number && cpu->went_idle <= task->since.time;
}

static void switch_in(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	struct task_state *task = task_seen_on_cpu(system, task_id_on(event->cpu, event->other), event);

	if (UNLIKELY(system->coverage->has_unrecorded_cpus)) {
		if (!task_is_idle(task) && !has_stayed_queued(task, cpu, event->cpu))
			distrust_task(system, task);
	} else if (UNLIKELY(task->doubtful_sleep)) {
		/* No other waking has come, so the early one was for this sleep. */
		notify_revision(system, task, STATUS_RUNNABLE);
		settle_doubtful_sleep(task, true);
	}
	set_status(system, task, STATUS_RUNNING, event);
	set_priority(task, event->other_priority);
	task->cpu = event->cpu;
	task->may_be_interrupted = false;
	cpu->running = slot_of_task(system, task);
	if (UNLIKELY(system->knows_arrivals) && task->contexts.count)
		note_arrival(system, task);
	if (!event->other)
		cpu->went_idle = event->position.time;
}

void take_switch(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	cpu->switches++;
	/* The switch does not say who comes in. */
	if (UNLIKELY(event->other < 0)) {
		suspect_missing_events(system, cpu);
		return;
	}
	if (UNLIKELY(event->task >= 0 && cpu->running != NO_SLOT &&
		     system->tasks.at[cpu->running].id != task_id_on(event->cpu, event->task))) {
		if (!event->task && may_be_offline(system, cpu))
			end_offline(system, cpu, event->position);
		else
			open_gap(system, cpu);
	}
	if (UNLIKELY(cpu->is_contradicted))
		close_gap(system, cpu, event->position);
	if (LIKELY(event->task >= 0))
		switch_out(system, event);
	else if (cpu->running != NO_SLOT && event->task == TASK_UNKNOWN)
		forget_task(system, touch_task(system, cpu->running));
	else if (cpu->running != NO_SLOT) /* Only a task that is exiting has no id. */
		set_status(system, touch_task(system, cpu->running), STATUS_DEAD, event);
	cpu->running = NO_SLOT;
	switch_in(system, cpu, event);
	cpu->previous = event->task;
	cpu->has_parked |= event->signs & SIGN_PARKS;
}

static bool is_recorded(const struct system_state *system, uint64_t cpu)
{
	return cpu < system->cpus.count && system->cpus.at[cpu].is_recorded;
}

static void queue_on(struct system_state *system, struct task_state *task, uint64_t cpu)
{
	bool is_followed = task->status == STATUS_RUNNABLE || system->coverage->has_unrecorded_cpus;

	task->cpu = cpu < system->cpus.count ? (uint16_t)cpu : CPU_UNKNOWN;
	/* Nothing would tell when it runs there. */
	if (is_followed && cpu != CPU_UNKNOWN && !is_recorded(system, cpu) && !system->coverage->is_of_wakeup_tracer)
		forget_task(system, task);
}

/* A waking and a migration both tell the CPU that the task was last on. */
static void check_last_cpu(struct system_state *system, struct task_state *task, uint64_t cpu)
{
	if (LIKELY(!system->coverage->has_unrecorded_cpus) || !has_left_cpu(task) || cpu == CPU_UNKNOWN)
		return;
	if (cpu == task->cpu)
		task->is_vouched_for = true;
	else
		distrust_task(system, task);
}

static void take_wakeup(struct system_state *system, const struct state_event *event)
{
	struct task_state *task = system_state_task(system, event->task);

	/* A coarse clock can put its last wakeup after its death on another CPU. */
	if (UNLIKELY(task->status == STATUS_DEAD) && task->since.time == event->position.time)
		return;
	if (UNLIKELY(task->status == STATUS_DEAD))
		begin_generation(system, task, NULL);
	set_priority(task, event->priority);
	if (task->status == STATUS_RUNNING) {
		task->has_early_wakeup |= system->coverage->wakes_early && task->cpu != event->cpu;
		return;
	}
	if (system->coverage->wakes_early)
		check_last_cpu(system, task, event->value);
	/* A task that is woken twice has run unseen in between. */
	if (UNLIKELY(task->has_wakeup || (system->coverage->has_unrecorded_cpus && !task->is_vouched_for)))
		distrust_task(system, task);
	if (UNLIKELY(task->doubtful_sleep)) {
		notify_revision(system, task, task->doubtful_sleep);
		settle_doubtful_sleep(task, false);
	}
	/* A task that was preempted on its way to sleep gets a wakeup, and goes on waiting. */
	bool is_waiting = task->status == STATUS_RUNNABLE;

	if (!is_waiting)
		set_status(system, task, STATUS_RUNNABLE, event);
	begin_wakeup_span(task, &event->position);
	if (!is_waiting || event->value != CPU_UNKNOWN)
		queue_on(system, task, event->value);
	revise(system, task);
}

static void take_migration(struct system_state *system, const struct state_event *event)
{
	struct task_state *task = living_task(system, event->task);

	check_last_cpu(system, task, (uint32_t)event->other);
	/* If the CPU that it comes from was not recorded, it may have run there. */
	if (task->status == STATUS_RUNNABLE && task->cpu != event->other &&
	    !is_recorded(system, (uint32_t)event->other))
		distrust_task(system, task);
	if (task->status != STATUS_RUNNING)
		queue_on(system, task, event->value);
}

static void take_fork(struct system_state *system, const struct state_event *event)
{
	const struct task_state *parent = system_state_find_task(system, event->other);
	enum abi abi = parent ? parent->abi : ABI_UNKNOWN;
	struct task_state *task = system_state_task(system, event->task);

	if (task->status == STATUS_RUNNING)
		suspect_missing_events(system, &system->cpus.at[task->cpu]);
	if (has_left_cpu(task))
		distrust_task(system, task);
	begin_generation(system, task, event);
	task->parent = MAX(event->other, 0);
	task->abi = abi;
}

/* Whichever thread calls exec takes the id of the thread group's leader, which has died by then. */
static void take_exec(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	if (event->task == event->other || event->other <= 0)
		return;
	uint32_t slot = slot_of_task(system, living_task(system, event->task));
	struct task_state *old = system_state_task(system, event->other), *leader = &system->tasks.at[slot];
	struct context_frames spare = leader->contexts;

	if (leader->status == STATUS_RUNNING || !cpu || cpu->running != slot_of_task(system, old))
		return;
	forget_task(system, leader);
	abandon_context_frames(system, leader, &leader->calls, 0);
	leader->contexts = old->contexts;
	old->contexts = (struct context_frames){ .at = spare.at, .capacity = spare.capacity };
	leader->priority = old->priority;
	leader->off_cpu = old->off_cpu;
	leader->cpu = event->cpu;
	set_status(system, old, STATUS_DEAD, event);
	set_status(system, leader, STATUS_RUNNING, event);
	cpu->running = slot;
	note_arrival(system, leader);
}

/*
 * The dump looked a moment ago, so any event knows better. If no switches were recorded, the task would seem to sleep
 * for ever.
 */
static void take_asleep(struct system_state *system, const struct state_event *event)
{
	struct task_state *task = system_state_task(system, event->task);

	if (task->status != STATUS_UNKNOWN || task->is_off_cpu || !system->coverage->has_kind[STATE_SWITCH])
		return;
	set_status(system, task, STATUS_SLEEPING, event);
	task->was_found_asleep = true;
	revise(system, task);
}

void take_task_event(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	switch (event->kind) {
	case STATE_WAKEUP:
		take_wakeup(system, event);
		break;
	case STATE_WAKING:
		if (system->coverage->has_unrecorded_cpus)
			check_last_cpu(system, system_state_task(system, event->task), event->value);
		break;
	case STATE_MIGRATION:
		take_migration(system, event);
		break;
	case STATE_FORK:
		take_fork(system, event);
		break;
	case STATE_EXEC:
		take_exec(system, cpu, event);
		break;
	case STATE_ASLEEP:
		take_asleep(system, event);
		break;
	case STATE_EXIT:
		/* The task runs on until its last switch, if switches were recorded. */
		if (!system->coverage->has_kind[STATE_SWITCH])
			set_status(system, living_task(system, event->task), STATUS_DEAD, event);
		else
			system_state_task(system, event->task)->is_exiting = true;
		break;
	default:
		set_priority(living_task(system, event->task), event->priority);
	}
}

/*
 * No later event can contradict a CPU's last one. But if many earlier ones were contradicted, it is not believed
 * either.
 */
static void finish_cpu(struct system_state *system, struct cpu_state *cpu, const struct position *end)
{
	bool seems_filtered =
		cpu->contradictions > MAX(USUAL_CONTRADICTIONS, cpu->switches / SWITCHES_PER_CONTRADICTION);
	uint16_t number = (uint16_t)(cpu - system->cpus.at);

	if (system->learning)
		system->learning->seems_filtered |= seems_filtered;
	if (may_be_offline(system, cpu))
		end_offline(system, cpu, POSITION_END);
	else if (seems_filtered)
		open_gap(system, cpu);
	if (cpu->is_contradicted) {
		close_gap(system, cpu, POSITION_END);
	} else if (coverage_has_gap(system->coverage, GAPS_IN_SCHEDULING, number, end, end)) {
		forget_cpu(cpu);
		begin_epoch(system, &cpu->confirmed);
	}
}

void system_state_finish(struct system_state *system, const struct position *end)
{
	vec_each(cpu, system->cpus)
		finish_cpu(system, cpu, end);
	vec_each(task, system->tasks) {
		system_state_renew(system, task);
		if (system->coverage->has_unrecorded_cpus && has_left_cpu(task))
			distrust_task(system, task);
	}
}

/* A contradiction's gap reaches back to its CPU's last confirmed event, and a revision to the start of a status. */
int64_t system_state_settled_until(const struct system_state *system, int64_t now)
{
	int64_t until = now;

	vec_each(cpu, system->cpus)
		if (cpu->is_recorded)
			until = MIN(until, cpu->confirmed.time);
	vec_each(task, system->tasks) {
		bool is_open =
			task->doubtful_sleep || (task->status == STATUS_RUNNABLE && task->epoch == system->epoch);

		if (system->coverage->has_unrecorded_cpus)
			is_open = has_left_cpu(task);
		if (is_open && !task_is_idle(task))
			until = MIN(until, task->since.time);
	}
	return until;
}
