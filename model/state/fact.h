/* What one event means for the state of the system, whatever it is called and whatever format it is in. */
#pragma once

#include "model/position.h"

enum fact_kind {
	FACT_NONE,
	FACT_SWITCH,	/* @task leaves, as @status with the letters @label; @other comes in */
	FACT_WAKEUP,	/* @task, onto CPU @value */
	FACT_MIGRATION, /* @task, from CPU @other to CPU @value */
	FACT_FORK,	/* @other makes @task */
	FACT_EXEC,	/* the thread @other takes the id @task */
	FACT_EXIT,
	FACT_PRIORITY,
	FACT_ASLEEP,	/* a dump of all tasks finds @task so, since some time before */
	FACT_WAKING,	/* @task, which last ran on CPU @value, is about to be woken */
	FACT_IDLE,	/* CPU @other enters the state @value */
	FACT_FREQUENCY, /* CPU @other runs at @value kHz */
	FACT_ENTER,	/* the actor enters @mode, called @label; @other is a raw system call's number */
	FACT_LEAVE,	/* @value is a system call's result */
	FACT_CALL,	/* the function @label, at depth @other, or at DEPTH_UNTOLD in user space */
	FACT_RETURN,	/* @value is the duration that the kernel tells */
	FACT_LOSS,	/* @value has the gap_kind bits of the events that may be lost */
	FACT_HOLE,	/* only listeners get these: a cut has left out an event here */
	FACT_KIND_COUNT
};

enum mode { MODE_SYSCALL, MODE_WORK, MODE_SOFTIRQ, MODE_HARDIRQ, MODE_TIMER, MODE_FUNCTION, MODE_COUNT };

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
enum fact_sign {
	SIGN_PARKS = 1,		 /* a thread that is bound to the CPU stops, as they all do before it goes offline */
	SIGN_IN_SOFTIRQ = 2,	 /* by the event's flags; */
	SIGN_NOT_IN_SOFTIRQ = 4, /* an event without flags has neither */
	SIGN_64_BIT = 8,	 /* a system call's arguments are those of such a program */
	SIGN_32_BIT = 16,
	SIGN_DIES_OR_PARKS = 32,
	SIGN_IN_HARDIRQ = 64,
};

struct fact {
	struct position position;
	uint64_t value;
	int32_t actor; /* the task that was running */
	int32_t task, other;
	uint32_t label;
	uint32_t compat_label; /* of a system call, if a 32-bit program on a 64-bit kernel made it */
	int16_t priority, other_priority;
	uint16_t cpu, source;
	uint8_t kind, mode, status, signs;
};

/* Every vocabulary that follows the tasks has these, whichever modes it is narrowed to. */
static inline bool fact_is_of_scheduler(enum fact_kind kind)
{
	return kind >= FACT_SWITCH && kind <= FACT_ASLEEP;
}

static inline bool status_is_asleep(unsigned status)
{
	return status == STATUS_SLEEPING || status == STATUS_UNINTERRUPTIBLE;
}

static inline bool mode_is_interrupt(unsigned mode)
{
	return mode == MODE_SOFTIRQ || mode == MODE_HARDIRQ || mode == MODE_TIMER;
}

extern const char *const mode_names[MODE_COUNT], *const status_names[STATUS_COUNT];
