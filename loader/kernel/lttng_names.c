#include "loader/kernel/lttng_names.h"

enum { REAL_TIME_PRIORITIES = 100 };

/*
 * Where ftrace's name in that @system begins with @start, LTTng's begins with @replacement. Writing takes the first row
 * that fits, and reading the longest. So the spellings of old versions come after the present ones.
 */
static const struct spelling {
	const char *system, *start, *replacement;
} events[] = {
	{ "syscalls", "sys_enter_", "syscall_entry_" },
	{ "syscalls", "sys_exit_", "syscall_exit_" },
	{ "syscalls", "sys_enter_compat_", "compat_syscall_entry_" },
	{ "syscalls", "sys_exit_compat_", "compat_syscall_exit_" },
	{ "syscalls", "sys_enter_", "sys_" },
	{ "syscalls", "sys_enter_compat_", "compat_sys_" },
	{ "syscalls", "sys_exit", "exit_syscall" },
	{ "raw_syscalls", "sys_enter", "syscall_entry_unknown" },
	{ "raw_syscalls", "sys_exit", "syscall_exit_unknown" },
	{ "sched", "sched_", "sched_" },
	{ "task", "task_", "task_" },
	{ "irq", "irq_handler_", "irq_handler_" },
	{ "irq", "softirq_", "irq_softirq_" },
	{ "irq", "softirq_", "softirq_" },
	{ "irq_vectors", "", "x86_irq_vectors_" },
	{ "ipi", "ipi_", "ipi_" },
	{ "timer", "timer_", "timer_" },
	{ "timer", "hrtimer_", "timer_hrtimer_" },
	{ "timer", "hrtimer_", "hrtimer_" },
	{ "timer", "itimer_", "timer_itimer_" },
	{ "timer", "", "timer_" },
	{ "kmem", "kmem_cache_", "kmem_cache_" },
	{ "kmem", "", "kmem_" },
	{ "power", "power_", "power_" },
	{ "power", "cpu_", "power_cpu_" },
	{ "power", "", "power_" },
	{ "workqueue", "workqueue_", "workqueue_" },
	{ "block", "block_", "block_" },
	{ "signal", "signal_", "signal_" },
	{ "ftrace", "funcgraph_", "funcgraph_" },
	{ "ftrace", "kernel_stack", "kernel_stack" },
	{ "ftrace", "user_stack", "user_stack" },
	{ "lttng_statedump", "", "lttng_statedump_" },
};

/*
 * These are the fields of the scheduler's events and the state dump. To LTTng a pid is a whole process, and the usual
 * priority is 20.
 */
static const struct {
	const char *name;
	struct lttng_field lttng;
} task_fields[] = {
	{ "pid", { .name = "tid" } },
	{ "prev_pid", { .name = "prev_tid" } },
	{ "next_pid", { .name = "next_tid" } },
	{ "parent_pid", { .name = "parent_tid" } },
	{ "child_pid", { .name = "child_tid" } },
	{ "old_pid", { .name = "old_tid" } },
	{ "prio", { .name = "prio", .bias = -REAL_TIME_PRIORITIES } },
	{ "prev_prio", { .name = "prev_prio", .bias = -REAL_TIME_PRIORITIES } },
	{ "next_prio", { .name = "next_prio", .bias = -REAL_TIME_PRIORITIES } },
	{ "oldprio", { .name = "oldprio", .bias = -REAL_TIME_PRIORITIES } },
	{ "newprio", { .name = "newprio", .bias = -REAL_TIME_PRIORITIES } },
};

void lttng_event_name(const struct event_type *type, struct text *out)
{
	struct slice name = slice_of(type->common_count && type->system[0] ? type->plain_name : type->name);

	for (size_t i = 0; i < COUNT_OF(events); i++) {
		if (strcmp(type->system, events[i].system) == 0 && slice_eat(&name, events[i].start)) {
			text_string(out, events[i].replacement);
			break;
		}
	}
	text_add(out, name);
}

struct lttng_field lttng_field_of(const struct event_type *type, const struct field *field)
{
	if (field < type->fields + type->common_count || strcmp(field->name, "__syscall_nr") == 0)
		return (struct lttng_field){ .name = NULL };
	for (size_t i = 0; i < COUNT_OF(task_fields) && strcmp(type->system, "sched") == 0; i++)
		if (strcmp(field->name, task_fields[i].name) == 0)
			return task_fields[i].lttng;
	return (struct lttng_field){ .name = field->name };
}

const char *lttng_plain_event(const struct lttng_dialect *dialect, struct slice name, struct text *out)
{
	const struct spelling *best = NULL;

	for (const struct spelling *spelling = events; spelling < events + COUNT_OF(events); spelling++) {
		struct slice rest = name;

		if (slice_eat(&rest, spelling->replacement) &&
		    (!best || strlen(spelling->replacement) > strlen(best->replacement)) &&
		    (dialect->unknown_syscalls_are_all || strcmp(spelling->system, "raw_syscalls") != 0))
			best = spelling;
	}
	if (!best)
		return NULL;
	text_string(out, best->start);
	text_add(out, slice_from(name, strlen(best->replacement)));
	return best->system;
}

void lttng_translate_field(const struct lttng_dialect *dialect, const struct event_type *type, struct field *field)
{
	bool is_of_tasks = strcmp(type_plain_system(type), "sched") == 0 ||
			   strcmp(type_plain_system(type), "lttng_statedump") == 0;

	for (size_t i = 0; i < COUNT_OF(task_fields) && is_of_tasks; i++) {
		if (strcmp(field->name, task_fields[i].lttng.name) == 0) {
			field->plain_name = task_fields[i].name;
			field->bias = (int8_t)task_fields[i].lttng.bias;
		} else if (strcmp(field->name, task_fields[i].name) == 0) {
			field->plain_name = "";
		}
	}
	/* Some versions before this took nothing off a wakeup's priority. */
	if (field->bias && dialect->version < LTTNG_VERSION(2, 8, 0) && strstr(type->plain_name, "sched_wak"))
		field->plain_name = "";
}

/* LTTng went on recording the raw state after Linux 4.14 had stopped; traces of the versions between have either. */
enum task_states lttng_task_states(const struct lttng_dialect *dialect)
{
	if (!dialect->version || dialect->version >= LTTNG_VERSION(2, 12, 0))
		return STATES_AS_KERNEL;
	return dialect->version < LTTNG_VERSION(2, 9, 0) ? STATES_RAW : STATES_EITHER;
}
