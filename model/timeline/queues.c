#include "model/timeline/queues.h"

/* Returns CPU_UNKNOWN if the task does not wait, or if it is not known where. */
static uint16_t queue_of(const struct system_state *system, const struct task_state *task)
{
	const struct coverage *coverage = system->coverage;

	if (task->status != STATUS_RUNNABLE || task_is_idle(task) || task->cpu >= system->cpus.count)
		return CPU_UNKNOWN;
	if (coverage->has_kind[STATE_MIGRATION] || system->cpus.count == 1)
		return task->cpu;
	/* A sched_waking names the CPU that the task was last on, and not the one that is then chosen. */
	if (coverage->wakes_early && task_is_woken(task))
		return CPU_UNKNOWN;
	/* If the CPU has gone idle since, the task has most likely been moved unseen. */
	return system->cpus.at[task->cpu].went_idle <= task->since.time ? task->cpu : CPU_UNKNOWN;
}

static void leave_queue(struct queues *queues, uint32_t slot)
{
	uint32_t place = queues->places.at[slot];
	uint16_t cpu = queues->tasks.at[place - 1].cpu;
	struct queued_task last = queues->tasks.at[--queues->tasks.count];

	queues->tasks.at[place - 1] = last;
	queues->places.at[last.slot] = place;
	queues->places.at[slot] = 0;
	queues->lengths[cpu]--;
	vec_push(queues->changed, cpu);
}

static void join_queue(struct queues *queues, uint32_t slot, uint16_t cpu)
{
	while (queues->places.count <= slot)
		vec_push(queues->places, 0);
	vec_push(queues->tasks, (struct queued_task){ .slot = slot, .cpu = cpu });
	queues->places.at[slot] = (uint32_t)queues->tasks.count;
	queues->lengths[cpu]++;
	vec_push(queues->changed, cpu);
}

static void review_slot(struct queues *queues, struct system_state *system, uint32_t slot)
{
	struct task_state *task = &system->tasks.at[slot];
	uint32_t place = slot < queues->places.count ? queues->places.at[slot] : 0;

	if (UNLIKELY(task->epoch != system->epoch))
		system_state_renew(system, task);
	uint16_t cpu = queue_of(system, task);

	if (place && queues->tasks.at[place - 1].cpu == cpu)
		return;
	if (place)
		leave_queue(queues, slot);
	if (cpu != CPU_UNKNOWN)
		join_queue(queues, slot, cpu);
}

struct queues queues_new(struct system_state *system)
{
	struct queues queues = { .lengths = NEW_ARRAY(uint32_t, system->cpus.count) };

	for (uint32_t slot = 0; slot < system->tasks.count; slot++)
		if (system->tasks.at[slot].status == STATUS_RUNNABLE)
			review_slot(&queues, system, slot);
	return queues;
}

void queues_free(struct queues *queues)
{
	free(queues->lengths);
	vec_free(queues->changed);
	vec_free(queues->tasks);
	vec_free(queues->places);
}

void queues_review_task(struct queues *queues, struct system_state *system, int32_t id)
{
	uint32_t slot = idmap_find(&system->slots, (uint32_t)id);

	if (slot != IDMAP_ABSENT)
		review_slot(queues, system, slot);
}

static bool is_idle(const struct system_state *system, uint16_t cpu)
{
	uint32_t slot = system->cpus.at[cpu].running;

	return slot != NO_SLOT && task_is_idle(&system->tasks.at[slot]);
}

void queues_review_cpu(struct queues *queues, struct system_state *system, uint16_t cpu)
{
	if (!queues->lengths[cpu])
		return;
	vec_push(queues->changed, cpu);
	if (is_idle(system, cpu) && !system->coverage->has_kind[STATE_MIGRATION])
		queues_review_all(queues, system);
}

void queues_review_all(struct queues *queues, struct system_state *system)
{
	/* The last task takes the place of one that leaves, so this goes backward. */
	for (size_t i = queues->tasks.count; i-- > 0;)
		review_slot(queues, system, queues->tasks.at[i].slot);
}

struct bin bin_value_of_queue(const struct queues *queues, const struct system_state *system, uint16_t cpu)
{
	if (!queues->lengths[cpu] || system->cpus.at[cpu].running == NO_SLOT)
		return (struct bin){ 0 };
	return is_idle(system, cpu) ? (struct bin){ .marked = BIN_FULL } : (struct bin){ .busy = BIN_FULL };
}
