/*
 * The schedule of one source: for any task, its status at any time; for any CPU, who held it; and the clues to why.
 *
 * It is kept in pages, one for each of the state history's checkpoints. A page is a short replay, made on the pool when
 * it is first asked for, and dropped again when memory is short. So a question costs as much as the stretch that it is
 * about, wherever that lies. Answers are copies, and stay valid. One thread at a time may ask.
 */
#pragma once

#include "model/state/state_history.h"

/* A system call, work item, handler or timer, by its label; all zeros if there is none or it is not known. */
struct activity {
	uint32_t label;
	uint8_t exec_context;
};

/* A stretch of time in which a task had one status; and, while it could run, one CPU and one priority. */
struct stretch {
	int64_t begin, end;
	struct position since;	/* the event that gave it the status, which is before @begin in a later part */
	struct position until;	/* the event that ended the status, if that was seen */
	struct activity inside; /* what the task was in, outside any interrupt */
	int64_t inside_since;
	int32_t task;
	int16_t priority;
	uint16_t cpu;
	uint8_t status;
	enum stretch_end {
		STRETCH_ENDS,	 /* an event ends the status */
		STRETCH_GOES_ON, /* another part follows */
		STRETCH_IS_LOST, /* events are missing from here on */
		STRETCH_IS_LAST, /* the recording ends */
	} ending : 8;
	bool is_woken;	 /* it became runnable by a wakeup, and not by being preempted */
	uint16_t ran_on; /* the CPU of the switch that ended a wait */
};

/* A stretch of time in which one task, at one priority, held a CPU. */
struct turn {
	int64_t begin, end;
	struct position since; /* the switch that brought the task in */
	int32_t task;	       /* 0 if the CPU was idle, and TASK_UNKNOWN if that is not known */
	int16_t priority;
	int16_t preempted_priority; /* of the task that this switch left runnable, or NO_PRIORITY */
	bool has_raised_priority;   /* it came in with a lower one than @priority, with which it left */
	/* This is the longest system call or work item in it, and when that was. */
	struct activity longest;
	int64_t longest_begin, longest_end;
};

/* An interrupt, with all that nested in it. */
struct interrupt {
	struct position began;
	int64_t end;
	struct activity mostly_in;
	int64_t time_in_that;
	/* At its entry, did the scheduler want another task on that CPU? */
	enum resched { RESCHED_UNKNOWN, RESCHED_NOT_WANTED, RESCHED_WANTED } resched : 8;
};

/* Who or what made an event. */
struct actor {
	int32_t task; /* in an interrupt, the one that was interrupted */
	uint16_t cpu;
	enum actor_level { ACTOR_UNKNOWN, ACTOR_TASK, ACTOR_SOFTIRQ, ACTOR_HARDIRQ } level : 8;
	bool follows_hardirq; /* one has come on this CPU since the task entered what it is in */
	/* Each is a label or NO_LABEL. @inside is that of the task, and the others are of the innermost interrupt. */
	uint32_t handler, timer;
	uint32_t last_handler; /* of the hardirq that ended last on this CPU */
	struct activity inside;
	int64_t inside_since, timer_since, interrupt_since;
};

struct clue {
	struct position position;
	uint64_t values[CLUE_FIELD_COUNT];
	struct actor actor;
	uint16_t type;
	uint8_t kind;
};

struct schedule;

/* Once @progress has stopped it, every answer is "not known". */
struct schedule *schedule_new(const struct state_history *history, const struct source *source,
			      const struct progress *progress);
void schedule_free(struct schedule *schedule);

/* What a schedule is of. */
struct schedule_subject {
	const struct state_history *history;
	const struct source *source;
	const struct coverage *coverage;
	struct labels *labels;
	struct trace *trace;
	bool has_clue[CLUE_KIND_COUNT];
};

const struct schedule_subject *schedule_subject(const struct schedule *schedule);

/* Says that this range is about to be asked through, so that its pages are made several at once. */
void schedule_expect(struct schedule *schedule, int64_t from, int64_t to);

/* These two return what holds just after @time. It ends later than that; where nothing is known, it says so. */
struct stretch schedule_stretch(struct schedule *schedule, int32_t task, int64_t time);
struct turn schedule_turn(struct schedule *schedule, uint16_t cpu, int64_t time);

/*
 * A task may raise its priority unseen, which only the end of its turn shows. If the holder seems to rank below @rival,
 * this looks for that end, however far off it is.
 */
struct turn schedule_turn_against(struct schedule *schedule, uint16_t cpu, int64_t time, int16_t rival);

/* Finds the first interrupt that ends after @from and begins before @to. */
bool schedule_interrupt(struct schedule *schedule, uint16_t cpu, int64_t from, int64_t to, struct interrupt *found);

/* Returns for how long the CPU is known to have been idle between two times. */
int64_t schedule_idle_time(struct schedule *schedule, uint16_t cpu, int64_t from, int64_t to);

/*
 * Finds the latest clue of a kind between two times, which are both included. Its @subject is the task for a waking, a
 * wakeup or a priority; the timer or the work item for their start and queueing; the actor for a lock or a work item's
 * start; and the CPU for an expiry or a request.
 */
bool schedule_clue(struct schedule *schedule, enum clue_kind kind, uint64_t subject, int64_t from, int64_t to,
		   struct clue *found);

/* This is the subject of the expiries of timers with one name, on any CPU. NO_LABEL stands for those with none. */
static inline uint64_t timers_named(uint32_t label)
{
	return (uint64_t)1 << 32 | label;
}

/* Returns when the task that has this id at @time was born, or INT64_MIN if that is not in the recording. */
int64_t schedule_birth(struct schedule *schedule, int32_t task, int64_t time);

/* Any of these may be NULL. A visitor may ask the schedule. */
struct schedule_visitor {
	/* It gets the last part of each wait and each sleep. */
	void (*stretch)(void *context, const struct stretch *stretch);
	void (*interrupt)(void *context, uint16_t cpu, const struct interrupt *interrupt);
	void *context;
	bool is_ordered; /* stretches come in the order of their ends, which costs a sort */
};

/* Visits all that ends between two times, page by page. Returns false if it was stopped. */
bool schedule_visit(struct schedule *schedule, int64_t from, int64_t to, const struct schedule_visitor *visitor);

/* Returns the task's name at that time, which is empty if it is not known. */
struct task_name schedule_task_name(const struct schedule *schedule, int32_t task, int64_t time);
