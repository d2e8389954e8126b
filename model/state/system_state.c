/* The system state's table of tasks, its epochs and losses, and the dispatch of each state event to its rule. */
#include "base/containers/heap.h"
#include "model/state/transitions.h"

enum { DEAD_TASKS_LISTED = 16 };

static void drop_tasks(struct system_state *system)
{
	vec_each(task, system->tasks) {
		/* Most tasks of a large state have neither, and this saves them the calls. */
		if (!task->contexts.at && !task->calls.at)
			continue;
		vec_free(task->contexts);
		vec_free(task->calls);
	}
	system->tasks.count = 0;
}

void forget_cpu(struct cpu_state *cpu)
{
	cpu->running = NO_SLOT;
	cpu->previous = TASK_UNKNOWN;
	cpu->idle_state = IDLE_UNKNOWN;
	cpu->frequency = 0;
}

void system_state_reset(struct system_state *system, const struct coverage *coverage)
{
	drop_tasks(system);
	idmap_clear(&system->slots);
	system->coverage = coverage;
	system->learning = NULL;
	system->cpus.count = system->changed.count = system->holes_passed = 0;
	system->epoch = system->deaths = system->contradicted_cpus = 0;
	system->knows_arrivals = false;
	system->observer = (struct observer){ 0 };
	vec_each(covered, coverage->cpus) {
		struct cpu_state cpu = { .confirmed = POSITION_START,
					 .went_idle = NO_TIME,
					 .is_recorded = covered->has_switches };

		forget_cpu(&cpu);
		vec_push(system->cpus, cpu);
	}
}

void system_state_init(struct system_state *system, const struct coverage *coverage)
{
	*system = (struct system_state){ 0 };
	system_state_reset(system, coverage);
}

static struct context_frames copy_context_frames(const struct context_frames *from)
{
	struct context_frames copy = { 0 };

	vec_each(frame, *from)
		vec_push(copy, *frame);
	return copy;
}

void system_state_copy(struct system_state *system, const struct system_state *from)
{
	system_state_reset(system, from->coverage);
	system->epoch = from->epoch;
	system->deaths = from->deaths;
	system->contradicted_cpus = from->contradicted_cpus;
	system->holes_passed = from->holes_passed;
	system->cpus.count = 0;
	vec_each(cpu, from->cpus)
		vec_push(system->cpus, *cpu);
	vec_each(slot, from->changed)
		vec_push(system->changed, *slot);
	idmap_copy(&system->slots, &from->slots);
	vec_each(task, from->tasks) {
		vec_push(system->tasks, *task);
		vec_last(system->tasks)->contexts = copy_context_frames(&task->contexts);
		vec_last(system->tasks)->calls = copy_context_frames(&task->calls);
	}
}

void system_state_free(struct system_state *system)
{
	drop_tasks(system);
	vec_free(system->tasks);
	vec_free(system->cpus);
	vec_free(system->changed);
	vec_free(system->arrivals);
	idmap_free(&system->slots);
}

void forget_status(struct system_state *system, struct task_state *task)
{
	task->has_early_wakeup = task->is_off_cpu = task->is_exiting = task->is_vouched_for = false;
	if (task->status == STATUS_DEAD)
		return;
	notify(system, status_ended, task, NULL);
	task->status = task->doubtful_sleep = STATUS_UNKNOWN;
	task->prev_state = NO_LABEL;
	task->has_wakeup = task->was_found_asleep = false;
}

void forget_contexts(struct system_state *system, struct task_state *task)
{
	abandon_context_frames(system, task, &task->contexts, 0);
	task->is_in_user = false;
}

/* The task's calls are kept, as the duration in each one's exit can confirm it. */
void forget_task(struct system_state *system, struct task_state *task)
{
	forget_contexts(system, task);
	forget_status(system, task);
	task->epoch = system->epoch;
}

static bool holds_its_cpu(const struct system_state *system, const struct task_state *task)
{
	return task->cpu < system->cpus.count && system->cpus.at[task->cpu].running == slot_of_task(system, task);
}

bool system_state_renew(struct system_state *system, struct task_state *task)
{
	if (UNLIKELY(task->epoch != system->epoch)) {
		if (holds_its_cpu(system, task))
			task->epoch = system->epoch;
		else if (system->coverage->has_unrecorded_cpus && task->status != STATUS_RUNNING)
			distrust_task(system, task);
		else
			forget_task(system, task);
	}
	return task->status != STATUS_DEAD || system->deaths - task->death < DEAD_TASKS_LISTED;
}

