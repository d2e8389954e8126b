#include "loader/event/task_fields.h"

enum { CLONE_THREAD_FLAG = 0x10000 };

static const struct {
	const char *system, *event, *task, *name;
	enum naming_kind kind;
	const char *unless; /* a field that makes it needless */
} namings[] = {
	{ .system = "sched", .event = "sched_switch", .task = "prev_pid", .name = "prev_comm", .kind = NAMING_SEEN },
	{ .system = "sched", .event = "sched_switch", .task = "next_pid", .name = "next_comm", .kind = NAMING_SEEN },
	{ .system = "sched", .event = "sched_waking", .task = "pid", .name = "comm", .kind = NAMING_SEEN },
	{ .system = "sched", .event = "sched_wakeup", .task = "pid", .name = "comm", .kind = NAMING_SEEN },
	{ .system = "sched", .event = "sched_wakeup_new", .task = "pid", .name = "comm", .kind = NAMING_SEEN },
	{ .system = "sched", .event = "sched_process_exit", .task = "pid", .name = "comm", .kind = NAMING_SEEN },
	{ .system = "sched",
	  .event = "sched_process_fork",
	  .task = "parent_pid",
	  .name = "parent_comm",
	  .kind = NAMING_SEEN },
	{ .system = "sched",
	  .event = "sched_process_fork",
	  .task = "child_pid",
	  .name = "child_comm",
	  .kind = NAMING_BORN },
	{ .system = "sched",
	  .event = "sched_process_exec",
	  .task = "pid",
	  .name = "filename",
	  .kind = NAMING_EXECUTED },
	{ .system = "task", .event = "task_newtask", .task = "pid", .name = "common_pid", .kind = NAMING_THREAD },
	{ .system = "task", .event = "task_newtask", .task = "pid", .name = "comm", .kind = NAMING_BORN },
	{ .system = "task", .event = "task_rename", .task = "pid", .name = "oldcomm", .kind = NAMING_SEEN },
	{ .system = "task", .event = "task_rename", .task = "pid", .name = "newcomm", .kind = NAMING_RENAMED },
	/* Linux 6.18 has no pid there. */
	{ .system = "task",
	  .event = "task_rename",
	  .task = "common_pid",
	  .name = "oldcomm",
	  .kind = NAMING_RENAMER_OLD,
	  .unless = "pid" },
	{ .system = "task",
	  .event = "task_rename",
	  .task = "common_pid",
	  .name = "newcomm",
	  .kind = NAMING_RENAMER_NEW,
	  .unless = "pid" },
	{ .system = "lttng_statedump", .event = "process_state", .task = "pid", .name = "name", .kind = NAMING_SEEN },
	{ .system = "perf", .event = "comm", .task = "tid", .name = "comm", .kind = NAMING_RENAMED },
	{ .system = "perf", .event = "fork", .task = "tid", .name = "ptid", .kind = NAMING_INHERITED },
};

/* In these systems an id is the kernel's own; elsewhere, as in a system call, it may be a namespace's. */
static const char *const task_systems[] = { "sched",   "task",	 "signal", "oom",
					    "osnoise", "ftrace", "perf",   "lttng_statedump" };
static const char *const task_fields[] = { "pid",     "prev_pid", "next_pid", "parent_pid", "child_pid", "old_pid",
					   "src_pid", "dst_pid",  "tid",      "ptid",	    "other_tid" };

static const struct {
	const char *event, *needs;
	enum type_role role;
} ftrace_roles[] = {
	{ "kernel_stack", "caller", ROLE_KERNEL_STACK },
	{ "user_stack", "caller", ROLE_USER_STACK },
	{ "bprint", "buf", ROLE_PACKED_PRINTK },
};

static const struct field *field_of_kind(const struct event_type *type, const char *name, enum field_kind kind)
{
	const struct field *field = type_plain_field(type, slice_of(name));

	return field && field->kind == kind ? field : NULL;
}

static bool tells_of_parent(enum naming_kind kind)
{
	return kind == NAMING_INHERITED || kind == NAMING_THREAD;
}

