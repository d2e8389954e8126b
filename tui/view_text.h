/*
 * A view's content as plain text, fit to paste into a mail. It asks nothing of a view but what drawing does: the view
 * is given another area for a moment, and its rows are formatted, or its picture is caught on the way to the screen.
 */
#pragma once

#include "tui/views/view.h"

/* The caller sets @most_bytes, and the rest starts as zeros. */
struct view_text {
	size_t most_bytes;
	struct text text;
	size_t lines, rows_left_out;
};

void view_text_free(struct view_text *copy);

/* These are for any view but the event list, and fail if it is not ready. A picture's row is the whole picture. */
bool view_text_of_all(struct view *view, struct view_text *copy, struct error *err);
bool view_text_of_row(struct view *view, struct view_text *copy, struct error *err);
