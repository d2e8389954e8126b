/* The machine's rules for what a task is inside: system calls, work items, interrupts and functions. */
#include "model/calls/graph.h"
#include "model/state/rules.h"
#include "model/times.h"

enum { MOST_MODES = 12, EXECVE_OF_32_BITS = 11 };

static inline void end_activity(struct machine_state *machine, struct task_state *task, struct activities *activities,
				const struct fact *fact)
{
	const struct activity *ended = vec_last(*activities);

	tell(machine, activity_ended, task, ended, fact);
	if (--activities->count)
		vec_last(*activities)->time_in_callees += time_difference(fact->position.time, ended->began.time);
}

static inline size_t depth_of_mode(const struct task_state *task, unsigned mode)
{
	size_t depth = task->modes.count;

	while (depth && task->modes.at[depth - 1].mode != mode)
		depth--;
	return depth;
}

static inline uint16_t syscall_key(int32_t number)
{
	return number < 0 ? 0 : (uint16_t)((number & INT16_MAX) + 1);
}

/* The numbers that execve and execveat have, on one architecture or another. */
static bool may_be_exec(uint16_t key)
{
	static const int32_t numbers[] = { EXECVE_OF_32_BITS, 59, 221, 281, 322, 354, 358, 362, 387, 520, 545 };

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (key == syscall_key(numbers[i]))
			return true;
	return false;
}

/* On PowerPC, sigreturn, rt_sigreturn and swapcontext return under the number that they have restored. */
static bool may_restore_registers(uint16_t key)
{
	return key == syscall_key(119) || key == syscall_key(172) || key == syscall_key(249);
}

/* Once it has shown 64-bit addresses, a number that only looks like a 32-bit one does not change that. */
static inline uint32_t name_syscall(struct task_state *task, const struct fact *fact)
{
	if (LIKELY(fact->signs & SIGN_64_BIT))
		task->abi = ABI_NATIVE;
	else if ((fact->signs & SIGN_32_BIT) && task->abi == ABI_UNKNOWN)
		task->abi = ABI_COMPAT;
	return UNLIKELY(task->abi == ABI_COMPAT) && fact->compat_label ? fact->compat_label : fact->label;
}

/* An exec may leave a program of the other size. On x86 it then returns under that program's number for execve. */
static bool returns_from(struct task_state *task, const struct activity *call, const struct fact *fact)
{
	uint16_t key = syscall_key(fact->other);
	bool is_same =
		key == call->syscall_key || !key || !call->syscall_key || may_restore_registers(call->syscall_key);

	if (fact->value || (is_same && task->abi != ABI_NATIVE) || !may_be_exec(call->syscall_key))
		return is_same;
	if (!is_same && !may_be_exec(key))
		return false;
	task->abi = !is_same && fact->other == EXECVE_OF_32_BITS ? ABI_COMPAT : ABI_UNKNOWN;
	return true;
}

/* Since Linux 6.9 a softirq can run work items too, on whichever task it has interrupted. */
static bool is_run_by_softirq(const struct task_state *task, const struct fact *fact)
{
	if (fact->signs & (SIGN_IN_SOFTIRQ | SIGN_NOT_IN_SOFTIRQ))
		return fact->signs & SIGN_IN_SOFTIRQ;
	return depth_of_mode(task, MODE_SOFTIRQ);
}

static inline void enter_mode(struct machine_state *machine, struct task_state *task, const struct fact *fact)
{
	struct activity activity = {
		.began = fact->position,
		.label = fact->label,
		.mode = fact->mode,
		.is_interrupt =
			mode_is_interrupt(fact->mode) || (fact->mode == MODE_WORK && is_run_by_softirq(task, fact)),
		.off_cpu_before = task->off_cpu,
	};
	size_t kept = task->modes.count;

	if (!activity.is_interrupt || UNLIKELY(kept == MOST_MODES)) {
		/* It begins only in the task's own context. */
		kept = 0;
	} else if (fact->mode == MODE_SOFTIRQ || fact->mode == MODE_WORK) {
		/* Neither begins within an interrupt of its own kind. */
		size_t depth = depth_of_mode(task, fact->mode);

		if (depth && task->modes.at[depth - 1].is_interrupt)
			kept = depth - 1;
	}
	abandon_activities(machine, task, &task->modes, kept);
	if (fact->mode == MODE_SYSCALL) {
		activity.label = name_syscall(task, fact);
		activity.syscall_key = syscall_key(fact->other);
		task->is_in_user = false;
	}
	vec_push(task->modes, activity);
}

static inline bool is_end_of(struct task_state *task, const struct activity *activity, const struct fact *fact)
{
	/* An end that has a name must have that of its beginning. */
	if (fact->label)
		return fact->label == activity->label;
	return fact->mode != MODE_SYSCALL || returns_from(task, activity, fact);
}

static inline void leave_mode(struct machine_state *machine, struct task_state *task, const struct fact *fact)
{
	size_t depth = depth_of_mode(task, fact->mode);

	/* The end of a softirq's work item is not that of the one which the softirq has interrupted. */
	if (UNLIKELY(fact->signs & SIGN_IN_SOFTIRQ) && depth && !task->modes.at[depth - 1].is_interrupt)
		depth = 0;
	if (LIKELY(depth && is_end_of(task, &task->modes.at[depth - 1], fact))) {
		abandon_activities(machine, task, &task->modes, depth);
		end_activity(machine, task, &task->modes, fact);
	} else {
		if (depth)
			abandon_activities(machine, task, &task->modes, depth - 1);
		tell(machine, end_unmatched, fact);
	}
	if (fact->mode == MODE_SYSCALL)
		task->is_in_user = machine->coverage->has_all_syscalls;
}

void take_mode(struct machine_state *machine, struct task_state *task, const struct fact *fact)
{
	if (fact->kind == FACT_ENTER)
		enter_mode(machine, task, fact);
	else
		leave_mode(machine, task, fact);
}

/* Functions are told apart by their labels here, as a cut's state has no addresses. */
void take_call(struct machine_state *machine, struct task_state *task, const struct fact *fact)
{
	struct activities *calls = &task->calls;
	struct call_event event = {
		.edge = fact->kind == FACT_CALL ? EDGE_ENTRY : EDGE_EXIT,
		.depth = (uint32_t)fact->other,
		.function = fact->label,
		.lacks_depth = fact->other == DEPTH_UNTOLD,
	};
	enum call_fate fate = CALL_GOES_ON;

	while (calls->count &&
	       (fate = call_fate_by(vec_last(*calls)->label, vec_last(*calls)->depth, &event)) == CALL_ENDED_UNSEEN)
		abandon_activities(machine, task, calls, calls->count - 1);
	if (fate == CALL_RETURNS) {
		end_activity(machine, task, calls, fact);
		return;
	}
	if (event.edge == EDGE_EXIT) {
		tell(machine, end_unmatched, fact);
		return;
	}
	if (event.lacks_depth)
		event.depth = calls->count;
	if (UNLIKELY(event.depth >= DEEPEST_CALL)) {
		abandon_activities(machine, task, calls, 0);
		event.depth = 0;
	}
	vec_push(*calls, (struct activity){ .began = fact->position,
					    .label = fact->label,
					    .depth = (uint16_t)event.depth,
					    .mode = MODE_FUNCTION,
					    .off_cpu_before = task->off_cpu });
}
