#include "tui/widgets/table.h"

#include "tui/widgets/identity.h"

static void add_cell(const struct table *table, size_t number, enum role role, struct slice text, struct line *out)
{
	const struct table_column *column = &table->columns.at[number];
	struct slice id = slice_from(text, column->type == CELL_TASK ? task_id_offset(text) : text.len);
	int end = 0;

	if (!column->width)
		return;
	for (size_t i = 0; i <= number; i++)
		end += table->columns.at[i].width;
	line_pad(out, number ? out->width + 1 : 1);
	if (!column_is_text(column))
		line_pad(out, end - text_width(text));
	line_add(out, role, (struct slice){ text.at, text.len - id.len });
	if (column_is_text(column))
		line_cut(out, end - text_width(id));
	line_add(out, role, id);
	line_pad(out, end);
}

void table_format_heading(const struct table *table, int shift, struct line *out)
{
	SCOPED(text) title = { 0 };

	line_clear(out);
	for (size_t i = 0; i < table->columns.count; i++, title.len = 0) {
		table_print_title(table, i, &title);
		add_cell(table, i, i == table->sorting.column ? ROLE_CURRENT : ROLE_HEADING, text_slice(&title), out);
	}
	line_string(out, ROLE_TEXT, " ");
	line_shift(out, 0, shift);
}

void table_format_cell(const struct table *table, size_t line, size_t column, enum role role, struct line *out)
{
	SCOPED(text) scratch = { 0 };
	SCOPED(text) text = { 0 };
	enum cell_type type = table->columns.at[column].type;
	struct cell cell = table_cell(table, line, column, &scratch);

	cell_print(table, type, &cell, &text);
	add_cell(table, column, type == CELL_TASK ? role_of_task(cell.task.id) : role, text_slice(&text), out);
}

void table_format_row(const struct table *table, size_t line, enum role role, struct line *out)
{
	for (size_t column = 0; column < table->columns.count; column++)
		table_format_cell(table, line, column, role, out);
}

bool table_sorting_perform(struct table_sorting *sorting, size_t column_count, enum action action)
{
	if (key_bindings[action].scope != SCOPE_TABLE)
		return false;
	sorting->is_reversed = action == ACT_SORT_REVERSE && !sorting->is_reversed;
	if (action != ACT_SORT_REVERSE)
		sorting->column = (sorting->column + (action == ACT_SORT_NEXT ? 1 : column_count - 1)) % column_count;
	return true;
}