static void reset_task(const struct system_state *system, struct task_state *task)
{
	*task = (struct task_state){ .id = task->id,
				     .epoch = system->epoch,
				     .generation = task->generation,
				     .priority = NO_PRIORITY,
				     .cpu = CPU_UNKNOWN,
				     .is_changed = task->is_changed,
				     .contexts = task->contexts,
				     .calls = task->calls };
}

struct task_state *system_state_task(struct system_state *system, int32_t id)
{
	uint32_t slot = idmap_add(&system->slots, (uint32_t)id);

	if (UNLIKELY(slot == system->tasks.count)) {
		vec_push(system->tasks, (struct task_state){ .id = id });
		reset_task(system, vec_last(system->tasks));
	}
	return touch_task(system, slot);
}

struct task_state *system_state_find_task(struct system_state *system, int32_t id)
{
	uint32_t slot = idmap_find(&system->slots, (uint32_t)id);

	return slot == IDMAP_ABSENT ? NULL : touch_task(system, slot);
}

void begin_generation(struct system_state *system, struct task_state *task, const struct state_event *fork)
{
	forget_task(system, task);
	abandon_context_frames(system, task, &task->calls, 0);
	notify(system, task_born, task, fork);
	reset_task(system, task);
	task->generation++;
}

struct task_state *living_task(struct system_state *system, int32_t id)
{
	struct task_state *task = system_state_task(system, id);

	if (UNLIKELY(task->status == STATUS_DEAD))
		begin_generation(system, task, NULL);
	return task;
}

static inline bool arrival_is_later(const struct arrival *a, const struct arrival *b)
{
	return position_before(&b->position, &a->position);
}

DEFINE_HEAP(arrivals, struct arrival, arrival_is_later)

static void add_arrival(struct system_state *system, struct arrival arrival)
{
	vec_push(system->arrivals, arrival);
	arrivals_rise(system->arrivals.at, system->arrivals.count);
}

void note_arrival(struct system_state *system, const struct task_state *task)
{
	/* By now most are of tasks that have left again, and it is cheaper to begin anew at the next epoch. */
	if (system->arrivals.count >= 2 * system->cpus.count)
		system->knows_arrivals = false;
	if (system->knows_arrivals)
		add_arrival(system, (struct arrival){ .position = task->since, .cpu = task->cpu });
}

/* Returns the CPU's running task if that came with the contexts that it has, or else NULL. */
static const struct task_state *task_with_older_contexts(const struct system_state *system, size_t cpu)
{
	uint32_t slot = system->cpus.at[cpu].running;

	if (slot == NO_SLOT)
		return NULL;
	const struct task_state *task = &system->tasks.at[slot];

	return task->contexts.count && position_before(&task->contexts.at[0].began, &task->since) ? task : NULL;
}

static void find_arrivals(struct system_state *system)
{
	system->arrivals.count = 0;
	for (size_t cpu = 0; cpu < system->cpus.count; cpu++) {
		const struct task_state *task = task_with_older_contexts(system, cpu);

		if (task)
			add_arrival(system, (struct arrival){ .position = task->since, .cpu = (uint16_t)cpu });
	}
	system->knows_arrivals = true;
}

void begin_epoch(struct system_state *system, const struct position *from)
{
	system->epoch++;
	if (!system->knows_arrivals)
		find_arrivals(system);
	while (system->arrivals.count && position_before(from, &system->arrivals.at[0].position)) {
		const struct task_state *task = task_with_older_contexts(system, system->arrivals.at[0].cpu);

		arrivals_pop(system->arrivals.at, &system->arrivals.count);
		/* The task came to its CPU during the gap, so it may have left its earlier contexts unseen. */
		if (task && position_before(from, &task->since))
			forget_contexts(system, touch_task(system, slot_of_task(system, task)));
	}
}

static void lose_context_frames(struct system_state *system, bool loses_contexts, bool loses_calls)
{
	vec_each(task, system->tasks) {
		if (loses_contexts && (task->contexts.count || task->is_in_user))
			forget_contexts(system, touch_task(system, slot_of_task(system, task)));
		if (loses_calls && task->calls.count)
			abandon_context_frames(system, touch_task(system, slot_of_task(system, task)), &task->calls, 0);
	}
}

