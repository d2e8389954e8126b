/* One line of the screen, with a role for each byte. Whatever is added is escaped, so any text may go in. */
#pragma once

#include "base/text/pattern.h"
#include "base/text/text.h"
#include "tui/term/style.h"

/* A line of all zeros is empty. */
struct line {
	struct text text; /* valid UTF-8 that this terminal can show */
	struct text roles;
	int width; /* in columns */
};

void line_free(struct line *line);
void line_clear(struct line *line);

void line_add(struct line *line, enum role role, struct slice text);
void line_printf(struct line *line, enum role role, const char *format, ...) PRINTF_LIKE(3);
void line_append(struct line *line, const struct line *more);

static inline void line_string(struct line *line, enum role role, const char *text)
{
	line_add(line, role, slice_of(text));
}

/* Repeats the one-column @filler until the line is @width wide. */
void line_fill(struct line *line, enum role role, const char *filler, int width);

static inline void line_pad(struct line *line, int width)
{
	line_fill(line, ROLE_TEXT, " ", width);
}

/* Adds a bar that takes @length, from 0 to 1, of @width columns. Only a length of 0 draws nothing. */
void line_bar(struct line *line, double length, int width);

/* If the line is wider than @width, this shortens it to that and marks the cut. */
void line_cut(struct line *line, int width);

void line_recolour(struct line *line, int column, enum role role);

/* Finds the columns of the first match; @to is past its last. Returns false if there is none. */
bool line_find_match(const struct line *line, int *from, int *to);

/* Scrolls the line left by @columns, except for its first @kept columns. */
void line_shift(struct line *line, int kept, int columns);

/* Sets ROLE_MATCH_BIT in the byte of @roles that belongs to each byte of a match in @text. */
void mark_matches(const struct pattern *pattern, struct slice text, char *roles);

/* Returns where "-ID" begins in a task's label, or else its length. A label that is cut must keep that part. */
size_t task_id_offset(struct slice label);

/* Returns the number of columns that @text would take. */
int text_width(struct slice text);
