/* What one event means for the state of the system, whatever it is called and whatever format it is in. */
#pragma once

#include "loader/kernel/event_rules.h"
#include "model/order/position.h"

/* Cuts store these numbers, so they never change. */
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

/* The bits of a state event's @signs: hints that only some events give. */
enum state_event_sign {
	SIGN_PARKS = 1,		 /* a per-CPU thread parks, as they all do before the CPU goes offline */
	SIGN_IN_SOFTIRQ = 2,	 /* the event's flags say so */
	SIGN_NOT_IN_SOFTIRQ = 4, /* they say not; an event without flags has neither bit */
	SIGN_64_BIT = 8,	 /* a system call's arguments look like a 64-bit program's */
	SIGN_32_BIT = 16,	 /* they look like a 32-bit program's */
	SIGN_DIES_OR_PARKS = 32, /* the switch does not tell which of the two */
	SIGN_IN_HARDIRQ = 64,
	SIGN_OF_TRACER = 128, /* a wakeup tracer has written it */
};

/* enum state_event_kind says what the members mean for each kind. */
struct state_event {
	struct position position;
	uint64_t value;
	int32_t actor; /* the task that was running */
	int32_t task, other;
	uint32_t label;
	uint32_t compat_label; /* the system call's label if a 32-bit program made it */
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
