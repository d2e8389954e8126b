/* A span is a beginning that has been paired with its end. */
#pragma once

#include "model/state/replay.h"
#include "model/times.h"

enum { PART_UNKNOWN = -1 };

struct span {
	struct position begin, end; /* @begin may be NOT_IN_RECORDING */
	int64_t part;		    /* a system call's time off the CPU, or a function's own time */
	int64_t result;		    /* of a system call */
	uint64_t digest;	    /* of its two rows, in a pass that was given keys */
	int32_t task;
	uint32_t label;
	uint32_t prev_state;  /* of a sleep: the label of what its switch out shows, such as D; or NO_LABEL */
	int16_t priority;     /* its task's, as the scheduler's events last told it; or NO_PRIORITY */
	uint16_t generation;  /* tells apart the tasks that have had the id */
	uint16_t cpu, source; /* of its end */
	uint8_t exec_context; /* of an interrupt */
	uint8_t status;	      /* of a sleep */
	bool is_one_event;    /* its end tells its duration, and no event begins it */
};

static inline int64_t span_duration(const struct span *span)
{
	return time_difference(span->end.time, span->begin.time);
}

/* Gives a beginning to a span that is one event, which tells its own duration. */
static inline void span_reach_back(struct span *span, int64_t duration)
{
	span->is_one_event = true;
	span->begin = position_of_absent_event(time_difference(span->end.time, duration));
}

/* The idle tasks have a priority in events, but it is not one by which they are scheduled. @task may be NULL. */
static inline int16_t span_priority_of(const struct task_state *task)
{
	if (!task || task->id <= 0)
		return NO_PRIORITY;
	return task->priority;
}

/* These are the reasons why a span is counted apart, and left out of the figures. */
enum doubt { DOUBT_CROSSES_GAP, DOUBT_NO_END, DOUBT_NO_BEGINNING, DOUBT_COUNT };

/* This flag goes with the gap_kind bits. It means that only the gaps of the span's own CPU count. */
enum { ON_OWN_CPU = 1 << GAP_KIND_COUNT };

/*
 * A pass gives what it finds to a sink. An event that found no partner is both the beginning and the end of its span.
 */
struct span_sink {
	/*
	 * This gets a span that is sound unless it crosses a gap of one of the @gap_kinds; see span_crosses_gap(). A
	 * gap on any CPU counts, unless the kinds include ON_OWN_CPU.
	 */
	void (*take)(void *context, const struct span *span, unsigned gap_kinds);
	void (*set_apart)(void *context, const struct span *span, enum doubt doubt);
	/* This is called when a new task takes the id of @task. It may be NULL. */
	void (*id_reused)(void *context, uint16_t source, const struct task_state *task);
	/* This is called at the event map's end. It may move that on and return true, and then so does the pass. It may
	 * be NULL. */
	bool (*goes_on)(void *context);
	void *context;
	const struct span_keys *keys; /* for which each span is to have a digest; may be NULL */
};

static inline bool span_crosses_gap(const struct coverage *coverage, const struct span *span, unsigned gap_kinds)
{
	struct position after = position_after(span->begin);

	return coverage_has_gap(coverage, gap_kinds & ~ON_OWN_CPU, gap_kinds & ON_OWN_CPU ? span->cpu : CPU_UNKNOWN,
				&after, &span->end);
}
