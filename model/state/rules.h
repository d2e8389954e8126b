/* What the files with the machine's rules share. Nothing else includes it. */
#pragma once

#include "model/state/machine.h"

#define tell(machine, what, ...)                                                            \
	do {                                                                                \
		if ((machine)->observer.what)                                               \
			(machine)->observer.what((machine)->observer.context, __VA_ARGS__); \
	} while (0)

/* The task in that slot, to be changed. */
static inline struct task_state *touch_task(struct machine_state *machine, uint32_t slot)
{
	struct task_state *task = &machine->tasks.at[slot];

	if (UNLIKELY(task->epoch != machine->epoch))
		machine_renew(machine, task);
	if (UNLIKELY(!task->is_changed)) {
		task->is_changed = true;
		vec_push(machine->changed, slot);
	}
	return task;
}

static inline uint32_t slot_of_task(const struct machine_state *machine, const struct task_state *task)
{
	return (uint32_t)(task - machine->tasks.at);
}

/* Those from @kept on ended unseen. */
static inline void abandon_activities(struct machine_state *machine, const struct task_state *task,
				      struct activities *activities, size_t kept)
{
	for (; activities->count > kept; activities->count--)
		tell(machine, activity_ended, task, vec_last(*activities), NULL);
}

/* Each of these makes something unknown from now on. A task that has died stays dead. */
void forget_status(struct machine_state *machine, struct task_state *task);
void forget_modes(struct machine_state *machine, struct task_state *task);
void forget_task(struct machine_state *machine, struct task_state *task);

/* The same, but the task may have run unseen, so its status is not to be believed from its start either. */
void distrust_task(struct machine_state *machine, struct task_state *task);

/* @fork may be NULL. */
void begin_life(struct machine_state *machine, struct task_state *task, const struct fact *fork);

/* The id of one that has died is now another's. */
struct task_state *living_task(struct machine_state *machine, int32_t id);

/* Who runs there is no longer known. */
void forget_cpu(struct cpu_state *cpu);

/* The events that are missing @from there on may have woken any task, or run it. */
void begin_epoch(struct machine_state *machine, const struct position *from);

/* Scheduling. */
void take_switch(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact);
void take_task_fact(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact);

/* For the actor of a fact that is not the task that is known to run on its CPU. NULL if nothing is to be made of it. */
struct task_state *take_other_actor(struct machine_state *machine, struct cpu_state *cpu, const struct fact *fact);

/* Activities. */
void take_mode(struct machine_state *machine, struct task_state *task, const struct fact *fact);
void take_call(struct machine_state *machine, struct task_state *task, const struct fact *fact);
