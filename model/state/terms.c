#include "model/state/terms.h"

const char *const mode_names[MODE_COUNT] = { "syscall", "work", "softirq", "hardirq", "timer", "function" };
const char *const status_names[STATUS_COUNT] = {
	"unknown", "running", "runnable", "sleeping", "uninterruptible", "dead"
};

// clang-format off
#define WAKEUP_FIELDS { "pid", [SLOT_PRIORITY] = "?prio", [SLOT_VALUE] = "?target_cpu" }
#define PAIR(system, begin, end, mode, name, wording, rank) \
	{ system, begin, FACT_ENTER, mode, { [SLOT_NAME] = (name) }, wording, rank, end }, \
	{ system, end, FACT_LEAVE, mode, { NULL }, WORDING_NONE, rank, begin }

static const struct term terms[] = {
	{ "sched", "sched_switch", FACT_SWITCH, .fields = { "prev_pid", "next_pid", "?prev_prio", "?next_prio", NULL, "prev_state" }, WORDING_SHOWN },
	{ "perf", "switch", FACT_SWITCH, .fields = { [SLOT_OTHER] = "other_tid", [SLOT_NAME] = "misc" }, WORDING_SHOWN, .rank = 1 },
	{ "sched", "sched_wakeup", FACT_WAKEUP, .fields = WAKEUP_FIELDS },
	/* It comes earlier, and before the task's CPU is chosen. */
	{ "sched", "sched_waking", FACT_WAKEUP, .fields = WAKEUP_FIELDS, .rank = 1 },
	{ "sched", "sched_wakeup_new", FACT_WAKEUP, .fields = WAKEUP_FIELDS, .rank = RANK_ALWAYS },
	{ "sched", "sched_migrate_task", FACT_MIGRATION, .fields = { "pid", "?orig_cpu", [SLOT_VALUE] = "dest_cpu" } },
	{ "sched", "sched_process_fork", FACT_FORK, .fields = { "child_pid", "parent_pid" } },
	{ "task", "task_newtask", FACT_FORK, .fields = { "pid" }, .rank = 1 },
	{ "perf", "fork", FACT_FORK, .fields = { "tid", "ptid" }, .rank = 2 },
	{ "sched", "sched_process_exec", FACT_EXEC, .fields = { "pid", "old_pid" } },
	{ "sched", "sched_process_exit", FACT_EXIT, .fields = { "pid" } },
	{ "perf", "exit", FACT_EXIT, .fields = { "tid" }, .rank = 1 },
	{ "sched", "sched_pi_setprio", FACT_PRIORITY, .fields = { "pid", [SLOT_PRIORITY] = "newprio" } },
	{ "lttng_statedump", "process_state", FACT_ASLEEP, .fields = { "pid", [SLOT_VALUE] = "status" } },
	{ "power", "cpu_idle", FACT_IDLE, .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ "power", "cpu_frequency", FACT_FREQUENCY, .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ "raw_syscalls", "sys_enter", FACT_ENTER, MODE_SYSCALL, { [SLOT_OTHER] = "id", [SLOT_NAME] = "id" }, WORDING_SYSCALL, 0, "sys_exit" },
	{ "raw_syscalls", "sys_exit", FACT_LEAVE, MODE_SYSCALL, { [SLOT_OTHER] = "?id", [SLOT_VALUE] = "ret" }, WORDING_NONE, 0, "sys_enter" },
	{ "syscalls", "sys_enter_*", FACT_ENTER, MODE_SYSCALL, { NULL }, WORDING_STEM, 1, "sys_exit_*" },
	{ "syscalls", "sys_exit_*", FACT_LEAVE, MODE_SYSCALL, { [SLOT_VALUE] = "ret" }, WORDING_STEM, 1, "sys_enter_*" },
	/* Old versions of LTTng have one exit for all calls. */
	{ "syscalls", "sys_exit", FACT_LEAVE, MODE_SYSCALL, { [SLOT_VALUE] = "ret" }, WORDING_NONE, 1, "sys_enter_*" },
	PAIR("workqueue", "workqueue_execute_start", "workqueue_execute_end", MODE_WORK, "function", WORDING_SYMBOL, 0),
	PAIR("irq", "softirq_entry", "softirq_exit", MODE_SOFTIRQ, "vec", WORDING_SHOWN, 0),
	PAIR("irq", "irq_handler_entry", "irq_handler_exit", MODE_HARDIRQ, "name", WORDING_SHOWN, 0),
	PAIR("irq_vectors", "*_entry", "*_exit", MODE_HARDIRQ, NULL, WORDING_STEM, 0),
	PAIR("ipi", "ipi_entry", "ipi_exit", MODE_HARDIRQ, "reason", WORDING_SHOWN, 0),
	PAIR("timer", "hrtimer_expire_entry", "hrtimer_expire_exit", MODE_TIMER, "function", WORDING_SYMBOL, 0),
	PAIR("timer", "timer_expire_entry", "timer_expire_exit", MODE_TIMER, "function", WORDING_SYMBOL, 0),
	{ "ftrace", "funcgraph_entry", FACT_CALL, MODE_FUNCTION, { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, WORDING_SYMBOL, 0, "funcgraph_exit" },
	{ "ftrace", "fgraph_retaddr_entry", FACT_CALL, MODE_FUNCTION, { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, WORDING_SYMBOL, 0, "funcgraph_exit" },
	{ "ftrace", "funcgraph_exit", FACT_RETURN, MODE_FUNCTION, { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, WORDING_SYMBOL, 0, "f*_entry" },
	{ "lttng_ust_cyg_profile", "func_entry", FACT_CALL, MODE_FUNCTION, { [SLOT_NAME] = "addr" }, WORDING_SYMBOL, 0, "func_exit" },
	{ "lttng_ust_cyg_profile", "func_exit", FACT_RETURN, MODE_FUNCTION, { [SLOT_NAME] = "addr" }, WORDING_SYMBOL, 0, "func_entry" },
	{ "lttng_ust_cyg_profile_fast", "func_entry", FACT_CALL, MODE_FUNCTION, { [SLOT_NAME] = "addr" }, WORDING_SYMBOL, 0, "func_exit" },
	{ "lttng_ust_cyg_profile_fast", "func_exit", FACT_RETURN, MODE_FUNCTION, { NULL }, WORDING_NONE, 0, "func_entry" },
};

const struct term waking_term = { "sched", "sched_waking", FACT_WAKING, .fields = WAKEUP_FIELDS };
// clang-format on

static bool find_stem(const char *pattern, struct span name, struct span *stem)
{
	struct span after = span_of(pattern);
	struct span before = span_cut(&after, '*');

	*stem = span_of("");
	if (!strchr(pattern, '*') || name.len <= before.len + after.len)
		return span_is(name, pattern);
	*stem = (struct span){ name.at + before.len, name.len - before.len - after.len };
	return span_equal(before, (struct span){ name.at, before.len }) &&
	       span_equal(after, span_from(name, name.len - after.len));
}

bool term_spells(const char *pattern, struct span stem, const char *name)
{
	struct span found;

	return find_stem(pattern, span_of(name), &found) && (!stem.len || span_equal(found, stem));
}

static bool find_fields(const struct term *term, const struct event_type *type, const struct field *fields[SLOT_COUNT])
{
	for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
		struct span name = span_of(term->fields[slot] ? term->fields[slot] : "?");
		bool is_optional = span_eat(&name, "?");

		fields[slot] = type_plain_field(type, name);
		if (fields[slot] && fields[slot]->kind != FIELD_INTEGER &&
		    !(slot == SLOT_NAME && fields[slot]->kind == FIELD_STRING))
			fields[slot] = NULL;
		if (!fields[slot] && !is_optional)
			return false;
	}
	return true;
}

const struct term *term_of(const struct event_type *type, const struct field *fields[SLOT_COUNT], struct span *stem)
{
	for (const struct term *term = terms; term < terms + COUNT_OF(terms); term++)
		if (strcmp(term->system, type_plain_system(type)) == 0 &&
		    find_stem(term->event, span_of(type->plain_name), stem) && find_fields(term, type, fields))
			return term;
	return NULL;
}
