#include "loader/kernel/event_rules.h"

/* The one status in LTTng's dump of all tasks that is sure. It does not tell a task that runs from one that could. */
enum { LTTNG_STATUS_WAITING = 5 };

// clang-format off
#define WAKEUP_FIELDS { [SLOT_TASK] = "pid", [SLOT_PRIORITY] = "?prio", [SLOT_VALUE] = "?target_cpu" }
#define NAMING(how, task_field, name_field) { .kind = (how), .task = (task_field), .name = (name_field) }

#define CLUE(kind, ...) .clue = (kind), .clue_fields = { __VA_ARGS__ }

/* The two rows of a context's entry and exit. Any further members are the entry's. */
#define PAIR(subsystem, begin, end, context, name, label, ...) \
	{ .system = (subsystem), .event = (begin), .kind = STATE_ENTER, .exec_context = (context), \
	  .fields = { [SLOT_NAME] = (name) }, .label_source = (label), .partner = (end), __VA_ARGS__ }, \
	{ .system = (subsystem), .event = (end), .kind = STATE_LEAVE, .exec_context = (context), .partner = (begin) }

/* The row of an entry or an exit of the function_graph tracer. */
#define FUNCTION_GRAPH(name, edge, other_edge) \
	{ .system = "ftrace", .event = (name), .kind = (edge), .exec_context = EXEC_FUNCTION, \
	  .fields = { [SLOT_OTHER] = "depth", [SLOT_NAME] = "func" }, .label_source = LABEL_SYMBOL, \
	  .partner = (other_edge), .began = "calltime", .ended = "rettime", .duration = "duration" }

