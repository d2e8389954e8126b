/* Finds the spans that follow from the system state: waits, sleeps, system calls, interrupts, work and functions. */
#pragma once

#include "model/spans/digests.h"
#include "model/spans/span_kinds.h"
#include "model/state/replay.h"

/* A watcher turns a system state's changes into spans. A whole pass and the lookup of one event both use it. */
struct span_watcher {
	const struct span_sink *sink;
	struct event_map *event_map;
	struct formatter *formatter;	  /* to name a wait after its task; may be NULL */
	const struct digest_log *digests; /* NULL unless the sink has keys */
	uint16_t source;
	bool has_calls_without_task; /* so far */
	const struct span_kind *kind;
	struct system_state *system;
	VEC(struct absence) absences; /* by the task's slot; only for task_time_spans */
};

/* Makes the watcher the observer of its system state. */
void span_watcher_start(struct span_watcher *watcher);

/* Returns true if @event, which has just ended the task's status, is the switch in after a wakeup. It may be NULL. */
static inline bool wakeup_span_ends(const struct task_state *task, const struct state_event *event)
{
	return task->has_wakeup && event && event->kind == STATE_SWITCH && event->other == task->id;
}

/* Returns which state events a pass needs for that kind. */
struct event_map_scope scope_for_state(const struct span_kind *kind);

/*
 * Gives every span of that kind to @sink. @event_map must have the kind's scope. The first pass also finds
 * the gaps. Returns false if it was stopped.
 */
bool find_spans_by_state(struct event_map *event_map, const struct span_kind *kind, bool is_first_pass,
			 const struct span_sink *sink, const struct progress *progress);
