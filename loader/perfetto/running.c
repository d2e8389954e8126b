#include "loader/perfetto/running.h"

void running_task_take_body(struct running_task *running, const struct ftrace_event *event)
{
	struct wire_field fields[SWITCH_NEXT_PRIO + 1] = { 0 };

	wire_each(field, event->body)
		if (field.number < COUNT_OF(fields))
			fields[field.number] = field;
	if (event->number == EVENT_SCHED_SWITCH) {
		*running = running_task_switched_in((int32_t)fields[SWITCH_NEXT_PID].value,
						    (int32_t)fields[SWITCH_NEXT_PRIO].value,
						    task_name_from(fields[SWITCH_NEXT_COMM].bytes));
	} else if (event->number == EVENT_SCHED_PI_SETPRIO) {
		if ((int32_t)fields[SETPRIO_PID].value == running->task) {
			running->priority = (int32_t)fields[SETPRIO_NEW_PRIO].value;
			running->has_priority = true;
		}
	} else if (!fields[RENAME_PID].number) {
		/* Some kernels do not say whose name changes. */
		running->has_name = false;
	} else if ((int32_t)fields[RENAME_PID].value == running->task) {
		running->name = task_name_from(fields[RENAME_NEW_COMM].bytes);
		running->has_name = true;
	}
}

/* Returns where the ordinary events that can still matter begin: at the last full switch, or after @time. */
static size_t start_of_last_turn(const struct bundle *bundle, int64_t time)
{
	size_t start = bundle->events.count;

	while (start && bundle->events.at[start - 1].time > time)
		if (bundle->events.at[--start].number == EVENT_SCHED_SWITCH)
			break;
	return start;
}

struct running_task running_task_after(const struct bundle *bundle)
{
	const struct compact_event *last = bundle->switches.all.count ? vec_last(bundle->switches.all) : NULL;
	struct running_task running = last ? running_task_switched_in(last->task, last->priority,
								      task_name_from(bundle->names.at[last->name]))
					   : NOBODY_KNOWN;

	for (size_t i = start_of_last_turn(bundle, last ? last->time : -1); i < bundle->events.count; i++)
		running_task_take_event(&running, &bundle->events.at[i]);
	return running;
}

void running_task_pass(struct running_task *running, const struct running_task *after)
{
	bool sees_switches = running->sees_switches || after->sees_switches;
	bool has_other_task = after->task != TASK_UNKNOWN && after->task != running->task;

	/* The bundle alone could not tell whether its events are still the previous task's. */
	if (!after->sees_switches && has_other_task && running->is_arriving) {
		running_task_forget(running);
		return;
	}
	if (after->sees_switches || has_other_task)
		*running = *after;
	else if (after->task == running->task)
		running->is_arriving = false;
	running->sees_switches = sees_switches;
	if (after->has_name) {
		running->name = after->name;
		running->has_name = true;
	}
	if (after->has_priority) {
		running->priority = after->priority;
		running->has_priority = true;
	}
}

static bool has_full_switch(const struct bundle *bundle)
{
	vec_each(event, bundle->events)
		if (event->number == EVENT_SCHED_SWITCH)
			return true;
	return false;
}

void running_task_enter(struct running_task *running, const struct bundle *bundle)
{
	const struct ftrace_event *first = bundle->events.count ? bundle->events.at : NULL;
	bool has_switches = bundle->switches.all.count;

	if (!running->sees_switches) {
		running_task_forget(running);
		running->sees_switches = has_switches || has_full_switch(bundle);
	}
	if (running->task == TASK_UNKNOWN && first && !bundle->error_times.count &&
	    (!has_switches || first->time < bundle->switches.all.at[0].time))
		running->task = first->task;
}