static void assign_namings(struct event_type *type)
{
	for (size_t i = 0; i < COUNT_OF(namings); i++) {
		enum naming_kind kind = namings[i].kind;

		if (!type_is(type, namings[i].system, namings[i].event) ||
		    (namings[i].unless && field_of_kind(type, namings[i].unless, FIELD_INTEGER)))
			continue;
		struct naming naming = {
			.task = field_of_kind(type, namings[i].task, FIELD_INTEGER),
			.name = field_of_kind(type, namings[i].name,
					      tells_of_parent(kind) ? FIELD_INTEGER : FIELD_STRING),
			.kind = kind,
			.clone_flags = field_of_kind(type, "clone_flags", FIELD_INTEGER),
		};

		if (naming.task && naming.name && (kind != NAMING_THREAD || naming.clone_flags))
			type->namings[type->naming_count++] = naming;
	}
}

static void assign_mentions(struct event_type *type)
{
	for (size_t i = 0; i < COUNT_OF(task_fields) && type->mention_count < MAX_MENTIONS; i++) {
		const struct field *field = field_of_kind(type, task_fields[i], FIELD_INTEGER);

		/* To perf, a pid is a whole process. */
		if (field && !(type_is_recorders(type) && strstr(field->name, "pid")))
			type->mentions[type->mention_count++] = field;
	}
}

void meaning_assign(struct event_type *type)
{
	type->flags = field_of_kind(type, "common_flags", FIELD_INTEGER);
	type->preempt_count = field_of_kind(type, "common_preempt_count", FIELD_INTEGER);
	for (size_t i = 0; i < COUNT_OF(task_systems); i++) {
		if (strcmp(type_plain_system(type), task_systems[i]) == 0) {
			assign_namings(type);
			assign_mentions(type);
		}
	}
	for (size_t i = 0; i < COUNT_OF(ftrace_roles); i++)
		if (type_is(type, "ftrace", ftrace_roles[i].event) && type_field(type, slice_of(ftrace_roles[i].needs)))
			type->role = ftrace_roles[i].role;
}

struct task_name task_name_from(struct slice name)
{
	struct task_name result = { 0 };

	memcpy(result.text, name.at, MIN(name.len, sizeof(result.text) - 1));
	return result;
}

/* The kernel's own array, in which anything may follow the NUL. Every switch has two, so this has no branch. */
static struct task_name task_name_in_array(const char *array)
{
	const uint64_t ones = UINT64_C(0x0101010101010101), last_byte = UINT64_C(0xff) << 56;
	uint64_t words[2] = { load_u64(array, HOST_IS_BIG_ENDIAN),
			      load_u64(array + 8, HOST_IS_BIG_ENDIAN) & ~last_byte };
	uint64_t goes_on = UINT64_MAX;
	struct task_name name;

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		uint64_t nuls = (words[i] - ones) & ~words[i] & ones << 7;

		store_unsigned(name.text + 8 * i, words[i] & (nuls ^ (nuls - 1)) & goes_on, 8, HOST_IS_BIG_ENDIAN);
		goes_on = nuls ? 0 : UINT64_MAX;
	}
	return name;
}

bool naming_read(const struct naming *naming, struct slice payload, int32_t *task, struct task_name *name)
{
	struct slice text;
	uint64_t id, parent, flags;

	if (!field_integer(naming->task, payload, &id) || (int32_t)id <= 0)
		return false;
	*task = (int32_t)id;
	if (UNLIKELY(tells_of_parent(naming->kind))) {
		bool has_parent = field_integer(naming->name, payload, &parent);

		*name = (struct task_name){ .parent = has_parent ? (int32_t)parent : 0 };
		return naming->kind != NAMING_THREAD ||
		       (field_integer(naming->clone_flags, payload, &flags) && flags & CLONE_THREAD_FLAG);
	}
	if (LIKELY(naming->name->place == PLACE_FIXED && naming->name->size == TASK_NAME_SIZE &&
		   (size_t)naming->name->offset + TASK_NAME_SIZE <= payload.len && naming->kind != NAMING_EXECUTED &&
		   payload.at[naming->name->offset] != '<')) {
		*name = task_name_in_array(payload.at + naming->name->offset);
		return payload.at[naming->name->offset];
	}
	/* An export has the placeholder for a name that was not known. */
	if (!field_string(naming->name, payload, &text) || !text.len ||
	    (text.at[0] == '<' && (slice_is(text, UNNAMED_TASK) || slice_is(text, RELEASED_TASK))))
		return false;
	if (naming->kind == NAMING_EXECUTED) {
		/* What a program run from a descriptor is called depends on the kernel. */
		if (slice_eat(&text, "/dev/fd/"))
			return false;
		text = slice_basename(text);
	}
	*name = task_name_from(text);
	return true;
}
