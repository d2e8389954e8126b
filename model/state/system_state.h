/*
 * The state of one traced system, and how each state event changes it: who runs, who waits, and inside what.
 *
 * What is not known says so. A gap begins a new epoch, in which all that was known of the tasks that are not seen
 * running is forgotten. A later state event may also show that a status was wrong, or settle one that was open: the
 * first pass tells its observer of such revisions, and a replay applies them from the moment that the status began.
 *
 * The rules are in scheduling.c, contexts.c and holes.c. system_state_save() and system_state_load() are in
 * saved_state.h.
 */
#pragma once

#include "base/containers/idmap.h"
#include "model/coverage/coverage.h"

enum { NO_SLOT = UINT32_MAX, NOT_IDLE = -1, IDLE_UNKNOWN = -2 };

struct context_frame {
	struct position began;
	uint32_t label;
	union {
		uint16_t depth;	      /* of a function */
		uint16_t syscall_key; /* from its number; 0 if that is not told */
	};
	uint8_t exec_context;
	bool is_interrupt : 1;	/* also a work item that a softirq runs */
	bool is_incomplete : 1; /* some of its time off the CPU, or of its callees, is not known */
	/* Only in a pass from the start. */
	int64_t off_cpu_before, time_in_callees;
};

/* The innermost last. It is a VEC with narrow counts, as every task has two. */
struct context_frames {
	struct context_frame *at;
	uint32_t count, capacity;
};

enum abi { ABI_UNKNOWN, ABI_NATIVE, ABI_COMPAT };

struct task_state {
	int32_t id;		/* each CPU's idle task has a negative one of its own */
	int32_t parent;		/* 0 if it is not known */
	struct position since;	/* the event that gave it its status */
	struct position wakeup; /* if it @has_wakeup */
	uint32_t prev_state, epoch;
	uint32_t death;	     /* its place among those that died, from 1 */
	uint32_t generation; /* how many times its id has been taken anew; only in a pass from the start */
	int16_t priority;
	uint16_t cpu; /* that it runs on, waits for, or last ran on */
	uint8_t status;
	/* It left its CPU in this status, just after a sched_waking. So it is not yet known whether it sleeps. */
	uint8_t doubtful_sleep;
	uint8_t abi;
	/* Its wait is a wakeup span. One that is preempted on its way to sleep gets its wakeup while it waits. */
	bool has_wakeup : 1;
	bool is_in_user : 1;	   /* when it has no contexts */
	bool has_early_wakeup : 1; /* which may be for the sleep that it is about to begin */
	bool is_vouched_for : 1;   /* an event has shown that it has not run elsewhere since it left its CPU */
	bool may_be_interrupted : 1;
	bool is_off_cpu : 1;	   /* though its status is not known; only in a pass from the start */
	bool was_found_asleep : 1; /* its @since is only when a dump of all tasks found it so */
	bool is_exiting : 1;
	bool is_changed : 1;
	struct context_frames contexts, calls;
	int64_t off_cpu; /* in all; only in a pass from the start */
};

struct cpu_state {
	uint32_t running;	   /* a slot in @tasks, or NO_SLOT if that is not known */
	int32_t previous;	   /* who may still make events while the switch is completed */
	struct position confirmed; /* just after its latest state event of the scheduler's that was not in doubt */
	int64_t went_idle;
	int32_t idle_state;
	uint32_t frequency; /* in kHz; 0 if it is not known */
	bool is_recorded;
	bool is_contradicted; /* what hid some of its switches may hide more, until the next is seen */
	bool has_parked;
	/* Only in a pass from the start. */
	uint64_t switches, contradictions;
};

/* Any may be NULL. A NULL @by means that the end was not seen, so that the length is not known. */
struct observer {
	void (*status_ended)(void *context, const struct task_state *task, const struct state_event *by);
	void (*context_frame_ended)(void *context, const struct task_state *task, const struct context_frame *frame,
				    const struct state_event *by);
	void (*end_unmatched)(void *context, const struct state_event *end);
	/* @task is still the one that had the id before. */
	void (*task_born)(void *context, const struct task_state *task, const struct state_event *fork);
	void (*status_revised)(void *context, const struct revision *revision);
	void *context;
};

struct system_state {
	const struct coverage *coverage;
	struct coverage *learning; /* the same, in the pass that adds the gaps that it finds; else NULL */
	VEC(struct cpu_state) cpus;
	struct idmap slots; /* of tasks, by id */
	VEC(struct task_state) tasks;
	VEC(uint32_t) changed; /* since the last checkpoint */
	uint32_t epoch, deaths;
	uint32_t contradicted_cpus;
	size_t holes_passed;
	struct observer observer;
};

void system_state_init(struct system_state *system, const struct coverage *coverage);
void system_state_free(struct system_state *system);

/* These two keep the memory of a system state, which may also be all zeros, and drop its observer. */
void system_state_reset(struct system_state *system, const struct coverage *coverage);
void system_state_copy(struct system_state *system, const struct system_state *from);

/* It leaves the coverage's holes to the caller: see replay_apply(). */
void system_state_apply(struct system_state *system, const struct state_event *event);

/* After the last state event, at @end: what no later state event can now confirm becomes unknown. */
void system_state_finish(struct system_state *system, const struct position *end);

/* For a state that was saved before the revisions were known. */
void system_state_revise_tasks(struct system_state *system);

/* Adds the task if it is new. The pointer is valid until the next is added. */
struct task_state *system_state_task(struct system_state *system, int32_t id);

/* NULL if it has not been seen. */
struct task_state *system_state_find_task(struct system_state *system, int32_t id);

/* For whoever reads @tasks: it may be of an earlier epoch. False if it died long ago, and is no longer listed. */
bool system_state_renew(struct system_state *system, struct task_state *task);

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

/* It is runnable by a wakeup, not by being preempted. */
static inline bool task_is_woken(const struct task_state *task)
{
	return task->has_wakeup && position_equal(&task->wakeup, &task->since);
}

/* An interrupt that came in user space does not change that. */
static inline bool task_is_in_user(const struct task_state *task)
{
	return task->is_in_user && (!task->contexts.count || task->contexts.at[0].is_interrupt);
}

static inline bool task_is_interrupted(const struct task_state *task)
{
	return task->contexts.count && vec_last(task->contexts)->is_interrupt;
}
