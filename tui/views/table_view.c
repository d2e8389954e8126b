#include "tui/views/table_view.h"

static struct table *table_of(const struct view *view)
{
	return ((const struct table_view *)view)->table;
}

size_t table_view_row_count(const struct view *view)
{
	return table_of(view)->row_count;
}

void table_view_format_heading(const struct view *view, struct line *out)
{
	if (table_of(view)->columns.count)
		table_format_heading(table_of(view), view->shift, out);
}

void table_view_format_row(const struct view *view, size_t row, struct line *out)
{
	table_format_row(table_of(view), row, ROLE_TEXT, out);
}

bool table_view_perform(struct view *view, enum action action)
{
	struct table *table = table_of(view);
	struct table_sorting sorting = table->sorting;

	if (!table->row_count || !table_sorting_perform(&sorting, table->columns.count, action))
		return false;
	table_sort(table, sorting);
	view->cursor = view->top = 0;
	return true;
}
