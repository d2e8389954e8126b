/* One page of a schedule, and how it is made. Only the schedule's own files include this. */
#pragma once

#include "model/schedule/schedule.h"

struct stretch_list {
	VEC(struct stretch) all;
};

struct clue_list {
	VEC(struct clue) all;
};

struct cpu_page {
	VEC(struct turn) turns;	  /* they tile the page */
	VEC(int64_t) idle_before; /* by turn: the idle time in this page up to it */
	VEC(struct interrupt) interrupts;
};

/* All lists are in time order. A sleep is in the page in which it ends; all else is cut at the edges of pages. */
struct page {
	struct idmap task_numbers, clue_numbers;
	VEC(struct stretch_list) stretches; /* by task */
	VEC(struct clue_list) clues;	    /* by clue_key() */
	VEC(struct cpu_page) cpus;
	size_t size; /* in bytes, roughly */
	uint64_t last_use;
};

static inline uint64_t clue_key(enum clue_kind kind, uint64_t subject)
{
	return subject * CLUE_KIND_COUNT + kind;
}

/* How to read the clues of one event type. */
struct clue_binding {
	enum clue_kind kind;
	const struct field *fields[CLUE_FIELD_COUNT];
};

/* What all pages are made from. Any thread may use it. */
struct page_maker {
	struct schedule_subject subject;
	struct clue_binding *bindings; /* by type */

	struct type_selection rows;
};

void page_maker_start(struct page_maker *maker, const struct state_history *history, const struct source *source);
void page_maker_free(struct page_maker *maker);

/* These return the times at which a page begins and ends. */
int64_t page_begin(const struct schedule_subject *subject, size_t number);
int64_t page_end(const struct schedule_subject *subject, size_t number);

struct page *page_make(const struct page_maker *maker, size_t number);
void page_free(struct page *page);
