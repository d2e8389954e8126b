/* What the files with the system state's rules share. Nothing else includes it. */
#pragma once

#include "model/state/system_state.h"

#define notify(system, what, ...)                                                         \
	do {                                                                              \
		if ((system)->observer.what)                                              \
			(system)->observer.what((system)->observer.context, __VA_ARGS__); \
	} while (0)

/* The task in that slot, to be changed. */
static inline struct task_state *touch_task(struct system_state *system, uint32_t slot)
{
	struct task_state *task = &system->tasks.at[slot];

	if (UNLIKELY(task->epoch != system->epoch))
		system_state_renew(system, task);
	if (UNLIKELY(!task->is_changed)) {
		task->is_changed = true;
		vec_push(system->changed, slot);
	}
	return task;
}

static inline uint32_t slot_of_task(const struct system_state *system, const struct task_state *task)
{
	return (uint32_t)(task - system->tasks.at);
}

/* Those from @kept on ended unseen. */
static inline void abandon_context_frames(struct system_state *system, const struct task_state *task,
					  struct context_frames *frames, size_t kept)
{
	for (; frames->count > kept; frames->count--)
		notify(system, context_frame_ended, task, vec_last(*frames), NULL);
}

/* Each of these makes something unknown from now on. A task that has died stays dead. */
void forget_status(struct system_state *system, struct task_state *task);
void forget_contexts(struct system_state *system, struct task_state *task);
void forget_task(struct system_state *system, struct task_state *task);

/* The same, but the task may have run unseen, so its status is not to be believed from its start either. */
void distrust_task(struct system_state *system, struct task_state *task);

/* @fork may be NULL. */
void begin_generation(struct system_state *system, struct task_state *task, const struct state_event *fork);

/* The id of one that has died is now another's. */
struct task_state *living_task(struct system_state *system, int32_t id);

/* Who runs there is no longer known. */
void forget_cpu(struct cpu_state *cpu);

/* The events that are missing @from there on may have woken any task, or run it. */
void begin_epoch(struct system_state *system, const struct position *from);

/* Scheduling. */
void take_switch(struct system_state *system, struct cpu_state *cpu, const struct state_event *event);
void take_task_event(struct system_state *system, struct cpu_state *cpu, const struct state_event *event);

/*
 * For the actor of a state event that is not the task that is known to run on its CPU. NULL if nothing is to be made of
 * it.
 */
struct task_state *take_other_actor(struct system_state *system, struct cpu_state *cpu,
				    const struct state_event *event);

/* Context frames. */
void take_context(struct system_state *system, struct task_state *task, const struct state_event *event);
void take_call(struct system_state *system, struct task_state *task, const struct state_event *event);
