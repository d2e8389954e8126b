/* The spans that the state of the system has: wakeups, system calls, interrupts, work items and functions. */
#pragma once

#include "model/spans/pair.h"
#include "model/state/gleaning.h"

static inline enum span_kind span_kind_of_mode(enum mode mode)
{
	static const enum span_kind kinds[MODE_COUNT] = {
		[MODE_SYSCALL] = SPAN_SYSCALL, [MODE_WORK] = SPAN_WORK, [MODE_SOFTIRQ] = SPAN_IRQ,
		[MODE_HARDIRQ] = SPAN_IRQ,     [MODE_TIMER] = SPAN_IRQ, [MODE_FUNCTION] = SPAN_FUNCTION,
	};

	return kinds[mode];
}

/* The bits of the modes that are of this kind. */
unsigned span_kind_modes(enum span_kind kind);

/* The one place where a machine's changes become spans, for a pass and for a single event alike. */
struct span_watcher {
	const struct pair_sink *sink;
	struct vocabulary *vocabulary;
	struct scribe *scribe; /* to name a wakeup span after its task; may be NULL */
	uint16_t source;
	bool wants_wakeups;
	unsigned modes; /* a bit for each that is wanted */
	struct machine_state *machine;
};

/* It becomes the observer of its machine. */
void span_watcher_start(struct span_watcher *watcher);

/* For an observer that is told that @fact, which may be NULL, has ended the task's status. */
static inline bool wakeup_span_ends(const struct task_state *task, const struct fact *fact)
{
	return task->has_wakeup && fact && fact->kind == FACT_SWITCH && fact->other == task->id;
}

/* The @vocabulary is narrowed to that kind's modes. @gleaning may be NULL. False if it was stopped. */
bool pair_by_state(struct vocabulary *vocabulary, struct gleaning *gleaning, enum span_kind kind, bool is_first_pass,
		   const struct pair_sink *sink, const struct progress *progress);
