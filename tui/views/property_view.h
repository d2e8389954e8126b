/* The part that all views of a property list share: its rows, wrapped to the view's width. */
#pragma once

#include "base/containers/property_list.h"
#include "tui/views/view.h"

/* A row of the property list takes one or more of these lines on the screen. */
struct wrapped_line {
	size_t row;
	struct slice value;
	int label_width;
};

struct property_view {
	struct view view;
	struct property_list own; /* for a property list that the view makes itself */
	const struct property_list *properties;
	VEC(struct wrapped_line) lines;
};

/* Wraps the rows to the view's width. Trouble is always wrapped, and labelled values if it @wraps_values. */
void property_view_show(struct property_view *view, const struct property_list *properties, bool wraps_values);

/* Returns the row under the cursor, or NULL if the property list is empty. */
const struct property *property_view_current(const struct property_view *view);

/* These go in a view's ops. */
size_t property_view_row_count(const struct view *view);
void property_view_format_row(const struct view *view, size_t row, struct line *out);
void property_view_release(struct view *view);

#define PROPERTY_VIEW_OPS \
	.row_count = property_view_row_count, .format_row = property_view_format_row, .release = property_view_release
