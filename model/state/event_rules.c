#include "model/state/event_rules.h"

const char *const exec_context_names[EXEC_COUNT] = { "syscall", "work", "softirq", "hardirq", "timer", "function" };
const char *const status_names[STATUS_COUNT] = {
	"unknown", "running", "runnable", "sleeping", "uninterruptible", "dead"
};

// clang-format off
#define WAKEUP_FIELDS { "pid", [SLOT_PRIORITY] = "?prio", [SLOT_VALUE] = "?target_cpu" }
#define PAIR(subsystem, begin, end, context, name, label) \
	{ .system = (subsystem), .event = (begin), .kind = STATE_ENTER, .exec_context = (context), \
	  .fields = { [SLOT_NAME] = (name) }, .label_source = (label), .partner = (end) }, \
	{ .system = (subsystem), .event = (end), .kind = STATE_LEAVE, .exec_context = (context), .partner = (begin) }

static const struct event_rule rules[] = {
	{ .system = "sched", .event = "sched_switch", .kind = STATE_SWITCH,
	  .fields = { "prev_pid", "next_pid", "?prev_prio", "?next_prio", NULL, "prev_state" },
	  .label_source = LABEL_SHOWN },
	{ .system = "perf", .event = "switch", .kind = STATE_SWITCH,
	  .fields = { [SLOT_OTHER] = "other_tid", [SLOT_NAME] = "misc" }, .label_source = LABEL_SHOWN, .rank = 1 },
	{ .system = "sched", .event = "sched_wakeup", .kind = STATE_WAKEUP, .fields = WAKEUP_FIELDS },
	/* It comes earlier, and before the task's CPU is chosen. */
	{ .system = "sched", .event = "sched_waking", .kind = STATE_WAKEUP, .fields = WAKEUP_FIELDS, .rank = 1,
	  .is_early = true },
	{ .system = "sched", .event = "sched_wakeup_new", .kind = STATE_WAKEUP, .fields = WAKEUP_FIELDS,
	  .has_no_rival = true },
	{ .system = "sched", .event = "sched_migrate_task", .kind = STATE_MIGRATION,
	  .fields = { "pid", "?orig_cpu", [SLOT_VALUE] = "dest_cpu" } },
	{ .system = "sched", .event = "sched_process_fork", .kind = STATE_FORK,
	  .fields = { "child_pid", "parent_pid" } },
	{ .system = "task", .event = "task_newtask", .kind = STATE_FORK, .fields = { "pid" }, .rank = 1 },
	{ .system = "perf", .event = "fork", .kind = STATE_FORK, .fields = { "tid", "ptid" }, .rank = 2 },
	{ .system = "sched", .event = "sched_process_exec", .kind = STATE_EXEC, .fields = { "pid", "old_pid" } },
	{ .system = "sched", .event = "sched_process_exit", .kind = STATE_EXIT, .fields = { "pid" } },
	{ .system = "perf", .event = "exit", .kind = STATE_EXIT, .fields = { "tid" }, .rank = 1 },
	{ .system = "sched", .event = "sched_pi_setprio", .kind = STATE_PRIORITY,
	  .fields = { "pid", [SLOT_PRIORITY] = "newprio" } },
	{ .system = "lttng_statedump", .event = "process_state", .kind = STATE_ASLEEP,
	  .fields = { "pid", [SLOT_VALUE] = "status" } },
	{ .system = "power", .event = "cpu_idle", .kind = STATE_IDLE,
	  .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ .system = "power", .event = "cpu_frequency", .kind = STATE_FREQUENCY,
	  .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ .system = "raw_syscalls", .event = "sys_enter", .kind = STATE_ENTER, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_OTHER] = "id", [SLOT_NAME] = "id" }, .label_source = LABEL_SYSCALL, .partner = "sys_exit" },
	{ .system = "raw_syscalls", .event = "sys_exit", .kind = STATE_LEAVE, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_OTHER] = "?id", [SLOT_VALUE] = "ret" }, .partner = "sys_enter" },
	{ .system = "syscalls", .event = "sys_enter_*", .kind = STATE_ENTER, .exec_context = EXEC_SYSCALL,
	  .label_source = LABEL_STEM, .rank = 1, .is_named_syscall = true, .partner = "sys_exit_*" },
	{ .system = "syscalls", .event = "sys_exit_*", .kind = STATE_LEAVE, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_VALUE] = "ret" }, .label_source = LABEL_STEM, .rank = 1, .is_named_syscall = true,
	  .partner = "sys_enter_*" },
	/* Old versions of LTTng have one exit for all calls. */
	{ .system = "syscalls", .event = "sys_exit", .kind = STATE_LEAVE, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_VALUE] = "ret" }, .rank = 1, .is_named_syscall = true, .partner = "sys_enter_*" },
	PAIR("workqueue", "workqueue_execute_start", "workqueue_execute_end", EXEC_WORK, "function", LABEL_SYMBOL),
	PAIR("irq", "softirq_entry", "softirq_exit", EXEC_SOFTIRQ, "vec", LABEL_SHOWN),
	PAIR("irq", "irq_handler_entry", "irq_handler_exit", EXEC_HARDIRQ, "name", LABEL_SHOWN),
	PAIR("irq_vectors", "*_entry", "*_exit", EXEC_HARDIRQ, NULL, LABEL_STEM),
	PAIR("ipi", "ipi_entry", "ipi_exit", EXEC_HARDIRQ, "reason", LABEL_SHOWN),
	PAIR("timer", "hrtimer_expire_entry", "hrtimer_expire_exit", EXEC_TIMER, "function", LABEL_SYMBOL),
	PAIR("timer", "timer_expire_entry", "timer_expire_exit", EXEC_TIMER, "function", LABEL_SYMBOL),
	{ .system = "ftrace", .event = "funcgraph_entry", .kind = STATE_CALL, .exec_context = EXEC_FUNCTION,
	  .fields = { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, .label_source = LABEL_SYMBOL,
	  .partner = "funcgraph_exit" },
	{ .system = "ftrace", .event = "fgraph_retaddr_entry", .kind = STATE_CALL, .exec_context = EXEC_FUNCTION,
	  .fields = { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, .label_source = LABEL_SYMBOL,
	  .partner = "funcgraph_exit" },
	{ .system = "ftrace", .event = "funcgraph_exit", .kind = STATE_RETURN, .exec_context = EXEC_FUNCTION,
	  .fields = { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, .label_source = LABEL_SYMBOL,
	  .partner = "f*_entry" },
	{ .system = "lttng_ust_cyg_profile", .event = "func_entry", .kind = STATE_CALL, .exec_context = EXEC_FUNCTION,
	  .fields = { [SLOT_NAME] = "addr" }, .label_source = LABEL_SYMBOL, .partner = "func_exit" },
	{ .system = "lttng_ust_cyg_profile", .event = "func_exit", .kind = STATE_RETURN, .exec_context = EXEC_FUNCTION,
	  .fields = { [SLOT_NAME] = "addr" }, .label_source = LABEL_SYMBOL, .partner = "func_entry" },
	{ .system = "lttng_ust_cyg_profile_fast", .event = "func_entry", .kind = STATE_CALL,
	  .exec_context = EXEC_FUNCTION, .fields = { [SLOT_NAME] = "addr" }, .label_source = LABEL_SYMBOL,
	  .partner = "func_exit" },
	{ .system = "lttng_ust_cyg_profile_fast", .event = "func_exit", .kind = STATE_RETURN,
	  .exec_context = EXEC_FUNCTION, .partner = "func_entry" },
};

const struct event_rule waking_rule = { .system = "sched", .event = "sched_waking", .kind = STATE_WAKING,
	  .fields = WAKEUP_FIELDS };
// clang-format on

static bool find_stem(const char *pattern, struct slice name, struct slice *stem)
{
	struct slice after = slice_of(pattern);
	struct slice before = slice_cut(&after, '*');

	*stem = slice_of("");
	if (!strchr(pattern, '*') || name.len <= before.len + after.len)
		return slice_is(name, pattern);
	*stem = (struct slice){ name.at + before.len, name.len - before.len - after.len };
	return slice_equal(before, (struct slice){ name.at, before.len }) &&
	       slice_equal(after, slice_from(name, name.len - after.len));
}

bool rule_spells(const char *pattern, struct slice stem, const char *name)
{
	struct slice found;

	return find_stem(pattern, slice_of(name), &found) && (!stem.len || slice_equal(found, stem));
}

static bool find_fields(const struct event_rule *rule, const struct event_type *type,
			const struct field *fields[SLOT_COUNT])
{
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		struct slice name = slice_of(rule->fields[slot] ? rule->fields[slot] : "?");
		bool is_optional = slice_eat(&name, "?");

		fields[slot] = type_plain_field(type, name);
		if (fields[slot] && fields[slot]->kind != FIELD_INTEGER &&
		    !(slot == SLOT_NAME && fields[slot]->kind == FIELD_STRING))
			fields[slot] = NULL;
		if (!fields[slot] && !is_optional)
			return false;
	}
	return true;
}

const struct event_rule *rule_of(const struct event_type *type, const struct field *fields[SLOT_COUNT],
				 struct slice *stem)
{
	for (const struct event_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
		if (strcmp(rule->system, type_plain_system(type)) == 0 &&
		    find_stem(rule->event, slice_of(type->plain_name), stem) && find_fields(rule, type, fields))
			return rule;
	return NULL;
}
