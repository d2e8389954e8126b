/*
 * What one source can tell: which events were recorded, on which CPUs, and where some are missing. The state, the
 * spans, the calls, why and the exports all ask this, so that "no event" is never taken for "nothing happened".
 *
 * The event map fills it in from the index and from what a cut carries. The first pass over the state events then adds
 * what only they show; see replay_start_learning(). After that any thread may read it.
 */
#pragma once

#include "base/containers/string_table.h"
#include "loader/events.h"
#include "model/coverage/gaps.h"
#include "model/state/state_event.h"

/* Each kind is a bit, as one loss affects all the kinds of event that its buffer holds. */
enum gap_kind {
	LOST_SCHEDULING = 1 << 0,
	LOST_CONTEXTS = 1 << 1, /* the edges of system calls, work items and interrupts */
	LOST_CALLS = 1 << 2,
	LOST_ANY = 1 << 3,
	CONTRADICTED = 1 << 4, /* later events show that some of the scheduler's were not recorded */
	OFFLINE = 1 << 5,      /* nothing ran there, so it casts no doubt on other CPUs */

	GAPS_IN_SCHEDULING = LOST_SCHEDULING | CONTRADICTED,
	GAPS_IN_RUNNING = GAPS_IN_SCHEDULING | OFFLINE,
};

enum { GAP_KIND_COUNT = 6 };

/* Only a pass finds these kinds; the others come from the index. */
#define LEARNED_GAPS (CONTRADICTED | OFFLINE)

struct gap_sets {
	struct gap_set by_kind[GAP_KIND_COUNT];
};

/* Returns the set of the lowest bit in @kinds. */
static inline const struct gap_set *gaps_of_kind(const struct gap_sets *sets, unsigned kinds)
{
	return &sets->by_kind[__builtin_ctz(kinds)];
}

/*
 * A cut leaves out events that the recorder did not lose. Where one of them changed something that the cut knew, the
 * cut has a hole, which says what is no longer known. Cuts store these numbers, so they never change.
 */
enum hole_kind {
	/* The subject is a task. */
	HOLE_GENERATION = 0, /* the id may be another task's from here on */
	HOLE_STATUS = 1,
	HOLE_TASK_CPU = 2,
	HOLE_PRIORITY = 3,
	HOLE_CONTEXTS = 4,
	HOLE_OPEN_INTERRUPTS = 5,
	HOLE_UNSEEN_INTERRUPT = 6, /* it may be in an interrupt until its next switch */
	HOLE_CALLS = 7,		   /* calls at @depth or deeper have ended, and their caller lacks a callee */
	HOLE_WAKER = 8,		   /* the sched_waking of the wakeup at this time is left out */
	/* The subject is a CPU. */
	HOLE_POWER = 9,
	HOLE_GAP_END = 10, /* a gap of the whole recording ends here */
	/* The subject is that of a span's edge. */
	HOLE_MARKER = 11,
	HOLE_REQUEST = 12,
	/* There is no subject. */
	HOLE_ALL = 13, /* another file's events follow */
	HOLE_KIND_COUNT
};

struct hole {
	int64_t time;
	int32_t subject;
	uint16_t depth;
	uint8_t kind;
	/* A tied hole lies among the events of its time, and nothing tells where. Any other comes after them all. */
	bool is_tied;
};

/*
 * A tied hole is taken at every event of its time. If one time has more than this, a reader forgets all that it can
 * instead.
 */
enum { MOST_TIED_HOLES = 256 };

static inline bool hole_may_precede(const struct hole *hole, int64_t time)
{
	return hole->time < time || (hole->time == time && hole->is_tied);
}

/* The status that a task turned out to have had, where the events up to @since left that open or misled. */
struct revision {
	struct position since;
	int32_t task;
	uint8_t status;
};

/* What a cut holds of one event type. */
struct cut_type {
	uint64_t events;
	bool is_used;	  /* by the event map of the whole recording */
	bool is_complete; /* no event of it within the cut's time is left out */
	/* A CPU, or a task, that has any of them in the cut has all of them. */
	bool is_complete_by_cpu, is_complete_by_task;
};

