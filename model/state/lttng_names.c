#include "model/state/lttng_names.h"

enum { REAL_TIME_PRIORITIES = 100 };

/* The first that fits: in that system, LTTng has @replacement where the name has @start. */
static const struct {
	const char *system, *start, *replacement;
} events[] = {
	{ "syscalls", "sys_enter_", "syscall_entry_" },
	{ "syscalls", "sys_exit_", "syscall_exit_" },
	{ "raw_syscalls", "sys_enter", "syscall_entry_unknown" },
	{ "raw_syscalls", "sys_exit", "syscall_exit_unknown" },
	{ "irq", "softirq_", "irq_softirq_" },
	{ "irq_vectors", "", "x86_irq_vectors_" },
	{ "timer", "timer_", "timer_" },
	{ "timer", "", "timer_" },
	{ "kmem", "kmem_", "kmem_" },
	{ "kmem", "", "kmem_" },
	{ "power", "power_", "power_" },
	{ "power", "", "power_" },
};

/* Of the scheduler's events. To LTTng a pid is a whole process, and the usual priority is 20. */
static const struct {
	const char *name;
	struct lttng_field lttng;
} scheduler_fields[] = {
	{ "pid", { "tid" } },
	{ "prev_pid", { "prev_tid" } },
	{ "next_pid", { "next_tid" } },
	{ "parent_pid", { "parent_tid" } },
	{ "child_pid", { "child_tid" } },
	{ "old_pid", { "old_tid" } },
	{ "prio", { "prio", -REAL_TIME_PRIORITIES } },
	{ "prev_prio", { "prev_prio", -REAL_TIME_PRIORITIES } },
	{ "next_prio", { "next_prio", -REAL_TIME_PRIORITIES } },
	{ "oldprio", { "oldprio", -REAL_TIME_PRIORITIES } },
	{ "newprio", { "newprio", -REAL_TIME_PRIORITIES } },
};

void lttng_event_name(const struct event_type *type, struct text *out)
{
	struct span name = span_of(type->common_count ? type->plain_name : type->name);

	for (size_t i = 0; i < COUNT_OF(events); i++) {
		if (strcmp(type->system, events[i].system) == 0 && span_eat(&name, events[i].start)) {
			text_string(out, events[i].replacement);
			break;
		}
	}
	text_add(out, name);
}

struct lttng_field lttng_field_of(const struct event_type *type, const struct field *field)
{
	if (field < type->fields + type->common_count || strcmp(field->name, "__syscall_nr") == 0)
		return (struct lttng_field){ NULL };
	for (size_t i = 0; i < COUNT_OF(scheduler_fields) && strcmp(type->system, "sched") == 0; i++)
		if (strcmp(field->name, scheduler_fields[i].name) == 0)
			return scheduler_fields[i].lttng;
	return (struct lttng_field){ field->name };
}
