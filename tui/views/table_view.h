/* The part that all views of a table share. Such a view has this as its first member, and points it at its table. */
#pragma once

#include "tui/views/view.h"
#include "tui/widgets/table.h"

struct table_view {
	struct view view;
	struct table *table; /* it has no columns while there is nothing to show */
};

size_t table_view_row_count(const struct view *view);
void table_view_format_heading(const struct view *view, struct line *out);
void table_view_format_row(const struct view *view, size_t row, struct line *out);

/* Performs the actions of SCOPE_TABLE, which sort the rows. */
bool table_view_perform(struct view *view, enum action action);
