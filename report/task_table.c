#include "report/task_table.h"

#include <inttypes.h>

#include "model/filter/phrases.h"
#include "model/times.h"

enum task_column { TASK_NAME, TASK_RUN, TASK_WAIT, TASK_MAX_WAIT, TASK_SWITCHES, TASK_MIGRATIONS, TASK_LIFETIME };

/* The widths are fixed, as they fill 80 columns. */
static const struct table_column columns[] = {
	{ .id = TASK_NAME, .name = "task", .type = CELL_TASK, .width = 22 },
	{ .id = TASK_RUN, .name = "run", .type = CELL_DURATION, .width = 10 },
	{ .id = TASK_WAIT, .name = "wait", .type = CELL_DURATION, .width = 10 },
	{ .id = TASK_MAX_WAIT, .name = "max_wait", .title = "max wait", .type = CELL_DURATION, .width = 10 },
	{ .id = TASK_SWITCHES, .name = "switches", .type = CELL_INTEGER, .width = 10 },
	{ .id = TASK_MIGRATIONS, .name = "migrations", .title = "moves", .type = CELL_INTEGER, .width = 7 },
	{ .id = TASK_LIFETIME, .name = "lifetime", .type = CELL_DURATION, .width = 10 },
};

static struct cell figure_cell(int64_t number, bool is_partial)
{
	return (struct cell){ .accuracy = is_partial ? ACCURACY_AT_LEAST : ACCURACY_EXACT, .number = number };
}

static struct cell cell_at(const struct table *table, size_t row, const struct table_column *column,
			   struct text *scratch)
{
	const struct task_table *tasks = (const struct task_table *)table;
	const struct task_stats *stats = tasks->rows.at[row];
	const struct source *source = table->trace->recording->sources.at[stats->source];
	/* Without wakeups, only the waits after a preemption are seen. */
	bool lacks_waits = stats->is_partial || !state_history_coverage(tasks->history, stats->source)->has_wakeups;

	(void)scratch;
	switch (column->id) {
	case TASK_NAME:
		return (struct cell){ .task = { .source = source, .id = stats->id, .naming = &stats->last } };
	case TASK_RUN:
		return figure_cell(stats->run_time, stats->is_partial);
	case TASK_WAIT:
		return figure_cell(stats->wait_time, lacks_waits);
	case TASK_MAX_WAIT:
		return figure_cell(stats->longest_wait, lacks_waits);
	case TASK_SWITCHES:
		return figure_cell(stats->switches, stats->is_partial);
	case TASK_MIGRATIONS:
		return figure_cell(stats->migrations, stats->is_partial);
	default:
		return figure_cell(time_difference(stats->last.time, stats->first_time),
				   !stats->was_born || !stats->has_died);
	}
}

struct task_table task_table_make(struct trace *trace)
{
	struct task_table tasks = {
		.table = { .cell = cell_at, .trace = trace, .is_brief = true, .sorting = { .column = TASK_RUN } }
	};

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		table_add_column(&tasks.table, columns[i]);
	return tasks;
}

void task_table_fill(struct task_table *tasks, const struct state_history *history)
{
	struct table *table = &tasks->table;

	tasks->history = history;
	vec_each(stats, history->task_stats)
		if (state_history_coverage(history, stats->source)->has_kind[STATE_SWITCH])
			vec_push(tasks->rows, stats);
	table->row_count = tasks->rows.count;
	table->is_in_ticks = trace_is_in_ticks(table->trace);
	table_sort(table, table->sorting);
}

void task_table_free(struct task_table *tasks)
{
	table_free(&tasks->table);
	vec_free(tasks->rows);
}

void task_table_phrase(const struct task_table *tasks, size_t line, struct text *out)
{
	const struct task_stats *stats = task_table_stats(tasks, line), *next = NULL;
	bool has_earlier = false;

	/* The history has the tasks in the order in which they began, so those of one id bound each other. */
	vec_each(other, tasks->history->task_stats) {
		if (other->id != stats->id || other->source != stats->source)
			continue;
		has_earlier |= other < stats;
		if (!next && other > stats)
			next = other;
	}
	phrase_source(tasks->table.trace->recording->sources.at[stats->source], out);
	text_printf(out, "TASK == %" PRId32, stats->id);
	if (has_earlier)
		text_printf(out, " && TIME >= %s", time_text(stats->first_time, tasks->table.is_in_ticks).text);
	if (next)
		text_printf(out, " && TIME < %s", time_text(next->first_time, tasks->table.is_in_ticks).text);
}