/* No name may match two rows. A row with namings or a role must be of one of the task_systems, below. */
static const struct event_rule rules[] = {
	/* The scheduler. A CPU's first switch in Perfetto's compact form may not tell which task leaves. */
	{ .system = "sched", .event = "sched_switch", .kind = STATE_SWITCH,
	  .fields = { [SLOT_TASK] = "?prev_pid", [SLOT_OTHER] = "next_pid", [SLOT_PRIORITY] = "?prev_prio",
		      [SLOT_OTHER_PRIORITY] = "?next_prio", [SLOT_NAME] = "prev_state" },
	  .label_source = LABEL_SHOWN,
	  .namings = { NAMING(NAMING_SEEN, "prev_pid", "prev_comm"), NAMING(NAMING_SEEN, "next_pid", "next_comm") } },
	{ .system = "sched", .event = "sched_wakeup", .kind = STATE_WAKEUP, .fields = WAKEUP_FIELDS,
	  .namings = { NAMING(NAMING_SEEN, "pid", "comm") }, CLUE(CLUE_WAKEUP, "pid") },
	/* sched_waking is the second choice, as it comes before the task's CPU is chosen. */
	{ .system = "sched", .event = "sched_waking", .kind = STATE_WAKEUP, .fields = WAKEUP_FIELDS, .rank = 1,
	  .is_early = true, .namings = { NAMING(NAMING_SEEN, "pid", "comm") }, CLUE(CLUE_WAKING, "pid") },
	{ .system = "sched", .event = "sched_wakeup_new", .kind = STATE_WAKEUP, .fields = WAKEUP_FIELDS,
	  .has_no_rival = true, .namings = { NAMING(NAMING_SEEN, "pid", "comm") }, CLUE(CLUE_WAKING, "pid") },
	{ .system = "sched", .event = "sched_migrate_task", .kind = STATE_MIGRATION,
	  .fields = { [SLOT_TASK] = "pid", [SLOT_OTHER] = "?orig_cpu", [SLOT_VALUE] = "dest_cpu" } },
	{ .system = "sched", .event = "sched_pi_setprio", .kind = STATE_PRIORITY,
	  .fields = { [SLOT_TASK] = "pid", [SLOT_PRIORITY] = "newprio", [SLOT_OTHER_PRIORITY] = "?oldprio" },
	  CLUE(CLUE_NEW_PRIORITY, "pid", "oldprio", "newprio") },
	/* Only Android's kernels have this one. */
	{ .system = "sched", .event = "sched_blocked_reason", CLUE(CLUE_BLOCKED, "pid", "caller") },

	/* Forks, execs, renames and exits. */
	{ .system = "sched", .event = "sched_process_fork", .kind = STATE_FORK,
	  .fields = { [SLOT_TASK] = "child_pid", [SLOT_OTHER] = "parent_pid" },
	  .namings = { NAMING(NAMING_SEEN, "parent_pid", "parent_comm"),
		       NAMING(NAMING_BORN, "child_pid", "child_comm") } },
	{ .system = "task", .event = "task_newtask", .kind = STATE_FORK, .fields = { [SLOT_TASK] = "pid" }, .rank = 1,
	  .namings = { NAMING(NAMING_THREAD, "pid", "common_pid"), NAMING(NAMING_BORN, "pid", "comm") } },
	{ .system = "sched", .event = "sched_process_exec", .kind = STATE_EXEC,
	  .fields = { [SLOT_TASK] = "pid", [SLOT_OTHER] = "old_pid" },
	  .namings = { NAMING(NAMING_EXECUTED, "pid", "filename") } },
	/* The last two namings are for Linux 6.18, whose task_rename has no pid. */
	{ .system = "task", .event = "task_rename",
	  .namings = { NAMING(NAMING_SEEN, "pid", "oldcomm"), NAMING(NAMING_RENAMED, "pid", "newcomm"),
		       { .kind = NAMING_RENAMER_OLD, .task = "common_pid", .name = "oldcomm", .unless = "pid" },
		       { .kind = NAMING_RENAMER_NEW, .task = "common_pid", .name = "newcomm", .unless = "pid" } } },
	{ .system = "sched", .event = "sched_process_exit", .kind = STATE_EXIT, .fields = { [SLOT_TASK] = "pid" },
	  .namings = { NAMING(NAMING_SEEN, "pid", "comm") } },

	/* Power. */
	{ .system = "power", .event = "cpu_idle", .kind = STATE_IDLE,
	  .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },
	{ .system = "power", .event = "cpu_frequency", .kind = STATE_FREQUENCY,
	  .fields = { [SLOT_OTHER] = "cpu_id", [SLOT_VALUE] = "state" } },

	/* System calls. */
	{ .system = "raw_syscalls", .event = "sys_enter", .kind = STATE_ENTER, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_OTHER] = "id", [SLOT_NAME] = "id" }, .label_source = LABEL_SYSCALL, .partner = "sys_exit",
	  .arguments = "args" },
	{ .system = "raw_syscalls", .event = "sys_exit", .kind = STATE_LEAVE, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_OTHER] = "?id", [SLOT_VALUE] = "ret" }, .partner = "sys_enter" },
	{ .system = "syscalls", .event = "sys_enter_*", .kind = STATE_ENTER, .exec_context = EXEC_SYSCALL,
	  .label_source = LABEL_STEM, .rank = 1, .is_named_syscall = true, .partner = "sys_exit_*" },
	{ .system = "syscalls", .event = "sys_exit_*", .kind = STATE_LEAVE, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_VALUE] = "ret" }, .label_source = LABEL_STEM, .rank = 1, .is_named_syscall = true,
	  .partner = "sys_enter_*" },

	/* Work items, interrupts and timers. */
	PAIR("workqueue", "workqueue_execute_start", "workqueue_execute_end", EXEC_WORK, "function", LABEL_SYMBOL,
	     CLUE(CLUE_WORK_START, "work")),
	{ .system = "workqueue", .event = "workqueue_queue_work", CLUE(CLUE_WORK_QUEUED, "work") },
	PAIR("irq", "softirq_entry", "softirq_exit", EXEC_SOFTIRQ, "vec", LABEL_SHOWN),
	PAIR("irq", "irq_handler_entry", "irq_handler_exit", EXEC_HARDIRQ, "name", LABEL_SHOWN),
	PAIR("irq_vectors", "*_entry", "*_exit", EXEC_HARDIRQ, NULL, LABEL_STEM),
	PAIR("ipi", "ipi_entry", "ipi_exit", EXEC_HARDIRQ, "reason", LABEL_SHOWN),
	PAIR("timer", "hrtimer_expire_entry", "hrtimer_expire_exit", EXEC_TIMER, "function", LABEL_SYMBOL,
	     CLUE(CLUE_TIMER_EXPIRY, "hrtimer", "now")),
	{ .system = "timer", .event = "hrtimer_start", CLUE(CLUE_TIMER_START, "hrtimer", "softexpires", "expires") },
	PAIR("timer", "timer_expire_entry", "timer_expire_exit", EXEC_TIMER, "function", LABEL_SYMBOL),

	/* Locks and block requests. */
	{ .system = "lock", .event = "contention_begin", .clue = CLUE_LOCK_WAIT },
	{ .system = "lock", .event = "contention_end", .clue = CLUE_LOCK_WAIT_END },
	{ .system = "block", .event = "block_rq_complete", CLUE(CLUE_REQUEST_DONE, "dev") },

	/* ftrace's own events. */
	FUNCTION_GRAPH("funcgraph_entry", STATE_CALL, "funcgraph_exit"),
	FUNCTION_GRAPH("fgraph_retaddr_entry", STATE_CALL, "funcgraph_exit"),
	FUNCTION_GRAPH("funcgraph_exit", STATE_RETURN, "f*_entry"),
	{ .system = "ftrace", .event = "wakeup", .kind = STATE_WAKEUP,
	  .fields = { [SLOT_TASK] = "next_pid", [SLOT_PRIORITY] = "next_prio", [SLOT_OTHER_PRIORITY] = "prev_prio",
		      [SLOT_VALUE] = "next_cpu" },
	  .has_no_rival = true, .is_of_tracer = true, .namings = { NAMING(NAMING_SEEN, "next_pid", "next_comm") },
	  CLUE(CLUE_WAKEUP, "next_pid") },
	{ .system = "ftrace", .event = "context_switch", .kind = STATE_SWITCH,
	  .fields = { [SLOT_TASK] = "prev_pid", [SLOT_OTHER] = "next_pid", [SLOT_PRIORITY] = "prev_prio",
		      [SLOT_OTHER_PRIORITY] = "next_prio", [SLOT_NAME] = "prev_state" },
	  .label_source = LABEL_SHOWN, .has_no_rival = true, .is_of_tracer = true,
	  .namings = { NAMING(NAMING_SEEN, "next_pid", "next_comm") } },
	{ .system = "ftrace", .event = "kernel_stack", .role = ROLE_KERNEL_STACK, .role_field = "caller" },
	{ .system = "ftrace", .event = "user_stack", .role = ROLE_USER_STACK, .role_field = "caller" },
	{ .system = "ftrace", .event = "bprint", .role = ROLE_PACKED_PRINTK, .role_field = "buf" },

	/* perf's side band, which serves the state where the kernel's own events were not recorded. */
	{ .system = "perf", .event = "switch", .kind = STATE_SWITCH,
	  .fields = { [SLOT_OTHER] = "other_tid", [SLOT_NAME] = "misc" }, .label_source = LABEL_SHOWN, .rank = 1,
	  .lacks_prev_state = true },
	{ .system = "perf", .event = "fork", .kind = STATE_FORK,
	  .fields = { [SLOT_TASK] = "tid", [SLOT_OTHER] = "ptid" }, .rank = 2, .may_be_synthesized = true,
	  .namings = { NAMING(NAMING_INHERITED, "tid", "ptid") } },
	{ .system = "perf", .event = "exit", .kind = STATE_EXIT, .fields = { [SLOT_TASK] = "tid" }, .rank = 1,
	  .may_be_synthesized = true },
	{ .system = "perf", .event = "comm", .namings = { NAMING(NAMING_RENAMED, "tid", "comm") },
	  .tells_every_rename = true },

	/* LTTng's dump of all tasks. */
	{ .system = "lttng_statedump", .event = "process_state", .kind = STATE_ASLEEP,
	  .fields = { [SLOT_TASK] = "pid", [SLOT_VALUE] = "status" }, .asleep_value = LTTNG_STATUS_WAITING,
	  .namings = { NAMING(NAMING_SEEN, "pid", "name") } },

	/* Old versions of LTTng have one exit for all system calls. */
	{ .system = "syscalls", .event = "sys_exit", .kind = STATE_LEAVE, .exec_context = EXEC_SYSCALL,
	  .fields = { [SLOT_VALUE] = "ret" }, .rank = 1, .is_named_syscall = true, .partner = "sys_enter_*" },

	/* LTTng's calls in programs that were built with -finstrument-functions. */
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
const struct event_rule sighting_rule = { .system = "ftrace", .event = "function", .kind = STATE_SIGHTING };
// clang-format on

