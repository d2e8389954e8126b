#include "report/table_writer.h"

#include "base/text/escape.h"
#include "base/text/number.h"
#include "report/tree.h"

#define TITLE_LINE SIZE_MAX

static int count_characters(struct slice text)
{
	return (int)utf8_length(text);
}

void table_lay_out_text(struct table *table, struct table_spacing spacing, size_t most)
{
	table_measure(table, most, count_characters);
	table_space_out(table, spacing);
}

void table_write_line(const struct table *table, struct table_spacing spacing, size_t line, struct text *out)
{
	SCOPED(text) cell = { 0 };
	/* The padding after a text is written only if a cell follows, so that no line ends in spaces. */
	int owed = 0;

	for (size_t i = 0; i < table->columns.count; i++, cell.len = 0) {
		const struct table_column *column = &table->columns.at[i];
		int space = i ? spacing.gutter : spacing.margin;

		if (line == TITLE_LINE)
			table_print_title(table, i, &cell);
		else
			table_print_cell(table, line, i, &cell);
		int padding = MAX(column->width - space - count_characters(text_slice(&cell)), 0);

		text_repeat(out, ' ', owed + space + (column_is_text(column) ? 0 : padding));
		text_add(out, text_slice(&cell));
		owed = column_is_text(column) ? padding : 0;
	}
}

void table_write_titles(const struct table *table, struct table_spacing spacing, struct text *out)
{
	table_write_line(table, spacing, TITLE_LINE, out);
}

static void write_line_with_bar(const struct table *table, const struct table_text_style *style, size_t line,
				struct text *out)
{
	int bar = (int)(table_bar(table, line) * style->bar_width + 0.5);

	table_write_line(table, style->spacing, line, out);
	text_repeat(out, ' ', bar ? style->spacing.gutter : 0);
	text_repeat(out, '#', bar);
	text_char(out, '\n');
}

bool table_write_text(struct table *table, const struct table_text_style *style, size_t most, struct text *out)
{
	size_t count = MIN(most, table->row_count);

	table_lay_out_text(table, style->spacing, count);
	table_write_titles(table, style->spacing, out);
	text_char(out, '\n');
	for (size_t line = 0; line < count; line++) {
		write_line_with_bar(table, style, line, out);
		if (!text_drain(out, table->sink))
			return false;
	}
	if (count < table->row_count)
		text_printf(out, "%s%s%s\n", style->before_more, grouped(table->row_count - count).text,
			    style->after_more);
	if (table->has_total)
		write_line_with_bar(table, style, table->row_count, out);
	return true;
}

static void add_task(struct tree *record, struct trace *trace, const struct task_cell *task)
{
	struct name_answer answer = names_at(trace->names, task->source, task->id, task->naming);

	tree_number(record, "pid", task_is_recorded(task->id), task->id);
	tree_text(record, "comm", answer.is_known ? answer.name.text : NULL);
}

static void add_key(struct tree *record, const char *name, struct label key)
{
	if (key.kind == LABEL_TEXT)
		tree_slice(record, name, key.text);
	else if (tree_begin_number(record, name, key.kind != LABEL_UNKNOWN))
		text_integer(record->out, key.number.bits, key.number.is_negative);
}

static void add_member(struct tree *record, const struct table *table, const struct table_column *column,
		       const struct cell *cell)
{
	if (cell->is_unknown) {
		tree_text(record, column->name, NULL);
		return;
	}
	switch (column->type) {
	case CELL_TEXT:
	case CELL_WORDED:
		tree_slice(record, column->name, cell->text);
		break;
	case CELL_TASK:
		add_task(record, table->trace, &cell->task);
		break;
	case CELL_KEY:
		add_key(record, column->name, cell->key);
		break;
	case CELL_BILLIONTHS:
		tree_begin_number(record, column->name, true);
		text_string(record->out, billionths_text(cell->number).text);
		break;
	case CELL_SUM:
		tree_begin_number(record, column->name, true);
		distribution_print_sum(cell->values, record->out);
		break;
	case CELL_MEAN:
		tree_begin_number(record, column->name, true);
		text_printf(record->out, "%.3f", distribution_mean(cell->values));
		break;
	default:
		tree_number(record, column->name, true, cell->number);
	}
}

void table_write_record(const struct table *table, enum row_format format, size_t line, struct text *out)
{
	struct tree record = { .format = format, .out = out };
	SCOPED(text) scratch = { 0 };

	tree_open(&record, "row");
	for (size_t column = 0; column < table->columns.count; column++) {
		struct cell cell = table_cell(table, line, column, &scratch);

		add_member(&record, table, &table->columns.at[column], &cell);
	}
	tree_close(&record);
}

static void write_csv_heading(const struct table *table, struct text *out)
{
	struct tree record = { .format = FORMAT_CSV, .out = out };

	tree_open(&record, "row");
	vec_each(column, table->columns) {
		if (column->type == CELL_TASK)
			tree_text(&record, "", "pid");
		tree_text(&record, "", column->type == CELL_TASK ? "comm" : column->name);
	}
	tree_close(&record);
}

bool table_write_records(const struct table *table, enum row_format format, size_t most, struct text *out)
{
	if (format == FORMAT_CSV)
		write_csv_heading(table, out);
	for (size_t line = 0; line < MIN(most, table->row_count); line++) {
		table_write_record(table, format, line, out);
		if (!text_drain(out, table->sink))
			return false;
	}
	return true;
}
