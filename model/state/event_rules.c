#include "model/state/event_rules.h"

const char *const exec_context_names[EXEC_COUNT] = { "syscall", "work", "softirq", "hardirq", "timer", "function" };
const char *const status_names[STATUS_COUNT] = {
	"unknown", "running", "runnable", "sleeping", "uninterruptible", "dead"
};

// clang-format off
#define WAKEUP_FIELDS { "pid", [SLOT_PRIORITY] = "?prio", [SLOT_VALUE] = "?target_cpu" }
#define PAIR(system, begin, end, exec_context, name, label_source, rank) \
	{ system, begin, STATE_ENTER, exec_context, { [SLOT_NAME] = (name) }, label_source, rank, end }, \
	{ system, end, STATE_LEAVE, exec_context, { NULL }, LABEL_NONE, rank, begin }

static const struct event_rule rules[] = {
	{ "sched", "sched_switch", STATE_SWITCH, .fields = { "prev_pid", "next_pid", "?prev_prio", "?next_prio", NULL, "prev_state" }, LABEL_SHOWN },
	{ "perf", "switch", STATE_SWITCH, .fields = { [SLOT_OTHER] = "other_tid", [SLOT_NAME] = "misc" }, LABEL_SHOWN, .rank = 1 },
	{ "sched", "sched_wakeup", STATE_WAKEUP, .fields = WAKEUP_FIELDS },
	/* It comes earlier, and before the task's CPU is chosen. */
	{ "sched", "sched_waking", STATE_WAKEUP, .fields = WAKEUP_FIELDS, .rank = 1 },
	{ "sched", "sched_wakeup_new", STATE_WAKEUP, .fields = WAKEUP_FIELDS, .rank = RANK_ALWAYS },
	{ "sched", "sched_migrate_task", STATE_MIGRATION, .fields = { "pid", "?orig_cpu", [SLOT_VALUE] = "dest_cpu" } },
	{ "sched", "sched_process_fork", STATE_FORK, .fields = { "child_pid", "parent_pid" } },
	{ "task", "task_newtask", STATE_FORK, .fields = { "pid" }, .rank = 1 },
	{ "perf", "fork", STATE_FORK, .fields = { "tid", "ptid" }, .rank = 2 },
	{ "sched", "sched_process_exec", STATE_EXEC, .fields = { "pid", "old_pid" } },
	{ "sched", "sched_process_exit", STATE_EXIT, .fields = { "pid" } },
	{ "perf", "exit", STATE_EXIT, .fields = { "tid" }, .rank = 1 },
	{ "sched", "sched_pi_setprio", STATE_PRIORITY, .fields = { "pid", [SLOT_PRIORITY] = "newprio" } },
	{ "lttng_statedump", "process_state", STATE_ASLEEP, .fields = { "pid", [SLOT_VALUE] = "status" } },
	{ "power", "cpu_idle", STATE_IDLE, .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ "power", "cpu_frequency", STATE_FREQUENCY, .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ "raw_syscalls", "sys_enter", STATE_ENTER, EXEC_SYSCALL, { [SLOT_OTHER] = "id", [SLOT_NAME] = "id" }, LABEL_SYSCALL, 0, "sys_exit" },
	{ "raw_syscalls", "sys_exit", STATE_LEAVE, EXEC_SYSCALL, { [SLOT_OTHER] = "?id", [SLOT_VALUE] = "ret" }, LABEL_NONE, 0, "sys_enter" },
	{ "syscalls", "sys_enter_*", STATE_ENTER, EXEC_SYSCALL, { NULL }, LABEL_STEM, 1, "sys_exit_*" },
	{ "syscalls", "sys_exit_*", STATE_LEAVE, EXEC_SYSCALL, { [SLOT_VALUE] = "ret" }, LABEL_STEM, 1, "sys_enter_*" },
	/* Old versions of LTTng have one exit for all calls. */
	{ "syscalls", "sys_exit", STATE_LEAVE, EXEC_SYSCALL, { [SLOT_VALUE] = "ret" }, LABEL_NONE, 1, "sys_enter_*" },
	PAIR("workqueue", "workqueue_execute_start", "workqueue_execute_end", EXEC_WORK, "function", LABEL_SYMBOL, 0),
	PAIR("irq", "softirq_entry", "softirq_exit", EXEC_SOFTIRQ, "vec", LABEL_SHOWN, 0),
	PAIR("irq", "irq_handler_entry", "irq_handler_exit", EXEC_HARDIRQ, "name", LABEL_SHOWN, 0),
	PAIR("irq_vectors", "*_entry", "*_exit", EXEC_HARDIRQ, NULL, LABEL_STEM, 0),
	PAIR("ipi", "ipi_entry", "ipi_exit", EXEC_HARDIRQ, "reason", LABEL_SHOWN, 0),
	PAIR("timer", "hrtimer_expire_entry", "hrtimer_expire_exit", EXEC_TIMER, "function", LABEL_SYMBOL, 0),
	PAIR("timer", "timer_expire_entry", "timer_expire_exit", EXEC_TIMER, "function", LABEL_SYMBOL, 0),
	{ "ftrace", "funcgraph_entry", STATE_CALL, EXEC_FUNCTION, { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, LABEL_SYMBOL, 0, "funcgraph_exit" },
	{ "ftrace", "fgraph_retaddr_entry", STATE_CALL, EXEC_FUNCTION, { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, LABEL_SYMBOL, 0, "funcgraph_exit" },
	{ "ftrace", "funcgraph_exit", STATE_RETURN, EXEC_FUNCTION, { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, LABEL_SYMBOL, 0, "f*_entry" },
	{ "lttng_ust_cyg_profile", "func_entry", STATE_CALL, EXEC_FUNCTION, { [SLOT_NAME] = "addr" }, LABEL_SYMBOL, 0, "func_exit" },
	{ "lttng_ust_cyg_profile", "func_exit", STATE_RETURN, EXEC_FUNCTION, { [SLOT_NAME] = "addr" }, LABEL_SYMBOL, 0, "func_entry" },
	{ "lttng_ust_cyg_profile_fast", "func_entry", STATE_CALL, EXEC_FUNCTION, { [SLOT_NAME] = "addr" }, LABEL_SYMBOL, 0, "func_exit" },
	{ "lttng_ust_cyg_profile_fast", "func_exit", STATE_RETURN, EXEC_FUNCTION, { NULL }, LABEL_NONE, 0, "func_entry" },
};

const struct event_rule waking_rule = { "sched", "sched_waking", STATE_WAKING, .fields = WAKEUP_FIELDS };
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
