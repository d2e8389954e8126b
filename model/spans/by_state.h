/* The spans that the state of the system has: wakeups, system calls, interrupts, work items and functions. */
#pragma once

#include "model/spans/pair.h"
#include "model/state/gleaning.h"

/* The bits of the modes that are of this kind. */
static inline unsigned span_kind_modes(enum span_kind kind)
{
	return kind == SPAN_SYSCALL    ? 1U << MODE_SYSCALL
	       : kind == SPAN_IRQ      ? 1U << MODE_SOFTIRQ | 1U << MODE_HARDIRQ | 1U << MODE_TIMER
	       : kind == SPAN_WORK     ? 1U << MODE_WORK
	       : kind == SPAN_FUNCTION ? 1U << MODE_FUNCTION
				       : 0;
}

static inline struct pair pair_of_activity(const struct task_state *task, const struct activity *activity,
					   const struct fact *end)
{
	return (struct pair){ activity->began, end->position, PART_UNKNOWN, (int64_t)end->value, task_shown_id(task),
			      activity->label, end->cpu,      end->source,  activity->mode };
}

/* The @vocabulary is narrowed to that kind's modes. @gleaning may be NULL. False if it was stopped. */
bool pair_by_state(struct vocabulary *vocabulary, struct gleaning *gleaning, enum span_kind kind,
		   const struct pair_sink *sink, const struct progress *progress);

/* Are switches among the @types, in a recording that left some out by a filter or a choice of CPUs? May take a pass. */
bool types_lack_switches(struct trace *trace, const struct filter *types, const struct progress *progress);

/*
 * May a CPU that was not recorded have taken the waiting task, and run it? There is a sign of that if the task turns up
 * on another CPU than it awaited, or if that CPU @went_idle in the meantime.
 */
bool wait_has_strayed(const struct machine_state *machine, uint16_t awaited_cpu, uint16_t cpu, bool went_idle);