/*
 * The tasks that an event is about are found by convention, so that this needs no row: they are in these fields of any
 * event of these systems. Elsewhere, as in a system call's arguments, an id may be a namespace's.
 *
 * A row's namings and role count only in these systems too, which saves opening a look-up for nearly every type.
 */
static const char *const task_systems[] = { "sched",   "task",	 "signal", "oom",
					    "osnoise", "ftrace", "perf",   "lttng_statedump" };
static const char *const task_fields[] = { "pid",     "prev_pid", "next_pid", "parent_pid", "child_pid", "old_pid",
					   "src_pid", "dst_pid",  "tid",      "ptid",	    "other_tid" };

/* Does @name match @pattern? @stem gets what the pattern's * stands for, and is empty if it has none. */
static bool find_stem(const char *pattern, struct slice name, struct slice *stem)
{
	struct slice after = slice_of(pattern);
	struct slice before = slice_cut(&after, '*');

	*stem = slice_of("");
	if (!strchr(pattern, '*') || name.len <= before.len + after.len)
		return slice_is(name, pattern);
	*stem = (struct slice){ .at = name.at + before.len, .len = name.len - before.len - after.len };
	return slice_equal(before, (struct slice){ .at = name.at, .len = before.len }) &&
	       slice_equal(after, slice_from(name, name.len - after.len));
}

