/*
 * The critical path of a task over a range of time: pieces that tile the range, each with its cause.
 *
 * While the task runs, a piece is its own. While it waits for a CPU, the piece goes to whoever held that CPU. While it
 * sleeps, the path is that of its waker over the same stretch, and so on down, until it reaches a timer, a device or
 * missing events.
 */
#pragma once

#include "model/schedule/schedule.h"
#include "model/why/cause.h"

enum { NO_SLEEPER = UINT32_MAX };

struct path_piece {
	int64_t begin, end;
	struct position evidence; /* it may be NOT_IN_RECORDING */
	uint32_t via;		  /* the innermost sleeper that waits for this, or NO_SLEEPER */
	int32_t task;		  /* on the path */
	int32_t culprit;	  /* the task to blame, or 0 */
	int16_t priority, culprit_priority;
	struct activity name; /* the timer, device, lock, handler or system call; NO_CONTEXT if it is none of those */
	uint16_t cpu;
	uint8_t cause;
	bool is_probable; /* the evidence only points to it */
};

enum { NO_CONTEXT = EXEC_COUNT };

/*
 * A task that sleeps while others work for it. All its sleeps on the same thing, for the same sleepers above, are one.
 */
struct sleeper {
	uint32_t via; /* the one above, or NO_SLEEPER */
	int32_t task;
	enum cause cause; /* CAUSE_LOCK or CAUSE_SLEEP */
	struct activity name;
	int16_t top_priority; /* the highest real-time priority of it and those above, or NO_PRIORITY */
	int64_t time;
	uint64_t count;
	/* One sleep may wait for several tasks in turn, so the latest is added up before it is compared. */
	int64_t latest_begin, latest_time;
	/* These are of its longest sleep. */
	int64_t longest;
	struct position left;
	struct activity inside;
	int16_t priority;
	int32_t waker; /* 0 for an interrupt */
};

/* The pieces that have one cause, one task and one culprit. */
struct path_share {
	struct path_piece longest;
	int64_t time;
	uint64_t count;
	bool is_probable; /* all of it is */
	bool has_several_cpus;
};

struct path {
	int32_t task;
	int64_t begin, end;

	VEC(struct sleeper) sleepers; /* each comes after the one above it */
	/* Both have the longest first, and add up to the range. The leaves are kept apart by their sleepers too. */
	VEC(struct path_share) causes, leaves;
};

/* A visitor gets the pieces in time order. Of the path, only the sleepers above the piece are there by then. */
struct piece_visitor {
	void (*visit)(void *context, const struct path *path, const struct path_piece *piece);
	void *context;
};

struct path_query {
	int32_t task;
	int64_t begin, end;
	struct piece_visitor visitor; /* may be all zeros */
};

struct path path_find(struct schedule *schedule, struct path_query query);
void path_free(struct path *path);

/* A delay is all of a path but the task's own running, and its sleep until a timer that it had set. */
static inline bool piece_is_delay(const struct path_piece *piece)
{
	return piece->via != NO_SLEEPER || (piece->cause != CAUSE_RUNNING && piece->cause != CAUSE_TIMER);
}

struct delay {
	int64_t time;
	const struct path_share *leaf; /* the longest of the cause that took the most; NULL if there was no delay */
	const struct sleeper *lock;    /* set if that leaf is the path of a kernel lock's holder */
	enum cause cause;	       /* the leaf's, or CAUSE_LOCK where the lock says more */
	int64_t cause_time;
};

struct delay path_delay(const struct path *path);
