#include "tui/term/style.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>

static bool is_ascii = true;

static struct {
	bool is_set;
	short colour;
} preferred[ROLE_MATCH_BIT + 1];

void style_prefer_colour(enum role role, short colour)
{
	preferred[role].is_set = true;
	preferred[role].colour = colour;
}

void style_apply_preference(enum role role, int count, short *colour)
{
	if (preferred[role].is_set && preferred[role].colour < count)
		*colour = preferred[role].colour;
}

/* Other locales get ASCII anyway, and a static program would load another C library's converter for them. */
void style_take_locale(void)
{
	setlocale(LC_CTYPE, "");
	if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
		setlocale(LC_CTYPE, "C");
}

void style_choose_characters(bool wants_ascii)
{
	is_ascii = wants_ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

bool style_is_ascii(void)
{
	return is_ascii;
}

const char *glyph(enum glyph which)
{
	static const char *const glyphs[][2] = {
		{ "…", ">" },  { "─", "-" }, { "│", "|" }, { "┃", "|" }, { "·", "'" }, { "░", "w" }, { "▐", "[" },
		{ "└", "\\" }, { "≥", ">" }, { "!", "!" }, { "▒", "%" }, { "◆", "@" }, { "▁", "_" }, { "▂", "." },
		{ "▃", ":" },  { "▄", "-" }, { "▅", "=" }, { "▆", "+" }, { "▇", "*" }, { "█", "#" },
	};

	return glyphs[which][is_ascii];
}
