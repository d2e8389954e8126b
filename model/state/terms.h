/*
 * The one table that maps the names of events and of their fields to what they mean for the system's state.
 * The names are the plain ones, ftrace's, into which loader/event/lttng_names.h translates LTTng's.
 */
#pragma once

#include "loader/event/type.h"
#include "model/state/fact.h"

/* The members of a fact that come from fields. */
enum slot { SLOT_TASK, SLOT_OTHER, SLOT_PRIORITY, SLOT_OTHER_PRIORITY, SLOT_VALUE, SLOT_NAME, SLOT_COUNT };

/* Where a fact's label comes from. */
enum wording {
	WORDING_NONE,
	WORDING_SHOWN,	 /* the name's field, as the event's text shows it */
	WORDING_SYMBOL,	 /* the function at that address */
	WORDING_SYSCALL, /* the system call of that number */
	WORDING_STEM,	 /* what the * stands for in the event's name */
};

enum { RANK_ALWAYS = 9 };

struct term {
	const char *system, *event; /* the event may have one * */
	enum fact_kind kind;
	enum mode mode;
	const char *fields[SLOT_COUNT]; /* one that begins with ? may be missing */
	enum wording wording;
	/* Of the terms of one kind and mode that a recording has, only those of the lowest rank are heeded, and those
	 * of RANK_ALWAYS. */
	unsigned rank;
	const char *partner; /* the event that ends what this one begins, or the reverse */
};

/* What sched_waking means in a recording that has sched_wakeup too. */
extern const struct term waking_term;

static inline bool term_is_early_wakeup(const struct term *term)
{
	return term->kind == FACT_WAKEUP && term->rank && term->rank != RANK_ALWAYS;
}

/* A program's own calls, whose depth nothing tells. */
static inline bool term_is_of_user_space(const struct term *term)
{
	return term->mode == MODE_FUNCTION && !term->fields[SLOT_OTHER];
}

/* NULL if the type means nothing, or lacks a field. @stem gets what the * stands for. */
const struct term *term_of(const struct event_type *type, const struct field *fields[SLOT_COUNT], struct span *stem);

/* Is @name what @pattern gives for that @stem? An empty one stands for any. */
bool term_spells(const char *pattern, struct span stem, const char *name);
