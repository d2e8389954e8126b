/* Each task's totals, as a table. */
#pragma once

#include "model/state/state_history.h"
#include "model/task_choice.h"
#include "report/rows.h"
#include "report/table.h"

struct task_table {
	struct table table;
	enum row_format format;
	const struct state_history *history; /* NULL until the table is filled */
	VEC(const struct task_stats *) rows;
};

/* Makes the columns, with no rows yet. The task that ran longest will come first. A view's @format is FORMAT_TEXT. */
struct task_table task_table_make(struct trace *trace, enum row_format format);

/* Chooses the column that the rows will be sorted by. If none has this name, it lists the @names and returns false. */
bool task_table_choose_order(struct task_table *tasks, const char *name, struct text *names);

/*
 * Replaces the rows with those of the chosen tasks, sorted as the table is by now. @is_selected narrows them further:
 * it has a flag for each of the history's task_stats, or is NULL. The table borrows from @history.
 */
void task_table_fill(struct task_table *tasks, const struct state_history *history, const struct task_choice *choice,
		     const bool *is_selected);
void task_table_free(struct task_table *tasks);

bool task_table_is_sorted_by_longest_wait(const struct task_table *tasks);

/* Writes the first @most rows. */
void task_table_write(struct task_table *tasks, size_t most, struct text *out);

static inline const struct task_stats *task_table_stats(const struct task_table *tasks, size_t line)
{
	return tasks->rows.at[table_row_at(&tasks->table, line)];
}

/* Writes a filter for the events by that task or about it, and not those of another that has had its id. */
void task_table_phrase(const struct task_table *tasks, size_t line, struct text *out);
