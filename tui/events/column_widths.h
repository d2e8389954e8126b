/*
 * How the list's width is shared out. Each column that a wider window adds goes to one place, and nothing is taken from
 * another, so a wider window never shows less of an event.
 */
#pragma once

#include <stdbool.h>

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

struct column_needs {
	int widths[LIST_COLUMN_COUNT]; /* that would show all; 0 for a column that the recording does not have */
	int arrow;		       /* the width of a switch's arrow */
	bool is_graph;		       /* most rows are of a function graph */
};

struct column_widths {
	int of[LIST_COLUMN_COUNT]; /* 0 for one that is dropped. A longer event name pushes the text along */
	bool shows_flags;	   /* their column is blank until they fit */
	int for_duration;	   /* at the right of a row that has one */
};

struct column_widths column_widths_for(const struct column_needs *needs, int width);