struct cpu_coverage {
	bool has_switches;
	struct gap_sets gaps;
};

struct coverage {
	bool has_kind[STATE_KIND_COUNT], has_context[EXEC_COUNT];
	bool has_all_syscalls; /* so a task that is in none is in user space */
	bool wakes_early;      /* its wakeups may come before the task has left its CPU */
	bool has_wakeups;      /* it has more wakeups than those of new tasks */
	bool lacks_prev_state; /* its switches do not tell one sleep from another */
	/* Tasks also ran on unrecorded CPUs, so a time off the CPU is known only if its end vouches for it. */
	bool has_unrecorded_cpus;
	bool is_of_wakeup_tracer; /* see latency_tracer.c */
	bool has_all_switches;	  /* it has more switches than that tracer's */
	bool lacks_entries;	  /* its function graph has only exits, as with tracing_thresh */
	bool seems_filtered;	  /* many of some CPU's switches are missing, though none was lost */

	VEC(struct cpu_coverage) cpus;
	struct gap_sets any_cpu;
	int64_t earliest_new_gap; /* the earliest start of a gap added since this was set to INT64_MAX */
	VEC(struct revision) revisions;

	/* The rest is only for a cut. */
	bool is_cut_described; /* the members below were stored, and fit the cut's events */
	VEC(struct hole) holes, holes_by_subject;
	struct string_table type_names; /* indexes @types */
	VEC(struct cut_type) types;
};

void coverage_free(struct coverage *coverage);

/* This adds the CPUs up to that one, if they are new. */
struct cpu_coverage *coverage_cpu(struct coverage *coverage, size_t cpu);

static inline bool coverage_has_switches(const struct coverage *coverage, size_t cpu)
{
	return cpu < coverage->cpus.count && coverage->cpus.at[cpu].has_switches;
}

static inline bool coverage_has_state_events(const struct coverage *coverage)
{
	return memchr(coverage->has_kind, true, STATE_KIND_COUNT);
}

/* @kinds are gap_kind bits. CPU_UNKNOWN stands for every CPU. */
void coverage_add_gap(struct coverage *coverage, unsigned kinds, uint16_t cpu, struct gap gap);

/* Returns the gaps of one CPU, or for CPU_UNKNOWN those of any. */
static inline const struct gap_sets *coverage_gaps(const struct coverage *coverage, uint16_t cpu)
{
	return cpu < coverage->cpus.count ? &coverage->cpus.at[cpu].gaps : &coverage->any_cpu;
}

/* Is a gap of one of the @kinds partly between the two positions, which may be the same? */
static inline bool coverage_has_gap(const struct coverage *coverage, unsigned kinds, uint16_t cpu,
				    const struct position *from, const struct position *to)
{
	for (; kinds; kinds &= kinds - 1)
		if (gap_set_overlaps(gaps_of_kind(coverage_gaps(coverage, cpu), kinds), from, to))
			return true;
	return false;
}

/* Copies into @coverage what a pass has found and added to @learned, which is of the same source. */
void coverage_copy_learned(struct coverage *coverage, const struct coverage *learned);

/* Call this after adding holes or revisions, and before asking for them. */
void coverage_sort(struct coverage *coverage);

/* Finds the subject's holes of that kind between two times, both included. Returns the first of @count, or NULL. */
const struct hole *coverage_find_holes(const struct coverage *coverage, enum hole_kind kind, int32_t subject,
				       int64_t from, int64_t to, size_t *count);
bool coverage_has_hole(const struct coverage *coverage, enum hole_kind kind, int32_t subject, int64_t from, int64_t to);

/* Returns the revision of the status that the task got at @since, or NULL if there is none. */
const struct revision *coverage_find_revision(const struct coverage *coverage, int32_t task,
					      const struct position *since);

/* Types are known by ftrace's names, which are the same in every format. coverage_add_type() finds or adds one. */
struct cut_type *coverage_add_type(struct coverage *coverage, struct slice plain_name);
const struct cut_type *coverage_find_type(const struct coverage *coverage, const struct event_type *type);
