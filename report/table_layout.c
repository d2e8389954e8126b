#include "report/table_layout.h"

static int measure_cell(const struct table *table, size_t row, size_t column, int (*width_of)(struct slice text),
			struct text *cell)
{
	cell->len = 0;
	table_print_row_cell(table, row, column, cell);
	return width_of(text_slice(cell));
}

void table_measure(struct table *table, size_t lines, int (*width_of)(struct slice text))
{
	SCOPED(text) cell = { 0 };
	/* If every row counts, any order will do, and that of the maker reads memory far faster. */
	bool is_whole = lines >= table->row_count;

	for (size_t column = 0; column < table->columns.count; column++) {
		cell.len = 0;
		table_print_title(table, column, &cell);
		int width = width_of(text_slice(&cell));

		for (size_t line = 0; line < MIN(lines, table->row_count); line++)
			width = MAX(width, measure_cell(table, is_whole ? line : table_row_at(table, line), column,
							width_of, &cell));
		if (table->has_total)
			width = MAX(width, measure_cell(table, table->row_count, column, width_of, &cell));
		table->columns.at[column].content_width = width;
	}
}

void table_space_out(struct table *table, struct table_spacing spacing)
{
	vec_each(column, table->columns) {
		int space = column == table->columns.at ? spacing.margin : spacing.gutter;
		int content = MIN(column->content_width, spacing.widest_content ?: column->content_width);

		column->width = space + content;
		column->withheld_width = column->content_width - content;
	}
}

/* Returns NULL if no text is wider than @least. */
static struct table_column *next_to_cut(struct table *table, bool cuts_last_first, int least)
{
	struct table_column *chosen = NULL;

	vec_each(column, table->columns)
		if (column_is_text(column) && column->width > least &&
		    (!chosen || cuts_last_first || column->width > chosen->width))
			chosen = column;
	return chosen;
}

/* Returns what is left of the @excess. */
static int cut_texts(struct table *table, bool cuts_last_first, int least, int excess)
{
	for (; excess > 0; excess--) {
		struct table_column *column = next_to_cut(table, cuts_last_first, least);

		if (!column)
			break;
		column->width--;
	}
	return excess;
}

static int drop_columns(struct table *table, int excess)
{
	for (int rank = 1; excess > 0 && rank <= (int)table->columns.count; rank++) {
		vec_each(column, table->columns) {
			if (column->drop_rank == rank && column != &table->columns.at[table->sorting.column]) {
				excess -= column->width;
				column->width = 0;
			}
		}
	}
	return excess;
}

/* The limit on contents only saves room, so it is lifted if all of them fit whole. Returns the new @excess. */
static int restore_withheld(struct table *table, int excess)
{
	int withheld = 0;

	vec_each(column, table->columns)
		withheld += column->withheld_width;
	if (excess + withheld > 0)
		return excess;
	vec_each(column, table->columns) {
		column->width += column->withheld_width;
		column->withheld_width = 0;
	}
	return excess + withheld;
}

void table_squeeze(struct table *table, struct table_squeezing squeezing, int room)
{
	int excess = -room;

	vec_each(column, table->columns)
		excess += column->width;
	excess = restore_withheld(table, excess);
	excess = cut_texts(table, squeezing.cuts_last_first, squeezing.comfortable, excess);
	excess = drop_columns(table, excess);
	cut_texts(table, squeezing.cuts_last_first, squeezing.narrowest, excess);
}
