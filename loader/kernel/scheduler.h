/* What Linux's priorities mean, and what its own threads, timers and softirqs are called. */
#pragma once

#include "base/text/number.h"

/* The classes are in the order of their right to a CPU. */
enum sched_class { CLASS_DEADLINE, CLASS_REAL_TIME, CLASS_FAIR, CLASS_IDLE };

enum {
	STOPPER_PRIORITY = 0, /* the thread that moves tasks has it, and outranks even the deadline class */
	FIRST_FAIR_PRIORITY = 100,
	USUAL_PRIORITY = 120,
};

/* A priority that is out of range, as one that is not known is, counts as an ordinary task's. */
static inline enum sched_class class_of_priority(int priority)
{
	if (priority == -1)
		return CLASS_DEADLINE;
	return priority >= 0 && priority < FIRST_FAIR_PRIORITY ? CLASS_REAL_TIME : CLASS_FAIR;
}

static inline bool priority_is_real_time(int priority)
{
	return class_of_priority(priority) < CLASS_FAIR;
}

/*
 * Should a task of priority @a take the CPU from one of @b at once? Ordinary tasks share, whatever their nice values.
 */
static inline bool priority_outranks(int a, int b)
{
	return priority_is_real_time(a) && b != STOPPER_PRIORITY && (!priority_is_real_time(b) || a < b);
}

/* Returns "RT 80", "nice -5" or "deadline", as people set them; or an empty text if it is out of range. */
struct short_text priority_text(int priority);

/* Is it one of the kernel's threads that have a real-time priority, and that sleep until they are given work? */
bool thread_is_kernel_service(const char *name);

/* Does this thread run softirqs as its own work, so that they wait for it to get a CPU? */
bool thread_runs_softirqs(const char *name);

/* Is it the thread of a device's interrupt? That is woken just after the interrupt's handler has returned. */
bool thread_serves_device(const char *name);

/* Returns the name without the work queue's, which /proc adds to that of a kernel worker and events do not. */
struct slice thread_plain_name(const char *name);

/* What the name of a softirq or of an interrupt's handler tells of where it came from. */
enum interrupt_origin { ORIGIN_DEVICE, ORIGIN_BLOCK, ORIGIN_NETWORK, ORIGIN_TIMER, ORIGIN_KERNEL };

enum interrupt_origin origin_of_softirq(const char *name);
enum interrupt_origin origin_of_hardirq(const char *name);

/* The timers that give a class its budget back. */
#define DEADLINE_TIMER "dl_task_timer"
#define CFS_PERIOD_TIMER "sched_cfs_period_timer"
#define CFS_SLACK_TIMER "sched_cfs_slack_timer"

/* A task arms this timer itself, just before it sleeps. */
#define SLEEPER_TIMER "hrtimer_wakeup"

/* Is it a timer that a program has set, and that may be armed again by the kernel or by another thread? */
bool timer_is_programs_own(const char *name);

bool syscall_only_sleeps(const char *name);

/* Does the call send on a socket, so that over the loopback device it runs the receiver's softirq too? */
bool syscall_may_send(const char *name);

/* Is it one of the functions that top every sleeping task's stack: the tracer's, or the scheduler's own? */
bool function_only_schedules(struct slice name);
