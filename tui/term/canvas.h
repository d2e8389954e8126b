/* Putting lines on the screen. A frame is drawn whole, and curses sends only what changed. */
#pragma once

#include "tui/term/line.h"

struct rect {
	int y, x, height, width;
};

enum emphasis {
	EMPHASIS_NONE,
	EMPHASIS_SELECTED,
	EMPHASIS_PARKED, /* the selection of a view that does not have the focus */
};

/* Call it once the terminal is open. */
void canvas_choose_colours(void);

struct rect canvas_area(void);
void canvas_begin(void);

/* Returns a hash of all that has been drawn in this frame. */
uint64_t canvas_signature(void);

/* Draws @line on row @row of @area, if the area has such a row. It cuts @line to fit. */
void canvas_line(const struct rect *area, int row, struct line *line, enum emphasis emphasis);

/* Until it is called with NULL, what is drawn goes to these @count empty lines, one for each row, and not to the
 * screen. */
void canvas_capture(struct line *rows, int count);

/* Shows the terminal's cursor at that place, for this frame only. */
void canvas_cursor(int y, int x);
void canvas_finish(void);

/* Has the next frame sent whole, for when something else has written to the terminal. */
void canvas_forget(void);

static inline bool rect_has(const struct rect *area, int y, int x)
{
	return y >= area->y && y < area->y + area->height && x >= area->x && x < area->x + area->width;
}

/* Takes @rows off the top of @area, and returns them. */
static inline struct rect rect_take_rows(struct rect *area, int rows)
{
	struct rect taken = { .y = area->y, .x = area->x, .height = MIN(rows, area->height), .width = area->width };

	area->y += taken.height;
	area->height -= taken.height;
	return taken;
}
