/*
 * What events mean: the one table that says, by the names of an event and its fields, what it does to the system's
 * state, which tasks it names and whether it holds a stack. To teach trnav an event, add a row in event_rules.c.
 *
 * The rows have ftrace's names, into which lttng_names.h translates LTTng's. A row also covers whatever is peculiar to
 * its recorder, so that the model needs to know no format.
 */
#pragma once

#include "loader/event/type.h"

/* What an event does to the system's state. The @names are members of struct state_event, in the model. */
enum state_event_kind {
	STATE_NONE,
	STATE_SWITCH,	 /* @task leaves its CPU in @status, with @label for its prev_state; @other comes in */
	STATE_WAKEUP,	 /* @task is woken onto CPU @value */
	STATE_MIGRATION, /* @task moves from CPU @other to CPU @value */
	STATE_FORK,	 /* @other creates @task */
	STATE_EXEC,	 /* the thread @other takes the id @task */
	STATE_EXIT,	 /* @task begins to exit */
	STATE_PRIORITY,	 /* @task inherits @priority or returns to it, from @other_priority */
	STATE_SIGHTING,	 /* the event shows which task holds its CPU, and nothing else */
	STATE_ASLEEP,	 /* a dump of all tasks finds @task asleep, and does not say since when */
	STATE_WAKING,	 /* @task, which last ran on CPU @value, is about to be woken */
	STATE_IDLE,	 /* CPU @other enters the idle state @value */
	STATE_FREQUENCY, /* CPU @other runs at @value kHz */
	STATE_ENTER,	 /* the running task enters @exec_context, called @label; @other is a system call's number */
	STATE_LEAVE,	 /* it leaves @exec_context; @value is a system call's result */
	STATE_CALL,	 /* it calls the function @label at depth @other, which is DEPTH_UNTOLD in user space */
	STATE_RETURN,	 /* that function returns; @value is the duration that the kernel measured */
	/* No row has these two kinds. */
	STATE_LOSS, /* events were lost; @value has their gap_kind bits */
	STATE_HOLE, /* a cut has left out an event here; only a replay's listener gets these */
	STATE_KIND_COUNT
};

/* What a task can be inside. Cuts store these numbers, so they never change. */
enum exec_context { EXEC_SYSCALL, EXEC_WORK, EXEC_SOFTIRQ, EXEC_HARDIRQ, EXEC_TIMER, EXEC_FUNCTION, EXEC_COUNT };

/* The members of a state event that are read from fields. The field in SLOT_NAME gives its label. */
enum slot { SLOT_TASK, SLOT_OTHER, SLOT_PRIORITY, SLOT_OTHER_PRIORITY, SLOT_VALUE, SLOT_NAME, SLOT_COUNT };

/* Where a state event's label comes from. */
enum label_source {
	LABEL_NONE,
	LABEL_SHOWN,   /* the field in SLOT_NAME, as the event's text shows it */
	LABEL_SYMBOL,  /* the function at the address in that field */
	LABEL_SYSCALL, /* the system call with the number in that field */
	LABEL_STEM,    /* what the * stands for in the event's name */
};

/*
 * A clue changes no state, but tells why a task slept or waited. Each has up to three fields, in the order given here.
 */
enum clue_kind {
	CLUE_NONE,
	CLUE_WAKING,	    /* the task that is about to be woken */
	CLUE_WAKEUP,	    /* the task that has been woken */
	CLUE_TIMER_START,   /* the timer, when it is due, and the end of its slack */
	CLUE_TIMER_EXPIRY,  /* the timer, and the time on its clock */
	CLUE_LOCK_WAIT,	    /* the lock and its label, read as for a span */
	CLUE_LOCK_WAIT_END, /* the lock */
	CLUE_WORK_QUEUED,   /* the work item */
	CLUE_WORK_START,    /* the work item */
	CLUE_REQUEST_DONE,  /* the block device */
	CLUE_NEW_PRIORITY,  /* the task, its old priority and its new one */
	CLUE_BLOCKED,	    /* the task, and the function in which it sleeps uninterruptibly */
	CLUE_KIND_COUNT
};

