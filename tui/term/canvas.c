#include "tui/term/canvas.h"

#include <curses.h>
#include <stdlib.h>

#include "base/containers/string_table.h"
#include "base/text/escape.h"

enum { NO_COLOUR = -1, MATCH = ROLE_COUNT };

struct look {
	short colour_of_256, colour_of_8;
	attr_t with_colour, without;
};

/*
 * The colours are middle tones, which can be read on light and on dark backgrounds. Red is kept for trouble. Of the 8
 * basic colours, yellow is unreadable on white and blue on black. So is bold cyan on white, as many terminals brighten
 * it.
 */
static const struct look looks[ROLE_COUNT + 1] = {
	[ROLE_TEXT] = { .colour_of_256 = NO_COLOUR, .colour_of_8 = NO_COLOUR },
	[ROLE_QUIET] = { .colour_of_256 = 244, .colour_of_8 = NO_COLOUR, .with_colour = A_NORMAL, .without = A_DIM },
	[ROLE_HEADING] = { .colour_of_256 = NO_COLOUR,
			   .colour_of_8 = NO_COLOUR,
			   .with_colour = A_BOLD,
			   .without = A_BOLD },
	[ROLE_ACCENT] = { .colour_of_256 = 32, .colour_of_8 = NO_COLOUR, .with_colour = A_BOLD, .without = A_BOLD },
	[ROLE_TROUBLE] = { .colour_of_256 = 196, .colour_of_8 = COLOR_RED, .with_colour = A_BOLD, .without = A_BOLD },
	[ROLE_CURRENT] = { .colour_of_256 = 32,
			   .colour_of_8 = NO_COLOUR,
			   .with_colour = A_REVERSE | A_BOLD,
			   .without = A_REVERSE },
	[ROLE_FAULT] = { .colour_of_256 = 196,
			 .colour_of_8 = COLOR_RED,
			 .with_colour = A_REVERSE,
			 .without = A_REVERSE },
	[ROLE_BAR] = { .colour_of_256 = 32, .colour_of_8 = COLOR_CYAN },
	[ROLE_FIRST_HUE] = { .colour_of_256 = 35, .colour_of_8 = COLOR_GREEN },
	{ .colour_of_256 = 133, .colour_of_8 = COLOR_MAGENTA },
	{ .colour_of_256 = 37, .colour_of_8 = COLOR_CYAN },
	{ .colour_of_256 = 136, .colour_of_8 = COLOR_MAGENTA },
	{ .colour_of_256 = 64, .colour_of_8 = COLOR_GREEN },
	{ .colour_of_256 = 99, .colour_of_8 = COLOR_MAGENTA },
	{ .colour_of_256 = 33, .colour_of_8 = COLOR_CYAN },
	{ .colour_of_256 = 166, .colour_of_8 = COLOR_GREEN },
	{ .colour_of_256 = 71, .colour_of_8 = COLOR_GREEN },
	{ .colour_of_256 = 169, .colour_of_8 = COLOR_MAGENTA },
	{ .colour_of_256 = 67, .colour_of_8 = COLOR_CYAN },
	{ .colour_of_256 = 137, .colour_of_8 = COLOR_CYAN },
	[MATCH] = { .colour_of_256 = 172,
		    .colour_of_8 = COLOR_MAGENTA,
		    .with_colour = A_REVERSE,
		    .without = A_REVERSE },
};

static attr_t attributes[COUNT_OF(looks)];
static struct {
	bool is_wanted;
	int y, x;
} cursor;
static struct {
	struct line *rows;
	int count;
} capture;

static uint64_t signature;

void canvas_choose_colours(void)
{
	const char *no_colour = getenv("NO_COLOR");
	bool has_colour = !(no_colour && no_colour[0]) && has_colors() && start_color() == OK &&
			  use_default_colors() == OK && COLORS >= 8;

	for (size_t i = 0; i < COUNT_OF(looks); i++) {
		/* A direct-colour terminal has more colours, but takes the numbers past 8 as shades of blue. */
		short colour = (short)(COLORS == 256 ? looks[i].colour_of_256 : looks[i].colour_of_8);

		style_apply_preference(i == MATCH ? ROLE_MATCH_BIT : (enum role)i, COLORS > 256 ? 8 : COLORS, &colour);
		if (has_colour && colour != NO_COLOUR && init_pair((short)i, colour, NO_COLOUR) == OK)
			attributes[i] = COLOR_PAIR(i) | looks[i].with_colour;
		else
			attributes[i] = looks[i].without;
	}
}

struct rect canvas_area(void)
{
	return (struct rect){ .y = 0, .x = 0, .height = LINES, .width = COLS };
}

void canvas_begin(void)
{
	erase();
	cursor.is_wanted = false;
	signature = 0;
}

uint64_t canvas_signature(void)
{
	return signature;
}

/* A selected row has no colours, so it can be read on any background and takes the fewest bytes. */
static attr_t attributes_of(uint8_t role, enum emphasis emphasis)
{
	if (emphasis == EMPHASIS_SELECTED && role != ROLE_BAR)
		return role & ROLE_MATCH_BIT ? A_REVERSE | A_BOLD | A_UNDERLINE : A_REVERSE;
	return attributes[role & ROLE_MATCH_BIT ? MATCH : role & ROLE_BITS] |
	       (role & ROLE_FILLED_BIT ? A_REVERSE : A_NORMAL) | (emphasis == EMPHASIS_PARKED ? A_UNDERLINE : A_NORMAL);
}

void canvas_capture(struct line *rows, int count)
{
	capture.rows = rows;
	capture.count = count;
}

/* A row is drawn from left to right, so a line that does not follow on from what is there replaces it. */
static void capture_line(int y, int x, const struct line *line)
{
	if (y < 0 || y >= capture.count)
		return;
	if (capture.rows[y].width > x)
		line_clear(&capture.rows[y]);
	line_pad(&capture.rows[y], x);
	line_append(&capture.rows[y], line);
}

void canvas_line(const struct rect *area, int row, struct line *line, enum emphasis emphasis)
{
	if (row < 0 || row >= area->height)
		return;
	line_cut(line, area->width);
	if (capture.rows) {
		capture_line(area->y + row, area->x, line);
		return;
	}
	if (emphasis != EMPHASIS_NONE)
		line_pad(line, area->width);
	signature = hash_mixed(hash_mixed(signature, slice_hash(text_slice(&line->text))),
			       slice_hash(text_slice(&line->roles)));
	signature = hash_mixed(signature, (uint64_t)(area->y + row) << 8 | emphasis);
	move(area->y + row, area->x);
	for (size_t at = 0; at < line->text.len;) {
		uint32_t code;

		attrset(attributes_of((uint8_t)line->roles.at[at], emphasis));
		at += utf8_decode(slice_from(text_slice(&line->text), at), &code);
		if (code < 0x80)
			addch(code);
		else
			addnwstr(&(wchar_t){ (wchar_t)code }, 1);
	}
	attrset(A_NORMAL);
}

void canvas_cursor(int y, int x)
{
	cursor.is_wanted = true;
	cursor.y = y;
	cursor.x = x;
}

void canvas_finish(void)
{
	leaveok(stdscr, !cursor.is_wanted);
	if (cursor.is_wanted)
		move(cursor.y, cursor.x);
	curs_set(cursor.is_wanted);
	wnoutrefresh(stdscr);
	doupdate();
}

void canvas_forget(void)
{
	clearok(curscr, true);
}
