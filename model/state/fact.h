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
	FACT_IDLE,	/* CPU @other enters the state @value */
	FACT_FREQUENCY, /* CPU @other runs at @value kHz */
	FACT_ENTER,	/* the actor enters @mode, called @label */
	FACT_LEAVE,	/* @value is a system call's result */
	FACT_CALL,	/* the function @label, at depth @other, or at DEPTH_UNTOLD in user space */
	FACT_RETURN,
	FACT_LOSS, /* @value says whether the scheduler's events may be among those lost */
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

enum { NO_PRIORITY = INT16_MIN, NO_LABEL = 0, DEPTH_UNTOLD = -1 };

struct fact {
	struct position position;
	uint64_t value;
	int32_t actor; /* the task that was running */
	int32_t task, other;
	uint32_t label;
	int16_t priority, other_priority;
	uint16_t cpu, source;
	uint8_t kind, mode, status;
};

static inline bool mode_is_interrupt(unsigned mode)
{
	return mode == MODE_SOFTIRQ || mode == MODE_HARDIRQ || mode == MODE_TIMER;
}

extern const char *const mode_names[MODE_COUNT], *const status_names[STATUS_COUNT];