enum { CLUE_FIELD_COUNT = 3 };

/* The names of the fields from which a struct naming is made. */
struct naming_rule {
	const char *task, *name;
	enum naming_kind kind;
	const char *unless; /* the naming is left out if the event has this field; may be NULL */
};

enum { MAX_NAMING_RULES = 4 };

/* One row of the table. */
struct event_rule {
	const char *system, *event; /* the event's name may have one *, which matches its "stem" */

	/* What it does to the state. */
	enum state_event_kind kind;
	enum exec_context exec_context;
	const char *fields[SLOT_COUNT]; /* a field whose name begins with ? may be missing */
	enum label_source label_source;
	const char *partner; /* the event that ends what this one begins, or the reverse */
	/* Of the rules of one kind and context that a recording has events for, only the lowest rank is used. */
	unsigned rank;
	bool has_no_rival;     /* it is used beside any other rule of its kind */
	bool is_of_tracer;     /* the wakeup tracers write it, and only for the one task that they follow */
	bool is_early;	       /* a wakeup that may come before the task has left its CPU */
	bool is_named_syscall; /* each system call has a type of its own, unlike in raw_syscalls */
	/* A switch that tells only whether the running task was preempted, and has no field for that task. */
	bool lacks_prev_state;
	/*
	 * The recorder also makes these up, at time 0, for the tasks that it finds when it starts. And the task that it
	 * puts on their rows need not be the one that was running, by the kernel's ids.
	 */
	bool may_be_synthesized;
	uint64_t asleep_value;		      /* the only value in SLOT_VALUE that makes it a STATE_ASLEEP */
	const char *arguments;		      /* the array of a system call's arguments */
	const char *began, *ended, *duration; /* the fields that time a call: the first two, or the last */

	/* What it tells of the cause of a delay. */
	enum clue_kind clue;
	const char *clue_fields[CLUE_FIELD_COUNT];

	/* What it tells of task names. */
	struct naming_rule namings[MAX_NAMING_RULES];
	bool tells_every_rename; /* there is one for each rename, and it says whose name changes */

	/* A type that has the field @role_field gets this role. */
	enum type_role role;
	const char *role_field;
};

/* What sched_waking means in a recording that has sched_wakeup too. */
extern const struct event_rule waking_rule;

/* What the function tracer's event means in a recording of a wakeup tracer. */
extern const struct event_rule sighting_rule;

/* Is the rule for a program's own calls? Those events do not tell their depth. */
static inline bool rule_is_of_user_space(const struct event_rule *rule)
{
	return rule->exec_context == EXEC_FUNCTION && !rule->fields[SLOT_OTHER];
}

/*
 * Returns the rule that makes the type a state event, and fills in its @fields and its @stem. Returns NULL if the type
 * means nothing for the state, or lacks a field. This searches the table, so hot code should keep the answer.
 */
const struct event_rule *rule_of(const struct event_type *type, const struct field *fields[SLOT_COUNT],
				 struct slice *stem);

/* Returns the kind of clue that the type is, and fills in its @fields. This too searches the table. */
enum clue_kind clue_kind_of(const struct event_type *type, const struct field *fields[CLUE_FIELD_COUNT]);

/* The period of most samples is a count, as of switches, but that of a few is nanoseconds of their task's time. */
enum period_kind { PERIOD_IS_COUNT, PERIOD_OF_SWITCHES, PERIOD_ON_CPU, PERIOD_OFF_CPU };

enum period_kind period_kind_of(const struct event_type *type);

/* Is @name what @pattern gives for that @stem? An empty stem stands for any. */
bool rule_spells(const char *pattern, struct slice stem, const char *name);

/* Fills in the flags, role, namings and mentions of a type that is being added to the catalog. */
void event_rules_apply(struct event_type *type);

/*
 * Returns the field with the kernel's id of the running task, or NULL if the row's task will do. A perf sample needs
 * it, as perf's own id for the task is a namespace's in a container, and is gone while the task exits.
 */
static inline const struct field *actor_field(const struct event_type *type)
{
	return type->has_frames ? type_field(type, slice_of("common_pid")) : NULL;
}
