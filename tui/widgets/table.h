/* The columns of a view that is a table, and which of them it is sorted by. */
#pragma once

#include "tui/keys.h"
#include "tui/term/line.h"

struct table_column {
	const char *title;
	int width;    /* with the space before it */
	bool is_text; /* so it is on the left, and sorts upward; numbers sort the largest first */
	bool is_task;
};

struct table {
	const struct table_column *columns;
	size_t count, sorted_by;
	bool is_reversed;
};

/* For a view's format_heading. Titles that did not follow its @shift would name the wrong numbers. */
void table_format_heading(const struct table *table, int shift, struct line *out);

/* A row's cells, in order. Text is cut to fit, and a number or a task's id never is. */
void table_add_cell(const struct table *table, size_t column, enum role role, const char *text, struct line *out);

/* True if it was one of SCOPE_TABLE's, so that the rows need sorting again. */
bool table_perform(struct table *table, enum action action);

/* For a comparison of two rows: @order is positive if the first has the greater value in the sorted column. */
static inline int table_order(const struct table *table, int order)
{
	return table->columns[table->sorted_by].is_text != table->is_reversed ? order : -order;
}
