/*
 * The system state's rules for what a task is inside. Each task has two stacks: one of system calls, work items and
 * interrupts, and one of function calls. An entry pushes a frame, and an exit pops the innermost frame of its kind.
 * Where events are missing, an entry or an exit shows that some frames must have ended, and those are abandoned.
 */
#include "model/calls/graph.h"
#include "model/state/transitions.h"
#include "model/times.h"

enum { MOST_CONTEXTS = 12, EXECVE_OF_32_BITS = 11 };

static inline void end_context_frame(struct system_state *system, struct task_state *task,
				     struct context_frames *frames, const struct state_event *event)
{
	const struct context_frame *ended = vec_last(*frames);

	notify(system, context_frame_ended, task, ended, event);
	if (--frames->count)
		vec_last(*frames)->time_in_callees += time_difference(event->position.time, ended->began.time);
}

/* Returns how many frames there are up to the innermost one of that context, or 0 if there is none. */
static inline size_t depth_of_context(const struct task_state *task, unsigned exec_context)
{
	size_t depth = task->contexts.count;

	while (depth && task->contexts.at[depth - 1].exec_context != exec_context)
		depth--;
	return depth;
}

static inline uint16_t syscall_key(int32_t number)
{
	return number < 0 ? 0 : (uint16_t)((number & INT16_MAX) + 1);
}

/* These are the numbers that execve and execveat have, on one architecture or another. */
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

/* Once a task has shown 64-bit addresses, an argument that only looks like a 32-bit one does not change its ABI. */
static inline uint32_t name_syscall(struct task_state *task, const struct state_event *event)
{
	if (LIKELY(event->signs & SIGN_64_BIT))
		task->abi = ABI_NATIVE;
	else if ((event->signs & SIGN_32_BIT) && task->abi == ABI_UNKNOWN)
		task->abi = ABI_COMPAT;
	return UNLIKELY(task->abi == ABI_COMPAT) && event->compat_label ? event->compat_label : event->label;
}

/*
 * Is the event the exit of this system call? A successful exec may change the ABI, and on x86 it then returns under the
 * new program's number for execve.
 */
static bool returns_from(struct task_state *task, const struct context_frame *call, const struct state_event *event)
{
	uint16_t key = syscall_key(event->other);
	bool is_same =
		key == call->syscall_key || !key || !call->syscall_key || may_restore_registers(call->syscall_key);

	if (event->value || (is_same && task->abi != ABI_NATIVE) || !may_be_exec(call->syscall_key))
		return is_same;
	if (!is_same && !may_be_exec(key))
		return false;
	task->abi = !is_same && event->other == EXECVE_OF_32_BITS ? ABI_COMPAT : ABI_UNKNOWN;
	return true;
}

/* Since Linux 6.9 a softirq can run work items too, on whichever task it has interrupted. */
static bool is_run_by_softirq(const struct task_state *task, const struct state_event *event)
{
	if (event->signs & (SIGN_IN_SOFTIRQ | SIGN_NOT_IN_SOFTIRQ))
		return event->signs & SIGN_IN_SOFTIRQ;
	return depth_of_context(task, EXEC_SOFTIRQ);
}

static inline void enter_context(struct system_state *system, struct task_state *task, const struct state_event *event)
{
	bool is_interrupt = exec_context_is_interrupt(event->exec_context) ||
			    (event->exec_context == EXEC_WORK && is_run_by_softirq(task, event));
	size_t kept = task->contexts.count;

	if (!is_interrupt || UNLIKELY(kept == MOST_CONTEXTS)) {
		/* A system call or a work item never nests, so all that is open has ended. */
		kept = 0;
	} else if (event->exec_context == EXEC_SOFTIRQ || event->exec_context == EXEC_WORK) {
		/* Neither a softirq nor its work item begins within another of its kind. */
		size_t depth = depth_of_context(task, event->exec_context);

		if (depth && task->contexts.at[depth - 1].is_interrupt)
			kept = depth - 1;
	}
	abandon_context_frames(system, task, &task->contexts, kept);
	/* The frame is filled in where it lies, as a copy of what has just been written stalls the processor. */
	vec_push(task->contexts, (struct context_frame){ 0 });
	struct context_frame *frame = vec_last(task->contexts);

	frame->began = event->position;
	frame->label = event->label;
	frame->exec_context = event->exec_context;
	frame->is_interrupt = is_interrupt;
	frame->off_cpu_before = task->off_cpu;
	if (event->exec_context == EXEC_SYSCALL) {
		frame->label = name_syscall(task, event);
		frame->syscall_key = syscall_key(event->other);
		task->is_in_user = false;
	}
}

static inline bool is_end_of(struct task_state *task, const struct context_frame *frame,
			     const struct state_event *event)
{
	/* An exit that has a name must have that of its entry. */
	if (event->label)
		return event->label == frame->label;
	return event->exec_context != EXEC_SYSCALL || returns_from(task, frame, event);
}

static inline void leave_context(struct system_state *system, struct task_state *task, const struct state_event *event)
{
	size_t depth = depth_of_context(task, event->exec_context);

	/* The end of a softirq's work item is not that of the one which the softirq has interrupted. */
	if (UNLIKELY(event->signs & SIGN_IN_SOFTIRQ) && depth && !task->contexts.at[depth - 1].is_interrupt)
		depth = 0;
	if (LIKELY(depth && is_end_of(task, &task->contexts.at[depth - 1], event))) {
		abandon_context_frames(system, task, &task->contexts, depth);
		end_context_frame(system, task, &task->contexts, event);
	} else {
		if (depth)
			abandon_context_frames(system, task, &task->contexts, depth - 1);
		notify(system, end_unmatched, event);
	}
	if (event->exec_context == EXEC_SYSCALL)
		task->is_in_user = system->coverage->has_all_syscalls;
}

void take_context(struct system_state *system, struct task_state *task, const struct state_event *event)
{
	if (event->kind == STATE_ENTER)
		enter_context(system, task, event);
	else
		leave_context(system, task, event);
}

/* Functions are told apart by their labels here, as a cut's state has no addresses. */
void take_call(struct system_state *system, struct task_state *task, const struct state_event *event)
{
	struct context_frames *calls = &task->calls;
	struct call_event call = {
		.edge = event->kind == STATE_CALL ? EDGE_ENTRY : EDGE_EXIT,
		.depth = (uint32_t)event->other,
		.function = event->label,
		.lacks_depth = event->other == DEPTH_UNTOLD,
	};
	enum call_fate fate = CALL_GOES_ON;

	while (calls->count &&
	       (fate = call_fate_by(vec_last(*calls)->label, vec_last(*calls)->depth, &call)) == CALL_ENDED_UNSEEN)
		abandon_context_frames(system, task, calls, calls->count - 1);
	if (fate == CALL_RETURNS) {
		end_context_frame(system, task, calls, event);
		return;
	}
	if (call.edge == EDGE_EXIT) {
		notify(system, end_unmatched, event);
		return;
	}
	if (call.lacks_depth)
		call.depth = calls->count;
	if (UNLIKELY(call.depth >= DEEPEST_CALL)) {
		abandon_context_frames(system, task, calls, 0);
		call.depth = 0;
	}
	vec_push(*calls, (struct context_frame){ .began = event->position,
						 .label = event->label,
						 .depth = (uint16_t)call.depth,
						 .exec_context = EXEC_FUNCTION,
						 .off_cpu_before = task->off_cpu });
}
