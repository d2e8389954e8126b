/* What each of the row formats provides. The row functions are an ordered pass's; their context is the row_writer. */
#pragma once

#include "report/rows.h"

typedef void row_formatter(const void *writer, struct formatter *formatter, const struct row *row,
			   int64_t previous_time, struct text *out);

/* These write the line of `trace-cmd report`. */
void report_line_prepare(struct row_writer *writer);
row_formatter report_line_format;
/* These write two parts of it: the time with its padding, and a gap row's line without the buffer. */
void report_line_time(const struct row_writer *writer, const struct row *row, struct text *out);
/* Writes the column of --ts-diff. Both times are in the unit of the last digit that is shown, or are NO_TIME. */
void report_line_difference(int64_t shown, int64_t shown_before, struct text *out);
void report_line_gap_row(const struct row *row, struct text *out);
/* This writes that line with the starts of pages and the wakeup latencies. */
row_formatter annotated_line_format;

void jsonl_prepare(struct row_writer *writer);
row_formatter jsonl_format;
/* Writes an array of the frames' names. */
void jsonl_stack(struct formatter *formatter, const struct row *row, struct text *out);
void jsonl_field(struct formatter *formatter, const struct row *row, const struct field *field, struct text *out);

/* These write the chosen columns, in any of the three formats. */
void columns_heading(const struct row_writer *writer, struct text *out);
row_formatter columns_format;

static inline int64_t row_writer_time(const struct row_writer *writer, const struct row *row)
{
	return (int64_t)((uint64_t)row->event->time - (uint64_t)writer->time_origin);
}

static inline bool row_writer_is_raw(const struct row_writer *writer, const struct row *row)
{
	return UNLIKELY(writer->raw_types) && writer->raw_types[row->type->number];
}

static inline void row_writer_text(const struct row_writer *writer, struct formatter *formatter, const struct row *row,
				   struct text *out)
{
	if (row_writer_is_raw(writer, row))
		print_raw_event(formatter_printer(formatter, row), row->type, row->payload, out);
	else
		formatter_text(formatter, row, out);
}

/* Returns a copy of @label that lasts as long as the writer, and empties @label. */
struct slice row_writer_keep(struct row_writer *writer, struct text *label);
