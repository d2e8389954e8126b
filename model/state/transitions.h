/* What the files with the system state's rules share. Nothing else includes it. */
#pragma once

#include "model/state/system_state.h"

#define notify(system, what, ...)                                                         \
	do {                                                                              \
		if ((system)->observer.what)                                              \
			(system)->observer.what((system)->observer.context, __VA_ARGS__); \
	} while (0)

/* Returns the task in that slot, brought up to the present epoch and listed for the next checkpoint. */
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

/* Pops all but the first @kept frames, and reports that their ends were not seen. */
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

/* This is forget_task() for a task that may have run unseen, so that its status is in doubt from its start too. */
void distrust_task(struct system_state *system, struct task_state *task);

/* Gives the id to a new task. @fork is NULL if the fork was not seen. */
void begin_generation(struct system_state *system, struct task_state *task, const struct state_event *fork);

/* This is system_state_task(), but if the task has died, a new one takes its id. */
struct task_state *living_task(struct system_state *system, int32_t id);

/*
 * Makes it unknown who runs on the CPU, and its idle state and frequency. Its task must just have been touched, or else
 * a new epoch must follow.
 */
void forget_cpu(struct cpu_state *cpu);

/* Call this when a task that may have contexts has become the running one of its CPU. */
void note_arrival(struct system_state *system, const struct task_state *task);

/* Forgets every task that is not running: the events that are missing since @from may have woken it, or run it. */
void begin_epoch(struct system_state *system, const struct position *from);

/* These are in scheduling.c. */
void take_switch(struct system_state *system, struct cpu_state *cpu, const struct state_event *event);
void take_task_event(struct system_state *system, struct cpu_state *cpu, const struct state_event *event);

/*
 * Handles an event whose actor is not the task that is known to run on its CPU. Returns the actor, or NULL if the event
 * is to be ignored.
 */
struct task_state *take_other_actor(struct system_state *system, struct cpu_state *cpu,
				    const struct state_event *event);

/*
 * This is in latency_tracer.c, and comes before any other rule. It returns false if the event only repeats an earlier
 * one.
 */
bool take_for_latency_tracer(struct system_state *system, struct cpu_state *cpu, const struct state_event *event);

/* These are in contexts.c. */
void take_context(struct system_state *system, struct task_state *task, const struct state_event *event);
void take_call(struct system_state *system, struct task_state *task, const struct state_event *event);
