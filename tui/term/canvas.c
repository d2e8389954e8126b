#include "tui/term/canvas.h"

#include <curses.h>
#include <stdlib.h>

#include "base/text/escape.h"

enum { NO_COLOUR = -1, MATCH = ROLE_COUNT };

struct look {
	short colour_of_256, colour_of_8;
	attr_t with_colour, without;
};

/*
 * Middle tones, which can be read on light and on dark backgrounds. Red is kept for trouble. Of the 8, yellow is lost
 * on white and blue on black; and so is cyan on white when it is bold, which many terminals show brighter.
 */
static const struct look looks[ROLE_COUNT + 1] = {
	[ROLE_TEXT] = { NO_COLOUR, NO_COLOUR },
	[ROLE_QUIET] = { 244, NO_COLOUR, A_NORMAL, A_DIM },
	[ROLE_HEADING] = { NO_COLOUR, NO_COLOUR, A_BOLD, A_BOLD },
	[ROLE_ACCENT] = { 32, NO_COLOUR, A_BOLD, A_BOLD },
	[ROLE_TROUBLE] = { 196, COLOR_RED, A_BOLD, A_BOLD },
	[ROLE_CURRENT] = { 32, NO_COLOUR, A_REVERSE | A_BOLD, A_REVERSE },
	[ROLE_FAULT] = { 196, COLOR_RED, A_REVERSE, A_REVERSE },
	[ROLE_BAR] = { 32, COLOR_CYAN },
	[ROLE_FIRST_HUE] = { 35, COLOR_GREEN },
	{ 133, COLOR_MAGENTA },
	{ 37, COLOR_CYAN },
	{ 136, COLOR_MAGENTA },
	{ 64, COLOR_GREEN },
	{ 99, COLOR_MAGENTA },
	{ 33, COLOR_CYAN },
	{ 166, COLOR_GREEN },
	{ 71, COLOR_GREEN },
	{ 169, COLOR_MAGENTA },
	{ 67, COLOR_CYAN },
	{ 137, COLOR_CYAN },
	[MATCH] = { 172, COLOR_MAGENTA, A_REVERSE, A_REVERSE },
};

static attr_t attributes[COUNT_OF(looks)];
static struct {
	bool is_wanted;
	int y, x;
} cursor;

void canvas_choose_colours(void)
{
	const char *no_colour = getenv("NO_COLOR");
	bool has_colour = !(no_colour && no_colour[0]) && has_colors() && start_color() == OK &&
			  use_default_colors() == OK && COLORS >= 8;

	for (size_t i = 0; i < COUNT_OF(looks); i++) {
		/* A direct-colour terminal has more, but takes the numbers past 8 for shades of blue. */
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
	return (struct rect){ 0, 0, LINES, COLS };
}

void canvas_begin(void)
{
	erase();
	cursor.is_wanted = false;
}

/* A selected row has no colours, which reads on any background and takes the fewest bytes. */
static attr_t attributes_of(uint8_t role, enum emphasis emphasis)
{
	if (emphasis == EMPHASIS_SELECTED && role != ROLE_BAR)
		return role & ROLE_MATCH_BIT ? A_REVERSE | A_BOLD | A_UNDERLINE : A_REVERSE;
	return attributes[role & ROLE_MATCH_BIT ? MATCH : role & ROLE_BITS] |
	       (role & ROLE_FILLED_BIT ? A_REVERSE : A_NORMAL) | (emphasis == EMPHASIS_PARKED ? A_UNDERLINE : A_NORMAL);
}

void canvas_line(const struct rect *area, int row, struct line *line, enum emphasis emphasis)
{
	if (row < 0 || row >= area->height)
		return;
	line_cut(line, area->width);
	if (emphasis != EMPHASIS_NONE)
		line_pad(line, area->width);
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
