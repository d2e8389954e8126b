/* The causes that a piece of a task's time can have. docs/causes.md says what each means, and on what evidence. */
#pragma once

#include <stdbool.h>

enum cause {
	CAUSE_RUNNING,
	CAUSE_INTERRUPTS,
	CAUSE_CPU_BUSY,
	CAUSE_NOT_PREEMPTED,
	CAUSE_PRIORITY_INVERSION,
	CAUSE_RT_THROTTLING,
	CAUSE_DEADLINE_THROTTLING,
	CAUSE_CFS_THROTTLING,
	CAUSE_TIMER,
	CAUSE_LATE_TIMER,
	CAUSE_WAKEUP,
	CAUSE_IO,
	CAUSE_NETWORK,
	CAUSE_LOCK,
	CAUSE_SLEEP,
	CAUSE_UNKNOWN,
	CAUSE_IDLE_CPU, /* only a finding has this: a CPU was idle while the task waited for another */
	CAUSE_COUNT
};

/* These are the names in JSON, which users rely on. */
static inline const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSE_COUNT] = { "running",
							"interrupts",
							"cpu-busy",
							"not-preempted",
							"priority-inversion",
							"rt-throttling",
							"deadline-throttling",
							"cfs-throttling",
							"timer",
							"late-timer",
							"wakeup",
							"io",
							"network",
							"lock",
							"sleep",
							"unknown",
							"idle-cpu" };

	return names[cause];
}

static inline bool cause_is_throttling(enum cause cause)
{
	return cause >= CAUSE_RT_THROTTLING && cause <= CAUSE_CFS_THROTTLING;
}

/* Is it a wait behind another task? */
static inline bool cause_has_holder(enum cause cause)
{
	return cause >= CAUSE_CPU_BUSY && cause <= CAUSE_PRIORITY_INVERSION;
}

/* Is it a sleep for something other than a time, where the path ends? */
static inline bool cause_is_blocking(enum cause cause)
{
	return cause >= CAUSE_IO && cause <= CAUSE_SLEEP;
}
