/*
 * The compact form leaves out who was running: the task that a switch takes off its CPU, and the one that makes a
 * waking. That is the task that the CPU's previous switch brought in, and also that of any ordinary event since.
 */
#pragma once

#include "loader/event/task_fields.h"
#include "loader/events.h"
#include "loader/perfetto/bundle.h"

struct running_task {
	int32_t task; /* TASK_UNKNOWN if nothing has told */
	int32_t priority;
	struct task_name name;
	bool has_name, has_priority;
	bool is_arriving;   /* a switch has brought it in, and no event of its own has come since */
	bool sees_switches; /* without them, one event says nothing of who makes the next */
};

#define NOBODY_KNOWN ((struct running_task){ .task = TASK_UNKNOWN })

static inline struct running_task running_task_switched_in(int32_t task, int32_t priority, struct task_name name)
{
	return (struct running_task){ .task = MAX(task, TASK_UNKNOWN),
				      .priority = priority,
				      .name = name,
				      .has_name = true,
				      .has_priority = true,
				      .is_arriving = true,
				      .sees_switches = true };
}

/* Only running_task_take_event() calls this. */
void running_task_take_body(struct running_task *running, const struct ftrace_event *event);

/*
 * The kernel records a switch before it is complete, so an event just after it, such as tlb_flush, may still be the
 * previous task's. Otherwise another task's event shows a missing switch, or a thread that has taken its leader's id.
 */
static inline void running_task_take_event(struct running_task *running, const struct ftrace_event *event)
{
	if (LIKELY(event->task == running->task))
		running->is_arriving = false;
	else if (event->task >= 0 && (!running->is_arriving || event->number == EVENT_TASK_RENAME ||
				      event->number == EVENT_SCHED_PROCESS_EXEC))
		*running = (struct running_task){ .task = event->task, .sees_switches = running->sees_switches };
	if (UNLIKELY(event->number == EVENT_SCHED_SWITCH || event->number == EVENT_TASK_RENAME ||
		     event->number == EVENT_SCHED_PI_SETPRIO))
		running_task_take_body(running, event);
}

static inline void running_task_forget(struct running_task *running)
{
	*running = (struct running_task){ .task = TASK_UNKNOWN, .sees_switches = running->sees_switches };
}

/* Returns what the bundle alone tells of who runs after it. */
struct running_task running_task_after(const struct bundle *bundle);

/* Moves on over a bundle, of which running_task_after() has said @after. */
void running_task_pass(struct running_task *running, const struct running_task *after);

/* Settles who runs at the start of the bundle. Its first event may tell, if the bundles before it have not. */
void running_task_enter(struct running_task *running, const struct bundle *bundle);
