/*
 * The one table that maps the names of events and of their fields to what they mean for the system's state.
 * The names are the plain ones, ftrace's, into which loader/kernel/lttng_names.h translates LTTng's.
 */
#pragma once

#include "loader/event/type.h"
#include "model/state/state_event.h"

/* The members of a state event that come from fields. */
enum slot { SLOT_TASK, SLOT_OTHER, SLOT_PRIORITY, SLOT_OTHER_PRIORITY, SLOT_VALUE, SLOT_NAME, SLOT_COUNT };

/* Where a state event's label comes from. */
enum label_source {
	LABEL_NONE,
	LABEL_SHOWN,   /* the name's field, as the event's text shows it */
	LABEL_SYMBOL,  /* the function at that address */
	LABEL_SYSCALL, /* the system call of that number */
	LABEL_STEM,    /* what the * stands for in the event's name */
};

struct event_rule {
	const char *system, *event; /* the event may have one * */
	enum state_event_kind kind;
	enum exec_context exec_context;
	const char *fields[SLOT_COUNT]; /* one that begins with ? may be missing */
	enum label_source label_source;
	/* Of the rules of one kind and context that a recording has, only those of the lowest rank are used. */
	unsigned rank;
	bool has_no_rival;     /* it is used beside any other of its kind */
	bool is_early;	       /* a wakeup that may come before the task has left its CPU */
	bool is_named_syscall; /* of the types that name their call, unlike raw_syscalls */
	const char *partner;   /* the event that ends what this one begins, or the reverse */
};

/* What sched_waking means in a recording that has sched_wakeup too. */
extern const struct event_rule waking_rule;

/* A program's own calls, whose depth nothing tells. */
static inline bool rule_is_of_user_space(const struct event_rule *rule)
{
	return rule->exec_context == EXEC_FUNCTION && !rule->fields[SLOT_OTHER];
}

/* NULL if the type means nothing, or lacks a field. @stem gets what the * stands for. */
const struct event_rule *rule_of(const struct event_type *type, const struct field *fields[SLOT_COUNT],
				 struct slice *stem);

/* Is @name what @pattern gives for that @stem? An empty one stands for any. */
bool rule_spells(const char *pattern, struct slice stem, const char *name);
