#include "report/advice.h"

/* These are the groups of events that tell of causes. */
enum need {
	NEED_SWITCHES,
	NEED_WAKINGS,
	NEED_INTERRUPTS,
	NEED_TIMERS,
	NEED_SYSCALLS,
	NEED_WORK,
	NEED_LOCKS,
	NEED_REQUESTS,
	NEED_COUNT
};

static const struct {
	const char *subject; /* what they tell of */
	const char *options; /* for trace-cmd record */
} needs[NEED_COUNT] = {
	[NEED_SWITCHES] = { .subject = "who ran", .options = "-e sched -e task" },
	[NEED_WAKINGS] = { .subject = "who woke whom", .options = "" },
	[NEED_INTERRUPTS] = { .subject = "interrupts", .options = " -e irq -e irq_vectors -e ipi" },
	[NEED_TIMERS] = { .subject = "timers", .options = " -e timer" },
	[NEED_SYSCALLS] = { .subject = "system calls", .options = " -e raw_syscalls" },
	[NEED_WORK] = { .subject = "who queued work", .options = " -e workqueue" },
	[NEED_LOCKS] = { .subject = "kernel locks", .options = " -e contention_begin -e contention_end" },
	[NEED_REQUESTS] = { .subject = "block requests", .options = " -e block_rq_issue -e block_rq_complete" },
};

static bool is_met(const struct schedule_subject *subject, enum need need)
{
	const struct coverage *coverage = subject->coverage;

	switch (need) {
	case NEED_SWITCHES:
		return coverage->has_kind[STATE_SWITCH];
	case NEED_WAKINGS:
		return coverage->wakes_early || event_map_has_wakings(subject->history->event_map, subject->source);
	case NEED_INTERRUPTS:
		return coverage->has_context[EXEC_HARDIRQ];
	case NEED_TIMERS:
		return subject->has_clue[CLUE_TIMER_START] && subject->has_clue[CLUE_TIMER_EXPIRY];
	case NEED_SYSCALLS:
		return coverage->has_context[EXEC_SYSCALL];
	case NEED_WORK:
		return subject->has_clue[CLUE_WORK_QUEUED];
	case NEED_LOCKS:
		return subject->has_clue[CLUE_LOCK_WAIT];
	default:
		return subject->has_clue[CLUE_REQUEST_DONE];
	}
}

const char *advice_for_path(struct schedule *schedule, const struct path *path)
{
	const struct schedule_subject *subject = schedule_subject(schedule);
	const struct path_share *leaf = path_delay(path).leaf;

	if (!leaf)
		return NULL;
	switch (leaf->longest.cause) {
	case CAUSE_CPU_BUSY:
		if (!leaf->is_probable)
			return NULL;
		return is_met(subject, NEED_TIMERS)
			       ? "The wait's end was not seen, so a cgroup may have been throttled instead."
			       : "To tell a busy CPU from a cgroup's throttling, record timer.";
	case CAUSE_CFS_THROTTLING:
		return leaf->is_probable ? "The kernel has no event for throttling. To be sure, see nr_throttled in "
					   "the cgroup's cpu.stat."
					 : NULL;
	case CAUSE_NOT_PREEMPTED:
		return !leaf->is_probable || is_met(subject, NEED_INTERRUPTS)
			       ? "To see where preemption was off, record preemptirq, or with the preemptirqsoff "
				 "tracer."
			       : "To tell this from RT throttling, record irq and irq_vectors.";
	case CAUSE_LATE_TIMER:
		return "A timer is late when interrupts are off, or the CPU is slow to leave idle or stalls. To tell "
		       "which, record preemptirq and power:cpu_idle.";
	case CAUSE_IO:
		return is_met(subject, NEED_REQUESTS) ? NULL : "To see which request it was, record block.";
	case CAUSE_NETWORK:
		return is_met(subject, NEED_SYSCALLS) && is_met(subject, NEED_INTERRUPTS)
			       ? NULL
			       : "A task on this machine may have sent the packet. To tell, record raw_syscalls and "
				 "irq.";
	case CAUSE_SLEEP:
	case CAUSE_WAKEUP:
	case CAUSE_INTERRUPTS:
		return is_met(subject, NEED_TIMERS) ? NULL
						    : "To see whether a timer woke it, and how late, record timer.";
	default:
		return NULL;
	}
}

void advice_describe(const struct schedule_subject *subject, bool has_losses, struct property_list *properties)
{
	SCOPED(text) missing = { 0 };
	SCOPED(text) command = { 0 };

	/* With -i, events that the kernel lacks are passed over. The mono clock is that of the timers. */
	text_printf(&command, "trace-cmd record -i -C mono %s", has_losses ? "-b 65536 " : "");
	for (enum need need = 0; need < NEED_COUNT; need++) {
		if (!is_met(subject, need))
			text_printf(&missing, "%s%s", missing.len ? ", " : "", needs[need].subject);
		text_string(&command, needs[need].options);
	}
	text_string(&command, " -e sched_switch -R 'stacktrace if prev_state & 2'");
	property_list_toned(property_list_add(properties, 0, "", "To see more"), TONE_HEADING);
	if (missing.len)
		property_list_add(properties, 1, "", "This recording has no events on: %s.", text_terminated(&missing))
			->is_prose = true;
	property_list_add(properties, 1, "",
			  "This records all that tells of causes, with the stacks of blocked tasks%s:",
			  has_losses ? " and larger buffers" : "")
		->is_prose = true;
	property_list_add(properties, 1, "", "%s", text_terminated(&command))->is_prose = true;
}
