/* What one event means for the state of the system, whatever it is called and whatever format it is in. */
#pragma once

#include "model/order/position.h"

enum state_event_kind {
	STATE_NONE,
	STATE_SWITCH,	 /* @task leaves, as @status with the letters @label; @other comes in */
	STATE_WAKEUP,	 /* @task, onto CPU @value */
	STATE_MIGRATION, /* @task, from CPU @other to CPU @value */
	STATE_FORK,	 /* @other makes @task */
	STATE_EXEC,	 /* the thread @other takes the id @task */
	STATE_EXIT,
	STATE_PRIORITY,
	STATE_ASLEEP,	 /* a dump of all tasks finds @task so, since some time before */
	STATE_WAKING,	 /* @task, which last ran on CPU @value, is about to be woken */
	STATE_IDLE,	 /* CPU @other enters the state @value */
	STATE_FREQUENCY, /* CPU @other runs at @value kHz */
	STATE_ENTER,	 /* the actor enters @exec_context, called @label; @other is a raw system call's number */
	STATE_LEAVE,	 /* @value is a system call's result */
	STATE_CALL,	 /* the function @label, at depth @other, or at DEPTH_UNTOLD in user space */
	STATE_RETURN,	 /* @value is the duration that the kernel tells */
	STATE_LOSS,	 /* @value has the gap_kind bits of the events that may be lost */
	STATE_HOLE,	 /* only listeners get these: a cut has left out an event here */
	STATE_KIND_COUNT
};

enum exec_context { EXEC_SYSCALL, EXEC_WORK, EXEC_SOFTIRQ, EXEC_HARDIRQ, EXEC_TIMER, EXEC_FUNCTION, EXEC_COUNT };

enum status {
	STATUS_UNKNOWN,
	STATUS_RUNNING,
	STATUS_RUNNABLE,
	STATUS_SLEEPING,
	STATUS_UNINTERRUPTIBLE,
	STATUS_DEAD,
	STATUS_COUNT
};

enum { NO_PRIORITY = INT16_MIN, NO_LABEL = 0, DEPTH_UNTOLD = -1, NUMBER_UNTOLD = -1 };

/* What else an event shows. */
enum state_event_sign {
	SIGN_PARKS = 1,		 /* a thread that is bound to the CPU stops, as they all do before it goes offline */
	SIGN_IN_SOFTIRQ = 2,	 /* by the event's flags; */
	SIGN_NOT_IN_SOFTIRQ = 4, /* an event without flags has neither */
	SIGN_64_BIT = 8,	 /* a system call's arguments are those of such a program */
	SIGN_32_BIT = 16,
	SIGN_DIES_OR_PARKS = 32,
	SIGN_IN_HARDIRQ = 64,
};

struct state_event {
	struct position position;
	uint64_t value;
	int32_t actor; /* the task that was running */
	int32_t task, other;
	uint32_t label;
	uint32_t compat_label; /* of a system call, if a 32-bit program on a 64-bit kernel made it */
	int16_t priority, other_priority;
	uint16_t cpu, source;
	uint8_t kind, exec_context, status, signs;
};

/* Every event map that follows the tasks has these, whichever contexts it is narrowed to. */
static inline bool state_event_is_of_scheduler(enum state_event_kind kind)
{
	return kind >= STATE_SWITCH && kind <= STATE_ASLEEP;
}

static inline bool status_is_asleep(unsigned status)
{
	return status == STATUS_SLEEPING || status == STATUS_UNINTERRUPTIBLE;
}

static inline bool exec_context_is_interrupt(unsigned exec_context)
{
	return exec_context == EXEC_SOFTIRQ || exec_context == EXEC_HARDIRQ || exec_context == EXEC_TIMER;
}

extern const char *const exec_context_names[EXEC_COUNT], *const status_names[STATUS_COUNT];
