#include "loader/event/task_fields.h"

enum { CLONE_THREAD_FLAG = 0x10000 };

static const struct {
	const char *system, *event, *task, *name;
	enum naming_kind kind;
	const char *unless; /* a field that makes it needless */
} namings[] = {
	{ "sched", "sched_switch", "prev_pid", "prev_comm", NAMING_SEEN },
	{ "sched", "sched_switch", "next_pid", "next_comm", NAMING_SEEN },
	{ "sched", "sched_waking", "pid", "comm", NAMING_SEEN },
	{ "sched", "sched_wakeup", "pid", "comm", NAMING_SEEN },
	{ "sched", "sched_wakeup_new", "pid", "comm", NAMING_SEEN },
	{ "sched", "sched_process_exit", "pid", "comm", NAMING_SEEN },
	{ "sched", "sched_process_fork", "parent_pid", "parent_comm", NAMING_SEEN },
	{ "sched", "sched_process_fork", "child_pid", "child_comm", NAMING_BORN },
	{ "sched", "sched_process_exec", "pid", "filename", NAMING_EXECUTED },
	{ "task", "task_newtask", "pid", "common_pid", NAMING_THREAD },
	{ "task", "task_newtask", "pid", "comm", NAMING_BORN },
	{ "task", "task_rename", "pid", "oldcomm", NAMING_SEEN },
	{ "task", "task_rename", "pid", "newcomm", NAMING_RENAMED },
	/* Linux 6.18 has no pid there. */
	{ "task", "task_rename", "common_pid", "oldcomm", NAMING_RENAMER_OLD, .unless = "pid" },
	{ "task", "task_rename", "common_pid", "newcomm", NAMING_RENAMER_NEW, .unless = "pid" },
	{ "lttng_statedump", "process_state", "pid", "name", NAMING_SEEN },
	{ "perf", "comm", "tid", "comm", NAMING_RENAMED },
	{ "perf", "fork", "tid", "ptid", NAMING_INHERITED },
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
