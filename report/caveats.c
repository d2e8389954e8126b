#include "report/caveats.h"

static void visit_switch_caveats(const struct coverage *coverage, caveat_visitor *visit, void *context)
{
	if (!coverage->has_wakeups)
		visit(context, "A task that is shown asleep may have been woken: record sched:sched_wakeup.");
	if (coverage->lacks_prev_state)
		visit(context, "A task that is shown asleep may be uninterruptible: record sched:sched_switch.");
	if (!coverage->has_kind[STATE_SWITCH])
		return;
	if (coverage->is_of_wakeup_tracer && !coverage->has_all_switches)
		visit(context,
		      "A wakeup tracer shows only the CPU that its task waits for: record sched:sched_switch.");
	if (coverage->has_unrecorded_cpus)
		visit(context, "Tasks also ran on CPUs that were not recorded, so much is unknown: record all CPUs.");
	if (coverage->cpus.count > 1 && !coverage->has_kind[STATE_MIGRATION])
		visit(context, "A task may wait for another CPU than is shown: record sched:sched_migrate_task.");
}

const char *caveat_of_no_switches(const struct trace *trace)
{
	return trace_has_time(trace) ? "Who runs is not known: record sched:sched_switch."
				     : "Who runs is not known: this recording has no times.";
}

void caveats_visit(const struct event_map *event_map, const struct source *source, caveat_visitor *visit, void *context)
{
	const struct coverage *coverage = &event_map->sources[source->number];
	const bool *contexts = coverage->has_context;
	SCOPED(text) text = { 0 };

	if (coverage->seems_filtered)
		visit(context, "Many switches are missing, as if by a filter, so much is unknown: record "
			       "sched:sched_switch for all tasks.");
	if (!coverage->has_kind[STATE_SWITCH] && !event_map->cut_records[source->number].state.len)
		visit(context, caveat_of_no_switches(event_map->trace));
	else
		visit_switch_caveats(coverage, visit, context);
	text_printf(&text, "%s%s%s%s", contexts[EXEC_SYSCALL] ? "" : ", raw_syscalls",
		    contexts[EXEC_SOFTIRQ] || contexts[EXEC_HARDIRQ] ? "" : ", irq",
		    contexts[EXEC_TIMER] ? "" : ", timer", contexts[EXEC_WORK] ? "" : ", workqueue");
	if (text.len && trace_has_time(event_map->trace)) {
		char *caveat =
			memory_printf("To see more of what tasks are inside, record: %s.", text_terminated(&text) + 2);

		visit(context, caveat);
		free(caveat);
	}
	if (source->cut_filter) {
		text.len = 0;
		text_printf(&text, "This is a cut that holds only the events of: %s", source->cut_filter);
		visit(context, text_terminated(&text));
	}
}
