#include "model/spans/span_kinds.h"

/* Each of these is defined in a file of its own. */
extern const struct edge_format block_request_edges, marker_edges, lock_wait_edges, kvm_exit_edges, noise_edges;

const struct span_kind span_kinds[] = {
	{ .name = "wakeup",
	  .events = "sched_wakeup, sched_wakeup_new and sched_switch",
	  .verb = "waited",
	  .preference = 7,
	  .is_wakeup = true },
	{ .name = "syscall",
	  .events = "raw_syscalls or syscalls",
	  .preference = 5,
	  .contexts = 1U << EXEC_SYSCALL,
	  .part = SPAN_PART_BLOCKED,
	  .has_result = true },
	{ .name = "irq",
	  .events = "irq, irq_vectors or timer",
	  .preference = 3,
	  .contexts = 1U << EXEC_SOFTIRQ | 1U << EXEC_HARDIRQ | 1U << EXEC_TIMER },
	{ .name = "work", .events = "workqueue", .preference = 2, .contexts = 1U << EXEC_WORK },
	{ .name = "block",
	  .events = "block_rq_issue and block_rq_complete",
	  .preference = 4,
	  .edges = &block_request_edges },
	/* A function graph is recorded for its calls, whatever else it has. */
	{ .name = "function",
	  .events = "with the function_graph tracer",
	  .preference = 6,
	  .contexts = 1U << EXEC_FUNCTION,
	  .part = SPAN_PART_SELF },
	{ .name = "marker",
	  .events = "B|pid|name and E|pid, written to trace_marker",
	  .preference = 1,
	  .edges = &marker_edges,
	  .name_has_numbers = true },
	{ .name = "runqueue",
	  .events = "sched_wakeup, sched_wakeup_new and sched_switch",
	  .verb = "waited",
	  .is_runqueue = true },
	{ .name = "sleep", .events = "sched_switch and sched_wakeup", .verb = "slept", .is_sleep = true },
	{ .name = "timer",
	  .events = "hrtimer_start, hrtimer_expire_entry and _exit, sched_wakeup and sched_switch",
	  .verb = "waited",
	  .is_timer = true },
	{ .name = "lock",
	  .events = "contention_begin and contention_end",
	  .verb = "waited",
	  .preference = 1,
	  .edges = &lock_wait_edges,
	  .name_has_address = true },
	{ .name = "kvm",
	  .events = "kvm_exit and kvm_entry",
	  .verb = "exit took",
	  .preference = 1,
	  .edges = &kvm_exit_edges },
	{ .name = "noise",
	  .events = "with the hwlat, osnoise or timerlat tracer",
	  .preference = 1,
	  .edges = &noise_edges },
	{ .name = NULL },
};

const struct span_kind joined_spans = { .name = "custom" };
const struct span_kind task_time_spans = { .name = "task time", .is_task_time = true };

size_t span_kind_count(void)
{
	return COUNT_OF(span_kinds) - 1;
}

const struct span_kind *span_kind_named(const char *name)
{
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (strcmp(name, kind->name) == 0)
			return kind;
	return NULL;
}

const struct span_kind *span_kind_ended_by(const struct event_rule *rule)
{
	bool leaves_context = rule->kind == STATE_LEAVE || rule->kind == STATE_RETURN;

	for (const struct span_kind *kind = span_kinds; kind->name; kind++) {
		if (rule->kind == STATE_SWITCH && kind->is_wakeup)
			return kind;
		if (leaves_context && (kind->contexts >> rule->exec_context & 1))
			return kind;
	}
	return NULL;
}

static size_t count_more_preferred(const struct span_kind *kind)
{
	size_t count = 0;

	for (const struct span_kind *other = span_kinds; other->name; other++)
		count +=
			other->preference > kind->preference || (other->preference == kind->preference && other < kind);
	return count;
}

const struct span_kind *span_kind_preferred(size_t rank)
{
	for (const struct span_kind *kind = span_kinds; kind->name; kind++)
		if (count_more_preferred(kind) == rank)
			return kind;
	return NULL;
}

void span_kinds_list(struct text *out)
{
	for (const struct span_kind *kind = span_kinds; kind->name; kind++) {
		if (kind != span_kinds)
			text_string(out, kind[1].name ? ", " : " or ");
		text_string(out, kind->name);
	}
}
