/*
 * The state of one traced system, and how each fact changes it: who runs, who waits, and inside what.
 *
 * machine_save() and machine_load() are in saved_state.h.
 *
 * What is not known says so. A loss, or a fact that could not follow from the state, begins a new epoch, in which all
 * that was known of the tasks that are not seen running is forgotten.
 */
#pragma once

#include "model/state/vocabulary.h"

enum { NO_SLOT = UINT32_MAX, NOT_IDLE = -1, IDLE_UNKNOWN = -2 };

/* The stream of a position that is only a time, as what happened then is not in this recording. */
enum { BEFORE_THE_CUT = UINT32_MAX };

struct activity {
	struct position began;
	uint32_t label;
	uint16_t depth; /* of a function */
	uint8_t mode;
	/* Only in a pass from the start. */
	int64_t off_cpu_before, time_in_callees;
};

struct activities {
	VEC(struct activity) stack; /* the innermost last */
};

struct task_state {
	int32_t id;	       /* each CPU's idle task has a negative one of its own */
	int32_t parent;	       /* 0 if it is not known */
	struct position since; /* the event that gave it its status */
	uint32_t letters, epoch;
	uint32_t death; /* its place among those that died, from 1 */
	int16_t priority;
	uint16_t cpu; /* that it runs on, waits for, or last ran on */
	uint8_t status;
	bool is_woken;	       /* it is runnable by a wakeup, not by being preempted */
	bool is_in_user;       /* when it has no modes */
	bool has_early_wakeup; /* which may be for the sleep that it is about to begin */
	bool is_off_cpu;       /* though its status is not known; only in a pass from the start */
	bool is_exiting;
	bool is_changed;
	struct activities modes, calls;
	int64_t off_cpu; /* in all; only in a pass from the start */
};

struct cpu_state {
	uint32_t running;	   /* a slot in @tasks, or NO_SLOT if that is not known */
	int32_t previous;	   /* who may still make events while the switch is completed */
	struct position confirmed; /* just after its latest fact */
	int32_t idle_state;
	uint32_t frequency; /* in kHz; 0 if it is not known */
	bool is_recorded;
};

/* Any may be NULL. A NULL @by means that the end was not seen, so that the length is not known. */
struct observer {
	void (*status_ended)(void *context, const struct task_state *task, const struct fact *by);
	void (*activity_ended)(void *context, const struct task_state *task, const struct activity *activity,
			       const struct fact *by);
	void (*end_unmatched)(void *context, const struct fact *end);
	void (*task_born)(void *context, const struct task_state *task, const struct fact *fork);
	/* Events of the CPU are missing from @from up to the fact. */
	void (*events_missed)(void *context, uint16_t cpu, const struct position *from, const struct fact *by);
	void *context;
};

struct machine_state {
	const struct coverage *coverage;
	VEC(struct cpu_state) cpus;
	struct idmap slots; /* of tasks, by id */
	VEC(struct task_state) tasks;
	VEC(uint32_t) changed; /* since the last checkpoint */
	uint32_t epoch, deaths;
	struct observer observer;
};

void machine_init(struct machine_state *machine, const struct coverage *coverage);
void machine_free(struct machine_state *machine);

/* These two keep the memory of a machine, which may also be all zeros, and drop its observer. */
void machine_reset(struct machine_state *machine, const struct coverage *coverage);
void machine_copy(struct machine_state *machine, const struct machine_state *from);

void machine_apply(struct machine_state *machine, const struct fact *fact);

/* Adds the task if it is new. The pointer is valid until the next is added. */
struct task_state *machine_task(struct machine_state *machine, int32_t id);

/* For whoever reads @tasks: it may be of an earlier epoch. False if it died long ago, and is no longer listed. */
bool machine_renew(struct machine_state *machine, struct task_state *task);

/* Is its @since only when a dump of all tasks found it asleep? */
bool task_was_found_asleep(const struct vocabulary *vocabulary, const struct task_state *task);

static inline int32_t task_id_on(uint16_t cpu, int32_t task)
{
	enum { FIRST_IDLE_ID = -16 };

	return task ? task : FIRST_IDLE_ID - cpu;
}

static inline bool task_is_idle(const struct task_state *task)
{
	return task->id < 0;
}

static inline int32_t task_shown_id(const struct task_state *task)
{
	return MAX(task->id, 0);
}

/* Or interrupted there. */
static inline bool task_is_in_user(const struct task_state *task)
{
	return task->is_in_user && (!task->modes.stack.count || mode_is_interrupt(task->modes.stack.at[0].mode));
}

static inline bool task_is_interrupted(const struct task_state *task)
{
	return task->modes.stack.count && mode_is_interrupt(vec_last(task->modes.stack)->mode);
}
