/* Breaks sentences into lines. */
#pragma once

#include "tui/term/canvas.h"

/* Takes one line's worth off @text. It breaks at a space where there is one, and never inside a character. */
struct slice wrap_take_line(struct slice *text, size_t room);

/* Draws @text from that row of the area down, and returns the number of rows that it took. */
int draw_wrapped(const struct rect *area, int row, int indent, enum role role, struct slice text);

/* Draws @text in the last rows of @area, and takes them off it. It uses at most a third of the rows. */
void draw_wrapped_at_bottom(struct rect *area, enum role role, struct slice text);

/*
 * Breaks a message in two lines. Its advice is at its end, so if it is longer than that, it loses its middle. All of it
 * gets the role of its start.
 */
void wrap_message(const struct line *message, int width, struct line *first, struct line *second);
