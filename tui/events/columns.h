/* The columns of the event list. Their widths come from the recording and the window, so scrolling never moves them. */
#pragma once

#include "tui/events/column_widths.h"
#include "tui/events/graph_rows.h"
#include "tui/events/search.h"

enum time_mode { TIME_RECORDED, TIME_FROM_START, TIME_DELTA, TIME_MODE_COUNT };

/* Has every list begin with times to the nanosecond. */
void columns_prefer_nanoseconds(void);

struct columns {
	struct document *document;
	const struct filtering *filtering;
	struct search *search;
	struct graph_rows *graph;

	enum time_mode time_mode;
	enum digits { DIGITS_AS_NEEDED, DIGITS_MICROSECONDS, DIGITS_NANOSECONDS } digits;
	bool shows_kernel_text;

	int width;	/* of the list */
	int time_width; /* with all the digits */
	struct column_widths widths;
	size_t file_skip, file_trim; /* the bytes left off the start and the end of each file's name */

	int64_t highlighting_time; /* the nanoseconds spent on it in this frame */
};

void columns_set_time_mode(struct columns *columns, enum time_mode mode);

/* Returns true if times are shown to the nanosecond. */
bool columns_show_nanoseconds(const struct columns *columns);

/* Call it at the start of each frame, with the rows that it will show. */
void columns_fit(struct columns *columns, int width, const struct position *rows, size_t count);

/* Returns the width of the columns that do not scroll sideways, with the gutter. */
int columns_frozen_width(const struct columns *columns);

/* Adds to a line that holds the gutter, and returns the column at which the text begins. */
int columns_format_heading(const struct columns *columns, struct line *out);

/* How one row is to look. */
struct row_look {
	int64_t previous_time; /* may be NO_TIME */
	bool is_faint;	       /* it has no colours */
	bool is_cut_to_fit;    /* the list is not scrolled sideways */
};

/* Adds to a line that holds the gutter, and returns the column at which the first part of its text ends. */
int columns_format_row(struct columns *columns, const struct row *row, struct row_look look, struct line *out);
