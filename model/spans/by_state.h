/* The spans that the state of the system has: wakeups, system calls, interrupts, work items and functions. */
#pragma once

#include "model/spans/span.h"
#include "model/state/sched_cache.h"

static inline enum span_kind span_kind_of_context(enum exec_context exec_context)
{
	static const enum span_kind kinds[EXEC_COUNT] = {
		[EXEC_SYSCALL] = SPAN_SYSCALL, [EXEC_WORK] = SPAN_WORK, [EXEC_SOFTIRQ] = SPAN_IRQ,
		[EXEC_HARDIRQ] = SPAN_IRQ,     [EXEC_TIMER] = SPAN_IRQ, [EXEC_FUNCTION] = SPAN_FUNCTION,
	};

	return kinds[exec_context];
}

/* The bits of the contexts that are of this kind. */
unsigned span_kind_contexts(enum span_kind kind);

/* The one place where a system state's changes become spans, for a pass and for a single event alike. */
struct span_watcher {
	const struct span_sink *sink;
	struct event_map *event_map;
	struct formatter *formatter; /* to name a wakeup span after its task; may be NULL */
	uint16_t source;
	bool wants_wakeups;
	unsigned contexts; /* a bit for each that is wanted */
	struct system_state *system;
};

/* It becomes the observer of its system state. */
void span_watcher_start(struct span_watcher *watcher);

/* For an observer that is told that @event, which may be NULL, has ended the task's status. */
static inline bool wakeup_span_ends(const struct task_state *task, const struct state_event *event)
{
	return task->has_wakeup && event && event->kind == STATE_SWITCH && event->other == task->id;
}

/* The @event_map is narrowed to that kind's contexts. @sched_cache may be NULL. False if it was stopped. */
bool find_spans_by_state(struct event_map *event_map, struct sched_cache *sched_cache, enum span_kind kind,
			 bool is_first_pass, const struct span_sink *sink, const struct progress *progress);
