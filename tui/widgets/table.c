#include "tui/widgets/table.h"

void table_add_cell(const struct table *table, size_t column, enum role role, const char *text, struct line *out)
{
	struct slice whole = slice_of(text);
	struct slice id = slice_from(whole, table->columns[column].is_task ? task_id_offset(whole) : whole.len);
	int end = 0;

	for (size_t i = 0; i <= column; i++)
		end += table->columns[i].width;
	line_pad(out, column ? out->width + 1 : 1);
	if (!table->columns[column].is_text)
		line_pad(out, end - text_width(whole));
	line_add(out, role, (struct slice){ text, whole.len - id.len });
	if (table->columns[column].is_text)
		line_cut(out, end - text_width(id));
	line_add(out, role, id);
	line_pad(out, end);
}

void table_format_heading(const struct table *table, int shift, struct line *out)
{
	line_clear(out);
	for (size_t i = 0; i < table->count; i++)
		table_add_cell(table, i, i == table->sorted_by ? ROLE_CURRENT : ROLE_HEADING, table->columns[i].title,
			       out);
	line_string(out, ROLE_TEXT, " ");
	line_shift(out, 0, shift);
}

bool table_perform(struct table *table, enum action action)
{
	if (key_bindings[action].scope != SCOPE_TABLE)
		return false;
	table->is_reversed = action == ACT_SORT_REVERSE && !table->is_reversed;
	if (action != ACT_SORT_REVERSE)
		table->sorted_by = (table->sorted_by + (action == ACT_SORT_NEXT ? 1 : table->count - 1)) % table->count;
	return true;
}
