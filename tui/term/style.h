/* The roles that text can have, and the glyphs to draw with. canvas.c decides how each role looks on this terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HUE_COUNT = 12 };

enum role {
	ROLE_TEXT,
	ROLE_QUIET,
	ROLE_HEADING,
	ROLE_ACCENT,
	ROLE_TROUBLE,
	ROLE_CURRENT, /* the view or the choice that is in use */
	ROLE_FAULT,   /* the character that an error points at */
	ROLE_BAR,     /* of a chart; never reversed, which would show its length the wrong way round */
	ROLE_FIRST_HUE,
	ROLE_COUNT = ROLE_FIRST_HUE + HUE_COUNT,
	ROLE_BITS = 0x3f,
	ROLE_FILLED_BIT = 0x40, /* its colour is the background */
	ROLE_MATCH_BIT = 0x80,
};

/* The same @identity has the same colour in every view. */
static inline enum role role_of_identity(uint32_t identity)
{
	return ROLE_FIRST_HUE + identity % HUE_COUNT;
}

enum { COLOUR_OF_TERMINAL = -1 };

/* Sets the user's own colour for a role, or for ROLE_MATCH_BIT. It is one of 256, or COLOUR_OF_TERMINAL. */
void style_prefer_colour(enum role role, short colour);

/* Replaces @colour with the user's own, if there is one and it is among the @count that the terminal has. */
void style_apply_preference(enum role role, int count, short *colour);

enum glyph {
	GLYPH_CUT,
	GLYPH_RULE,
	GLYPH_BAR,
	GLYPH_HERE,
	GLYPH_IDLE,
	GLYPH_WAITING,
	GLYPH_HANDOVER,
	GLYPH_TICK,
	GLYPH_AT_LEAST,
	GLYPH_GAP,
	GLYPH_QUEUE,
	GLYPH_WAKER,
	GLYPH_LEVEL_1,
	GLYPH_LEVEL_8 = GLYPH_LEVEL_1 + 7
};

/* Takes the user's locale for characters, if that is UTF-8. */
void style_take_locale(void);

/* In ASCII mode, other characters are shown as escapes. A locale that is not UTF-8 implies that mode. */
void style_choose_characters(bool wants_ascii);
bool style_is_ascii(void);

/* Every glyph is one column wide. */
const char *glyph(enum glyph which);
