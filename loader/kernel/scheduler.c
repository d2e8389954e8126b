#include "loader/kernel/scheduler.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/text/text.h"

enum { HIGHEST_REAL_TIME = 99, LAST_PRIORITY = 139 };

struct short_text priority_text(int priority)
{
	struct short_text shown = { "" };

	if (priority == -1)
		snprintf(shown.text, sizeof(shown.text), "deadline");
	else if (priority_is_real_time(priority))
		snprintf(shown.text, sizeof(shown.text), "RT %d", HIGHEST_REAL_TIME - priority);
	else if (priority >= FIRST_FAIR_PRIORITY && priority <= LAST_PRIORITY)
		snprintf(shown.text, sizeof(shown.text), "nice %d", priority - USUAL_PRIORITY);
	return shown;
}

/* @patterns are globs, and end with NULL. */
static bool matches_any(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, name, 0) == 0)
			return true;
	return false;
}

#define MATCHES(name, ...) matches_any(name, (const char *const[]){ __VA_ARGS__, NULL })

bool thread_is_kernel_service(const char *name)
{
	return thread_runs_softirqs(name) ||
	       MATCHES(name, "migration/*", "rcu?/*", "rcuo?/*", "rcu_*", "irq_work/*", "idle_inject/*", "watchdog/*",
		       "watchdogd", "psimon", "sugov:*", "posixcputmr/*", "kworker/*");
}

bool thread_runs_softirqs(const char *name)
{
	return MATCHES(name, "ksoftirqd/*", "ktimers/*", "ktimersoftd/*", "irq/*", "napi/*");
}

struct slice thread_plain_name(const char *name)
{
	struct slice rest = slice_of(name);

	/* A rescuer is called kworker/R- and its queue's name everywhere. */
	if (slice_eat(&rest, "kworker/") && !slice_eat(&rest, "R-"))
		return (struct slice){ name, strcspn(name, "-+") };
	return slice_of(name);
}

bool thread_serves_device(const char *name)
{
	return MATCHES(name, "irq/*");
}

enum interrupt_origin origin_of_softirq(const char *name)
{
	if (MATCHES(name, "NET_RX", "NET_TX"))
		return ORIGIN_NETWORK;
	if (MATCHES(name, "BLOCK", "IRQ_POLL", "BLOCK_IOPOLL"))
		return ORIGIN_BLOCK;
	if (MATCHES(name, "TIMER", "HRTIMER"))
		return ORIGIN_TIMER;
	return MATCHES(name, "TASKLET", "HI") ? ORIGIN_DEVICE : ORIGIN_KERNEL;
}

enum interrupt_origin origin_of_hardirq(const char *name)
{
	if (MATCHES(name, "local_timer", "arch_timer*", "timer", "riscv-timer", "twd", "Timer broadcast*"))
		return ORIGIN_TIMER;
	if (MATCHES(name, "call_function*", "reschedule", "irq_work", "*IPI*", "* interrupts", "x86_platform_ipi"))
		return ORIGIN_KERNEL;
	return ORIGIN_DEVICE;
}

bool timer_is_programs_own(const char *name)
{
	return MATCHES(name, "posix_timer_fn", "timerfd_tmrproc", "it_real_fn");
}

bool syscall_only_sleeps(const char *name)
{
	return MATCHES(name, "nanosleep", "clock_nanosleep*");
}

bool syscall_may_send(const char *name)
{
	/* The last is a call of which only the number is known, as in a text. */
	return MATCHES(name, "send*", "write", "writev", "splice", "connect", "shutdown", "close", "socketcall",
		       "syscall_*");
}

bool function_only_schedules(struct slice name)
{
	SCOPED(text) copy = { 0 };

	text_add(&copy, name);
	return MATCHES(text_terminated(&copy), "*trace_event_*", "*perf_trace_*", "__traceiter_*", "*_trigger*",
		       "*trace_stack", "__schedule", "schedule", "schedule_preempt_disabled", "__switch_to",
		       "finish_task_switch*");
}
