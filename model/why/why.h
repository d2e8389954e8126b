/*
 * One wait of one task, explained: how it left its CPU, who woke it, and who held the CPU until it ran. It replays the
 * time for which the task was runnable, and gets across a sleep of any length by way of the checkpoints.
 */
#pragma once

#include "model/spans/span_lookup.h"

/* What something was inside. */
struct place {
	uint32_t label; /* NO_LABEL if that is not known, or if it is user space */
	uint8_t exec_context;
	bool is_in_user;
	bool is_in_softirq; /* of a work item */
};

struct moment {
	bool is_known;
	struct position position;
};

struct waker {
	struct moment at; /* of its sched_waking, if there is one */
	enum {
		WAKER_TASK,
		WAKER_INTERRUPT, /* in which @task is a bystander */
		WAKER_UNNAMED_HARDIRQ,
		WAKER_UNNAMED_SOFTIRQ,
	} kind;
	int32_t task;
	uint16_t cpu;
	struct place place;
	bool may_be_relayed; /* the wakeup may only have been carried out on its CPU, for another */
};

/* A holder of the CPU in one place. */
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
	enum status status; /* then. If it was running, the wait is the one before */
	bool skips_preemptions;

	/* Only if it was asked about a span, whose longest wait is then the one. */
	bool has_span;
	const struct span_kind *span_kind;
	struct span span;
	const char *span_name;
	int64_t span_times[STATUS_COUNT];

	/* None has a gap between it and the time that was asked about. */
	struct moment left, woken, ran;
	struct moment lost_track; /* from when events are missing, if that is before it ran */
	enum status left_as;
	bool left_earlier; /* @left is only when a dump of all tasks found it asleep */
	uint32_t prev_state;
	struct place left_in, left_calling;
	struct waker waker;

	int16_t priority;
	uint16_t cpu;
	struct moment runnable;
	int64_t wait;		     /* while it was runnable, to the end of the recording if it never ran */
	VEC(struct wait_part) parts; /* they add up to that; the longest holder's come first */
	bool lacks_holders;	     /* for some of it, the events that would tell are missing */
	bool has_moved_unseen;	     /* so the holders are not known */
	bool is_in_gap;		     /* at the time that was asked about */
};

/* If @progress stops one, its answer is only good for freeing. */
struct inquiry {
	const struct state_history *history;
	const struct progress *progress;
};

/* The wait that the task is in just before @position. */
struct why why_at(const struct inquiry *inquiry, const struct source *source, int32_t task,
		  const struct position *position);

/* The same, but of a task that is running, its last wakeup, however often it has been preempted since. */
struct why why_woken(const struct inquiry *inquiry, const struct source *source, int32_t task,
		     const struct position *position);

/* It borrows @name. */
struct why why_of_span(const struct inquiry *inquiry, const struct span_kind *kind, const struct span *span,
		       const char *name);

/* A wakeup's wait, that of the task that a switch brings in, that of a span that ends here, or else its task's last. */
struct why why_of_event(const struct inquiry *inquiry, const struct position *position);

void why_free(struct why *why);

/* 0 for the parts of one holder: a task at one priority, or an interrupt, on one CPU. */
int holder_compare(const struct holder *a, const struct holder *b);

static inline bool why_has_wait(const struct why *why)
{
	return why->left.is_known || why->woken.is_known;
}

/* Is there a task to ask about next? */
static inline bool why_has_waking_task(const struct why *why)
{
	return why->waker.at.is_known && why->waker.kind == WAKER_TASK && why->waker.task > 0;
}
