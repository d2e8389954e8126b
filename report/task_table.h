/* Each task's totals over the whole recording, as a table. */
#pragma once

#include "model/state/state_history.h"
#include "report/table.h"

struct task_table {
	struct table table;
	const struct state_history *history; /* NULL until the table is filled */
	VEC(const struct task_stats *) rows;
};

/* Makes the columns, with no rows yet. The task that ran longest will come first. */
struct task_table task_table_make(struct trace *trace);

/* Adds the rows, sorted as the table is by now. Call it once. The table borrows from @history. */
void task_table_fill(struct task_table *tasks, const struct state_history *history);
void task_table_free(struct task_table *tasks);

static inline const struct task_stats *task_table_stats(const struct task_table *tasks, size_t line)
{
	return tasks->rows.at[table_row_at(&tasks->table, line)];
}

/* Writes a filter for the events by that task or about it, and not those of another that has had its id. */
void task_table_phrase(const struct task_table *tasks, size_t line, struct text *out);
