/* The spans that the state of the system has: wakeups, system calls, interrupts, work items and functions. */
#pragma once

#include "model/spans/span_kinds.h"
#include "model/state/sched_cache.h"

/* The one place where a system state's changes become spans, for a pass and for a single event alike. */
struct span_watcher {
	const struct span_sink *sink;
	struct event_map *event_map;
	struct formatter *formatter; /* to name a wakeup span after its task; may be NULL */
	uint16_t source;
	const struct span_kind *kind;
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
bool find_spans_by_state(struct event_map *event_map, struct sched_cache *sched_cache, const struct span_kind *kind,
			 bool is_first_pass, const struct span_sink *sink, const struct progress *progress);