/* If none of the scheduler's events were lost, the tasks are where they were, but what they are inside is not known. */
static void take_loss(struct system_state *system, const struct state_event *event)
{
	bool loses_scheduling = event->value & LOST_SCHEDULING;
	bool loses_contexts = (event->value & LOST_CONTEXTS) && !loses_scheduling,
	     loses_calls = event->value & LOST_CALLS;

	if (loses_contexts || loses_calls)
		lose_context_frames(system, loses_contexts, loses_calls);
	if (!loses_scheduling)
		return;
	size_t first = event->cpu == CPU_UNKNOWN ? 0 : event->cpu;
	size_t end = event->cpu == CPU_UNKNOWN ? system->cpus.count : MIN(first + 1, system->cpus.count);

	for (size_t number = first; number < end; number++) {
		struct cpu_state *cpu = &system->cpus.at[number];

		forget_cpu(cpu);
		if (!cpu->is_contradicted)
			cpu->confirmed = event->position;
	}
	/* Any CPU may have set the frequency of another. */
	vec_each(cpu, system->cpus)
		cpu->frequency = 0;
	const struct gap *gap = gap_set_find(gaps_of_kind(coverage_gaps(system->coverage, event->cpu), LOST_SCHEDULING),
					     &event->position);

	begin_epoch(system, gap ? &gap->from : &POSITION_START);
}

/* Returns the task that was running at the event, or NULL if that is not known. */
static inline struct task_state *find_actor(struct system_state *system, struct cpu_state *cpu,
					    const struct state_event *event)
{
	if (UNLIKELY(!cpu))
		return NULL;
	bool is_known = cpu->running != NO_SLOT;

	if (LIKELY(is_known && system->tasks.at[cpu->running].id == task_id_on(event->cpu, event->actor)))
		return touch_task(system, cpu->running);
	if (event->actor >= 0)
		return take_other_actor(system, cpu, event);
	/* The switches may be in another buffer than the event, which then cannot tell its task. */
	return is_known && event->actor == TASK_UNKNOWN ? touch_task(system, cpu->running) : NULL;
}

static void take_power(struct system_state *system, const struct state_event *event)
{
	if ((uint32_t)event->other >= system->cpus.count)
		return;
	if (event->kind == STATE_IDLE)
		system->cpus.at[event->other].idle_state = MAX((int32_t)event->value, NOT_IDLE);
	else
		system->cpus.at[event->other].frequency = (uint32_t)event->value;
}

static inline void take_event(struct system_state *system, struct cpu_state *cpu, const struct state_event *event)
{
	struct task_state *actor;

	switch (event->kind) {
	case STATE_ENTER:
	case STATE_LEAVE:
		actor = find_actor(system, cpu, event);
		if (LIKELY(actor))
			take_context(system, actor, event);
		break;
	case STATE_CALL:
	case STATE_RETURN:
		/* A program records its own thread id, which may be a namespace's, so that cannot show who runs. */
		if (event->other == DEPTH_UNTOLD || (!cpu && event->actor > 0))
			actor = living_task(system, event->actor);
		else
			actor = find_actor(system, cpu, event);
		if (LIKELY(actor))
			take_call(system, actor, event);
		else
			notify(system, call_has_no_task, event);
		break;
	case STATE_SWITCH:
		if (cpu)
			take_switch(system, cpu, event);
		break;
	case STATE_SIGHTING:
		break;
	case STATE_LOSS:
		take_loss(system, event);
		break;
	case STATE_IDLE:
	case STATE_FREQUENCY:
		find_actor(system, cpu, event);
		take_power(system, event);
		break;
	default:
		/*
		 * The actor is looked up to find contradictions. But an exec's actor has its new id already; and only
		 * some event maps have wakings, while all must find the same gaps.
		 */
		if (event->kind != STATE_EXEC && event->kind != STATE_WAKING)
			find_actor(system, cpu, event);
		if (event->task > 0)
			take_task_event(system, cpu, event);
	}
}

void system_state_apply(struct system_state *system, const struct state_event *event)
{
	struct cpu_state *cpu = LIKELY(event->cpu < system->cpus.count) ? &system->cpus.at[event->cpu] : NULL;

	if (LIKELY(!system->coverage->is_of_wakeup_tracer) || !cpu || take_for_latency_tracer(system, cpu, event))
		take_event(system, cpu, event);
	if (state_event_is_of_scheduler(event->kind) && LIKELY(cpu && !cpu->is_contradicted))
		cpu->confirmed = position_after(event->position);
}
