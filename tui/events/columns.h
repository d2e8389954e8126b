/* The columns of the event list. Their widths come from the recording and the window, so scrolling never moves them. */
#pragma once

#include "tui/events/graph_rows.h"
#include "tui/events/search.h"

enum time_mode { TIME_RECORDED, TIME_FROM_START, TIME_DELTA, TIME_MODE_COUNT };

enum list_column {
	LIST_TIME,
	LIST_CPU,
	LIST_FILE,
	LIST_BUFFER,
	LIST_TASK,
	LIST_FLAGS,
	LIST_EVENT,
	LIST_TEXT,
	LIST_COLUMN_COUNT
};

enum { COLUMN_AUTO = 0, COLUMN_OFF = -1, COLUMN_ON = -2 };

/* @choice is one of the values above, or a width. A column never appears for what the recording does not have. */
void columns_prefer(enum list_column column, int choice);

struct columns {
	struct document *document;
	const struct filtering *filtering;
	struct search *search;
	struct graph_rows *graph;

	enum time_mode time_mode;
	int widths[LIST_COLUMN_COUNT]; /* 0 for one that is dropped */
	size_t file_skip;	       /* the bytes left off the front of each file's name */

	int64_t highlighting_time; /* the nanoseconds spent on it in this frame */
};

void columns_set_time_mode(struct columns *columns, enum time_mode mode);

/* Call it at the start of each frame. */
void columns_fit(struct columns *columns, int width);

/*
 * Widens the time column to fit @time. Until the recording is indexed, only the times on the screen tell how long they
 * get.
 */
void columns_admit_time(struct columns *columns, int64_t time);

/* Returns the width of the columns that do not scroll sideways, with the gutter. */
int columns_frozen_width(const struct columns *columns);

/* Both add to a line that holds the gutter. @previous_time may be NO_TIME. A row that @is_faint has no colours. */
void columns_format_heading(const struct columns *columns, struct line *out);
void columns_format_row(struct columns *columns, const struct row *row, int64_t previous_time, bool is_faint,
			struct line *out);
