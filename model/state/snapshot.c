#include "model/state/snapshot.h"

static int by_id(const void *left, const void *right)
{
	const struct task_state *a = *(const struct task_state *const *)left,
				*b = *(const struct task_state *const *)right;

	return COMPARE(a->id, b->id);
}

static int by_wait(const void *left, const void *right)
{
	const struct task_state *a = *(const struct task_state *const *)left,
				*b = *(const struct task_state *const *)right;

	return position_order(&a->since, &b->since) ?: by_id(left, right);
}

static bool is_in_gap(const struct snapshot *snapshot, unsigned kinds, uint16_t cpu)
{
	const struct coverage *coverage = &snapshot->event_map->sources[snapshot->source->number];

	return snapshot->is_outside || coverage_has_gap(coverage, kinds, cpu, &snapshot->position, &snapshot->position);
}

static struct snapshot_cpu take_cpu(const struct snapshot *snapshot, const struct system_state *system, uint16_t number)
{
	const struct cpu_state *cpu = &system->cpus.at[number];

	if (is_in_gap(snapshot, GAPS_IN_RUNNING, number))
		return (struct snapshot_cpu){
			.idle_state = IDLE_UNKNOWN,
			.is_in_gap = true,
			.is_offline = !is_in_gap(snapshot, GAPS_IN_SCHEDULING, number),
		};
	/* Any CPU may set the frequency of another. */
	bool knows_frequency = !is_in_gap(snapshot, LOST_SCHEDULING, CPU_UNKNOWN);

	return (struct snapshot_cpu){ .running = cpu->running == NO_SLOT ? NULL : &system->tasks.at[cpu->running],
				      .idle_state = cpu->idle_state,
				      .frequency = knows_frequency ? cpu->frequency : 0 };
}

/* Which kinds of gap any CPU is in at the snapshot's position. */
struct doubts {
	bool of_scheduling, of_contexts, of_calls;
};

/* Returns the task itself, or a copy without what is in doubt. */
static const struct task_state *take_task(struct snapshot *snapshot, const struct task_state *task,
					  struct doubts doubts)
{
	if (task->status == STATUS_RUNNING) {
		/* No other CPU can have changed a running task, so only the gaps of its CPU count. */
		doubts.of_scheduling = snapshot->cpus.at[task->cpu].running != task;
		doubts.of_contexts = doubts.of_contexts && is_in_gap(snapshot, LOST_CONTEXTS, task->cpu);
		doubts.of_calls = doubts.of_calls && is_in_gap(snapshot, LOST_CALLS, task->cpu);
	}
	if (task->status == STATUS_DEAD ||
	    !(doubts.of_scheduling || doubts.of_contexts || doubts.of_calls || task->doubtful_sleep))
		return task;
	struct task_state shown = *task;

	if (doubts.of_scheduling || task->doubtful_sleep) {
		shown.status = STATUS_UNKNOWN;
		shown.prev_state = NO_LABEL;
	}
	if (doubts.of_scheduling || doubts.of_contexts) {
		shown.contexts.count = 0;
		shown.is_in_user = false;
	}
	if (doubts.of_scheduling || doubts.of_calls)
		shown.calls.count = 0;
	return arena_copy(&snapshot->arena, &shown, sizeof(shown));
}

struct snapshot snapshot_take(const struct state_history *history, struct replay *replay, const struct source *source,
			      bool sorts)
{
	struct system_state *system = &replay->systems[source->number];
	const struct source_record *record = &history->sources[source->number];
	struct snapshot snapshot = { .event_map = history->event_map, .source = source, .position = replay->position };
	struct position end = position_after_time(record->last_time);

	snapshot.is_outside = replay->position.time < record->first_time || position_before(&end, &replay->position);
	struct doubts doubts = { .of_scheduling = is_in_gap(&snapshot, GAPS_IN_SCHEDULING, CPU_UNKNOWN),
				 .of_contexts = is_in_gap(&snapshot, LOST_CONTEXTS, CPU_UNKNOWN),
				 .of_calls = is_in_gap(&snapshot, LOST_CALLS, CPU_UNKNOWN) };

	for (size_t cpu = 0; cpu < system->cpus.count; cpu++)
		vec_push(snapshot.cpus, take_cpu(&snapshot, system, (uint16_t)cpu));
	vec_each(task, system->tasks) {
		if (!system_state_renew(system, task))
			continue;
		const struct task_state *shown = take_task(&snapshot, task, doubts);

		if (shown->status == STATUS_RUNNING)
			snapshot.cpus.at[shown->cpu].running = shown;
		if (task_is_idle(task))
			continue;
		vec_push(snapshot.tasks, shown);
		if (shown->status == STATUS_RUNNABLE && shown->cpu != CPU_UNKNOWN)
			vec_push(snapshot.cpus.at[shown->cpu].waiting, shown);
	}
	vec_each(cpu, snapshot.cpus)
		vec_sort(cpu->waiting, by_wait);
	if (sorts)
		vec_sort(snapshot.tasks, by_id);
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	vec_each(cpu, snapshot->cpus)
		vec_free(cpu->waiting);
	vec_free(snapshot->cpus);
	vec_free(snapshot->tasks);
	arena_free(&snapshot->arena);
}

const struct position *snapshot_naming_position(const struct snapshot *snapshot, const struct task_state *task)
{
	return task->status == STATUS_DEAD ? &task->since : &snapshot->position;
}

const char *snapshot_task_name(const struct snapshot *snapshot, const struct task_state *task,
			       struct name_answer *answer)
{
	*answer = names_at(snapshot->event_map->trace->names, snapshot->source, task_shown_id(task),
			   snapshot_naming_position(snapshot, task));
	return answer->is_known ? answer->name.text : NULL;
}
