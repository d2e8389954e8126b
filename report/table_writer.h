/* A table as aligned text, as JSON lines or as CSV. A writer returns false only if the table's sink does. */
#pragma once

#include "report/rows.h"
#include "report/table_layout.h"

struct table_text_style {
	struct table_spacing spacing; /* a cell that is wider than its column pushes the rest aside */
	int bar_width;
	const char *before_more, *after_more; /* these go round the number of rows that are left out */
};

/* Writes the titles, the first @most rows, how many more there are, and any total. It sets the columns' widths. */
bool table_write_text(struct table *table, const struct table_text_style *style, size_t most, struct text *out);

/*
 * These are for a caller that takes the text line by line. The first sets the widths, and each of the others writes one
 * line, with no newline.
 */
void table_lay_out_text(struct table *table, struct table_spacing spacing, size_t most);
void table_write_titles(const struct table *table, struct table_spacing spacing, struct text *out);
void table_write_line(const struct table *table, struct table_spacing spacing, size_t line, struct text *out);

/* Writes CSV's heading, or nothing for JSON, and then the first @most rows. Records have every digit, and no total. */
bool table_write_records(const struct table *table, enum row_format format, size_t most, struct text *out);
void table_write_record(const struct table *table, enum row_format format, size_t line, struct text *out);