bool rule_spells(const char *pattern, struct slice stem, const char *name)
{
	struct slice found;

	return find_stem(pattern, slice_of(name), &found) && (!stem.len || slice_equal(found, stem));
}

static const struct event_rule *find_row(const struct event_type *type, struct slice *stem)
{
	const char *system = type_plain_system(type);
	struct slice name = slice_of(type->plain_name);

	/* An event map looks up thousands of types, and the first letter rules out most rows cheaply. */
	for (const struct event_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
		if (rule->system[0] == system[0] && strcmp(rule->system, system) == 0 &&
		    find_stem(rule->event, name, stem))
			return rule;
	return NULL;
}

/* All the fields must be integers, except that a label may also come from a string. */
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
	const struct event_rule *rule = find_row(type, stem);

	return rule && rule->kind != STATE_NONE && find_fields(rule, type, fields) ? rule : NULL;
}

static const struct field *field_of_kind(const struct event_type *type, const char *name, enum field_kind kind)
{
	const struct field *field = type_plain_field(type, slice_of(name));

	return field && field->kind == kind ? field : NULL;
}

enum period_kind period_kind_of(const struct event_type *type)
{
	/* In a text, even the plain name has perf's settings. */
	struct slice name = { type->plain_name, strcspn(type->plain_name, "/:") };

	if (type->has_frames && (slice_is(name, "cpu-clock") || slice_is(name, "task-clock")))
		return PERIOD_ON_CPU;
	if (type->has_frames && (slice_is(name, "context-switches") || slice_is(name, "cs")))
		return PERIOD_OF_SWITCHES;
	return type->has_frames && slice_is(name, "offcpu-time") ? PERIOD_OFF_CPU : PERIOD_IS_COUNT;
}

enum clue_kind clue_kind_of(const struct event_type *type, const struct field *fields[CLUE_FIELD_COUNT])
{
	struct slice stem;
	const struct event_rule *rule = find_row(type, &stem);

	for (size_t i = 0; rule && i < CLUE_FIELD_COUNT; i++) {
		fields[i] = rule->clue_fields[i] ? field_of_kind(type, rule->clue_fields[i], FIELD_INTEGER) : NULL;
		if (rule->clue_fields[i] && !fields[i])
			return CLUE_NONE;
	}
	return rule ? rule->clue : CLUE_NONE;
}

static void add_naming(struct event_type *type, const struct naming_rule *rule)
{
	if (rule->unless && field_of_kind(type, rule->unless, FIELD_INTEGER))
		return;
	struct naming naming = {
		.task = field_of_kind(type, rule->task, FIELD_INTEGER),
		.name = field_of_kind(type, rule->name, naming_tells_parent(rule->kind) ? FIELD_INTEGER : FIELD_STRING),
		.kind = rule->kind,
		.clone_flags = field_of_kind(type, "clone_flags", FIELD_INTEGER),
	};

	if (naming.task && naming.name && (rule->kind != NAMING_THREAD || naming.clone_flags))
		type->namings[type->naming_count++] = naming;
}

static void add_mentions(struct event_type *type)
{
	for (size_t i = 0; i < COUNT_OF(task_fields) && type->mention_count < MAX_MENTIONS; i++) {
		const struct field *field = field_of_kind(type, task_fields[i], FIELD_INTEGER);

		/* To perf, a pid is a whole process. */
		if (field && !(type_is_perf_record(type) && strstr(field->name, "pid")))
			type->mentions[type->mention_count++] = field;
	}
}

static bool is_of_task_system(const struct event_type *type)
{
	for (size_t i = 0; i < COUNT_OF(task_systems); i++)
		if (strcmp(type_plain_system(type), task_systems[i]) == 0)
			return true;
	return false;
}

void event_rules_apply(struct event_type *type)
{
	type->flags = field_of_kind(type, "common_flags", FIELD_INTEGER);
	type->preempt_count = field_of_kind(type, "common_preempt_count", FIELD_INTEGER);
	if (!is_of_task_system(type))
		return;
	add_mentions(type);
	struct slice stem;
	const struct event_rule *rule = find_row(type, &stem);

	if (!rule)
		return;
	for (size_t i = 0; i < MAX_NAMING_RULES && rule->namings[i].task; i++)
		add_naming(type, &rule->namings[i]);
	type->tells_every_rename = rule->tells_every_rename;
	if (rule->role_field && type_field(type, slice_of(rule->role_field)))
		type->role = rule->role;
}
