/* A table as lines of the screen, once its columns have their widths; and the keys that sort it. */
#pragma once

#include "report/table_layout.h"
#include "tui/keys.h"
#include "tui/term/line.h"

/* The titles scroll by @shift as the rows do, or they would name the wrong numbers. */
void table_format_heading(const struct table *table, int shift, struct line *out);

/* A text is cut to fit, but a number or a task's id never is. A task has its own colour, and the rest have @role. */
void table_format_row(const struct table *table, size_t line, enum role role, struct line *out);

/* For a row with several roles: call it for each column, in order. */
void table_format_cell(const struct table *table, size_t line, size_t column, enum role role, struct line *out);

/* Returns true if @action is one of SCOPE_TABLE's, and has changed @sorting. */
bool table_sorting_perform(struct table_sorting *sorting, size_t column_count, enum action action);
