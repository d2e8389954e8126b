/* The part that all views of a sheet share: its rows, wrapped to the view's width. */
#pragma once

#include "base/sheet.h"
#include "tui/view.h"

struct sheet_piece {
	size_t row;
	struct span value;
	int label_width;
};

struct sheet_view {
	struct view view;
	struct sheet own; /* for a sheet that the view makes itself */
	const struct sheet *sheet;
	VEC(struct sheet_piece) pieces;
};

/* Trouble is always wrapped, and labelled values if it @wraps_values. The rest is cut. */
void sheet_view_show(struct sheet_view *view, const struct sheet *sheet, bool wraps_values);

/* NULL if the sheet is empty. */
const struct sheet_row *sheet_view_current(const struct sheet_view *view);

/* For view_ops. */
size_t sheet_view_row_count(const struct view *view);
void sheet_view_format_row(const struct view *view, size_t row, struct line *out);
void sheet_view_release(struct view *view);

#define SHEET_VIEW_OPS \
	.row_count = sheet_view_row_count, .format_row = sheet_view_format_row, .release = sheet_view_release
