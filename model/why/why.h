/*
 * Explains one wait of one task: how it left its CPU, who woke it, and who held the CPU until it ran. The time for
 * which the task was runnable is replayed, and a sleep of any length is crossed by way of the checkpoints.
 */
#pragma once

#include "model/state/state_history.h"
#include "model/times.h"

/* A place is the execution context that a task or an interrupt was inside. */
struct place {
	uint32_t label; /* NO_LABEL if that is not known, or if it is user space */
	uint8_t exec_context;
	bool is_in_user;
	bool is_in_softirq; /* for a work item */
};

struct moment {
	bool is_known;
	struct position position;
};

struct waker {
	struct moment at; /* of its sched_waking, if there is one */
	enum {
		WAKER_TASK,
		WAKER_INTERRUPT, /* @task is just the one that was interrupted */
		WAKER_UNNAMED_HARDIRQ,
		WAKER_UNNAMED_SOFTIRQ,
	} kind;
	int32_t task;
	uint16_t cpu;
	struct place place;
	bool may_be_relayed; /* its CPU may just have carried out another CPU's wakeup */
};

/* A part of a wait is the time for which one holder had the CPU, in one place. */
struct wait_part {
	struct holder {
		int32_t task; /* TASK_UNKNOWN for an interrupt, or if it is not known */
		int16_t priority;
		uint16_t cpu;
		struct place place;
	} holder;
	int64_t time, holder_time;
	struct position longest; /* where its longest turn began */
	int64_t longest_time;
};

struct why {
	const struct state_history *history;
	const struct source *source;
	int32_t task;
	struct position asked;
	enum status status; /* at @asked; if running, the wait is the one before */
	bool skips_preemptions;

	/* Each of these is known only if no gap lies between it and the time that was asked about. */
	struct moment left, woken, ran;
	struct moment lost_track; /* where events begin to be missing, if before it ran */
	enum status left_as;
	bool left_earlier; /* @left is only when a state dump found it asleep */
	uint32_t prev_state;
	struct place left_in, left_calling;
	struct waker waker;

	int16_t priority;
	uint16_t cpu;
	struct moment runnable;
	int64_t wait;		     /* the time that it was runnable, to the end if it never ran */
	VEC(struct wait_part) parts; /* they add up to @wait; the longest holder's first */
	bool lacks_holders;	     /* events are missing for some of the wait */
	bool has_moved_unseen;	     /* it changed CPUs, so the holders are not known */
	bool is_in_gap;		     /* @asked lies in a gap */
};

/* Every question is asked with one of these. If @progress stops the work, the answer must only be freed. */
struct inquiry {
	const struct state_history *history;
	const struct progress *progress;
};

/* Explains the wait that the task is in just before @position, or its last one if it is running. */
struct why why_at(const struct inquiry *inquiry, const struct source *source, int32_t task,
		  const struct position *position);

/* Does the same, but for a running task it explains the last wakeup, however often the task was preempted since. */
struct why why_woken(const struct inquiry *inquiry, const struct source *source, int32_t task,
		     const struct position *position);

void why_free(struct why *why);

/* Has the history come so far that no later event could change this answer? */
bool why_is_settled(const struct why *why);

/* Returns the task that a row wakes, whether or not the event map uses its type; or 0 if the row is no wakeup. */
int32_t row_woken_task(const struct row *row, const struct event_rule **rule);

static inline bool why_has_wait(const struct why *why)
{
	return why->left.is_known || why->woken.is_known;
}

/* Returns true if a task woke this one, so that there is a next task to ask about. */
static inline bool why_has_waking_task(const struct why *why)
{
	return why->waker.at.is_known && why->waker.kind == WAKER_TASK && why->waker.task > 0;
}
