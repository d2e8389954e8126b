/*
 * The state in which a task leaves its CPU at a switch. The bits of sched_switch's prev_state differ between kernels,
 * and only the letters that the kernel gives them ("S", "D") are stable. So a value is looked up in the recording's own
 * table of flags, and the flags that it has are known by their letters.
 */
#pragma once

#include "loader/kernel/event_rules.h"

enum prev_state {
	PREV_STATE_UNKNOWN,
	PREV_STATE_RUNNABLE,	    /* R */
	PREV_STATE_SLEEPING,	    /* S, I, T, t, and any letter that has no other meaning here */
	PREV_STATE_UNINTERRUPTIBLE, /* D */
	PREV_STATE_PARKED,	    /* P */
	PREV_STATE_DEAD,	    /* X, Z, x */
	PREV_STATE_DEAD_OR_PARKED,  /* x in a text */
	PREV_STATE_NONE,	    /* no task leaves: the event is the second record of a switch */
};

/*
 * Reads @field, which is the one in SLOT_NAME of a STATE_SWITCH @rule. The answer depends only on the type and on the
 * field's value, so hot code should remember it. Any thread may call this.
 */
enum prev_state prev_state_read(const struct event_rule *rule, const struct event_type *type, const struct field *field,
				struct slice payload);

/* Takes the flags of one of perf's switch records. Returns PREV_STATE_NONE for a switch in. */
enum prev_state prev_state_of_perf_switch(uint64_t misc);
