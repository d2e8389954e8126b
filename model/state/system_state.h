/*
 * The state of one traced system, and how each state event changes it: who runs, who waits, and inside what.
 *
 * What is not known says so. A gap begins a new epoch, in which all that was known of the tasks that are not seen
 * running is forgotten. A later state event may also show that a status was wrong, or settle one that was open: the
 * first pass tells its observer of such revisions, and a replay applies them from the moment that the status began.
 *
 * The rules are in scheduling.c, contexts.c, latency_tracer.c and holes.c. system_state_save() and system_state_load()
 * are in saved_state.h.
 */
#pragma once

#include "base/containers/idmap.h"
#include "model/coverage/coverage.h"

enum { NO_SLOT = UINT32_MAX, NOT_IDLE = -1, IDLE_UNKNOWN = -2 };

/* One context or function call that a task is inside. */
struct context_frame {
	struct position began;
	uint32_t label;
	union {
		uint16_t depth;	      /* of a function */
		uint16_t syscall_key; /* the system call's number plus 1; 0 if that is not told */
	};
	uint8_t exec_context;
	bool is_interrupt : 1;	/* also set for a work item that a softirq runs */
	bool is_incomplete : 1; /* some of its time off the CPU, or of its callees, is not known */
	/* These two are right only in a pass from the start, as checkpoints leave them out. */
	int64_t off_cpu_before, time_in_callees;
};

/* A stack of frames, with the innermost last. It is a VEC with narrow counts, as every task has two. */
struct context_frames {
	struct context_frame *at;
	uint32_t count, capacity;
};

/* Which table of system call numbers a task uses. */
enum abi { ABI_UNKNOWN, ABI_NATIVE, ABI_COMPAT };

struct task_state {
	int32_t id;		/* each CPU's idle task has a negative one of its own */
	int32_t parent;		/* 0 if it is not known */
	struct position since;	/* the event that gave it its status */
	struct position wakeup; /* if it @has_wakeup */
	uint32_t prev_state, epoch;
	uint32_t death;	     /* its place in the order of deaths, from 1 */
	uint32_t generation; /* how many times its id has been taken anew; only in a pass from the start */
	int16_t priority;
	uint16_t cpu; /* the CPU that it runs on, waits for, or last ran on */
	uint8_t status;
	/* If not 0, it left its CPU in this status just after a sched_waking, and may not be asleep at all. */
	uint8_t doubtful_sleep;
	uint8_t abi;
	/* Its wait counts as a wakeup span. A task preempted on its way to sleep is woken while it waits. */
	bool has_wakeup : 1;
	bool is_in_user : 1;	   /* it is in user space whenever it has no contexts */
	bool has_early_wakeup : 1; /* it was woken while running, perhaps from its coming sleep */
	bool is_vouched_for : 1;   /* an event has shown that it has not run elsewhere since it left its CPU */
	bool may_be_interrupted : 1;
	bool is_off_cpu : 1;	   /* known, though its status is not; only in a pass from the start */
	bool was_found_asleep : 1; /* its @since is only when a dump of all tasks found it so */
	bool is_exiting : 1;
	bool is_changed : 1;
	struct context_frames contexts, calls;
	int64_t off_cpu; /* its total time off the CPU; only in a pass from the start */
};

struct cpu_state {
	uint32_t running;	   /* a slot in @tasks, or NO_SLOT if that is not known */
	int32_t previous;	   /* the task that left, whose calls go on until the switch is complete */
	struct position confirmed; /* just after its last scheduler event that was not in doubt */
	int64_t went_idle;
	int32_t idle_state;
	uint32_t frequency; /* in kHz; 0 if it is not known */
	bool is_recorded;
	bool is_contradicted; /* a gap is open: switches are missing, until the next one is seen */
	bool has_parked;
	/* These two are right only in a pass from the start. */
	uint64_t switches, contradictions;
};

/*
 * What a system state reports as it changes. Any function may be NULL. A NULL @by means that the end was not seen, so
 * that the length is not known.
 */
struct observer {
	void (*status_ended)(void *context, const struct task_state *task, const struct state_event *by);
	void (*context_frame_ended)(void *context, const struct task_state *task, const struct context_frame *frame,
				    const struct state_event *by);
	void (*end_unmatched)(void *context, const struct state_event *end);
	/* The event is the entry or the exit of a call, and does not tell whose. */
	void (*call_has_no_task)(void *context, const struct state_event *event);
	/* @task is still the one that had the id before. */
	void (*task_born)(void *context, const struct task_state *task, const struct state_event *fork);
	void (*status_revised)(void *context, const struct revision *revision);
	void *context;
};

/* A task has come to this CPU while it was inside something. */
struct arrival {
	struct position position;
	uint16_t cpu;
};

struct system_state {
	const struct coverage *coverage;
	struct coverage *learning; /* @coverage, in the pass that adds the gaps that it finds; else NULL */
	VEC(struct cpu_state) cpus;
	struct idmap slots; /* indexes @tasks by id */
	VEC(struct task_state) tasks;
	VEC(uint32_t) changed; /* the slots of the tasks changed since the last checkpoint */
	/* This heap saves begin_epoch() a look at every CPU. It is kept up only while epochs are frequent. */
	VEC(struct arrival) arrivals;
	bool knows_arrivals;
	uint32_t epoch, deaths;
	uint32_t contradicted_cpus;
	size_t holes_passed;
	struct observer observer;
};

void system_state_init(struct system_state *system, const struct coverage *coverage);
void system_state_free(struct system_state *system);

/* These two reuse the memory of @system, which may also be all zeros, and drop its observer. */
void system_state_reset(struct system_state *system, const struct coverage *coverage);
void system_state_copy(struct system_state *system, const struct system_state *from);

/* This does not take the coverage's holes; replay_apply() does both. */
void system_state_apply(struct system_state *system, const struct state_event *event);

/* Call this after the last state event, at @end. What no later event can now confirm becomes unknown. */
void system_state_finish(struct system_state *system, const struct position *end);

/* Returns the time before which no event that is yet to come can change anything. The state has all up to @now. */
int64_t system_state_settled_until(const struct system_state *system, int64_t now);

/* Applies the coverage's revisions to a state that was saved before they were known. */
void system_state_revise_tasks(struct system_state *system);

/* Adds the task if it is new. The pointer is valid until the next is added. */
struct task_state *system_state_task(struct system_state *system, int32_t id);

/* Returns NULL if the task has not been seen. */
struct task_state *system_state_find_task(struct system_state *system, int32_t id);

/*
 * A new epoch is applied to each task only when it is next touched, so whoever reads @tasks directly must call this
 * first, unless the task is a CPU's running one. Returns false if the task died long ago, and is no longer listed.
 */
bool system_state_renew(struct system_state *system, struct task_state *task);

/* Every idle task has id 0 in events, so the state gives each CPU's a negative id instead. */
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

/* Did its wait begin with a wakeup, and not with a preemption? */
static inline bool task_is_woken(const struct task_state *task)
{
	return task->has_wakeup && position_equal(&task->wakeup, &task->since);
}

/* A task that is interrupted in user space still counts as being there. */
static inline bool task_is_in_user(const struct task_state *task)
{
	return task->is_in_user && (!task->contexts.count || task->contexts.at[0].is_interrupt);
}

static inline bool task_is_interrupted(const struct task_state *task)
{
	return task->contexts.count && vec_last(task->contexts)->is_interrupt;
}
