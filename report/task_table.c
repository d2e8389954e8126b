#include "report/task_table.h"

#include <inttypes.h>

#include "model/filter/phrases.h"
#include "model/times.h"
#include "report/table_writer.h"

enum task_column {
	TASK_NAME,
	TASK_PRIORITY,
	TASK_RUN,
	TASK_WAIT,
	TASK_MAX_WAIT,
	TASK_SWITCHES,
	TASK_MIGRATIONS,
	TASK_LIFETIME,
	/* Only some tables have the rest, so their ids are not their places. */
	TASK_FILE,
	TASK_LOWER_BOUNDS,
};

static const struct table_column columns[] = {
	[TASK_NAME] = { .name = "task", .type = CELL_TASK },
	[TASK_PRIORITY] = { .name = "prio", .type = CELL_PRIORITY },
	[TASK_RUN] = { .name = "run", .type = CELL_DURATION },
	[TASK_WAIT] = { .name = "wait", .type = CELL_DURATION },
	[TASK_MAX_WAIT] = { .name = "max_wait", .title = "max wait", .type = CELL_DURATION },
	[TASK_SWITCHES] = { .name = "switches", .type = CELL_INTEGER },
	[TASK_MIGRATIONS] = { .name = "migrations", .title = "moves", .type = CELL_INTEGER, .drop_rank = 1 },
	[TASK_LIFETIME] = { .name = "lifetime", .type = CELL_DURATION, .drop_rank = 2 },
	[TASK_FILE] = { .name = "file", .type = CELL_TEXT },
	[TASK_LOWER_BOUNDS] = { .name = "lower_bounds", .type = CELL_TEXT },
};

static struct cell figure_cell(int64_t number, bool is_partial)
{
	return (struct cell){ .accuracy = is_partial ? ACCURACY_AT_LEAST : ACCURACY_EXACT, .number = number };
}

static struct cell figure_of(const struct task_table *tasks, const struct task_stats *stats, enum task_column column)
{
	/* Without wakeups, only the waits after a preemption are seen. */
	bool lacks_waits = stats->is_partial || !state_history_coverage(tasks->history, stats->source)->has_wakeups;

	switch (column) {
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

/* A record's numbers have no sign for "at least", so one member names those that would have it. */
static struct cell lower_bounds_cell(const struct task_table *tasks, const struct task_stats *stats,
				     struct text *scratch)
{
	for (enum task_column column = TASK_RUN; column <= TASK_LIFETIME; column++)
		if (figure_of(tasks, stats, column).accuracy == ACCURACY_AT_LEAST)
			text_printf(scratch, "%s%s", scratch->len ? " " : "", columns[column].name);
	return (struct cell){ .text = slice_of(text_terminated(scratch)) };
}

static struct cell cell_at(const struct table *table, size_t row, const struct table_column *column,
			   struct text *scratch)
{
	const struct task_table *tasks = (const struct task_table *)table;
	const struct task_stats *stats = tasks->rows.at[row];
	const struct source *source = table->trace->recording->sources.at[stats->source];

	switch (column->id) {
	case TASK_NAME:
		return (struct cell){ .task = { .source = source, .id = stats->id, .naming = &stats->last } };
	case TASK_PRIORITY:
		return (struct cell){ .is_unknown = stats->priority == NO_PRIORITY, .number = stats->priority };
	case TASK_FILE:
		return (struct cell){ .text = slice_of(source->name) };
	case TASK_LOWER_BOUNDS:
		return lower_bounds_cell(tasks, stats, scratch);
	default:
		return figure_of(tasks, stats, column->id);
	}
}

struct task_table task_table_make(struct trace *trace, enum row_format format)
{
	struct task_table tasks = { .table = { .cell = cell_at, .trace = trace, .sorting = { .column = TASK_RUN } },
				    .format = format };

	for (unsigned id = 0; id < COUNT_OF(columns); id++) {
		struct table_column column = columns[id];

		if ((id == TASK_FILE && !recording_has_several(trace->recording)) ||
		    (id == TASK_LOWER_BOUNDS && format == FORMAT_TEXT))
			continue;
		column.id = id;
		table_add_column(&tasks.table, column);
	}
	return tasks;
}

bool task_table_choose_order(struct task_table *tasks, const char *name, struct text *names)
{
	vec_each(column, tasks->table.columns) {
		if (column->id == TASK_LOWER_BOUNDS)
			continue;
		if (strcmp(name, column->name) == 0) {
			tasks->table.sorting.column = (size_t)(column - tasks->table.columns.at);
			return true;
		}
		text_printf(names, "%s%s", names->len ? ", " : "", column->name);
	}
	return false;
}

static bool is_chosen(const struct task_table *tasks, const struct task_stats *stats, const struct task_choice *choice)
{
	struct trace *trace = tasks->table.trace;
	struct name_answer answer = { 0 };

	if (choice->name)
		answer = names_at(trace->names, trace->recording->sources.at[stats->source], stats->id, &stats->last);
	return task_choice_has(choice, stats->id, answer.is_known ? answer.name.text : "", stats->priority);
}

void task_table_fill(struct task_table *tasks, const struct state_history *history, const struct task_choice *choice,
		     const bool *is_selected)
{
	struct table *table = &tasks->table;

	tasks->history = history;
	tasks->rows.count = 0;
	vec_each(stats, history->task_stats)
		if (stats->is_active && state_history_coverage(history, stats->source)->has_kind[STATE_SWITCH] &&
		    (!is_selected || is_selected[stats - history->task_stats.at]) && is_chosen(tasks, stats, choice))
			vec_push(tasks->rows, stats);
	table->row_count = tasks->rows.count;
	table->is_in_ticks = trace_is_in_ticks(table->trace);
	/* The old order may be too short for the new rows. */
	free(table->order);
	table->order = NULL;
	table_sort(table, table->sorting);
}

bool task_table_is_sorted_by_longest_wait(const struct task_table *tasks)
{
	return tasks->table.sorting.column == TASK_MAX_WAIT;
}

void task_table_write(struct task_table *tasks, size_t most, struct text *out)
{
	static const struct table_text_style style = { .spacing = { .gutter = 2 },
						       .before_more = "(",
						       .after_more = " more)" };

	if (tasks->format == FORMAT_TEXT)
		table_write_text(&tasks->table, &style, most, out);
	else
		table_write_records(&tasks->table, tasks->format, most, out);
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
