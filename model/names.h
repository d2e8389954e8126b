/*
 * Each task's name at each moment. Naming events are taken in the recording's order as the index's horizon passes
 * them. Before its first one, a task has the name that this event found it with; the saved command lines serve where
 * no event tells. Each source has tasks of its own.
 */
#pragma once

#include "loader/index/cache.h"
#include "model/order/position.h"

struct name_answer {
	struct task_name name;
	bool is_known;
	bool is_final;	       /* no block that is yet to be indexed can change it */
	int64_t after, before; /* it holds at every time strictly between these */
};

struct names;

struct names *names_new(struct recording *recording, struct cache *cache);
void names_free(struct names *names);

/* This is the indexer's horizon_listener, and @context is the struct names. */
void names_advance(void *context, int64_t horizon);

/*
 * For a recording that grows: calls @append, which adds blocks to the index, and takes in their names and the staged
 * ones. No thread is answered meanwhile.
 */
void names_extend(struct names *names, void (*append)(void *context), void *context);

/* Has something come too late to be put in its place, so that making the names afresh might give others? */
bool names_are_stale(const struct names *names);

/* Any thread may call this and the functions below. */
struct name_answer names_at(struct names *names, const struct source *source, int32_t task,
			    const struct position *position);

/* Appends the name and id, as in "bash-231". It is not escaped. */
void names_label(struct names *names, const struct source *source, int32_t task, const struct position *position,
		 struct text *out);

/*
 * names_visit() gives every name that a task with this id is known to have had, in any source. The lock is held during
 * @visit.
 */
typedef void task_name_visitor(void *context, const struct task_name *name);
void names_visit(struct names *names, int32_t task, task_name_visitor *visit, void *context);

/* Visits the names of all tasks, in no order and with repeats. */
void names_visit_all(struct names *names, task_name_visitor *visit, void *context);
